//! Finds the spheres that a given sphere touches.
//!
//! Spheres are sorted into [`Columns`] that run along X, and by X within each, so that a search sweeps a few short
//! runs of them, eight at a time.

mod columns;
mod levels;
mod spheres;

pub(crate) use columns::{Columns, Entry, NEXT_ROW};
pub(crate) use levels::Levels;
pub(crate) use spheres::{CROWD, Hits, Sighting, Sphere, Spheres};
