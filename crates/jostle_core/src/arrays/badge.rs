//! What a row says about its particle besides numbers.

use crate::simd::*;
use crate::{Filter, Key};

/// Who a row belongs to, and what it may meet.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Badge {
    pub key: Key,
    /// Counts births, so it does not depend on the caller's keys.
    pub id: u32,
    pub filter: Filter,
    pub reports: bool,
    /// Whether the row only stands in for a sleeper.
    pub stand_in: bool,
    /// For how many reviews it has been quiet.
    pub quiet: u8,
    /// [`Self::SPINS`] and [`Self::SENSOR`], in one byte that keeps a badge small.
    pub traits: u8,
}

impl Badge {
    /// The key of a particle that has been removed, and stays in the arrays until the next sort.
    pub const GONE: Key = Key(u32::MAX);

    pub(super) const SPINS: u8 = 1;
    pub(super) const SENSOR: u8 = 2;

    pub fn spins(self) -> bool {
        self.traits & Self::SPINS != 0
    }

    pub fn is_sensor(self) -> bool {
        self.traits & Self::SENSOR != 0
    }

    /// Whether colliders push the row.
    pub fn is_tangible(self) -> bool {
        !self.is_sensor() && !self.stand_in
    }

    pub fn is_gone(self) -> bool {
        self.key == Self::GONE
    }

    /// Whether a particle lives in this row.
    pub fn is_resident(self) -> bool {
        !self.is_gone() && !self.stand_in
    }
}

/// The lanes whose badges pass a test. Lanes past the end repeat the last.
#[inline(always)]
pub(crate) fn lanes_where<S: Simd>(simd: S, badges: &[Badge], test: impl Fn(&Badge) -> bool) -> Mask<S> {
    let bit = |lane: usize| u64::from(test(&badges[lane.min(badges.len() - 1)])) << lane;
    Mask::from_bitmask(simd, (0..LANES).map(bit).sum())
}
