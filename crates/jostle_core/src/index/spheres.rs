//! Bounding spheres, and the test between them.

use crate::buffer::Snug;
use crate::simd::*;
use glam::Vec3;
use std::ops::Range;

/// A search that has found many stops after this many more whose centres lie in its own core.
///
/// Only particles spawned on top of each other come near it. They part from those that they found, and find the
/// rest later, so the cost of a crowd at one point grows with its number and not with the square.
pub(crate) const CROWD: u32 = 4;

/// A sphere that holds a particle over a stretch of time.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sphere {
    pub centre: Vec3,
    pub reach: f32,
}

/// The result of searches: indices of spheres.
#[derive(Clone, Default)]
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
    pub fn skip_below<S: Simd>(&self, simd: S, run: Range<u32>, low: f32) -> u32 {
        let mut first = run.start;
        loop {
            let below = (block(simd, self.x, first as usize).simd_lt(low).to_bitmask() as u32).trailing_ones();
            first = (first + below).min(run.end);
            if below < LANES as u32 || first == run.end {
                return first;
            }
            std::hint::cold_path();
        }
    }

    /// Tests the probe against `run` a block at a time, until X has passed `high` or `visit` returns false.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        probe: Sphere,
        (run, high): (Range<u32>, f32),
        mut visit: impl FnMut(Tested<S>) -> bool,
    ) {
        let mut first = run.start;
        loop {
            let at = first as usize;
            let (x, y, z) = (block(simd, self.x, at), block(simd, self.y, at), block(simd, self.z, at));
            let distance_squared = (Wide3 { x, y, z } - Wide3::splat(simd, probe.centre)).length_squared();
            let reach = block(simd, self.reach, at);
            let hit = distance_squared.simd_lt((reach + probe.reach) * (reach + probe.reach));
            let is_last = (self.x[at + LANES - 1] > high) | (first + LANES as u32 >= run.end);
            if !visit(Tested { first, end: run.end, hit, is_last, distance_squared, reach }) || is_last {
                return;
            }
            first += LANES as u32;
        }
    }

    /// Adds to `hits` each sphere of `run` that the probe touches, stopping once X has passed `high`.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, probe: Sphere, run: Range<usize>, high: f32, hits: &mut Hits) {
        self.sweep(
            simd,
            probe,
            (run.start as u32..run.end as u32, high),
            #[inline(always)]
            |tested| {
                hits.found.extend(set_bits(tested.sighting(0).lanes().into()).map(|lane| tested.first + lane as u32));
                hits.effort += 1;
                if hits.found.len() > hits.many {
                    hits.crowd += tested.crowd(probe.reach.min(hits.radius));
                }
                !hits.is_crowded()
            },
        );
    }
}

/// Eight spheres that a probe has been tested against. Those from `end` on are not in its run.
pub(crate) struct Tested<S: Simd> {
    first: u32,
    end: u32,
    hit: Mask<S>,
    /// Whether the probe's sweep ends with these.
    pub is_last: bool,
    distance_squared: Wide<S>,
    reach: Wide<S>,
}

impl<S: Simd> Tested<S> {
    /// How many have their centres within half of `radius` of the probe's, or of their own reach if that is less.
    #[inline(always)]
    pub fn crowd(&self, radius: f32) -> u32 {
        let core = min(self.reach, splat(self.reach.simd, radius)) * 0.5;
        Tested { hit: self.hit & self.distance_squared.simd_lt(core * core), ..*self }.sighting(0).lanes().count_ones()
    }

    #[inline(always)]
    pub fn sighting(&self, probe: u32) -> Sighting {
        Sighting { probe, first: self.first, end: self.end, hit: self.hit.to_bitmask() as u32 }
    }
}

/// Which of the eight spheres from `first` on a probe has touched.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sighting {
    pub probe: u32,
    pub first: u32,
    /// Spheres from here on do not count.
    pub end: u32,
    /// A bit for each.
    pub hit: u32,
}

impl Sighting {
    /// The bits of those that count.
    #[inline(always)]
    pub fn lanes(self) -> u8 {
        (self.hit & !(u32::MAX << (self.end - self.first).min(LANES as u32))) as u8
    }
}

#[inline(always)]
fn block<S: Simd>(simd: S, array: &[f32], first: usize) -> Wide<S> {
    Wide::from_slice(simd, &array[first..first + LANES])
}
