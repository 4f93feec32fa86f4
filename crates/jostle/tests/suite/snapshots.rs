//! Going back gives the same bits.

use crate::rig::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Spark;

#[derive(Component, Clone, Debug, PartialEq)]
struct Score(u32);

fn sparks() -> Emitter {
    Emitter::per_second(40.0).with_speed(3.0).with_lifetime_range(0.5..1.5).with((
        Spark,
        Restitution(0.5),
        ReportContacts,
    ))
}

/// A sleeping pile, with sparks that fall on part of it through turbulence.
fn busy() -> World {
    let mut world = asleep(&Scene::new(Kind::Pile, 3000, 1)).world;
    world.spawn((sparks().with(GravityScale(1.5)), Position(Vec3::new(3.0, 7.0, 3.0))));
    world.spawn(Emitter::per_second(9.0).with_speed(1.0).with((Lifetime(0.3), Layers::NONE)));
    world.spawn((Force::turbulence(5.0, 1.0).in_sphere(1.0), Position(Vec3::new(3.0, 8.0, 3.0))));
    world.run(70);
    assert!((100..3000).contains(&world.stats().sleeping));
    world
}

/// The bits and the number of contact events after 100 more steps.
fn future(world: &mut World) -> (u64, u64, usize) {
    world.resource_mut::<Messages<ContactStarted>>().clear();
    let count = |_| {
        world.run(1);
        world.resource_mut::<Messages<ContactStarted>>().drain().count()
    };
    let events = (0..100).map(count).sum();
    (world.hash(), Snapshot::take(world).checksum(), events)
}

#[test]
fn steps_from_a_restored_snapshot_give_the_same_bits_and_events() {
    let mut world = busy();
    let snapshot = Snapshot::take(&mut world);
    let (before, first) = (world.hash(), future(&mut world));
    assert_ne!(first.1, snapshot.checksum());
    for _ in 0..2 {
        world.insert_resource(Substeps(3));
        world.spawn(Bounds::floor(2.0));
        world.run(3);
        snapshot.restore(&mut world);
        assert_eq!((world.hash(), Snapshot::take(&mut world).checksum()), (before, snapshot.checksum()));
        assert_eq!(future(&mut world), first);
    }
}

#[test]
fn edits_that_no_step_has_seen_yet_are_part_of_a_snapshot() {
    let mut world = busy();
    let balls: Vec<Entity> = world.query_filtered::<Entity, With<Particle>>().iter(&world).take(3).collect();
    world.despawn(balls[0]);
    world.entity_mut(balls[1]).insert(Disabled);
    world.entity_mut(balls[2]).insert(Velocity(Vec3::Y));
    world.ball(Vec3::Y * 8.0, Vec3::ZERO, ());
    let snapshot = Snapshot::take(&mut world);
    let first = future(&mut world);
    snapshot.restore(&mut world);
    assert_eq!(future(&mut world), first);
}

#[test]
fn survivors_keep_their_ids_and_the_revived_get_their_components_back() {
    let mut world = weightless();
    Snapshot::register::<Score>(&mut world);
    let (survivor, victim) =
        (world.ball(Vec3::X * 9.0, Vec3::ZERO, Score(1)), world.ball(Vec3::Y * 9.0, Vec3::ZERO, (Score(2), Pinned)));
    world.spawn(Emitter::burst(1).with_lifetime(0.1).with(Spark).despawn_when_done());
    world.run(1);
    let snapshot = Snapshot::take(&mut world);
    world.despawn(victim);
    world.entity_mut(survivor).insert((Score(5), Mass(3.0)));
    let newcomer = world.ball(Vec3::Z, Vec3::ZERO, ());
    world.run(20);

    let renamed = snapshot.restore(&mut world);
    assert_eq!((renamed.len(), world.get_entity(newcomer).is_ok()), (2, false));
    assert_eq!((world.get::<Score>(survivor), world.get::<Mass>(survivor)), (Some(&Score(1)), None));
    assert_eq!(
        (world.get::<Score>(renamed[&victim]), world.get::<Pinned>(renamed[&victim])),
        (Some(&Score(2)), Some(&Pinned))
    );
    assert_eq!(world.query::<(&Spark, &Lifetime)>().iter(&world).count(), 1);
}

