//! Convex hulls.

use super::{Aabb, Fill, Shape, ShapeError, check_points};
use glam::{Vec2, Vec3};

/// Points that lie within this share of their spread from one plane have no volume.
const FLAT: f64 = 1e-6;

impl Shape {
    /// The smallest convex solid around some points.
    pub fn convex_hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        check_points(points)?;
        let flat = ShapeError::Flat(points.len());
        if !has_volume(points) {
            return Err(flat);
        }
        let (vertices, triangles) = parry3d::transformation::try_convex_hull(points).map_err(|_| flat.clone())?;
        if vertices.len() < 4 { Err(flat) } else { Ok(Self::Mesh { vertices, triangles, fill: Fill::Convex }) }
    }

    /// For a planar world: the smallest convex polygon around some points. It is as deep as it is wide.
    pub fn convex_polygon(points: &[Vec2]) -> Result<Self, ShapeError> {
        let flat: Vec<Vec3> = points.iter().map(|point| point.extend(0.0)).collect();
        check_points(&flat)?;
        let half = Aabb::around(flat.iter().copied()).size().length();
        let corners: Vec<Vec3> = points.iter().flat_map(|point| [point.extend(-half), point.extend(half)]).collect();
        Self::convex_hull(&corners).map_err(|_| ShapeError::Flat(points.len()))
    }
}

/// Whether some point stands off the widest triangle that a greedy search finds.
fn has_volume(points: &[Vec3]) -> bool {
    let offsets = || points.iter().map(|point| point.as_dvec3() - points[0].as_dvec3());
    let longest = |a: &glam::DVec3, b: &glam::DVec3| a.length_squared().total_cmp(&b.length_squared());
    let axis = offsets().max_by(longest).unwrap_or_default();
    let normal = offsets().map(|offset| axis.cross(offset)).max_by(longest).unwrap_or_default().normalize_or_zero();
    offsets().any(|offset| offset.dot(normal).abs() > FLAT * axis.length())
}
