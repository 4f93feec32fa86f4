//! Regions and particles that report, and do not push.

use crate::colliders::KINDS;
use crate::rig::*;

/// Each event of `steps` steps, as observers see them: whether it is a start, and its two sides.
fn events(world: &mut World, steps: usize) -> Vec<(bool, Entity, Entity)> {
    #[derive(Resource, Default)]
    struct Seen(Vec<(bool, Entity, Entity)>);
    if !world.contains_resource::<Seen>() {
        world.init_resource::<Seen>();
        world.add_observer(|it: On<ContactStarted>, mut seen: ResMut<Seen>| seen.0.push((true, it.entity, it.other)));
        world.add_observer(|it: On<ContactEnded>, mut seen: ResMut<Seen>| seen.0.push((false, it.entity, it.other)));
    }
    world.run(steps);
    std::mem::take(&mut world.resource_mut::<Seen>().0)
}

#[test]
fn a_region_reports_one_entry_and_one_exit_at_any_speed_and_pushes_nothing() {
    let (corners, faces) = crate::shapes::octahedron();
    for region in
        [Collider::cuboid(0.01, 1.0, 1.0), Collider::sphere(1.0), Collider::solid_mesh(corners, faces).unwrap()]
    {
        for (kind, speed) in KINDS.into_iter().flat_map(|kind| [(kind, 4.0), (kind, 1000.0)]) {
            for sensor_moves in [false, true] {
                let (mut world, velocity) = (weightless(), Vec3::X * speed);
                let sensor = world.spawn((region.clone(), Sensor, Velocity(velocity * -f32::from(sensor_moves)))).id();
                let ball = world.ball(Vec3::new(-2.0, 0.1, 0.0), velocity * f32::from(!sensor_moves), kind);
                assert_eq!(
                    events(&mut world, 70),
                    [(true, sensor, ball), (false, sensor, ball)],
                    "{kind:?} at {speed}"
                );
                assert_eq!(world.velocity(ball), velocity * f32::from(!sensor_moves));
            }
        }
    }
}

#[test]
fn a_sensor_particle_reports_particles_and_colliders_in_its_path_and_only_bounds_stop_it() {
    let mut world = weightless();
    world.spawn(Bounds::new(Vec3::splat(-9.0), Vec3::splat(9.0)));
    let (target, missed) =
        (world.ball(Vec3::Y * 0.15, Vec3::ZERO, ReportContacts), world.ball(Vec3::NEG_Y * 0.25, Vec3::ZERO, ()));
    let wall = world.spawn((Collider::cuboid(0.1, 1.0, 1.0), Position(Vec3::X * 2.0))).id();
    world.run_until_asleep(100);
    let ghost = world.ball(Vec3::NEG_X * 3.0, Vec3::X * 500.0, Sensor);
    let sides = [(target, ghost), (ghost, target), (ghost, wall)];
    let seen: Vec<_> = events(&mut world, 1);
    assert_eq!(seen, [true, false].map(|starts| sides.map(|(own, other)| (starts, own, other))).concat());
    world.run(5);
    assert_eq!(
        (world.velocity(target), world.velocity(missed), world.position(ghost).x),
        (Vec3::ZERO, Vec3::ZERO, 8.9)
    );
}

#[test]
fn a_region_keeps_and_finds_sleepers_without_waking_them() {
    let mut world = world();
    world.spawn(Bounds::floor(0.0));
    let [first, second] = [0.0, 5.0].map(|x| world.ball(Vec3::new(x, 0.1, 0.0), Vec3::ZERO, ()));
    let sensor = world.spawn((Collider::sphere(1.0), Sensor)).id();
    assert_eq!(events(&mut world, 100), [(true, sensor, first)]);
    world.get_mut::<Position>(sensor).unwrap().x = 5.0;
    assert_eq!(events(&mut world, 10), [(false, sensor, first), (true, sensor, second)]);
    assert_eq!(world.stats().sleeping, 2);
}

#[test]
fn a_drain_despawns_what_enters_on_its_layers() {
    let mut world = world();
    let drain = world.spawn((Collider::half_space(Vec3::Y), Drain, Layers::new(1, 1))).id();
    let spared = world.ball(Vec3::new(5.0, 1.0, 0.0), Vec3::ZERO, Layers::new(2, u32::MAX));
    world.spawn((Emitter::burst(50).with_speed(2.0), Position(Vec3::Y * 2.0)));
    let entries = events(&mut world, 90).into_iter().filter(|&(started, own, _)| started && own == drain).count();
    assert_eq!((entries, world.stats().particles), (50, 1));
    assert!(world.position(spared).y < -5.0);
}

