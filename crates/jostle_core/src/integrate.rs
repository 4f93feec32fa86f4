//! The `Integrate` stage: accelerations and damping change velocities.

use crate::arrays::{Arrays, Badge, Window};
use crate::clock::Clock;
use crate::field::{Field, Subjects};
use crate::simd::*;
use crate::{Filter, Workers};
use glam::Vec3;
use std::ops::{Add, Mul, Sub};

/// Speeds far below this, in m/s, are rounded to zero, so that damping never leaves slow denormal numbers behind.
pub(crate) const VANISHING_SPEED: f32 = 1e-18;

/// Vectors as a [`Drive`] takes them: eight in lanes, or two flat rows.
pub(crate) trait Driven<S: Simd>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Wide<S>, Output = Self>
{
    /// `value` in every coordinate.
    fn all(value: Wide<S>) -> Self;
}

impl<S: Simd> Driven<S> for Wide3<S> {
    #[inline(always)]
    fn all(value: Wide<S>) -> Self {
        Self { x: value, y: value, z: value }
    }
}

impl<S: Simd> Driven<S> for Wide<S> {
    #[inline(always)]
    fn all(value: Self) -> Self {
        value
    }
}

/// What changes some particles' velocities in a substep.
#[derive(Clone, Copy)]
pub(crate) struct Drive<S: Simd, V = Wide3<S>> {
    pub acceleration: V,
    pub damping: Wide<S>,
    /// The time for which the acceleration counts: `(1 − exp(−damping·h)) / damping`.
    gain: Wide<S>,
}

impl<S: Simd, V: Driven<S>> Drive<S, V> {
    /// From a row of [`Arrays::drive`](crate::arrays::Arrays::drive), for a substep of length `h`.
    #[inline(always)]
    pub fn new((acceleration, damping): (V, Wide<S>), h: f32) -> Self {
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
    pub fn apply(&self, velocity: V) -> V {
        let flush = V::all(splat(self.gain.simd, VANISHING_SPEED));
        velocity + (self.acceleration - velocity * self.damping) * self.gain + flush - flush
    }

    /// A spin one substep later.
    #[inline(always)]
    pub fn damp(&self, rim: V) -> V {
        Self { acceleration: V::all(splat(self.gain.simd, 0.0)), ..*self }.apply(rim)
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
    if fields.is_empty() {
        return drive;
    }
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
pub(crate) fn run(workers: Workers, particles: Window, clock: Clock) {
    kernel!(workers.simd, simd => integrate(simd, particles, clock));
}

#[inline(always)]
fn integrate<S: Simd>(simd: S, particles: Window, clock: Clock) {
    let (len, blocks) = (particles.len(), particles.blocks());
    let (drive, motion, unaided) =
        (&particles.drive[..len], &mut particles.motion[..len], &mut particles.unaided[..len]);
    for first in blocks {
        let [a, b, c, d] = load_flat(simd, drive, first);
        let drives = [
            Drive::new((a, spread_w(a)), clock.h),
            Drive::new((b, spread_w(b)), clock.h),
            Drive::new((c, spread_w(c)), clock.h),
            Drive::new((d, spread_w(d)), clock.h),
        ];
        carry_on(
            drives,
            [motion, unaided],
            first,
            #[inline(always)]
            |drive, velocity| drive.apply(velocity),
        );
        if !particles.spin.is_empty() {
            carry_on(
                drives,
                [particles.spin, particles.spin_unaided],
                first,
                #[inline(always)]
                |drive, rim| drive.damp(rim),
            );
        }
    }
}

/// Takes a block of velocities or of spins on by a substep, and adds its warm start.
#[inline(always)]
fn carry_on<S: Simd>(
    drives: [Drive<S, Wide<S>>; 4],
    [aided, unaided]: [&mut [Row]; 2],
    first: usize,
    law: impl Fn(&Drive<S, Wide<S>>, Wide<S>) -> Wide<S>,
) {
    let simd = drives[0].gain.simd;
    let (mut with, mut without) = (load_flat(simd, aided, first), load_flat(simd, unaided, first));
    for nth in 0..4 {
        let next = law(&drives[nth], with[nth]);
        (with[nth], without[nth]) = (with_w(next + (with[nth] - without[nth]), with[nth]), with_w(next, without[nth]));
    }
    store_flat(aided, first, with);
    store_flat(unaided, first, without);
}
