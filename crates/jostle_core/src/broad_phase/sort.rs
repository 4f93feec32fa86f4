//! Sorts the particles by place: into columns, and along X within each.
//!
//! They are nearly in order from last time. So each thread takes a range of columns, and finds its particles in the
//! few stretches that hold any. The order is total, and does not depend on those ranges.

use super::plan::Plan;
use crate::arrays::{Arrays, Badge, Window};
use crate::buffer::Snug;
use crate::index::{Columns, Entry, NEXT_ROW};
use crate::simd::*;
use crate::workers::Workers;
use arrayvec::ArrayVec;
use glam::UVec2;
use std::ops::Range;

/// The column of a particle that has been removed.
const NOWHERE: u64 = u64::MAX;

/// Particles in a stretch.
const STRETCH: usize = 512;

/// The fewest particles in a range of columns, and the most that stay in the cache.
const RANGE_SIZES: [usize; 2] = [1000, 16_000];

/// The most ranges. When particles are in no order, each range has to look at them all.
const MOST_RANGES: usize = 32;

/// The last sort's permutation, and its working memory.
#[derive(Default)]
pub(crate) struct Sorter {
    /// For each particle in its new place, where it was.
    pub sources: Vec<u32>,
    entries: Vec<Entry>,
    stretches: Vec<Cells>,
    ranges: Vec<Sorted>,
    spare_rows: Vec<Row>,
    spare_badges: Vec<Badge>,
}

/// A rectangle of columns, by Y and Z. It is empty if its corners are the wrong way round.
#[derive(Clone, Copy, Default)]
struct Cells {
    low: UVec2,
    high: UVec2,
}

/// The particles in a range of columns.
#[derive(Default)]
struct Sorted {
    entries: Vec<Entry>,
    columns: Columns,
    /// Where each bucket of columns ends.
    ends: Vec<u32>,
}

impl Sorter {
    /// Sorts the particles, drops those that have been removed, and fills `columns` to match.
    pub fn sort(&mut self, workers: Workers, particles: &mut Arrays, plan: &Plan, columns: &mut Columns) {
        let (Self { sources, entries, stretches, ranges, spare_rows, spare_badges }, len) = (self, particles.len());
        columns.set_scale(2.0 * plan.reach, plan.reach);
        entries.fit(len);
        stretches.fit(len.div_ceil(STRETCH));
        let data = (particles.window(), &mut entries[..]);
        workers.each(
            stretches,
            |nth| nth * STRETCH,
            data,
            |nth, cells, (window, entries)| {
                *cells = kernel!(workers.simd, simd => locate(simd, window, plan, columns, nth * STRETCH, entries));
            },
        );

        let count = workers.threads().max(len / RANGE_SIZES[1]).min(len / RANGE_SIZES[0]).clamp(1, MOST_RANGES);
        let cut = |nth: usize| entries[nth * len / count..].iter().take(4).map(|entry| entry.column).min();
        let mut cuts: ArrayVec<_, { MOST_RANGES + 1 }> = (1..count).filter_map(cut).chain([0, NOWHERE]).collect();
        cuts.sort_unstable();
        ranges.resize_with(count, Sorted::default);
        workers.each(ranges, |_| 0, (), |nth, range, ()| range.fill(cuts[nth]..cuts[nth + 1], entries, stretches));

        let mut starts = [0; MOST_RANGES + 1];
        ranges.iter().enumerate().for_each(|(nth, range)| starts[nth + 1] = starts[nth] + range.entries.len());
        columns.join(ranges.iter().map(|range| &range.columns));
        sources.fit(starts[count]);
        workers.each(
            ranges,
            |nth| starts[nth],
            &mut sources[..],
            |_, range, sources| sources.iter_mut().zip(&range.entries).for_each(|(to, entry)| *to = entry.source),
        );
        for rows in particles.rows_mut() {
            permute(workers, sources, rows, spare_rows);
        }
        permute(workers, sources, &mut particles.badges, spare_badges);
    }
}

impl Cells {
    const NONE: Self = Self { low: UVec2::MAX, high: UVec2::MIN };

    #[inline(always)]
    fn of(column: u64) -> UVec2 {
        UVec2::new(column as u32, (column / NEXT_ROW) as u32)
    }

