//! Where a sway's points are.

use super::Mount;
use crate::fault::within;
use crate::limits::MAX_SPEED;
use crate::prelude::*;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};
use glam::Mat3;
use jostle_core::Chain;

/// The state of a [`Sway`], in world space. It has no points until that has first moved.
#[derive(Component, Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Component, Default, Clone, Serialize, Deserialize))]
#[cfg_attr(any(feature = "reflect", feature = "serde"), derive(serde::Serialize, serde::Deserialize))]
pub struct SwayChain {
    chain: Chain,
    /// Of its entity.
    pub(super) axes: Mat3,
    /// The move and the change of velocity that are still to be shared out.
    pending: [Vec3; 2],
}

impl SwayChain {
    /// Where the chain starts.
    pub fn root(&self) -> Vec3 {
        self.chain.root()
    }

    /// Where each point is, from the first after the root to the tip.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec3> + DoubleEndedIterator {
        (0..self.chain.count()).map(|nth| self.chain.point(nth)).map(|(arm, offset)| self.root() + (arm + offset))
    }

    /// How far each of those is from its rest place, in metres.
    pub fn offsets(&self) -> impl ExactSizeIterator<Item = Vec3> + DoubleEndedIterator {
        (0..self.chain.count()).map(|nth| self.chain.point(nth).1)
    }

    /// Pulls it aside by so many metres where its [sensitivity](Sway::sensitivity) is 1, and lets go when it next moves.
    pub fn displace(&mut self, way: Vec3) {
        self.pending[0] += way;
    }

    /// Adds to its velocity in the same way, in m/s.
    pub fn flick(&mut self, velocity: Vec3) {
        self.pending[1] += velocity;
    }

    /// The solver's chain of `count` points on a mount, with what the game has done to it.
    #[inline]
    pub(crate) fn ready(&mut self, sway: &Sway, count: usize, mount: Mount) -> &mut Chain {
        self.axes = mount.axes;
        if self.chain.count() != count {
            self.chain = Chain::new(count);
            self.flick(mount.axes * sway.velocity);
        }
        if self.pending != [Vec3::ZERO; 2] {
            let [way, change] =
                std::mem::take(&mut self.pending).map(|it| if within(it, MAX_SPEED) { it } else { Vec3::ZERO });
            for (nth, [root, tip]) in (0..count).map(|nth| (nth, sway.sensitivity)) {
                let sensitivity = root + (tip - root) * (nth + 1) as f32 / count as f32;
                self.chain.disturb(nth, way * sensitivity, change * sensitivity);
            }
        }
        &mut self.chain
    }
}
