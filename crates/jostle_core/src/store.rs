//! Keeps every particle in the set of arrays that suits it, and finds it there by its key.

use crate::arrays::{Arrays, Badge};
use crate::{Filter, Key};

/// The sets of arrays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Set {
    /// Awake particles that can meet others, sorted by place, and stand-ins for the sleepers beside them.
    Crowd,
    /// Particles that meet no other, in any order.
    Loners,
    /// Particles at rest, each of which keeps its place in the arrays until it wakes.
    Sleepers,
}

impl Set {
    pub const ALL: [Self; 3] = [Self::Crowd, Self::Loners, Self::Sleepers];
    pub const AWAKE: [Self; 2] = [Self::Crowd, Self::Loners];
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

/// What there is among all the particles.
#[derive(Clone, Default)]
pub(crate) struct Census {
    pub particles: usize,
    pub reporters: usize,
    pub sensors: usize,
    pub spinners: usize,
    /// For each layer, how many spheres belong to it, and how many collide with it. Those with the default filter,
    /// which is most, are counted apart.
    layers: [[u32; 2]; 32],
    plain: usize,
}

impl Census {
    /// Counts a particle in or out.
    pub fn count(&mut self, badge: Badge, radius: f32, change: isize) {
        self.particles = self.particles.wrapping_add_signed(change);
        self.reporters = self.reporters.wrapping_add_signed(change * isize::from(badge.reports));
        self.sensors = self.sensors.wrapping_add_signed(change * isize::from(badge.is_sensor()));
        self.spinners = self.spinners.wrapping_add_signed(change * isize::from(badge.spins()));
        let radius = if badge.is_sensor() { 0.0 } else { radius };
        if radius > 0.0 && badge.filter == Filter::default() {
            self.plain = self.plain.wrapping_add_signed(change);
        } else if radius > 0.0 && badge.filter.memberships != 0 && badge.filter.filters != 0 {
            for (layer, counts) in self.layers.iter_mut().enumerate() {
                for (count, bits) in counts.iter_mut().zip([badge.filter.memberships, badge.filter.filters]) {
                    *count = count.wrapping_add_signed(change as i32 * (bits >> layer & 1) as i32);
                }
            }
        }
    }

    /// A filter that meets whatever any sphere meets.
    pub fn anyone(&self) -> Filter {
        let bits = |side: usize| (0..32).fold(0, |bits, layer| bits | u32::from(self.layers[layer][side] > 0) << layer);
        let plain = if self.plain > 0 { Filter::default() } else { Filter { memberships: 0, filters: 0 } };
        Filter { memberships: bits(0) | plain.memberships, filters: bits(1) | plain.filters }
    }
}

/// All particles.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Store {
    sets: [Arrays; Set::ALL.len()],
    /// By key.
    #[cfg_attr(feature = "save", serde(skip))]
    homes: Vec<Home>,
    /// Places among the sleepers that are free.
    vacancies: Vec<u32>,
    #[cfg_attr(feature = "save", serde(skip))]
    pub census: Census,
    /// What [`Census::anyone`] was when the particles were last put in their sets.
    anyone: Filter,
    /// Whether a particle's radius or layers have changed since then.
    pub misplaced: bool,
    /// Whether the sets have rows for spin, and whether any particle has resisted rolling since they got them.
    spins: bool,
    pub resists: bool,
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
    #[inline]
    pub fn find(&self, key: Key) -> Option<(Set, usize)> {
        let home = self.homes.get(key.0 as usize)?.0;
        Some((*Set::ALL.get((home >> Home::INDEX_BITS) as usize)?, home as usize & ((1 << Home::INDEX_BITS) - 1)))
    }

    pub fn two_mut(&mut self, sets: [Set; 2]) -> [&mut Arrays; 2] {
        self.sets.get_disjoint_mut(sets.map(|set| set as usize)).expect("two different sets")
    }

    /// Every key is below this.
    pub fn key_bound(&self) -> usize {
        self.homes.len()
    }

    /// Gives every set its rows for spin, or takes them away. Returns whether that changed anything.
    pub fn set_spins(&mut self, spins: bool) -> bool {
        let changes = std::mem::replace(&mut self.spins, spins) != spins;
        self.sets.iter_mut().filter(|_| changes).for_each(|set| set.set_spins(spins));
        self.resists &= spins;
        changes
    }

    pub fn sleeping(&self) -> usize {
        self[Set::Sleepers].len() - self.vacancies.len()
    }

    /// The set for an awake particle.
    pub fn set_for(&self, radius: f32, filter: Filter, sensor: bool) -> Set {
        if radius > 0.0 && !sensor && filter.meets(self.anyone) { Set::Crowd } else { Set::Loners }
    }

