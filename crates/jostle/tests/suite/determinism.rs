//! The same world gives the same bits.

use crate::rig::*;

#[derive(Component, Clone)]
struct Marker;

/// Several tiles of a collapsing pile, with boulders, a bullet, points, births, deaths, spin and colliders.
/// `meddle` sees each ball.
fn busy_hash(threads: usize, mut meddle: impl FnMut(&mut World, usize, Entity)) -> u64 {
    let scene = Scene::new(Kind::Mixed, 5000, 1);
    let mut world = world();
    world.insert_resource(Threads(threads));
    world.spawn((Bounds::new(scene.min.into(), scene.max.into()), Restitution(0.3)));
    for (nth, ball) in scene.balls.iter().enumerate() {
        let life = Lifetime(if nth % 7 == 0 { nth as f32 * 2e-4 } else { 9.0 });
        let ball = world.ball(ball.position.into(), Vec3::ZERO, (Radius(ball.radius), life, Damping(0.1)));
        meddle(&mut world, nth, ball);
    }
    world.ball(Vec3::Y * 20.0, Vec3::new(30.0, -900.0, 10.0), ());
    for radius in [0.0, 0.2] {
        let emitter = Emitter::every_frames(2).with_radius(radius).with_spread(Vec3::splat(5.0));
        world.spawn((emitter, Position(Vec3::Y * 13.0)));
    }
    crate::colliders::furnish(&mut world);
    world.run(70);
    world.hash()
}

/// It changes with any change to the physics, and must not change with anything else.
const BUSY_HASH: u64 = 0xFD46_B99C_CC92_3025;

#[test]
fn the_number_of_threads_changes_no_bit() {
    for threads in [1, 2, 5] {
        assert_eq!(busy_hash(threads, |_, _, _| {}), BUSY_HASH, "{threads} threads");
    }
}

#[test]
fn entity_ids_change_no_bit() {
    let mut others = Vec::new();
    let hash = busy_hash(2, |world, nth, _| {
        others.push(if nth % 2 == 0 { world.spawn(Marker).id() } else { world.spawn(Particle).id() });
        if nth % 250 == 249 {
            others.drain(..).for_each(|other| assert!(world.despawn(other)));
        }
    });
    assert_eq!(hash, BUSY_HASH);
}

#[test]
fn marker_components_change_no_bit() {
    let hash = busy_hash(2, |world, nth, ball| {
        if nth % 3 == 0 {
            world.entity_mut(ball).insert(Marker);
        }
    });
    assert_eq!(hash, BUSY_HASH);
}

#[test]
fn steps_of_zero_and_writing_back_change_no_bit() {
    let scene = Scene::new(Kind::Pile, 400, 1);
    let (mut plain, mut paused) = (played(&scene, 50).world, played(&scene, 50).world);
    for _ in 0..50 {
        let before = paused.hash();
        (0..20).for_each(|_| jostle::step(&mut paused, 0.0));
        assert_eq!(paused.hash(), before);
        for (mut position, mut velocity) in paused.query::<(&mut Position, &mut Velocity)>().iter_mut(&mut paused) {
            position.set_changed();
            velocity.set_changed();
        }
        plain.run(1);
        paused.run(1);
    }
    assert_eq!(paused.hash(), plain.hash());
}
