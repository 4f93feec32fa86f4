//! Keeps `Transform` and `Position` in step, whichever of them the game writes.
//!
//! A write is recognised by its value, against what was last agreed. So it does not matter how many frames or steps
//! pass, and the plugin's own writes never come back as the game's.

use super::attachment::{self, Follower, Hierarchy};
use super::frame::{Ancestor, Frame, ParentFrames, Role};
use super::rotation::Turn;
use super::scale::Scale;
use crate::prelude::*;
use crate::{disabling, emitter, force, lifetime, schedule, spring, substep};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_transform::components::Transform;

/// What was last agreed about an entity.
#[derive(Clone, Copy)]
pub(super) struct Trail {
    /// Its position at the start and at the end of the last step.
    from: Vec3,
    pub to: Vec3,
    /// Its transform's.
    pub translation: Vec3,
}

impl Trail {
    pub fn at(&self, share: f32) -> Vec3 {
        if share == 1.0 { self.to } else { self.from + (self.to - self.from) * share }
    }
}

/// A value for some entities, by their indices.
struct ByIndex<T>(Vec<Option<T>>, Vec<Entity>);

impl<T> Default for ByIndex<T> {
    fn default() -> Self {
        Self(Vec::new(), Vec::new())
    }
}

impl<T: Copy> ByIndex<T> {
    #[inline]
    fn slot(&mut self, entity: Entity) -> &mut Option<T> {
        let index = entity.index_u32() as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, None);
            self.1.resize(index + 1, Entity::PLACEHOLDER);
        }
        if self.1[index] != entity {
            (self.0[index], self.1[index]) = (None, entity);
        }
        &mut self.0[index]
    }

    fn get(&self, entity: Entity) -> Option<T> {
        let index = entity.index_u32() as usize;
        self.0.get(index)?.filter(|_| self.1[index] == entity)
    }
}

#[derive(Resource, Default)]
pub(super) struct Trails {
    positions: ByIndex<Trail>,
    turns: ByIndex<Turn>,
}

impl Trails {
    pub fn position(&self, entity: Entity) -> Option<Trail> {
        self.positions.get(entity)
    }

    /// Takes a pose and a transform as agreed, and still.
    pub fn agree(&mut self, entity: Entity, (to, rotation): (Vec3, Option<Quat>), transform: &Transform) {
        *self.positions.slot(entity) = Some(Trail { from: to, to, translation: transform.translation });
        *self.turns.slot(entity) = rotation.map(|rotation| Turn::still(rotation, transform.rotation));
    }

    pub fn turn(&self, entity: Entity) -> Option<Turn> {
        self.turns.get(entity)
    }
}

pub(super) fn register(world: &mut World) {
    world.init_resource::<Trails>();
    attachment::register(world);
    let take_in = |world: &mut World| {
        take_in(world);
        let dt = world.resource::<StepTime>().dt();
        time_animations(world, dt);
    };
    schedule::add_to_step(
        world,
        (
            take_in.in_set(StepSystems::Emit).before(lifetime::EarlyDeaths),
            (take_in.run_if(has_new::<With<Emitter>>), attachment::mount_emitters)
                .chain()
                .in_set(StepSystems::Emit)
                .after(lifetime::EarlyDeaths)
                .before(emitter::emit),
            take_in.run_if(has_new::<With<Serial>>).in_set(StepSystems::Gather).before(force::gather),
            attachment::attach
                .run_if(attachment::has_followers)
                .in_set(StepSystems::Simulate)
                .before(substep::simulate),
            note_step.in_set(StepSystems::Scatter).after(crate::particle::scatter),
            attachment::follow
                .run_if(attachment::has_followers)
                .in_set(StepSystems::Scatter)
                .after(note_step)
                .after(spring::report),
            super::after_step.in_set(StepSystems::Report).after(crate::packed::pack),
        ),
    );
}

/// Takes in what the game has written to transforms. Without the plugin it does nothing.
pub(crate) fn take_in(world: &mut World) {
    if world.contains_resource::<Trails>() {
        world.run_system_cached_with(reconcile::<With<Serial>>, None).expect("the resource is there");
    }
}

/// Whether one of the entities that `F` picks has a new transform.
pub(super) fn has_new<F: QueryFilter>(added: Query<(), (Added<Transform>, F)>) -> bool {
    !added.is_empty()
}

type Shown = (With<Serial>, With<Transform>);

fn note_step(
    positions: Query<(Entity, &Position), Shown>,
    rotations: Query<(Entity, &Rotation), Shown>,
    mut trails: ResMut<Trails>,
) {
    let trails = &mut *trails;
    for (entity, position) in &positions {
        if let Some(trail) = trails.positions.slot(entity) {
            (trail.from, trail.to) = (trail.to, position.0);
        }
    }
    for (entity, rotation) in &rotations {
        if let Some(turn) = trails.turns.slot(entity) {
            (turn.from, turn.to) = (turn.to, rotation.0);
        }
    }
}

/// Credits the colliders that transforms have moved with the `seconds` that it took.
pub(super) fn time_animations(world: &mut World, seconds: f32) {
    world.resource_mut::<SimulationState>().colliders.time_animations(seconds);
}

