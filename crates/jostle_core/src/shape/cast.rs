//! Moves a sphere along a line until it meets a geometry.
//!
//! The distance to a convex piece is a convex function of the way gone, so Newton's method never steps past the
//! touch, and reaches a face in one step.

use super::{Geometry, PieceId};
use crate::simd::*;
use glam::Vec3;

/// A path that sinks in by less than this many radii is no impact. It lets a sphere slide over the edges between
/// flush pieces. Higher lets it cut further into corners.
const GRAZE: f32 = 0.02;

/// The same, for a sphere that starts deeper than that.
const DEEPER: f32 = 1e-3;

/// Only a path that barely touches a curve takes this many steps, and is by then within rounding of it.
const MOST_STEPS: usize = 24;

/// What a cast looks for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sought {
    /// Any touch, even at the start.
    Touch,
    /// A touch after which the sphere would sink in.
    Impact,
    /// The same, with triangles that have nothing behind them.
    Sheet,
}

/// Where a cast ends.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    /// Of the travel.
    pub share: f32,
    pub normal: Vec3,
    pub piece: PieceId,
}

impl Geometry {
    /// The share of `travel` that a sphere goes from `start` before it touches, and the normal there. One that starts
    /// in a solid touches at once, facing back. All is in the geometry's own frame.
    pub(crate) fn cast(&self, start: Vec3, travel: Vec3, radius: f32) -> Option<(f32, Vec3)> {
        kernel!(fearless_simd::Level::new(), simd => self.first(simd, (start, travel, radius), Sought::Touch))
    }

    /// As [`cast`](Self::cast), for what is `sought`.
    #[inline(never)]
    pub(crate) fn first<S: Simd>(
        &self,
        simd: S,
        (start, travel, radius): (Vec3, Vec3, f32),
        sought: Sought,
    ) -> Option<(f32, Vec3)> {
        if sought == Sought::Touch && self.encloses(start) {
            return Some((0.0, -travel.normalize_or(Vec3::NEG_Y)));
        }
        self.walk(simd, (start, travel, radius), sought, |_| false).map(|touch| (touch.share, touch.normal))
    }

    /// The first touch of a surface along a path, leaving out the pieces that the sphere `passes`.
    pub(crate) fn cast_past(&self, path: (Vec3, Vec3, f32), passes: &dyn Fn(PieceId) -> bool) -> Option<Touch> {
        kernel!(fearless_simd::Level::new(), simd => self.walk(simd, path, Sought::Touch, passes))
    }

    /// Takes Newton's steps towards each piece that is near the path.
    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        (start, travel, radius): (Vec3, Vec3, f32),
        sought: Sought,
        passes: impl Fn(PieceId) -> bool,
    ) -> Option<Touch> {
        let blur = self.blur(start.abs().max((start + travel).abs()));
        let (first, mut found) = (std::cell::Cell::new(1.0), None);
        let on_path = |bounds: &super::Aabb| u64::from(bounds.is_on_path(start, travel * first.get(), radius + blur));
        routine!(simd => for (leaf, _) in self.tree.find(on_path) {
            if sought == Sought::Sheet && !self.is_sheet(leaf) {
                continue;
            }
            let (zero, way) = (splat(simd, 0.0), Wide3::splat(simd, travel));
            let (mut share, mut open) = (zero, Mask::splat(simd, true));
            let (mut level, mut near, mut graze) = (splat(simd, radius), splat(simd, 1e-4 * radius + blur), zero);
            for step in 0..MOST_STEPS {
                let nearest = self.nearest(leaf, Wide3::splat(simd, start) + way * share);
                if step == 0 && sought != Sought::Touch {
                    let touch = min(nearest.distance, level);
                    graze = max(touch - radius * (1.0 - GRAZE), splat(simd, radius * DEEPER)) + blur;
                    graze = min(graze, max(touch * 0.5, splat(simd, radius * DEEPER)));
                    (level, near) = (touch - graze, min(near, graze * 0.25));
                }
                let (gap, approach) = (nearest.distance - level, -nearest.normal.dot(way));
                let arrived = open & (gap.simd_le(near) | Mask::splat(simd, step + 1 == MOST_STEPS));
                share += only(open & approach.simd_gt(0.0), min(positive(gap) / approach, splat(simd, 2.0)));
                for lane in lanes_of(arrived, LANES) {
                    // An edge is reached a little after it seems to be, and must not win over a face that is flush with it.
                    let lag = if nearest.on_face.test(lane) { 0.0 } else { 4.0 * near[lane] / approach[lane].abs().max(TINY) };
                    let rank = if share[lane] == 0.0 { 0.0 } else { share[lane] + lag };
                    let piece = PieceId { leaf, lane };
                    if share[lane] <= 1.0 && (rank < first.get() || found.is_none()) && !passes(piece) {
                        // A ray that ends up on a sheet may be on either side of it.
                        let mut normal = nearest.normal.lane(lane) * if step > 0 && approach[lane] < 0.0 { -1.0 } else { 1.0 };
                        let touch = (share[lane] - graze[lane] / approach[lane].abs().max(f32::MIN_POSITIVE)).max(0.0);
                        let then = self.nearest(leaf, Wide3::splat(simd, start + travel * touch));
                        // A curve faces another way at the touch itself. A face must not give way to its own edge.
                        if sought != Sought::Touch && then.on_face.test(lane) >= nearest.on_face.test(lane) && then.normal.lane(lane).dot(normal) > 0.9 {
                            normal = then.normal.lane(lane);
                        }
                        first.set(rank.min(1.0));
                        found = Some(Touch { share: touch, normal, piece });
                    }
                }
                open &= !arrived & approach.simd_gt(0.0) & share.simd_le(first.get());
                if !open.any_true() {
                    break;
                }
            }
        });
        found
    }

    /// For each piece of a leaf: where it is nearest to the line that reaches `half` each way from `centre`, from −1
    /// to 1, and its normal and distance there. The distance along the line is convex, so halving finds that.
    pub(crate) fn nearest_to_line(
        &self,
        leaf: u32,
        centre: Vec3,
        half: Vec3,
    ) -> impl Iterator<Item = (f32, Vec3, f32)> {
        let (shares, normals, distances) = kernel!(fearless_simd::Level::new(), simd => {
            let (centre, half, mut share, mut stride) = (Wide3::splat(simd, centre), Wide3::splat(simd, half), splat(simd, 0.0), 0.5);
            loop {
                let nearest = self.nearest(leaf, centre + half * share);
                if stride < 1e-6 {
                    break (share.to_array(), nearest.normal.stored(), nearest.distance.to_array());
                }
                share -= splat(simd, stride).copysign(nearest.normal.dot(half));
                stride *= 0.5;
            }
        });
        let pieces = if matches!(self.leaves[leaf as usize].1, super::Leaf::Triangles(_)) { LANES } else { 1 };
        (0..pieces).map(move |lane| (shares[lane], normals.get(lane), distances[lane]))
    }

    /// How far rounding may put a distance out, for a point in the geometry's frame.
    #[inline(always)]
    pub(crate) fn blur(&self, point: Vec3) -> f32 {
        2.0 * f32::EPSILON * (point.abs().max_element() + self.coarseness)
    }
}
