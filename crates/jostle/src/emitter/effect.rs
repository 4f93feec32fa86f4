//! What an emitter does: the part of it that an effect file holds.

use crate::limits::{MAX_BIRTHS, MAX_POSITION, MAX_RADIUS, MAX_SPEED};
use crate::prelude::*;
use std::ops::RangeInclusive;

/// The settings of an [`Emitter`]. Directions and shapes turn with its entity's [`Rotation`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Effect {
    /// When particles are born.
    pub timing: Timing,
    /// Where they are born, and which way `speed` sends them.
    pub shape: EmitterShape,
    /// The least and the most speed out of the shape, in m/s.
    pub speed: (f32, f32),
    /// Added to every particle's velocity, in m/s.
    pub velocity: Vec3,
    /// A uniform ± on each axis of the velocity, in m/s.
    pub spread: Vec3,
    /// The share of the emitter's own velocity that particles get.
    pub inherit_velocity: f32,
    /// The least and the most radius, in metres.
    pub radius: (f32, f32),
    /// The least and the most [`Lifetime`], in seconds.
    pub lifetime: Option<(f32, f32)>,
    /// While this many of its particles are alive, births are skipped.
    pub max_alive: Option<u32>,
    /// Chooses the random numbers. Without it, every emitter has its own.
    pub seed: Option<u64>,
    /// Whether the emitter's entity is despawned after a burst.
    pub despawn_when_done: bool,
    /// The particles' [`Restitution`].
    pub restitution: Option<f32>,
    /// The particles' [`Friction`].
    pub friction: Option<f32>,
    /// The particles' [`Damping`].
    pub damping: Option<f32>,
    /// The particles' [`GravityScale`].
    pub gravity_scale: Option<f32>,
    /// The particles' [`Mass`].
    pub mass: Option<f32>,
    /// The particles' [`Acceleration`].
    pub acceleration: Option<Vec3>,
    /// The particles' [`AngularVelocity`], which lets them spin.
    pub angular_velocity: Option<Vec3>,
    /// The particles' [`RollingResistance`].
    pub rolling_resistance: Option<f32>,
    /// The particles' [`Layers`].
    pub layers: Option<Layers>,
    /// Whether the particles are [`Pinned`].
    pub pinned: bool,
    /// Whether the particles have [`ReportContacts`].
    pub report_contacts: bool,
    /// Whether each particle is a [`Sensor`].
    pub sensor: bool,
}

/// When an emitter's particles are born.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Timing {
    /// One on its first step, and on every so many after. Zero is never.
    EveryFrames(u32),
    /// So many a second, each at its own moment within the step.
    PerSecond(f32),
    /// So many at once, on its first step.
    Burst(u32),
}

/// Where an emitter's particles are born, and their direction. Lengths are in metres.
///
/// In a [`Planar`] world, a sphere is a circle, a cuboid a rectangle, a disc a line along X and a cone a fan.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum EmitterShape {
    /// At the centre, in any direction.
    Point,
    /// Anywhere within this radius, away from the centre.
    Sphere(f32),
    /// Anywhere in a box of these full lengths, along +Y.
    Cuboid(Vec3),
    /// Anywhere on a level disc of this radius, along +Y.
    Disc(f32),
    /// Anywhere on a level disc, in a direction near +Y.
    Cone {
        /// The most that a direction differs from +Y, in radians.
        angle: f32,
        /// Of the disc.
        radius: f32,
    },
}

impl Default for Effect {
    fn default() -> Self {
        Self {
            timing: Timing::PerSecond(10.0),
            shape: EmitterShape::Point,
            speed: (0.0, 0.0),
            velocity: Vec3::ZERO,
            spread: Vec3::ZERO,
            inherit_velocity: 0.0,
            radius: (Radius::default().0, Radius::default().0),
            lifetime: None,
            max_alive: None,
            seed: None,
            despawn_when_done: false,
            restitution: None,
            friction: None,
            damping: None,
            gravity_scale: None,
            mass: None,
            acceleration: None,
            angular_velocity: None,
            rolling_resistance: None,
            layers: None,
            pinned: false,
            report_contacts: false,
            sensor: false,
        }
    }
}

impl Effect {
    /// The first field whose numbers are bad, and what they must be.
    pub(super) fn flaw(&self) -> Option<(&'static str, &'static str)> {
        let span = |(low, high): (f32, f32), allowed: RangeInclusive<f32>| {
            low <= high && allowed.contains(&low) && allowed.contains(&high)
        };
        let length = |length: f32| (0.0..=MAX_POSITION).contains(&length);
        let speed = |velocity: Vec3| crate::fault::within(velocity, 0.1 * MAX_SPEED);
        let amount = |amount: Option<f32>| amount.is_none_or(|amount| (0.0..=f32::MAX).contains(&amount));
        let timing = match self.timing {
            Timing::EveryFrames(_) => true,
            Timing::PerSecond(rate) => (0.0..=MAX_BIRTHS as f32).contains(&rate),
            Timing::Burst(count) => count <= MAX_BIRTHS,
        };
        let shape = match self.shape {
            EmitterShape::Point => true,
            EmitterShape::Sphere(radius) | EmitterShape::Disc(radius) => length(radius),
            EmitterShape::Cuboid(size) => size.to_array().into_iter().all(length),
            EmitterShape::Cone { angle, radius } => (0.0..=std::f32::consts::PI).contains(&angle) && length(radius),
        };
        const AMOUNT: &str = "finite and not negative";
        const SPEED: &str = "finite, and at most 1e8 m/s";
        let rules = [
            (timing, "timing", "from 0 to 4,000,000 particles in a second or a burst"),
            (shape, "shape", "of finite lengths that are not negative, with any angle from 0 to π radians"),
            (
                span(self.speed, -0.1 * MAX_SPEED..=0.1 * MAX_SPEED),
                "speed",
                "the least and then the most, up to 1e8 m/s",
            ),
            (speed(self.velocity), "velocity", SPEED),
            (speed(self.spread), "spread", SPEED),
            (self.inherit_velocity.is_finite(), "inherit_velocity", "finite"),
            (span(self.radius, 0.0..=MAX_RADIUS), "radius", "the least and then the most, from 0 to 1e8 m"),
            (
                self.lifetime.is_none_or(|it| span(it, 0.0..=f32::INFINITY)),
                "lifetime",
                "the least and then the most, not negative",
            ),
            (amount(self.restitution), "restitution", AMOUNT),
            (amount(self.friction), "friction", AMOUNT),
            (amount(self.damping), "damping", AMOUNT),
            (amount(self.gravity_scale.map(f32::abs)), "gravity_scale", "finite"),
            (amount(self.mass) && self.mass != Some(0.0), "mass", "finite and above zero"),
            (self.acceleration.is_none_or(Vec3::is_finite), "acceleration", "finite"),
            (self.angular_velocity.is_none_or(Vec3::is_finite), "angular_velocity", "finite"),
            (amount(self.rolling_resistance), "rolling_resistance", AMOUNT),
        ];
        rules.into_iter().find(|&(sound, ..)| !sound).map(|(_, field, rule)| (field, rule))
    }
}
