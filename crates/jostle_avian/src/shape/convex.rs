//! Convex shapes and their margins. Every piece is convex, so that Jostle can make a body of the whole.

use super::{capsule, rounded, union};
use avian3d::parry::shape::{AxisMask, Cone, Cylinder, Segment, SupportMap};
use bevy::prelude::*;
use jostle::{Collider, ColliderShape};

/// The sides of the polygon that stands for a circle in a margin. It falls short by 0.12% of the radius.
///
/// More are slower to touch, and fewer let particles rest too near.
const SIDES: u32 = 64;

/// The points that stand for a convex shape which Jostle does not have.
const HULL_POINTS: u32 = 400;

/// A box with a margin on those of its faces that are `free`: a longer box for each axis, and a capsule for each edge.
pub(super) fn cuboid(size: Vec3, margin: f32, free: AxisMask) -> Result<Collider> {
    const FACES: [(AxisMask, Vec3); 6] = [
        (AxisMask::X_POS, Vec3::X),
        (AxisMask::X_NEG, Vec3::NEG_X),
        (AxisMask::Y_POS, Vec3::Y),
        (AxisMask::Y_NEG, Vec3::NEG_Y),
        (AxisMask::Z_POS, Vec3::Z),
        (AxisMask::Z_NEG, Vec3::NEG_Z),
    ];
    let plain = |size: Vec3| Ok(Collider::cuboid(size.x, size.y, size.z));
    if margin == 0.0 || free.is_empty() {
        return plain(size);
    }
    let normals: Vec<Vec3> = FACES.iter().filter(|(face, _)| free.contains(*face)).map(|&(_, normal)| normal).collect();
    let axes = Vec3::AXES.into_iter().filter(|&axis| normals.iter().any(|normal| normal.abs() == axis));
    let boxes = axes.map(|axis| size + 2.0 * margin * axis).filter(|size| size.min_element() > 0.0);
    let mut parts: Vec<_> = boxes.map(plain).collect();
    for (nth, &first) in normals.iter().enumerate() {
        for &second in normals[..nth].iter().filter(|&&second| second != -first) {
            let (middle, along) = (0.5 * size * (first + second), 0.5 * size * first.cross(second));
            parts.push(capsule(Segment::new(middle - along, middle + along), margin));
        }
    }
    union(parts)
}

pub(super) fn cylinder(cylinder: &Cylinder, margin: f32) -> Collider {
    if margin == 0.0 {
        return Collider::cylinder(cylinder.radius, 2.0 * cylinder.half_height);
    }
    let (vertices, triangles) = cylinder.to_trimesh(SIDES);
    rounded::of(&vertices, &triangles, margin)
}

pub(super) fn cone(cone: &Cone, margin: f32) -> Collider {
    if margin == 0.0 {
        return Collider::cone(cone.radius, 2.0 * cone.half_height);
    }
    let (vertices, triangles) = cone.to_trimesh(SIDES);
    rounded::of(&vertices, &triangles, margin)
}

pub(super) fn hull(points: &[Vec3], margin: f32) -> Result<Collider> {
    let hull = Collider::convex_hull(points)?;
    let ColliderShape::Mesh { vertices, triangles, .. } = hull.shape() else { unreachable!("a hull is a mesh") };
    Ok(if margin == 0.0 { hull } else { rounded::of(vertices, triangles, margin) })
}

/// Points whose hull is nearly a shape of any form.
pub(super) fn sampled(shape: &dyn SupportMap) -> Vec<Vec3> {
    // A golden spiral spreads the directions evenly, and the axes keep flat sides where they are.
    let spiral = (0..HULL_POINTS).map(|nth| {
        let (up, around) = (1.0 - (2 * nth + 1) as f32 / HULL_POINTS as f32, Vec2::from_angle(2.399_963 * nth as f32));
        (around * (1.0 - up * up).sqrt()).extend(up)
    });
    let corners = (0..8).map(|k| Vec3::select(BVec3::new(k & 1 > 0, k & 2 > 0, k & 4 > 0), Vec3::ONE, Vec3::NEG_ONE));
    let axes = corners.flat_map(|corner| Vec3::AXES.map(|axis| corner * (axis + 1e-3)));
    spiral.chain(axes).map(|way| shape.local_support_point(way)).collect()
}
