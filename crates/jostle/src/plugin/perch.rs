//! What a snapshot keeps of transforms and parents.

use super::parents::{Describer, Finder};
use super::transform::Trails;
use crate::disabling;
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
    let mut parents = Describer::default();
    let rows = query.iter(world).map(|(&serial, transform, child, is_placed, is_turned)| {
        let parent = child.map(|child| Box::new(parents.describe(world, child.parent())));
        let has_rotation = parent.is_some() || !is_turned && transform.rotation != Quat::IDENTITY;
        let perch = Perch {
            translation: (parent.is_some() || !is_placed).then_some(transform.translation),
            parent,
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
    let mut parents = Finder::default();
    for (serial, saved) in perches.iter().filter_map(|(serial, perch)| Some((*serial, perch.parent.as_ref()?))) {
        entity_of(serial).into_iter().for_each(|entity| parents.note_survivor(world, entity, saved));
    }
    for (serial, perch) in perches {
        let Some(Ok(placed)) = entity_of(*serial).map(|entity| world.get_entity(entity)) else { continue };
        let (entity, has_survived) = (placed.id(), !revived.contains(&placed.id()));
        if has_survived && placed.contains::<Particle>() && placed.contains::<Transform>() {
            continue;
        }
        let parent = perch.parent.as_ref().and_then(|saved| parents.find(world, saved, mapper));
        let is_orphan = perch.parent.is_some() && parent.is_none();
        let Ok(mut placed) = world.get_entity_mut(entity) else { continue };
        let (position, rotation) = (placed.get::<Position>().map(|it| it.0), placed.get::<Rotation>().map(|it| it.0));
        let scale = placed.get::<ColliderScale>().map(|it| it.0).or(perch.scale);
        let in_world = Perch { parent: None, translation: position.or(perch.translation), rotation, scale };
        let transform = if is_orphan { &in_world } else { perch };
        let transform = transform.transform(position.unwrap_or_default(), rotation.unwrap_or_default());
        if placed.get::<ChildOf>().map(ChildOf::parent) != parent {
            parent.into_iter().for_each(|parent| parents.adopt_later(entity, parent));
            placed.remove::<ChildOf>();
        }
        // An observer may have despawned it.
        _ = world.get_entity_mut(entity).map(|mut placed| _ = placed.insert(transform));
        if let Some((mut trails, to)) = world.get_resource_mut::<Trails>().zip(position) {
            trails.agree(entity, (to, rotation), &transform);
        }
    }
    parents.adopt(world);
}
