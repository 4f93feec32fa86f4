//! Numbers that are mostly sensible.

use crate::rig::*;

const WILD: [f32; 13] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -1.0, 1e-40, 1e-20, 1e-8, 1e3, 1e7, 1e11, 1e29, f32::MAX];

pub struct Dice(Random);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (f64::from(self.0.signed() + 1.0) * 0.5 * count as f64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())].clone()
    }

    /// Up to `most`, or now and then anything.
    pub fn size(&mut self, most: f32) -> f32 {
        if self.one_in(20) { self.pick(&WILD) } else { most * (0.55 + 0.45 * self.0.signed()) }
    }

    pub fn vector(&mut self, most: f32) -> Vec3 {
        let sensible = in_cube(&mut self.0) * most;
        match self.below(40) {
            0 => Vec3::splat(self.pick(&WILD)),
            1 => sensible.with_y(self.pick(&WILD)),
            2 => Vec3::ZERO,
            _ => sensible,
        }
    }

    pub fn turn(&mut self) -> Quat {
        let raw = Quat::from_vec4(self.vector(1.0).extend(self.size(1.0)));
        if self.one_in(10) { raw * self.size(1.0) } else { raw * raw.length_recip() }
    }
}
