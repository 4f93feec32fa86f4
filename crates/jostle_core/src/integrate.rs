//! The `Integrate` stage: accelerations and damping change velocities.

use crate::arrays::Window;
use crate::simd::*;
use glam::Vec3;

/// Speeds far below this, in m/s, are rounded to zero, so that damping never leaves slow denormal numbers behind.
const VANISHING_SPEED: f32 = 1e-18;

/// The time for which an acceleration counts in a substep of length `h`: `(1 − exp(−damping·h)) / damping`.
///
/// With it, `v + (a − damping·v)·gain` solves `v' = a − damping·v` exactly.
pub(crate) fn gain(damping: f32, h: f32) -> f32 {
    let decay = damping * h;
    if decay < f32::EPSILON { h } else { -libm::expm1f(-decay) / damping }
}

/// The velocity one substep later, in the absence of contacts.
#[inline(always)]
pub(crate) fn accelerate<S: Simd>(velocity: Wide3<S>, drive: (Wide3<S>, Wide<S>), gain: Wide<S>) -> Wide3<S> {
    let (acceleration, damping) = drive;
    let flush = Wide3::splat(gain.simd, Vec3::splat(VANISHING_SPEED));
    velocity + (acceleration - velocity * damping) * gain + flush - flush
}

/// Accelerates each particle, and applies again what its lasting contacts gave it in the last substep.
#[inline(always)]
pub(crate) fn integrate<S: Simd>(simd: S, particles: Window) {
    for first in particles.blocks() {
        let (velocity, inverse_mass) = load(simd, particles.motion, first);
        let (unaided, gain) = load(simd, particles.unaided, first);
        let next = accelerate(velocity, load(simd, particles.drive, first), gain);
        store(particles.unaided, first, next, gain);
        store(particles.motion, first, next + (velocity - unaided), inverse_mass);
    }
}
