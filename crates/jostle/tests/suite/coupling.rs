//! Particles and bodies push each other.

use crate::bodies::{box_inertia, cube, rotation, spin};
use crate::colliders::KINDS;
use crate::rig::*;

#[test]
fn particles_and_a_free_body_keep_their_momentum_and_angular_momentum() {
    for (kind, speed, mass) in
        KINDS.into_iter().flat_map(|kind| [(kind, 2.0, 50.0), (kind, 2.0, 2.0), (kind, 80.0, 50.0)])
    {
        let (mut world, mut random, size) = (weightless(), Random::new(1), Vec3::new(0.5, 1.5, 2.5));
        let body =
            world.spawn((RigidBody, Collider::cuboid(size.x, size.y, size.z), Mass(mass), Restitution(0.5))).id();
        for at in lattice(5, 0.25) {
            world.ball(
                at + Vec3::new(-1.2, 0.3, 0.6),
                (Vec3::X + in_cube(&mut random) * 0.1) * speed,
                (kind, Mass(0.5), AngularVelocity::default()),
            );
        }
        let totals = |world: &mut World| {
            let turning = box_inertia(size, mass, rotation(world, body)) * spin(world, body);
            let own = (Vec3::ZERO, turning, turning.dot(spin(world, body)));
            let mut all = world.query::<(&Position, &Velocity, &AngularVelocity, &Mass, Option<&Radius>)>();
            all.iter(world).fold(own, |(linear, angular, energy), (at, v, spin, m, radius)| {
                let turning = spin.0 * radius.map_or(0.0, |r| 0.4 * m.0 * r.0 * r.0);
                (
                    linear + v.0 * m.0,
                    angular + at.cross(v.0) * m.0 + turning,
                    energy + m.0 * v.length_squared() + turning.dot(spin.0),
                )
            })
        };
        let before = totals(&mut world);
        world.run((120.0 / speed) as usize + 1);
        let (after, case) = (totals(&mut world), format!("{kind:?} at {speed} on {mass} kg"));
        assert!(world.velocity(body).x > 0.3 * speed && after.2 < before.2, "{case}: {}", world.velocity(body));
        assert!(after.0.distance(before.0) < 1e-3 * before.0.length(), "{case}: {before:?} {after:?}");
        assert!(after.1.distance(before.1) < 1e-3 * before.1.length(), "{case}: {before:?} {after:?}");
    }
}

#[test]
fn a_particle_and_a_sleeping_body_leave_with_the_textbook_velocities() {
    for (kind, speed) in KINDS.into_iter().flat_map(|kind| [(kind, 1.0), (kind, 500.0)]) {
        let mut world = weightless();
        let body = cube(&mut world, Vec3::ZERO, (Mass(3.0), Restitution(0.6)));
        world.run(60);
        assert_eq!(world.stats().sleeping_bodies, 1);
        let ball = world.ball(Vec3::NEG_X, Vec3::X * speed, (kind, Mass(1.0)));
        world.run(60);
        assert!(
            world.velocity(body).distance(Vec3::X * 0.4 * speed) < 1e-3 * speed,
            "{kind:?} at {speed}: {}",
            world.velocity(body)
        );
        assert!(
            world.velocity(ball).distance(Vec3::X * -0.2 * speed) < 1e-3 * speed,
            "{kind:?} at {speed}: {}",
            world.velocity(ball)
        );
    }
}

#[test]
fn particles_tip_a_plank_by_their_weight() {
    for kind in KINDS {
        let mut world = world();
        let plank = world
            .spawn((RigidBody, Collider::cuboid(4.0, 0.1, 1.0), LockedAxes::HINGE_Z, Inertia(Vec3::splat(1e3))))
            .id();
        world.run(60);
        for x in [-1.0, 0.5, 1.0, 1.5] {
            world.ball(Vec3::new(x, 0.05 + kind.0.max(2e-4), 0.0), Vec3::ZERO, (kind, Mass(2.0)));
        }
        world.run(60);
        assert_relative_eq!(spin(&world, plank).z, -2.0 * 2.0 * 9.81 / 1009.0, max_relative = 0.01);
    }
}

