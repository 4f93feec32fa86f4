//! A sparse table of columns. Only occupied ones are stored, so an outlier costs one entry.

use super::spheres::{Hits, Sphere, SpheresView};
use crate::simd::Simd;
use glam::Vec3;
use std::cmp::Ordering;
use std::ops::Range;

/// A column's key has its Z in the high half and its Y in the low half. This is the step to the next Z.
pub(crate) const NEXT_ROW: u64 = 1 << 32;

/// A sphere's place in the sorted order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub column: u64,
    pub x: f32,
    /// Where the sphere was before the sort, which also breaks ties.
    pub source: u32,
}

impl Entry {
    /// The order within a column.
    #[inline]
    pub fn along_x(&self, other: &Self) -> Ordering {
        self.x.total_cmp(&other.x).then(self.source.cmp(&other.source))
    }
}

/// Where each occupied column starts among sorted spheres.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Columns {
    /// Columns to the metre.
    density: f64,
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
        (self.density, self.reach) = (1.0 / f64::from(width), reach);
    }

    /// The key of the column around `point`. Space beyond 2³¹ columns folds into the outermost ones.
    #[inline(always)]
    pub fn key_at(&self, point: Vec3) -> u64 {
        let cell = |at: f32| ((f64::from(at) * self.density + 2_147_483_648.0) as u32).clamp(2, u32::MAX - 2);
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
