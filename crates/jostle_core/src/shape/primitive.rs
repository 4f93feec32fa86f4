//! The solids whose nearest point has a closed form.

use super::{Aabb, Nearest};
use crate::limits::MAX_POSITION;
use crate::simd::*;
use glam::{Mat3, Vec2, Vec3};

/// Unit directions that are within this distance of each other differ only by the rounding of a few rotations.
const PARALLEL: f32 = 16.0 * f32::EPSILON;

/// A solid around the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// All that is below Y = 0.
    HalfSpace,
    /// All within `rounding` of a box: so also a sphere or a capsule.
    Block { half: Vec3, rounding: f32 },
    /// A cylinder or a cone along Y, by half its height and the radii of its ends.
    Frustum { half: f32, bottom: f32, top: f32 },
}

/// A form, placed in the frame of its collider.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Primitive {
    pub origin: Vec3,
    pub turn: Mat3,
    pub form: Form,
}

impl Primitive {
    pub fn bounds(&self) -> Aabb {
        let half = match self.form {
            Form::HalfSpace => return Aabb::of_sphere(Vec3::ZERO, 8.0 * MAX_POSITION),
            Form::Block { half, rounding } => half + rounding,
            Form::Frustum { half, bottom, .. } => Vec3::new(bottom, half, bottom),
        };
        Aabb { min: -half, max: half }.placed(self.origin, self.turn)
    }

    /// How far a point is beyond all of the solid, along a unit direction.
    pub fn clearance(&self, point: Vec3, direction: Vec3) -> f32 {
        let (at, way) = (self.turn.transpose() * (point - self.origin), self.turn.transpose() * direction);
        match self.form {
            Form::HalfSpace if way.abs_diff_eq(Vec3::Y, PARALLEL) => at.y,
            Form::HalfSpace => f32::MIN,
            Form::Block { half, rounding } => at.dot(way) - half.dot(way.abs()) - rounding,
            Form::Frustum { half, bottom, top } => {
                let outward = Vec2::new(way.x, way.z).length();
                at.dot(way) - (bottom * outward - half * way.y).max(top * outward + half * way.y)
            }
        }
    }

    /// How the solid lies from each point.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, points: Wide3<S>) -> Nearest<S> {
        let simd = points.x.simd;
        let at = (points - Wide3::splat(simd, self.origin)).times(self.turn.transpose());
        let nearest = match self.form {
            Form::HalfSpace => {
                Nearest { normal: Wide3::splat(simd, Vec3::Y), distance: at.y, on_face: Mask::splat(simd, true) }
            }
            Form::Block { half, rounding } => block(at, half, rounding),
            Form::Frustum { half, bottom, top } => frustum(at, half, bottom, top),
        };
        Nearest { normal: nearest.normal.times(self.turn), ..nearest }
    }
}

#[inline(always)]
fn block<S: Simd>(at: Wide3<S>, half: Vec3, rounding: f32) -> Nearest<S> {
    let one = splat(at.x.simd, 1.0);
    let beyond = Wide3 { x: at.x.abs() - half.x, y: at.y.abs() - half.y, z: at.z.abs() - half.z };
    let most = max(max(beyond.x, beyond.y), beyond.z);
    let (direction, length) =
        Wide3 { x: positive(beyond.x), y: positive(beyond.y), z: positive(beyond.z) }.direction_and_length();
    // Inside, or straight off a face, the way out is along one axis. A tie goes to Y, and then to X.
    let on_face = (length - most).simd_le(0.0) | most.simd_lt(1e-15);
    let (by_y, by_x) = (beyond.y.simd_eq(most), beyond.x.simd_eq(most));
    let axis = Wide3 { x: only(by_x & !by_y, one), y: only(by_y, one), z: only(!by_x & !by_y, one) };
    let way = Wide3::select(on_face, axis, direction);
    Nearest {
        normal: Wide3 { x: way.x.copysign(at.x), y: way.y.copysign(at.y), z: way.z.copysign(at.z) },
        distance: on_face.select(most, length) - rounding,
        on_face,
    }
}

/// Works in the half-plane through the axis and the point, where the solid is a polygon.
#[inline(always)]
fn frustum<S: Simd>(at: Wide3<S>, half: f32, bottom: f32, top: f32) -> Nearest<S> {
    let (simd, zero) = (at.x.simd, splat(at.x.simd, 0.0));
    let (outward, radius) = Wide3 { y: zero, ..at }.direction_and_length();
    let outward = Wide3::select(radius.simd_gt(1e-15), outward, Wide3::splat(simd, Vec3::X));
    let side = Vec2::new(top - bottom, 2.0 * half);
    let (up, length) = (side.normalize(), side.length());

    let (from_x, from_y) = (radius - bottom, at.y + half);
    let (along, off_side) = (from_x * up.x + from_y * up.y, from_x * up.y - from_y * up.x);
    let (off_cap, cap) = (at.y.abs() - half, at.y.simd_gt(0.0).select(splat(simd, top), splat(simd, bottom)));
    let inside = max(off_side, off_cap).simd_le(1e-15);
    let by_cap = inside & off_cap.simd_gt(off_side) | !inside & off_cap.simd_gt(0.0) & radius.simd_le(cap);
    let by_side = inside | off_side.simd_gt(0.0) & along.simd_ge(0.0) & along.simd_le(length);

    let to_rim = min(positive(along), splat(simd, length));
    let (way, distance) =
        Wide3 { x: from_x - to_rim * up.x, y: from_y - to_rim * up.y, z: zero }.direction_and_length();
    let way = Wide3::select(by_side, Wide3::splat(simd, Vec3::new(up.y, -up.x, 0.0)), way);
    let way = Wide3::select(by_cap, Wide3 { x: zero, y: splat(simd, 1.0).copysign(at.y), z: zero }, way);
    Nearest {
        normal: Wide3 { y: way.y, ..outward * way.x },
        distance: by_cap.select(off_cap, by_side.select(off_side, distance)),
        on_face: by_cap | by_side,
    }
}
