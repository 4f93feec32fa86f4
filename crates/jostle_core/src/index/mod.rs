//! Finds the particles whose paths come near a given path.
//!
//! A particle's path over a stretch of time is a [`Tube`]. Tubes are sorted into [`Columns`] that run along X, and
//! by X within each, so that a search sweeps a few short runs of them, eight at a time.

mod columns;
mod levels;
mod tubes;

pub(crate) use columns::{Columns, Entry, NEXT_ROW};
pub(crate) use levels::Levels;
pub(crate) use tubes::{Hits, Probe, Tube, Tubes};
