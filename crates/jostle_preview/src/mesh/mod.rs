//! Triangle meshes.

mod obj;
mod polygon;
mod primitives;

use crate::{Error, Transform};
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// Triangles, which are seen from both sides. Clones share the data, so a mesh can be drawn any number of times.
/// The default one is empty.
#[derive(Clone, Debug, Default)]
pub struct Mesh(Arc<Data>);

#[derive(Clone, Debug, Default)]
struct Data {
    positions: Vec<Vec3>,
    /// Zero where a vertex takes its triangle's normal.
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
}

fn check_finite(positions: &[Vec3]) -> Result<(), Error> {
    let broken = positions.iter().position(|position| !position.is_finite());
    broken.map_or(Ok(()), |vertex| Err(Error::Mesh(format!("vertex {vertex} is at {}", positions[vertex]))))
}

impl Mesh {
    /// A mesh with flat faces. It is an error if a position is not finite, or an index is out of range.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        let count = positions.len();
        check_finite(&positions)?;
        if let Some(nth) = triangles.as_flattened().iter().position(|&index| index as usize >= count) {
            let index = triangles.as_flattened()[nth];
            return Err(Error::Mesh(format!("triangle {} uses vertex {index}, and there are {count}", nth / 3)));
        }
        Ok(Self(Arc::new(Data {
            positions,
            normals: vec![Vec3::ZERO; count],
            uvs: vec![Vec2::ZERO; count],
            triangles,
        })))
    }

    /// Moves its vertices, and leaves their normals. It is an error if a position is not finite.
    pub fn with_positions(mut self, positions: Vec<Vec3>) -> Result<Self, Error> {
        self.check_count("positions", positions.len())?;
        check_finite(&positions)?;
        Arc::make_mut(&mut self.0).positions = positions;
        Ok(self)
    }

    /// Adds the triangles of another mesh, placed by a transform. It is an error if that is not finite.
    pub fn with_part(mut self, part: &Self, place: Transform) -> Result<Self, Error> {
        let (data, place) = (Arc::make_mut(&mut self.0), place.compute_affine());
        let (first, turn) = (data.positions.len() as u32, place.matrix3.inverse().transpose());
        data.positions.extend(part.positions().iter().map(|&at| place.transform_point3(at)));
        check_finite(&data.positions)?;
        data.normals.extend(part.normals().iter().map(|&normal| (turn * normal).normalize_or_zero()));
        data.uvs.extend(part.uvs());
        data.triangles.extend(part.triangles().iter().map(|corners| corners.map(|index| first + index)));
        Ok(self)
    }

    /// Gives each vertex a normal. One that is zero or not finite leaves its triangles flat.
    pub fn with_normals(mut self, normals: Vec<Vec3>) -> Result<Self, Error> {
        self.check_count("normals", normals.len())?;
        Arc::make_mut(&mut self.0).normals = normals.into_iter().map(Vec3::normalize_or_zero).collect();
        Ok(self)
    }

    /// Gives each vertex the mean normal of the triangles around it, weighted by their areas.
    pub fn with_smooth_normals(mut self) -> Self {
        let Data { positions, normals, triangles, .. } = Arc::make_mut(&mut self.0);
        normals.fill(Vec3::ZERO);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            triangle.iter().for_each(|&index| normals[index as usize] += (b - a).cross(c - a));
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        self
    }

    /// Gives each vertex its place in a texture.
    pub fn with_uvs(mut self, uvs: Vec<Vec2>) -> Result<Self, Error> {
        self.check_count("texture coordinates", uvs.len())?;
        if let Some(vertex) = uvs.iter().position(|uv| !uv.is_finite()) {
            return Err(Error::Mesh(format!("vertex {vertex} has the texture coordinates {}", uvs[vertex])));
        }
        Arc::make_mut(&mut self.0).uvs = uvs;
        Ok(self)
    }

    /// Each vertex's position, in metres.
    pub fn positions(&self) -> &[Vec3] {
        &self.0.positions
    }

    /// Each vertex's normal, or zero where it has none.
    pub fn normals(&self) -> &[Vec3] {
        &self.0.normals
    }

    /// Each vertex's place in a texture.
    pub fn uvs(&self) -> &[Vec2] {
        &self.0.uvs
    }

    /// Each triangle's vertices, anticlockwise as seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    pub(crate) fn check_count(&self, what: &str, count: usize) -> Result<(), Error> {
        let vertices = self.positions().len();
        if count == vertices {
            Ok(())
        } else {
            Err(Error::Mesh(format!("it has {vertices} vertices and {count} {what}")))
        }
    }
}
