//! Static colliders: tunnelling, seams, sleep and contacts.

use crate::rig::*;

/// A square of `cells`² pairs of triangles in the plane Y = 0.
pub fn grid(cells: u32, side: f32) -> Collider {
    let at = |k: u32| (k as f32 / cells as f32 - 0.5) * side;
    let vertices = (0..(cells + 1).pow(2)).map(|nth| Vec3::new(at(nth % (cells + 1)), 0.0, at(nth / (cells + 1))));
    let cell = |k: u32| [[k, k + cells + 1, k + cells + 2], [k, k + cells + 2, k + 1]];
    Collider::trimesh(vertices.collect(), (0..cells * cells).flat_map(|nth| cell(nth + nth / cells)).collect()).unwrap()
}

/// A crowd's particle, a loner and a point.
pub const KINDS: [(Radius, Layers); 3] = [
    (Radius(0.1), Layers::new(1, u32::MAX)),
    (Radius(0.1), Layers::new(2, 1)),
    (Radius(0.0), Layers::new(1, u32::MAX)),
];

fn thin_walls() -> [Collider; 2] {
    let corners = vec![Vec3::new(0.0, -9.0, -9.0), Vec3::new(0.0, -9.0, 9.0), Vec3::Y * 9.0];
    [Collider::cuboid(0.02, 9.0, 9.0), Collider::trimesh(corners, vec![[0, 1, 2]]).unwrap()]
}

#[test]
fn a_bullet_bounces_off_a_thin_wall_and_the_sensor_behind_stays_silent() {
    for (wall, kind) in thin_walls().into_iter().flat_map(|wall| KINDS.map(|kind| (wall.clone(), kind))) {
        for start in (0..12).map(|nth| 0.3 + 0.61 * nth as f32) {
            let mut world = world();
            world.spawn((wall.clone(), Restitution(0.5)));
            let sensors = [0.1, -0.15]
                .map(|x| (Collider::cuboid(0.1, 9.0, 9.0), Position(Vec3::X * x), Sensor, Touching::default()));
            let [behind, before] = sensors.map(|sensor| world.spawn(sensor).id());
            let (ball, mut seen) = (world.ball(Vec3::NEG_X * start, Vec3::X * 300.0, kind), false);
            for _ in 0..3 {
                world.run(1);
                assert!(world.get::<Touching>(behind).unwrap().is_empty(), "{kind:?} from {start}");
                seen |= **world.get::<Touching>(before).unwrap() == [ball];
            }
            assert!(seen && world.position(ball).x < 0.0, "{kind:?} from {start}");
            assert_relative_eq!(world.velocity(ball).x, -150.0, max_relative = 1e-3);
        }
    }
}

#[test]
fn a_thin_wall_as_fast_as_a_bullet_sweeps_particles_before_it() {
    for (wall, kind) in thin_walls().into_iter().flat_map(|wall| KINDS.map(|kind| (wall.clone(), kind))) {
        let mut world = weightless();
        let wall = world.spawn((wall, Position(Vec3::NEG_X * 7.3), Velocity(Vec3::X * 300.0))).id();
        lattice(4, 0.21).for_each(|at| _ = world.ball(at, Vec3::ZERO, kind));
        for _ in 0..4 {
            world.run(1);
            let front = world.position(wall).x;
            assert!(world.states().iter().all(|(at, _)| at.x > front), "{kind:?}");
        }
        assert!(world.top_speed() < 330.0, "{}", world.top_speed());
    }
}

