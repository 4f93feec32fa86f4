//! Rigid bodies by themselves: mass, flight, forces and sleep.

use crate::rig::*;
use jostle::glam::{BVec3, Mat3, Vec2};
use std::f32::consts::PI;

pub fn cube(world: &mut World, position: Vec3, extra: impl Bundle) -> Entity {
    world.spawn((RigidBody, Collider::cuboid(1.0, 1.0, 1.0), Position(position))).insert(extra).id()
}

pub fn rotation(world: &World, body: Entity) -> Quat {
    world.get::<Rotation>(body).unwrap().0
}

pub fn spin(world: &World, body: Entity) -> Vec3 {
    world.get::<AngularVelocity>(body).unwrap().0
}

pub fn forces(world: &mut World, body: Entity) -> Mut<'_, BodyForces> {
    world.get_mut::<BodyForces>(body).unwrap()
}

/// The inertia in the world of a box with these sides.
pub fn box_inertia(size: Vec3, mass: f32, rotation: Quat) -> Mat3 {
    let turn = Mat3::from_quat(rotation);
    turn * Mat3::from_diagonal((size.length_squared() - size * size) * mass / 12.0) * turn.transpose()
}

#[test]
fn mass_and_inertia_are_the_textbooks() {
    let (corners, _) = crate::shapes::octahedron();
    let dumbbell = Collider::compound([-1.0, 1.0].map(|y| (Vec3::Y * y, Quat::IDENTITY, Collider::sphere(0.5))));
    // Each with its volume or area, and its moment about Z for each kilogram.
    let solids = [
        (Collider::sphere(0.5), PI / 6.0, 0.1),
        (Collider::cuboid(1.0, 2.0, 3.0), 6.0, 5.0 / 12.0),
        (Collider::cylinder(0.5, 2.0), PI / 2.0, 0.0625 + 1.0 / 3.0),
        (Collider::cone(1.0, 2.0), 2.0 * PI / 3.0, 0.15 + 0.15),
        (Collider::convex_hull(&corners).unwrap(), 4.0 / 3.0, 0.2),
        (dumbbell.unwrap(), PI / 3.0, 1.1),
    ];
    let triangle = Collider::convex_polygon(&[Vec2::ZERO, Vec2::X * 3.0, Vec2::Y * 3.0]);
    let flats = [
        (Collider::circle(0.5), PI / 4.0, 0.125),
        (Collider::rectangle(1.0, 2.0), 2.0, 5.0 / 12.0),
        (Collider::capsule(0.5, 1.0), 1.0 + PI / 4.0, 0.3516),
        (triangle.unwrap(), 4.5, 1.0),
    ];
    for ((collider, volume, moment), planar) in
        solids.map(|it| (it, false)).into_iter().chain(flats.map(|it| (it, true)))
    {
        let mut world = weightless();
        if planar {
            world.insert_resource(Planar);
        }
        let body = world.spawn((RigidBody, collider)).id();
        forces(&mut world, body).apply_impulse(Vec3::X * 1000.0);
        forces(&mut world, body).apply_angular_impulse(Vec3::Z * 1000.0);
        world.run(1);
        assert_relative_eq!(world.velocity(body).x, 1.0 / volume, max_relative = 1e-4);
        assert_relative_eq!(spin(&world, body).z, 1.0 / (volume * moment), max_relative = 1e-3);
    }
}

#[test]
fn a_body_turns_about_the_centre_of_mass_that_it_is_given() {
    let mut world = weightless();
    let body = cube(&mut world, Vec3::ZERO, (Mass(2.0), CenterOfMass(Vec3::X), Inertia(Vec3::splat(4.0))));
    forces(&mut world, body).apply_impulse_at(Vec3::Y * PI, Vec3::X * 5.0);
    forces(&mut world, body).apply_impulse(Vec3::NEG_Y * PI);
    world.run(60);
    assert!(world.position(body).distance(Vec3::X * 2.0) < 1e-4 && world.velocity(body).length() < 1e-6);
}

