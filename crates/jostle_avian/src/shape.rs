//! Avian's shapes as Jostle's.

use avian3d::parry::shape::{Shape, TriMeshFlags, TypedShape};
use bevy::prelude::*;
use jostle::Collider;

/// The points that stand for a convex shape which Jostle does not have.
const HULL_POINTS: u32 = 400;

/// A shape that has been scaled, as Jostle's.
pub(crate) fn convert(shape: &dyn Shape) -> Result<Collider> {
    Ok(match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Collider::sphere(ball.radius),
        TypedShape::Cuboid(cuboid) => cuboid_of(2.0 * cuboid.half_extents),
        TypedShape::Cylinder(cylinder) => Collider::cylinder(cylinder.radius, 2.0 * cylinder.half_height),
        TypedShape::Cone(cone) => Collider::cone(cone.radius, 2.0 * cone.half_height),
        TypedShape::HalfSpace(half) => Collider::half_space(half.normal),
        TypedShape::Capsule(capsule) => {
            let (from, to) = (capsule.segment.a, capsule.segment.b);
            let turn = Quat::from_rotation_arc_colinear(Vec3::Y, (to - from).normalize_or(Vec3::Y));
            Collider::compound([(from.midpoint(to), turn, Collider::capsule(capsule.radius, from.distance(to)))])?
        }
        TypedShape::ConvexPolyhedron(hull) => Collider::convex_hull(hull.points())?,
        TypedShape::Triangle(triangle) => Collider::trimesh(triangle.vertices().into(), vec![[0, 1, 2]])?,
        TypedShape::TriMesh(mesh) => {
            let parts = || (mesh.vertices().to_vec(), mesh.indices().to_vec());
            let solid = mesh.flags().contains(TriMeshFlags::ORIENTED).then(parts);
            match solid.and_then(|(vertices, triangles)| Collider::solid_mesh(vertices, triangles).ok()) {
                Some(solid) => solid,
                None => Collider::trimesh(parts().0, parts().1)?,
            }
        }
        TypedShape::HeightField(field) => {
            let (vertices, triangles) = field.to_trimesh();
            Collider::trimesh(vertices, triangles)?
        }
        TypedShape::Voxels(voxels) => {
            let (cube, filled) = (cuboid_of(voxels.voxel_size()), voxels.voxels().filter(|it| !it.state.is_empty()));
            Collider::compound(filled.map(|voxel| (voxel.center, Quat::IDENTITY, cube.clone())))?
        }
        TypedShape::Compound(compound) => {
            let parts =
                compound.shapes().iter().map(|(pose, part)| Ok((pose.translation, pose.rotation, convert(&**part)?)));
            Collider::compound(parts.collect::<Result<Vec<_>>>()?)?
        }
        _ => {
            let convex = shape.as_support_map().ok_or_else(|| format!("a {:?} has no surface", shape.shape_type()))?;
            // A golden spiral spreads the directions evenly, and the axes keep flat sides where they are.
            let spiral = (0..HULL_POINTS).map(|nth| {
                let (up, around) =
                    (1.0 - (2 * nth + 1) as f32 / HULL_POINTS as f32, Vec2::from_angle(2.399_963 * nth as f32));
                (around * (1.0 - up * up).sqrt()).extend(up)
            });
            let corners =
                (0..8).map(|k| Vec3::select(BVec3::new(k & 1 > 0, k & 2 > 0, k & 4 > 0), Vec3::ONE, Vec3::NEG_ONE));
            let axes = corners.flat_map(|corner| Vec3::AXES.map(|axis| corner * (axis + 1e-3)));
            Collider::convex_hull(&Vec::from_iter(spiral.chain(axes).map(|way| convex.local_support_point(way))))?
        }
    })
}

fn cuboid_of(size: Vec3) -> Collider {
    Collider::cuboid(size.x, size.y, size.z)
}

/// Whether Jostle can make a body of it.
pub(crate) fn can_be_pushed(shape: &dyn Shape) -> bool {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => compound.shapes().iter().all(|(_, part)| can_be_pushed(&**part)),
        TypedShape::HalfSpace(_) | TypedShape::Triangle(_) | TypedShape::Segment(_) => false,
        _ => shape.is_convex(),
    }
}