type Placed = (Entity, &'static mut Position, &'static mut Transform, Option<&'static ChildOf>, Role, Has<EmittedBy>);
type Turned = (
    Entity,
    &'static mut Rotation,
    &'static mut Transform,
    Option<&'static ChildOf>,
    Role,
    Option<&'static mut ColliderScale>,
);
type Queries<'w, 's, F> = (Query<'w, 's, Placed, F>, Query<'w, 's, Turned, F>);

/// Takes in what the game has written to the entities that `F` picks. Given a `share` of the last step, it then shows
/// that moment in their transforms.
pub(super) fn reconcile<F: QueryFilter + 'static>(
    In(share): In<Option<f32>>,
    world: &mut World,
    children: &mut QueryState<&ChildOf, (With<Transform>, F)>,
    mut ancestry: Local<Option<QueryState<Ancestor>>>,
) {
    let (ancestry, mut parents) =
        (ancestry.get_or_insert_with(|| disabling::query_all(world)), EntityHashMap::default());
    let (ancestry, trails) = (ancestry.query(world), world.resource());
    for parent in children.iter(world).map(ChildOf::parent) {
        parents.entry(parent).or_insert_with(|| ParentFrames::of(parent, &ancestry, trails, share.unwrap_or(1.0)));
    }
    world.run_system_cached_with(reconcile_under::<F>, (share, parents)).expect("the plugin has set the world up");
}

fn reconcile_under<F: QueryFilter + 'static>(
    In((share, parents)): In<(Option<f32>, EntityHashMap<ParentFrames>)>,
    planar: Option<Res<Planar>>,
    serials: Query<&Serial>,
    mut queries: ParamSet<Queries<F>>,
    mut trails: ResMut<Trails>,
    mut hierarchy: ResMut<Hierarchy>,
    mut state: ResMut<SimulationState>,
) {
    let (trails, hierarchy) = (&mut *trails, &mut *hierarchy);
    hierarchy.followers.clear();
    hierarchy.mirrors.clear();

    for (entity, mut position, mut transform, child, role, is_emitted) in &mut queries.p0() {
        let slot = trails.positions.slot(entity);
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

        let (parent, known) = (child.map(|child| &parents[&child.parent()]), *slot);
        let frame = parent.map(|parent| &parent.now);
        if let Some(&Frame { carrier: Some(carrier), carriers, .. }) = frame.filter(|_| !role.moves()) {
            hierarchy.followers.push(Follower { entity, carrier, carriers, spins: role.spins() });
        }
        let position_wins = known.map_or(position.0 != Vec3::ZERO || is_emitted, |trail| differs(position.0, trail.to));
        let transform_wins = !position_wins
            && known.is_none_or(|trail| {
                differs(transform.translation, trail.translation) || frame.is_some() && !role.moves()
            });
        let placed = frame.map_or(transform.translation, |frame| frame.affine.transform_point3(transform.translation));
        if transform_wins && position.set_if_neq(Position(placed)) && role.collider {
            state.colliders.animated.extend(serials.get(entity).ok());
        }
        let still = Trail { from: position.0, to: position.0, translation: Vec3::ZERO };
        let mut trail = known.filter(|_| !position_wins && !transform_wins).unwrap_or(still);
        if position_wins || share.is_some() && !transform_wins {
            let shown = trail.at(share.unwrap_or(1.0));
            let frame = parent.map(|parent| parent.for_child(role.moves()));
            let local = frame.map_or(shown, |frame| frame.affine.inverse().transform_point3(shown));
            if local.is_finite() && local != transform.translation {
                transform.translation = local;
            }
        }
        trail.translation = transform.translation;
        *slot = Some(trail);
    }
    hierarchy.followers.sort_unstable_by_key(|follower| follower.carriers);

    for (entity, mut rotation, mut transform, child, role, scale) in &mut queries.p1() {
        let (parent, slot) = (child.map(|child| &parents[&child.parent()]), trails.turns.slot(entity));
        let (above, before) = (parent.map_or(&Scale::ONE, |parent| &parent.now.scale), transform.rotation);
        let scale = scale.map(|mut scale| {
            let world = if parent.is_some() { above.of_collider(&transform, &scale) } else { transform.scale };
            scale.set_if_neq(ColliderScale(world));
            *scale
        });
        if Turn::reconcile(slot, &mut rotation, &mut transform, parent, role.spins(), share) && role.collider {
            state.colliders.animated.extend(serials.get(entity).ok());
        }
        if let Some(scale) = scale.filter(|_| parent.is_some() && transform.rotation != before) {
            above.keep_shape(&mut transform, before, &scale);
        }
        if role.emitter {
            let mirror = above.mirror * transform.scale.signum();
            hierarchy.mirrors.extend((mirror != Vec3::ONE && mirror.is_finite()).then_some((entity, mirror)));
        }
    }
}

/// By the bits, so that a NaN which stays is no new write.
#[inline]
pub(super) fn differs(a: Vec3, b: Vec3) -> bool {
    (a.x.to_bits() ^ b.x.to_bits()) | (a.y.to_bits() ^ b.y.to_bits()) | (a.z.to_bits() ^ b.z.to_bits()) != 0
}