/// A bed of 0.1 m balls that is 2.2 m square, with an open top.
fn bed(layers: usize, grain: impl Bundle + Clone) -> World {
    let (mut world, mut random) = (world(), Random::new(1));
    world.spawn((
        Bounds::new(Vec3::new(-1.1, f32::NEG_INFINITY, -1.1), Vec3::new(1.1, f32::INFINITY, 1.1)),
        Friction(0.0),
    ));
    for nth in 0..81 * layers {
        let at = Vec3::new((nth % 9) as f32 - 4.0, (nth / 81) as f32 + 0.5, (nth / 9 % 9) as f32 - 4.0) * 0.24;
        world.ball(at + in_cube(&mut random) * 0.02, Vec3::ZERO, grain.clone());
    }
    world
}

#[test]
fn a_crate_and_the_bed_under_it_sleep_and_it_falls_when_that_goes() {
    let mut world = bed(5, (AngularVelocity::default(), RollingResistance(0.05)));
    world.spawn(Collider::half_space(Vec3::Y));
    let body = cube(&mut world, Vec3::Y * 2.0, Mass(300.0));
    world.run(1200);
    assert_eq!((world.stats().sleeping_bodies, world.stats().sleeping), (1, 405));
    assert!(world.position(body).y > 0.9);
    world
        .query_filtered::<Entity, With<Particle>>()
        .iter(&world)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|ball| _ = world.despawn(ball));
    world.run(120);
    assert_abs_diff_eq!(world.position(body).y, 0.5, epsilon = 1e-3);
}

#[test]
fn in_a_shaken_bed_a_light_box_rises_and_a_heavy_one_sinks() {
    let height = |density: f32, start: f32| {
        let (mut world, mut random) = (bed(14, (Friction(0.1), Restitution(0.9))), Random::new(2));
        // Equal balls would lock into a crystal.
        world.query::<&mut Radius>().iter_mut(&mut world).for_each(|mut it| it.0 = 0.095 + 0.02 * random.signed());
        let floor = world.spawn((Collider::half_space(Vec3::Y), Velocity::default())).id();
        let body =
            cube(&mut world, Vec3::Y * start, (Collider::cuboid(0.8, 0.8, 0.8), Mass(0.512 * density), Friction(0.1)));
        world.run(120);
        let start = world.position(body).y;
        for step in 0..1320 {
            let speed = if step < 1200 { 3.0 * (step as f32 * std::f32::consts::TAU / 8.0).sin() } else { 0.0 };
            world.get_mut::<Velocity>(floor).unwrap().y = speed;
            world.run(1);
        }
        [start, world.position(body).y]
    };
    // The bed is about 1.7 m deep.
    let (light, heavy) = (height(150.0, 1.0), height(5000.0, 3.0));
    assert!(light[0] < 0.8 && light[1] > 1.2 && heavy[0] > 0.9 && heavy[1] < 0.65, "{light:?} {heavy:?}");
}

#[test]
fn threads_and_snapshots_change_no_bit_of_bodies_and_characters() {
    let start = |threads: usize| {
        let mut world = Jostle::new(&Scene::new(Kind::Crates, 4000, 1), threads, "").world;
        world.insert_resource(AllowSleep(true));
        world.spawn((Character { walk: Vec3::X, ..Character::default() }, Position(Vec3::new(-5.0, 8.0, 0.0))));
        for (nth, at) in lattice(4, 0.8).enumerate() {
            let shape = [Collider::cone(0.3, 0.5), Collider::capsule(0.15, 0.4), Collider::cuboid(0.2, 0.4, 0.6)]
                [nth % 3]
                .clone();
            world.spawn((RigidBody, shape, Position(at + Vec3::Y * 10.5), AngularVelocity(at)));
        }
        world.run(70);
        world
    };
    let future = |world: &mut World| {
        world.run(40);
        Snapshot::take(world).checksum()
    };
    let (mut world, mut other) = (start(1), World::new());
    let snapshot = Snapshot::take(&mut world);
    let first = future(&mut world);
    assert_eq!(future(&mut start(3)), first);
    world
        .query_filtered::<Entity, With<RigidBody>>()
        .iter(&world)
        .step_by(3)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|body| _ = world.despawn(body));
    snapshot.restore(&mut world);
    assert_eq!(future(&mut world), first);
    Snapshot::from_bytes(&snapshot.to_bytes()).unwrap().restore(&mut other);
    assert_eq!(future(&mut other), first);
}
