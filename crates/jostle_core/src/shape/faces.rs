//! Merges a hull's triangles into the flat faces that bodies rest on.

use super::quickhull::{Hull, best};
use glam::{DVec3, Vec3};

/// A convex polygon on a hull.
#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub normal: Vec3,
    /// At least three of the hull's vertices, anticlockwise from outside.
    pub corners: Vec<u32>,
}

/// The faces of a hull, each flat to within `tolerance` metres.
///
/// A face grows from the largest triangle that is left, and keeps that one's plane. So a sliver cannot tilt it, and
/// it cannot creep around a finely cut curve.
pub(super) fn of(hull: &Hull, tolerance: f64) -> Vec<Face> {
    let corners = |triangle: usize| hull.corners(triangle).map(DVec3::from);
    let areas: Vec<DVec3> = (0..hull.triangles.len()).map(corners).map(|[a, b, c]| (b - a).cross(c - a)).collect();
    let mut seeds: Vec<usize> = (0..areas.len()).collect();
    seeds.sort_by(|&a, &b| areas[b].length_squared().total_cmp(&areas[a].length_squared()));

    let (mut taken, mut faces) = (vec![false; areas.len()], Vec::new());
    for seed in seeds {
        let (normal, origin) = (areas[seed].normalize_or_zero(), corners(seed)[0]);
        let is_flush = |triangle: usize| {
            areas[triangle].dot(normal) > 0.0
                && corners(triangle).iter().all(|at| (origin - at).dot(normal) <= tolerance)
        };
        let (mut pending, mut vertices) = (vec![seed], Vec::new());
        while let Some(triangle) = pending.pop() {
            if !std::mem::replace(&mut taken[triangle], true) {
                vertices.extend(hull.triangles[triangle]);
                pending
                    .extend(hull.neighbours[triangle].map(|nth| nth as usize).into_iter().filter(|&it| is_flush(it)));
            }
        }
        let outline = Outline { vertices: &hull.vertices, normal, tolerance };
        faces.extend(outline.around(&vertices).map(|corners| Face { normal: normal.as_vec3(), corners }));
    }
    faces
}

/// Quickhull in a face's plane. It leaves out what is within `tolerance` of an edge.
struct Outline<'a> {
    vertices: &'a [Vec3],
    normal: DVec3,
    tolerance: f64,
}

impl Outline<'_> {
    /// The corners around some vertices, if there are any.
    fn around(&self, members: &[u32]) -> Option<Vec<u32>> {
        let furthest = |from: u32| best(members.iter().copied(), |it| self.at(it).distance_squared(self.at(from)));
        let a = furthest(*members.first()?)?;
        let b = furthest(a)?;
        let c = best(members.iter().copied(), |it| self.beyond([a, b], it).abs())?;
        let [a, b] = if self.beyond([a, b], c) > 0.0 { [b, a] } else { [a, b] };
        let mut corners = Vec::new();
        for edge in [[a, b], [b, c], [c, a]] {
            self.trace(edge, members, &mut corners);
        }
        Some(corners)
    }

    /// Adds the corners from the start of a chord up to its end, without that.
    fn trace(&self, [from, to]: [u32; 2], members: &[u32], corners: &mut Vec<u32>) {
        let beyond = |vertex: u32| self.beyond([from, to], vertex);
        let outside: Vec<u32> = members.iter().copied().filter(|&it| beyond(it) > self.tolerance).collect();
        match best(outside.iter().copied(), beyond) {
            Some(corner) => [[from, corner], [corner, to]].into_iter().for_each(|it| self.trace(it, &outside, corners)),
            None => corners.push(from),
        }
    }

    /// How far a vertex is to the right of a chord, as seen from outside. For its own ends that is exactly zero.
    fn beyond(&self, [from, to]: [u32; 2], vertex: u32) -> f64 {
        let chord = self.at(to) - self.at(from);
        (self.at(vertex) - self.at(from)).cross(chord).dot(self.normal) / chord.length().max(f64::MIN_POSITIVE)
    }

    fn at(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].into()
    }
}
