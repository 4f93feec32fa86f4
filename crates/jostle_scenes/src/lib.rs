//! Scenes and quality metrics that know nothing about any engine, and Jostle's adapter for them.
//!
//! Each scene is written once, and serves the tests, the benchmarks, the examples and the comparison with other
//! engines.

#[cfg(feature = "jostle")]
mod adapter;
mod awkward;
#[cfg(feature = "jostle")]
mod busy;
mod entrant;
#[cfg(feature = "jostle")]
mod horde;
mod level;
mod metrics;
#[cfg(feature = "saves")]
mod saves;
mod scene;
mod trial;
#[cfg(feature = "jostle")]
pub mod validation;

#[cfg(feature = "jostle")]
pub use adapter::{Jostle, spawn_balls, spawn_scene};
pub use awkward::Awkward;
#[cfg(feature = "jostle")]
pub use busy::{BUSY_HASH, busy_hash, furnish, hash};
pub use entrant::Entrant;
#[cfg(feature = "jostle")]
pub use horde::Horde;
pub use level::Level;
pub use metrics::Quality;
#[cfg(feature = "saves")]
pub use saves::{SAVED_MOMENTS, load_and_play, saved_game};
pub use scene::{Ball, DT, Kind, Paddle, Random, Scene};
pub use trial::{Engine, Figures, main, play};
