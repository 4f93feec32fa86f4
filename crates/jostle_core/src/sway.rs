//! Chains of points that lag and swing behind what carries them, eight points at a time.
//!
//! Each point is a damped spring about its rest place, advanced by the exact solution, so the length of a frame does
//! not matter. It is jolted by every change in the velocity that its rest place had some time ago.

use crate::arrays::Badge;
use crate::colliders::Probe;
use crate::field::Subjects;
use crate::simd::*;
use crate::{Filter, Solver, Workers};
use glam::Vec3;
use std::collections::VecDeque;

/// A move of the root that is longer than the chain, and this many times as fast as the last, only places it.
const LEAP: f32 = 3.0;

/// The most frames that are remembered. Beyond it the oldest two become one.
const MOST_MOVES: usize = 256;

/// How a chain answers. Each pair is at the root and at the tip.
#[derive(Clone, Copy, Debug)]
pub struct Temper {
    /// The square of the angular frequency.
    pub stiffness: [f32; 2],
    /// The damping ratio.
    pub damping: f32,
    /// How much forces and the parent's motion count.
    pub sensitivity: [f32; 2],
    /// A factor on the parent's motion alone.
    pub influence: f32,
    /// The seconds after which that reaches the tip.
    pub delay: f32,
    /// The steady acceleration.
    pub pull: Vec3,
    /// Whether the points keep their distances.
    pub keeps_length: bool,
    /// How far they stay from colliders, if they do.
    pub radius: Option<f32>,
    /// For fields and colliders.
    pub filter: Filter,
}

/// Where a chain's points rest, from its root.
#[derive(Clone, Copy, Debug)]
pub enum Rest<'a> {
    /// Evenly along a line to this tip.
    Straight(Vec3),
    /// One by one.
    Bent(&'a [Vec3]),
}

/// One chain's part in a frame.
pub struct Swing<'a> {
    /// Its state.
    pub chain: &'a mut Chain,
    /// Its settings, which must be finite.
    pub temper: Temper,
    /// Where its root is now.
    pub root: Vec3,
    /// Where its points now rest.
    pub rest: Rest<'a>,
}

/// Eight points.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Block {
    /// From the root to each rest place, and from there to each point: freely, and as length and colliders allow.
    arm: Vectors,
    offset: Vectors,
    shown: Vectors,
    velocity: Vectors,
    /// The delayed velocity of the rest places in the last frame.
    carried: Vectors,
}

/// The state of a chain. All of it is along the world's axes.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Chain {
    len: u32,
    blocks: Vec<Block>,
    /// Where its root last was, and how fast that had moved.
    root: Option<(Vec3, f32)>,
    /// The length of each recent frame and the rest places' velocities in it, a block at a time and the latest first.
    moves: VecDeque<(f32, Vectors)>,
    /// Seconds since any of those was not zero.
    still: f32,
}

impl Chain {
    /// Points at rest.
    pub fn new(len: usize) -> Self {
        Self { len: len as u32, blocks: vec![Block::default(); len.div_ceil(LANES)], ..Self::default() }
    }

    /// The number of points, or none if loaded numbers do not fit together.
    pub fn count(&self) -> usize {
        let blocks = self.blocks.len();
        let fits = blocks == (self.len as usize).div_ceil(LANES) && self.moves.len().is_multiple_of(blocks);
        if fits { self.len as usize } else { 0 }
    }

    /// Where its root was in the last frame.
    pub fn root(&self) -> Vec3 {
        self.root.unwrap_or_default().0
    }

    /// From the root to a point's rest place, and from there to the point.
    #[inline]
    pub fn point(&self, nth: usize) -> (Vec3, Vec3) {
        let block = &self.blocks[nth / LANES];
        (block.arm.get(nth % LANES), block.shown.get(nth % LANES))
    }

    /// Moves a point, and changes its velocity.
    pub fn disturb(&mut self, nth: usize, way: Vec3, change: Vec3) {
        let (block, lane) = (&mut self.blocks[nth / LANES], nth % LANES);
        for (vectors, change) in [(&mut block.offset, way), (&mut block.shown, way), (&mut block.velocity, change)] {
            vectors.set(lane, vectors.get(lane) + change);
        }
    }
}

