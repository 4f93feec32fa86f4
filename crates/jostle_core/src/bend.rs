//! Bends vertices along a row of cross-sections, eight at a time.

use crate::Workers;
use crate::simd::*;
use glam::Vec3;

/// How a cross-section has changed: its move, and the columns of its turn less the identity.
pub type Ring = [Vec3; 4];

/// A vertex at rest.
#[derive(Clone, Copy, Debug)]
pub struct BoundVertex {
    /// In its mesh.
    pub index: u32,
    /// Its share of the way from the first cross-section to the last.
    pub along: f32,
    /// How firmly those hold it, from 0 to 1.
    pub hold: f32,
    /// In the mesh's space.
    pub position: Vec3,
    /// Of unit length, or zero.
    pub normal: Vec3,
    /// The way to it from their axis.
    pub aside: Vec3,
}

/// Eight vertices in the order of `along`. Spare lanes repeat the last.
#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
struct Block {
    index: [u32; LANES],
    along: [f32; LANES],
    hold: [f32; LANES],
    position: Vectors,
    normal: Vectors,
    aside: Vectors,
}

/// Vertices that are ready to be bent.
#[derive(Clone, Debug)]
pub struct Bendable(Vec<Block>);

impl Bendable {
    /// Packs them so that most blocks lie between the same cross-sections.
    pub fn new(mut vertices: Vec<BoundVertex>) -> Self {
        // Within a thin slice the mesh's own order is kept, so that writes to it stay near each other.
        vertices.sort_by_key(|vertex| (vertex.along * 128.0) as u32);
        let pack = |vertices: &mut [BoundVertex]| {
            vertices.sort_by(|a, b| a.along.total_cmp(&b.along));
            let mut block = Block::default();
            for (lane, vertex) in (0..LANES).map(|lane| (lane, vertices[lane.min(vertices.len() - 1)])) {
                (block.index[lane], block.along[lane], block.hold[lane]) = (vertex.index, vertex.along, vertex.hold);
                block.position.set(lane, vertex.position);
                block.normal.set(lane, vertex.normal);
                block.aside.set(lane, vertex.aside);
            }
            block
        };
        Self(vertices.chunks_mut(LANES).map(pack).collect())
    }

    /// Overwrites its vertices in a mesh, and their normals unless those are empty. The `rings` are evenly spaced, and
    /// have one more beyond each end.
    pub fn bend(&self, rings: &[Ring], positions: &mut [Vec3], normals: &mut [Vec3]) {
        kernel!(Workers::default().simd, simd => for block in &self.0 {
            let ([moved, x, y, z], hold) = (block.ring(simd, rings), wide(simd, &block.hold));
            let (aside, normal) = (block.aside.load(simd), block.normal.load(simd));
            let way = moved + x * aside.x + y * aside.y + z * aside.z;
            block.write(block.position.load(simd) + way * hold, positions);
            if !normals.is_empty() {
                let normal = normal + (x * normal.x + y * normal.y + z * normal.z) * hold;
                block.write(normal * (1.0 / (normal.length_squared() + f32::MIN_POSITIVE).sqrt()), normals);
            }
        });
    }
}

impl Block {
    /// The cross-section at each vertex, by a quadratic B-spline through three rings, which has no creases.
    #[inline(always)]
    fn ring<S: Simd>(&self, simd: S, rings: &[Ring]) -> [Wide3<S>; 4] {
        let spans = (rings.len() - 3) as f32;
        let (place, mut blend) = (wide(simd, &self.along) * spans + 0.5, [Wide3::zero(simd); 4]);
        let [first, last] = [self.along[0], self.along[LANES - 1]].map(|along| (along * spans + 0.5) as u32);
        for nth in first..last + 3 {
            let off = (place + (0.5 - nth as f32)).abs();
            let (outer, inner) = (positive(1.5 - off), positive(0.5 - off));
            let weight = outer * outer * 0.5 - inner * inner * 1.5;
            for (blend, &part) in blend.iter_mut().zip(&rings[nth as usize]) {
                *blend = *blend + Wide3::splat(simd, part) * weight;
            }
        }
        blend
    }

    #[inline(always)]
    fn write<S: Simd>(&self, vectors: Wide3<S>, mesh: &mut [Vec3]) {
        let vectors = vectors.stored();
        (0..LANES).for_each(|lane| mesh[self.index[lane] as usize] = vectors.get(lane));
    }
}
