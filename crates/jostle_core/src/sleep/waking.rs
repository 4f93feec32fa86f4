//! Waking, and choosing the sleepers that need stand-ins. Both happen just before pairs are listed.

use super::{Bonds, Course, RESTLESS, Sleep};
use crate::arrays::{Arrays, Badge};
use crate::broad_phase::{LEASH, SKIN};
use crate::clock::Clock;
use crate::field::Field;
use crate::index::Hits;
use crate::integrate::{accelerate_one, drive_of_one};
use crate::simd::*;
use crate::store::{Set, Store};
use crate::workers::Workers;
use glam::Vec3;

/// Besides the sleepers that are disturbed, this many more wake around them, and four more for each of those.
///
/// So a row or a rack of balls wakes whole and passes a blow on, while a splash in a large pile stays local.
const COMPANY: usize = 256;

/// Particles that one thread looks around at a time.
const PARTICLES_IN_A_JOB: usize = 64;

#[derive(Default)]
pub(crate) struct WakingScratch {
    /// For each job, the sleepers near quiet particles and those near restless ones.
    jobs: Vec<[Hits; 2]>,
    hits: Hits,
    slots: Vec<u32>,
    /// By slot, whether it has been taken into `slots`. All false between uses.
    marks: Vec<bool>,
    /// By index in the crowd, the slot that it has just woken from. Empty if none has.
    woken_from: Vec<Option<u32>>,
}

/// A particle's course through the next `span` seconds, widened by as far as it may stray unnoticed.
fn course(particles: &Arrays, index: usize, span: f32) -> Course {
    let (start, travel) = (particles.position(index), particles.motion[index].xyz() * span);
    let radius = particles.offset[index].w() * (1.0 + LEASH) + 8.0 * f32::EPSILON * start.abs().max_element();
    Course { start, travel, radius, filter: Some(particles.badges[index].filter) }
}

impl Sleep {
    /// Wakes the sleepers that are due to, and gives a stand-in to just those that an awake particle may touch.
    pub fn exchange(&mut self, workers: Workers, store: &mut Store, fields: &[Field], clock: Clock) {
        let mut scratch = std::mem::take(&mut *self.scratch);
        scratch.woken_from.clear();
        if store.sleeping() > 0 {
            scratch.marks.resize(store[Set::Sleepers].len(), false);
            let span = clock.span();
            let jobs = self.look_around(workers, store, &mut scratch.jobs, span);
            kernel!(workers.simd, simd => self.choose_wakers(simd, store, &mut scratch, jobs, span));
            for nth in 0..scratch.slots.len() {
                self.wake(store, scratch.slots[nth] as usize, &mut scratch.woken_from, fields, clock);
            }
            // The search for company has left the woken ones' neighbours in `hits`.
            scratch.slots.clear();
            let near = scratch.jobs[..jobs].iter().flat_map(|[quiet, _]| &quiet.found).chain(&scratch.hits.found);
            enlist(&store[Set::Sleepers], near.copied(), &mut scratch.marks, &mut scratch.slots);
            self.renew_stand_ins(store, &scratch.slots, &scratch.marks);
            scratch.slots.iter().for_each(|&slot| scratch.marks[slot as usize] = false);
        }
        self.stirred.clear();
        self.disturbed.clear();
        *self.scratch = scratch;
    }

    /// Finds the sleepers near each awake particle, and returns how many jobs that took.
    fn look_around(&self, workers: Workers, store: &mut Store, jobs: &mut Vec<[Hits; 2]>, span: f32) -> usize {
        let (crowd, sleepers) = (&store[Set::Crowd], &store[Set::Sleepers]);
        let is_restless = |crowd: &Arrays, index: usize| {
            crowd.unaided[index].w() + crowd.motion[index].xyz().length() * span > RESTLESS * crowd.offset[index].w()
        };
        let count = (crowd.len() / PARTICLES_IN_A_JOB).clamp(1, 32);
        jobs.resize_with(jobs.len().max(count), Default::default);
        workers.each(
            &mut jobs[..count],
            |_| 0,
            (),
            |job, found, ()| {
                found.iter_mut().for_each(Hits::clear);
                kernel!(workers.simd, simd => for index in job * crowd.len() / count..(job + 1) * crowd.len() / count {
                    if crowd.badges[index].is_resident() {
                        let (ahead, restless) = (course(crowd, index, span), is_restless(crowd, index));
                        self.search(simd, sleepers, ahead, &mut found[usize::from(restless)]);
                        // What it held up when pairs were last listed may be out of its reach by now.
                        if restless && crowd.offset[index].xyz().length() > SKIN * crowd.offset[index].w() {
                            let behind = Course { start: crowd.anchor[index].xyz(), travel: Vec3::ZERO, ..ahead };
                            self.search(simd, sleepers, behind, &mut found[1]);
                        }
                    }
                });
            },
        );
        let crowd = &mut store[Set::Crowd];
        for index in 0..crowd.len() {
            if is_restless(crowd, index) {
                crowd.unaided[index].set_w(0.0);
            }
        }
        count
    }

