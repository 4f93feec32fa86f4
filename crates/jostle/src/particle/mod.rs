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

use crate::{StepSystems, bounds, schedule};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

/// The solver agrees with every component that has not changed after this tick. At first there is none.
#[derive(Resource, Default)]
struct Agreed(Option<Tick>);

pub(crate) fn register(world: &mut World) {
    world.init_resource::<Agreed>();
    // Particles come after the bounds, so that they are placed inside this step's walls and not the last one's.
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather).after(bounds::gather));
    schedule::add_to_step(world, scatter.in_set(StepSystems::Scatter));
}
