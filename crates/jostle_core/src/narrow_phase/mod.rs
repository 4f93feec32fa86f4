//! The `NarrowPhase` stage: listed pairs push each other apart, eight at a time.

mod batches;
mod events;
mod ledger;
mod packing;
mod prepare;
#[cfg(feature = "save")]
mod saved;
mod turning;

pub(crate) use batches::{Batches, GroupBatches, PairBatch};
pub(crate) use ledger::Ledger;
pub(crate) use packing::{Colours, Pairs, RANKS};
pub(crate) use prepare::{Legacy, prepare};
#[cfg(feature = "save")]
pub(crate) use saved::SavedPair;

use turning::Turning;

use crate::arrays::Window;
use crate::broad_phase::Outlook;
use crate::clock::Clock;
use crate::contact::support::Temper;
use crate::contact::{Touch, impact, support};
use crate::simd::*;
use crate::tiles::Findings;

/// Batches that go through each pass of [`solve`] together.
const STRIP: usize = 8;

/// What a batch needs in a substep.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// All its pairs are apart, and stay so.
    None,
    Support,
    /// It holds an impact or an excess overlap.
    Events,
}

/// What one pass of [`solve`] hands to the next.
#[derive(Clone, Copy)]
struct Carried<S: Simd> {
    ends: Ends,
    normal: Wide3<S>,
    gap: Wide<S>,
    velocity: Wide3<S>,
    /// The mass that the pair's relative velocity has.
    mass: Wide<S>,
    /// The lasting impulse's two parts, the second before friction limits it.
    load: Wide<S>,
    sticking: Wide3<S>,
}

impl<S: Simd> Carried<S> {
    #[inline(always)]
    fn touch(&self, batch: &PairBatch) -> Touch<S> {
        let simd = self.gap.simd;
        Touch::new(self.normal, self.gap, self.velocity, wide(simd, &batch.size), batch.impulse.load(simd))
    }

    /// Works out the lasting impulse, with the `turning` of some rims if there is one.
    #[inline(always)]
    fn relax(&mut self, batch: &PairBatch, turning: Option<(&Turning, &[Row])>, temper: Temper, clock: Clock) -> Work {
        let (simd, mut touch) = (self.gap.simd, self.touch(batch));
        if (touch.gap.simd_gt(0.0) & !touch.closes(clock.h) & touch.load.simd_eq(0.0)).all_true() {
            return Work::None;
        }
        if let Some((turning, rims)) = turning {
            touch = touch.with(Some(turning.grip(self.ends.get(simd), rims)));
        }
        self.load = support::load_for(&touch, support::soft_target(&touch, temper, clock));
        self.sticking = support::sticking(&touch);
        let struck = impact::is_struck(&touch, wide(simd, &batch.threshold), clock);
        if (struck | support::excess_overlap(&touch, clock).simd_gt(0.0)).any_true() {
            Work::Events
        } else {
            Work::Support
        }
    }

    #[inline(always)]
    fn impulse(&self, batch: &PairBatch) -> Wide3<S> {
        support::impulse(self.normal, self.load, self.sticking, wide(self.gap.simd, &batch.friction))
    }
}

/// One relaxation of each contact.
///
/// A contact is one long chain of roots and divisions, longer than a processor looks ahead. Batches of one colour
/// share no particle, so the chain is cut into passes over a strip of them, in which the processor overlaps several
/// batches.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    batches: GroupBatches,
    mut particles: Window,
    outlook: Outlook,
    mut findings: Findings,
    clock: Clock,
) {
    let (zero, nothing, len) = (splat(simd, 0.0), Wide3::zero(simd), particles.len());
    let temper = Temper::new(outlook.typical_pull, outlook.steered, clock);
    let (ends, normal, velocity) = (Ends::FIRST, nothing, nothing);
    let mut carried = [Carried { ends, normal, gap: zero, velocity, mass: zero, load: zero, sticking: nothing }; STRIP];
    let strips = batches.colours().flat_map(|(batches, turnings)| {
        batches.chunks_mut(STRIP).zip(turnings.chunks_mut(STRIP).chain(std::iter::repeat_with(Default::default)))
    });
    for (strip, turnings) in strips {
        let carried = &mut carried[..strip.len()];
        for (batch, carried) in strip.iter().zip(&mut *carried) {
            carried.ends = batch.ends(simd, len);
        }
        for (batch, carried) in strip.iter().zip(&mut *carried) {
            prefetch(batch, STRIP);
            let (a, b) = carried.ends.get(simd);
            let (offset, reach) = a.gather_relative(b, particles.offset);
            let (velocity, lightness) = a.gather_relative(b, particles.motion);
            let (normal, distance) = (batch.anchors_apart.load(simd) + offset).direction_and_length();
            (carried.normal, carried.gap) = (normal, distance - reach);
            (carried.velocity, carried.mass) = (velocity, 1.0 / lightness);
        }

        let mut works = [Work::None; STRIP];
        let lanes = strip.iter().zip(&mut *carried).zip(&mut works);
        if turnings.is_empty() {
            for ((batch, carried), work) in lanes {
                *work = carried.relax(batch, None, temper, clock);
            }
        } else {
            for (((batch, carried), work), turning) in lanes.zip(&*turnings) {
                prefetch(turning, STRIP);
                *work = carried.relax(batch, Some((turning, particles.spin)), temper, clock);
            }
        }

        for ((batch, carried), _) in strip.iter_mut().zip(&*carried).zip(&works).filter(|it| *it.1 == Work::Support) {
            let impulse = carried.impulse(batch);
            let change = impulse - batch.impulse.load(simd);
            batch.impulse = impulse.stored();
            let (a, b) = carried.ends.get(simd);
            a.exchange(b, particles.motion, change * carried.mass);
        }
        if works.iter().fold(false, |any, &work| any | (work == Work::Events)) {
            for (nth, batch) in strip.iter_mut().enumerate().filter(|it| works[it.0] == Work::Events) {
                events::solve((batch, turnings.get(nth)), &carried[nth], &mut particles, outlook, &mut findings, clock);
            }
        }
        for (nth, turning) in turnings.iter_mut().enumerate().filter(|it| works[it.0] != Work::None) {
            turning.follow(&strip[nth], carried[nth].ends.get(simd), carried[nth].normal, particles.spin);
        }
    }
}
