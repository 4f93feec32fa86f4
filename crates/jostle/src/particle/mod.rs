//! Particles: their components, and the systems that carry those into the solver and back.

mod columns;
mod components;
mod gather;
mod results;
mod scatter;

pub(crate) use columns::written;
pub use components::{
    Acceleration, AngularVelocity, Damping, GravityScale, Mass, Particle, Pinned, Position, Radius, Rotation, Velocity,
};
pub(crate) use gather::gather;
pub(crate) use scatter::scatter;

use crate::{Serial, StepSystems, bounds, schedule};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

/// What the game has done that the solver has yet to hear of.
#[derive(Resource, Default)]
struct Backlog {
    /// Entities that have stopped being particles. Hooks fill it, so it keeps however long no step runs.
    departed: Vec<Entity>,
    /// The solver agrees with every component that has not changed after this tick. At first there is none.
    agreed: Option<Tick>,
}

pub(crate) fn register(world: &mut World) {
    world.init_resource::<Backlog>();
    world.add_observer(|disabled: On<Add<Disabled>>, world: DeferredWorld| depart_if_particle(world, disabled.entity));
    world.add_observer(|enabled: On<Remove<Disabled>>, world: DeferredWorld| mark(world, enabled.entity));
    // Particles come after the bounds, so that they are placed inside this step's walls and not the last one's.
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather).after(bounds::gather));
    schedule::add_to_step(world, scatter.in_set(StepSystems::Scatter));
}

/// Whether queries can hand out whole columns, which a disabling component in a sparse set prevents.
pub(crate) fn columns_are_readable(world: &World) -> bool {
    let in_table = |id| world.components().get_info(id).is_some_and(|info| info.storage_type() == Default::default());
    world.get_resource::<DefaultQueryFilters>().is_none_or(|filters| filters.disabling_ids().all(in_table))
}

/// A hook that has the entity read again, for changes that leave no tick behind, such as a removal.
pub(crate) fn reread(world: DeferredWorld, context: HookContext) {
    mark(world, context.entity);
}

/// A hook for an entity that stops being a particle.
fn depart(world: DeferredWorld, context: HookContext) {
    depart_if_particle(world, context.entity);
}

fn mark(mut world: DeferredWorld, entity: Entity) {
    if let Some(mut serial) = world.get_mut::<Serial>(entity) {
        serial.set_changed();
    }
}

fn depart_if_particle(mut world: DeferredWorld, entity: Entity) {
    if world.get::<Particle>(entity).is_some()
        && let Some(mut backlog) = world.get_resource_mut::<Backlog>()
    {
        backlog.departed.push(entity);
    }
}
