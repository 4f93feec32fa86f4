//! Entities that despawn themselves.

use crate::stats::timed;
use crate::{Emitter, Position, Serial, StepStats, StepSystems, StepTime, contact, schedule};
use bevy_ecs::message::MessageRegistry;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};
use glam::Vec3;

/// Seconds left. Each step counts it down, and the step that brings it to zero sends [`LifetimeEnded`] and despawns
/// the entity, whatever its role. The default is infinite.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lifetime(pub f32);

impl Default for Lifetime {
    fn default() -> Self {
        Self(f32::INFINITY)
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
    MessageRegistry::register_message::<LifetimeEnded>(world);
    schedule::add_to_step(world, expire::<Without<Emitter>>.in_set(StepSystems::Emit).in_set(EarlyDeaths));
}

/// The deaths that come before a step's births. An emitter's own comes after, so that it emits for all of its life.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EarlyDeaths;

type Mortal = (Entity, &'static mut Lifetime, Option<&'static Serial>, Option<&'static Position>);

pub(crate) fn expire<F: QueryFilter>(
    mut lifetimes: Query<Mortal, F>,
    time: Res<StepTime>,
    mut stats: ResMut<StepStats>,
    mut commands: Commands,
) {
    timed!("Emit", stats.times.emit, {
        let mut ended = Vec::new();
        for (entity, mut lifetime, serial, position) in &mut lifetimes {
            lifetime.0 -= time.dt();
            if lifetime.0 < ROUNDING * time.dt() {
                ended.push((
                    serial.copied(),
                    LifetimeEnded { entity, position: position.copied().unwrap_or_default().0 },
                ));
            }
        }
        if !ended.is_empty() {
            ended.sort_unstable_by_key(|&(serial, event)| (serial, event.entity));
            commands.queue(move |world: &mut World| {
                contact::announce(world, ended.iter().map(|&(_, event)| event).collect());
                ended.into_iter().for_each(|(_, event)| _ = world.try_despawn(event.entity));
            });
        }
    });
}
