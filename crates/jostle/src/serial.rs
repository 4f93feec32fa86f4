//! Serials: the order in which things were given their roles.

use crate::SimulationState;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;

/// An entity's place in the order in which particles, colliders, springs and the like were added.
///
/// Jostle adds it. Wherever an order matters it follows the serials, so results do not depend on entity ids or on
/// which other components an entity has. Do not copy it to another entity: snapshots tell entities apart by it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick, clone_behavior = Ignore, on_add = assign)]
pub struct Serial(u64);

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
    let mut query = world.query_filtered::<(Entity, &mut Serial), Allow<bevy_ecs::entity_disabling::Disabled>>();
    let mut early: Vec<_> = query.iter_mut(world).collect();
    early.sort_by_key(|(entity, _)| entity.index_u32());
    early.iter_mut().zip(1..).for_each(|((_, serial), number)| serial.0 = number);
    let last = early.len() as u64;
    world.resource_mut::<SimulationState>().last_serial = last;
}
