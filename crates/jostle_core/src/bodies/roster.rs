//! Which colliders are bodies, and which of those are awake.

use super::{Body, Manifold};
use crate::colliders::{ColliderId, Colliders, Motions, Placed};
use glam::Vec3;

impl Placed {
    #[inline]
    pub fn is_awake_body(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.island.is_none())
    }

    #[inline]
    pub fn is_sleeping_body(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.island.is_some())
    }

    /// How far any of it may stray from its course unnoticed.
    #[inline]
    pub fn leash(&self) -> f32 {
        let awake = self.body.as_ref().filter(|body| body.island.is_none());
        awake.map_or(self.attached_leash.unwrap_or(0.0), |body| body.course.leash)
    }

    pub(super) fn acceleration(&self) -> Vec3 {
        self.body.as_ref().map_or(Vec3::ZERO, |body| body.acceleration)
    }

    /// The size of a body's acceleration.
    pub(super) fn pull(&self) -> f32 {
        self.acceleration().length()
    }

    /// Whether a body's locks mostly let it move along a unit direction.
    pub(super) fn is_free_along(&self, direction: Vec3) -> bool {
        self.body.as_ref().is_some_and(|body| (direction * body.dynamics.freedom[0]).length_squared() > 0.5)
    }

    pub(super) fn manifolds(&self) -> &[Manifold] {
        self.body.as_ref().map_or(&[], |body| &body.touches.manifolds)
    }
}

impl Colliders {
    /// Whether it is a body whose rows of motion are in use.
    pub fn is_solved(&self, id: ColliderId) -> bool {
        self[id].is_awake_body() && id.index() < self.motions.len() && self.motions.is_dynamic(id)
    }

    #[inline]
    pub(super) fn body_mut(&mut self, id: ColliderId) -> &mut Body {
        self[id].body.as_mut().expect("it is a body")
    }

    #[inline]
    pub(super) fn with_motions(&mut self, id: ColliderId) -> (&mut Placed, &mut Motions) {
        (self.slots[id.index()].as_mut().expect("nothing is removed within a step"), &mut self.motions)
    }

    /// Visits the awake bodies, in order.
    #[inline]
    pub(super) fn each_awake(&mut self, mut visit: impl FnMut(ColliderId, &mut Placed, &mut Motions)) {
        for nth in 0..self.awake.len() {
            let id = self.awake[nth];
            let (placed, motions) = self.with_motions(id);
            visit(id, placed, motions);
        }
    }

    /// Visits the bodies that have woken, and counts them as awake from now on.
    pub(super) fn each_woken(&mut self, visit: impl FnMut(ColliderId, &mut Placed, &mut Motions)) {
        std::mem::swap(&mut self.awake, &mut self.woken);
        self.each_awake(visit);
        for ids in [&mut self.movers, &mut self.woken] {
            ids.extend(&self.awake);
            ids.sort();
            ids.dedup();
        }
        std::mem::swap(&mut self.awake, &mut self.woken);
        self.woken.clear();
    }
}
