//! Lists the particles that can reach a wall before pairs are next listed.

use super::{Wall, WallBatch};
use crate::arrays::Window;
use crate::broad_phase::LEASH;
use crate::buffer::Snug;
use crate::clock::Clock;
use crate::contact::impact;
use crate::simd::*;
use crate::tiles::{Tile, Tiling};
use glam::Vec3;

/// The last list's wall impulses, by the indices that particles had before the sort.
#[derive(Default)]
pub(crate) struct WallLedger {
    /// For each particle, its first entry, or an index past the end.
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

struct Entry {
    wall: u32,
    next: u32,
    impulse: Vec3,
}

impl WallLedger {
    /// Copies out the tiles' impulses against `walls`, times `scale`. There are now `len` particles.
    pub fn record(&mut self, tiling: Tiling, tiles: &[Tile], walls: &[Wall], len: usize, scale: f32) {
        self.heads.fit(len);
        self.heads.fill(u32::MAX);
        self.entries.clear();
        for (index, tile) in tiles.iter().enumerate() {
            for batch in &tile.walls {
                for (particle, impulse) in batch.contacts() {
                    if impulse != Vec3::ZERO {
                        let head = &mut self.heads[tiling.start(index) + particle as usize];
                        let next = std::mem::replace(head, self.entries.len() as u32);
                        self.entries.push(Entry {
                            wall: walls[batch.wall as usize].id,
                            next,
                            impulse: impulse * scale,
                        });
                    }
                }
            }
        }
    }

    pub fn impulse(&self, particle: u32, wall: &Wall) -> Option<Vec3> {
        let first = self.entries.get(self.heads[particle as usize] as usize);
        std::iter::successors(first, |entry| self.entries.get(entry.next as usize))
            .find(|entry| entry.wall == wall.id)
            .map(|entry| entry.impulse)
    }
}

/// Replaces a tile's wall batches, and applies the impulses that they `inherit` as a warm start. Each particle is
/// expected to follow its row of `course` for `span` seconds.
#[inline(always)]
pub(crate) fn list<S: Simd>(
    simd: S,
    (tile, walls): (&mut Tile, &[Wall]),
    (particles, course): (Window, &[Row]),
    (span, clock): (f32, Clock),
    inherit: impl Fn(u32, &Wall) -> Vec3,
) {
    tile.walls.clear();
    let near = &mut tile.scratch.near_walls;
    near.resize_with(walls.len(), Vec::new);
    near.iter_mut().for_each(Vec::clear);
    for first in particles.blocks() {
        let (anchor, radius) = (load(simd, particles.anchor, first).0, load(simd, particles.offset, first).1);
        let (velocity, size) = load(simd, course, first);
        for (wall, near) in walls.iter().zip(near.iter_mut()) {
            let approach = positive(velocity.dot(Wide3::splat(simd, wall.normal * -span)));
            let reachable = wall.clearance(anchor, radius).simd_lt(approach + size * LEASH);
            near.extend(lanes_of(reachable, particles.len() - first).map(|lane| (first + lane) as u32));
        }
    }

    for (index, (wall, near)) in walls.iter().zip(near).enumerate() {
        near.retain(|&at| {
            let badge = particles.badges[at as usize];
            particles.motion[at as usize].w() > 0.0 && wall.filter.meets(badge.filter) && !badge.stand_in
        });
        for chunk in near.chunks(LANES) {
            let indices = padded(chunk);
            let at = Indices::new(simd, &indices, particles.len());
            let held = indices.map(|particle| inherit(particle, wall));
            let impulse = [0, 1, 2].map(|axis| held.map(|impulse| impulse[axis]));
            at.add(particles.motion, Wide3::from_arrays(simd, &impulse));
            let blend = wall.blend(at.gather(particles.surface));
            tile.walls.push(WallBatch {
                particles: indices,
                clearance: wall.clearance(at.gather(particles.anchor).0, blend.size).to_array(),
                impulse,
                friction: blend.friction.to_array(),
                threshold: impact::threshold(&blend, blend.size + blend.size, clock).to_array(),
                wall: index as u32,
            });
        }
    }
}
