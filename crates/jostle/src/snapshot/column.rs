//! One kind of component, on all the entities that have it.

use super::bundles::Bundles;
use crate::{Serial, disabling};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

/// Finds the entity that has a serial now.
pub(super) type EntityOf<'a> = &'a dyn Fn(Serial) -> Option<Entity>;

#[derive(Clone, PartialEq)]
pub(super) struct Column<C>(pub Vec<(Serial, C)>);

impl<C> Default for Column<C> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Whether any entity in a world could have a component. Most kinds are on none, and making a query is not free.
fn is_used<C: Component>(world: &World) -> bool {
    world.component_id::<C>().is_some_and(|id| world.archetypes().component_index().contains_key(&id))
}

impl<C: Component + Clone> Column<C> {
    pub fn take(world: &mut World) -> Self {
        if !is_used::<C>(world) {
            return Self::default();
        }
        let mut query = disabling::query_all::<(&Serial, &C), ()>(world);
        Self(query.iter(world).map(|(&serial, component)| (serial, component.clone())).collect())
    }

    /// The rows, with the entities that they name as those are now.
    fn mapped(&self, mut mapper: &mut dyn EntityMapper) -> impl Iterator<Item = (Serial, C)> {
        self.0.iter().cloned().map(move |(serial, mut component)| {
            C::map_entities(&mut component, &mut mapper);
            (serial, component)
        })
    }

    /// Adds each row to the bundles of the emitter that has its serial.
    pub fn add_to(&self, bundles: &mut Bundles, mapper: &mut dyn EntityMapper) {
        self.mapped(mapper).for_each(|(serial, component)| bundles.entry(serial).or_default().add(component));
    }

    /// Inserts the component wherever it was, and removes it where it is new.
    #[cfg(feature = "serde")]
    pub fn reinsert(&self, world: &mut World, entity_of: EntityOf, mapper: &mut dyn EntityMapper) {
        let mut query = disabling::query_all::<(&Serial, Entity), With<C>>(world);
        let mut strangers: HashMap<_, _> = query.iter(world).map(|(&serial, entity)| (serial, entity)).collect();
        for (serial, value) in self.mapped(mapper) {
            insert(world, strangers.remove(&serial).or_else(|| entity_of(serial)), value);
        }
        remove::<C>(world, strangers);
    }
}

impl<C: Component<Mutability = Mutable> + Clone> Column<C> {
    /// Overwrites the component where it is, adds it where it is missing and removes it where it is new.
    pub fn restore(&self, world: &mut World, entity_of: EntityOf, mapper: &mut dyn EntityMapper) {
        Self::write(self.mapped(mapper), world, entity_of);
    }

    /// The same, for any rows.
    pub fn write(mut rows: impl Iterator<Item = (Serial, C)>, world: &mut World, entity_of: EntityOf) {
        // Most rows are where they were, and need no lookup.
        let (mut missing, mut strangers) = (Vec::new(), HashMap::new());
        if is_used::<C>(world) {
            let mut query = disabling::query_all::<(Entity, &Serial, &mut C), ()>(world);
            for (entity, &serial, mut component) in query.iter_mut(world) {
                match rows.next() {
                    Some((same, value)) if same == serial => *component = value,
                    other => {
                        missing.extend(other);
                        strangers.insert(serial, entity);
                    }
                }
            }
        }
        for (serial, value) in missing.into_iter().chain(rows) {
            match strangers.remove(&serial).and_then(|entity| world.get_mut::<C>(entity)) {
                Some(mut component) => *component = value,
                None => insert(world, entity_of(serial), value),
            }
        }
        remove::<C>(world, strangers);
    }
}

/// Inserts a component, unless an observer has despawned its entity.
fn insert(world: &mut World, entity: Option<Entity>, component: impl Component) {
    if let Some(Ok(mut entity)) = entity.map(|entity| world.get_entity_mut(entity)) {
        entity.insert(component);
    }
}

fn remove<C: Component>(world: &mut World, entities: HashMap<Serial, Entity>) {
    for entity in entities.into_values() {
        _ = world.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<C>());
    }
}

/// The rows in the order of their serials, each with the step from the last one's, which mostly takes one byte.
#[cfg(feature = "serde")]
impl<C: serde::Serialize> serde::Serialize for Column<C> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut rows: Vec<_> = self.0.iter().map(|(serial, value)| (serial.get(), value)).collect();
        rows.sort_by_key(|row| row.0);
        rows.iter_mut().fold(0, |last, (serial, _)| std::mem::replace(serial, *serial - last));
        rows.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, C: serde::Deserialize<'de>> serde::Deserialize<'de> for Column<C> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut rows = Vec::<(Serial, C)>::deserialize(deserializer)?;
        rows.iter_mut().fold(0, |last, (serial, _)| {
            serial.0 = serial.0.saturating_add(last);
            serial.0
        });
        Ok(Self(rows))
    }
}

#[cfg(feature = "serde")]
impl<C> Column<C> {
    /// The same rows, with other values.
    pub fn map<T>(&self, mut value: impl FnMut(&C) -> T) -> Column<T> {
        Column(self.0.iter().map(|(serial, component)| (*serial, value(component))).collect())
    }
}
