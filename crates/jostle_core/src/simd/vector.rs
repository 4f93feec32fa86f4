//! Eight vectors at once.

use super::*;
use glam::{Mat3, Vec3};
use std::ops::{Add, Mul, Sub};

/// A vector for each lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Vectors([[f32; LANES]; 3]);

impl Vectors {
    pub const ZERO: Self = Self([[0.0; LANES]; 3]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide3<S> {
        Wide3 { x: wide(simd, &self.0[0]), y: wide(simd, &self.0[1]), z: wide(simd, &self.0[2]) }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane]] = vector.to_array();
    }
}

/// A vector for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Wide3<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
    pub z: Wide<S>,
}

impl<S: Simd> Wide3<S> {
    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self { x: splat(simd, v.x), y: splat(simd, v.y), z: splat(simd, v.z) }
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3::ZERO)
    }

    #[inline(always)]
    pub fn stored(self) -> Vectors {
        Vectors([self.x.to_array(), self.y.to_array(), self.z.to_array()])
    }

    /// `matrix` times each vector.
    #[inline(always)]
    pub fn times(self, matrix: Mat3) -> Self {
        let simd = self.x.simd;
        Self::splat(simd, matrix.x_axis) * self.x
            + Self::splat(simd, matrix.y_axis) * self.y
            + Self::splat(simd, matrix.z_axis) * self.z
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn length_squared(self) -> Wide<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> Wide<S> {
        self.length_squared().sqrt()
    }

    /// The direction, which is zero for a zero vector, and the length.
    #[inline(always)]
    pub fn direction_and_length(self) -> (Self, Wide<S>) {
        let length = (self.length_squared() + TINY).sqrt();
        (self * (1.0 / length), length)
    }

    /// The vector, shortened to `limit` where it is longer.
    #[inline(always)]
    pub fn clamp_length(self, limit: Wide<S>) -> Self {
        self * min(limit / (self.length_squared() + TINY).sqrt(), splat(limit.simd, 1.0))
    }

    /// The rounded sum, and exactly what the rounding lost (Knuth's two-sum).
    #[inline(always)]
    pub fn add_exactly(self, other: Self) -> (Self, Self) {
        let sum = self + other;
        let taken = sum - self;
        (sum, (self - (sum - taken)) + (other - taken))
    }

    /// The largest magnitude among the three coordinates.
    #[inline(always)]
    pub fn max_magnitude(self) -> Wide<S> {
        max(max(self.x.abs(), self.y.abs()), self.z.abs())
    }

    /// `yes` in the lanes of `mask`, and `no` elsewhere.
    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y), z: mask.select(yes.z, no.z) }
    }

    /// The vector in the lanes of `mask`, and zero elsewhere.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        Self { x: only(mask, self.x), y: only(mask, self.y), z: only(mask, self.z) }
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Wide<S>> for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: Wide<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

impl<S: Simd> Mul<f32> for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: f32) -> Self {
        self * splat(self.x.simd, scale)
    }
}
