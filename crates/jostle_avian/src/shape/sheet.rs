//! Triangles, which a margin turns from sheets into solids.
//!
//! Each triangle becomes a slab with a capsule along each edge. Where the surface is smooth, neighbouring slabs share
//! their corners, and need neither the walls nor the capsule between them.

use super::{LOSS, capsule, normal, union};
use avian3d::parry::shape::Segment;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use jostle::Collider;
use std::collections::BTreeMap;

/// All that is within a margin of some triangles.
pub(super) fn of((vertices, triangles): (Vec<Vec3>, Vec<[u32; 3]>), margin: f32) -> Result<Collider> {
    if margin == 0.0 {
        return Ok(Collider::trimesh(vertices, triangles)?);
    }
    let mut slabs = Slabs::default();
    triangles.iter().for_each(|triangle| slabs.add(triangle.map(|index| vertices[index as usize])));
    slabs.into_collider(margin)
}

#[derive(Default)]
struct Slabs {
    /// Corner `n` makes vertex `2n` of the solid above its point, and vertex `2n + 1` below.
    corners: Vec<Corner>,
    corners_at: HashMap<[u32; 3], Vec<u32>>,
    triangles: Vec<[u32; 3]>,
    /// How many slabs have an edge from one corner to another that no neighbour has the opposite way.
    open_edges: BTreeMap<[u32; 2], usize>,
}

struct Corner {
    point: Vec3,
    up: Vec3,
}

impl Slabs {
    fn add(&mut self, points: [Vec3; 3]) {
        let Some(up) = normal(points) else { return };
        let [a, b, c] = points.map(|point| self.corner(point, up));
        self.triangles.extend([[a, b, c].map(above), [c, b, a].map(below)]);
        for [from, to] in [[a, b], [b, c], [c, a]] {
            match self.open_edges.remove(&[to, from]) {
                None => *self.open_edges.entry([from, to]).or_default() += 1,
                Some(1) => {}
                Some(count) => _ = self.open_edges.insert([to, from], count - 1),
            }
        }
    }

    /// The corner at a point that stands nearly along `up`, which is made if there is none.
    fn corner(&mut self, point: Vec3, up: Vec3) -> u32 {
        let known = self.corners_at.entry(bits(point)).or_default();
        let shared = known.iter().copied().find(|&nth| self.corners[nth as usize].up.dot(up) >= 1.0 - LOSS);
        shared.unwrap_or_else(|| {
            let nth = self.corners.len() as u32;
            self.corners.push(Corner { point, up });
            known.push(nth);
            nth
        })
    }

    /// Closes each open edge with a wall, and rounds it with a capsule.
    fn into_collider(mut self, margin: f32) -> Result<Collider> {
        for (&[from, to], &count) in &self.open_edges {
            let wall = [[above(to), above(from), below(from)], [above(to), below(from), below(to)]];
            self.triangles.extend(wall.repeat(count));
        }
        let edges = self.open_edges.keys().map(|edge| edge.map(|nth| self.corners[nth as usize].point));
        let mut seen = HashSet::new();
        let edges = edges.filter(|&[from, to]| seen.insert([bits(from).min(bits(to)), bits(from).max(bits(to))]));
        let capsules = edges.map(|[from, to]| capsule(Segment::new(from, to), margin));
        let vertices = self.corners.iter().flat_map(|it| [it.point + it.up * margin, it.point - it.up * margin]);
        let solid = Collider::solid_mesh(vertices.collect(), self.triangles)?;
        union([Ok(solid)].into_iter().chain(capsules))
    }
}

fn above(corner: u32) -> u32 {
    2 * corner
}

fn below(corner: u32) -> u32 {
    2 * corner + 1
}

/// What tells points apart. Adding zero makes −0 and 0 the same.
fn bits(point: Vec3) -> [u32; 3] {
    (point + 0.0).to_array().map(f32::to_bits)
}
