//! Setting a world up, and stepping it.

use crate::limits::{MAX_ACCELERATION, MAX_STEP, MAX_SUBSTEPS, MIN_STEP};
use crate::state::SimulationState;
use crate::{AllowSleep, Gravity, Planar, StepSchedule, StepStats, Substeps, Threads};
use crate::{
    body, bounds, character, collider, contact, disabling, emitter, force, lifetime, messages, packed, particle,
    schedule, serial, spring, stats, substep, sway,
};
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use glam::Vec3;
use std::mem::discriminant;

/// The length of the step that is running, for systems inside it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct StepTime {
    dt: f32,
    substeps: u32,
    pub(crate) planar: bool,
}

impl StepTime {
    /// The length of the step, in seconds.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// The number of substeps in the step.
    pub fn substeps(&self) -> u32 {
        self.substeps
    }

    /// The length of each substep, in seconds.
    pub fn substep_dt(&self) -> f32 {
        self.dt / self.substeps as f32
    }
}

/// Why a step changed nothing. See [`StepStats::refusal`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The step was negative, not a number, or outside the limits.
    #[error("a step must be zero or from {MIN_STEP:e} to {MAX_STEP} s long, and this one is {0:?} s")]
    Dt(f32),
    /// [`Substeps`] was zero or too large.
    #[error("Substeps must be from 1 to {MAX_SUBSTEPS}, and it is {0}")]
    Substeps(u32),
    /// [`Gravity`] was not finite, or too large.
    #[error("Gravity must be finite and at most {MAX_ACCELERATION:e} m/s², and it is {0}")]
    Gravity(Vec3),
    /// A sparse-set component was registered as a disabling one, which rules out reading whole columns.
    #[error("a disabling component uses sparse-set storage; give it table storage")]
    SparseDisabling,
}

/// Sets up a bare world for [`step`]. Settings and particles that are already there are kept, and a second call
/// does nothing.
pub fn init(world: &mut World) {
    if !world.contains_resource::<StepTime>() {
        register(world);
    }
}

fn register(world: &mut World) {
    world.init_resource::<SimulationState>();
    world.init_resource::<Gravity>();
    world.init_resource::<Substeps>();
    world.init_resource::<AllowSleep>();
    world.init_resource::<Threads>();
    world.init_resource::<StepTime>();
    schedule::register(world);
    serial::register(world);

    lifetime::register(world);
    emitter::register(world);
    force::register(world);
    bounds::register(world);
    collider::register(world);
    body::register(world);
    character::register(world);
    particle::register(world);
    spring::register(world);
    sway::register(world);
    #[cfg(feature = "plugin")]
    crate::bones::register(world);
    substep::register(world);
    stats::register(world);
    contact::register(world);
    packed::register(world);
    #[cfg(feature = "queries")]
    crate::spatial::register(world);
    #[cfg(feature = "reflect")]
    crate::reflect::register(world);
}

/// Advances the world by `dt` seconds, calling [`init`] first if need be.
///
/// A `dt` of zero changes nothing. Nor does a step that is refused: it logs once, and says why in
/// [`StepStats::refusal`]. In a world that is in no app, this also ages messages and change trackers, as an app's update would.
pub fn step(world: &mut World, dt: f32) {
    let start = Instant::now();
    init(world);
    messages::age(world);
    if dt == 0.0 {
        return;
    }
    match admit(world, dt) {
        Ok(time) => {
            *world.resource_mut() = time;
            *world.get_resource_or_init() = StepStats::default();
            world.run_schedule(StepSchedule);
            world.resource_mut::<StepStats>().total = start.elapsed();
        }
        Err(refusal) => {
            let earlier = world.get_resource_or_init::<StepStats>().refusal.replace(refusal);
            if earlier.as_ref().map(discriminant) != Some(discriminant(&refusal)) {
                tracing::warn!("Jostle is refusing to step: {refusal}");
            }
        }
    }
}

fn admit(world: &mut World, dt: f32) -> Result<StepTime, Refusal> {
    let (gravity, substeps) = (world.get_resource_or_init::<Gravity>().0, world.get_resource_or_init::<Substeps>().0);
    if !(MIN_STEP..=MAX_STEP).contains(&dt) {
        Err(Refusal::Dt(dt))
    } else if !(1..=MAX_SUBSTEPS).contains(&substeps) {
        Err(Refusal::Substeps(substeps))
    } else if !crate::fault::within(gravity, MAX_ACCELERATION) {
        Err(Refusal::Gravity(gravity))
    } else if !disabling::columns_are_readable(world) {
        Err(Refusal::SparseDisabling)
    } else {
        Ok(StepTime { dt, substeps, planar: world.contains_resource::<Planar>() })
    }
}
