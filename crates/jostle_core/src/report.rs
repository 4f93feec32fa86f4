//! Contacts, for the particles, enclosures and colliders that ask for them.

use crate::arrays::{Arrays, Window};
use crate::clock::Clock;
use crate::colliders::ColliderId;
use crate::contact::Barrier;
use crate::tiles::Tile;
use crate::walls::Wall;
use crate::{Key, simd::LANES};
use glam::Vec3;
use std::sync::Mutex;

/// Surfaces this many radii apart touch, whether or not they push.
pub(crate) const TOUCHING: f32 = 1e-4;

/// A touch lasts until the surfaces are this many radii apart, so that a trembling one does not flicker.
pub(crate) const PARTED: f32 = 0.02;

/// A side of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Party {
    /// A particle.
    Particle(Key),
    /// The enclosure with this place in their order.
    Enclosure(usize),
    /// A collider.
    Collider(ColliderId),
}

/// A touch during a step. One pair can have several, which come in the order of time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Contact {
    /// One side.
    pub own: Party,
    /// The other.
    pub other: Party,
    /// Where they touch, in metres.
    pub point: Vec3,
    /// Towards `own`.
    pub normal: Vec3,
    /// Along the normal, in N·s.
    pub impulse: f32,
    /// False if they are only near enough for an earlier touch to last.
    pub touching: bool,
}

impl Contact {
    /// `normal` points to the first particle, whose centre and radius are given.
    pub(crate) fn between(
        (particle, other): (Key, Party),
        (centre, radius): (Vec3, f32),
        normal: Vec3,
        impulse: f32,
    ) -> Self {
        Self { own: Party::Particle(particle), other, point: centre - normal * radius, normal, impulse, touching: true }
    }
}

/// The step's contacts so far, which any thread may add to.
#[derive(Default)]
pub(crate) struct Log {
    contacts: Mutex<Vec<Contact>>,
    bends: Mutex<Vec<Bend>>,
    /// Whether anything reports or senses.
    pub open: bool,
    /// Whether there are sensors, which need the bends.
    pub senses: bool,
}

/// Where a particle's path has turned sharply.
#[derive(Clone, Copy)]
pub(crate) struct Bend {
    pub key: Key,
    pub centre: Vec3,
    /// Of the step.
    pub share: f32,
}

/// A push from a wall or a collider.
#[derive(Clone, Copy)]
pub(crate) struct Bounce {
    /// The particle's then.
    pub offset: Vec3,
    /// Of its velocity.
    pub change: Vec3,
    /// Seconds into the substep, if it was an impact.
    pub time: Option<f32>,
}

impl Log {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn add(&self, contact: Contact) {
        self.read().push(contact);
    }

    /// Logs what anyone wants to know about a bounce.
    pub fn bounce(&self, particles: &Window, index: usize, barrier: &Barrier, bounce: Bounce, clock: Clock) {
        let (badge, normal) = (particles.badges[index], barrier.normal);
        let centre = particles.anchor[index].xyz() + bounce.offset;
        if badge.reports || barrier.reports {
            let impulse = bounce.change.dot(normal) / particles.motion[index].w();
            self.add(barrier.contact(badge.key, (centre, particles.offset[index].w()), impulse));
        }
        bounce.time.into_iter().for_each(|time| self.bend(badge.key, centre, time, clock));
    }

    /// Notes a turn in a particle's path, `time` seconds into the substep.
    pub fn bend(&self, key: Key, centre: Vec3, time: f32, clock: Clock) {
        if self.senses {
            let share =
                ((clock.step.substeps - clock.remaining) as f32 + time * clock.rate) / clock.step.substeps as f32;
            self.bends.lock().expect("adding cannot panic").push(Bend { key, centre, share });
        }
    }

    pub fn read(&self) -> std::sync::MutexGuard<'_, Vec<Contact>> {
        self.contacts.lock().expect("adding cannot panic")
    }

    pub fn bends(&mut self) -> &mut Vec<Bend> {
        self.bends.get_mut().expect("adding cannot panic")
    }

    pub fn contacts(&mut self) -> &mut Vec<Contact> {
        self.contacts.get_mut().expect("adding cannot panic")
    }
}