impl Solver {
    /// Advances chains on this thread by `dt` seconds, which may be zero, among the last step's fields and colliders.
    pub fn sway(&self, workers: Workers, swings: &mut [Swing], dt: f32) {
        let mut probe = Probe::default();
        kernel!(workers.simd, simd => for swing in swings {
            let length = swing.advance(simd, self, dt);
            if swing.temper.keeps_length || swing.temper.radius.is_some() {
                swing.restrain(simd, self, length, &mut probe);
            }
        });
    }
}

/// The numbers `p` and `q` for which `p·x + q·v` is where a spring is after `dt` seconds: the series of the
/// exponential over a part of that time, which is then doubled.
#[inline(always)]
fn swing<S: Simd>(stiffness: Wide<S>, damping: Wide<S>, dt: f32) -> (Wide<S>, Wide<S>) {
    let (fastest, mut part, mut doublings) = (max(stiffness.sqrt(), damping), dt, 0);
    while (fastest * part).simd_gt(0.5).any_true() && doublings < 64 {
        (part, doublings) = (0.5 * part, doublings + 1);
    }
    let (mut p, mut q) = (splat(damping.simd, 1.0), splat(damping.simd, 0.0));
    for share in [1.0 / 6.0, 0.2, 0.25, 1.0 / 3.0, 0.5, 1.0] {
        (p, q) = (1.0 - stiffness * q * (part * share), (p - damping * q) * (part * share));
    }
    for _ in 0..doublings {
        (p, q) = (p * p - stiffness * q * q, q * (p + p - damping * q));
    }
    (p, q)
}

