//! Where a particle came from.

use crate::Serial;
use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use std::sync::Arc;

/// On every particle that an [`Emitter`](crate::Emitter) has spawned.
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EmittedBy {
    /// The [`Serial`] of the emitter, which may since have gone.
    pub emitter: Serial,
    /// For a snapshot that brings the particle back.
    #[cfg_attr(feature = "reflect", reflect(ignore, clone))]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) extras: Extras,
}

type Attach = dyn Fn(&mut World, &[Entity]) + Send + Sync;

/// The bundles that an emitter clones onto its particles.
#[derive(Clone, Default)]
pub(crate) struct Extras(Option<Arc<Attach>>);

impl Extras {
    pub fn add(&mut self, bundle: impl Bundle<Effect: NoBundleEffect> + Clone) {
        let earlier = self.clone();
        self.0 = Some(Arc::new(move |world, particles| {
            earlier.attach(world, particles);
            attach(world, particles, &bundle);
        }));
    }

    /// These, or if there are none the others.
    pub fn or<'a>(&'a self, others: Option<&'a Self>) -> &'a Self {
        others.filter(|_| self.0.is_none()).unwrap_or(self)
    }

    pub fn attach(&self, world: &mut World, particles: &[Entity]) {
        self.0.iter().for_each(|attach| attach(world, particles));
    }
}

/// Clones a bundle onto the particles, except any that an observer has already despawned.
pub(super) fn attach(world: &mut World, particles: &[Entity], bundle: &(impl Bundle<Effect: NoBundleEffect> + Clone)) {
    _ = world.try_insert_batch(particles.iter().map(|&particle| (particle, bundle.clone())));
    world.flush();
}

impl std::fmt::Debug for Extras {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "some bundles" } else { "no bundles" })
    }
}
