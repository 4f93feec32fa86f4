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
use crate::report::Contact;
use crate::simd::*;
use crate::tiles::Findings;
use glam::Vec3;

/// Depth in a wall, in radii, that is put down to rounding. It is removed at the end of the step, where deeper is
/// removed at once. Zero would send every resting particle down the slower path.
const ROUNDING_DEPTH: f32 = 1e-3;

/// Eight particles near one wall. Spare lanes repeat the first.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

impl WallBatch {
    /// The index of the wall.
    pub fn wall(&self) -> usize {
        self.wall as usize
    }

    pub fn impulse_in(&self, lane: usize) -> Vec3 {
        Vec3::from(self.impulse.each_ref().map(|axis| axis[lane]))
    }

    /// Each particle, counted from the start of the tile, and its impulse.
    pub fn contacts(&self) -> impl Iterator<Item = (u32, Vec3)> {
        (0..used_lanes(&self.particles, &self.particles)).map(|lane| (self.particles[lane], self.impulse_in(lane)))
    }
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

/// Solves a tile's wall contacts.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    batches: &mut [WallBatch],
    walls: &[Wall],
    particles: Window,
    Findings { base, strays, log }: Findings,
    clock: Clock,
) {
    for batch in batches {
        let (at, wall) = (Indices::new(simd, &batch.particles, particles.len()), &walls[batch.wall as usize]);
        let normal = Wide3::splat(simd, wall.normal);
        let (offset, radius) = at.gather(particles.offset);
        let (velocity, lightness) = at.gather(particles.motion);
        let gap = wide(simd, &batch.clearance) + offset.dot(normal);
        let touch = Touch::new(normal, gap, velocity, radius, Wide3::from_arrays(simd, &batch.impulse));

        let mut impulse = support::hard_impulse(&touch, wide(simd, &batch.friction), clock);
        let mut change = impulse - touch.held;
        let threshold = wide(simd, &batch.threshold);
        let struck = impact::is_struck(&touch, threshold, clock);
        if (struck | gap.simd_lt(radius * -ROUNDING_DEPTH)).any_true() {
            let (pull, mut blend) = (at.gather(particles.drive).0, wall.blend(at.gather(particles.surface)));
            let struck = impact::confirm(struck, &touch, at.gather(particles.unaided).0, threshold, &mut blend, clock);
            let swept = struck & impact::needs_sweep(velocity, radius + radius, clock);
            strays.extend(lanes_of(swept, LANES).map(|lane| base as u32 + batch.particles[lane]));

            let (bounce, shift) = reflect(&touch, struck & !swept, pull, &blend, clock);
            impulse = Wide3::select(struck, touch.held, impulse);
            change = Wide3::select(struck, bounce, change);
            at.add(particles.unaided, bounce);
            at.add(particles.offset, shift);
            if log.is_open() {
                let (centre, impulse) = (at.gather(particles.anchor).0 + offset, bounce.dot(normal) / lightness);
                for lane in lanes_of(struck & !swept, used_lanes(&batch.particles, &batch.particles)) {
                    let badge = particles.badges[batch.particles[lane] as usize];
                    if wall.reports || badge.reports {
                        log.add(Contact::with_wall(badge.key, centre.lane(lane), wall, impulse[lane]));
                    }
                }
            }
        }
        at.scatter(particles.motion, velocity + change, lightness);
        batch.impulse = impulse.to_arrays();
    }
}

/// Moves a tile's particles out of any wall that they have ended the step in, as friction in a corner can leave them.
#[inline(always)]
pub(crate) fn expel<S: Simd>(simd: S, batches: &[WallBatch], walls: &[Wall], offsets: &mut [Row]) {
    for batch in batches {
        let normal = Wide3::splat(simd, walls[batch.wall as usize].normal);
        let at = Indices::new(simd, &batch.particles, offsets.len());
        let (offset, radius) = at.gather(offsets);
        let depth = positive(-(wide(simd, &batch.clearance) + offset.dot(normal)));
        at.scatter(offsets, offset + normal * depth, radius);
    }
}
