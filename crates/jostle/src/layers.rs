//! Who collides with whom.

use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use jostle_core::Filter;

/// Two things collide if each one's `filters` holds one of the other's `memberships`. The default is a member of
/// bit 0 that collides with all. Particles, colliders and [`Bounds`](crate::Bounds) take it, and so do forces.
///
/// Particles that can meet no other particle skip the search for pairs, and cost about a tenth as much.
///
/// ```
/// # use jostle::prelude::*;
/// const WORLD: u32 = 1 << 0;
/// const SPARKS: u32 = 1 << 1;
/// let spark = Layers::new(SPARKS, WORLD);
/// assert!(spark.collides_with(Layers::default()) && !spark.collides_with(spark));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Layers {
    /// The layers that this belongs to, one bit each.
    pub memberships: u32,
    /// The layers that this collides with.
    pub filters: u32,
}

impl Default for Layers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

impl Layers {
    /// Collides with nothing, not even bounds.
    pub const NONE: Self = Self::new(0, 0);

    /// A member of `memberships` that collides with `filters`.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }

    /// Whether the two collide.
    pub fn collides_with(self, other: Self) -> bool {
        Self::filter(Some(&self)).meets(Self::filter(Some(&other)))
    }

    /// The solver's form of an entity's layers.
    #[inline]
    pub(crate) fn filter(layers: Option<&Self>) -> Filter {
        let Self { memberships, filters } = layers.copied().unwrap_or_default();
        Filter { memberships, filters }
    }
}
