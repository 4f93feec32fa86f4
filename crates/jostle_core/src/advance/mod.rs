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
    for first in particles.blocks() {
        let ((start, radius), velocity) = (load(simd, particles.offset, first), load(simd, particles.motion, first).0);
        let end = start + velocity * h;
        store(particles.offset, first, end, radius);

        // Both ends count: a particle that comes back to its course has been somewhere else on the way.
        let (expected, size) = load(simd, course, first);
        let (leash, at_end) = (size * LEASH, end - expected * progress);
        let at_start = at_end - (velocity - expected) * h;
        let astray = max(at_start.length_squared(), at_end.length_squared()).simd_gt(leash * leash);
        if astray.any_true() {
            strays.extend(lanes_of(astray, particles.len() - first).map(|lane| (base + first + lane) as u32));
        }
    }
}
