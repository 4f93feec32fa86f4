//! Questions about one convex piece of a geometry at a time. All is in the geometry's own frame.

use super::primitive::Form;
use super::{Geometry, Leaf, mesh};
use crate::simd::*;
use glam::Vec3;

/// A primitive, or one triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PieceId {
    pub leaf: u32,
    pub lane: usize,
}

impl Geometry {
    /// Each piece of a leaf, with its normal and its distance as [`Nearest`](super::Nearest) has them for a point.
    pub(crate) fn pieces(&self, leaf: u32, point: Vec3) -> impl Iterator<Item = (PieceId, Vec3, f32)> {
        let (normals, distances) = kernel!(fearless_simd::Level::new(), simd => {
            let nearest = self.nearest(leaf, Wide3::splat(simd, point));
            (nearest.normal.stored(), nearest.distance.to_array())
        });
        let count = if matches!(self.leaves[leaf as usize].1, Leaf::Triangles(_)) { LANES } else { 1 };
        (0..count).map(move |lane| (PieceId { leaf, lane }, normals.get(lane), distances[lane]))
    }

    /// The point of a piece's surface that is nearest to another.
    pub(crate) fn project(&self, piece: PieceId, point: Vec3) -> Vec3 {
        let nearest = self.pieces(piece.leaf, point).nth(piece.lane);
        nearest.map_or(point, |(_, normal, distance)| point - normal * distance)
    }

    /// How far a point is beyond all of a piece, along a unit direction.
    pub(crate) fn clearance(&self, piece: PieceId, point: Vec3, direction: Vec3) -> f32 {
        match &self.leaves[piece.leaf as usize].1 {
            Leaf::Primitive(primitive) => primitive.clearance(point, direction),
            Leaf::Triangles(index) => {
                let corners = self.triangles[*index as usize].get(piece.lane);
                corners.map(|corner| (point - corner).dot(direction)).into_iter().fold(f32::MAX, f32::min)
            }
        }
    }

    /// For a solid primitive, both ways along each of its axes. The normals of its flat faces are among those.
    pub(crate) fn axes(&self, piece: PieceId) -> impl Iterator<Item = Vec3> {
        let turn = match &self.leaves[piece.leaf as usize].1 {
            Leaf::Primitive(primitive) if self.front(piece).is_none() => Some(primitive.turn),
            _ => None,
        };
        turn.into_iter().flat_map(|turn| [turn.x_axis, turn.y_axis, turn.z_axis]).flat_map(|axis| [axis, -axis])
    }

    /// For a piece with no thickness, the normal of the side that a point right on it counts as being on.
    pub(crate) fn front(&self, piece: PieceId) -> Option<Vec3> {
        match &self.leaves[piece.leaf as usize].1 {
            Leaf::Primitive(primitive) => match primitive.form {
                Form::Block { half, rounding: 0.0 } if half.min_element() == 0.0 => {
                    Some(primitive.turn.col(half.min_position()))
                }
                _ => None,
            },
            Leaf::Triangles(index) => mesh::normal(self.triangles[*index as usize].get(piece.lane)),
        }
    }
}
