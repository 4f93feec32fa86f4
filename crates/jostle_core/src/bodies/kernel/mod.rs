//! Solves eight manifolds at once: first their velocities, and once bodies have moved their positions.
//!
//! The law is the particles': a lasting push that is remembered from substep to substep, impacts that stay out of that
//! memory, and overlap that is removed by moving. The four points of a manifold are solved against each other through
//! their 4×4 coupling, which costs little and lets a flat landing stay flat.

/// An array with an entry for each point, without a closure that might not be inlined.
macro_rules! each_point {
    ($k:ident => $entry:expr) => {
        [
            {
                let $k = 0;
                $entry
            },
            {
                let $k = 1;
                $entry
            },
            {
                let $k = 2;
                $entry
            },
            {
                let $k = 3;
                $entry
            },
        ]
    };
}

mod pair;
mod positions;
mod velocities;

use super::contacts::POINTS;
use crate::colliders::Motions;
use crate::simd::*;
use pair::{Both, Coupling, Impulses, Pair, lowest};

/// Eight manifolds that share no body. Spare lanes repeat the first.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Batch {
    /// The rows of the side, which is the first if that is still, and of the body.
    pub rows: [[u32; LANES]; 2],
    /// Towards the body.
    pub normal: Vectors,
    /// From the side's centre to the body's.
    pub apart: Vectors,
    /// From the body's centre to each point. Spare points repeat the first, and cannot be reached.
    pub arms: [Vectors; POINTS],
    /// The gap at each, when the rows' shift and swing are zero.
    pub clearances: [[f32; LANES]; POINTS],
    /// The lasting impulses: at each point, of friction at `grip`, and of friction about the normal.
    pub loads: [[f32; LANES]; POINTS],
    pub held: Vectors,
    pub grip: Vectors,
    pub twist: [f32; LANES],
    /// What the loads and friction have lately been.
    pub usual_loads: [[f32; LANES]; POINTS],
    pub usual_held: Vectors,
    /// One if both sides are bodies, and otherwise zero.
    pub mutual: [f32; LANES],
    /// The velocity of the side's surface over it.
    pub belt: Vectors,
    pub friction: [f32; LANES],
    pub restitution: [f32; LANES],
    /// The slowest approach that is an impact, and the speed that a substep's fall gives, in m/s.
    pub threshold: [f32; LANES],
    pub fall: [f32; LANES],
    /// Of the thinner body.
    pub thickness: [f32; LANES],
    /// The substeps in a row in which it has been struck.
    pub strikes: [f32; LANES],
    /// All the impulse along the normal so far.
    pub pushed: [f32; LANES],
    /// For each side, one if overlap moves it, and zero if it holds the other up.
    pub yields: [[f32; LANES]; 2],
    /// The lanes in which friction holds, a bit each, and how far each has crept all the same.
    pub sticks: u64,
    pub crept: Vectors,
    /// Whether positions need no correction until the last substep, unless a batch below them does.
    pub calm: bool,
    /// For velocities, and for positions.
    couplings: [Coupling; 2],
    /// The masses that sliding and twisting feel.
    masses: [[f32; LANES]; 2],
    /// The overlap that it started with and may still keep.
    pub slack: [f32; LANES],
    /// How far the body had gone over the side, at `grip`, when it last slid.
    anchor: Vectors,
}

impl Batch {
    #[inline(always)]
    fn impulses<S: Simd>(&self, simd: S) -> Impulses<S> {
        Impulses {
            loads: each_point!(k => wide(simd, &self.loads[k])),
            held: self.held.load(simd),
            grip: self.grip.load(simd),
            twist: wide(simd, &self.twist),
        }
    }

    #[inline(always)]
    fn gaps<S: Simd>(&self, pair: &Pair<S>, travel: &Both<S>) -> [Wide<S>; POINTS] {
        let passed = travel.parting(pair);
        each_point!(k => wide(pair.normal.x.simd, &self.clearances[k]) + passed[k])
    }

    /// Works out the masses. It takes the clearances as the gaps now.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S, motions: &Motions) {
        let rows = self.rows;
        let pair = Pair::new(simd, self, &rows, motions);
        let (normal, mut sliding, inertia) = (pair.normal, splat(simd, 0.0), pair.inertia(motions));
        let axis = Wide3::select(
            normal.x.abs().simd_lt(0.7),
            Wide3::splat(simd, glam::Vec3::X),
            Wide3::splat(simd, glam::Vec3::Y),
        );
        let across = normal.cross(axis).direction_and_length().0;
        for arm in pair.arms {
            // Friction is clamped as a vector, so it takes the least mass that any point has in any direction.
            let along = normal.cross(across);
            let (first, second) = (pair.response(&inertia, across, arm), pair.response(&inertia, along, arm));
            let (first, second) = (first.0 + first.1.cross(arm), second.0 + second.1.cross(arm));
            sliding = max(sliding, max(first.dot(across), second.dot(along)) + first.dot(along).abs());
        }
        let twisting = (inertia[0].turned(normal) + inertia[1].turned(normal)).dot(normal);
        self.masses = [
            only(sliding.simd_gt(0.0), 1.0 / sliding).to_array(),
            only(twisting.simd_gt(1e-30), 1.0 / twisting).to_array(),
        ];
        self.couplings = [Coupling::new(&pair, &inertia), Coupling::new(&pair, &self.yielding(inertia))];

        let (travel, gaps) = (pair.gather(&motions.travel), each_point!(k => wide(simd, &self.clearances[k])));
        let had = travel.parting(&pair);
        self.clearances = each_point!(k => (gaps[k] - had[k]).to_array());
        let overlap = positive(-lowest(gaps));
        self.slack = min(overlap, wide(simd, &self.slack)).to_array();
        self.anchor = (travel.at(&pair, self.grip.load(simd)) - self.crept.load(simd)).stored();
    }

    /// Makes the impulses the warm start. Until `Integrate`, the velocities are those that were solved for, and after
    /// it those without contacts are known.
    #[inline(always)]
    pub fn warm<S: Simd>(&self, simd: S, motions: &mut Motions, integrated: bool) {
        let pair = Pair::new(simd, self, &self.rows, motions);
        let ((impulse, moment), inertia) = (pair.whole(&self.impulses(simd)), pair.inertia(motions));
        let (rows, sign) = if integrated { (&mut motions.velocities, 1.0) } else { (&mut motions.unaided, -1.0) };
        let mut both = pair.gather(rows);
        both.push(&pair, &inertia, (impulse * sign, moment * sign));
        pair.scatter(rows, &both);
    }
}
