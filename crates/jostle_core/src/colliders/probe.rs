//! Finds how deep a sphere is in the colliders, outside the substeps.

use super::planes::{Candidate, Plane, Sighting};
use super::{ColliderId, Colliders};
use crate::arrays::Badge;
use crate::shape::Aabb;
use crate::simd::Simd;
use glam::{DVec3, Vec3};

/// The pieces around a place.
#[derive(Default)]
pub(crate) struct Probe {
    candidates: Vec<Candidate>,
    sightings: Vec<Sighting>,
    /// The colliders that they belong to, and any that the place may be inside of.
    near: Vec<ColliderId>,
}

impl Probe {
    /// Takes the pieces within `reach` of a point that stop a particle, and returns whether any collider is there.
    pub fn look_around(&mut self, colliders: &Colliders, centre: DVec3, reach: f32, badge: Badge) -> bool {
        let within = |point: Vec3| {
            let reach = reach + f32::EPSILON * point.abs().max_element();
            move |bounds: &Aabb| u64::from(bounds.distance_squared(point) <= reach * reach)
        };
        self.candidates.clear();
        self.near.clear();
        colliders.find(within(centre.as_vec3()), |collider, placed, _| {
            if placed.stops(badge) {
                let leaves = placed.geometry.tree.find(within(placed.pose.local(centre)));
                self.candidates.extend(leaves.map(|(leaf, _)| Candidate { collider, leaf }));
                self.near.push(collider);
            }
        });
        !self.near.is_empty()
    }

    /// The face that a sphere among those pieces is deepest in, or at least how deep it is in a solid.
    pub(super) fn deepest<S: Simd>(
        &mut self,
        simd: S,
        colliders: &Colliders,
        centre: DVec3,
        radius: f32,
    ) -> Option<Plane> {
        let encloses = |id: &&_| colliders[**id].geometry.encloses(colliders[**id].pose.local(centre));
        let solid =
            |&collider| Plane { collider, normal: colliders[collider].pose.turn.y_axis, distance: -1.5 * radius };
        let nearest = colliders
            .survey(simd, &self.candidates, (centre, radius, 0.0), &mut self.sightings)
            .planes
            .first()
            .copied();
        match (self.near.iter().rfind(encloses).map(solid), nearest) {
            (Some(solid), Some(face)) if solid.collider == face.collider && face.distance >= 0.0 => {
                Some(Plane { normal: -face.normal, distance: -face.distance, ..face })
            }
            (solid, _) => solid.or(nearest),
        }
    }

    /// The move that takes a sphere out of that face, if it is in one.
    pub fn way_out<S: Simd>(&mut self, simd: S, colliders: &Colliders, centre: DVec3, radius: f32) -> Option<Vec3> {
        let plane = self.deepest(simd, colliders, centre, radius).filter(|plane| plane.distance < 0.999 * radius)?;
        Some(plane.normal * (radius - plane.distance))
    }
}
