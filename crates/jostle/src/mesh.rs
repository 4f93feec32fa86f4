//! Colliders and cages from Bevy's meshes.

use crate::prelude::*;
use bevy_mesh::{Mesh, MeshAccessError, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};

/// Why a Bevy `Mesh` cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// Its data has gone to the renderer.
    #[error("the mesh's data has gone to the renderer: its asset_usage must include MAIN_WORLD")]
    Extracted,
    /// An attribute is missing, or is compressed.
    #[error("the mesh needs {0} as three f32s for each vertex")]
    Attribute(&'static str),
    /// It is made of points or lines.
    #[error("a collider needs triangles, and the mesh is a {0:?}")]
    Topology(PrimitiveTopology),
    /// Its triangles make no such shape.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// It does not fit the cage.
    #[error(transparent)]
    Cage(#[from] CageError),
}

fn extracted(_: MeshAccessError) -> MeshError {
    MeshError::Extracted
}

fn vectors(mesh: &Mesh, attribute: MeshVertexAttribute) -> Result<&[Vec3], MeshError> {
    let values = mesh.try_attribute_option(attribute).map_err(extracted)?.and_then(VertexAttributeValues::as_float3);
    values.map(bytemuck::cast_slice).ok_or(MeshError::Attribute(attribute.name))
}

impl Collider {
    /// The triangles of a Bevy mesh, as a [`trimesh`](Self::trimesh), a [`solid_mesh`](Self::solid_mesh) or their
    /// [`convex_hull`](Self::convex_hull). Only the last can be a [`RigidBody`].
    pub fn from_mesh(mesh: &Mesh, fill: MeshFill) -> Result<Self, MeshError> {
        let vertices = vectors(mesh, Mesh::ATTRIBUTE_POSITION)?;
        let make = match fill {
            MeshFill::Convex => return Ok(Self::convex_hull(vertices)?),
            MeshFill::Hollow => Self::trimesh,
            MeshFill::Solid => Self::solid_mesh,
        };
        let corners: Vec<u32> = match mesh.try_indices_option().map_err(extracted)? {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..vertices.len() as u32).collect(),
        };
        let triangles = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => corners.as_chunks().0.to_vec(),
            PrimitiveTopology::TriangleStrip => {
                // The largest index starts a new strip, and every second triangle of one is wound the other way.
                let restart = if let Some(bevy_mesh::Indices::U16(_)) = mesh.indices() { 0xFFFF } else { u32::MAX };
                let strips = corners.split(|&corner| corner == restart).flat_map(|it| it.array_windows().enumerate());
                strips.map(|(nth, &[a, b, c])| if nth % 2 == 0 { [a, b, c] } else { [b, a, c] }).collect()
            }
            other => return Err(MeshError::Topology(other)),
        };
        Ok(make(vertices.to_vec(), triangles)?)
    }
}

impl Cage {
    /// [Binds](Self::bind) a Bevy mesh at rest, with its normals if it has any.
    pub fn bind_mesh(&self, mesh: &Mesh) -> Result<CageBinding, MeshError> {
        let normals = vectors(mesh, Mesh::ATTRIBUTE_NORMAL).unwrap_or_default();
        Ok(self.bind(vectors(mesh, Mesh::ATTRIBUTE_POSITION)?, normals)?)
    }
}

impl CageBinding {
    /// [Bends](Self::deform) the mesh that it was bound to, or a copy of that.
    pub fn deform_mesh(&self, chain: &SwayChain, mesh: &mut Mesh) -> Result<(), MeshError> {
        let (mut positions, mut normals) = (None, None);
        for (attribute, values) in mesh.try_attributes_mut().map_err(extracted)? {
            let VertexAttributeValues::Float32x3(values) = values else { continue };
            if attribute.id == Mesh::ATTRIBUTE_POSITION.id {
                positions = Some(bytemuck::cast_slice_mut(values));
            } else if attribute.id == Mesh::ATTRIBUTE_NORMAL.id {
                normals = Some(bytemuck::cast_slice_mut(values));
            }
        }
        let positions = positions.ok_or(MeshError::Attribute(Mesh::ATTRIBUTE_POSITION.name))?;
        Ok(self.deform(chain, positions, normals.unwrap_or_default())?)
    }
}
