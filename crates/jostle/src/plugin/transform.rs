//! Keeps `Transform` and `Position` in step, whichever of them the game writes.
//!
//! A write is recognised by its value, against what was last agreed. So it does not matter how many frames or steps
//! pass, and the plugin's own writes never come back as the game's.

use crate::prelude::*;
use crate::{emitter, force, lifetime, schedule};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_transform::components::Transform;
use glam::Affine3A;

/// The most ancestors that are followed. It only matters if parents form a loop.
const DEEPEST_HIERARCHY: usize = 256;

/// What was last agreed about an entity.
#[derive(Clone, Copy)]
struct Trail {
    entity: Entity,
    /// Its position at the start and at the end of the last step.
    from: Vec3,
    to: Vec3,
    /// Its transform's.
    translation: Vec3,
}

impl Trail {
    fn at(&self, share: f32) -> Vec3 {
        if share == 1.0 { self.to } else { self.from + (self.to - self.from) * share }
    }
}

#[derive(Resource, Default)]
pub(super) struct Trails {
    /// By entity index.
    positions: Vec<Option<Trail>>,
    /// The agreed `Rotation` of each entity that has one.
    rotations: EntityHashMap<Quat>,
}

impl Trails {
    #[inline]
    fn slot(&mut self, entity: Entity) -> &mut Option<Trail> {
        let index = entity.index_u32() as usize;
        if index >= self.positions.len() {
            self.positions.resize(index + 1, None);
        }
        &mut self.positions[index]
    }

    fn get(&self, entity: Entity) -> Option<&Trail> {
        self.positions.get(entity.index_u32() as usize)?.as_ref().filter(|trail| trail.entity == entity)
    }
}

pub(super) fn register(world: &mut World) {
    world.init_resource::<Trails>();
    let take_in = |world: &mut World| take_in(world);
    schedule::add_to_step(
        world,
        (
            take_in.in_set(StepSystems::Emit).before(lifetime::EarlyDeaths),
            take_in
                .run_if(has_new::<With<Emitter>>)
                .in_set(StepSystems::Emit)
                .after(lifetime::EarlyDeaths)
                .before(emitter::emit),
            take_in.run_if(has_new::<With<Serial>>).in_set(StepSystems::Gather).before(force::gather),
            note_step.in_set(StepSystems::Scatter).after(crate::particle::scatter),
            super::after_step.in_set(StepSystems::Report).after(crate::packed::pack),
        ),
    );
}

/// Takes in what the game has written to transforms. Without the plugin it does nothing.
pub(crate) fn take_in(world: &mut World) {
    if world.contains_resource::<Trails>() {
        world.run_system_cached_with(reconcile, None).expect("the resource is there");
    }
}

/// Whether one of the entities that `F` picks has a new transform.
pub(super) fn has_new<F: QueryFilter>(added: Query<(), (Added<Transform>, F)>) -> bool {
    !added.is_empty()
}

/// An entity, its parent if it has one, and its transform.
pub(crate) type Mount = (Entity, Option<Entity>, Transform);

/// The mounts of the entities that snapshots cover.
pub(crate) fn mounts(world: &mut World) -> Vec<Mount> {
    let mut placed = world.query_filtered::<(Entity, Option<&ChildOf>, &Transform), With<Serial>>();
    placed.iter(world).map(|(entity, child, &transform)| (entity, child.map(ChildOf::parent), transform)).collect()
}

/// After a restore, gives revived entities their transforms and parents back, and keeps those that follow a parent in
/// their place on it: their restored positions are no write of the game's.
pub(crate) fn remount(world: &mut World, mounts: &[Mount], renamed: &EntityHashMap<Entity>) {
    let now = |entity: Entity| renamed.get(&entity).copied().unwrap_or(entity);
    for &(old, parent, transform) in
        mounts.iter().filter(|(old, parent, _)| parent.is_some() || renamed.contains_key(old))
    {
        let (entity, parent) = (now(old), parent.map(now).filter(|&parent| world.entities().contains_spawned(parent)));
        let Ok(mut placed) = world.get_entity_mut(entity) else { continue };
        if entity == old && (parent.is_none() || placed.contains::<Particle>()) {
            continue;
        }
        placed.insert(transform);
        if let Some(parent) = parent {
            placed.insert(ChildOf(parent));
        }
        let (position, rotation) = (placed.get::<Position>().map(|it| it.0), placed.get::<Rotation>().map(|it| it.0));
        if let Some((mut trails, to)) = world.get_resource_mut::<Trails>().zip(position) {
            *trails.slot(entity) = Some(Trail { entity, from: to, to, translation: transform.translation });
            trails.rotations.extend(rotation.map(|rotation| (entity, rotation)));
        }
    }
}

type Shown = (With<Serial>, With<Transform>);

fn note_step(positions: Query<(Entity, &Position), Shown>, mut trails: ResMut<Trails>) {
    let trails = &mut trails.positions;
    for (entity, position) in &positions {
        if let Some(Some(trail)) = trails.get_mut(entity.index_u32() as usize)
            && trail.entity == entity
        {
            (trail.from, trail.to) = (trail.to, position.0);
        }
    }
}

