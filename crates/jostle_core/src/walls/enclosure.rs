//! The faces of the bounds.

use crate::arrays::Arrays;
use crate::contact::Barrier;
use crate::report::Party;
use crate::simd::*;
use crate::{Filter, Surface};
use glam::Vec3;

/// A box that keeps particles in. An infinite side is open.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Enclosure {
    /// The lowest corner, in metres.
    pub min: Vec3,
    /// The highest corner, which is nowhere below `min`.
    pub max: Vec3,
    /// The bounce and grip of its walls.
    pub surface: Surface,
    /// Which particles it holds.
    pub filter: Filter,
    /// Whether its touches are among the step's [contacts](crate::Solver::contacts).
    pub reports: bool,
    /// The caller's name for it, by which it differs from a like one that replaces it.
    pub name: u64,
}

impl Enclosure {
    /// Whether the numbers of a loaded one are within the limits.
    #[cfg(feature = "save")]
    pub fn is_sound(&self) -> bool {
        use crate::limits::{MAX_COEFFICIENT, MAX_POSITION};
        let (Self { min, max, surface, .. }, far) = (*self, Vec3::splat(MAX_POSITION));
        let is_near_or_open = |corner: Vec3| (corner.abs().cmple(far) | corner.cmpeq(Vec3::INFINITY)).all();
        min.cmple(max).all()
            && is_near_or_open(-min)
            && is_near_or_open(max)
            && (0.0..=1.0).contains(&surface.restitution)
            && [surface.friction, surface.resistance].iter().all(|it| (0.0..=MAX_COEFFICIENT).contains(it))
    }

    /// Its closed faces. `nth` is its place among the enclosures.
    pub(crate) fn walls(self, nth: usize) -> impl Iterator<Item = Wall> {
        let wall = move |face: usize| {
            let axis = face % 3;
            let (at, sign) = if face < 3 { (self.min[axis], 1.0) } else { (self.max[axis], -1.0) };
            Wall {
                id: (nth * 6 + face) as u32,
                normal: Vec3::AXES[axis] * sign,
                point: Vec3::splat(at),
                room: 0.5 * (self.max[axis] - self.min[axis]),
                surface: self.surface,
                filter: self.filter,
                reports: self.reports,
                name: self.name,
            }
        };
        (0..6).map(wall).filter(|wall| wall.point.is_finite())
    }
}

/// One face of an [`Enclosure`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Wall {
    /// Stays the same when the enclosure changes shape. Modulo three, it is the axis.
    pub id: u32,
    /// Towards the inside, along an axis.
    pub normal: Vec3,
    pub point: Vec3,
    /// Half the way to the opposite face. A particle with a larger radius is held midway.
    pub room: f32,
    pub surface: Surface,
    pub filter: Filter,
    pub reports: bool,
    name: u64,
}

impl Wall {
    /// The parts of vectors along the normal.
    #[inline(always)]
    pub fn across<S: Simd>(&self, vectors: Wide3<S>) -> Wide<S> {
        match self.id % 3 {
            0 => vectors.x * self.normal.x,
            1 => vectors.y * self.normal.y,
            _ => vectors.z * self.normal.z,
        }
    }

    /// The gap to spheres that are at their anchors.
    #[inline(always)]
    pub fn clearance<S: Simd>(&self, anchor: Wide3<S>, radius: Wide<S>) -> Wide<S> {
        self.across(anchor) - self.point.x * self.normal.element_sum() - min(radius, splat(radius.simd, self.room))
    }

    /// The gap to one particle.
    pub fn gap(&self, particles: &Arrays, index: usize) -> f32 {
        self.gap_at(particles.anchor[index].xyz(), particles.offset[index])
    }

    /// The gap to a particle with this anchor, and this offset and radius.
    pub fn gap_at(&self, anchor: Vec3, offset: Row) -> f32 {
        (anchor - self.point).dot(self.normal) - offset.w().min(self.room) + offset.xyz().dot(self.normal)
    }

    pub fn barrier(&self) -> Barrier {
        let party = Party::Enclosure(self.id as usize / 6);
        Barrier {
            normal: self.normal,
            velocity: Vec3::ZERO,
            through: Some(self.point),
            surface: self.surface,
            party,
            reports: self.reports,
        }
    }

    /// Whether the wall keeps a particle in: their layers match, and contacts move it.
    pub fn holds(&self, particles: &Arrays, index: usize) -> bool {
        particles.motion[index].w() > 0.0 && self.filter.meets(particles.badges[index].filter)
    }

    /// Moves a particle out of the wall, by its offset alone: listed contacts rely on the anchor.
    pub fn expel(&self, particles: &mut Arrays, index: usize) {
        let gap = self.gap(particles, index);
        if gap < 0.0 && self.holds(particles, index) {
            particles.offset[index].add_xyz(self.normal * -gap);
        }
    }

    /// Places a particle against the wall if it is beyond it, however far, with the velocity that it had.
    pub fn confine(&self, particles: &mut Arrays, index: usize) {
        if self.gap(particles, index) < 0.0 && self.holds(particles, index) {
            let (anchor, offset) = (&mut particles.anchor[index], &mut particles.offset[index]);
            let across = self.normal.cmpne(Vec3::ZERO);
            anchor.set_xyz(Vec3::select(across, self.point + self.normal * offset.w().min(self.room), anchor.xyz()));
            offset.set_xyz(Vec3::select(across, Vec3::ZERO, offset.xyz()));
        }
    }
}

#[cfg(feature = "save")]
impl Wall {
    /// Checks what listing reads of loaded walls. The caller's enclosures replace them before a step.
    pub fn check(walls: &[Self]) -> Result<(), crate::Damage> {
        use crate::damage::{ensure, finite};
        let is_sound = |wall: &Self| finite!(wall.normal, wall.point, wall.surface.friction) && wall.room >= 0.0;
        ensure(walls.is_sorted_by(|a, b| a.id < b.id) && walls.iter().all(is_sound), "walls")
    }
}
