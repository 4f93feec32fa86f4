//! What a file keeps of the pairs: the impulses of those that have any.

use crate::damage::Numbers;
use crate::limits::MAX_SPEED;
use crate::tiles::{GROUPS, Tile, Tiling};
use glam::Vec3;

/// What two of the crowd's particles gave each other in the last substep.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct SavedPair {
    /// Their indices, the lower first.
    pub owner: u32,
    pub partner: u32,
    pub impulse: Vec3,
    /// In a world where something spins.
    pub torques: Option<Torques>,
}

/// As a [`Turning`](super::Turning) has them.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Torques {
    pub friction: Vec3,
    pub rolling: Vec3,
}

impl SavedPair {
    fn vectors(&self) -> [Vec3; 3] {
        let Torques { friction, rolling } = self.torques.unwrap_or_default();
        [self.impulse, friction, rolling]
    }

    /// Those of all the tiles, in order.
    pub fn all(tiling: Tiling, tiles: &[Tile]) -> Vec<Self> {
        let mut pairs = Vec::new();
        for (k, tile) in tiles.iter().enumerate() {
            let partners = |(nth, owner)| tile.partners_of(nth).iter().map(move |&partner| (owner as u32, partner));
            let listed = tiling.range(k).enumerate().flat_map(partners).enumerate().map(|(nth, (owner, partner))| {
                Self { owner, partner, impulse: tile.batches.impulse(nth), torques: tile.batches.torques(nth) }
            });
            pairs.extend(listed.filter(|pair| pair.vectors() != [Vec3::ZERO; 3]));
        }
        pairs.sort_unstable_by_key(|pair| (pair.owner, pair.partner));
        pairs
    }

    /// Whether they are in order, and could be among `len` particles.
    pub fn are_sound(pairs: &[Self], len: usize) -> bool {
        let is_sound =
            |it: &Self| it.owner < it.partner && (it.partner as usize) < len && it.vectors().are_within(MAX_SPEED);
        pairs.is_sorted_by(|a, b| (a.owner, a.partner) < (b.owner, b.partner)) && pairs.iter().all(is_sound)
    }

    /// Gives tiles that have been listed again the torques that they had. A fresh list has those of its own normals.
    pub fn restore_torques(pairs: &[Self], tiling: Tiling, tiles: &mut [Tile]) {
        for (k, tile) in tiles.iter_mut().enumerate() {
            for group in GROUPS {
                let base = tiling.base(k, group) as u32;
                let lanes = tile.batches.group_mut(group).colours().flat_map(|(batches, it)| batches.iter().zip(it));
                for (batch, turning) in lanes {
                    for (lane, (a, b)) in batch.a.into_iter().zip(batch.b).enumerate() {
                        let found = pairs.binary_search_by_key(&(base + a, base + b), |it| (it.owner, it.partner));
                        let torques = found.ok().and_then(|nth| pairs[nth].torques).unwrap_or_default();
                        turning.torque.set(lane, torques.friction);
                        turning.rolling.set(lane, torques.rolling);
                    }
                }
            }
        }
    }
}
