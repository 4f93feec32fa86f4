#![doc = include_str!("../README.md")]

mod follow;
mod mirror;
mod shape;

pub use mirror::Mirror;

use avian3d::prelude::*;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use jostle::{JostlePlugin, JostleSystems, Snapshot};

/// Adds Jostle to an app that has Avian, in place of [`JostlePlugin`].
#[derive(Clone, Copy, Debug)]
pub struct JostleAvianPlugin {
    schedule: InternedScheduleLabel,
    pushes_back: bool,
}

impl Default for JostleAvianPlugin {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl JostleAvianPlugin {
    /// For an Avian that steps in another schedule.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), pushes_back: false }
    }

    /// Lets particles push Avian's dynamic bodies.
    pub fn pushing_back(self) -> Self {
        Self { pushes_back: true, ..self }
    }
}

#[derive(Resource)]
struct Bridge {
    pushes_back: bool,
    /// The length of Avian's step in this run of the schedule, in seconds, or zero if it took none.
    dt: f32,
    /// The bodies that particles have moved since Avian's last step.
    pushed: Vec<Entity>,
}

impl Plugin for JostleAvianPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(JostlePlugin::manual());
        app.insert_resource(Bridge { pushes_back: self.pushes_back, dt: 0.0, pushed: Vec::new() });
        Snapshot::register::<Mirror>(app.world_mut());

        // Avian's clock cannot say afterwards whether it stepped: the first tick of a pause still does.
        let note_step = |time: Res<Time>, mut bridge: ResMut<Bridge>| bridge.dt = time.delta_secs();
        app.add_systems(PhysicsSchedule, note_step.in_set(PhysicsStepSystems::Last).ambiguous_with_all());
        app.add_systems(
            PhysicsSchedule,
            follow::announce_pushes.in_set(PhysicsStepSystems::First).ambiguous_with_all(),
        );
        let has_stepped = |bridge: Res<Bridge>| bridge.dt > 0.0;
        app.add_systems(
            self.schedule,
            (mirror::reflect, (follow::lead, step, follow::push_back).chain().run_if(has_stepped))
                .chain()
                .in_set(JostleSystems)
                .after(PhysicsSystems::StepSimulation)
                .before(PhysicsSystems::Writeback),
        );
    }
}

fn step(world: &mut World) {
    let gravity = jostle::Gravity(world.resource::<Gravity>().0);
    world.get_resource_or_init::<jostle::Gravity>().set_if_neq(gravity);
    let dt = std::mem::take(&mut world.resource_mut::<Bridge>().dt);
    jostle::step(world, dt);
}
