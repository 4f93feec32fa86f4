//! Packs a tile's pairs into batches whose lanes share no movable particle.

use super::Turning;
use crate::buffer::Snug;
use crate::simd::{Indices, LANES, Row, Simd, Vectors};
use crate::tiles::{Group, Tiling};
use glam::Vec3;

/// Eight contacts between particles. Spare lanes repeat the first, so they write the same values to the same rows.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C, align(32))]
pub(crate) struct PairBatch {
    /// The two particles, counted from the start of the batch's window.
    pub a: [u32; LANES],
    pub b: [u32; LANES],
    /// `b`'s anchor less `a`'s.
    pub anchors_apart: Vectors,
    /// What the contact added to `b`'s velocity less `a`'s in the last substep.
    pub impulse: Vectors,
    /// The smaller radius.
    pub size: [f32; LANES],
    pub friction: [f32; LANES],
    /// The slowest approach that is an impact, in m/s.
    pub threshold: [f32; LANES],
}

impl PairBatch {
    /// The two particles of each lane, in a window of `len`.
    #[inline(always)]
    pub fn ends<S: Simd>(&self, simd: S, len: usize) -> (Indices<'_, S>, Indices<'_, S>) {
        (Indices::new(simd, &self.a, len), Indices::new(simd, &self.b, len))
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, a: u32, b: u32, impulse: Vec3) {
        (self.a[lane], self.b[lane]) = (a, b);
        self.impulse.set(lane, impulse);
    }
}

const GROUPS: [Group; 3] = [Group::Inner, Group::Seam, Group::Far];

/// A tile's batches: by group, and within a group by colour.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

/// Working memory for [`Batches::pack`].
#[derive(Default)]
pub(crate) struct Colours {
    /// By particle index modulo the length. Particles that share an entry only avoid each other's colours needlessly.
    taken: Vec<Taken>,
    /// For each colour of each group: how many pairs it has, and later its next free slot.
    classes: Vec<[u32; GROUPS.len()]>,
}

/// The colours that a particle's contacts have.
#[derive(Clone, Copy, Default)]
struct Taken {
    /// The first 32, a bit each.
    first: u32,
    /// How many beyond those to skip. Only a particle far larger than its neighbours gets there.
    beyond: u32,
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

    /// Each pair's torque against rolling, in the same order.
    pub fn rollings(&self) -> impl Iterator<Item = Vec3> {
        let rolling = |slot: usize| Some(self.turnings.get(slot / LANES)?.rolling.get(slot % LANES));
        self.slots.iter().map(move |&slot| rolling(slot as usize).unwrap_or_default())
    }

    /// Gives freshly packed batches their turnings if anything `spins`, each starting from any `inherited` torque.
    #[inline(always)]
    pub fn turn(
        &mut self,
        spins: bool,
        (owners, partners): (&[u32], &[u32]),
        inherited: Option<impl Fn(u32, u32) -> Vec3>,
    ) {
        self.turnings.fit(if spins { self.batches.len() } else { 0 });
        let Some(inherited) = inherited.filter(|_| spins) else {
            return self.turnings.iter_mut().for_each(|turning| turning.rolling = Vectors::ZERO);
        };
        for ((&slot, &a), &b) in self.slots.iter().zip(owners).zip(partners) {
            let (rolling, lane, torque) =
                (&mut self.turnings[slot as usize / LANES].rolling, slot as usize % LANES, inherited(a, b));
            // A batch's first lane is filled first, and spare ones repeat it.
            (lane..if lane == 0 { LANES } else { lane + 1 }).for_each(|lane| rolling.set(lane, torque));
        }
    }

    /// The impulse of the `nth` pair that was listed.
    #[inline]
    pub fn impulse(&self, nth: usize) -> Vec3 {
        let slot = self.slots[nth] as usize;
        self.batches[slot / LANES].impulse.get(slot % LANES)
    }

