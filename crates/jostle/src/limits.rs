//! The limits on counts, rates and sizes. They lie far beyond what games bring; past them, the offending entity is
//! left out or the step is refused, with a message that says why.

pub use jostle_core::limits::*;

/// The most threads that a step uses. A larger [`Threads`](crate::Threads) counts as this.
pub const MAX_THREADS: usize = 256;
