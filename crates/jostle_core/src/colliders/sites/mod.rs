//! Sites: the particles that are near colliders, each with the planes that stand for those.

mod bodies;
mod listing;
mod refresh;
mod report;
#[cfg(feature = "save")]
mod saved;

#[cfg(feature = "save")]
pub(crate) use saved::SavedSites;

use super::planes::{Candidate, PLANES, Sighting};
use super::{ColliderId, Colliders, Motions, Proxies};
use crate::Key;
use crate::arrays::Window;
use crate::buffer::Scratch;
use crate::clock::Clock;
use crate::contact::face::{Balls, Details, Face, Held, Hold};
use crate::contact::support::Temper;
use crate::report::Log;
use crate::simd::*;
use glam::Vec3;

/// How far a particle moves over its planes before they are found again, in radii.
///
/// A curved surface is then wrong by half its square. Lower costs more for particles that roll and slide.
const STRIDE: f32 = 0.1;

/// The same for a particle that is about to strike, or in the first substep, where the direction matters more.
const FINE_STRIDE: f32 = 0.002;

/// The furthest that planes cover a particle's travel in one substep, in radii. A faster one is swept.
const COVERED_TRAVEL: f32 = 0.5;

/// A particle that is this many radii deep is being crushed or is buried, and is rescued before the next step.
pub(super) const BURIED: f32 = 0.3;

/// The same in a body, whose contacts give under load as those between particles do.
const BURIED_IN_A_BODY: f32 = 0.8;

/// The most that a moving collider presses on a particle, in radii a substep for each substep. Beyond that it only
/// moves the particle, which gives no speed. Higher makes a crushed heap burst and a jammed one overlap.
const MOST_PRESS: f32 = 0.02;

/// Besides that, it lifts this many times the particle's weight. Lower lets a deep pile on a lift sag.
const MOST_LIFT: f32 = 300.0;

/// The gap of a plane that is not there, in metres.
const NO_PLANE: f32 = 1e18;

/// The sites of a window of particles.
#[derive(Clone, Default)]
pub(crate) struct Sites {
    batches: Vec<SiteBatch>,
    /// Each batch's planes. Those after its `depth` hold nothing.
    planes: Vec<Planes>,
    candidates: Vec<Candidate>,
    pub proxies: Proxies,
    /// The particles that were found deep in a collider. May repeat.
    pub buried: Vec<Key>,
    scratch: Scratch<SiteScratch>,
}

#[derive(Default)]
struct SiteScratch {
    sightings: Vec<Sighting>,
    /// The leaves that a block of particles touches, with the lanes that do.
    found: Vec<(Candidate, u64)>,
}

/// Eight sites. Spare lanes repeat the first particle, and have the same planes.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[repr(C, align(32))]
struct SiteBatch {
    /// Counted from the start of the window.
    particles: [u32; LANES],
    /// The offset at which the planes were found.
    origin: Vectors,
    /// The radius against colliders.
    reach: [f32; LANES],
    /// The gap to the nearest piece then, and the gap within which pieces were given planes.
    room: [f32; LANES],
    range: [f32; LANES],
    /// How fast the pieces can move, and how far they can have since.
    speed: [f32; LANES],
    drifted: [f32; LANES],
    /// The slowest approach that is an impact, on a surface that does not bounce and on one that does.
    thresholds: [[f32; LANES]; 2],
    /// Where each one's candidates start, and then the end.
    starts: [u32; LANES + 1],
    /// The lanes in use, and the most planes that any has had.
    used: usize,
    depth: usize,
    /// Whether any of its planes has been on a collider that moves.
    moving: bool,
    /// The lanes that have a body among their candidates, a bit each.
    by_bodies: u8,
    /// The size of the first particle's acceleration.
    pull: f32,
}

/// One plane for each of eight sites.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[repr(C, align(32))]
struct Planes {
    normal: Vectors,
    /// The gap when the offset is zero, and how much of it the collider's motion in this step has taken.
    clearance: [f32; LANES],
    passed: [f32; LANES],
    hold: Hold,
    /// These are as in [`Face`].
    velocity: Vectors,
    rim: Vectors,
    friction: [f32; LANES],
    restitution: [f32; LANES],
    resistance: [f32; LANES],
    threshold: [f32; LANES],
    /// See [`MOST_PRESS`] and [`MOST_LIFT`], in m/s.
    press: [f32; LANES],
    /// The load, summed over the substeps since it was last reported.
    pushed: [f32; LANES],
    collider: [u32; LANES],
    /// The surface's velocity over the collider.
    belt: Vectors,
    /// From where the collider started the step to the particle's anchor.
    lever: Vectors,
    /// How the gap closes as the collider turns.
    moment: Vectors,
    /// From the point that the collider turns about to the particle's surface.
    arm: Vectors,
    /// The lanes that are on bodies, a bit each.
    on_bodies: u8,
}

