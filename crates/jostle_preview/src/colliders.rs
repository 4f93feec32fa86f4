//! Colliders as meshes, and sensors as lines.

use crate::framing::Extent;
use crate::scene::Instance;
use crate::{Color, Lines, Material, Mesh, Model};
use bevy_ecs::prelude::*;
use glam::{Affine3A, Mat3A, Quat, Vec3};
use jostle::{Collider, ColliderScale, ColliderShape, Position, Rotation, Sensor, Serial};
use std::collections::{HashMap, HashSet};

/// Edges between faces whose normals are more alike than this are left out of an outline.
const CREASE: f32 = 0.9999;

/// Draws a collider as the lines of its edges, in its [`Color`], so that what it holds can be seen.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outlined;

/// The colliders of a world, except those that have a [`Model`] to show for them.
#[derive(Default)]
pub(crate) struct Scenery {
    pub instances: Vec<Instance>,
    pub lines: Vec<Lines>,
    /// Each half-space's place, in which it is all below Y = 0, and its material. Their size follows the framing.
    pub grounds: Vec<(Affine3A, Material)>,
}

type Looks<'a> = (Option<&'a Color>, Option<&'a Material>, Has<Outlined>, Has<Sensor>);
type Place<'a> = (&'a Position, &'a Rotation, &'a ColliderScale);

impl Scenery {
    pub fn of(world: &mut World, planar: bool) -> Self {
        let (mut scenery, mut meshes) = (Self::default(), HashMap::new());
        let mut colliders = world.query_filtered::<(&Serial, &Collider, Place, Looks), Without<Model>>();
        for (_, collider, (position, rotation, scale), (color, material, outlined, sensor)) in
            colliders.iter(world).sort::<&Serial>()
        {
            let mut place = Affine3A::from_scale_rotation_translation(scale.0, rotation.normalize(), position.0);
            if planar {
                // Thin, so that it lies behind the particles, and not flat, so that it keeps its normals.
                place = Affine3A::from_scale(Vec3::new(1.0, 1.0, 1e-3)) * place;
                place.translation.z = 0.0;
            }
            let color = color.copied().unwrap_or(Color::hex(if sensor {
                0x3FB86B
            } else if outlined {
                0x667286
            } else {
                0xA9B1BD
            }));
            let material = material.cloned().unwrap_or_else(|| Material { specular: 0.1, ..Material::new(color) });
            let parts = meshes.entry(std::ptr::from_ref(collider.shape())).or_insert_with(|| {
                let mut parts = Vec::new();
                if collider.shape().check().is_ok() {
                    split(collider.shape(), Affine3A::IDENTITY, &mut parts);
                }
                parts
            });
            for (within, mesh) in parts.iter().filter(|_| place.is_finite()) {
                let (place, material) = (place * *within, material.clone());
                match mesh {
                    None if sensor => {}
                    None => scenery.grounds.push((place, material)),
                    Some(mesh) => {
                        // A sheet that is seen edge on has only its edges to show.
                        if outlined || sensor || planar {
                            scenery.lines.push(Lines::new(
                                creases(mesh).map(|ends| ends.map(|at| place.transform_point3(at))),
                                material.color,
                            ));
                        }
                        scenery.instances.extend((!outlined && !sensor).then(|| Instance {
                            mesh: mesh.clone(),
                            place,
                            material,
                        }));
                    }
                }
            }
        }
        scenery
    }
}

/// The part of a half-space that is near what is `framed`: its face, or in a planar world a band behind that.
pub(crate) fn ground((place, material): &(Affine3A, Material), framed: Extent, planar: bool) -> Instance {
    let normal = Vec3::from((place.matrix3.inverse().transpose() * glam::Vec3A::Y).normalize_or(glam::Vec3A::Y));
    let centre = framed.centre() - normal * (framed.centre() - Vec3::from(place.translation)).dot(normal);
    let (side, turn) = (3.0 * framed.radius(), Quat::from_rotation_arc(Vec3::Y, normal));
    let (mesh, centre) = match planar {
        true => (Mesh::cuboid(2.0 * side, side, 1e-3 * side), centre - normal * (0.5 * side)),
        false => (Mesh::plane(side, side), centre),
    };
    Instance { mesh, place: Affine3A::from_rotation_translation(turn, centre), material: material.clone() }
}

/// Adds each part of a sound shape: a mesh, or none for a half-space.
fn split(shape: &ColliderShape, place: Affine3A, parts: &mut Vec<(Affine3A, Option<Mesh>)>) {
    let mesh = match *shape {
        ColliderShape::HalfSpace { normal } => {
            let turn = Mat3A::from_quat(Quat::from_rotation_arc(Vec3::Y, normal.normalize()));
            return parts.push((Affine3A { matrix3: place.matrix3 * turn, ..place }, None));
        }
        ColliderShape::Compound(ref members) => {
            return members.iter().for_each(|(position, rotation, shape)| {
                split(shape, place * Affine3A::from_rotation_translation(rotation.normalize(), *position), parts);
            });
        }
        ColliderShape::Sphere { radius } => Mesh::sphere(radius, 32),
        ColliderShape::Cuboid { size } => Mesh::cuboid(size.x, size.y, size.z),
        ColliderShape::Capsule { radius, length } => Mesh::capsule(radius, length),
        ColliderShape::Cylinder { radius, height } => Mesh::cylinder(radius, height),
        ColliderShape::Cone { radius, height } => Mesh::cone(radius, height),
        ColliderShape::Mesh { ref vertices, ref triangles, .. } => {
            Mesh::new(vertices.clone(), triangles.clone()).expect("the shape is sound")
        }
    };
    parts.push((place, Some(mesh)));
}

/// The edges of a mesh that are not within a flat face.
fn creases(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 2]> {
    let edges = mesh.triangles().iter().flat_map(|triangle| {
        let [a, b, c] = triangle.map(|index| mesh.positions()[index as usize]);
        [[a, b], [b, c], [c, a]].map(|ends| (ends, (b - a).cross(c - a).normalize_or_zero()))
    });
    let name = |ends: [Vec3; 2]| ends.map(|at| (at + 0.0).to_array().map(f32::to_bits));
    let normals: HashMap<_, _> = edges.clone().map(|(ends, normal)| (name(ends), normal)).collect();
    let mut drawn = HashSet::new();
    edges.filter_map(move |([from, to], normal)| {
        let is_flat = normals.get(&name([to, from])).is_some_and(|other| other.dot(normal) > CREASE);
        (!is_flat && !drawn.contains(&name([to, from])) && drawn.insert(name([from, to]))).then_some([from, to])
    })
}
