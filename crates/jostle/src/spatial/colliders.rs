//! The colliders that casts see.

use super::RayHit;
use crate::collider::place;
use crate::prelude::*;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use jostle_core::{Atlas, CastHit, SphereCast};

pub(super) type ColliderParts = (
    Entity,
    (Ref<'static, Serial>, Option<Ref<'static, Layers>>),
    (Ref<'static, Collider>, Ref<'static, ColliderScale>),
    (Ref<'static, Position>, Ref<'static, Rotation>),
);

pub(super) type Solids<'w, 's> = Query<'w, 's, ColliderParts, (Without<Sensor>, Without<Particle>)>;

/// The sound colliders that are not sensors.
#[derive(Default)]
pub(super) struct Scenery {
    atlas: Atlas,
    /// Each one's entity and memberships, in the order of the serials.
    members: Vec<(Entity, u32)>,
}

impl Scenery {
    pub fn of(solids: &Solids, planar: bool) -> Self {
        let (mut rows, mut members): (Vec<_>, _) = (solids.iter().collect(), Vec::new());
        rows.sort_unstable_by_key(|(_, (serial, _), ..)| **serial);
        let placed = rows.into_iter().filter_map(|(entity, (_, layers), (collider, scale), (position, rotation))| {
            let geometry =
                position.check().and(rotation.check()).and_then(|_| collider.geometry(&scale, planar)).ok()?;
            let (position, rotation) = place(&position, &rotation, planar);
            members.push((entity, Layers::filter(layers.as_deref()).memberships));
            Some((geometry, position, rotation))
        });
        Self { atlas: placed.collect(), members }
    }

    /// The ticks at which the parts of the colliders last changed.
    pub fn ticks(solids: &Solids) -> impl Iterator<Item = Tick> {
        solids.iter().flat_map(|(_, (serial, layers), (collider, scale), (position, rotation))| {
            let ticks = [serial.last_changed(), collider.last_changed(), scale.last_changed()];
            ticks
                .into_iter()
                .chain([position.last_changed(), rotation.last_changed()])
                .chain(layers.map(|it| it.last_changed()))
        })
    }

    /// The hits of a sphere on the members of `layers`, in no order: all of them, or enough to hold the first.
    pub fn cast(&self, cast: &mut SphereCast, range: f32, layers: Option<u32>, all: bool) -> Vec<RayHit> {
        let mut hits = Vec::new();
        let counts = |nth: usize| layers.is_none_or(|layers| layers & self.members[nth].1 != 0);
        self.atlas.cast(cast, range, counts, |nth, CastHit { distance, point, normal }| {
            hits.push(RayHit { entity: self.members[nth].0, distance, point, normal });
            if all { range } else { distance }
        });
        hits
    }
}
