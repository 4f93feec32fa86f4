//! All that a snapshot keeps of some entities.

use super::RestoreError;
#[cfg(feature = "serde")]
use super::bundles::Bundles;
use super::column::{Column, EntityOf};
use super::columns::Columns;
use super::foreign::{Foreign, Kinds};
use bevy_ecs::prelude::*;
use glam::{Quat, Vec3};
use std::sync::Arc;

/// The components of a world's entities, or those of its emitters' bundles. Rows are named by serials.
#[derive(Default)]
pub(super) struct Table {
    pub own: Columns,
    #[cfg_attr(not(any(feature = "plugin", feature = "serde")), expect(dead_code))]
    pub perches: Column<Perch>,
    pub foreign: Vec<Arc<dyn Foreign>>,
    /// The game's columns from bytes, by name. Only a world knows their types.
    #[cfg(feature = "serde")]
    pub encoded: std::collections::BTreeMap<String, serde_bytes::ByteBuf>,
}

/// An entity's `Transform` and its parent. What its pose in the world tells, or is the default, is left out.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(any(feature = "plugin", feature = "serde")), expect(dead_code))]
pub(crate) struct Perch {
    pub parent: Option<Box<Parent>>,
    pub translation: Option<Vec3>,
    pub rotation: Option<Quat>,
    pub scale: Option<Vec3>,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(any(feature = "plugin", feature = "serde")), expect(dead_code))]
pub(crate) struct Parent {
    pub entity: Entity,
    /// The nearest of it and its ancestors that snapshots cover, and the nodes from there down to it.
    pub path: Option<(Entity, Vec<Node>)>,
}

/// An ancestor that snapshots do not cover, such as a bone of a model.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(any(feature = "plugin", feature = "serde")), expect(dead_code))]
pub(crate) struct Node {
    /// Its `Name`, and its place among its parent's nodes of that name.
    pub label: (Option<String>, u32),
    /// Its `Transform`, in case it has to be spawned.
    pub transform: (Vec3, Quat, Vec3),
}

/// A table whose every column has its type.
pub(super) struct Typed<'a> {
    pub table: &'a Table,
    foreign: Vec<Arc<dyn Foreign>>,
}

impl Table {
    pub fn take(world: &mut World, kinds: &Kinds) -> Self {
        Self {
            own: Columns::take(world),
            #[cfg(feature = "plugin")]
            perches: Column(crate::plugin::perch::take(world)),
            #[cfg(not(feature = "plugin"))]
            perches: Column::default(),
            foreign: kinds.take(world),
            #[cfg(feature = "serde")]
            encoded: Default::default(),
        }
    }

    /// Reads the game's columns as a world's `kinds`. Those that it cannot read go to `problems`.
    #[cfg_attr(not(feature = "serde"), expect(unused_variables, unused_mut, clippy::ptr_arg))]
    pub fn typed(&self, kinds: &Kinds, problems: &mut Vec<RestoreError>) -> Typed<'_> {
        let mut foreign = self.foreign.clone();
        #[cfg(feature = "serde")]
        for (name, bytes) in &self.encoded {
            match kinds.decoder(name).map(|decode| decode(bytes)) {
                Some(Ok(column)) => foreign.push(column),
                Some(Err(problem)) => problems.push(RestoreError::Unreadable { name: name.clone(), problem }),
                None => problems.push(RestoreError::Unregistered(name.clone())),
            }
        }
        Typed { table: self, foreign }
    }
}

impl Typed<'_> {
    /// Gives the entities their components, except for their transforms and parents.
    pub fn restore(&self, world: &mut World, entity_of: EntityOf, mapper: &mut dyn EntityMapper) {
        self.table.own.restore(world, entity_of, mapper);
        self.foreign.iter().for_each(|column| column.restore(world, entity_of, mapper));
    }

    /// Adds each row to the bundles of the emitter that has its serial.
    #[cfg(feature = "serde")]
    pub fn add_to(&self, bundles: &mut Bundles, mapper: &mut dyn EntityMapper) {
        self.table.own.add_to(bundles, mapper);
        #[cfg(feature = "plugin")]
        for (serial, perch) in &self.table.perches.0 {
            bundles.entry(*serial).or_default().add(perch.transform(Vec3::ZERO, Quat::IDENTITY));
        }
        self.foreign.iter().for_each(|column| column.add_to(bundles, mapper));
    }
}
