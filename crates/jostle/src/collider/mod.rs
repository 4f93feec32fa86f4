//! Colliders: their components, and the systems that carry those into the solver and back.

mod gather;
mod glide;
mod register;
mod scatter;
mod shape;

pub(crate) use gather::{gather, place};
pub use jostle_core::{Fill as MeshFill, Shape as ColliderShape, ShapeError};
pub(crate) use register::Register;
pub use shape::Collider;

use crate::prelude::*;
use crate::{bounds, particle, schedule};
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};

/// Stretches a [`Collider`] along its own axes. Default 1. The plugin keeps it equal to the scale that the entity's
/// `Transform` and those of its ancestors give each axis. A negative factor flips that axis, for [`SurfaceVelocity`]
/// and [`CenterOfMass`] too.
///
/// A round shape that is stretched out of round becomes a hull with 32 sides.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct ColliderScale(pub Vec3);

impl Default for ColliderScale {
    fn default() -> Self {
        Self(Vec3::ONE)
    }
}

/// Makes a [`Collider`] a conveyor: its surface slides over it at this velocity, in m/s along its own axes.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct SurfaceVelocity(pub Vec3);

pub(crate) fn register(world: &mut World) {
    world.init_resource::<scatter::Ticks>();
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather).after(bounds::gather).before(particle::gather));
    schedule::add_to_step(world, scatter::scatter.in_set(StepSystems::Scatter).before(particle::scatter));
}