    #[inline(always)]
    fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl Sorted {
    /// Takes the entries in some `columns`, by a counting sort. A bucket is one column, unless they are spread thinly.
    fn fill(&mut self, columns: Range<u64>, entries: &[Entry], stretches: &[Cells]) {
        let rows = [columns.start, columns.end].map(|column| Cells::of(column).y);
        let near = || {
            let all = stretches.iter().zip(entries.chunks(STRETCH));
            all.filter(|(cells, _)| cells.low.y <= rows[1] && rows[0] <= cells.high.y)
        };
        let own = || near().flat_map(|(_, entries)| entries).filter(|entry| columns.contains(&entry.column));
        let Cells { low, high } = near().fold(Cells::NONE, |all, (&cells, _)| all.with(cells));
        let (low, high) = (low.with_y(low.y.max(rows[0])), high.with_y(high.y.min(rows[1])));
        let size = (high.saturating_sub(low) + 1).as_u64vec2();
        let most = near().map(|(_, entries)| entries.len()).sum::<usize>().max(1);
        let shift = size.element_product().ilog2().saturating_sub(most.ilog2());
        let bucket = |entry: &Entry| {
            let cell = (Cells::of(entry.column) - low).as_u64vec2();
            ((cell.y * size.x + cell.x) >> shift) as usize
        };

        self.ends.clear();
        self.ends.fit((size.element_product() >> shift) as usize + 1);
        let ends = &mut self.ends[..];
        own().for_each(|entry| ends[bucket(entry)] += 1);
        self.entries.fit(ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start)) as usize);
        let sorted = &mut self.entries[..];
        own().for_each(|entry| {
            let next = &mut ends[bucket(entry)];
            sorted[*next as usize] = *entry;
            *next += 1;
        });
        ends.iter().fold(0, |start, &end| {
            sort_bucket(&mut sorted[start..end as usize]);
            end as usize
        });
        self.columns.fill(0, sorted);
    }
}

/// Sorts entries that are in the order of their sources: by insertion, unless that turns out to be slow.
#[inline]
fn sort_bucket(entries: &mut [Entry]) {
    let mut moves_left = 24 * entries.len();
    for next in 1..entries.len() {
        let (entry, mut place) = (entries[next], next);
        while place > 0 && entries[place - 1].place() > entry.place() {
            entries[place] = entries[place - 1];
            place -= 1;
        }
        entries[place] = entry;
        let Some(left) = moves_left.checked_sub(next - place) else { return entries.sort_unstable() };
        moves_left = left;
    }
}

/// Moves each anchor to its particle, and writes where the middle of its path lies. Returns the columns that those span.
#[inline(always)]
fn locate<S: Simd>(
    simd: S,
    particles: Window,
    plan: &Plan,
    columns: &Columns,
    base: usize,
    entries: &mut [Entry],
) -> Cells {
    let mut cells = Cells::NONE;
    for first in particles.blocks() {
        let (anchor, w) = load(simd, particles.anchor, first);
        let (offset, radius) = load(simd, particles.offset, first);
        let (anchor, remainder) = anchor.add_exactly(offset);
        store(particles.anchor, first, anchor, w);
        store(particles.offset, first, remainder, radius);

        let middle = plan.paths(anchor, load(simd, particles.motion, first).0, radius).middle;
        let block = entries[first..].iter_mut().zip(&particles.badges[first..]).take(LANES);
        for (lane, (entry, badge)) in block.enumerate() {
            *entry = Entry::new(columns.key_at(middle.lane(lane)), middle.x[lane], (base + first + lane) as u32);
            let cell = Cells::of(entry.column);
            cells = cells.with(Cells { low: cell, high: cell });
            if badge.is_gone() {
                entry.column = NOWHERE;
            }
        }
    }
    cells
}

fn permute<T: Copy + Default + Send + Sync>(workers: Workers, sources: &[u32], items: &mut Vec<T>, spare: &mut Vec<T>) {
    spare.fit(sources.len());
    workers.chunks(sources.len(), (&mut spare[..], sources), |_, (sorted, sources)| {
        let items = &items[..];
        sorted.iter_mut().zip(sources).for_each(|(item, &source)| *item = items[source as usize]);
    });
    std::mem::swap(items, spare);
}
