//! Puts a world back as a snapshot has it.

use super::column::{Column, EntityOf};
use super::foreign::Kinds;
use super::matching::{Matching, Side};
use super::table::{Table, Typed};
use super::{Birthmark, Contents, Identity, Settings, Source, bundles};
use crate::disabling;
use crate::prelude::*;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet, SceneEntityMapper};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};

/// Why a snapshot does not fit a world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// The save has an entity with this id, and the world has none.
    #[error("the save has an entity with the id `{}`, and the world has none: is this its level?", .0.0)]
    Missing(SaveId),
    /// Several of the world's entities have this id.
    #[error("several entities in the world have the id `{}`", .0.0)]
    DoubledInWorld(SaveId),
    /// Several of the save's entities have this id.
    #[error("several entities in the save have the id `{}`", .0.0)]
    DoubledInSave(SaveId),
    /// The two entities with an id were spawned as different kinds of thing.
    #[error("the id `{}` is that of {saved} in the save, and of {found} in the world", id.0)]
    OtherRole {
        /// The id.
        id: SaveId,
        /// What the saved one was, in words.
        saved: &'static str,
        /// What the world's is.
        found: &'static str,
    },
    /// The save has a component of the game's that the world has not registered under this name.
    #[error("the save has the component `{0}`, which this world has not registered with Snapshot::register_serde")]
    Unregistered(String),
    /// A component of the game's does not fit the type that is registered for it.
    #[error("the saved component `{name}` cannot be read: {problem}")]
    Unreadable {
        /// Its registered name.
        name: String,
        /// What serde says.
        problem: String,
    },
}

/// A restore that is ready to be carried out. Working it out changes nothing in the world.
struct Plan<'a> {
    contents: &'a Contents,
    table: Typed<'a>,
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    bundles: Vec<Typed<'a>>,
    /// For each saved member, the world's entity that it is.
    survivors: Vec<Option<Entity>>,
    /// The world's other members.
    strangers: Vec<Entity>,
    mismatches: Vec<RestoreError>,
    unread: Vec<RestoreError>,
}

impl Snapshot {
    /// Puts the world back as it was, and sends no contact events for that.
    ///
    /// An entity of the world that is one of the saved ones survives, with its id and all its other components. Any
    /// other that has a [`Serial`] is despawned. Saved entities that the world lacks return with their transforms,
    /// their emitter's bundles and any [registered](Self::register) components. The result maps the old id of each
    /// entity that has another now to its new one.
    ///
    /// In another world, or from bytes, an entity is a saved one if it has its [`SaveId`], or else if it was spawned in
    /// the same role, place and size. So build the level first. What was spawned before it makes no difference.
    ///
    /// A component of the game's that cannot be read is left as it is, with a warning. An id that is there twice, or on
    /// another kind of thing, gets a warning too.
    pub fn restore(&self, world: &mut World) -> EntityHashMap<Entity> {
        let plan = Plan::new(&self.0, world);
        let ambiguous = plan.mismatches.iter().filter(|it| !matches!(it, RestoreError::Missing(_)));
        let problems = ambiguous.chain(&plan.unread);
        problems.for_each(|error| tracing::warn!("Jostle is restoring a snapshot in part: {error}"));
        plan.carry_out(world)
    }

    /// As [`restore`](Self::restore), provided that the world has one entity of the same kind for each [`SaveId`] in the
    /// snapshot, and can read all of the game's components in it. Otherwise nothing is changed.
    ///
    /// An entity whose id the snapshot lacks is taken to have been destroyed before the save, and is despawned.
    ///
    /// ```
    /// # use jostle::{bevy_ecs::prelude::*, prelude::*};
    /// let mut played = World::new();
    /// played.spawn((SaveId::new("boulder"), Particle, Position(Vec3::X)));
    /// let save = Snapshot::take(&mut played);
    ///
    /// let mut world = World::new();
    /// assert_eq!(save.restore_by_id(&mut world), Err(RestoreError::Missing(SaveId::new("boulder"))));
    /// let boulder = world.spawn((SaveId::new("boulder"), Particle)).id();
    /// save.restore_by_id(&mut world).unwrap();
    /// assert_eq!(world.get::<Position>(boulder), Some(&Position(Vec3::X)));
    /// ```
    pub fn restore_by_id(&self, world: &mut World) -> Result<EntityHashMap<Entity>, RestoreError> {
        let plan = Plan::new(&self.0, world);
        match plan.mismatches.iter().chain(&plan.unread).next() {
            Some(error) => Err(error.clone()),
            None => Ok(plan.carry_out(world)),
        }
    }
}

