//! A sphere or a ray that a game casts, and what it slides over.
//!
//! A sphere that rests on a floor touches it all the way along, so a touch alone is no hit. Whatever it starts on
//! and does not move into gives a plane, and it passes every convex piece that lies wholly behind such a plane. That
//! takes in the flush pieces ahead, of any collider, and leaves all that stands above them as solid as ever.

use crate::shape::Aabb;
use glam::Vec3;

/// A sphere that starts less than this many of its radii deep in something rests on it.
///
/// Lower makes a ball under a load hit what it lies on. Higher hides an overlap that a game would want to hear of.
const RESTING: f32 = 0.1;

/// A piece that stands less than this many of the sphere's radii above a plane is flush with it.
///
/// Lower catches on the seams when the direction is not quite along the floor. Higher passes over real kerbs.
const FLUSH: f32 = 1e-3;

/// Up to this angle to a surface, in radians, a cast may be meant to go along it. It still hits what it sinks into.
///
/// Lower hits surfaces that rounding has turned towards it. Higher lets a ray slip under a floor at a seam.
const SHALLOW: f32 = 1e-3;

/// Planes whose normals have a dot product below this face each other.
const FACING: f32 = -0.999;

/// A sphere that moves along a line. A ray has a radius of zero.
pub struct SphereCast {
    /// Where its centre starts.
    pub origin: Vec3,
    /// In metres.
    pub radius: f32,
    /// Of unit length.
    pub direction: Vec3,
    planes: Vec<Plane>,
}

/// A plane that the sphere comes no nearer to.
#[derive(Clone, Copy)]
struct Plane {
    normal: Vec3,
    /// From the origin, in metres.
    distance: f32,
    /// How far a piece may stand above it and be flush, in metres.
    slack: f32,
    /// The same for all the planes of one piece.
    piece: usize,
}

impl Plane {
    fn hides(&self, clearance: impl Fn(Vec3) -> f32) -> bool {
        clearance(self.normal) >= self.distance - self.slack
    }

    /// Whether both go through the origin and face each other.
    fn is_against(&self, other: &Self) -> bool {
        self.distance <= self.slack && other.distance <= other.slack && self.normal.dot(other.normal) < FACING
    }
}

impl SphereCast {
    /// Along a unit `direction`.
    pub fn new(origin: Vec3, radius: f32, direction: Vec3) -> Self {
        Self { origin, radius, direction, planes: Vec::new() }
    }

    /// How far from its origin a surface may be to matter at the start.
    pub fn reach(&self) -> f32 {
        self.radius * (1.0 + RESTING) + rounding_at(self.origin)
    }

    /// Takes note of a ball that is within [`reach`](Self::reach).
    pub fn start_near_ball(&mut self, centre: Vec3, radius: f32) {
        let off = self.origin - centre;
        if let Some(normal) = off.try_normalize() {
            self.start_near([normal], rounding_at(self.origin) + ball_rounding(off), |way| off.dot(way) - radius);
        }
    }

    /// Whether it leaves a ball, or slides over it.
    pub fn passes_ball(&self, centre: Vec3, radius: f32) -> bool {
        let off = self.origin - centre;
        self.passes(ball_rounding(off), |way| off.dot(way) - radius)
    }

    /// As [`reach`](Self::reach), for what is within `bounds`. Rounding along a large thing can close a wider gap.
    pub(super) fn reach_of(&self, bounds: &Aabb) -> f32 {
        self.reach() + 16.0 * f32::EPSILON * bounds.size().max_element()
    }

    /// Takes note of a convex piece that is near the origin, and may face it by any of `normals`. `clearance` tells
    /// how far the origin is beyond all of the piece along a direction, to within `rounding`.
    pub(super) fn start_near(
        &mut self,
        normals: impl IntoIterator<Item = Vec3>,
        rounding: f32,
        clearance: impl Fn(Vec3) -> f32,
    ) {
        let (piece, slack) = (self.planes.len(), FLUSH * self.radius + rounding);
        for normal in normals {
            let (distance, approach) = (clearance(normal), -normal.dot(self.direction));
            // Of two that are equally near, either may be an edge whose plane tilts, so neither stands for the other.
            let covers = |plane: &Plane| plane.distance < distance - rounding && plane.hides(&clearance);
            if distance < self.radius * (1.0 - RESTING) - rounding || self.planes[..piece].iter().any(covers) {
                continue;
            }
            let plane = Plane { normal, distance, slack, piece };
            self.planes.extend((approach <= 0.0).then_some(plane));
            // An error in the normal grows with the way gone, so there is also a plane exactly along the path.
            if approach.abs() <= SHALLOW {
                self.planes.push(Plane { normal: (normal + self.direction * approach).normalize(), ..plane });
            }
        }
    }

    /// Whether a convex piece lies behind one of the planes. The arguments are as for [`start_near`](Self::start_near).
    pub(super) fn passes(&self, rounding: f32, clearance: impl Fn(Vec3) -> f32) -> bool {
        self.planes.iter().any(|plane| plane.hides(|way| clearance(way) + rounding))
    }

    /// Drops the planes of faces that lie against each other, so that no ray slips between two flush solids.
    pub(super) fn close_seams(&mut self) {
        let is_open = |plane: &Plane, all: &[Plane]| !all.iter().any(|other| plane.is_against(other));
        // At the foot of a box on a floor, the box can be passed by its side, and the floor's top is open after all.
        let all = self.planes.clone();
        let can_pass = |piece: usize| all.iter().any(|plane| plane.piece == piece && is_open(plane, &all));
        self.planes.retain(|plane| is_open(plane, &all) || !can_pass(plane.piece));
        let left = self.planes.clone();
        self.planes.retain(|plane| is_open(plane, &left));
    }
}

/// How far rounding may have moved a point in the world, in metres.
pub(super) fn rounding_at(point: Vec3) -> f32 {
    2.0 * f32::EPSILON * point.abs().max_element()
}

/// How far rounding may put out the clearance of a ball whose centre is `off` away.
fn ball_rounding(off: Vec3) -> f32 {
    4.0 * f32::EPSILON * off.length()
}
