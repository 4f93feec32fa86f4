//! Finds the first thing that a stray will hit in the rest of a substep.
//!
//! Positions have already advanced, so a path is reckoned back from its end: `p(t) = p − v·(h − t)`.

use crate::arrays::Arrays;
use crate::broad_phase::{LEASH, PairList, collide};
use crate::clock::Clock;
use crate::contact::impact;
use crate::index::{Hits, Levels, Probe, Tube};
use crate::simd::*;
use glam::Vec3;

/// An approach that would sink in by less than this many radii in the rest of the substep is no impact. It keeps
/// things that have just met from meeting again through rounding.
const GRAZE: f32 = 1e-3;

/// What a stray hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    Particle(u32),
    /// An index into the list's walls.
    Wall(u32),
}

/// The state that a forecast reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub particles: &'a Arrays,
    pub list: &'a PairList,
    /// The strays' paths, which the list knows nothing of.
    pub strays: &'a Levels,
    pub clock: Clock,
}

/// A particle's path through the substep.
pub(super) fn path(particles: &Arrays, index: usize, clock: Clock) -> Tube {
    let velocity = particles.motion[index].xyz();
    let middle = particles.position(index) - velocity * (0.5 * clock.h);
    let blur = 4.0 * f32::EPSILON * middle.abs().max_element();
    Tube { middle, velocity, radius: particles.offset[index].w() + blur }
}

/// Where eight particles are, `left` seconds before the end of the substep, and how fast they move, seen from `own`.
#[inline(always)]
pub(super) fn seen_from<S: Simd>(
    simd: S,
    particles: &Arrays,
    own: usize,
    others: &[u32; LANES],
    left: f32,
) -> (Wide3<S>, Wide3<S>) {
    let velocity = relative(simd, &particles.motion, own, others);
    let apart = relative(simd, &particles.anchor, own, others) + relative(simd, &particles.offset, own, others);
    (apart - velocity * left, velocity)
}

#[inline(always)]
fn relative<S: Simd>(simd: S, rows: &[Row], own: usize, others: &[u32; LANES]) -> Wide3<S> {
    gather(simd, rows, others).0 - Wide3::splat(simd, rows[own].xyz())
}

impl Scene<'_> {
    /// The first impact of `own` from the time `now` into the substep, among the particles that `matters` allows.
    #[inline(always)]
    pub fn first_impact<S: Simd>(
        self,
        simd: S,
        (own, now): (usize, f32),
        hits: &mut Hits,
        matters: impl Fn(usize) -> bool,
    ) -> Option<(f32, Obstacle)> {
        let Self { particles, list, clock, .. } = self;
        self.find_candidates(simd, own, now, hits);
        let (left, radius) = (clock.h - now, particles.offset[own].w());
        let mut first = self.first_wall(own, left);
        for others in hits.found.chunks(LANES) {
            let at = padded(others);
            let (apart, velocity) = seen_from(simd, particles, own, &at, left);
            let other_radius = gather(simd, &particles.offset, &at).1;
            let (reach, size) = (other_radius + radius, min(other_radius, splat(simd, radius)));
            let distance = apart.length();
            let sinks = impact::time_of_touch(apart, velocity, min(reach, distance) - size * GRAZE).simd_lt(left);
            if !sinks.any_true() {
                continue;
            }
            let (time, fast) =
                (impact::time_of_touch(apart, velocity, reach), impact::needs_sweep(velocity, reach, clock));
            for lane in lanes_of(sinks, others.len()) {
                let other = at[lane] as usize;
                // A slow pair is the batches' business if it is listed, or so deep that it must have spawned so.
                let ours =
                    || fast.test(lane) || (distance[lane] > reach[lane] - size[lane] && !list.is_listed(own, other));
                let sooner = first.is_none_or(|(soonest, _)| time[lane] < soonest);
                if sooner && collide(particles, own, other) && matters(other) && ours() {
                    first = Some((time[lane], Obstacle::Particle(at[lane])));
                }
            }
        }
        first.map(|(time, obstacle)| (now + time, obstacle))
    }

    /// Fills `hits` with the particles that could be in the way, which may include `own` and repeats.
    #[inline(always)]
    fn find_candidates<S: Simd>(self, simd: S, own: usize, now: f32, hits: &mut Hits) {
        let (plan, h) = (&self.list.index.plan, self.clock.h);
        let tube = path(self.particles, own, self.clock);
        hits.clear();
        hits.begin();
        self.strays.search(simd, &Probe { tube, from: now - 0.5 * h, to: 0.5 * h }, hits);

        // The list's tubes count time from the middle of its span, and their particles are within a leash of them.
        let lead = self.list.progress(1) - 0.5 * (h + plan.span);
        let radius = tube.radius + LEASH * plan.size_at(tube.middle.abs().max_element());
        let tube = Tube { middle: tube.middle - tube.velocity * lead, radius, ..tube };
        hits.begin();
        self.list.index.search(simd, &Probe { tube, from: lead + now - 0.5 * h, to: lead + 0.5 * h }, hits);
    }

    /// The first wall that `own` reaches in the `left` seconds that remain, and how soon.
    fn first_wall(self, own: usize, left: f32) -> Option<(f32, Obstacle)> {
        let particles = self.particles;
        let (velocity, radius): (Vec3, f32) = (particles.motion[own].xyz(), particles.offset[own].w());
        let reached = self.list.walls.iter().zip(0..).filter_map(|(wall, index)| {
            let (depth, approach) = (-wall.gap(particles, own), -velocity.dot(wall.normal));
            (depth.min(approach * left) > GRAZE * radius && wall.holds(particles, own))
                .then(|| ((left - depth / approach).max(0.0), Obstacle::Wall(index)))
        });
        reached.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
