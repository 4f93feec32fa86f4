//! Sleep changes what a step costs, and not what happens.

use crate::rig::*;

fn height(world: &mut World) -> f32 {
    let states = world.states();
    states.iter().map(|(position, _)| position.y).sum::<f32>() / states.len() as f32
}

#[test]
fn a_sleeping_pile_does_no_work_and_is_not_marked_changed() {
    let mut world = asleep(&Scene::new(Kind::Pile, 1000, 1)).world;
    world.run(2);
    assert_eq!((world.stats().pairs, world.stats().listings, world.top_speed()), (0, 0, 0.0));
    assert_eq!(world.query_filtered::<(), Or<(Changed<Position>, Changed<Velocity>)>>().iter(&world).count(), 0);
}

#[test]
fn a_pile_wakes_in_the_balance_that_it_slept_in() {
    let mut world = asleep(&Scene::new(Kind::Pile, 1000, 1)).world;
    world.insert_resource(AllowSleep(false));
    for _ in 0..30 {
        jostle::step(&mut world, DT);
        assert!(world.stats().sleeping == 0 && world.top_speed() < 2e-3, "{}", world.top_speed());
    }
}

#[test]
fn a_splash_wakes_only_its_surroundings_and_they_sleep_again() {
    let scene = Scene::new(Kind::Pile, 20_000, 1);
    let mut engine = asleep(&scene);
    engine.replace(0, &[jostle_scenes::Ball { position: [0.0, 9.0, 0.0], velocity: [0.0; 3], radius: 0.25 }]);
    let awake = (0..120).map(|_| {
        engine.world.run(1);
        20_001 - engine.world.stats().sleeping
    });
    assert!((100..2000).contains(&awake.max().unwrap()));
    engine.world.run_until_asleep(300);
    assert!(Quality::measure(&scene, &engine.balls()).overlap_max < 10.0);
}

#[test]
fn a_pile_falls_when_its_support_goes_or_moves_or_gravity_turns() {
    type Change = fn(&mut World, Entity);
    let changes: [Change; 4] = [
        |world, floor| _ = world.despawn(floor),
        |world, floor| world.get_mut::<Bounds>(floor).unwrap().min.y -= 50.0,
        |world, floor| _ = world.entity_mut(floor).insert(Layers::NONE),
        |world, _| world.insert_resource(Gravity(Vec3::Y * 9.81)),
    ];
    for change in changes {
        let mut world = asleep(&Scene::new(Kind::Pile, 500, 1)).world;
        let (before, floor) =
            (height(&mut world), world.query_filtered::<Entity, With<Bounds>>().single(&world).unwrap());
        change(&mut world, floor);
        world.run(30);
        assert!(world.stats().sleeping == 0 && (height(&mut world) - before).abs() > 0.6);
    }
}

#[test]
fn a_tall_column_falls_when_the_particle_under_it_goes_however_it_goes() {
    type Change = fn(&mut EntityWorldMut);
    let changes: [Change; 6] = [
        |support| _ = support.remove::<Particle>(),
        |support| _ = support.insert(Disabled),
        |support| _ = support.insert(Position(Vec3::X * 9.0)),
        |support| _ = support.insert(Radius(0.0)),
        |support| _ = support.remove::<Pinned>(),
        |support| _ = support.insert(Velocity(Vec3::NEG_Y * 9.0)),
    ];
    for change in changes {
        let mut world = world();
        let support = world.ball(Vec3::ZERO, Vec3::ZERO, (Pinned, Radius(0.5)));
        let column: Vec<_> = (1..=20).map(|nth| world.ball(Vec3::Y * nth as f32, Vec3::ZERO, Radius(0.5))).collect();
        world.run_until_asleep(600);
        change(&mut world.entity_mut(support));
        world.run(30);
        assert!(column.iter().all(|&ball| world.velocity(ball).y < -4.0));
    }
}

#[test]
fn a_support_that_creeps_away_takes_its_load_along() {
    let mut world = world();
    let support = world.ball(Vec3::ZERO, Vec3::ZERO, Pinned);
    let ball = world.ball(Vec3::Y * 0.2, Vec3::ZERO, ());
    world.run_until_asleep(90);
    world.get_mut::<Velocity>(support).unwrap().y = -4e-4;
    world.run(3000);
    assert_abs_diff_eq!(world.position(ball).y - world.position(support).y, 0.2, epsilon = 3e-3);
}

