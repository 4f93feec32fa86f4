//! Takes the children of what physics moves along with it, through a step and to its end.

use super::transform::reconcile;
use crate::emitter::{Mount, Mounts, Movement, RigidVelocity};
use crate::force::FieldOrder;
use crate::prelude::*;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use jostle_core::{Child, Parent};

/// An entity that has no motion of its own, under one that physics moves or turns.
#[derive(Clone, Copy)]
pub(super) struct Follower {
    pub entity: Entity,
    /// The nearest such ancestor, and how many there are.
    pub carrier: Entity,
    pub carriers: usize,
    /// Whether its own angular velocity turns it, in place of its parent.
    pub spins: bool,
}

/// What the last look at the transforms has found. Each step looks again before it needs this.
#[derive(Resource, Default)]
pub(super) struct Hierarchy {
    /// Carriers come before what they carry.
    pub followers: Vec<Follower>,
    /// The emitters that a negative scale flips, each with its mirror.
    pub mirrors: Vec<(Entity, Vec3)>,
    /// The colliders that the solver takes along in this step.
    attached: EntityHashSet,
}

pub(super) fn register(world: &mut World) {
    world.init_resource::<Hierarchy>();
    world.init_resource::<Mounts>();
    world.init_resource::<FieldOrder>();
}

pub(super) fn has_followers(hierarchy: Res<Hierarchy>) -> bool {
    !hierarchy.followers.is_empty()
}

/// Tells the emitters how their ancestors move and mirror them.
pub(super) fn mount_emitters(
    hierarchy: Res<Hierarchy>,
    movements: Query<(&Position, Movement, Has<Emitter>)>,
    time: Res<StepTime>,
    mut mounts: ResMut<Mounts>,
    mut spinners: Local<EntityHashMap<RigidVelocity>>,
) {
    mounts.0.clear();
    spinners.clear();
    for &Follower { entity, carrier, spins, .. } in &hierarchy.followers {
        let Ok((position, own, is_emitter)) = movements.get(entity) else { continue };
        if !spins && !is_emitter {
            continue;
        }
        let of_carrier = || movements.get(carrier).ok().and_then(|(at, it, _)| it.rigid_velocity(at, time.planar));
        let Some(mut carried) = spinners.get(&carrier).copied().or_else(of_carrier) else { continue };
        if let Some(own) = own.rigid_velocity(position, time.planar).filter(|_| spins) {
            carried = RigidVelocity { linear: carried.at(position.0), ..own };
            spinners.insert(entity, carried);
        }
        mounts.0.insert(entity, Mount { carried: Some(carried), ..Mount::NONE });
    }
    for &(entity, mirror) in &hierarchy.mirrors {
        mounts.0.entry(entity).or_insert(Mount::NONE).mirror = mirror;
    }
}

type Solved = Or<(With<RigidBody>, With<Character>)>;

/// Attaches colliders and forces to their carriers in the solver.
pub(super) fn attach(
    mut hierarchy: ResMut<Hierarchy>,
    serials: Query<&Serial>,
    solved: Query<(), Solved>,
    fields: Res<FieldOrder>,
    mut state: ResMut<SimulationState>,
) {
    let Hierarchy { followers, attached, .. } = &mut *hierarchy;
    // Pairs and sleepers are found in the order of the attachments, which must not depend on entity ids.
    followers.sort_by_cached_key(|follower| (follower.carriers, serials.get(follower.entity).ok().copied()));
    for &Follower { entity, carrier, spins, .. } in &*followers {
        let collider = |entity| state.colliders.id(*serials.get(entity).ok()?);
        let parent = state.key(carrier).map(Parent::Particle).or_else(|| collider(carrier).map(Parent::Collider));
        let (Some(parent), Ok(&serial)) = (parent, serials.get(entity)) else { continue };
        // A body or a character is a follower only if the game has taken its `Velocity` away.
        if let Some(id) = collider(entity).filter(|_| !solved.contains(entity)) {
            state.solver.attach(if spins { Child::SpinningCollider(id) } else { Child::Collider(id) }, parent);
            attached.insert(entity);
        }
        if let Ok(nth) = fields.0.binary_search(&serial) {
            state.solver.attach(Child::Field(nth), parent);
        }
    }
}

/// Puts the followers where their carriers are at the end of the step.
pub(super) fn follow(world: &mut World) {
    type Children = (With<Serial>, With<ChildOf>, Without<Particle>);
    world.run_system_cached_with(reconcile::<Children>, None).expect("the plugin has set the world up");
    world.run_system_cached(note_carried).expect("the plugin has set the world up");
}

/// Tells the solver and the emitters that those moves were no animation, but have been made already.
fn note_carried(
    colliders: Query<(&Serial, &Position, &Rotation)>,
    mut emitters: Query<(&mut Emitter, &Position)>,
    mounts: Res<Mounts>,
    mut hierarchy: ResMut<Hierarchy>,
    mut state: ResMut<SimulationState>,
) {
    let SimulationState { solver, colliders: register, .. } = &mut *state;
    for (&serial, &position, &rotation) in hierarchy.attached.drain().filter_map(|entity| colliders.get(entity).ok()) {
        if register.animated.remove(&serial) {
            register.settle_attached(serial, position, rotation, solver);
        }
    }
    for (&entity, _) in mounts.0.iter().filter(|(_, mount)| mount.carried.is_some()) {
        if let Ok((mut emitter, position)) = emitters.get_mut(entity) {
            emitter.travel().carry_to(position.0);
        }
    }
}