impl Source {
    /// When the snapshot was taken, if that was from this world.
    fn tick_in(&self, world: &World) -> Option<bevy_ecs::change_detection::Tick> {
        match *self {
            Self::World { id, tick, .. } if id == world.id() => Some(tick),
            _ => None,
        }
    }
}

impl<'a> Plan<'a> {
    fn new(contents: &'a Contents, world: &mut World) -> Self {
        crate::init(world);
        let (kinds, mut mismatches, mut unread) = (Kinds::of(world), Vec::new(), Vec::new());
        let table = contents.table.typed(&kinds, &mut unread);
        let bundles = match &contents.source {
            Source::World { .. } => Vec::new(),
            #[cfg(feature = "serde")]
            Source::Bytes { bundles } => bundles.iter().map(|level| level.typed(&kinds, &mut unread)).collect(),
        };

        let (members, ids) = (super::members(world), Column::take(world));
        let (saved, is_home) = (&contents.members, contents.source.tick_in(world).is_some());
        if is_home && members == *saved && ids.0.is_empty() && contents.table.own.save_id.0.is_empty() {
            let survivors = members.0.iter().map(|(_, member)| Some(member.entity)).collect();
            return Self { contents, table, bundles, survivors, strangers: Vec::new(), mismatches, unread };
        }
        let sides = (Side { members: saved, ids: &contents.table.own.save_id }, Side { members: &members, ids: &ids });
        let mut matching = Matching::by_id(sides.0, sides.1, &mut mismatches);
        if is_home {
            matching.by_serial();
        } else if saved.0.iter().any(|(_, member)| member.birthmark.hash != 0) {
            matching.by_birthmark();
        } else {
            matching.by_role(world);
        }
        let survivors = matching.partners.iter().map(|&new| Some(members.0[new?].1.entity)).collect();
        let strangers = members.0.iter().zip(matching.taken).filter(|it| !it.1).map(|it| it.0.1.entity).collect();
        Self { contents, table, bundles, survivors, strangers, mismatches, unread }
    }

    fn carry_out(self, world: &mut World) -> EntityHashMap<Entity> {
        let Contents { settings, members, source, .. } = self.contents;
        settings.restore(world);
        self.dismiss_strangers(world);
        let mut revived = EntityHashSet::default();
        let cast = |(&(serial, Identity { birthmark, .. }), survivor): (&(Serial, Identity), &Option<Entity>)| {
            if let Some((survivor, mut own)) = survivor.and_then(|it| Some((it, world.get_mut::<Serial>(it)?))) {
                own.set_if_neq(serial);
                return survivor;
            }
            let entity = world.spawn((serial, birthmark)).id();
            revived.insert(entity);
            entity
        };
        let now: Vec<Entity> = members.0.iter().zip(&self.survivors).map(cast).collect();

        let pairs = || members.0.iter().map(|(_, member)| member.entity).zip(now.iter().copied());
        let mut renamed: EntityHashMap<Entity> = pairs().filter(|(old, new)| old != new).collect();
        let entities = std::cell::LazyCell::new(|| -> HashMap<Serial, Entity> {
            members.0.iter().map(|(serial, _)| *serial).zip(now.iter().copied()).collect()
        });
        let entity_of = |serial: Serial| entities.get(&serial).copied();
        if source.tick_in(world).is_some() {
            let any_renamed = !renamed.is_empty();
            self.write(world, &entity_of, &mut renamed, any_renamed, &revived);
        } else {
            // Any other id of the saved world would name something else in this one.
            let mut all = pairs().chain([(Entity::PLACEHOLDER, Entity::PLACEHOLDER)]).collect();
            SceneEntityMapper::world_scope(&mut all, world, |world, it| {
                self.write(world, &entity_of, it, true, &revived)
            });
        }
        renamed
    }