#[test]
fn an_entity_that_gained_a_role_since_loses_only_that() {
    let mut world = world();
    let player = world.spawn(Score(9)).id();
    let snapshot = Snapshot::take(&mut world);
    world.entity_mut(player).insert(Emitter::burst(3));
    snapshot.restore(&mut world);
    assert_eq!((world.get::<Score>(player), world.entity(player).contains::<Emitter>()), (Some(&Score(9)), false));
}

#[test]
fn a_library_that_respawns_everything_from_components_gets_the_same_bits() {
    let mut world = played(&Scene::new(Kind::Pile, 500, 1), 70).world;
    let mut query = world.query::<(Entity, &Serial, &Position, &Velocity, &Radius, &Friction)>();
    let saved: Vec<_> =
        query.iter(&world).map(|(entity, &s, &p, &v, &r, &f)| (entity, (Particle, s, p, v, r, f))).collect();
    let state = world.resource::<SimulationState>().clone();
    let first = future(&mut world);
    saved.iter().for_each(|&(entity, _)| _ = world.despawn(entity));
    saved.iter().rev().for_each(|&(_, bundle)| _ = world.spawn(bundle));
    world.insert_resource(state);
    assert_eq!(future(&mut world), first);
}

#[test]
fn bytes_replay_exactly_in_a_new_world() {
    let mut world = busy();
    let bytes = Snapshot::take(&mut world).to_bytes();
    let mut other = World::new();
    other.spawn_batch(vec![Score(0); 77]);
    Snapshot::from_bytes(&bytes).unwrap().restore(&mut other);
    assert_eq!(future(&mut other), future(&mut world));
}

#[test]
fn bytes_replay_exactly_from_every_moment_of_a_game_with_a_little_of_everything() {
    for moment in 0..jostle_scenes::SAVED_MOMENTS {
        let mut world = jostle_scenes::saved_game(moment);
        for step in 0..45 {
            // What has been loaded is saved again, before any step has looked at it.
            let mut other = World::new();
            for _ in 0..1 + step % 2 {
                let source = if other.contains_resource::<StepStats>() { &mut other } else { &mut world };
                let bytes = Snapshot::take(source).to_bytes();
                other = World::new();
                Snapshot::from_bytes(&bytes).unwrap().restore(&mut other);
            }
            let [first, again] = [&mut world, &mut other].map(|world| {
                world.resource_mut::<Messages<ContactStarted>>().clear();
                world.run(3);
                let StepStats { sleeping, sleeping_bodies, pairs, listings, swept, .. } = world.stats();
                let stats = [sleeping, sleeping_bodies, pairs, listings, swept];
                (Snapshot::take(world).checksum(), stats, world.resource::<Messages<ContactStarted>>().len())
            });
            assert_eq!(first, again, "moment {moment}, step {step}");
        }
    }
}

#[test]
fn bytes_from_another_release_restore_the_same_entities_and_settle_again() {
    let mut world = asleep(&Scene::new(Kind::Pile, 500, 1)).world;
    let mut bytes = Snapshot::take(&mut world).to_bytes();
    let release = concat!(env!("CARGO_PKG_VERSION"), "/").as_bytes();
    let at = bytes.windows(release.len()).position(|window| window == release).unwrap();
    bytes[at] = b'x';
    let sum = crc32fast::hash(&bytes[12..]);
    bytes[8..12].copy_from_slice(&sum.to_le_bytes());

    let mut later = World::new();
    Snapshot::from_bytes(&bytes).unwrap().restore(&mut later);
    assert_eq!(later.states(), world.states());
    later.run(1);
    assert_eq!((later.stats().particles, later.stats().sleeping), (500, 0));
    later.run_until_asleep(600);
    let moved: f32 = later.states().iter().zip(world.states()).map(|(now, then)| now.0.distance(then.0)).sum();
    assert!(moved / 500.0 < 0.025, "{moved}");
    let newcomer = later.spawn(Particle).id();
    assert_eq!(later.get::<Serial>(newcomer).unwrap().get(), 502);
}

