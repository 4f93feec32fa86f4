//! Entities that queries pass over, since they have `Disabled` or one of the game's own disabling components.

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{FilteredAccess, QueryData, QueryFilter};

/// The components that disable an entity.
pub(crate) fn ids(world: &World) -> impl Iterator<Item = ComponentId> {
    world.get_resource::<DefaultQueryFilters>().into_iter().flat_map(DefaultQueryFilters::disabling_ids)
}

/// Whether queries can hand out whole columns, which a disabling component in a sparse set prevents.
pub(crate) fn columns_are_readable(world: &World) -> bool {
    ids(world).all(|id| world.components().get_info(id).is_some_and(|info| info.storage_type() == Default::default()))
}

/// A query that also finds the entities that are disabled, whatever by.
pub(crate) fn query_all<D: QueryData, F: QueryFilter>(world: &mut World) -> QueryState<D, F> {
    let mut allowed = FilteredAccess::default();
    ids(world).for_each(|id| allowed.access_mut().add_archetypal(id));
    let mut builder = QueryBuilder::<D, F>::new(world);
    builder.extend_access(allowed);
    builder.build()
}
