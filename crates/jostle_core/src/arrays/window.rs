//! The part of the arrays that one job works on.

use super::Badge;
use crate::simd::*;
use crate::workers::Split;
use glam::Vec3;

/// Consecutive particles of [`Arrays`](super::Arrays), which one thread has to itself.
pub(crate) struct Window<'a> {
    pub anchor: &'a mut [Row],
    pub offset: &'a mut [Row],
    pub motion: &'a mut [Row],
    pub unaided: &'a mut [Row],
    pub surface: &'a mut [Row],
    pub drive: &'a mut [Row],
    /// These two are empty if nothing spins.
    pub spin: &'a mut [Row],
    pub spin_unaided: &'a mut [Row],
    pub badges: &'a mut [Badge],
}

impl Window<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.badges.len()
    }

    pub fn reborrow(&mut self) -> Window<'_> {
        let Self { anchor, offset, motion, unaided, surface, drive, spin, spin_unaided, badges } = self;
        Window { anchor, offset, motion, unaided, surface, drive, spin, spin_unaided, badges }
    }

    /// Turns a particle once by a torque, if it spins.
    #[inline]
    pub fn twist(&mut self, index: usize, torque: Vec3) {
        if let Some(spin) = self.spin.get_mut(index) {
            self.spin_unaided[index].add_xyz(torque * spin.w());
            spin.add_xyz(torque * spin.w());
        }
    }

    /// The first index of each block of eight.
    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.len().div_ceil(LANES)).map(|block| block * LANES)
    }
}

impl Split for Window<'_> {
    fn split(self, at: usize) -> (Self, Self) {
        let rows = [self.anchor, self.offset, self.motion, self.unaided, self.surface, self.drive];
        let spin_cut = at.min(self.spin.len());
        let ((low, high), spins) = ((rows, self.badges).split(at), [self.spin, self.spin_unaided].split(spin_cut));
        let window = |([anchor, offset, motion, unaided, surface, drive], badges): ([_; 6], _),
                      [spin, spin_unaided]: [_; 2]| {
            Self { anchor, offset, motion, unaided, surface, drive, spin, spin_unaided, badges }
        };
        (window(low, spins.0), window(high, spins.1))
    }
}
