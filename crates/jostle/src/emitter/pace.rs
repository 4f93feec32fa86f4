//! Tells an emitter's motion from its teleports, so that births are spread along the one and not across the other.

use glam::Vec3;

/// A move is motion if it is at most this many times as long as the recent ones.
const SURGE: f32 = 3.0;

/// Or if it is at most this many of the particles' radii, as when the emitter starts from rest.
const NUDGE: f32 = 4.0;

/// What remains, after each move, of the memory of a long one. It bridges steps in which an animation did not move.
const FADING: f32 = 0.8;

/// Returns whether a move is motion, and notes it in the `last` move, whether or not that was a teleport, and in the
/// `pace`, which is the length of the recent ones that were motion. Each is as long as it would be in one step.
/// `expected` is the move that a velocity accounts for.
pub(super) fn admits((last, pace): (&mut Vec3, &mut f32), moved: Vec3, expected: Vec3, radius: f32) -> bool {
    let repeats = moved.distance(std::mem::replace(last, moved)) <= 0.5 * moved.length();
    let is_motion = repeats || moved.length() <= SURGE * pace.max(expected.length()) + NUDGE * radius;
    *pace = (FADING * *pace).max(if is_motion { moved.length() } else { 0.0 });
    is_motion
}
