//! Carries impulses from one list of pairs to the next, so that a pile stays warm-started through a sort.

use crate::buffer::Snug;
use crate::simd::*;
use crate::tiles::{Tile, Tiling};
use crate::workers::Workers;

/// The last list's pairs and impulses, by the indices that particles had before the sort.
#[derive(Default)]
pub(crate) struct Ledger {
    /// For each particle, where its later partners start. Particles that have arrived since have none.
    starts: Vec<u32>,
    /// With a block of padding.
    partners: Vec<u32>,
    /// Each pair's row of `impulses`, and then the row for pairs that were not listed.
    slots: Vec<u32>,
    /// The batches' lanes, and then a zero.
    impulses: Vec<Row>,
    /// Likewise the torques against rolling. Empty unless some particle resists it.
    rollings: Vec<Row>,
    /// Where each tile's pairs start, and its rows; and then the ends.
    firsts: Vec<[usize; 2]>,
}

/// Marks an entry whose two particles have changed places. It is the sign of an `f32`.
const TURNED: u32 = 1 << 31;

impl Ledger {
    /// Copies out the tiles' impulses times `scale`, and their torques if any particle `resists` rolling. There are now
    /// `len` particles.
    pub fn record(
        &mut self,
        workers: Workers,
        (tiling, tiles): (Tiling, &mut [Tile]),
        len: usize,
        (scale, resists): (f32, bool),
    ) {
        let firsts = &mut self.firsts;
        firsts.clear();
        firsts.push([0; 2]);
        for tile in &*tiles {
            let [pairs, rows] = firsts[firsts.len() - 1];
            firsts.push([pairs + tile.partners.len(), rows + tile.batches.len() * LANES]);
        }
        let (firsts, [pairs, rows]) = (&*firsts, firsts[tiles.len()]);

        self.starts.fit(len + 1);
        self.starts[tiling.start(tiling.count)..].fill(pairs as u32);
        tiling.each(workers, tiles, &mut self.starts[..], |nth, tile, starts| {
            let first = firsts[nth][0] as u32;
            starts.iter_mut().zip(&tile.starts).for_each(|(start, within)| *start = first + within);
        });

        self.partners.fit(pairs + LANES);
        self.slots.fit(pairs + 1);
        self.slots[pairs] = rows as u32;
        let data = (&mut self.partners[..pairs], &mut self.slots[..pairs]);
        workers.each(
            tiles,
            |nth| firsts[nth][0],
            data,
            |nth, tile, (partners, slots)| {
                let first = firsts[nth][1] as u32;
                partners.copy_from_slice(&tile.partners);
                slots.iter_mut().zip(tile.batches.slots()).for_each(|(slot, within)| *slot = first + within);
            },
        );

        self.impulses.fit(rows + 1);
        self.rollings.fit(if resists { rows + 1 } else { 0 });
        for (values, rolling) in [(&mut self.impulses, false), (&mut self.rollings, true)] {
            let Some((zero, values)) = values.split_last_mut() else { continue };
            *zero = Row::default();
            workers.each(
                tiles,
                |nth| firsts[nth][1],
                values,
                |_, tile, rows| {
                    kernel!(workers.simd, simd => for nth in 0..tile.batches.len() {
                        store(rows, nth * LANES, tile.batches.held(nth, rolling).load(simd) * scale, splat(simd, 0.0));
                    });
                },
            );
        }
    }

    /// As [`record`](Self::record), from a file's pairs.
    #[cfg(feature = "save")]
    pub fn load(&mut self, pairs: &[super::SavedPair], len: usize, scale: f32, resists: bool) {
        let start = |start: &mut usize, particle: usize| {
            *start += pairs[*start..].iter().take_while(|pair| (pair.owner as usize) < particle).count();
            Some(*start as u32)
        };
        self.starts = (0..=len).scan(0, start).collect();
        self.partners = pairs.iter().map(|pair| pair.partner).chain([0; LANES]).collect();
        self.slots = (0..=pairs.len() as u32).collect();
        let rows = |vector: fn(&super::SavedPair) -> glam::Vec3| {
            pairs.iter().map(|pair| Row::new(vector(pair) * scale, 0.0)).chain([Row::default()]).collect()
        };
        self.impulses = rows(|pair| pair.impulse);
        self.rollings = if resists { rows(|pair| pair.torques.unwrap_or_default().rolling) } else { Vec::new() };
    }

    /// Gives a function that finds the entry of a pair.
    #[inline(always)]
    pub(super) fn finder<S: Simd>(&self, simd: S) -> impl Fn(u32, u32) -> u32 {
        let (starts, partners, slots) = (&self.starts[..], &self.partners[..], &self.slots[..]);
        #[inline(always)]
        move |a: u32, b: u32| {
            let (range, high) = (&starts[a.min(b) as usize..a.min(b) as usize + 2], a.max(b));
            let (mut first, end) = (range[0] as usize, range[1] as usize);
            loop {
                let block = WideIndex::from_slice(simd, &partners[first..first + LANES]);
                let at = first + block.simd_eq(high).to_bitmask().trailing_zeros() as usize;
                first += LANES;
                if first >= end || at < first {
                    let row = slots[std::hint::select_unpredictable(at < end, at, slots.len() - 1)];
                    return row | (b.wrapping_sub(a) & TURNED);
                }
                std::hint::cold_path();
            }
        }
    }

    /// What the first particles of eight entries gave their second.
    #[inline(always)]
    pub(super) fn impulses<S: Simd>(&self, entries: WideIndex<S>) -> Wide3<S> {
        read(&self.impulses, entries)
    }

    /// Likewise the torques against rolling.
    #[inline(always)]
    pub(super) fn rollings<S: Simd>(&self, entries: WideIndex<S>) -> Wide3<S> {
        if self.rollings.is_empty() { Wide3::zero(entries.simd) } else { read(&self.rollings, entries) }
    }
}

#[inline(always)]
fn read<S: Simd>(values: &[Row], entries: WideIndex<S>) -> Wide3<S> {
    let (rows, sign) = ((entries & !TURNED).to_array(), Wide::from_bits(entries & TURNED | 1f32.to_bits()));
    Indices::new(entries.simd, &rows, values.len()).gather(values).0 * sign
}
