//! Tells an emitter's motion from its teleports, so that births are spread along the one and not across the other.

use glam::Vec3;

/// A move is motion if it is at most this many times as long as the recent ones.
const SURGE: f32 = 3.0;

/// Or if it is at most this many of the particles' radii, as when the emitter starts from rest.
const NUDGE: f32 = 4.0;

/// What remains, after a step, of the memory of a long move. It bridges steps in which an animation did not move.
const FADING: f32 = 0.8;

/// What an emitter remembers of its path.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Travel {
    /// Where it was in the last step.
    last: Option<Vec3>,
    /// The move that brought it there, whether or not that was a teleport.
    moved: Vec3,
    /// The length of its recent motion in a step.
    pace: f32,
}

impl Travel {
    /// Whether the emitter is where it was in the last step.
    pub fn is_still_at(&self, position: Vec3) -> bool {
        self.last == Some(position)
    }

    /// Notes the emitter's place, and returns the motion that brought it there: zero for a teleport. `expected` is
    /// the move that its velocity accounts for.
    pub fn follow(&mut self, position: Vec3, expected: Vec3, radius: f32) -> Vec3 {
        let moved = self.last.replace(position).map_or(Vec3::ZERO, |last| position - last);
        let repeats = moved.distance(std::mem::replace(&mut self.moved, moved)) <= 0.5 * moved.length();
        let is_motion = repeats || moved.length() <= SURGE * self.pace.max(expected.length()) + NUDGE * radius;
        let motion = if is_motion { moved } else { Vec3::ZERO };
        self.pace = motion.length().max(FADING * self.pace);
        motion
    }
}
