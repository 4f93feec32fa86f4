//! What the running system has itself written. Its ticks cannot show a second write, so values are compared.

use crate::prelude::*;
use bevy_ecs::change_detection::ContiguousRef;

/// Rows that are looked at together. Fewer make the search for writes slower; more copy more for a single write.
const BLOCK: usize = 256;

/// A copy of the blocks of rows that this run of a system has written to.
#[derive(Default)]
pub(super) struct Writes {
    /// For each block, the numbers of its column and of itself, and then the bits of its values.
    words: Vec<u32>,
    /// Holding them keeps their addresses from being used again.
    colliders: Vec<Collider>,
    columns: u32,
}

impl PartialEq for Writes {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&Collider, &Collider)| std::ptr::eq(a.shape(), b.shape());
        self.words == other.words && self.colliders.iter().zip(&other.colliders).all(same)
    }
}

impl Writes {
    /// Replaces it with those to particles. Returns None if a sparse disabling component rules out reading columns.
    pub fn read_particles(&mut self, particles: &super::Particles) -> Option<()> {
        self.clear();
        for (_, _, position, radius, layers) in particles.contiguous_iter().ok()? {
            self.add(Some(position), |it| it.to_array().map(f32::to_bits));
            self.add(Some(radius), |it| [it.0.to_bits()]);
            self.add(layers, |it| [it.memberships]);
        }
        Some(())
    }

    /// The same, for colliders.
    pub fn read_solids(&mut self, solids: &super::Solids) -> Option<()> {
        self.clear();
        for (_, (_, layers), (collider, scale), (position, rotation)) in solids.contiguous_iter().ok()? {
            self.for_each_block(Some(collider), |writes, block| writes.colliders.extend_from_slice(block));
            self.add(layers, |it| [it.memberships]);
            self.add(Some(scale), |it| it.to_array().map(f32::to_bits));
            self.add(Some(position), |it| it.to_array().map(f32::to_bits));
            self.add(Some(rotation), |it| it.to_array().map(f32::to_bits));
        }
        Some(())
    }

    fn clear(&mut self) {
        self.words.clear();
        self.colliders.clear();
        self.columns = 0;
    }

    fn add<T, const N: usize>(&mut self, column: Option<ContiguousRef<T>>, bits: impl Fn(&T) -> [u32; N]) {
        self.for_each_block(column, |writes, block| writes.words.extend(block.iter().flat_map(&bits)));
    }

    /// Counts a column, and has `copy` take each block of it that this run has written to.
    fn for_each_block<T>(&mut self, column: Option<ContiguousRef<T>>, copy: impl Fn(&mut Self, &[T])) {
        self.columns += 1;
        let Some((values, ticks)) = column.map(ContiguousRef::split) else { return };
        if ticks.summary_tick_is_changed() == Some(false) {
            return;
        }
        let now = ticks.this_run().get();
        for ((block, ticks), nth) in values.chunks(BLOCK).zip(ticks.changed().chunks(BLOCK)).zip(0..) {
            // With no early exit, the comparison takes several ticks at a time.
            if ticks.iter().fold(0, |any, tick| any | u32::from(tick.get() == now)) != 0 {
                self.words.extend([self.columns, nth]);
                copy(self, block);
            }
        }
    }
}
