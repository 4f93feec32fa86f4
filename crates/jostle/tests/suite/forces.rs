//! Forces, against their laws.

use crate::flight::KINDS;
use crate::rig::*;

/// The acceleration of a weightless particle at rest at `at`.
fn acceleration(force: impl Bundle, at: Vec3) -> Vec3 {
    let mut world = weightless();
    world.spawn(force);
    let ball = world.ball(at, Vec3::ZERO, ());
    jostle::step(&mut world, 1e-4);
    world.velocity(ball) / 1e-4
}

#[test]
fn wind_brings_particles_to_its_speed_at_any_drag() {
    for (radius, drag) in KINDS.into_iter().flat_map(|radius| [2.0, 1e6].map(|drag| (radius, drag))) {
        let mut world = world();
        world.spawn(Force::wind(Vec3::X * 5.0, drag));
        let ball = world.ball(Vec3::ZERO, Vec3::ZERO, radius);
        world.run(60);
        assert!(world.velocity(ball).abs_diff_eq(Vec3::new(5.0, -9.81 / drag, 0.0) * (1.0 - (-drag).exp()), 1e-3));
    }
}

#[test]
fn an_orbit_keeps_keplers_period() {
    let mut world = weightless();
    world.spawn((Force::planet(40.0, 1.0), Position(Vec3::Y)));
    let (radius, speed) = (2.5, 4.0);
    let moon = world.ball(Vec3::new(radius, 1.0, 0.0), Vec3::Z * speed, ());
    (0..200).for_each(|_| jostle::step(&mut world, std::f32::consts::TAU * radius / speed / 200.0));
    assert!(world.position(moon).abs_diff_eq(Vec3::new(radius, 1.0, 0.0), 0.01));
}

#[test]
fn regions_and_falloffs_scale_a_force() {
    let pull = Force::attractor(8.0);
    let cases = [
        (pull.in_sphere(4.0), 3.9, 8.0),
        (pull.in_sphere(4.0), 4.1, 0.0),
        (pull.in_sphere(4.0).with_falloff(Falloff::Linear), 1.0, 6.0),
        (pull.in_sphere(4.0).with_falloff(Falloff::Smooth), 1.0, 6.75),
        (pull.in_cuboid(2.0, 9.0, f32::INFINITY), 1.1, 0.0),
    ];
    for (force, x, expected) in cases {
        assert_abs_diff_eq!(acceleration(force, Vec3::X * x).x, -expected, epsilon = 1e-3);
    }
    let turned = Rotation::radians(std::f32::consts::FRAC_PI_2);
    assert_abs_diff_eq!(acceleration((pull.in_cuboid(2.0, 9.0, 1.0), turned), Vec3::X * 4.0).x, -8.0, epsilon = 1e-3);
    assert_eq!(acceleration((pull, Layers::new(1, 2)), Vec3::X), Vec3::ZERO);
    assert!(acceleration(Force::vortex(Vec3::Y * 3.0, 4.0, 0.5), Vec3::X * 7.0).abs_diff_eq(Vec3::NEG_Z * 2.0, 1e-3));
}

#[test]
fn turbulence_has_its_strength_and_no_divergence() {
    let (force, mut random, mut squares) = (Force::turbulence(6.0, 2.0), Random::new(1), 0.0);
    for _ in 0..60 {
        let at = in_cube(&mut random) * 9.0;
        squares += acceleration(force, at).length_squared();
        let slope = |axis: usize| {
            (acceleration(force, at + Vec3::AXES[axis] * 0.01) - acceleration(force, at - Vec3::AXES[axis] * 0.01))
                [axis]
                / 0.02
        };
        assert_abs_diff_eq!(slope(0) + slope(1) + slope(2), 0.0, epsilon = 0.1);
    }
    assert_relative_eq!((squares / 60.0).sqrt(), 6.0, max_relative = 0.2);
}

#[test]
fn a_ball_floats_as_archimedes_says() {
    // A cap of half the radius holds 5/32 of a sphere.
    for (density, height) in [(500.0, 0.0), (1000.0 * 5.0 / 32.0, 0.25)] {
        let mut world = world();
        world.spawn((Force::buoyancy(1000.0, 12.0), Position(Vec3::Y * 2.0)));
        let ball = world.ball(Vec3::Y * 3.0, Vec3::ZERO, (Radius(0.5), Mass(density * std::f32::consts::PI / 6.0)));
        world.run(600);
        assert_abs_diff_eq!(world.position(ball).y, 2.0 + height, epsilon = 2e-3);
    }
}

#[test]
fn a_blast_acts_once_at_any_step_and_wakes_sleepers() {
    for dt in [0.001, 0.004] {
        let mut world = weightless();
        let (near, far) = (world.ball(Vec3::X * 10.0, Vec3::ZERO, ()), world.ball(Vec3::X * 50.0, Vec3::ZERO, ()));
        world.run_until_asleep(60);
        let blast = world.spawn(Force::blast(8.0, 40.0)).id();
        (0..5).for_each(|_| jostle::step(&mut world, dt));
        assert_relative_eq!(world.velocity(near).x, 6.0, max_relative = 1e-3);
        assert_eq!((world.velocity(far), world.get_entity(blast).is_ok()), (Vec3::ZERO, false));
    }
}

#[test]
fn a_bad_force_does_nothing_and_is_named_once() {
    for force in [
        Force::wind(Vec3::NAN, 1.0),
        Force::wind(Vec3::X, -1.0),
        Force::vortex(Vec3::ZERO, 1.0, 1.0),
        Force::attractor(1.0).in_sphere(0.0),
    ] {
        let warnings = warnings(|| assert_eq!(acceleration(force, Vec3::X), Vec3::ZERO));
        assert!(matches!(&warnings[..], [only] if only.contains("force")), "{warnings:?}");
    }
}
