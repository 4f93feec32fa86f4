//! Finds the entity in a world that each saved one is.
//!
//! Serials tell that only in the world that gave them out. Elsewhere they are shifted by whatever was spawned first,
//! so an entity must have been spawned just as the saved one was: with the same [`Birthmark`](super::Birthmark).

use super::birthmark::Role;
use super::column::Column;
use super::{Identity, RestoreError, SaveId};
use crate::Serial;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use std::hash::Hash;

/// The entities of a snapshot or of a world.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub members: &'a Column<Identity>,
    pub ids: &'a Column<SaveId>,
}

/// The pairs that have been found, as places among each side's members.
pub(super) struct Matching<'a> {
    saved: &'a [(Serial, Identity)],
    live: &'a [(Serial, Identity)],
    /// For each saved member, the live one that it is.
    pub partners: Vec<Option<usize>>,
    /// For each live member, whether it is a saved one.
    pub taken: Vec<bool>,
    /// The live members that could be a saved one.
    by_serial: HashMap<Serial, usize>,
}

/// For each key, its one place, or none if it has several.
fn unique<K: Eq + Hash>(keys: impl Iterator<Item = (K, usize)>) -> HashMap<K, Option<usize>> {
    let mut places = HashMap::new();
    keys.for_each(|(key, place)| _ = places.entry(key).and_modify(|it| *it = None).or_insert(Some(place)));
    places
}

impl<'a> Side<'a> {
    fn places(self) -> HashMap<Serial, usize> {
        self.members.0.iter().enumerate().map(|(place, (serial, _))| (*serial, place)).collect()
    }

    fn named(self) -> HashMap<&'a SaveId, Option<usize>> {
        let places = std::cell::LazyCell::new(|| self.places());
        unique(self.ids.0.iter().filter_map(|(serial, id)| Some((id, *places.get(serial)?))))
    }
}

impl<'a> Matching<'a> {
    /// Pairs the entities that have ids, and adds those that cannot be paired to `mismatches`, in order.
    pub fn by_id(saved: Side<'a>, live: Side<'a>, mismatches: &mut Vec<RestoreError>) -> Self {
        let (partners, taken) = (vec![None; saved.members.0.len()], vec![false; live.members.0.len()]);
        let mut matching =
            Self { saved: &saved.members.0, live: &live.members.0, partners, taken, by_serial: live.places() };
        let (saved_ids, live_ids) = (saved.named(), live.named());
        let doubled = live.ids.0.iter().filter(|(_, id)| live_ids.get(id) == Some(&None));
        mismatches.extend(doubled.take(1).map(|(_, id)| RestoreError::DoubledInWorld(id.clone())));
        for (_, id) in &saved.ids.0 {
            match (saved_ids.get(id).copied().flatten(), live_ids.get(id)) {
                (None, _) => mismatches.push(RestoreError::DoubledInSave(id.clone())),
                (_, None) => mismatches.push(RestoreError::Missing(id.clone())),
                (_, Some(None)) => {}
                (Some(old), Some(&Some(new))) => {
                    let (was, is) = (matching.saved[old].1.birthmark.role, matching.live[new].1.birthmark.role);
                    if was == is {
                        matching.pair(old, new);
                    } else {
                        mismatches.push(RestoreError::OtherRole {
                            id: id.clone(),
                            saved: was.name(),
                            found: is.name(),
                        });
                    }
                }
            }
        }
        // One whose id the save lacks is none of its entities, however alike it was spawned.
        let strangers = live.ids.0.iter().filter(|(_, id)| !saved_ids.is_empty() && !saved_ids.contains_key(id));
        strangers.for_each(|(serial, _)| _ = matching.by_serial.remove(serial));
        matching
    }

    fn pair(&mut self, old: usize, new: usize) {
        if self.partners[old].is_none() && !self.taken[new] {
            (self.partners[old], self.taken[new]) = (Some(new), true);
        }
    }

    /// The free live member whose serial is `shift` on from a saved one's, if it was spawned as that was.
    fn shifted(&self, old: usize, shift: u64) -> Option<usize> {
        let (serial, saved) = self.saved[old];
        let new = *self.by_serial.get(&Serial(serial.get().wrapping_add(shift)))?;
        (!self.taken[new] && self.live[new].1.birthmark == saved.birthmark).then_some(new)
    }

    /// For the world that gave the serials out.
    pub fn by_serial(&mut self) {
        (0..self.saved.len()).for_each(|old| self.shifted(old, 0).into_iter().for_each(|new| self.pair(old, new)));
    }

