//! The largest and smallest numbers that the solver takes.
//!
//! They lie far beyond what games bring, and keep the squares that the kernels form inside the range of `f32`.

/// The furthest that a coordinate may be from the origin, in metres.
pub const MAX_POSITION: f32 = 1e12;
/// The largest component of a velocity, in m/s.
pub const MAX_SPEED: f32 = 1e9;
/// The largest component of an acceleration, in m/s².
pub const MAX_ACCELERATION: f32 = 1e12;
/// The largest radius, in metres.
pub const MAX_RADIUS: f32 = 1e8;
/// The smallest radius other than zero, in metres.
pub const MIN_RADIUS: f32 = 1e-9;
/// The largest mass, in kilograms.
pub const MAX_MASS: f32 = 1e30;
/// The smallest mass, in kilograms.
pub const MIN_MASS: f32 = 1e-30;
/// The largest damping, per second, and the largest friction coefficient.
pub const MAX_COEFFICIENT: f32 = 1e12;
/// The longest step, in seconds.
pub const MAX_STEP: f32 = 10.0;
/// The shortest step other than zero, in seconds.
pub const MIN_STEP: f32 = 1e-9;
/// The most substeps in a step.
pub const MAX_SUBSTEPS: u32 = 1024;
/// The most particles in a world.
pub const MAX_PARTICLES: usize = 1 << 24;
/// The largest length in a collider's shape, in metres.
pub const MAX_EXTENT: f32 = 1e8;
/// The most triangles and parts in one collider.
pub const MAX_PIECES: usize = 1 << 25;
/// The deepest that compounds may lie within each other.
pub const MAX_NESTING: usize = 32;
/// The largest component of an angular velocity, in rad/s.
pub const MAX_SPIN: f32 = 1e6;
/// The force at which any spring breaks, in newtons.
pub const MAX_TENSION: f32 = 1e30;

/// A velocity that is cut to a speed, or zero if it is not finite.
pub(crate) fn restrained(velocity: glam::Vec3, fastest: f32) -> glam::Vec3 {
    if velocity.is_finite() { velocity.as_dvec3().clamp_length_max(fastest.into()).as_vec3() } else { glam::Vec3::ZERO }
}
