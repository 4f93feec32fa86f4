//! What a caller may change and read between steps.

use crate::arrays::{Badge, Change};
use crate::broad_phase::LEASH;
use crate::shape::Aabb;
use crate::store::Set;
use crate::{Enclosure, End, Field, Key, Particle, Solver};
use glam::{DVec3, Vec3, Vec3A};

impl Solver {
    /// The number of particles.
    pub fn len(&self) -> usize {
        self.store.census.particles
    }

    /// Whether there are no particles.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of particles that are asleep.
    pub fn sleeping(&self) -> usize {
        self.store.sleeping()
    }

    /// Whether sleepers are due to wake in the next step, and so perhaps many.
    pub fn is_waking(&self) -> bool {
        self.sleep.is_pending()
    }

    /// Whether the particle with this key is asleep.
    pub fn is_asleep(&self, key: Key) -> bool {
        matches!(self.store.find(key), Some((Set::Sleepers, _)))
    }

    /// A particle's position and velocity.
    #[inline]
    pub fn state(&self, key: Key) -> Option<(Vec3A, Vec3A)> {
        let (set, index) = self.store.find(key)?;
        let particles = &self.store[set];
        Some((particles.anchor[index].whole() + particles.offset[index].whole(), particles.motion[index].whole()))
    }

    /// The angular velocity of a particle that spins and has a size.
    #[inline]
    pub fn angular_velocity(&self, key: Key) -> Option<Vec3> {
        self.store.find(key).and_then(|(set, index)| self.store[set].angular_velocity(index))
    }

    /// The particles that the last step can have moved: all but the sleepers far from any that is awake.
    pub fn active(&self) -> impl Iterator<Item = Key> {
        let badges = Set::AWAKE.into_iter().flat_map(|set| &self.store[set].badges);
        let stirred = self.sleep.stirred().map(|slot| &self.store[Set::Sleepers].badges[slot]);
        badges.chain(stirred).filter(|badge| !badge.is_gone()).map(|badge| badge.key)
    }

    /// At least the number of [`active`](Self::active) particles, at no cost.
    pub fn active_len(&self) -> usize {
        Set::AWAKE.into_iter().map(|set| self.store[set].len()).sum()
    }

    /// Adds a particle, in place of any with this key. One that is outside an enclosure is placed inside.
    ///
    /// Results depend on the order in which particles are inserted, and on neither their keys nor the order of
    /// updates and removals.
    pub fn insert(&mut self, key: Key, particle: &Particle) {
        self.remove(key);
        self.make_way(particle);
        let set = self.store.set_for(particle.radius, particle.filter, particle.sensor);
        let index = self.store.allot(set);
        // Ids only tell apart particles that are near each other in time, so wrapping around is harmless.
        self.births = (self.births + 1) % (1 << 31);
        self.store[set].badges[index] = Badge { key, id: self.births, ..Badge::default() };
        self.store.house(set, index);
        self.store[set].write(index, particle);
        self.store.census.count(self.store[set].badges[index], particle.radius, 1);
        self.settle(set, index);
    }

    /// Overwrites a particle, and returns false if there is none with this key. Values that it already has change
    /// nothing, and any other wakes it.
    #[must_use]
    pub fn update(&mut self, key: Key, particle: &Particle) -> bool {
        let Some((set, index)) = self.store.find(key).filter(|_| self.steer(key, particle.velocity)) else {
            return false;
        };
        self.make_way(particle);
        let particles = &mut self.store[set];
        let (badge, centre, radius) = (particles.badges[index], particles.position(index), particles.offset[index].w());
        if particles.motion[index].w() != particle.inverse_mass {
            self.springs.reweigh(End::Particle(key));
        }
        let change = particles.write(index, particle);
        if change != Change::None {
            self.wake_bodies_around(set, index);
            self.rouse(set, index);
        }
        if change == Change::Shape {
            self.store.census.count(badge, radius, -1);
            self.store.census.count(self.store[set].badges[index], particle.radius, 1);
            self.store.misplaced |= (badge.filter, badge.is_sensor()) != (particle.filter, particle.sensor)
                || (radius == 0.0) != (particle.radius == 0.0);
            self.settle(set, index);
            self.colliders.wake_within(Aabb::of_sphere(centre, radius));
            if set != Set::Loners {
                self.sleep.disturb(&self.store, centre, radius * (1.0 + LEASH), None);
            }
        }
        true
    }

    /// Makes room for a particle's spin.
    fn make_way(&mut self, particle: &Particle) {
        if particle.spin.is_some() {
            self.list.outdated |= self.store.set_spins(true);
            self.store.resists |= particle.surface.resistance > 0.0;
        }
    }

    /// Puts a particle elsewhere, and wakes it.
    pub(crate) fn place(&mut self, set: Set, index: usize, position: DVec3) {
        let particles = &mut self.store[set];
        particles.anchor[index].set_xyz(position.as_vec3());
        particles.offset[index].set_xyz((position - position.as_vec3().as_dvec3()).as_vec3());
        self.rouse(set, index);
        self.fit_in(set, index);
    }

