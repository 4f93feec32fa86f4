//! The components of a particle.

use super::{depart, reread};
use crate::Serial;
use bevy_ecs::prelude::*;
use derive_more::{Deref, DerefMut};
use glam::Vec3;

/// Makes an entity a particle: a sphere that falls, and pushes other particles.
///
/// It also takes [`Mass`], [`Damping`], [`GravityScale`], [`Pinned`], [`Restitution`](crate::Restitution),
/// [`Friction`](crate::Friction) and [`Lifetime`](crate::Lifetime). Any of its components may be written, inserted
/// or removed between steps. While one of its numbers is bad it is left out of the step, untouched.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_add = reread, on_remove = depart)]
#[require(Position, Velocity, Acceleration, Radius, Serial)]
pub struct Particle;

/// The centre in world space, in metres. Writing it places a particle, and gives it no speed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[component(summary_tick)]
pub struct Position(pub Vec3);

/// The velocity in world space, in m/s.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[component(summary_tick)]
pub struct Velocity(pub Vec3);

/// An acceleration in m/s² that is added to gravity, and kept until the game changes it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[component(summary_tick)]
pub struct Acceleration(pub Vec3);

/// The radius, in metres. Default 0.1. Zero is a point, which meets walls but no other particle.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[component(summary_tick)]
pub struct Radius(pub f32);

impl Default for Radius {
    fn default() -> Self {
        Self(0.1)
    }
}

/// The mass, in kilograms. Default 1. Without it, a particle weighs its volume of water, and a point 1 kg.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[component(summary_tick, on_remove = reread)]
pub struct Mass(pub f32);

impl Default for Mass {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Drag, per second: a coasting speed falls as `exp(−damping·t)`. Default 0.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[component(summary_tick, on_remove = reread)]
pub struct Damping(pub f32);

/// A factor on [`Gravity`](crate::Gravity) for this particle. Default 1.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[component(summary_tick, on_remove = reread)]
pub struct GravityScale(pub f32);

impl Default for GravityScale {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Forces and contacts do not move this particle. It still moves by its [`Velocity`], and pushes others.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_add = reread, on_remove = reread)]
pub struct Pinned;
