//! A game's view of the particles in the middle of a step.

use crate::state::SimulationState;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
pub use jostle_core::ParticleMut;

/// Reads and pushes particles from a system in [`SubstepSchedule`](crate::SubstepSchedule), where their components
/// are out of date. A particle that is pushed stays awake.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// fn pull_to_the_origin(mut particles: SubstepParticles) {
///     particles.for_each(|_entity, mut particle| particle.accelerate(-4.0 * particle.position()));
/// }
///
/// let mut world = World::new();
/// jostle::init(&mut world);
/// let system = pull_to_the_origin.before(SubstepSystems::Integrate);
/// world.resource_mut::<Schedules>().add_systems(SubstepSchedule, system);
/// ```
#[derive(SystemParam)]
pub struct SubstepParticles<'w> {
    state: ResMut<'w, SimulationState>,
}

impl SubstepParticles<'_> {
    /// Visits every particle that takes part in the step, in an order that changes as they move.
    pub fn for_each(&mut self, mut visit: impl FnMut(Entity, ParticleMut)) {
        let SimulationState { solver, roster, .. } = &mut *self.state;
        solver
            .for_each_particle(|key, particle| visit(roster[key.0 as usize].expect("it is enrolled").entity, particle));
    }

    /// One entity's particle, if it takes part in the step.
    pub fn get_mut(&mut self, entity: Entity) -> Option<ParticleMut<'_>> {
        let key = self.state.key(entity)?;
        self.state.solver.particle_mut(key)
    }
}
