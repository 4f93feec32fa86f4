//! Carries impulses from one list of pairs to the next, so that a pile stays warm-started through a sort.

use crate::buffer::Snug;
use crate::simd::*;
use crate::tiles::{Tile, Tiling};
use crate::workers::Workers;
use glam::Vec3;

/// The last list's pairs and impulses, by the indices that particles had before the sort.
#[derive(Default)]
pub(crate) struct Ledger {
    /// For each particle, where its later partners start. Particles that have arrived since have none.
    starts: Vec<u32>,
    /// With a block of padding.
    partners: Vec<u32>,
    /// With a zero at the end, for pairs that were not listed.
    impulses: Vec<Vec3>,
    /// Likewise the torques against rolling.
    rollings: Vec<Vec3>,
    /// Where each tile's pairs start, and then the end.
    firsts: Vec<usize>,
}

impl Ledger {
    /// Copies out the tiles' impulses, times `scale`. There are now `len` particles.
    pub fn record(&mut self, workers: Workers, tiling: Tiling, tiles: &mut [Tile], len: usize, scale: f32) {
        let firsts = &mut self.firsts;
        firsts.clear();
        firsts.push(0);
        tiles.iter().for_each(|tile| firsts.push(firsts[firsts.len() - 1] + tile.partners.found.len()));
        let (firsts, total) = (&*firsts, firsts[tiles.len()]);

        self.starts.fit(len + 1);
        self.starts[tiling.start(tiling.count)..].fill(total as u32);
        tiling.each(workers, tiles, &mut self.starts[..], |index, tile, starts| {
            starts.iter_mut().zip(&tile.starts).for_each(|(start, within)| *start = firsts[index] as u32 + within);
        });

        self.partners.fit(total + LANES);
        self.impulses.fit(total + 1);
        self.impulses[total] = Vec3::ZERO;
        let pairs = (&mut self.partners[..total], &mut self.impulses[..total]);
        workers.each(
            tiles,
            |index| firsts[index],
            pairs,
            |_, tile, (partners, impulses)| {
                partners.copy_from_slice(&tile.partners.found);
                impulses.iter_mut().zip(tile.batches.impulses()).for_each(|(kept, impulse)| *kept = impulse * scale);
            },
        );
    }

    /// Copies out their torques against rolling too.
    pub fn record_rolling(&mut self, workers: Workers, tiles: &mut [Tile], scale: f32) {
        let firsts = &self.firsts;
        self.rollings.fit(self.impulses.len());
        self.rollings[firsts[tiles.len()]] = Vec3::ZERO;
        workers.each(
            tiles,
            |index| firsts[index],
            &mut self.rollings[..],
            |_, tile, rollings| {
                rollings.iter_mut().zip(tile.batches.rollings()).for_each(|(kept, torque)| *kept = torque * scale);
            },
        );
    }

    /// The impulse from `a` to `b`, or zero if they were no pair.
    #[inline(always)]
    pub fn impulse<S: Simd>(&self, simd: S, a: u32, b: u32) -> Vec3 {
        self.look_up(simd, &self.impulses, a, b)
    }

    /// Likewise the torque against rolling, if those have been recorded.
    #[inline(always)]
    pub fn rolling<S: Simd>(&self, simd: S, a: u32, b: u32) -> Vec3 {
        self.look_up(simd, &self.rollings, a, b)
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, values: &[Vec3], a: u32, b: u32) -> Vec3 {
        let (low, high) = (a.min(b) as usize, a.max(b));
        let (mut first, end) = (self.starts[low] as usize, self.starts[low + 1] as usize);
        let at = loop {
            let block = WideIndex::from_slice(simd, &self.partners[first..first + LANES]);
            let at = first + block.simd_eq(high).to_bitmask().trailing_zeros() as usize;
            first += LANES;
            if (first >= end) | (at < first) {
                break std::hint::select_unpredictable(at < end.min(first), at, values.len() - 1);
            }
        };
        values[at] * std::hint::select_unpredictable(a < b, 1.0, -1.0)
    }
}
