//! Keeps a mirror for each of Avian's colliders, with its shape and its traits.

use crate::{Bridge, shape};
use avian3d::prelude::*;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::math::BVec3;
use bevy::prelude::*;

/// On an entity that stands for something of Avian's among the particles.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(jostle::Position, jostle::Rotation, jostle::Velocity, jostle::AngularVelocity, jostle::Serial)]
pub struct Mirror {
    source: Entity,
    /// The entity whose pose it follows, and its own pose within that.
    pub(crate) carrier: Entity,
    pub(crate) within: Isometry3d,
    /// Its pose after Avian's last step, and its speed and rate of turning then.
    pub(crate) last: Option<(Isometry3d, Vec2)>,
    /// The angular velocity that it started the step with.
    pub(crate) spin: Vec3,
    recipe: Recipe,
}

impl Mirror {
    /// Avian's collider or, if particles can push it, its body.
    pub fn source(&self) -> Entity {
        self.source
    }
}

/// All that a mirror's components are made from, except the shapes themselves.
#[derive(Clone, Debug, PartialEq)]
struct Recipe {
    parts: Vec<Part>,
    traits: (jostle::Layers, jostle::Friction, jostle::Restitution),
    is_sensor: bool,
    heft: Option<Heft>,
}

/// One of the colliders that a mirror stands for.
#[derive(Clone, Debug, PartialEq)]
struct Part {
    collider: Entity,
    /// Within the mirror.
    pose: Isometry3d,
    margin: f32,
}

type Heft = (jostle::Mass, jostle::Inertia, jostle::LockedAxes);

#[derive(QueryData)]
pub(crate) struct Source {
    entity: Entity,
    collider: Ref<'static, Collider>,
    attachment: Option<(&'static ColliderOf, &'static ColliderTransform)>,
    layers: Option<&'static CollisionLayers>,
    is_sensor: Has<Sensor>,
}

type Surfaces<'w, 's> = Query<'w, 's, (Option<&'static Friction>, Option<&'static Restitution>)>;
type Margins<'w, 's> = Query<'w, 's, &'static CollisionMargin>;
type Bodies<'w, 's> = Query<
    'w,
    's,
    (
        &'static RigidBody,
        &'static ComputedMass,
        &'static ComputedAngularInertia,
        &'static ComputedCenterOfMass,
        Option<&'static LockedAxes>,
    ),
    Without<RigidBodyDisabled>,
>;

/// What particles feel of a body that they can push, and the frame of its principal axes within it.
fn heft(bodies: &Bodies, body: Entity) -> Option<(Heft, Isometry3d)> {
    let (kind, mass, inertia, centre, locks) = bodies.get(body).ok()?;
    if !(kind.is_dynamic() && mass.is_finite() && inertia.is_finite()) {
        return None;
    }
    let ((moments, frame), locks) =
        (inertia.principal_angular_inertia_with_local_frame(), locks.copied().unwrap_or_default());
    let locks = jostle::LockedAxes {
        translation: BVec3::new(
            locks.is_translation_x_locked(),
            locks.is_translation_y_locked(),
            locks.is_translation_z_locked(),
        ),
        rotation: BVec3::new(locks.is_rotation_x_locked(), locks.is_rotation_y_locked(), locks.is_rotation_z_locked()),
    };
    Some(((jostle::Mass(mass.value()), jostle::Inertia(moments), locks), Isometry3d::new(centre.0, frame)))
}

/// A collider's own margin, or else its body's. One that is too thin to make a shape of counts as none.
fn margin(margins: &Margins, collider: Entity, body: Entity) -> f32 {
    let margin = margins.get(collider).or(margins.get(body)).map_or(0.0, |margin| margin.0);
    if margin >= jostle::limits::MIN_RADIUS { margin } else { 0.0 }
}

