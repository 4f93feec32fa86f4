//! When, where and how fast particles are born.

use crate::rig::*;

fn count(world: &mut World) -> usize {
    world.query::<&Particle>().iter(world).count()
}

#[test]
fn the_count_is_rate_times_time_at_any_step() {
    for (rate, steps_a_second) in
        [0.0, 0.3, 60.0, 10_000.0].into_iter().flat_map(|rate| [7, 60, 250].map(|steps| (rate, steps)))
    {
        let mut world = weightless();
        world.spawn(Emitter::per_second(rate).with_radius(0.0));
        (0..4 * steps_a_second).for_each(|_| jostle::step(&mut world, 1.0 / steps_a_second as f32));
        assert_abs_diff_eq!(count(&mut world) as f32, 4.0 * rate, epsilon = 1.0);
    }
}

#[test]
fn bursts_fire_once_can_restart_and_can_take_their_emitter_with_them() {
    let mut world = weightless();
    let (staying, going) =
        (world.spawn(Emitter::burst(30)).id(), world.spawn(Emitter::burst(12).despawn_when_done()).id());
    world.run(1);
    assert_eq!((count(&mut world), world.get_entity(going).is_ok()), (42, false));
    world.run(5);
    world.get_mut::<Emitter>(staying).unwrap().restart();
    world.run(5);
    assert_eq!(count(&mut world), 72);
}

#[test]
fn a_moving_emitter_leaves_an_even_trail_and_none_along_a_jump() {
    type Move = fn(&mut World, Entity);
    let by_hand: Move = |world, emitter| world.get_mut::<Position>(emitter).unwrap().x += 1.0;
    let by_velocity: Move = |world, emitter| _ = world.entity_mut(emitter).insert(Velocity(Vec3::X * 60.0));
    let as_particle: Move =
        |world, emitter| _ = world.entity_mut(emitter).insert((Particle, Layers::NONE, Velocity(Vec3::X * 60.0)));
    for drive in [by_hand, by_velocity, as_particle] {
        let mut world = weightless();
        let emitter = world.spawn(Emitter::per_second(600.0).with_radius(0.01)).id();
        for step in 0..40 {
            if step == 20 {
                world.get_mut::<Position>(emitter).unwrap().x += 500.0;
            }
            drive(&mut world, emitter);
            world.run(1);
        }
        let mut born = world.query_filtered::<&Position, With<EmittedBy>>();
        let mut places: Vec<f32> = born.iter(&world).map(|position| position.x).collect();
        places.sort_by(f32::total_cmp);
        assert!(!places.iter().any(|x| (21.0..518.0).contains(x)));
        for stretch in [3.0..18.0, 523.0..538.0] {
            let trail: Vec<f32> = places.iter().copied().filter(|x| stretch.contains(x)).collect();
            assert!(
                trail.len() >= 149 && trail.windows(2).all(|pair| (pair[1] - pair[0] - 0.1).abs() < 1e-3),
                "{trail:?}"
            );
        }
    }
}

#[test]
fn births_within_a_step_lie_on_one_parabola() {
    let mut world = world();
    world.spawn(Emitter::per_second(900.0).with_radius(0.0).with_velocity(Vec3::X * 10.0));
    world.run(30);
    let states = world.states();
    assert!(states.windows(2).all(|pair| (pair[0].0.x - pair[1].0.x - 10.0 / 900.0).abs() < 1e-4));
    assert!(states.iter().all(|(at, _)| (at.y + 0.5 * 9.81 * (at.x / 10.0).powi(2)).abs() < 6e-3));
}

/// Each birth's place and velocity, after a step too short to move it.
fn births(emitter: Emitter, rotation: Quat) -> Vec<(Vec3, Vec3)> {
    let mut world = weightless();
    world.spawn((emitter.with_radius(0.0), Rotation(rotation)));
    jostle::step(&mut world, 1e-8);
    world.states()
}

