//! How colliders move, as rows that kernels gather by id.

use super::ColliderId;
use crate::limits::{MAX_SPEED, MAX_SPIN, restrained};
use crate::simd::*;
use glam::{Mat3, Vec3, Vec3A};

/// A row of each array for each collider. No collider has the first, which stays zero and stands for all that is
/// still. Each pair of arrays is about the point that the collider turns about, and then about its turning.
#[derive(Clone, Default)]
pub(crate) struct Motions {
    pub velocities: [Vec<Row>; 2],
    /// For a body, those without this substep's manifolds. The difference warm-starts the next.
    pub unaided: [Vec<Row>; 2],
    /// Its shift in this step, and its swing: the sum of its small turns, each an axis times an angle.
    pub travel: [Vec<Row>; 2],
    /// For an awake body: its inverse mass along each axis with the number of particles that push it, the diagonal of
    /// its inverse inertia with a one, and the rest of that as XY, YZ and ZX. For all others, zero.
    inertia: [Vec<Row>; 3],
    /// For a body, the impulse and its moment that particles' lasting contacts gave it in the last substep.
    pub loads: Vec<[Vec3; 2]>,
}

/// How eight colliders answer impulses.
#[derive(Clone, Copy)]
pub(crate) struct Inertia<S: Simd> {
    lightness: Wide3<S>,
    diagonal: Wide3<S>,
    mixed: Wide3<S>,
    pub pushers: Wide<S>,
}

impl<S: Simd> Inertia<S> {
    /// As if it were so many times lighter.
    #[inline(always)]
    pub fn times(self, factor: Wide<S>) -> Self {
        Self {
            lightness: self.lightness * factor,
            diagonal: self.diagonal * factor,
            mixed: self.mixed * factor,
            ..self
        }
    }

    /// The inverse mass, along any axis that is free.
    #[inline(always)]
    pub fn lightness(&self) -> Wide<S> {
        self.lightness.max_magnitude()
    }

    #[inline(always)]
    pub fn moved(&self, impulse: Wide3<S>) -> Wide3<S> {
        Wide3 { x: impulse.x * self.lightness.x, y: impulse.y * self.lightness.y, z: impulse.z * self.lightness.z }
    }

    #[inline(always)]
    pub fn turned(&self, Wide3 { x, y, z }: Wide3<S>) -> Wide3<S> {
        let Self { diagonal, mixed, .. } = self;
        Wide3 {
            x: diagonal.x * x + mixed.x * y + mixed.z * z,
            y: mixed.x * x + diagonal.y * y + mixed.y * z,
            z: mixed.z * x + mixed.y * y + diagonal.z * z,
        }
    }

    /// What turning adds to the inverse mass at an arm, summed over three directions at right angles.
    #[inline(always)]
    pub fn turning_at(&self, arm: Wide3<S>) -> Wide<S> {
        arm.length_squared() * (self.diagonal.x + self.diagonal.y + self.diagonal.z) - self.turned(arm).dot(arm)
    }
}

impl Motions {
    pub fn len(&self) -> usize {
        self.velocities[0].len()
    }

    /// Starts a collider's step at these velocities, as one that nothing moves.
    pub fn reset(&mut self, id: ColliderId, velocities: [Vec3; 2]) {
        let moving = self.velocities.iter_mut().zip(velocities).chain(self.unaided.iter_mut().zip(velocities));
        for (rows, value) in
            moving.chain(self.travel.iter_mut().chain(&mut self.inertia).map(|rows| (rows, Vec3::ZERO)))
        {
            rows.resize(rows.len().max(id.index() + 1), Row::default());
            rows[id.index()] = Row::new(value, 0.0);
        }
        self.loads.resize(self.len(), [Vec3::ZERO; 2]);
    }

    /// Counts a substep of length `h` at a collider's velocities.
    #[inline]
    pub fn advance(&mut self, id: ColliderId, h: f32) {
        (0..2).for_each(|nth| self.travel[nth][id.index()].add_xyz(self.velocities[nth][id.index()].xyz() * h));
    }

