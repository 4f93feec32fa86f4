//! Takes the strays' impacts one by one, in the order of time. Whatever is hit becomes a stray too.

use super::forecast::{Around, Obstacle, Scene, path, seen_from};
use crate::arrays::Arrays;
use crate::broad_phase::PairList;
use crate::buffer::Snug;
use crate::clock::Clock;
use crate::colliders::{Path, Proxies};
use crate::contact::impact::{self, MOST_IMPACTS};
use crate::contact::spin::{self, Grip};
use crate::contact::support::CRUSH_DEPTH;
use crate::contact::{Barrier, Blend};
use crate::index::{Hits, Levels};
use crate::report::{Bounce, Contact, Party};
use crate::simd::*;
use crate::workers::Workers;
use glam::Vec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The share of its speed that a particle keeps when it halts crushing another against something immovable.
///
/// That momentum would reach the wall after thousands of impacts. Keeping all of it winds the contacts up until
/// they throw the particle back, again and again.
const JAMMED_KEEPS: f32 = 0.5;

/// Strays whose first forecasts one thread makes at a time.
const STRAYS_IN_A_JOB: usize = 16;

/// Working memory for the sweep, which carries nothing from one substep to the next.
#[derive(Default)]
pub(crate) struct Sweep {
    /// For each particle, its place in `strays` plus one, or zero.
    places: Vec<u32>,
    strays: Vec<Stray>,
    paths: Levels,
    queue: BinaryHeap<Reverse<Event>>,
    jobs: Vec<Job>,
    hits: Hits,
    /// What the strays have done to bodies.
    pub proxies: Proxies,
    /// Whether something immovable has been hit in this substep.
    braced: bool,
    /// Whether a stray is waiting for a sleeper to wake.
    waiting: bool,
}

#[derive(Clone, Copy, Default)]
struct Stray {
    particle: u32,
    /// Its impacts so far, which also tells whether a forecast is still good.
    impacts: u32,
    /// Its true velocity, once it has halted and its row holds zero.
    kept: Option<Vec3>,
    /// When it halted, in seconds into the substep.
    halted_at: f32,
    /// Whether it has hit something that it was already deep inside.
    crushing: bool,
}

/// A forecast impact.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The bits of the time into the substep, which order as the times do.
    time: u32,
    particle: u32,
    obstacle: Obstacle,
    /// The impacts that the two had had when it was forecast.
    impacts: [u32; 2],
}

#[derive(Default)]
struct Job {
    hits: Hits,
    events: Vec<Reverse<Event>>,
}

impl Sweep {
    /// Follows the tiles' strays through the substep that has just been advanced, and returns how many there were.
    pub fn run(&mut self, workers: Workers, particles: &mut Arrays, list: &mut PairList, around: Around) -> usize {
        let clock = around.clock;
        self.places.fit(particles.len());
        for tile in &mut list.tiles {
            tile.strays.drain(..).for_each(|particle| _ = self.enrol(particle));
        }
        if self.strays.is_empty() {
            return 0;
        }
        let paths = self.strays.iter().map(|stray| (path(particles, stray.particle as usize, clock.h), stray.particle));
        self.paths.refill(paths);
        self.braced = false;
        self.forecast_all(workers, particles, list, around);
        kernel!(workers.simd, simd => self.take_impacts(simd, particles, list, around));

        for stray in &self.strays {
            let index = stray.particle as usize;
            self.places[index] = 0;
            if let Some(velocity) = stray.kept {
                let (start, radius, badge) =
                    (particles.exact_position(index), particles.offset[index].w(), particles.badges[index]);
                let still = Path { start, travel: Vec3::ZERO, radius, during: [stray.halted_at * clock.rate, 1.0] };
                if !around.colliders.movers.is_empty()
                    && let Some(shove) = kernel!(workers.simd, simd => around.colliders.shove(simd, still, badge))
                {
                    particles.offset[index].add_xyz(shove);
                    list.tiles[0].sites.buried.push(badge.key);
                }
                particles.motion[index].set_xyz(velocity);
                if stray.crushing && self.braced {
                    particles.kick(index, velocity * (JAMMED_KEEPS - 1.0));
                }
            }
            list.walls.iter().for_each(|wall| wall.expel(particles, index));
        }
        list.outdated |= std::mem::take(&mut self.waiting);
        self.strays.drain(..).len()
    }

    fn enrol(&mut self, particle: u32) -> &mut Stray {
        let place = &mut self.places[particle as usize];
        if *place == 0 {
            self.strays.push(Stray { particle, ..Stray::default() });
            *place = self.strays.len() as u32;
        }
        &mut self.strays[*place as usize - 1]
    }

