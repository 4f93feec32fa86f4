//! Bodies on each other and on colliders: resting, sliding, rolling and striking.

use crate::bodies::{cube, rotation, spin};
use crate::colliders::grid;
use crate::rig::*;
use jostle::glam::Vec2;

fn floored() -> World {
    let mut world = world();
    world.spawn(Collider::half_space(Vec3::Y));
    world
}

/// A prism of `sides` that is 1 m tall.
fn prism(sides: u32, radius: f32) -> Collider {
    let corner = |nth: u32| {
        Quat::from_rotation_y((nth / 2) as f32 * std::f32::consts::TAU / sides as f32)
            * Vec3::new(radius, (nth % 2) as f32 - 0.5, 0.0)
    };
    Collider::convex_hull(&(0..2 * sides).map(corner).collect::<Vec<_>>()).unwrap()
}

/// Each shape that can be a body. All are 1 m tall around their origins.
fn convex_shapes() -> [(&'static str, Collider); 7] {
    let parts = [(0.25, Collider::cuboid(1.2, 0.5, 1.2)), (-0.25, Collider::cylinder(0.5, 0.5))];
    [
        ("sphere", Collider::sphere(0.5)),
        ("box", Collider::cuboid(1.0, 1.0, 1.0)),
        ("capsule", Collider::capsule(0.4, 0.2)),
        ("cylinder", Collider::cylinder(0.5, 1.0)),
        ("cone", Collider::cone(0.6, 1.0)),
        ("hull", prism(7, 0.6)),
        ("compound", Collider::compound(parts.map(|(y, part)| (Vec3::Y * y, Quat::IDENTITY, part))).unwrap()),
    ]
}

#[test]
fn every_shape_lands_on_every_other_and_is_held() {
    let raised = |shape| Collider::compound([(Vec3::Y * 0.5, Quat::IDENTITY, shape)]).unwrap();
    let fixed = [
        ("mesh", raised(grid(7, 4.0))),
        ("heightfield", Collider::heightfield(&[[0.5; 9]; 9], 4.0, 4.0).unwrap()),
        ("half-space", raised(Collider::half_space(Vec3::Y))),
    ];
    let supports =
        convex_shapes().into_iter().flat_map(|it| [(it.clone(), false), (it, true)]).chain(fixed.map(|it| (it, false)));
    // Nothing balances on a point for long, so each is kept over its support.
    let guided = LockedAxes { translation: jostle::glam::BVec3::new(true, false, true), ..LockedAxes::ROTATION };
    for ((below, support), dynamic) in supports {
        for ((above, shape), speed) in convex_shapes().into_iter().flat_map(|it| [(it.clone(), 0.0), (it, 150.0)]) {
            let mut world = floored();
            let mut support = world.spawn((support.clone(), Position(Vec3::Y * 0.5)));
            if dynamic {
                support.insert((RigidBody, guided));
            }
            let body =
                world.spawn((RigidBody, shape, guided, Position(Vec3::Y * 2.5), Velocity(Vec3::NEG_Y * speed))).id();
            world.run(120);
            let rests =
                (world.position(body).y - 1.5).abs() < 2e-3 && world.stats().sleeping_bodies == world.stats().bodies;
            assert!(
                rests,
                "{above} at {speed} on {below}, {dynamic}: {} {}",
                world.position(body),
                world.velocity(body)
            );
        }
    }
}

#[test]
fn a_heap_of_every_shape_comes_to_rest_on_rough_ground() {
    let bowl: Vec<Vec<f32>> = (-9..=9)
        .map(|z| (-9..=9).map(|x: i32| (x * x + z * z) as f32 * 0.05 + ((x * 7 + z * 3) % 4) as f32 * 0.04).collect())
        .collect();
    let (mut world, mut random) = (world(), Random::new(1));
    world.spawn(Collider::heightfield(&bowl, 14.0, 14.0).unwrap());
    for (at, (_, shape)) in lattice(4, 1.9).zip(convex_shapes().into_iter().cycle()) {
        world.spawn((
            RigidBody,
            shape,
            Position(at + Vec3::Y * 6.0),
            Rotation(Quat::from_scaled_axis(in_cube(&mut random) * 2.0)),
            AngularDamping(0.5),
        ));
    }
    world.run(1500);
    assert_eq!(world.stats().sleeping_bodies, 64);
    assert!(world.query_filtered::<&Position, With<RigidBody>>().iter(&world).all(|at| (0.2..5.0).contains(&at.y)));
}

#[test]
fn a_tower_and_a_pyramid_stand_for_a_minute() {
    for (boxes, side) in [(10, 1.0), (10, 0.1), (210, 1.0)] {
        let starts = if boxes == 10 {
            (0..10).map(|nth| [0.02 * (nth % 3) as f32, 0.5 + nth as f32, 0.0]).collect()
        } else {
            Scene::new(Kind::Pyramid, boxes, 1).boxes
        };
        let mut world = floored();
        world.insert_resource(AllowSleep(false));
        let spawn = |&at: &[f32; 3]| {
            (cube(&mut world, Vec3::from(at) * side, Collider::cuboid(side, side, side)), Vec3::from(at) * side)
        };
        let bodies: Vec<_> = starts.iter().map(spawn).collect();
        for second in 0..60 {
            world.run(60);
            let drift = bodies.iter().map(|&(body, start)| world.position(body).distance(start)).fold(0.0, f32::max);
            assert!(drift < 0.01 * side, "{boxes} of {side} m after {second} s: {drift}");
        }
    }
}

#[test]
fn a_box_stays_on_a_gentle_slope_and_slides_down_a_steep_one_as_coulomb_says() {
    for (degrees, ground) in [25.0f32, 26.3, 28.0, 35.0, 42.0]
        .into_iter()
        .flat_map(|it| [(it, Collider::cuboid(60.0, 0.0, 60.0)), (it, grid(50, 60.0))])
    {
        let (mut world, angle) = (world(), degrees.to_radians());
        let tilt = Quat::from_rotation_y(0.7) * Quat::from_rotation_z(-angle);
        world.spawn((ground, Rotation(tilt)));
        let body = cube(&mut world, tilt * Vec3::Y * 0.5, Rotation(tilt * Quat::from_rotation_y(0.3)));
        world.run(120);
        let (expected, gone) =
            ((19.62 * (angle.sin() - 0.5 * angle.cos())).max(0.0), tilt.inverse() * world.position(body));
        assert!(
            (gone.x - expected).abs() < 0.02 * expected + 1e-3 && gone.z.abs() < 0.01,
            "{degrees}°: {gone} for {expected}"
        );
    }
}

#[test]
fn balls_and_cylinders_roll_down_a_slope_at_their_shares_of_gravity() {
    for (shape, share) in [(Collider::sphere(0.5), 5.0 / 7.0), (Collider::cylinder(0.5, 1.0), 2.0 / 3.0)] {
        let mut world = floored();
        world.insert_resource(Gravity(Vec3::new(3.0, -9.0, 0.0)));
        let body = world
            .spawn((
                RigidBody,
                shape,
                Position(Vec3::Y * 0.5),
                Rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2)),
            ))
            .id();
        world.run(180);
        assert_relative_eq!(world.velocity(body).x, 9.0 * share, max_relative = 0.01);
        assert_relative_eq!(spin(&world, body).z, -18.0 * share, max_relative = 0.01);
        assert_abs_diff_eq!(world.position(body).y, 0.5, epsilon = 1e-3);
    }
}

