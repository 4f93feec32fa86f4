//! The `Walls` stage: particles rest on the bounds and reflect from them.
//!
//! Walls are solved after pairs and have no give, so they have the last word.

mod enclosure;
mod listing;

pub use enclosure::Enclosure;
pub(crate) use enclosure::Wall;
pub(crate) use listing::{WallLedger, list};

use crate::arrays::Window;
use crate::clock::Clock;
use crate::contact::{Blend, Touch, impact, support};
use crate::simd::*;

/// Depth in a wall, in radii, that is put down to rounding. It is removed at the end of the step, where deeper is
/// removed at once. Zero would send every resting particle down the slower path.
const ROUNDING_DEPTH: f32 = 1e-3;

/// Eight particles near one wall. Spare lanes repeat the first.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct WallBatch {
    /// Counted from the start of the tile.
    particles: [u32; LANES],
    /// The gap when the offset is zero.
    clearance: [f32; LANES],
    /// What the wall added to the velocity in the last substep.
    impulse: [[f32; LANES]; 3],
    friction: [f32; LANES],
    /// The slowest approach that is an impact, in m/s.
    threshold: [f32; LANES],
    /// The index of the wall.
    wall: u32,
}

impl Wall {
    /// The surfaces of this wall and of eight particles, combined.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, surface: (Wide3<S>, Wide<S>)) -> Blend<S> {
        Blend::of(surface, (Wide3::splat(surface.1.simd, self.surface), surface.1))
    }
}

/// The change of velocity, and the move, that reflect the `struck` lanes from a plane at the moment of touch.
#[inline(always)]
pub(crate) fn reflect<S: Simd>(
    touch: &Touch<S>,
    struck: Mask<S>,
    pull: Wide3<S>,
    blend: &Blend<S>,
    clock: Clock,
) -> (Wide3<S>, Wide3<S>) {
    let time = only(struck, positive(touch.gap) / -touch.parting);
    let bounce = impact::rebound(touch.normal, touch.velocity, pull, time, blend, clock).only(struck);
    (bounce, touch.normal * positive(-touch.gap) - bounce * time)
}

/// Solves a tile's wall contacts. Particles too fast for that go to `strays`, with `base` added to their indices.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    (batches, walls): (&mut [WallBatch], &[Wall]),
    particles: Window,
    base: usize,
    strays: &mut Vec<u32>,
    clock: Clock,
) {
    for batch in batches {
        let (at, wall) = (&batch.particles, &walls[batch.wall as usize]);
        let normal = Wide3::splat(simd, wall.normal);
        let (offset, radius) = gather(simd, particles.offset, at);
        let (velocity, lightness) = gather(simd, particles.motion, at);
        let gap = wide(simd, &batch.clearance) + offset.dot(normal);
        let touch = Touch::new(normal, gap, velocity, radius, Wide3::from_arrays(simd, &batch.impulse));

        let load = support::load_for(&touch, support::hard_target(&touch, clock));
        let mut impulse = support::impulse(&touch, load, wide(simd, &batch.friction));
        let mut change = impulse - touch.held;
        let struck = impact::is_struck(&touch, wide(simd, &batch.threshold), clock);
        if (struck | gap.simd_lt(radius * -ROUNDING_DEPTH)).any_true() {
            let swept = struck & impact::needs_sweep(velocity, radius + radius, clock);
            strays.extend(lanes_of(swept, LANES).map(|lane| base as u32 + at[lane]));
            let (pull, blend) = (gather(simd, particles.drive, at).0, wall.blend(gather(simd, particles.surface, at)));
            let (bounce, shift) = reflect(&touch, struck & !swept, pull, &blend, clock);
            impulse = Wide3::select(struck, touch.held, impulse);
            change = Wide3::select(struck, bounce, change);
            let (unaided, gain) = gather(simd, particles.unaided, at);
            scatter(particles.unaided, at, unaided + bounce, gain);
            scatter(particles.offset, at, offset + shift, radius);
        }
        scatter(particles.motion, at, velocity + change, lightness);
        batch.impulse = impulse.to_arrays();
    }
}

/// Moves a tile's particles out of any wall that they have ended the step in, as friction in a corner can leave them.
#[inline(always)]
pub(crate) fn expel<S: Simd>(simd: S, batches: &[WallBatch], walls: &[Wall], offsets: &mut [Row]) {
    for batch in batches {
        let normal = Wide3::splat(simd, walls[batch.wall as usize].normal);
        let (offset, radius) = gather(simd, offsets, &batch.particles);
        let depth = positive(-(wide(simd, &batch.clearance) + offset.dot(normal)));
        scatter(offsets, &batch.particles, offset + normal * depth, radius);
    }
}
