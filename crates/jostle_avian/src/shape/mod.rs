//! Avian's shapes as Jostle's.
//!
//! A margin makes a shape of all that is within that distance of it. Jostle has no margins, so that larger shape is
//! built: its faces are moved outwards, and its edges are rounded.

mod convex;
mod rounded;
mod sheet;

use avian3d::parry::shape::{AxisMask, Segment, Shape, TriMeshFlags, TypedShape};
use bevy::prelude::*;
use jostle::Collider;

/// The share of a margin that may be lost where flat faces stand for a rounded surface.
///
/// Lower takes more faces, which are slower to make and to touch. Higher lets particles rest too near.
const LOSS: f32 = 0.02;

/// A shape that has been scaled, with a margin of zero or more around it, as Jostle's.
pub(crate) fn convert(shape: &dyn Shape, margin: f32) -> Result<Collider> {
    let has_margin = margin > 0.0;
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Ok(Collider::sphere(ball.radius + margin)),
        TypedShape::Capsule(it) => capsule(it.segment, it.radius + margin),
        TypedShape::Cuboid(it) => convex::cuboid(2.0 * it.half_extents, margin, AxisMask::all()),
        TypedShape::HalfSpace(half) => {
            let position = half.normal.normalize_or_zero() * margin;
            Ok(Collider::compound([(position, Quat::IDENTITY, Collider::half_space(half.normal))])?)
        }

        TypedShape::Cylinder(it) => Ok(convex::cylinder(it, margin)),
        TypedShape::Cone(it) => Ok(convex::cone(it, margin)),
        TypedShape::ConvexPolyhedron(it) => convex::hull(it.points(), margin),
        TypedShape::Segment(segment) if has_margin => capsule(*segment, margin),
        TypedShape::Polyline(line) if has_margin => union(line.segments().map(|segment| capsule(segment, margin))),

        TypedShape::RoundCuboid(it) => convert(&it.inner_shape, it.border_radius + margin),
        TypedShape::RoundCylinder(it) => convert(&it.inner_shape, it.border_radius + margin),
        TypedShape::RoundCone(it) => convert(&it.inner_shape, it.border_radius + margin),
        TypedShape::RoundConvexPolyhedron(it) => convert(&it.inner_shape, it.border_radius + margin),
        TypedShape::RoundTriangle(it) => {
            Ok(rounded::of(it.inner_shape.vertices(), &[[0, 1, 2]], it.border_radius + margin))
        }

        TypedShape::Triangle(triangle) => sheet::of((triangle.vertices().into(), vec![[0, 1, 2]]), margin),
        TypedShape::HeightField(field) => sheet::of(field.to_trimesh(), margin),
        TypedShape::TriMesh(mesh) => {
            let facets = || (mesh.vertices().to_vec(), mesh.indices().to_vec());
            let solid = mesh.flags().contains(TriMeshFlags::ORIENTED).then(facets);
            match solid.and_then(|(vertices, triangles)| Collider::solid_mesh(vertices, triangles).ok()) {
                Some(solid) if has_margin => union([Ok(solid), sheet::of(facets(), margin)]),
                Some(solid) => Ok(solid),
                None => sheet::of(facets(), margin),
            }
        }

        TypedShape::Voxels(voxels) => {
            let cube = |free| convex::cuboid(voxels.voxel_size(), margin, AxisMask::from_bits_retain(free));
            let cubes = (0..=AxisMask::all().bits()).map(cube).collect::<Result<Vec<_>>>()?;
            let parts = voxels.voxels().filter(|it| !it.state.is_empty()).map(|voxel| {
                (voxel.center, Quat::IDENTITY, cubes[usize::from(voxel.state.free_faces().bits())].clone())
            });
            Ok(Collider::compound(parts)?)
        }
        TypedShape::Compound(compound) => {
            let parts = compound.shapes().iter();
            let parts = parts.map(|(pose, part)| Ok((pose.translation, pose.rotation, convert(&**part, margin)?)));
            Ok(Collider::compound(parts.collect::<Result<Vec<_>>>()?)?)
        }
        _ => {
            let support = shape.as_support_map().ok_or_else(|| format!("a {:?} has no surface", shape.shape_type()))?;
            convex::hull(&convex::sampled(support), margin)
        }
    }
}

fn union(parts: impl IntoIterator<Item = Result<Collider>>) -> Result<Collider> {
    let parts = parts.into_iter().map(|part| Ok((Vec3::ZERO, Quat::IDENTITY, part?)));
    Ok(Collider::compound(parts.collect::<Result<Vec<_>>>()?)?)
}

fn capsule(Segment { a: from, b: to }: Segment, radius: f32) -> Result<Collider> {
    let turn = Quat::from_rotation_arc_colinear(Vec3::Y, (to - from).normalize_or(Vec3::Y));
    Ok(Collider::compound([(from.midpoint(to), turn, Collider::capsule(radius, from.distance(to)))])?)
}

/// A triangle's unit normal, if it has an area. Slivers need the double precision.
fn normal(corners: [Vec3; 3]) -> Option<Vec3> {
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    Some((b - a).cross(c - a).try_normalize()?.as_vec3())
}

/// Whether Jostle can make a body of it.
pub(crate) fn can_be_pushed(shape: &dyn Shape) -> bool {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => compound.shapes().iter().all(|(_, part)| can_be_pushed(&**part)),
        TypedShape::HalfSpace(_) | TypedShape::Triangle(_) | TypedShape::Segment(_) => false,
        _ => shape.is_convex(),
    }
}
