//! Sweep and prune: each column is swept against itself and the four neighbours that come after it.

use super::PairIndex;
use super::prune::Sieve;
use crate::arrays::Badge;
use crate::buffer::Snug;
use crate::index::{CROWD, Hits, NEXT_ROW, Sighting, Sphere};
use crate::narrow_phase::Pairs;
use crate::simd::*;
use crate::tiles::Tile;
use std::ops::Range;

/// More candidates than ordinary packings give a particle, from which an oversized one's search watches for a crowd.
const MANY_PARTNERS: usize = 16;

/// Sightings that are made before they are pruned, unless one particle has more. They stay in the cache.
const SIGHTINGS: usize = 256;

/// How far a sweep of the columns has got.
struct Progress {
    /// The first particle that it has not finished.
    next: usize,
    /// The sightings that it has made, and those that the next particle has if they did not fit.
    count: usize,
    wanted: usize,
    effort: usize,
}

impl PairIndex {
    /// Adds to `hits` every particle whose sphere the probe touches.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, probe: Sphere, hits: &mut Hits) {
        self.columns.search(simd, self.spheres.view(), probe, hits);
        self.oversized.search(simd, probe, hits);
    }

    /// The most places by which a particle's partners in the columns can follow it.
    pub(super) fn widest_span(&self) -> usize {
        let (columns, mut beyond) = (&self.columns, 0);
        let span_from = |column: usize| {
            while columns.keys[beyond] <= columns.keys[column] + NEXT_ROW + 1 {
                beyond += 1;
            }
            (columns.starts[beyond] - columns.starts[column]) as usize
        };
        (0..columns.len()).map(span_from).max().unwrap_or(0)
    }

    /// Finds the pairs that a tile's oversized particles are in.
    #[inline(always)]
    pub(super) fn pair_oversized<S: Simd>(&self, simd: S, tile: &mut Tile) {
        let scratch = &mut *tile.scratch;
        let hits = &mut scratch.hits;
        scratch.oversized_pairs.clear();
        for &(sphere, own) in &scratch.oversized {
            hits.clear();
            hits.begin(MANY_PARTNERS, self.plan.typical_radius);
            self.columns.search(simd, self.spheres.view(), sphere, hits);
            let ordinary = hits.found.len();
            self.oversized.search(simd, sphere, hits);
            // Two oversized particles find each other, and the earlier one keeps the pair.
            let others = hits.found.iter().enumerate().filter(|&(nth, &other)| nth < ordinary || other > own);
            scratch.oversized_pairs.extend(others.map(|(_, &other)| [own.min(other), own.max(other)]));
        }
    }

    /// Lists the pairs that each particle in `range` makes with later ones, among them the sorted `oversized_pairs`.
    /// Returns the blocks of eight that it tested.
    #[inline(always)]
    pub(super) fn pair<S: Simd>(
        &self,
        simd: S,
        mut range: Range<usize>,
        (sieve, oversized_pairs): (Sieve, &[[u32; 2]]),
        (pairs, overflow): (&mut Pairs, &mut Vec<Sighting>),
    ) -> usize {
        let (mut effort, mut usual) = (0, [Sighting::default(); SIGHTINGS]);
        pairs.resize(0);
        overflow.clear();
        while !range.is_empty() {
            let sightings = if overflow.is_empty() { &mut usual[..] } else { &mut overflow[..] };
            let extra = &oversized_pairs[oversized_pairs.partition_point(|pair| (pair[0] as usize) < range.start)..];
            let progress = self.sight(simd, range.clone(), &sieve.particles.badges, extra, sightings);
            let (from, seen) = (pairs.len(), &sightings[..progress.count]);
            let mut end = from;
            let most: u32 = seen.iter().map(|sighting| sighting.hit.count_ones()).sum();
            let [owners, partners, _] = pairs.resize(from + most as usize + LANES);
            for sighting in seen {
                let lanes = sighting.lanes();
                WideIndex::splat(simd, sighting.probe).store_slice(&mut owners[end..end + LANES]);
                (places_of(simd, lanes) + sighting.first).store_slice(&mut partners[end..end + LANES]);
                end += lanes.count_ones() as usize;
            }
            pairs.resize(end);
            sieve.prune(simd, pairs, from);
            overflow.fit(if progress.wanted > SIGHTINGS { progress.wanted } else { 0 });
            (range.start, effort) = (progress.next, effort + progress.effort);
        }
        effort
    }

    /// Sweeps for each particle in `range`, for as long as there is room for its sightings. Its inner loops call
    /// nothing, which keeps their numbers in registers.
    #[inline(never)]
    fn sight<S: Simd>(
        &self,
        simd: S,
        range: Range<usize>,
        badges: &[Badge],
        mut extra: &[[u32; 2]],
        sightings: &mut [Sighting],
    ) -> Progress {
        routine!(simd => {
            let (columns, spheres, plan) = (&self.columns, self.spheres.view(), self.plan);
            let (reach, mut count, mut effort) = (columns.reach, 0, 0);
            let mut column = columns.column_of(range.start);
            let mut next_row = columns.seek(columns.keys[column] + NEXT_ROW - 1);
            while (columns.starts[column] as usize) < range.end {
                let (key, own) = (columns.keys[column], columns.run(column));
                let (mut runs, mut run_count) = ([(0, own.end as u32); 5], 1);
                let mut add_run = |column: usize| {
                    let mut run = columns.run(column);
                    if own.start < range.start {
                        run.start += spheres.x[run.clone()].partition_point(|&x| x < spheres.x[range.start] - 2.0 * reach);
                    }
                    runs[run_count] = (run.start as u32, run.end as u32);
                    run_count += 1;
                };
                if columns.keys[column + 1] == key + 1 {
                    add_run(column + 1);
                }
                while columns.keys[next_row] < key + NEXT_ROW - 1 {
                    next_row += 1;
                }
                (next_row..).take_while(|&other| columns.keys[other] <= key + NEXT_ROW + 1).for_each(add_run);

                let within = own.start.max(range.start)..own.end.min(range.end);
                for (particle, badge) in within.clone().zip(&badges[within]) {
                    let (probe, owner, before) = (spheres.get(particle), particle as u32, count);
                    let mut note = |sighting: Sighting| {
                        sightings.get_mut(count).into_iter().for_each(|slot| *slot = sighting);
                        count += usize::from(sighting.hit != 0);
                    };
                    if !probe.reach.is_nan() && plan.passive.is_none_or(|passive| passive != badge.filter) {
                        let (low, high, mut crowd) = (probe.centre.x - 2.0 * reach, probe.centre.x + probe.reach + reach, 0);
                        runs[0].0 = owner + 1;
                        for (start, end) in &mut runs[1..run_count] {
                            *start = spheres.skip_below(simd, *start..*end, low);
                        }
                        for &(start, end) in &runs[..run_count] {
                            spheres.sweep(simd, probe, (start..end, high), #[inline(always)] |tested| {
                                note(tested.sighting(owner));
                                if !tested.is_last {
                                    std::hint::cold_path();
                                    effort += 1;
                                    crowd += tested.crowd(probe.reach.min(plan.typical_radius));
                                }
                                tested.is_last || crowd < CROWD
                            });
                        }
                        effort += run_count;
                    }
                    while let [[probe, first], rest @ ..] = extra
                        && *probe == owner
                    {
                        note(Sighting { probe: owner, first: *first, end: first + 1, hit: 1 });
                        extra = rest;
                    }
                    if count > sightings.len() {
                        return Progress { next: particle, count: before, wanted: count - before, effort };
                    }
                }
                column += 1;
            }
            Progress { next: range.end, count, wanted: 0, effort }
        })
    }
}
