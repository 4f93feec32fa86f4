//! Contact events, and lists of what entities touch.

mod report;
mod sides;

use crate::state::{Member, SimulationState};
use crate::{StepSystems, messages, schedule, sensor};
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::Deref;
use glam::Vec3;

/// The particle, collider or bounds gets [`ContactStarted`] and [`ContactEnded`], as messages and for observers.
///
/// Events come at the end of a step: first all that ended, then all that started, each in the order in which the
/// entities were spawned. Last come the ends of what has passed right through a [`Sensor`](crate::Sensor). Sleep ends
/// no contact, and a bounce ends in the step after it starts.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ReportContacts;

/// On a particle, collider or bounds, lists what it touched in the last step, in the order in which those were spawned.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Deref)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Touching(#[entities] Vec<Entity>);

/// An entity with [`ReportContacts`] or [`Sensor`](crate::Sensor) has begun to touch another. An observer may despawn either.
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

/// An entity with [`ReportContacts`] or [`Sensor`](crate::Sensor) has stopped touching another, which may be because that was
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
    /// Whether it passed right through a sensor, and so has ended already.
    pub passed: bool,
}

pub(crate) fn register(world: &mut World) {
    messages::register::<ContactStarted>(world);
    messages::register::<ContactEnded>(world);
    schedule::add_to_step(
        world,
        (report::report, sensor::despawn_entrants, list_touching)
            .chain()
            .in_set(StepSystems::Report)
            .after(crate::stats::count),
    );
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
