//! A scene with a little of everything, whose bits are pinned.

use crate::{DT, Kind, Scene};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;

/// What [`busy_hash`] gives. It changes with any change to the physics, and must not change with anything else.
pub const BUSY_HASH: u64 = 0xE903_72C4_C894_C5A6;

/// Runs several tiles of a collapsing pile, with boulders, a bullet, points, births, deaths, spin, colliders and a
/// cloth that tears. `meddle` sees each ball.
pub fn busy_hash(threads: usize, mut meddle: impl FnMut(&mut World, usize, Entity)) -> u64 {
    let (scene, mut world) = (Scene::new(Kind::Mixed, 5000, 1), World::new());
    jostle::init(&mut world);
    world.insert_resource(Threads(threads));
    world.spawn((Bounds::new(scene.min.into(), scene.max.into()), Restitution(0.3)));
    for (nth, ball) in scene.balls.iter().enumerate() {
        let life = Lifetime(if nth % 7 == 0 { nth as f32 * 2e-4 } else { 9.0 });
        let ball =
            world.spawn((Particle, Position(ball.position.into()), Radius(ball.radius), life, Damping(0.1))).id();
        meddle(&mut world, nth, ball);
    }
    world.spawn((Particle, Position(Vec3::Y * 20.0), Velocity(Vec3::new(30.0, -900.0, 10.0))));
    for radius in [0.0, 0.2] {
        let emitter = Emitter::every_frames(2).with_radius(radius).with_spread(Vec3::splat(5.0));
        world.spawn((emitter, Position(Vec3::Y * 13.0)));
    }
    furnish(&mut world);
    let cloth = SoftBody::cloth(Vec3::new(1.0, 12.5, 1.0), [Vec3::X * 2.0, Vec3::Z * 2.0], [12; 2]).breaking_at(9e3);
    cloth.pinned_where(|at| at.x == 1.0).spawn_in(&mut world).expect("it is sound");
    (0..70).for_each(|_| jostle::step(&mut world, DT));
    hash(&mut world)
}

/// FNV-1a over the bits of every particle's position and velocity, in the order of the serials.
pub fn hash(world: &mut World) -> u64 {
    let mut query = world.query_filtered::<(&Serial, &Position, &Velocity), With<Particle>>();
    let numbers = query.iter(world).sort::<&Serial>().flat_map(|(_, p, v)| [p.0, v.0]).flat_map(|it| it.to_array());
    numbers.fold(0xCBF2_9CE4_8422_2325, |hash, x| (hash ^ u64::from(x.to_bits())).wrapping_mul(0x100_0000_01B3))
}

/// Adds colliders of several kinds around the origin, and an emitter of spinning particles.
pub fn furnish(world: &mut World) {
    let hills: Vec<Vec<f32>> = (0..9).map(|z| (0..9).map(|x| ((x * 7 + z * 3) % 5) as f32 * 0.05).collect()).collect();
    world.spawn((
        Collider::heightfield(&hills, 3.0, 3.0).expect("it is sound"),
        RollingResistance(0.1),
        ReportContacts,
    ));
    world.spawn((Collider::cuboid(2.0, 0.5, 0.1), Position(Vec3::Y * 0.6), AngularVelocity(Vec3::Y * 2.0)));
    world.spawn((Collider::cylinder(0.5, 0.2), Position(Vec3::new(1.0, 1.5, 0.0)), SurfaceVelocity(Vec3::Z)));
    world.spawn((Collider::cone(0.3, 0.5), Position(Vec3::ONE), ColliderScale(Vec3::new(1.0, 1.0, 2.0))));
    world.spawn((Collider::sphere(0.4), Position(Vec3::new(-1.0, 0.5, 1.0)), Drain));
    let spinning = (AngularVelocity(Vec3::X * 5.0), RollingResistance(0.05));
    world.spawn((Emitter::per_second(90.0).with_speed(2.0).with_seed(4).with(spinning), Position(Vec3::Y * 2.0)));
}
