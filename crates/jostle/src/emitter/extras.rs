//! The bundles that are cloned onto new particles.

use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::serde::{ReflectDeserializeWithRegistry, ReflectSerializeWithRegistry};
use std::any::TypeId;
use std::sync::Arc;

/// Some bundles, of which the later win. Clones share them.
#[derive(Clone, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, SerializeWithRegistry, DeserializeWithRegistry))]
pub(crate) struct Extras(Option<Arc<Vec<Arc<dyn Extra>>>>);

/// A bundle whose type is no longer known.
pub(super) trait Extra: Send + Sync {
    fn kind(&self) -> TypeId;

    /// Registers its components, and returns them without those that they require.
    fn register(&self, world: &mut World) -> Vec<ComponentId>;

    /// Clones it onto the particles, except any that an observer has already despawned.
    fn attach(&self, world: &mut World, particles: &[Entity]);

    /// The same with other entities in it, if it can tell where those are.
    fn mapped(&self, _: &mut dyn EntityMapper) -> Option<Arc<dyn Extra>> {
        None
    }
}

struct Typed<B>(B);

impl<B: Bundle<Effect: NoBundleEffect> + Clone> Extra for Typed<B> {
    fn kind(&self) -> TypeId {
        TypeId::of::<B>()
    }

    fn register(&self, world: &mut World) -> Vec<ComponentId> {
        world.register_bundle::<B>().explicit_components().to_vec()
    }

    fn attach(&self, world: &mut World, particles: &[Entity]) {
        attach(world, particles, &self.0);
    }
}

impl Extras {
    pub fn add(&mut self, bundle: impl Bundle<Effect: NoBundleEffect> + Clone) {
        self.push(Arc::new(Typed(bundle)));
    }

    pub(super) fn push(&mut self, extra: Arc<dyn Extra>) {
        let all = Arc::make_mut(self.0.get_or_insert_default());
        all.retain(|earlier| earlier.kind() != extra.kind());
        all.push(extra);
    }

    fn iter(&self) -> impl Iterator<Item = &Arc<dyn Extra>> {
        self.0.iter().flat_map(|all| all.iter())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn attach(&self, world: &mut World, particles: &[Entity]) {
        self.iter().for_each(|extra| extra.attach(world, particles));
    }

    /// A world in which each of `all` is on an entity of its own, so that the components can be read. None of their
    /// hooks runs there, and the components that they require are left out.
    pub fn lay_out(all: &[&Self]) -> (World, Vec<Entity>) {
        let mut world = World::new();
        let known: Vec<_> = world.archetypes().iter().flat_map(|archetype| archetype.iter_components()).collect();
        let mut register = |extras: &&Self| extras.iter().flat_map(|extra| extra.register(&mut world)).collect();
        let given: Vec<Vec<ComponentId>> = all.iter().map(&mut register).collect();
        let new: Vec<_> =
            world.components().iter_registered().map(|it| it.0).filter(|it| !known.contains(it)).collect();
        for id in new {
            world.register_component_hooks_by_id(id).into_iter().for_each(|hooks| *hooks = Default::default());
        }
        let place = |(extras, given): (&&Self, Vec<ComponentId>)| {
            let entity = world.spawn_empty().id();
            extras.attach(&mut world, &[entity]);
            let mut entity = world.entity_mut(entity);
            let required: Vec<_> = entity.archetype().iter_components().filter(|id| !given.contains(id)).collect();
            entity.remove_by_ids(&required).id()
        };
        let entities = all.iter().zip(given).map(place).collect();
        (world, entities)
    }
}

impl MapEntities for Extras {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        if let Some(all) = &mut self.0 {
            *all = Arc::new(all.iter().map(|extra| extra.mapped(mapper).unwrap_or_else(|| extra.clone())).collect());
        }
    }
}

/// Clones a bundle onto the particles, except any that an observer has already despawned.
pub(super) fn attach(world: &mut World, particles: &[Entity], bundle: &(impl Bundle<Effect: NoBundleEffect> + Clone)) {
    _ = world.try_insert_batch(particles.iter().map(|&particle| (particle, bundle.clone())));
    world.flush();
}

impl std::fmt::Debug for Extras {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} bundles", self.iter().count())
    }
}
