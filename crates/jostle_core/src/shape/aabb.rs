//! Boxes along the axes.

use crate::limits::MAX_POSITION;
use crate::simd::*;
use glam::{Mat3, Vec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    pub const EVERYTHING: Self = Self { min: Vec3::MIN, max: Vec3::MAX };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |so_far, point| so_far.union(Self { min: point, max: point }))
    }

    pub fn of_sphere(centre: Vec3, radius: f32) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn overlaps(&self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn padded(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn centre(self) -> Vec3 {
        0.5 * (self.min + self.max)
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The centre and the radius of a sphere around it, short of reaching beyond all space.
    pub fn sphere(self) -> (Vec3, f32) {
        let far = Vec3::splat(2.0 * MAX_POSITION);
        let near = Self { min: self.min.clamp(-far, far), max: self.max.clamp(-far, far) };
        (near.centre(), 0.5 * near.size().length())
    }

    /// The box around this one once it has been turned and moved, with room for rounding.
    pub fn placed(self, origin: Vec3, turn: Mat3) -> Self {
        let (centre, half) = (origin + turn * self.centre(), turn.abs() * (0.5 * self.size()));
        let half = half + (centre.abs() + half) * (4.0 * f32::EPSILON);
        Self { min: centre - half, max: centre + half }
    }

    /// The square of the distance to a point: zero inside.
    #[inline(always)]
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length_squared()
    }

    /// The lanes whose spheres it touches, a bit each.
    #[inline(always)]
    pub fn touches<S: Simd>(&self, centres: Wide3<S>, reach: Wide<S>) -> u64 {
        let (below, above) =
            (Wide3::splat(reach.simd, self.min) - centres, centres - Wide3::splat(reach.simd, self.max));
        let (x, y, z) = (max(below.x, above.x), max(below.y, above.y), max(below.z, above.z));
        Wide3 { x: positive(x), y: positive(y), z: positive(z) }.length_squared().simd_le(reach * reach).to_bitmask()
    }

    /// Whether a sphere touches it on its way from `start`, by `travel`. Near its corners, that errs towards yes.
    #[inline(always)]
    pub fn is_on_path(&self, start: Vec3, travel: Vec3, radius: f32) -> bool {
        let (off, half, way) = (start + 0.5 * travel - self.centre(), 0.5 * self.size() + radius, 0.5 * travel);
        let (span, half) = (way.abs(), half + (off.abs() + half) * (4.0 * f32::EPSILON));
        let across = Vec3::new(
            half.y * span.z + half.z * span.y,
            half.z * span.x + half.x * span.z,
            half.x * span.y + half.y * span.x,
        );
        off.abs().cmple(half + span).all() && way.cross(off).abs().cmple(across).all()
    }
}
