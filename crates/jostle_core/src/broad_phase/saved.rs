//! What a file keeps of the list of pairs.
//!
//! The pairs and their batches follow from where the particles were, and were heading, when the list was made. So a
//! list that is still in use is made again from that, and an outdated one leaves only its impulses to the next.

use super::plan::Plan;
use super::rebuild::ListScratch;
use super::{Obstacles, PairList};
use crate::arrays::Arrays;
use crate::clock::{Clock, Step};
use crate::colliders::{Colliders, SavedSites};
use crate::damage::{Damage, Numbers, ensure};
use crate::limits::{MAX_PARTICLES, MAX_POSITION, MAX_STEP, MAX_SUBSTEPS, MIN_STEP};
use crate::narrow_phase::SavedPair;
use crate::simd::Row;
use crate::tiles::Tiling;
use crate::walls::SavedHold;
use crate::workers::Workers;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The fields of [`PairList`] that the next list is planned from, and the rest of it if it is still in use.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedList {
    /// The one in which it was made, if it ever was.
    step: Option<Step>,
    plan: Plan,
    effort_each: f32,
    tiles: usize,
    impulses: Impulses,
    in_use: Option<InUse>,
}

/// What the lasting contacts gave in the last substep.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Impulses {
    pairs: Vec<SavedPair>,
    holds: Vec<SavedHold>,
}

/// The fields of a [`PairList`] that is not outdated, and each tile's sites.
#[derive(Serialize, Deserialize)]
struct InUse {
    course: Vec<Row>,
    age: u32,
    lease: u32,
    strays: usize,
    sites: Vec<SavedSites>,
}

impl Impulses {
    /// Puts them in the ledgers, times `scale`. There are now `len` particles.
    pub fn hand_over(&self, ledgers: &mut ListScratch, len: usize, scale: f32, resists: bool) {
        ledgers.ledger.load(&self.pairs, len, scale, resists);
        ledgers.wall_ledger.load(&self.holds, len, scale);
    }
}

impl PairList {
    pub fn save(self) -> SavedList {
        let Self { tiling, tiles, course, age, lease, strays, clock, effort_each, .. } = self;
        let mut holds = Vec::new();
        for (k, tile) in tiles.iter().enumerate() {
            tile.for_each_hold(&self.walls, |particle, wall, normal, held| {
                holds.push(SavedHold { particle: tiling.start(k) as u32 + particle, wall, normal, held });
            });
        }
        let impulses = self.loaded.unwrap_or(Impulses { pairs: SavedPair::all(tiling, &tiles), holds });
        let in_use = (!self.outdated && !tiles.is_empty()).then(|| {
            let sites = tiles.into_iter().map(|tile| tile.sites.save()).collect();
            InUse { course, age, lease, strays, sites }
        });
        let step = (clock.h > 0.0).then_some(clock.step);
        SavedList { step, plan: self.index.plan, effort_each, tiles: tiling.count, impulses, in_use }
    }
}

impl SavedList {
    /// Checks it, and makes it again for the `crowd` that it was saved with. Its sites are on the `colliders`.
    pub fn load(self, crowd: &Arrays, obstacles: Obstacles, colliders: &Colliders) -> Result<PairList, Damage> {
        let Self { step, plan, effort_each, tiles, impulses, in_use } = self;
        let is_allowed = |it: Step| (MIN_STEP..=MAX_STEP).contains(&it.dt) && (1..=MAX_SUBSTEPS).contains(&it.substeps);
        ensure(step.is_none_or(is_allowed), "last step")?;
        let (clock, len) = (step.map(Clock::new).unwrap_or_default(), crowd.len());
        ensure(plan.is_sound(clock) && tiles <= MAX_PARTICLES, "plan for listing pairs")?;
        ensure(SavedPair::are_sound(&impulses.pairs, len), "impulses between particles")?;
        ensure(impulses.holds.iter().all(|hold| hold.is_sound(len)), "impulses on walls")?;

        let mut list = PairList { tiling: Tiling::empty(tiles), clock, effort_each, ..PairList::default() };
        list.index.plan = plan;
        let Some(InUse { course, age, lease, strays, sites }) = in_use else {
            return Ok(PairList { outdated: true, loaded: Some(impulses), ..list });
        };
        let counts_fit = step.is_some() && age <= plan.horizon && lease <= MAX_SUBSTEPS && strays <= len;
        ensure(counts_fit && course.len() == len && course.are_within(MAX_POSITION), "list of pairs")?;

        let mut listed = as_listed(crowd, &course);
        impulses.hand_over(&mut list.scratch, len, 1.0, false);
        list.list(Workers::default(), &mut listed, obstacles, clock);
        let keys = |particles: &Arrays| particles.badges.iter().map(|badge| badge.key).collect::<Vec<_>>();
        ensure(keys(&listed) == keys(crowd) && sites.len() == list.tiles.len(), "order of particles")?;
        list.choose_watches(Workers::default(), crowd);
        SavedPair::restore_torques(&impulses.pairs, list.tiling, &mut list.tiles);
        for (k, (tile, sites)) in list.tiles.iter_mut().zip(sites).enumerate() {
            tile.sites = sites.load(list.tiling.range(k).len(), colliders)?;
        }
        Ok(PairList { age, lease, strays, ..list })
    }
}

/// The particles as listing saw them: at their anchors, on their courses, and with the accelerations that it noted.
fn as_listed(crowd: &Arrays, course: &[Row]) -> Arrays {
    let mut listed = crowd.clone();
    for (index, course) in course.iter().enumerate() {
        // Adding −0 changes no bit, where adding 0 would turn −0 into 0.
        listed.offset[index].set_xyz(-Vec3::ZERO);
        listed.motion[index].set_xyz(course.xyz());
        listed.drive[index].set_xyz(Vec3::X * crowd.surface[index].xyz().z);
    }
    listed
}