impl Swing<'_> {
    /// Returns the length of the chain.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, solver: &Solver, dt: f32) -> f32 {
        let Self { chain, temper, root, rest } = self;
        let length = match *rest {
            Rest::Straight(tip) => tip.length(),
            Rest::Bent(arms) => arms.iter().zip([Vec3::ZERO].iter().chain(arms)).map(|(a, b)| a.distance(*b)).sum(),
        };
        let (rate, (last, pace)) = (1.0 / dt, chain.root.unwrap_or((*root, 0.0)));
        let (moved, count) = (*root - last, chain.blocks.len());
        let placed = chain.root.is_none() || dt == 0.0 || moved.length() > length.max(LEAP * pace * dt);
        chain.root = Some((*root, if dt > 0.0 { moved.length() * rate } else { pace }));
        let (badges, mut moving) = (&[Badge { filter: temper.filter, ..Badge::default() }], false);

        for (nth, block) in chain.blocks.iter_mut().enumerate().rev() {
            let place = Wide::load_array(simd, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]) + (nth * LANES) as f32;
            let along = min(place / chain.len as f32, splat(simd, 1.0));
            let arm = match *rest {
                Rest::Straight(tip) => Wide3::splat(simd, tip) * along,
                Rest::Bent(arms) => {
                    let mut arm = Vectors::ZERO;
                    arms[nth * LANES..].iter().zip(0..LANES).for_each(|(&at, lane)| arm.set(lane, at));
                    arm.load(simd)
                }
            };
            let before = std::mem::replace(&mut block.arm, arm.stored()).load(simd);
            if dt == 0.0 {
                continue;
            }
            // What is placed is taken to go on as it was going.
            let now = match chain.moves.get(count - 1) {
                _ if !placed => (Wide3::splat(simd, moved) + (arm - before)) * rate,
                Some((_, velocity)) => velocity.load(simd),
                None => Wide3::zero(simd),
            };
            moving |= now.max_magnitude().simd_gt(0.0).any_true();

            let from = along * temper.delay;
            let (mut age, mut carried) = (dt, now * (positive(dt - from) * rate));
            for (span, velocity) in chain.moves.iter().skip(count - 1).step_by(count) {
                let overlap = positive(min(from + dt, splat(simd, age + span)) - max(from, splat(simd, age)));
                (carried, age) = (carried + velocity.load(simd) * (overlap * rate), age + span);
            }
            // No moves at all stand for a long rest, and the blocks before this one were still in it.
            if moving || !chain.moves.is_empty() {
                chain.moves.resize(chain.moves.len().max(count - 1 - nth), (dt, Vectors::ZERO));
                chain.moves.push_front((dt, now.stored()));
            }
            let jolt = std::mem::replace(&mut block.carried, carried.stored()).load(simd) - carried;

            let sensitivity = along * (temper.sensitivity[1] - temper.sensitivity[0]) + temper.sensitivity[0];
            let stiffness = along * (temper.stiffness[1] - temper.stiffness[0]) + temper.stiffness[0];
            let (offset, velocity) =
                (block.offset.load(simd), block.velocity.load(simd) + jolt * (sensitivity * temper.influence));
            let (position, zero) = (Wide3::splat(simd, *root) + arm + offset, splat(simd, 0.0));
            let subjects = Subjects { position, radius: zero, lightness: splat(simd, 1.0), badges };
            let (pull, drag) = subjects.feel(&solver.fields, (Wide3::splat(simd, temper.pull), zero));
            let balance = (pull - now * (drag * temper.influence)) * (sensitivity / stiffness);
            let damping = stiffness.sqrt() * (2.0 * temper.damping) + drag * sensitivity;

            let ((p, q), strain) = (swing(stiffness, damping, dt), offset - balance);
            let (offset, velocity) =
                (balance + strain * p + velocity * q, velocity * (p - damping * q) - strain * (stiffness * q));
            // A point that would go further than the chain is long stops there.
            let within = offset.length_squared().simd_le(length * length);
            let sound = (offset.max_magnitude() + velocity.max_magnitude()).simd_lt(1e18);
            let flush = Wide3::splat(simd, Vec3::splat(1e-12));
            block.offset = (offset.clamp_length(splat(simd, length)) + flush - flush).only(sound).stored();
            (block.shown, block.velocity) = (block.offset, (velocity + flush - flush).only(sound & within).stored());
        }
        chain.still = if moving { 0.0 } else { chain.still + dt };
        chain.forget(temper.delay, dt);
        length
    }

    /// Goes from the root to the tip, keeping each point at its distance from the last and out of colliders.
    #[inline(always)]
    fn restrain<S: Simd>(&mut self, simd: S, solver: &Solver, length: f32, probe: &mut Probe) {
        let Self { chain, temper, root, .. } = self;
        let (badge, radius) = (Badge { filter: temper.filter, ..Badge::default() }, temper.radius.unwrap_or(0.0));
        let is_near = temper.radius.is_some()
            && probe.look_around(&solver.colliders, root.as_dvec3(), 2.0 * length + radius, badge);
        let (mut last_arm, mut last) = (Vec3::ZERO, Vec3::ZERO);
        for nth in 0..chain.len as usize {
            let (block, lane) = (&mut chain.blocks[nth / LANES], nth % LANES);
            let arm = block.arm.get(lane);
            let held = |point: Vec3| match temper.keeps_length {
                true => {
                    last + (point - last).try_normalize().map_or(arm - last_arm, |way| way * arm.distance(last_arm))
                }
                false => point,
            };
            let mut point = held(arm + block.offset.get(lane));
            for _ in 0..if is_near { 4 } else { 0 } {
                let Some(way) = probe.way_out(simd, &solver.colliders, root.as_dvec3() + point.as_dvec3(), radius)
                else {
                    break;
                };
                let (normal, velocity) = (way.normalize_or_zero(), block.velocity.get(lane));
                point = held(point + way);
                block.offset.set(lane, point - arm);
                block.velocity.set(lane, velocity - normal * velocity.dot(normal).min(0.0));
            }
            block.shown.set(lane, point - arm);
            (last_arm, last) = (arm, point);
        }
    }
}

impl Chain {
    /// Drops the moves that have reached the tip, after a frame of `dt` seconds.
    #[inline]
    fn forget(&mut self, delay: f32, dt: f32) {
        let (count, mut age) = (self.blocks.len(), 0.0);
        let is_due = |(span, _): &&(f32, Vectors)| {
            age += span;
            age - span <= delay
        };
        let frames =
            if self.still > delay + dt { 0 } else { self.moves.iter().step_by(count).take_while(is_due).count() };
        self.moves.truncate(frames * count);
        for _ in 0..if frames > MOST_MOVES { count } else { 0 } {
            let ((span, older), later) =
                (self.moves.pop_back().expect("there are that many"), self.moves.len() - count);
            let (total, velocity) = &mut self.moves[later];
            *total += span;
            (0..LANES).for_each(|lane| velocity.set(lane, velocity.get(lane).lerp(older.get(lane), span / *total)));
        }
    }
}
