//! Access to single particles in the middle of a step.

use crate::arrays::Arrays;
use crate::integrate::accelerate_one;
use crate::limits::{MAX_ACCELERATION, MAX_SPEED};
use crate::simd::Row;
use crate::sleep::Sleep;
use crate::store::Set;
use crate::{Key, Solver};
use glam::Vec3;

/// One particle in the middle of a step. It borrows the solver, so it cannot outlast a sort.
pub struct ParticleMut<'a> {
    particles: &'a mut Arrays,
    index: usize,
    /// Whether this substep's `Integrate` is past.
    integrated: bool,
    h: f32,
    /// Zero for an axis that the world ignores, and one for the others.
    axes: Vec3,
    /// For a sleeper, what wakes it.
    sleep: Option<&'a mut Sleep>,
}

impl Solver {
    /// The particle with this key.
    #[inline]
    pub fn particle_mut(&mut self, key: Key) -> Option<ParticleMut<'_>> {
        let (set, index) = self.store.find(key)?;
        Some(self.handle(set, index))
    }

    #[inline]
    fn handle(&mut self, set: Set, index: usize) -> ParticleMut<'_> {
        let sleep = (set == Set::Sleepers).then_some(&mut self.sleep);
        ParticleMut {
            particles: &mut self.store[set],
            index,
            integrated: self.clock.integrated,
            h: self.clock.h,
            axes: Vec3::ONE.with_z(f32::from(!self.clock.step.planar)),
            sleep,
        }
    }

    /// Visits every particle, in an order that changes as they move.
    #[inline]
    pub fn for_each_particle(&mut self, mut visit: impl FnMut(Key, ParticleMut)) {
        for set in Set::ALL {
            for index in 0..self.store[set].len() {
                let badge = self.store[set].badges[index];
                if badge.is_resident() {
                    visit(badge.key, self.handle(set, index));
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
        if self.inverse_mass() > 0.0 && acceleration.is_finite() && acceleration != Vec3::ZERO {
            let acceleration =
                (acceleration * self.axes).clamp(Vec3::splat(-MAX_ACCELERATION), Vec3::splat(MAX_ACCELERATION));
            if self.sleep.is_none() {
                self.particles.add_force(self.index, acceleration);
            }
            if self.integrated || self.sleep.is_some() {
                let drive = Row::new(acceleration, self.particles.drive[self.index].w());
                self.particles.kick(self.index, accelerate_one(Vec3::ZERO, drive, self.h));
            }
            self.keep_awake();
        }
    }

    /// The solver cannot know when a caller's push will change, so what is pushed does not sleep.
    #[inline]
    fn keep_awake(&mut self) {
        self.particles.badges[self.index].quiet = 0;
        if let Some(sleep) = &mut self.sleep {
            sleep.stir(self.index);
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
        let change = impulse * self.axes * self.inverse_mass();
        if change.is_finite() && change != Vec3::ZERO {
            self.keep_awake();
            self.particles.kick(self.index, change.clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED)));
        }
    }
}
