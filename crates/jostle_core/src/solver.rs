//! The solver: all state, and a method for each stage.

use crate::advance::{self, Around, Sweep};
use crate::arrays::Window;
use crate::attachments::Attachment;
use crate::bodies::{self, Bodies, Stage};
use crate::broad_phase::{Obstacles, Outlook, PairList};
use crate::buffer::Scratch;
use crate::clock::{Clock, Step};
use crate::colliders::{Colliders, Proxy, Sensing, Setting, Sites};
use crate::loners::{self, Flock, Pass, Surroundings};
use crate::report::{Contact, Log};
use crate::shape::Aabb;
use crate::simd::{LANES, kernel};
use crate::sleep::{RESTLESS, Sleep};
use crate::springs::Springs;
use crate::store::{Set, Store};
use crate::tiles::Findings;
use crate::walls::{self, Wall};
use crate::{Field, Key, Workers, integrate, narrow_phase};

/// Particles, walls, colliders and contacts. A clone steps to the same bits as the original.
///
/// A step is [`begin_step`](Self::begin_step), and then for each substep [`integrate`](Self::integrate),
/// [`broad_phase`](Self::broad_phase), [`narrow_phase`](Self::narrow_phase), [`walls`](Self::walls) and
/// [`advance`](Self::advance), in that order; then [`end_step`](Self::end_step). Particles, enclosures,
/// colliders and fields are changed between steps.
#[derive(Clone, Default)]
pub struct Solver {
    pub(crate) store: Store,
    pub(crate) list: PairList,
    pub(crate) sleep: Sleep,
    pub(crate) walls: Vec<Wall>,
    pub(crate) colliders: Colliders,
    pub(crate) bodies: Bodies,
    pub(crate) springs: Springs,
    /// The particles that may be inside a collider. May repeat, or be gone.
    pub(crate) suspects: Vec<Key>,
    pub(crate) fields: Vec<Field>,
    /// The id of the last particle that was inserted.
    pub(crate) births: u32,
    pub(crate) clock: Clock,
    counts: Counts,
    /// Velocities that the caller has replaced since the last step, and whether they were many before this one.
    pub(crate) steered: usize,
    widely_steered: bool,
    loners_are_ahead: bool,
    /// Whether nothing looks at the particles between this step's stages.
    unwatched: bool,
    owed: Option<Owed>,
    sweep: Scratch<Sweep>,
    log: Scratch<Log>,
    flocks: Scratch<Vec<Flock>>,
    sensing: Scratch<Sensing>,
    pub(crate) attachments: Scratch<Vec<Attachment>>,
}

/// A stage that the crowd has yet to go through. The next one does it first for each tile, which is then in the cache.
#[derive(Clone, Copy, PartialEq)]
enum Owed {
    Integrate,
    Walls,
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
    /// How much work the current or last step took.
    pub fn counts(&self) -> Counts {
        Counts { pairs: self.list.pair_count(), ..self.counts }
    }

    /// The touches of the step so far, of all that report them. Pairs come in any order. A clone has none.
    pub fn contacts(&self) -> impl std::ops::Deref<Target = Vec<Contact>> {
        self.log.read()
    }

    /// Starts a step.
    pub fn begin_step(&mut self, workers: Workers, step: Step) {
        let clock = Clock::new(step);
        self.list.outdated |= self.store.regroup() | (clock.h != self.clock.h);
        self.list.outdated |= self.store.set_spins(self.store.census.spinners > 0);
        (self.clock, self.counts, self.loners_are_ahead, self.unwatched) = (clock, Counts::default(), false, false);
        self.widely_steered = 4 * std::mem::take(&mut self.steered) > self.store[Set::Crowd].len();
        self.log.contacts().clear();
        self.log.bends().clear();
        self.log.senses = self.store.census.sensors > 0 || self.colliders.any_sensor();
        let reports = self.store.census.reporters > 0 || self.colliders.any_reports();
        self.log.open = self.log.senses || reports || self.walls.iter().any(|wall| wall.reports);

        if !step.sleep {
            self.colliders.wake_within(Aabb::EVERYTHING);
        }
        self.start_attachments();
        self.ready_springs();
        self.ready_colliders();
        if self.colliders.walk(&self.walls, clock) {
            self.start_attachments();
            self.ready_colliders();
        }
        self.with_bodies(workers, Bodies::begin_step);
        self.rescue(workers);
        if !step.sleep {
            self.sleep.stir_all(&self.store);
        }

        if self.log.senses {
            self.sensing.begin_step(&self.store);
        }
    }

