//! The mechanics of eight pairs of rigid bodies.

use super::{Batch, POINTS};
use crate::colliders::{Inertia, Motions};
use crate::simd::*;

/// Sweeps over a manifold's points each time that they are settled.
const SWEEPS: usize = 3;

/// The geometry of a batch.
pub(super) struct Pair<'a, S: Simd> {
    at: [Indices<'a, S>; 2],
    pub normal: Wide3<S>,
    apart: Wide3<S>,
    pub arms: [Wide3<S>; POINTS],
}

/// The velocities, or the shifts and swings, of the side and of the body.
#[derive(Clone, Copy)]
pub(super) struct Both<S: Simd>(pub [[Wide3<S>; 2]; 2]);

/// See the like fields of [`Batch`].
#[derive(Clone, Copy)]
pub(super) struct Impulses<S: Simd> {
    pub loads: [Wide<S>; POINTS],
    pub held: Wide3<S>,
    pub grip: Wide3<S>,
    pub twist: Wide<S>,
}

/// How an impulse at each point parts each, and the mass that each feels by itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Coupling {
    parts: [[[f32; LANES]; POINTS]; POINTS],
    masses: [[f32; LANES]; POINTS],
}

/// The sum over the points.
#[inline(always)]
pub(super) fn sum<T: std::ops::Add<Output = T>>([a, b, c, d]: [T; POINTS]) -> T {
    (a + b) + (c + d)
}

#[inline(always)]
pub(super) fn lowest<S: Simd>([a, b, c, d]: [Wide<S>; POINTS]) -> Wide<S> {
    min(min(a, b), min(c, d))
}

#[inline(always)]
pub(super) fn highest<S: Simd>([a, b, c, d]: [Wide<S>; POINTS]) -> Wide<S> {
    max(max(a, b), max(c, d))
}

impl<S: Simd> Both<S> {
    /// The body's motion less the side's, at the body's centre, and likewise their turning.
    #[inline(always)]
    pub fn relative(&self, pair: &Pair<S>) -> (Wide3<S>, Wide3<S>) {
        let [side, own] = self.0;
        (own[0] - side[0] - side[1].cross(pair.apart), own[1] - side[1])
    }

    /// The same at an arm.
    #[inline(always)]
    pub fn at(&self, pair: &Pair<S>, arm: Wide3<S>) -> Wide3<S> {
        let (linear, angular) = self.relative(pair);
        linear + angular.cross(arm)
    }

    /// How fast each point parts, or how far it has.
    #[inline(always)]
    pub fn parting(&self, pair: &Pair<S>) -> [Wide<S>; POINTS] {
        let (linear, angular) = self.relative(pair);
        let (centre, tilt) = (linear.dot(pair.normal), pair.normal.cross(angular));
        each_point!(k => centre + tilt.dot(pair.arms[k]))
    }

    /// Gives the body an impulse with this moment about its centre, and the side the opposite.
    #[inline(always)]
    pub fn push(&mut self, pair: &Pair<S>, inertia: &[Inertia<S>; 2], (impulse, moment): (Wide3<S>, Wide3<S>)) {
        let [side, own] = &mut self.0;
        *own = [own[0] + inertia[1].moved(impulse), own[1] + inertia[1].turned(moment)];
        *side = [side[0] - inertia[0].moved(impulse), side[1] - inertia[0].turned(moment + pair.apart.cross(impulse))];
    }

    /// Parts the two by `way`, each as far as it is light, and turns neither.
    #[inline(always)]
    pub fn part(&mut self, inertia: &[Inertia<S>; 2], way: Wide3<S>) {
        let lightness = inertia[0].lightness() + inertia[1].lightness();
        let impulse = way * only(lightness.simd_gt(0.0), 1.0 / lightness);
        self.0[0][0] = self.0[0][0] - inertia[0].moved(impulse);
        self.0[1][0] = self.0[1][0] + inertia[1].moved(impulse);
    }
}

