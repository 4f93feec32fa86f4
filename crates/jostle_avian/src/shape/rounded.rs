//! A convex polyhedron and its margin as one hull, since a body of many thin pieces is slow to collide.
//!
//! That hull is grown a point at a time until no face falls short, on a grid of integers, where the side of a face that
//! a point is on is exact.

use super::{LOSS, normal};
use bevy::math::I64Vec3;
use bevy::prelude::*;
use jostle::{Collider, ColliderShape, MeshFill};
use std::sync::Arc;

/// Cells of the grid from the origin to the furthest point. With more, a triple product would overflow.
const CELLS: f32 = (1 << 19) as f32;

/// The least distance between corners, in cells. Nearer ones could become the same when the hull is placed on a body.
const SPACING: f32 = 8.0;

/// All that is within a margin of a convex polyhedron, or of one triangle.
pub(super) fn of(vertices: &[Vec3], triangles: &[[u32; 3]], margin: f32) -> Collider {
    let cell = (vertices.iter().map(|vertex| vertex.abs().max_element()).fold(0.0, f32::max) + margin) / CELLS;
    let snap = |point: Vec3| (point / cell).round().as_i64vec3();
    let tolerance = (LOSS * margin / cell).max(SPACING);
    let inside = vertices.iter().sum::<Vec3>() / vertices.len() as f32;
    let mut hull = Hull::tetrahedron(snap(inside), (0.5 * margin / cell).max(SPACING) as i64);

    // The polyhedron's own faces come first, so that they stay flat. A lone triangle has two.
    for corners in triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize])) {
        let Some(up) = normal(corners) else { continue };
        for point in corners.into_iter().flat_map(|corner| [corner + up * margin, corner - up * margin]).map(snap) {
            if hull.points.iter().all(|&other| (point - other).as_vec3().length() > tolerance) {
                hull.add(point);
            }
        }
    }
    // Then each face that falls short gives way to the furthest point beyond it.
    while let Some(face) = hull.faces.iter_mut().find(|face| !face.is_final) {
        let out = face.normal.as_dvec3().normalize().as_vec3();
        let furthest = vertices.iter().max_by(|a, b| a.dot(out).total_cmp(&b.dot(out))).expect("it has vertices");
        let point = snap(furthest + out * margin);
        if (point - face.origin).as_vec3().dot(out) > tolerance {
            hull.add(point);
        } else {
            face.is_final = true;
        }
    }
    let vertices = hull.points.iter().map(|point| point.as_vec3() * cell).collect();
    let triangles = hull.faces.iter().map(|face| face.corners).collect();
    Arc::new(ColliderShape::Mesh { vertices, triangles, fill: MeshFill::Convex }).into()
}

struct Hull {
    points: Vec<I64Vec3>,
    faces: Vec<Face>,
}

struct Face {
    /// Anticlockwise as seen from outside.
    corners: [u32; 3],
    origin: I64Vec3,
    normal: I64Vec3,
    is_final: bool,
}

impl Hull {
    fn tetrahedron(centre: I64Vec3, half: i64) -> Self {
        let corners = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]];
        let mut hull = Self { points: corners.map(|way| centre + I64Vec3::from(way) * half).into(), faces: Vec::new() };
        [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]].into_iter().for_each(|corners| hull.add_face(corners));
        hull
    }

    fn add_face(&mut self, corners: [u32; 3]) {
        let [a, b, c] = corners.map(|index| self.points[index as usize]);
        self.faces.push(Face { corners, origin: a, normal: (b - a).cross(c - a), is_final: false });
    }

    /// Replaces the faces that a point is in front of with a fan from their outline to it.
    fn add(&mut self, point: I64Vec3) {
        let seen = self.faces.extract_if(.., |face| (point - face.origin).dot(face.normal) > 0);
        let edges = Vec::from_iter(seen.flat_map(|Face { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]));
        if edges.is_empty() {
            return;
        }
        let tip = self.points.len() as u32;
        self.points.push(point);
        for &[from, to] in edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from])) {
            self.add_face([from, to, tip]);
        }
    }
}
