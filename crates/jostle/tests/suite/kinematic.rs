//! Colliders that move, carry and crush.

use crate::colliders::KINDS;
use crate::rig::*;

#[test]
fn a_belt_and_a_platform_bring_a_particle_to_their_speed_or_two_sevenths_of_it() {
    for (kind, belt, rolls) in (0..8).map(|bits| (KINDS[bits & 1], bits & 2 != 0, bits & 4 != 0)) {
        let mut world = world();
        let mut floor = world.spawn((
            Collider::cuboid(20.0, 1.0, 20.0),
            Position(Vec3::Y * -0.5),
            Rotation(Quat::from_rotation_y(1.0)),
        ));
        if belt {
            floor.insert(SurfaceVelocity(Quat::from_rotation_y(-1.0) * Vec3::X));
        } else {
            floor.insert(Velocity(Vec3::X));
        }
        let (floor, ball) = (floor.id(), world.ball(Vec3::Y * 0.1, Vec3::ZERO, kind));
        if rolls {
            world.entity_mut(ball).insert(AngularVelocity::default());
        }
        world.run(120);
        assert!(
            world.velocity(ball).distance(Vec3::X * if rolls { 2.0 / 7.0 } else { 1.0 }) < 1e-3,
            "{}",
            world.velocity(ball)
        );
        assert_abs_diff_eq!(world.position(floor).x, if belt { 0.0 } else { 2.0 }, epsilon = 1e-5);
    }
}

#[test]
fn a_body_stays_in_its_place_on_a_fast_platform() {
    for velocity in [Vec3::X * 20.0, Vec3::Y * 5.0, Vec3::NEG_Y * 5.0] {
        let mut world = world();
        let platform = world.spawn((Collider::cuboid(9.0, 0.2, 9.0), Velocity(velocity))).id();
        let cargo = (RigidBody, Collider::cuboid(0.2, 0.2, 0.2), Position(Vec3::Y * 0.2), Velocity(velocity));
        let cargo = world.spawn(cargo).id();
        world.run(60);
        let place = world.position(cargo) - world.position(platform);
        assert!(place.distance(Vec3::Y * 0.2) < 1e-3, "{velocity}: {place}");
    }
}

#[test]
fn a_turntable_carries_a_particle_round_without_creep() {
    let mut world = world();
    let table = world.spawn((Collider::cylinder(3.0, 0.2), AngularVelocity(Vec3::Y))).id();
    let ball = world.ball(Vec3::new(2.0, 0.2, 0.0), Vec3::NEG_Z * 2.0, ());
    world.run(600);
    let turned = world.get::<Rotation>(table).unwrap().0;
    assert!(turned.abs_diff_eq(Quat::from_rotation_y(10.0), 1e-4));
    assert!(
        (turned.inverse() * world.position(ball)).distance(Vec3::new(2.0, 0.2, 0.0)) < 0.005,
        "{}",
        turned.inverse() * world.position(ball)
    );
}

#[test]
fn a_pile_rides_a_lift_and_gains_no_speed_of_its_own() {
    let mut world = world();
    world
        .spawn(Bounds::new(Vec3::new(-0.6, f32::NEG_INFINITY, -0.6), Vec3::new(0.6, f32::INFINITY, 0.6)))
        .insert(Friction(0.0));
    world.spawn((Collider::cuboid(3.0, 0.1, 3.0), Position(Vec3::NEG_Y), Velocity(Vec3::Y * 2.0)));
    let mut random = Random::new(1);
    lattice(5, 0.22).for_each(|at| _ = world.ball(at + in_cube(&mut random) * 0.01, Vec3::ZERO, ()));
    world.run(300);
    assert!(world.states().iter().all(|(at, velocity)| at.y > 9.1 && velocity.distance(Vec3::Y * 2.0) < 0.02));
}

