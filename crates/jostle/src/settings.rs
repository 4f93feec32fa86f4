//! The resources that say how the whole world is simulated.

use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};
use glam::Vec3;

/// The acceleration of every particle, in m/s², times its [`GravityScale`](crate::GravityScale).
/// Default (0, −9.81, 0).
#[derive(Resource, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Gravity(pub Vec3);

impl Default for Gravity {
    fn default() -> Self {
        Self::xy(0.0, -9.81)
    }
}

impl Gravity {
    /// For a [`Planar`] world.
    pub const fn xy(x: f32, y: f32) -> Self {
        Self(Vec3::new(x, y, 0.0))
    }
}

/// How many substeps each step takes, from 1 to [`MAX_SUBSTEPS`](crate::limits::MAX_SUBSTEPS). Default 8.
///
/// Time grows in proportion, and overlap under load falls with the square.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Substeps(pub u32);

impl Default for Substeps {
    fn default() -> Self {
        Self(8)
    }
}

/// Whether particles that have been at rest for half a second may sleep, which makes them cost almost nothing.
/// Default true.
///
/// They wake when anything about them changes, and when something moves, appears or goes beside them.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AllowSleep(pub bool);

impl Default for AllowSleep {
    fn default() -> Self {
        Self(true)
    }
}

/// While this resource is present, the world is 2D: Z is kept and ignored, and the default mass goes by area.
///
/// No setting states a length, so pixels serve as well as metres, given a [`Gravity`] in pixels.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Planar;

/// One for each axis that the world has, and zero for any that it ignores.
pub(crate) const fn axes(planar: bool) -> Vec3 {
    Vec3::new(1.0, 1.0, if planar { 0.0 } else { 1.0 })
}
