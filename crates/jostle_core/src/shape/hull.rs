//! Convex hulls.

use super::quickhull::Hull;
use super::{Aabb, Fill, Shape, ShapeError, check_points};
use crate::limits::MAX_EXTENT;
use glam::{Vec2, Vec3};

/// Points that lie within this share of their spread from one plane have no volume.
const FLAT: f64 = 1e-6;

impl Shape {
    /// The smallest convex solid around some points.
    pub fn convex_hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        check_points(points)?;
        let hull = has_volume(points).then(|| Hull::around(points)).flatten();
        let Hull { vertices, triangles, .. } = hull.ok_or(ShapeError::Flat(points.len()))?;
        Ok(Self::Mesh { vertices, triangles, fill: Fill::Convex })
    }

    /// For a planar world: the smallest convex polygon around some points. It is as deep as it is wide.
    pub fn convex_polygon(points: &[Vec2]) -> Result<Self, ShapeError> {
        let flat: Vec<Vec3> = points.iter().map(|point| point.extend(0.0)).collect();
        check_points(&flat)?;
        Self::convex_hull(&prism(&flat)).map_err(|_| ShapeError::Flat(points.len()))
    }
}

/// Points whose hull has the outline of these as seen along Z, and is about as deep as it is wide.
pub(super) fn prism(points: &[Vec3]) -> Vec<Vec3> {
    let half = Aabb::around(points.iter().copied()).size().truncate().length().min(MAX_EXTENT);
    points.iter().flat_map(|point| [point.with_z(-half), point.with_z(half)]).collect()
}

/// Whether some point stands off the widest triangle that a greedy search finds.
fn has_volume(points: &[Vec3]) -> bool {
    let offsets = || points.iter().map(|point| point.as_dvec3() - points[0].as_dvec3());
    let longest = |a: &glam::DVec3, b: &glam::DVec3| a.length_squared().total_cmp(&b.length_squared());
    let axis = offsets().max_by(longest).unwrap_or_default();
    let normal = offsets().map(|offset| axis.cross(offset)).max_by(longest).unwrap_or_default().normalize_or_zero();
    offsets().any(|offset| offset.dot(normal).abs() > FLAT * axis.length())
}
