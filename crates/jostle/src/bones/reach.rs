//! Inverse kinematics.

use super::limb::{Joint, Limb, about, arc};
use crate::fault::{Fault, require, within};
use crate::limits::MAX_POSITION;
use crate::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{DQuat, DVec3};
use std::f32::consts::PI;

/// The most rounds of each search. They stop once the end is within the second number's share of the limb's length.
const ROUNDS: (usize, f64) = (128, 1e-5);

/// On the last joint of a chain of `Transform` entities: the bones above it turn so that it is at a target.
///
/// It starts from the game's animation, and only turns joints. A target that is too far gives a straight chain. Each
/// joint may have a [`JointLimit`].
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// # let (hand, elbow) = (world.spawn_empty().id(), world.spawn_empty().id());
/// world.entity_mut(hand).insert(Reach::new(2, Vec3::new(0.4, 1.2, 0.3)).with_pole(Vec3::NEG_Z));
/// world.entity_mut(elbow).insert(JointLimit::hinge(Vec3::X, 0.0, 2.5));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform, Serial)]
pub struct Reach {
    /// How many of the entity's ancestors are turned.
    pub bones: u32,
    /// Where the entity should be, in world space.
    pub target: Vec3,
    /// A point in world space that the chain bends towards, as an elbow or a knee does.
    pub pole: Option<Vec3>,
    /// How much it counts against the animation, from 0 to 1. Default 1.
    pub weight: f32,
}

/// How far a [`Reach`] may turn a joint from its `rest` rotation.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointLimit {
    /// The one of its own axes that it turns about, or none for any.
    pub axis: Option<Vec3>,
    /// The least and the most angle, in radians. Without an axis only the second counts.
    pub angles: [f32; 2],
    /// The rotation in its `Transform` at which the angle is zero. Default none.
    pub rest: Quat,
}

impl JointLimit {
    /// It turns any way, by up to so many radians.
    pub const fn cone(angle: f32) -> Self {
        Self { axis: None, angles: [0.0, angle], rest: Quat::IDENTITY }
    }

    /// It turns about one of its own axes, between two angles from −π to π.
    pub const fn hinge(axis: Vec3, least: f32, most: f32) -> Self {
        Self { axis: Some(axis), angles: [least, most], rest: Quat::IDENTITY }
    }

    /// Sets its [`rest`](Self::rest) rotation.
    pub const fn resting_at(self, rest: Quat) -> Self {
        Self { rest, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let ([least, most], axis) = (self.angles, self.axis.unwrap_or(Vec3::X));
        let sound = -PI <= least && least <= most && most <= PI;
        let sound = sound && axis.length_squared().is_normal() && self.rest.length_squared().is_normal();
        require(sound, self, "two angles in order from −π to π, with no zero axis or rotation")
    }

    /// For a hinge, the rotation halfway between its stops.
    fn middle(&self) -> Option<DQuat> {
        Some(self.turned(self.axis?.as_dvec3().normalize(), f32::midpoint(self.angles[0], self.angles[1]).into()))
    }

    fn turned(&self, axis: DVec3, angle: f64) -> DQuat {
        self.rest.as_dquat().normalize() * about(axis, angle)
    }

    /// The allowed rotation that is nearest to one.
    fn clamp(&self, rotation: DQuat) -> DQuat {
        let turn = self.rest.as_dquat().normalize().conjugate() * rotation;
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let axis = self.axis.map_or(turn.xyz(), Vec3::as_dvec3).normalize_or(DVec3::X);
        let least = if self.axis.is_some() { self.angles[0] } else { self.angles[1].min(0.0) };
        let angle = (2.0 * libm::atan2(turn.xyz().dot(axis), turn.w)).clamp(least.into(), self.angles[1].into());
        self.turned(axis, angle)
    }
}

impl Reach {
    /// Has so many bones reach for a point in world space.
    pub const fn new(bones: u32, target: Vec3) -> Self {
        Self { bones, target, pole: None, weight: 1.0 }
    }

