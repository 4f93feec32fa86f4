//! The `BroadPhase` stage: lists the pairs that can touch, when the last list no longer covers them.
//!
//! Each particle is expected to keep its velocity for a few substeps, and pairs whose paths then come within a skin
//! of each other are listed. One that leaves its expected path by more than a leash is a stray: the sweep in
//! `Advance` follows it against everything, listed or not. So the list decides speed, and never whether two
//! particles can pass through each other.

mod plan;
mod search;
mod sort;

pub(crate) use search::collide;

use crate::Filter;
use crate::arrays::{Arrays, Window};
use crate::buffer::{Scratch, Snug};
use crate::clock::Clock;
use crate::index::{Columns, Levels, Sphere, Spheres};
use crate::narrow_phase::{self, Ledger};
use crate::simd::*;
use crate::tiles::{Tile, Tiling};
use crate::walls::{self, Wall, WallLedger};
use crate::workers::Workers;
use plan::Plan;
use sort::Sorter;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Each particle's share of the gap within which a pair is listed, in radii. The list is kept for another step
/// while nothing will have moved this far. Higher lists less often, and lists more pairs that never touch.
pub(crate) const SKIN: f32 = 0.1;

/// How far a particle may be from its expected path before it is a stray, in radii.
///
/// Two that stay within it can overlap unlisted by twice `LEASH − SKIN` at worst, until the next list. Lower makes
/// more strays, and each costs a search in every substep.
pub(crate) const LEASH: f32 = 0.4;

/// What following a stray for one substep costs, as a multiple of listing one particle's pairs.
const STRAY_COST: usize = 4;

/// The spheres of the current list, for finding what is near a path.
#[derive(Clone, Default)]
pub(crate) struct PairIndex {
    pub plan: Plan,
    /// In the order of the particles.
    spheres: Spheres,
    columns: Columns,
    /// The spheres that are too wide for `columns`.
    oversized: Levels,
}

/// The listed contacts, and what they were expected to cover.
#[derive(Clone, Default)]
pub(crate) struct PairList {
    pub index: PairIndex,
    pub tiling: Tiling,
    pub tiles: Vec<Tile>,
    /// The walls that the tiles' batches refer to.
    pub walls: Vec<Wall>,
    /// Each particle's expected velocity, and the size from which its skin and leash follow.
    pub course: Vec<Row>,
    /// Whether particles, walls or the substep have changed since the list was made.
    pub outdated: bool,
    /// The length of the substep that the impulses belong to, in seconds.
    h: f32,
    /// Substeps since the list was made, up to its horizon.
    age: u32,
    /// Substeps until the list must be checked again.
    lease: u32,
    /// Strays in the last substep.
    strays: usize,
    scratch: Scratch<ListScratch>,
}

/// What the list expects of the particles in this substep.
#[derive(Clone, Copy)]
pub(crate) struct Outlook<'a> {
    /// See [`PairList::course`].
    pub course: &'a [Row],
    /// See [`PairList::progress`].
    pub progress: f32,
    /// See [`Plan::typical_pull`].
    pub typical_pull: f32,
}

#[derive(Default)]
struct ListScratch {
    sorter: Sorter,
    ledger: Ledger,
    wall_ledger: WallLedger,
    oversized_pairs: Vec<[u32; 2]>,
}

impl PairList {
    /// Lists pairs anew if need be, which reorders the particles. Returns whether it did.
    pub fn refresh(&mut self, workers: Workers, particles: &mut Arrays, walls: &[Wall], clock: Clock) -> bool {
        let overrun = self.strays * self.lease as usize * STRAY_COST > particles.len() + 100;
        if self.outdated || overrun || (self.lease == 0 && self.will_drift(workers, particles, clock)) {
            self.rebuild(workers, particles, walls, clock);
            return true;
        }
        if self.lease == 0 {
            self.lease = clock.remaining;
        }
        false
    }

    /// Counts a substep in which the sweep followed `strays` particles.
    pub fn grow_older(&mut self, strays: usize) {
        (self.age, self.lease) = ((self.age + 1).min(self.index.plan.horizon), self.lease.saturating_sub(1));
        self.strays = strays;
    }

    /// How far along their expected paths the particles should be by the end of this substep, in seconds.
    pub fn progress(&self) -> f32 {
        (self.age + 1).min(self.index.plan.horizon) as f32 * self.h
    }

    pub fn pair_count(&self) -> usize {
        self.tiles.iter().map(|tile| tile.partners.found.len()).sum()
    }

    /// The blocks of eight that were tested in making the list.
    pub fn effort(&self) -> usize {
        self.tiles.iter().map(|tile| tile.partners.effort).sum()
    }

    pub fn is_listed(&self, a: usize, b: usize) -> bool {
        let (low, high) = (a.min(b), a.max(b));
        let tile = self.tiling.tile_of(low);
        self.tiles[tile].partners_of(low - self.tiling.start(tile)).contains(&(high as u32))
    }

