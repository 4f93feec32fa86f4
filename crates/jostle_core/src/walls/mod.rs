//! The `Walls` stage: particles rest on the bounds and reflect from them.
//!
//! Walls are solved after pairs and colliders and have no give, so they have the last word.

mod enclosure;
mod listing;

pub use enclosure::Enclosure;
pub(crate) use enclosure::Wall;
#[cfg(feature = "save")]
pub(crate) use listing::SavedHold;
pub(crate) use listing::{WallLedger, list};

use crate::arrays::Window;
use crate::clock::Clock;
use crate::colliders::Setting;
use crate::contact::Blend;
use crate::contact::face::{Balls, Details, Face, Held, Hold};
use crate::simd::*;
use crate::tiles::{Findings, Tile};
use crate::workers::Workers;
use glam::Vec3;

/// Eight particles near one wall. Spare lanes repeat the first.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct WallBatch {
    /// Counted from the start of the tile.
    particles: [u32; LANES],
    /// The gap when the offset is zero.
    clearance: [f32; LANES],
    hold: Hold,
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
        self.hold.impulse.get(lane)
    }

    /// Each particle, counted from the start of the tile, and what the wall holds.
    pub fn contacts(&self) -> impl Iterator<Item = (u32, Held)> {
        (0..used_lanes(&self.particles, &self.particles)).map(|lane| (self.particles[lane], self.hold.get(lane)))
    }
}

impl Wall {
    /// The surfaces of this wall and of eight particles, combined.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, surface: (Wide3<S>, Wide<S>)) -> Blend<S> {
        Blend::with(self.surface, surface)
    }
}

impl Tile {
    /// Brings the sites up to date, or solves those and the walls, or both. `base` is the tile's first particle.
    pub fn meet_faces(
        &mut self,
        workers: Workers,
        (mut particles, base): (Window, usize),
        (walls, setting): (&[Wall], Setting),
        [updates, solves]: [bool; 2],
    ) {
        kernel!(workers.simd, simd => {
            if updates {
                self.sites.update(simd, particles.reborrow(), setting, 0.0);
            }
            if solves {
                self.sites.solve(simd, particles.reborrow(), setting, (base, &mut self.strays));
                let findings = Findings { base, strays: &mut self.strays, log: setting.log };
                solve(simd, &mut self.walls, walls, particles, findings, setting.clock);
            }
        });
    }
}

/// Solves a tile's wall contacts.
#[inline(always)]
fn solve<S: Simd>(
    simd: S,
    batches: &mut [WallBatch],
    walls: &[Wall],
    mut particles: Window,
    Findings { base, strays, log }: Findings,
    clock: Clock,
) {
    for batch in batches {
        let (at, wall) = (Indices::new(simd, &batch.particles, particles.len()), &walls[batch.wall as usize]);
        let mut balls = Balls::gather(at, &particles);
        let gap = wide(simd, &batch.clearance) + wall.across(balls.offset);
        let face =
            Face::still(wall.normal, gap, wall.surface, wide(simd, &batch.friction), wide(simd, &batch.threshold));
        let face = Face { sweep_reach: balls.radius + balls.radius, ..face };
        if let Some(event) = balls.meet(
            &face,
            &mut batch.hold,
            clock,
            #[inline(always)]
            || Details::gather(at, &particles),
        ) {
            balls.scatter_event(at, &mut particles, &event, face.normal);
            strays.extend(lanes_of(event.swept, LANES).map(|lane| base as u32 + batch.particles[lane]));
            if log.is_open() {
                for lane in lanes_of(event.bounced, used_lanes(&batch.particles, &batch.particles)) {
                    log.bounce(&particles, batch.particles[lane] as usize, &wall.barrier(), event.in_lane(lane), clock);
                }
            }
        }
        balls.scatter(at, &mut particles);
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
