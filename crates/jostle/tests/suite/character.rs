//! The walking capsule.

use crate::bodies::cube;
use crate::colliders::grid;
use crate::rig::*;

/// A world with a floor, and a character that stands on it at X = −1.
fn standing() -> (World, Entity) {
    let mut world = world();
    world.spawn(grid(30, 60.0));
    let player = world.spawn((Character::default(), Position(Vec3::new(-1.0, 1.0, 0.0)))).id();
    world.run(20);
    (world, player)
}

fn steer(world: &mut World, player: Entity) -> Mut<'_, Character> {
    world.get_mut::<Character>(player).unwrap()
}

fn feet(world: &World, player: Entity) -> Vec3 {
    world.position(player) - Vec3::Y * 0.906
}

/// Walks for some steps, never off the ground.
#[track_caller]
fn walk(world: &mut World, player: Entity, velocity: Vec3, steps: usize) -> Vec3 {
    steer(world, player).walk = velocity;
    for step in 0..steps {
        world.run(1);
        assert!(world.get::<Footing>(player).unwrap().is_grounded(), "step {step}, at {}", feet(world, player));
    }
    feet(world, player)
}

#[test]
fn it_climbs_a_slope_of_44_degrees_and_not_one_of_46_and_stands_still_on_the_first() {
    for (degrees, speed) in [44.0f32, 46.0].into_iter().flat_map(|it| [(it, 0.5), (it, 2.0), (it, 8.0)]) {
        for ramp in [Collider::cuboid(40.0, 0.0, 9.0), grid(23, 40.0), Collider::half_space(Vec3::Y)] {
            let (mut world, player) = standing();
            world.spawn((ramp, Rotation(Quat::from_rotation_z(degrees.to_radians()))));
            let end = walk(&mut world, player, Vec3::X * speed, (240.0 / speed) as usize);
            assert!(
                if degrees < 45.0 { (end.x - 3.0).abs() < 0.02 && end.y > 2.9 } else { end.y.abs() < 1e-3 },
                "{degrees}° at {speed}: {end}"
            );
            assert_eq!(walk(&mut world, player, Vec3::ZERO, 1), walk(&mut world, player, Vec3::ZERO, 200));
            assert!(walk(&mut world, player, Vec3::NEG_X * speed, (300.0 / speed) as usize).y.abs() < 1e-3);
        }
    }
}

#[test]
fn it_climbs_steps_of_29_cm_and_not_of_31_and_comes_down_them_on_its_feet() {
    for (height, speed) in [0.05, 0.29, 0.31].into_iter().flat_map(|it| [(it, 0.5), (it, 2.0), (it, 6.0)]) {
        let (mut world, player) = standing();
        for nth in 0..4 {
            world.spawn((
                Collider::cuboid(20.0, height, 9.0),
                Position(Vec3::new(10.0 + 0.7 * nth as f32, (nth as f32 + 0.5) * height, 0.0)),
            ));
        }
        let end = walk(&mut world, player, Vec3::new(1.0, 0.0, 0.3) * speed, (300.0 / speed) as usize);
        assert!(
            (end.y - if height < 0.3 { 4.0 * height } else { 0.0 }).abs() < 1e-3 && (end.z - 1.5).abs() < 0.1,
            "{height} at {speed}: {end}"
        );
        assert!(walk(&mut world, player, Vec3::NEG_X * speed, (360.0 / speed) as usize).y.abs() < 1e-3);
    }
}

#[test]
fn it_slides_along_a_wall_of_flush_boxes_and_stops_in_a_corner() {
    let (mut world, player) = standing();
    (0..20).for_each(|z| {
        _ = world.spawn((Collider::cuboid(1.0, 9.0, 0.5), Position(Vec3::new(0.5, 0.0, z as f32 * 0.5))))
    });
    world.spawn(Bounds::new(Vec3::splat(-50.0), Vec3::new(50.0, 50.0, 8.0)));
    assert!(
        walk(&mut world, player, Vec3::new(3.0, 0.0, 3.0), 120).distance(Vec3::new(-0.303, 0.0, 6.0)) < 0.02,
        "{}",
        feet(&world, player)
    );
    assert!(walk(&mut world, player, Vec3::new(300.0, 0.0, 300.0), 9).distance(Vec3::new(-0.303, 0.0, 7.697)) < 0.005);
}