#[test]
fn forces_last_one_step_and_damping_and_locks_are_obeyed() {
    let mut world = weightless();
    let pushed = cube(&mut world, Vec3::ZERO, Mass(6.0));
    let damped = cube(
        &mut world,
        Vec3::Y * 9.0,
        (Velocity(Vec3::X * 10.0), AngularVelocity(Vec3::Y * 10.0), Damping(2.0), AngularDamping(1.0)),
    );
    let locks = LockedAxes { translation: BVec3::new(false, true, false), rotation: BVec3::new(true, false, true) };
    let locked = cube(&mut world, Vec3::Y * -9.0, (Mass(6.0), locks, Acceleration(Vec3::ONE)));
    for _ in 0..30 {
        forces(&mut world, pushed).apply_force(Vec3::X * 12.0);
        [pushed, locked].into_iter().for_each(|body| forces(&mut world, body).apply_torque(Vec3::ONE * 2.0));
        world.run(2);
    }
    assert!(world.velocity(pushed).distance(Vec3::X) < 1e-4 && spin(&world, pushed).distance(Vec3::ONE) < 1e-4);
    assert!((world.velocity(damped).x - 1.353).abs() < 1e-3 && (spin(&world, damped).y - 3.679).abs() < 1e-3);
    assert!(
        world.velocity(locked).distance(Vec3::new(1.0, 0.0, 1.0)) < 1e-4
            && spin(&world, locked).distance(Vec3::Y) < 1e-4
    );
}

#[test]
fn a_tumbling_box_keeps_its_angular_momentum_and_gains_no_energy() {
    for rate in [2.0, 20.0, 120.0] {
        let (mut world, size) = (weightless(), Vec3::new(0.2, 1.0, 2.0));
        let body = world
            .spawn((
                RigidBody,
                Collider::cuboid(size.x, size.y, size.z),
                Mass(1.0),
                AngularVelocity(Vec3::new(0.05, 1.0, 0.02) * rate),
            ))
            .id();
        let totals = |world: &World| {
            let momentum = box_inertia(size, 1.0, rotation(world, body)) * spin(world, body);
            (momentum, momentum.dot(spin(world, body)))
        };
        let (before, mut flipped) = (totals(&world), false);
        for _ in 0..1200 {
            world.run(1);
            flipped |= (rotation(&world, body) * Vec3::Y).y < -0.9;
            let now = totals(&world);
            assert!(
                now.0.distance(before.0) < 1e-3 * before.0.length() && now.1 < 1.001 * before.1,
                "{rate}: {before:?} {now:?}"
            );
        }
        assert!(flipped && totals(&world).1 > 0.98 * before.1, "a box that spins about its middle axis flips over");
    }
}

#[test]
fn wind_water_and_blasts_move_bodies() {
    let mut world = world();
    world.spawn(Force::buoyancy(1000.0, 3.0));
    let raft = cube(&mut world, Vec3::Y * 2.0, Mass(500.0));
    world.run(1200);
    assert!(world.position(raft).y.abs() < 0.02, "{}", world.position(raft));
    world.spawn((Force::blast(10.0, 4.0), Position(world.position(raft) - Vec3::X * 2.0)));
    world.run(1);
    assert_relative_eq!(world.velocity(raft).x, 5.0, max_relative = 0.03);
}

#[test]
fn a_stack_sleeps_and_wakes_as_one_for_any_reason() {
    type Meddle = fn(&mut World, [Entity; 4]);
    let meddlers: [Meddle; 8] = [
        |world, [floor, ..]| _ = world.despawn(floor),
        |world, [_, lowest, ..]| _ = world.despawn(lowest),
        |world, [_, lowest, ..]| world.get_mut::<Position>(lowest).unwrap().x = 3.0,
        |world, [_, lowest, ..]| forces(world, lowest).apply_impulse(Vec3::X * 2e4),
        |world, _| world.insert_resource(Gravity(Vec3::Y)),
        |world, _| _ = cube(world, Vec3::new(-3.0, 1.5, 0.0), Velocity(Vec3::X * 20.0)),
        |world, _| _ = world.ball(Vec3::new(-3.0, 2.5, 0.0), Vec3::X * 400.0, Mass(10.0)),
        |world, _| {
            _ = world.spawn((Collider::sphere(0.4), Position(Vec3::new(-2.0, 2.5, 0.0)), Velocity(Vec3::X * 4.0)))
        },
    ];
    for (nth, meddle) in meddlers.into_iter().enumerate() {
        let mut world = world();
        let floor = world.spawn(Collider::half_space(Vec3::Y)).id();
        let [lowest, middle, top] = [0.5, 1.5, 2.5].map(|y| cube(&mut world, Vec3::Y * y, ()));
        cube(&mut world, Vec3::new(0.0, 0.5, 30.0), ());
        world.run(90);
        assert_eq!((world.stats().bodies, world.stats().sleeping_bodies, world.velocity(top)), (4, 4, Vec3::ZERO));
        meddle(&mut world, [floor, lowest, middle, top]);
        world.run(60);
        assert!(world.position(top).distance(Vec3::Y * 2.5) > 0.3, "{nth}: {}", world.position(top));
        assert!(world.stats().sleeping_bodies >= usize::from(![0, 4].contains(&nth)), "{nth}");
    }
}

