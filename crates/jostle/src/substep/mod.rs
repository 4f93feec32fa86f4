//! The `Simulate` stage, and the systems of a substep. Each is a thin caller of the solver.

mod particles;

pub use particles::{ParticleMut, SubstepParticles};

use crate::state::SimulationState;
use crate::stats::timed;
use crate::threads::Crew;
use crate::{AllowSleep, StepStats, StepSystems, StepTime, SubstepSchedule, SubstepSystems, schedule};
use bevy_ecs::prelude::*;
use jostle_core::Step;

/// The fewest particles for which threads pay. Below it, waking them takes longer than the work that they share.
const PARALLEL_FROM: usize = 2000;

/// About how many particles a body costs as much as.
const BODY_COST: usize = 10;

/// The systems that Jostle puts in the substep schedule. With no others there, nothing can look between the stages.
const OWN_SYSTEMS: usize = 5;

pub(crate) fn register(world: &mut World) {
    world.init_resource::<Crew>();
    schedule::add_to_step(world, simulate.in_set(StepSystems::Simulate));
    world.resource_mut::<Schedules>().add_systems(
        SubstepSchedule,
        (
            integrate.in_set(SubstepSystems::Integrate),
            broad_phase.in_set(SubstepSystems::BroadPhase),
            narrow_phase.in_set(SubstepSystems::NarrowPhase),
            walls.in_set(SubstepSystems::Walls),
            advance.in_set(SubstepSystems::Advance),
        ),
    );
}

pub(crate) fn simulate(world: &mut World) {
    let (time, sleep) = (*world.resource::<StepTime>(), world.get_resource_or_init::<AllowSleep>().0);
    let solver = &world.resource::<SimulationState>().solver;
    let particles = if solver.is_waking() { solver.len() } else { solver.active_len() };
    let crew = Crew::of(world, particles + BODY_COST * solver.bodies()[1] >= PARALLEL_FROM);
    *world.resource_mut() = crew.clone();
    timed!("BroadPhase", world.resource_mut::<StepStats>().times.broad_phase, {
        let step = Step { dt: time.dt(), substeps: time.substeps(), sleep, planar: time.planar };
        world.resource_mut::<SimulationState>().solver.begin_step(crew.workers(), step);
    });
    world.schedule_scope(SubstepSchedule, |world, substep| {
        if substep.graph().systems.len() == OWN_SYSTEMS {
            if world.resource::<SimulationState>().solver.is_idle() {
                return;
            }
            timed!("Advance", world.resource_mut::<StepStats>().times.advance, {
                world.resource_mut::<SimulationState>().solver.run_unwatched(crew.workers());
            });
        }
        (0..time.substeps()).for_each(|_| substep.run(world));
    });
    timed!("Advance", world.resource_mut::<StepStats>().times.advance, {
        world.resource_mut::<SimulationState>().solver.end_step(crew.workers());
    });
}

fn integrate(mut state: ResMut<SimulationState>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("Integrate", stats.times.integrate, state.solver.integrate(crew.workers()));
}

fn broad_phase(mut state: ResMut<SimulationState>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("BroadPhase", stats.times.broad_phase, state.solver.broad_phase(crew.workers()));
}

fn narrow_phase(mut state: ResMut<SimulationState>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("NarrowPhase", stats.times.narrow_phase, state.solver.narrow_phase(crew.workers()));
}

fn walls(mut state: ResMut<SimulationState>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("Walls", stats.times.walls, state.solver.walls(crew.workers()));
}

fn advance(mut state: ResMut<SimulationState>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("Advance", stats.times.advance, state.solver.advance(crew.workers()));
}
