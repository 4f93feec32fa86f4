//! Impacts: when two things touch within a substep, and how they leave.

use super::{Blend, Touch};
use crate::clock::Clock;
use crate::simd::*;

/// A bounce that would rise less than this many radii does not happen.
///
/// Lower keeps bouncy piles rattling for longer; higher visibly cuts a ball's last bounces.
const LOWEST_BOUNCE: f32 = 0.02;

/// An approach that covers this share of the two radii in a substep is timed exactly, even with no bounce.
///
/// Slower ones are stopped at the tangent plane, which can deflect a near miss by at most this share. Lower sends
/// more contacts down the slower path.
const TIMED_APPROACH: f32 = 0.1;

/// A pair that covers this share of its two radii in a substep is left to the sweep, which takes impacts in the
/// order of time. Higher lets a bounce in a batch carry a particle past the centre of one that it is pressed
/// against; lower sweeps more.
const SWEPT_TRAVEL: f32 = 0.3;

/// A pair that was already this many radii deep before its last substep does not bounce, and builds up a load instead.
///
/// Higher lets a heavy particle sink further into a light one that rattles in front of it. Lower takes energy from a
/// gas, some of whose impacts are listed late.
const DEEPEST_BOUNCE: f32 = 0.3;

/// After this many impacts in one substep, a particle forfeits the rest of its travel and keeps its velocity.
/// It bounds the work; lower makes a bullet stall sooner in a crowd.
pub(crate) const MOST_IMPACTS: u32 = 8;

/// The slowest approach that bounces: what the pull gives in two substeps, and over [`LOWEST_BOUNCE`].
/// It is zero without gravity, so a gas keeps its energy.
#[inline(always)]
pub(crate) fn bounce_speed<S: Simd>(blend: &Blend<S>, clock: Clock) -> Wide<S> {
    blend.pull * (2.0 * clock.h) + (blend.pull * blend.size * (2.0 * LOWEST_BOUNCE)).sqrt()
}

/// The slowest approach that counts as an impact between things whose centres touch at `reach`.
#[inline(always)]
pub(crate) fn threshold<S: Simd>(blend: &Blend<S>, reach: Wide<S>, clock: Clock) -> Wide<S> {
    let timed = reach * (TIMED_APPROACH * clock.rate);
    blend.restitution.simd_gt(0.0).select(min(bounce_speed(blend, clock), timed), timed)
}

/// Where a contact is struck in this substep. A loaded contact needs more, since the warm start of the contacts
/// around it can make it seem to approach by as much as it carries.
#[inline(always)]
pub(crate) fn is_struck<S: Simd>(touch: &Touch<S>, threshold: Wide<S>, clock: Clock) -> Mask<S> {
    touch.closes(clock.h) & (touch.parting + touch.load + threshold).simd_lt(0.0)
}

/// Narrows `struck` to the contacts that also approach without the warm start, at the relative velocity `unaided`,
/// and lets only that much bounce. The rest is a guess that other contacts are about to take back, and reflecting
/// it would keep a wedged particle rattling for ever.
#[inline(always)]
pub(crate) fn confirm<S: Simd>(
    struck: Mask<S>,
    touch: &Touch<S>,
    unaided: Wide3<S>,
    threshold: Wide<S>,
    blend: &mut Blend<S>,
    clock: Clock,
) -> Mask<S> {
    let parting = unaided.dot(touch.normal);
    let sunk = positive(-touch.gap - touch.size * DEEPEST_BOUNCE) * clock.rate;
    let confirmed = struck & (parting + threshold + sunk).simd_lt(0.0);
    blend.restitution *= only(confirmed, min(parting / touch.parting, splat(parting.simd, 1.0)));
    confirmed
}

/// Where a relative velocity is so high that only the sweep may handle it.
#[inline(always)]
pub(crate) fn needs_sweep<S: Simd>(velocity: Wide3<S>, reach: Wide<S>, clock: Clock) -> Mask<S> {
    let limit = reach * (SWEPT_TRAVEL * clock.rate);
    velocity.length_squared().simd_gt(limit * limit)
}

/// When two spheres that are `apart` and approach at `velocity` come within `reach`: zero if they already are, and
/// infinity if they never do.
#[inline(always)]
pub(crate) fn time_of_touch<S: Simd>(apart: Wide3<S>, velocity: Wide3<S>, reach: Wide<S>) -> Wide<S> {
    // Going by the closest point avoids the cancellation in b² − 4ac when a small thing comes from afar.
    let slowness = 1.0 / (velocity.length_squared() + TINY);
    let closest = -apart.dot(velocity) * slowness;
    let depth = reach * reach - (apart + velocity * closest).length_squared();
    let time = positive(closest - (positive(depth) * slowness).sqrt());
    (closest.simd_gt(0.0) & depth.simd_gt(0.0)).select(time, splat(reach.simd, f32::INFINITY))
}

/// The change of relative velocity in an impact at `time` into the substep. `pull` is the relative acceleration,
/// and `sliding` is as in [`Touch`].
///
/// The caller moves the pair by `−change·time`, so that it ends the substep where the true path would.
#[inline(always)]
pub(crate) fn rebound<S: Simd>(
    normal: Wide3<S>,
    (velocity, sliding): (Wide3<S>, Wide3<S>),
    pull: Wide3<S>,
    time: Wide<S>,
    blend: &Blend<S>,
    clock: Clock,
) -> Wide3<S> {
    let parting = velocity.dot(normal);
    let approach = positive(-parting);
    // Semi-implicit Euler's velocity is the true one at the middle of the substep. Reflecting the true one at the
    // moment of touch is what keeps an elastic ball from climbing.
    let gained = pull.dot(normal) * (0.5 * clock.h - time);
    let bounce = positive(blend.restitution * (approach + gained) + gained);
    let bounces = blend.restitution.simd_gt(0.0) & approach.simd_gt(bounce_speed(blend, clock));
    let push = approach + only(bounces, bounce);
    normal * push + (normal * sliding.dot(normal) - sliding).clamp_length(blend.friction * push)
}
