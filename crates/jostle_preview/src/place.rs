//! Forward kinematics.

use crate::Transform;
use bevy_ecs::prelude::*;
use glam::Affine3A;
use jostle::{Collider, ColliderScale, Position, Rotation};

/// The most ancestors whose transforms are followed. It only matters if parents form a loop.
const DEEPEST_HIERARCHY: usize = 1024;

/// Where an entity is in the world: by its [`Transform`] and those of its ancestors, up to the first that has a
/// [`Position`], which is where the physics has it.
pub fn place_of(world: &World, entity: Entity) -> Affine3A {
    let lineage = std::iter::successors(Some(entity), |&entity| world.get::<ChildOf>(entity).map(ChildOf::parent));
    let mut place = Affine3A::IDENTITY;
    for entity in lineage.take(DEEPEST_HIERARCHY).filter_map(|entity| world.get_entity(entity).ok()) {
        if let Some(position) = entity.get::<Position>() {
            let rotation = entity.get::<Rotation>().map(|it| it.normalize()).unwrap_or_default();
            let scale = entity.get::<ColliderScale>().filter(|_| entity.contains::<Collider>()).copied();
            return Affine3A::from_scale_rotation_translation(scale.unwrap_or_default().0, rotation, position.0)
                * place;
        }
        place = entity.get::<Transform>().map_or(place, |transform| transform.compute_affine() * place);
    }
    place
}