    fn stray(&self, particle: u32) -> Stray {
        self.places[particle as usize].checked_sub(1).map_or_else(Stray::default, |place| self.strays[place as usize])
    }

    fn impacts_of(&self, obstacle: Obstacle) -> u32 {
        match obstacle {
            Obstacle::Particle(other) => self.stray(other).impacts,
            _ => 0,
        }
    }

    /// Makes every stray's first forecast, in parallel: most hit nothing, so this is most of the sweep's work.
    fn forecast_all(&mut self, workers: Workers, particles: &Arrays, list: &PairList, around: Around) {
        let mut jobs = std::mem::take(&mut self.jobs);
        let count = (self.strays.len() / STRAYS_IN_A_JOB).clamp(1, 32);
        jobs.resize_with(jobs.len().max(count), Job::default);
        let scene = Scene { particles, list, strays: &self.paths, around };
        let cut = |job: usize| job * self.strays.len() / count;
        workers.each(&mut jobs[..count], cut, &self.strays[..], |_, job, strays| {
            kernel!(workers.simd, simd => for stray in strays {
                job.events.extend(self.forecast(simd, scene, stray.particle, 0.0, &mut job.hits));
            });
        });
        jobs.iter_mut().for_each(|job| self.queue.extend(job.events.drain(..)));
        self.jobs = jobs;
    }

    #[inline(always)]
    fn forecast<S: Simd>(
        &self,
        simd: S,
        scene: Scene,
        particle: u32,
        now: f32,
        hits: &mut Hits,
    ) -> Option<Reverse<Event>> {
        // An impact must be able to change someone's path, or it would be forecast again for ever.
        let yields = |index: usize| scene.particles.motion[index].w() > 0.0 && self.stray(index as u32).kept.is_none();
        let own_yields = yields(particle as usize);
        let (time, obstacle) = scene
            .first_impact(simd, (particle as usize, now, own_yields), hits, |other| own_yields || yields(other))?;
        let impacts = [self.stray(particle).impacts, self.impacts_of(obstacle)];
        Some(Reverse(Event { time: time.to_bits(), particle, obstacle, impacts }))
    }

    #[inline(always)]
    fn take_impacts<S: Simd>(&mut self, simd: S, particles: &mut Arrays, list: &PairList, around: Around) {
        let mut hits = std::mem::take(&mut self.hits);
        while let Some(Reverse(Event { time, particle, obstacle, impacts })) = self.queue.pop() {
            if self.stray(particle).impacts != impacts[0] {
                continue;
            }
            let (now, mut affected) = (f32::from_bits(time), [Some(particle), None]);
            if self.impacts_of(obstacle) == impacts[1] {
                self.strike(simd, particles, list, (particle, obstacle), now, around);
                if let Obstacle::Particle(other) = obstacle {
                    affected[1] = Some(other);
                }
            }
            for particle in affected.into_iter().flatten() {
                let scene = Scene { particles, list, strays: &self.paths, around };
                let event = self.forecast(simd, scene, particle, now, &mut hits);
                self.queue.extend(event);
            }
        }
        self.hits = hits;
    }

    /// Applies one impact.
    #[inline(always)]
    fn strike<S: Simd>(
        &mut self,
        simd: S,
        particles: &mut Arrays,
        list: &PairList,
        (particle, obstacle): (u32, Obstacle),
        now: f32,
        around: Around,
    ) {
        let (own, Around { log, clock, .. }) = (particle as usize, around);
        let offset = particles.offset[own].xyz() - particles.motion[own].xyz() * (clock.h - now);
        let barrier = match obstacle {
            Obstacle::Particle(other) => return self.strike_pair(simd, particles, [particle, other], now, around),
            Obstacle::Sleeper => {
                self.waiting = true;
                return self.deflect(particles, particle, Vec3::ZERO, true, now, clock);
            }
            Obstacle::Wall(wall) => list.walls[wall as usize].barrier(),
            Obstacle::Collider(id, [normal, velocity]) => {
                let [normal, velocity] = [normal, velocity].map(|bits| Vec3::from(bits.map(f32::from_bits)));
                Barrier { velocity, ..around.colliders[id].barrier(id, Default::default(), normal) }
            }
        };
        let velocity = self.true_velocity(particles, particle);
        let point =
            particles.anchor[own].xyz().as_dvec3() + (offset - barrier.normal * particles.offset[own].w()).as_dvec3();
        let change =
            self.proxies.strike(around.colliders, barrier, (point, particles.motion[own].w()), |barrier, yielding| {
                self.braced |= yielding[0] == 0.0;
                barrier.rebound(simd, &mut particles.window(), own, (velocity, yielding), now, clock)
            });
        log.bounce(&particles.window(), own, &barrier, Bounce { offset, change, time: Some(now) }, clock);
        self.deflect(particles, particle, change, false, now, clock);
    }

