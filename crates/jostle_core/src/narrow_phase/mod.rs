//! The `NarrowPhase` stage: listed pairs push each other apart, eight at a time.

mod batches;
mod ledger;
mod prepare;

pub(crate) use batches::{Batches, Colours, PairBatch};
pub(crate) use ledger::Ledger;
pub(crate) use prepare::prepare;

use crate::arrays::Window;
use crate::clock::Clock;
use crate::contact::{Blend, Touch, impact, support};
use crate::simd::*;

/// One relaxation of each contact. Pairs too fast for it go to `strays`, with `base` added to their indices.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    batches: &mut [PairBatch],
    mut particles: Window,
    base: usize,
    strays: &mut Vec<u32>,
    clock: Clock,
) {
    for batch in batches {
        if !relax::<S, false>(simd, batch, &mut particles, clock, &mut |_| {}) {
            let stray = &mut |index| strays.push(base as u32 + index);
            simd.vectorize(
                #[inline(always)]
                || relax::<S, true>(simd, batch, &mut particles, clock, stray),
            );
        }
    }
}

/// Solves one batch, and returns true. Without `EVENTS`, a batch that holds an impact or an excess overlap is left
/// untouched and the result is false, which keeps that rare work out of the hot loop's registers.
#[inline(always)]
fn relax<S: Simd, const EVENTS: bool>(
    simd: S,
    batch: &mut PairBatch,
    particles: &mut Window,
    clock: Clock,
    stray: &mut dyn FnMut(u32),
) -> bool {
    let (a, b) = (&batch.a, &batch.b);
    let ((offset_a, radius_a), (offset_b, radius_b)) =
        (gather(simd, particles.offset, a), gather(simd, particles.offset, b));
    let apart = Wide3::from_arrays(simd, &batch.anchors_apart) + (offset_b - offset_a);
    let (normal, distance) = apart.direction_and_length();
    let (reach, size) = (radius_a + radius_b, min(radius_a, radius_b));
    let ((velocity_a, lightness_a), (velocity_b, lightness_b)) =
        (gather(simd, particles.motion, a), gather(simd, particles.motion, b));
    let held = Wide3::from_arrays(simd, &batch.impulse);
    let touch = Touch::new(normal, distance - reach, velocity_b - velocity_a, size, held);

    let struck = impact::is_struck(&touch, wide(simd, &batch.threshold), clock);
    let excess = support::excess_overlap(&touch, clock);
    let load = support::load_for(&touch, support::soft_target(&touch, clock));
    if !EVENTS {
        if (struck | excess.simd_gt(0.0)).any_true() {
            return false;
        }
        if (load + touch.load.abs()).simd_eq(0.0).all_true() {
            return true;
        }
    }
    let mass = 1.0 / (lightness_a + lightness_b);
    let (share_a, share_b) = (lightness_a * mass, lightness_b * mass);
    let mut impulse = support::impulse(&touch, load, wide(simd, &batch.friction));
    let mut change = impulse - held;

    if EVENTS {
        let mut shift = normal * support::shift(&touch, excess, clock);
        if struck.any_true() {
            let swept = struck & impact::needs_sweep(touch.velocity, reach, clock);
            let faster_is_a = velocity_a.length_squared().simd_gt(velocity_b.length_squared());
            lanes_of(swept, LANES).for_each(|lane| stray(if faster_is_a.test(lane) { a[lane] } else { b[lane] }));

            let time = impact::time_of_touch(apart, touch.velocity, reach);
            let hit = struck & !swept & time.simd_lt(clock.h);
            let time = only(hit, time);
            let blend = Blend::of(gather(simd, particles.surface, a), gather(simd, particles.surface, b));
            let pull = gather(simd, particles.drive, b).0 - gather(simd, particles.drive, a).0;
            let normal = (apart + touch.velocity * time).direction_and_length().0;
            let bounce = impact::rebound(normal, touch.velocity, pull, time, &blend, clock).only(hit);

            impulse = Wide3::select(struck, held, impulse);
            change = Wide3::select(struck, bounce, change);
            shift = shift - bounce * time;
            exchange(particles.unaided, batch, bounce, share_a, share_b);
        }
        exchange(particles.offset, batch, shift, share_a, share_b);
    }
    scatter(particles.motion, &batch.a, velocity_a - change * share_a, lightness_a);
    scatter(particles.motion, &batch.b, velocity_b + change * share_b, lightness_b);
    batch.impulse = impulse.to_arrays();
    true
}

/// Changes the difference between each pair's rows by `change`, of which each side takes its share.
#[inline(always)]
fn exchange<S: Simd>(rows: &mut [Row], batch: &PairBatch, change: Wide3<S>, share_a: Wide<S>, share_b: Wide<S>) {
    let ((a, w_a), (b, w_b)) = (gather(share_a.simd, rows, &batch.a), gather(share_a.simd, rows, &batch.b));
    scatter(rows, &batch.a, a - change * share_a, w_a);
    scatter(rows, &batch.b, b + change * share_b, w_b);
}
