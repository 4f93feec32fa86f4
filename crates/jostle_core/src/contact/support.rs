//! Lasting contact: one warm-started relaxation in each substep.

use super::Touch;
use crate::clock::Clock;
use crate::simd::*;

/// Share of an overlap that each substep turns into parting speed.
///
/// Higher makes piles stiffer, but from about 0.05 a wide pile excites itself and never rests.
const PUSH_OUT: f32 = 0.02;

/// Share of its load that a contact between particles forgets in each substep.
///
/// It lets locked-in stress relax. A pile settles where it balances [`PUSH_OUT`], so higher means more overlap,
/// and lower means a pile that rings for longer.
const LEAK: f32 = 0.01;

/// The most real speed that pushing out may give a contact, in radii a second.
///
/// It adds up along a row of overlapping particles, so higher makes crowded spawns burst. Lower slows a pile's
/// recovery from a hard landing.
const CREEP: f32 = 0.25;

/// Overlap, in radii, that is left to [`PUSH_OUT`]. Lower sends resting piles down the slower path that moves
/// particles; higher leaves them visibly sunk for longer.
const SLOP: f32 = 0.02;

/// Share of the overlap beyond [`SLOP`] that each substep removes by moving. Above one half it overshoots.
const SHIFT_SHARE: f32 = 0.2;

/// The fastest that moving parts one pair, in radii a second. Higher makes crowded spawns pop.
const SHIFT_SPEED: f32 = 20.0;

/// The parting speed that two particles aim for.
#[inline(always)]
pub(crate) fn soft_target<S: Simd>(touch: &Touch<S>, clock: Clock) -> Wide<S> {
    let pushed = max(touch.gap, touch.gap * PUSH_OUT) * -clock.rate - touch.load * LEAK;
    min(pushed, touch.size * CREEP)
}

/// The parting speed that a wall aims for: it lets the gap close, and no more.
#[inline(always)]
pub(crate) fn hard_target<S: Simd>(touch: &Touch<S>, clock: Clock) -> Wide<S> {
    positive(touch.gap) * -clock.rate
}

/// The load at which the contact parts at `target`, or zero if that would take a pull.
#[inline(always)]
pub(crate) fn load_for<S: Simd>(touch: &Touch<S>, target: Wide<S>) -> Wide<S> {
    positive(touch.load - touch.parting + target)
}

/// The whole impulse: `load` along the normal, and as much friction as it allows. Clamping the tangential part as
/// a vector needs no tangent basis.
#[inline(always)]
pub(crate) fn impulse<S: Simd>(touch: &Touch<S>, load: Wide<S>, friction: Wide<S>) -> Wide3<S> {
    let sticking = touch.held - touch.velocity + touch.normal * (touch.parting - touch.load);
    touch.normal * load + sticking.clamp_length(friction * load)
}

/// The overlap that neither [`SLOP`] nor the load explains, which is positive where there is some.
///
/// Pressed together, a contact gives by `load·h` at most. More than that came from spawning or from growing.
#[inline(always)]
pub(crate) fn excess_overlap<S: Simd>(touch: &Touch<S>, clock: Clock) -> Wide<S> {
    -touch.gap - (touch.size * SLOP + touch.load * clock.h)
}

/// How far to move a pair apart in this substep, given its excess overlap.
#[inline(always)]
pub(crate) fn shift<S: Simd>(touch: &Touch<S>, excess: Wide<S>, clock: Clock) -> Wide<S> {
    min(positive(excess) * SHIFT_SHARE, touch.size * (SHIFT_SPEED * clock.h))
}