#[test]
fn slow_rolling_keeps_its_pace() {
    for (shape, speed) in
        [Collider::sphere(0.5), Collider::cylinder(0.5, 1.0)].into_iter().flat_map(|it| [(it.clone(), 0.02), (it, 0.2)])
    {
        let (mut world, lying) = (floored(), Rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2)));
        let rolling = (Velocity(Vec3::X * speed), AngularVelocity(Vec3::NEG_Z * 2.0 * speed));
        let body = world.spawn((RigidBody, shape, Position(Vec3::Y * 0.5), lying, rolling)).id();
        world.run(600);
        assert_relative_eq!(world.velocity(body).x, speed, max_relative = 0.01);
    }
}

#[test]
fn a_box_slides_over_flush_boxes_and_flat_meshes_without_a_hop() {
    for (nth, speed, friction) in (0..3).flat_map(|nth| [(nth, 1.0, 0.0), (nth, 8.0, 0.2), (nth, 60.0, 0.0)]) {
        let mut world = world();
        match nth {
            0 => (0..600).for_each(|k| {
                _ = world.spawn((
                    Collider::cuboid(0.7, 1.0, 0.7),
                    Position(Vec3::new((k / 6 - 2) as f32, -0.5 / 0.7, (k % 6) as f32 - 2.5) * 0.7),
                    Friction(friction),
                ))
            }),
            1 => _ = world.spawn((grid(200, 140.0), Friction(friction))),
            _ => _ = world.spawn((grid(9, 140.0), Friction(friction))),
        }
        let body = cube(
            &mut world,
            Vec3::Y * 0.5,
            (Velocity(Vec3::X * speed), Friction(friction), Rotation(Quat::from_rotation_y(0.4 * friction))),
        );
        for _ in 0..60 {
            world.run(1);
            let lean = (rotation(&world, body) * Vec3::Y).with_y(0.0).length();
            assert!(
                (world.position(body).y - 0.5).abs() + 0.7 * lean < 1e-3,
                "floor {nth} at {speed}: {} {lean}",
                world.position(body)
            );
        }
        assert_relative_eq!(world.velocity(body).x, speed - friction * 9.81, max_relative = 0.01);
    }
}