    #[inline]
    pub fn velocities_of(&self, id: ColliderId) -> [Vec3; 2] {
        self.velocities.each_ref().map(|rows| rows[id.index()].xyz())
    }

    #[inline]
    pub fn travel_of(&self, id: ColliderId) -> [Vec3; 2] {
        self.travel.each_ref().map(|rows| rows[id.index()].xyz())
    }

    /// Sets a body's inverse mass along each axis, and its inverse inertia.
    #[inline]
    pub fn set_inertia(&mut self, id: ColliderId, lightness: Vec3, Mat3 { x_axis, y_axis, z_axis }: Mat3) {
        self.inertia[0][id.index()].set_xyz(lightness);
        self.inertia[1][id.index()] = Row::new(Vec3::new(x_axis.x, y_axis.y, z_axis.z), 1.0);
        self.inertia[2][id.index()] = Row::new(Vec3::new(x_axis.y, y_axis.z, z_axis.x), 0.0);
    }

    #[inline]
    pub fn inertia_of(&self, id: ColliderId) -> (Vec3, Mat3) {
        let [lightness, diagonal, mixed] = self.inertia.each_ref().map(|rows| rows[id.index()].xyz());
        (
            lightness,
            Mat3::from_cols_array(&[
                diagonal.x, mixed.x, mixed.z, mixed.x, diagonal.y, mixed.y, mixed.z, mixed.y, diagonal.z,
            ]),
        )
    }

    #[inline(always)]
    pub fn inertia<S: Simd>(&self, at: Indices<S>) -> Inertia<S> {
        let (lightness, pushers) = at.gather(&self.inertia[0]);
        Inertia { lightness, diagonal: at.gather(&self.inertia[1]).0, mixed: at.gather(&self.inertia[2]).0, pushers }
    }

    /// Whether it is a body that is being solved.
    pub fn is_dynamic(&self, id: ColliderId) -> bool {
        self.inertia[1][id.index()].w() > 0.0
    }

    pub fn pushers(&self, id: ColliderId) -> f32 {
        self.inertia[0][id.index()].w()
    }

    pub fn set_pushers(&mut self, id: ColliderId, count: f32) {
        self.inertia[0][id.index()].set_w(count);
    }

    /// Gives a body an impulse and its moment, leaving the warm start as it is.
    #[inline]
    pub fn kick(&mut self, id: ColliderId, impulse: [Vec3; 2]) {
        let (lightness, agility) = self.inertia_of(id);
        for (nth, change) in [impulse[0] * lightness, agility * impulse[1]].into_iter().enumerate() {
            self.velocities[nth][id.index()].add_xyz(change);
            self.unaided[nth][id.index()].add_xyz(change);
        }
    }

    /// Brings a body's velocities within the limits. A push on something 10³⁰ times as light can overflow them.
    #[inline]
    pub fn restrain(&mut self, id: ColliderId) {
        for (nth, fastest) in [MAX_SPEED, MAX_SPIN].into_iter().enumerate() {
            let (velocity, unaided) = (&mut self.velocities[nth][id.index()], &mut self.unaided[nth][id.index()]);
            let is_within = |row: &Row| row.whole().abs().cmple(Vec3A::splat(fastest)).all();
            if !(is_within(velocity) && is_within(unaided)) {
                velocity.set_xyz(restrained(velocity.xyz(), fastest));
                unaided.set_xyz(velocity.xyz());
            }
        }
    }

    /// Moves a body as far as an impulse and its moment would in a second.
    pub fn nudge(&mut self, id: ColliderId, impulse: [Vec3; 2]) {
        let (lightness, agility) = self.inertia_of(id);
        self.travel[0][id.index()].add_xyz(impulse[0] * lightness);
        self.travel[1][id.index()].add_xyz(agility * impulse[1]);
    }

    /// Takes a body's warm start away. Once it has been `integrated`, that is in its velocities.
    pub fn forget_warm_start(&mut self, id: ColliderId, integrated: bool) {
        let (from, to) =
            if integrated { (&self.unaided, &mut self.velocities) } else { (&self.velocities, &mut self.unaided) };
        (0..2).for_each(|nth| to[nth][id.index()] = from[nth][id.index()]);
    }
}
