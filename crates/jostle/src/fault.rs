//! Bad numbers: what is wrong, said once.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use glam::Vec3;
use std::fmt::Debug;

/// What is wrong with one of an entity's components, in words that name the component.
#[derive(Debug)]
pub(crate) struct Fault(Box<str>);

impl Fault {
    pub fn new(words: String) -> Self {
        Self(words.into())
    }
}

/// Passes if `sound`, and otherwise says that `component` must follow `rule`.
#[inline]
pub(crate) fn require(sound: bool, component: &dyn Debug, rule: &str) -> Result<(), Fault> {
    #[cold]
    fn describe(component: &dyn Debug, rule: &str) -> Fault {
        Fault(format!("its {component:?} must be {rule}").into())
    }
    if sound { Ok(()) } else { Err(describe(component, rule)) }
}

/// Whether every coordinate is a number of at most `limit` in size.
#[inline]
pub(crate) fn within(vector: Vec3, limit: f32) -> bool {
    vector.abs().cmple(Vec3::splat(limit)).all()
}

/// The entities whose faults have been logged, each with the role that it fails in.
#[derive(Clone, Default)]
pub(crate) struct Faults(HashSet<(Entity, &'static str)>);

impl Faults {
    /// Logs a fault, unless this entity has been at fault in this role since it was last sound.
    pub fn report(&mut self, entity: Entity, role: &'static str, Fault(fault): Fault) {
        if self.0.insert((entity, role)) {
            tracing::warn!("Jostle is leaving out {role} {entity} until it is mended: {fault}");
        }
    }

    #[inline]
    pub fn clear(&mut self, entity: Entity, role: &'static str) {
        if !self.0.is_empty() {
            self.0.remove(&(entity, role));
        }
    }

    /// Passes on a sound value, and reports a fault.
    #[inline]
    pub fn screen<T>(&mut self, entity: Entity, role: &'static str, checked: Result<T, Fault>) -> Option<T> {
        match checked {
            Ok(value) => {
                self.clear(entity, role);
                Some(value)
            }
            Err(fault) => {
                self.report(entity, role, fault);
                None
            }
        }
    }

    /// Forgets the faults in a role of the entities that no longer have it.
    pub fn retain(&mut self, role: &'static str, has_role: impl Fn(Entity) -> bool) {
        self.0.retain(|&(entity, failing)| failing != role || has_role(entity));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
