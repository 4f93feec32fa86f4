//! Sleep: particles at rest leave the awake arrays, and cost nothing until something stirs near them.
//!
//! A sleeper beside an awake particle has a stand-in among the awake ones, which is held still. Stand-ins keep
//! their mass, so the contacts across that border are in the same balance as before.

mod bonds;
mod dozing;
#[cfg(feature = "save")]
mod saved;
mod waking;

pub(crate) use bonds::Bonds;
pub(crate) use dozing::{QUIET_REVIEWS, QUIET_SPEED};

use crate::Filter;
use crate::arrays::{Arrays, Badge};
use crate::buffer::Scratch;
use crate::index::{Hits, Levels, Sphere};
use crate::simd::Simd;
use crate::store::{Set, Store};
use glam::Vec3;

/// An awake particle that has moved this many radii wakes the sleepers around it.
///
/// Lower wakes a pile at every tremor; higher lets a support slide further from under a sleeper.
pub(crate) const RESTLESS: f32 = 0.02;

/// What there is to know about sleepers beyond their rows. Each has a slot: its index among them.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sleep {
    /// The sleepers' spheres, in a large part that is seldom sorted and a small one for the latest. Entries outlast
    /// their sleepers, so what is found is checked against the slot.
    #[cfg_attr(feature = "save", serde(skip))]
    index: [Levels; 2],
    /// By slot, the contacts that it fell asleep with.
    bonds: Vec<Bonds>,
    /// By slot, its stand-in's index in the crowd.
    #[cfg_attr(feature = "save", serde(skip))]
    stand_ins: Vec<Option<u32>>,
    /// Every stand-in's index in the crowd, and its slot.
    #[cfg_attr(feature = "save", serde(skip))]
    fringe: Vec<(u32, u32)>,
    /// Slots that wake when pairs are next listed.
    stirred: Vec<u32>,
    /// Places where something has gone or changed, whose sleepers wake then too: all, or those on some layers.
    disturbed: Vec<(Sphere, Option<u32>)>,
    /// Seconds since particles last had a chance to fall asleep.
    since_review: f32,
    #[cfg_attr(feature = "save", serde(skip))]
    scratch: Scratch<waking::WakingScratch>,
}

/// A sphere on a straight path, and what it collides with.
#[derive(Clone, Copy)]
pub(crate) struct Course {
    pub start: Vec3,
    pub travel: Vec3,
    pub radius: f32,
    pub filter: Option<Filter>,
}

impl Sleep {
    /// Has a sleeper wake.
    pub fn stir(&mut self, slot: usize) {
        self.stirred.push(slot as u32);
    }

    /// Has the sleepers that touch a sphere wake, or only the members of `layers` among them.
    pub fn disturb(&mut self, store: &Store, centre: Vec3, reach: f32, layers: Option<u32>) {
        if store.sleeping() > 0 {
            self.disturbed.push((Sphere { centre, reach }, layers));
        }
    }

    /// Has every sleeper wake.
    pub fn stir_all(&mut self, store: &Store) {
        self.stirred.extend(store[Set::Sleepers].residents().map(|(slot, _)| slot as u32));
    }

    /// The slots of the sleepers that are due to wake.
    pub fn stirred(&self) -> impl Iterator<Item = usize> {
        self.stirred.iter().map(|&slot| slot as usize)
    }

    /// Whether some sleeper is due to wake.
    pub fn is_pending(&self) -> bool {
        !self.stirred.is_empty() || !self.disturbed.is_empty()
    }

    /// Whether no sleeper has a stand-in, or is due to wake.
    pub fn is_aloof(&self) -> bool {
        self.fringe.is_empty() && !self.is_pending()
    }

    /// Drops the stand-in of a sleeper that is being removed.
    pub fn forget(&mut self, crowd: &mut Arrays, slot: usize) {
        if let Some(index) = self.stand_ins[slot].take() {
            crowd.badges[index as usize].key = Badge::GONE;
        }
    }

    /// Whether a course runs into a sleeper that the awake particles know nothing of.
    #[inline(always)]
    pub fn is_in_the_way<S: Simd>(&self, simd: S, sleepers: &Arrays, course: Course, hits: &mut Hits) -> bool {
        hits.clear();
        self.search(simd, sleepers, course, hits);
        hits.found.iter().any(|&slot| self.stand_ins[slot as usize].is_none())
    }

    /// Adds to `hits` the slots of the sleepers that a course touches, some perhaps twice.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, sleepers: &Arrays, course: Course, hits: &mut Hits) {
        let Course { start, travel, radius, filter } = course;
        let (before, half) = (hits.found.len(), 0.5 * travel);
        hits.begin(usize::MAX / 2, 0.0);
        for levels in &self.index {
            levels.search(simd, Sphere { centre: start + half, reach: radius + half.length() }, hits);
        }
        let mut kept = before;
        for nth in before..hits.found.len() {
            let slot = hits.found[nth] as usize;
            let (sleeper, apart) = (sleepers.badges[slot], sleepers.position(slot) - start);
            let closest = travel * (apart.dot(travel) / travel.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            let meets = !sleeper.is_gone() && filter.is_none_or(|filter| filter.meets(sleeper.filter));
            hits.found[kept] = slot as u32;
            kept += usize::from(meets && apart.distance(closest) < radius + sleepers.offset[slot].w());
        }
        hits.found.truncate(kept);
    }

    /// Stops the stand-ins, before the contacts are solved.
    pub fn hold(&self, crowd: &mut Arrays) {
        for &(index, _) in &self.fringe {
            crowd.halt(index as usize);
        }
    }

    /// Stops the stand-ins again before positions move, except those that an impact has struck.
    pub fn hold_unstruck(&self, crowd: &mut Arrays) {
        for &(index, _) in &self.fringe {
            if crowd.unaided[index as usize].xyz() == Vec3::ZERO {
                crowd.motion[index as usize].set_xyz(Vec3::ZERO);
            }
        }
    }

    /// Hands each struck stand-in's motion to its sleeper, which wakes for the next substep.
    pub fn pass_on_blows(&mut self, store: &mut Store) {
        let [crowd, sleepers] = store.two_mut([Set::Crowd, Set::Sleepers]);
        for (index, slot) in self.fringe.iter().map(|&(index, slot)| (index as usize, slot as usize)) {
            let blow = crowd.unaided[index].xyz();
            if blow != Vec3::ZERO {
                (sleepers.anchor[slot], sleepers.offset[slot]) = (crowd.anchor[index], crowd.offset[index]);
                sleepers.kick(slot, blow);
                if let Some(spin) = crowd.spin_unaided.get(index) {
                    sleepers.spin[slot].add_xyz(spin.xyz());
                }
                self.stirred.push(slot as u32);
            }
        }
    }
}
