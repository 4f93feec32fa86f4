//! Contacts, for the particles, enclosures and colliders that ask for them.

use crate::Key;
use crate::arrays::Window;
use crate::clock::Clock;
use crate::colliders::ColliderId;
use crate::contact::Barrier;
use glam::Vec3;
use std::sync::Mutex;

/// Surfaces this many radii apart touch, whether or not they push.
pub(crate) const TOUCHING: f32 = 1e-4;

/// A touch lasts until the surfaces are this many radii apart, so that a trembling one does not flicker.
pub(crate) const PARTED: f32 = 0.02;

/// A side of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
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
    /// True if one is a sensor, and the other is out of it again by the end of the step.
    pub exited: bool,
}

impl Contact {
    /// `normal` points to the first particle, whose centre and radius are given.
    pub(crate) fn between(
        (particle, other): (Key, Party),
        (centre, radius): (Vec3, f32),
        normal: Vec3,
        impulse: f32,
    ) -> Self {
        let point = centre - normal * radius;
        Self { own: Party::Particle(particle), other, point, normal, impulse, touching: true, exited: false }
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
