//! What an entity was spawned as, by which a saved game knows it again in a level that has been built anew.

use crate::limits::DEEPEST_HIERARCHY;
use crate::prelude::*;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

/// An entity's role, and a hash of its place and size, from the moment at which it got its [`Serial`].
///
/// Saved games hold it, so what goes into the hash must never change. It leaves out what a game is likely to tune.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(on_add = record)]
pub(crate) struct Birthmark {
    pub role: Role,
    /// Zero if it is not known.
    pub hash: u64,
}

/// The bits in a hash: as many as seven bytes of a file hold. Two among a million entities then seldom share one.
const BITS: u32 = 49;

/// What an entity is first of all. Saved games hold each by its place in this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Role {
    #[default]
    Other,
    Particle,
    Collider,
    Bounds,
    Spring,
    Membrane,
    Emitter,
    Force,
}

impl Role {
    pub fn of(entity: EntityRef) -> Self {
        match () {
            () if entity.contains::<Particle>() => Self::Particle,
            () if entity.contains::<Collider>() => Self::Collider,
            () if entity.contains::<Bounds>() => Self::Bounds,
            () if entity.contains::<Spring>() => Self::Spring,
            () if entity.contains::<Membrane>() => Self::Membrane,
            () if entity.contains::<Emitter>() => Self::Emitter,
            () if entity.contains::<Force>() => Self::Force,
            () => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Other => "an entity with no physics",
            Self::Particle => "a particle",
            Self::Collider => "a collider",
            Self::Bounds => "bounds",
            Self::Spring => "a spring",
            Self::Membrane => "a membrane",
            Self::Emitter => "an emitter",
            Self::Force => "a force",
        }
    }
}

impl Birthmark {
    fn of(entity: EntityRef, world: &World) -> Self {
        let role = Role::of(entity);
        let size = match role {
            Role::Particle => entity.get::<Radius>().map(|radius| Vec3::X * radius.0),
            Role::Collider => entity.get::<Collider>().map(|collider| size(collider.shape())),
            Role::Spring => entity.get::<Spring>().map(|spring| Vec3::X * spring.length),
            _ => None,
        };
        let is_body = role == Role::Collider && entity.contains::<RigidBody>();
        let numbers = match entity.get::<Bounds>().filter(|_| role == Role::Bounds) {
            Some(bounds) => [bounds.min, bounds.max],
            None => [place(entity), size.unwrap_or_default()],
        };
        let mut hash = numbers.into_iter().fold(1 + u64::from(is_body), mix_vector);
        // A child's place is on its parent. An ancestor that has a birthmark may have moved since it got that.
        for ancestor in std::iter::successors(parent(entity, world), |&it| parent(it, world)).take(DEEPEST_HIERARCHY) {
            if let Some(birthmark) = ancestor.get::<Self>() {
                hash = mix(hash, birthmark.hash);
                break;
            }
            hash = Some(place(ancestor)).filter(|&it| it != Vec3::ZERO).into_iter().fold(hash, mix_vector);
        }
        Self { role, hash: (hash >> (u64::BITS - BITS)).max(1) }
    }
}

fn parent<'w>(entity: EntityRef, world: &'w World) -> Option<EntityRef<'w>> {
    world.get_entity(entity.get::<ChildOf>()?.parent()).ok()
}

fn place(entity: EntityRef) -> Vec3 {
    let position = entity.get::<Position>().map(|it| it.0);
    // As at any spawn, a position wins over a transform unless it is zero.
    #[cfg(feature = "plugin")]
    let position = position
        .filter(|&it| it != Vec3::ZERO)
        .or_else(|| entity.get::<bevy_transform::components::Transform>().map(|it| it.translation));
    position.unwrap_or_default()
}

fn mix(hash: u64, bits: u64) -> u64 {
    (hash.rotate_left(29) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// With −0 as 0.
fn mix_vector(hash: u64, vector: Vec3) -> u64 {
    (vector + 0.0).to_array().into_iter().map(|number| number.to_bits().into()).fold(hash, mix)
}

/// Three numbers that tell most shapes apart, at no cost for a large one.
fn size(shape: &ColliderShape) -> Vec3 {
    match *shape {
        ColliderShape::HalfSpace { normal: size } | ColliderShape::Cuboid { size } => size,
        ColliderShape::Sphere { radius } => Vec3::new(radius, 0.0, -1.0),
        ColliderShape::Capsule { radius, length } => Vec3::new(radius, length, -2.0),
        ColliderShape::Cylinder { radius, height } => Vec3::new(radius, height, -3.0),
        ColliderShape::Cone { radius, height } => Vec3::new(radius, height, -4.0),
        // How a hull is cut into triangles is Jostle's own choice, which may change.
        ColliderShape::Mesh { fill: MeshFill::Convex, .. } => Vec3::new(0.0, 0.0, -5.0),
        ColliderShape::Mesh { ref triangles, .. } => Vec3::new(triangles.len() as f32, 0.0, -6.0),
        ColliderShape::Compound(ref parts) => Vec3::new(parts.len() as f32, 0.0, -7.0),
    }
}

/// A hook that fills it in, unless it comes from a snapshot or a scene.
fn record(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let birthmark = Birthmark::of(world.entity(entity), &world);
    let mut slot = world.get_mut::<Birthmark>(entity).expect("it has just been added");
    if slot.hash == 0 {
        *slot = birthmark;
    }
}
