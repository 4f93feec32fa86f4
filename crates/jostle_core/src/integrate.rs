//! The `Integrate` stage: accelerations and damping change velocities.

use crate::Filter;
use crate::arrays::{Arrays, Badge, Window};
use crate::clock::Clock;
use crate::field::{Field, Subjects};
use crate::simd::*;
use glam::Vec3;

/// Speeds far below this, in m/s, are rounded to zero, so that damping never leaves slow denormal numbers behind.
const VANISHING_SPEED: f32 = 1e-18;

/// What changes eight particles' velocities in a substep.
#[derive(Clone, Copy)]
pub(crate) struct Drive<S: Simd> {
    pub acceleration: Wide3<S>,
    pub damping: Wide<S>,
    /// The time for which the acceleration counts: `(1 − exp(−damping·h)) / damping`.
    gain: Wide<S>,
}

impl<S: Simd> Drive<S> {
    /// From a row of [`Arrays::drive`](crate::arrays::Arrays::drive), for a substep of length `h`.
    #[inline(always)]
    pub fn new((acceleration, damping): (Wide3<S>, Wide<S>), h: f32) -> Self {
        if damping.simd_eq(0.0).all_true() {
            return Self { acceleration, damping, gain: splat(damping.simd, h) };
        }
        // With exp(−x) as one over the cubic that starts the series of exp(x), the decay stays between 0 and 1 for
        // any damping, and its error is x⁴/24.
        let x = min(damping * h, splat(damping.simd, 1e9));
        let series = (x * (1.0 / 6.0) + 0.5) * x + 1.0;
        Self {
            acceleration,
            damping: min(damping, splat(damping.simd, 1e9 / h)),
            gain: series / (series * x + 1.0) * h,
        }
    }

    /// The velocity one substep later, in the absence of contacts. It solves `v' = a − damping·v`.
    #[inline(always)]
    pub fn apply(&self, velocity: Wide3<S>) -> Wide3<S> {
        let flush = Wide3::splat(self.gain.simd, Vec3::splat(VANISHING_SPEED));
        velocity + (self.acceleration - velocity * self.damping) * self.gain + flush - flush
    }

    /// A spin one substep later.
    #[inline(always)]
    pub fn damp(&self, rim: Wide3<S>) -> Wide3<S> {
        Self { acceleration: Wide3::zero(self.gain.simd), ..*self }.apply(rim)
    }
}

/// What a row of `drive` makes of one particle's velocity in a substep of length `h`.
pub(crate) fn accelerate_one(velocity: Vec3, drive: Row, h: f32) -> Vec3 {
    kernel!(fearless_simd::Level::baseline(), simd => {
        Drive::new((Wide3::splat(simd, drive.xyz()), splat(simd, drive.w())), h).apply(Wide3::splat(simd, velocity)).lane(0)
    })
}

/// One particle's row of `drive`, with the fields added.
pub(crate) fn drive_of_one(particles: &Arrays, index: usize, fields: &[Field]) -> Row {
    let sphere = (particles.position(index), particles.offset[index].w(), particles.motion[index].w());
    felt(fields, sphere, &particles.badges[index..], particles.drive[index])
}

fn felt(fields: &[Field], (centre, radius, lightness): (Vec3, f32, f32), badges: &[Badge], drive: Row) -> Row {
    kernel!(fearless_simd::Level::baseline(), simd => {
        let (radius, lightness) = (splat(simd, radius), splat(simd, lightness));
        let subjects = Subjects { position: Wide3::splat(simd, centre), radius, lightness, badges };
        let (acceleration, damping) = subjects.feel(fields, (Wide3::splat(simd, drive.xyz()), splat(simd, drive.w())));
        Row::new(acceleration.lane(0), damping[0])
    })
}

/// The acceleration and damping that fields give a body, as they would a sphere of this centre, radius and lightness.
pub(crate) fn drive_of_body(fields: &[Field], sphere: (Vec3, f32, f32), filter: Filter) -> Row {
    felt(fields, sphere, &[Badge { filter, ..Badge::default() }], Row::default())
}

/// Adds the fields to each particle's drive.
#[inline(always)]
pub(crate) fn feel<S: Simd>(simd: S, particles: Window, fields: &[Field]) {
    for first in particles.blocks() {
        let (offset, radius) = load(simd, particles.offset, first);
        let position = load(simd, particles.anchor, first).0 + offset;
        let lightness = load(simd, particles.motion, first).1;
        let subjects = Subjects { position, radius, lightness, badges: &particles.badges[first..] };
        let (acceleration, damping) = subjects.feel(fields, load(simd, particles.drive, first));
        store(particles.drive, first, acceleration, damping);
    }
}

/// Accelerates each particle, and applies again what its lasting contacts gave it in the last substep.
#[inline(always)]
pub(crate) fn integrate<S: Simd>(simd: S, particles: Window, clock: Clock) {
    for first in particles.blocks() {
        let (velocity, lightness) = load(simd, particles.motion, first);
        let (unaided, odometer) = load(simd, particles.unaided, first);
        let drive = Drive::new(load(simd, particles.drive, first), clock.h);
        let next = drive.apply(velocity);
        store(particles.unaided, first, next, odometer);
        store(particles.motion, first, next + (velocity - unaided), lightness);
        if !particles.spin.is_empty() {
            let ((rim, agility), (unaided, resistance)) =
                (load(simd, particles.spin, first), load(simd, particles.spin_unaided, first));
            let next = drive.damp(rim);
            store(particles.spin_unaided, first, next, resistance);
            store(particles.spin, first, next + (rim - unaided), agility);
        }
    }
}
