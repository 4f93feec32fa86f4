//! Bad numbers stop at the entrance, and are named once.

use crate::rig::*;

fn assert_left_out<C: Component + Copy>(bad: C, mended: C, name: &str) {
    let Jostle { mut world, balls, .. } = resting_pile();
    let ball = balls[40];
    world.entity_mut(ball).insert(bad);
    let bits = |world: &World| [world.position(ball), world.velocity(ball)].map(|v| v.to_array().map(f32::to_bits));
    let before = bits(&world);
    let warnings = warnings(|| {
        for _ in 0..20 {
            world.entity_mut(ball).insert(bad);
            world.run(1);
        }
    });
    assert!(matches!(&warnings[..], [only] if only.contains(name) && only.contains(&ball.to_string())), "{warnings:?}");
    assert_eq!((world.stats().particles, world.stats().left_out, bits(&world)), (299, 1, before));
    let others = balls.iter().filter(|&&other| other != ball);
    assert!(others.map(|&other| world.velocity(other).length()).all(|speed| speed < 4.0));

    world.entity_mut(ball).insert(mended);
    world.run(1);
    assert_eq!((world.stats().particles, world.stats().left_out), (300, 0));
}

#[test]
fn a_bad_particle_is_left_out_until_it_is_mended() {
    assert_left_out(Position(Vec3::new(0.0, f32::NAN, 0.0)), Position(Vec3::Y * 9.0), "Position");
    assert_left_out(Position(Vec3::splat(1e30)), Position(Vec3::Y * 9.0), "Position");
    assert_left_out(Velocity(Vec3::X * f32::MAX), Velocity::default(), "Velocity");
    assert_left_out(Velocity(Vec3::INFINITY), Velocity::default(), "Velocity");
    assert_left_out(Acceleration(Vec3::NAN), Acceleration::default(), "Acceleration");
    assert_left_out(Radius(-0.1), Radius(0.25), "Radius");
    assert_left_out(Mass(0.0), Mass(60.0), "Mass");
    assert_left_out(Damping(-1.0), Damping(0.0), "Damping");
    assert_left_out(GravityScale(f32::NAN), GravityScale(1.0), "GravityScale");
    assert_left_out(Friction(f32::INFINITY), Friction(0.5), "Friction");
    assert_left_out(Restitution(-0.5), Restitution(0.5), "Restitution");
}

#[test]
fn a_particle_that_runs_past_the_limits_is_stopped_there() {
    let mut world = world();
    let ball = world.ball(Vec3::ZERO, Vec3::ZERO, Acceleration(Vec3::X * 1e12));
    let warnings = warnings(|| world.run(100));
    assert!(matches!(&warnings[..], [only] if only.contains("Velocity")), "{warnings:?}");
    assert!(world.position(ball).is_finite() && world.stats().left_out == 1);
}

#[test]
fn a_bad_step_changes_nothing_and_says_why_once() {
    let cases: [(f32, u32, Vec3, &str); 6] = [
        (-DT, 8, Vec3::ZERO, "step must be"),
        (f32::NAN, 8, Vec3::ZERO, "NaN"),
        (3600.0, 8, Vec3::ZERO, "3600"),
        (DT, 0, Vec3::ZERO, "Substeps"),
        (DT, u32::MAX, Vec3::ZERO, "Substeps"),
        (DT, 8, Vec3::NAN, "Gravity"),
    ];
    for (dt, substeps, gravity, cause) in cases {
        let mut world = world();
        world.ball(Vec3::ZERO, Vec3::X, Lifetime(1.0));
        world.insert_resource(Substeps(substeps));
        world.insert_resource(Gravity(gravity));
        let warnings = warnings(|| (0..3).for_each(|_| jostle::step(&mut world, dt)));
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
        assert!(world.stats().refusal.unwrap().to_string().contains(cause));
        assert_eq!(world.states(), [(Vec3::ZERO, Vec3::X)]);

        world.insert_resource(Substeps(8));
        world.insert_resource(Gravity::default());
        world.run(1);
        assert_eq!((world.stats().refusal, world.stats().particles), (None, 1));
    }
}

#[test]
fn bounds_that_go_bad_keep_their_last_walls_and_swapped_corners_work() {
    let mut world = world();
    let bounds = world.spawn(Bounds::new(Vec3::ONE, Vec3::splat(-1.0))).id();
    let ball = world.ball(Vec3::ZERO, Vec3::ZERO, ());
    world.run(1);
    world.get_mut::<Bounds>(bounds).unwrap().min.x = f32::NAN;
    let warnings = warnings(|| world.run(60));
    assert!(matches!(&warnings[..], [only] if only.contains("Bounds")), "{warnings:?}");
    assert_abs_diff_eq!(world.position(ball).y, -0.9, epsilon = 1e-6);
    world.despawn(bounds);
    world.run(30);
    assert!(world.position(ball).y < -2.0 && world.stats().left_out == 0);
}