#[test]
fn a_ramp_of_many_pieces_is_as_smooth_as_a_plane() {
    let tiles = (0..900).map(|nth| {
        (
            Vec3::new((nth % 90) as f32 * 0.25 - 11.0, -0.1, (nth / 90) as f32 * 0.25 - 1.0),
            Quat::IDENTITY,
            Collider::cuboid(0.25, 0.2, 0.25),
        )
    });
    let ramps = [
        grid(37, 20.0),
        grid(300, 20.0),
        Collider::heightfield(&[[0.0; 50]; 50], 20.0, 20.0).unwrap(),
        Collider::compound(tiles).unwrap(),
    ];
    let tilt = Quat::from_rotation_z(-20f32.to_radians());
    for (nth, ramp) in ramps.into_iter().enumerate() {
        for (kind, rolls) in
            [(KINDS[0], false), (KINDS[0], true), (KINDS[1], false), (KINDS[1], true), (KINDS[2], false)]
        {
            let mut world = world();
            world.spawn((ramp.clone(), Rotation(tilt)));
            let ball = world.ball(tilt * Vec3::new(0.0, kind.0.max(2e-4), 0.013), Vec3::ZERO, (kind, Friction(0.0)));
            if rolls {
                world.entity_mut(ball).insert((Friction(0.5), AngularVelocity::default()));
            }
            for _ in 0..120 {
                world.run(1);
                let at = tilt.inverse() * world.position(ball);
                assert!(
                    (at.y - kind.0.0).abs() < 3e-4 && (at.z - 0.013).abs() < 3e-4,
                    "ramp {nth}, {kind:?}, {rolls}: {at}"
                );
            }
            let gone = (tilt.inverse() * world.position(ball)).x;
            assert_relative_eq!(gone, if rolls { 6.71 * 5.0 / 7.0 } else { 6.71 }, max_relative = 0.01);
        }
    }
}

#[test]
fn separate_flush_boxes_neither_trip_a_slider_nor_turn_a_bounce() {
    for speed in [1.0, 8.0, 90.0] {
        let mut world = world();
        for nth in 0..400 {
            world.spawn((
                Collider::cuboid(0.25, 1.0, 1.0),
                Position(Vec3::new(nth as f32 * 0.25, -0.5, 0.0)),
                Friction(0.0),
            ));
        }
        let slider = world.ball(Vec3::new(0.0, 0.1, -0.3), Vec3::X * speed, ());
        let bouncer = world.ball(Vec3::new(0.0, 0.6, 0.3), Vec3::new(speed, -4.0, 0.0), Restitution(0.6));
        for _ in 0..60 {
            world.run(1);
            assert_abs_diff_eq!(world.position(slider).y, 0.1, epsilon = 1e-4);
            [slider, bouncer]
                .iter()
                .for_each(|&ball| assert_relative_eq!(world.velocity(ball).x, speed, max_relative = 1e-3));
        }
    }
}

#[test]
fn an_elastic_ball_keeps_its_height_on_a_mesh() {
    for kind in KINDS {
        let mut world = world();
        world.spawn((grid(40, 2.0), Restitution(1.0)));
        let ball = world.ball(Vec3::new(0.011, 2.0, 0.0), Vec3::ZERO, kind);
        world.run(1200);
        assert_relative_eq!(
            world.position(ball).y + world.velocity(ball).length_squared() / (2.0 * 9.81),
            2.0,
            max_relative = 0.01
        );
    }
}

#[test]
fn a_ball_glances_off_a_sphere_by_the_law_of_reflection() {
    for speed in [1.0, 10.0, 200.0] {
        let mut world = weightless();
        world.spawn((Collider::sphere(0.3), Restitution(1.0), Friction(0.0)));
        let ball = world.ball(Vec3::new(-0.9, 0.4 * 0.5f32.sqrt(), 0.0), Vec3::X * speed, ());
        world.run(60);
        assert!(world.velocity(ball).distance(Vec3::Y * speed) < 0.01 * speed, "{}", world.velocity(ball));
    }
}

#[test]
fn layers_choose_what_a_collider_stops() {
    let mut world = world();
    world.spawn((Collider::half_space(Vec3::Y), Layers::new(4, 2)));
    let [stopped, passing] =
        [2, 1].map(|layer| world.ball(Vec3::new(layer as f32, 0.2, 0.0), Vec3::ZERO, Layers::new(layer, u32::MAX)));
    world.run(60);
    assert!(world.position(stopped).y > 0.099 && world.position(passing).y < -4.0);
}

