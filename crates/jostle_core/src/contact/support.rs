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

/// The fastest that it moves a particle, in radii a second. Higher makes crowded spawns pop.
pub(crate) const SHIFT_SPEED: f32 = 20.0;

/// A contact is heavily loaded when it carries this many times its own particles' weight.
///
/// What it carries then swings so slowly that [`PUSH_OUT`], which lags behind, would pump it. Higher lets a heavy
/// ball bob on a light one for ever; lower lets ordinary piles sink further.
const HEAVY_LOAD: f32 = 24.0;

/// The leak of the load beyond [`HEAVY_LOAD`]. Being above [`PUSH_OUT`] is what makes it damp.
const HEAVY_LEAK: f32 = 0.03;

/// The deepest that any load makes a contact settle, in radii. Under more load than that takes, a contact stops
/// leaking and pushing out.
const MOST_GIVE: f32 = 0.4;

/// How much more readily such a contact gives up load than it takes it on, which is then its only damping.
const HYSTERESIS: f32 = 0.6;

/// The most overlap, in radii, that is put down to load. A loaded contact that is deeper is being crushed.
pub(crate) const CRUSH_DEPTH: f32 = 0.6;

/// The slowest crushing that the sweep is called for, in radii a substep, without a load and with one.
///
/// A lower first would call it for crowded spawns. A lower second would call it for ever under a weight that the
/// contact cannot carry, which is better left to sink.
const CRUSH_PACE: [f32; 2] = [0.02, 0.002];

/// [`PUSH_OUT`], [`CREEP`] and [`LEAK`] for a weightless crowd whose velocities a game replaces in every step.
///
/// That damps every swing and discards any speed that pushing leaves, so contacts can be far stiffer. They have to
/// be, since such a crowd presses much harder than gravity.
const STEERED: Temper = Temper { push_out: 0.06, creep: 4.0, leak: 0.003, spared: f32::INFINITY };

/// How contacts give in one step.
#[derive(Clone, Copy)]
pub(crate) struct Temper {
    push_out: f32,
    creep: f32,
    leak: f32,
    /// What [`HEAVY_LEAK`] spares of a load, for the part of it that is not heavy.
    spared: f32,
}

impl Temper {
    pub fn new(typical_pull: f32, steered: bool, clock: Clock) -> Self {
        let spared = HEAVY_LOAD * typical_pull * clock.h * (HEAVY_LEAK - LEAK);
        if steered && spared.is_infinite() {
            STEERED
        } else {
            Self { push_out: PUSH_OUT, creep: CREEP, leak: LEAK, spared }
        }
    }
}

/// The parting speed that two particles aim for.
#[inline(always)]
pub(crate) fn soft_target<S: Simd>(touch: &Touch<S>, temper: Temper, clock: Clock) -> Wide<S> {
    let leak = max(touch.load * temper.leak, touch.load * HEAVY_LEAK - temper.spared);
    let giving = min(max(touch.gap, touch.gap * temper.push_out) * -clock.rate - leak, touch.size * temper.creep);
    let rigid = positive(touch.gap) * -clock.rate - positive(touch.parting) * HYSTERESIS;
    leak.simd_lt(touch.size * (MOST_GIVE * temper.push_out * clock.rate)).select(giving, rigid)
}

/// The load at which the contact parts at `target`, or zero if that would take a pull.
#[inline(always)]
pub(crate) fn load_for<S: Simd>(touch: &Touch<S>, target: Wide<S>) -> Wide<S> {
    positive(touch.load - touch.parting + target)
}

/// The tangential impulse that would stop all sliding.
#[inline(always)]
pub(crate) fn sticking<S: Simd>(touch: &Touch<S>) -> Wide3<S> {
    touch.held - touch.sliding + touch.normal * (touch.sliding.dot(touch.normal) - touch.load)
}

/// The whole impulse: `load` along the normal, and as much of `sticking` as friction allows. Clamping that as a
/// vector needs no tangent basis.
#[inline(always)]
pub(crate) fn impulse<S: Simd>(normal: Wide3<S>, load: Wide<S>, sticking: Wide3<S>, friction: Wide<S>) -> Wide3<S> {
    normal * load + sticking.clamp_length(friction * load)
}

/// The overlap that neither [`SLOP`] nor the load explains, which is positive where there is some.
///
/// A contact settles where its leak and its push-out balance. More than that came from spawning or from growing.
#[inline(always)]
pub(crate) fn excess_overlap<S: Simd>(touch: &Touch<S>, clock: Clock) -> Wide<S> {
    let give = touch.load * (HEAVY_LEAK / PUSH_OUT * clock.h);
    -touch.gap - min(touch.size * SLOP + give, touch.size * CRUSH_DEPTH)
}

/// How far to move a pair apart in this substep, given room.
#[inline(always)]
pub(crate) fn shift<S: Simd>(touch: &Touch<S>, clock: Clock) -> Wide<S> {
    positive(excess_overlap(touch, clock)) * SHIFT_SHARE
}

/// Where a pair overlaps by more than any load explains.
#[inline(always)]
pub(crate) fn is_deep<S: Simd>(touch: &Touch<S>) -> Mask<S> {
    (-touch.gap).simd_gt(touch.size * CRUSH_DEPTH)
}

/// Where a pair is being pressed through each other faster than its load can grow, as a light particle between two
/// heavy ones is. Only the sweep can stop that. `unaided` is the relative velocity without the warm start.
#[inline(always)]
pub(crate) fn is_crushed<S: Simd>(touch: &Touch<S>, unaided: Wide3<S>, clock: Clock) -> Mask<S> {
    let approach = -min(touch.parting, unaided.dot(touch.normal));
    let loaded = (touch.load * clock.h).simd_gt(touch.size * (0.5 * MOST_GIVE));
    let pace = loaded.select(splat(approach.simd, CRUSH_PACE[1]), splat(approach.simd, CRUSH_PACE[0]));
    is_deep(touch) & (approach * clock.h).simd_gt(touch.size * pace)
}
