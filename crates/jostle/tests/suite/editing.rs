//! Whatever a game changes between steps, the next step honours.

use crate::rig::*;

#[derive(Component, Debug, PartialEq)]
struct Hidden;

#[derive(Component, Clone, Debug, PartialEq)]
struct Score(u32);

#[test]
fn a_support_that_goes_leaves_no_ghost_and_one_that_returns_holds() {
    type Edit = fn(&mut EntityWorldMut);
    let ways: [(Edit, Edit); 4] = [
        (|entity| _ = entity.insert(Disabled), |entity| _ = entity.remove::<Disabled>()),
        (|entity| _ = entity.insert(Hidden), |entity| _ = entity.remove::<Hidden>()),
        (|entity| _ = entity.remove::<Particle>(), |entity| _ = entity.insert(Particle)),
        (|entity| _ = entity.remove::<Radius>(), |entity| _ = entity.insert(Radius(0.1))),
    ];
    for (leave, come_back) in ways {
        let mut world = World::new();
        world.register_disabling_component::<Hidden>();
        let support = world.ball(Vec3::ZERO, Vec3::ZERO, Pinned);
        let ball = world.ball(Vec3::Y * 0.2, Vec3::ZERO, ());
        world.run(30);
        leave(&mut world.entity_mut(support));
        world.run(6);
        assert_relative_eq!(world.velocity(ball).y, -0.981, max_relative = 1e-3);

        come_back(&mut world.entity_mut(support));
        world.entity_mut(ball).insert(Position(Vec3::Y * 0.3));
        world.run(30);
        assert_abs_diff_eq!(world.position(ball).y, 0.2, epsilon = 1e-3);
    }
}

#[test]
fn a_pile_closes_up_when_particles_are_taken_from_under_it() {
    let Jostle { mut world, balls, .. } = resting_pile();
    let height = |world: &World| balls.iter().skip(150).map(|&ball| world.position(ball).y).sum::<f32>() / 150.0;
    let before = height(&world);
    for (nth, &ball) in balls.iter().take(150).enumerate() {
        match nth % 3 {
            0 => _ = world.despawn(ball),
            1 => _ = world.entity_mut(ball).insert(Disabled),
            _ => _ = world.entity_mut(ball).remove::<Particle>(),
        }
    }
    let frozen = world.position(balls[1]);
    world.run(240);
    assert_eq!((world.stats().particles, world.position(balls[1])), (150, frozen));
    assert!(height(&world) < 0.45 * before);
}

#[test]
fn inserting_and_removing_a_setting_takes_effect_in_the_next_step() {
    fn check<C: Component>(setting: C, gain: f32) {
        let mut world = world();
        let ball = world.ball(Vec3::ZERO, Vec3::ZERO, ());
        let gain_in_a_step = |world: &mut World| {
            world.get_mut::<Velocity>(ball).unwrap().0 = Vec3::ZERO;
            world.run(1);
            world.velocity(ball).y / DT
        };
        gain_in_a_step(&mut world);
        world.entity_mut(ball).insert(setting);
        assert_abs_diff_eq!(gain_in_a_step(&mut world), gain, epsilon = 1e-3);
        world.entity_mut(ball).remove::<C>();
        world.run(1);
        assert!(world.velocity(ball).y < (gain - 9.8) * DT);
    }
    check(Pinned, 0.0);
    check(GravityScale(-1.0), 9.81);
    check(Damping(1e9), 0.0);
}

#[test]
fn a_new_gravity_reaches_particles_that_are_already_there() {
    let mut world = weightless();
    let ball = world.ball(Vec3::ZERO, Vec3::ZERO, ());
    world.run(5);
    world.insert_resource(Gravity(Vec3::X * 6.0));
    world.run(10);
    assert!(world.velocity(ball).abs_diff_eq(Vec3::X, 1e-5));
}

#[test]
fn a_point_that_grows_starts_to_collide_and_one_that_shrinks_stops() {
    let mut world = world();
    world.spawn(Bounds::floor(0.0));
    let (low, high) = (world.ball(Vec3::ZERO, Vec3::ZERO, Radius(0.0)), world.ball(Vec3::Y, Vec3::ZERO, ()));
    world.run(2);
    world.entity_mut(low).insert(Radius(0.2));
    world.run(60);
    assert_abs_diff_eq!(world.position(high).y, 0.5, epsilon = 1e-3);
    world.entity_mut(low).insert(Radius(0.0));
    world.run(60);
    assert_abs_diff_eq!(world.position(high).y, 0.1, epsilon = 1e-5);
}

#[test]
fn a_pile_stays_in_place_when_the_step_length_varies() {
    let mut world = resting_pile().world;
    let mut random = Random::new(1);
    let before = world.states();
    (0..120).for_each(|_| jostle::step(&mut world, DT * (1.0 + 0.5 * random.signed())));
    let moved: f32 = world.states().iter().zip(&before).map(|(now, then)| now.0.distance(then.0)).sum();
    assert!(moved / 300.0 < 0.01, "{moved}");
}

#[test]
fn a_games_own_components_ride_along_and_its_bare_world_does_not_leak() {
    let mut world = world();
    world.spawn((Emitter::every_frames(20).with_lifetime(0.5).with(Score(7)), Position(Vec3::Y)));
    let counts: Vec<usize> = (0..41)
        .map(|_| {
            world.run(1);
            world.query::<&Score>().iter(&world).filter(|&score| *score == Score(7)).count()
        })
        .collect();
    assert_eq!([0, 19, 20, 29, 30, 39, 40].map(|step| counts[step]), [1, 1, 2, 2, 1, 1, 2]);
    assert_eq!(world.removed::<Score>().count(), 0);
}