    /// Sets its [`pole`](Self::pole).
    pub const fn with_pole(self, pole: Vec3) -> Self {
        Self { pole: Some(pole), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let points = self.pole.into_iter().chain([self.target]).all(|point| within(point, MAX_POSITION));
        require(points && (0.0..=1.0).contains(&self.weight), self, "finite, with a weight from 0 to 1")
    }

    pub(super) fn solve(&self, limb: &mut Limb) {
        let from_base = |point: Vec3| point.as_dvec3() - limb.base.origin.as_dvec3();
        let (target, pole, mut points) = (from_base(self.target), self.pole.map(from_base), limb.points());
        let animated: Vec<DQuat> = limb.joints.iter().map(|joint| joint.rotation).collect();
        let length = place(&mut points, target, pole);
        limb.aim(points[1..].iter().copied());
        if limb.joints.iter().any(|joint| joint.limit.is_some()) {
            keep_to_limits(limb, (target, pole), ROUNDS.1 * length);
        }
        for (joint, animated) in limb.joints.iter_mut().zip(animated) {
            joint.rotation = animated.lerp(joint.rotation, self.weight.into());
        }
    }
}

/// Moves the points of a chain so that it ends at the target, or points at it. Returns its length.
///
/// The chain is turned whole towards the target, which keeps the animation's shape. It is then drawn from each end in
/// turn until it fits, and rolled about that line to face the pole.
fn place(points: &mut [DVec3], target: DVec3, pole: Option<DVec3>) -> f64 {
    let (last, lengths) = (points.len() - 1, points.windows(2).map(|it| it[0].distance(it[1])).collect::<Vec<_>>());
    let (length, reach) = (lengths.iter().sum::<f64>(), target.length());
    let old = points[last].normalize_or(DVec3::Y);
    let way = target.normalize_or(old);
    points.iter_mut().for_each(|point| *point = arc(old, way) * *point);

    let side = pole.and_then(|pole| pole.reject_from_normalized(way).try_normalize());
    if reach >= length || points.iter().all(|point| point.cross(way).length() < 1e-3 * length) {
        // A straight chain starts as an arc, or no search could tell which way to bend it.
        let (side, span) = (side.unwrap_or_else(|| way.any_orthonormal_vector()), reach.min(length));
        let (height, mut gone) = (0.4 * (length * length - span * span).sqrt(), 0.0);
        for (point, bone) in points[1..].iter_mut().zip(&lengths) {
            gone += bone / length;
            *point = way * (span * gone) + side * (4.0 * height * gone * (1.0 - gone));
        }
    }
    for _ in 0..if reach < length { ROUNDS.0 } else { 0 } {
        points[last] = target;
        for nth in (1..last).rev() {
            points[nth] = points[nth + 1] + (points[nth] - points[nth + 1]).normalize_or(-way) * lengths[nth];
        }
        for nth in 0..last {
            points[nth + 1] = points[nth] + (points[nth + 1] - points[nth]).normalize_or(way) * lengths[nth];
        }
        if points[last].distance(target) < ROUNDS.1 * length {
            break;
        }
    }
    let roll = roll(points, pole);
    points.iter_mut().for_each(|point| *point = roll * *point);
    length
}

/// Brings a limb within its limits, and as near to the target as it then finds.
fn keep_to_limits(limb: &mut Limb, (target, pole): (DVec3, Option<DVec3>), near: f64) {
    let miss = descend(limb, target, near);
    if miss > 100.0 * near {
        // A hinge that is against a stop may be stuck on the wrong side of it.
        let first: Vec<DQuat> = limb.joints.iter().map(|joint| joint.rotation).collect();
        limb.joints
            .iter_mut()
            .for_each(|joint| joint.rotation = joint.limit.and_then(|it| it.middle()).unwrap_or(joint.rotation));
        let (back, end) = (limb.base.axes.as_dmat3().inverse(), limb.points()[first.len() - 1]);
        limb.joints[0].rotation = arc(back * end, back * target) * limb.joints[0].rotation;
        if descend(limb, target, near) > miss - 100.0 * near {
            limb.joints.iter_mut().zip(first).for_each(|(joint, rotation)| joint.rotation = rotation);
        }
    }
    if limb.joints[0].limit.is_none() {
        let mut points = limb.points();
        let back = limb.base.axes.as_dmat3().inverse();
        points.iter_mut().for_each(|point| *point = back * *point);
        limb.joints[0].rotation = roll(&points, pole.map(|pole| back * pole)) * limb.joints[0].rotation;
    }
}

/// The turn about the line through a chain's ends that has it bulge towards a pole.
fn roll(points: &[DVec3], pole: Option<DVec3>) -> DQuat {
    let way = points[points.len() - 1].normalize_or(DVec3::Y);
    let [bulge, side] = [points.iter().sum(), pole.unwrap_or_default()].map(|it: DVec3| it.reject_from_normalized(way));
    about(way, libm::atan2(bulge.cross(side).dot(way), bulge.dot(side) + 1e-9 * points[1].length() * side.length()))
}

/// Turns one joint after another towards the target, as far as each may go. Returns how far off the end stays.
fn descend(limb: &mut Limb, target: DVec3, near: f64) -> f64 {
    let clamp = |joint: &mut Joint| joint.rotation = joint.limit.map_or(joint.rotation, |it| it.clamp(joint.rotation));
    let (last, mut miss) = (limb.joints.len() - 1, f64::MAX);
    limb.joints[..last].iter_mut().for_each(clamp);
    for _ in 0..ROUNDS.0 {
        let frames: Vec<_> = limb.frames().collect();
        let mut end = frames[last].0;
        if end.distance(target) < near || std::mem::replace(&mut miss, end.distance(target)) - miss < 0.01 * near {
            break;
        }
        for (joint, &(point, axes)) in limb.joints[..last].iter_mut().zip(&frames).rev() {
            let (back, before) = (axes.inverse(), joint.rotation);
            let hinge = joint.limit.and_then(|it| it.axis).map(|axis| before * axis.as_dvec3().normalize());
            let flat = |way: DVec3| hinge.map_or(way, |axis| way.reject_from_normalized(axis));
            let arm = back * (end - point);
            joint.rotation = arc(flat(arm), flat(back * (target - point))) * before;
            clamp(joint);
            end = point + axes * (joint.rotation * before.conjugate() * arm);
        }
    }
    limb.points()[last].distance(target)
}
