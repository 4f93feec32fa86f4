//! Wavefront OBJ files.

use crate::{Error, Mesh};
use glam::{Vec2, Vec3};
use std::path::Path;

impl Mesh {
    /// Reads all the objects of a Wavefront OBJ file as one mesh. Its materials, points and lines are ignored.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::reading(path))?;
        Self::from_obj(&encoding_rs::UTF_8.decode(&bytes).0).map_err(Error::reading(path))
    }

    /// Reads the text of a Wavefront OBJ file, as [`open`](Self::open) does.
    pub fn from_obj(text: &str) -> Result<Self, Error> {
        // The library knows neither comments after a statement, nor lines continued by a backslash, nor a lone CR.
        let lines: Vec<&str> =
            text.lines().flat_map(|line| line.split('\r')).map(|line| line.split('#').next().unwrap_or(line)).collect();
        let uncommented = lines.join("\n").replace("\\\n", " \r");
        let mut unread = uncommented.as_bytes();
        let options =
            tobj::LoadOptions { single_index: true, triangulate: true, ignore_points: true, ignore_lines: true };
        let models = match tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default())) {
            Ok((models, _)) => models,
            Err(error) if is_about_an_index(error) => return Err(Error::Mesh(error.to_string())),
            Err(error) => {
                let line = uncommented[..uncommented.len() - unread.len()].trim_end().split(['\n', '\r']).count();
                return Err(Error::Mesh(format!("{error} at line {line}")));
            }
        };

        let (mut positions, mut normals, mut uvs, mut triangles) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for tobj::Model { mesh, .. } in models {
            let (first, count) = (positions.len(), mesh.positions.len() / 3);
            triangles
                .extend(mesh.indices.as_chunks().0.iter().map(|corners| corners.map(|index| index + first as u32)));
            positions.extend(mesh.positions.as_chunks().0.iter().copied().map(Vec3::from));
            // Where only some faces have them, the lists no longer line up with the vertices.
            if mesh.normals.len() == 3 * count {
                normals.extend(mesh.normals.as_chunks().0.iter().copied().map(Vec3::from));
            }
            if mesh.texcoords.len() == 2 * count {
                uvs.extend(mesh.texcoords.as_chunks().0.iter().copied().map(Vec2::from));
            }
            normals.resize(positions.len(), Vec3::ZERO);
            uvs.resize(positions.len(), Vec2::ZERO);
        }
        if triangles.is_empty() {
            return Err(Error::Mesh("it has no faces".into()));
        }
        Self::new(positions, triangles)?.with_normals(normals)?.with_uvs(uvs)
    }
}

/// Indices are checked when an object ends, so such an error has no line of its own.
fn is_about_an_index(error: tobj::LoadError) -> bool {
    use tobj::LoadError::*;
    matches!(error, FaceVertexOutOfBounds | FaceTexCoordOutOfBounds | FaceNormalOutOfBounds)
}
