//! Skeletal animation, for trying bones without a renderer.

mod clip;
mod skin;

pub use clip::{Clip, Player};
pub use skin::Skin;

use crate::Transform;
use bevy_ecs::prelude::*;
use std::collections::BTreeMap;

/// The `Transform` of each of some joints, relative to its parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose(pub BTreeMap<Entity, Transform>);

impl Pose {
    /// Moves each joint towards another pose by its own weight, from 0 to 1. A joint that is in only one of them stays
    /// as it is there.
    pub fn blend(mut self, other: &Self, weight: impl Fn(Entity) -> f32) -> Self {
        for (&joint, to) in &other.0 {
            let (from, weight) = (self.0.entry(joint).or_insert(*to), weight(joint));
            *from = Transform {
                translation: from.translation.lerp(to.translation, weight),
                rotation: from.rotation.slerp(to.rotation, weight),
                scale: from.scale.lerp(to.scale, weight),
            };
        }
        self
    }

    /// Gives the joints that still exist their transforms.
    pub fn apply(&self, world: &mut World) {
        for (&joint, &transform) in &self.0 {
            _ = world.get_entity_mut(joint).map(|mut joint| _ = joint.insert(transform));
        }
    }
}
