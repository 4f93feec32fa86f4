//! Each stage, for eight loners in registers.
//!
//! The stages can run one at a time over all blocks, or all of a step's substeps can run on one block. The bits are
//! the same.

use super::{Pass, Surroundings};
use crate::arrays::{Badge, Window, lanes_where};
use crate::clock::Clock;
use crate::contact::face::{Balls, Details, Face, Hold, Spin};
use crate::contact::{Blend, impact};
use crate::field::Subjects;
use crate::integrate::Drive;
use crate::report::Bounce;
use crate::simd::*;
use crate::walls::Wall;

/// Takes the blocks that start at `firsts` through a pass.
#[inline(never)]
pub(super) fn run<S: Simd>(simd: S, particles: &mut Window, firsts: &[u32], around: Surroundings, pass: Pass) {
    let clock = around.clock;
    routine!(simd => for first in firsts.iter().map(|&first| first as usize) {
        let ((anchor, w), (offset, radius)) = (load(simd, particles.anchor, first), load(simd, particles.offset, first));
        let ((velocity, lightness), steady) = (load(simd, particles.motion, first), load(simd, particles.drive, first));
        let mut balls = Balls { offset, radius, velocity, lightness, spin: None };
        if !particles.spin.is_empty() {
            let (rim, agility) = load(simd, particles.spin, first);
            balls.spin = Some(Spin { rim, agility, resistance: load(simd, particles.spin_unaided, first).1 });
        }
        let mut block = Block { anchor, balls, drive: Drive::new(steady, clock.h), particles, first };
        match pass {
            Pass::Integrate | Pass::Walls => {
                block.feel(steady, around);
                if pass == Pass::Integrate {
                    block.integrate();
                } else {
                    block.meet_walls(u64::MAX, around);
                }
            }
            Pass::Sites => {}
            Pass::Advance => block.advance(around.walls, u64::MAX, clock),
            Pass::Whole => block.fly(steady, around),
        }
        let Block { anchor, mut balls, .. } = block;
        if pass == Pass::Whole || pass == Pass::Advance && clock.remaining == 1 {
            let (anchor, remainder) = anchor.add_exactly(balls.offset);
            store(particles.anchor, first, anchor, w);
            balls.offset = remainder;
        }
        store(particles.offset, first, balls.offset, radius);
        store(particles.motion, first, balls.velocity, lightness);
        if let Some(spin) = balls.spin {
            store(particles.spin, first, spin.rim, spin.agility);
        }
    });
}

/// Eight loners, from `first` on in a window whose rows for them are out of date.
struct Block<'a, 'w, S: Simd> {
    anchor: Wide3<S>,
    balls: Balls<S>,
    drive: Drive<S>,
    particles: &'a Window<'w>,
    first: usize,
}

/// Whether wall number `nth` is among `near`, which has a bit for each and lets those past its width share the last.
#[inline(always)]
fn is_near(near: u64, nth: usize) -> bool {
    near >> nth.min(63) & 1 != 0
}

/// Further than particles can get in `dt` seconds by a steady acceleration, since no bounce adds energy.
#[inline(always)]
pub(super) fn range<S: Simd>(speed: Wide<S>, acceleration: Wide3<S>, dt: f32) -> Wide<S> {
    (speed + acceleration.length() * (2.0 * dt)) * (1.01 * dt)
}

impl<S: Simd> Block<'_, '_, S> {
    #[inline(always)]
    fn badges(&self) -> &[Badge] {
        &self.particles.badges[self.first..]
    }

    #[inline(always)]
    fn fly(&mut self, steady: (Wide3<S>, Wide<S>), mut around: Surroundings) {
        let (clock, mut near) = (around.clock, u64::MAX);
        if around.fields.is_empty() && self.balls.spin.is_none() {
            let range = range(self.balls.velocity.length(), steady.0, clock.span());
            near = 0;
            for (nth, wall) in around.walls.iter().enumerate() {
                near |= u64::from(self.gap(wall).simd_le(range).any_true()) << nth.min(63);
            }
        }
        if near == 0 {
            for _ in 0..clock.remaining {
                self.balls.velocity = self.drive.apply(self.balls.velocity);
                self.advance(&[], near, clock);
            }
            return;
        }
        for remaining in (1..=clock.remaining).rev() {
            around.clock.remaining = remaining;
            self.feel(steady, around);
            self.integrate();
            self.meet_walls(near, around);
            self.advance(around.walls, near, clock);
        }
    }

