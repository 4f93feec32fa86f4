//! A sparse table of columns. Only occupied ones are stored, so an outlier costs one entry.

use super::spheres::{Hits, Sphere, SpheresView};
use crate::simd::Simd;
use glam::Vec3;
use std::ops::Range;

/// A column's key has its Z in the high half and its Y in the low half. This is the step to the next Z.
pub(crate) const NEXT_ROW: u64 = 1 << 32;

/// A sphere's place in the sorted order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub column: u64,
    /// A number that orders as its X does.
    x: i32,
    /// Where the sphere was before the sort, which also breaks ties.
    pub source: u32,
}

impl Entry {
    #[inline(always)]
    pub fn new(column: u64, x: f32, source: u32) -> Self {
        let bits = x.to_bits().cast_signed();
        Self { column, x: bits ^ ((bits >> 31) & i32::MAX), source }
    }

    /// What orders entries, short of ties.
    #[inline(always)]
    pub fn place(&self) -> (u64, i32) {
        (self.column, self.x)
    }
}

/// Where each occupied column starts among sorted spheres.
#[derive(Clone, Default)]
pub(crate) struct Columns {
    /// Columns to the metre.
    density: f32,
    /// No sphere in these columns reaches further from its centre.
    pub reach: f32,
    /// Ascending, and ended by `u64::MAX`.
    pub keys: Vec<u64>,
    /// The first sphere of each column, and then the end of the last.
    pub starts: Vec<u32>,
}

impl Columns {
    /// Sets the width of a column, in metres, and the furthest that a sphere reaches.
    pub fn set_scale(&mut self, width: f32, reach: f32) {
        (self.density, self.reach) = (1.0 / width.max(f32::MIN_POSITIVE), reach);
    }

    /// The key of the column around `point`. Space beyond four million columns folds into the outermost ones.
    #[inline(always)]
    pub fn key_at(&self, point: Vec3) -> u64 {
        // From 2²³ to 2²⁴, the bits of an `f32` count in ones.
        let cell = |at: f32| (at * self.density + 12_582_912.0).clamp(8_388_608.0, 16_777_216.0).to_bits();
        u64::from(cell(point.z)) * NEXT_ROW + u64::from(cell(point.y))
    }

    /// Fills the table from entries that are sorted by column, the first of which is sphere number `first`.
    pub fn fill(&mut self, first: usize, entries: &[Entry]) {
        self.keys.clear();
        self.starts.clear();
        let mut start = first;
        for column in entries.chunk_by(|a, b| a.column == b.column) {
            self.keys.push(column[0].column);
            self.starts.push(start as u32);
            start += column.len();
        }
        self.keys.push(u64::MAX);
        self.starts.push(start as u32);
    }

    /// Fills the table from others that follow each other, and each count their spheres from zero.
    pub fn join<'a>(&mut self, parts: impl Iterator<Item = &'a Self>) {
        self.keys.clear();
        self.starts.clear();
        let end = parts.fold(0, |first, part| {
            self.keys.extend(&part.keys[..part.len()]);
            self.starts.extend(part.starts[..part.len()].iter().map(|start| first + start));
            first + part.starts[part.len()]
        });
        self.keys.push(u64::MAX);
        self.starts.push(end);
    }

    /// The number of occupied columns.
    pub fn len(&self) -> usize {
        self.keys.len() - 1
    }

    /// The spheres in a column.
    #[inline(always)]
    pub fn run(&self, column: usize) -> Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// The column that holds a sphere.
    pub fn column_of(&self, sphere: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= sphere) - 1
    }

    /// The first column whose key is at least `key`.
    #[inline(always)]
    pub fn seek(&self, key: u64) -> usize {
        self.keys.partition_point(|&other| other < key)
    }

    /// Adds to `hits` every sphere that the probe touches. The time taken follows the occupied columns on its way.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, spheres: SpheresView, probe: Sphere, hits: &mut Hits) {
        let pad = probe.reach + self.reach;
        let (low, high) = (probe.centre - pad, probe.centre + pad);
        let (first, last) = (self.key_at(low), self.key_at(high));
        let mut column = self.seek(first);
        while self.keys[column] <= last && !hits.is_crowded() {
            let key = self.keys[column];
            let row = key - key % NEXT_ROW;
            if key % NEXT_ROW < first % NEXT_ROW {
                column = self.seek(row + first % NEXT_ROW);
            } else if key % NEXT_ROW > last % NEXT_ROW {
                column = self.seek(row + NEXT_ROW + first % NEXT_ROW);
            } else {
                let run = self.run(column);
                let start = run.start + spheres.x[run.clone()].partition_point(|&x| x < low.x);
                spheres.scan(simd, probe, start..run.end, high.x, hits);
                column += 1;
            }
        }
    }
}
