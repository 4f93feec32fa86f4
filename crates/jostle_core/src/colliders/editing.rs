//! Adding, changing and removing colliders, between steps.

use super::walker::Walker;
use super::{Collider, ColliderId, Colliders, Placed, Pose};
use crate::bodies::Body;
use crate::shape::Aabb;
use crate::{End, Gait, Ground, Solver, Wrench};
use glam::{Quat, Vec3};

impl Solver {
    /// Adds a collider. Results depend on the order in which colliders are inserted, updated and removed.
    pub fn insert_collider(&mut self, collider: &Collider) -> ColliderId {
        self.colliders.insert(collider)
    }

    /// Overwrites a collider. Values that it already has change nothing, and any other wakes the sleepers around it.
    pub fn update_collider(&mut self, id: ColliderId, collider: &Collider) {
        let bulk = |dynamics: crate::Dynamics| (dynamics.mass, dynamics.centre, dynamics.inertia, dynamics.freedom);
        if self.colliders[id].body.as_ref().map(|body| bulk(body.dynamics)) != collider.dynamics.map(bulk) {
            self.springs.reweigh(End::Collider(id, Vec3::ZERO));
        }
        self.colliders.update(id, collider);
    }

    /// Removes a collider. The sleepers around it wake.
    pub fn remove_collider(&mut self, id: ColliderId) {
        self.sever(End::Collider(id, Vec3::ZERO));
        self.colliders.remove(id);
    }

    /// The position, rotation and two velocities of each collider that the last step can have changed them for.
    pub fn moved_colliders(&self) -> impl Iterator<Item = (ColliderId, (Vec3, Quat), [Vec3; 2])> {
        self.colliders.moved().map(|id| (id, self.colliders[id].shown, self.colliders[id].own))
    }

    /// Wakes a body, and gives it a force for the next step and an impulse at once. Other colliders ignore it.
    pub fn push_body(&mut self, id: ColliderId, force: Wrench, impulse: Wrench) {
        self.colliders.push_body(id, force, impulse);
    }

    /// The number of bodies, and of those that were awake in the last step and still are.
    pub fn bodies(&self) -> [usize; 2] {
        let awake =
            self.colliders.awake.iter().filter_map(|&id| self.colliders.get(id)).filter(|it| it.is_awake_body());
        [self.colliders.body_count(), awake.count()]
    }

    /// What a character stands on.
    pub fn ground(&self, id: ColliderId) -> Option<Ground> {
        self.colliders[id].walker?.ground
    }

    /// Whether a collider neither moved nor changed in the last step. It then keeps its contacts with sleepers.
    pub fn is_collider_calm(&self, id: ColliderId) -> bool {
        !self.colliders[id].moves() && !self.colliders[id].was_changed
    }
}

impl Colliders {
    pub fn insert(&mut self, collider: &Collider) -> ColliderId {
        let id = self.vacancies.pop().unwrap_or(ColliderId(self.slots.len().max(1) as u32));
        self.slots.resize(self.slots.len().max(id.index() + 1), None);
        let pose = Pose::of(collider.position, collider.rotation);
        self.slots[id.index()] = Some(Placed {
            geometry: collider.geometry.clone(),
            fingerprint: !collider.geometry.fingerprint,
            leaves: 0,
            version: 0,
            body: None,
            walker: None,
            centre: Vec3::ZERO,
            finish: collider.finish,
            spared: Vec::new(),
            start: pose,
            pose,
            next: pose,
            shown: (collider.position, collider.rotation),
            own: [Vec3::ZERO; 2],
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            glide: None,
            attached_leash: None,
            bounds: Aabb::EMPTY,
            lively: false,
            changed: false,
            was_changed: false,
        });
        self.count(id, 1);
        self.update(id, collider);
        id
    }

