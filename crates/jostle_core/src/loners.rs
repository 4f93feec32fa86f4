//! Particles that meet no other particle. They need no sorting, no list and no warm start: only walls stop them,
//! and one pass solves a wall exactly.
//!
//! Each stage is a method on a [`Block`] of eight. The stages can run one at a time over all blocks, or all of a
//! step's substeps can run on one block while it is in registers. The bits are the same.

use crate::arrays::{Badge, Window, lanes_where};
use crate::clock::Clock;
use crate::contact::{Touch, impact, support};
use crate::field::{Field, Subjects};
use crate::integrate::Drive;
use crate::report::{Contact, Log};
use crate::simd::*;
use crate::walls::{self, Wall};
use glam::Vec3;

/// What loners meet.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub walls: &'a [Wall],
    pub fields: &'a [Field],
    pub log: &'a Log,
    pub clock: Clock,
}

/// What to do to loners.
#[derive(Clone, Copy)]
pub(crate) enum Pass {
    Integrate,
    Walls,
    Advance,
    /// Every stage of every remaining substep.
    Whole,
}

/// Takes a window of loners through a pass.
#[inline(always)]
pub(crate) fn run<S: Simd>(simd: S, particles: Window, around: Surroundings, pass: Pass) {
    let clock = around.clock;
    for first in particles.blocks() {
        let ((anchor, w), (offset, radius)) =
            (load(simd, particles.anchor, first), load(simd, particles.offset, first));
        let (velocity, lightness) = load(simd, particles.motion, first);
        let drive = Drive::new(load(simd, particles.drive, first), clock.h);
        let (badges, surfaces) = (&particles.badges[first..], &particles.surface[first..]);
        let mut block = Block { anchor, offset, radius, velocity, lightness, drive, badges, surfaces };
        match pass {
            Pass::Integrate => block.velocity = drive.apply(velocity),
            Pass::Walls => around.walls.iter().for_each(
                #[inline(always)]
                |wall| block.meet(wall, around),
            ),
            Pass::Advance => block.advance(around.walls, u64::MAX, clock),
            Pass::Whole => block.fly(load(simd, particles.drive, first), around),
        }
        if matches!(pass, Pass::Whole) || matches!(pass, Pass::Advance) && clock.remaining == 1 {
            (block.anchor, block.offset) = block.anchor.add_exactly(block.offset);
            store(particles.anchor, first, block.anchor, w);
        }
        store(particles.offset, first, block.offset, radius);
        store(particles.motion, first, block.velocity, lightness);
    }
}

/// Eight loners.
struct Block<'a, S: Simd> {
    anchor: Wide3<S>,
    offset: Wide3<S>,
    radius: Wide<S>,
    velocity: Wide3<S>,
    lightness: Wide<S>,
    drive: Drive<S>,
    /// From the first of them on.
    badges: &'a [Badge],
    surfaces: &'a [Row],
}

/// Whether wall number `nth` is among `near`, which has a bit for each and lets those past its width share the last.
#[inline(always)]
fn is_near(near: u64, nth: usize) -> bool {
    near >> nth.min(63) & 1 != 0
}

impl<S: Simd> Block<'_, S> {
    #[inline(always)]
    fn fly(&mut self, steady: (Wide3<S>, Wide<S>), around: Surroundings) {
        let (clock, mut near) = (around.clock, u64::MAX);
        if around.fields.is_empty() {
            // No bounce adds speed, so this is further than any of them can get.
            let dt = clock.remaining as f32 * clock.h;
            let range = (self.velocity.length() + steady.0.length() * (2.0 * dt)) * (1.01 * dt);
            near = 0;
            for (nth, wall) in around.walls.iter().enumerate() {
                near |= u64::from(self.gap(wall).simd_le(range).any_true()) << nth.min(63);
            }
        }
        for _ in 0..clock.remaining {
            if !around.fields.is_empty() {
                let Self { radius, lightness, badges, .. } = *self;
                let subjects = Subjects { position: self.anchor + self.offset, radius, lightness, badges };
                self.drive = Drive::new(subjects.feel(around.fields, steady), clock.h);
            }
            self.velocity = self.drive.apply(self.velocity);
            if near == 0 {
                self.advance(&[], near, clock);
                continue;
            }
            for (nth, wall) in around.walls.iter().enumerate() {
                if is_near(near, nth) {
                    self.meet(wall, around);
                }
            }
            self.advance(around.walls, near, clock);
        }
    }

    #[inline(always)]
    fn gap(&self, wall: &Wall) -> Wide<S> {
        wall.clearance(self.anchor, self.radius) + self.offset.dot(Wide3::splat(self.radius.simd, wall.normal))
    }

    #[inline(always)]
    fn held_by(&self, wall: &Wall) -> Mask<S> {
        lanes_where(self.radius.simd, self.badges, |badge| wall.filter.meets(badge.filter))
            & self.lightness.simd_gt(0.0)
    }

    /// The `Walls` stage, for one wall.
    #[inline(always)]
    fn meet(&mut self, wall: &Wall, Surroundings { log, clock, .. }: Surroundings) {
        let simd = self.radius.simd;
        let (normal, zero) = (Wide3::splat(simd, wall.normal), Wide3::splat(simd, Vec3::ZERO));
        let touch = Touch::new(normal, self.gap(wall), self.velocity, self.radius, zero);
        if !touch.closes(clock.h).any_true() {
            return;
        }
        let held = self.held_by(wall) & touch.closes(clock.h);
        let mut blend = wall.blend(load(simd, self.surfaces, 0));
        blend.pull = self.drive.acceleration.length();
        let mut change = support::hard_impulse(&touch, blend.friction, clock);
        let struck = held & impact::is_struck(&touch, impact::bounce_speed(&blend, clock), clock);
        if struck.any_true() {
            let (bounce, shift) = walls::reflect(&touch, struck, self.drive.acceleration, &blend, clock);
            change = Wide3::select(struck, bounce, change);
            self.offset = self.offset + shift.only(struck);
        }
        self.velocity = Wide3::select(held, self.velocity + change, self.velocity);

        if log.is_open() {
            let (centre, impulse) = (self.anchor + self.offset, change.dot(normal) / self.lightness);
            for lane in lanes_of(held, self.badges.len()).filter(|&lane| wall.reports || self.badges[lane].reports) {
                log.add(Contact::with_wall(self.badges[lane].key, centre.lane(lane), wall, impulse[lane]));
            }
        }
    }

    /// The `Advance` stage. One that would cross a second wall in a substep stops at it, and keeps its velocity.
    #[inline(always)]
    fn advance(&mut self, walls: &[Wall], near: u64, clock: Clock) {
        self.offset = self.offset + self.velocity * clock.h;
        for (nth, wall) in walls.iter().enumerate() {
            if is_near(near, nth) && self.gap(wall).simd_lt(0.0).any_true() {
                let gap = self.gap(wall);
                let outside = self.offset - Wide3::splat(gap.simd, wall.normal) * gap;
                self.offset = Wide3::select(self.held_by(wall) & gap.simd_lt(0.0), outside, self.offset);
            }
        }
    }
}