#[test]
fn a_body_that_cannot_work_is_named_once_and_the_rest_carry_on() {
    let (corners, faces) = crate::shapes::octahedron();
    let shapes = [
        Collider::heightfield(&[[0.0; 2]; 2], 1.0, 1.0).unwrap(),
        Collider::trimesh(corners, faces).unwrap(),
        Collider::half_space(Vec3::Y),
        Collider::cuboid(1.0, 0.0, 1.0),
    ];
    type Spoil = Box<dyn Fn(&mut EntityWorldMut)>;
    let others: [(Spoil, &str); 6] = [
        (Box::new(|it| _ = it.remove::<Collider>()), "beside a Collider"),
        (Box::new(|it| _ = it.insert(Mass(0.0))), "Mass"),
        (Box::new(|it| _ = it.insert(Inertia(Vec3::X))), "Inertia"),
        (Box::new(|it| _ = it.insert(CenterOfMass(Vec3::NAN))), "CenterOfMass"),
        (Box::new(|it| _ = it.insert(AngularDamping(-1.0))), "AngularDamping"),
        (Box::new(|it| it.get_mut::<BodyForces>().unwrap().apply_torque(Vec3::NAN)), "BodyForces"),
    ];
    let shapes = shapes.map(|shape| {
        (
            Box::new(move |it: &mut EntityWorldMut| _ = it.insert(shape.clone())) as Spoil,
            "can only be static or kinematic",
        )
    });
    for (spoil, cause) in shapes.into_iter().chain(others) {
        let mut world = world();
        world.spawn(Bounds::floor(0.0));
        let [bad, good] = [0.5, 1.5].map(|y| cube(&mut world, Vec3::Y * y, ()));
        world.run(5);
        spoil(&mut world.entity_mut(bad));
        let lines = warnings(|| world.run(60));
        assert!(lines.len() == 1 && lines[0].contains(cause) && lines[0].contains(&bad.to_string()), "{lines:?}");
        assert!(world.velocity(good).length() < 0.01 && world.position(good).y > 0.49);
    }
}

#[test]
fn bodies_report_landings_and_sensors_see_them_at_any_speed() {
    for speed in [0.0, 300.0] {
        let mut world = world();
        let floor = world.spawn(Bounds::floor(0.0)).id();
        let hoop = world.spawn((Collider::cuboid(3.0, 0.01, 3.0), Position(Vec3::Y * 1.5), Sensor)).id();
        let body = cube(
            &mut world,
            Vec3::Y * 3.0,
            (Velocity(Vec3::NEG_Y * speed), Mass(2.0), ReportContacts, Touching::default()),
        );
        let (mut started, mut ended) = (Vec::new(), Vec::new());
        for _ in 0..150 {
            world.run(1);
            started.extend(world.resource_mut::<Messages<ContactStarted>>().drain().filter(|it| it.entity == body));
            ended.extend(world.resource_mut::<Messages<ContactEnded>>().drain().map(|it| (it.entity, it.other)));
        }
        started.sort_by(|a, b| a.impulse.total_cmp(&b.impulse));
        assert_eq!(
            (started.iter().map(|it| it.other).collect::<Vec<_>>(), ended),
            (vec![hoop, floor], vec![(hoop, body), (body, hoop)])
        );
        assert!(
            started[1].normal == Vec3::Y && started[1].point.y.abs() < 0.01 && started[1].impulse > 1.0,
            "{started:?}"
        );
        assert_eq!((&world.get::<Touching>(body).unwrap()[..], world.stats().sleeping_bodies), (&[floor][..], 1));
    }
}
