//! Regions and particles that report, and do not push.

use crate::colliders::KINDS;
use crate::rig::*;

/// Each event of `steps` steps: whether it is a start, and its two sides.
fn events(world: &mut World, steps: usize) -> Vec<(bool, Entity, Entity)> {
    let mut all = Vec::new();
    for _ in 0..steps {
        world.run(1);
        all.extend(world.resource_mut::<Messages<ContactEnded>>().drain().map(|it| (false, it.entity, it.other)));
        all.extend(world.resource_mut::<Messages<ContactStarted>>().drain().map(|it| (true, it.entity, it.other)));
    }
    all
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
    assert_eq!(seen, sides.map(|(own, other)| (true, own, other)));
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
