//! Tells an emitter's motion from its teleports, so that births are spread along the one and not across the other.

use glam::Vec3;

/// A move is motion if it is at most this many times as long as the recent ones.
const SURGE: f32 = 3.0;

/// Or if it is at most this many of the particles' radii, as when the emitter starts from rest.
const NUDGE: f32 = 4.0;

/// What remains, after each move, of the memory of a long one. It bridges steps in which an animation did not move.
const FADING: f32 = 0.8;

/// An emitter's recent moves, each as long as it would be in one step.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pace {
    /// The last one, whether or not that was a teleport.
    moved: Vec3,
    /// The length of those that were motion.
    length: f32,
}

impl Pace {
    /// Notes a move, and returns whether it is motion. `expected` is the move that a velocity accounts for.
    pub fn admits(&mut self, moved: Vec3, expected: Vec3, radius: f32) -> bool {
        let repeats = moved.distance(std::mem::replace(&mut self.moved, moved)) <= 0.5 * moved.length();
        let is_motion = repeats || moved.length() <= SURGE * self.length.max(expected.length()) + NUDGE * radius;
        self.length = (FADING * self.length).max(if is_motion { moved.length() } else { 0.0 });
        is_motion
    }
}
