#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod body;
#[cfg(feature = "plugin")]
mod bones;
mod bounds;
mod character;
mod collider;
mod contact;
mod disabling;
mod emitter;
mod fault;
mod force;
#[cfg(feature = "gizmos")]
mod gizmos;
mod layers;
mod lifetime;
pub mod limits;
#[cfg(feature = "mesh")]
mod mesh;
mod messages;
mod moves;
mod packed;
mod particle;
#[cfg(feature = "plugin")]
mod plugin;
mod random;
#[cfg(feature = "reflect")]
mod reflect;
mod schedule;
mod sensor;
mod serial;
mod settings;
mod snapshot;
#[cfg(feature = "queries")]
mod spatial;
mod spring;
mod state;
mod stats;
mod step;
mod substep;
mod surface;
mod sway;
mod threads;

pub use prelude::*;
pub use step::{init, step};
pub use {bevy_ecs, glam};

/// Everything that a game uses, with glam's `Vec3` and `Quat`.
pub mod prelude {
    pub use crate::body::{AngularDamping, BodyForces, CenterOfMass, Inertia, LockedAxes, RigidBody};
    #[cfg(feature = "plugin")]
    pub use crate::bones::{Jiggle, JointLimit, Reach};
    pub use crate::bounds::Bounds;
    pub use crate::character::{Character, Footing};
    pub use crate::collider::{Collider, ColliderScale, ColliderShape, MeshFill, ShapeError, SurfaceVelocity};
    pub use crate::contact::{ContactEnded, ContactStarted, ReportContacts, Touching};
    pub use crate::emitter::{Effect, EmittedBy, Emitter, EmitterShape, Timing};
    pub use crate::force::{Falloff, Force, ForceKind, Region};
    #[cfg(feature = "gizmos")]
    pub use crate::gizmos::{JostleGizmos, JostleGizmosPlugin};
    pub use crate::layers::Layers;
    pub use crate::lifetime::{Lifetime, LifetimeEnded};
    #[cfg(feature = "mesh")]
    pub use crate::mesh::MeshError;
    pub use crate::packed::PackedParticles;
    pub use crate::particle::{
        Acceleration, AngularVelocity, Damping, GravityScale, Mass, Particle, Pinned, Position, Radius, Rotation,
        Velocity,
    };
    #[cfg(feature = "plugin")]
    pub use crate::plugin::{JostlePlugin, JostleSystems};
    pub use crate::schedule::{StepSchedule, StepSystems, SubstepSchedule, SubstepSystems};
    pub use crate::sensor::{Drain, Sensor};
    pub use crate::serial::Serial;
    pub use crate::settings::{AllowSleep, Gravity, Planar, Substeps};
    pub use crate::snapshot::{RestoreError, SaveId, Snapshot};
    #[cfg(feature = "queries")]
    pub use crate::spatial::{Neighbor, RayHit, SpatialIndex, SpatialQuery};
    pub use crate::spring::{Membrane, SoftBody, SoftBodyError, SoftParts, Spring, SpringBroke, SpringEnd, Tension};
    pub use crate::state::SimulationState;
    pub use crate::stats::{StageTimes, StepStats};
    pub use crate::step::{Refusal, StepTime};
    pub use crate::substep::{ParticleMut, SubstepParticles};
    pub use crate::surface::{Friction, Restitution, RollingResistance};
    pub use crate::sway::{Cage, CageBinding, CageError, Sway, SwayChain, SwaySystems};
    pub use crate::threads::Threads;
    #[cfg(feature = "serde")]
    pub use crate::{emitter::EffectError, snapshot::SnapshotError};
    pub use glam::{Quat, Vec3};
}