#[test]
fn a_fast_body_stops_at_a_thin_wall_even_when_it_has_only_just_been_struck() {
    let walls = [Collider::cuboid(9.0, 0.02, 9.0), grid(1, 9.0)];
    for (wall, (name, shape)) in walls.into_iter().flat_map(|wall| convex_shapes().map(|it| (wall.clone(), it))) {
        for (nth, struck) in (0..6).map(|nth| (nth, nth % 2 == 1)) {
            let (mut world, start) = (weightless(), Vec3::Y * (1.3 + 0.83 * nth as f32));
            world.spawn(wall.clone());
            let small = (
                RigidBody,
                shape.clone(),
                ColliderScale(Vec3::splat(0.2)),
                Rotation(Quat::from_rotation_x(nth as f32)),
            );
            let body =
                world.spawn((small, Position(start), Velocity(Vec3::NEG_Y * if struck { 0.0 } else { 300.0 }))).id();
            let hammer =
                struck.then(|| cube(&mut world, start + Vec3::Y * 1.5, (Velocity(Vec3::NEG_Y * 200.0), Mass(30.0))));
            world.run(10);
            let passed = |body| {
                world.position(body).y < 0.0
                    && (world.position(body) - world.velocity(body) * world.position(body).y / world.velocity(body).y)
                        .abs()
                        .max_element()
                        < 4.5
            };
            assert!(!passed(body) && !hammer.is_some_and(passed), "{name}, {nth}: {}", world.position(body));
        }
    }
}

#[test]
fn a_fast_body_flies_past_what_it_only_nearly_hits() {
    let mut world = weightless();
    world.spawn((Collider::cuboid(1.0, 1.0, 1.0), Position(Vec3::new(3.0, -1.3, 0.0))));
    let body = world.spawn((RigidBody, Collider::sphere(0.5), Velocity(Vec3::X * 300.0))).id();
    world.run(3);
    assert_eq!(world.velocity(body), Vec3::X * 300.0);
}

#[test]
fn a_dropped_body_bounces_as_high_as_its_restitution_says_and_stays_level() {
    for (shape, restitution) in [Collider::sphere(0.5), Collider::cuboid(1.0, 1.0, 1.0)]
        .into_iter()
        .flat_map(|it| [(it.clone(), 0.0), (it.clone(), 0.5), (it, 1.0)])
    {
        let mut world = floored();
        let body = world.spawn((RigidBody, shape, Position(Vec3::Y * 2.5), Restitution(restitution))).id();
        world.run(45);
        let energy = world.position(body).y - 0.5 + world.velocity(body).y.powi(2) / 19.62;
        assert_abs_diff_eq!(energy, 2.0 * restitution * restitution, epsilon = 0.001 + 0.03 * restitution);
        assert!(spin(&world, body).length() < 0.02, "{}", spin(&world, body));
    }
}

#[test]
fn a_belt_and_a_lift_carry_a_stack() {
    let mut world = world();
    world.spawn((
        Collider::cuboid(30.0, 1.0, 9.0),
        Position(Vec3::Y * -0.5),
        SurfaceVelocity(Vec3::X),
        Velocity(Vec3::Y * 0.5),
    ));
    let top = [0.5, 1.5].map(|y| cube(&mut world, Vec3::Y * y, Velocity(Vec3::new(0.9, 0.5, 0.0))))[1];
    world.run(240);
    assert!(
        world.velocity(top).distance(Vec3::new(1.0, 0.5, 0.0)) < 1e-3 && (world.position(top).y - 3.5).abs() < 1e-3
    );
}

#[test]
fn bodies_that_start_inside_each_other_part_without_speed() {
    let mut world = weightless();
    let both = [0.0, 0.3].map(|x| cube(&mut world, Vec3::X * x, ()));
    world.run(30);
    assert!(
        world.position(both[0]).distance(world.position(both[1])) > 0.99 && world.velocity(both[0]).length() < 1e-3
    );
}