#[test]
fn a_weightless_drifter_never_sleeps_and_wakes_what_it_meets() {
    let mut world = weightless();
    let drifter = world.ball(Vec3::ZERO, Vec3::X * 1e-3, Restitution(1.0));
    let sleeper = world.ball(Vec3::X * 0.25, Vec3::ZERO, ());
    world.run(600);
    assert_eq!((world.stats().sleeping, world.velocity(drifter)), (1, Vec3::X * 1e-3));
    world.run(3000);
    assert_relative_eq!(world.velocity(sleeper).x, 1e-3, max_relative = 1e-3);
}

#[test]
fn a_blow_passes_through_sleepers_as_through_the_awake() {
    for (speed, gap) in [(1.0, 1e-5), (30.0, 1e-5), (900.0, 1e-5), (3.0, 0.1), (60.0, 0.3), (900.0, 0.6)] {
        let mut world = weightless();
        let row: Vec<_> =
            (0..5).map(|nth| world.ball(Vec3::X * (0.2 + gap) * nth as f32, Vec3::ZERO, Restitution(1.0))).collect();
        world.run_until_asleep(60);
        world.ball(Vec3::X * -0.5, Vec3::X * speed, ());
        world.run(60);
        assert_relative_eq!(world.velocity(row[4]).x, speed, max_relative = 0.01);
    }
}

#[test]
fn a_games_force_wakes_a_sleeper() {
    let mut world = weightless();
    let ball = world.ball(Vec3::ZERO, Vec3::ZERO, ());
    world.run_until_asleep(60);
    let push = |mut particles: SubstepParticles| particles.for_each(|_, mut ball| ball.accelerate(Vec3::X));
    world.resource_mut::<Schedules>().add_systems(SubstepSchedule, push.before(SubstepSystems::Integrate));
    world.run(60);
    assert_relative_eq!(world.velocity(ball).x, 1.0, max_relative = 1e-4);
}

#[test]
fn the_order_in_which_sleepers_are_removed_changes_no_bit() {
    let hash = |backwards: bool| {
        let Jostle { mut world, balls, .. } = asleep(&Scene::new(Kind::Pile, 1500, 1));
        let mut doomed: Vec<Entity> = balls.iter().copied().skip(900).step_by(40).collect();
        if backwards {
            doomed.reverse();
        }
        doomed.into_iter().for_each(|ball| _ = world.despawn(ball));
        world.run(200);
        world.ball(Vec3::Y * 8.0, Vec3::NEG_Y * 20.0, Radius(0.5));
        world.run(60);
        world.hash()
    };
    assert_eq!(hash(false), hash(true));
}

#[test]
fn a_sleeper_falls_when_its_support_is_shot_from_under_it() {
    let mut world = world();
    world.spawn((Bounds::floor(0.0), Friction(0.0)));
    let (low, high) = (world.ball(Vec3::Y * 0.1, Vec3::ZERO, ()), world.ball(Vec3::Y * 0.3, Vec3::ZERO, ()));
    let shoot = move |mut particles: SubstepParticles, mut substep: Local<u32>| {
        *substep += 1;
        let impulse = if *substep == 1202 { Vec3::X * 200.0 } else { Vec3::NEG_Y * 1e-9 };
        particles.get_mut(low).unwrap().apply_impulse(impulse);
    };
    world.resource_mut::<Schedules>().add_systems(SubstepSchedule, shoot.before(SubstepSystems::Integrate));
    world.run(150);
    assert_eq!(world.stats().sleeping, 1);
    world.run(30);
    assert_abs_diff_eq!(world.position(high).y, 0.1, epsilon = 1e-5);
}

#[test]
fn a_sleeper_that_wakes_as_a_point_loses_no_time() {
    let mut world = weightless();
    let ball = world.ball(Vec3::ZERO, Vec3::ZERO, ());
    world.run_until_asleep(60);
    world.entity_mut(ball).insert((Radius(0.0), Velocity(Vec3::X * 60.0)));
    world.run(1);
    assert_abs_diff_eq!(world.position(ball).x, 1.0, epsilon = 1e-5);
}

#[test]
fn a_force_wakes_just_the_sleepers_that_it_can_move() {
    let mut world = world();
    world.insert_resource(Planar);
    world.spawn(Bounds::floor(0.0));
    let lift = Force::wind(Vec3::Y * 7.0, 1.0);
    let (ball, _) = (world.ball(Vec3::ZERO, Vec3::ZERO, ()), world.spawn(lift));
    world.run_until_asleep(60);
    world.spawn((Force::turbulence(9.0, 1.0), Layers::new(1, 2)));
    world.spawn((Force::turbulence(9.0, 1.0).in_cuboid(1.0, 1.0, 1.0), Position::xy(5.0, 0.0)));
    world.run(5);
    assert_eq!(world.stats().sleeping, 1);
    world.spawn(lift);
    world.run(30);
    assert!(world.position(ball).y > 0.3);
}
