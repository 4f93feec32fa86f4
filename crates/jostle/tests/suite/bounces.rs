//! Impacts, against the textbook.

use crate::flight::KINDS;
use crate::rig::*;
use proptest::prelude::*;

/// The heights that the underside of a ball reaches after it is dropped from 2 m.
fn apexes(radius: Radius, restitution: f32, rate: usize, seconds: usize) -> Vec<f32> {
    let mut world = world();
    world.spawn(Bounds::floor(0.0));
    let ball = world.ball(Vec3::Y * (2.0 + radius.0), Vec3::ZERO, (radius, Restitution(restitution)));
    let heights: Vec<f32> = (0..rate * seconds)
        .map(|_| {
            jostle::step(&mut world, 1.0 / rate as f32);
            world.position(ball).y - radius.0
        })
        .collect();
    assert!(heights.iter().all(|&height| height > -1e-6));
    heights.windows(3).filter(|three| three[1] > three[0] && three[1] >= three[2]).map(|three| three[1]).collect()
}

#[test]
fn an_elastic_ball_keeps_its_height_for_a_minute() {
    for (radius, rate) in KINDS.into_iter().flat_map(|radius| [30, 60, 240].map(|rate| (radius, rate))) {
        let apexes = apexes(radius, 1.0, rate, 60);
        assert!(apexes.len() >= 46);
        assert!(apexes.iter().all(|apex| (apex - 2.0).abs() < 0.004), "{radius:?} at {rate} Hz: {apexes:?}");
    }
}

#[test]
fn each_apex_is_the_restitution_squared_of_the_last() {
    for (radius, rate) in KINDS.into_iter().flat_map(|radius| [30, 60, 240].map(|rate| (radius, rate))) {
        let apexes = apexes(radius, 0.5, rate, 4);
        assert_relative_eq!(apexes[0], 0.5, max_relative = 0.02);
        assert_relative_eq!(apexes[1], 0.125, max_relative = 0.02);
        assert!(apexes.len() < 9, "it should come to rest: {apexes:?}");
    }
}

#[test]
fn an_elastic_ball_keeps_its_height_on_a_pinned_one() {
    let mut world = world();
    world.ball(Vec3::ZERO, Vec3::ZERO, Pinned);
    let ball = world.ball(Vec3::Y * 2.2, Vec3::ZERO, Restitution(1.0));
    world.run(1800);
    let (height, speed) = (world.position(ball).y - 0.2, world.velocity(ball).y);
    assert_relative_eq!(height + speed * speed / (2.0 * 9.81), 2.0, max_relative = 0.01);
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn two_spheres_head_on_leave_with_the_textbook_velocities(
        mass_exponent in -3.0f32..3.0,
        restitution in prop_oneof![Just(0.0f32), Just(1.0), 0.0f32..1.0],
        speed_exponent in -1.0f32..3.0,
        gap in 0.0f32..0.05,
    ) {
        let (mass, speed) = (10f32.powf(mass_exponent), 10f32.powf(speed_exponent));
        let mut world = weightless();
        let a = world.ball(Vec3::ZERO, Vec3::X * speed, (Mass(1.0), Restitution(restitution)));
        let b = world.ball(Vec3::X * (0.4 + gap * speed), Vec3::X * -0.5 * speed, (Mass(mass), Radius(0.3)));
        world.run(10);
        let centre = speed * (1.0 - 0.5 * mass) / (1.0 + mass);
        let parting = restitution * 1.5 * speed / (1.0 + mass);
        let (a, b) = (world.velocity(a).x, world.velocity(b).x);
        prop_assert!((a - (centre - mass * parting)).abs() < 1e-3 * speed, "{a}");
        prop_assert!((b - (centre + parting)).abs() < 1e-3 * speed, "{b}");
        prop_assert!(((a + mass * b) / (1.0 + mass) - centre).abs() < 1e-5 * speed);
    }

    #[test]
    fn a_struck_ball_leaves_along_the_line_of_centres(offset in 0.0f32..0.19, speed_exponent in 0.0f32..3.0) {
        let speed = 10f32.powf(speed_exponent);
        let mut world = weightless();
        let surface = (Restitution(1.0), Friction(0.0));
        world.ball(Vec3::new(-0.5, offset, 0.0), Vec3::X * speed, surface);
        let struck = world.ball(Vec3::ZERO, Vec3::ZERO, surface);
        world.run(40);
        let normal = Vec3::new((0.04 - offset * offset).sqrt(), -offset, 0.0) / 0.2;
        prop_assert!(world.velocity(struck).abs_diff_eq(normal * normal.x * speed, 2e-3 * speed));
    }

    #[test]
    fn a_row_of_five_elastic_spheres_passes_a_blow_to_the_last(speed_exponent in -0.5f32..3.0, sign: bool, axis in 0..3usize) {
        let (speed, along) = (10f32.powf(speed_exponent), Vec3::AXES[axis] * if sign { 1.0 } else { -1.0 });
        let mut world = weightless();
        world.ball(along * -0.3, along * speed, Restitution(1.0));
        let row: Vec<_> = (0..5).map(|nth| world.ball(along * 0.2 * nth as f32, Vec3::ZERO, Restitution(1.0))).collect();
        world.run(40);
        prop_assert!(world.velocity(row[4]).dot(along) > 0.99 * speed);
        prop_assert!(world.states()[..5].iter().all(|(_, velocity)| velocity.length() < 0.05 * speed));
    }
}

#[test]
fn a_particle_outside_the_bounds_is_placed_inside_with_no_added_speed() {
    for radius in KINDS {
        let mut world = weightless();
        let bounds = world.spawn(Bounds::new(Vec3::splat(-1.0), Vec3::ONE)).id();
        let ball = world.ball(Vec3::new(50.0, -1.0, 0.5), Vec3::ZERO, (radius, Restitution(1.0)));
        world.run(1);
        let inside = 1.0 - radius.0;
        assert_eq!(world.states(), [(Vec3::new(inside, -inside, 0.5), Vec3::ZERO)]);
        world.get_mut::<Bounds>(bounds).unwrap().max.x = 0.0;
        world.run(1);
        assert_eq!((world.position(ball).x, world.velocity(ball)), (-radius.0, Vec3::ZERO));
    }
}

#[test]
fn a_particle_too_large_for_the_bounds_is_held_midway() {
    let mut world = world();
    world.spawn(Bounds::new(Vec3::ZERO, Vec3::ONE));
    let ball = world.ball(Vec3::ZERO, Vec3::splat(30.0), (Radius(2.0), Restitution(0.5)));
    world.run(60);
    assert!(world.position(ball).abs_diff_eq(Vec3::splat(0.5), 1e-5));
    assert!(world.velocity(ball).length() < 0.1);
}
