//! Lists the particles that can reach a wall before pairs are next listed.

use super::{Wall, WallBatch};
use crate::arrays::Window;
use crate::broad_phase::LEASH;
use crate::buffer::Snug;
use crate::clock::Clock;
use crate::contact::face::{Held, Hold};
use crate::contact::impact;
use crate::simd::*;
use crate::tiles::{Tile, Tiling};
use crate::workers::Workers;
use glam::Vec3;

/// What walls and colliders held in the last list, by the indices that particles had before the sort.
#[derive(Default)]
pub(crate) struct WallLedger {
    tiling: Tiling,
    /// For each particle, its first entry among its tile's.
    heads: Vec<u32>,
    entries: Vec<Vec<Entry>>,
}

/// The entry after the last.
const NONE: u32 = u32::MAX;

struct Entry {
    /// The id of the wall, or none for a collider.
    wall: Option<u32>,
    next: u32,
    normal: Vec3,
    held: Held,
}

impl WallLedger {
    /// Copies out what the tiles hold against `walls` and colliders, times `scale`. There are now `len` particles.
    pub fn record(
        &mut self,
        workers: Workers,
        (tiling, tiles): (Tiling, &[Tile]),
        walls: &[Wall],
        len: usize,
        scale: f32,
    ) {
        self.tiling = tiling;
        self.heads.fit(len);
        self.heads[tiling.start(tiling.count)..].fill(NONE);
        self.entries.resize_with(tiles.len(), Vec::new);
        workers.each(
            &mut self.entries,
            |nth| tiling.start(nth),
            &mut self.heads[..],
            |nth, kept, heads| {
                let mut entries = std::mem::take(kept);
                entries.clear();
                heads.fill(NONE);
                tiles[nth].for_each_hold(walls, |particle, wall, normal, held| {
                    let next = std::mem::replace(&mut heads[particle as usize], entries.len() as u32);
                    entries.push(Entry { wall, next, normal, held: held.times(scale) });
                });
                *kept = entries;
            },
        );
    }

    /// The normals and holds that a particle had against a wall, or against colliders.
    #[inline]
    pub fn holds(&self, particle: u32, wall: Option<u32>) -> impl Iterator<Item = (Vec3, Held)> {
        let head = self.heads[particle as usize];
        let entries = if head == NONE { &[][..] } else { &self.entries[self.tiling.tile_of(particle as usize)] };
        std::iter::successors(entries.get(head as usize), |entry| entries.get(entry.next as usize))
            .filter(move |entry| entry.wall == wall)
            .map(|entry| (entry.normal, entry.held))
    }
}

/// What a wall or a collider held on one of the crowd's particles, as a file has it.
#[cfg(feature = "save")]
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct SavedHold {
    pub particle: u32,
    /// The id of the wall, or none for a collider.
    pub wall: Option<u32>,
    pub normal: Vec3,
    pub held: Held,
}

#[cfg(feature = "save")]
impl SavedHold {
    /// Whether it could be on one of `len` particles.
    pub fn is_sound(&self, len: usize) -> bool {
        use crate::damage::Numbers;
        let is_within = [self.held.impulse, self.held.rolling].are_within(crate::limits::MAX_SPEED);
        (self.particle as usize) < len && is_within && self.normal.are_within(2.0)
    }
}

#[cfg(feature = "save")]
impl WallLedger {
    /// As [`record`](Self::record), from a file's holds.
    pub fn load(&mut self, holds: &[SavedHold], len: usize, scale: f32) {
        (self.tiling, self.heads) = (Tiling::default().next(len, len), vec![NONE; len]);
        let entry = |(&SavedHold { particle, wall, normal, held }, nth)| {
            let next = std::mem::replace(&mut self.heads[particle as usize], nth);
            Entry { wall, next, normal, held: held.times(scale) }
        };
        self.entries = vec![holds.iter().zip(0..).map(entry).collect()];
    }
}

impl Tile {
    /// Calls `visit` with each particle that a face holds, the id of that if it is a wall, its normal and its hold.
    #[inline]
    pub fn for_each_hold(&self, walls: &[Wall], mut visit: impl FnMut(u32, Option<u32>, Vec3, Held)) {
        for batch in &self.walls {
            let wall = &walls[batch.wall()];
            for (particle, held) in batch.contacts().filter(|(_, held)| *held != Held::default()) {
                visit(particle, Some(wall.id), wall.normal, held);
            }
        }
        self.sites.for_each_hold(|particle, normal, held| visit(particle, None, normal, held));
    }
}

/// Replaces a tile's wall batches, and applies the impulses that they `inherit` as a warm start. Each particle is
/// expected to follow its row of `course` for `span` seconds.
#[inline(always)]
pub(crate) fn list<S: Simd>(
    simd: S,
    (tile, walls): (&mut Tile, &[Wall]),
    (mut particles, course): (Window, &[Row]),
    (span, clock): (f32, Clock),
    inherit: impl Fn(u32, &Wall) -> Held,
) {
    tile.walls.clear();
    let near = &mut tile.scratch.near_walls;
    near.resize_with(walls.len(), Vec::new);
    near.iter_mut().for_each(Vec::clear);
    for first in particles.blocks() {
        let (anchor, radius) = (load(simd, particles.anchor, first).0, load(simd, particles.offset, first).1);
        let (velocity, size) = load(simd, course, first);
        for (wall, near) in walls.iter().zip(near.iter_mut()) {
            let approach = positive(wall.across(velocity) * -span);
            let reachable = wall.clearance(anchor, radius).simd_lt(approach + size * LEASH);
            if reachable.any_true() {
                near.extend(lanes_of(reachable, particles.len() - first).map(|lane| (first + lane) as u32));
            }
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
            let mut hold = Hold::default();
            (0..LANES).for_each(|lane| hold.set(lane, inherit(indices[lane], wall)));
            (0..chunk.len()).for_each(|lane| particles.warm(indices[lane] as usize, wall.normal, hold.get(lane), 1.0));
            let blend = wall.blend(at.gather(particles.surface));
            tile.walls.push(WallBatch {
                particles: indices,
                clearance: wall.clearance(at.gather(particles.anchor).0, blend.size).to_array(),
                hold,
                friction: blend.friction.to_array(),
                threshold: impact::threshold(&blend, blend.size + blend.size, clock).to_array(),
                wall: index as u32,
            });
        }
    }
}