    /// Despawns the entities that have come since, or takes their roles from those that were there without them.
    fn dismiss_strangers(&self, world: &mut World) {
        let (taken, now) = (self.contents.source.tick_in(world), world.change_tick());
        let survivors =
            std::cell::LazyCell::new(|| self.survivors.iter().flatten().copied().collect::<EntityHashSet>());
        for &stranger in &self.strangers {
            let Ok(mut entity) = world.get_entity_mut(stranger) else { continue };
            if taken.is_some_and(|tick| !entity.spawn_tick().is_newer_than(tick, now)) {
                type Solids = (Particle, Collider, RigidBody, Character, Bounds);
                entity
                    .remove::<(Solids, Emitter, Force, Spring, Membrane, Sway, SwayChain, SaveId, Serial, Birthmark)>();
                #[cfg(feature = "plugin")]
                if !entity.is_despawned() {
                    entity.remove::<(Jiggle, Reach)>();
                }
            } else {
                // Survivors among its descendants would go with it.
                let children = |world: &World, it| world.get::<Children>(it).map_or_else(Vec::new, |it| it.to_vec());
                let mut below = children(world, stranger);
                while let Some(child) = below.pop().filter(|&child| child != stranger) {
                    if survivors.contains(&child) {
                        _ = world.get_entity_mut(child).map(|mut child| _ = child.remove::<ChildOf>());
                    } else {
                        below.extend(children(world, child));
                    }
                }
                _ = world.try_despawn(stranger);
            }
        }
    }

    /// Gives the members, which are all there by now, their components and the world its state.
    fn write(
        &self,
        world: &mut World,
        entity_of: EntityOf,
        mut mapper: &mut dyn EntityMapper,
        any_renamed: bool,
        revived: &EntityHashSet,
    ) {
        let Contents { table, state, hidden, .. } = self.contents;
        let bundles = self.emitters_bundles(world, mapper, any_renamed);
        for (serial, origin) in table.own.emitted_by.0.iter().filter(|_| !revived.is_empty()) {
            let extras = Some(&origin.extras).filter(|it| !it.is_empty()).or_else(|| bundles.get(&origin.emitter));
            if let Some((extras, entity)) = extras.zip(entity_of(*serial).filter(|it| revived.contains(it))) {
                extras.attach(world, &[entity]);
            }
        }
        self.table.restore(world, entity_of, mapper);
        for (serial, mut emitter) in disabling::query_all::<(&Serial, &mut Emitter), ()>(world).iter_mut(world) {
            emitter.extras = bundles.get(serial).cloned().unwrap_or_default();
        }
        #[cfg(feature = "plugin")]
        crate::plugin::perch::restore(world, &table.perches.0, entity_of, mapper, revived);
        restore_hidden(world, hidden, entity_of);

        let mut state = state.clone();
        state.map_entities(&mut mapper);
        state.relink(world);
        world.insert_resource(state);
        world.run_system_cached(crate::contact::list_touching).expect("the world has been set up");
        world.run_system_cached(crate::character::note_footing).expect("the world has been set up");
        crate::packed::start_afresh(world);
    }

    /// What the emitters are to give. If entities have other ids now, the bundles that name them must follow.
    #[cfg_attr(not(feature = "serde"), expect(unused_variables))]
    fn emitters_bundles(
        &self,
        world: &mut World,
        mapper: &mut dyn EntityMapper,
        any_renamed: bool,
    ) -> bundles::Bundles {
        match &self.contents.source {
            Source::World { kinds, .. } => {
                let mut saved = bundles::of(&self.contents.table.own.emitter);
                if any_renamed && !kinds.is_empty() && !saved.is_empty() {
                    let Table { foreign, .. } = bundles::table(&saved, kinds);
                    foreign.iter().for_each(|column| column.add_to(&mut saved, mapper));
                }
                saved
            }
            #[cfg(feature = "serde")]
            Source::Bytes { .. } => bundles::overlay(bundles::of(&Column::take(world)), &self.bundles, mapper),
        }
    }
}

impl Settings {
    fn restore(self, world: &mut World) {
        world.insert_resource(self.gravity);
        world.insert_resource(self.substeps);
        world.insert_resource(self.sleep);
        if self.planar {
            world.insert_resource(Planar);
        } else {
            world.remove_resource::<Planar>();
        }
    }
}

/// Has the same members take part as did, whether or not the game has registered its disabling components.
fn restore_hidden(world: &mut World, saved: &[Serial], entity_of: EntityOf) {
    let (ids, mut missing): (_, HashSet<Serial>) = (super::hiding(world), saved.iter().copied().collect());
    for (_, entity) in super::hidden(world).into_iter().filter(|(serial, _)| !missing.remove(serial)) {
        _ = world.get_entity_mut(entity).map(|mut entity| _ = entity.remove_by_ids(&ids));
    }
    if !missing.is_empty() {
        tracing::warn!(
            "Jostle has put Disabled in place of a disabling component that is not registered for snapshots"
        );
        _ = world.try_insert_batch(missing.into_iter().filter_map(entity_of).map(|entity| (entity, Disabled)));
    }
}
