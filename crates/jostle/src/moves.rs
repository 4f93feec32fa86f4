//! Finds the entities that have come into a query's tables, or left them.
//!
//! Change ticks do not tell. A removal leaves none, nor does being enabled again, and a table's summary tick can miss
//! what a hook or an observer writes to an entity on its way there. All of those move the entity to another table, so
//! each table's entities are compared with those that it had.

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;

/// Rows that are compared at once. Nearly all are as they were.
const CHUNK: usize = 64;

/// Moves whose memory is kept for the next time. A larger burst gives it back.
const USUAL_MOVES: usize = 256;

/// The tables of one query, as they were at the last [`update`](Self::update).
#[derive(Default)]
pub(crate) struct Moves {
    /// By table id.
    tables: Vec<Table>,
    /// The ids of those that have entities, in the query's order, and the same from the time before.
    order: Vec<usize>,
    last_order: Vec<usize>,
    displaced: Vec<Entity>,
}

#[derive(Default)]
struct Table {
    entities: Vec<Entity>,
    arrivals: Vec<u32>,
    is_current: bool,
}

impl Moves {
    /// Takes in the entities of each of the query's `tables`.
    pub fn update<'a>(&mut self, all: &Entities, tables: impl Iterator<Item = &'a [Entity]>) {
        std::mem::swap(&mut self.order, &mut self.last_order);
        self.order.clear();
        self.displaced.clear();
        self.displaced.shrink_to(USUAL_MOVES);
        self.last_order.iter().for_each(|&id| self.tables[id].is_current = false);
        for entities in tables {
            let id = all.get_spawned(entities[0]).expect("a query has just found it").table_id.as_usize();
            self.tables.resize_with(self.tables.len().max(id + 1), Table::default);
            self.tables[id].update(entities, &mut self.displaced);
            self.order.push(id);
        }
        for &id in &self.last_order {
            if !self.tables[id].is_current {
                self.displaced.extend(std::mem::take(&mut self.tables[id]).entities);
            }
        }
    }

    /// The rows of the query's `nth` table that hold another entity than they did.
    pub fn arrivals(&self, nth: usize) -> impl Iterator<Item = usize> {
        self.tables[self.order[nth]].arrivals.iter().map(|&row| row as usize)
    }

    /// Whether any entity has come, gone or moved.
    #[cfg(feature = "queries")]
    pub fn any(&self) -> bool {
        !self.displaced.is_empty() || (0..self.order.len()).any(|nth| self.arrivals(nth).next().is_some())
    }

    /// The entities that are no longer in the rows that they had. Some are in others.
    pub fn displaced(&self) -> &[Entity] {
        &self.displaced
    }
}

impl Table {
    fn update(&mut self, entities: &[Entity], displaced: &mut Vec<Entity>) {
        self.is_current = true;
        self.arrivals.clear();
        self.arrivals.shrink_to(USUAL_MOVES);
        let kept = self.entities.len().min(entities.len());
        displaced.extend(self.entities.drain(kept..));
        for (nth, (old, new)) in self.entities.chunks_mut(CHUNK).zip(entities.chunks(CHUNK)).enumerate() {
            if old.iter().zip(new).fold(0, |bits, (old, new)| bits | old.to_bits() ^ new.to_bits()) != 0 {
                for (row, (old, &new)) in old.iter_mut().zip(new).enumerate().filter(|(_, (old, new))| *old != *new) {
                    displaced.push(std::mem::replace(old, new));
                    self.arrivals.push((nth * CHUNK + row) as u32);
                }
            }
        }
        self.entities.extend(&entities[kept..]);
        self.arrivals.extend(kept as u32..entities.len() as u32);
    }
}
