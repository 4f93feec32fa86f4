//! The components that a game has registered, whose types only it knows.

use super::bundles::Bundles;
use super::column::{Column, EntityOf};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
#[cfg(feature = "serde")]
use serde::{Serialize, de::DeserializeOwned};
use std::any::TypeId;
use std::sync::Arc;

/// A column of one of those. Its methods are those of [`Column`].
pub(super) trait Foreign: Send + Sync {
    fn restore(&self, world: &mut World, entity_of: EntityOf, mapper: &mut dyn EntityMapper);

    fn add_to(&self, bundles: &mut Bundles, mapper: &mut dyn EntityMapper);

    /// Its name and its bytes, if it goes into those.
    #[cfg(feature = "serde")]
    fn encode(&self) -> Option<(&'static str, Vec<u8>)> {
        None
    }
}

impl<C: Component<Mutability = Mutable> + Clone> Foreign for Column<C> {
    fn restore(&self, world: &mut World, entity_of: EntityOf, mapper: &mut dyn EntityMapper) {
        self.restore(world, entity_of, mapper);
    }

    fn add_to(&self, bundles: &mut Bundles, mapper: &mut dyn EntityMapper) {
        self.add_to(bundles, mapper);
    }
}

/// A column that goes into the bytes. It is in CBOR, which takes any serde attribute, lets a game add fields, and limits
/// how deep a recursive type can be made to go.
#[cfg(feature = "serde")]
struct Stored<C> {
    name: &'static str,
    column: Column<C>,
}

#[cfg(feature = "serde")]
impl<C: Component + Clone + Serialize> Foreign for Stored<C> {
    fn restore(&self, world: &mut World, entity_of: EntityOf, mapper: &mut dyn EntityMapper) {
        self.column.reinsert(world, entity_of, mapper);
    }

    fn add_to(&self, bundles: &mut Bundles, mapper: &mut dyn EntityMapper) {
        self.column.add_to(bundles, mapper);
    }

    fn encode(&self) -> Option<(&'static str, Vec<u8>)> {
        let (name, mut bytes) = (self.name, Vec::new());
        let written = ciborium::into_writer(&self.column, &mut bytes);
        written.inspect_err(|error| tracing::warn!("Jostle is leaving `{name}` out of a saved game: {error}")).ok()?;
        Some((name, bytes))
    }
}

/// A column, or what is wrong with its bytes.
#[cfg(feature = "serde")]
type Decoded = Result<Arc<dyn Foreign>, String>;

#[cfg(feature = "serde")]
type Decode = fn(&'static str, &[u8]) -> Decoded;

#[derive(Clone, Copy)]
struct Kind {
    id: TypeId,
    /// Empty unless it goes into bytes.
    name: &'static str,
    take: fn(&'static str, &mut World) -> Arc<dyn Foreign>,
    #[cfg(feature = "serde")]
    decode: Option<Decode>,
}

/// The components that the game has registered.
#[derive(Resource, Clone, Default)]
pub(super) struct Kinds(Vec<Kind>);

impl Kinds {
    pub fn of(world: &World) -> Self {
        world.get_resource().cloned().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add<C: Component<Mutability = Mutable> + Clone>(&mut self) {
        if self.0.iter().all(|kind| kind.id != TypeId::of::<C>()) {
            self.0.push(Kind {
                id: TypeId::of::<C>(),
                name: "",
                take: |_, world| Arc::new(Column::<C>::take(world)),
                #[cfg(feature = "serde")]
                decode: None,
            });
        }
    }

    pub fn take(&self, world: &mut World) -> Vec<Arc<dyn Foreign>> {
        self.0.iter().map(|kind| (kind.take)(kind.name, world)).collect()
    }
}

#[cfg(feature = "serde")]
impl Kinds {
    pub fn add_stored<C: Component + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.0.retain(|kind| kind.id != TypeId::of::<C>());
        assert!(self.decoder(name).is_none(), "two components are registered for snapshots as `{name}`");
        self.0.push(Kind {
            id: TypeId::of::<C>(),
            name,
            take: |name, world| Arc::new(Stored { name, column: Column::<C>::take(world) }),
            decode: Some(|name, bytes| match ciborium::from_reader::<Column<C>, _>(bytes) {
                Ok(column) => Ok(Arc::new(Stored { name, column })),
                Err(ciborium::de::Error::Semantic(_, problem)) => Err(problem),
                Err(_) => Err("its bytes are damaged".into()),
            }),
        });
    }

    /// What reads the column of a name, if any component has that.
    pub fn decoder(&self, name: &str) -> Option<impl Fn(&[u8]) -> Decoded> {
        let (name, decode) = self.0.iter().filter(|it| it.name == name).find_map(|it| Some((it.name, it.decode?)))?;
        Some(move |bytes: &[u8]| decode(name, bytes))
    }
}
