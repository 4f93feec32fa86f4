//! Bends part of a mesh with a chain.

use crate::limits::MAX_SWAY_POINTS;
use crate::prelude::*;
use arrayvec::ArrayVec;
use glam::Mat3;
use jostle_core::{Bendable, BoundVertex, Ring};

/// Vertices that are outside by this share of the cage's size still count as inside, as rounding can put them there.
const ROUNDING: f32 = 1e-4;

/// A square tube around a [`Sway`] at rest, in the space of a mesh. The vertices within it can be [bound](Self::bind)
/// to it, and then bend as the chain does.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # fn main() -> Result<(), CageError> {
/// let (sway, mut vertices) = (Sway { velocity: Vec3::X, ..Sway::Y }, [Vec3::ZERO, Vec3::Y, Vec3::X * 5.0]);
/// let binding = Cage::around(&sway, 0.4).bind(&vertices, &[])?;
///
/// let mut world = World::new();
/// let stalk = world.spawn(sway).id();
/// jostle::step(&mut world, 1.0 / 60.0);
/// binding.deform(world.get::<SwayChain>(stalk).unwrap(), &mut vertices, &mut [])?;
/// assert!(vertices[1].x > 0.01 && vertices[2] == Vec3::X * 5.0);
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cage {
    /// From its root to its tip, along the axes of the sway's entity, in metres.
    pub tip: Vec3,
    /// The full length of each side of the square, in metres.
    pub width: f32,
    /// The share of the way from its walls to its axis over which its hold fades in. Default 0. Raise it where the
    /// mesh goes on through a wall, or that would tear there.
    pub feather: f32,
    /// Where the sway's entity is in the mesh's space.
    pub root: Vec3,
    /// How that entity is turned in the mesh's space.
    pub rotation: Quat,
}

/// Why a mesh cannot be bound to a [`Cage`], or bent by it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CageError {
    /// Its numbers make no sense.
    #[error("a cage needs a finite length and width above zero, a feather from 0 to 1 and a rotation: {0:?}")]
    Unsound(Cage),
    /// No vertex is within it.
    #[error("this cage encloses none of the {1} vertices: {0:?}")]
    Empty(Cage, usize),
    /// A slice is not as long as the mesh.
    #[error("a mesh of {vertices} vertices was given {given} {what}")]
    Count {
        /// The number that it was bound with.
        vertices: usize,
        /// The length of the slice.
        given: usize,
        /// What that holds.
        what: &'static str,
    },
}

/// The vertices of a mesh that are within a [`Cage`], as they were at rest. It holds nothing of any chain, so one
/// serves any number of instances.
#[derive(Clone, Debug)]
pub struct CageBinding {
    /// From root to tip, in the mesh's space.
    tip: Vec3,
    turn: Mat3,
    count: usize,
    indices: Vec<u32>,
    vertices: Bendable,
    has_normals: bool,
}

impl Cage {
    /// The tube around a sway whose entity is at the mesh's origin, `width` metres on each side.
    pub const fn around(sway: &Sway, width: f32) -> Self {
        Self { tip: sway.tip, width, feather: 0.0, root: Vec3::ZERO, rotation: Quat::IDENTITY }
    }

    /// For a sway whose entity is elsewhere in the mesh's space.
    pub const fn at(self, root: Vec3, rotation: Quat) -> Self {
        Self { root, rotation, ..self }
    }

    /// Sets its [`feather`](Self::feather).
    pub const fn feathered(self, feather: f32) -> Self {
        Self { feather, ..self }
    }

