//! Jostle's thread pool.

use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};
use jostle_core::Workers;

/// How many threads a step may use, up to [`MAX_THREADS`](crate::limits::MAX_THREADS). The default, and zero, mean
/// one for each core. Without the `threads` feature, there is one.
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

/// Runs `work`, inside the pool if it is `worthwhile` and there are threads.
pub(crate) fn run<R: Send>(
    world: &mut World,
    worthwhile: bool,
    work: impl FnOnce(&mut World, Workers) -> R + Send,
) -> R {
    #[cfg(feature = "threads")]
    if let Some(pool) = worthwhile.then(|| pool::get(world)).flatten() {
        return pool.install(|| work(world, Workers { parallel: true, ..Workers::default() }));
    }
    _ = worthwhile;
    work(world, Workers::default())
}

#[cfg(feature = "threads")]
mod pool {
    use super::Threads;
    use bevy_ecs::prelude::*;
    use rayon::{ThreadPool, ThreadPoolBuilder};
    use std::sync::Arc;

    /// The pool, which starts when a scene first needs it, and the setting that it was started for.
    #[derive(Resource, Default)]
    struct Pool(Option<(Threads, Option<Arc<ThreadPool>>)>);

    pub fn get(world: &mut World) -> Option<Arc<ThreadPool>> {
        let wanted = *world.get_resource_or_init::<Threads>();
        let mut pool = world.get_resource_or_init::<Pool>();
        pool.0.take_if(|(threads, _)| *threads != wanted);
        pool.0.get_or_insert_with(|| (wanted, start(wanted))).1.clone()
    }

    fn start(threads: Threads) -> Option<Arc<ThreadPool>> {
        let count = if threads.0 == 0 { Threads::default().0 } else { threads.0 }.min(crate::limits::MAX_THREADS);
        if count == 1 {
            return None;
        }
        let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("jostle-{index}")).build();
        pool.inspect_err(|error| tracing::warn!("Jostle is running on one thread: {error}")).ok().map(Arc::new)
    }
}
