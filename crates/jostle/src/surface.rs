//! How particles, bounds and colliders bounce and grip.

use crate::fault::{Fault, require};
use crate::limits::MAX_COEFFICIENT;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};
use jostle_core::Surface;

/// The share of the approach speed that a bounce returns. Default 0; more than 1 counts as 1.
///
/// A contact uses the larger of its two. A bounce that would rise less than a fiftieth of the radius against
/// gravity does not happen, so bouncy piles come to rest.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Restitution(pub f32);

/// Coulomb's coefficient of friction. Default 0.5. A contact uses the geometric mean of its two.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Friction(pub f32);

impl Default for Friction {
    fn default() -> Self {
        Self(0.5)
    }
}

/// Resists rolling, with a torque of at most this times the load and the smaller radius. Default 0.
///
/// A contact uses the larger of its two, where a particle's counts only if it spins. A ball stays on a slope whose
/// tangent is below it. From 0.05 to 0.2 makes round grains heap up as rough ones do.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct RollingResistance(pub f32);

/// The solver's form of an entity's surface, if its numbers are sound.
#[inline]
pub(crate) fn check(
    restitution: Option<&Restitution>,
    friction: Option<&Friction>,
    resistance: Option<&RollingResistance>,
) -> Result<Surface, Fault> {
    let (restitution, friction) = (restitution.copied().unwrap_or_default(), friction.copied().unwrap_or_default());
    require((0.0..=f32::MAX).contains(&restitution.0), &restitution, "finite and not negative")?;
    require((0.0..=f32::MAX).contains(&friction.0), &friction, "finite and not negative")?;
    let resistance = resistance.copied().unwrap_or_default();
    require((0.0..=f32::MAX).contains(&resistance.0), &resistance, "finite and not negative")?;
    Ok(Surface {
        restitution: restitution.min(1.0),
        friction: friction.min(MAX_COEFFICIENT),
        resistance: resistance.min(MAX_COEFFICIENT),
    })
}
