//! Keeps `Transform` and `Position` in step, whichever of them the game writes.
//!
//! A write is recognised by its value, against what was last agreed. So it does not matter how many frames or steps
//! pass, and the plugin's own writes never come back as the game's.

use crate::prelude::*;
use crate::{force, lifetime, schedule};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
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
    fn get(&self, entity: Entity) -> Option<&Trail> {
        self.positions.get(entity.index_u32() as usize)?.as_ref().filter(|trail| trail.entity == entity)
    }
}

pub(super) fn register(world: &mut World) {
    world.init_resource::<Trails>();
    let take_in = |world: &mut World| world.run_system_cached_with(reconcile, None).expect("the resource is there");
    let has_newcomers = |added: Query<(), (Added<Transform>, With<Serial>)>| !added.is_empty();
    schedule::add_to_step(
        world,
        (
            take_in.in_set(StepSystems::Emit).before(lifetime::expire),
            take_in.run_if(has_newcomers).in_set(StepSystems::Gather).before(force::gather),
            note_step.in_set(StepSystems::Scatter).after(crate::particle::scatter),
            super::after_step.in_set(StepSystems::Report).after(crate::packed::pack),
        ),
    );
}

fn note_step(positions: Query<(Entity, &Position), (With<Serial>, With<Transform>)>, mut trails: ResMut<Trails>) {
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
    children: Query<&ChildOf, (With<Serial>, With<Transform>)>,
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
        let (frame, known) = (frame(child), trails.get(entity).copied());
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
        let index = entity.index_u32() as usize;
        trails.positions.resize(trails.positions.len().max(index + 1), None);
        trails.positions[index] = Some(trail);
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
    a.to_array().map(f32::to_bits) != b.to_array().map(f32::to_bits)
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
