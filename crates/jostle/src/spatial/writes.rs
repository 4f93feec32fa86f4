//! What the running system has itself written. Its ticks cannot show a second write, so values are compared.

use crate::prelude::*;
use bevy_ecs::change_detection::ContiguousRef;

/// Rows that are looked at together. Fewer make the search for writes slower; more compare more for a single write.
const BLOCK: usize = 256;

/// A copy of the blocks of rows that this run of a system has written to.
#[derive(Default)]
pub(super) struct Writes {
    /// For each block, the numbers of its column and of itself, and then the bits of its values.
    words: Vec<u32>,
    /// Holding them keeps their addresses from being used again.
    colliders: Vec<Collider>,
    pass: Pass,
}

/// How far an update has got, and whether it has found any difference.
#[derive(Default)]
struct Pass {
    columns: u32,
    words: usize,
    colliders: usize,
    differs: bool,
}

impl Writes {
    /// Brings it up to date with the particles, and returns whether they may differ from the last time.
    pub fn update_particles(&mut self, particles: &super::Particles) -> bool {
        // A sparse disabling component rules out reading columns.
        let Ok(tables) = particles.contiguous_iter() else { return true };
        for (_, _, position, radius, layers) in tables {
            self.update_column(Some(position), |it| it.to_array().map(f32::to_bits));
            self.update_column(Some(radius), |it| [it.0.to_bits()]);
            self.update_column(layers, |it| [it.memberships]);
        }
        self.end_pass()
    }

    /// The same, for colliders.
    pub fn update_solids(&mut self, solids: &super::Solids) -> bool {
        let Ok(tables) = solids.contiguous_iter() else { return true };
        for (_, (_, layers), (collider, scale), (position, rotation)) in tables {
            self.for_each_block(Some(collider), Self::update_colliders);
            self.update_column(layers, |it| [it.memberships]);
            self.update_column(Some(scale), |it| it.to_array().map(f32::to_bits));
            self.update_column(Some(position), |it| it.to_array().map(f32::to_bits));
            self.update_column(Some(rotation), |it| it.to_array().map(f32::to_bits));
        }
        self.end_pass()
    }

    fn end_pass(&mut self) -> bool {
        let pass = std::mem::take(&mut self.pass);
        self.words.truncate(pass.words);
        self.colliders.truncate(pass.colliders);
        pass.differs
    }

    fn update_column<T, const N: usize>(&mut self, column: Option<ContiguousRef<T>>, bits: impl Fn(&T) -> [u32; N]) {
        self.for_each_block(column, |writes, block| writes.update_words(block, &bits));
    }

    /// Counts a column, and calls `update` with each block of it that this run has written to.
    fn for_each_block<T>(&mut self, column: Option<ContiguousRef<T>>, update: impl Fn(&mut Self, &[T])) {
        self.pass.columns += 1;
        let Some((values, ticks)) = column.map(ContiguousRef::split) else { return };
        if ticks.summary_tick_is_changed() == Some(false) {
            return;
        }
        let now = ticks.this_run().get();
        for ((block, ticks), nth) in values.chunks(BLOCK).zip(ticks.changed().chunks(BLOCK)).zip(0..) {
            // With no early exit, this and the comparison of words take several numbers at a time.
            if ticks.iter().fold(0, |any, tick| any | u32::from(tick.get() == now)) != 0 {
                self.update_words(&[self.pass.columns, nth], |&number| [number]);
                update(self, block);
            }
        }
    }

    fn update_words<T, const N: usize>(&mut self, values: &[T], bits: impl Fn(&T) -> [u32; N]) {
        let range = self.pass.words..self.pass.words + N * values.len();
        self.pass.words = range.end;
        self.words.resize(self.words.len().max(range.end), 0);
        let known = self.words[range].as_chunks_mut::<N>().0;
        let flipped = known.iter().zip(values).fold([0; N], |flipped, (known, value)| {
            let bits = bits(value);
            std::array::from_fn(|nth| flipped[nth] | known[nth] ^ bits[nth])
        });
        if flipped != [0; N] {
            known.iter_mut().zip(values).for_each(|(known, value)| *known = bits(value));
            self.pass.differs = true;
        }
    }

    fn update_colliders(&mut self, colliders: &[Collider]) {
        for collider in colliders {
            let nth = self.pass.colliders;
            if self.colliders.get(nth).is_none_or(|known| !std::ptr::eq(known.shape(), collider.shape())) {
                self.colliders.truncate(nth);
                self.colliders.push(collider.clone());
                self.pass.differs = true;
            }
            self.pass.colliders += 1;
        }
    }
}
