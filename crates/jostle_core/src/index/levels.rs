//! An index for spheres of any mix of sizes, which takes insertions between searches.

use super::{Columns, Entry, Hits, Sphere, Spheres};
use crate::buffer::Scratch;
use crate::simd::Simd;

/// Up to this many spheres are scanned whole, which is quicker than looking up columns.
const FEW: usize = 128;

/// Spheres in levels whose reach differs fourfold, each level with columns to suit, and then the newest, unsorted.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    /// Each sphere and its owner, in the order of `spheres`.
    members: Vec<(Sphere, u32)>,
    spheres: Spheres,
    /// The first `level_count` are in use; the rest keep their memory.
    levels: Vec<Columns>,
    level_count: usize,
    /// The members from here on are in no level.
    loose: usize,
    entries: Scratch<Vec<Entry>>,
    unsorted: Scratch<Vec<(Sphere, u32)>>,
}

impl Levels {
    /// Replaces the contents.
    pub fn refill(&mut self, members: impl Iterator<Item = (Sphere, u32)>) {
        self.members.clear();
        self.extend(members);
    }

    /// Adds many at once.
    pub fn extend(&mut self, members: impl Iterator<Item = (Sphere, u32)>) {
        self.members.extend(members);
        self.sort();
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn insert(&mut self, sphere: Sphere, owner: u32) {
        self.members.push((sphere, owner));
        let len = self.members.len();
        // Scanning the loose spheres and sorting them in cost the same in all at about this many.
        if len - self.loose > FEW.max(8 * len.isqrt()) {
            self.sort();
        } else {
            self.spheres.resize(len);
            self.spheres.set(len - 1, sphere);
        }
    }

    fn sort(&mut self) {
        (self.level_count, self.loose) = (0, 0);
        if self.members.len() > FEW {
            self.sort_into_levels();
        }
        self.spheres.resize(self.members.len());
        for (index, &(sphere, _)) in self.members.iter().enumerate() {
            self.spheres.set(index, sphere);
        }
    }

    fn sort_into_levels(&mut self) {
        std::mem::swap(&mut self.members, &mut *self.unsorted);
        let unsorted = &self.unsorted;
        let reach = |entry: &Entry| unsorted[entry.source as usize].0.reach;
        self.entries.clear();
        self.entries.extend(unsorted.iter().zip(0..).map(|((sphere, _), source)| {
            let level = sphere.reach.to_bits() >> f32::MANTISSA_DIGITS;
            Entry::new(level.into(), sphere.centre.x, source)
        }));
        self.entries.sort_unstable_by_key(|entry| entry.column);
        for entries in self.entries.chunk_by_mut(|a, b| a.column == b.column) {
            if self.level_count == self.levels.len() {
                self.levels.push(Columns::default());
            }
            let level = &mut self.levels[self.level_count];
            let widest = entries.iter().map(reach).fold(0.0, f32::max);
            level.set_scale(4.0 * widest, widest);
            entries.iter_mut().for_each(|entry| entry.column = level.key_at(unsorted[entry.source as usize].0.centre));
            entries.sort_unstable();
            level.fill(self.loose, entries);
            self.level_count += 1;
            self.loose += entries.len();
        }
        self.members.clear();
        self.members.extend(self.entries.iter().map(|entry| unsorted[entry.source as usize]));
    }

    /// Adds to `hits` the owner of every sphere that the probe touches.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, probe: Sphere, hits: &mut Hits) {
        if self.members.is_empty() {
            return;
        }
        let (spheres, before) = (self.spheres.view(), hits.found.len());
        for level in &self.levels[..self.level_count] {
            level.search(simd, spheres, probe, hits);
        }
        spheres.scan(simd, probe, self.loose..self.members.len(), f32::INFINITY, hits);
        hits.found[before..].iter_mut().for_each(|hit| *hit = self.members[*hit as usize].1);
    }
}