/// Spawns, remakes and despawns mirrors, in the order of their sources.
pub(crate) fn reflect(
    (sources, bodies, surfaces, margins): (Query<Source, Without<ColliderDisabled>>, Bodies, Surfaces, Margins),
    (friction, restitution): (Res<DefaultFriction>, Res<DefaultRestitution>),
    (bridge, mirrors): (Res<Bridge>, Query<(Entity, &Mirror)>),
    mut commands: Commands,
) {
    // A body that can be pushed has one mirror for all its solid colliders.
    let pushed = |source: &SourceItem| {
        let body = source.attachment.filter(|_| bridge.pushes_back && !source.is_sensor)?.0.body;
        (shape::can_be_pushed(&**source.collider.shape_scaled()) && heft(&bodies, body).is_some()).then_some(body)
    };
    let mut all: Vec<_> = sources.iter().map(|source| (pushed(&source), source)).collect();
    all.sort_unstable_by_key(|(body, source)| (*body, source.entity));
    let mut old: [EntityHashMap<_>; 2] = default();
    for (entity, mirror) in &mirrors {
        old[usize::from(mirror.recipe.heft.is_some())].insert(mirror.source, (entity, mirror));
    }

    for group in all.chunk_by(|a, b| a.0.is_some() && a.0 == b.0) {
        let (body, first) = &group[0];
        let on_body = |source: &SourceItem| {
            source.attachment.map_or(Isometry3d::IDENTITY, |(_, at)| Isometry3d::new(at.translation, at.rotation))
        };
        let (heft, frame) = body.and_then(|body| heft(&bodies, body)).unzip();
        let (carrier, within) =
            (first.attachment.map_or(first.entity, |it| it.0.body), frame.unwrap_or(on_body(first)));
        let part = |(_, source): &(_, SourceItem)| Part {
            collider: source.entity,
            pose: frame.map_or(Isometry3d::IDENTITY, |frame| frame.inverse_mul(on_body(source))),
            margin: margin(&margins, source.entity, carrier),
        };
        let [own, carried] = [first.entity, carrier].map(|entity| surfaces.get(entity).unwrap_or_default());
        let layers = first.layers.copied().unwrap_or_default();
        let traits = (
            jostle::Layers::new(layers.memberships.0, layers.filters.0),
            jostle::Friction(own.0.or(carried.0).unwrap_or(&friction.0).dynamic_coefficient),
            jostle::Restitution(own.1.or(carried.1).unwrap_or(&restitution.0).coefficient),
        );
        let recipe = Recipe { parts: group.iter().map(part).collect(), traits, is_sensor: first.is_sensor, heft };

        let source = body.unwrap_or(first.entity);
        let known = old[usize::from(body.is_some())].remove(&source);
        let last =
            known.and_then(|it| it.1.last).filter(|_| body.is_none() || known.is_some_and(|it| it.1.within == within));
        let mirror = Mirror { source, carrier, within, last, spin: known.map_or(Vec3::ZERO, |it| it.1.spin), recipe };
        let is_reshaped = group.iter().any(|(_, source)| source.collider.is_changed())
            || known.is_none_or(|(_, known)| known.recipe.parts != mirror.recipe.parts);
        if is_reshaped || known.is_some_and(|(_, known)| *known != mirror) {
            let mut entity = match known {
                Some((entity, _)) => commands.entity(entity),
                None => commands.spawn_empty(),
            };
            if is_reshaped {
                reshape(&mut entity, &mirror, group.iter().map(|(_, source)| &*source.collider));
            }
            dress(&mut entity, mirror);
        }
    }
    let mut orphans: Vec<Entity> = old.iter().flat_map(|old| old.values()).map(|&(entity, _)| entity).collect();
    orphans.sort_unstable();
    orphans.into_iter().for_each(|orphan| commands.entity(orphan).despawn());
}

fn reshape<'a>(entity: &mut EntityCommands, mirror: &Mirror, colliders: impl Iterator<Item = &'a Collider>) {
    let part = |(collider, Part { pose, margin, .. }): (&Collider, &Part)| {
        Ok((pose.translation.into(), pose.rotation, shape::convert(&**collider.shape_scaled(), *margin)?))
    };
    let whole = colliders.zip(&mirror.recipe.parts).map(part).collect::<Result<Vec<_>>>().and_then(|mut parts| {
        Ok(if mirror.recipe.heft.is_some() { jostle::Collider::compound(parts)? } else { parts.remove(0).2 })
    });
    match whole {
        Ok(collider) => entity.insert(collider),
        Err(error) => {
            warn!(
                "particles pass through Avian's collider {}: {}",
                mirror.source,
                error.to_string().lines().next().unwrap_or("")
            );
            entity.remove::<jostle::Collider>()
        }
    };
}

fn dress(entity: &mut EntityCommands, mirror: Mirror) {
    let Recipe { traits, is_sensor, heft, .. } = mirror.recipe;
    entity.insert((mirror, traits));
    if is_sensor {
        entity.insert(jostle::Sensor);
    } else {
        entity.remove::<jostle::Sensor>();
    }
    if let Some(heft) = heft {
        let driven = (jostle::CenterOfMass(Vec3::ZERO), jostle::GravityScale(0.0), jostle::Acceleration::default());
        entity.insert((jostle::RigidBody, heft)).insert_if_new((driven, jostle::Touching::default()));
    }
}
