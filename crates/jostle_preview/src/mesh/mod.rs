//! Triangle meshes.

mod obj;
mod primitives;

use crate::Error;
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// Triangles, which are seen from both sides. Clones share the data, so a mesh can be drawn any number of times.
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Data>);

#[derive(Clone, Debug, Default)]
struct Data {
    positions: Vec<Vec3>,
    /// Zero where a vertex takes its triangle's normal.
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A mesh with flat faces. It is an error if a position is not finite, or an index is out of range.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        let count = positions.len();
        if let Some(vertex) = positions.iter().position(|position| !position.is_finite()) {
            return Err(Error::Mesh(format!("vertex {vertex} is at {}", positions[vertex])));
        }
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

    fn check_count(&self, what: &str, count: usize) -> Result<(), Error> {
        let vertices = self.positions().len();
        if count == vertices {
            Ok(())
        } else {
            Err(Error::Mesh(format!("it has {vertices} vertices and {count} {what}")))
        }
    }
}
