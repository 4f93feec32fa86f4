//! One collider.

use super::pose::Pose;
use super::walker::{Gait, Walker};
use crate::arrays::Badge;
use crate::bodies::Body;
use crate::contact::Barrier;
use crate::report::Party;
use crate::shape::{Aabb, Geometry, Sought};
use crate::simd::Simd;
use crate::{Dynamics, Filter, Surface};
use glam::{DVec3, Quat, Vec3};

/// The solver's name for a collider. Those of removed ones are used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct ColliderId(pub(crate) u32);

impl ColliderId {
    /// A small number, for tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Everything that the solver needs to know about a collider. As for a particle, it checks nothing.
#[derive(Clone, Debug)]
pub struct Collider {
    /// Its shape.
    pub geometry: Geometry,
    /// Of the geometry's origin, in metres.
    pub position: Vec3,
    /// Of any length but zero.
    pub rotation: Quat,
    /// Its own velocity and angular velocity.
    pub velocities: [Vec3; 2],
    /// Without this, it is placed at once. With it, it heads for its place for one step, at the pace that would get
    /// it there in this many seconds.
    pub glide: Option<f32>,
    /// How it meets things.
    pub finish: Finish,
    /// For a rigid body, whose first velocity is then that of its centre of mass.
    pub dynamics: Option<Dynamics>,
    /// For a character, whose geometry must be [a capsule](Geometry). It works out its own velocity.
    pub gait: Option<Gait>,
}

/// How a collider meets things.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Finish {
    /// Its bounce and grip.
    pub surface: Surface,
    /// The velocity at which its surface slides over it, in its own frame.
    pub belt: Vec3,
    /// What it collides with.
    pub filter: Filter,
    /// Whether its touches are among the step's [contacts](crate::Solver::contacts).
    pub reports: bool,
    /// Whether it only reports, and pushes nothing.
    pub sensor: bool,
}

/// A collider in the solver.
#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Placed {
    /// The caller hands it over again after loading, and its fingerprint and its count of leaves tell that it is no change.
    #[cfg_attr(feature = "save", serde(skip))]
    pub geometry: Geometry,
    pub fingerprint: u64,
    pub leaves: usize,
    /// Differs from any that it has had, whenever it is placed or changed.
    pub version: u32,
    pub body: Option<Body>,
    pub walker: Option<Walker>,
    /// The point that it turns about, in its frame.
    #[cfg_attr(feature = "save", serde(skip))]
    pub centre: Vec3,
    pub finish: Finish,
    /// What it does not collide with, once for each link between them, in order.
    #[cfg_attr(feature = "save", serde(skip))]
    pub spared: Vec<Partner>,
    /// At the start of the step, and at the start and the end of the substep.
    pub start: Pose,
    pub pose: Pose,
    pub next: Pose,
    /// The position and rotation that the caller knows.
    pub shown: (Vec3, Quat),
    /// Its own velocities, which move `shown` too. Gliding adds to them to make the next two.
    pub own: [Vec3; 2],
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// See [`Collider::glide`].
    pub glide: Option<f32>,
    /// Its [leash](Self::leash), once it has moved in a step in which it is [attached](crate::Solver::attach). It
    /// then counts as moving to the end of that step, even if its parent stops. None between steps.
    #[cfg_attr(feature = "save", serde(skip))]
    pub attached_leash: Option<f32>,
    /// Around it, for the whole step.
    pub bounds: Aabb,
    /// Which of the two trees has it.
    pub lively: bool,
    /// Whether it was placed or changed before this step.
    pub changed: bool,
    /// The same, once the step is over.
    pub was_changed: bool,
}

/// What is at the other end of a link from a collider.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Partner {
    /// By its [`Badge::id`].
    Particle(u32),
    Collider(ColliderId),
}

/// A sphere on a straight line.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub start: DVec3,
    pub travel: Vec3,
    pub radius: f32,
    /// When it starts and ends, as shares of the time between a collider's two poses.
    pub during: [f32; 2],
}

/// Where a path meets a collider.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    /// Of the path.
    pub share: f32,
    pub normal: Vec3,
    /// How far the whole path goes against the normal, as the collider sees it.
    pub closing: f32,
    /// From the path to where the sphere touches, which differ if the collider turns.
    pub bend: Vec3,
}

impl Placed {
    pub fn moves(&self) -> bool {
        let has_speed = self.velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO;
        has_speed || self.is_awake_body() || self.attached_leash.is_some()
    }

