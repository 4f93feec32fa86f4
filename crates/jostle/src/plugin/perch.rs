//! What a snapshot keeps of transforms and parents.

use super::transform::Trails;
use crate::prelude::*;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

/// An entity, its parent if it has one, and its transform.
pub(crate) type Perch = (Entity, Option<Entity>, Transform);

/// Those of the entities that snapshots cover.
pub(crate) fn take(world: &mut World) -> Vec<Perch> {
    let mut placed = world.query_filtered::<(Entity, Option<&ChildOf>, &Transform), With<Serial>>();
    placed.iter(world).map(|(entity, child, &transform)| (entity, child.map(ChildOf::parent), transform)).collect()
}

/// After a restore, gives revived entities their transforms and parents back, and keeps those that follow a parent in
/// their place on it: their restored positions are no write of the game's.
pub(crate) fn restore(world: &mut World, perches: &[Perch], renamed: &EntityHashMap<Entity>) {
    let now = |entity: Entity| renamed.get(&entity).copied().unwrap_or(entity);
    for &(old, parent, transform) in
        perches.iter().filter(|(old, parent, _)| parent.is_some() || renamed.contains_key(old))
    {
        let (entity, parent) = (now(old), parent.map(now).filter(|&parent| world.entities().contains_spawned(parent)));
        let Ok(mut placed) = world.get_entity_mut(entity) else { continue };
        if entity == old && (parent.is_none() || placed.contains::<Particle>()) {
            continue;
        }
        placed.insert(transform);
        // An observer may despawn it at either insertion.
        if let Some(parent) = parent.filter(|_| !placed.is_despawned()) {
            placed.insert(ChildOf(parent));
        }
        if placed.is_despawned() {
            continue;
        }
        let (position, rotation) = (placed.get::<Position>().map(|it| it.0), placed.get::<Rotation>().map(|it| it.0));
        if let Some((mut trails, to)) = world.get_resource_mut::<Trails>().zip(position) {
            trails.agree(entity, (to, rotation), &transform);
        }
    }
}