#[test]
fn planar_bodies_stack_and_keep_their_depth() {
    let mut world = world();
    world.insert_resource(Planar);
    world.insert_resource(Gravity::xy(0.0, -900.0));
    world.spawn(Collider::polyline(&[Vec2::new(-300.0, 0.0), Vec2::new(5.0, 0.0), Vec2::new(300.0, 0.0)]).unwrap());
    let wedge = Collider::convex_polygon(&[[-30.0, -20.0], [30.0, -20.0], [20.0, 20.0], [-20.0, 20.0]].map(Vec2::from))
        .unwrap();
    let shapes = [Collider::rectangle(90.0, 40.0), wedge, Collider::rectangle(30.0, 40.0), Collider::circle(20.0)];
    let spawn = |(nth, shape)| {
        world
            .spawn((
                RigidBody,
                shape,
                Position(Vec3::new(0.0, 25.0 + 45.0 * nth as f32, nth as f32)),
                AngularDamping(5.0),
            ))
            .id()
    };
    let bodies: Vec<Entity> = shapes.into_iter().enumerate().map(spawn).collect();
    world.run(200);
    for (nth, body) in bodies.into_iter().enumerate() {
        let off = world.position(body) - Vec3::new(0.0, 20.0 + 40.0 * nth as f32, nth as f32);
        assert!(off.x.abs() < 1.0 && off.y.abs() < 0.1 && off.z == 0.0, "{off}");
        assert_eq!(rotation(&world, body).xyz().truncate(), Vec2::ZERO);
    }
    assert_eq!(world.stats().sleeping_bodies, 4);
}

#[test]
fn coins_ride_a_moving_shelf_in_stacks_of_ten_and_sleep_when_it_stops() {
    let (mut world, mut random) = (world(), Random::new(1));
    let shelf = world.spawn((Collider::cuboid(0.5, 0.02, 0.5), Position(Vec3::Y * -0.01), Velocity::default())).id();
    let mut coin = |nth: u32| {
        let at = Vec3::new(
            (nth / 10 % 10) as f32 * 0.03 - 0.14,
            0.002 + (nth % 10) as f32 * 0.0035,
            (nth / 100) as f32 * 0.03,
        );
        let lean = Quat::from_scaled_axis(in_cube(&mut random) * Vec3::new(0.04, 3.0, 0.04) * 0.3);
        world
            .spawn((
                RigidBody,
                Collider::cylinder(0.012, 0.002),
                Position(at + in_cube(&mut random).with_y(0.0) * 0.0015),
                Rotation(lean),
            ))
            .id()
    };
    let coins: Vec<Entity> = (0..500).map(&mut coin).collect();
    for step in 0..300 {
        world.get_mut::<Velocity>(shelf).unwrap().x =
            if step < 180 { 0.1 * (step as f32 * std::f32::consts::PI / 60.0).sin() } else { 0.0 };
        world.run(1);
    }
    for (nth, &coin) in coins.iter().enumerate() {
        let (height, up) = (world.position(coin).y, rotation(&world, coin) * Vec3::Y);
        assert!(
            (height - 0.001 - 0.002 * (nth % 10) as f32).abs() < 1e-4 && up.y > 0.9999,
            "coin {nth}: {height} {up}"
        );
    }
    assert_eq!(world.stats().sleeping_bodies, 500);
}

#[test]
fn coins_that_lie_edge_to_edge_push_each_other_along() {
    let (mut world, mut random) = (floored(), Random::new(1));
    world.spawn((Collider::cuboid(0.1, 0.02, 0.1), Position(Vec3::new(-0.08, 0.01, 0.0)), Velocity(Vec3::X * 0.06)));
    let mut coin = |nth: u32| {
        let at = Vec3::new(0.0245 * nth as f32, 0.001, 1e-4 * random.signed());
        world.spawn((RigidBody, Collider::cylinder(0.012, 0.002), Position(at), Friction(0.3))).id()
    };
    let coins: Vec<Entity> = (0..8).map(&mut coin).collect();
    for step in 0..40 {
        world.run(1);
        assert!(coins.iter().all(|&coin| world.position(coin).y < 0.0011), "step {step}");
    }
    assert_abs_diff_eq!(world.position(coins[7]).x, 0.01 + 7.5 * 0.024, epsilon = 1e-3);
}
