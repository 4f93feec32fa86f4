//! One particle, on its own.

use crate::rig::*;

/// Radii of a particle that meets others and of a point, which take different paths through the solver.
pub const KINDS: [Radius; 2] = [Radius(0.1), Radius(0.0)];

#[test]
fn one_substep_is_semi_implicit_euler() {
    for (radius, (rate, steps, height)) in
        KINDS.into_iter().flat_map(|r| [(r, (24.0, 23, 0.304)), (r, (60.0, 59, 0.182))])
    {
        let mut world = world();
        world.insert_resource(Substeps(1));
        world.insert_resource(Gravity(Vec3::Y * -9.8));
        let ball = world.ball(Vec3::Y * 5.0, Vec3::ZERO, radius);
        (0..steps).for_each(|_| jostle::step(&mut world, 1.0 / rate));
        assert_abs_diff_eq!(world.position(ball).y, height, epsilon = 5e-4);
    }
}

#[test]
fn damping_gives_the_exact_terminal_speed_and_decay() {
    for radius in KINDS {
        let mut world = weightless();
        let driven = world.ball(Vec3::ZERO, Vec3::ZERO, (radius, Acceleration(Vec3::X * 800.0), Damping(30.0)));
        let coasting = world.ball(Vec3::Y, Vec3::X * 10.0, (radius, Damping(2.0)));
        world.run(60);
        assert_relative_eq!(world.velocity(driven).x, 800.0 / 30.0, max_relative = 1e-4);
        assert_relative_eq!(world.velocity(coasting).x, 10.0 * (-2.0f32).exp(), max_relative = 1e-4);
    }
}

#[test]
fn gravity_scale_and_acceleration_add_up() {
    let mut world = world();
    let ball = world.ball(Vec3::ZERO, Vec3::ZERO, (GravityScale(0.5), Acceleration(Vec3::new(2.0, 1.0, 0.0))));
    world.run(60);
    assert!(world.velocity(ball).abs_diff_eq(Vec3::new(2.0, 1.0 - 0.5 * 9.81, 0.0), 1e-3));
}

#[test]
fn a_millimetre_a_second_survives_kilometres_from_the_origin() {
    for radius in KINDS {
        let mut world = weightless();
        let ball = world.ball(Vec3::splat(5000.0), Vec3::X * 1e-3, radius);
        for _ in 0..1200 {
            // Writing back the same bits must keep what rounding has left over.
            world.get_mut::<Position>(ball).unwrap().set_changed();
            world.run(1);
        }
        assert_abs_diff_eq!(world.position(ball).x - 5000.0, 0.02, epsilon = 5e-4);
    }
}

#[test]
fn a_sliding_particle_stops_after_v_squared_over_two_mu_g() {
    for radius in KINDS {
        let mut world = world();
        world.spawn((Bounds::floor(0.0), Friction(0.8)));
        let ball = world.ball(Vec3::Y * radius.0, Vec3::X * 3.0, (radius, Friction(0.2)));
        world.run(120);
        assert_relative_eq!(world.position(ball).x, 9.0 / (2.0 * 0.4 * 9.81), max_relative = 0.01);
        assert!(world.velocity(ball).length() < 1e-6);
    }
}

#[test]
fn a_pinned_particle_keeps_its_velocity_and_pushes_others() {
    let mut world = world();
    world.spawn((Bounds::floor(0.0), Friction(0.0)));
    let plough = world.ball(Vec3::Y * 0.1, Vec3::X, (Pinned, Damping(5.0)));
    let ball = world.ball(Vec3::new(0.5, 0.1, 0.0), Vec3::ZERO, ());
    world.run(60);
    assert!(world.position(plough).abs_diff_eq(Vec3::new(1.0, 0.1, 0.0), 1e-5));
    assert_abs_diff_eq!(world.position(ball).x, 1.2, epsilon = 0.01);
}

#[test]
fn a_lifetime_of_one_second_ends_in_the_sixtieth_step() {
    let mut world = world();
    let entities = [world.ball(Vec3::ZERO, Vec3::ZERO, Lifetime(1.0)), world.spawn(Lifetime(1.0)).id()];
    world.run(59);
    assert!(entities.iter().all(|&entity| world.get_entity(entity).is_ok()));
    world.run(1);
    assert!(entities.iter().all(|&entity| world.get_entity(entity).is_err()));
    assert_eq!(world.stats().particles, 0);
}