    /// Whether any particle could be further than its skin from the end of its sphere by the end of the step.
    fn will_drift(&self, workers: Workers, particles: &Arrays, clock: Clock) -> bool {
        let drifts = AtomicBool::new(false);
        let (behind, ahead) = (self.index.plan.span, clock.remaining as f32 * clock.h);
        let rows = ((&particles.offset[..], &particles.motion[..]), &self.course[..]);
        workers.chunks(particles.len(), rows, |_, ((offset, motion), course)| {
            kernel!(workers.simd, simd => for first in (0..course.len()).step_by(LANES) {
                let (expected, size) = load(simd, course, first);
                let astray = (load(simd, offset, first).0 - expected * behind).length();
                let speed = max(load(simd, motion, first).0.length_squared(), expected.length_squared()).sqrt();
                if (astray + speed * ahead).simd_gt(size * SKIN).any_true() {
                    return drifts.store(true, Relaxed);
                }
            });
        });
        drifts.into_inner()
    }

    fn rebuild(&mut self, workers: Workers, particles: &mut Arrays, walls: &[Wall], clock: Clock) {
        let effort = self.effort() as f32 / self.course.len().max(1) as f32;
        let Self { index, tiles, course, scratch, .. } = self;
        let ListScratch { sorter, ledger, wall_ledger, oversized_pairs } = &mut **scratch;

        let scale = if self.h > 0.0 { clock.h / self.h } else { 0.0 };
        ledger.record(workers, self.tiling, tiles, particles.len(), scale);
        wall_ledger.record(self.tiling, tiles, &self.walls, particles.len(), scale);
        walls.clone_into(&mut self.walls);

        index.plan = index.plan.next(particles, effort, clock);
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
            let inherit = |at: u32, wall: &Wall| wall_ledger.impulse(sources[base + at as usize], wall);
            kernel!(workers.simd, simd => {
                lay_spheres(simd, plan, (tile, base), window.reborrow(), course, spheres);
                walls::list(simd, (tile, walls), (window, course), (plan.span, clock), inherit);
            });
        });

        index.oversized.refill(tiles.iter().flat_map(|tile| tile.scratch.oversized.iter().copied()));
        oversized_pairs.clear();
        if !index.oversized.is_empty() {
            tiling.each(
                workers,
                tiles,
                (),
                |_, tile, ()| kernel!(workers.simd, simd => index.pair_oversized(simd, tile)),
            );
            tiles.iter().for_each(|tile| oversized_pairs.extend(&tile.scratch.oversized_pairs));
            oversized_pairs.sort_unstable();
        }

        let choosy = tiles.iter().any(|tile| tile.scratch.choosy);
        tiling.each(workers, tiles, (), |k, tile, ()| {
            kernel!(workers.simd, simd => index.pair(simd, tiling.range(k), oversized_pairs, tile));
            kernel!(workers.simd, simd => search::prune(simd, particles, course, index.plan.span, choosy, tile));
            tile.index_partners(tiling.range(k));
            let scratch = &mut *tile.scratch;
            let pairs = (&scratch.owners[..], &tile.partners.found[..]);
            kernel!(workers.simd, simd => tile.batches.pack(
                (tiling, k),
                pairs,
                &particles.motion,
                &mut scratch.colours,
                #[inline(always)]
                |a, b| ledger.impulse(simd, sources[a as usize], sources[b as usize]),
            ));
        });
        tiling.each_group(workers, tiles, particles.window(), |batches, window, _, _| {
            kernel!(workers.simd, simd => narrow_phase::prepare(simd, batches, window, clock));
        });

        (self.tiling, self.h, self.outdated) = (tiling, clock.h, false);
        (self.age, self.lease, self.strays) = (0, index.plan.horizon, 0);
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
    scratch.choosy = particles.badges.iter().any(|badge| badge.filter != Filter::default());
    for first in particles.blocks() {
        let count = (particles.len() - first).min(LANES);
        let (velocity, lightness) = load(simd, particles.motion, first);
        let (surface, radius) = load(simd, particles.surface, first);
        let anchor = load(simd, particles.anchor, first).0;
        let paths = plan.paths(anchor, velocity, radius);
        store(particles.anchor, first, anchor, paths.radius);
        store(course, first, velocity, paths.size);
        store(particles.motion, first, load(simd, particles.unaided, first).0, lightness);
        let pull = load(simd, particles.drive, first).0.length();
        store(particles.surface, first, Wide3 { z: pull, ..surface }, radius);
        scratch.choosy |= lightness.simd_eq(0.0).any_true();

        let reach = paths.radius + velocity.length() * (0.5 * plan.span);
        let (middle, oversized) = (paths.middle, reach.simd_gt(plan.reach));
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
