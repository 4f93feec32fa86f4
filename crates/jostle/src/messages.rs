//! Jostle's events, which are both messages and events for observers.

use bevy_ecs::message::{MessageRegistry, message_update_system};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::IntoSystemSet;

/// Registers a message, unless the game has. One that is registered twice is aged twice, and so goes unread.
pub(crate) fn register<M: Message>(world: &mut World) {
    if !world.contains_resource::<Messages<M>>() {
        MessageRegistry::register_message::<M>(world);
    }
}

/// Ages the messages and the change trackers, unless the world is in an app, which does that in each frame.
pub(crate) fn age(world: &mut World) {
    let ages = |schedule: &Schedule| schedule.graph().system_sets.contains(message_update_system.into_system_set());
    let is_in_app = world.resource::<Schedules>().iter().any(|(_, schedule)| ages(schedule));
    // That misses a step in `First`, since a schedule that is running is not among them.
    #[cfg(feature = "plugin")]
    let is_in_app = is_in_app || world.component_id::<bevy_app::MainScheduleOrder>().is_some();
    if !is_in_app {
        world.run_system_cached(message_update_system).expect("it has no parameter that could be missing");
        world.clear_trackers();
    }
}

/// Writes the events as messages, and then shows each to the observers unless one has despawned its entity.
pub(crate) fn announce<E>(world: &mut World, events: Vec<E>)
where
    E: Message + EntityEvent + Copy + for<'a> Event<Trigger<'a>: Default>,
{
    world.write_message_batch(events.iter().copied());
    for event in events {
        if world.entities().contains_spawned(event.event_target()) {
            world.trigger(event);
            world.flush();
        }
    }
}
