//! Sliding, rolling and rolling resistance.

use crate::colliders::KINDS;
use crate::rig::*;

fn spin(world: &World, ball: Entity) -> Vec3 {
    world.get::<AngularVelocity>(ball).unwrap().0
}

/// A floor at zero: bounds, or a collider.
fn with_floor(collider: bool, extra: impl Bundle) -> World {
    let mut world = world();
    let mut floor = world.spawn(extra);
    _ = if collider { floor.insert(Collider::half_space(Vec3::Y)) } else { floor.insert(Bounds::floor(0.0)) };
    world
}

#[test]
fn a_sliding_ball_rolls_on_at_five_sevenths_of_its_speed_and_turns_as_far_as_it_goes() {
    for (kind, collider) in [(KINDS[0], false), (KINDS[0], true), (KINDS[1], false), (KINDS[1], true)] {
        let mut world = with_floor(collider, ());
        let ball = world.ball(Vec3::Y * 0.1, Vec3::X * 1.4, (kind, AngularVelocity::default()));
        world.run(30);
        assert!(world.velocity(ball).distance(Vec3::X) < 1e-3 && spin(&world, ball).distance(Vec3::Z * -10.0) < 1e-2);
        let (start, turned) = (world.position(ball).x, world.get::<Rotation>(ball).unwrap().0);
        world.run(100);
        let expected = Quat::from_rotation_z((start - world.position(ball).x) / 0.1) * turned;
        assert!(world.get::<Rotation>(ball).unwrap().abs_diff_eq(expected, 1e-3));
    }
}

#[test]
fn an_oblique_impact_leaves_as_chung_and_ooi_say() {
    for (layers, collider) in [(KINDS[0].1, false), (KINDS[0].1, true), (KINDS[1].1, false), (KINDS[1].1, true)] {
        let surface = (Restitution(0.98), Friction(0.092));
        let mut world = with_floor(collider, surface);
        world.insert_resource(Gravity(Vec3::ZERO));
        let velocity = Vec3::new(60f32.to_radians().sin(), -0.5, 0.0) * 3.9;
        let ball = world.ball(Vec3::Y * 0.05, velocity, (Radius(2.5e-3), surface, layers, AngularVelocity::default()));
        world.run(5);
        assert_relative_eq!(world.velocity(ball).x, 3.022, max_relative = 0.01);
        assert_relative_eq!(spin(&world, ball).z, -355.0, max_relative = 0.01);
    }
}

#[test]
fn rolling_resistance_brakes_evenly_and_holds_a_ball_on_a_gentle_slope() {
    for (kind, collider) in [(KINDS[0], false), (KINDS[0], true), (KINDS[1], false), (KINDS[1], true)] {
        let mut world = with_floor(collider, RollingResistance(0.1));
        let ball = world.ball(Vec3::Y * 0.1, Vec3::X * 2.0, (kind, AngularVelocity(Vec3::Z * -20.0)));
        world.run(60);
        assert_relative_eq!(world.velocity(ball).x, 2.0 - 0.1 * 9.81 * 5.0 / 7.0, max_relative = 0.01);
        world.run(180);
        for (slope, expected) in [(0.09, 0.0), (0.2, 0.1 * 9.81 * 5.0 / 7.0)] {
            world.insert_resource(Gravity(Vec3::new(slope, -1.0, 0.0) * 9.81));
            world.run(60);
            assert_abs_diff_eq!(world.velocity(ball).x, expected, epsilon = 0.01);
        }
    }
}

#[test]
fn collisions_keep_momentum_and_angular_momentum_and_add_no_energy() {
    for speed in [1.0, 60.0] {
        let (mut world, mut random) = (weightless(), Random::new(5));
        for at in lattice(4, 0.4) {
            let traits = (
                Radius(0.12 + 0.05 * random.signed()),
                Mass(2.0 + random.signed()),
                Restitution(0.7),
                RollingResistance(0.1),
            );
            world.ball(
                at,
                (in_cube(&mut random) * 0.3 - at + Vec3::Y.cross(at)) * speed,
                (traits, AngularVelocity(in_cube(&mut random) * 9.0 * speed)),
            );
        }
        let totals = |world: &mut World| {
            let mut all = world.query::<(&Position, &Velocity, &AngularVelocity, &Mass, &Radius)>();
            all.iter(world).fold((Vec3::ZERO, Vec3::ZERO, 0.0), |(linear, angular, energy), (at, v, spin, m, r)| {
                let turning = spin.0 * (0.4 * m.0 * r.0 * r.0);
                (
                    linear + v.0 * m.0,
                    angular + at.cross(v.0) * m.0 + turning,
                    energy + m.0 * v.length_squared() + turning.dot(spin.0),
                )
            })
        };
        let before = totals(&mut world);
        world.run((90.0 / speed) as usize + 1);
        let after = totals(&mut world);
        assert!(after.0.distance(before.0) < 1e-3 * speed, "{before:?} {after:?}");
        assert!(after.1.distance(before.1) < 2e-3 * before.1.length(), "{before:?} {after:?}");
        assert!(after.2 < 0.9 * before.2, "{before:?} {after:?}");
    }
}

#[test]
fn spinning_and_plain_particles_rest_in_one_pile() {
    let mut pile = Jostle::new(&Scene::new(Kind::Pile, 500, 1), 1, "");
    pile.world.insert_resource(AllowSleep(true));
    for &ball in pile.balls.iter().step_by(2) {
        pile.world.entity_mut(ball).insert((AngularVelocity::default(), RollingResistance(0.02)));
    }
    pile.world.run(50);
    assert!(pile.world.query::<&AngularVelocity>().iter(&pile.world).any(|spin| spin.length() > 1.0));
    pile.world.run_until_asleep(900);
    assert!(pile.world.query::<&AngularVelocity>().iter(&pile.world).all(|spin| spin.0 == Vec3::ZERO));

    pile.world.get_mut::<AngularVelocity>(pile.balls[0]).unwrap().0 = Vec3::X * 50.0;
    pile.world.run(1);
    assert!(pile.world.stats().sleeping < 500 && spin(&pile.world, pile.balls[0]).x < 49.0);
}

#[test]
fn a_heap_with_rolling_resistance_stands_and_stands_higher_with_more() {
    let height = |resistance: f32| {
        let (mut world, mut random) = (with_floor(true, Friction(1.0)), Random::new(1));
        for at in lattice(8, 0.21) {
            world.ball(
                at + Vec3::Y * 0.85 + in_cube(&mut random) * 0.005,
                in_cube(&mut random) * 0.5,
                (AngularVelocity::default(), RollingResistance(resistance)),
            );
        }
        world.run_until_asleep(1500);
        world.states().iter().map(|(at, _)| at.y - 0.1).sum::<f32>() / 512.0
    };
    let (low, high) = (height(0.05), height(0.3));
    assert!(high > 2.0 * low && high > 0.1, "{low} {high}");
}

#[test]
fn a_planar_disc_spins_about_z_alone_and_damping_slows_spin() {
    let mut world = weightless();
    world.insert_resource(Planar);
    let disc = world.ball(Vec3::ZERO, Vec3::ZERO, (AngularVelocity(Vec3::ONE * 10.0), Damping(2.0)));
    world.run(60);
    assert!(spin(&world, disc).distance(Vec3::Z * 1.353) < 1e-3);
    assert!(world.get::<Rotation>(disc).unwrap().abs_diff_eq(Rotation::radians(4.323).0, 1e-3));
}
