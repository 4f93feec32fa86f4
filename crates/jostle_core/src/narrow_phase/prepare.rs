//! Works out what stays the same for a pair until pairs are next listed.

use super::{GroupBatches, PairBatch};
use crate::arrays::Window;
use crate::clock::Clock;
use crate::contact::{Blend, impact};
use crate::simd::*;
use glam::Vec3;

/// Centres closer than this many radii have no direction to speak of, and are treated as this far apart.
const COINCIDENT: f32 = 1e-3;

/// Fills in freshly packed batches, and applies the impulses that they inherited as a warm start.
#[inline(always)]
pub(crate) fn prepare<S: Simd>(simd: S, batches: GroupBatches, mut particles: Window, clock: Clock) {
    for (batches, turnings) in batches.colours() {
        prepare_colour(simd, batches, &mut particles, clock);
        for (batch, turning) in batches.iter().zip(turnings) {
            turning.prepare(simd, batch, &mut particles);
        }
    }
}

#[inline(always)]
fn prepare_colour<S: Simd>(simd: S, batches: &mut [PairBatch], particles: &mut Window, clock: Clock) {
    for batch in batches {
        let (a, b) = batch.ends(simd, particles.len());
        let (surface_a, surface_b) = (a.gather(particles.surface), b.gather(particles.surface));
        let apart = a.gather_relative(b, particles.anchor).0;
        let held = batch.impulse.load(simd);
        if held.max_magnitude().simd_gt(0.0).any_true() {
            let mass = 1.0 / a.gather_relative(b, particles.motion).1;
            a.exchange(b, particles.motion, held * mass);
        }

        let blend = Blend::of(surface_a, surface_b);
        (batch.size, batch.friction) = (blend.size.to_array(), blend.friction.to_array());
        batch.threshold = impact::threshold(&blend, surface_a.1 + surface_b.1, clock).to_array();
        batch.anchors_apart = apart.stored();
        let least = blend.size * COINCIDENT;
        for lane in lanes_of(apart.length_squared().simd_lt(least * least), LANES) {
            let nudge = arbitrary_direction(batch.a[lane], batch.b[lane], clock.step.planar) * (2.0 * least[lane]);
            batch.anchors_apart.set(lane, apart.lane(lane) + nudge);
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
