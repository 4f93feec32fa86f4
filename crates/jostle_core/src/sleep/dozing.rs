//! Falling asleep, at the end of a step.

use super::{Bonds, RESTLESS, Sleep};
use crate::arrays::{Arrays, Window};
use crate::broad_phase::PairList;
use crate::index::Sphere;
use crate::simd::*;
use crate::store::{Set, Store};
use crate::workers::Workers;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A particle is quiet below this share of `√(pull·radius)`: half a millimetre a second for the default one.
///
/// Without a pull only perfect stillness counts, so nothing that drifts sleeps. Higher freezes slow slides.
pub(crate) const QUIET_SPEED: f32 = 5e-4;

/// Seconds between chances to fall asleep. Sleeping in batches keeps the cost of it down.
const REVIEW: f32 = 0.125;

/// A particle falls asleep when it has been quiet through this many reviews.
pub(crate) const QUIET_REVIEWS: u8 = 4;

impl Sleep {
    /// Notes how the crowd has moved in a step of `dt` seconds, and puts to sleep those that have long been quiet.
    pub fn review(&mut self, workers: Workers, store: &mut Store, list: &mut PairList, dt: f32, h: f32) {
        let restless = AtomicBool::new(false);
        let crowd = store[Set::Crowd].window();
        workers.chunks(crowd.len(), crowd, |_, window| {
            restless.fetch_or(kernel!(workers.simd, simd => watch(simd, window, dt)), Relaxed);
        });
        list.outdated |= restless.into_inner() && store.sleeping() > 0;

        self.since_review += dt;
        if self.since_review < REVIEW {
            return;
        }
        self.since_review = 0.0;
        let first_new = self.fringe.len();
        for index in 0..store[Set::Crowd].len() {
            let badge = &mut store[Set::Crowd].badges[index];
            badge.quiet = badge.quiet.saturating_add(1);
            if badge.quiet > QUIET_REVIEWS && !badge.stand_in {
                self.put_to_sleep(store, index);
            }
        }
        if first_new < self.fringe.len() {
            self.keep_bonds(store, list, h);
            self.index_sleepers(store, first_new);
            list.outdated = true;
        }
    }

    /// Copies a particle to the sleepers, and leaves its row as the stand-in.
    fn put_to_sleep(&mut self, store: &mut Store, index: usize) {
        let slot = store.allot(Set::Sleepers);
        let [crowd, sleepers] = store.two_mut([Set::Crowd, Set::Sleepers]);
        crowd.halt(index);
        crowd.unaided[index].set_w(0.0);
        sleepers.copy(slot, crowd, index);
        crowd.badges[index].stand_in = true;
        self.bonds.resize_with(sleepers.len(), Bonds::default);
        self.stand_ins.resize(sleepers.len(), None);
        (self.bonds[slot], self.stand_ins[slot]) = (Bonds::default(), Some(index as u32));
        self.fringe.push((index as u32, slot as u32));
        store.house(Set::Sleepers, slot);
    }

    /// Gives the sleepers the impulses of the listed contacts that they are in.
    fn keep_bonds(&mut self, store: &Store, list: &PairList, h: f32) {
        let badges = &store[Set::Crowd].badges;
        let slot_of = |index: usize| Some(store.find(Some(badges[index]).filter(|it| it.stand_in)?.key)?.1);
        for (k, tile) in list.tiles.iter().enumerate() {
            tile.for_each_hold(&list.walls, |particle, wall, _, held| {
                let slot = slot_of(list.tiling.start(k) + particle as usize);
                slot.into_iter().for_each(|slot| self.bonds[slot].hold(wall, held.impulse / h));
            });
        }
        for (k, tile) in list.tiles.iter().enumerate() {
            let partners = |(nth, a)| tile.partners_of(nth).iter().map(move |&b| (a, b as usize));
            for ((a, b), impulse) in list.tiling.range(k).enumerate().flat_map(partners).zip(tile.batches.impulses()) {
                for (own, other, impulse) in [(a, b, -impulse), (b, a, impulse)] {
                    slot_of(own).into_iter().for_each(|slot| self.bonds[slot].set(badges[other].id, impulse / h));
                }
            }
        }
    }

    /// Adds the sleepers from `first_new` on in the fringe to the small part of the index, or starts afresh.
    fn index_sleepers(&mut self, store: &Store, first_new: usize) {
        let sleepers = &store[Set::Sleepers];
        let [large, small] = &mut self.index;
        if 8 * (small.len() + self.fringe.len() - first_new) > large.len() {
            self.index_all(sleepers);
        } else {
            small.extend(self.fringe[first_new..].iter().map(|&(_, slot)| entry(sleepers, slot as usize)));
        }
    }

    /// Puts every sleeper in the large part of the index.
    pub(super) fn index_all(&mut self, sleepers: &Arrays) {
        let [large, small] = &mut self.index;
        large.refill(sleepers.residents().map(|(slot, _)| entry(sleepers, slot)));
        small.refill(std::iter::empty());
    }
}

/// What the index holds for a sleeper.
fn entry(sleepers: &Arrays, slot: usize) -> (Sphere, u32) {
    (Sphere { centre: sleepers.position(slot), reach: sleepers.offset[slot].w() }, slot as u32)
}

/// Advances the odometers, restarts the wait of those that are not quiet, and returns whether any is restless.
#[inline(always)]
fn watch<S: Simd>(simd: S, particles: Window, dt: f32) -> bool {
    let mut restless = false;
    for first in particles.blocks() {
        let (mut speed, (surface, radius)) =
            (load(simd, particles.motion, first).0.length(), load(simd, particles.surface, first));
        if !particles.spin.is_empty() {
            speed += load(simd, particles.spin, first).0.length();
        }
        let (unaided, odometer) = load(simd, particles.unaided, first);
        let odometer = odometer + speed * dt;
        store(particles.unaided, first, unaided, odometer);
        restless |= odometer.simd_gt(radius * RESTLESS).any_true();
        let loud = speed.simd_gt((surface.z * radius).sqrt() * QUIET_SPEED).to_bitmask();
        for (lane, badge) in particles.badges[first..].iter_mut().take(LANES).enumerate() {
            badge.quiet *= u8::from(loud >> lane & 1 == 0);
        }
    }
    restless
}
