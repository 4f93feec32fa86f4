//! Keeps every particle in the set of arrays that suits it, and finds it there by its key.

use crate::arrays::{Arrays, Badge};
use crate::{Key, Particle, loners};

/// The sets of arrays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Set {
    /// Particles that meet each other, sorted by place.
    Crowd,
    /// Particles that meet only walls, in any order.
    Loners,
}

impl Set {
    pub const ALL: [Self; 2] = [Self::Crowd, Self::Loners];

    pub fn of(particle: &Particle) -> Self {
        if loners::is_loner(particle) { Self::Loners } else { Self::Crowd }
    }
}

/// A set and an index in it, in 32 bits. It holds until the next sort or removal.
#[derive(Clone, Copy, PartialEq)]
struct Home(u32);

impl Home {
    const NONE: Self = Self(u32::MAX);
    const INDEX_BITS: u32 = 30;

    fn new(set: Set, index: usize) -> Self {
        Self((set as u32) << Self::INDEX_BITS | index as u32)
    }
}

/// All particles.
#[derive(Clone, Default)]
pub(crate) struct Store {
    sets: [Arrays; Set::ALL.len()],
    /// By key.
    homes: Vec<Home>,
    len: usize,
}

impl std::ops::Index<Set> for Store {
    type Output = Arrays;
    #[inline]
    fn index(&self, set: Set) -> &Arrays {
        &self.sets[set as usize]
    }
}

impl std::ops::IndexMut<Set> for Store {
    #[inline]
    fn index_mut(&mut self, set: Set) -> &mut Arrays {
        &mut self.sets[set as usize]
    }
}

impl Store {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<(Set, usize)> {
        let home = self.homes.get(key.0 as usize)?.0;
        Some((*Set::ALL.get((home >> Home::INDEX_BITS) as usize)?, home as usize & ((1 << Home::INDEX_BITS) - 1)))
    }

    /// Adds a blank particle to a set, and returns its index there.
    pub fn insert(&mut self, key: Key, set: Set) -> usize {
        let index = self[set].push(key);
        if self.homes.len() <= key.0 as usize {
            self.homes.resize(key.0 as usize + 1, Home::NONE);
        }
        self.homes[key.0 as usize] = Home::new(set, index);
        self.len += 1;
        index
    }

    /// Removes a particle, and returns the set that it was in.
    pub fn remove(&mut self, key: Key) -> Option<Set> {
        let (set, index) = self.find(key)?;
        match set {
            // Contacts refer to the crowd by index, so its rows stay until the next sort.
            Set::Crowd => self[set].badges[index].key = Badge::GONE,
            Set::Loners => {
                self[set].swap_remove(index);
                if let Some(moved) = self[set].badges.get(index).map(|badge| badge.key) {
                    self.homes[moved.0 as usize] = Home::new(set, index);
                }
            }
        }
        self.homes[key.0 as usize] = Home::NONE;
        self.len -= 1;
        Some(set)
    }

    /// Notes where the crowd's particles are after a sort.
    pub fn rehome_crowd(&mut self) {
        for (index, badge) in self.sets[Set::Crowd as usize].badges.iter().enumerate() {
            self.homes[badge.key.0 as usize] = Home::new(Set::Crowd, index);
        }
    }
}
