//! The `Gather` stage for springs and membranes, which comes after that of all that they can join.

use crate::fault::{Fault, require};
use crate::moves::Moves;
use crate::particle::written;
use crate::prelude::*;
use crate::state::{Linked, Member, key_of};
use crate::stats::timed;
use bevy_ecs::change_detection::ContiguousComponentTicksRef;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use jostle_core::{End, Solver, TieId};
use std::collections::{BTreeMap, BTreeSet};

/// A component that joins other entities.
pub(super) trait Tie: Component {
    /// Tells apart the two that one entity may have.
    const KIND: usize;
    const ROLE: &str;

    /// Gives it to the solver. Returns false if that is only the part of it that is not waiting.
    fn hand_over(&self, id: TieId, ends: &Ends, solver: &mut Solver) -> Result<bool, Trouble>;

    fn id(serial: Serial) -> TieId {
        serial.get().wrapping_mul(2) | Self::KIND as u64
    }
}

/// Why a tie is not in the solver.
pub(super) enum Trouble {
    Fault(Fault),
    /// Something that it joins is disabled or left out.
    Waiting,
    /// This has been despawned.
    Gone(Entity),
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Every entity that was a spring or a membrane at the last `Gather`, by kind.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Register {
    /// Each with whether it has ever been in the solver.
    records: [BTreeMap<TieId, (Member, bool)>; 2],
    /// Those that are not wholly in the solver, and so are read in every step.
    pending: [BTreeSet<TieId>; 2],
    planar: [bool; 2],
    #[cfg_attr(feature = "serde", serde(skip))]
    linked: [Linked; 2],
}

impl Register {
    /// Follows the entities to their new ids.
    pub fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        self.records.iter_mut().flat_map(BTreeMap::values_mut).for_each(|(member, _)| member.map_entities(mapper));
    }

    /// Checks that a loaded register has each of the solver's ties, under the name that its entity gives it.
    #[cfg(feature = "serde")]
    pub fn check(&self, solver: &Solver) -> Result<(), jostle_core::Damage> {
        let named =
            |kind: usize, id: fn(Serial) -> TieId| self.records[kind].iter().all(|it| *it.0 == id(it.1.0.serial));
        let are_known = solver.tie_ids().all(|id| self.records[id as usize % 2].contains_key(&id));
        let are_named = named(Spring::KIND, Spring::id) && named(Membrane::KIND, Membrane::id);
        jostle_core::ensure(are_known && are_named, "register of springs")
    }

    /// Drops the record of a tie that is about to be despawned, and returns its entity.
    pub(super) fn forget(&mut self, id: TieId) -> Option<Entity> {
        self.pending[id as usize % 2].remove(&id);
        Some(self.records[id as usize % 2].remove(&id)?.0.entity)
    }
}

type Roles<'w, 's> = Query<'w, 's, (Option<&'static Serial>, Has<Particle>, Has<Collider>)>;

/// Finds the solver's names for entities.
pub(super) struct Ends<'a, 'w, 's> {
    roles: &'a Roles<'w, 's>,
    entities: &'a Entities,
    roster: &'a [Option<Member>],
    colliders: &'a crate::collider::Register,
    pub planar: bool,
}

impl Ends<'_, '_, '_> {
    /// The particle that an entity is, or the point at an offset on the collider.
    pub fn find(&self, entity: Entity, offset: Vec3, solver: &Solver) -> Result<End, Trouble> {
        let key = key_of(entity);
        let is_enrolled = self.roster.get(key.0 as usize).copied().flatten().is_some_and(|it| it.entity == entity);
        if is_enrolled && solver.state(key).is_some() {
            require(offset == Vec3::ZERO, &format_args!("offset on the particle {entity}"), "zero")?;
            return Ok(End::Particle(key));
        }
        let unseen = |_| if self.entities.contains_spawned(entity) { Trouble::Waiting } else { Trouble::Gone(entity) };
        let (serial, is_particle, is_collider) = self.roles.get(entity).map_err(unseen)?;
        require(is_particle || is_collider, &format_args!("end {entity}"), "a Particle or a Collider")?;
        let id = serial.and_then(|&serial| self.colliders.id(serial));
        id.map(|id| End::Collider(id, offset)).ok_or(Trouble::Waiting)
    }
}

