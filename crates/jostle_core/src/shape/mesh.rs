//! Triangle meshes, and the shapes that are made into them.

use super::{Fill, Shape, ShapeError, check_points, length, outline};
use crate::limits::MAX_PIECES;
use glam::{BVec3, DVec3, Vec2, Vec3};
use std::collections::BTreeMap;

/// Vertices are the same if they are within this share of the largest coordinate of each other.
const ROUNDING: f32 = 1e-6;

/// How far a heightfield's base lies below its lowest point, as a share of its longer side.
const BASE_DEPTH: f32 = 0.05;

impl Shape {
    /// Triangles that stop things from either side. Those with no area are ignored.
    pub fn trimesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, ShapeError> {
        check(&vertices, &triangles)?;
        Ok(Self::Mesh { vertices, triangles, fill: Fill::Hollow })
    }

    /// The solid within closed triangles, which may all be wound either way.
    pub fn solid_mesh(mut vertices: Vec<Vec3>, mut triangles: Vec<[u32; 3]>) -> Result<Self, ShapeError> {
        check(&vertices, &triangles)?;
        let hole = |vertices: &[Vec3]| border(corners(vertices, &triangles)).first().copied();
        if hole(&vertices).is_some() {
            vertices = welded(&vertices);
            if let Some([from, to]) = hole(&vertices) {
                return Err(ShapeError::Open(from, to));
            }
        }
        let volume = |corners: [Vec3; 3]| {
            let [a, b, c] = corners.map(|corner| (corner - vertices[0]).as_dvec3());
            a.dot(b.cross(c))
        };
        if corners(&vertices, &triangles).map(volume).sum::<f64>() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(Self::Mesh { vertices, triangles, fill: Fill::Solid })
    }

    /// Ground of `size` along X and Z around the origin. Rows follow each other along Z, and run along X.
    pub fn heightfield(rows: &[impl AsRef<[f32]>], size: Vec2) -> Result<Self, ShapeError> {
        length("heightfield", "side", size.x).and(length("heightfield", "side", size.y))?;
        let (across, along) = (rows.first().map_or(0, |row| row.as_ref().len()), rows.len());
        if let Some(row) = rows.iter().position(|row| row.as_ref().len() != across) {
            return Err(ShapeError::Rows { row, len: rows[row].as_ref().len() });
        } else if across.min(along) < 2 {
            return Err(ShapeError::Rows { row: along.min(1), len: if along < 2 { 0 } else { across } });
        } else if (across + 1) * (along + 1) > MAX_PIECES / 2 {
            return Err(ShapeError::TooLarge);
        }
        let share = |nth: usize, count: usize| nth as f32 / (count - 1) as f32 - 0.5;
        let vertex = |nth: usize| {
            let (x, z) = (nth % across, nth / across);
            Vec3::new(share(x, across) * size.x, rows[z].as_ref()[x], share(z, along) * size.y)
        };
        let mut vertices: Vec<Vec3> = (0..across * along).map(vertex).collect();
        check_points(&vertices)?;

        let (across, along) = (across as u32, along as u32);
        let quad = |[a, b, c, d]: [u32; 4]| [[a, b, c], [a, c, d]];
        let cells = (0..along - 1).flat_map(|z| (0..across - 1).map(move |x| z * across + x));
        let mut triangles: Vec<_> = cells.flat_map(|at| quad([at, at + across, at + across + 1, at + 1])).collect();

        // Sides and a base close it, so that it has an inside.
        let last = across * along - 1;
        let half_rim = (0..across - 1).chain((0..along - 1).map(|z| z * across + across - 1));
        let rim: Vec<u32> = half_rim.clone().chain(half_rim.map(|at| last - at)).collect();
        let base = vertices.iter().map(|at| at.y).fold(f32::MAX, f32::min) - BASE_DEPTH * size.max_element();
        let below = |nth: u32| last + 1 + nth % rim.len() as u32;
        for (&top, nth) in rim.iter().zip(0..) {
            vertices.push(vertices[top as usize].with_y(base));
            triangles.extend(quad([top, rim[(nth as usize + 1) % rim.len()], below(nth + 1), below(nth)]));
        }
        triangles.extend(quad([0, across - 1, across + along - 2, 2 * across + along - 3].map(below)));
        Ok(Self::Mesh { vertices, triangles, fill: Fill::Solid })
    }

