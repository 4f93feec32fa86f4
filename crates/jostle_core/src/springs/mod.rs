//! Springs, rods, ropes and membranes, which act at the end of `Integrate`.
//!
//! Whatever is tied together is woven into a [net](net), which copies its particles into arrays of its own in each
//! substep. So sorting the crowd costs links nothing, and nets are solved at once on different threads.

mod anchor;
mod batch;
mod editing;
mod knots;
mod link;
mod net;
mod rest;
mod runs;
#[cfg(feature = "save")]
mod saved;
mod skin;
mod strand;
mod weave;

pub(crate) use knots::Knots;
pub use link::{End, Link, Membrane, TieId};

use crate::simd::kernel;
use crate::store::{Set, Store};
use crate::{Solver, Workers};
use link::Slot;
use net::{Net, Surroundings};
use std::collections::BTreeMap;

/// Links are woven again when the substep is no longer within these multiples of what they were woven for.
const SUBSTEP_RANGE: std::ops::RangeInclusive<f32> = 0.4..=1.25;

/// All links and membranes.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Springs {
    links: BTreeMap<TieId, Slot>,
    /// Each with its net.
    membranes: BTreeMap<TieId, (Membrane, Option<u32>)>,
    #[cfg_attr(feature = "save", serde(skip))]
    pub knots: Knots,
    /// Some are empty.
    nets: Vec<Net>,
    /// The ties that are in no net. They may repeat, or be gone.
    #[cfg_attr(feature = "save", serde(skip))]
    loose: Vec<TieId>,
    /// The substep that the nets were woven for, in seconds.
    h: f32,
    severed: Vec<TieId>,
    #[cfg_attr(feature = "save", serde(skip))]
    broken: Vec<TieId>,
}

impl Springs {
    pub fn is_empty(&self) -> bool {
        self.nets.is_empty()
    }

    pub fn are_asleep(&self) -> bool {
        self.nets.iter().all(|net| net.asleep)
    }

    /// Whether any particle that meets no other is tied.
    pub fn holds_loner(&self, store: &Store) -> bool {
        !self.is_empty() && store[Set::Loners].badges.iter().any(|it| self.knots.get(End::Particle(it.key)).is_some())
    }
}

impl Solver {
    /// Weaves what is loose, and gets the nets ready for a step.
    pub(crate) fn ready_springs(&mut self) {
        let (springs, clock) = (&mut self.springs, self.clock);
        springs.broken.clear();
        let stale = !SUBSTEP_RANGE.contains(&(clock.h / springs.h));
        springs.h = if stale { clock.h } else { springs.h };
        for nth in 0..springs.nets.len() {
            let fraying = &mut springs.nets[nth].fraying;
            *fraying = fraying.map(|steps| steps - 1);
            if stale || *fraying == Some(0) {
                springs.unravel(nth as u32);
            }
        }
        springs.weave(&self.store, &self.colliders);
        while springs.nets.pop_if(|net| net.keys.is_empty()).is_some() {}

        let around = Surroundings { store: &self.store, colliders: &self.colliders, fields: &self.fields, clock };
        springs.nets.iter_mut().flat_map(|net| &mut net.anchors).for_each(|anchor| anchor.begin_step(around));
        self.share_rest();
        self.springs.nets.iter_mut().for_each(|net| net.cold = true);
    }

    /// Gives the particles and the bodies a substep's worth of the links' and membranes' forces.
    pub(crate) fn pull_springs(&mut self, workers: Workers) {
        let Self { springs, store, colliders, fields, clock, .. } = self;
        springs.nets.iter().filter(|net| !net.asleep).for_each(|net| net.warm_bodies(colliders, clock.h));
        let around = Surroundings { store, colliders, fields, clock: *clock };
        workers.each(
            &mut springs.nets,
            |_| 0,
            (),
            |_, net, ()| {
                if !net.asleep {
                    kernel!(workers.simd, simd => net.solve(simd, around));
                }
            },
        );
        let first = springs.broken.len();
        for net in springs.nets.iter_mut().filter(|net| !net.asleep) {
            net.hand_back(store, colliders, clock.h, &mut springs.broken);
        }
        for nth in first..springs.broken.len() {
            self.remove_tie(self.springs.broken[nth]);
        }
    }

    /// Notes where the step has left the anchors.
    pub(crate) fn rest_springs(&mut self) {
        let Self { springs, store, colliders, fields, clock, .. } = self;
        let around = Surroundings { store, colliders, fields, clock: *clock };
        springs.nets.iter_mut().flat_map(|net| &mut net.anchors).for_each(|anchor| anchor.end_step(around));
        springs.broken.sort_unstable();
    }
}
