//! An emitter's bundles in a scene file, where they are a list of reflected components.

use super::extras::{Extra, Extras};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_reflect::serde::{DeserializeWithRegistry, ReflectDeserializer, ReflectSerializer, SerializeWithRegistry};
use bevy_reflect::{PartialReflect, Reflect, ReflectFromReflect, TypeRegistry};
use serde::de::{Error, SeqAccess, Visitor};
use std::any::TypeId;
use std::sync::Arc;

/// A component that was read from a file.
struct Reflected {
    value: Box<dyn Reflect>,
    component: ReflectComponent,
    /// Of its own type alone, which is all that inserting it needs.
    registry: Arc<TypeRegistry>,
}

impl Reflected {
    fn new(value: &dyn PartialReflect, known: &TypeRegistry) -> Option<Self> {
        let (registration, mut registry) =
            (known.get(value.get_represented_type_info()?.type_id())?, TypeRegistry::empty());
        registry.add_registration(registration.clone());
        let value = registration.data::<ReflectFromReflect>()?.from_reflect(value)?;
        Some(Self { value, component: registration.data::<ReflectComponent>()?.clone(), registry: Arc::new(registry) })
    }
}

impl Extra for Reflected {
    fn kind(&self) -> TypeId {
        self.value.reflect_type_info().type_id()
    }

    fn register(&self, world: &mut World) -> Vec<ComponentId> {
        vec![self.component.register_component(world)]
    }

    fn attach(&self, world: &mut World, particles: &[Entity]) {
        for &particle in particles {
            if let Ok(mut particle) = world.get_entity_mut(particle) {
                self.component.insert(&mut particle, self.value.as_partial_reflect(), &self.registry);
            }
        }
    }

    fn mapped(&self, mapper: &mut dyn EntityMapper) -> Option<Arc<dyn Extra>> {
        let mut copy = Self::new(self.value.as_partial_reflect(), &self.registry)?;
        self.component.map_entities(&mut *copy.value, mapper);
        Some(Arc::new(copy))
    }
}

impl SerializeWithRegistry for Extras {
    fn serialize<S: serde::Serializer>(&self, serializer: S, registry: &TypeRegistry) -> Result<S::Ok, S::Error> {
        let (world, entities) = Self::lay_out(&[self]);
        let particle = world.entity(entities[0]);
        let writable = |id: ComponentId| {
            let info = world.components().get_info(id)?;
            let value = info.type_id().and_then(|it| registry.get_type_data::<ReflectComponent>(it)?.reflect(particle));
            let value = value.map(|value| ReflectSerializer::new(value.as_partial_reflect(), registry));
            // One that cannot be written, such as the handle of a mesh, would cost the whole file.
            let size = postcard::ser_flavors::Size::default;
            let value = value.filter(|value| postcard::serialize_with_flavor(value, size()).is_ok());
            if value.is_none() {
                tracing::warn!(
                    "Jostle is leaving {} out of an emitter's scene: reflection cannot write it",
                    info.name()
                );
            }
            value
        };
        serializer.collect_seq(particle.archetype().iter_components().filter_map(writable).collect::<Vec<_>>())
    }
}

impl<'de> DeserializeWithRegistry<'de> for Extras {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D, registry: &TypeRegistry) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Components(registry))
    }
}

struct Components<'a>(&'a TypeRegistry);

impl<'de> Visitor<'de> for Components<'_> {
    type Value = Extras;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a list of components")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Extras, A::Error> {
        let mut extras = Extras::default();
        while let Some(value) = list.next_element_seed(ReflectDeserializer::new(self.0))? {
            let refusal = || A::Error::custom(format!("{value:?} is not a whole, reflected component"));
            extras.push(Arc::new(Reflected::new(&*value, self.0).ok_or_else(refusal)?));
        }
        Ok(extras)
    }
}
