//! The components of a particle.

use crate::Serial;
use crate::fault::{Fault, require, within};
use crate::limits::{MAX_ACCELERATION, MAX_COEFFICIENT, MAX_POSITION, MAX_SPEED, MAX_SPIN};
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};
use glam::{Mat3, Quat, Vec3};

/// Makes an entity a particle: a sphere that falls, and pushes other particles.
///
/// It also takes [`Mass`], [`Damping`], [`GravityScale`], [`Pinned`], [`AngularVelocity`],
/// [`Restitution`](crate::Restitution), [`Friction`](crate::Friction), [`RollingResistance`](crate::RollingResistance),
/// [`Layers`](crate::Layers), [`Sensor`](crate::Sensor), [`ReportContacts`](crate::ReportContacts),
/// [`Touching`](crate::Touching) and [`Lifetime`](crate::Lifetime). Any of its components may be written, inserted or
/// removed between steps. While one of its numbers is bad it is left out of the step, untouched.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Position, Velocity, Acceleration, Radius, Serial)]
pub struct Particle;

/// The centre in world space, in metres. Writing it places a particle, and gives it no speed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Position(pub Vec3);

impl Position {
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Fault> {
        require(within(self.0, MAX_POSITION), self, "finite, and within 1e12 m of the origin")
    }
}

/// The orientation in world space of a collider, an emitter, a force or a particle that spins.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Rotation(pub Quat);

impl Rotation {
    /// For a [`Planar`](crate::Planar) world: anticlockwise about Z, in radians.
    pub fn radians(angle: f32) -> Self {
        Self(Quat::from_xyzw(0.0, 0.0, libm::sinf(0.5 * angle), libm::cosf(0.5 * angle)))
    }

    /// As a matrix, if it is sound. It goes through plain numbers, since `Quat`'s own arithmetic varies by processor.
    pub(crate) fn check(&self) -> Result<Mat3, Fault> {
        let length = self.to_array().iter().map(|part| part * part).sum::<f32>().sqrt();
        require(length.is_normal(), self, "finite and not zero")?;
        Ok(Mat3::from_quat(Quat::from_array(self.to_array().map(|part| part / length))))
    }
}

/// The velocity in world space, in m/s.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Velocity(pub Vec3);

impl Velocity {
    #[inline]
    pub(crate) fn check(self) -> Result<Vec3, Fault> {
        require(within(self.0, MAX_SPEED), &self, "finite, and at most 1e9 m/s").map(|()| self.0)
    }
}

/// The axis of a spin in world space, times its rate in rad/s.
///
/// A particle that has it slides, spins and rolls as a solid sphere, and its [`Rotation`] follows. One without it
/// only slides, and costs less. A collider that has it turns about its [`Position`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
#[require(Rotation)]
pub struct AngularVelocity(pub Vec3);

impl AngularVelocity {
    /// For a [`Planar`](crate::Planar) world: anticlockwise about Z, in rad/s.
    pub const fn radians(rate: f32) -> Self {
        Self(Vec3::new(0.0, 0.0, rate))
    }

    /// The part of it that the world has, if it is sound.
    #[inline]
    pub(crate) fn check(self, planar: bool) -> Result<Vec3, Fault> {
        require(within(self.0, MAX_SPIN), &self, "finite, and at most 1e6 rad/s")?;
        Ok(if planar { Self::radians(self.z).0 } else { self.0 })
    }
}

/// An acceleration in m/s² that is added to gravity, and kept until the game changes it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Acceleration(pub Vec3);

impl Acceleration {
    /// With its share of gravity, if both are sound.
    #[inline]
    pub(crate) fn check(self, gravity: Vec3, scale: GravityScale) -> Result<Vec3, Fault> {
        require(within(self.0, MAX_ACCELERATION), &self, "finite, and at most 1e12 m/s²")?;
        require(within(gravity * scale.0, MAX_ACCELERATION), &scale, "finite, and give at most 1e12 m/s²")?;
        Ok(gravity * scale.0 + self.0)
    }
}

macro_rules! planar_constructor {
    ($($vector:ident),*) => {$(
        impl $vector {
            /// For a [`Planar`](crate::Planar) world.
            pub const fn xy(x: f32, y: f32) -> Self {
                Self(Vec3::new(x, y, 0.0))
            }
        }
    )*};
}
planar_constructor!(Position, Velocity, Acceleration);

/// The radius, in metres. Default 0.1. Zero is a point, which meets bounds and colliders but no other particle.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Radius(pub f32);

impl Default for Radius {
    fn default() -> Self {
        Self(0.1)
    }
}

/// The mass, in kilograms. Default 1. Without it, a particle weighs its volume of water, and a point 1 kg.
/// In a [`Planar`](crate::Planar) world it weighs 1,000 kg for each square metre.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Mass(pub f32);

impl Default for Mass {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Drag, per second: a coasting speed, and a spin, fall as `exp(−damping·t)`. Default 0.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Damping(pub f32);

impl Damping {
    #[inline]
    pub(crate) fn check(self) -> Result<f32, Fault> {
        require((0.0..=f32::MAX).contains(&self.0), &self, "finite and not negative")
            .map(|()| self.min(MAX_COEFFICIENT))
    }
}

/// A factor on [`Gravity`](crate::Gravity) for this particle, body or character. Default 1.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct GravityScale(pub f32);

impl Default for GravityScale {
    fn default() -> Self {
        Self(1.0)
    }
}

/// Forces and contacts do not move this particle or body. It still moves by its [`Velocity`], and pushes others.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pinned;
