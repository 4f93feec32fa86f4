//! What emitters give their particles, as tables and back.
//!
//! Each emitter's bundles are laid out on an entity with its serial, in a world of their own, and are then read as any
//! entities are. A bundle may hold another emitter, whose own bundles make the next table.

use super::column::Column;
use super::foreign::Kinds;
use super::table::Table;
#[cfg(feature = "serde")]
use super::table::Typed;
use crate::emitter::Extras;
use crate::{Emitter, Serial};
#[cfg(feature = "serde")]
use bevy_ecs::entity::EntityMapper;
use bevy_platform::collections::HashMap;

/// By the serials of the emitters.
pub(super) type Bundles = HashMap<Serial, Extras>;

/// Those of the emitters that have any.
pub(super) fn of(emitters: &Column<Emitter>) -> Bundles {
    emitters.0.iter().filter(|it| !it.1.extras.is_empty()).map(|(serial, it)| (*serial, it.extras.clone())).collect()
}

/// Their components: Jostle's own, and those of the game's `kinds`.
pub(super) fn table(bundles: &Bundles, kinds: &Kinds) -> Table {
    let mut all: Vec<_> = bundles.iter().collect();
    all.sort_unstable_by_key(|(serial, _)| **serial);
    let (mut world, entities) = Extras::lay_out(&all.iter().map(|(_, extras)| *extras).collect::<Vec<_>>());
    world.insert_batch(entities.into_iter().zip(all.iter().map(|(serial, _)| **serial)));
    Table::take(&mut world, kinds)
}

/// Lays what was saved over the bundles that a world has, which keeps what could not be saved, such as a mesh.
#[cfg(feature = "serde")]
pub(super) fn overlay(mut bundles: Bundles, saved: &[Typed], mapper: &mut dyn EntityMapper) -> Bundles {
    let Some((level, deeper)) = saved.split_first() else { return bundles };
    let emitters = &level.table.own.emitter.0;
    let within = (!emitters.is_empty()).then(|| of(&table(&bundles, &Kinds::default()).own.emitter));
    let within = overlay(within.unwrap_or_default(), deeper, mapper);
    level.add_to(&mut bundles, mapper);
    for (serial, mut emitter) in emitters.iter().cloned() {
        emitter.extras = within.get(&serial).cloned().unwrap_or_default();
        bundles.entry(serial).or_default().add(emitter);
    }
    bundles
}
