//! Makes a new list: sort, search, prune and pack.

use super::plan::Plan;
use super::prune::Sieve;
use super::sort::Sorter;
use super::{LEASH, PairList};
use crate::Filter;
use crate::arrays::{Arrays, Window, lanes_where};
use crate::buffer::Snug;
use crate::clock::Clock;
use crate::colliders::Colliders;
use crate::index::Sphere;
use crate::narrow_phase::{self, Ledger, Legacy};
use crate::simd::*;
use crate::sleep::Sleep;
use crate::springs::Knots;
use crate::tiles::{Tile, TileScratch};
use crate::walls::{self, Wall, WallLedger};
use crate::workers::Workers;

#[derive(Default)]
pub(super) struct ListScratch {
    sorter: Sorter,
    pub ledger: Ledger,
    pub wall_ledger: WallLedger,
    oversized_pairs: Vec<[u32; 2]>,
}

/// What a new list needs besides the crowd.
#[derive(Clone, Copy)]
pub(crate) struct Obstacles<'a> {
    pub walls: &'a [Wall],
    pub colliders: &'a Colliders,
    pub knots: &'a Knots,
    pub sleep: &'a Sleep,
    /// Whether any particle resists rolling.
    pub resists: bool,
}

impl PairList {
    /// Sorts the particles and lists their contacts, each with the impulse that it had or slept with.
    pub fn rebuild(&mut self, workers: Workers, particles: &mut Arrays, obstacles: Obstacles, clock: Clock) {
        let (ListScratch { ledger, wall_ledger, .. }, tiles) = (&mut *self.scratch, &mut self.tiles);
        let scale = if self.clock.h > 0.0 { clock.h / self.clock.h } else { 0.0 };
        ledger.record(workers, (self.tiling, tiles), particles.len(), (scale, obstacles.resists));
        wall_ledger.record(workers, (self.tiling, tiles), &self.walls, particles.len(), scale);
        #[cfg(feature = "save")]
        if let Some(loaded) = self.loaded.take() {
            loaded.hand_over(&mut self.scratch, particles.len(), scale, obstacles.resists);
        }
        self.index.plan = self.index.plan.next(particles, self.effort_each, clock);
        self.list(workers, particles, obstacles, clock);
    }

    /// Does the same by the plan that it has, with the impulses in the ledgers.
    pub(super) fn list(&mut self, workers: Workers, particles: &mut Arrays, obstacles: Obstacles, clock: Clock) {
        let Obstacles { walls, colliders, knots, sleep, .. } = obstacles;
        let Self { index, tiles, course, scratch, .. } = self;
        let ListScratch { sorter, ledger, wall_ledger, oversized_pairs } = &mut **scratch;
        walls.clone_into(&mut self.walls);
        sorter.sort(workers, particles, &index.plan, &mut index.columns);
        let (tiling, sources) = (self.tiling.next(particles.len(), index.widest_span()), &sorter.sources);
        if tiling.count != tiles.len() {
            tiles.clear();
            tiles.resize_with(tiling.count, Tile::default);
        }

        index.spheres.resize(particles.len());
        course.fit(particles.len());
        let (plan, data) = (&index.plan, ((particles.window(), &mut course[..]), index.spheres.arrays_mut()));
        tiling.each(workers, tiles, data, |k, tile, ((mut window, course), spheres)| {
            let base = tiling.start(k);
            let holds = |at: u32, wall: Option<u32>| {
                let source = sources[base + at as usize];
                let slept_with = sleep.bonds_of(source).into_iter().flat_map(move |bonds| bonds.holds(wall, clock.h));
                wall_ledger.holds(source, wall).chain(slept_with)
            };
            let inherit = |at: u32, wall: &Wall| holds(at, Some(wall.id)).next().unwrap_or_default().1;
            tile.watches.clear();
            kernel!(workers.simd, simd => {
                lay_spheres(simd, plan, (tile, base), window.reborrow(), course, spheres);
                walls::list(simd, (tile, walls), (window.reborrow(), course), (plan.span, clock), inherit);
                tile.sites.clear();
                if colliders.any_solid() {
                    let spheres = leashes(simd, course, window.offset, plan.span, &mut tile.scratch.spheres);
                    tile.sites.list(simd, &window, spheres, colliders, (plan.span, clock));
                }
            });
            tile.scratch.choosy |= knots.any() && window.badges.iter().any(|badge| knots.spares_any(badge.key));
            tile.sites.inherit(&mut window, |at| holds(at, None));
        });

        index.oversized.refill(tiles.iter().flat_map(|tile| tile.scratch.oversized.iter().copied()));
        oversized_pairs.clear();
        if !index.oversized.is_empty() {
            let search = |_, tile: &mut Tile, ()| kernel!(workers.simd, simd => index.pair_oversized(simd, tile));
            tiling.each(workers, tiles, (), search);
            tiles.iter().for_each(|tile| oversized_pairs.extend(&tile.scratch.oversized_pairs));
            oversized_pairs.sort_unstable_by_key(|&[low, high]| u64::from(low) << 32 | u64::from(high));
        }

        let choosy = tiles.iter().any(|tile| tile.scratch.choosy);
        let sieve = Sieve { particles, knots, course, span: index.plan.span, choosy };
        tiling.each(workers, tiles, (), |k, tile, ()| {
            let TileScratch { pairs, sightings, colours, .. } = &mut *tile.scratch;
            (pairs.partners, pairs.slots) = (std::mem::take(&mut tile.partners), tile.batches.take_slots());
            let (range, found) = (tiling.range(k), (&mut *pairs, sightings));
            tile.effort = kernel!(workers.simd, simd => index.pair(simd, range, (sieve, oversized_pairs), found));
            let motion = choosy.then_some(&particles.motion[..]);
            let (lists, heritage) = ((&mut *pairs, colours), (&*ledger, &sources[..]));
            kernel!(workers.simd, simd => tile.batches.pack(simd, (tiling, k), lists, motion, heritage));
            tile.batches.set_spins(!particles.spin.is_empty());
            tile.partners = std::mem::take(&mut pairs.partners);
            tile.index_partners(tiling.range(k));
        });
        let legacy = Legacy { ledger, sources, sleep };
        tiling.each_group(
            workers,
            tiles,
            particles.window(),
            |_| {},
            |batches, window, base, _| {
                kernel!(workers.simd, simd => narrow_phase::prepare(simd, batches, (window, base), legacy, clock));
            },
        );

        (self.tiling, self.clock, self.outdated) = (tiling, clock, false);
        (self.age, self.lease, self.strays) = (0, index.plan.horizon, 0);
        self.effort_each = self.effort() as f32 / self.course.len().max(1) as f32;
    }
}