    /// Makes room in a set, and returns the index.
    pub fn allot(&mut self, set: Set) -> usize {
        let vacancy = if set == Set::Sleepers { self.vacancies.pop() } else { None };
        vacancy.map_or_else(|| self[set].push(), |index| index as usize)
    }

    /// Notes that the particle in a row lives there.
    pub fn house(&mut self, set: Set, index: usize) {
        let key = self[set].badges[index].key.0 as usize;
        self.homes.resize(self.homes.len().max(key + 1), Home::NONE);
        self.homes[key] = Home::new(set, index);
    }

    /// Frees a row.
    fn vacate(&mut self, set: Set, index: usize) {
        if set == Set::Loners {
            self[set].swap_remove(index);
            if index < self[set].len() {
                self.house(set, index);
            }
        } else {
            // Contacts refer to the crowd by index, so its rows stay until the next sort.
            self[set].badges[index].key = Badge::GONE;
            self.vacancies.extend((set == Set::Sleepers).then_some(index as u32));
        }
    }

    /// Copies a particle to another set, where it then lives, and frees its old row.
    pub fn transfer(&mut self, (from, index): (Set, usize), (to, place): (Set, usize)) {
        let [source, target] = self.two_mut([from, to]);
        target.copy(place, source, index);
        self.house(to, place);
        self.vacate(from, index);
    }

    pub fn remove(&mut self, set: Set, index: usize) {
        let (badge, radius) = (self[set].badges[index], self[set].offset[index].w());
        self.census.count(badge, radius, -1);
        self.vacate(set, index);
        self.homes[badge.key.0 as usize] = Home::NONE;
    }

    /// Moves the awake particles that have become loners, or stopped being so. Returns whether there were any.
    pub fn regroup(&mut self) -> bool {
        let anyone = self.census.anyone();
        if (std::mem::replace(&mut self.anyone, anyone) == anyone) & !std::mem::take(&mut self.misplaced) {
            return false;
        }
        let mut movers = Vec::new();
        for set in Set::AWAKE {
            let strangers = self[set].residents().filter(|&(index, badge)| {
                self.set_for(self[set].offset[index].w(), badge.filter, badge.is_sensor()) != set
            });
            movers.extend(strangers.map(|(_, badge)| (badge.id, badge.key)));
        }
        movers.sort_unstable();
        for &(_, key) in &movers {
            let (from, index) = self.find(key).expect("it was just seen");
            let to = if from == Set::Crowd { Set::Loners } else { Set::Crowd };
            let place = self.allot(to);
            self.transfer((from, index), (to, place));
        }
        !movers.is_empty()
    }

    /// Notes where the crowd's particles are after a sort.
    pub fn rehouse_crowd(&mut self) {
        for (index, badge) in self.sets[Set::Crowd as usize].residents() {
            self.homes[badge.key.0 as usize] = Home::new(Set::Crowd, index);
        }
    }

    /// Gives every particle a new key.
    pub fn rekey(&mut self, new: impl Fn(Key) -> Key) {
        self.homes.clear();
        for set in Set::ALL {
            for index in 0..self[set].len() {
                let badge = &mut self[set].badges[index];
                if !badge.is_gone() {
                    badge.key = new(badge.key);
                    if !badge.stand_in {
                        self.house(set, index);
                    }
                }
            }
        }
    }
}

#[cfg(feature = "save")]
impl Store {
    /// Checks loaded sets, and finds and counts their particles again. Every key must be below `key_bound`.
    pub fn load(&mut self, key_bound: usize) -> Result<(), crate::Damage> {
        use crate::damage::{are_distinct, ensure};
        for set in Set::ALL {
            self.sets[set as usize].load(self.spins)?;
            for index in 0..self[set].len() {
                let badge = self[set].badges[index];
                ensure(set == Set::Crowd || !badge.stand_in && (set == Set::Sleepers || !badge.is_gone()), "sets")?;
                if badge.is_resident() {
                    ensure((badge.key.0 as usize) < key_bound && self.find(badge.key).is_none(), "keys")?;
                    self.house(set, index);
                    self.census.count(badge, self[set].offset[index].w(), 1);
                }
            }
        }
        let (sleepers, vacancies) = (&self[Set::Sleepers], || self.vacancies.iter().map(|&slot| slot as usize));
        let are_free = are_distinct(vacancies(), sleepers.len()) && vacancies().all(|it| sleepers.badges[it].is_gone());
        ensure(are_free && self.sleeping() == sleepers.residents().count(), "places for sleepers")
    }
}
