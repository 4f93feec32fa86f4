//! Bodies sleep and wake together with all the bodies that they touch.

use super::Bodies;
use crate::colliders::{ColliderId, Colliders, Placed};
use crate::union::Union;
use glam::Vec3;

/// A body is quiet below this share of `√(pull·size)`: 6 mm/s for a box of 1 m. Higher freezes a slow topple.
const QUIET_SPEED: f32 = 2e-3;

/// Seconds for which all of an island must have been quiet.
const QUIET_TIME: f32 = 0.5;

/// Seconds between chances to fall asleep.
const REVIEW: f32 = 0.125;

impl Placed {
    /// Whether it is a body that has lately moved.
    pub fn is_astir(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.island.is_none() && body.quiet < 0.5 * QUIET_TIME)
    }
}

impl Colliders {
    /// Wakes a body's island, if it has one. The bodies go to `woken`, and must be started before they are solved.
    pub fn wake(&mut self, id: ColliderId) {
        let Some(body) = &mut self[id].body else { return };
        body.quiet = 0.0;
        let Some(island) = body.island else { return };
        self.spare_islands.push(island);
        for id in std::mem::take(&mut self.islands[island as usize]) {
            if let Some(body) =
                self.slots[id.index()].as_mut().and_then(|it| it.body.as_mut()).filter(|it| it.island == Some(island))
            {
                (body.island, body.quiet, body.odometer) = (None, 0.0, f32::MAX);
                self.woken.push(id);
                self.enliven(id);
            }
        }
    }

    /// Wakes a body if it is asleep, and otherwise puts its sleep off without making it [astir](Placed::is_astir).
    pub fn keep_awake(&mut self, id: ColliderId) {
        match &mut self[id].body {
            Some(body) if body.island.is_none() => body.quiet = body.quiet.min(0.5 * QUIET_TIME),
            _ => self.wake(id),
        }
    }

    /// Wakes the bodies whose boxes touch this one.
    pub fn wake_within(&mut self, bounds: crate::shape::Aabb) {
        if self.any_asleep() {
            let mut sleepers = Vec::new();
            self.find(
                |other| other.overlaps(bounds).into(),
                |id, placed, _| sleepers.extend(placed.is_sleeping_body().then_some(id)),
            );
            sleepers.sort_unstable();
            sleepers.into_iter().for_each(|id| self.wake(id));
        }
    }

    /// Calls `disturb` with the box of each awake body that will have moved `far` since that was last done.
    pub fn stir_around(&mut self, far: f32, dt: f32, mut disturb: impl FnMut(crate::shape::Aabb)) {
        self.each_awake(|_, placed, _| {
            let (travel, bounds) = (placed.speed_within(placed.geometry.bulge) * dt, placed.bounds);
            let body = placed.body.as_mut().expect("it is a body");
            body.odometer += travel;
            if body.odometer >= far && body.island.is_none() {
                body.odometer = 0.0;
                disturb(bounds);
            }
        });
    }

    pub fn any_asleep(&self) -> bool {
        self.islands.len() > self.spare_islands.len()
    }
}

impl Bodies {
    /// Notes how the bodies have moved in a step of `dt` seconds, and puts to sleep the islands that are quiet.
    pub(super) fn review(&mut self, colliders: &mut Colliders, dt: f32) {
        let mut any_quiet = false;
        for nth in 0..colliders.awake.len() {
            let (id, placed) = (colliders.awake[nth], &colliders[colliders.awake[nth]]);
            let speed = placed.velocity.length() + placed.angular_velocity.length() * placed.geometry.extent;
            let is_quiet = speed <= QUIET_SPEED * (placed.pull() * placed.geometry.extent).sqrt();
            let body = colliders.body_mut(id);
            body.quiet = if is_quiet { body.quiet + dt } else { 0.0 };
            any_quiet |= body.quiet >= QUIET_TIME;
        }
        self.since_review += dt;
        if !any_quiet || self.since_review < REVIEW {
            return;
        }
        self.since_review = 0.0;

        let (awake, mut union) = (colliders.awake.clone(), Union::default());
        union.grow(awake.len());
        let mut restless: Vec<bool> = awake.iter().map(|&id| colliders.body_mut(id).quiet < QUIET_TIME).collect();
        for (nth, &id) in awake.iter().enumerate() {
            for other in colliders[id].manifolds().iter().filter_map(|manifold| manifold.side.collider()) {
                match awake.binary_search(&other) {
                    Ok(other) => {
                        let [root, joined] = union.join(nth, other);
                        restless[root] |= restless[joined];
                    }
                    Err(_) => restless[union.root(nth)] |= colliders[other].moves(),
                }
            }
        }
        let mut islands = vec![None; awake.len()];
        for (nth, &id) in awake.iter().enumerate() {
            let root = union.root(nth);
            if !restless[root] {
                let island = *islands[root]
                    .get_or_insert_with(|| colliders.spare_islands.pop().unwrap_or(colliders.islands.len() as u32));
                colliders.islands.resize(colliders.islands.len().max(island as usize + 1), Vec::new());
                colliders.islands[island as usize].push(id);
                colliders.body_mut(id).island = Some(island);
                colliders.motions.reset(id, [Vec3::ZERO; 2]);
                let placed = &mut colliders[id];
                (placed.velocity, placed.angular_velocity, placed.own) = (Vec3::ZERO, Vec3::ZERO, [Vec3::ZERO; 2]);
                self.outdates_particles = true;
            }
        }
    }
}
