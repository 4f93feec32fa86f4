//! Where a parent is in the world. `GlobalTransform` would be a frame late, and missing in the first.

use super::rotation::Turn;
use super::transform::{Trails, differs};
use crate::limits::DEEPEST_HIERARCHY;
use crate::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_transform::components::Transform;
use glam::{Affine3A, Mat3A};

/// What decides whether physics moves an entity, or only the game.
#[derive(QueryData)]
pub(super) struct Role {
    pub particle: Has<Particle>,
    pub collider: Has<Collider>,
    velocity: Has<Velocity>,
    spin: Has<AngularVelocity>,
}

impl RoleItem<'_, '_> {
    pub fn moves(&self) -> bool {
        self.particle || self.collider && self.velocity
    }

    pub fn spins(&self) -> bool {
        self.spin && (self.particle || self.collider)
    }
}

pub(super) type Ancestry =
    (Option<&'static Transform>, Option<&'static ChildOf>, Option<&'static Position>, Option<&'static Rotation>, Role);

/// An entity's place in the world.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub affine: Affine3A,
    /// These two leave out any shear, and so do not tremble with rounding as it turns.
    pub rotation: Quat,
    pub scale: Vec3,
    /// Whether physics moves it or an ancestor.
    pub driven: bool,
}

impl Frame {
    /// An entity's frame, `share` of the way through the last step.
    pub fn of(entity: Entity, ancestry: &Query<Ancestry>, trails: &Trails, share: f32) -> Self {
        let parent = |&entity: &Entity| ancestry.get(entity).ok()?.1.map(ChildOf::parent);
        let lineage: Vec<Entity> = std::iter::successors(Some(entity), parent).take(DEEPEST_HIERARCHY).collect();
        let world = Self { affine: Affine3A::IDENTITY, rotation: Quat::IDENTITY, scale: Vec3::ONE, driven: false };
        lineage.into_iter().rev().fold(world, |above, entity| {
            let Ok((Some(transform), _, position, rotation, role)) = ancestry.get(entity) else { return above };
            let mut frame = Self {
                affine: above.affine * transform.compute_affine(),
                rotation: above.rotation * transform.rotation,
                scale: above.scale * transform.scale,
                driven: above.driven || role.moves() || role.spins(),
            };
            // The transform of what physics moves lags behind it, unless the game has just written that.
            let trail = trails.position(entity).filter(|trail| !differs(transform.translation, trail.translation));
            let place = position.and_then(|position| match trail {
                Some(trail) if differs(position.0, trail.to) => Some(position.0),
                Some(trail) => role.moves().then(|| trail.at(share)),
                None => Some(position.0).filter(|&at| trails.position(entity).is_none() && at != Vec3::ZERO),
            });
            frame.affine.translation = place.map_or(frame.affine.translation, Into::into);
            if let Some(known) =
                rotation.and_then(|it| Turn::known(trails.turn(entity), it, transform, role.spins(), share))
            {
                frame.rotation = known;
                frame.affine.matrix3 = Mat3A::from_quat(known) * Mat3A::from_diagonal(frame.scale);
            }
            frame
        })
    }
}
