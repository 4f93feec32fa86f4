//! Who collides with whom, and what that saves.

use crate::rig::*;

#[test]
fn two_things_collide_only_if_each_accepts_the_other() {
    for (a, b, collide) in
        [((1, 2), (2, 1), true), ((1, 2), (2, 2), false), ((1, 1), (2, 3), false), ((0, 0), (1, 1), false)]
    {
        for speed in [2.0, 900.0] {
            let mut world = weightless();
            world.ball(Vec3::NEG_X, Vec3::X * speed, Layers::new(a.0, a.1));
            let struck = world.ball(Vec3::ZERO, Vec3::ZERO, Layers::new(b.0, b.1));
            world.run(60);
            assert_eq!(world.velocity(struck).x > 0.4 * speed, collide, "{a:?} and {b:?}");
        }
    }
}

#[test]
fn bounds_hold_only_the_layers_that_they_match() {
    let mut world = world();
    world.spawn((Bounds::floor(0.0), Layers::new(1, 2)));
    world.spawn(Bounds::floor(-1.0));
    let balls = [Layers::new(2, 3), Layers::default(), Layers::NONE]
        .map(|layers| world.ball(Vec3::new(layers.memberships as f32, 1.0, 0.0), Vec3::ZERO, layers));
    world.run(60);
    let heights = balls.map(|ball| world.position(ball).y);
    assert!(Vec3::from(heights).abs_diff_eq(Vec3::new(0.1, -0.9, -3.915), 2e-3), "{heights:?}");
}

#[test]
fn sparks_that_ignore_each_other_are_not_searched_and_still_hit_a_player() {
    let mut world = weightless();
    let mut random = Random::new(1);
    let sparks: Vec<_> = (0..4000)
        .map(|_| world.ball(in_cube(&mut random) * 0.05, Vec3::X, (Radius(0.02), Layers::new(2, 1))))
        .collect();
    world.run(1);
    assert_eq!((world.stats().tested, world.stats().pairs), (0, 0));
    world.ball(Vec3::X * 3.0, Vec3::ZERO, (Radius(2.0), Pinned));
    world.run(1);
    assert!(world.stats().tested < 100);
    world.run(90);
    assert!(sparks.iter().all(|&spark| world.position(spark).x < 1.0));
}

#[test]
fn loners_give_the_same_bits_with_and_without_a_system_among_the_substeps() {
    for windy in [false, true] {
        let hash = |watched: bool| {
            let mut world = world();
            if watched {
                world.resource_mut::<Schedules>().add_systems(SubstepSchedule, (|| {}).before(SubstepSystems::Walls));
            }
            world.spawn(Bounds::new(Vec3::splat(-1.0), Vec3::ONE));
            world.spawn_batch(windy.then_some(Force::turbulence(9.0, 1.0).in_sphere(1.0)));
            let mut random = Random::new(1);
            for nth in 0..300 {
                let traits = (Layers::new(2, 1), Restitution(0.1 * (nth % 10) as f32), Damping((nth / 150) as f32));
                world.ball(in_cube(&mut random), in_cube(&mut random) * (nth as f32).powi(2) * 0.01, traits);
            }
            world.run(120);
            world.hash()
        };
        assert_eq!(hash(false), hash(true));
    }
}
