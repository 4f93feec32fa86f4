//! The names that a game gives its level's entities.

use crate::Serial;
use bevy_ecs::prelude::*;

/// A game's own name for an entity, by which a [`Snapshot`](crate::Snapshot) finds it again wherever and whenever it is
/// spawned. No two entities may have the same.
///
/// Any entity may have one, and is then covered by snapshots. See
/// [`restore_by_id`](crate::Snapshot::restore_by_id).
#[derive(Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Serial)]
pub struct SaveId(pub String);

impl SaveId {
    /// From a name, a number or a UUID.
    pub fn new(id: impl std::fmt::Display) -> Self {
        Self(id.to_string())
    }
}
