//! Entities that spawn particles.

mod births;
mod effect;
mod extras;
#[cfg(feature = "serde")]
mod file;
mod mount;
mod origin;
mod pace;
mod playback;
#[cfg(feature = "reflect")]
mod reflected;
mod source;
mod travel;
#[cfg(feature = "serde")]
mod v1;

#[cfg(feature = "plugin")]
pub(crate) use births::emit;
pub(crate) use births::register;
pub use effect::{Effect, EmitterShape, Timing};
pub(crate) use extras::Extras;
#[cfg(feature = "serde")]
pub use file::EffectError;
#[cfg(feature = "plugin")]
pub(crate) use mount::{Mount, Mounts, Movement, RigidVelocity};
pub use origin::EmittedBy;
#[cfg(feature = "plugin")]
pub(crate) use playback::FrameTimes;
#[cfg(feature = "serde")]
pub(crate) use v1::EmitterV1;

use crate::random::Random;
use crate::{Position, Rotation, Serial};
use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::Vec3;
use std::ops::Range;
use travel::Travel;

/// Spawns particles at its entity's [`Position`]. They are not its children.
///
/// It may be a particle itself, and leave a trail. Otherwise it moves when the game moves it, or by a
/// [`Velocity`](crate::Velocity) if it has one. Births are spread along the way, but not across a teleport.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// let fountain = Emitter::per_second(600.0)
///     .with_shape(EmitterShape::Cone { angle: 0.2, radius: 0.3 })
///     .with_speed_range(6.0..8.0)
///     .with_radius(0.05)
///     .with_lifetime(4.0)
///     .with(Restitution(0.4));
/// world.spawn((fountain, Position(Vec3::Y)));
/// ```
#[derive(Component, Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Position, Rotation, Serial)]
pub struct Emitter {
    /// Its settings, which may be changed while it runs.
    pub effect: Effect,
    /// While true it emits nothing, and its time stands still.
    pub paused: bool,
    #[entities]
    #[cfg_attr(feature = "reflect", reflect(default))]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) extras: Extras,
    progress: Progress,
}

/// How far an emitter has got.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Progress {
    steps: u64,
    /// The part of a particle that the rate has built up.
    owed: f64,
    random: Option<Random>,
    travel: Travel,
    /// The emitter that has got so far.
    #[cfg_attr(feature = "reflect", reflect(default))]
    #[cfg_attr(feature = "serde", serde(default))]
    owner: Serial,
}

impl From<Effect> for Emitter {
    fn from(effect: Effect) -> Self {
        Self { effect, ..Self::default() }
    }
}

impl Emitter {
    /// Fires on its first step, and on every `n`th after. Zero never fires.
    pub fn every_frames(n: u32) -> Self {
        Self::default().tuned(|effect| effect.timing = Timing::EveryFrames(n))
    }

    /// Emits `rate` particles a second, whatever the length of the steps.
    pub fn per_second(rate: f32) -> Self {
        Self::default().tuned(|effect| effect.timing = Timing::PerSecond(rate))
    }

    /// Emits `count` particles on its first step, and again after each [`restart`](Self::restart).
    pub fn burst(count: u32) -> Self {
        Self::default().tuned(|effect| effect.timing = Timing::Burst(count))
    }

    /// Makes the next step its first again, with fresh random numbers.
    pub fn restart(&mut self) {
        (self.progress.steps, self.progress.owed) = (0, 0.0);
    }

    /// The most particles that it gives in the next `seconds`, and the step of a sixtieth in which they end.
    #[cfg(feature = "serde")]
    pub(crate) fn births_within(&self, seconds: f32) -> u64 {
        let seconds = (seconds + 1.0 / 60.0).min(1.0);
        let count = match self.effect.timing {
            _ if self.paused || self.effect.flaw().is_some() => 0,
            Timing::EveryFrames(_) => (60.0 * seconds).ceil() as u32,
            Timing::PerSecond(rate) => (rate * seconds).ceil() as u32,
            Timing::Burst(count) => count * u32::from(self.progress.steps == 0),
        };
        count.min(self.effect.max_alive.unwrap_or(count)).into()
    }

    #[cfg(feature = "plugin")]
    pub(crate) fn travel(&mut self) -> &mut Travel {
        &mut self.progress.travel
    }

    fn tuned(mut self, change: impl FnOnce(&mut Effect)) -> Self {
        change(&mut self.effect);
        self
    }

    /// Sets where particles are born, and which way their speed sends them.
    pub fn with_shape(self, shape: EmitterShape) -> Self {
        self.tuned(|effect| effect.shape = shape)
    }

    /// Sets the speed out of the shape, in m/s.
    pub fn with_speed(self, speed: f32) -> Self {
        self.with_speed_range(speed..speed)
    }

    /// Gives each particle a speed out of the shape from a range, in m/s.
    pub fn with_speed_range(self, speeds: Range<f32>) -> Self {
        self.tuned(|effect| effect.speed = (speeds.start, speeds.end))
    }

    /// Adds a velocity to every particle, in m/s.
    pub fn with_velocity(self, velocity: Vec3) -> Self {
        self.tuned(|effect| effect.velocity = velocity)
    }

    /// Adds a uniform ± to each axis of the velocity, in m/s.
    pub fn with_spread(self, spread: Vec3) -> Self {
        self.tuned(|effect| effect.spread = spread)
    }

    /// Gives particles this share of the emitter's velocity, whatever moves it or its ancestors. Default 0.
    pub fn with_inherited_velocity(self, share: f32) -> Self {
        self.tuned(|effect| effect.inherit_velocity = share)
    }

    /// Sets the particles' radius, in metres.
    pub fn with_radius(self, radius: f32) -> Self {
        self.with_radius_range(radius..radius)
    }

    /// Gives each particle a radius from a range, in metres.
    pub fn with_radius_range(self, radii: Range<f32>) -> Self {
        self.tuned(|effect| effect.radius = (radii.start, radii.end))
    }

    /// Gives the particles a [`Lifetime`](crate::Lifetime), in seconds.
    pub fn with_lifetime(self, seconds: f32) -> Self {
        self.with_lifetime_range(seconds..seconds)
    }

    /// Gives each particle a [`Lifetime`](crate::Lifetime) from a range, in seconds.
    pub fn with_lifetime_range(self, seconds: Range<f32>) -> Self {
        self.tuned(|effect| effect.lifetime = Some((seconds.start, seconds.end)))
    }

    /// Skips births while this many of its particles are alive.
    pub fn with_max_alive(self, count: u32) -> Self {
        self.tuned(|effect| effect.max_alive = Some(count))
    }

    /// Chooses the random numbers. Without a seed, every emitter has its own, which are the same in every run.
    pub fn with_seed(self, seed: u64) -> Self {
        self.tuned(|effect| effect.seed = Some(seed))
    }

    /// Despawns the emitter's entity after its burst.
    pub fn despawn_when_done(self) -> Self {
        self.tuned(|effect| effect.despawn_when_done = true)
    }

    /// Clones any components onto each particle. They win over the emitter's settings, except for the position.
    ///
    /// A saved game keeps Jostle's own among them, and those that the game has
    /// [registered](crate::Snapshot#the-games-own-components). A scene file keeps those that are reflected.
    pub fn with(mut self, bundle: impl Bundle<Effect: NoBundleEffect> + Clone) -> Self {
        self.extras.add(bundle);
        self
    }
}