    /// Binds the vertices of a mesh at rest that are within it. `normals` may be empty.
    pub fn bind(&self, positions: &[Vec3], normals: &[Vec3]) -> Result<CageBinding, CageError> {
        let sizes = [self.tip.length_squared(), self.width, self.rotation.length_squared()];
        if !sizes.iter().all(|size| size.is_normal() && *size > 0.0) || !(0.0..=1.0).contains(&self.feather) {
            return Err(CageError::Unsound(*self));
        }
        if !normals.is_empty() {
            fits(positions.len(), normals, "normals")?;
        }
        let turn = Mat3::from_quat(self.rotation.normalize());
        let (tip, (across, over)) = (turn * self.tip, self.tip.normalize().any_orthonormal_pair());
        let bind = |(&position, index): (&Vec3, u32)| {
            let along = (position - self.root).dot(tip) / tip.length_squared();
            let aside = position - self.root - tip * along;
            let depths = [across, over].map(|side| 1.0 - aside.dot(turn * side).abs() / (0.5 * self.width));
            let fade = |depth: f32| if depth < self.feather { smooth(depth.max(0.0) / self.feather) } else { 1.0 };
            let hold = if self.feather > 0.0 { fade(depths[0]) * fade(depths[1]) } else { 1.0 };
            let normal = normals.get(index as usize).copied().unwrap_or_default();
            let is_inside = [along, 1.0 - along, depths[0], depths[1]].iter().all(|&depth| depth >= -ROUNDING);
            is_inside.then_some(BoundVertex { index, along: along.clamp(0.0, 1.0), hold, position, normal, aside })
        };
        let vertices: Vec<_> = positions.iter().zip(0..).filter_map(bind).collect();
        if vertices.is_empty() {
            return Err(CageError::Empty(*self, positions.len()));
        }
        let (indices, vertices) = (vertices.iter().map(|vertex| vertex.index).collect(), Bendable::new(vertices));
        Ok(CageBinding { tip, turn, count: positions.len(), indices, vertices, has_normals: !normals.is_empty() })
    }
}

fn smooth(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

fn fits(vertices: usize, slice: &[Vec3], what: &'static str) -> Result<(), CageError> {
    if slice.len() == vertices { Ok(()) } else { Err(CageError::Count { vertices, given: slice.len(), what }) }
}

impl CageBinding {
    /// The indices of the vertices that it moves.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> {
        self.indices.iter().map(|&index| index as usize)
    }

    /// Overwrites its own vertices with where a chain bends them to, in the mesh's space, and touches no others. It
    /// leaves `normals` alone if that is empty, or if none were bound.
    pub fn deform(&self, chain: &SwayChain, positions: &mut [Vec3], normals: &mut [Vec3]) -> Result<(), CageError> {
        let turns_normals = self.has_normals && !normals.is_empty();
        fits(self.count, positions, "positions")?;
        if turns_normals {
            fits(self.count, normals, "normals")?;
        }
        self.vertices.bend(&self.rings(chain), positions, if turns_normals { normals } else { &mut [] });
        Ok(())
    }

    /// The ring of the root and of each point, with one more beyond each end that makes the spline reach it.
    fn rings(&self, chain: &SwayChain) -> ArrayVec<Ring, { MAX_SWAY_POINTS as usize + 3 }> {
        let to_mesh = Some(self.turn * chain.axes.inverse()).filter(Mat3::is_finite).unwrap_or(Mat3::ZERO);
        let mut offsets = ArrayVec::<_, { MAX_SWAY_POINTS as usize + 1 }>::from_iter([Vec3::ZERO]);
        offsets.extend(chain.offsets().take(MAX_SWAY_POINTS as usize).map(|offset| to_mesh * offset));
        offsets.extend((offsets.len() == 1).then_some(Vec3::ZERO));
        let (last, axis) = (offsets.len() - 1, self.tip.normalize());
        let mut rings = ArrayVec::from_iter([[Vec3::ZERO; 4]; 2]);
        for nth in 1..=last {
            let next = (nth + 1).min(last);
            let heading = (self.tip * ((next + 1 - nth) as f32 / last as f32) + offsets[next] - offsets[nth - 1])
                .normalize_or(axis);
            // The least turn from the axis to the heading, by Rodrigues' formula.
            let (sine, cosine) = (axis.cross(heading), axis.dot(heading).max(-0.999));
            let [x, y, z] = Vec3::AXES.map(|it| sine.cross(it) + sine.cross(sine.cross(it)) / (1.0 + cosine));
            rings.push([offsets[nth], x, y, z]);
        }
        let beyond = |end: Ring, within: Ring| [0, 1, 2, 3].map(|k| end[k] * 2.0 - within[k]);
        rings[0] = beyond(rings[1], rings[2]);
        rings.push(beyond(rings[last + 1], rings[last]));
        rings
    }
}
