//! The limits on counts, rates and sizes. They lie far beyond what games bring; past them, the offending entity is
//! left out or the step is refused, with a message that says why.

pub use jostle_core::limits::*;

/// The most threads that a step uses. A larger [`Threads`](crate::Threads) counts as this.
pub const MAX_THREADS: usize = 256;

/// The most particles that an emitter gives in a second, or in a burst.
pub const MAX_BIRTHS: u32 = 4_000_000;

/// The most particles that the emitters in a saved game may give in the second after it is loaded, beyond the number of
/// entities in it.
pub const MAX_LOADED_BIRTHS: u64 = 1_000_000;

/// The largest number in a [`Force`](crate::Force), in that number's own unit.
pub const MAX_FORCE: f32 = 1e9;

/// The most particles in one [`SoftBody`](crate::SoftBody).
pub const MAX_SOFT_PARTICLES: usize = 1 << 21;

/// The most points in a [`Sway`](crate::Sway), and the most bones that jiggle or reach in one chain.
pub const MAX_SWAY_POINTS: u32 = 64;

/// The longest [`Sway::delay`](crate::Sway::delay), in seconds.
pub const MAX_SWAY_DELAY: f32 = 2.0;

/// The most ancestors that are followed. It only matters if parents form a loop.
pub(crate) const DEEPEST_HIERARCHY: usize = 256;
