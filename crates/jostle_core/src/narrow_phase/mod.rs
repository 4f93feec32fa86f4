//! The `NarrowPhase` stage: listed pairs push each other apart, eight at a time.

mod batches;
mod events;
mod ledger;
mod prepare;
mod turning;

pub(crate) use batches::{Batches, Colours, GroupBatches, PairBatch};
pub(crate) use ledger::Ledger;
pub(crate) use prepare::prepare;

use turning::Turning;

use crate::arrays::Window;
use crate::broad_phase::Outlook;
use crate::clock::Clock;
use crate::contact::{Touch, impact, support};
use crate::simd::*;
use crate::tiles::Findings;

/// Batches that go through each pass of [`solve`] together.
const STRIP: usize = 16;

/// What one pass of [`solve`] hands to the next.
#[derive(Clone, Copy)]
struct Carried<S: Simd> {
    normal: Wide3<S>,
    gap: Wide<S>,
    /// The mass that the pair's relative velocity has.
    mass: Wide<S>,
    /// The lasting impulse's two parts, the second before friction limits it.
    load: Wide<S>,
    sticking: Wide3<S>,
}

/// One relaxation of each contact.
///
/// A contact is one long chain of roots and divisions, longer than a processor looks ahead. Batches of one colour
/// share no particle, so the chain is cut into three passes over a strip of them, in which the processor overlaps
/// several batches.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    batches: GroupBatches,
    mut particles: Window,
    outlook: Outlook,
    mut findings: Findings,
    clock: Clock,
) {
    let (zero, len) = (splat(simd, 0.0), particles.len());
    let temper = support::Temper::new(outlook.typical_pull, outlook.steered, clock);
    let nothing = Wide3 { x: zero, y: zero, z: zero };
    let mut carried = [Carried { normal: nothing, gap: zero, mass: zero, load: zero, sticking: nothing }; STRIP];
    let strips = batches.colours().flat_map(|(batches, turnings)| {
        batches.chunks_mut(STRIP).zip(turnings.chunks_mut(STRIP).chain(std::iter::repeat_with(Default::default)))
    });
    for (strip, turnings) in strips {
        for (batch, carried) in strip.iter().zip(&mut carried) {
            let (a, b) = batch.ends(simd, len);
            let (offset, reach) = a.gather_relative(b, particles.offset);
            let (normal, distance) = (batch.anchors_apart.load(simd) + offset).direction_and_length();
            (carried.normal, carried.gap) = (normal, distance - reach);
        }

        let (mut pushing, mut eventful) = (0, 0);
        for (index, (batch, carried)) in strip.iter().zip(&mut carried).enumerate() {
            let (touch, lightness) = touch(batch, carried, &particles);
            carried.mass = 1.0 / lightness;
            carried.load = support::load_for(&touch, support::soft_target(&touch, temper, clock));
            carried.sticking = match turnings.get(index) {
                Some(turning) => support::sticking(&touch.with(Some(turning.grip(simd, batch, &particles)))),
                None => support::sticking(&touch),
            };
            let struck = impact::is_struck(&touch, wide(simd, &batch.threshold), clock);
            eventful |= u32::from((struck | support::excess_overlap(&touch, clock).simd_gt(0.0)).any_true()) << index;
            pushing |= u32::from((carried.load + touch.load.abs()).simd_gt(0.0).any_true()) << index;
        }

        for index in set_bits(eventful.into()) {
            let (batch, carried) = (&mut strip[index], &carried[index]);
            let touch = touch(batch, carried, &particles).0;
            let impulse = support::impulse(carried.normal, carried.load, carried.sticking, wide(simd, &batch.friction));
            events::solve((batch, turnings.get(index)), &touch, impulse, &mut particles, outlook, &mut findings, clock);
        }
        for index in set_bits((pushing & !eventful).into()) {
            let (batch, carried) = (&mut strip[index], &carried[index]);
            let impulse = support::impulse(carried.normal, carried.load, carried.sticking, wide(simd, &batch.friction));
            let change = impulse - batch.impulse.load(simd);
            batch.impulse = impulse.stored();
            let (a, b) = batch.ends(simd, len);
            a.exchange(b, particles.motion, change * carried.mass);
        }
        if !turnings.is_empty() {
            for index in set_bits((pushing | eventful).into()) {
                turnings[index].follow(&strip[index], carried[index].normal, particles.spin);
            }
        }
    }
}

/// A batch's contacts, and the sum of each pair's inverse masses.
#[inline(always)]
fn touch<S: Simd>(batch: &PairBatch, carried: &Carried<S>, particles: &Window) -> (Touch<S>, Wide<S>) {
    let simd = carried.gap.simd;
    let (a, b) = batch.ends(simd, particles.len());
    let (velocity, lightness) = a.gather_relative(b, particles.motion);
    let held = batch.impulse.load(simd);
    (Touch::new(carried.normal, carried.gap, velocity, wide(simd, &batch.size), held), lightness)
}
