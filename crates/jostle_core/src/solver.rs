//! The solver: all state, and a method for each stage.

use crate::advance::{self, Sweep};
use crate::broad_phase::{Outlook, PairList};
use crate::buffer::Scratch;
use crate::clock::Clock;
use crate::simd::{LANES, kernel};
use crate::store::{Set, Store};
use crate::walls::{self, Wall};
use crate::{Enclosure, Key, Particle, Workers, integrate, loners, narrow_phase};
use glam::Vec3A;

/// Particles, walls and contacts. A clone steps to the same bits as the original.
///
/// A step is [`begin_step`](Self::begin_step), and then for each substep [`integrate`](Self::integrate),
/// [`broad_phase`](Self::broad_phase), [`narrow_phase`](Self::narrow_phase), [`walls`](Self::walls) and
/// [`advance`](Self::advance), in that order. Particles and enclosures are changed between steps.
#[derive(Clone, Default)]
pub struct Solver {
    pub(crate) store: Store,
    pub(crate) list: PairList,
    walls: Vec<Wall>,
    pub(crate) clock: Clock,
    counts: Counts,
    sweep: Scratch<Sweep>,
}

/// How much work the current or last step took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Pairs of particles on the list, which touch or soon could.
    pub pairs: usize,
    /// Times that the list was made anew.
    pub listings: usize,
    /// Pairs that were tested in making it.
    pub tested: usize,
    /// Particles that were swept one by one, summed over the substeps.
    pub swept: usize,
}

impl Solver {
    /// The number of particles.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no particles.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a particle has this key.
    #[inline]
    pub fn contains(&self, key: Key) -> bool {
        self.store.find(key).is_some()
    }

    /// A particle's position and velocity.
    #[inline]
    pub fn state(&self, key: Key) -> Option<(Vec3A, Vec3A)> {
        let (set, index) = self.store.find(key)?;
        let particles = &self.store[set];
        Some((particles.anchor[index].whole() + particles.offset[index].whole(), particles.motion[index].whole()))
    }

    /// Adds a particle, in place of any with this key. One that is outside an enclosure is placed inside.
    ///
    /// Results depend on the order in which particles are inserted, and on neither their keys nor the order of
    /// updates and removals.
    pub fn insert(&mut self, key: Key, particle: &Particle) {
        self.remove(key);
        let set = Set::of(particle);
        let index = self.store.insert(key, set);
        self.store[set].write(index, particle, self.clock.h);
        self.settle(set, index);
    }

    /// Overwrites a particle; values that it already has change nothing. Returns false if it has to be
    /// [inserted](Self::insert) instead, because it is new or has become another kind of particle.
    #[must_use]
    pub fn update(&mut self, key: Key, particle: &Particle) -> bool {
        let Some((set, index)) = self.store.find(key).filter(|&(set, _)| set == Set::of(particle)) else {
            return false;
        };
        if self.store[set].write(index, particle, self.clock.h) {
            self.settle(set, index);
        }
        true
    }

    fn settle(&mut self, set: Set, index: usize) {
        self.walls.iter().for_each(|wall| wall.confine(&mut self.store[set], index));
        self.list.outdated |= set == Set::Crowd;
    }

    /// Removes the particle with this key, if there is one.
    pub fn remove(&mut self, key: Key) {
        self.list.outdated |= self.store.remove(key) == Some(Set::Crowd);
    }

    /// Replaces the enclosures, and places inside them any particle that is not.
    pub fn set_enclosures(&mut self, enclosures: impl Iterator<Item = Enclosure> + Clone) {
        let walls = || enclosures.clone().enumerate().flat_map(|(nth, enclosure)| enclosure.walls(nth));
        if walls().eq(self.walls.iter().copied()) {
            return;
        }
        self.walls.clear();
        self.walls.extend(walls());
        self.list.outdated = true;
        for set in Set::ALL {
            (0..self.store[set].len()).for_each(|index| self.settle(set, index));
        }
    }

    /// How much work the current or last step took.
    pub fn counts(&self) -> Counts {
        Counts { pairs: self.list.pair_count(), ..self.counts }
    }

