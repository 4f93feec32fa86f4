//! Serials: the order in which things were given their roles.

use crate::snapshot::Birthmark;
use crate::{SimulationState, disabling};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;

/// An entity's place in the order in which particles, colliders, springs and the like were added.
///
/// Jostle adds it. Wherever an order matters it follows the serials, so results do not depend on entity ids or on
/// which other components an entity has. Do not copy it to another entity. Clones and scenes do not: each entity that
/// they make gets its own.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick, clone_behavior = Ignore, on_add = assign)]
#[require(Birthmark)]
pub struct Serial(pub(crate) u64);

/// The highest serial that a file may hold. No game gets near it, and counting on from it cannot overflow.
#[cfg(feature = "serde")]
pub(crate) const MAX_SERIAL: u64 = 1 << 60;

impl Serial {
    /// The number, counting from 1.
    pub fn get(self) -> u64 {
        self.0
    }
}

fn assign(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.get::<Serial>(entity) == Some(&Serial::default())
        && let Some(mut state) = world.get_resource_mut::<SimulationState>()
    {
        state.last_serial += 1;
        let serial = Serial(state.last_serial);
        *world.get_mut::<Serial>(entity).expect("it was just read") = serial;
    }
}

pub(crate) fn register(world: &mut World) {
    // Entities that were spawned before Jostle was set up have only their ids to go by.
    let mut query = disabling::query_all::<(Entity, &mut Serial), ()>(world);
    let mut early: Vec<_> = query.iter_mut(world).collect();
    early.sort_by_key(|(entity, _)| entity.index_u32());
    early.iter_mut().zip(1..).for_each(|((_, serial), number)| serial.0 = number);
    let last = early.len() as u64;
    world.resource_mut::<SimulationState>().last_serial = last;
}
