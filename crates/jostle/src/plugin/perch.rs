//! What a snapshot keeps of transforms and parents.

use super::transform::Trails;
use crate::disabling;
use crate::limits::DEEPEST_HIERARCHY;
use crate::prelude::*;
use crate::snapshot::Perch;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

impl Perch {
    /// The transform, for an entity that has this pose in the world.
    pub fn transform(&self, position: Vec3, rotation: Quat) -> Transform {
        Transform {
            translation: self.translation.unwrap_or(position),
            rotation: self.rotation.unwrap_or(rotation),
            scale: self.scale.unwrap_or(Vec3::ONE),
        }
    }
}

/// Those of the entities that snapshots cover.
pub(crate) fn take(world: &mut World) -> Vec<(Serial, Perch)> {
    type Parts<'a> = (&'a Serial, &'a Transform, Option<&'a ChildOf>, Has<Position>, Has<Rotation>);
    let mut query = disabling::query_all::<Parts, ()>(world);
    let rows = query.iter(world).map(|(&serial, transform, child, is_placed, is_turned)| {
        let parent = child.map(ChildOf::parent);
        let has_rotation = parent.is_some() || !is_turned && transform.rotation != Quat::IDENTITY;
        let perch = Perch {
            parent,
            translation: (parent.is_some() || !is_placed).then_some(transform.translation),
            rotation: has_rotation.then_some(transform.rotation),
            scale: Some(transform.scale).filter(|&scale| scale != Vec3::ONE),
        };
        (serial, perch)
    });
    rows.collect()
}

/// After a restore, gives entities their transforms and parents back: their restored positions are no write of the
/// game's. A particle that has survived needs neither, since its transform only follows it.
pub(crate) fn restore(
    world: &mut World,
    perches: &[(Serial, Perch)],
    entity_of: &dyn Fn(Serial) -> Option<Entity>,
    mapper: &mut dyn EntityMapper,
    revived: &EntityHashSet,
) {
    let mut adoptions = Vec::new();
    for (serial, perch) in perches {
        let parent = perch.parent.map(|it| mapper.get_mapped(it)).filter(|&it| world.entities().contains_spawned(it));
        let Some(Ok(mut placed)) = entity_of(*serial).map(|entity| world.get_entity_mut(entity)) else { continue };
        let (entity, is_orphan) = (placed.id(), perch.parent.is_some() && parent.is_none());
        if !revived.contains(&entity) && (is_orphan || placed.contains::<Particle>() && placed.contains::<Transform>())
        {
            continue;
        }
        let (position, rotation) = (placed.get::<Position>().map(|it| it.0), placed.get::<Rotation>().map(|it| it.0));
        let scale = placed.get::<ColliderScale>().map(|it| it.0).or(perch.scale);
        let in_world = Perch { parent: None, translation: position.or(perch.translation), rotation, scale };
        let transform = if is_orphan { &in_world } else { perch };
        let transform = transform.transform(position.unwrap_or_default(), rotation.unwrap_or_default());
        if placed.get::<ChildOf>().map(ChildOf::parent) != parent {
            adoptions.extend(parent.map(|parent| (entity, parent)));
            placed.remove::<ChildOf>();
        }
        // An observer may have despawned it.
        _ = world.get_entity_mut(entity).map(|mut placed| _ = placed.insert(transform));
        if let Some((mut trails, to)) = world.get_resource_mut::<Trails>().zip(position) {
            trails.agree(entity, (to, rotation), &transform);
        }
    }
    for (entity, parent) in adoptions {
        // A file can have parents form a loop.
        let lineage = std::iter::successors(Some(parent), |&it| world.get::<ChildOf>(it).map(ChildOf::parent));
        let lineage: Vec<_> = lineage.take(DEEPEST_HIERARCHY).collect();
        if lineage.len() < DEEPEST_HIERARCHY && !lineage.contains(&entity) {
            _ = world.get_entity_mut(entity).map(|mut placed| _ = placed.insert(ChildOf(parent)));
        }
    }
}
