//! The impulses that a sleeper keeps, so that a pile wakes in the balance that it fell asleep in.

use crate::contact::face::Held;
use arrayvec::ArrayVec;
use glam::Vec3;

/// The name of every collider: above the ids of particles, and below the names of walls.
const COLLIDER: u32 = 1 << 31;

/// A sleeper's loaded contacts. A boulder has more than fit, but the particles around it keep those too.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bonds(ArrayVec<Bond, 10>);

#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
struct Bond {
    /// A particle's id, the complement of a wall's, or [`COLLIDER`].
    other: u32,
    /// The impulse on the sleeper over the length of the substep, which may differ when it wakes.
    rate: Vec3,
}

impl Bonds {
    /// Adds what a wall with this id holds, or a collider.
    pub fn hold(&mut self, wall: Option<u32>, rate: Vec3) {
        _ = self.0.try_push(Bond { other: wall.map_or(COLLIDER, |id| !id), rate });
    }

    /// What those held for a substep of length `h`, each with its direction in place of the normal.
    pub fn holds(&self, wall: Option<u32>, h: f32) -> impl Iterator<Item = (Vec3, Held)> {
        let bonds = self.0.iter().filter(move |bond| bond.other == wall.map_or(COLLIDER, |id| !id));
        bonds.map(move |bond| (bond.rate.normalize_or_zero(), Held { impulse: bond.rate * h, rolling: Vec3::ZERO }))
    }

    pub fn set(&mut self, other: u32, rate: Vec3) {
        self.0.retain(|bond| bond.other != other);
        if rate != Vec3::ZERO {
            _ = self.0.try_push(Bond { other, rate });
        }
    }

    #[cfg(feature = "save")]
    pub fn are_finite(&self) -> bool {
        self.0.iter().all(|bond| bond.rate.is_finite())
    }

    pub fn get(&self, other: u32) -> Option<Vec3> {
        self.0.iter().find(|bond| bond.other == other).map(|bond| bond.rate)
    }
}
