//! The numerics behind [Jostle](https://docs.rs/jostle): particles, colliders, bodies and springs, on packed arrays.
//!
//! Games depend on `jostle`, which checks their numbers and drives a [`Solver`] from `bevy_ecs`. This crate knows
//! nothing of entities, and its interface may change in any release.

mod advance;
mod arrays;
mod attachments;
mod bend;
mod bodies;
mod broad_phase;
mod buffer;
mod clock;
mod colliders;
mod contact;
#[cfg(feature = "save")]
mod damage;
mod editing;
mod field;
mod handle;
mod index;
mod integrate;
pub mod limits;
mod loners;
mod narrow_phase;
mod particle;
mod report;
#[cfg(feature = "save")]
mod saved;
mod shape;
mod simd;
mod sleep;
mod solver;
mod springs;
mod store;
mod sway;
#[cfg(test)]
mod tests;
mod tiles;
mod union;
mod walls;
mod watch;
mod workers;

pub use attachments::{Child, Parent};
pub use bend::{Bendable, BoundVertex, Ring};
pub use bodies::{Dynamics, Wrench};
pub use clock::Step;
pub use colliders::{Atlas, CastHit, Collider, ColliderId, Finish, Gait, Ground, SphereCast, turned};
pub use field::{Field, Law};
pub use handle::ParticleMut;
pub use particle::{Filter, Key, Particle, Surface};
pub use report::{Contact, Party};
pub use shape::{Fill, Geometry, Shape, ShapeError};
pub use solver::{Counts, Solver};
pub use springs::{End, Link, Membrane, TieId};
pub use sway::{Chain, Rest, Swing, Temper};
pub use walls::Enclosure;
pub use workers::{Split, Team, Workers};
#[cfg(feature = "save")]
pub use {
    damage::{Damage, ensure},
    saved::SavedSolver,
};
