//! Tiles: runs of sorted particles, each with the contacts that it owns. They are the unit of parallel work.

use crate::arrays::Window;
use crate::buffer::Scratch;
use crate::colliders::Sites;
use crate::index::{Hits, Sighting, Sphere};
use crate::narrow_phase::{Batches, Colours, GroupBatches, Pairs};
use crate::report::{Contact, Log};
use crate::simd::Row;
use crate::walls::WallBatch;
use crate::watch::Watch;
use crate::workers::{Split, Workers};
use std::ops::Range;

/// The fewest particles in a tile. Smaller tiles share out better, but more of their contacts lie on seams.
const SMALLEST_TILE: usize = 1000;

/// Where the sorted particles are cut into tiles. The cuts follow from the particles alone, never from the threads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tiling {
    len: usize,
    size: usize,
    pub count: usize,
}

/// Which particles a contact joins, and so in which pass it is solved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Group {
    /// Both in one tile. All tiles do these at once.
    Inner,
    /// One in the second half of a tile, and one in the first half of the next. All seams are done at once.
    Seam,
    /// Further apart, as a boulder's can be. One thread does these.
    Far,
}

pub(crate) const GROUPS: [Group; 3] = [Group::Inner, Group::Seam, Group::Far];

impl Tiling {
    /// Tiles for `len` particles whose neighbours lie up to `span` places on. Their number is a power of two, which
    /// shares out evenly, and stays as it is while that is nearly right, which keeps the tiles' memory in use.
    pub fn next(self, len: usize, span: usize) -> Self {
        let most = (len / SMALLEST_TILE.max(2 * span)).max(1);
        let fits = (2 * most.div_ceil(5)..=most + most / 4).contains(&self.count);
        let count = if fits { self.count } else { 1 << most.ilog2() };
        Self { len, size: len.div_ceil(count), count }
    }

    /// No particles, in a `count` of tiles that the next tiling keeps if it can.
    #[cfg(feature = "save")]
    pub fn empty(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    /// The first particle of a tile.
    #[inline]
    pub fn start(self, tile: usize) -> usize {
        (tile * self.size).min(self.len)
    }

    pub fn range(self, tile: usize) -> Range<usize> {
        self.start(tile)..self.start(tile + 1)
    }

    pub fn tile_of(self, particle: usize) -> usize {
        particle / self.size
    }

    /// The first particle of the window in which a tile's `group` is solved, from which its indices count.
    #[inline]
    pub fn base(self, tile: usize, group: Group) -> usize {
        match group {
            Group::Inner => self.start(tile),
            Group::Seam => (self.start(tile) + self.size / 2).min(self.len),
            Group::Far => 0,
        }
    }

    /// Calls `job(k, tile, its particles' part of data)` for every tile.
    pub fn each<D: Split>(
        self,
        workers: Workers,
        tiles: &mut [Tile],
        data: D,
        job: impl Fn(usize, &mut Tile, D) + Sync,
    ) {
        workers.each(tiles, |tile| self.start(tile), data, job);
    }

    /// Calls `job(batches, their window, its base, strays)` for every group of every tile, such that jobs which run
    /// at once share no particle. Each tile's particles go through `first` before that.
    pub fn each_group(
        self,
        workers: Workers,
        tiles: &mut [Tile],
        mut particles: Window,
        first: impl Fn(Window) + Sync,
        job: impl Fn(GroupBatches, Window, usize, &mut Vec<u32>) + Sync,
    ) {
        let run = |group: Group, index: usize, tile: &mut Tile, window: Window| {
            if tile.batches.has(group) {
                job(tile.batches.group_mut(group), window, self.base(index, group), &mut tile.strays);
            }
        };
        self.each(workers, tiles, particles.reborrow(), |index, tile, mut window| {
            first(window.reborrow());
            run(Group::Inner, index, tile, window);
        });
        if tiles.iter().any(|tile| tile.batches.has(Group::Seam)) {
            let (cut, all) = (|tile| self.base(tile, Group::Seam), particles.reborrow());
            workers.each(tiles, cut, all, |index, tile, window| run(Group::Seam, index, tile, window));
        }
        tiles.iter_mut().enumerate().for_each(|(index, tile)| run(Group::Far, index, tile, particles.reborrow()));
    }
}

/// A run of sorted particles. It owns each contact whose lower index lies in it, and shares no cache line.
#[derive(Clone, Default)]
#[repr(align(128))]
pub(crate) struct Tile {
    /// For each particle, where its partners start in `partners`; then the end of the last one's.
    pub starts: Vec<u32>,
    /// The higher index of each listed pair.
    pub partners: Vec<u32>,
    /// The blocks of eight that were tested in listing them.
    pub effort: usize,
    pub batches: Batches,
    pub walls: Vec<WallBatch>,
    pub sites: Sites,
    /// Particles that the sweep must follow in this substep, since the list does not cover them. May repeat.
    pub strays: Vec<u32>,
    /// The listed contacts that are reported.
    pub watches: Vec<Watch>,
    /// Those that have pushed since they were last logged, each as it was when it first did.
    pub pushes: Vec<Contact>,
    pub scratch: Scratch<TileScratch>,
}

/// Where a kernel leaves what it finds in a window.
pub(crate) struct Findings<'a> {
    /// The window's first particle.
    pub base: usize,
    /// Gets the particles that only the sweep can stop.
    pub strays: &'a mut Vec<u32>,
    /// Gets the impacts that are reported.
    pub log: &'a Log,
}

/// What a tile needs while its pairs are being listed.
#[derive(Default)]
pub(crate) struct TileScratch {
    /// Once they are listed, it keeps only their owners.
    pub pairs: Pairs,
    pub sightings: Vec<Sighting>,
    pub hits: Hits,
    /// The spheres that are too wide for the columns.
    pub oversized: Vec<(Sphere, u32)>,
    /// The pairs that oversized spheres are in, lower index first.
    pub oversized_pairs: Vec<[u32; 2]>,
    pub colours: Colours,
    /// For each wall, the particles that can reach it.
    pub near_walls: Vec<Vec<u32>>,
    /// From each particle's anchor, the sphere that it stays in unless it is a stray.
    pub spheres: Vec<Row>,
    /// Whether one of the particles is choosy: immovable, asleep, or on layers of its own.
    pub choosy: bool,
}

impl Tile {
    /// Fills `starts` from the listed pairs. The tile holds the particles in `range`.
    pub fn index_partners(&mut self, range: Range<usize>) {
        self.starts.clear();
        self.starts.resize(range.len() + 1, 0);
        let starts = &mut self.starts[..];
        for (&owner, end) in self.scratch.pairs.owners.iter().zip(1..) {
            starts[owner as usize + 1 - range.start] = end;
        }
        self.starts.iter_mut().fold(0, |latest, start| {
            *start = latest.max(*start);
            *start
        });
    }

    /// The listed partners of the tile's `nth` particle that come after it.
    pub fn partners_of(&self, nth: usize) -> &[u32] {
        &self.partners[self.starts[nth] as usize..self.starts[nth + 1] as usize]
    }
}