#[test]
fn each_shape_is_filled_evenly_and_sends_particles_its_own_way() {
    let shaped = |shape| births(Emitter::burst(8000).with_shape(shape).with_speed_range(2.0..4.0), Quat::IDENTITY);
    let share = |births: &[(Vec3, Vec3)], test: &dyn Fn(Vec3, Vec3) -> bool| {
        births.iter().filter(|&&(at, v)| test(at, v)).count() as f32 / 8000.0
    };
    let check = |shape, all: &dyn Fn(Vec3, Vec3) -> bool, some: &dyn Fn(Vec3, Vec3) -> bool, expected: f32| {
        let births = shaped(shape);
        assert_eq!(share(&births, &|at, v| all(at, v) && (1.999..4.001).contains(&v.length())), 1.0, "{shape:?}");
        assert_abs_diff_eq!(share(&births, some), expected, epsilon = 0.02);
    };
    let up = |v: Vec3| v.normalize().abs_diff_eq(Vec3::Y, 1e-6);
    check(EmitterShape::Point, &|at, _| at.length() < 1e-6, &|_, v| v.normalize().z > 0.5, 0.25);
    check(
        EmitterShape::Sphere(2.0),
        &|at, v| at.length() < 2.001 && at.angle_between(v) < 1e-2,
        &|at, _| at.length() < 1.0,
        0.125,
    );
    check(
        EmitterShape::Cuboid(Vec3::new(2.0, 4.0, 6.0)),
        &|at, v| at.abs().cmple(Vec3::new(1.0, 2.0, 3.0)).all() && up(v),
        &|at, _| at.z > 1.5,
        0.25,
    );
    check(
        EmitterShape::Disc(2.0),
        &|at, v| at.length() < 2.001 && at.y < 1e-6 && up(v),
        &|at, _| at.length() < 1.0,
        0.25,
    );
    let cone = EmitterShape::Cone { angle: 0.5, radius: 0.0 };
    check(cone, &|_, v| v.angle_between(Vec3::Y) < 0.501, &|_, v| v.angle_between(Vec3::Y) < 0.25, 0.254);
}

#[test]
fn a_rotation_turns_the_shape_and_the_velocity() {
    let emitter = Emitter::burst(50).with_shape(EmitterShape::Disc(1.0)).with_speed(2.0).with_velocity(Vec3::Y);
    let births = births(emitter, Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2));
    assert!(births.iter().all(|(at, v)| at.x.abs() < 1e-5 && v.abs_diff_eq(Vec3::X * 3.0, 1e-5)));
}

#[test]
fn seeds_repeat_and_unseeded_emitters_differ() {
    let spray = || Emitter::burst(5).with_spread(Vec3::ONE);
    assert_eq!(births(spray().with_seed(3), Quat::IDENTITY), births(spray().with_seed(3), Quat::IDENTITY));
    assert_ne!(births(spray().with_seed(3), Quat::IDENTITY), births(spray().with_seed(4), Quat::IDENTITY));
    let mut world = weightless();
    world.spawn_batch([spray().with_radius(0.0), spray().with_radius(0.0)]);
    world.run(1);
    assert_ne!(world.states()[..5], world.states()[5..]);
}

#[test]
fn ranges_inheritance_a_cap_and_bundles_all_apply() {
    let mut world = weightless();
    let emitter = Emitter::per_second(600.0).with_radius_range(0.01..0.02).with_lifetime_range(1.0..2.0);
    let emitter =
        emitter.with_inherited_velocity(0.5).with_max_alive(25).with((Layers::NONE, Position(Vec3::Y * 99.0)));
    world.spawn((emitter, Velocity(Vec3::X * 4.0)));
    for _ in 0..200 {
        world.run(1);
        assert!(count(&mut world) <= 25);
    }
    assert_eq!(count(&mut world), 25);
    for (position, velocity, radius, lifetime, _) in
        world.query::<(&Position, &Velocity, &Radius, &Lifetime, &Layers)>().iter(&world)
    {
        assert!(
            position.y == 0.0 && velocity.0 == Vec3::X * 2.0 && (0.01..0.02).contains(&radius.0) && lifetime.0 < 2.0
        );
    }
}

#[test]
fn crowded_births_do_not_explode() {
    let mut world = weightless();
    world.spawn(Emitter::per_second(3000.0).with_speed(0.5).with(Restitution(0.9)));
    world.run(60);
    assert!(world.top_speed() < 1.5, "{}", world.top_speed());
}

#[test]
fn a_bad_emitter_emits_nothing_and_is_named_once() {
    let cases = [
        (Emitter::per_second(1e12), "timing"),
        (Emitter::per_second(f32::NAN), "timing"),
        (Emitter::burst(u32::MAX), "timing"),
        (Emitter::burst(1).with_radius(-1.0), "radius"),
        (Emitter::burst(1).with_speed_range(std::ops::Range { start: 2.0, end: 1.0 }), "speed"),
    ];
    for (emitter, field) in cases {
        let mut world = world();
        world.spawn(emitter);
        let warnings = warnings(|| world.run(3));
        assert!(matches!(&warnings[..], [only] if only.contains(field)), "{warnings:?}");
        assert_eq!((count(&mut world), world.stats().left_out), (0, 1));
    }
}

#[test]
fn weightless_and_pinned_particles_get_no_speed_from_their_birth() {
    let mut world = world();
    world.spawn(Emitter::per_second(100.0).with_radius(0.0).with(GravityScale(0.0)));
    world.spawn(Emitter::per_second(100.0).with(Pinned));
    world.run(10);
    assert_eq!(world.top_speed(), 0.0);
}

#[test]
fn an_emitter_emits_for_all_of_its_lifetime() {
    let mut world = world();
    world.spawn((Emitter::per_second(600.0), Lifetime(0.1)));
    world.run(20);
    assert_eq!(count(&mut world), 60);
}
