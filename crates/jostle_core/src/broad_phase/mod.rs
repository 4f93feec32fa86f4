//! The `BroadPhase` stage: lists the pairs that can touch, when the last list no longer covers them.
//!
//! Each particle is expected to keep its velocity for a few substeps, and pairs whose paths then come within a skin
//! of each other are listed. One that leaves its expected path by more than a leash is a stray: the sweep in
//! `Advance` follows it against everything, listed or not. So the list decides speed, and never whether two
//! particles can pass through each other.

mod plan;
mod prune;
mod rebuild;
#[cfg(feature = "save")]
mod saved;
mod search;
mod sort;

pub(crate) use prune::collide;
pub(crate) use rebuild::Obstacles;
#[cfg(feature = "save")]
pub(crate) use saved::SavedList;

use crate::arrays::Arrays;
use crate::buffer::Scratch;
use crate::clock::Clock;
use crate::colliders::Colliders;
use crate::index::{Columns, Levels, Spheres};
use crate::report::Log;
use crate::simd::*;
use crate::tiles::{Tile, Tiling};
use crate::walls::Wall;
use crate::workers::Workers;
use plan::Plan;
use rebuild::ListScratch;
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
    /// As it was when the list was made. The impulses belong to substeps of its length.
    pub clock: Clock,
    /// The blocks of eight that were tested for each particle.
    effort_each: f32,
    /// Substeps since the list was made, up to its horizon.
    age: u32,
    /// Substeps until the list must be checked again.
    lease: u32,
    /// Strays in the last substep.
    strays: usize,
    /// A list that was outdated when it was saved has only these, and no tiles.
    #[cfg(feature = "save")]
    loaded: Option<saved::Impulses>,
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
    /// Whether the caller replaced many velocities before this step.
    pub steered: bool,
}

impl PairList {
    /// Whether the list covers this substep, whatever the particles' velocities.
    pub fn is_leased(&self) -> bool {
        self.lease > 0 && !self.outdated && self.strays * self.lease as usize * STRAY_COST <= self.course.len() + 100
    }

    /// Keeps the list for this substep if it still covers the particles, and returns whether it does.
    pub fn renew(&mut self, workers: Workers, particles: &Arrays, clock: Clock) -> bool {
        if self.lease == 0 && !self.outdated && !self.will_drift(workers, particles, clock) {
            self.lease = clock.remaining;
            return true;
        }
        self.is_leased()
    }

    /// Picks out the contacts of a fresh list that are reported.
    pub fn choose_watches(&mut self, workers: Workers, particles: &Arrays) {
        let (tiling, walls) = (self.tiling, &self.walls);
        tiling.each(workers, &mut self.tiles, (), |k, tile, ()| tile.choose_watches(tiling.start(k), particles, walls));
    }

    /// See [`Tile::log_watches`].
    pub fn log_watches(&mut self, particles: &mut Arrays, colliders: &Colliders, end: bool, log: &mut Log) {
        if log.is_open() {
            self.tiles.iter_mut().for_each(|tile| tile.log_watches(particles, &self.walls, end, log.contacts()));
            let report = |_, tile: &mut Tile, window| tile.sites.report(end, &window, colliders, log);
            self.tiling.each(Workers::default(), &mut self.tiles, particles.window(), report);
        }
    }

    /// Counts a substep in which the sweep followed `strays` particles.
    pub fn grow_older(&mut self, strays: usize) {
        (self.age, self.lease) = ((self.age + 1).min(self.index.plan.horizon), self.lease.saturating_sub(1));
        self.strays = strays;
    }

    /// How far along their expected paths the particles should be by the end of this substep, in seconds.
    pub fn progress(&self) -> f32 {
        (self.age + 1).min(self.index.plan.horizon) as f32 * self.clock.h
    }

    pub fn pair_count(&self) -> usize {
        self.tiles.iter().map(|tile| tile.partners.len()).sum()
    }

    /// The blocks of eight that were tested in making the list.
    pub fn effort(&self) -> usize {
        self.tiles.iter().map(|tile| tile.effort).sum()
    }

    pub fn is_listed(&self, a: usize, b: usize) -> bool {
        let (low, high) = (a.min(b), a.max(b));
        let tile = self.tiling.tile_of(low);
        self.tiles[tile].partners_of(low - self.tiling.start(tile)).contains(&(high as u32))
    }

    /// Whether any particle could be further than its skin from the end of its sphere by the end of the step.
    fn will_drift(&self, workers: Workers, particles: &Arrays, clock: Clock) -> bool {
        let drifts = AtomicBool::new(false);
        let (behind, ahead) = (self.index.plan.span, clock.span());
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
}
