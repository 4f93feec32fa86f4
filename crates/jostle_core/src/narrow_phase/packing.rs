//! Gives each of a tile's pairs a lane, such that the lanes of a batch share no movable particle.

use crate::buffer::Snug;
use crate::simd::{LANES, Row};
use crate::tiles::{GROUPS, Group, Tiling};

/// Ranks of pairs. Within a colour, those of a rank are put together, so that batches tend to be all apart or all
/// eventful. That changes no result.
pub(crate) const RANKS: usize = 4;

/// The classes of one colour: one for each group and rank, rounded up.
const CLASSES: usize = (GROUPS.len() * RANKS).next_power_of_two();

/// A tile's pairs while they are being listed, in the order of their owners.
#[derive(Default)]
pub(crate) struct Pairs {
    /// The lower index of each, and the higher.
    pub owners: Vec<u32>,
    pub partners: Vec<u32>,
    /// At first its rank, then its class, and at last its batch times eight plus its lane.
    pub slots: Vec<u32>,
}

impl Pairs {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.owners.len()
    }

    /// Sets the number of pairs, and returns the three arrays.
    #[inline]
    pub fn resize(&mut self, len: usize) -> [&mut [u32]; 3] {
        [&mut self.owners, &mut self.partners, &mut self.slots].map(|array| {
            array.fit(len);
            &mut array[..len]
        })
    }
}

/// Working memory for packing.
#[derive(Default)]
pub(crate) struct Colours {
    /// The first 32 colours that each particle's contacts have, a bit each, by its index modulo the length. Particles
    /// that share an entry only avoid each other's colours needlessly.
    taken: Vec<u32>,
    /// How many beyond those to skip. Only a particle far larger than its neighbours gets there.
    beyond: Vec<u32>,
    /// For each class: how many pairs it has, and later its next free slot.
    classes: Vec<u32>,
}

impl Colours {
    /// Gives each pair of a tile the lowest colour that neither particle has, and so its class. `motion` is needed if
    /// any particle is immovable.
    #[inline(always)]
    pub(super) fn paint(&mut self, (tiling, tile): (Tiling, usize), pairs: &mut Pairs, motion: Option<&[Row]>) {
        let Pairs { owners, partners, slots } = pairs;
        let end = tiling.start(tile + 1) as u32;
        let seam = [tile, tile + 1].map(|tile| tiling.base(tile, Group::Seam) as u32);
        for ((slot, &a), &b) in slots.iter_mut().zip(&*owners).zip(&*partners) {
            let crosses = b >= end;
            *slot += (u32::from(crosses) + u32::from(crosses & ((a < seam[0]) | (b >= seam[1])))) * RANKS as u32;
        }

        let wrap = (tiling.range(tile).len() * 3 / 2).next_power_of_two() - 1;
        self.beyond.clear();
        self.taken.clear();
        self.taken.resize(wrap + 1, 0);
        let taken = &mut self.taken[..=wrap];
        let mut highest = u32::BITS;
        for ((slot, &a), &b) in slots.iter_mut().zip(&*owners).zip(&*partners) {
            let at = [a as usize & wrap, b as usize & wrap];
            let (of_a, of_b) = (taken[at[0]], taken[at[1]]);
            let mut colour = (of_a | of_b).trailing_ones();
            if colour < u32::BITS {
                // A particle that contacts do not move can be in every lane at once.
                let bit = |index: u32| u32::from(motion.is_none_or(|it| it[index as usize].w() > 0.0)) << colour;
                taken[at[0]] |= bit(a);
                taken[at[1]] |= bit(b);
            } else {
                std::hint::cold_path();
                self.beyond.resize(wrap + 1, 0);
                let beyond = self.beyond[at[0]].max(self.beyond[at[1]]);
                (self.beyond[at[0]], self.beyond[at[1]], colour) = (beyond + 1, beyond + 1, colour + beyond);
                highest = highest.max(colour);
            }
            *slot += colour * CLASSES as u32;
        }
        self.classes.clear();
        self.classes.resize((highest as usize + 1) * CLASSES, 0);
        let classes = &mut self.classes[..];
        slots.iter().for_each(|&class| classes[class as usize] += 1);
    }

    /// Gives a group's classes their slots from batch number `first` on, and `counts` the batches of each colour.
    /// Returns the next free batch.
    #[inline]
    pub(super) fn lay_out(&mut self, group: Group, first: usize, counts: &mut Vec<u32>) -> usize {
        let mut batch = first as u32;
        counts.clear();
        for colour in self.classes.as_chunks_mut::<CLASSES>().0 {
            let ranks = colour[group as usize * RANKS..][..RANKS].iter_mut();
            let end = ranks.fold(batch * LANES as u32, |start, count| start + std::mem::replace(count, start));
            let start = std::mem::replace(&mut batch, end.div_ceil(LANES as u32));
            counts.extend((batch > start).then_some(batch - start));
        }
        batch as usize
    }

    /// Turns each pair's class into its slot.
    #[inline]
    pub(super) fn deal(&mut self, slots: &mut [u32]) {
        let classes = &mut self.classes[..];
        for slot in slots {
            let next = &mut classes[*slot as usize];
            (*slot, *next) = (*next, *next + 1);
        }
    }

    /// Once the pairs are dealt, the first spare slot of each batch that has any.
    pub(super) fn spares(&self) -> impl Iterator<Item = usize> {
        let ends = self.classes.iter().skip(RANKS - 1).step_by(RANKS).map(|&end| end as usize);
        ends.filter(|end| !end.is_multiple_of(LANES))
    }
}
