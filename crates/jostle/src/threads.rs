//! Jostle's threads.

use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};
use jostle_core::{Team, Workers};
use std::sync::Arc;

/// How many threads a step may use, counting the caller's. It never uses more than one for each core, which is what the
/// default and zero mean. Without the `threads` feature, there is one.
///
/// Results are the same to the bit for any number. Small scenes run on the calling thread whatever it is.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Threads(pub usize);

impl Default for Threads {
    fn default() -> Self {
        Self(std::thread::available_parallelism().map_or(1, usize::from))
    }
}

/// The threads that some work may use.
#[derive(Resource, Clone, Default)]
pub(crate) struct Crew(Option<Arc<Team>>);

impl Crew {
    /// All that the world may use if they are `worthwhile`, and otherwise the caller's alone.
    pub fn of(world: &mut World, worthwhile: bool) -> Self {
        if !worthwhile {
            return Self::default();
        }
        let wanted = *world.get_resource_or_init::<Threads>();
        let mut started = world.get_resource_or_init::<Started>();
        started.0.take_if(|(threads, _)| *threads != wanted);
        started.0.get_or_insert_with(|| (wanted, Self::start(wanted))).1.clone()
    }

    #[cfg(feature = "threads")]
    fn start(Threads(wanted): Threads) -> Self {
        let cores = Threads::default().0;
        let count = if wanted == 0 { cores } else { wanted.min(cores) }.min(crate::limits::MAX_THREADS);
        let warn = |error: &_| tracing::warn!("Jostle is running on one thread: {error}");
        Self((count > 1).then(|| Team::new(count).inspect_err(warn).ok()).flatten().map(Arc::new))
    }

    #[cfg(not(feature = "threads"))]
    fn start(_: Threads) -> Self {
        Self::default()
    }

    pub fn workers(&self) -> Workers<'_> {
        Workers { team: self.0.as_deref(), ..Workers::default() }
    }
}

/// The threads, which start when a scene first needs them, and the setting that they were started for.
#[derive(Resource, Default)]
struct Started(Option<(Threads, Crew)>);