/// Spawns a sensor that reaches to x = ±0.5, and something of radius 0.1 at x = `start` that crosses it at `speed`.
type Crossing = fn(&mut World, f32, f32) -> [Entity; 2];

fn region(world: &mut World) -> Entity {
    world.spawn((Collider::cuboid(1.0, 9.0, 9.0), Sensor, Touching::default())).id()
}

const CROSSINGS: [Crossing; 6] = [
    |world, start, speed| [region(world), world.ball(Vec3::X * start, Vec3::X * speed, ())],
    |world, start, speed| {
        let body = (RigidBody, Collider::sphere(0.1), Position(Vec3::X * start), Velocity(Vec3::X * speed));
        [region(world), world.spawn(body).id()]
    },
    |world, start, speed| {
        let character = Character { walk: Vec3::X * speed, ..Character::default() };
        [region(world), world.spawn((character, Collider::capsule(0.1, 1.0), Position(Vec3::X * start))).id()]
    },
    |world, start, speed| {
        let sensor = region(world);
        world.entity_mut(sensor).insert(Velocity(Vec3::NEG_X * speed));
        [sensor, world.ball(Vec3::X * start, Vec3::ZERO, ())]
    },
    |world, start, speed| {
        let bullet = world.ball(Vec3::X * start, Vec3::X * speed, (Sensor, Touching::default()));
        [bullet, world.spawn(Collider::cuboid(1.0, 9.0, 9.0)).id()]
    },
    |world, start, speed| {
        let bullet = world.ball(Vec3::X * start, Vec3::X * speed, (Sensor, Touching::default()));
        [bullet, world.ball(Vec3::ZERO, Vec3::ZERO, Radius(0.5))]
    },
];

#[test]
fn a_contact_with_a_sensor_starts_and_ends_in_the_steps_of_entering_and_leaving() {
    for (nth, crossing) in CROSSINGS.into_iter().enumerate() {
        for stride in [0.07, 0.45, 3.0] {
            let mut world = weightless();
            let [sensor, other] = crossing(&mut world, -1.0, stride / DT);
            let step_that_passes = |x: f32| ((x + 1.0) / stride) as usize;
            let (entry, exit) = (step_that_passes(-0.6), step_that_passes(0.6));
            for step in 0..exit + 3 {
                let expected = [(entry, true), (exit, false)].into_iter().filter(|it| it.0 == step);
                let expected: Vec<_> = expected.map(|(_, starts)| (starts, sensor, other)).collect();
                assert_eq!(events(&mut world, 1), expected, "crossing {nth} by {stride} m, step {step}");
                let is_listed = world.get::<Touching>(sensor).unwrap().contains(&other);
                assert_eq!(is_listed, step == entry || (entry..exit).contains(&step));
            }
        }
    }
}

#[test]
fn what_stops_after_passing_through_a_sensor_is_forgotten() {
    let mut world = weightless();
    let [sensor, character] = CROSSINGS[2](&mut world, -1.0, 3.0 / DT);
    assert_eq!(events(&mut world, 1).len(), 2);
    world.get_mut::<Character>(character).unwrap().walk = Vec3::ZERO;
    assert_eq!(events(&mut world, 1), []);
    assert!(world.get::<Touching>(sensor).unwrap().is_empty());
}

#[test]
fn a_body_that_spins_as_it_leaves_a_sensor_does_not_seem_to_come_back() {
    // Each starts just clear of the sensor, and moves away faster than its ends swing back.
    for angle in [0.2, 0.5, 0.8] {
        let mut world = weightless();
        region(&mut world);
        let x = 0.51 + 0.5 * f32::sin(angle) + 0.05 * f32::cos(angle);
        let motion = (Position(Vec3::X * x), Velocity(Vec3::X * 8.0), AngularVelocity(Vec3::Z * 12.0));
        world.spawn((RigidBody, Collider::cuboid(0.1, 1.0, 0.1), Rotation(Quat::from_rotation_z(angle)), motion));
        assert_eq!(events(&mut world, 5), []);
    }
}

#[test]
fn a_drain_takes_what_passes_right_through_it() {
    for crossing in &CROSSINGS[..2] {
        let mut world = weightless();
        let [drain, other] = crossing(&mut world, -1.0, 3.0 / DT);
        world.entity_mut(drain).insert(Drain);
        assert_eq!(events(&mut world, 1), [(true, drain, other), (false, drain, other)]);
        assert!(world.get_entity(other).is_err());
        assert_eq!(events(&mut world, 2), []);
    }
}