    fn ready_colliders(&mut self) {
        self.colliders.begin_step(self.clock, |bounds| {
            let (centre, reach) = bounds.sphere();
            self.sleep.disturb(&self.store, centre, reach, None);
            self.list.outdated = true;
        });
    }

    /// Takes the bodies through a stage. If that leaves one where particles do not expect it, they look again.
    fn with_bodies(&mut self, workers: Workers, stage: fn(&mut Bodies, &mut Colliders, Stage)) {
        if self.colliders.any_body() {
            let Self { walls, fields, log, clock, .. } = self;
            stage(&mut self.bodies, &mut self.colliders, Stage { workers, walls, fields, log, clock: *clock });
            if std::mem::take(&mut self.bodies.outdates_particles) {
                self.list.outdated = true;
                let far = RESTLESS * self.list.index.plan.typical_radius;
                self.colliders.stir_around(far, self.clock.step.dt, |bounds| {
                    let (centre, reach) = bounds.sphere();
                    self.sleep.disturb(&self.store, centre, reach, None);
                });
            }
        }
    }

    /// Whether the substeps of the step that has begun would change nothing, and so may be left out.
    pub fn is_idle(&self) -> bool {
        let settled = !self.list.outdated && !self.sleep.is_pending();
        settled && self.active_len() == 0 && self.colliders.is_still() && self.springs.are_asleep()
    }

    /// Promises, at the start of a step, that nothing will look at particles between its stages. That gives the same bits
    /// sooner: those that meet no others go through the whole step now, and the others through two stages at a time.
    pub fn run_unwatched(&mut self, workers: Workers) {
        self.unwatched = true;
        // A sleeper may be about to wake as a loner, and would miss the step.
        // And colliders that move or can be moved must be met substep by substep, as must springs.
        if !self.sleep.is_pending()
            && self.colliders.movers.is_empty()
            && !self.colliders.any_body()
            && self.attachments.is_empty()
            && !self.springs.holds_loner(&self.store)
        {
            self.run_loners(workers, Pass::Whole);
            self.loners_are_ahead = true;
        }
    }

    fn run_loners(&mut self, workers: Workers, pass: Pass) {
        if !self.loners_are_ahead {
            let Self { walls, colliders, fields, log, clock, .. } = self;
            let around = Surroundings { walls, colliders, fields, log, clock: *clock };
            loners::run(workers, &mut self.flocks, self.store[Set::Loners].window(), around, pass);
        }
    }

    /// Accelerations, fields, damping and springs change the velocities, and lasting contacts push as in the last substep.
    pub fn integrate(&mut self, workers: Workers) {
        self.pay(workers);
        self.with_bodies(workers, Bodies::list);
        self.bodies.integrate(&mut self.colliders, self.clock.h, self.store[Set::Loners].len() > 0);
        let fields = &self.fields;
        if !fields.is_empty() {
            self.store[Set::Crowd].remember_steady();
            let particles = self.store[Set::Crowd].window();
            workers.chunks(particles.len(), particles, |_, window| {
                kernel!(workers.simd, simd => integrate::feel(simd, window, fields));
            });
        }
        self.owed = Some(Owed::Integrate);
        if !(self.is_plain() && self.springs.are_asleep() && self.attachments.is_empty() && self.list.is_leased()) {
            self.pay(workers);
        }
        self.run_loners(workers, Pass::Integrate);
        self.pull_springs(workers);
        self.clock.integrated = true;
        self.follow_parents(self.clock.step.substeps - self.clock.remaining);
    }

    /// Takes the crowd through any stage that it owes. Each stage starts so, as a caller may have left out the last.
    fn pay(&mut self, workers: Workers) {
        match self.owed.take() {
            Some(Owed::Integrate) => {
                let (particles, clock) = (self.store[Set::Crowd].window(), self.clock);
                workers.chunks(particles.len(), particles, |_, window| integrate::run(workers, window, clock));
            }
            Some(Owed::Walls) => self.meet_faces(workers, [true, true]),
            None => {}
        }
    }

    /// Returns whether the crowd owes this `stage`, which is then the caller's to do. Any other is paid.
    fn take_over(&mut self, workers: Workers, stage: Owed) -> bool {
        let owes = self.owed.take_if(|owed| *owed == stage).is_some();
        self.pay(workers);
        owes
    }

