//! What spin adds to the contact law.
//!
//! Spin is kept as the velocity of the rim: the angular velocity times the radius. Torques are kept likewise, so all
//! of it is in the units of a velocity, and no inertia is ever formed.

use crate::simd::*;

/// How much more an impulse at the rim of a solid sphere changes the rim's speed than the centre's: `m·r²/I`.
pub(crate) const AGILITY: f32 = 2.5;

/// The spin of the two sides of eight contacts, as friction feels it.
#[derive(Clone, Copy)]
pub(crate) struct Grip<S: Simd> {
    /// The sum of the two rims' velocities.
    pub rim: Wide3<S>,
    /// The share of a change in sliding that comes from moving and not from turning: 2/7 for two spheres.
    pub share: Wide<S>,
}

impl<S: Simd> Grip<S> {
    /// For particles with this rim and agility, if they spin, on faces that yield as [`Face`](super::face::Face) says.
    #[inline(always)]
    pub fn yielding(spin: Option<(Wide3<S>, Wide<S>)>, [along, across]: [Wide<S>; 2]) -> Self {
        let (rim, agility) = spin.unwrap_or((Wide3::zero(along.simd), splat(along.simd, 0.0)));
        Self { rim, share: (along + 1.0) / (agility + across + 1.0) }
    }
}

/// The change of the relative `velocity` that would stop all sliding, negated. Its part along `normal` means nothing.
#[inline(always)]
pub(crate) fn sliding<S: Simd>(grip: Option<Grip<S>>, velocity: Wide3<S>, normal: Wide3<S>) -> Wide3<S> {
    match grip {
        Some(Grip { rim, share }) => (velocity - rim.cross(normal)) * share,
        None => velocity,
    }
}

/// The torque that resists rolling and twisting at the rate `rolling`, which a unit of it changes by `agility`.
#[inline(always)]
pub(crate) fn resistance<S: Simd>(held: Wide3<S>, rolling: Wide3<S>, agility: Wide<S>, limit: Wide<S>) -> Wide3<S> {
    let turns = agility.simd_gt(1e-6);
    (held - rolling * only(turns, 1.0 / agility)).clamp_length(only(turns, limit))
}
