//! A game's view of the particles in the middle of a step.

use crate::engine::{Engine, key_of};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
pub use jostle_core::ParticleMut;

/// Reads and pushes particles from a system in [`SubstepSchedule`](crate::SubstepSchedule), where their components
/// are out of date.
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
    engine: ResMut<'w, Engine>,
}

impl SubstepParticles<'_> {
    /// Visits every particle that takes part in the step, in an order that changes as they move.
    pub fn for_each(&mut self, mut visit: impl FnMut(Entity, ParticleMut)) {
        let Engine { solver, entities, .. } = &mut *self.engine;
        solver.for_each_particle(|key, particle| visit(entities[key.0 as usize].expect("it is enrolled"), particle));
    }

    /// One entity's particle, if it takes part in the step.
    pub fn get_mut(&mut self, entity: Entity) -> Option<ParticleMut<'_>> {
        let key = key_of(entity);
        (self.engine.entity(key) == Some(entity)).then(|| self.engine.solver.particle_mut(key))?
    }
}
