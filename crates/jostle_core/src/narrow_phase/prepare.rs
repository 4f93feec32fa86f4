//! Works out what stays the same for a pair until pairs are next listed.

use super::{PairBatch, exchange};
use crate::arrays::Window;
use crate::clock::Clock;
use crate::contact::{Blend, impact};
use crate::simd::*;
use glam::Vec3;

/// Centres closer than this many radii have no direction to speak of, and are treated as this far apart.
const COINCIDENT: f32 = 1e-3;

/// Fills in freshly packed batches, and applies the impulses that they inherited as a warm start.
#[inline(always)]
pub(crate) fn prepare<S: Simd>(simd: S, batches: &mut [PairBatch], particles: Window, clock: Clock) {
    for batch in batches {
        let (a, b) = (&batch.a, &batch.b);
        let (surface_a, surface_b) = (gather(simd, particles.surface, a), gather(simd, particles.surface, b));
        let blend = Blend::of(surface_a, surface_b);
        batch.friction = blend.friction.to_array();
        batch.threshold = impact::threshold(&blend, surface_a.1 + surface_b.1, clock).to_array();

        let apart = gather(simd, particles.anchor, b).0 - gather(simd, particles.anchor, a).0;
        batch.anchors_apart = apart.to_arrays();
        let least = blend.size * COINCIDENT;
        for lane in lanes_of(apart.length_squared().simd_lt(least * least), LANES) {
            let nudge = arbitrary_direction(a[lane], b[lane]) * (2.0 * least[lane]);
            (0..3).for_each(|axis| batch.anchors_apart[axis][lane] += nudge[axis]);
        }

        let held = Wide3::from_arrays(simd, &batch.impulse);
        if held.max_magnitude().simd_gt(0.0).any_true() {
            let (lightness_a, lightness_b) = (gather(simd, particles.motion, a).1, gather(simd, particles.motion, b).1);
            let mass = 1.0 / (lightness_a + lightness_b);
            exchange(particles.motion, batch, held, lightness_a * mass, lightness_b * mass);
        }
    }
}

/// A direction that follows from two indices, so that particles at one point part in all directions.
fn arbitrary_direction(a: u32, b: u32) -> Vec3 {
    let mix = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = mix(mix(u64::from(a) << 32 | u64::from(b)));
    Vec3::from([16, 32, 48].map(|shift| f32::from((bits >> shift) as i16) + 0.5)).normalize()
}
