//! A chain of joints, copied out of the world. It is in `f64`, whose quaternions give the same bits everywhere.

use super::{JointLimit, Joints};
use crate::fault::{Fault, require};
use crate::limits::MAX_SWAY_POINTS;
use crate::sway::Mount;
use bevy_ecs::prelude::*;
use glam::{DMat3, DQuat, DVec3, Quat};

pub(super) struct Joint {
    entity: Entity,
    /// Its transform.
    translation: DVec3,
    pub rotation: DQuat,
    scale: DVec3,
    pub limit: Option<JointLimit>,
}

/// Joints from the first that turns to the end, which does not. Points are from the first, along the world's axes.
pub(super) struct Limb {
    pub joints: Vec<Joint>,
    /// Where the first is, and the axes of its parent.
    pub base: Mount,
}

impl Limb {
    /// The limb of so many `bones` above an `end`. `mount` finds an entity in the world.
    pub fn find(end: Entity, bones: u32, all: &Joints, mount: impl Fn(Entity) -> Mount) -> Result<Self, Fault> {
        require((1..=MAX_SWAY_POINTS).contains(&bones), &format_args!("{bones} bones"), "from 1 to 64")?;
        let (mut joints, mut next) = (Vec::new(), Some(end));
        while joints.len() <= bones as usize {
            let found = next.and_then(|entity| Some((entity, all.get(entity).ok()?)));
            let missing =
                || format!("it needs {bones} ancestors with a Transform, and has {}", joints.len().saturating_sub(1));
            let (entity, (transform, child, limit)) = found.ok_or_else(|| Fault::new(missing()))?;
            let sound = transform.is_finite() && transform.rotation.length_squared().is_normal();
            require(sound, &format_args!("joint {entity}"), "finite, with a rotation that is not zero")?;
            limit.map(JointLimit::check).transpose()?;
            joints.push(Joint {
                entity,
                translation: transform.translation.as_dvec3(),
                rotation: transform.rotation.as_dquat().normalize(),
                scale: transform.scale.as_dvec3(),
                limit: limit.copied(),
            });
            next = child.map(ChildOf::parent);
        }
        joints.reverse();
        let base = Mount { origin: mount(joints[0].entity).origin, axes: next.map(&mount).unwrap_or_default().axes };
        Ok(Self { joints, base: base.check()? })
    }

    /// Each joint's point, and the axes of its parent.
    pub fn frames(&self) -> impl Iterator<Item = (DVec3, DMat3)> {
        let start = (-(self.base.axes.as_dmat3() * self.joints[0].translation), self.base.axes.as_dmat3());
        self.joints.iter().scan(start, |(point, axes), joint| {
            *point += *axes * joint.translation;
            Some((*point, std::mem::replace(axes, *axes * joint.axes())))
        })
    }

    pub fn points(&self) -> Vec<DVec3> {
        self.frames().map(|(point, _)| point).collect()
    }

    /// Turns each joint the least way that points its bone at the next of the goals.
    pub fn aim(&mut self, goals: impl Iterator<Item = DVec3>) {
        let (mut point, mut axes) = (DVec3::ZERO, self.base.axes.as_dmat3());
        for (nth, goal) in goals.enumerate() {
            let bone = self.joints[nth + 1].translation;
            let joint = &mut self.joints[nth];
            joint.rotation = arc(joint.axes() * bone, axes.inverse() * (goal - point)) * joint.rotation;
            axes *= joint.axes();
            point += axes * bone;
        }
    }

    /// The rotation of each joint that turns.
    pub fn rotations(&self) -> impl Iterator<Item = (Entity, Quat)> {
        self.joints[..self.joints.len() - 1].iter().map(|joint| (joint.entity, joint.rotation.as_quat()))
    }
}

impl Joint {
    fn axes(&self) -> DMat3 {
        DMat3::from_quat(self.rotation) * DMat3::from_diagonal(self.scale)
    }
}

/// The least turn that takes one direction to another, or none unless both are directions.
pub(super) fn arc(from: DVec3, to: DVec3) -> DQuat {
    from.try_normalize().zip(to.try_normalize()).map_or(DQuat::IDENTITY, |(from, to)| {
        let half = (from + to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
        DQuat::from_vec4(from.cross(half).extend(from.dot(half))).normalize()
    })
}

/// The turn by an angle about a unit axis.
pub(super) fn about(axis: DVec3, angle: f64) -> DQuat {
    let (sin, cos) = libm::sincos(0.5 * angle);
    DQuat::from_vec4((axis * sin).extend(cos))
}
