//! Straight paths with a thickness, and the test between them.

use crate::buffer::Snug;
use crate::simd::*;
use glam::Vec3;
use std::ops::Range;

/// A search counts how crowded it is once it has found this many. Ordinary packings stay below it.
const MANY_HITS: usize = 16;

/// A search stops after finding this many further particles whose centres lie inside its own.
///
/// Only particles spawned on top of each other come near it. They part from those that they found, and find the
/// rest later, so a million at one point cost no more than a million contacts' worth each step.
const CROWD: u32 = 4;

/// A sphere in straight motion, given at the middle of a stretch of time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tube {
    pub middle: Vec3,
    pub velocity: Vec3,
    pub radius: f32,
}

impl Tube {
    /// The radius of the sphere that holds the tube, which lasts `half` seconds each side of its middle.
    pub fn reach(&self, half: f32) -> f32 {
        self.radius + self.velocity.length() * half
    }
}

/// A tube to search with, over the times from `from` to `to`, which count from the tubes' middles.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub tube: Tube,
    pub from: f32,
    pub to: f32,
}

/// The result of searches: indices of tubes.
#[derive(Clone, Default)]
pub(crate) struct Hits {
    pub found: Vec<u32>,
    /// Blocks of eight tested so far.
    pub effort: usize,
    /// The length of `found` from which the current search counts its crowd.
    many: usize,
    crowd: u32,
}

impl Hits {
    pub fn clear(&mut self) {
        self.found.clear();
        self.effort = 0;
    }

    /// Starts the search for another particle, after what has been found so far.
    #[inline(always)]
    pub fn begin(&mut self) {
        (self.many, self.crowd) = (self.found.len() + MANY_HITS, 0);
    }

    #[inline(always)]
    pub fn is_crowded(&self) -> bool {
        self.crowd >= CROWD
    }
}

/// Tubes as an array for each number, with a block of padding at the end.
#[derive(Clone, Default)]
pub(crate) struct Tubes {
    /// The middle's X, Y and Z, the velocity's, and the radius. A radius of NaN is never hit.
    arrays: [Vec<f32>; 7],
}

impl Tubes {
    pub fn resize(&mut self, len: usize) {
        self.arrays.iter_mut().for_each(|array| array.fit(len + LANES));
    }

    /// The arrays, without their padding.
    pub fn arrays_mut(&mut self) -> [&mut [f32]; 7] {
        self.arrays.each_mut().map(|array| {
            let len = array.len() - LANES;
            &mut array[..len]
        })
    }

    pub fn set(&mut self, index: usize, Tube { middle, velocity, radius }: Tube) {
        let values = [middle.x, middle.y, middle.z, velocity.x, velocity.y, velocity.z, radius];
        self.arrays.iter_mut().zip(values).for_each(|(array, value)| array[index] = value);
    }

    /// The arrays, cut to one length so that a single bounds check serves them all.
    #[inline(always)]
    pub fn view(&self) -> TubeView<'_> {
        let [x, y, z, vx, vy, vz, radius] = &self.arrays;
        let len = x.len();
        TubeView { x, rest: [&y[..len], &z[..len], &vx[..len], &vy[..len], &vz[..len], &radius[..len]] }
    }
}

/// [`Tubes`], borrowed for searching.
#[derive(Clone, Copy)]
pub(crate) struct TubeView<'a> {
    pub x: &'a [f32],
    rest: [&'a [f32]; 6],
}

impl TubeView<'_> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Tube {
        let [y, z, vx, vy, vz, radius] = self.rest;
        Tube {
            middle: Vec3::new(self.x[index], y[index], z[index]),
            velocity: Vec3::new(vx[index], vy[index], vz[index]),
            radius: radius[index],
        }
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

    /// Adds to `hits` each tube of `run` that the probe touches, stopping once X has passed `high`.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, probe: &Probe, run: Range<usize>, high: f32, hits: &mut Hits) {
        let [y, z, vx, vy, vz, radius] = self.rest;
        let mut first = run.start;
        loop {
            let middle = Wide3 { x: block(simd, self.x, first), y: block(simd, y, first), z: block(simd, z, first) };
            let velocity = Wide3 { x: block(simd, vx, first), y: block(simd, vy, first), z: block(simd, vz, first) };
            let radius = block(simd, radius, first);
            let apart = middle - Wide3::splat(simd, probe.tube.middle);
            let closing = Wide3::splat(simd, probe.tube.velocity) - velocity;
            let time = apart.dot(closing) / (closing.length_squared() + TINY);
            let time = min(max(time, splat(simd, probe.from)), splat(simd, probe.to));
            let reach = radius + probe.tube.radius;
            let indices = counting_from(simd, first);
            let hit = (apart - closing * time).length_squared().simd_lt(reach * reach)
                & indices.cast_signed().simd_lt(run.end as i32);

            let len = hits.found.len() + hit.to_bitmask().count_ones() as usize;
            hits.found.extend_from_slice(indices.compress(hit).as_slice());
            hits.found.truncate(len);
            hits.effort += 1;
            if len > hits.many {
                std::hint::cold_path();
                let core = min(radius, splat(simd, probe.tube.radius));
                hits.crowd += (hit & apart.length_squared().simd_lt(core * core)).to_bitmask().count_ones();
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
