//! Saving a moment, and going back to it.

#[cfg(feature = "serde")]
mod bytes;
mod columns;

#[cfg(feature = "serde")]
pub use bytes::SnapshotError;

use crate::prelude::*;
use crate::state::{Member, SimulationState};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;
use bevy_platform::collections::HashMap;
use columns::{Column, Columns, Foreign, Kinds};
use std::sync::Arc;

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
#[derive(Clone)]
pub struct Snapshot(Arc<Contents>);

struct Contents {
    settings: Settings,
    members: Vec<Member>,
    columns: Columns,
    state: SimulationState,
    local: Local,
}

/// What only means something in the world that a snapshot was taken from, and so is not in its bytes.
#[derive(Default)]
struct Local {
    taken: Option<(WorldId, Tick)>,
    /// The game's own components.
    foreign: Vec<Box<dyn Foreign>>,
    #[cfg(feature = "plugin")]
    perches: Vec<crate::plugin::perch::Perch>,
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
    /// It is restored on survivors and on revived entities. It does not go into bytes.
    pub fn register<C: Component<Mutability = Mutable> + Clone>(world: &mut World) {
        world.get_resource_or_init::<Kinds>().add::<C>();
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
        let local = Local {
            taken: Some((world.id(), world.increment_change_tick())),
            foreign: Kinds::take(world),
            #[cfg(feature = "plugin")]
            perches: crate::plugin::perch::take(world),
        };
        let (members, columns) = (members(world), Columns::take(world));
        Self(Arc::new(Contents {
            settings,
            members,
            columns,
            local,
            state: world.resource::<SimulationState>().clone(),
        }))
    }

    /// Puts the world back as it was, and sends no contact events for that.
    ///
    /// Entities that were added since are despawned. Survivors keep their ids. Those that have gone return with new
    /// ones, with their transforms, their emitter's bundles and any [registered](Self::register) components;
    /// the result maps each one's old id to its new.
    pub fn restore(&self, world: &mut World) -> EntityHashMap<Entity> {
        crate::init(world);
        let Contents { settings, members: saved, columns, local, state } = &*self.0;
        world.insert_resource(settings.gravity);
        world.insert_resource(settings.substeps);
        world.insert_resource(settings.sleep);
        if settings.planar {
            world.insert_resource(Planar);
        } else {
            world.remove_resource::<Planar>();
        }

        let mut now = members(world);
        let mut renamed = EntityHashMap::default();
        if now != *saved {
            let mut entities: HashMap<Serial, Entity> =
                now.iter().map(|member| (member.serial, member.entity)).collect();
            now = saved
                .iter()
                .map(|member| Member {
                    entity: entities.remove(&member.serial).unwrap_or(Entity::PLACEHOLDER),
                    ..*member
                })
                .collect();
            entities.into_values().for_each(|newcomer| local.undo(world, newcomer));
            columns.revive(world, &mut now);
            renamed.extend(
                saved.iter().zip(&now).filter(|(old, new)| old != new).map(|(old, new)| (old.entity, new.entity)),
            );
        }
        let entities = std::cell::LazyCell::new(|| {
            now.iter().map(|member| (member.serial, member.entity)).collect::<HashMap<_, _>>()
        });
        let entity_of = |serial: Serial| entities.get(&serial).copied();
        columns.restore(world, &entity_of);
        if !renamed.is_empty() {
            rename::<Spring>(world, &mut renamed);
            rename::<Membrane>(world, &mut renamed);
        }
        local.foreign.iter().for_each(|column| column.restore(world, &entity_of));
        #[cfg(feature = "plugin")]
        crate::plugin::perch::restore(world, &local.perches, &renamed);

        let mut state = state.clone();
        state.relink(world);
        state.colliders.rename(&renamed);
        world.insert_resource(state);
        world.run_system_cached(crate::contact::list_touching).expect("the world has been set up");
        world.run_system_cached(crate::character::note_footing).expect("the world has been set up");
        renamed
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
        let columns = &self.0.columns;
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
        f.debug_struct("Snapshot").field("entities", &self.0.members.len()).finish_non_exhaustive()
    }
}

impl Local {
    /// Despawns an entity that has come since, or takes its role from one that was there without it.
    fn undo(&self, world: &mut World, newcomer: Entity) {
        let (id, now) = (world.id(), world.change_tick());
        let Ok(mut entity) = world.get_entity_mut(newcomer) else { return };
        if self.taken.is_some_and(|(from, tick)| from == id && !entity.spawn_tick().is_newer_than(tick, now)) {
            entity.remove::<(Particle, Collider, Bounds, Emitter, Force, Spring, Membrane, Sway, SwayChain, Serial)>();
            #[cfg(feature = "plugin")]
            if !entity.is_despawned() {
                entity.remove::<(Jiggle, Reach)>();
            }
        } else {
            entity.despawn();
        }
    }
}

/// Has the components that name entities follow those that have come back with new ids.
fn rename<C: Component<Mutability = Mutable> + MapEntities>(world: &mut World, renamed: &mut EntityHashMap<Entity>) {
    world
        .query_filtered::<&mut C, Allow<Disabled>>()
        .iter_mut(world)
        .for_each(|mut it| MapEntities::map_entities(&mut *it, renamed));
}

/// The entities that a snapshot covers.
fn members(world: &mut World) -> Vec<Member> {
    let mut query = world.query_filtered::<(&Serial, Entity), Allow<Disabled>>();
    query.iter(world).map(|(&serial, entity)| Member { serial, entity }).collect()
}
