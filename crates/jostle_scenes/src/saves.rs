//! Small games to save, between which every part of the solver's state is in use, and a way to try any bytes out.

use crate::{DT, furnish};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;

/// How many worlds [`saved_game`] has.
pub const SAVED_MOMENTS: usize = 4;

/// A game at a `moment`: grains that rest awake on colliders, so that their list is kept; everything in motion, with a
/// cloth that tears; stacks and a rope that sleep; and the same as something strikes them.
pub fn saved_game(moment: usize) -> World {
    let mut world = World::new();
    jostle::init(&mut world);
    world.insert_resource(Threads(1));
    world.insert_resource(AllowSleep(moment > 0));
    world.spawn((Bounds::new(Vec3::new(-2.0, 0.0, -2.0), Vec3::new(2.0, 9.0, 2.0)), ReportContacts));
    world.spawn((Collider::heightfield(&[[0.05; 3]; 3], 1.0, 1.0).expect("it is sound"), Position(Vec3::NEG_Z)));
    world.spawn((Collider::cuboid(0.5, 0.2, 0.5), Position(Vec3::new(0.4, 0.0, -1.0)), ReportContacts));
    for nth in 0..24 {
        let at = Vec3::new((nth % 4) as f32 * 0.2, 0.2 + (nth / 8) as f32 * 0.2, (nth / 4 % 2) as f32 * 0.2 - 1.1);
        let mut grain = world.spawn((Particle, Position(at)));
        if nth % 3 == 0 {
            grain.insert((AngularVelocity::default(), RollingResistance(0.2), Touching::default()));
        }
    }
    let rope =
        SoftBody::rope(Vec3::new(-1.5, 1.0, 1.5), Vec3::new(-1.5, 0.4, 1.5), 0.6, 4).pinned_where(|at| at.y == 1.0);
    rope.spawn_in(&mut world).expect("it is sound");
    if moment > 0 {
        let body = |y: f32| (RigidBody, Collider::cuboid(0.4, 0.4, 0.4), Position(Vec3::new(1.5, y, 1.5)));
        let [_, upper] = [0.2, 0.6].map(|y| world.spawn((body(y), ReportContacts)).id());
        world.spawn(Spring::rope((upper, Vec3::Y * 0.2), Vec3::new(1.5, 2.0, 1.5), 1.5));
        world.spawn((Particle, Position(Vec3::new(1.5, 0.9, 1.5))));
        world.spawn((Character::default(), Position(Vec3::new(-1.5, 0.9, -1.5))));
    }
    if moment == 1 {
        furnish(&mut world);
        let cloth = SoftBody::cloth(Vec3::Y * 3.0, [Vec3::X, Vec3::Z], [4; 2]).breaking_at(2e3);
        cloth.pinned_where(|at| at.x == 0.0).spawn_in(&mut world).expect("it is sound");
        SoftBody::jelly(Vec3::new(0.0, 0.5, 1.5), Vec3::splat(0.4), [2; 3]).spawn_in(&mut world).expect("it is sound");
        world.spawn((Force::turbulence(2.0, 1.0), Sway::Y.avoiding_colliders(0.1)));
        world.spawn((Emitter::per_second(30.0).with_radius(0.0).with_lifetime(0.5), Position(Vec3::Y)));
    }
    (0..[150, 25, 240, 240][moment]).for_each(|_| jostle::step(&mut world, DT));
    if moment == 3 {
        world.spawn((Particle, Position(Vec3::new(1.5, 1.4, 1.5)), Velocity(Vec3::NEG_Y * 9.0)));
        world.spawn((Particle, Position(Vec3::new(-0.6, 0.2, -1.0)), Velocity(Vec3::X * 9.0)));
        (0..3).for_each(|_| jostle::step(&mut world, DT));
    }
    world
}

/// Mends the checksum of some bytes, or nothing would get past that. If they are then a snapshot, it is restored, played
/// with and saved again, and this returns true.
pub fn load_and_play(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    if let Some((header, body)) = bytes.split_first_chunk_mut::<12>() {
        header[8..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    let Ok(snapshot) = Snapshot::from_bytes(&bytes) else { return false };
    let mut world = World::new();
    world.insert_resource(Threads(1));
    snapshot.restore(&mut world);
    for round in 0..3 {
        (0..2).for_each(|_| jostle::step(&mut world, DT));
        // What is stale in the state often shows only when the thing that it names changes or goes.
        let mut all = world.query::<(Entity, &Serial)>();
        let some: Vec<_> = all.iter(&world).filter(|it| it.1.get() % 5 == round).map(|(entity, _)| entity).collect();
        for entity in some {
            match round {
                0 => _ = world.entity_mut(entity).insert(Mass(3.0)),
                _ => _ = world.try_despawn(entity),
            }
        }
    }
    jostle::step(&mut world, DT);
    Snapshot::take(&mut world).to_bytes();
    true
}