    /// Overwrites a collider. Values that it already has change nothing.
    pub fn update(&mut self, id: ColliderId, collider: &Collider) {
        let (placed, shown) = (&mut self[id], (collider.position, collider.rotation));
        let goal = Pose::of(collider.position, collider.rotation);
        let (own, glide) = (collider.velocities, collider.glide);
        let gliding = glide.map_or([Vec3::ZERO; 2], |time| placed.pose.velocities_to(&goal, time));
        let velocities = [own[0] + gliding[0], own[1] + gliding[1]];
        let mut changed = (placed.fingerprint, placed.finish, placed.body.is_some(), placed.walker.is_some())
            != (collider.geometry.fingerprint, collider.finish, collider.dynamics.is_some(), collider.gait.is_some());
        changed |= std::mem::replace(&mut placed.leaves, collider.geometry.leaves.len()) != placed.leaves;
        if glide.is_none() && placed.shown != shown {
            // A character that only faces another way is where it was.
            let faces = placed.walker.is_some()
                && placed.shown.0 == shown.0
                && placed.pose.turn.y_axis.abs_diff_eq(goal.turn.y_axis, 1e-6);
            placed.pose = if faces { Pose { position: placed.pose.position, ..goal } } else { goal };
            changed |= !faces;
        }
        let stirs = [placed.velocity, placed.angular_velocity] != velocities
            || placed.body.as_ref().map(|body| body.dynamics) != collider.dynamics;
        if changed || stirs {
            self.leave(id);
        }

        if self[id].body.is_none() {
            self.motions.loads.get_mut(id.index()).into_iter().for_each(|load| *load = [Vec3::ZERO; 2]);
        }
        let placed = &mut self[id];
        (placed.geometry, placed.fingerprint) = (collider.geometry.clone(), collider.geometry.fingerprint);
        (placed.finish, placed.shown, placed.glide, placed.own) = (collider.finish, shown, glide, own);
        [placed.velocity, placed.angular_velocity] = velocities;
        // One that starts with a velocity, as in a loaded game, is in the middle of a jump or a fall.
        let drift = |gait: Gait| if own[0] == Vec3::ZERO { Vec3::ZERO } else { own[0] - gait.walk };
        let fresh = |gait| Walker { gait, ground: None, drift: drift(gait) };
        placed.walker = collider.gait.map(|gait| placed.walker.map_or(fresh(gait), |walker| Walker { gait, ..walker }));
        if changed || stirs {
            placed.centre = collider.dynamics.map_or(Vec3::ZERO, |dynamics| dynamics.centre);
            placed.body = collider.dynamics.map(|dynamics| match placed.body.take() {
                Some(body) => Body { dynamics, tumbles: dynamics.tumbles(), ..body },
                None => Body::new(dynamics),
            });
            placed.changed |= changed;
            self.version = self.version.wrapping_add(1);
            self[id].version = if changed { self.version } else { self[id].version };
            self.grain = self.grain.max(8.0 * f32::EPSILON * collider.geometry.extent);
            self.count(id, 1);
            self.enliven(id);
        }
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.leave(id);
        self.slots[id.index()] = None;
        self.vacancies.push(id);
    }

    /// Counts a collider out, and has what sleeps around it wake.
    fn leave(&mut self, id: ColliderId) {
        self.wake(id);
        let Placed { bounds, finish, .. } = self[id];
        self.left.extend((!finish.sensor && bounds != Aabb::EMPTY).then_some(bounds));
        self.count(id, -1);
        self.edited = true;
    }

    pub(super) fn count(&mut self, id: ColliderId, change: isize) {
        let Placed { finish, body, walker, .. } = &self[id];
        let (roles, walks) = ([!finish.sensor, finish.sensor, finish.reports, body.is_some()], walker.is_some());
        for (count, is) in self.census.iter_mut().zip(roles) {
            *count = count.wrapping_add_signed(change * isize::from(is));
        }
        match self.walkers.binary_search(&id) {
            Ok(nth) if change < 0 => _ = self.walkers.remove(nth),
            Err(nth) if change > 0 && walks => self.walkers.insert(nth, id),
            _ => {}
        }
    }

    /// Has a collider go into the lively tree when that is next made.
    pub fn enliven(&mut self, id: ColliderId) {
        self.edited = true;
        self.lively.push(id);
    }
}
