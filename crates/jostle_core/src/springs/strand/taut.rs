//! Solves one run whose tension is too great for the usual way.
//!
//! Tension pulls a kink straight. On light particles under a heavy load it would overshoot within a substep, and fold
//! the run ever further. So the excess is taken implicitly, which makes each link resist the sideways motion of its
//! ends too. Each unknown is then a vector, and the numbers span more than `f32` can hold.

use super::{Batch, GIVE, Rung, STRAIGHTENING};
use glam::{DMat3, DVec3};

/// The most times that a run is solved, each with the tensions that the last one found.
const ROUNDS: usize = 4;

/// A link's row: one over its pivot, its right side and then its unknown, and the tension that it is taken to have.
pub(super) type Block = (DMat3, DVec3, f64);

/// Replaces one lane's `change` and `aside` in the rungs.
#[inline(never)]
pub(super) fn solve(batches: &[Batch], rungs: &mut [Rung], lane: usize, h: f32, blocks: &mut Vec<Block>) {
    let tension = |nth: usize, change: f64| f64::from(batches[nth].tension[lane]) + change;
    blocks.clear();
    blocks
        .extend((0..batches.len()).map(|nth| (DMat3::ZERO, DVec3::ZERO, tension(nth, rungs[nth].change[lane].into()))));
    for _ in 0..ROUNDS {
        let (mut inverse, mut value) = (DMat3::ZERO, DVec3::ZERO);
        for ((batch, ends), block) in batches.iter().zip(rungs.windows(2)).zip(&mut *blocks) {
            let (direction, shared) =
                (batch.direction.get(lane).as_dvec3().normalize_or(DVec3::X), f64::from(ends[0].give[lane]));
            let give = shared + f64::from(ends[1].give[lane]);
            let excess = block.2 * give * f64::from(h / ends[0].distance[lane]) - f64::from(STRAIGHTENING);
            let [along, across] =
                [f64::from(ends[0].diagonal[lane]), give * (1.0 + f64::from(GIVE) + 1.0 / excess.max(1e-6))];
            let lengthwise =
                DMat3::from_cols(direction * direction.x, direction * direction.y, direction * direction.z);
            let pivot = DMat3::IDENTITY * across + lengthwise * (along - across) - inverse * (shared * shared);
            let aside =
                (ends[1].velocity.get(lane) - ends[0].velocity.get(lane)).as_dvec3().reject_from_normalized(direction);
            value = aside + direction * f64::from(ends[0].parting[lane]) + inverse * value * shared;
            inverse = if along > 0.0 && give > 0.0 { (pivot / give).inverse() / give } else { DMat3::ZERO };
            (block.0, block.1) = (inverse, value);
        }

        let (mut onward, mut grows) = (DVec3::ZERO, false);
        for (nth, (batch, block)) in batches.iter().zip(&mut *blocks).enumerate().rev() {
            let (force, direction) = (block.0 * (block.1 + onward), batch.direction.get(lane).as_dvec3());
            let change = force.dot(direction);
            onward = force * f64::from(rungs[nth].give[lane]);
            grows |= tension(nth, change) > 1.5 * block.2.abs();
            block.2 = block.2.max(tension(nth, change));
            rungs[nth].change[lane] = change as f32;
            rungs[nth].aside.set(lane, (force - direction * change).as_vec3());
        }
        if !grows {
            break;
        }
    }
}
