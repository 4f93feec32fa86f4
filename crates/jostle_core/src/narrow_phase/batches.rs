//! A tile's pairs, in batches whose lanes share no movable particle.

use super::{Colours, Ledger, Pairs, Turning};
use crate::buffer::Snug;
use crate::simd::*;
use crate::tiles::{GROUPS, Group, Tiling};
use glam::Vec3;

/// Eight contacts between particles. Spare lanes repeat the first, so they write the same values to the same rows.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct PairBatch {
    /// The two particles, counted from the start of the batch's window.
    pub a: [u32; LANES],
    pub b: [u32; LANES],
    /// `b`'s anchor less `a`'s.
    pub anchors_apart: Vectors,
    /// What the contact added to `b`'s velocity less `a`'s in the last substep.
    pub impulse: Vectors,
    /// The smaller radius. Until the batch is prepared, its bits are the pair's entry in the ledger.
    pub size: [f32; LANES],
    pub friction: [f32; LANES],
    /// The slowest approach that is an impact, in m/s.
    pub threshold: [f32; LANES],
}

impl PairBatch {
    /// The two particles of each lane, in a window of `len`.
    #[inline(always)]
    pub fn ends<S: Simd>(&self, simd: S, len: usize) -> Ends {
        Ends::new(simd, &self.a, &self.b, len)
    }
}

/// A tile's batches: by group, and within a group by colour.
#[derive(Clone, Default)]
pub(crate) struct Batches {
    batches: Vec<PairBatch>,
    /// One for each batch, or none if nothing spins.
    turnings: Vec<Turning>,
    /// The first batch of each group, and then the end.
    groups: [usize; GROUPS.len() + 1],
    /// For each group, the number of batches of each of its colours.
    colours: [Vec<u32>; GROUPS.len()],
    /// For each pair, its batch times eight plus its lane.
    slots: Vec<u32>,
}

/// The batches of one group.
pub(crate) struct GroupBatches<'a> {
    batches: &'a mut [PairBatch],
    turnings: &'a mut [Turning],
    colours: &'a [u32],
}

impl<'a> GroupBatches<'a> {
    /// The batches of each colour, no two of which share a movable particle.
    #[inline(always)]
    pub fn colours(mut self) -> impl Iterator<Item = (&'a mut [PairBatch], &'a mut [Turning])> {
        self.colours.iter().map_while(move |&count| {
            let turnings = self.turnings.split_off_mut(..count as usize).unwrap_or_default();
            Some((self.batches.split_off_mut(..count as usize)?, turnings))
        })
    }
}

impl Batches {
    pub fn has(&self, group: Group) -> bool {
        self.groups[group as usize] < self.groups[group as usize + 1]
    }

    pub fn group_mut(&mut self, group: Group) -> GroupBatches<'_> {
        let range = self.groups[group as usize]..self.groups[group as usize + 1];
        let turnings = self.turnings.get_mut(range.clone()).unwrap_or_default();
        GroupBatches { batches: &mut self.batches[range], turnings, colours: &self.colours[group as usize] }
    }

    /// Each pair's impulse, in the order in which the pairs were listed.
    pub fn impulses(&self) -> impl Iterator<Item = Vec3> {
        (0..self.slots.len()).map(|nth| self.impulse(nth))
    }

    /// The number of batches.
    pub fn len(&self) -> usize {
        self.batches.len()
    }

    /// For each pair in the same order, its batch times eight plus its lane.
    pub(super) fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// A batch's impulses, or its torques against `rolling`.
    #[inline(always)]
    pub(super) fn held(&self, batch: usize, rolling: bool) -> &Vectors {
        if rolling {
            self.turnings.get(batch).map_or(&Vectors::ZERO, |it| &it.rolling)
        } else {
            &self.batches[batch].impulse
        }
    }

    /// Gives up the memory of the slots, to list the next pairs in.
    pub fn take_slots(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.slots)
    }

    /// The impulse of the `nth` pair that was listed.
    #[inline]
    pub fn impulse(&self, nth: usize) -> Vec3 {
        let slot = self.slots[nth] as usize;
        self.batches[slot / LANES].impulse.get(slot % LANES)
    }

    /// Its torques, if anything spins.
    #[cfg(feature = "save")]
    pub(super) fn torques(&self, nth: usize) -> Option<super::saved::Torques> {
        let (batch, lane) = (self.slots[nth] as usize / LANES, self.slots[nth] as usize % LANES);
        let turning = self.turnings.get(batch)?;
        Some(super::saved::Torques { friction: turning.torque.get(lane), rolling: turning.rolling.get(lane) })
    }

    /// Replaces the batches with a tile's pairs, whose slots it takes. `motion` is needed if any particle is immovable.
    /// `sources` has each particle's index in the ledger.
    #[inline(always)]
    pub fn pack<S: Simd>(
        &mut self,
        simd: S,
        (tiling, tile): (Tiling, usize),
        (pairs, colours): (&mut Pairs, &mut Colours),
        motion: Option<&[Row]>,
        (ledger, sources): (&Ledger, &[u32]),
    ) {
        colours.paint((tiling, tile), pairs, motion);
        for (nth, group) in GROUPS.into_iter().enumerate() {
            self.groups[nth + 1] = colours.lay_out(group, self.groups[nth], &mut self.colours[nth]);
        }
        self.batches.fit(self.groups[GROUPS.len()]);
        colours.deal(&mut pairs.slots);
        let (batches, find) = (&mut self.batches[..], ledger.finder(simd));
        for ((&slot, &a), &b) in pairs.slots.iter().zip(&pairs.owners).zip(&pairs.partners) {
            let (batch, lane) = (&mut batches[slot as usize / LANES], slot as usize % LANES);
            (batch.a[lane], batch.b[lane]) = (a, b);
            batch.size[lane] = f32::from_bits(find(sources[a as usize], sources[b as usize]));
        }
        for slot in colours.spares() {
            let PairBatch { a, b, size, .. } = &mut batches[slot / LANES];
            (slot % LANES..LANES).for_each(|lane| (a[lane], b[lane], size[lane]) = (a[0], b[0], size[0]));
        }
        self.slots = std::mem::take(&mut pairs.slots);
    }

    /// Gives each batch a turning if anything `spins`.
    pub fn set_spins(&mut self, spins: bool) {
        self.turnings.fit(if spins { self.batches.len() } else { 0 });
    }
}
