//! Seeded random numbers that are the same on every machine and in every release.

use glam::Vec3;

/// The SplitMix64 generator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((z ^ z >> 31) >> 40) as f32 / (1 << 24) as f32
    }

    /// Uniform between two numbers.
    pub fn between(&mut self, (low, high): (f32, f32)) -> f32 {
        let share = self.unit();
        if low == high { low } else { low + (high - low).min(f32::MAX) * share }
    }

    /// Uniform in the cube from −1 to 1.
    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }

    /// Uniform in the unit ball of the axes that are one in `axes`.
    pub fn in_ball(&mut self, axes: Vec3) -> Vec3 {
        std::iter::repeat_with(|| self.in_cube() * axes)
            .find(|point| point.length_squared() <= 1.0)
            .expect("it is endless")
    }
}
