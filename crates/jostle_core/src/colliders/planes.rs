//! Finds the few planes that stand for all the pieces near a particle.
//!
//! A piece is hidden if its nearest point lies on or behind the plane of a nearer one. That is so for every edge
//! between flush triangles or boxes, whichever colliders they belong to, so particles slide over those without a hop.

use super::{ColliderId, Colliders};
use crate::simd::*;
use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

/// The most planes that a particle has. Three fix it in a corner, and one more may be about to.
pub(super) const PLANES: usize = 4;

/// Pieces that stand out of a nearer one's plane by less than this many radii are hidden by it.
const FLUSH: f32 = 2e-4;

/// Pieces whose normals are at least this alike are one surface, even for a particle that is buried in them.
const PARALLEL: f32 = 0.9;

/// A leaf of a collider's geometry.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Candidate {
    pub collider: ColliderId,
    pub leaf: u32,
}

/// The tangent plane of a piece, from which a particle's centre is `distance` away.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub collider: ColliderId,
    pub normal: Vec3,
    pub distance: f32,
}

/// What is around a particle.
pub(super) struct Survey {
    /// Nearest first.
    pub planes: ArrayVec<Plane, PLANES>,
    /// No piece is nearer to its centre than this.
    pub distance: f32,
    /// No piece moves faster than this.
    pub speed: f32,
}

/// The pieces of one leaf that are in range.
pub(super) struct Sighting {
    collider: ColliderId,
    normal: Vectors,
    distance: [f32; LANES],
    /// The distance, with faces put first where rounding could decide. Infinite for pieces out of range.
    rank: [f32; LANES],
    /// The lanes that are neither chosen nor hidden yet.
    open: u64,
    tolerance: f32,
}

impl Colliders {
    /// Looks at the candidates that are within `range` of the surface of a particle.
    #[inline(never)]
    pub(super) fn survey<S: Simd>(
        &self,
        simd: S,
        candidates: &[Candidate],
        (centre, radius, range): (DVec3, f32, f32),
        sightings: &mut Vec<Sighting>,
    ) -> Survey {
        let mut survey = Survey { planes: ArrayVec::new(), distance: f32::MAX, speed: 0.0 };
        let (reach, endless) = (radius + range, splat(simd, f32::INFINITY));
        sightings.clear();
        routine!(simd => {
            for leaves in candidates.chunk_by(|a, b| a.collider == b.collider) {
                let (collider, placed) = (leaves[0].collider, &self[leaves[0].collider]);
                let (local, mut beyond) = (placed.pose.local(centre), f32::MAX);
                let blur = placed.geometry.blur(local);
                survey.speed = survey.speed.max(placed.speed_within(local.length() + radius));
                for &Candidate { leaf, .. } in leaves {
                    let squared = placed.geometry.leaves[leaf as usize].0.distance_squared(local);
                    if squared > reach * reach {
                        beyond = beyond.min(squared);
                        continue;
                    }
                    let nearest = placed.geometry.nearest(leaf, Wide3::splat(simd, local));
                    survey.distance = survey.distance.min(nearest.distance.reduce_min());
                    let in_range = nearest.distance.simd_lt(reach);
                    if in_range.any_true() {
                        let rank = nearest.distance + only(!nearest.on_face, splat(simd, blur + 1e-6 * radius));
                        sightings.push(Sighting {
                            collider,
                            normal: nearest.normal.times(placed.pose.turn).stored(),
                            distance: nearest.distance.to_array(),
                            rank: in_range.select(rank, endless).to_array(),
                            open: in_range.to_bitmask(),
                            tolerance: FLUSH * radius + 2.0 * blur,
                        });
                    }
                }
                survey.distance = survey.distance.min(beyond.sqrt());
            }
            choose(simd, sightings, radius, &mut survey.planes);
        });
        survey
    }
}

/// Takes the nearest piece that is left, again and again, and drops those that it hides.
#[inline(always)]
fn choose<S: Simd>(simd: S, sightings: &mut [Sighting], radius: f32, planes: &mut ArrayVec<Plane, PLANES>) {
    while !planes.is_full() {
        let mut best = (f32::INFINITY, 0, 0);
        for (nth, sighting) in sightings.iter().enumerate().filter(|(_, sighting)| sighting.open != 0) {
            let ranks =
                Mask::from_bitmask(simd, sighting.open).select(wide(simd, &sighting.rank), splat(simd, f32::INFINITY));
            let least = ranks.reduce_min();
            if least < best.0 {
                best = (least, nth, ranks.simd_eq(least).to_bitmask().trailing_zeros() as usize);
            }
        }
        let (rank, nth, lane) = best;
        if rank == f32::INFINITY {
            return;
        }
        let Sighting { collider, normal, distance, tolerance, .. } = &sightings[nth];
        let (plane, own) =
            (Plane { collider: *collider, normal: normal.get(lane), distance: distance[lane] }, *tolerance);
        sightings[nth].open &= !(1 << lane);

        let mut hidden = false;
        for other in &mut *sightings {
            let (alike, distance) =
                (other.normal.load(simd).dot(Wide3::splat(simd, plane.normal)), wide(simd, &other.distance));
            let (tolerance, ranks, parallel) =
                (own.max(other.tolerance), wide(simd, &other.rank), alike.simd_gt(PARALLEL));
            let behind = (distance * alike).simd_ge(plane.distance - tolerance);
            let hides =
                behind & (parallel | Mask::splat(simd, plane.distance > 0.5 * radius)) | alike.simd_gt(1.0 - 1e-6);
            other.open &= !hides.to_bitmask();
            let in_front = (alike * plane.distance + tolerance).simd_ge(distance) & ranks.simd_lt(rank);
            hidden |= (in_front & (parallel | distance.simd_gt(0.5 * radius))).any_true();
        }
        if !hidden {
            planes.push(plane);
        }
    }
}
