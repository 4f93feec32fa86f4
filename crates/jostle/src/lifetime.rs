//! Entities that despawn themselves.

use crate::stats::timed;
use crate::{StepStats, StepSystems, StepTime, schedule};
use bevy_ecs::prelude::*;
use derive_more::{Deref, DerefMut};

/// Seconds left. Each step counts it down, and the step that brings it to zero despawns the entity, whatever its
/// role. The default is infinite.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
pub struct Lifetime(pub f32);

impl Default for Lifetime {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

/// A lifetime below this share of a step has ended: sixty subtractions of 1/60 do not quite make 1.
const ROUNDING: f32 = 0.01;

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, expire.in_set(StepSystems::Emit));
}

pub(crate) fn expire(
    mut lifetimes: Query<(Entity, &mut Lifetime)>,
    time: Res<StepTime>,
    mut stats: ResMut<StepStats>,
    mut commands: Commands,
) {
    timed!("Emit", stats.times.emit, {
        for (entity, mut lifetime) in &mut lifetimes {
            lifetime.0 -= time.dt();
            if lifetime.0 < ROUNDING * time.dt() {
                commands.entity(entity).try_despawn();
            }
        }
    });
}
