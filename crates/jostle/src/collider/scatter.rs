//! The `Scatter` stage for colliders: those that have moved go back to their components.

use super::place;
use crate::prelude::*;
use crate::stats::timed;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;

/// When the colliders were last gathered, and the tick that the last `Scatter` has left on what it wrote.
#[derive(Resource, Default)]
pub(crate) struct Ticks {
    pub gathered: Tick,
    pub scattered: Option<Tick>,
}

type Results =
    (&'static mut Position, &'static mut Rotation, Option<&'static mut Velocity>, Option<&'static mut AngularVelocity>);

pub(super) fn scatter(
    mut results: Query<Results, With<Collider>>,
    (time, ticks): (Res<StepTime>, SystemChangeTick),
    (mut state, mut stats): (ResMut<SimulationState>, ResMut<StepStats>),
    mut last: ResMut<Ticks>,
) {
    timed!("Scatter", stats.times.scatter, {
        let SimulationState { solver, colliders, .. } = &mut *state;
        last.scattered = Some(ticks.this_run());
        for (id, (moved, turned), [linear, angular]) in solver.moved_colliders() {
            let record = colliders.record_mut(id);
            let Ok((position, rotation, velocity, spin)) = results.get_mut(record.member.entity) else { continue };
            let (was_at, was_turned) = place(&record.pose.0, &record.pose.1, time.planar);
            if moved != was_at {
                record.pose.0 = Position(if time.planar { moved.with_z(record.pose.0.z) } else { moved });
            }
            if turned != was_turned {
                record.pose.1 = Rotation(turned);
            }
            let since = (last.gathered, ticks.this_run());
            write(Some(position), record.pose.0, since);
            write(Some(rotation), record.pose.1, since);
            write(velocity, Velocity(linear), since);
            write(spin, AngularVelocity(angular), since);
        }
    });
}

/// Writes a component, unless the game has written it since `Gather`.
fn write<T: PartialEq>(component: Option<Mut<T>>, value: T, (gathered, now): (Tick, Tick)) {
    if let Some(mut component) = component.filter(|component| !component.last_changed().is_newer_than(gathered, now)) {
        component.set_if_neq(value);
    }
}
