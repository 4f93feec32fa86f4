//! The face, edge or point of a convex piece that looks furthest in a direction.

use crate::shape::Polyhedron;
use arrayvec::ArrayVec;
use glam::{Mat3, Quat, Vec2, Vec3};
use parry3d::math::Pose;
use parry3d::shape::{Shape, TypedShape};

/// The most corners of a face. One with more is thinned out.
pub(super) const CORNERS: usize = 16;

/// The corners that stand for a round face.
const RIM: [Vec2; 12] = {
    let (a, b) = (0.866_025_4, 0.5);
    let half = [Vec2::X, Vec2::new(a, b), Vec2::new(b, a), Vec2::Y, Vec2::new(-b, a), Vec2::new(-a, b)];
    let (mut rim, mut nth) = ([Vec2::ZERO; 12], 0);
    while nth < 6 {
        (rim[nth], rim[nth + 6]) = (half[nth], Vec2::new(-half[nth].x, -half[nth].y));
        nth += 1;
    }
    rim
};

/// A round face that is tilted by less than this keeps its corners where they are, so that they do not wander.
const LEVEL: f32 = 0.02;

/// A convex piece, in the frame in which contacts are worked out.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub shape: &'a dyn Shape,
    pub origin: Vec3,
    pub turn: Mat3,
}

/// Corners in order around a face, or the ends of an edge, or one point. A half-space has only a point.
pub(super) struct Feature {
    pub corners: ArrayVec<Vec3, CORNERS>,
    /// Outwards, if it is a face.
    pub normal: Option<Vec3>,
}

