//! Sorts the particles by place: into columns, and along X within each.

use super::plan::Plan;
use crate::arrays::{Arrays, Badge, Window};
use crate::buffer::Snug;
use crate::index::{Columns, Entry, NEXT_ROW};
use crate::simd::*;
use crate::workers::Workers;

/// The column of a particle that has been removed.
const NOWHERE: u64 = u64::MAX;

/// The last sort's permutation, and its working memory.
#[derive(Default)]
pub(crate) struct Sorter {
    /// For each particle in its new place, where it was.
    pub sources: Vec<u32>,
    entries: Vec<Entry>,
    spare_entries: Vec<Entry>,
    counts: Vec<u32>,
    spare_rows: Vec<Row>,
    spare_badges: Vec<Badge>,
}

impl Sorter {
    /// Sorts the particles, drops those that have been removed, and fills `columns` to match.
    pub fn sort(&mut self, workers: Workers, particles: &mut Arrays, plan: &Plan, columns: &mut Columns) {
        columns.set_scale(2.0 * plan.reach, plan.reach);
        self.entries.fit(particles.len());
        workers.chunks(particles.len(), (particles.window(), &mut self.entries[..]), |first, (window, entries)| {
            kernel!(workers.simd, simd => locate(simd, window, plan, columns, first, entries));
        });
        self.sort_by_column();
        columns.fill(0, &self.entries);

        let (columns, len) = (&*columns, self.entries.len());
        let parts = (len / 1024).next_power_of_two();
        let cut = |part: usize| columns.starts[columns.column_of(part * len / parts)] as usize;
        self.sources.fit(len);
        let data = (&mut self.entries[..], &mut self.sources[..]);
        workers.each(&mut vec![(); parts], cut, data, |_, (), (entries, sources)| {
            entries.chunk_by_mut(|a, b| a.column == b.column).for_each(sort_along_x);
            sources.iter_mut().zip(&*entries).for_each(|(source, entry)| *source = entry.source);
        });

        for rows in particles.rows_mut() {
            permute(workers, &self.sources, rows, &mut self.spare_rows);
        }
        permute(workers, &self.sources, &mut particles.badges, &mut self.spare_badges);
    }

    /// A stable radix sort over the occupied range of columns: one pass for a compact scene, and a few more for one
    /// with distant outliers.
    fn sort_by_column(&mut self) {
        let (mut low, mut high, mut gone) = ([u32::MAX; 2], [0; 2], false);
        for entry in &self.entries {
            if entry.column == NOWHERE {
                gone = true;
                continue;
            }
            let cell = [(entry.column / NEXT_ROW) as u32, entry.column as u32];
            low = [low[0].min(cell[0]), low[1].min(cell[1])];
            high = [high[0].max(cell[0]), high[1].max(cell[1])];
        }
        if gone {
            self.entries.retain(|entry| entry.column != NOWHERE);
        }
        if self.entries.is_empty() {
            return;
        }
        let height = u64::from(high[1] - low[1]) + 1;
        let rank = |column: u64| (column / NEXT_ROW - u64::from(low[0])) * height + u64::from(column as u32 - low[1]);
        let bits = (u64::from(high[0] - low[0]) * height + height).ilog2() + 1;
        let passes = bits.div_ceil((self.entries.len().ilog2() + 1).clamp(6, 16));
        let digit_bits = bits.div_ceil(passes);

        self.spare_entries.fit(self.entries.len());
        for shift in (0..passes).map(|pass| pass * digit_bits) {
            let digit = |entry: &Entry| (rank(entry.column) >> shift) as usize & ((1 << digit_bits) - 1);
            self.counts.clear();
            self.counts.resize(1 << digit_bits, 0);
            self.entries.iter().for_each(|entry| self.counts[digit(entry)] += 1);
            self.counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for entry in &self.entries {
                let next = &mut self.counts[digit(entry)];
                self.spare_entries[*next as usize] = *entry;
                *next += 1;
            }
            std::mem::swap(&mut self.entries, &mut self.spare_entries);
        }
    }
}

/// Sorts a column, which is nearly in order from last time: by insertion, unless that turns out to be slow.
fn sort_along_x(column: &mut [Entry]) {
    let mut moves_left = 24 * column.len();
    for next in 1..column.len() {
        let (entry, mut place) = (column[next], next);
        // The sort by column has left equals in the order of their sources.
        while place > 0 && column[place - 1].x > entry.x {
            column[place] = column[place - 1];
            place -= 1;
        }
        column[place] = entry;
        let Some(left) = moves_left.checked_sub(next - place) else { return column.sort_unstable_by(Entry::along_x) };
        moves_left = left;
    }
}

/// Moves each anchor to its particle, and writes where the middle of its path lies.
#[inline(always)]
fn locate<S: Simd>(simd: S, particles: Window, plan: &Plan, columns: &Columns, base: usize, entries: &mut [Entry]) {
    for first in particles.blocks() {
        let (anchor, w) = load(simd, particles.anchor, first);
        let (offset, radius) = load(simd, particles.offset, first);
        let (anchor, remainder) = anchor.add_exactly(offset);
        store(particles.anchor, first, anchor, w);
        store(particles.offset, first, remainder, radius);

        let middle = plan.paths(anchor, load(simd, particles.motion, first).0, radius).middle;
        for (lane, (entry, badge)) in
            entries[first..].iter_mut().zip(&particles.badges[first..]).take(LANES).enumerate()
        {
            let column = if badge.is_gone() { NOWHERE } else { columns.key_at(middle.lane(lane)) };
            *entry = Entry { column, x: middle.x[lane], source: (base + first + lane) as u32 };
        }
    }
}

fn permute<T: Copy + Default + Send + Sync>(workers: Workers, sources: &[u32], items: &mut Vec<T>, spare: &mut Vec<T>) {
    spare.fit(sources.len());
    workers.chunks(sources.len(), (&mut spare[..], sources), |_, (sorted, sources)| {
        sorted.iter_mut().zip(sources).for_each(|(item, &source)| *item = items[source as usize]);
    });
    std::mem::swap(items, spare);
}
