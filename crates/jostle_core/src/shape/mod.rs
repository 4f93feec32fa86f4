//! The shapes of colliders: what a game describes, and the [`Geometry`] that is made of it.

mod aabb;
mod cast;
mod convex;
mod faces;
mod geometry;
mod hull;
mod mesh;
mod outline;
mod parts;
mod piece;
mod polyhedron;
mod primitive;
mod quickhull;
mod tree;
mod triangles;

pub(crate) use aabb::Aabb;
pub(crate) use cast::Sought;
pub use geometry::Geometry;
pub(crate) use geometry::{Leaf, Nearest};
pub(crate) use piece::PieceId;
pub(crate) use polyhedron::Polyhedron;
pub(crate) use tree::Tree;

use crate::limits::{MAX_EXTENT, MAX_NESTING, MAX_PIECES, MIN_RADIUS};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// What a collider is made of. Lengths are full ones, in metres, and round shapes stand along Y.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Shape {
    /// Everything behind the plane through the origin that faces `normal`.
    HalfSpace { normal: Vec3 },
    /// A ball.
    Sphere { radius: f32 },
    /// A box.
    Cuboid { size: Vec3 },
    /// A cylinder of `length` between two half spheres.
    Capsule { radius: f32, length: f32 },
    /// A cylinder with flat ends.
    Cylinder { radius: f32, height: f32 },
    /// A cone with its tip up, and its origin halfway up.
    Cone { radius: f32, height: f32 },
    /// Triangles, each anticlockwise as seen from outside, and what lies within them.
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, fill: Fill },
    /// Other shapes, each with its position and rotation.
    Compound(#[cfg_attr(feature = "serde", serde(deserialize_with = "nested"))] Vec<(Vec3, Quat, Arc<Shape>)>),
}

/// Reads the parts of a compound, unless it lies too deep in others: a few kilobytes of those would overflow the stack.
#[cfg(feature = "serde")]
fn nested<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    thread_local!(static DEPTH: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    if DEPTH.get() == MAX_NESTING {
        return Err(serde::de::Error::custom(ShapeError::TooLarge));
    }
    DEPTH.set(DEPTH.get() + 1);
    let parts = T::deserialize(deserializer);
    DEPTH.set(DEPTH.get() - 1);
    parts
}

/// What lies within a mesh's triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Fill {
    /// Nothing: they are sheets that stop things from either side.
    Hollow,
    /// A solid of any form.
    Solid,
    /// A convex solid.
    Convex,
}

/// Why a shape cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its fields")]
pub enum ShapeError {
    #[error("a {shape}'s {what} must be from {MIN_RADIUS:e} to {MAX_EXTENT:e} m, and it is {value:?}")]
    Size { shape: &'static str, what: &'static str, value: f32 },
    #[error("a half-space's normal must be finite and not zero, and it is {0}")]
    Normal(Vec3),
    #[error("point {index} must be finite and within {MAX_EXTENT:e} m of the origin, and it is {point}")]
    Point { index: usize, point: Vec3 },
    #[error("triangle {triangle} uses vertex {vertex}, and there are only {count} vertices")]
    Index { triangle: usize, vertex: u32, count: usize },
    #[error("a {0} is empty: it has nothing of any size")]
    Empty(&'static str),
    #[error("a convex hull needs a volume, and its {0} points lie on one plane or one line")]
    Flat(usize),
    #[error("a solid mesh must be closed and wound one way, and it is open along the edge from {0} to {1}")]
    Open(Vec3, Vec3),
    #[error("a heightfield needs at least 2 rows of the same length, at least 2; row {row} has {len} heights")]
    Rows { row: usize, len: usize },
    #[error("part {0} of a compound must have a finite position, and a finite rotation that is not zero")]
    Placement(usize),
    #[error("a scale must be finite and not zero on any axis, and it is {0}")]
    Scale(Vec3),
    #[error("a shape may have at most {MAX_PIECES} parts and triangles, in compounds at most {MAX_NESTING} deep")]
    TooLarge,
}

impl Shape {
    /// Other shapes, each with its position and rotation.
    pub fn compound(parts: Vec<(Vec3, Quat, Arc<Self>)>) -> Result<Self, ShapeError> {
        let shape = Self::Compound(parts);
        shape.check().map(|()| shape)
    }

    /// Says what is wrong with its numbers, if anything.
    pub fn check(&self) -> Result<(), ShapeError> {
        self.check_within(MAX_NESTING, &mut { MAX_PIECES })
    }

    fn check_within(&self, depth: usize, pieces: &mut usize) -> Result<(), ShapeError> {
        let count = if let Self::Mesh { triangles, .. } = self { triangles.len() } else { 1 };
        *pieces = pieces.checked_sub(count).ok_or(ShapeError::TooLarge)?;
        match *self {
            Self::HalfSpace { normal } => normal.try_normalize().map(drop).ok_or(ShapeError::Normal(normal)),
            Self::Sphere { radius } => length("sphere", "radius", radius),
            // One side of zero makes a sheet.
            Self::Cuboid { size } => {
                let sheet = size.to_array().iter().position(|&side| side == 0.0);
                (0..3).filter(|&axis| Some(axis) != sheet).try_for_each(|axis| length("cuboid", "side", size[axis]))
            }
            Self::Capsule { radius, length: 0.0 } => length("capsule", "radius", radius),
            Self::Capsule { radius, length: along } => {
                length("capsule", "radius", radius).and(length("capsule", "length", along))
            }
            Self::Cylinder { radius, height } => {
                length("cylinder", "radius", radius).and(length("cylinder", "height", height))
            }
            Self::Cone { radius, height } => length("cone", "radius", radius).and(length("cone", "height", height)),
            Self::Mesh { ref vertices, ref triangles, .. } => mesh::check(vertices, triangles),
            Self::Compound(ref parts) if parts.is_empty() => Err(ShapeError::Empty("compound")),
            Self::Compound(ref parts) => parts.iter().enumerate().try_for_each(|(nth, (position, rotation, shape))| {
                if !is_near(*position) || !rotation.as_dquat().length().is_normal() {
                    return Err(ShapeError::Placement(nth));
                }
                shape.check_within(depth.checked_sub(1).ok_or(ShapeError::TooLarge)?, pieces)
            }),
        }
    }
}

fn length(shape: &'static str, what: &'static str, value: f32) -> Result<(), ShapeError> {
    if (MIN_RADIUS..=MAX_EXTENT).contains(&value) { Ok(()) } else { Err(ShapeError::Size { shape, what, value }) }
}

fn is_near(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_EXTENT)).all()
}

fn check_points(points: &[Vec3]) -> Result<(), ShapeError> {
    match points.iter().position(|&point| !is_near(point)) {
        _ if points.len() > 3 * MAX_PIECES => Err(ShapeError::TooLarge),
        Some(index) => Err(ShapeError::Point { index, point: points[index] }),
        None => Ok(()),
    }
}
