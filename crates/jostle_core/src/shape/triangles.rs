//! Eight neighbouring triangles, which are tested against a point at once.

use super::{Aabb, Nearest};
use crate::simd::*;
use glam::Vec3;

/// Eight triangles, a lane each. Spare lanes repeat the first.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub(crate) struct Triangles {
    corners: [Vectors; 3],
    normal: Vectors,
    count: usize,
    /// Whether they bound a solid.
    solid: bool,
}

impl Triangles {
    /// From the corners and the normal of one to eight.
    pub fn new(triangles: impl ExactSizeIterator<Item = ([Vec3; 3], Vec3)>, solid: bool) -> Self {
        let mut new = Self { corners: Default::default(), normal: Vectors::default(), count: triangles.len(), solid };
        for (nth, (corners, normal)) in triangles.enumerate() {
            for lane in nth..if nth == 0 { LANES } else { nth + 1 } {
                new.corners.iter_mut().zip(corners).for_each(|(lanes, corner)| lanes.set(lane, corner));
                new.normal.set(lane, normal);
            }
        }
        new
    }

    pub fn is_solid(&self) -> bool {
        self.solid
    }

    pub fn iter(&self) -> impl Iterator<Item = [Vec3; 3]> {
        (0..self.count).map(|lane| self.get(lane))
    }

    pub fn get(&self, lane: usize) -> [Vec3; 3] {
        self.corners.each_ref().map(|corner| corner.get(lane))
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.iter().flatten())
    }

    /// How each triangle lies from the point in its lane.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, points: Wide3<S>) -> Nearest<S> {
        let simd = points.x.simd;
        let (a, b, c) = (self.corners[0].load(simd), self.corners[1].load(simd), self.corners[2].load(simd));
        let normal = self.normal.load(simd);
        let (mut off, mut on_face) = from_edge(points - a, b - a, normal);
        for (start, end) in [(b, c), (c, a)] {
            let (other, within) = from_edge(points - start, end - start, normal);
            off = Wide3::select(other.length_squared().simd_lt(off.length_squared()), other, off);
            on_face &= within;
        }
        let ((direction, distance), height) = (off.direction_and_length(), (points - a).dot(normal));
        // Rounding can put a point that is straight above a seam outside both of its triangles.
        on_face |= distance.simd_lt(height.abs() * (1.0 + 2e-6) + 1e-15);
        Nearest {
            normal: Wide3::select(on_face, normal * splat(simd, 1.0).copysign(height), direction),
            distance: on_face.select(height.abs(), distance),
            on_face,
        }
    }

    /// How often a ray from `point` along +Y leaves a solid through these, less how often it enters one.
    ///
    /// Neighbours agree exactly on which side of their shared edge the ray is, so none is missed or counted twice.
    pub fn crossings(&self, point: Vec3) -> i32 {
        let crossing = |(lane, [a, b, c]): (usize, [Vec3; 3])| {
            let passes = |from: Vec3, to: Vec3| {
                let (way, low, high) = if from.x < to.x { (1, from, to) } else { (-1, to, from) };
                let (along, off) = (high.as_dvec3() - low.as_dvec3(), point.as_dvec3() - low.as_dvec3());
                way * i32::from((low.x..high.x).contains(&point.x) && along.x * off.z < along.z * off.x)
            };
            let (winding, normal) = (passes(a, b) + passes(b, c) + passes(c, a), self.normal.get(lane));
            winding * i32::from((a - point).dot(normal) * winding as f32 > 0.0)
        };
        if self.solid { self.iter().enumerate().map(crossing).sum() } else { 0 }
    }
}

/// The way from an edge to a point that is `off` its start, and whether the point is on the triangle's side of it.
#[inline(always)]
fn from_edge<S: Simd>(off: Wide3<S>, edge: Wide3<S>, normal: Wide3<S>) -> (Wide3<S>, Mask<S>) {
    let share = min(positive(off.dot(edge) / (edge.length_squared() + TINY)), splat(off.x.simd, 1.0));
    (off - edge * share, normal.cross(edge).dot(off).simd_ge(0.0))
}