    fn true_velocity(&self, particles: &Arrays, particle: u32) -> Vec3 {
        self.stray(particle).kept.unwrap_or(particles.motion[particle as usize].xyz())
    }

    /// Goes through the batches' own law, with the same pair in every lane.
    #[inline(always)]
    fn strike_pair<S: Simd>(
        &mut self,
        simd: S,
        particles: &mut Arrays,
        pair: [u32; 2],
        now: f32,
        Around { log, clock, .. }: Around,
    ) {
        let ([own, other], lanes) = (pair.map(|particle| particle as usize), pair.map(|particle| [particle; LANES]));
        let (at, other_at) =
            (Indices::new(simd, &lanes[0], particles.len()), Indices::new(simd, &lanes[1], particles.len()));
        let (surface, other_surface) = (at.gather(&particles.surface), other_at.gather(&particles.surface));
        let (normal, distance) = seen_from(particles, other, at, clock.h - now).0.direction_and_length();
        let blend = Blend::of(surface, other_surface);
        if (surface.1 + other_surface.1 - distance).simd_gt(blend.size * CRUSH_DEPTH).any_true() {
            pair.into_iter().for_each(|particle| self.enrol(particle).crushing = true);
        }

        let lightness = [own, other].map(|index| particles.motion[index].w());
        let total = lightness[0] + lightness[1];
        let shares = lightness.map(|lightness| lightness / total);
        let mut grip = None;
        if let Some((a, b)) = particles.spin.get(own).zip(particles.spin.get(other)) {
            let share = 1.0 / (a.w() * shares[0] + b.w() * shares[1] + 1.0);
            grip = Some(Grip { rim: Wide3::splat(simd, a.xyz() + b.xyz()), share: splat(simd, share) });
        }
        let velocity =
            Wide3::splat(simd, self.true_velocity(particles, pair[0]) - self.true_velocity(particles, pair[1]));
        let (motion, pull) =
            ((velocity, spin::sliding(grip, velocity, normal)), other_at.gather_relative(at, &particles.drive).0);
        let (change, normal) =
            (impact::rebound(normal, motion, pull, splat(simd, now), &blend, clock).lane(0), normal.lane(0));

        if log.is_open() {
            let badges = [own, other].map(|index| particles.badges[index]);
            let centres =
                [own, other].map(|index| particles.position(index) - particles.motion[index].xyz() * (clock.h - now));
            if badges.iter().any(|badge| badge.reports) {
                let sides = (badges[0].key, Party::Particle(badges[1].key));
                log.add(Contact::between(sides, (centres[0], surface.1[0]), normal, change.dot(normal) / total));
            }
            badges.iter().zip(centres).for_each(|(badge, centre)| log.bend(badge.key, centre, now, clock));
        }
        self.braced |= lightness.contains(&0.0);
        let blocked = pair.iter().any(|&particle| self.stray(particle).kept.is_some());
        for (side, sign) in [(1, -1.0), (0, 1.0)] {
            particles.window().twist(pair[side] as usize, change.cross(normal) * shares[side]);
            self.deflect(particles, pair[side], change * (sign * shares[side]), blocked, now, clock);
        }
    }

    /// Changes a particle's velocity from the time `now` on. It halts there if it is `blocked` by one that has.
    fn deflect(&mut self, particles: &mut Arrays, particle: u32, change: Vec3, blocked: bool, now: f32, clock: Clock) {
        let index = particle as usize;
        let stray = self.enrol(particle);
        stray.impacts += 1;
        if particles.motion[index].w() == 0.0 {
            return;
        }
        particles.unaided[index].add_xyz(change);
        if let Some(kept) = &mut stray.kept {
            *kept += change;
            return;
        }
        let before = particles.motion[index].xyz();
        stray.kept = (blocked || stray.impacts >= MOST_IMPACTS).then_some(before + change);
        stray.halted_at = now;
        let after = if stray.kept.is_some() { Vec3::ZERO } else { before + change };
        particles.motion[index].set_xyz(after);
        particles.offset[index].add_xyz((after - before) * (clock.h - now));
        self.paths.insert(path(particles, index, clock.h - now), particle);
    }
}
