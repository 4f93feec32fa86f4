//! Shapes as lines.

use crate::limits::MAX_POSITION;
use crate::prelude::*;
use glam::{Affine3A, BVec3};
use std::f32::consts::TAU;

/// The lines in a circle.
const SIDES: u32 = 32;

type Pen<'a> = dyn FnMut(Vec3, Vec3) + 'a;

/// The edges of a box, each with the axis that it goes along and, on the others, whether it is on the upper side.
fn edges(min: Vec3, max: Vec3) -> impl Iterator<Item = ([Vec3; 2], usize, BVec3)> {
    let all = (0..8).flat_map(|corner| (0..3).map(move |axis| (corner, axis)));
    all.filter(|(corner, axis)| corner >> axis & 1 == 0).map(move |(corner, axis)| {
        let upper = |corner: usize| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        ([corner, corner | 1 << axis].map(|corner| Vec3::select(upper(corner), max, min)), axis, upper(corner))
    })
}

/// Open sides are cut off `patch` metres from a closed one, or from the origin.
pub(super) fn bounds(bounds: &Bounds, patch: f32, pen: &mut Pen) {
    let (min, max) = (bounds.min.min(bounds.max), bounds.min.max(bounds.max));
    let [low, high] = [min, max].map(|corner| corner.abs().cmplt(Vec3::splat(MAX_POSITION)));
    let middle = Vec3::select(low, min, Vec3::select(high, max, Vec3::ZERO));
    for ([from, to], axis, upper) in
        edges(Vec3::select(low, min, middle - patch), Vec3::select(high, max, middle + patch))
    {
        if (1..3).any(|turn| (upper & high | !upper & low).test((axis + turn) % 3)) {
            pen(from, to);
        }
    }
}

/// A half-space is drawn `patch` metres each way.
pub(super) fn shape(drawn: &ColliderShape, place: Affine3A, patch: f32, pen: &mut Pen) {
    let mut line = |from: Vec3, to: Vec3| pen(place.transform_point3(from), place.transform_point3(to));
    // The first `sides` lines of the circle that starts one way from its centre, and turns towards another.
    let mut arc = |centre: Vec3, start: Vec3, towards: Vec3, sides: u32| {
        (1..=sides).fold(centre + start, |from, nth| {
            let (sine, cosine) = (nth as f32 * TAU / SIDES as f32).sin_cos();
            let to = centre + start * cosine + towards * sine;
            line(from, to);
            to
        });
    };
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    // A round shape's radius at its bottom and at its top, its height between them, and whether it has domes.
    let (radii, height, is_domed) = match *drawn {
        ColliderShape::Sphere { radius } => ([radius; 2], 0.0, true),
        ColliderShape::Capsule { radius, length } => ([radius; 2], length, true),
        ColliderShape::Cylinder { radius, height } => ([radius; 2], height, false),
        ColliderShape::Cone { radius, height } => ([radius, 0.0], height, false),
        ColliderShape::Cuboid { size } => return edges(-0.5 * size, 0.5 * size).for_each(|([a, b], ..)| line(a, b)),
        ColliderShape::HalfSpace { normal } => {
            let (u, v) = normal.normalize_or(y).any_orthonormal_pair();
            let across = (-5..=5).flat_map(|nth| [(u * (nth as f32 / 5.0), v), (v * (nth as f32 / 5.0), u)]);
            return across.for_each(|(middle, way)| line((middle - way) * patch, (middle + way) * patch));
        }
        ColliderShape::Mesh { ref vertices, ref triangles, fill } => {
            let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            // In a closed mesh, each edge comes once each way.
            let edges = edges.filter(|[a, b]| a < b || fill == MeshFill::Hollow);
            let ends = edges.filter_map(|[a, b]| vertices.get(a as usize).zip(vertices.get(b as usize)));
            return ends.for_each(|(&from, &to)| line(from, to));
        }
        ColliderShape::Compound(ref parts) => {
            return parts.iter().for_each(|(position, rotation, part)| {
                shape(part, place * Affine3A::from_rotation_translation(rotation.normalize(), *position), patch, pen);
            });
        }
    };
    for (radius, up) in radii.into_iter().zip([-y, y]) {
        arc(up * (0.5 * height), x * radius, z * radius, SIDES);
        for side in [x, z].into_iter().filter(|_| is_domed) {
            arc(up * (0.5 * height), side * radius, up * radius, SIDES / 2);
        }
    }
    for side in [x, z, -x, -z] {
        line(side * radii[0] - y * (0.5 * height), side * radii[1] + y * (0.5 * height));
    }
}
