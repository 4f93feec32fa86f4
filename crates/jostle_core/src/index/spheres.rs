//! Bounding spheres, and the test between them.

use crate::buffer::Snug;
use crate::simd::*;
use glam::Vec3;
use std::ops::Range;

/// A search that has found many stops after this many more whose centres lie in its own core.
///
/// Only particles spawned on top of each other come near it. They part from those that they found, and find the
/// rest later, so the cost of a crowd at one point grows with its number and not with the square.
const CROWD: u32 = 4;

/// A sphere that holds a particle over a stretch of time.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sphere {
    pub centre: Vec3,
    pub reach: f32,
}

/// The result of searches: indices of spheres.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hits {
    pub found: Vec<u32>,
    /// Blocks of eight tested so far.
    pub effort: usize,
    /// The length of `found` from which the current search counts its crowd.
    many: usize,
    radius: f32,
    crowd: u32,
}

impl Hits {
    pub fn clear(&mut self) {
        self.found.clear();
        self.effort = 0;
    }

    /// Starts another search, after what has been found so far. Once it has found `many`, it counts its crowd: the
    /// centres within half of `radius`, or of either reach if that is less.
    #[inline(always)]
    pub fn begin(&mut self, many: usize, radius: f32) {
        (self.many, self.radius, self.crowd) = (self.found.len() + many, radius, 0);
    }

    #[inline(always)]
    pub fn is_crowded(&self) -> bool {
        self.crowd >= CROWD
    }
}

/// Spheres as an array for each number, with a block of padding at the end.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Spheres {
    /// X, Y, Z and reach. A reach of NaN is never hit.
    arrays: [Vec<f32>; 4],
}

impl Spheres {
    pub fn resize(&mut self, len: usize) {
        self.arrays.iter_mut().for_each(|array| array.fit(len + LANES));
    }

    /// The arrays, with their padding.
    pub fn arrays_mut(&mut self) -> [&mut [f32]; 4] {
        self.arrays.each_mut().map(Vec::as_mut_slice)
    }

    pub fn set(&mut self, index: usize, Sphere { centre, reach }: Sphere) {
        let [x, y, z, reaches] = &mut self.arrays;
        (x[index], y[index], z[index], reaches[index]) = (centre.x, centre.y, centre.z, reach);
    }

    /// The arrays, cut to one length so that a single bounds check serves them all.
    #[inline(always)]
    pub fn view(&self) -> SpheresView<'_> {
        let [x, y, z, reach] = &self.arrays;
        SpheresView { x, y: &y[..x.len()], z: &z[..x.len()], reach: &reach[..x.len()] }
    }
}

/// [`Spheres`], borrowed for searching.
#[derive(Clone, Copy)]
pub(crate) struct SpheresView<'a> {
    pub x: &'a [f32],
    y: &'a [f32],
    z: &'a [f32],
    reach: &'a [f32],
}

impl SpheresView<'_> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Sphere {
        Sphere { centre: Vec3::new(self.x[index], self.y[index], self.z[index]), reach: self.reach[index] }
    }

    /// The first index in `run`, which is sorted by X, whose X is at least `low`.
    #[inline(always)]
    pub fn skip_below<S: Simd>(&self, simd: S, run: Range<usize>, low: f32) -> usize {
        let mut first = run.start;
        loop {
            let below = block(simd, self.x, first).simd_lt(low).to_bitmask().trailing_ones() as usize;
            first = (first + below).min(run.end);
            if below < LANES || first == run.end {
                return first;
            }
        }
    }

    /// Adds to `hits` each sphere of `run` that the probe touches, stopping once X has passed `high`.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, probe: Sphere, run: Range<usize>, high: f32, hits: &mut Hits) {
        let mut first = run.start;
        loop {
            let (x, y, z) = (block(simd, self.x, first), block(simd, self.y, first), block(simd, self.z, first));
            let distance_squared = (Wide3 { x, y, z } - Wide3::splat(simd, probe.centre)).length_squared();
            let reach = block(simd, self.reach, first);
            let (both, indices) = (reach + probe.reach, counting_from(simd, first));
            let hit = distance_squared.simd_lt(both * both) & indices.cast_signed().simd_lt(run.end as i32);

            let len = hits.found.len() + hit.to_bitmask().count_ones() as usize;
            hits.found.make_room(len + LANES + LANES);
            hits.found.extend_from_slice(indices.compress(hit).as_slice());
            hits.found.truncate(len);
            hits.effort += 1;
            if len > hits.many {
                std::hint::cold_path();
                let core = min(reach, splat(simd, probe.reach.min(hits.radius))) * 0.5;
                hits.crowd += (hit & distance_squared.simd_lt(core * core)).to_bitmask().count_ones();
                if hits.is_crowded() {
                    return;
                }
            }
            first += LANES;
            if (first >= run.end) | (self.x[first - 1] > high) {
                return;
            }
        }
    }
}

#[inline(always)]
fn block<S: Simd>(simd: S, array: &[f32], first: usize) -> Wide<S> {
    Wide::from_slice(simd, &array[first..first + LANES])
}
