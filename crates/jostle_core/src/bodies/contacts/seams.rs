//! Keeps a body from catching on the edges between flush pieces, whichever colliders those belong to.

use super::feature::Piece;
use super::patch::Patch;
use glam::Vec3;

/// Normals that are this alike are those of one surface: within 2.5°.
pub(super) const ALIKE: f32 = 0.999;

/// The plane of a face that a body is on or near: its normal, and its distance from the origin along that.
pub(super) type Ground = (Vec3, f32);

impl Patch {
    /// The plane of the other piece, if that is flat here.
    pub(super) fn ground(&self) -> Option<Ground> {
        let (point, gap) = self.points[0];
        self.flat.then(|| (self.normal, point.dot(self.normal) - gap))
    }

    /// The patch as it should be, given the grounds of the others. If the other piece touches only by an edge that
    /// is flush with one of those or under it, the face that looks the same way takes the edge's place.
    pub(super) fn smoothed(
        self,
        own: Piece,
        other: Piece,
        grounds: &[Ground],
        (margin, flush): (f32, f32),
    ) -> Option<Self> {
        let covers = |&&(normal, level): &&Ground| {
            let is_under = |point: Vec3| point.dot(normal) <= level + flush;
            // Leaning the direction a little finds the top of a wall, and leaves an edge as it is.
            normal.dot(self.normal) < ALIKE
                && self.points.iter().all(|&(point, gap)| is_under(point - self.normal * gap))
                && other.support(self.normal + 0.05 * normal).is_some_and(is_under)
        };
        let Some(&(up, _)) = grounds.iter().find(covers) else { return Some(self) };
        let face = other.feature(up);
        let normal = face.normal.filter(|normal| normal.dot(up) > 0.1)?;
        let gap = |point: Vec3| (point - face.corners[0]).dot(normal);
        // A slope that rises ahead must be known before the body is over it.
        let ahead = self.points.iter().map(|&(point, _)| (point, gap(point))).filter(|&(_, gap)| gap > flush);
        Self::on_face(own, &face, margin).or_else(|| Self::of(normal, ahead, margin, true))
    }
}