impl Piece<'_> {
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.origin, Quat::from_mat3(&self.turn))
    }

    /// Its furthest point in a direction, unless it is a half-space.
    pub fn support(&self, direction: Vec3) -> Option<Vec3> {
        Some(
            self.origin
                + self.turn * self.shape.as_support_map()?.local_support_point(self.turn.transpose() * direction),
        )
    }

    /// The gap to another piece along a unit direction away from that, which is at most their distance.
    pub(super) fn parting(&self, other: Self, normal: Vec3) -> f32 {
        let behind = other.support(normal).or((normal.dot(other.turn.y_axis) > 1.0 - 1e-6).then_some(other.origin));
        self.support(-normal).zip(behind).map_or(f32::MIN, |(own, theirs)| (own - theirs).dot(normal))
    }

    /// A point within it.
    pub(super) fn middle(&self) -> Vec3 {
        self.origin + self.turn * self.shape.compute_local_aabb().center()
    }

    /// The point of its surface that is nearest to another.
    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        self.origin
            + self.turn * self.shape.project_local_point(self.turn.transpose() * (point - self.origin), false).point
    }

    /// The direction from it to a point, or out of it if that is inside.
    pub(super) fn toward(&self, point: Vec3) -> Vec3 {
        let local = self.turn.transpose() * (point - self.origin);
        let nearest = self.shape.project_local_point(local, false);
        self.turn * (local - nearest.point).normalize_or(Vec3::Y) * if nearest.is_inside { -1.0 } else { 1.0 }
    }

    /// The normal of its round face, if it has one that a direction does not look away from.
    pub(super) fn axes(&self, direction: Vec3) -> impl Iterator<Item = Vec3> + use<> {
        let up = self.turn.y_axis;
        let cylinder = self.shape.as_cylinder().map(|_| up * up.dot(direction).signum());
        cylinder.or(self.shape.as_cone().map(|_| -up)).into_iter()
    }

    /// What looks furthest along a unit direction.
    pub(super) fn feature(&self, direction: Vec3) -> Feature {
        let way = self.turn.transpose() * direction;
        let mut corners = ArrayVec::new();
        let outward = Vec2::new(way.x, way.z);
        let azimuth = if outward.length() > LEVEL { outward.normalize() } else { Vec2::X };
        let rim = |radius: f32, y: f32| RIM.map(|at| azimuth.rotate(at) * radius).map(|at| Vec3::new(at.x, y, at.y));
        let normal = match self.shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => {
                let (half, axis) = (cuboid.half_extents, way.abs().max_position());
                let [normal, across, along] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
                let normal = normal * way[axis].signum();
                corners.extend(
                    [across + along, along - across, -across - along, across - along].map(|at| (normal + at) * half),
                );
                Some(normal)
            }
            TypedShape::Triangle(triangle) => {
                corners.extend([triangle.a, triangle.b, triangle.c]);
                let normal = (triangle.b - triangle.a).cross(triangle.c - triangle.a).normalize_or(way);
                Some(normal * normal.dot(way).signum())
            }
            TypedShape::Custom(shape) if let Some(hull) = shape.as_shape::<Polyhedron>() => {
                let face = hull.face(way);
                let around = &face.corners;
                let point = |nth: usize| hull.vertices[around[nth % around.len()] as usize];
                let first =
                    (0..around.len()).max_by(|&a, &b| point(a).dot(way).total_cmp(&point(b).dot(way))).unwrap_or(0);
                let count = around.len().min(CORNERS);
                corners.extend((0..count).map(|nth| point(first + nth * around.len() / count)));
                Some(face.normal)
            }
            TypedShape::Cylinder(cylinder) if way.y.abs() > 0.7 => {
                corners.extend(rim(cylinder.radius, cylinder.half_height.copysign(way.y)));
                Some(Vec3::Y * way.y.signum())
            }
            TypedShape::Cylinder(cylinder) => {
                corners.extend([-1.0, 1.0].map(|end| rim(cylinder.radius, end * cylinder.half_height)[0]));
                None
            }
            TypedShape::Cone(cone) if way.y < -0.7 => {
                corners.extend(rim(cone.radius, -cone.half_height));
                Some(Vec3::NEG_Y)
            }
            TypedShape::Cone(cone) => {
                corners.extend([rim(cone.radius, -cone.half_height)[0], Vec3::Y * cone.half_height]);
                None
            }
            TypedShape::Capsule(capsule) => {
                corners.extend([capsule.segment.a, capsule.segment.b].map(|end| end + way * capsule.radius));
                None
            }
            TypedShape::Ball(ball) => {
                corners.push(way * ball.radius);
                None
            }
            _ => {
                corners.push(Vec3::ZERO);
                Some(Vec3::Y)
            }
        };
        corners.iter_mut().for_each(|corner| *corner = self.origin + self.turn * *corner);
        Feature { corners, normal: normal.map(|normal| self.turn * normal) }
    }
}

impl Feature {
    /// The part of `other` that lies over this face.
    pub fn clip(&self, normal: Vec3, other: &Self) -> ArrayVec<Vec3, { 2 * CORNERS + 2 }> {
        let mut points: ArrayVec<_, _> = other.corners.iter().copied().collect();
        let middle = self.corners.iter().sum::<Vec3>() / self.corners.len() as f32;
        for (nth, &start) in self.corners.iter().enumerate().filter(|_| self.corners.len() > 2) {
            let edge = self.corners[(nth + 1) % self.corners.len()] - start;
            let inward = normal.cross(edge) * normal.cross(edge).dot(middle - start).signum();
            // Faces of the same size share their edges, which rounding must not cut off.
            let inside = |point: Vec3| (point - start).dot(inward) + 1e-5 * edge.length_squared();
            if points.iter().all(|&point| inside(point) >= 0.0) {
                continue;
            }
            let before = points.take();
            for (nth, &from) in before.iter().enumerate() {
                let to = before[(nth + 1) % before.len()];
                if inside(from) >= 0.0 {
                    _ = points.try_push(from);
                }
                if (inside(from) >= 0.0) != (inside(to) >= 0.0) && (before.len() > 2 || nth == 0) {
                    _ = points.try_push(from.lerp(to, inside(from) / (inside(from) - inside(to))));
                }
            }
        }
        points
    }
}
