//! Springs and membranes, as the solver's caller sees them.

use crate::{ColliderId, Key};
use glam::Vec3;

/// The caller's name for a [`Link`] or a [`Membrane`]. Those that touch are solved in the order of their names.
pub type TieId = u64;

/// What one end of a [`Link`] is on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum End {
    /// A particle's centre.
    Particle(Key),
    /// A point in a collider's frame.
    Collider(ColliderId, Vec3),
    /// A point in the world.
    Point(Vec3),
}

/// A spring, a rod or a rope. Its ends must be in the solver, and must not be on one thing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Link {
    /// What it joins.
    pub ends: [End; 2],
    /// At rest, in metres.
    pub length: f32,
    /// In N/m. Infinite for a rod.
    pub stiffness: f32,
    /// In N·s/m.
    pub damping: f32,
    /// The force at which it breaks, in newtons, which may be infinite.
    pub strength: f32,
    /// Whether it only pulls.
    pub slack: bool,
    /// Whether the things at its ends still collide with each other.
    pub collide: bool,
}

/// Triangles between particles, which catch the air and may hold a volume.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Membrane {
    /// All different, and all in the solver.
    pub particles: Vec<Key>,
    /// Indices into those, anticlockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// What it encloses in m³, or in a planar world what it covers in m².
    pub volume: Option<f32>,
    /// The force on each m² that meets the air head on at 1 m/s, in newtons.
    pub drag: f32,
}

impl End {
    /// Whether the two are on the same thing, wherever on it.
    pub(super) fn is_on_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Collider(own, _), Self::Collider(other, _)) => own == other,
            (Self::Point(_), Self::Point(_)) => true,
            _ => self == other,
        }
    }
}

/// What a link carries from one substep to the next, in newtons.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Load {
    pub tension: f32,
    /// The part of that which is not damping.
    pub elastic: f32,
}

/// Where a link is solved.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Place {
    pub net: u32,
    pub batch: u32,
    pub lane: u8,
    /// The least damping. A soft link that goes slack or meets a stiff one is jolted, and would gain energy at random.
    /// So it gets the damping of a stiff one, times how near it is to being that.
    pub hush: f32,
}

/// A link in the solver.
#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Slot {
    pub link: Link,
    /// While it has a place, that holds its load.
    pub place: Option<Place>,
    pub load: Load,
}
