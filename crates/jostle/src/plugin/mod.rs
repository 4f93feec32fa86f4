//! Jostle in a Bevy app.

mod attachment;
mod emitters;
mod frame;
mod parents;
pub(crate) mod perch;
mod rotation;
mod scale;
pub(crate) mod transform;

use crate::limits::MAX_STEP;
use crate::{Collider, Emitter, PackedParticles, Serial, SwaySystems, bones, step, sway};
use bevy_app::{
    AnimationSystems, App, First, FixedPostUpdate, Plugin, PostUpdate, RunFixedMainLoop, RunFixedMainLoopSystems,
};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::{Fixed, Time, TimePlugin};
use bevy_transform::TransformSystems;
use std::time::Duration;

/// Steps the simulation in a Bevy app, and keeps each `Transform` in step with its [`Position`](crate::Position).
///
/// By default it steps in `FixedPostUpdate`, so it follows `Time<Fixed>`, obeys the pause and the speed of
/// `Time<Virtual>`, and after a hitch catches up no further than that clock's maximum delta.
#[derive(Clone, Copy, Debug)]
pub struct JostlePlugin {
    schedule: Option<InternedScheduleLabel>,
}

/// Holds the whole step, for ordering a game's systems before or after it in the plugin's schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JostleSystems;

impl Default for JostlePlugin {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl JostlePlugin {
    /// Steps in another schedule, by the delta of its `Time`. Only a fixed one is interpolated.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: Some(schedule.intern()) }
    }

    /// Steps only when the game calls [`step`].
    pub fn manual() -> Self {
        Self { schedule: None }
    }
}

/// How the last step is shown.
#[derive(Resource, Default)]
struct Showing {
    /// Whether it ran on the fixed clock, so that frames lie between its start and its end.
    interpolated: bool,
    /// The time on that clock at its end.
    ended: Duration,
    /// The length of the last frame, in seconds.
    frame: f32,
}

impl Plugin for JostlePlugin {
    fn build(&self, app: &mut App) {
        step::init(app.world_mut());
        app.init_resource::<Showing>();
        transform::register(app.world_mut());
        if let Some(schedule) = self.schedule {
            app.add_systems(schedule, step_by_the_clock.in_set(JostleSystems).before(TransformSystems::Propagate));
        }
        app.add_systems(
            RunFixedMainLoop,
            (show_after_steps, emitters::after_steps)
                .chain()
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                .after(JostleSystems),
        );
        app.add_systems(RunFixedMainLoop, time_the_frame.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
        // `Update` may have spawned something, or moved a parent.
        let has_children = |children: Query<(), (With<ChildOf>, With<Serial>)>| !children.is_empty();
        let again = show.run_if(transform::has_new::<With<Serial>>.or_eager(has_children));
        app.insert_resource(sway::Framed).add_systems(First, bones::lift);
        let systems = (again, sway_by_the_clock.in_set(SwaySystems).after(AnimationSystems)).chain();
        app.add_systems(PostUpdate, systems.after(JostleSystems).before(TransformSystems::Propagate));
    }

    fn finish(&self, app: &mut App) {
        if self.schedule.is_some() && !app.is_plugin_added::<TimePlugin>() {
            tracing::warn!(
                "JostlePlugin needs TimePlugin, which MinimalPlugins and DefaultPlugins have, in order to step"
            );
        }
    }
}

fn step_by_the_clock(world: &mut World) {
    if let Some(dt) = world.get_resource::<Time>().map(Time::delta_secs) {
        crate::step(world, dt);
    }
}

fn sway_by_the_clock(world: &mut World, chains: &mut sway::Chains) {
    let dt = world.get_resource::<Time>().map_or(0.0, Time::delta_secs);
    sway::advance(world, chains, sway::Beat { dt: dt.min(MAX_STEP), is_frame: true });
}

/// Takes in how the last frame has moved the colliders and the emitters, before any fixed step can move them too.
fn time_the_frame(world: &mut World) {
    let delta = world.get_resource::<Time>().map_or(0.0, Time::delta_secs);
    let last = std::mem::replace(&mut world.resource_mut::<Showing>().frame, delta);
    if world.resource::<Showing>().interpolated {
        world
            .run_system_cached_with(transform::reconcile::<Or<(With<Collider>, With<Emitter>)>>, None)
            .expect("the plugin has set the world up");
        transform::time_animations(world, last);
        world.run_system_cached_with(emitters::before_steps, last).expect("the plugin has set the world up");
    }
}

/// Shows the frame. Whatever has moved a collider since the frame's last step has done so on the fixed clock.
fn show_after_steps(world: &mut World) {
    show(world);
    if world.resource::<Showing>().interpolated {
        let dt = world.resource::<crate::StepTime>().dt();
        transform::time_animations(world, dt);
    }
}

/// Called at the end of each step. One that is off the fixed clock is shown at once.
fn after_step(world: &mut World) {
    let clock = |time: &Time| (time.elapsed(), time.delta());
    let fixed = world.get_resource::<Time<Fixed>>().map(|fixed| clock(&fixed.as_generic()));
    let dt = world.resource::<crate::StepTime>().dt();
    let interpolated = fixed
        .is_some_and(|fixed| world.get_resource::<Time>().map(clock) == Some(fixed) && fixed.1.as_secs_f32() == dt);
    let mut showing = world.resource_mut::<Showing>();
    (showing.interpolated, showing.ended) = (interpolated, fixed.unwrap_or_default().0);
    if !interpolated {
        show(world);
    }
}

/// Puts the transforms and the packed particles where they are at the time of this frame.
fn show(world: &mut World) {
    // A game can pause by not stepping, while the fixed clock ticks on.
    let &Showing { interpolated, ended, .. } = world.resource();
    let fixed = world.get_resource::<Time<Fixed>>().filter(|fixed| interpolated && fixed.elapsed() == ended);
    let share = fixed.map_or(1.0, |fixed| fixed.overstep_fraction().min(1.0));
    world
        .run_system_cached_with(transform::reconcile::<With<Serial>>, Some(share))
        .expect("the plugin has set the world up");
    if let Some(mut packed) = world.get_resource_mut::<PackedParticles>() {
        packed.interpolate(share);
    }
}
