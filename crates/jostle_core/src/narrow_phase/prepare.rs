//! Works out what stays the same for a pair until pairs are next listed.

use super::{GroupBatches, Ledger, PairBatch, STRIP};
use crate::arrays::{Badge, Window};
use crate::clock::Clock;
use crate::contact::{Blend, impact};
use crate::simd::*;
use crate::sleep::Sleep;
use glam::Vec3;

/// Centres closer than this many radii have no direction to speak of, and are treated as this far apart.
const COINCIDENT: f32 = 1e-3;

/// What the pairs of a new list start from.
#[derive(Clone, Copy)]
pub(crate) struct Legacy<'a> {
    pub ledger: &'a Ledger,
    /// For each particle, its index before the sort.
    pub sources: &'a [u32],
    pub sleep: &'a Sleep,
}

/// Fills in freshly packed batches, and applies the impulses that they inherit as a warm start. From then on they
/// count particles from `base`, where their window starts.
#[inline(always)]
pub(crate) fn prepare<S: Simd>(
    simd: S,
    batches: GroupBatches,
    (mut particles, base): (Window, usize),
    legacy: Legacy,
    clock: Clock,
) {
    for (batches, turnings) in batches.colours() {
        for (nth, batch) in batches.iter_mut().enumerate() {
            prefetch(batch, STRIP);
            let entries = wide(simd, &batch.size).to_bits();
            batch.a = (WideIndex::load_array(simd, batch.a) - base as u32).to_array();
            batch.b = (WideIndex::load_array(simd, batch.b) - base as u32).to_array();
            batch.impulse = legacy.ledger.impulses(entries).stored();
            if let Some(turning) = turnings.get_mut(nth) {
                turning.rolling = legacy.ledger.rollings(entries).stored();
            }
        }
        if legacy.sleep.has_woken() {
            batches.iter_mut().for_each(|batch| batch.recall(legacy, (particles.badges, base), clock.h));
        }
        for (nth, batch) in batches.iter_mut().enumerate() {
            let ends = batch.ends(simd, particles.len());
            let ends = std::hint::black_box(&ends).get(simd);
            batch.prepare(simd, ends, &mut particles, clock);
            if let Some(turning) = turnings.get_mut(nth) {
                turning.prepare(simd, batch, ends, &mut particles);
            }
        }
    }
}

impl PairBatch {
    /// Gives the pairs that have inherited nothing the impulses that they slept with, if either has just woken.
    #[inline(never)]
    fn recall(&mut self, Legacy { sources, sleep, .. }: Legacy, (badges, base): (&[Badge], usize), h: f32) {
        let bond = |own: u32, other: u32| sleep.bonds_of(sources[base + own as usize])?.get(badges[other as usize].id);
        for (lane, (a, b)) in self.a.into_iter().zip(self.b).enumerate() {
            if self.impulse.get(lane) == Vec3::ZERO {
                self.impulse.set(lane, bond(b, a).or_else(|| Some(-bond(a, b)?)).unwrap_or_default() * h);
            }
        }
    }

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, (a, b): (Indices<S>, Indices<S>), particles: &mut Window, clock: Clock) {
        let (surface_a, surface_b) = (a.gather(particles.surface), b.gather(particles.surface));
        let (blend, apart) = (Blend::of(surface_a, surface_b), a.gather_relative(b, particles.anchor).0);
        (self.size, self.friction) = (blend.size.to_array(), blend.friction.to_array());
        self.threshold = impact::threshold(&blend, surface_a.1 + surface_b.1, clock).to_array();
        self.anchors_apart = apart.stored();
        let least = blend.size * COINCIDENT;
        for lane in lanes_of(apart.length_squared().simd_lt(least * least), LANES) {
            let nudge = arbitrary_direction(self.a[lane], self.b[lane], clock.step.planar) * (2.0 * COINCIDENT);
            self.anchors_apart.set(lane, self.anchors_apart.get(lane) + nudge * self.size[lane]);
        }

        let held = self.impulse.load(simd);
        if held.max_magnitude().simd_gt(0.0).any_true() {
            let mass = 1.0 / a.gather_relative(b, particles.motion).1;
            a.exchange(b, particles.motion, held * mass);
        }
    }
}

/// A direction that follows from two indices, so that particles at one point part in all directions.
fn arbitrary_direction(a: u32, b: u32, planar: bool) -> Vec3 {
    let mix = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = mix(mix(u64::from(a) << 32 | u64::from(b)));
    let [x, y, z] = [16, 32, 48].map(|shift| f32::from((bits >> shift) as i16) + 0.5);
    Vec3::new(x, y, if planar { 0.0 } else { z }).normalize()
}
