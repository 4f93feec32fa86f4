//! Contacts, for the particles and enclosures that ask for them.

use crate::arrays::Arrays;
use crate::tiles::Tile;
use crate::walls::Wall;
use crate::{Key, simd::LANES};
use glam::Vec3;
use std::sync::Mutex;

/// Surfaces this many radii apart touch, whether or not they push.
const TOUCHING: f32 = 1e-4;

/// A touch lasts until the surfaces are this many radii apart, so that a trembling one does not flicker.
const PARTED: f32 = 0.02;

/// What a particle touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Party {
    /// Another particle.
    Particle(Key),
    /// The enclosure with this place in their order.
    Enclosure(usize),
}

/// A touch during a step. One pair can have several, which come in the order of time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Contact {
    /// One side.
    pub particle: Key,
    /// The other.
    pub other: Party,
    /// Where they touch, in metres.
    pub point: Vec3,
    /// Towards `particle`.
    pub normal: Vec3,
    /// Along the normal, in N·s.
    pub impulse: f32,
    /// False if they are only near enough for an earlier touch to last.
    pub touching: bool,
}

impl Contact {
    pub(crate) fn with_wall(particle: Key, centre: Vec3, wall: &Wall, impulse: f32) -> Self {
        let point = centre - wall.normal * (centre - wall.point).dot(wall.normal);
        Self {
            particle,
            other: Party::Enclosure(wall.id as usize / 6),
            point,
            normal: wall.normal,
            impulse,
            touching: true,
        }
    }

    /// `normal` points to the first particle, whose centre and radius are given.
    pub(crate) fn between(
        [particle, other]: [Key; 2],
        (centre, radius): (Vec3, f32),
        normal: Vec3,
        impulse: f32,
    ) -> Self {
        Self {
            particle,
            other: Party::Particle(other),
            point: centre - normal * radius,
            normal,
            impulse,
            touching: true,
        }
    }
}

/// The step's contacts so far, which any thread may add to.
#[derive(Default)]
pub(crate) struct Log {
    contacts: Mutex<Vec<Contact>>,
    /// Whether anything reports.
    pub open: bool,
}

impl Log {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn add(&self, contact: Contact) {
        self.contacts.lock().expect("adding cannot panic").push(contact);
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
                let contact = Contact::between([key, particles.badges[other].key], (centre, radius), normal, impulse);
                (contact, (apart.length() - radius - other_radius) / radius.min(other_radius))
            }
            Watched::Wall(slot) => {
                let wall = &walls[self.walls[slot as usize / LANES].wall()];
                (
                    Contact::with_wall(key, centre, wall, impulse.dot(wall.normal) / lightness),
                    wall.gap(particles, own) / radius,
                )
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
