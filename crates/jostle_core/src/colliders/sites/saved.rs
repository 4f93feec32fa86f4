//! What a file keeps of sites. Their planes depend on the way that each particle has come, so they are stored.

use super::{Candidate, NO_PLANE, PLANES, Planes, SiteBatch, Sites};
use crate::colliders::{ColliderId, Colliders, Placed};
use crate::damage::{Damage, Numbers, ensure, finite};
use crate::limits::{MAX_EXTENT, MAX_POSITION, MAX_SPEED};
use crate::shape::Aabb;
use crate::simd::LANES;
use glam::Vec3;

/// Each batch with the planes that it uses, and the candidates of all.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct SavedSites {
    batches: Vec<(SiteBatch, Vec<Planes>)>,
    candidates: Vec<Candidate>,
}

impl Sites {
    pub fn save(self) -> SavedSites {
        let batches = self.batches.into_iter().zip(self.planes.chunks(PLANES));
        let batches = batches.map(|(batch, planes)| (batch, planes[..batch.depth].to_vec())).collect();
        SavedSites { batches, candidates: self.candidates }
    }
}

impl SavedSites {
    /// Checks them against a window of `len` particles.
    pub fn load(self, len: usize, colliders: &Colliders) -> Result<Sites, Damage> {
        let is_there =
            |it: &Candidate| solid(colliders, it.collider).is_some_and(|placed| (it.leaf as usize) < placed.leaves);
        ensure(self.candidates.iter().all(is_there), "pieces of colliders near particles")?;
        let (mut sites, mut start) = (Sites { candidates: self.candidates, ..Sites::default() }, 0);
        for (batch, mut planes) in self.batches {
            ensure(batch.is_sound(len) && batch.starts[0] == start, "particles near colliders")?;
            start = batch.starts[batch.used];
            ensure(planes.len() == batch.depth && planes.iter().all(|it| it.are_sound(colliders)), "contact planes")?;
            planes.resize(PLANES, Planes::default());
            sites.batches.push(batch);
            sites.planes.extend(planes);
        }
        ensure(start as usize == sites.candidates.len(), "particles near colliders").map(|()| sites)
    }
}

/// A collider that sites may be on: one whose change or removal has them listed again.
fn solid(colliders: &Colliders, id: ColliderId) -> Option<&Placed> {
    colliders.get(id).filter(|placed| !placed.finish.sensor && placed.bounds != Aabb::EMPTY)
}

impl SiteBatch {
    fn is_sound(&self, len: usize) -> bool {
        (1..=LANES).contains(&self.used)
            && self.depth <= PLANES
            && u32::from(self.by_bodies) >> self.used == 0
            && self.particles.iter().all(|&particle| (particle as usize) < len)
            && self.starts[..=self.used].is_sorted_by(|start, next| start < next)
            && self.origin.are_within(MAX_POSITION)
            && self.reach.iter().all(|&reach| reach > 0.0 && reach <= MAX_EXTENT)
            && finite!(self.room, self.range, self.speed, self.drifted, self.thresholds)
            && self.pull > 0.0
    }
}

impl Planes {
    fn are_sound(&self, colliders: &Colliders) -> bool {
        let is_on_something = |lane: usize| {
            let on_body = self.on_bodies >> lane & 1 != 0;
            match self.collider[lane] {
                0 => !on_body && self.clearance[lane] == NO_PLANE && self.normal.get(lane) == Vec3::ZERO,
                id => solid(colliders, ColliderId(id)).is_some_and(|placed| placed.body.is_some() == on_body),
            }
        };
        (0..LANES).all(is_on_something)
            && self.normal.are_within(2.0)
            && self.passed.are_within(MAX_POSITION)
            && [self.hold.impulse, self.hold.rolling].are_within(MAX_SPEED)
            && finite!(self.clearance, self.velocity, self.rim, self.belt, self.lever, self.moment, self.arm)
            && finite!(self.friction, self.restitution, self.resistance, self.threshold, self.press, self.pushed)
    }
}
