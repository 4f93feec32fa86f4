//! Eight links, and the law of those that a substep resolves.
//!
//! A link's tension is its elastic part plus its damping. For a soft link that part is Hooke's, from where its ends
//! are, which keeps energy. Damping goes by the velocities that the link leaves, which is stable at any strength.

use super::link::{Link, Load, Place};
use super::net::Nodes;
use crate::limits::MAX_TENSION;
use crate::simd::*;

/// Eight links that share no node. Spare lanes join the node that nothing is at to itself, and have no strength.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[repr(C, align(32))]
pub(super) struct Batch {
    /// The nodes at their starts and at their ends.
    pub nodes: [[u32; LANES]; 2],
    pub length: [f32; LANES],
    pub stiffness: [f32; LANES],
    pub damping: [f32; LANES],
    /// The least and the most tension. The least is zero for a link that only pulls.
    pub least: [f32; LANES],
    pub most: [f32; LANES],
    /// In the last substep: the tension, and the direction from start to end.
    pub tension: [f32; LANES],
    pub direction: Vectors,
    /// For a stiff link, the elastic part of that tension.
    pub elastic: [f32; LANES],
    /// For a stiff link, the metres by which its ends must close in this substep because they circle each other.
    pub circling: [f32; LANES],
}

impl Batch {
    pub fn set(&mut self, place: Place, link: &Link) {
        let (lane, strength) = (usize::from(place.lane), link.strength.min(MAX_TENSION));
        (self.length[lane], self.stiffness[lane], self.damping[lane]) =
            (link.length, link.stiffness, link.damping.max(place.hush));
        (self.least[lane], self.most[lane]) = (if link.slack { 0.0 } else { -strength }, strength);
    }

    /// Whether a loaded one's numbers could be right, in a net of so many `nodes`.
    #[cfg(feature = "save")]
    pub fn is_sound(&self, nodes: usize) -> bool {
        use crate::damage::{Numbers, finite};
        self.nodes.as_flattened().iter().all(|&node| (node as usize) < nodes)
            && self.stiffness.iter().all(|&stiffness| stiffness >= 0.0)
            && [self.least, self.most].are_within(MAX_TENSION)
            && finite!(self.length, self.damping, self.tension, self.direction, self.elastic, self.circling)
    }

    pub fn load(&self, lane: usize) -> Load {
        Load { tension: self.tension[lane], elastic: self.elastic[lane] }
    }

    #[inline(always)]
    pub fn ends<S: Simd>(&self, simd: S, count: usize) -> [Indices<'_, S>; 2] {
        [Indices::new(simd, &self.nodes[0], count), Indices::new(simd, &self.nodes[1], count)]
    }

    /// The force on each start in the last substep.
    #[inline(always)]
    pub fn held<S: Simd>(&self, simd: S) -> Wide3<S> {
        self.direction.load(simd) * wide(simd, &self.tension)
    }

    /// A tension as a share of what breaks the link, or zero where there is none.
    #[inline(always)]
    pub fn overload<S: Simd>(&self, tension: Wide<S>) -> Wide<S> {
        let (least, most) = (wide(tension.simd, &self.least), wide(tension.simd, &self.most));
        only(most.simd_gt(0.0), max(tension, only(least.simd_lt(0.0), -tension)) / most)
    }

    /// Applies soft links, and returns the lanes that break.
    #[inline(always)]
    pub fn pull<S: Simd>(&mut self, simd: S, nodes: &mut Nodes) -> u64 {
        let [start, end] = self.ends(simd, nodes.motion.len());
        let (direction, distance) = start.gather_relative(end, &nodes.position).0.direction_and_length();
        let ((velocity, give), held) = (start.gather_relative(end, &nodes.motion), self.held(simd));
        let (stretch, damping, least) =
            (distance - wide(simd, &self.length), wide(simd, &self.damping), wide(simd, &self.least));
        let parting = (velocity + held * give).dot(direction);
        let wanted = (stretch * wide(simd, &self.stiffness) + parting * damping) / (damping * give + 1.0);
        let tension = only(stretch.simd_gt(0.0) | least.simd_lt(0.0), min(max(wanted, least), wide(simd, &self.most)));
        start.exchange(end, &mut nodes.motion, held - direction * tension);
        (self.tension, self.direction) = (tension.to_array(), direction.stored());
        (tension.abs().simd_ge(wide(simd, &self.most)) & wide(simd, &self.most).simd_gt(0.0)).to_bitmask()
    }
}
