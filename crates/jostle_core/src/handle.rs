//! Access to single particles in the middle of a step.

use crate::arrays::Arrays;
use crate::limits::{MAX_ACCELERATION, MAX_SPEED};
use crate::store::Set;
use crate::{Key, Solver};
use glam::Vec3;

/// One particle in the middle of a step. It borrows the solver, so it cannot outlast a sort.
pub struct ParticleMut<'a> {
    particles: &'a mut Arrays,
    index: usize,
    integrated: bool,
}

impl Solver {
    /// The particle with this key.
    #[inline]
    pub fn particle_mut(&mut self, key: Key) -> Option<ParticleMut<'_>> {
        let (set, index) = self.store.find(key)?;
        Some(ParticleMut { particles: &mut self.store[set], index, integrated: self.clock.integrated })
    }

    /// Visits every particle, in an order that changes as they move.
    #[inline]
    pub fn for_each_particle(&mut self, mut visit: impl FnMut(Key, ParticleMut)) {
        for set in Set::ALL {
            let particles = &mut self.store[set];
            for index in 0..particles.len() {
                let badge = particles.badges[index];
                if !badge.is_gone() {
                    visit(badge.key, ParticleMut { particles, index, integrated: self.clock.integrated });
                }
            }
        }
    }
}

impl ParticleMut<'_> {
    /// The centre, in metres.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.particles.position(self.index)
    }

    /// The velocity as the stages so far have left it, in m/s.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.particles.motion[self.index].xyz()
    }

    /// The radius, in metres.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.particles.offset[self.index].w()
    }

    /// One over the mass in kilograms, and zero for a pinned particle.
    #[inline]
    pub fn inverse_mass(&self) -> f32 {
        self.particles.motion[self.index].w()
    }

    /// Adds an acceleration in m/s² for one substep. It does nothing to a pinned particle, or if it is not finite.
    #[inline]
    pub fn accelerate(&mut self, acceleration: Vec3) {
        if self.inverse_mass() > 0.0 && acceleration.is_finite() {
            let acceleration = acceleration.clamp(Vec3::splat(-MAX_ACCELERATION), Vec3::splat(MAX_ACCELERATION));
            self.particles.add_force(self.index, acceleration);
            if self.integrated {
                self.particles.kick(self.index, acceleration * self.particles.unaided[self.index].w());
            }
        }
    }

    /// Adds a force in newtons for one substep, as [`accelerate`](Self::accelerate) does.
    #[inline]
    pub fn apply_force(&mut self, force: Vec3) {
        self.accelerate(force * self.inverse_mass());
    }

    /// Applies an impulse in N·s at once. It does nothing to a pinned particle, or if it is not finite.
    #[inline]
    pub fn apply_impulse(&mut self, impulse: Vec3) {
        let change = impulse * self.inverse_mass();
        if change.is_finite() {
            self.particles.kick(self.index, change.clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED)));
        }
    }
}
