//! One placed geometry, as one cast sees it.

use super::pose::Pose;
use super::sphere_cast::{SphereCast, rounding_at};
use crate::limits::MAX_POSITION;
use crate::shape::{Aabb, Geometry, PieceId};
use glam::Vec3;

/// Where a cast meets a collider.
#[derive(Clone, Copy, Debug)]
pub struct CastHit {
    /// In metres.
    pub distance: f32,
    /// On the surface, unless the cast starts inside.
    pub point: Vec3,
    /// Out of the surface.
    pub normal: Vec3,
}

/// A piece that is near the origin of a cast.
pub(super) struct Near {
    piece: PieceId,
    /// In the world's frame.
    normal: Vec3,
    pub distance: f32,
    /// Whether the origin itself is on its surface, to within rounding.
    pub holds_origin: bool,
}

/// A geometry and its pose, with a cast's origin in its frame.
pub(super) struct Target<'a> {
    geometry: &'a Geometry,
    pose: &'a Pose,
    origin: Vec3,
    /// How far rounding may put out a distance from the origin, in metres.
    rounding: f32,
}

impl<'a> Target<'a> {
    pub fn new(geometry: &'a Geometry, pose: &'a Pose, origin: Vec3) -> Self {
        let local = pose.local(origin.as_dvec3());
        Self { geometry, pose, origin: local, rounding: 2.0 * geometry.blur(local) + rounding_at(origin) }
    }

    /// Calls `found` with each piece that the cast may rest on.
    pub fn find_near(&self, cast: &SphereCast, mut found: impl FnMut(Near)) {
        let Self { geometry, origin, rounding, .. } = *self;
        let blur = rounding + geometry.blur(Vec3::splat(geometry.extent));
        let in_reach =
            |bounds: &Aabb| u64::from(bounds.distance_squared(origin).sqrt() <= cast.reach_of(bounds) + blur);
        // An edge has many normals, and a little way on the nearest is the one that the cast leaves by.
        let ahead = origin + self.pose.turn.transpose() * cast.direction * (4.0 * rounding);
        for (leaf, _) in geometry.tree.find(in_reach) {
            let reach = cast.reach_of(&geometry.leaves[leaf as usize].0) + blur;
            let pieces = geometry.pieces(leaf, origin).zip(geometry.pieces(leaf, ahead));
            for ((piece, _, distance), (_, normal, _)) in pieces.filter(|&((.., distance), _)| distance <= reach) {
                let holds_origin = distance.abs() <= rounding;
                let normal =
                    self.pose.turn * if holds_origin { geometry.front(piece).unwrap_or(normal) } else { normal };
                found(Near { piece, normal, distance, holds_origin });
            }
        }
    }

    /// Tells the cast of a piece that is near its origin.
    pub fn show(&self, near: &Near, cast: &mut SphereCast) {
        // A ray that runs along an edge is on both of its faces.
        let faces = self.geometry.axes(near.piece).filter(|_| near.holds_origin).map(|axis| self.pose.turn * axis);
        cast.start_near([near.normal].into_iter().chain(faces), self.rounding, |way| self.clearance(near.piece, way));
    }

    /// How far the cast's origin is beyond all of a piece, along a direction in the world.
    fn clearance(&self, piece: PieceId, direction: Vec3) -> f32 {
        self.geometry.clearance(piece, self.origin, self.pose.turn.transpose() * direction)
    }

    fn is_passed(&self, cast: &SphereCast, piece: PieceId) -> bool {
        // Rounding grows with the way to the piece. A half-space has no box to tell that by.
        let (centre, size) = self.geometry.leaves[piece.leaf as usize].0.sphere();
        let way = if size < MAX_POSITION { centre.abs() + self.origin.abs() } else { self.origin };
        cast.passes(2.0 * self.geometry.blur(way), |way| self.clearance(piece, way))
    }

    /// The hit of a cast whose origin is within a solid mesh, or `on` a piece that it does not leave.
    pub fn hit_at_start<'n>(&self, cast: &SphereCast, on: impl Iterator<Item = &'n Near> + Clone) -> Option<CastHit> {
        let entered = on.clone().find(|near| !self.is_passed(cast, near.piece)).map(|near| near.normal);
        // Rounding may have put an origin that is on the surface just under it.
        let outward = self.pose.turn.transpose() * on.map(|near| near.normal).sum::<Vec3>().normalize_or_zero();
        let is_inside = || self.geometry.encloses(self.origin + outward * (2.0 * self.rounding));
        let normal = entered.or_else(|| is_inside().then_some(-cast.direction))?;
        Some(CastHit { distance: 0.0, point: cast.origin - normal * cast.radius, normal })
    }

    /// The first hit on its surface within `range`.
    pub fn hit(&self, cast: &SphereCast, range: f32) -> Option<CastHit> {
        let Self { geometry, pose, origin, .. } = *self;
        let along = |distance: f32| cast.origin.as_dvec3() + cast.direction.as_dvec3() * f64::from(distance);
        let (way, reach) = (pose.turn.transpose() * cast.direction, 1.01 * (geometry.extent + cast.radius));
        // Rounding grows with a cast's length, so it covers only the geometry, or goes in growing stretches.
        let (closest, endless) = (-origin.dot(way), geometry.size().x > MAX_POSITION);
        let (mut from, mut to) = match endless {
            true => (0.0, origin.length() + reach + 1e-9),
            false => ((closest - reach).max(0.0), closest + reach),
        };
        while from <= to.min(range) {
            let (start, length) = (pose.local(along(from)), to.min(range) - from);
            let path = (start, way * length, cast.radius);
            if let Some(touch) = geometry.cast_past(path, &|piece| self.is_passed(cast, piece)) {
                let (distance, normal) = (from + touch.share * length, pose.turn * touch.normal);
                let point = match distance {
                    0.0 => cast.origin - normal * cast.radius,
                    _ => self.landing(touch.piece, start + way * (touch.share * length), touch.normal),
                };
                return Some(CastHit { distance, point, normal });
            }
            (from, to) = (to, if endless { 8.0 * to } else { f32::NEG_INFINITY });
        }
        None
    }

    /// The point of a piece, in the world, that is nearest to a `centre` in this frame. A ray that starts there is on
    /// the side that `normal` points out of, however long the cast that found it was.
    fn landing(&self, piece: PieceId, centre: Vec3, normal: Vec3) -> Vec3 {
        let place = |point: Vec3| (self.pose.position + (self.pose.turn * point).as_dvec3()).as_vec3();
        let point = self.geometry.project(piece, centre);
        if self.geometry.front(piece).is_none_or(|front| front.dot(normal) >= 0.0) {
            return place(point);
        }
        // Within rounding of a sheet is its front, so a point on its back is put just beyond that.
        place(point + normal * (2.0 * Self::new(self.geometry, self.pose, place(point)).rounding))
    }
}
