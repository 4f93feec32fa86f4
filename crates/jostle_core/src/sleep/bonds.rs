//! The impulses that a sleeper keeps, so that a pile wakes in the balance that it fell asleep in.

use crate::walls::Wall;
use arrayvec::ArrayVec;
use glam::Vec3;

/// A sleeper's loaded contacts. A boulder has more than fit, but the particles around it keep those too.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bonds(ArrayVec<Bond, 10>);

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Bond {
    /// A particle's id, or the complement of a wall's.
    other: u32,
    /// The impulse on the sleeper over the length of the substep, which may differ when it wakes.
    rate: Vec3,
}

impl Bonds {
    pub fn name_of(wall: &Wall) -> u32 {
        !wall.id
    }

    pub fn set(&mut self, other: u32, rate: Vec3) {
        self.0.retain(|bond| bond.other != other);
        if rate != Vec3::ZERO {
            _ = self.0.try_push(Bond { other, rate });
        }
    }

    pub fn get(&self, other: u32) -> Option<Vec3> {
        self.0.iter().find(|bond| bond.other == other).map(|bond| bond.rate)
    }
}