type Ancestry = (Option<&'static Transform>, Option<&'static ChildOf>, Option<&'static Position>, Has<Particle>);
type Placed =
    (Entity, &'static mut Position, &'static mut Transform, Option<&'static ChildOf>, Has<Particle>, Has<EmittedBy>);
type Turned = (Entity, &'static mut Rotation, &'static mut Transform, Option<&'static ChildOf>);
type Queries<'w, 's> =
    (Query<'w, 's, Ancestry>, Query<'w, 's, Placed, With<Serial>>, Query<'w, 's, Turned, With<Serial>>);

/// Takes in what the game has written. Given a `share` of the last step, it then shows that moment in the transforms.
pub(super) fn reconcile(
    In(share): In<Option<f32>>,
    children: Query<&ChildOf, Shown>,
    planar: Option<Res<Planar>>,
    mut queries: ParamSet<Queries>,
    mut trails: ResMut<Trails>,
) {
    let (trails, mut parents) = (&mut *trails, EntityHashMap::default());
    for child in &children {
        parents
            .entry(child.parent())
            .or_insert_with(|| frame_of(child.parent(), &queries.p0(), trails, share.unwrap_or(1.0)));
    }
    let frame = |child: Option<&ChildOf>| child.map(|child| parents[&child.parent()]);

    for (entity, mut position, mut transform, child, is_particle, is_emitted) in &mut queries.p1() {
        let slot = trails.slot(entity);
        slot.take_if(|trail| trail.entity != entity);
        if let Some(trail) = slot.as_mut().filter(|trail| child.is_none() && !differs(position.0, trail.to)) {
            // In 2D, Z is the game's to write, and doing so must not put the particle back to where it is shown.
            if planar.is_some()
                && transform.translation.z != trail.translation.z
                && transform.translation.truncate() == trail.translation.truncate()
            {
                let z = transform.translation.z;
                (position.z, trail.from.z, trail.to.z, trail.translation.z) = (z, z, z, z);
            }
            if !differs(transform.translation, trail.translation) {
                if let Some(shown) =
                    share.map(|share| trail.at(share)).filter(|&shown| shown != trail.translation && shown.is_finite())
                {
                    (transform.translation, trail.translation) = (shown, shown);
                }
                continue;
            }
        }

        let (frame, known) = (frame(child), *slot);
        let position_wins = known.map_or(position.0 != Vec3::ZERO || is_emitted, |trail| differs(position.0, trail.to));
        let transform_wins = !position_wins
            && known.is_none_or(|trail| {
                differs(transform.translation, trail.translation) || frame.is_some() && !is_particle
            });
        if transform_wins {
            position.set_if_neq(Position(
                frame.map_or(transform.translation, |frame| frame.transform_point3(transform.translation)),
            ));
        }
        let mut trail = known.filter(|_| !position_wins && !transform_wins).unwrap_or(Trail {
            entity,
            from: position.0,
            to: position.0,
            translation: Vec3::ZERO,
        });
        if position_wins || share.is_some() && !transform_wins {
            let shown = trail.at(share.unwrap_or(1.0));
            let local = frame.map_or(shown, |frame| frame.inverse().transform_point3(shown));
            if local.is_finite() && local != transform.translation {
                transform.translation = local;
            }
        }
        trail.translation = transform.translation;
        *slot = Some(trail);
    }

    let mut turned = queries.p2();
    trails.rotations.retain(|&entity, _| turned.contains(entity));
    for (entity, mut rotation, mut transform, child) in &mut turned {
        let above = frame(child).map_or(Quat::IDENTITY, |frame| frame.to_scale_rotation_translation().1);
        if rotation.0 != trails.rotations.get(&entity).copied().unwrap_or_default() {
            transform.rotation = above.inverse() * rotation.0;
        } else {
            rotation.set_if_neq(Rotation(above * transform.rotation));
        }
        trails.rotations.insert(entity, rotation.0);
    }
}

/// By the bits, so that a NaN which stays is no new write.
#[inline]
fn differs(a: Vec3, b: Vec3) -> bool {
    (a.x.to_bits() ^ b.x.to_bits()) | (a.y.to_bits() ^ b.y.to_bits()) | (a.z.to_bits() ^ b.z.to_bits()) != 0
}

/// An entity's frame in the world. `GlobalTransform` would be a frame late, and missing in the first.
fn frame_of(entity: Entity, ancestry: &Query<Ancestry>, trails: &Trails, share: f32) -> Affine3A {
    let parent = |&entity: &Entity| ancestry.get(entity).ok()?.1.map(ChildOf::parent);
    let lineage: Vec<Entity> = std::iter::successors(Some(entity), parent).take(DEEPEST_HIERARCHY).collect();
    lineage.into_iter().rev().fold(Affine3A::IDENTITY, |above, entity| {
        let Ok((Some(transform), _, position, is_particle)) = ancestry.get(entity) else { return above };
        let mut frame = above * transform.compute_affine();
        // A particle's transform lags behind it, unless the game has just written that.
        let trail = trails.get(entity).filter(|trail| !differs(transform.translation, trail.translation));
        match (position, trail) {
            (Some(position), Some(trail)) if differs(position.0, trail.to) => frame.translation = position.0.into(),
            (Some(_), Some(trail)) if is_particle => frame.translation = trail.at(share).into(),
            (Some(position), None) if trails.get(entity).is_none() && position.0 != Vec3::ZERO => {
                frame.translation = position.0.into()
            }
            _ => {}
        }
        frame
    })
}
