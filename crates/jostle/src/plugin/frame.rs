//! Where a parent is in the world. `GlobalTransform` would be a frame late, and missing in the first.

use super::rotation::Turn;
use super::scale::Scale;
use super::transform::{Trails, differs};
use crate::limits::DEEPEST_HIERARCHY;
use crate::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_transform::components::Transform;
use glam::{Affine3A, Mat3};

/// What decides whether physics moves an entity, or only the game.
#[derive(QueryData)]
pub(super) struct Role {
    pub particle: Has<Particle>,
    pub collider: Has<Collider>,
    pub emitter: Has<Emitter>,
    child: Has<ChildOf>,
    velocity: Has<Velocity>,
    spin: Has<AngularVelocity>,
}

impl RoleItem<'_, '_> {
    pub fn moves(&self) -> bool {
        self.particle || self.velocity && (self.collider || self.emitter && !self.child)
    }

    pub fn spins(&self) -> bool {
        self.spin && (self.particle || self.collider)
    }
}

#[derive(QueryData)]
pub(super) struct Ancestor {
    transform: Option<&'static Transform>,
    child: Option<&'static ChildOf>,
    position: Option<&'static Position>,
    rotation: Option<&'static Rotation>,
    scale: Option<&'static ColliderScale>,
    role: Role,
}

/// An entity's place in the world. A point in it is scaled, then turned, and then moved.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// All three at once.
    pub affine: Affine3A,
    rotation: Quat,
    pub scale: Scale,
    /// The nearest of it and its ancestors that physics moves or turns, and how many of them it does.
    pub carrier: Option<Entity>,
    pub carriers: usize,
}

impl Frame {
    const WORLD: Self =
        Self { affine: Affine3A::IDENTITY, rotation: Quat::IDENTITY, scale: Scale::ONE, carrier: None, carriers: 0 };

    /// An entity's frame, `share` of the way through the last step.
    fn of(entity: Entity, ancestry: &Query<Ancestor>, trails: &Trails, share: f32) -> Self {
        let parent = |&entity: &Entity| ancestry.get(entity).ok()?.child.map(ChildOf::parent);
        let lineage: Vec<Entity> = std::iter::successors(Some(entity), parent).take(DEEPEST_HIERARCHY).collect();
        lineage.into_iter().rev().fold(Self::WORLD, |above, entity| {
            let Ok(AncestorItem { transform: Some(transform), position, rotation, scale, role, .. }) =
                ancestry.get(entity)
            else {
                return above;
            };
            // The transform of what physics moves lags behind it, unless the game has just written that.
            let trail = trails.position(entity).filter(|trail| !differs(transform.translation, trail.translation));
            let position = position.and_then(|position| match trail {
                Some(trail) if differs(position.0, trail.to) => Some(position.0),
                Some(trail) => role.moves().then(|| trail.at(share)),
                None => Some(position.0).filter(|&at| trails.position(entity).is_none() && at != Vec3::ZERO),
            });
            let position = position.unwrap_or_else(|| above.affine.transform_point3(transform.translation));
            let rotation = rotation.and_then(|it| Turn::known(trails.turn(entity), it, transform, role.spins(), share));
            let rotation = rotation.unwrap_or_else(|| above.world_rotation(transform.rotation));
            // What physics turns is rigid, so its scale must not depend on how far it has turned.
            let scale = match scale {
                _ if !role.spins() => above.scale.of_child(transform),
                Some(scale) if role.collider => Scale::along_axes(above.scale.of_collider(transform, scale)),
                _ => Scale::along_axes(above.scale.seen_from(Quat::IDENTITY) * transform.scale),
            };
            let is_carrier = role.moves() || role.spins();
            Self {
                affine: Affine3A::from_mat3_translation(Mat3::from_quat(rotation) * scale.matrix(), position),
                rotation,
                scale,
                carrier: if is_carrier { Some(entity) } else { above.carrier },
                carriers: above.carriers + usize::from(is_carrier),
            }
        })
    }

    /// The rotation in the world of a child whose transform has this one.
    pub fn world_rotation(&self, local: Quat) -> Quat {
        self.rotation * self.scale.reflect(local)
    }

    /// The reverse of [`world_rotation`](Self::world_rotation).
    pub fn local_rotation(&self, world: Quat) -> Quat {
        self.scale.reflect(self.rotation.conjugate() * world)
    }
}

/// A parent's frame at the end of the last step, and at the moment that is shown.
pub(super) struct ParentFrames {
    pub now: Frame,
    shown: Frame,
}

impl ParentFrames {
    pub fn of(parent: Entity, ancestry: &Query<Ancestor>, trails: &Trails, share: f32) -> Self {
        let now = Frame::of(parent, ancestry, trails, 1.0);
        let is_behind = share != 1.0 && now.carrier.is_some();
        Self { now, shown: if is_behind { Frame::of(parent, ancestry, trails, share) } else { now } }
    }

    /// The one that a child's transform is written in. A child that physics moves by itself is shown at the same moment
    /// as its parent. Any other keeps one place on its parent, which its components have at the end of the step.
    pub fn for_child(&self, moves_by_itself: bool) -> &Frame {
        if moves_by_itself { &self.shown } else { &self.now }
    }
}
