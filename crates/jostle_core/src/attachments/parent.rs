//! How a parent has moved since the start of the step.

use crate::Key;
use crate::broad_phase::LEASH;
use crate::clock::Clock;
use crate::colliders::{ColliderId, Colliders, Partner, turn_by};
use crate::sleep::QUIET_REVIEWS;
use crate::store::{Set, Store};
use glam::{DQuat, DVec3, Vec3};

/// What something is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parent {
    /// A particle.
    Particle(Key),
    /// A body, a character, or a collider with velocities of its own. Its gliding is not passed on.
    Collider(ColliderId),
}

/// A rigid motion: a turn about `pivot`, and then a shift.
#[derive(Clone, Copy)]
pub(super) struct ParentMotion {
    parent: Parent,
    pub partner: Partner,
    /// The parent's centre of mass and rotation at the start of the step.
    pivot: DVec3,
    rotation: DQuat,
    /// Seconds since then.
    elapsed: f32,
    shift: DVec3,
    pub turn: DQuat,
    /// Of the pivot.
    velocity: Vec3,
    pub spin: Vec3,
    /// How far the parent may be expected to stray from a steady course in this step, in metres.
    pub leash: f32,
    /// False while it is asleep or about to be. It then only trembles, and must not keep its neighbours awake.
    pub astir: bool,
}

fn centre_of(store: &Store, set: Set, index: usize) -> DVec3 {
    store[set].anchor[index].xyz().as_dvec3() + store[set].offset[index].xyz().as_dvec3()
}

impl ParentMotion {
    /// None for a particle that the solver does not hold.
    pub fn new(parent: Parent, store: &Store, colliders: &Colliders) -> Option<Self> {
        let (partner, pivot, rotation) = match parent {
            Parent::Particle(key) => {
                let (set, index) = store.find(key)?;
                (Partner::Particle(store[set].badges[index].id), centre_of(store, set, index), DQuat::IDENTITY)
            }
            Parent::Collider(id) => {
                let placed = &colliders[id];
                // One that glides is behind the place that its children were given.
                let pivot = if placed.glide.is_some() { placed.shown.0.as_dvec3() } else { placed.pivot() };
                (Partner::Collider(id), pivot, placed.pose.rotation)
            }
        };
        let (shift, turn, velocity, spin) = (DVec3::ZERO, DQuat::IDENTITY, Vec3::ZERO, Vec3::ZERO);
        Some(Self {
            parent,
            partner,
            pivot,
            rotation,
            elapsed: 0.0,
            shift,
            turn,
            velocity,
            spin,
            leash: 0.0,
            astir: false,
        })
    }

    /// Brings it up to `elapsed` seconds into the step. `outer` is the motion of what the parent is attached to.
    pub fn update(&mut self, store: &Store, colliders: &Colliders, outer: Option<&Self>, elapsed: f32, clock: Clock) {
        let time = elapsed - std::mem::replace(&mut self.elapsed, elapsed);
        let is_unsolved = clock.integrated && time == 0.0;
        match self.parent {
            Parent::Particle(key) => {
                let (set, index) = store.find(key).expect("nothing is removed within a step");
                let (particles, dt) = (&store[set], clock.step.dt);
                let (velocity, pull) = (particles.motion[index].xyz(), particles.drive[index].xyz().length());
                if is_unsolved {
                    self.anticipate(velocity, pull * clock.h);
                } else {
                    (self.velocity, self.spin) = (velocity, particles.angular_velocity(index).unwrap_or_default());
                }
                if time > 0.0 {
                    self.shift = centre_of(store, set, index) - self.pivot;
                    self.turn = turn_by(self.spin * time) * self.turn;
                }
                self.leash = LEASH * particles.offset[index].w() + pull * dt * dt;
                self.astir = set != Set::Sleepers && particles.badges[index].quiet < QUIET_REVIEWS / 2;
            }
            Parent::Collider(id) if colliders[id].body.is_some() => {
                let placed = &colliders[id];
                let velocities = match clock.integrated && colliders.is_solved(id) {
                    true => colliders.motions.velocities_of(id),
                    false => [placed.velocity, placed.angular_velocity],
                };
                match placed.body.as_ref().filter(|_| is_unsolved) {
                    Some(body) => self.anticipate(velocities[0], body.acceleration.length() * clock.h),
                    None => [self.velocity, self.spin] = velocities,
                }
                self.shift = placed.pivot() - self.pivot;
                let has_turned = placed.pose.rotation != self.rotation;
                self.turn = if has_turned { placed.pose.rotation * self.rotation.conjugate() } else { DQuat::IDENTITY };
                (self.leash, self.astir) = (placed.leash(), placed.is_astir());
            }
            Parent::Collider(id) => {
                [self.velocity, self.spin] = colliders[id].own;
                self.shift = self.velocity.as_dvec3() * f64::from(elapsed);
                self.turn = turn_by(self.spin * elapsed);
                (self.leash, self.astir) = (0.0, colliders[id].own != [Vec3::ZERO; 2]);
                if let Some(outer) = outer {
                    let pivot = outer.carry(self.pivot);
                    self.shift += pivot - self.pivot;
                    self.velocity += outer.velocity_at(pivot);
                    self.leash = outer.leash_at(pivot, clock.span());
                    self.astir |= outer.astir;
                }
            }
        }
    }

    /// Takes on a velocity that has been integrated and not yet solved, as far as forces can have changed it. Any more
    /// is the warm start of a blow that is over, and would throw what the children carry.
    fn anticipate(&mut self, integrated: Vec3, most_change: f32) {
        self.velocity += (integrated - self.velocity).clamp_length_max(most_change);
    }

    /// Where it has taken a point. No motion gives the same bits back.
    pub fn carry(&self, point: DVec3) -> DVec3 {
        let arm = point - self.pivot;
        point + self.shift + (self.turn * arm - arm)
    }

    /// The velocity of what it has taken to a point.
    pub fn velocity_at(&self, point: DVec3) -> Vec3 {
        self.velocity + self.spin.cross(self.arm(point))
    }

    /// How far that may stray from a straight course within `span` seconds, since it also goes round the pivot.
    pub fn leash_at(&self, point: DVec3, span: f32) -> f32 {
        let inwards = self.spin.cross(self.spin.cross(self.arm(point)));
        self.leash + 0.5 * inwards.length() * span * span
    }

    fn arm(&self, point: DVec3) -> Vec3 {
        (point - self.pivot - self.shift).as_vec3()
    }
}
