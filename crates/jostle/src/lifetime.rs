//! Entities that despawn themselves.

use crate::prelude::*;
use crate::stats::timed;
use crate::{messages, packed, schedule};
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};

/// Seconds left. Each step counts it down, and the step that brings it to zero sends [`LifetimeEnded`] and despawns
/// the entity, whatever its role. The default is infinite.
///
/// What acts on others goes at the end of that step, so it acts at least once: a force, a collider, a sensor, bounds, a
/// spring or an emitter. A plain particle goes at its start.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lifetime(pub f32);

impl Default for Lifetime {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

impl Lifetime {
    fn has_ended(self, time: &StepTime) -> bool {
        self.0 < ROUNDING * time.dt()
    }
}

/// An entity's [`Lifetime`] has run out. Observers see it while the entity is still there; by the time that the
/// message is read, it has gone.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
pub struct LifetimeEnded {
    /// The entity.
    pub entity: Entity,
    /// Its [`Position`], or zero if it has none.
    pub position: Vec3,
}

/// A lifetime below this share of a step has ended: sixty subtractions of 1/60 do not quite make 1.
const ROUNDING: f32 = 0.01;

pub(crate) fn register(world: &mut World) {
    messages::register::<LifetimeEnded>(world);
    world.init_resource::<LastStep>();
    schedule::add_to_step(world, count_down.in_set(StepSystems::Emit).in_set(EarlyDeaths));
    schedule::add_to_step(
        world,
        expire.in_set(StepSystems::Report).after(crate::contact::list_touching).before(packed::pack),
    );
}

/// The deaths that come before a step's births.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EarlyDeaths;

/// The entities that go at the end of this step.
#[derive(Resource, Default)]
struct LastStep(Vec<Entity>);

type Acting =
    Or<(With<Force>, With<Collider>, With<Sensor>, With<Bounds>, With<Spring>, With<Membrane>, With<Emitter>)>;

fn count_down(
    mut lifetimes: Query<(Entity, &mut Lifetime)>,
    acting: Query<(), Acting>,
    time: Res<StepTime>,
    mut last_step: ResMut<LastStep>,
    mut stats: ResMut<StepStats>,
    mut commands: Commands,
) {
    timed!("Emit", stats.times.emit, {
        let mut ended = Vec::new();
        for (entity, mut lifetime) in &mut lifetimes {
            lifetime.0 -= time.dt();
            if lifetime.has_ended(&time) {
                if acting.contains(entity) { &mut last_step.0 } else { &mut ended }.push(entity);
            }
        }
        if !ended.is_empty() {
            commands.queue(move |world: &mut World| end(world, ended));
        }
    });
}

/// Ends the lives that were left for the end of the step, unless the game has lengthened them since.
fn expire(world: &mut World) {
    let (mut ended, time) = (std::mem::take(&mut world.resource_mut::<LastStep>().0), *world.resource::<StepTime>());
    ended.retain(|&entity| world.get::<Lifetime>(entity).is_some_and(|lifetime| lifetime.has_ended(&time)));
    if !ended.is_empty() {
        end(world, ended);
    }
}

fn end(world: &mut World, entities: Vec<Entity>) {
    let event = |entity: EntityRef| {
        let position = entity.get::<Position>().copied().unwrap_or_default().0;
        (entity.get::<Serial>().copied(), LifetimeEnded { entity: entity.id(), position })
    };
    let mut ended: Vec<_> =
        entities.into_iter().filter_map(|entity| world.get_entity(entity).ok()).map(event).collect();
    ended.sort_unstable_by_key(|&(serial, event)| (serial, event.entity));
    messages::announce(world, ended.iter().map(|&(_, event)| event).collect());
    ended.into_iter().for_each(|(_, event)| _ = world.try_despawn(event.entity));
}
