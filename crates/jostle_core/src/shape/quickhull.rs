//! The Quickhull algorithm, with an exact test of which side of a triangle a point is on.
//!
//! No decision is rounded, so the surface is closed and convex after every insertion, however many of the points
//! share a plane, a line or a place.

use glam::{DVec3, Vec3};
use robust::Coord3D;

/// A closed, convex surface.
pub(super) struct Hull {
    pub vertices: Vec<Vec3>,
    /// Anticlockwise from outside. None has its corners on one line, though some may be slivers.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, those across the edges that start at its corners.
    pub neighbours: Vec<[u32; 3]>,
}

/// A triangle of the surface so far.
struct Facet {
    corners: [u32; 3],
    neighbours: [u32; 3],
    /// Points that are above it. Each point outside the surface is in one facet's list.
    outside: Vec<u32>,
    /// Whether an inserted point has put it inside the surface.
    buried: bool,
}

struct Builder<'a> {
    points: &'a [Vec3],
    facets: Vec<Facet>,
    /// For each point on the latest horizon, the new facet whose first corner it is.
    fan: Vec<u32>,
}

impl Hull {
    /// Around finite points, unless they all lie on one plane.
    pub fn around(points: &[Vec3]) -> Option<Self> {
        let [a, b, c, d] = tetrahedron(points)?;
        let facets = [([a, b, c], [1, 2, 3]), ([b, a, d], [0, 3, 2]), ([c, b, d], [0, 1, 3]), ([a, c, d], [0, 2, 1])];
        let facets = facets.map(|(corners, neighbours)| Facet::new(corners, neighbours)).into();
        let mut builder = Builder { points, facets, fan: vec![0; points.len()] };
        builder.assign(0..points.len() as u32, 0);

        // Taking the oldest facet first refines all sides evenly, so that no point buries many facets.
        let mut next = 0;
        while let Some(facet) = builder.facets.get(next) {
            if let Some(apex) = best(facet.outside.iter().copied(), |point| height(points, facet.corners, point)) {
                builder.insert(apex, next);
            }
            next += 1;
        }
        Some(builder.finish())
    }

    /// The corners of a triangle.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.vertices[vertex as usize])
    }
}

impl Facet {
    fn new(corners: [u32; 3], neighbours: [u32; 3]) -> Self {
        Self { corners, neighbours, outside: Vec::new(), buried: false }
    }
}

impl Builder<'_> {
    /// Gives each point to a facet from `first` on that it is above. The others are inside for good.
    fn assign(&mut self, points: impl IntoIterator<Item = u32>, first: usize) {
        for point in points {
            let is_below = |facet: &&mut Facet| height(self.points, facet.corners, point) > 0.0;
            if let Some(facet) = self.facets[first..].iter_mut().find(is_below) {
                facet.outside.push(point);
            }
        }
    }

    /// Replaces the facets that `apex` is above, of which `seen` is one, by a fan from their horizon to it.
    fn insert(&mut self, apex: u32, seen: usize) {
        let (first, mut pending, mut orphans) = (self.facets.len(), vec![seen], Vec::new());
        self.facets[seen].buried = true;
        while let Some(nth) = pending.pop() {
            orphans.extend(std::mem::take(&mut self.facets[nth].outside));
            let Facet { corners, neighbours, .. } = self.facets[nth];
            for (edge, across) in neighbours.into_iter().enumerate() {
                let new = self.facets.len() as u32;
                let neighbour = &mut self.facets[across as usize];
                if neighbour.buried {
                    continue;
                }
                if height(self.points, neighbour.corners, apex) > 0.0 {
                    neighbour.buried = true;
                    pending.push(across as usize);
                } else {
                    let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
                    let back = neighbour.corners.iter().position(|&corner| corner == to).expect("they share the edge");
                    neighbour.neighbours[back] = new;
                    self.fan[from as usize] = new;
                    self.facets.push(Facet::new([from, to, apex], [across; 3]));
                }
            }
        }
        for nth in first..self.facets.len() {
            let next = self.fan[self.facets[nth].corners[1] as usize];
            self.facets[nth].neighbours[1] = next;
            self.facets[next as usize].neighbours[2] = nth as u32;
        }
        self.assign(orphans, first);
    }

    /// Numbers the facets that are left, and their corners in the order of the points.
    fn finish(self) -> Hull {
        let kept: Vec<u32> = (0..).zip(&self.facets).filter(|(_, facet)| !facet.buried).map(|(nth, _)| nth).collect();
        let facets = || kept.iter().map(|&nth| &self.facets[nth as usize]);
        let mut used: Vec<u32> = facets().flat_map(|facet| facet.corners).collect();
        used.sort_unstable();
        used.dedup();
        let rank = |sorted: &[u32], item: u32| sorted.partition_point(|&other| other < item) as u32;
        Hull {
            vertices: used.iter().map(|&point| self.points[point as usize]).collect(),
            triangles: facets().map(|facet| facet.corners.map(|point| rank(&used, point))).collect(),
            neighbours: facets().map(|facet| facet.neighbours.map(|nth| rank(&kept, nth))).collect(),
        }
    }
}

/// Four points that are far apart, of which the last is below the triangle of the others.
fn tetrahedron(points: &[Vec3]) -> Option<[u32; 4]> {
    let all = || 0..points.len() as u32;
    let at = |point: u32| -> DVec3 { points[point as usize].into() };
    let a = best(all(), |point| at(point).distance_squared(at(0)))?;
    let b = best(all(), |point| at(point).distance_squared(at(a)))?;
    let c = best(all(), |point| (at(point) - at(a)).cross(at(b) - at(a)).length_squared())?;
    let d = best(all(), |point| height(points, [a, b, c], point).abs())?;
    let side = height(points, [a, b, c], d);
    (side != 0.0).then_some(if side < 0.0 { [a, b, c, d] } else { [b, a, c, d] })
}

/// How far a point is above a triangle, times twice the triangle's area. Its sign is exact.
fn height(points: &[Vec3], [a, b, c]: [u32; 3], point: u32) -> f64 {
    let [a, b, c, point] = [a, b, c, point].map(|nth| points[nth as usize]).map(|p| Coord3D { x: p.x, y: p.y, z: p.z });
    -robust::orient3d(a, b, c, point)
}

/// The item with the highest score, and the last of those that tie.
pub(super) fn best<T: Copy>(items: impl IntoIterator<Item = T>, score: impl Fn(T) -> f64) -> Option<T> {
    items.into_iter().map(|item| (score(item), item)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
