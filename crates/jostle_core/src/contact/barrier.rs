//! A wall or a collider, where one particle strikes it.

use super::spin::{self, Grip};
use super::{Blend, impact};
use crate::arrays::Window;
use crate::clock::Clock;
use crate::report::{Contact, Party};
use crate::simd::*;
use crate::{Key, Surface};
use glam::Vec3;

/// The surface that a particle meets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    /// Towards the particle.
    pub normal: Vec3,
    pub velocity: Vec3,
    /// A point of it, if it is one fixed plane.
    pub through: Option<Vec3>,
    pub surface: Surface,
    pub party: Party,
    pub reports: bool,
}

impl Barrier {
    /// Its contact with a particle that has this centre and radius.
    pub fn contact(&self, key: Key, (centre, radius): (Vec3, f32), impulse: f32) -> Contact {
        let distance = self.through.map_or(radius, |point| (centre - point).dot(self.normal));
        Contact::between((key, self.party), (centre, distance), self.normal, impulse)
    }

    /// Turns a particle that strikes at `velocity`, `now` seconds into the substep, and returns the change that is due
    /// to its velocity. This is the batches' own law, with the same particle in every lane.
    #[inline(never)]
    pub fn rebound<S: Simd>(
        &self,
        simd: S,
        particles: &mut Window,
        index: usize,
        (velocity, yielding): (Vec3, [f32; 2]),
        now: f32,
        clock: Clock,
    ) -> Vec3 {
        let change = routine!(simd => {
            let (normal, velocity) = (Wide3::splat(simd, self.normal), Wide3::splat(simd, velocity - self.velocity));
            let (surface, pull) = (particles.surface[index], Wide3::splat(simd, particles.drive[index].xyz()));
            let blend = Blend::with(self.surface, (Wide3::splat(simd, surface.xyz()), splat(simd, surface.w())));
            let spin = particles.spin.get(index).copied().unwrap_or_default();
            let spin = (Wide3::splat(simd, spin.xyz()), splat(simd, spin.w()));
            let grip = Some(Grip::yielding(Some(spin), [splat(simd, yielding[0]), splat(simd, yielding[1])]));
            let motion = (velocity, spin::sliding(grip, velocity, normal));
            impact::rebound(normal, motion, pull, splat(simd, now), &blend, clock).lane(0) / (yielding[0] + 1.0)
        });
        particles.twist(index, change.cross(self.normal));
        change
    }
}
