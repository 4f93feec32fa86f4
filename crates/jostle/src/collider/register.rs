//! Which entity each of the solver's colliders is.

use super::glide::Glide;
use crate::state::Member;
use crate::{Position, Rotation, Serial};
use bevy_ecs::entity::EntityMapper;
use jostle_core::{ColliderId, Solver};
use std::collections::{BTreeMap, BTreeSet};

/// Every entity that was a collider at the last `Gather`.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Register {
    pub(super) records: BTreeMap<Serial, Record>,
    /// By id.
    #[cfg_attr(feature = "serde", serde(skip))]
    serials: Vec<Serial>,
    /// Those that the next `Gather` reads, whether or not they change.
    pub(super) due: Vec<Serial>,
    /// Those that transforms have moved, and that are yet to be timed.
    #[cfg_attr(not(any(feature = "plugin", feature = "serde")), expect(dead_code))]
    pub animated: BTreeSet<Serial>,
    /// The gravity that they were gathered with, and whether the world was planar.
    pub(super) settings: (glam::Vec3, bool),
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Record {
    pub member: Member,
    /// None while its numbers are bad.
    pub id: Option<ColliderId>,
    /// Its components, as the solver last heard of them or wrote them.
    pub pose: (Position, Rotation),
    pub glide: Glide,
}

impl Register {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn member(&self, id: ColliderId) -> Member {
        self.records[&self.serials[id.index()]].member
    }

    /// The solver's name for a collider.
    pub fn id(&self, serial: Serial) -> Option<ColliderId> {
        self.records.get(&serial)?.id
    }

    pub(super) fn record_mut(&mut self, id: ColliderId) -> &mut Record {
        self.records.get_mut(&self.serials[id.index()]).expect("the solver's colliders have records")
    }

    /// Follows the entities to their new ids.
    pub fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        self.records.values_mut().for_each(|record| record.member.map_entities(mapper));
    }

    /// Checks that a loaded register has one record for each of the solver's colliders, and finds those by id again.
    #[cfg(feature = "serde")]
    pub fn load(&mut self, solver: &Solver) -> Result<(), jostle_core::Damage> {
        let are_sound = self.records.iter().all(|(&serial, it)| it.member.serial == serial && it.glide.is_sound());
        let mut ids: Vec<_> = self.records.iter().filter_map(|(&serial, record)| Some((record.id?, serial))).collect();
        ids.sort_unstable();
        jostle_core::ensure(are_sound && solver.collider_ids().eq(ids.iter().map(|it| it.0)), "register of colliders")?;
        for (id, serial) in ids {
            self.serials.resize(id.index() + 1, serial);
        }
        Ok(())
    }

    /// Notes that animations took `seconds` to bring the colliders that they moved to where their components now are.
    #[cfg(feature = "plugin")]
    pub fn time_animations(&mut self, seconds: f32) {
        for serial in std::mem::take(&mut self.animated) {
            if let Some(record) = self.records.get_mut(&serial) {
                record.glide.credit(seconds);
                self.due.push(serial);
            }
        }
    }

    /// Notes that the solver has taken a collider along with its parent, to where its components now are.
    #[cfg(feature = "plugin")]
    pub fn settle_attached(&mut self, serial: Serial, position: Position, rotation: Rotation, solver: &mut Solver) {
        let is_sound = position.check().is_ok() && rotation.check().is_ok();
        if let Some(Record { id: Some(id), pose, .. }) = self.records.get_mut(&serial).filter(|_| is_sound) {
            *pose = (position, rotation);
            let (position, rotation) = super::place(&position, &rotation, self.settings.1);
            solver.settle_attached(*id, position, rotation);
        }
    }

    /// Gives the solver a collider's latest form, or takes it away.
    pub(super) fn hand_over(&mut self, serial: Serial, collider: Option<jostle_core::Collider>, solver: &mut Solver) {
        let record = self.records.get_mut(&serial).expect("it has a record");
        match (record.id, collider) {
            (Some(id), Some(collider)) => solver.update_collider(id, &collider),
            (None, Some(collider)) => {
                let id = *record.id.insert(solver.insert_collider(&collider));
                self.serials.resize(self.serials.len().max(id.index() + 1), serial);
                self.serials[id.index()] = serial;
            }
            (_, None) => record.id.take().into_iter().for_each(|id| solver.remove_collider(id)),
        }
    }
}
