//! Saving a moment, and going back to it.

mod birthmark;
mod bundles;
#[cfg(feature = "serde")]
mod bytes;
mod column;
mod columns;
#[cfg(feature = "serde")]
mod demand;
mod foreign;
mod matching;
mod restore;
mod save_id;
mod table;
#[cfg(feature = "serde")]
mod v1;

pub(crate) use birthmark::Birthmark;
#[cfg(feature = "serde")]
pub use bytes::SnapshotError;
pub use restore::RestoreError;
pub use save_id::SaveId;
#[cfg(feature = "plugin")]
pub(crate) use table::{Node, Parent, Perch};

use crate::disabling;
use crate::prelude::*;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;
use column::Column;
use foreign::Kinds;
use std::sync::Arc;
use table::Table;

/// Everything that the next steps depend on: the entities that have a [`Serial`], the settings, and the solver's warm
/// starts, sleep and contacts. Steps from a restored snapshot give the same bits as the first time.
///
/// Clones share the data.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// # world.spawn(Emitter::per_second(100.0).with_speed(2.0));
/// let before = Snapshot::take(&mut world);
/// jostle::step(&mut world, 0.1);
/// let after = Snapshot::take(&mut world).checksum();
///
/// before.restore(&mut world);
/// jostle::step(&mut world, 0.1);
/// assert_eq!(Snapshot::take(&mut world).checksum(), after);
/// ```
///
/// # The game's own components
///
/// [`register`](Self::register) has snapshots keep one in memory, for rollback. With the `serde` feature,
/// `register_serde` has it go into their bytes too, for saved games.
#[derive(Clone)]
pub struct Snapshot(Arc<Contents>);

struct Contents {
    settings: Settings,
    members: Column<Identity>,
    /// The members that one of the game's own components disables.
    hidden: Vec<Serial>,
    table: Table,
    state: SimulationState,
    source: Source,
}

/// How an entity is known besides its serial.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Identity {
    entity: Entity,
    birthmark: Birthmark,
}

/// Where a snapshot came from.
enum Source {
    /// Its emitters have their bundles.
    World { id: WorldId, tick: Tick, kinds: Kinds },
    /// These are the bundles of its emitters, then those of the emitters in these, and so on.
    #[cfg(feature = "serde")]
    Bytes { bundles: Vec<Table> },
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Settings {
    gravity: Gravity,
    substeps: Substeps,
    sleep: AllowSleep,
    planar: bool,
}

impl Snapshot {
    /// Has later snapshots of this world keep a component of the game's, on the entities that they cover.
    ///
    /// It is restored on survivors and on revived entities, and its `#[entities]` follow those that come back with new
    /// ids. It does not go into bytes.
    pub fn register<C: Component<Mutability = Mutable> + Clone>(world: &mut World) {
        world.get_resource_or_init::<Kinds>().add::<C>();
    }

    /// As [`register`](Self::register), for a component that also goes into the bytes, under a `name` that must never
    /// change. Call it in the world that saves, and in the one that loads.
    ///
    /// Its fields are stored by name, so a later version of the game can add one with `#[serde(default)]`. It is
    /// restored by inserting it, so it may be immutable or a relationship. An entity in it that the save does not cover
    /// becomes one that does not exist; give that entity a [`SaveId`] to have it covered.
    ///
    /// # Panics
    ///
    /// If another component has that name.
    #[cfg(feature = "serde")]
    pub fn register_serde<C>(world: &mut World, name: &'static str)
    where
        C: Component + Clone + serde::Serialize + serde::de::DeserializeOwned,
    {
        world.get_resource_or_init::<Kinds>().add_stored::<C>(name);
    }

    /// Saves the world as it is between two steps.
    pub fn take(world: &mut World) -> Self {
        crate::init(world);
        #[cfg(feature = "plugin")]
        crate::plugin::transform::take_in(world);
        let settings = Settings {
            gravity: *world.get_resource_or_init(),
            substeps: *world.get_resource_or_init(),
            sleep: *world.get_resource_or_init(),
            planar: world.contains_resource::<Planar>(),
        };
        let kinds = Kinds::of(world);
        Self(Arc::new(Contents {
            settings,
            members: members(world),
            hidden: hidden(world).into_iter().map(|(serial, _)| serial).collect(),
            table: Table::take(world, &kinds),
            state: world.resource::<SimulationState>().clone(),
            source: Source::World { id: world.id(), tick: world.increment_change_tick(), kinds },
        }))
    }

    /// A hash of every entity's position, rotation, velocities, radius and lifetime, for noticing that two runs have
    /// diverged. It does not depend on entity ids or on the machine.
    pub fn checksum(&self) -> u64 {
        fn sum<C, const N: usize>(column: &Column<C>, salt: u64, numbers: impl Fn(&C) -> [f32; N]) -> u64 {
            let mix = |hash: u64, bits: u64| (hash.rotate_left(29) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let one = |(serial, value): &(Serial, C)| {
                numbers(value).map(|x| x.to_bits().into()).into_iter().fold(mix(salt, serial.get()), mix)
            };
            column.0.iter().map(one).fold(0, |sum, hash| sum.wrapping_add(hash ^ hash >> 32))
        }
        let columns = &self.0.table.own;
        sum(&columns.position, 1, |it| it.to_array())
            ^ sum(&columns.velocity, 2, |it| it.to_array())
            ^ sum(&columns.radius, 3, |it| [it.0])
            ^ sum(&columns.lifetime, 4, |it| [it.0])
            ^ sum(&columns.rotation, 5, |it| it.to_array())
            ^ sum(&columns.angular_velocity, 6, |it| it.to_array())
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("entities", &self.0.members.0.len()).finish_non_exhaustive()
    }
}

/// The entities that a snapshot covers.
fn members(world: &mut World) -> Column<Identity> {
    let mut query = disabling::query_all::<(&Serial, Entity, Option<&Birthmark>), ()>(world);
    let row = |(&serial, entity, mark): (_, _, Option<&Birthmark>)| {
        (serial, Identity { entity, birthmark: mark.copied().unwrap_or_default() })
    };
    Column(query.iter(world).map(row).collect())
}

/// The game's own disabling components.
fn hiding(world: &World) -> Vec<bevy_ecs::component::ComponentId> {
    disabling::ids(world).filter(|&id| Some(id) != world.component_id::<Disabled>()).collect()
}

/// The members that have one of those.
fn hidden(world: &World) -> Vec<(Serial, Entity)> {
    let (ids, serial) = (hiding(world), world.component_id::<Serial>());
    let is_hidden = |it: &&bevy_ecs::archetype::Archetype| {
        ids.iter().any(|&id| it.contains(id)) && serial.is_some_and(|id| it.contains(id))
    };
    let entities = world.archetypes().iter().filter(is_hidden).flat_map(|archetype| archetype.entities());
    entities.filter_map(|entity| Some((*world.get(entity.id())?, entity.id()))).collect()
}
