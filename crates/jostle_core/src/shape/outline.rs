//! Meshes in a planar world, where only their outlines count. A line is a ribbon that stands across the plane.

use super::{Fill, Shape, mesh};
use glam::Vec3;

/// Two triangles for each line. They face its right-hand side, which is the outside of an anticlockwise loop.
pub(super) fn ribbon(lines: &[[Vec3; 2]], fill: Fill) -> Shape {
    let mean = lines.iter().map(|[from, to]| from.distance(*to)).sum::<f32>() / lines.len() as f32;
    let corners = |&[from, to]: &[Vec3; 2]| {
        let half = from.distance(to).max(mean);
        [from.with_z(-half), to.with_z(-half), to.with_z(half), from.with_z(half)]
    };
    let quads = (0..lines.len() as u32).flat_map(|nth| [[0, 1, 2], [0, 2, 3]].map(|at| at.map(|at| 4 * nth + at)));
    Shape::Mesh { vertices: lines.iter().flat_map(corners).collect(), triangles: quads.collect(), fill }
}

/// The ribbons around triangles as they are seen along Z: one for those with an area, and one for those on edge.
pub(super) fn of(triangles: impl Iterator<Item = [Vec3; 3]>, fill: Fill) -> impl Iterator<Item = Shape> {
    let (mut faces, mut lines) = (Vec::new(), Vec::new());
    for [a, b, c] in triangles.map(|corners| corners.map(|corner| corner.with_z(0.0))) {
        match mesh::normal([a, b, c]) {
            // The back of a solid has the same outline as its front.
            Some(normal) if normal.z < 0.0 => faces.extend((fill == Fill::Hollow).then_some([a, c, b])),
            Some(_) => faces.push([a, b, c]),
            None if fill == Fill::Hollow => {
                let mut ends = [a, b, c];
                let along = if (a - b).length_squared() > (a - c).length_squared() { a - b } else { a - c };
                let along = if (along.x, along.y) < (0.0, 0.0) { -along } else { along };
                ends.sort_by(|p, q| p.dot(along).total_cmp(&q.dot(along)));
                // From right to left, it faces up, so a ray that starts right on a floor is above it.
                lines.extend((along != Vec3::ZERO).then_some([ends[2], ends[0]]));
            }
            None => {}
        }
    }
    lines.dedup();
    let both = [(mesh::border(faces.into_iter()), fill), (lines, Fill::Hollow)];
    both.into_iter().filter(|(lines, _)| !lines.is_empty()).map(|(lines, fill)| ribbon(&lines, fill))
}