    /// Whether the crowd's stages follow each other with nothing between.
    fn is_plain(&self) -> bool {
        self.unwatched && self.sleep.is_aloof()
    }

    /// Wakes sleepers, sorts the particles and lists the pairs that can touch, if the last list no longer covers them.
    pub fn broad_phase(&mut self, workers: Workers) {
        if !self.sleep.is_pending() && self.list.renew(workers, &self.store[Set::Crowd], self.clock) {
            return;
        }
        self.pay(workers);
        let Self { store, list, sleep, walls, colliders, clock, .. } = self;
        list.log_watches(&mut store[Set::Crowd], colliders, false, &mut self.log);
        list.tiles.iter_mut().for_each(|tile| self.suspects.append(&mut tile.sites.buried));
        sleep.exchange(workers, store, &self.fields, *clock);
        let obstacles = Obstacles { walls, colliders, knots: &self.springs.knots, sleep, resists: store.resists };
        list.rebuild(workers, &mut store[Set::Crowd], obstacles, *clock);
        store.rehouse_crowd();
        sleep.follow_sort(store);
        if self.log.is_open() {
            list.choose_watches(workers, &store[Set::Crowd]);
        }
        self.counts.listings += 1;
        self.counts.tested += list.effort() * LANES;
        if sleep.has_woken() {
            self.share_rest();
        }
    }

    /// Listed pairs push each other apart.
    pub fn narrow_phase(&mut self, workers: Workers) {
        let owed = self.take_over(workers, Owed::Integrate);
        let (list, crowd, clock) = (&mut self.list, &mut self.store[Set::Crowd], self.clock);
        self.sleep.hold(crowd);
        let outlook = Outlook {
            course: &list.course,
            progress: list.progress(),
            typical_pull: list.index.plan.typical_pull,
            steered: self.widely_steered,
        };
        let first = |window: Window| {
            if owed {
                integrate::run(workers, window, clock);
            }
        };
        list.tiling.each_group(workers, &mut list.tiles, crowd.window(), first, |batches, window, base, strays| {
            let findings = Findings { base, strays, log: &self.log };
            kernel!(workers.simd, simd => narrow_phase::solve(simd, batches, window, outlook, findings, clock));
        });
    }

    /// Particles and then bodies rest on each other, the colliders and the enclosures' walls, and reflect from them.
    pub fn walls(&mut self, workers: Workers) {
        self.pay(workers);
        if self.walls.is_empty() && !self.colliders.any_solid() {
            return;
        }
        self.run_loners(workers, Pass::Sites);
        if !self.colliders.any_body() {
            self.owed = Some(Owed::Walls);
            if !self.is_plain() {
                self.pay(workers);
            }
            return self.run_loners(workers, Pass::Walls);
        }
        self.meet_faces(workers, [true, false]);
        for proxy in proxies(&mut self.list, &mut self.flocks) {
            if std::mem::take(&mut proxy.stirred) {
                self.colliders.wake(proxy.id);
            }
        }
        self.with_bodies(workers, Bodies::list);
        self.colliders.count_pushers(proxies(&mut self.list, &mut self.flocks));
        self.meet_faces(workers, [false, true]);
        self.run_loners(workers, Pass::Walls);
        self.colliders.unload();
        self.colliders.take_in(proxies(&mut self.list, &mut self.flocks));
        self.with_bodies(workers, Bodies::solve);
    }

    /// Brings the crowd's sites up to date, or solves those and the walls, or both.
    fn meet_faces(&mut self, workers: Workers, parts: [bool; 2]) {
        let (tiling, setting) =
            (self.list.tiling, Setting { colliders: &self.colliders, log: &self.log, clock: self.clock });
        tiling.each(workers, &mut self.list.tiles, self.store[Set::Crowd].window(), |k, tile, window| {
            tile.meet_faces(workers, (window, tiling.start(k)), (&self.walls, setting), parts);
        });
    }