    /// Replaces the batches with the pairs `owners[k]`, `partners[k]` of a tile, each starting from its `inherited`
    /// impulse.
    #[inline(always)]
    pub fn pack(
        &mut self,
        (tiling, tile): (Tiling, usize),
        (owners, partners): (&[u32], &[u32]),
        motion: &[Row],
        colours: &mut Colours,
        inherited: impl Fn(u32, u32) -> Vec3,
    ) {
        self.colour((tiling, tile), (owners, partners), motion, colours);

        let mut batch_count = 0;
        for group in 0..GROUPS.len() {
            self.colours[group].clear();
            for class in &mut colours.classes {
                let pairs = std::mem::replace(&mut class[group], (batch_count * LANES) as u32);
                let batches = pairs.div_ceil(LANES as u32);
                self.colours[group].extend((batches > 0).then_some(batches));
                batch_count += batches as usize;
            }
            self.groups[group + 1] = batch_count;
        }
        self.batches.fit(batch_count);

        let bases = GROUPS.map(|group| tiling.base(tile, group) as u32);
        for ((slot, &a), &b) in self.slots.iter_mut().zip(owners).zip(partners) {
            let (colour, group) = (*slot as usize / 4, *slot as usize % 4);
            let next = &mut colours.classes[colour][group];
            (*slot, *next) = (*next, *next + 1);
            let (batch, lane) = (*slot as usize / LANES, *slot as usize % LANES);
            self.batches[batch].set(lane, a - bases[group], b - bases[group], inherited(a, b));
        }

        for &end in colours.classes.as_flattened().iter().filter(|&&end| !(end as usize).is_multiple_of(LANES)) {
            let batch = &mut self.batches[end as usize / LANES];
            let (a, b, impulse) = (batch.a[0], batch.b[0], batch.impulse.get(0));
            (end as usize % LANES..LANES).for_each(|lane| batch.set(lane, a, b, impulse));
        }
    }

    /// Gives each pair the lowest colour that neither particle has, and leaves colour times four plus group in `slots`.
    #[inline(always)]
    fn colour(
        &mut self,
        (tiling, tile): (Tiling, usize),
        (owners, partners): (&[u32], &[u32]),
        motion: &[Row],
        Colours { taken, classes }: &mut Colours,
    ) {
        let end = tiling.start(tile + 1) as u32;
        let seam = [tile, tile + 1].map(|tile| tiling.base(tile, Group::Seam) as u32);
        taken.clear();
        taken.resize((tiling.range(tile).len() * 3 / 2).next_power_of_two(), Taken::default());
        let wrap = taken.len() - 1;
        classes.clear();
        classes.resize(u32::BITS as usize, [0; GROUPS.len()]);
        self.slots.fit(partners.len());

        for ((slot, &a), &b) in self.slots.iter_mut().zip(owners).zip(partners) {
            let (of_a, of_b) = (taken[a as usize & wrap], taken[b as usize & wrap]);
            let mut colour = (of_a.first | of_b.first).trailing_ones();
            if colour < u32::BITS {
                // A particle that contacts do not move can be in every lane at once.
                let bit = |particle: u32| u32::from(motion[particle as usize].w() > 0.0) << colour;
                taken[a as usize & wrap].first |= bit(a);
                taken[b as usize & wrap].first |= bit(b);
            } else {
                let beyond = of_a.beyond.max(of_b.beyond);
                (taken[a as usize & wrap].beyond, taken[b as usize & wrap].beyond) = (beyond + 1, beyond + 1);
                colour += beyond;
                classes.resize(classes.len().max(colour as usize + 1), [0; GROUPS.len()]);
            }
            let crosses = b >= end;
            let group = u32::from(crosses) + u32::from(crosses & ((a < seam[0]) | (b >= seam[1])));
            classes[colour as usize][group as usize] += 1;
            *slot = colour * 4 + group;
        }
    }
}
