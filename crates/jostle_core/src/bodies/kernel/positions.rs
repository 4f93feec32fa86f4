//! Puts right by moving what the velocities have left wrong.
//!
//! Where one body holds another up, only the upper one is moved, and batches come here from the bottom up. So one
//! pass straightens a whole stack, whatever its masses.

use super::pair::{Pair, highest, sum};
use super::{Batch, POINTS};
use crate::clock::Clock;
use crate::colliders::{Inertia, Motions};
use crate::simd::*;

/// The error that is left, as a share of the thinner body's thickness. Lower keeps resting stacks busy.
const SLOP: f32 = 2e-5;

/// The overlap that is left unless two faces lie flat on each other, as the same share. Lower has the corrections in a
/// heap fight each other, so that it creeps.
const DENT: f32 = 1e-3;

/// The fastest that overlap which a manifold starts with is removed, in thicknesses a second. Higher makes bodies
/// that start inside each other pop.
const SHIFT_SPEED: f32 = 10.0;

/// A body stands still if it gives way at less than this share of the speed at which another sinks into it. Higher
/// takes the force out of a blow on a lever.
const STILL: f32 = 0.25;

/// Or at less than it falls in this many substeps, as it does while its own support takes up a load.
const SETTLING: f32 = 4.0;

impl Batch {
    /// The inertia of the sides that overlap moves.
    #[inline(always)]
    pub(super) fn yielding<S: Simd>(&self, [side, own]: [Inertia<S>; 2]) -> [Inertia<S>; 2] {
        let simd = own.pushers.simd;
        [side.times(wide(simd, &self.yields[0])), own.times(wide(simd, &self.yields[1]))]
    }

    /// Removes overlap, closes the gaps at loaded points, and takes back what friction should have held.
    #[inline(always)]
    pub fn correct<S: Simd>(&mut self, simd: S, motions: &mut Motions, clock: Clock) {
        let rows = self.rows;
        let pair = Pair::new(simd, self, &rows, motions);
        let (mut travel, thickness, old) =
            (pair.gather(&motions.travel), wide(simd, &self.thickness), self.impulses(simd));
        let slack = positive(wide(simd, &self.slack) - thickness * (SHIFT_SPEED * clock.h));
        let (gaps, give, zero) = (self.gaps(&pair, &travel), self.give(old.loads, clock), splat(simd, 0.0));
        let near = sum(each_point!(k => only(gaps[k].simd_lt(self.nearness(simd, clock)), splat(simd, 1.0))));
        let flat = near.simd_gt(2.0);
        let closed =
            each_point!(k => flat & old.loads[k].simd_gt(0.0) & gaps[k].simd_lt(give[k] * 2.0) & slack.simd_eq(0.0));
        let allowed = slack + only(!flat, thickness * DENT);
        let lacking = each_point!(k => -gaps[k] - allowed);
        let errors = each_point!(k => closed[k].select(lacking[k].abs(), lacking[k]));

        let holds_up = (wide(simd, &self.yields[0]) * wide(simd, &self.yields[1])).simd_eq(0.0);
        let (sticks, anchor) = (
            Mask::from_bitmask(simd, self.sticks) & holds_up & flat,
            self.anchor.load(simd) + self.belt.load(simd) * clock.h,
        );
        let crept = creep(&pair, travel.at(&pair, old.grip) - anchor, sticks);
        self.crept = crept.stored();
        if max(highest(errors), crept.max_magnitude()).simd_gt(thickness * SLOP).any_true() {
            let (inertia, least) =
                (self.yielding(pair.inertia(motions)), each_point!(k => only(closed[k], splat(simd, f32::MIN))));
            travel.push(&pair, &inertia, pair.total(self.couplings[1].settle([zero; POINTS], lacking, least)));
            travel.part(&inertia, creep(&pair, anchor - travel.at(&pair, old.grip), sticks));
            pair.scatter(&mut motions.travel, &travel);
            self.crept = Vectors::ZERO;
            self.arrest(&pair, &inertia, motions, each_point!(k => lacking[k].simd_gt(0.0) & holds_up));
        }
        (self.slack, self.anchor) =
            (slack.to_array(), Wide3::select(sticks, anchor, travel.at(&pair, old.grip)).stored());
    }

    /// Stops the upper body where it is `sinking` fast into a lower one that stands still. That has just been given
    /// their common velocity, so something holds it, and would take many substeps to stop a whole stack by itself.
    #[inline(always)]
    fn arrest<S: Simd>(
        &self,
        pair: &Pair<S>,
        inertia: &[Inertia<S>; 2],
        motions: &mut Motions,
        sinking: [Mask<S>; POINTS],
    ) {
        let (simd, mut both) = (pair.normal.x.simd, pair.gather(&motions.velocities));
        let (parting, zero) = (both.parting(pair), splat(simd, 0.0));
        let closing = each_point!(k => only(sinking[k], -parting[k]));
        let closing = highest(closing);
        let fast = closing.simd_gt(wide(simd, &self.threshold)) & wide(simd, &self.restitution).simd_eq(0.0);
        if fast.any_true() {
            let mut lower = both;
            for (side, yields) in lower.0.iter_mut().zip(&self.yields) {
                let holds = 1.0 - wide(simd, yields);
                *side = [side[0] * holds, side[1] * holds];
            }
            let giving = lower.parting(pair);
            let giving = highest(each_point!(k => giving[k].abs()));
            let stops = fast & giving.simd_lt(closing * STILL + wide(simd, &self.fall) * SETTLING);
            let lacking = each_point!(k => (stops & sinking[k]).select(-parting[k], splat(simd, -1e12)));
            let (blow, mut unaided) = (
                pair.total(self.couplings[1].settle([zero; POINTS], lacking, [zero; POINTS])),
                pair.gather(&motions.unaided),
            );
            both.push(pair, inertia, blow);
            unaided.push(pair, inertia, blow);
            pair.scatter(&mut motions.velocities, &both);
            pair.scatter(&mut motions.unaided, &unaided);
        }
    }
}

/// The part of a move that is along the surface, in the lanes that stick.
#[inline(always)]
fn creep<S: Simd>(pair: &Pair<S>, moved: Wide3<S>, sticks: Mask<S>) -> Wide3<S> {
    (moved - pair.normal * moved.dot(pair.normal)).only(sticks)
}