    /// For any other world. A birthmark that each side has once makes a pair. Entities that were spawned alike are
    /// told apart by their order: their serials are shifted as those of the pairs before and after them are.
    pub fn by_birthmark(&mut self) {
        let marks = |members: &[(Serial, Identity)]| unique(members.iter().map(|it| it.1.birthmark).zip(0..));
        let (saved, live) = (marks(self.saved), marks(self.live));
        for (mark, old) in saved {
            let new = live.get(&mark).copied().flatten().filter(|&new| self.by_serial.contains_key(&self.live[new].0));
            old.zip(new).into_iter().for_each(|(old, new)| self.pair(old, new));
        }

        let order = |members: &[(Serial, Identity)]| {
            let mut order = Vec::from_iter(0..members.len());
            order.sort_unstable_by_key(|&place| members[place].0);
            order
        };
        let shift = |old: usize| Some(self.live[self.partners[old]?].0.get().wrapping_sub(self.saved[old].0.get()));
        let olds = order(self.saved);
        let shifts: Vec<_> = olds.iter().map(|&old| shift(old)).collect();
        if shifts.iter().all(Option::is_none) {
            return self.without_landmarks(&olds, &order(self.live));
        }
        // For each birthmark, its live members, with the earliest last.
        let mut alike = HashMap::<_, Vec<usize>>::new();
        order(self.live)
            .into_iter()
            .rev()
            .for_each(|new| alike.entry(self.live[new].1.birthmark).or_default().push(new));
        let mut start = 0;
        for run in shifts.split(Option::is_some) {
            let (end, before) = (start + run.len(), start.checked_sub(1).and_then(|last| shifts[last]));
            let (around, saved) = ([before, shifts.get(end).copied().flatten()], self.saved);
            for batch in olds[start..end].chunk_by(|&one, &other| saved[one].1.birthmark == saved[other].1.birthmark) {
                self.pair_batch(batch, around, alike.entry(saved[batch[0]].1.birthmark).or_default());
            }
            start = end + 1;
        }
    }

    /// Pairs saved members that were spawned alike, one after another, by whichever shift fits the most of them.
    /// `around` are the shifts of the pairs before and after them, and `alike` the live members like them.
    fn pair_batch(&mut self, batch: &[usize], around: [Option<u64>; 2], alike: &mut Vec<usize>) {
        let fit = |shift: &u64| batch.iter().filter_map(|&old| self.shifted(old, *shift)).count();
        // Unless those agree, more may have been spawned beside the batch in one session than in the other. It may then
        // start at the first free member like it. That shift always fits the first, so only more are evidence.
        while alike.pop_if(|new| self.taken[*new]).is_some() {}
        let own = alike.last().map(|&new| self.live[new].0.get().wrapping_sub(self.saved[batch[0]].0.get()));
        let own = own.filter(|shift| around[0] != around[1] && fit(shift) > 1);
        let mut shifts: Vec<u64> = around.into_iter().chain([own]).flatten().collect();
        shifts.sort_by_cached_key(|shift| std::cmp::Reverse(fit(shift)));
        for shift in shifts {
            batch.iter().for_each(|&old| self.shifted(old, shift).into_iter().for_each(|new| self.pair(old, new)));
        }
    }

    /// With no pair to go by, entities are the same if they still have their ids, or if both sides are alike throughout.
    fn without_landmarks(&mut self, olds: &[usize], news: &[usize]) {
        let is_kept = |&old: &usize| self.shifted(old, 0).is_some_and(|new| self.live[new] == self.saved[old]);
        let marks = |members: &'a [(Serial, Identity)]| move |&place: &usize| members[place].1.birthmark;
        if olds.iter().any(is_kept) {
            self.by_serial();
        } else if olds.iter().map(marks(self.saved)).eq(news.iter().map(marks(self.live))) {
            olds.iter().zip(news).for_each(|(&old, &new)| self.pair(old, new));
        }
    }

    /// For a save that has only roles: serials decide, provided that every one that both sides have is in the same role.
    pub fn by_role(&mut self, world: &World) {
        let same =
            self.saved.iter().enumerate().filter_map(|(old, (serial, _))| Some((old, *self.by_serial.get(serial)?)));
        let pairs: Vec<_> = same.collect();
        let role = |new: usize| Role::of(world.entity(self.live[new].1.entity));
        if pairs.iter().all(|&(old, new)| self.saved[old].1.birthmark.role == role(new)) {
            pairs.into_iter().for_each(|(old, new)| self.pair(old, new));
        }
    }
}
