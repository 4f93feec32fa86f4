//! The torques between pairs, in a world where something spins.

use super::PairBatch;
use crate::arrays::Window;
use crate::contact::spin::{self, Grip};
use crate::simd::*;

/// What spin adds to a [`PairBatch`].
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Turning {
    /// The torque of the lasting impulse. It is kept since the normal that it acted along has moved on.
    pub torque: Vectors,
    /// The torque against rolling, on `b`.
    pub rolling: Vectors,
    /// Each side's agility, times its share of the pair's inverse mass.
    agility: [[f32; LANES]; 2],
    /// The smaller radius over each side's own.
    ratio: [[f32; LANES]; 2],
    /// See [`Grip::share`].
    share: [f32; LANES],
    resistance: [f32; LANES],
}

impl Turning {
    /// Fills in a batch that has been prepared, and applies the torques that it inherited as a warm start.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        batch: &PairBatch,
        (a, b): (Indices<S>, Indices<S>),
        particles: &mut Window,
    ) {
        let (lightness_a, lightness_b) = (a.gather(particles.motion).1, b.gather(particles.motion).1);
        let (mass, size) = (1.0 / (lightness_a + lightness_b), wide(simd, &batch.size));
        let agility =
            [a.gather(particles.spin).1 * (lightness_a * mass), b.gather(particles.spin).1 * (lightness_b * mass)];
        self.agility = [agility[0].to_array(), agility[1].to_array()];
        self.ratio =
            [(size / a.gather(particles.offset).1).to_array(), (size / b.gather(particles.offset).1).to_array()];
        self.share = (1.0 / (agility[0] + agility[1] + 1.0)).to_array();
        let resistance = max(a.gather(particles.spin_unaided).1, b.gather(particles.spin_unaided).1);
        self.resistance = resistance.to_array();

        let torque = batch.impulse.load(simd).cross(batch.anchors_apart.load(simd).direction_and_length().0);
        let rolling = self.rolling.load(simd).only(resistance.simd_gt(0.0));
        (self.torque, self.rolling) = (torque.stored(), rolling.stored());
        self.twist((a, b), particles.spin, self.sides(torque, rolling));
    }

    #[inline(always)]
    pub fn grip<S: Simd>(&self, (a, b): (Indices<S>, Indices<S>), rims: &[Row]) -> Grip<S> {
        let rim = a.gather_sum(b, rims);
        Grip { rim, share: wide(rim.x.simd, &self.share) }
    }

    /// The torque on each side: friction's turns both alike, and that against `rolling` turns them against each other.
    #[inline(always)]
    fn sides<S: Simd>(&self, friction: Wide3<S>, rolling: Wide3<S>) -> [Wide3<S>; 2] {
        let simd = friction.x.simd;
        [friction - rolling * wide(simd, &self.ratio[0]), friction + rolling * wide(simd, &self.ratio[1])]
    }

    /// Turns each side by its torque.
    #[inline(always)]
    pub fn twist<S: Simd>(&self, (a, b): (Indices<S>, Indices<S>), rims: &mut [Row], torques: [Wide3<S>; 2]) {
        let simd = torques[0].x.simd;
        a.add(rims, torques[0] * wide(simd, &self.agility[0]));
        b.add(rims, torques[1] * wide(simd, &self.agility[1]));
    }

    /// Applies the torques of the batch's new lasting impulse.
    #[inline(always)]
    pub fn follow<S: Simd>(
        &mut self,
        batch: &PairBatch,
        (a, b): (Indices<S>, Indices<S>),
        normal: Wide3<S>,
        rims: &mut [Row],
    ) {
        let (simd, impulse) = (normal.x.simd, batch.impulse.load(normal.x.simd));
        let torque = impulse.cross(normal);
        let change = torque - self.torque.load(simd);
        self.torque = torque.stored();

        let (resistance, mut torques) = (wide(simd, &self.resistance), [change; 2]);
        if resistance.simd_gt(0.0).any_true() {
            let (ratio_a, ratio_b) = (wide(simd, &self.ratio[0]), wide(simd, &self.ratio[1]));
            let (agility_a, agility_b) =
                (wide(simd, &self.agility[0]) * ratio_a, wide(simd, &self.agility[1]) * ratio_b);
            let rate = b.gather(rims).0 * ratio_b - a.gather(rims).0 * ratio_a + change * (agility_b - agility_a);
            let (held, limit) = (self.rolling.load(simd), resistance * positive(impulse.dot(normal)));
            let rolling = spin::resistance(held, rate, agility_a * ratio_a + agility_b * ratio_b, limit);
            (torques, self.rolling) = (self.sides(change, rolling - held), rolling.stored());
        }
        self.twist((a, b), rims, torques);
    }
}
