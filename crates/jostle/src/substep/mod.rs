//! The `Simulate` stage, and the systems of a substep. Each is a thin caller of the solver.

mod particles;

pub use particles::{ParticleMut, SubstepParticles};

use crate::engine::Engine;
use crate::stats::timed;
use crate::{StepStats, StepSystems, StepTime, SubstepSchedule, SubstepSystems, schedule, threads};
use bevy_ecs::prelude::*;
use jostle_core::Workers;

/// The fewest particles for which threads pay. Below it, waking them takes longer than the work that they share.
const PARALLEL_FROM: usize = 2000;

/// How the stages of the current step run.
#[derive(Resource, Default)]
struct Crew(Workers);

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

/// Enters the thread pool once for all the substeps: entering it for each stage would cost more than a small scene.
fn simulate(world: &mut World) {
    let time = *world.resource::<StepTime>();
    let solver = &mut world.resource_mut::<Engine>().into_inner().solver;
    solver.begin_step(time.dt(), time.substeps());
    let worthwhile = solver.len() >= PARALLEL_FROM;
    threads::run(world, worthwhile, |world, parallel| {
        world.resource_mut::<Crew>().0.parallel = parallel;
        world.schedule_scope(SubstepSchedule, |world, substep| (0..time.substeps()).for_each(|_| substep.run(world)));
    });
}

fn integrate(mut engine: ResMut<Engine>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("Integrate", stats.times.integrate, engine.solver.integrate(crew.0));
}

fn broad_phase(mut engine: ResMut<Engine>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("BroadPhase", stats.times.broad_phase, engine.solver.broad_phase(crew.0));
}

fn narrow_phase(mut engine: ResMut<Engine>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("NarrowPhase", stats.times.narrow_phase, engine.solver.narrow_phase(crew.0));
}

fn walls(mut engine: ResMut<Engine>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("Walls", stats.times.walls, engine.solver.walls(crew.0));
}

fn advance(mut engine: ResMut<Engine>, crew: Res<Crew>, mut stats: ResMut<StepStats>) {
    timed!("Advance", stats.times.advance, engine.solver.advance(crew.0));
}