#[test]
fn placing_a_platform_throws_nothing() {
    for rise in [0.01, 0.08, 0.3, 0.7] {
        let mut world = world();
        let platform = world.spawn((Collider::cuboid(9.0, 2.0, 9.0), Position(Vec3::NEG_Y))).id();
        KINDS
            .iter()
            .zip(0..)
            .for_each(|(kind, x)| _ = world.ball(Vec3::new(x as f32, kind.0.0, 0.0), Vec3::ZERO, *kind));
        world.run(60);
        world.get_mut::<Position>(platform).unwrap().0 += Vec3::new(0.5, rise, 0.0);
        for _ in 0..10 {
            world.run(1);
            assert!(world.top_speed() < 0.1, "{rise}: {}", world.top_speed());
        }
        for ((at, _), (kind, x)) in world.states().into_iter().zip(KINDS.iter().zip(0..)) {
            assert!(at.distance(Vec3::new(x as f32, kind.0.0 + rise, 0.0)) < 1e-3, "{rise}: {at}");
        }
    }
}

#[test]
fn particles_buried_in_stacked_solids_come_out_without_speed() {
    let mut world = world();
    world.spawn(Collider::half_space(Vec3::Y));
    for centre in [Vec3::new(-1.0, 1.0, 0.0), Vec3::new(1.0, 1.0, 0.0), Vec3::new(0.0, 3.0, 0.0)] {
        world.spawn((Collider::cuboid(2.0, 2.0, 2.0), Position(centre)));
    }
    world.insert_resource(Gravity(Vec3::ZERO));
    lattice(6, 0.3).for_each(|at| _ = world.ball(at * Vec3::new(1.0, 2.0, 1.0) + Vec3::Y, Vec3::ZERO, ()));
    world.run(30);
    for (at, velocity) in world.states() {
        assert!(
            at.y > 0.09
                && (at.z.abs() > 1.09 || at.x.abs() > 1.09 && at.y > 2.09 || at.y > 4.09)
                && velocity.length() < 3.0,
            "{at} {velocity}"
        );
    }
}

#[test]
fn a_particle_under_the_ground_comes_up() {
    let mut world = world();
    world.spawn(Collider::heightfield(&[[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [0.0, 0.0, 0.0]], 40.0, 40.0).unwrap());
    let ball = world.ball(Vec3::new(-8.0, -1.5, 1.0), Vec3::ZERO, ());
    world.run(2);
    assert!(world.position(ball).distance(Vec3::new(-8.0, 0.1, 1.0)) < 0.01, "{}", world.position(ball));
}

#[test]
fn what_a_press_crushes_comes_out_calmly_and_never_through_the_floor() {
    for (side, speed, kind) in [
        (1, 1.0, KINDS[0]),
        (1, 1.0, KINDS[1]),
        (1, 1.0, KINDS[2]),
        (1, 10.0, KINDS[0]),
        (5, 0.5, KINDS[0]),
        (5, 3.0, KINDS[0]),
    ] {
        let (mut world, mut random) = (world(), Random::new(2));
        world.spawn((crate::colliders::grid(2, 200.0), Friction(1.0)));
        let press =
            world.spawn((Collider::cuboid(3.0, 1.0, 3.0), Position(Vec3::Y * 2.0), Velocity(Vec3::NEG_Y * speed))).id();
        lattice(side, 0.21)
            .for_each(|at| _ = world.ball(at + Vec3::Y * 0.55 + in_cube(&mut random) * 0.005, Vec3::ZERO, kind));
        let mut fastest = 0.0f32;
        for _ in 0..240 {
            if world.position(press).y < 0.5 {
                world.entity_mut(press).remove::<Velocity>();
            }
            world.run(1);
            fastest = fastest.max(world.top_speed());
        }
        // A fall from the top of the heap gives 4.3 m/s.
        assert!(fastest < 4.5 + 1.5 * speed, "{side} at {speed}: {fastest}");
        let top = world.position(press).y + 0.5;
        assert!(
            world
                .states()
                .iter()
                .all(|(at, _)| at.y >= 0.99 * kind.0.0 && (at.y > top || at.with_y(0.0).abs().max_element() > 1.5)),
            "{side} at {speed}"
        );
    }
}
