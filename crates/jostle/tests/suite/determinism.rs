//! The same world gives the same bits.

use crate::rig::*;
use jostle_scenes::{BUSY_HASH, busy_hash};

#[derive(Component, Clone)]
struct Marker;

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
