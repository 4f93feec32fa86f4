//! The schedules are real, and a game's systems fit between their stages.

use crate::rig::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};

#[derive(Resource, Default)]
struct Trace(Vec<u32>);

#[test]
fn a_system_can_run_between_any_two_stages_and_no_order_is_ambiguous() {
    use {StepSystems::*, SubstepSystems::*};
    let mut world = std::mem::take(bevy_app::App::new().add_plugins(JostlePlugin::manual()).world_mut());
    world.init_resource::<Trace>();
    world.insert_resource(Substeps(2));
    let mark = |number| move |mut trace: ResMut<Trace>| trace.0.push(number);
    let mut schedules = world.resource_mut::<Schedules>();
    for (pair, number) in [Emit, Gather, Simulate, Scatter, Report].windows(2).zip(0..) {
        schedules.add_systems(StepSchedule, mark(number).after(pair[0]).before(pair[1]));
    }
    for (pair, number) in [Integrate, BroadPhase, NarrowPhase, Walls, Advance].windows(2).zip(10..) {
        schedules.add_systems(SubstepSchedule, mark(number).after(pair[0]).before(pair[1]));
    }
    schedules.configure_schedules(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() });
    world.run(1);
    assert_eq!(world.resource::<Trace>().0, [0, 1, 10, 11, 12, 13, 10, 11, 12, 13, 2, 3]);
}

#[test]
fn a_force_gives_the_same_result_wherever_in_the_substep_it_is_added() {
    use SubstepSystems::*;
    let push = |mut particles: SubstepParticles| particles.for_each(|_, mut ball| ball.apply_force(Vec3::X * 12.0));
    for system in [push.before(Integrate), push.after(Integrate).before(BroadPhase), push.after(Walls).before(Advance)]
    {
        let mut world = weightless();
        world.resource_mut::<Schedules>().add_systems(SubstepSchedule, system);
        let ball = world.ball(Vec3::ZERO, Vec3::ZERO, (Mass(2.0), Damping(3.0)));
        world.run(60);
        assert_relative_eq!(world.velocity(ball).x, 2.0 * (1.0 - (-3.0f32).exp()), max_relative = 1e-4);
    }
}

#[test]
fn an_impulse_acts_once() {
    let mut world = weightless();
    let ball = world.ball(Vec3::ZERO, Vec3::ZERO, Mass(2.0));
    let kick = move |mut particles: SubstepParticles| particles.get_mut(ball).unwrap().apply_impulse(Vec3::X);
    let system = kick.run_if(run_once).after(SubstepSystems::NarrowPhase).before(SubstepSystems::Walls);
    world.resource_mut::<Schedules>().add_systems(SubstepSchedule, system);
    world.run(10);
    assert_eq!(world.velocity(ball), Vec3::X * 0.5);
}

#[test]
fn a_bouncy_pile_comes_to_rest_under_a_games_own_gravity() {
    let mut scene = Scene::new(Kind::Pile, 300, 1);
    (scene.gravity, scene.restitution) = (0.0, 0.6);
    let mut world = played(&scene, 1).world;
    let pull = |mut particles: SubstepParticles| particles.for_each(|_, mut ball| ball.accelerate(Vec3::Y * -9.81));
    world.resource_mut::<Schedules>().add_systems(SubstepSchedule, pull.before(SubstepSystems::Integrate));
    world.run(480);
    assert!(world.top_speed() < 1e-3);
}

#[test]
fn a_component_written_in_the_middle_of_a_step_is_not_lost() {
    let mut world = weightless();
    let (placed, driven) = (world.ball(Vec3::ZERO, Vec3::X, ()), world.ball(Vec3::Z, Vec3::ZERO, ()));
    let write = move |mut commands: Commands| {
        commands.entity(placed).insert(Position(Vec3::Y));
        commands.entity(driven).insert(Acceleration(Vec3::X * 60.0));
    };
    let system = write.run_if(run_once).after(StepSystems::Gather).before(StepSystems::Simulate);
    world.resource_mut::<Schedules>().add_systems(StepSchedule, system);
    world.run(2);
    assert!(world.position(placed).abs_diff_eq(Vec3::new(DT, 1.0, 0.0), 1e-6));
    assert!(world.velocity(driven).abs_diff_eq(Vec3::X, 1e-6));
}

#[test]
fn a_stage_that_the_game_switches_off_takes_no_other_with_it() {
    let fall = |off: SubstepSystems, watched: bool| {
        let mut world = world();
        world.spawn(Bounds::floor(0.0));
        let balls = [0.1, 0.35, 5.0].map(|height| world.ball(Vec3::Y * height, Vec3::ZERO, ()));
        world.run(1);
        let mut schedules = world.resource_mut::<Schedules>();
        schedules.configure_sets(SubstepSchedule, off.run_if(|| false));
        if watched {
            schedules.add_systems(SubstepSchedule, || {});
        }
        world.run(20);
        balls.map(|ball| (world.position(ball), world.velocity(ball)))
    };
    use SubstepSystems::*;
    for off in [Integrate, NarrowPhase, Walls, Advance] {
        assert_eq!(fall(off, false), fall(off, true), "{off:?}");
    }
    assert!((fall(NarrowPhase, false)[2].1.y + 9.81 * 21.0 * DT).abs() < 1e-3);
}
