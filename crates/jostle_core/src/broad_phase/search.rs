//! Sweep and prune: each column is swept against itself and the four neighbours that come after it.

use super::PairIndex;
use crate::arrays::{Arrays, Badge};
use crate::buffer::Snug;
use crate::index::{Hits, NEXT_ROW, Sphere};
use crate::simd::*;
use crate::springs::Knots;
use crate::tiles::Tile;
use std::ops::Range;

/// More candidates than ordinary packings give a particle, from which its search watches for a crowd.
const MANY_PARTNERS: usize = 16;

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
        let (hits, scratch) = (&mut tile.partners, &mut *tile.scratch);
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

    /// Lists the candidates that come after each particle in `range`, among them those in the sorted `oversized_pairs`.
    #[inline(always)]
    pub(super) fn pair<S: Simd>(
        &self,
        simd: S,
        range: Range<usize>,
        badges: &[Badge],
        oversized_pairs: &[[u32; 2]],
        tile: &mut Tile,
    ) {
        let (columns, spheres) = (&self.columns, self.spheres.view());
        let (mut hits, mut owners) = (std::mem::take(&mut tile.partners), std::mem::take(&mut tile.scratch.owners));
        hits.clear();
        owners.clear();
        let mut extra = &oversized_pairs[oversized_pairs.partition_point(|pair| (pair[0] as usize) < range.start)..];
        let width = 2.0 * columns.reach;

        let mut column = columns.column_of(range.start);
        let mut next_row = columns.seek(columns.keys[column].saturating_add(NEXT_ROW - 1));
        while (columns.starts[column] as usize) < range.end {
            let (key, own) = (columns.keys[column], columns.run(column));
            let (mut runs, mut run_count) = ([(0, 0); 4], 0);
            let mut add_run = |column: usize| {
                runs[run_count] = (columns.starts[column] as usize, columns.starts[column + 1] as usize);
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
                let probe = spheres.get(particle);
                let x = probe.centre.x;
                hits.begin(MANY_PARTNERS, self.plan.typical_radius);
                if !probe.reach.is_nan() && self.plan.passive.is_none_or(|passive| passive != badge.filter) {
                    spheres.scan(simd, probe, particle + 1..own.end, x + width, &mut hits);
                    for (start, end) in &mut runs[..run_count] {
                        *start = spheres.skip_below(simd, *start..*end, x - width);
                        spheres.scan(simd, probe, *start..*end, x + width, &mut hits);
                    }
                }
                while let [[owner, partner], rest @ ..] = extra
                    && *owner as usize == particle
                {
                    hits.found.push(*partner);
                    extra = rest;
                }
                owners.make_room(hits.found.len() + LANES);
                loop {
                    owners.extend_from_slice(&[particle as u32; LANES]);
                    if owners.len() >= hits.found.len() {
                        break owners.truncate(hits.found.len());
                    }
                }
            }
            column += 1;
        }
        (tile.partners, tile.scratch.owners) = (hits, owners);
    }
}

/// Whether two particles push each other: their layers match, contacts move at least one, one is awake, and no
/// link spares them.
#[inline]
pub(crate) fn collide(particles: &Arrays, knots: &Knots, a: usize, b: usize) -> bool {
    particles.badges[a].filter.meets(particles.badges[b].filter)
        && !(particles.badges[a].stand_in && particles.badges[b].stand_in)
        && particles.motion[a].w() + particles.motion[b].w() > 0.0
        && !knots.spares(particles.badges[a].key, particles.badges[b].key)
}

/// Keeps the candidates of a tile that come within a skin of each other if each follows its `course` for `span`
/// seconds. If any particle is `choosy`, they must also [`collide`].
#[inline(always)]
pub(super) fn prune<S: Simd>(
    simd: S,
    (particles, knots): (&Arrays, &Knots),
    course: &[Row],
    span: f32,
    choosy: bool,
    tile: &mut Tile,
) {
    let (partners, owners) = (&mut tile.partners.found, &mut tile.scratch.owners);
    let (count, mut kept) = (partners.len(), 0);
    partners.resize(count.next_multiple_of(LANES), 0);
    owners.resize(count.next_multiple_of(LANES), 0);
    for first in (0..count).step_by(LANES) {
        let (a, b) = (padded(&owners[first..first + LANES]), padded(&partners[first..first + LANES]));
        let (from, to) = (Indices::new(simd, &a, course.len()), Indices::new(simd, &b, course.len()));
        let (apart, reach) = from.gather_relative(to, &particles.anchor);
        let closing = to.gather_relative(from, course).0;
        let time = min(positive(apart.dot(closing)) / (closing.length_squared() + TINY), splat(simd, span));
        let mut near = (apart - closing * time).length_squared().simd_lt(reach * reach)
            & counting_from(simd, first).simd_lt(count as u32);
        if choosy {
            for lane in lanes_of(near, LANES) {
                near.set(lane, collide(particles, knots, a[lane] as usize, b[lane] as usize));
            }
        }
        WideIndex::load_array(simd, a).compress(near).store_slice(&mut owners[kept..kept + LANES]);
        WideIndex::load_array(simd, b).compress(near).store_slice(&mut partners[kept..kept + LANES]);
        kept += near.to_bitmask().count_ones() as usize;
    }
    partners.truncate(kept);
    owners.truncate(kept);
}
