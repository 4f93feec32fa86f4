//! Where a particle came from.

use super::Extras;
use crate::Serial;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

/// On every particle that an [`Emitter`](crate::Emitter) has spawned.
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(map_entities = follow, on_insert = find_emitter)]
pub struct EmittedBy {
    /// The [`Serial`] of the emitter, which may since have gone. In a scene that lacks the emitter, it is the default.
    pub emitter: Serial,
    /// The emitter's entity, which a scene follows.
    #[cfg_attr(feature = "reflect", reflect(default = "nowhere"))]
    #[cfg_attr(feature = "serde", serde(skip, default = "nowhere"))]
    pub(crate) source: Entity,
    /// For a snapshot that brings the particle back.
    #[cfg_attr(feature = "reflect", reflect(ignore, clone))]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) extras: Extras,
}

#[cfg(any(feature = "reflect", feature = "serde"))]
fn nowhere() -> Entity {
    Entity::PLACEHOLDER
}

/// A scene gives its entities new serials, so the old one would name another emitter or none.
fn follow(origin: &mut EmittedBy, mapper: &mut impl EntityMapper) {
    (origin.emitter, origin.source) = (Serial::default(), mapper.get_mapped(origin.source));
}

/// A hook that looks the emitter's new serial up. A scene may not have come to that entity yet.
fn find_emitter(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(&EmittedBy { emitter: Serial(0), source, .. }) = world.get(entity) else { return };
    world.commands().queue(move |world: &mut World| {
        let Ok(mut source) = world.get_entity_mut(source) else { return };
        let id = source.insert_if_new(Serial::default()).id();
        if let Some((serial, mut origin)) = world.get::<Serial>(id).copied().zip(world.get_mut::<EmittedBy>(entity)) {
            origin.emitter = serial;
        }
    });
}
