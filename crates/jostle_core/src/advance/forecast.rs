//! Finds the first thing that a stray will hit in the rest of a substep.
//!
//! Positions have already advanced, so a path is reckoned back from its end: `p(t) = p − v·(h − t)`.

use crate::arrays::Arrays;
use crate::broad_phase::{LEASH, PairList, SKIN, collide};
use crate::clock::Clock;
use crate::colliders::{ColliderId, Colliders, Path};
use crate::contact::{Barrier, impact};
use crate::index::{Hits, Levels, Sphere};
use crate::report::{Log, Party};
use crate::simd::*;
use crate::sleep::{Course, Sleep};
use crate::springs::Knots;
use glam::Vec3;

/// An approach that would sink in by less than this many radii in the rest of the substep is no impact. It keeps
/// things that have just met from meeting again through rounding.
const GRAZE: f32 = 1e-3;

/// The depth, in radii, at which a pair that is being crushed is stopped.
const CORE_DEPTH: f32 = 0.8;

/// Candidates from which a search watches for a crowd. It is high, since a stray's earlier paths count too.
const MANY_CANDIDATES: usize = 256;

/// What a stray hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    Particle(u32),
    /// An index into the list's walls.
    Wall(u32),
    /// With the bits of its normal and its velocity there.
    Collider(ColliderId, [[u32; 3]; 2]),
    /// A sleeper with no stand-in. The stray waits for the rest of the substep, until it has been woken.
    Sleeper,
}

/// The state that a forecast reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub particles: &'a Arrays,
    pub list: &'a PairList,
    /// The strays' paths, which the list knows nothing of.
    pub strays: &'a Levels,
    pub around: Around<'a>,
}

/// What the sweep needs besides the crowd and its list.
#[derive(Clone, Copy)]
pub(crate) struct Around<'a> {
    pub colliders: &'a Colliders,
    pub knots: &'a Knots,
    pub sleep: &'a Sleep,
    pub sleepers: &'a Arrays,
    pub log: &'a Log,
    pub clock: Clock,
}

/// The sphere that holds a particle for the last `left` seconds of the substep.
pub(super) fn path(particles: &Arrays, index: usize, left: f32) -> Sphere {
    let half = particles.motion[index].xyz() * (0.5 * left);
    let centre = particles.position(index) - half;
    let blur = 4.0 * f32::EPSILON * centre.abs().max_element();
    Sphere { centre, reach: particles.offset[index].w() + half.length() + blur }
}

/// Where eight particles are, `left` seconds before the end of the substep, and how fast they move, seen from `own`.
#[inline(always)]
pub(super) fn seen_from<S: Simd>(
    particles: &Arrays,
    own: usize,
    others: Indices<S>,
    left: f32,
) -> (Wide3<S>, Wide3<S>) {
    let velocity = relative(&particles.motion, own, others);
    let apart = relative(&particles.anchor, own, others) + relative(&particles.offset, own, others);
    (apart - velocity * left, velocity)
}

#[inline(always)]
fn relative<S: Simd>(rows: &[Row], own: usize, others: Indices<S>) -> Wide3<S> {
    let (vectors, w) = others.gather(rows);
    vectors - Wide3::splat(w.simd, rows[own].xyz())
}

impl Scene<'_> {
    /// The first impact of `own` from the time `now` into the substep, among the particles that `matters` allows.
    /// Colliders count if it `yields`.
    #[inline(always)]
    pub fn first_impact<S: Simd>(
        self,
        simd: S,
        (own, now, yields): (usize, f32, bool),
        hits: &mut Hits,
        matters: impl Fn(usize) -> bool,
    ) -> Option<(f32, Obstacle)> {
        let Self { particles, list, around: Around { colliders, sleep, sleepers, clock, .. }, .. } = self;
        let left = clock.h - now;
        let (radius, travel) = (particles.offset[own].w(), particles.motion[own].xyz() * left);
        let course = Course {
            start: particles.position(own) - travel,
            travel,
            radius,
            filter: Some(particles.badges[own].filter),
        };
        if travel != Vec3::ZERO
            && particles.motion[own].w() > 0.0
            && particles.badges[own].is_resident()
            && sleep.is_in_the_way(simd, sleepers, course, hits)
        {
            return Some((now, Obstacle::Sleeper));
        }
        self.find_candidates(simd, path(particles, own, left), hits);
        let mut first = self.first_wall(own, left);
        if yields && colliders.any_solid() && particles.badges[own].is_tangible() {
            let start = particles.exact_position(own) - travel.as_dvec3();
            let path = Path { start, travel, radius, during: [now * clock.rate, 1.0] };
            if let Some((hit, Barrier { normal, velocity, party: Party::Collider(id), .. })) =
                colliders.impact(simd, path, particles.badges[own], clock.h)
                && first.is_none_or(|(soonest, _)| hit.share * left < soonest)
            {
                let bits = [normal, velocity].map(|vector| vector.to_array().map(f32::to_bits));
                first = Some((hit.share * left, Obstacle::Collider(id, bits)));
            }
        }
        for others in hits.found.chunks(LANES) {
            let at = padded(others);
            let indices = Indices::new(simd, &at, particles.len());
            let (apart, velocity) = seen_from(particles, own, indices, left);
            let other_radius = indices.gather(&particles.offset).1;
            let (reach, size) = (other_radius + radius, min(other_radius, splat(simd, radius)));
            let distance = apart.length();
            let sinks = impact::time_of_touch(apart, velocity, min(reach, distance) - size * GRAZE).simd_lt(left);
            if !sinks.any_true() {
                continue;
            }
            // A slow pair that is listed is the batches' business, short of crushing.
            let crushes = impact::time_of_touch(apart, velocity, reach - size * CORE_DEPTH).simd_lt(left);
            let urgent = crushes | impact::needs_sweep(velocity, reach, clock);
            let time = impact::time_of_touch(apart, velocity, reach);
            for lane in lanes_of(sinks, others.len()) {
                let other = at[lane] as usize;
                let ours = || urgent.test(lane) || !list.is_listed(own, other);
                let sooner = first.is_none_or(|(soonest, _)| time[lane] < soonest);
                if sooner && collide(particles, self.around.knots, own, other) && matters(other) && ours() {
                    first = Some((time[lane], Obstacle::Particle(at[lane])));
                }
            }
        }
        first.map(|(time, obstacle)| (now + time, obstacle))
    }

    /// Fills `hits` with the particles that could be on a path, which may repeat and include its own.
    #[inline(always)]
    fn find_candidates<S: Simd>(self, simd: S, path: Sphere, hits: &mut Hits) {
        hits.clear();
        hits.begin(MANY_CANDIDATES, self.list.index.plan.typical_radius);
        self.strays.search(simd, path, hits);
        // The list's spheres have a skin, and every particle that is no stray is within a leash of its own.
        let slack = (LEASH - SKIN) * self.list.index.plan.size_at(path.centre.abs().max_element());
        hits.begin(MANY_CANDIDATES, self.list.index.plan.typical_radius);
        self.list.index.search(simd, Sphere { reach: path.reach + slack, ..path }, hits);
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
