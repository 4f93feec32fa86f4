//! The state that outlives a step.

#[cfg(feature = "serde")]
mod saved;

use crate::collider::Register;
use crate::contact::Touch;
use crate::fault::Faults;
use crate::{Particle, Serial};
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use glam::Vec3;
use jostle_core::{Enclosure, Key, Party, Solver};

/// Everything besides components and settings that the next step depends on: warm starts, sleep and contacts.
///
/// [`Snapshot`](crate::Snapshot) takes care of it. A rollback library that restores things itself needs to restore
/// this resource, and [`Serial`] with Jostle's other components. Entities may come back with new ids.
#[derive(Resource, Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "saved::SavedState", try_from = "saved::SavedState"))]
pub struct SimulationState {
    /// Boxed, since exclusive systems move the state out of the world and back.
    pub(crate) solver: Box<Solver>,
    /// The entity behind each key that the solver holds or has left out. A key is its entity's index.
    pub(crate) roster: Vec<Option<Member>>,
    /// How many of `roster` are there.
    pub(crate) enrolled: usize,
    /// The gravity that is part of the solver's accelerations, and whether its particles are flattened.
    pub(crate) gathered_with: (Vec3, bool),
    /// The last sound state of each `Bounds`, in order.
    pub(crate) enclosures: Vec<(Member, Enclosure)>,
    pub(crate) colliders: Register,
    pub(crate) ties: crate::spring::Register,
    /// The reported contacts at the end of the last step, in order.
    pub(crate) touches: Vec<Touch>,
    /// The last serial that was given out.
    pub(crate) last_serial: u64,
    /// How many emitters have started without a seed of their own.
    pub(crate) unseeded: u64,
    pub(crate) faults: Faults,
    pub(crate) linked: Linked,
    pub(crate) colliders_linked: Linked,
}

/// An entity, and the name by which it is found again if it comes back with another id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Member {
    pub serial: Serial,
    pub entity: Entity,
}

impl Member {
    pub fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        self.entity = mapper.get_mapped(self.entity);
    }
}

/// Whether the state is known to match the world's entities. A clone is not: that is how a rollback is noticed.
#[derive(Default)]
pub(crate) struct Linked(pub bool);

impl Clone for Linked {
    fn clone(&self) -> Self {
        Self(false)
    }
}

/// The solver's name for an entity.
#[inline]
pub(crate) fn key_of(entity: Entity) -> Key {
    Key(entity.index_u32())
}

impl SimulationState {
    /// The particle that has a key.
    #[inline]
    pub(crate) fn member(&self, key: Key) -> Option<Member> {
        *self.roster.get(key.0 as usize)?
    }

    /// The key of an entity that is a particle.
    #[inline]
    pub(crate) fn key(&self, entity: Entity) -> Option<Key> {
        Some(key_of(entity)).filter(|&key| self.member(key).is_some_and(|member| member.entity == entity))
    }

    /// The entity behind a side of one of the last step's contacts.
    pub(crate) fn party(&self, party: Party) -> Member {
        match party {
            Party::Particle(key) => self.member(key).expect("it is enrolled"),
            Party::Enclosure(nth) => self.enclosures[nth].0,
            Party::Collider(id) => self.colliders.member(id),
        }
    }

    /// What an entity that reports touched in the last step, in order.
    pub(crate) fn touches_of(&self, serial: Serial) -> impl Iterator<Item = Member> + Clone {
        let from_own = &self.touches[self.touches.partition_point(|touch| touch.own.serial < serial)..];
        from_own.iter().take_while(move |touch| touch.own.serial == serial).map(|touch| touch.other)
    }

    /// Notes that an entity is a particle, whether or not its numbers are sound.
    #[inline]
    pub(crate) fn enrol(&mut self, member: Member) {
        let key = key_of(member.entity);
        match self.member(key) {
            Some(known) if known == member => return,
            Some(_) => self.dismiss(key),
            None => self.roster.resize(self.roster.len().max(key.0 as usize + 1), None),
        }
        self.roster[key.0 as usize] = Some(member);
        self.enrolled += 1;
    }

    /// Forgets an entity that is no longer a particle.
    pub(crate) fn dismiss(&mut self, key: Key) {
        if let Some(member) = self.roster[key.0 as usize].take() {
            self.enrolled -= 1;
            self.solver.remove(key);
            self.faults.clear(member.entity, "particle");
        }
    }

    /// Follows all but the particles to their new ids. Those are found by [`relink`](Self::relink).
    pub(crate) fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        self.enclosures.iter_mut().for_each(|(member, _)| member.map_entities(mapper));
        self.touches.iter_mut().flat_map(|it| [&mut it.own, &mut it.other]).for_each(|it| it.map_entities(mapper));
        self.colliders.map_entities(mapper);
        self.ties.map_entities(mapper);
    }

    /// Finds every entity again by its serial, and forgets the particles that are no longer there.
    pub(crate) fn relink(&mut self, world: &mut World) {
        let mut query = world.query::<(&Serial, Entity, Has<Particle>)>();
        let keys = || (0..).map(Key);
        let in_place = |(slot, key): (&Option<Member>, Key)| {
            slot.is_none_or(|Member { serial, entity }| {
                key_of(entity) == key && query.get(world, entity).is_ok_and(|it| it == (&serial, entity, true))
            })
        };
        if self.roster.iter().zip(keys()).all(in_place) && self.touches.is_empty() {
            return;
        }
        let now: HashMap<Serial, (Entity, bool)> =
            query.iter(world).map(|(&serial, entity, is)| (serial, (entity, is))).collect();
        // A game may have copied a serial, so an entity that still has its own stays.
        let found = |member: Member| match now.get(&member.serial) {
            Some(&(entity, _)) if world.get::<Serial>(member.entity) != Some(&member.serial) => {
                Member { entity, ..member }
            }
            _ => member,
        };
        self.touches
            .iter_mut()
            .for_each(|touch| *touch = Touch { own: found(touch.own), other: found(touch.other), ..*touch });

        let enrolled = self.roster.iter().zip(keys()).filter_map(|(slot, key)| Some((slot.as_ref()?.serial, key)));
        let mut gone: Vec<_> = enrolled.filter(|(serial, _)| !now.get(serial).is_some_and(|it| it.1)).collect();
        gone.sort_unstable();
        gone.into_iter().for_each(|(_, key)| self.dismiss(key));
        let before = std::mem::take(&mut self.roster);
        self.solver.rekey(|key| key_of(found(before[key.0 as usize].expect("it is enrolled")).entity));
        self.enrolled = 0;
        before.into_iter().flatten().for_each(|member| self.enrol(found(member)));
    }
}