/// What solving sites needs besides the particles.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub colliders: &'a Colliders,
    pub log: &'a Log,
    pub clock: Clock,
}

impl Sites {
    /// The particles that have sites, in order.
    pub fn particles(&self) -> impl Iterator<Item = u32> {
        self.batches.iter().flat_map(|batch| &batch.particles[..batch.used]).copied()
    }

    /// Calls `visit` with the particle, the normal and the hold of each plane that holds something.
    #[inline]
    pub fn for_each_hold(&self, mut visit: impl FnMut(u32, Vec3, Held)) {
        for (batch, planes) in self.batches.iter().zip(self.planes.chunks(PLANES)) {
            for (planes, lane) in
                planes[..batch.depth].iter().flat_map(|it| (0..batch.used).map(move |lane| (it, lane)))
            {
                let held = planes.hold.get(lane);
                if held != Held::default() {
                    visit(batch.particles[lane], planes.normal.get(lane), held);
                }
            }
        }
    }

    /// Brings the planes up to date. Their holds must be in the velocities already. See [`SiteBatch::count`] for `tremor`.
    #[inline(never)]
    pub fn update<S: Simd>(&mut self, simd: S, mut particles: Window, setting: Setting, tremor: f32) {
        let Setting { colliders, clock, .. } = setting;
        routine!(simd => for (batch, planes) in self.batches.iter_mut().zip(self.planes.as_chunks_mut::<PLANES>().0) {
            let indices = batch.particles;
            let at = Indices::new(simd, &indices, particles.len());
            let (offset, velocity) = (at.gather(particles.offset).0, at.gather(particles.motion).0);
            batch.follow(planes, offset, &colliders.motions, clock);
            for lane in set_bits(batch.by_bodies.into()) {
                let leaves = &self.candidates[batch.starts[lane] as usize..batch.starts[lane + 1] as usize];
                let speed = |leaf: &Candidate| colliders[leaf.collider].speed_within(colliders[leaf.collider].geometry.extent);
                batch.speed[lane] = leaves.iter().map(speed).fold(batch.speed[lane], f32::max);
            }
            let (stale, ahead) = batch.stale(planes, offset, velocity, clock);
            if stale.any_true() {
                for lane in lanes_of(stale, batch.used) {
                    let leaves = &self.candidates[batch.starts[lane] as usize..batch.starts[lane + 1] as usize];
                    let search = (leaves, ahead[lane], &mut self.scratch.sightings);
                    batch.refresh(simd, planes, lane, search, &mut particles, setting);
                }
                batch.follow(planes, offset, &colliders.motions, clock);
            }
            if batch.by_bodies != 0 {
                batch.count(simd, planes, (&mut particles, &colliders.motions), &mut self.proxies, (tremor, clock));
            }
        });
    }

    /// Solves the sites, once they are up to date. Those that only a sweep can stop go to `strays`, plus `base`.
    #[inline(never)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        mut particles: Window,
        setting: Setting,
        (base, strays): (usize, &mut Vec<u32>),
    ) {
        let Setting { colliders, log, clock } = setting;
        routine!(simd => for (batch, planes) in self.batches.iter_mut().zip(self.planes.chunks_mut(PLANES)) {
            let at = Indices::new(simd, &batch.particles, particles.len());
            let (mut balls, reach) = (Balls::gather(at, &particles), wide(simd, &batch.reach));
            let (mut swept, mut buried) = (Mask::splat(simd, false), Mask::splat(simd, false));
            for planes in planes[..batch.depth].iter_mut().rev() {
                let (mut face, mut crushed) = (planes.face(balls.offset, reach, clock), reach * BURIED);
                if planes.on_bodies != 0 {
                    let on_bodies = Mask::from_bitmask(simd, planes.on_bodies.into());
                    face.yielding = Some((planes.yielding(&balls, &colliders.motions), Temper::new(batch.pull, false, clock)));
                    face.most_load = on_bodies.select(splat(simd, f32::INFINITY), face.most_load);
                    crushed = on_bodies.select(reach * BURIED_IN_A_BODY, crushed);
                }
                let event = balls.meet(&face, &mut planes.hold, clock, #[inline(always)] || Details::gather(at, &particles));
                if planes.on_bodies != 0 {
                    planes.react(&balls, event.as_ref(), batch.used, &mut self.proxies);
                }
                if let Some(event) = event {
                    balls.scatter_event(at, &mut particles, &event, face.normal);
                    (swept, buried) = (swept | event.swept, buried | event.depth.simd_gt(crushed));
                    for lane in lanes_of(event.bounced, batch.used).filter(|_| log.is_open()) {
                        let id = ColliderId(planes.collider[lane]);
                        let barrier = colliders[id].barrier(id, Default::default(), face.normal.lane(lane));
                        log.bounce(&particles, batch.particles[lane] as usize, &barrier, event.in_lane(lane), clock);
                    }
                }
                if log.is_open() {
                    planes.pushed = (wide(simd, &planes.pushed) + planes.hold.impulse.load(simd).dot(face.normal)).to_array();
                }
            }
            balls.scatter(at, &mut particles);

            let (moved, travel) = batch.progress(balls.offset, balls.velocity, clock);
            swept |= travel.simd_gt(reach * COVERED_TRAVEL) & (moved + travel).simd_gt(wide(simd, &batch.room));
            strays.extend(lanes_of(swept, batch.used).map(|lane| base as u32 + batch.particles[lane]));
            self.buried.extend(lanes_of(buried, batch.used).map(|lane| particles.badges[batch.particles[lane] as usize].key));
            batch.drifted = (wide(simd, &batch.drifted) + wide(simd, &batch.speed) * clock.h).to_array();
        });
    }
}