/// Writes a tile's spheres and courses, and takes the old warm start out of its velocities.
#[inline(always)]
fn lay_spheres<S: Simd>(
    simd: S,
    plan: &Plan,
    (tile, base): (&mut Tile, usize),
    particles: Window,
    course: &mut [Row],
    mut spheres: [&mut [f32]; 4],
) {
    let scratch = &mut *tile.scratch;
    scratch.oversized.clear();
    scratch.choosy = particles.badges.iter().any(|badge| badge.filter != Filter::default() || badge.stand_in);
    for first in particles.blocks() {
        let count = (particles.len() - first).min(LANES);
        let (velocity, lightness) = load(simd, particles.motion, first);
        let (surface, radius) = load(simd, particles.surface, first);
        let anchor = load(simd, particles.anchor, first).0;
        let paths = plan.paths(anchor, velocity, radius);
        store(particles.anchor, first, anchor, paths.radius);
        store(course, first, velocity, paths.size);
        store(particles.motion, first, load(simd, particles.unaided, first).0, lightness);
        if !particles.spin.is_empty() {
            store(
                particles.spin,
                first,
                load(simd, particles.spin_unaided, first).0,
                load(simd, particles.spin, first).1,
            );
        }
        let pull = load(simd, particles.drive, first).0.length();
        store(particles.surface, first, Wide3 { z: pull, ..surface }, radius);
        scratch.choosy |= lightness.simd_eq(0.0).any_true();

        let reach = paths.radius + velocity.length() * (0.5 * plan.span);
        let (middle, mut oversized) = (paths.middle, reach.simd_gt(plan.reach));
        if let Some(passive) = plan.passive {
            oversized |= lanes_where(simd, &particles.badges[first..], |badge| badge.filter.meets(passive));
        }
        for lane in lanes_of(oversized, count) {
            let sphere = Sphere { centre: middle.lane(lane), reach: reach[lane] };
            scratch.oversized.push((sphere, (base + first + lane) as u32));
        }
        let reach = oversized.select(splat(simd, f32::NAN), reach);
        for (array, values) in spheres.iter_mut().zip([middle.x, middle.y, middle.z, reach]) {
            match array.get_mut(first..first + LANES) {
                Some(block) => values.store_slice(block),
                None => array[first..].copy_from_slice(&values.as_slice()[..count]),
            }
        }
    }
}

/// From each particle's anchor, the sphere that it stays in for `span` seconds unless it is a stray.
#[inline(always)]
fn leashes<'a, S: Simd>(simd: S, course: &[Row], offsets: &[Row], span: f32, spheres: &'a mut Vec<Row>) -> &'a [Row] {
    spheres.fit(course.len());
    for first in (0..course.len()).step_by(LANES) {
        let ((velocity, size), radius) = (load(simd, course, first), load(simd, offsets, first).1);
        let half = velocity * (0.5 * span);
        store(spheres, first, half, radius + half.length() + size * LEASH);
    }
    spheres
}
