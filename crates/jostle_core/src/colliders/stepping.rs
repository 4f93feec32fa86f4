//! Takes the colliders through a step.

use super::{ColliderId, Colliders, Placed, Pose};
use crate::clock::Clock;
use crate::shape::Aabb;
use glam::Vec3;

/// Against colliders, a point is at least as large as this share of the way that a turning collider's rim goes in a
/// substep, which covers what treating that way as straight gets wrong.
const SWERVE: f32 = 0.02;

impl Colliders {
    /// Gets ready for a step, and calls `disturb` with each box in which a solid has come, gone, changed or is moved.
    /// The trees are then up to date, unless there are bodies to list, which does that.
    pub fn begin_step(&mut self, clock: Clock, disturb: impl FnMut(Aabb)) {
        if !self.edited && self.movers.is_empty() {
            return;
        }
        self.tidy();
        self.swerve = 0.0;
        for &id in &self.lively {
            let placed = self.slots[id.index()].as_mut().expect("it was just seen");
            if placed.body.is_none() || placed.is_awake_body() {
                (placed.start, placed.bounds) = (placed.pose, placed.swept(clock.step.dt));
            }
            if placed.body.is_none() {
                placed.next = placed.pose.after(Vec3::ZERO, clock.h, placed.velocity, placed.angular_velocity);
                self.motions.reset(id, [placed.velocity, placed.angular_velocity]);
                // An attachment decides for itself whether its motion disturbs anything.
                let disturbs = placed.changed || placed.moves() && placed.attached_leash.is_none();
                self.left.extend((disturbs && !placed.finish.sensor).then_some(placed.bounds));
            }
            self.swerve = self
                .swerve
                .max((SWERVE * placed.angular_velocity.length() * clock.h).min(SWERVE) * placed.geometry.extent);
            self.waste += usize::from(!placed.moves() && !placed.changed);
        }
        self.wake_around_left(disturb);

        self.tidy();
        let (mut movers, mut awake) = (std::mem::take(&mut self.movers), std::mem::take(&mut self.awake));
        movers.clear();
        movers.extend(self.lively().filter(|(_, placed)| placed.moves()).map(|(id, _)| id));
        awake.clear();
        awake.extend(movers.iter().filter(|&&id| self[id].is_awake_body()));
        self.woken.clear();
        (self.movers, self.awake, self.edited) = (movers, awake, false);
        let settles = self.waste > self.trees[0].len() + 64;
        if settles {
            self.settle();
        }
        if self.awake.is_empty() || settles || !self.walkers.is_empty() {
            self.plant();
        }
    }

    /// Takes in the new boxes and movers of a step that is under way, and calls `disturb` as its start did.
    pub fn replant(&mut self, disturb: impl FnMut(Aabb)) {
        self.wake_around_left(disturb);
        self.movers.sort();
        self.movers.dedup();
        self.tidy();
        self.plant();
    }

    fn wake_around_left(&mut self, mut disturb: impl FnMut(Aabb)) {
        while let Some(bounds) = self.left.pop() {
            disturb(bounds);
            self.wake_within(bounds);
        }
    }

    /// Whether none moves in this step, or is about to.
    pub fn is_still(&self) -> bool {
        self.movers.is_empty() && self.awake.is_empty() && self.woken.is_empty()
    }

    /// Leaves each of the lively colliders in their list once, in order.
    fn tidy(&mut self) {
        self.lively.sort();
        self.lively.dedup();
        self.lively.retain(|id| self.slots[id.index()].is_some());
    }

    /// Moves the lively colliders that are still to the other tree.
    fn settle(&mut self) {
        self.waste = 0;
        self.lively.retain(|id| {
            let placed = self.slots[id.index()].as_mut().expect("the list is tidy");
            (placed.lively, placed.was_changed) = (placed.moves() || placed.changed, false);
            placed.lively
        });
        let still = |(slot, id): (&Option<Placed>, u32)| Some((slot.as_ref().filter(|it| !it.lively)?.bounds, id));
        self.items.clear();
        self.items.extend(self.slots.iter().zip(0..).filter_map(still));
        self.trees[0].refill(&mut self.items);
    }

    /// Makes the lively tree.
    fn plant(&mut self) {
        self.items.clear();
        for id in &self.lively {
            let placed = self.slots[id.index()].as_mut().expect("the list is tidy");
            placed.lively = true;
            self.items.push((placed.bounds, id.0));
        }
        self.trees[1].refill(&mut self.items);
    }

    /// Gives the awake bodies their boxes for the next `span` seconds.
    pub fn refit(&mut self, span: f32) {
        for nth in 0..self.awake.len() {
            let id = self.awake[nth];
            self[id].bounds = self[id].swept(span);
        }
        self.tidy();
        self.plant();
    }

    /// Adds a substep of length `h` to the travel of the colliders that are not bodies.
    pub fn count_travel(&mut self, h: f32) {
        for &id in &self.movers {
            if self[id].body.is_none() {
                self.motions.advance(id, h);
            }
        }
    }

    /// Moves the colliders on by a substep of length `h`. The bodies are left out unless some have new `poses`.
    pub fn advance(&mut self, h: f32, poses: bool) {
        for &id in &self.movers {
            if !poses && self.motions.is_dynamic(id) {
                continue;
            }
            let placed = self.slots[id.index()].as_mut().expect("nothing is removed within a step");
            placed.pose = placed.next;
            if placed.body.is_none() {
                placed.next = placed.pose.after(Vec3::ZERO, h, placed.velocity, placed.angular_velocity);
            }
        }
    }

    pub fn end_step(&mut self, dt: f32) {
        self.tidy();
        for id in &self.lively {
            let placed = self.slots[id.index()].as_mut().expect("the list is tidy");
            placed.was_changed = std::mem::take(&mut placed.changed);
            let mut goal = placed.pose;
            if let Some(time) = placed.glide {
                goal = Pose::of(placed.shown.0, placed.shown.1).after(Vec3::ZERO, dt, placed.own[0], placed.own[1]);
                placed.pose = if time <= dt { goal } else { placed.pose };
            }
            if placed.own[0] != Vec3::ZERO {
                placed.shown.0 = goal.position.as_vec3();
            }
            if placed.own[1] != Vec3::ZERO {
                placed.shown.1 = goal.rotation.as_quat();
            }
        }
    }

    /// The colliders that the last step can have moved by their own velocities, or whose velocities it has changed.
    pub fn moved(&self) -> impl Iterator<Item = ColliderId> {
        let is_moved = |id: &&ColliderId| self[**id].own != [Vec3::ZERO; 2] || self[**id].body.is_some();
        self.movers.iter().chain(&self.woken).filter(is_moved).chain(&self.walkers).copied()
    }
}