type All<'w, 's, T> = Query<'w, 's, (Entity, Ref<'static, Serial>, Ref<'static, T>)>;

pub(super) fn gather<T: Tie>(
    (all, roles): (All<T>, Roles),
    (entities, mut moves): (&Entities, Local<Moves>),
    time: Res<StepTime>,
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
    mut commands: Commands,
) {
    timed!("Gather", stats.times.gather, {
        let SimulationState { solver, ties, faults, roster, colliders, .. } = &mut *state;
        solver.take_severed().into_iter().for_each(|id| _ = ties.pending[id as usize % 2].insert(id));
        let restored = !std::mem::replace(&mut ties.linked[T::KIND].0, true);
        let everything = (std::mem::replace(&mut ties.planar[T::KIND], time.planar) != time.planar) | restored;
        let (records, mut due) =
            (&mut ties.records[T::KIND], Vec::from_iter(std::mem::take(&mut ties.pending[T::KIND])));
        moves.update(entities, all.contiguous_iter().expect("such a step is refused").map(|table| table.0));
        let count = find_changes(&all, &moves, everything, records, &mut due);
        if records.len() != count {
            let is_gone =
                |_: &_, (member, _): &mut (Member, _)| !all.get(member.entity).is_ok_and(|it| *it.1 == member.serial);
            records.extract_if(.., is_gone).for_each(|(id, _)| solver.remove_tie(id));
            faults.retain(T::ROLE, |entity| all.contains(entity));
        }

        due.sort_unstable();
        due.dedup();
        let ends = Ends { roles: &roles, entities, roster, colliders, planar: time.planar };
        for id in due {
            let Some((Member { entity, .. }, worked)) = records.get_mut(&id) else { continue };
            let (entity, Ok((.., tie))) = (*entity, all.get(*entity)) else { continue };
            let handed = tie.hand_over(id, &ends, solver);
            *worked |= handed.is_ok();
            ties.pending[T::KIND].extend((!matches!(handed, Ok(true))).then_some(id));
            if handed.is_err() {
                solver.remove_tie(id);
            }
            match handed {
                Ok(_) | Err(Trouble::Waiting) => faults.clear(entity, T::ROLE),
                Err(Trouble::Fault(fault)) => faults.report(entity, T::ROLE, fault),
                Err(Trouble::Gone(end)) if end == Entity::PLACEHOLDER && !*worked => {
                    faults.report(entity, T::ROLE, Fault::new("it joins a placeholder, and not an entity".into()));
                }
                Err(Trouble::Gone(end)) => {
                    if !*worked {
                        tracing::warn!(
                            "Jostle has despawned {} {entity}: it joins {end}, which does not exist",
                            T::ROLE
                        );
                    }
                    records.remove(&id);
                    faults.clear(entity, T::ROLE);
                    commands.entity(entity).try_despawn();
                }
            }
        }
    });
}

/// Records the ties that have changed, or `everything`, and adds them to `due`. Returns how many there are in all.
fn find_changes<T: Tie>(
    all: &All<T>,
    moves: &Moves,
    everything: bool,
    records: &mut BTreeMap<TieId, (Member, bool)>,
    due: &mut Vec<TieId>,
) -> usize {
    let mut count = 0;
    for (nth, (entities, serials, ties)) in all.contiguous_iter().expect("such a step is refused").enumerate() {
        let mut rows = if everything { Vec::from_iter(0..entities.len()) } else { Vec::from_iter(moves.arrivals(nth)) };
        let changed = &mut |ticks: ContiguousComponentTicksRef| {
            rows.extend(ticks.is_changed_iter().zip(0..).filter(|it| it.0 && !everything).map(|it| it.1));
        };
        let serials = written(Some(serials), changed);
        written(Some(ties), changed);
        for member in rows.into_iter().map(|row| Member { serial: serials[row], entity: entities[row] }) {
            records.entry(T::id(member.serial)).or_insert((member, false)).0 = member;
            due.push(T::id(member.serial));
        }
        count += entities.len();
    }
    count
}