#[test]
fn damaged_bytes_are_an_error() {
    let bytes = Snapshot::take(&mut sample_world()).to_bytes();
    for at in (0..bytes.len()).step_by(7) {
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert!(Snapshot::from_bytes(&changed).is_err() && Snapshot::from_bytes(&bytes[..at]).is_err(), "byte {at}");
    }
    assert_eq!(Snapshot::from_bytes(b"hello").unwrap_err(), SnapshotError::Foreign);
    assert!(Snapshot::from_bytes(b"JOSTLE\x09\0sums").unwrap_err().to_string().contains("version 9"));
}

/// A little of everything that version 1 of the format holds.
fn sample_world() -> World {
    let mut world = World::new();
    world.insert_resource(Substeps(5));
    world.insert_resource(Gravity(Vec3::NEG_Y * 3.0));
    world.spawn((Bounds::floor(-1.0), Friction(0.25), Touching::default()));
    world.spawn((Force::vortex(Vec3::Y, 2.0, 0.5).in_sphere(3.0), Position(Vec3::X * 50.0), Rotation::radians(1.0)));
    world.spawn((sparks().with_seed(1), Position(Vec3::Y * 5.0)));
    world.ball(Vec3::X * 7.0, Vec3::ZERO, (Pinned, Mass(2.0), Damping(0.5), GravityScale(0.5), Layers::new(4, 5)));
    world.ball(Vec3::X * 9.0, Vec3::Z, (Disabled, Acceleration(Vec3::Z), Lifetime(4.0)));
    let (corners, faces) = crate::shapes::octahedron();
    let parts = [Collider::solid_mesh(corners, faces).unwrap(), Collider::cone(1.0, 2.0)];
    let collider = Collider::compound(parts.map(|part| (Vec3::Z, Quat::IDENTITY, part))).unwrap();
    world.spawn((
        collider,
        Position(Vec3::X * -40.0),
        ColliderScale(Vec3::splat(2.0)),
        SurfaceVelocity(Vec3::X),
        Drain,
    ));
    let body = (RigidBody, Collider::capsule(0.5, 1.0), CenterOfMass(Vec3::Y * -0.2), Inertia(Vec3::splat(90.0)));
    world.spawn((body, Position(Vec3::Z * 20.0), AngularDamping(2.0), LockedAxes::ROTATION));
    world.spawn((Character { walk: Vec3::X, ..Character::default() }, Position(Vec3::Z * 30.0)));
    let sheet = SoftBody::cloth(Vec3::Z * 40.0, [Vec3::X, Vec3::Y], [2, 2]).pinned_where(|at| at.y == 1.0);
    let corner = sheet.with(Layers::NONE).spawn_in(&mut world).unwrap().particles[0];
    world.spawn((Spring::new(Vec3::Z * 41.0, corner, 0.9, 7.0).slack().breaking_at(99.0), Tension::default()));
    world.spawn((Sway { velocity: Vec3::X, ..Sway::Z.with_delay(0.5) }, Position(Vec3::Z * 50.0)));
    let joint = world.spawn(bevy_transform::components::Transform::IDENTITY).id();
    let end = (bevy_transform::components::Transform::from_translation(Vec3::X), ChildOf(joint));
    world.spawn((end, Jiggle { bones: 1 }, Reach::new(1, Vec3::Y)));
    world.run(6);
    world
}

#[test]
fn the_stored_snapshot_of_version_1_opens_whole_and_runs_on() {
    assert_is_the_sample_world(include_bytes!("../samples/snapshot_v1.bin"));
}

