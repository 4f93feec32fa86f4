//! What a file keeps of the colliders. Their counts, trees, islands and rows of motion are made again.

use super::{ColliderId, Colliders, Placed};
use crate::damage::{Damage, are_distinct, ensure, finite};
use crate::limits::{MAX_EXTENT, MAX_PARTICLES, MAX_SPEED};
use crate::shape::Aabb;
use glam::Vec3;

/// The fields of [`Colliders`] that outlast a step.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct SavedColliders {
    colliders: Vec<SavedCollider>,
    vacancies: Vec<ColliderId>,
    trees: [Vec<(Aabb, u32)>; 2],
    lively: Vec<ColliderId>,
    waste: usize,
    left: Vec<Aabb>,
    /// Whether the next step must look at the lively ones, which finds those that move and are awake.
    edited: bool,
    version: u32,
    walls_version: u32,
    grain: f32,
    swerve: f32,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct SavedCollider {
    id: ColliderId,
    placed: Placed,
    /// Its row of [`Motions::loads`](super::Motions::loads).
    load: [Vec3; 2],
}

impl Colliders {
    pub fn save(self) -> SavedColliders {
        let Self { slots, vacancies, lively, waste, left, version, walls_version, grain, swerve, .. } = self;
        let saved = |(slot, id): (Option<Placed>, u32)| {
            let load = self.motions.loads.get(id as usize).copied().unwrap_or_default();
            Some(SavedCollider { id: ColliderId(id), placed: slot?, load })
        };
        SavedColliders {
            colliders: slots.into_iter().zip(0..).filter_map(saved).collect(),
            vacancies,
            trees: self.trees.map(|tree| tree.items()),
            lively,
            waste,
            left,
            edited: self.edited || !self.movers.is_empty(),
            version,
            walls_version,
            grain,
            swerve,
        }
    }
}

impl SavedColliders {
    pub fn load(self) -> Result<Colliders, Damage> {
        let Self { colliders, vacancies, trees, lively, waste, left, edited, version, walls_version, grain, swerve } =
            self;
        // No collider has the first id.
        let len = 1 + colliders.len() + vacancies.len();
        let ids = colliders.iter().map(|it| it.id).chain(vacancies.iter().copied()).map(ColliderId::index);
        ensure(are_distinct(ids.chain([0]), len) && colliders.is_sorted_by_key(|it| it.id), "ids of colliders")?;
        let are_known = trees.iter().all(|items| are_distinct(items.iter().map(|it| it.1 as usize), len));
        ensure(are_known && lively.iter().all(|id| id.index() < len) && waste <= MAX_PARTICLES, "trees of colliders")?;
        ensure([grain, swerve].iter().all(|length| (0.0..=MAX_EXTENT).contains(length)), "size of a point")?;

        let mut all =
            Colliders { vacancies, lively, waste, left, edited, version, walls_version, ..Default::default() };
        (all.grain, all.swerve, all.slots) = (grain, swerve, vec![None; len]);
        all.trees.iter_mut().zip(trees).for_each(|(tree, mut items)| tree.refill(&mut items));
        all.motions.reset(ColliderId(len as u32 - 1), [Vec3::ZERO; 2]);
        for SavedCollider { id, mut placed, load } in colliders {
            ensure(finite!(load), "loads on bodies")?;
            if let Some(walker) = placed.walker {
                let ground = walker.ground.map(|ground| [ground.normal, ground.arm]);
                ensure(crate::damage::Numbers::are_within(&walker.drift, MAX_SPEED) && finite!(ground), "characters")?;
            }
            if let Some(body) = &mut placed.body {
                body.load()?;
                placed.centre = body.dynamics.centre;
                if let Some(island) = body.island.map(|island| island as usize) {
                    ensure(island < len, "islands of bodies")?;
                    all.islands.resize(all.islands.len().max(island + 1), Vec::new());
                    all.islands[island].push(id);
                }
            }
            (all.slots[id.index()], all.motions.loads[id.index()]) = (Some(placed), load);
            all.count(id, 1);
        }
        all.spare_islands = all.islands.iter().zip(0..).filter(|it| it.0.is_empty()).map(|it| it.1).collect();
        Ok(all)
    }
}