#[test]
fn it_jumps_as_high_as_its_speed_gives_or_to_the_ceiling_and_lands() {
    for (ceiling, expected) in [(9.0, 25.0 / 19.62), (2.3, 0.49)] {
        let (mut world, player) = standing();
        world.spawn((Collider::half_space(Vec3::NEG_Y), Position(Vec3::Y * ceiling)));
        steer(&mut world, player).jump = 5.0;
        let mut highest = 0.0f32;
        for step in 0..70 {
            world.run(1);
            highest = highest.max(feet(&world, player).y);
            assert!(step > 20 || !world.get::<Footing>(player).unwrap().is_grounded());
        }
        assert_abs_diff_eq!(highest, expected, epsilon = 0.005);
        assert!(walk(&mut world, player, Vec3::ZERO, 5).distance(Vec3::NEG_X) < 1e-3);
    }
}

#[test]
fn it_falls_off_a_ledge_and_slides_down_a_cliff() {
    let (mut world, player) = standing();
    world.spawn((Collider::cone(2.0, 8.0), Position(Vec3::new(-1.1, 4.0, 5.0))));
    world.get_mut::<Position>(player).unwrap().0 = Vec3::new(-0.5, 9.0, 5.0);
    world.run(150);
    assert!(walk(&mut world, player, Vec3::ZERO, 5).y.abs() < 1e-3 && world.position(player).x > 0.9);
}

#[test]
fn it_rides_lifts_turntables_and_belts() {
    for (velocity, turning, belt) in [
        (Vec3::new(2.0, 3.0, 0.0), 0.0, 0.0),
        (Vec3::new(0.0, -3.0, 1.0), 0.0, 0.0),
        (Vec3::ZERO, 1.0, 0.0),
        (Vec3::ZERO, 0.0, 0.5),
    ] {
        let mut world = world();
        let platform = world.spawn((Collider::cylinder(4.0, 0.2), Position(Vec3::Y * -0.1))).id();
        let player = world.spawn((Character::default(), Position(Vec3::new(2.0, 1.0, 0.0)))).id();
        world.run(20);
        world.entity_mut(platform).insert((
            Velocity(velocity),
            AngularVelocity(Vec3::Y * turning),
            SurfaceVelocity(Vec3::Z * belt),
        ));
        let expected = Quat::from_rotation_y(3.0 * turning) * Vec3::X * 2.0 + (velocity + Vec3::Z * belt) * 3.0;
        assert!(
            walk(&mut world, player, Vec3::ZERO, 180).distance(expected) < 2e-3,
            "{} for {expected}",
            feet(&world, player)
        );
        assert_eq!(world.get::<Footing>(player).unwrap().ground, Some(platform));
    }
}

#[test]
fn it_pushes_particles_and_light_bodies_until_they_jam_and_is_stopped_by_heavy_ones() {
    for (mass, expected) in [(50.0, 1.7), (900.0, 0.2)] {
        let (mut world, player) = standing();
        world.spawn((Collider::half_space(Vec3::NEG_X), Position(Vec3::X * 3.0)));
        let body = cube(&mut world, Vec3::new(1.0, 0.5, 0.0), (Mass(mass), Friction(0.2)));
        let ball = world.ball(Vec3::new(-0.5, 0.1, 0.1), Vec3::ZERO, ());
        let end = walk(&mut world, player, Vec3::X * 1.5, 240);
        assert!(
            (end.x - expected).abs() < 0.04 && (world.position(body).x - expected - 0.8).abs() < 0.02,
            "{mass} kg: {end} {}",
            world.position(body)
        );
        assert!(world.position(ball).z > 0.3);
    }
}

#[test]
fn it_weighs_on_a_plank_and_sets_off_sensors() {
    let mut world = world();
    let plank =
        world.spawn((RigidBody, Collider::cuboid(6.0, 0.2, 1.0), LockedAxes::HINGE_Z, Inertia(Vec3::splat(1e4)))).id();
    let trigger =
        world.spawn((Collider::sphere(0.2), Position(Vec3::new(2.0, 1.0, 0.0)), Sensor, Touching::default())).id();
    let player = world.spawn((Character::default(), Position(Vec3::new(2.0, 1.006, 0.0)))).id();
    world.run(60);
    assert_relative_eq!(crate::bodies::spin(&world, plank).z, -80.0 * 9.81 * 2.0 / 1e4, max_relative = 0.03);
    assert_eq!(**world.get::<Touching>(trigger).unwrap(), [player]);
}

#[test]
fn a_bad_character_is_named() {
    let bad = [
        (Character::default(), Collider::cuboid(1.0, 1.0, 1.0), "a capsule"),
        (Character { walk: Vec3::NAN, ..Character::default() }, Collider::sphere(1.0), "finite"),
    ];
    for (character, collider, cause) in bad {
        let mut world = world();
        world.spawn((character, collider));
        let lines = warnings(|| world.run(3));
        assert!(lines.len() == 1 && lines[0].contains(cause), "{lines:?}");
    }
}
