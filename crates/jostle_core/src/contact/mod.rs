//! The contact law, shared by pairs of particles, walls, colliders and the sweep.
//!
//! A contact is handled in one of three ways:
//!
//! - [`support`]: a lasting push, remembered from substep to substep. It carries piles.
//! - [`impact`]: a bounce, applied once at the moment of touch.
//! - [`support::excess_overlap`]: overlap that no load explains is removed by moving, which leaves no speed behind.
//!
//! An impulse is kept as the change that it makes to the pair's relative velocity. That frees it of the masses, so
//! its square fits an `f32` at any scale.

mod barrier;
pub(crate) mod face;
pub(crate) mod impact;
pub(crate) mod spin;
pub(crate) mod support;

pub(crate) use barrier::Barrier;

use crate::Surface;
use crate::simd::*;
use glam::Vec3;

/// Eight contacts as they stand at the start of a substep. Vectors are those of the second side less the first.
#[derive(Clone, Copy)]
pub(crate) struct Touch<S: Simd> {
    /// From the first side to the second.
    pub normal: Wide3<S>,
    /// The distance between the surfaces: negative when they overlap.
    pub gap: Wide<S>,
    pub velocity: Wide3<S>,
    /// See [`spin::sliding`].
    pub sliding: Wide3<S>,
    /// The smaller radius, from which tolerances follow.
    pub size: Wide<S>,
    /// The impulse that the warm start has already applied.
    pub held: Wide3<S>,
    /// The part of `held` along the normal.
    pub load: Wide<S>,
    /// The part of `velocity` along the normal: negative when approaching.
    pub parting: Wide<S>,
}

impl<S: Simd> Touch<S> {
    #[inline(always)]
    pub fn new(normal: Wide3<S>, gap: Wide<S>, velocity: Wide3<S>, size: Wide<S>, held: Wide3<S>) -> Self {
        Self {
            normal,
            gap,
            velocity,
            sliding: velocity,
            size,
            held,
            load: held.dot(normal),
            parting: velocity.dot(normal),
        }
    }

    /// The same contacts, with their sides' spin.
    #[inline(always)]
    pub fn with(self, grip: Option<spin::Grip<S>>) -> Self {
        Self { sliding: spin::sliding(grip, self.velocity, self.normal), ..self }
    }

    /// Where the gap would be closed by the end of a substep of length `h`.
    #[inline(always)]
    pub fn closes(&self, h: f32) -> Mask<S> {
        (self.gap + self.parting * h).simd_lt(0.0)
    }
}

/// The combined surfaces of eight contacts.
#[derive(Clone, Copy)]
pub(crate) struct Blend<S: Simd> {
    pub friction: Wide<S>,
    pub restitution: Wide<S>,
    /// The larger of the two sides' accelerations, in m/s².
    pub pull: Wide<S>,
    /// The smaller radius.
    pub size: Wide<S>,
}

impl<S: Simd> Blend<S> {
    /// Combines two rows of [`Arrays::surface`](crate::arrays::Arrays::surface).
    #[inline(always)]
    pub fn of((a, radius_a): (Wide3<S>, Wide<S>), (b, radius_b): (Wide3<S>, Wide<S>)) -> Self {
        Self { friction: a.x * b.x, restitution: max(a.y, b.y), pull: max(a.z, b.z), size: min(radius_a, radius_b) }
    }

    /// Combines the surface of a wall or a collider with such a row.
    #[inline(always)]
    pub fn with(surface: Surface, row: (Wide3<S>, Wide<S>)) -> Self {
        Self::of(row, (Wide3::splat(row.1.simd, Vec3::new(surface.friction.sqrt(), surface.restitution, 0.0)), row.1))
    }
}