#[test]
fn the_stored_snapshot_of_version_2_opens_whole_and_runs_on() {
    assert_is_the_sample_world(include_bytes!("../samples/snapshot_v2.bin"));
}

fn assert_is_the_sample_world(bytes: &[u8]) {
    let mut world = World::new();
    Snapshot::from_bytes(bytes).unwrap().restore(&mut world);
    assert_eq!(
        (*world.resource::<Substeps>(), *world.resource::<Gravity>()),
        (Substeps(5), Gravity(Vec3::NEG_Y * 3.0))
    );
    let mut bounds = world.query_filtered::<(&Bounds, &Friction), With<Touching>>();
    assert_eq!(bounds.single(&world).unwrap(), (&Bounds::floor(-1.0), &Friction(0.25)));
    let force = world.query::<(&Force, &Position, &Rotation)>().single(&world).unwrap();
    assert_eq!(
        force,
        (&Force::vortex(Vec3::Y, 2.0, 0.5).in_sphere(3.0), &Position(Vec3::X * 50.0), &Rotation::radians(1.0))
    );
    let pinned =
        world.query_filtered::<(&Mass, &Damping, &GravityScale, &Layers), With<Pinned>>().single(&world).unwrap();
    assert_eq!(pinned, (&Mass(2.0), &Damping(0.5), &GravityScale(0.5), &Layers::new(4, 5)));
    let disabled =
        world.query_filtered::<(&Velocity, &Acceleration, &Lifetime), With<Disabled>>().single(&world).unwrap();
    assert_eq!(disabled, (&Velocity(Vec3::Z), &Acceleration(Vec3::Z), &Lifetime(4.0)));
    let mut drains = world.query_filtered::<(&Collider, &ColliderScale, &SurfaceVelocity), With<Drain>>();
    let (collider, scale, belt) = drains.single(&world).unwrap();
    assert!(
        matches!(collider.shape(), ColliderShape::Compound(parts) if *parts[1].2 == *Collider::cone(1.0, 2.0).shape())
    );
    assert_eq!((scale.0, belt.0), (Vec3::splat(2.0), Vec3::X));
    let mut bodies = world.query_filtered::<(&CenterOfMass, &Inertia, &AngularDamping, &LockedAxes), With<RigidBody>>();
    let body =
        (&CenterOfMass(Vec3::Y * -0.2), &Inertia(Vec3::splat(90.0)), &AngularDamping(2.0), &LockedAxes::ROTATION);
    assert_eq!(bodies.single(&world).unwrap(), body);
    assert_eq!(world.query::<&Character>().single(&world).unwrap().walk, Vec3::X);
    let (spring, tension) = world.query::<(&Spring, &Tension)>().single(&world).unwrap();
    assert!(
        (spring.length, spring.stiffness, spring.strength, spring.slack) == (0.9, 7.0, 99.0, true) && tension.0 > 0.5
    );
    assert_eq!(world.query::<&Membrane>().single(&world).unwrap().triangles.len(), 2);
    let (sway, chain) = world.query_filtered::<(&Sway, &SwayChain), Without<Jiggle>>().single(&world).unwrap();
    assert!(sway.delay == 0.5 && chain.offsets().last().unwrap().x > 0.01);
    assert_eq!(
        world.query::<(&Jiggle, &Reach)>().single(&world).unwrap(),
        (&Jiggle { bones: 1 }, &Reach::new(1, Vec3::Y))
    );
    world.query_filtered::<Entity, With<Jiggle>>().single(&world).map(|end| world.despawn(end)).unwrap();
    assert_eq!(world.states().len(), 9);

    world.run(6);
    assert_eq!(world.query::<(&EmittedBy, &Restitution, &ReportContacts)>().iter(&world).count(), 8);
    assert_eq!((world.stats().particles, world.stats().springs, world.stats().left_out), (13, 6, 0));
}
