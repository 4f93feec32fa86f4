//! Contact events, and lists of what entities touch.

use crate::particle::reread;
use crate::state::{Member, SimulationState};
use crate::stats::timed;
use crate::{Sensor, StepStats, StepSystems, schedule, sensor};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::message::MessageRegistry;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::Deref;
use glam::Vec3;

/// The particle, collider or bounds gets [`ContactStarted`] and [`ContactEnded`], as messages and for observers.
///
/// Events come at the end of a step: first all that ended, then all that started, each in the order in which the
/// entities were spawned. Sleep ends no contact, and a bounce ends in the step after it starts.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(on_add = reread, on_remove = reread)]
pub struct ReportContacts;

/// On a particle, collider or bounds, lists what it touched in the last step, in the order in which those were spawned.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Deref)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(on_add = reread, on_remove = reread)]
pub struct Touching(Vec<Entity>);

/// An entity with [`ReportContacts`] or [`Sensor`] has begun to touch another. An observer may despawn either.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
pub struct ContactStarted {
    /// The entity that reports.
    pub entity: Entity,
    /// The particle, collider or bounds that it touches.
    pub other: Entity,
    /// Where, in world space. In a [`Planar`](crate::Planar) world its Z is zero.
    pub point: Vec3,
    /// The unit direction from `other` towards `entity`.
    pub normal: Vec3,
    /// The push along the normal in this step, in N·s. It is zero for a sensor.
    pub impulse: f32,
}

/// An entity with [`ReportContacts`] or [`Sensor`] has stopped touching another, which may be because that was
/// despawned.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContactEnded {
    /// The entity that reports.
    pub entity: Entity,
    /// What it touched.
    pub other: Entity,
}

/// A contact, from one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Touch {
    pub own: Member,
    pub other: Member,
    /// Whether `own` has been told that it started.
    pub announced: bool,
}

pub(crate) fn register(world: &mut World) {
    MessageRegistry::register_message::<ContactStarted>(world);
    MessageRegistry::register_message::<ContactEnded>(world);
    schedule::add_to_step(
        world,
        (report, sensor::despawn_entrants, list_touching)
            .chain()
            .in_set(StepSystems::Report)
            .after(crate::stats::count),
    );
}

/// Working memory.
#[derive(Default)]
pub(crate) struct Scratch {
    /// This step's contacts from each side, and whether each is a real touch.
    seen: Vec<([Member; 2], ContactStarted, bool)>,
    earlier: Vec<Touch>,
}

type Listening = (Has<ReportContacts>, Has<Sensor>, Has<Touching>);

fn report(
    listeners: Query<Listening, Allow<Disabled>>,
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
    mut scratch: Local<Scratch>,
    mut commands: Commands,
) {
    timed!("Report", stats.times.report, {
        let (Scratch { seen, earlier }, state) = (&mut *scratch, &mut *state);
        let listens = |member: Member| {
            let (reports, senses, lists) = listeners.get(member.entity).unwrap_or_default();
            (reports || senses, lists)
        };
        collect(state, seen, |member| listens(member) != (false, false));
        std::mem::swap(earlier, &mut state.touches);
        state.touches.clear();

        let mut started = Vec::new();
        for same in seen.chunk_by(|a, b| a.0 == b.0) {
            let [own, other] = same[0].0;
            let was = earlier
                .binary_search_by_key(&[own, other], |touch| [touch.own, touch.other])
                .ok()
                .map(|nth| earlier[nth]);
            let first = same.iter().find(|(.., touching)| *touching);
            if first.is_some() || was.is_some() {
                let announced = listens(own).0;
                state.touches.push(Touch { own, other, announced });
                if announced && !was.is_some_and(|was| was.announced) {
                    let impulse = same.iter().map(|(_, event, _)| event.impulse).sum();
                    started.push(ContactStarted { impulse, ..first.unwrap_or(&same[0]).1 });
                }
            }
        }

        let (mut ended, lasting) = (Vec::new(), state.touches.len());
        for &touch in earlier.iter() {
            let same = |other: &Touch| [other.own, other.other].cmp(&[touch.own, touch.other]);
            if state.touches[..lasting].binary_search_by(same).is_ok() {
                continue;
            }
            if is_dormant(state, touch.own) && is_dormant(state, touch.other) {
                state.touches.push(touch);
                // Only the solver can describe the contact to one that has just begun to listen.
                if !touch.announced && listens(touch.own).0 {
                    for key in [touch.own, touch.other].map(|side| state.key(side.entity)).into_iter().flatten() {
                        state.solver.wake(key);
                    }
                }
            } else if touch.announced && listens(touch.own).0 {
                ended.push(ContactEnded { entity: touch.own.entity, other: touch.other.entity });
            }
        }
        state.touches.sort();
        if !(ended.is_empty() && started.is_empty()) {
            commands.queue(move |world: &mut World| {
                announce(world, ended);
                announce(world, started);
            });
        }
    });
}

/// Fills `seen` with the step's contacts, from each side that `listens`, in the order of the serials and then of time.
fn collect(
    state: &SimulationState,
    seen: &mut Vec<([Member; 2], ContactStarted, bool)>,
    listens: impl Fn(Member) -> bool,
) {
    seen.clear();
    for contact in state.solver.contacts().iter() {
        let (own, other, point, impulse) =
            (state.party(contact.own), state.party(contact.other), contact.point, contact.impulse);
        for (own, other, normal) in [(own, other, contact.normal), (other, own, -contact.normal)] {
            if listens(own) {
                let event = ContactStarted { entity: own.entity, other: other.entity, point, normal, impulse };
                seen.push(([own, other], event, contact.touching));
            }
        }
    }
    seen.sort_by_key(|(sides, ..)| sides.map(|side| side.serial));
}

/// Whether an entity is a sleeper, bounds, or a collider that is still or asleep: two of those keep a contact that the
/// solver no longer looks at.
fn is_dormant(state: &SimulationState, member: Member) -> bool {
    match state.key(member.entity) {
        Some(key) => state.solver.is_asleep(key),
        None => match state.colliders.id(member.serial) {
            Some(id) => state.solver.is_collider_calm(id),
            None => state.enclosures.iter().any(|&(bounds, _)| bounds == member),
        },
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

pub(crate) fn list_touching(mut lists: Query<(&crate::Serial, &mut Touching)>, state: Res<SimulationState>) {
    for (&serial, mut list) in &mut lists {
        let others = state.touches_of(serial).map(|other| other.entity);
        if !list.iter().copied().eq(others.clone()) {
            list.0.clear();
            list.0.extend(others);
        }
    }
}
