//! The state that outlives a step.

use crate::Serial;
use crate::fault::Faults;
use bevy_ecs::prelude::*;
use glam::Vec3;
use jostle_core::{Enclosure, Key, Solver};

/// Everything besides components and settings that the next step depends on.
#[derive(Resource, Clone, Default)]
pub(crate) struct Engine {
    pub solver: Solver,
    /// The entity behind each key that the solver holds or has left out. A key is its entity's index.
    pub entities: Vec<Option<Entity>>,
    /// How many of `entities` are there.
    pub enrolled: usize,
    /// The gravity that is part of the solver's accelerations.
    pub gravity: Vec3,
    /// The last sound state of each `Bounds`, in order.
    pub enclosures: Vec<(Serial, Enclosure)>,
    pub faults: Faults,
}

/// The solver's name for an entity.
#[inline]
pub(crate) fn key_of(entity: Entity) -> Key {
    Key(entity.index_u32())
}

impl Engine {
    /// The entity that has a key.
    #[inline]
    pub fn entity(&self, key: Key) -> Option<Entity> {
        *self.entities.get(key.0 as usize)?
    }

    /// Notes that an entity is a particle, whether or not its numbers are sound.
    pub fn enrol(&mut self, entity: Entity) {
        let key = key_of(entity);
        match self.entity(key) {
            Some(known) if known == entity => return,
            Some(earlier) => self.dismiss(earlier),
            None => self.entities.resize(self.entities.len().max(key.0 as usize + 1), None),
        }
        self.entities[key.0 as usize] = Some(entity);
        self.enrolled += 1;
    }

    /// Forgets an entity that is no longer a particle.
    pub fn dismiss(&mut self, entity: Entity) {
        let key = key_of(entity);
        if self.entity(key) == Some(entity) {
            self.entities[key.0 as usize] = None;
            self.enrolled -= 1;
            self.solver.remove(key);
            self.faults.clear(entity, "particle");
        }
    }
}
