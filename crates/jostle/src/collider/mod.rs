//! Colliders: their components, and the systems that carry those into the solver and back.

mod gather;
mod glide;
mod register;
mod shape;

pub(crate) use gather::{gather, place};
pub use jostle_core::{Fill as MeshFill, Shape as ColliderShape, ShapeError};
pub(crate) use register::Register;
pub use shape::Collider;

use crate::particle::reread;
use crate::prelude::*;
use crate::stats::timed;
use crate::{bounds, particle, schedule};
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};

/// Stretches a [`Collider`] along its own axes. Default 1. The plugin keeps it equal to the scale of the entity's
/// `Transform` and those of its ancestors.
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
#[component(summary_tick, on_remove = reread)]
pub struct SurfaceVelocity(pub Vec3);

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather).after(bounds::gather).before(particle::gather));
    schedule::add_to_step(world, scatter.in_set(StepSystems::Scatter).before(particle::scatter));
}

/// Moves the components of the colliders that have velocities, unless the game has written them since `Gather`.
fn scatter(
    mut poses: Query<(&mut Position, &mut Rotation), With<Collider>>,
    time: Res<StepTime>,
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
) {
    timed!("Scatter", stats.times.scatter, {
        let SimulationState { solver, colliders, .. } = &mut *state;
        for (id, (moved, turned)) in solver.moved_colliders() {
            let record = colliders.record_mut(id);
            let Ok((mut position, mut rotation)) = poses.get_mut(record.member.entity) else { continue };
            let gathered = record.pose;
            let (was_at, was_turned) = place(&gathered.0, &gathered.1, time.planar);
            if moved != was_at {
                record.pose.0 = Position(if time.planar { moved.with_z(gathered.0.z) } else { moved });
            }
            if turned != was_turned {
                record.pose.1 = Rotation(turned);
            }
            if *position == gathered.0 {
                position.set_if_neq(record.pose.0);
            }
            if *rotation == gathered.1 {
                rotation.set_if_neq(record.pose.1);
            }
        }
    });
}
