//! An attached collider. It is kinematic, with velocities that its parent renews in each substep.

use super::parent::ParentMotion;
use crate::clock::Clock;
use crate::colliders::{ColliderId, Colliders, Partner, Placed, Pose};
use glam::{DVec3, Vec3};

pub(super) struct AttachedCollider {
    pub id: ColliderId,
    /// The first of its ancestors that is attached to nothing. Pushing that would drive both on for ever.
    pub root: Partner,
    /// Whether it turns with its parent.
    turns: bool,
    /// At the start of the step.
    start: Pose,
    /// Those that it would have with no parent: its own, and those of its gliding.
    velocity: Vec3,
    spin: Vec3,
    /// None until it moves.
    course: Option<Course>,
}

/// The steady motion that contacts were listed for.
#[derive(Clone, Copy)]
struct Course {
    /// Seconds into the step at which it was at `position`.
    since: f32,
    position: DVec3,
    velocity: Vec3,
    spin: Vec3,
}

impl AttachedCollider {
    pub fn new(id: ColliderId, turns: bool, root: Partner, colliders: &mut Colliders) -> Self {
        let placed = &mut colliders[id];
        placed.spared.insert(placed.spared.partition_point(|&other| other < root), root);
        let (start, velocity, spin) = (placed.pose, placed.velocity, placed.angular_velocity);
        Self { id, root, turns, start, velocity, spin, course: None }
    }

    /// Sets it off at the start of the step. Returns whether it moves.
    pub fn start(&mut self, parent: &ParentMotion, colliders: &mut Colliders, clock: Clock) -> bool {
        self.take_velocities_at(self.start.position, parent, &mut colliders[self.id]);
        (self.course, colliders[self.id].attached_leash) = (None, None);
        let moves = colliders[self.id].moves();
        if moves {
            self.set_course(parent, colliders, 0.0, clock.span());
        }
        moves
    }

    /// Puts it where its parent has taken it, `elapsed` seconds into the step. Returns whether it has strayed from its
    /// course, and so has been given another.
    pub fn follow(&mut self, parent: &ParentMotion, colliders: &mut Colliders, elapsed: f32, clock: Clock) -> bool {
        let alone = self.start.after(Vec3::ZERO, elapsed, self.velocity, self.spin);
        let (position, rotation) =
            (parent.carry(alone.position), if self.turns { parent.turn * alone.rotation } else { alone.rotation });
        let placed = &mut colliders[self.id];
        self.take_velocities_at(position, parent, placed);
        if self.course.is_none() {
            if !placed.moves() && position == self.start.position && rotation == self.start.rotation {
                return false;
            }
            placed.start = self.start;
            colliders.movers.push(self.id);
            colliders.motions.reset(self.id, [Vec3::ZERO; 2]);
        }

        // Any substep since has moved it by its old velocities. The rest is a correction, which gives no speed.
        let (placed, pose) = (&mut colliders[self.id], Pose::new(position, rotation));
        let correction = placed.pose.velocities_to(&pose, 1.0);
        let velocities = [placed.velocity, placed.angular_velocity];
        (placed.pose, placed.next) = (pose, pose.after(Vec3::ZERO, clock.h, velocities[0], velocities[1]));
        let strayed = self.course.is_none_or(|course| course.is_left_by(placed, elapsed + clock.h));
        for nth in 0..2 {
            colliders.motions.travel[nth][self.id.index()].add_xyz(correction[nth]);
            colliders.motions.velocities[nth][self.id.index()].set_xyz(velocities[nth]);
        }
        if strayed {
            self.set_course(parent, colliders, elapsed, clock.span());
        }
        strayed
    }

    /// Leaves it as a collider with no parent. Returns whether it has moved.
    pub fn release(self, colliders: &mut Colliders) -> bool {
        let placed = &mut colliders[self.id];
        placed.spared.remove(placed.spared.partition_point(|&other| other < self.root));
        (placed.velocity, placed.angular_velocity, placed.attached_leash) = (self.velocity, self.spin, None);
        // With those velocities it would seem calm, and so keep contacts that it has left.
        placed.was_changed |= self.course.is_some();
        self.course.is_some()
    }

    fn take_velocities_at(&self, position: DVec3, parent: &ParentMotion, placed: &mut Placed) {
        let turned = |vector: Vec3| (parent.turn * vector.as_dvec3()).as_vec3();
        placed.velocity = parent.velocity_at(position) + turned(self.velocity);
        placed.angular_velocity = if self.turns { parent.spin + turned(self.spin) } else { self.spin };
    }

    /// Expects it to keep its velocities for `span` seconds, and has the sleepers on that way wake.
    fn set_course(&mut self, parent: &ParentMotion, colliders: &mut Colliders, since: f32, span: f32) {
        let placed = &mut colliders[self.id];
        let (position, velocity, spin) = (placed.pose.position, placed.velocity, placed.angular_velocity);
        self.course = Some(Course { since, position, velocity, spin });
        placed.attached_leash = Some(parent.leash_at(position, span) + placed.geometry.blur(velocity * span));
        // Sensors look along the whole of the step's way.
        placed.bounds = placed.swept(span).union(self.start.box_of(&placed.geometry));
        let disturbs = !placed.finish.sensor && (parent.astir || [self.velocity, self.spin] != [Vec3::ZERO; 2]);
        let bounds = placed.bounds;
        colliders.left.extend(disturbs.then_some(bounds));
        colliders.enliven(self.id);
    }
}

impl Course {
    /// Whether a collider's next pose, which is for `time` seconds into the step, is beyond its leash.
    fn is_left_by(&self, placed: &Placed, time: f32) -> bool {
        let time = time - self.since;
        let aside = (placed.next.position - self.position).as_vec3() - self.velocity * time;
        let swerve =
            placed.angular_velocity.distance(self.spin) * time * placed.geometry.bulge.min(placed.geometry.extent);
        aside.length() + swerve > placed.leash()
    }
}