    /// Fills `slots` with the sleepers to wake, and `hits` with all their neighbours.
    #[inline(always)]
    fn choose_wakers<S: Simd>(&self, simd: S, store: &Store, scratch: &mut WakingScratch, jobs: usize, span: f32) {
        let (WakingScratch { hits, slots, marks, jobs: found, .. }, sleepers) = (scratch, &store[Set::Sleepers]);
        hits.clear();
        slots.clear();
        for &(sphere, layers) in &self.disturbed {
            let before = hits.found.len();
            self.search(
                simd,
                sleepers,
                Course { start: sphere.centre, travel: Vec3::ZERO, radius: sphere.reach, filter: None },
                hits,
            );
            let elsewhere = |slot: &mut u32| {
                layers.is_some_and(|layers| sleepers.badges[*slot as usize].filter.memberships & layers == 0)
            };
            hits.found.extract_if(before.., elsewhere).for_each(drop);
        }
        let restless = found[..jobs].iter().flat_map(|[_, restless]| &restless.found);
        enlist(sleepers, self.stirred.iter().chain(&hits.found).chain(restless).copied(), marks, slots);

        hits.clear();
        let (most, mut searched) = (5 * slots.len() + COMPANY, 0);
        while searched < slots.len() && slots.len() < store.sleeping() {
            let before = hits.found.len();
            self.search(simd, sleepers, course(sleepers, slots[searched] as usize, span), hits);
            if slots.len() < most {
                enlist(sleepers, hits.found[before..].iter().copied(), marks, slots);
            }
            searched += 1;
        }
        slots.iter().for_each(|&slot| marks[slot as usize] = false);
    }

    /// Moves a sleeper over its stand-in if it has one, since that row's contacts are its own.
    fn wake(
        &mut self,
        store: &mut Store,
        slot: usize,
        woken_from: &mut Vec<Option<u32>>,
        fields: &[Field],
        clock: Clock,
    ) {
        let sleepers = &mut store[Set::Sleepers];
        // It has missed this substep's `Integrate`.
        let velocity = accelerate_one(sleepers.motion[slot].xyz(), drive_of_one(sleepers, slot, fields), clock.h);
        sleepers.motion[slot].set_xyz(velocity);
        sleepers.badges[slot].quiet = 0;
        let (radius, badge) = (sleepers.offset[slot].w(), sleepers.badges[slot]);

        // Loners may have run ahead, so only one that must leaves the crowd here. Others are regrouped later.
        let set = if radius > 0.0 && !badge.is_sensor() { Set::Crowd } else { Set::Loners };
        store.misplaced |= set != store.set_for(radius, badge.filter, badge.is_sensor());
        if set == Set::Loners {
            self.forget(&mut store[Set::Crowd], slot);
        }
        let index = self.stand_ins[slot].take().map_or_else(|| store.allot(set), |index| index as usize);
        store.transfer((Set::Sleepers, slot), (set, index));
        if set == Set::Crowd {
            woken_from.resize(store[set].len(), None);
            woken_from[index] = Some(slot as u32);
        }
    }

    /// Makes `slots`, which are `marked`, the sleepers that have stand-ins.
    fn renew_stand_ins(&mut self, store: &mut Store, slots: &[u32], marked: &[bool]) {
        let [crowd, sleepers] = store.two_mut([Set::Crowd, Set::Sleepers]);
        for nth in 0..self.fringe.len() {
            let slot = self.fringe[nth].1 as usize;
            if !marked[slot] {
                self.forget(crowd, slot);
            }
        }
        for slot in slots.iter().map(|&slot| slot as usize) {
            let index = *self.stand_ins[slot].get_or_insert_with(|| crowd.push() as u32) as usize;
            crowd.copy(index, sleepers, slot);
            crowd.badges[index].stand_in = true;
        }
    }

    /// Notes where the stand-ins are after a sort.
    pub fn follow_sort(&mut self, store: &Store) {
        self.fringe.clear();
        if store.sleeping() == 0 {
            self.index.iter_mut().for_each(|levels| levels.refill(std::iter::empty()));
            return;
        }
        for (badge, index) in store[Set::Crowd].badges.iter().zip(0..).filter(|(badge, _)| badge.stand_in) {
            let (_, slot) = store.find(badge.key).expect("a stand-in has a sleeper");
            self.stand_ins[slot] = Some(index);
            self.fringe.push((index, slot as u32));
        }
    }

    /// Whether any particle has just woken, and so has [`bonds_of`](Self::bonds_of).
    pub fn has_woken(&self) -> bool {
        !self.scratch.woken_from.is_empty()
    }

    /// The contacts that a particle slept with, if it has just woken. `index` is from before the sort.
    pub fn bonds_of(&self, index: u32) -> Option<&Bonds> {
        Some(&self.bonds[(*self.scratch.woken_from.get(index as usize)?)? as usize])
    }
}

/// Adds the sleepers among `found` that are not yet marked to `slots`. They go in the order of their ids, since
/// that of their slots depends on the order in which the game happened to remove things.
fn enlist(sleepers: &Arrays, found: impl Iterator<Item = u32>, marks: &mut [bool], slots: &mut Vec<u32>) {
    let (before, badge) = (slots.len(), |slot: u32| -> Badge { sleepers.badges[slot as usize] });
    slots.extend(found.filter(|&slot| !badge(slot).is_gone() && !std::mem::replace(&mut marks[slot as usize], true)));
    slots[before..].sort_unstable_by_key(|&slot| badge(slot).id);
}
