//! Particles that meet no other particle. They need no sorting and no list of pairs, and keep no warm start from
//! one step to the next.

mod block;
mod flight;

use crate::Workers;
use crate::arrays::Window;
use crate::buffer::Snug;
use crate::clock::Clock;
use crate::colliders::{Colliders, Setting, Sites};
use crate::field::{Field, Subjects};
use crate::report::Log;
use crate::simd::*;
use crate::walls::Wall;

/// Loners in a flock: a multiple of eight that stays in the cache.
const FLOCK: usize = 1024;

/// What loners meet.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub walls: &'a [Wall],
    pub colliders: &'a Colliders,
    pub fields: &'a [Field],
    pub log: &'a Log,
    pub clock: Clock,
}

/// What to do to loners.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pass {
    Integrate,
    /// The first part of `Walls`, in which sites are brought up to date.
    Sites,
    Walls,
    Advance,
    /// Every stage of every remaining substep.
    Whole,
}

/// Consecutive loners, for one step.
#[derive(Default)]
pub(crate) struct Flock {
    /// The first index of each block: those that are near no collider, and those that are.
    far: Vec<u32>,
    near: Vec<u32>,
    len: usize,
    pub sites: Sites,
    /// From each one's anchor, the sphere that its site was listed for. Empty if there are no colliders.
    spheres: Vec<Row>,
    /// The anchors then.
    anchors: Vec<Row>,
    strays: Vec<u32>,
}

/// Takes all loners through a pass.
pub(crate) fn run(workers: Workers, flocks: &mut Vec<Flock>, particles: Window, around: Surroundings, pass: Pass) {
    flocks.resize_with(particles.len().div_ceil(FLOCK), Flock::default);
    workers.each(
        flocks,
        |nth| nth * FLOCK,
        particles,
        |_, flock, mut window| {
            kernel!(workers.simd, simd => flock.run(simd, &mut window, around, pass));
        },
    );
}

impl Flock {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, particles: &mut Window, around: Surroundings, pass: Pass) {
        let clock = around.clock;
        let starts = clock.remaining == clock.step.substeps && matches!(pass, Pass::Whole | Pass::Integrate);
        if starts || self.len != particles.len() {
            self.list(simd, particles, around);
        }
        if pass != Pass::Sites {
            block::run(simd, particles, &self.far, around, pass);
        }
        let (passes, substeps) = match pass {
            Pass::Whole => (&[Pass::Integrate, Pass::Sites, Pass::Walls, Pass::Advance][..], clock.remaining),
            _ => (std::slice::from_ref(&pass), 1),
        };
        for gone in 0..if self.near.is_empty() { 0 } else { substeps } {
            let around = Surroundings { clock: Clock { remaining: clock.remaining - gone, ..clock }, ..around };
            for &pass in passes {
                if pass == Pass::Sites {
                    self.update_sites(simd, particles, around);
                    continue;
                } else if pass == Pass::Walls {
                    self.meet_colliders(simd, particles, around);
                }
                block::run(simd, particles, &self.near, around, pass);
            }
        }
        if !self.spheres.is_empty() && (pass == Pass::Whole || pass == Pass::Advance && clock.remaining == 1) {
            self.end_step(simd, particles, around);
        }
    }

    /// Gives a site to each loner that can reach a collider in the rest of the step.
    #[inline(always)]
    fn list<S: Simd>(
        &mut self,
        simd: S,
        particles: &Window,
        Surroundings { colliders, fields, clock, .. }: Surroundings,
    ) {
        self.len = particles.len();
        self.near.clear();
        self.spheres.clear();
        self.sites.clear();
        if colliders.any_solid() {
            let dt = clock.span();
            self.spheres.fit(self.len);
            particles.anchor.clone_into(&mut self.anchors);
            for first in particles.blocks() {
                let ((offset, radius), (velocity, lightness)) =
                    (load(simd, particles.offset, first), load(simd, particles.motion, first));
                let position = load(simd, particles.anchor, first).0 + offset;
                let subjects = Subjects { position, radius, lightness, badges: &particles.badges[first..] };
                let (acceleration, mut speed) =
                    (subjects.feel(fields, load(simd, particles.drive, first)).0, velocity.length());
                if !particles.spin.is_empty() {
                    speed += load(simd, particles.spin, first).0.length();
                }
                let reach = max(radius * 1.2, splat(simd, 2.0 * colliders.reach_of(0.0, 0.0, clock.h)));
                store(&mut self.spheres, first, offset, block::range(speed, acceleration, dt) + reach);
            }
            self.sites.list(simd, particles, &self.spheres, colliders, (dt, clock));
            self.near.extend(self.sites.particles().map(|index| index - index % LANES as u32));
            self.near.dedup();
        }
        let mut near = self.near.iter().peekable();
        self.far.clear();
        self.far.extend(particles.blocks().map(|first| first as u32).filter(|first| near.next_if_eq(&first).is_none()));
    }

    /// The lanes of a block that are outside their spheres after `time` more seconds, as a changing force can bring.
    #[inline(always)]
    fn escapees<S: Simd>(
        &self,
        simd: S,
        particles: &Window,
        first: usize,
        time: f32,
    ) -> impl Iterator<Item = usize> + use<S> {
        let ((middle, reach), (offset, radius)) =
            (load(simd, &self.spheres, first), load(simd, particles.offset, first));
        let moved = load(simd, particles.anchor, first).0 - load(simd, &self.anchors, first).0 + (offset - middle);
        let outside = ((moved + load(simd, particles.motion, first).0 * time).length() + radius).simd_gt(reach);
        lanes_of(outside, particles.len() - first).map(move |lane| first + lane)
    }

    #[inline(always)]
    fn update_sites<S: Simd>(&mut self, simd: S, particles: &mut Window, around: Surroundings) {
        for index in self.sites.particles().map(|index| index as usize) {
            particles.unaided[index].set_xyz(particles.motion[index].xyz());
        }
        self.sites.for_each_hold(|index, normal, held| particles.warm(index as usize, normal, held, 1.0));
        let setting = Setting { colliders: around.colliders, log: around.log, clock: around.clock };
        // With no warm start from the last step, one that rests has a substep's fall in its velocity.
        self.sites.update(simd, particles.reborrow(), setting, 1.5);
    }

    #[inline(always)]
    fn meet_colliders<S: Simd>(&mut self, simd: S, particles: &mut Window, around: Surroundings) {
        let mut strays = std::mem::take(&mut self.strays);
        let setting = Setting { colliders: around.colliders, log: around.log, clock: around.clock };
        self.sites.solve(simd, particles.reborrow(), setting, (0, &mut strays));
        for &first in &self.near {
            strays.extend(self.escapees(simd, particles, first as usize, around.clock.h).map(|index| index as u32));
        }
        strays.sort_unstable();
        strays.dedup();
        strays
            .drain(..)
            .for_each(|index| flight::fly(simd, particles, index as usize, &mut self.sites.proxies, around));
        self.strays = strays;
        if around.log.is_open() && around.clock.remaining == 1 {
            self.sites.report(true, particles, around.colliders, around.log);
        }
    }

    #[inline(always)]
    fn end_step<S: Simd>(&mut self, simd: S, particles: &mut Window, around: Surroundings) {
        for &first in &self.far {
            for index in self.escapees(simd, particles, first as usize, 0.0) {
                let start = self.anchors[index].xyz().as_dvec3() + self.spheres[index].xyz().as_dvec3();
                flight::hold_back(simd, particles, index, start, around);
            }
        }
    }
}
