//! Where a collider is. It is kept in `f64`, whose quaternions give the same bits on every processor, and in which
//! slow motion far from the origin is not rounded away.

use crate::shape::{Aabb, Geometry};
use glam::{DQuat, DVec3, Mat3, Quat, Vec3};

/// A position and an orientation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "save", serde(try_from = "SavedPose", into = "SavedPose"))]
pub(crate) struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
    /// `rotation` again.
    pub turn: Mat3,
}

impl Pose {
    pub fn new(position: DVec3, rotation: DQuat) -> Self {
        let rotation = rotation.normalize();
        Self { position, rotation, turn: Mat3::from_quat(rotation.as_quat()) }
    }

    /// The pose after `time` seconds at steady velocities, which are those of the point at `centre` in this frame.
    pub fn after(&self, centre: Vec3, time: f32, velocity: Vec3, angular_velocity: Vec3) -> Self {
        let position = self.position + velocity.as_dvec3() * f64::from(time);
        if angular_velocity == Vec3::ZERO {
            return Self { position, ..*self };
        }
        let turned = Self::new(position, turn_by(angular_velocity * time) * self.rotation);
        Self { position: position + (self.turn * centre).as_dvec3() - (turned.turn * centre).as_dvec3(), ..turned }
    }

    /// The steady velocities that reach `goal` in `time` seconds, the short way round.
    pub fn velocities_to(&self, goal: &Self, time: f32) -> [Vec3; 2] {
        let turn = goal.rotation * self.rotation.conjugate();
        let angle = 2.0 * libm::atan2(turn.xyz().length(), turn.w.abs()).copysign(turn.w);
        [goal.position - self.position, turn.xyz().normalize_or_zero() * angle].map(|way| way.as_vec3() / time)
    }

    /// From the position to a point.
    #[inline(always)]
    pub fn arm(&self, point: DVec3) -> Vec3 {
        (point - self.position).as_vec3()
    }

    /// From the numbers that the caller knows.
    pub fn of(position: Vec3, rotation: Quat) -> Self {
        Self::new(position.as_dvec3(), rotation.as_dquat())
    }

    /// The box around a geometry that has this pose.
    pub fn box_of(&self, geometry: &Geometry) -> Aabb {
        geometry.tree.bounds().placed(self.position.as_vec3(), self.turn)
    }

    /// A point in this frame.
    #[inline(always)]
    pub fn local(&self, point: DVec3) -> Vec3 {
        self.turn.transpose() * self.arm(point)
    }
}

#[cfg(feature = "save")]
#[derive(serde::Serialize, serde::Deserialize)]
struct SavedPose {
    position: DVec3,
    rotation: DQuat,
}

#[cfg(feature = "save")]
impl From<Pose> for SavedPose {
    fn from(Pose { position, rotation, .. }: Pose) -> Self {
        Self { position, rotation }
    }
}

#[cfg(feature = "save")]
impl TryFrom<SavedPose> for Pose {
    type Error = crate::Damage;

    fn try_from(SavedPose { position, rotation }: SavedPose) -> Result<Self, Self::Error> {
        let is_near = crate::damage::Numbers::are_within(&position, crate::limits::MAX_POSITION);
        crate::ensure(is_near && rotation.is_normalized(), "poses")?;
        Ok(Self { position, rotation, turn: Mat3::from_quat(rotation.as_quat()) })
    }
}

/// The rotation about a vector by its length.
#[inline]
pub(crate) fn turn_by(angle: Vec3) -> DQuat {
    let half = 0.5 * angle.as_dvec3();
    let squared = half.length_squared();
    let (sinc, cos) = if squared < 0.04 {
        let series = |terms: [f64; 3]| 1.0 - squared * (terms[0] - squared * (terms[1] - squared * terms[2]));
        (series([1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0]), series([0.5, 1.0 / 24.0, 1.0 / 720.0]))
    } else {
        let (sin, cos) = libm::sincos(squared.sqrt());
        (sin / squared.sqrt(), cos)
    };
    DQuat::from_vec4((half * sinc).extend(cos))
}

/// A rotation, turned further about `angle` by its length in radians. The bits are the same on every machine.
#[inline]
pub fn turned(rotation: Quat, angle: Vec3) -> Quat {
    (turn_by(angle) * rotation.as_dquat()).normalize().as_quat()
}