    #[inline(always)]
    fn feel(&mut self, steady: (Wide3<S>, Wide<S>), around: Surroundings) {
        if !around.fields.is_empty() {
            let Balls { offset, radius, lightness, .. } = self.balls;
            let subjects = Subjects { position: self.anchor + offset, radius, lightness, badges: self.badges() };
            self.drive = Drive::new(subjects.feel(around.fields, steady), around.clock.h);
        }
    }

    #[inline(always)]
    fn integrate(&mut self) {
        self.balls.velocity = self.drive.apply(self.balls.velocity);
        if let Some(spin) = &mut self.balls.spin {
            spin.rim = self.drive.damp(spin.rim);
        }
    }

    #[inline(always)]
    fn gap(&self, wall: &Wall) -> Wide<S> {
        let Balls { offset, radius, .. } = self.balls;
        wall.clearance(self.anchor, radius) + wall.across(offset)
    }

    #[inline(always)]
    fn held_by(&self, wall: &Wall) -> Mask<S> {
        lanes_where(self.balls.radius.simd, self.badges(), |badge| wall.filter.meets(badge.filter))
            & self.balls.lightness.simd_gt(0.0)
    }

    /// The `Walls` stage. With no warm start, one pass solves a wall exactly.
    #[inline(always)]
    fn meet_walls(&mut self, near: u64, Surroundings { walls, log, clock, .. }: Surroundings) {
        let simd = self.balls.radius.simd;
        for (_, wall) in walls.iter().enumerate().filter(|&(nth, _)| is_near(near, nth)) {
            let (gap, velocity) = (self.gap(wall), self.balls.velocity);
            let closes = (gap + wall.across(velocity) * clock.h).simd_lt(0.0);
            if !closes.any_true() {
                continue;
            }
            let (held, acceleration) = (closes & self.held_by(wall), self.drive.acceleration);
            let surface = load(simd, self.particles.surface, self.first);
            let blend = Blend { pull: acceleration.length(), ..wall.blend(surface) };
            let gap = held.select(gap, splat(simd, 1e18));
            let face = Face::still(wall.normal, gap, wall.surface, blend.friction, impact::bounce_speed(&blend, clock));
            let (offset, details) = (self.balls.offset, Details { unaided: velocity, acceleration, blend });
            let event = self.balls.meet(
                &face,
                &mut Hold::default(),
                clock,
                #[inline(always)]
                || details,
            );

            if log.is_open() {
                for lane in lanes_of(held, self.badges().len()) {
                    let change = self.balls.velocity.lane(lane) - velocity.lane(lane);
                    let bounce = match event.filter(|event| event.bounced.test(lane)) {
                        Some(event) => event.in_lane(lane),
                        None => Bounce { offset: offset.lane(lane), change, time: None },
                    };
                    log.bounce(self.particles, self.first + lane, &wall.barrier(), bounce, clock);
                }
            }
        }
    }

    /// The `Advance` stage. One that would cross a second wall in a substep stops at it, and keeps its velocity.
    #[inline(always)]
    fn advance(&mut self, walls: &[Wall], near: u64, clock: Clock) {
        self.balls.offset = self.balls.offset + self.balls.velocity * clock.h;
        for (nth, wall) in walls.iter().enumerate() {
            if is_near(near, nth) && self.gap(wall).simd_lt(0.0).any_true() {
                let gap = self.gap(wall);
                let outside = self.balls.offset - Wide3::splat(gap.simd, wall.normal) * gap;
                self.balls.offset = Wide3::select(self.held_by(wall) & gap.simd_lt(0.0), outside, self.balls.offset);
            }
        }
    }
}