/// A listed contact that one of its sides reports. Impacts are logged as they happen; this sums the lasting push.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Watch {
    particle: u32,
    other: Watched,
    /// The contact as it was when it first pushed, with all the impulse since.
    pushed: Option<Contact>,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Watched {
    /// The index of the earlier particle, and the pair's place in the tile's list.
    Pair(u32, u32),
    /// The wall batch times eight, plus the lane.
    Wall(u32),
}

impl Tile {
    /// Picks out the contacts to watch from a fresh list. `base` is the tile's first particle.
    pub fn choose_watches(&mut self, base: usize, particles: &Arrays, walls: &[Wall]) {
        let reports = |index: u32| particles.badges[index as usize].reports;
        let pairs = self.scratch.owners.iter().zip(&self.partners.found).zip(0..);
        let pairs = pairs.filter(|&((&a, &b), _)| reports(a) || reports(b));
        self.watches.extend(pairs.map(|((&a, &b), nth)| Watch {
            particle: b,
            other: Watched::Pair(a, nth),
            pushed: None,
        }));
        for (batch, first) in self.walls.iter().zip((0..).step_by(LANES)) {
            let lanes = batch.contacts().map(|(particle, _)| base as u32 + particle).zip(first..);
            let lanes = lanes.filter(|&(particle, _)| walls[batch.wall()].reports || reports(particle));
            self.watches.extend(lanes.map(|(particle, slot)| Watch {
                particle,
                other: Watched::Wall(slot),
                pushed: None,
            }));
        }
    }

    /// A watched contact as it is now, with the last substep's impulse, and its gap in radii.
    fn look_at(&self, watch: &Watch, particles: &Arrays, walls: &[Wall]) -> (Contact, f32) {
        let own = watch.particle as usize;
        let (key, centre, radius) = (particles.badges[own].key, particles.position(own), particles.offset[own].w());
        let (impulse, lightness) = (self.impulse_of(watch), particles.motion[own].w());
        match watch.other {
            Watched::Pair(other, _) => {
                let other = other as usize;
                let apart = (particles.anchor[own].xyz() - particles.anchor[other].xyz())
                    + (particles.offset[own].xyz() - particles.offset[other].xyz());
                let (normal, other_radius) = (apart.normalize_or(Vec3::Y), particles.offset[other].w());
                let impulse = impulse.dot(normal).max(0.0) / (lightness + particles.motion[other].w());
                let contact = Contact::between(
                    (key, Party::Particle(particles.badges[other].key)),
                    (centre, radius),
                    normal,
                    impulse,
                );
                (contact, (apart.length() - radius - other_radius) / radius.min(other_radius))
            }
            Watched::Wall(slot) => {
                let wall = &walls[self.walls[slot as usize / LANES].wall()];
                let contact = wall.barrier().contact(key, (centre, radius), impulse.dot(wall.normal) / lightness);
                (contact, wall.gap(particles, own) / radius)
            }
        }
    }

    fn impulse_of(&self, watch: &Watch) -> Vec3 {
        match watch.other {
            Watched::Pair(_, nth) => self.batches.impulse(nth as usize),
            Watched::Wall(slot) => self.walls[slot as usize / LANES].impulse_in(slot as usize % LANES),
        }
    }

    /// Adds the substep's impulses to the watches.
    pub fn tally_watches(&mut self, particles: &Arrays, walls: &[Wall]) {
        for nth in 0..self.watches.len() {
            if self.impulse_of(&self.watches[nth]) != Vec3::ZERO {
                let now = self.look_at(&self.watches[nth], particles, walls).0;
                self.watches[nth].pushed.get_or_insert(Contact { impulse: 0.0, ..now }).impulse += now.impulse;
            }
        }
    }

    /// Logs the watches that have pushed. At the `end` of a step, it also logs those that touch without pushing.
    pub fn log_watches(&mut self, particles: &Arrays, walls: &[Wall], end: bool, log: &mut Vec<Contact>) {
        for nth in 0..self.watches.len() {
            match self.watches[nth].pushed.take() {
                Some(contact) => log.push(contact),
                None if end => {
                    let (contact, gap) = self.look_at(&self.watches[nth], particles, walls);
                    log.extend((gap < PARTED).then_some(Contact { touching: gap < TOUCHING, ..contact }));
                }
                None => {}
            }
        }
    }
}
