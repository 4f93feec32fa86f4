//! One substep's relaxation of the velocities.
//!
//! One warm-started pass makes each contact a spring with almost no damping, on which a tall stack would ring for
//! ever. So between bodies, a load that differs from what it has lately been leaks away. That damps every swing, and
//! unlike a plain leak it leaves nothing sinking.

use super::pair::{Both, Impulses, Pair, lowest, sum};
use super::{Batch, POINTS};
use crate::clock::Clock;
use crate::colliders::{Inertia, Motions};
use crate::simd::*;

/// Share of its difference from the usual load that a contact forgets in each substep. Lower lets stacks ring.
const LEAK: f32 = 0.06;

/// Share of that difference that the usual load takes on. Higher lets stacks ring; lower has them settle slowly.
const HABIT: f32 = 0.015;

/// Rounds of pushing and friction: against what is not a body, and where there is no warm start to lean on.
const ROUNDS: [usize; 2] = [2, 6];

/// After this many substeps of impacts in a row, a contact builds up a load instead. Higher lets a heavy body press
/// on a light one for longer; lower has a stack spring back from a blow.
const MOST_STRIKES: f32 = 16.0;

/// Errors in velocity below this share of a substep's fall are left, which spares most of the work of a resting stack.
const NEGLIGIBLE: f32 = 1e-3;

/// Until overlap or slip comes to this share of the thickness, positions are corrected only once in a step.
const CALM: f32 = 5e-4;

/// A loaded point counts as closed up to a gap of this many substeps' parting by its own load.
const GIVE: f32 = 2.0;

/// Surfaces are near within this share of the thickness, and what is fallen in this many substeps at a substep's pace.
const NEAR: [f32; 2] = [0.02, 8.0];

impl Batch {
    /// The gap up to which surfaces are near.
    #[inline(always)]
    pub(super) fn nearness<S: Simd>(&self, simd: S, clock: Clock) -> Wide<S> {
        wide(simd, &self.thickness) * NEAR[0] + wide(simd, &self.fall) * (NEAR[1] * clock.h)
    }

    /// The gap up to which each point counts as closed.
    #[inline(always)]
    pub(super) fn give<S: Simd>(&self, loads: [Wide<S>; POINTS], clock: Clock) -> [Wide<S>; POINTS] {
        let own = self.couplings[0].own(loads);
        let most = self.nearness(loads[0].simd, clock);
        each_point!(k => min(own[k] * (GIVE * clock.h), most))
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, motions: &mut Motions, clock: Clock) {
        let rows = self.rows;
        let pair = Pair::new(simd, self, &rows, motions);
        let (mut both, mut travel) = (pair.gather(&motions.velocities), pair.gather(&motions.travel));
        let (parting, gaps, old) = (both.parting(&pair), self.gaps(&pair, &travel), self.impulses(simd));
        let (mutual, zero, give) = (wide(simd, &self.mutual), splat(simd, 0.0), self.give(old.loads, clock));
        let unusual = each_point!(k => old.loads[k] - wide(simd, &self.usual_loads[k]));
        let (leaks, unusual_held) = (self.couplings[0].own(unusual), old.held - self.usual_held.load(simd));
        let mut targets = each_point!(k => positive(gaps[k] - give[k]) * -clock.rate - leaks[k] * (mutual * LEAK));
        self.usual_loads = each_point!(k => (old.loads[k] - unusual[k] * (1.0 - HABIT)).to_array());
        self.usual_held = (old.held - unusual_held * (1.0 - HABIT)).stored();

        let errors = each_point!(k => old.loads[k].simd_gt(0.0).select((targets[k] - parting[k]).abs(), positive(targets[k] - parting[k])));
        let (slip, twist) = (both.at(&pair, old.grip) - self.belt.load(simd), both.relative(&pair).1.dot(pair.normal));
        let slips = only(sum(old.loads).simd_gt(0.0), slip.max_magnitude() + twist.abs() * wide(simd, &self.thickness));
        let overlap = -lowest(gaps);
        let unrest = max(overlap, (sum(errors) + slips) * clock.h) + self.belt.load(simd).max_magnitude();
        self.calm = unrest.simd_lt(wide(simd, &self.thickness) * CALM).all_true();
        if (sum(errors) + slips).simd_le(wide(simd, &self.fall) * NEGLIGIBLE).all_true() {
            (self.pushed, self.strikes) = ((wide(simd, &self.pushed) + sum(old.loads)).to_array(), zero.to_array());
            return;
        }

        let (inertia, threshold, count) =
            (pair.inertia(motions), wide(simd, &self.threshold), wide(simd, &self.strikes));
        let mut strikes = each_point!(k => parting[k].simd_lt(min(targets[k], -threshold)));
        let (mut struck, mut unaided) = (strikes[0] | strikes[1] | strikes[2] | strikes[3], both);
        self.strikes = only(struck, count + 1.0).to_array();
        if struck.any_true() {
            // What only the warm start brings is a guess that other contacts are about to take back.
            unaided = pair.gather(&motions.unaided);
            let (own, restitution) = (unaided.parting(&pair), wide(simd, &self.restitution));
            strikes = each_point!(k => strikes[k] & own[k].simd_lt(-threshold) & count.simd_lt(MOST_STRIKES));
            struck = strikes[0] | strikes[1] | strikes[2] | strikes[3];
            let bounces = restitution.simd_gt(0.0);
            targets =
                each_point!(k => (strikes[k] & bounces).select(max(own[k], parting[k]) * -restitution, targets[k]));
            // A bounce starts from a little way off, so its pair is moved to where the true path would end.
            let lead = positive(lowest(gaps)) * (restitution + 1.0);
            travel.part(&inertia, pair.normal * -only(struck & bounces, lead));
            pair.scatter(&mut motions.travel, &travel);
        }

        let is_new = sum(old.loads).simd_eq(0.0) & sum(errors).simd_gt(0.0);
        let rounds = if (struck | is_new & mutual.simd_eq(0.0)).any_true() {
            ROUNDS[1]
        } else if mutual.simd_eq(0.0).any_true() {
            ROUNDS[0]
        } else {
            1
        };
        let (mut new, mut sticks) = (old, struck);
        for _ in 0..rounds {
            (new, sticks) = self.relax(&pair, &inertia, &mut both, new, (targets, unusual_held * (mutual * LEAK)));
        }
        pair.scatter(&mut motions.velocities, &both);
        self.pushed = (wide(simd, &self.pushed) + sum(new.loads)).to_array();
        let stuck = Mask::from_bitmask(simd, std::mem::replace(&mut self.sticks, (sticks & !struck).to_bitmask()));
        if struck.any_true() {
            let ((impulse, moment), before) = (pair.whole(&new), pair.whole(&old));
            unaided.push(&pair, &inertia, ((impulse - before.0).only(struck), (moment - before.1).only(struck)));
            pair.scatter(&mut motions.unaided, &unaided);
        }
        self.loads = each_point!(k => struck.select(old.loads[k], new.loads[k]).to_array());
        self.twist = struck.select(old.twist, new.twist).to_array();
        let grip = Wide3::select(struck, old.grip, new.grip);
        (self.held, self.grip) = (Wide3::select(struck, old.held, new.held).stored(), grip.stored());
        let anchor = self.anchor.load(simd) + travel.relative(&pair).1.cross(grip - old.grip);
        self.anchor = Wide3::select(stuck, anchor, travel.at(&pair, grip)).stored();
    }

