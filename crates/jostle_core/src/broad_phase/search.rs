//! Sweep and prune: each column is swept against itself and the four neighbours that come after it.

use super::PairIndex;
use crate::arrays::Arrays;
use crate::index::{Hits, NEXT_ROW, Probe, Tube};
use crate::simd::*;
use crate::tiles::Tile;
use std::ops::Range;

impl PairIndex {
    /// Adds to `hits` every particle whose tube the probe touches.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, probe: &Probe, hits: &mut Hits) {
        self.columns.search(simd, self.tubes.view(), probe, hits);
        self.oversized.search(simd, probe, hits);
    }

    #[inline(always)]
    fn probe(&self, tube: Tube) -> Probe {
        Probe { tube, from: -0.5 * self.plan.span, to: 0.5 * self.plan.span }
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
        for &(tube, own) in &scratch.oversized {
            hits.clear();
            hits.begin();
            self.columns.search(simd, self.tubes.view(), &self.probe(tube), hits);
            let ordinary = hits.found.len();
            self.oversized.search(simd, &self.probe(tube), hits);
            // Two oversized particles find each other, and the earlier one keeps the pair.
            let others = hits.found.iter().enumerate().filter(|&(nth, &other)| nth < ordinary || other > own);
            scratch.oversized_pairs.extend(others.map(|(_, &other)| [own.min(other), own.max(other)]));
        }
    }

    /// Lists the later partners of each particle in `range`, among them those in the sorted `oversized_pairs`.
    #[inline(always)]
    pub(super) fn pair<S: Simd>(&self, simd: S, range: Range<usize>, oversized_pairs: &[[u32; 2]], tile: &mut Tile) {
        let (columns, tubes) = (&self.columns, self.tubes.view());
        let (mut hits, mut owners) = (std::mem::take(&mut tile.partners), std::mem::take(&mut tile.scratch.owners));
        hits.clear();
        owners.clear();
        tile.starts.clear();
        tile.starts.resize(range.len() + 1, 0);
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

            for particle in own.start.max(range.start)..own.end.min(range.end) {
                let probe = self.probe(tubes.get(particle));
                let x = probe.tube.middle.x;
                hits.begin();
                if !probe.tube.radius.is_nan() {
                    tubes.scan(simd, &probe, particle + 1..own.end, x + width, &mut hits);
                    for (start, end) in &mut runs[..run_count] {
                        *start = tubes.skip_below(simd, *start..*end, x - width);
                        tubes.scan(simd, &probe, *start..*end, x + width, &mut hits);
                    }
                }
                while let [[owner, partner], rest @ ..] = extra
                    && *owner as usize == particle
                {
                    hits.found.push(*partner);
                    extra = rest;
                }
                loop {
                    owners.extend_from_slice(&[particle as u32; LANES]);
                    if owners.len() >= hits.found.len() {
                        break owners.truncate(hits.found.len());
                    }
                }
                tile.starts[particle + 1 - range.start] = hits.found.len() as u32;
            }
            column += 1;
        }
        (tile.partners, tile.scratch.owners) = (hits, owners);
    }
}

/// Whether two particles push each other: their layers match, and contacts move at least one.
#[inline]
pub(crate) fn collide(particles: &Arrays, a: usize, b: usize) -> bool {
    particles.badges[a].filter.meets(particles.badges[b].filter)
        && particles.motion[a].w() + particles.motion[b].w() > 0.0
}

/// Drops a tile's pairs that do not [`collide`]. `base` is its first particle.
pub(super) fn drop_indifferent(particles: &Arrays, base: usize, tile: &mut Tile) {
    let (partners, owners) = (&mut tile.partners.found, &mut tile.scratch.owners);
    let (mut read, mut kept) = (0, 0);
    for (nth, end) in tile.starts[1..].iter_mut().enumerate() {
        for pair in std::mem::replace(&mut read, *end as usize)..*end as usize {
            (owners[kept], partners[kept]) = (owners[pair], partners[pair]);
            kept += usize::from(collide(particles, base + nth, partners[pair] as usize));
        }
        *end = kept as u32;
    }
    partners.truncate(kept);
    owners.truncate(kept);
}