impl<'a, S: Simd> Pair<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, batch: &Batch, rows: &'a [[u32; LANES]; 2], motions: &Motions) -> Self {
        let at = [Indices::new(simd, &rows[0], motions.len()), Indices::new(simd, &rows[1], motions.len())];
        Self {
            at,
            normal: batch.normal.load(simd),
            apart: batch.apart.load(simd),
            arms: each_point!(k => batch.arms[k].load(simd)),
        }
    }

    #[inline(always)]
    pub fn inertia(&self, motions: &Motions) -> [Inertia<S>; 2] {
        [motions.inertia(self.at[0]), motions.inertia(self.at[1])]
    }

    #[inline(always)]
    pub fn gather(&self, [linear, angular]: &[Vec<Row>; 2]) -> Both<S> {
        let [a, b] = self.at;
        Both([[a.gather(linear).0, a.gather(angular).0], [b.gather(linear).0, b.gather(angular).0]])
    }

    /// Only a side that nothing moves can be in two lanes, and it is written back as it was.
    #[inline(always)]
    pub fn scatter(&self, [linear, angular]: &mut [Vec<Row>; 2], both: &Both<S>) {
        for side in 0..2 {
            self.at[side].scatter(linear, both.0[side][0], splat(self.normal.x.simd, 0.0));
            self.at[side].scatter(angular, both.0[side][1], splat(self.normal.x.simd, 0.0));
        }
    }

    /// The sum of loads at the points, and its moment.
    #[inline(always)]
    pub fn total(&self, loads: [Wide<S>; POINTS]) -> (Wide3<S>, Wide3<S>) {
        (self.normal * sum(loads), sum(each_point!(k => self.arms[k] * loads[k])).cross(self.normal))
    }

    /// Everything that the impulses come to.
    #[inline(always)]
    pub fn whole(&self, impulses: &Impulses<S>) -> (Wide3<S>, Wide3<S>) {
        let (push, moment) = self.total(impulses.loads);
        (push + impulses.held, moment + impulses.grip.cross(impulses.held) + self.normal * impulses.twist)
    }

    /// What an impulse at an arm does to [`Both::relative`].
    #[inline(always)]
    pub fn response(&self, inertia: &[Inertia<S>; 2], push: Wide3<S>, arm: Wide3<S>) -> (Wide3<S>, Wide3<S>) {
        let mut both = Both([[Wide3::zero(push.x.simd); 2]; 2]);
        both.push(self, inertia, (push, arm.cross(push)));
        both.relative(self)
    }
}

impl Coupling {
    #[inline(always)]
    pub fn new<S: Simd>(pair: &Pair<S>, inertia: &[Inertia<S>; 2]) -> Self {
        let (mut new, least) = (Self::default(), (inertia[0].lightness() + inertia[1].lightness()) * 1e-4);
        for k in 0..POINTS {
            let (linear, angular) = pair.response(inertia, pair.normal, pair.arms[k]);
            let (centre, tilt) = (linear.dot(pair.normal), pair.normal.cross(angular));
            let parts = each_point!(j => centre + tilt.dot(pair.arms[j]));
            new.parts[k] = each_point!(j => parts[j].to_array());
            new.masses[k] = only(parts[k].simd_gt(least), 1.0 / parts[k]).to_array();
        }
        new
    }

    /// How far an impulse at each point parts that point.
    #[inline(always)]
    pub fn own<S: Simd>(&self, impulses: [Wide<S>; POINTS]) -> [Wide<S>; POINTS] {
        each_point!(k => impulses[k] * wide(impulses[k].simd, &self.parts[k][k]))
    }

    /// Changes the `loads` so that each point parts by what it is `lacking`, as far as none goes below its `least`.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &self,
        mut loads: [Wide<S>; POINTS],
        mut lacking: [Wide<S>; POINTS],
        least: [Wide<S>; POINTS],
    ) -> [Wide<S>; POINTS] {
        let simd = loads[0].simd;
        for _ in 0..SWEEPS {
            for k in 0..POINTS {
                let load = max(loads[k] + lacking[k] * wide(simd, &self.masses[k]), least[k]);
                lacking = each_point!(j => lacking[j] - (load - loads[k]) * wide(simd, &self.parts[k][j]));
                loads[k] = load;
            }
        }
        loads
    }
}