#[test]
fn sleepers_wake_when_their_support_moves_changes_or_goes_and_not_for_a_far_one() {
    type Meddle = fn(EntityWorldMut);
    let meddlers: [Meddle; 8] = [
        |it| it.despawn(),
        |mut it| _ = it.insert(Disabled),
        |mut it| _ = it.remove::<Collider>(),
        |mut it| _ = it.insert(Sensor),
        |mut it| _ = it.insert(Layers::NONE),
        |mut it| _ = it.insert(Position(Vec3::NEG_Y * 2.0)),
        |mut it| _ = it.insert(Velocity(Vec3::NEG_Y * 2.0)),
        |mut it| _ = it.insert(Collider::cuboid(9.0, 0.1, 9.0)),
    ];
    for (nth, meddle) in meddlers.into_iter().enumerate() {
        let mut world = world();
        let floor = world.spawn((Collider::cuboid(9.0, 2.0, 9.0), Position(Vec3::NEG_Y))).id();
        lattice(4, 0.2).for_each(|at| _ = world.ball(at + Vec3::Y * 0.4, Vec3::ZERO, ()));
        world.run_until_asleep(300);
        world.spawn((Collider::sphere(1.0), Position(Vec3::X * 30.0), Velocity(Vec3::Z)));
        world.run(2);
        assert_eq!(world.stats().sleeping, 64);
        meddle(world.entity_mut(floor));
        world.run(70);
        assert!(world.states().iter().all(|(at, _)| at.y < 0.0), "{nth}");
    }
}

#[test]
fn a_resting_ball_reports_its_weight_and_keeps_its_contact_asleep() {
    for kind in KINDS {
        let mut world = world();
        let floor = world.spawn((grid(4, 2.0), Touching::default())).id();
        let ball = world.ball(Vec3::Y * kind.0.max(1e-4), Vec3::ZERO, (kind, Mass(2.0)));
        world.run(5);
        world.entity_mut(ball).insert(ReportContacts);
        world.run(1);
        let started: Vec<_> = world.resource_mut::<Messages<ContactStarted>>().drain().collect();
        assert!(started.len() == 1 && started[0].other == floor && started[0].point.length() < 1e-3, "{started:?}");
        assert_eq!(started[0].normal, Vec3::Y);
        assert_relative_eq!(started[0].impulse, 2.0 * 9.81 * DT, max_relative = 0.01);
        for _ in 0..90 {
            world.run(1);
            assert_eq!(**world.get::<Touching>(floor).unwrap(), [ball]);
        }
        world.despawn(floor);
        world.run(1);
        assert_eq!(
            world.resource_mut::<Messages<ContactEnded>>().drain().collect::<Vec<_>>(),
            [ContactEnded { entity: ball, other: floor }]
        );
    }
}

#[test]
fn a_pile_in_a_bowl_of_triangles_comes_to_rest_far_from_the_origin() {
    let bowl: Vec<Vec<f32>> =
        (-20..=20).map(|z| (-20..=20).map(|x| (x * x + z * z) as f32 * 0.006).collect()).collect();
    let (mut world, centre) = (world(), Vec3::new(3000.0, 0.0, -2000.0));
    world.spawn((Collider::heightfield(&bowl, 6.0, 6.0).unwrap(), Position(centre)));
    let mut random = Random::new(1);
    lattice(7, 0.25)
        .for_each(|at| _ = world.ball(centre + at + Vec3::Y * 1.5 + in_cube(&mut random) * 0.02, Vec3::ZERO, ()));
    world.run_until_asleep(900);
    assert!(world.states().iter().all(|(at, _)| at.y > 0.099));
}

#[test]
fn a_snapshot_replays_colliders_and_spin_exactly_from_memory_and_from_bytes() {
    let mut world = world();
    world.spawn(Bounds::floor(0.0));
    jostle_scenes::furnish(&mut world);
    let rock = grid(60, 1.0);
    (0..50).for_each(|nth| _ = world.spawn((rock.clone(), Position(Vec3::X * (5.0 + nth as f32)))));
    world.run(60);
    let snapshot = Snapshot::take(&mut world);
    let future = |world: &mut World| {
        world.run(40);
        let doomed: Vec<Entity> = world
            .query_filtered::<(Entity, &Serial), With<Collider>>()
            .iter(world)
            .sort::<&Serial>()
            .map(|it| it.0)
            .step_by(2)
            .collect();
        doomed.into_iter().for_each(|collider| _ = world.despawn(collider));
        world.spawn(Collider::sphere(0.7));
        world.run(20);
        Snapshot::take(world).checksum()
    };
    let first = future(&mut world);
    snapshot.restore(&mut world);
    assert_eq!(future(&mut world), first);

    let (bytes, mut other) = (snapshot.to_bytes(), World::new());
    assert!(bytes.len() < 400_000, "the mesh is stored once, not in {} bytes", bytes.len());
    Snapshot::from_bytes(&bytes).unwrap().restore(&mut other);
    assert_eq!(future(&mut other), first);
}
