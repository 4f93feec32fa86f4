//! Secondary motion: chains that sway behind what carries them, and cages that bend meshes with those.

mod cage;
mod chain;
mod mount;
mod swing;

pub use cage::{Cage, CageBinding, CageError};
pub use chain::SwayChain;
pub(crate) use mount::{Mount, Mounts};
pub use swing::SwaySystems;
pub(crate) use swing::register;
#[cfg(feature = "plugin")]
pub(crate) use swing::{Beat, Chains, Framed, advance};

use crate::fault::{Fault, require, within};
use crate::limits::{MAX_EXTENT, MAX_FORCE, MAX_SPEED, MAX_SWAY_DELAY, MAX_SWAY_POINTS};
use crate::prelude::*;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use jostle_core::Temper;
use std::f32::consts::TAU;

/// A chain of points that sways behind its entity, for grass, hair, tails and puddings. Read it in [`SwayChain`], or
/// bend a mesh with it through a [`Cage`].
///
/// Its root is where the entity's `Transform` or [`Position`] and those of its ancestors put it. Each point is on a
/// spring to its rest place, and is jolted when that changes its speed or turns. [`Force`]s act on it. In an app it
/// moves in every frame, and in a bare world in every step; the motion is the same at any rate.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// world.spawn((Sway::Y.with_length(0.6).with_spring(2.0, 0.3).keeping_length(), Position(Vec3::X)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(SwayChain, Serial)]
pub struct Sway {
    /// From the root to the tip at rest, along the entity's own axes, in metres. Default 1 m along Y.
    pub tip: Vec3,
    /// How many points there are after the root. Default 8. Changing it starts the chain afresh.
    pub points: u32,
    /// Of each point's spring, in hertz. Default 3. Lower swings further and slower.
    pub frequency: f32,
    /// Zero swings for ever, and from 1 it does not overshoot. Default 0.2.
    pub damping_ratio: f32,
    /// The seconds after which the entity's motion reaches the tip. Default 0.08. Higher sends waves along it.
    pub delay: f32,
    /// How much the entity's motion counts. Default 1, and zero ignores it.
    pub influence: f32,
    /// Factors on the stiffness at the root and at the tip. Default 1 and 1. A stiffer root makes it curve.
    pub stiffness: [f32; 2],
    /// How much motion and forces count at the root and at the tip. Default 0 and 1.
    pub sensitivity: [f32; 2],
    /// The share of [`Gravity`] that it feels. Default 0, since a rest shape has usually sagged already.
    pub gravity_scale: f32,
    /// The velocity that it starts with where its sensitivity is 1, along the entity's own axes, in m/s.
    pub velocity: Vec3,
    /// Whether the points keep their distances, so that it bends and does not stretch. Default false.
    pub keeps_length: bool,
    /// If there is one, the points stay this many metres out of the colliders that the entity's [`Layers`] meet.
    pub radius: Option<f32>,
}

impl Default for Sway {
    fn default() -> Self {
        Self::Y
    }
}

impl Sway {
    /// One metre along X.
    pub const X: Self = Self::along(Vec3::X);
    /// One metre along Y.
    pub const Y: Self = Self::along(Vec3::Y);
    /// One metre along Z.
    pub const Z: Self = Self::along(Vec3::Z);
    /// One metre against X.
    pub const NEG_X: Self = Self::along(Vec3::NEG_X);
    /// One metre against Y.
    pub const NEG_Y: Self = Self::along(Vec3::NEG_Y);
    /// One metre against Z.
    pub const NEG_Z: Self = Self::along(Vec3::NEG_Z);

    /// A chain from the entity to a `tip` along its own axes, in metres.
    pub const fn along(tip: Vec3) -> Self {
        Self {
            tip,
            points: 8,
            frequency: 3.0,
            damping_ratio: 0.2,
            delay: 0.08,
            influence: 1.0,
            stiffness: [1.0; 2],
            sensitivity: [0.0, 1.0],
            gravity_scale: 0.0,
            velocity: Vec3::ZERO,
            keeps_length: false,
            radius: None,
        }
    }

    /// Sets its length, in metres.
    pub fn with_length(self, length: f32) -> Self {
        Self { tip: self.tip.normalize_or_zero() * length, ..self }
    }

    /// Sets its [`frequency`](Self::frequency) and its [`damping_ratio`](Self::damping_ratio).
    pub const fn with_spring(self, frequency: f32, damping_ratio: f32) -> Self {
        Self { frequency, damping_ratio, ..self }
    }

    /// Sets its [`delay`](Self::delay).
    pub const fn with_delay(self, delay: f32) -> Self {
        Self { delay, ..self }
    }

    /// Has it [keep its length](Self::keeps_length).
    pub const fn keeping_length(self) -> Self {
        Self { keeps_length: true, ..self }
    }

    /// Keeps its points this many metres out of colliders.
    pub const fn avoiding_colliders(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// The solver's form of it, if its numbers are sound.
    #[inline]
    pub(crate) fn temper(&self, gravity: Vec3, layers: Option<&Layers>) -> Result<Temper, Fault> {
        macro_rules! require {
            ($field:ident, $sound:expr, $rule:literal) => {
                require($sound, &format_args!("{} of {:?}", stringify!($field), self.$field), $rule)?
            };
        }
        let (factor, stiff) = (|it: &f32| (0.0..=1e3).contains(it), |it: &f32| (1e-3..=1e3).contains(it));
        require!(tip, within(self.tip, MAX_EXTENT) && self.tip != Vec3::ZERO, "finite, and not zero");
        require!(points, (1..=MAX_SWAY_POINTS).contains(&self.points), "from 1 to 64");
        require!(frequency, stiff(&self.frequency), "from 0.001 to 1,000 Hz");
        require!(damping_ratio, factor(&self.damping_ratio), "from 0 to 1,000");
        require!(delay, (0.0..=MAX_SWAY_DELAY).contains(&self.delay), "from 0 to 2 s");
        require!(influence, factor(&self.influence.abs()), "from −1,000 to 1,000");
        require!(stiffness, self.stiffness.iter().all(stiff), "from 0.001 to 1,000");
        require!(sensitivity, self.sensitivity.iter().all(factor), "from 0 to 1,000");
        require!(gravity_scale, self.gravity_scale.abs() <= MAX_FORCE, "finite, and at most 1e9");
        require!(velocity, within(self.velocity, MAX_SPEED), "finite, and at most 1e9 m/s");
        require!(radius, self.radius.is_none_or(|it| it > 0.0 && it <= MAX_EXTENT), "above 0, and at most 1e8 m");
        Ok(Temper {
            stiffness: self.stiffness.map(|factor| factor * (TAU * self.frequency) * (TAU * self.frequency)),
            damping: self.damping_ratio,
            sensitivity: self.sensitivity,
            influence: self.influence,
            delay: self.delay,
            pull: gravity * self.gravity_scale,
            keeps_length: self.keeps_length,
            radius: self.radius,
            filter: Layers::filter(layers),
        })
    }
}
