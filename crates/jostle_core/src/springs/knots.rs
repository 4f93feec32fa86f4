//! What is tied to each particle and each collider.

use super::link::{End, TieId};
use crate::Key;

/// What is tied to one thing.
#[derive(Clone, Default)]
pub(super) struct Knot {
    /// Its links and membranes, in order.
    pub ties: Vec<TieId>,
    /// For a particle, those that it does not collide with, once for each link, in order.
    pub spared: Vec<Key>,
    /// The net that moves it, and its node there if it is a particle.
    pub home: Option<(u32, u32)>,
}

/// The knots of the particles by key, and of the colliders by id.
#[derive(Clone, Default)]
pub(crate) struct Knots([Vec<Option<Box<Knot>>>; 2]);

/// The table and the row of what an end is on. A point has neither.
fn address(end: End) -> Option<(usize, usize)> {
    match end {
        End::Particle(key) => Some((0, key.0 as usize)),
        End::Collider(id, _) => Some((1, id.index())),
        End::Point(_) => None,
    }
}

impl Knots {
    #[inline]
    pub(super) fn get(&self, end: End) -> Option<&Knot> {
        address(end).and_then(|(table, row)| self.0[table].get(row)?.as_deref())
    }

    /// The knot at an end, which is made if there is none.
    pub(super) fn at(&mut self, end: End) -> Option<&mut Knot> {
        let (table, row) = address(end)?;
        let table = &mut self.0[table];
        table.resize(table.len().max(row + 1), None);
        Some(table[row].get_or_insert_default())
    }

    pub(super) fn remove(&mut self, end: End) -> Option<Box<Knot>> {
        address(end).and_then(|(table, row)| self.0[table].get_mut(row)?.take())
    }

    /// Whether any particle has had a knot.
    pub fn any(&self) -> bool {
        !self.0[0].is_empty()
    }

    /// Whether a link keeps a particle from colliding with some other.
    #[inline]
    pub fn spares_any(&self, key: Key) -> bool {
        self.get(End::Particle(key)).is_some_and(|knot| !knot.spared.is_empty())
    }

    /// Whether a link keeps two particles from colliding.
    #[inline]
    pub fn spares(&self, key: Key, other: Key) -> bool {
        self.get(End::Particle(key)).is_some_and(|knot| knot.spared.binary_search(&other).is_ok())
    }

    pub(super) fn rekey(&mut self, new: impl Fn(Key) -> Key) {
        for (mut knot, key) in
            std::mem::take(&mut self.0[0]).into_iter().zip(0..).filter_map(|(it, key)| Some((it?, key)))
        {
            knot.spared.iter_mut().for_each(|key| *key = new(*key));
            knot.spared.sort_unstable();
            *self.at(End::Particle(new(Key(key)))).expect("a particle has a knot") = *knot;
        }
    }
}

/// Adds an item to a sorted list, or takes one out.
pub(super) fn file<T: Ord>(list: &mut Vec<T>, item: T, add: bool) {
    match list.binary_search(&item) {
        Ok(at) | Err(at) if add => list.insert(at, item),
        Ok(at) => _ = list.remove(at),
        Err(_) => {}
    }
}
