//! Finds how far each frame moves the emitters. No step runs between the end of one frame's steps and the start of
//! the next one's, so whatever moves an emitter then has taken the time of a frame.

use super::Showing;
use crate::emitter::FrameTimes;
use crate::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

pub(super) fn after_steps(mut emitters: Query<(&mut Emitter, &Position)>) {
    for (mut emitter, position) in &mut emitters {
        emitter.travel().begin_frame(position.0);
    }
}

pub(super) fn before_steps(
    In(last_frame): In<f32>,
    mut emitters: Query<(&mut Emitter, &Position, Option<&Velocity>)>,
    showing: Res<Showing>,
    fixed: Option<Res<Time<Fixed>>>,
) {
    // While a game pauses by not stepping, moves must not pile up for later.
    let Some(fixed) = fixed.filter(|fixed| fixed.elapsed() == showing.ended) else { return };
    let times = FrameTimes {
        last: last_frame,
        next: showing.frame,
        step: fixed.timestep().as_secs_f32(),
        overstep: fixed.overstep().as_secs_f32(),
    };
    for (mut emitter, position, velocity) in &mut emitters {
        let (radius, velocity) = (emitter.effect.radius.1, velocity.map_or(Vec3::ZERO, |it| it.0));
        emitter.travel().end_frame(position.0, velocity, radius, times);
    }
}
