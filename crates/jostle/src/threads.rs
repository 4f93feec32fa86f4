//! Jostle's thread pool.

use crate::limits::MAX_THREADS;
use bevy_ecs::prelude::*;
use derive_more::{Deref, DerefMut};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Arc;

/// How many threads a step may use, up to [`MAX_THREADS`]. The default, and zero, mean one for each core.
///
/// Results are the same to the bit for any number. Small scenes run on the calling thread whatever it is.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deref, DerefMut)]
pub struct Threads(pub usize);

impl Default for Threads {
    fn default() -> Self {
        Self(std::thread::available_parallelism().map_or(1, usize::from))
    }
}

/// The pool, which starts when a scene first needs it, and the setting that it was started for.
#[derive(Resource, Default)]
struct Pool(Option<(Threads, Option<Arc<ThreadPool>>)>);

pub(crate) fn register(world: &mut World) {
    world.init_resource::<Threads>();
    world.init_resource::<Pool>();
}

/// Runs `work`, inside the pool if it is `worthwhile` and there are threads. `work` is told whether it is inside.
pub(crate) fn run<R: Send>(world: &mut World, worthwhile: bool, work: impl FnOnce(&mut World, bool) -> R + Send) -> R {
    match worthwhile.then(|| pool(world)).flatten() {
        Some(pool) => pool.install(|| work(world, true)),
        None => work(world, false),
    }
}

fn pool(world: &mut World) -> Option<Arc<ThreadPool>> {
    let wanted = *world.get_resource_or_init::<Threads>();
    let mut pool = world.resource_mut::<Pool>();
    pool.0.take_if(|(threads, _)| *threads != wanted);
    pool.0.get_or_insert_with(|| (wanted, start(wanted))).1.clone()
}

fn start(threads: Threads) -> Option<Arc<ThreadPool>> {
    let count = if threads.0 == 0 { Threads::default().0 } else { threads.0 }.min(MAX_THREADS);
    if count == 1 {
        return None;
    }
    let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("jostle-{index}")).build();
    pool.inspect_err(|error| tracing::warn!("Jostle is running on one thread: {error}")).ok().map(Arc::new)
}
