#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod bounds;
mod emitter;
mod engine;
mod fault;
mod lifetime;
pub mod limits;
mod particle;
mod random;
mod schedule;
mod serial;
mod stats;
mod step;
mod substep;
mod surface;
mod threads;

pub use prelude::*;
pub use step::{init, step};
pub use {bevy_ecs, glam};

/// Everything that a game uses, with glam's `Vec3` and `Quat`.
pub mod prelude {
    pub use crate::bounds::Bounds;
    pub use crate::emitter::Emitter;
    pub use crate::lifetime::Lifetime;
    pub use crate::particle::{
        Acceleration, Damping, Gravity, GravityScale, Mass, Particle, Pinned, Position, Radius, Velocity,
    };
    pub use crate::schedule::{StepSchedule, StepSystems, SubstepSchedule, SubstepSystems};
    pub use crate::serial::Serial;
    pub use crate::stats::{StageTimes, StepStats};
    pub use crate::step::{Refusal, StepTime, Substeps};
    pub use crate::substep::{ParticleMut, SubstepParticles};
    pub use crate::surface::{Friction, Restitution};
    pub use crate::threads::Threads;
    pub use glam::{Quat, Vec3};
}
