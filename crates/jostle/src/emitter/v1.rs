//! An emitter as version 1 of the snapshot bytes holds it.

use super::{Effect, Emitter, Progress, Travel};
use crate::Serial;
use crate::random::Random;
use glam::Vec3;

#[derive(serde::Deserialize)]
pub(crate) struct EmitterV1 {
    effect: Effect,
    paused: bool,
    steps: u64,
    owed: f64,
    random: Option<Random>,
    last: Option<Vec3>,
    moved: Vec3,
    pace: f32,
}

impl EmitterV1 {
    /// As it is now, on the entity with a serial.
    pub fn migrate(self, owner: Serial) -> Emitter {
        let Self { effect, paused, steps, owed, random, last, moved, pace } = self;
        let mut travel = Travel::default();
        (travel.last, travel.moved, travel.pace) = (last, moved, pace);
        Emitter { effect, paused, progress: Progress { steps, owed, random, travel, owner }, ..Emitter::default() }
    }
}