    /// For a planar world: lines from each point to the next, which stop things from either side.
    pub fn polyline(points: &[Vec2]) -> Result<Self, ShapeError> {
        let points: Vec<Vec3> = points.iter().map(|point| point.extend(0.0)).collect();
        check_points(&points)?;
        let lines: Vec<_> = points.array_windows().copied().filter(|[from, to]| from != to).collect();
        if lines.is_empty() { Err(ShapeError::Empty("polyline")) } else { Ok(outline::ribbon(&lines, Fill::Hollow)) }
    }
}

pub(super) fn check(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), ShapeError> {
    if triangles.len() > MAX_PIECES {
        return Err(ShapeError::TooLarge);
    }
    check_points(vertices)?;
    let (indices, count) = (triangles.as_flattened(), vertices.len());
    if let Some(nth) = indices.iter().position(|&index| index as usize >= count) {
        return Err(ShapeError::Index { triangle: nth / 3, vertex: indices[nth], count });
    }
    let has_area = |triangle: &[u32; 3]| normal(triangle.map(|index| vertices[index as usize])).is_some();
    if triangles.iter().any(has_area) { Ok(()) } else { Err(ShapeError::Empty("mesh")) }
}

fn corners(vertices: &[Vec3], triangles: &[[u32; 3]]) -> impl Iterator<Item = [Vec3; 3]> {
    triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize]))
}

/// Gives one position to the vertices that only rounding parts, as it does along the seams of round shapes.
fn welded(vertices: &[Vec3]) -> Vec<Vec3> {
    let extent = vertices.iter().map(|vertex| vertex.abs().max_element()).fold(0.0, f32::max);
    let (near, mut seen) = (ROUNDING * extent, BTreeMap::<_, Vec3>::new());
    let cell = |point: Vec3| (point / (2.0 * near)).floor().as_ivec3().to_array();
    let weld = |&vertex: &Vec3| {
        let corners = (0..8).map(|k| Vec3::from(BVec3::new(k & 1 != 0, k & 2 != 0, k & 4 != 0)) * 2.0 - 1.0);
        let mut neighbours = corners.filter_map(|corner| seen.get(&cell(vertex + corner * near)).copied());
        neighbours.find(|other| other.abs_diff_eq(vertex, near)).unwrap_or_else(|| {
            seen.insert(cell(vertex), vertex);
            vertex
        })
    };
    vertices.iter().map(weld).collect()
}

/// A triangle's unit normal, if it has an area.
pub(super) fn normal(corners: [Vec3; 3]) -> Option<Vec3> {
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    let (across, longest) = ((b - a).cross(c - a), a.distance_squared(b).max(a.distance_squared(c)));
    (across.length() > 1e-7 * longest && longest > 1e-20).then(|| DVec3::normalize(across).as_vec3())
}

/// What tells points apart. Adding zero makes −0 and 0 the same.
fn bits(point: &Vec3) -> [u32; 3] {
    (point + 0.0).to_array().map(f32::to_bits)
}

/// The edges that no other triangle runs along the opposite way. Vertices are the same if their positions are.
pub(super) fn border(triangles: impl Iterator<Item = [Vec3; 3]>) -> Vec<[Vec3; 2]> {
    let edge = |[from, to]: [Vec3; 2]| match (bits(&from), bits(&to)) {
        (from, to) if from < to => ([from, to], 1),
        (from, to) => ([to, from], -i32::from(from != to)),
    };
    let mut edges: Vec<_> = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]].map(edge)).collect();
    edges.sort_unstable();
    let unmatched = edges.chunk_by(|a, b| a.0 == b.0).filter_map(|same| {
        let [from, to] = same[0].0.map(|bits| Vec3::from(bits.map(f32::from_bits)));
        let surplus: i32 = same.iter().map(|&(_, way)| way).sum();
        (surplus != 0).then_some(if surplus > 0 { [from, to] } else { [to, from] })
    });
    unmatched.collect()
}
