//! Where a body touches one side.

use super::{POINTS, Side};
use crate::colliders::{Placed, Pose};
use arrayvec::ArrayVec;
use glam::Vec3;

/// Up to four points at which a body touches one side in one direction.
#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Manifold {
    pub side: Side,
    /// Towards the body, in the side's frame.
    pub normal: Vec3,
    pub points: ArrayVec<ContactPoint, POINTS>,
    /// What friction holds on the body: a force in N, and a torque about the normal in N·m.
    pub friction: (Vec3, f32),
    /// What that force has lately been.
    pub usual_friction: Vec3,
    /// If friction holds it, how far the body has crept all the same.
    pub crept: Option<Vec3>,
    /// The substeps in a row in which it has been struck.
    pub strikes: f32,
    /// The overlap that it may keep for now, because one side was placed inside the other.
    pub slack: f32,
    /// Along the normal since it was last reported, in N·s.
    pub pushed: f32,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ContactPoint {
    /// From the body's centre of mass, in its frame.
    pub own: Vec3,
    /// The height of the side's surface along the normal, in its frame.
    pub level: f32,
    /// In newtons: now, and lately.
    pub load: f32,
    pub usual_load: f32,
}

impl Manifold {
    /// Whether the numbers of a loaded one could be right.
    #[cfg(feature = "save")]
    pub fn is_sound(&self) -> bool {
        use crate::damage::{Numbers, finite};
        let is_sound = |point: &ContactPoint| {
            point.own.extend(point.level).to_array().are_within(crate::limits::MAX_POSITION)
                && finite!(point.load, point.usual_load)
        };
        self.normal.are_within(2.0)
            && self.points.iter().all(is_sound)
            && finite!(self.friction.0, self.friction.1, self.usual_friction, self.crept)
            && finite!(self.strikes, self.slack, self.pushed)
    }

    /// The normal in the world, and each point's arm and gap.
    pub fn in_world(&self, own: &Placed, side: &Pose) -> (Vec3, impl Iterator<Item = (Vec3, f32)>) {
        let (normal, turn) = (side.turn * self.normal, own.pose.turn);
        let height = side.arm(own.pivot()).dot(normal);
        (
            normal,
            self.points
                .iter()
                .map(move |point| (turn * point.own, height - point.level + (turn * point.own).dot(normal))),
        )
    }

    /// Whether it bears on a point or a line.
    pub fn can_roll(&self) -> bool {
        (1..3).contains(&self.points.iter().filter(|point| point.load > 0.0).count())
    }

    /// The mean of its points, in the body's frame.
    pub fn middle(&self) -> Vec3 {
        self.points.iter().map(|point| point.own).sum::<Vec3>() / self.points.len() as f32
    }
}
