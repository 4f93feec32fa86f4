//! Entities that spawn particles.

use crate::random::Random;
use crate::stats::timed;
use crate::{Lifetime, Particle, Position, Radius, Serial, StepStats, StepSystems, Velocity, lifetime, schedule};
use bevy_ecs::prelude::*;
use glam::Vec3;
use std::sync::Arc;

type Attach = Arc<dyn Fn(&mut EntityWorldMut) + Send + Sync>;

/// Spawns particles at its entity's [`Position`]. They are not its children.
#[derive(Component, Clone)]
#[require(Position, Serial)]
pub struct Emitter {
    period: u32,
    radius: f32,
    velocity: Vec3,
    spread: Vec3,
    lifetime: Option<f32>,
    extras: Vec<Attach>,
    random: Random,
    steps: u64,
}

impl Emitter {
    /// Fires on its first step, and on every `n`th after. Zero never fires.
    pub fn every_frames(n: u32) -> Self {
        Self {
            period: n,
            radius: Radius::default().0,
            velocity: Vec3::ZERO,
            spread: Vec3::ZERO,
            lifetime: None,
            extras: Vec::new(),
            random: Random::default(),
            steps: 0,
        }
    }

    /// Sets the particles' radius, in metres.
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets the particles' velocity, in m/s.
    pub fn with_velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// Adds a uniform ± to each axis of the velocity, in m/s.
    pub fn with_spread(self, spread: Vec3) -> Self {
        Self { spread, ..self }
    }

    /// Gives the particles a [`Lifetime`], in seconds.
    pub fn with_lifetime(self, seconds: f32) -> Self {
        Self { lifetime: Some(seconds), ..self }
    }

    /// Chooses the sequence of random numbers.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { random: Random(seed), ..self }
    }

    /// Clones any components onto each particle.
    pub fn with(mut self, bundle: impl Bundle + Clone) -> Self {
        self.extras.push(Arc::new(move |particle| _ = particle.insert(bundle.clone())));
        self
    }
}

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, emit.in_set(StepSystems::Emit).after(lifetime::expire));
}

fn emit(mut emitters: Query<(&Serial, &Position, &mut Emitter)>, mut stats: ResMut<StepStats>, mut commands: Commands) {
    timed!("Emit", stats.times.emit, {
        let mut emitters: Vec<_> = emitters.iter_mut().collect();
        emitters.sort_by_key(|(serial, ..)| **serial);
        for (_, &position, mut emitter) in emitters {
            if emitter.steps.checked_rem(emitter.period.into()) == Some(0) {
                let velocity = Velocity(emitter.velocity + emitter.spread * emitter.random.in_cube());
                let (emitter, mut particle) = (emitter.clone(), commands.spawn(Particle));
                particle.queue(move |mut particle: EntityWorldMut| {
                    particle.insert((velocity, Radius(emitter.radius)));
                    if let Some(seconds) = emitter.lifetime {
                        particle.insert(Lifetime(seconds));
                    }
                    emitter.extras.iter().for_each(|attach| attach(&mut particle));
                    particle.insert(position);
                });
            }
            emitter.steps += 1;
        }
    });
}