    /// One relaxation of the loads towards their `targets`, and then of friction, less its `leak`. It also returns
    /// where friction holds.
    #[inline(always)]
    fn relax<S: Simd>(
        &self,
        pair: &Pair<S>,
        inertia: &[Inertia<S>; 2],
        both: &mut Both<S>,
        old: Impulses<S>,
        (targets, leak): ([Wide<S>; POINTS], Wide3<S>),
    ) -> (Impulses<S>, Mask<S>) {
        let (simd, normal, parting) = (pair.normal.x.simd, pair.normal, both.parting(pair));
        let loads =
            self.couplings[0].settle(old.loads, each_point!(k => targets[k] - parting[k]), [splat(simd, 0.0); POINTS]);
        both.push(pair, inertia, pair.total(each_point!(k => loads[k] - old.loads[k])));

        let (load, friction) = (sum(loads), wide(simd, &self.friction));
        let per_load = only(load.simd_gt(1e-30), 1.0 / load);
        let grip = sum(each_point!(k => pair.arms[k] * loads[k])) * per_load;
        let (linear, angular) = both.relative(pair);
        let wanted =
            old.held - leak - (linear + angular.cross(grip) - self.belt.load(simd)) * wide(simd, &self.masses[0]);
        // As a share of the load, its square is within range for any mass.
        let share = (wanted - normal * wanted.dot(normal)) * per_load;
        let share = Wide3 { x: within(share.x), y: within(share.y), z: within(share.z) };
        let (held, most) = (
            share.clamp_length(friction) * load,
            friction * sum(each_point!(k => (pair.arms[k] - grip).length() * loads[k])),
        );
        let twist = max(min(old.twist - angular.dot(normal) * wide(simd, &self.masses[1]), most), -most);
        both.push(
            pair,
            inertia,
            (held - old.held, grip.cross(held) - old.grip.cross(old.held) + normal * (twist - old.twist)),
        );
        (Impulses { loads, held, grip, twist }, share.length_squared().simd_lt(friction * friction) & load.simd_gt(0.0))
    }
}

/// A ratio, cut to what can be squared.
#[inline(always)]
fn within<S: Simd>(ratio: Wide<S>) -> Wide<S> {
    max(min(ratio, splat(ratio.simd, 1e15)), splat(ratio.simd, -1e15))
}
