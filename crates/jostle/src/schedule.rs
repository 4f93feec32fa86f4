//! The schedules of a step, and their stages.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};

/// One step. Its stages are the [`StepSystems`], and a game's systems may run between them.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// fn bounce_everything_up(mut velocities: Query<&mut Velocity>) {
///     for mut velocity in &mut velocities {
///         velocity.y = velocity.y.abs();
///     }
/// }
///
/// let mut world = World::new();
/// jostle::init(&mut world);
/// let system = bounce_everything_up.after(StepSystems::Emit).before(StepSystems::Gather);
/// world.resource_mut::<Schedules>().add_systems(StepSchedule, system);
/// ```
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepSchedule;

/// The stages of [`StepSchedule`], in order.
///
/// A component that is written after `Gather` keeps the written value, and takes effect in the next step.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepSystems {
    /// Lifetimes end, and emitters spawn.
    Emit,
    /// New, changed and removed entities go into the solver's packed arrays. Bad numbers stop here.
    Gather,
    /// Runs [`SubstepSchedule`], [`Substeps`](crate::Substeps) times.
    Simulate,
    /// Results go back to the components.
    Scatter,
    /// [`StepStats`](crate::StepStats) gets its counts.
    Report,
}

/// One substep. Its stages are the [`SubstepSystems`].
///
/// Components are out of date here, so a game's systems use [`SubstepParticles`](crate::SubstepParticles).
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubstepSchedule;

/// The stages of [`SubstepSchedule`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubstepSystems {
    /// Semi-implicit Euler: gravity, forces and damping change velocities.
    Integrate,
    /// Sweep and prune, when the list of pairs no longer covers what can touch.
    BroadPhase,
    /// Spheres push apart.
    NarrowPhase,
    /// Particles rest on the colliders and the bounds, and reflect from them.
    Walls,
    /// Positions move by the solved velocities. Fast particles are swept, and hit what is in their way.
    Advance,
}

pub(crate) fn register(world: &mut World) {
    use {StepSystems::*, SubstepSystems::*};
    // The stages share out their own work, so a second scheduler would only add its overhead to each of them.
    let mut schedules = world.get_resource_or_init::<Schedules>();
    schedules
        .entry(StepSchedule)
        .set_executor(SingleThreadedExecutor::new())
        .configure_sets((Emit, Gather, Simulate, Scatter, Report).chain());
    schedules
        .entry(SubstepSchedule)
        .set_executor(SingleThreadedExecutor::new())
        .configure_sets((Integrate, BroadPhase, NarrowPhase, Walls, Advance).chain());
}

/// Adds systems to [`StepSchedule`].
pub(crate) fn add_to_step<M>(
    world: &mut World,
    systems: impl IntoScheduleConfigs<bevy_ecs::system::ScheduleSystem, M>,
) {
    world.resource_mut::<Schedules>().add_systems(StepSchedule, systems);
}
