//! An index for tubes of any mix of sizes, which takes insertions between searches.

use super::{Columns, Entry, Hits, Probe, Tube, Tubes};
use crate::simd::Simd;

/// Up to this many tubes are scanned whole, which is quicker than looking up columns.
const FEW: usize = 128;

/// Tubes in levels whose reach differs fourfold, each level with columns to suit, and then the newest, unsorted.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    /// How long the tubes last each side of their middles, in seconds.
    half: f32,
    /// Each tube and its owner, in the order of `tubes`.
    members: Vec<(Tube, u32)>,
    tubes: Tubes,
    /// The first `level_count` are in use; the rest keep their memory.
    levels: Vec<Columns>,
    level_count: usize,
    /// The members from here on are in no level.
    loose: usize,
    entries: Vec<Entry>,
    unsorted: Vec<(Tube, u32)>,
}

impl Levels {
    /// Replaces the contents with tubes that last `half` seconds each side of their middles.
    pub fn refill(&mut self, half: f32, members: impl Iterator<Item = (Tube, u32)>) {
        self.half = half;
        self.members.clear();
        self.members.extend(members);
        self.sort();
    }

    /// Every tube, with its owner.
    pub fn members(&self) -> &[(Tube, u32)] {
        &self.members
    }

    pub fn insert(&mut self, tube: Tube, owner: u32) {
        self.members.push((tube, owner));
        let len = self.members.len();
        // Scanning the loose tubes and sorting them in cost the same in all at about this many.
        if len - self.loose > FEW.max(8 * len.isqrt()) {
            self.sort();
        } else {
            self.tubes.resize(len);
            self.tubes.set(len - 1, tube);
        }
    }

    fn sort(&mut self) {
        (self.level_count, self.loose) = (0, 0);
        if self.members.len() > FEW {
            self.sort_into_levels();
        }
        self.tubes.resize(self.members.len());
        for (index, &(tube, _)) in self.members.iter().enumerate() {
            self.tubes.set(index, tube);
        }
    }

    fn sort_into_levels(&mut self) {
        std::mem::swap(&mut self.members, &mut self.unsorted);
        let (unsorted, half) = (&self.unsorted, self.half);
        let reach = |entry: &Entry| unsorted[entry.source as usize].0.reach(half);
        self.entries.clear();
        self.entries.extend(unsorted.iter().zip(0..).map(|((tube, _), source)| {
            let level = tube.reach(half).to_bits() >> f32::MANTISSA_DIGITS;
            Entry { column: level.into(), x: tube.middle.x, source }
        }));
        self.entries.sort_unstable_by_key(|entry| entry.column);
        for entries in self.entries.chunk_by_mut(|a, b| a.column == b.column) {
            if self.level_count == self.levels.len() {
                self.levels.push(Columns::default());
            }
            let level = &mut self.levels[self.level_count];
            let widest = entries.iter().map(reach).fold(0.0, f32::max);
            level.set_scale(4.0 * widest, widest);
            entries.iter_mut().for_each(|entry| entry.column = level.key_at(unsorted[entry.source as usize].0.middle));
            entries.sort_unstable_by(|a, b| a.column.cmp(&b.column).then(a.along_x(b)));
            level.fill(self.loose, entries);
            self.level_count += 1;
            self.loose += entries.len();
        }
        self.members.clear();
        self.members.extend(self.entries.iter().map(|entry| unsorted[entry.source as usize]));
    }

    /// Adds to `hits` the owner of every tube that the probe touches.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, probe: &Probe, hits: &mut Hits) {
        if self.members.is_empty() {
            return;
        }
        let (tubes, before) = (self.tubes.view(), hits.found.len());
        for level in &self.levels[..self.level_count] {
            level.search(simd, tubes, probe, hits);
        }
        tubes.scan(simd, probe, self.loose..self.members.len(), f32::INFINITY, hits);
        hits.found[before..].iter_mut().for_each(|hit| *hit = self.members[*hit as usize].1);
    }
}
