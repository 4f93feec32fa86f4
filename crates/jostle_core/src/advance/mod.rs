//! The `Advance` stage: positions move by the solved velocities, and strays are swept so that they hit what is in
//! their way.

mod forecast;
mod sweep;

pub(crate) use forecast::Around;
pub(crate) use sweep::Sweep;

use crate::arrays::Window;
use crate::broad_phase::LEASH;
use crate::simd::*;

/// Moves a tile's particles for `h` seconds. Those that are off their `course`, which they should have followed
/// for `progress` seconds, go to `strays` with `base` added to their indices.
#[inline(always)]
pub(crate) fn advance<S: Simd>(
    simd: S,
    (particles, course): (Window, &[Row]),
    (h, progress): (f32, f32),
    base: usize,
    strays: &mut Vec<u32>,
) {
    let (len, blocks) = (particles.len(), particles.blocks());
    let (offsets, motion, course) = (&mut particles.offset[..len], &particles.motion[..len], &course[..len]);
    for first in blocks {
        let (mut offset, velocity) = (load_flat(simd, offsets, first), load_flat(simd, motion, first));
        let mut astray = load_flat(simd, course, first);
        for nth in 0..4 {
            let (start, end, expected) = (offset[nth], offset[nth] + velocity[nth] * h, astray[nth]);
            // Both ends count: a particle that comes back to its course has been somewhere else on the way.
            let (at_start, at_end) = (start - expected * (progress - h), end - expected * progress);
            (offset[nth], astray[nth]) =
                (with_w(end, start), with_w(max(at_start * at_start, at_end * at_end), expected));
        }
        store_flat(offsets, first, offset);
        let [x, y, z, size] = transpose(astray);
        let astray = (x + y + z).simd_gt((size * LEASH) * (size * LEASH));
        if astray.any_true() {
            std::hint::cold_path();
            let indices = lanes_of(astray, LANES).map(|lane| first + FLAT_ORDER[lane] as usize);
            strays.extend(indices.filter(|&index| index < len).map(|index| (base + index) as u32));
        }
    }
}