impl SiteBatch {
    /// How far the particles can have moved over their planes, and how far they can in this substep.
    #[inline(always)]
    fn progress<S: Simd>(&self, offset: Wide3<S>, velocity: Wide3<S>, clock: Clock) -> (Wide<S>, Wide<S>) {
        let simd = offset.x.simd;
        let moved = (offset - self.origin.load(simd)).length() + wide(simd, &self.drifted);
        (moved, (velocity.length() + wide(simd, &self.speed)) * clock.h)
    }

    /// The lanes whose planes must be found again, and how many seconds ahead to look for them.
    #[inline(always)]
    fn stale<S: Simd>(
        &self,
        planes: &[Planes],
        offset: Wide3<S>,
        velocity: Wide3<S>,
        clock: Clock,
    ) -> (Mask<S>, Wide<S>) {
        let simd = offset.x.simd;
        let (reach, room, range) = (wide(simd, &self.reach), wide(simd, &self.room), wide(simd, &self.range));
        let (moved, travel) = self.progress(offset, velocity, clock);
        let stride = if clock.remaining == clock.step.substeps { FINE_STRIDE } else { STRIDE };
        let mut stale =
            (moved + travel).simd_gt(max(room, range)) | moved.simd_gt(reach * stride) & room.simd_lt(range);
        let mut ahead = splat(simd, clock.h);
        for planes in &planes[..self.depth] {
            let face = planes.face(offset, reach, clock);
            let approach = (face.velocity - velocity).dot(face.normal);
            let strikes = approach.simd_gt(face.threshold) & (approach * clock.h).simd_gt(face.gap);
            ahead = strikes.select(min(ahead, positive(face.gap) / approach), ahead);
            stale |= strikes & (moved + travel).simd_gt(reach * FINE_STRIDE);
        }
        (stale, only(ahead.simd_lt(clock.h) & wide(simd, &self.speed).simd_eq(0.0), ahead))
    }

    /// Moves the planes with their colliders.
    #[inline(always)]
    fn follow<S: Simd>(&self, planes: &mut [Planes], offset: Wide3<S>, motions: &Motions, clock: Clock) {
        let simd = offset.x.simd;
        for planes in &mut planes[..if self.moving { self.depth } else { 0 }] {
            let (at, normal) = (Indices::new(simd, &planes.collider, motions.len()), planes.normal.load(simd));
            let (shift, angular, reach) =
                (at.gather(&motions.travel[0]).0, at.gather(&motions.velocities[1]).0, wide(simd, &self.reach));
            let passed = shift.dot(normal) + at.gather(&motions.travel[1]).0.dot(planes.moment.load(simd));
            // The velocity in the middle of the substep keeps what rides a turntable from spiralling out.
            let arm = planes.lever.load(simd) + offset - shift - normal * reach;
            let turning = angular.cross(arm);
            let velocity = at.gather(&motions.velocities[0]).0 + turning + angular.cross(turning) * (0.5 * clock.h);
            (planes.passed, planes.rim, planes.arm) = (passed.to_array(), (angular * reach).stored(), arm.stored());
            planes.velocity = (velocity + planes.belt.load(simd)).stored();
        }
    }
}

impl Planes {
    #[inline(always)]
    fn face<S: Simd>(&self, offset: Wide3<S>, reach: Wide<S>, clock: Clock) -> Face<S> {
        let simd = reach.simd;
        let (normal, velocity) = (self.normal.load(simd), self.velocity.load(simd));
        let gap = wide(simd, &self.clearance) - wide(simd, &self.passed) + offset.dot(normal);
        let advance = velocity.dot(normal);
        let press = only(gap.simd_gt(reach * -BURIED), wide(simd, &self.press) + advance);
        Face {
            normal,
            gap,
            velocity,
            rim: self.rim.load(simd),
            friction: wide(simd, &self.friction),
            restitution: wide(simd, &self.restitution),
            resistance: wide(simd, &self.resistance),
            threshold: wide(simd, &self.threshold),
            most_load: (advance * clock.h).simd_gt(reach * 1e-6).select(press, splat(simd, f32::INFINITY)),
            most_shift: reach * COVERED_TRAVEL,
            sweep_reach: reach + reach,
            yielding: None,
        }
    }
}