    /// Starts a step of `dt` seconds in `substeps` equal parts. Both must be within [`limits`](crate::limits).
    pub fn begin_step(&mut self, dt: f32, substeps: u32) {
        let clock = Clock::new(dt, substeps);
        if clock.h != self.clock.h {
            self.list.outdated = true;
            for set in Set::ALL {
                let particles = &mut self.store[set];
                for (unaided, drive) in particles.unaided.iter_mut().zip(&particles.drive) {
                    unaided.set_w(integrate::gain(drive.w(), clock.h));
                }
            }
        }
        (self.clock, self.counts) = (clock, Counts::default());
    }

    /// Accelerations and damping change the velocities, and lasting contacts push as they did in the last substep.
    pub fn integrate(&mut self, workers: Workers) {
        for set in Set::ALL {
            let particles = self.store[set].window();
            workers.chunks(particles.len(), particles, |_, window| {
                kernel!(workers.simd, simd => integrate::integrate(simd, window));
            });
        }
        self.clock.integrated = true;
    }

    /// Sorts the particles and lists the pairs that can touch, if the last list no longer covers them.
    pub fn broad_phase(&mut self, workers: Workers) {
        if self.list.refresh(workers, &mut self.store[Set::Crowd], &self.walls, self.clock) {
            self.store.rehome_crowd();
            self.counts.listings += 1;
            self.counts.tested += self.list.effort() * LANES;
        }
    }

    /// Listed pairs push each other apart.
    pub fn narrow_phase(&mut self, workers: Workers) {
        let (list, clock) = (&mut self.list, self.clock);
        let outlook =
            Outlook { course: &list.course, progress: list.progress(), typical_pull: list.index.plan.typical_pull };
        let particles = self.store[Set::Crowd].window();
        list.tiling.each_group(workers, &mut list.tiles, particles, |batches, window, base, strays| {
            kernel!(workers.simd, simd => narrow_phase::solve(simd, batches, window, outlook, base, strays, clock));
        });
    }

    /// Particles rest on the enclosures' walls, and reflect from them.
    pub fn walls(&mut self, workers: Workers) {
        let (tiling, walls, clock) = (self.list.tiling, &self.walls[..], self.clock);
        if walls.is_empty() {
            return;
        }
        tiling.each(workers, &mut self.list.tiles, self.store[Set::Crowd].window(), |k, tile, window| {
            let (contacts, base) = ((&mut tile.walls[..], walls), tiling.start(k));
            kernel!(workers.simd, simd => walls::solve(simd, contacts, window, base, &mut tile.strays, clock));
        });
        let particles = self.store[Set::Loners].window();
        workers.chunks(particles.len(), particles, |_, window| {
            kernel!(workers.simd, simd => loners::meet_walls(simd, window, walls, clock));
        });
    }

    /// Positions move by the velocities, and particles that the list does not cover are swept.
    pub fn advance(&mut self, workers: Workers) {
        let (list, walls, clock) = (&mut self.list, &self.walls[..], self.clock);
        let (crowd, tiling, times) = (&mut self.store[Set::Crowd], list.tiling, (clock.h, list.progress()));
        tiling.each(workers, &mut list.tiles, (crowd.window(), &list.course[..]), |k, tile, particles| {
            kernel!(workers.simd, simd => advance::advance(simd, particles, times, tiling.start(k), &mut tile.strays));
        });
        let swept = self.sweep.run(workers, crowd, list, clock);
        list.grow_older(swept);
        self.counts.swept += swept;
        if clock.remaining == 1 && !walls.is_empty() {
            tiling.each(workers, &mut list.tiles, &mut crowd.offset[..], |_, tile, offsets| {
                kernel!(workers.simd, simd => walls::expel(simd, &tile.walls, walls, offsets));
            });
        }

        let particles = self.store[Set::Loners].window();
        workers.chunks(particles.len(), particles, |_, window| {
            kernel!(workers.simd, simd => loners::advance(simd, window, walls, clock));
        });
        Set::ALL.into_iter().for_each(|set| self.store[set].forget_forces());
        self.clock = Clock { remaining: (clock.remaining - 1).max(1), integrated: false, ..clock };
    }
}