    /// Positions move by the velocities, and particles that the list does not cover are swept.
    pub fn advance(&mut self, workers: Workers) {
        let owed = self.take_over(workers, Owed::Walls);
        // Bodies correct their positions against where colliders are at the end of the substep. Walls that are still
        // owed need them at its start, and are only owed when there are no bodies.
        if !owed {
            self.colliders.count_travel(self.clock.h);
        }
        let watching = self.active_len() > 0 || !self.springs.is_empty() || !self.attachments.is_empty();
        let posed = self.bodies.advance(workers, &mut self.colliders, self.clock, watching);
        let (list, clock) = (&mut self.list, self.clock);
        let [crowd, sleepers] = self.store.two_mut([Set::Crowd, Set::Sleepers]);
        self.sleep.hold_unstruck(crowd);
        let (tiling, times) = (list.tiling, (clock.h, list.progress()));
        let faces = (&self.walls[..], Setting { colliders: &self.colliders, log: &self.log, clock });
        tiling.each(workers, &mut list.tiles, (crowd.window(), &list.course[..]), |k, tile, mut particles| {
            if owed {
                tile.meet_faces(workers, (particles.0.reborrow(), tiling.start(k)), faces, [true, true]);
            }
            kernel!(workers.simd, simd => advance::advance(simd, particles, times, tiling.start(k), &mut tile.strays));
        });
        if self.log.is_open() {
            tiling.each(workers, &mut list.tiles, (), |_, tile, ()| tile.tally_watches(crowd, &list.walls));
        }
        let around = Around {
            colliders: &self.colliders,
            knots: &self.springs.knots,
            sleep: &self.sleep,
            sleepers,
            log: &self.log,
            clock,
        };
        let swept = self.sweep.run(workers, crowd, list, around);
        list.grow_older(swept);
        self.counts.swept += swept;
        self.sleep.pass_on_blows(&mut self.store);

        self.run_loners(workers, Pass::Advance);
        self.colliders.take_in(self.sweep.proxies.0.iter_mut());
        self.sweep.proxies.0.clear();
        if owed {
            self.colliders.count_travel(clock.h);
        }
        self.colliders.advance(clock.h, posed);
        self.follow_parents(clock.step.substeps + 1 - clock.remaining);
        Set::AWAKE.into_iter().for_each(|set| self.store[set].forget_forces());
        self.clock = Clock { remaining: (clock.remaining - 1).max(1), integrated: false, ..clock };
    }

    /// Ends the step: particles leave any wall that rounding has left them in, and quiet ones fall asleep.
    pub fn end_step(&mut self, workers: Workers) {
        self.pay(workers);
        self.with_bodies(workers, Bodies::end_step);
        let (list, crowd, clock) = (&mut self.list, &mut self.store[Set::Crowd], self.clock);
        if !list.walls.is_empty() {
            list.tiling.each(workers, &mut list.tiles, &mut crowd.offset[..], |_, tile, offsets| {
                kernel!(workers.simd, simd => walls::expel(simd, &tile.walls, &list.walls, offsets));
            });
        }
        list.log_watches(crowd, &self.colliders, true, &mut self.log);
        sites(list, &mut self.flocks).for_each(|sites| self.suspects.append(&mut sites.buried));
        if self.colliders.any_sensor() {
            bodies::sense(&self.colliders, &self.log);
        }
        if self.log.senses {
            self.sensing.end_step(workers, &self.store, &self.colliders, &self.sleep, &mut self.log);
        }
        self.colliders.end_step(clock.step.dt);
        if clock.step.planar {
            self.keep_to_the_plane();
        }
        if clock.step.sleep {
            self.sleep.review(workers, &mut self.store, &mut self.list, clock.step.dt, clock.h);
        }
        self.rest_springs();
        self.end_attachments();
    }

    /// The normals from within a mesh or a hull can tilt out of the plane, as can the warm start from before a world was
    /// planar. A pile would buckle out of it from there.
    fn keep_to_the_plane(&mut self) {
        for set in Set::AWAKE {
            let particles = &mut self.store[set];
            let moved = (0..particles.len()).fold(false, |moved, index| moved | particles.flatten(index));
            self.list.outdated |= moved && set == Set::Crowd;
        }
        self.sleep.stirred().for_each(|slot| _ = self.store[Set::Sleepers].flatten(slot));
    }
}

/// What every window of particles has to tell the bodies, in order.
fn proxies<'a>(list: &'a mut PairList, flocks: &'a mut [Flock]) -> impl Iterator<Item = &'a mut Proxy> {
    sites(list, flocks).flat_map(|sites| &mut sites.proxies.0)
}

fn sites<'a>(list: &'a mut PairList, flocks: &'a mut [Flock]) -> impl Iterator<Item = &'a mut Sites> {
    list.tiles.iter_mut().map(|tile| &mut tile.sites).chain(flocks.iter_mut().map(|flock| &mut flock.sites))
}
