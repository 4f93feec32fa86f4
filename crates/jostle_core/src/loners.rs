//! Particles that meet no other particle. They need no sorting, no list and no warm start: only walls stop them,
//! and one pass solves a wall exactly.

use crate::arrays::{Badge, Window};
use crate::clock::Clock;
use crate::contact::{Touch, impact, support};
use crate::simd::*;
use crate::walls::{self, Wall};
use crate::{Filter, Particle};
use glam::Vec3;

/// Whether a particle can meet no other, whatever else is in the world.
pub(crate) fn is_loner(particle: &Particle) -> bool {
    particle.radius == 0.0 || particle.filter.memberships == 0 || particle.filter.filters == 0
}

/// The lanes of the block at `first` that a wall holds.
#[inline(always)]
fn held_by<S: Simd>(filter: Filter, badges: &[Badge], first: usize, lightness: Wide<S>) -> Mask<S> {
    let meets = |lane: usize| filter.meets(badges[(first + lane).min(badges.len() - 1)].filter);
    let bits = (0..LANES).fold(0, |bits, lane| bits | u64::from(meets(lane)) << lane);
    Mask::from_bitmask(lightness.simd, bits) & lightness.simd_gt(0.0)
}

/// The `Walls` stage.
#[inline(always)]
pub(crate) fn meet_walls<S: Simd>(simd: S, particles: Window, walls: &[Wall], clock: Clock) {
    let zero = Wide3::splat(simd, Vec3::ZERO);
    for first in particles.blocks() {
        let anchor = load(simd, particles.anchor, first).0;
        let (mut offset, radius) = load(simd, particles.offset, first);
        let (mut velocity, lightness) = load(simd, particles.motion, first);
        for wall in walls {
            let normal = Wide3::splat(simd, wall.normal);
            let touch = Touch::new(normal, wall.clearance(anchor, radius) + offset.dot(normal), velocity, radius, zero);
            if !touch.closes(clock.h).any_true() {
                continue;
            }
            let held = held_by(wall.filter, particles.badges, first, lightness);
            let pull = load(simd, particles.drive, first).0;
            let mut blend = wall.blend(load(simd, particles.surface, first));
            blend.pull = pull.length();
            let struck = held & impact::is_struck(&touch, impact::bounce_speed(&blend, clock), clock);
            let (bounce, shift) = walls::reflect(&touch, struck, pull, &blend, clock);

            velocity = velocity
                + Wide3::select(struck, bounce, support::hard_impulse(&touch, blend.friction, clock).only(held));
            offset = offset + shift.only(held);
        }
        store(particles.offset, first, offset, radius);
        store(particles.motion, first, velocity, lightness);
        let gain = load(simd, particles.unaided, first).1;
        store(particles.unaided, first, velocity, gain);
    }
}

/// The `Advance` stage. A particle that would cross a second wall in one substep stops at it, and keeps its velocity.
#[inline(always)]
pub(crate) fn advance<S: Simd>(simd: S, particles: Window, walls: &[Wall], clock: Clock) {
    for first in particles.blocks() {
        let (anchor, w) = load(simd, particles.anchor, first);
        let (offset, radius) = load(simd, particles.offset, first);
        let (velocity, lightness) = load(simd, particles.motion, first);
        let (anchor, mut offset) = anchor.add_exactly(offset + velocity * clock.h);
        for wall in walls {
            let normal = Wide3::splat(simd, wall.normal);
            let depth = positive(-(wall.clearance(anchor, radius) + offset.dot(normal)));
            if depth.simd_gt(0.0).any_true() {
                offset = offset + normal * only(held_by(wall.filter, particles.badges, first, lightness), depth);
            }
        }
        store(particles.anchor, first, anchor, w);
        store(particles.offset, first, offset, radius);
    }
}