    /// Whether it pushes a particle.
    #[inline]
    pub fn stops(&self, badge: Badge) -> bool {
        self.meets(badge.filter, Partner::Particle(badge.id))
    }

    /// Whether it is in the way of a body or a character.
    pub fn blocks(&self, id: ColliderId, other: &Self) -> bool {
        self.meets(other.finish.filter, Partner::Collider(id))
    }

    #[inline]
    fn meets(&self, filter: Filter, partner: Partner) -> bool {
        !self.finish.sensor && self.finish.filter.meets(filter) && self.spared.binary_search(&partner).is_err()
    }

    /// The most that any of it within `distance` of its origin moves in a second.
    #[inline]
    pub fn speed_within(&self, distance: f32) -> f32 {
        if self.moves() {
            self.velocity.length() + self.angular_velocity.length() * (distance + self.centre.length())
        } else {
            0.0
        }
    }

    /// The box around it through the next `dt` seconds.
    pub fn swept(&self, dt: f32) -> Aabb {
        let now = self.pose.box_of(&self.geometry);
        let travel = self.velocity * dt;
        now.union(Aabb { min: now.min + travel, max: now.max + travel })
            .padded(self.sway(self.geometry.bulge.min(self.geometry.extent), dt) + 2.0 * self.leash())
    }

    /// The most that turning moves any of it within `distance` of its origin, in `dt` seconds.
    #[inline]
    pub fn sway(&self, distance: f32, dt: f32) -> f32 {
        (self.angular_velocity.length() * dt).min(2.0) * (distance + self.centre.length())
    }

    /// The point that it turns about.
    #[inline]
    pub fn pivot(&self) -> DVec3 {
        self.pose.position + (self.pose.turn * self.centre).as_dvec3()
    }

    /// From the point that it turns about to another.
    #[inline]
    pub fn arm(&self, point: DVec3) -> Vec3 {
        (point - self.pivot()).as_vec3()
    }

    /// The velocity of its surface over it, where that faces `normal`.
    #[inline]
    pub fn belt(&self, normal: Vec3) -> Vec3 {
        if self.finish.belt == Vec3::ZERO {
            Vec3::ZERO
        } else {
            (self.pose.turn * self.finish.belt).reject_from_normalized(normal)
        }
    }

    /// Its surface at a point where it faces `normal`.
    #[inline]
    pub fn barrier(&self, id: ColliderId, point: DVec3, normal: Vec3) -> Barrier {
        let velocity = self.velocity + self.angular_velocity.cross(self.arm(point)) + self.belt(normal);
        Barrier {
            normal,
            velocity,
            through: None,
            surface: self.finish.surface,
            party: Party::Collider(id),
            reports: self.finish.reports,
        }
    }

    /// Where a path first meets what is `sought`, as the collider moves from one pose to another. In its frame, the
    /// path is taken to be straight.
    #[inline(always)]
    pub fn first<S: Simd>(&self, simd: S, [from, to]: [&Pose; 2], path: Path, sought: Sought) -> Option<Hit> {
        if from == to {
            let travel = from.turn.transpose() * path.travel;
            let (share, normal) = self.geometry.first(simd, (from.local(path.start), travel, path.radius), sought)?;
            return Some(Hit { share, normal: from.turn * normal, closing: -travel.dot(normal), bend: Vec3::ZERO });
        }
        let when = |share: f32| path.during[0] + (path.during[1] - path.during[0]) * share;
        let local = |share: f32| {
            let point = path.start + (path.travel * share).as_dvec3();
            from.local(point).lerp(to.local(point), when(share))
        };
        let (start, travel) = (local(0.0), local(1.0) - local(0.0));
        let (share, normal) = self.geometry.first(simd, (start, travel, path.radius), sought)?;
        let turn = from.turn + (to.turn - from.turn) * when(share);
        let bend = turn * (start + travel * share - local(share));
        Some(Hit {
            share,
            normal: (turn * normal).normalize_or(from.turn * normal),
            closing: -travel.dot(normal),
            bend,
        })
    }

    /// The move that keeps a point where it is on the collider, from a `share` of this substep to its end.
    pub fn carry(&self, point: DVec3, share: f32) -> Vec3 {
        self.next.turn * self.pose.local(point).lerp(self.next.local(point), share) - self.next.arm(point)
    }
}