    /// Overwrites only a velocity, as [`update`](Self::update) does and far more quickly.
    #[must_use]
    #[inline]
    pub fn steer(&mut self, key: Key, velocity: Vec3) -> bool {
        let Some((set, index)) = self.store.find(key) else { return false };
        let old = self.store[set].motion[index].xyz();
        if self.store[set].set_velocity(index, velocity) {
            // Scaling or nudging a velocity is not steering: it leaves the swings that steering would damp.
            let replaced = 4.0 * velocity.distance_squared(old) > velocity.length_squared().max(old.length_squared());
            self.steered += usize::from(replaced && set == Set::Crowd);
            self.rouse(set, index);
        }
        true
    }

    /// Wakes a particle if it is asleep.
    pub fn wake(&mut self, key: Key) {
        self.store.find(key).into_iter().for_each(|(set, index)| self.rouse(set, index));
    }

    #[inline]
    fn rouse(&mut self, set: Set, index: usize) {
        self.store[set].badges[index].quiet = 0;
        if set == Set::Sleepers {
            self.sleep.stir(index);
        }
    }

    /// Fits in a particle that is new, or has been placed or reshaped.
    fn settle(&mut self, set: Set, index: usize) {
        self.fit_in(set, index);
        self.wake_bodies_around(set, index);
        if self.colliders.any_solid() {
            self.suspects.push(self.store[set].badges[index].key);
        }
    }

    #[inline]
    fn wake_bodies_around(&mut self, set: Set, index: usize) {
        if self.colliders.any_asleep() {
            self.colliders
                .wake_within(Aabb::of_sphere(self.store[set].position(index), self.store[set].offset[index].w()));
        }
    }

    fn fit_in(&mut self, set: Set, index: usize) {
        let particles = &mut self.store[set];
        self.walls.iter().for_each(|wall| wall.confine(particles, index));
        // As far as sleepers are concerned, it has come a long way.
        let radius = particles.offset[index].w();
        particles.unaided[index].set_w(radius);
        self.list.outdated |= set == Set::Crowd;
    }

    /// Removes the particle with this key, if there is one. The sleepers around it wake.
    pub fn remove(&mut self, key: Key) {
        let Some((set, index)) = self.store.find(key) else { return };
        self.sever(End::Particle(key));
        if set == Set::Sleepers {
            self.sleep.forget(&mut self.store[Set::Crowd], index);
        }
        if set != Set::Loners {
            let particles = &self.store[set];
            self.sleep.disturb(
                &self.store,
                particles.position(index),
                particles.offset[index].w() * (1.0 + LEASH),
                None,
            );
            self.list.outdated = true;
        }
        self.wake_bodies_around(set, index);
        self.store.remove(set, index);
    }

    /// Gives every particle another key, which changes no result. No two may get the same.
    pub fn rekey(&mut self, new: impl Fn(Key) -> Key) {
        self.suspects.retain(|&key| self.store.find(key).is_some());
        self.suspects.iter_mut().for_each(|key| *key = new(*key));
        self.springs.rekey(&new);
        self.store.rekey(new);
    }

    /// Replaces the enclosures. If they differ, every sleeper wakes and any particle outside them is placed inside.
    pub fn set_enclosures(&mut self, enclosures: impl Iterator<Item = Enclosure> + Clone) {
        let walls = || enclosures.clone().enumerate().flat_map(|(nth, enclosure)| enclosure.walls(nth));
        if walls().eq(self.walls.iter().copied()) {
            return;
        }
        self.walls.clear();
        self.walls.extend(walls());
        self.list.outdated = true;
        self.sleep.stir_all(&self.store);
        self.colliders.walls_version = self.colliders.walls_version.wrapping_add(1);
        self.colliders.wake_within(Aabb::EVERYTHING);
        for set in Set::ALL {
            for index in 0..self.store[set].len() {
                self.store[set].badges[index].quiet = 0;
                self.settle(set, index);
            }
        }
    }

    /// Replaces the fields. Where one has come, gone or changed, the sleepers wake.
    pub fn set_fields(&mut self, fields: impl Iterator<Item = Field> + Clone) {
        let old = || self.fields.iter().copied();
        if fields.clone().eq(old()) {
            return;
        }
        let differs =
            |field: &Field| old().filter(|it| it == field).count() != fields.clone().filter(|it| it == field).count();
        let any_asleep = self.store.sleeping() > 0 || self.colliders.any_asleep();
        for field in old().chain(fields.clone()).take_while(|_| any_asleep).filter(differs) {
            let reach = field.reach().min(crate::limits::MAX_POSITION * 4.0);
            self.sleep.disturb(&self.store, field.centre, reach, field.layers);
            self.colliders.wake_within(Aabb::of_sphere(field.centre, reach));
        }
        self.fields.clear();
        self.fields.extend(fields);
    }
}
