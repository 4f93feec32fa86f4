//! Nothing passes through anything.

use crate::rig::*;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(400))]

    /// On a line, passing through would change the order. The masses differ up to tenfold.
    #[test]
    fn beads_on_a_line_keep_their_order(
        beads in prop::collection::vec((-1.0f32..1.0, 0.0f32..0.5, 0.0f32..1.0), 2..12),
        speed_exponent in 0.0f32..3.0,
        radius in prop_oneof![Just(0.01f32), Just(0.1)],
        restitution in prop_oneof![Just(0.0f32), Just(1.0), 0.0f32..1.0],
        axis in 0..3usize,
    ) {
        let (along, mut end) = (Vec3::AXES[axis], 0.0);
        let mut world = weightless();
        for &(speed, gap, mass_exponent) in &beads {
            let velocity = along * speed.powi(3) * 10f32.powf(speed_exponent);
            let body = (Radius(radius), Mass(10f32.powf(mass_exponent)), Restitution(restitution));
            world.ball(along * (end + gap * gap + radius), velocity, body);
            end += gap * gap + 2.0 * radius;
        }
        world.spawn(Bounds::new(along - 1.0, 1.0 - along + along * (end + 0.1)));
        for step in 0..30 {
            world.run(1);
            let places: Vec<f32> = world.states().iter().map(|(position, _)| position[axis]).collect();
            prop_assert!(places.is_sorted(), "step {step}: {places:?}");
            prop_assert!(places[0] > radius - 1e-4 && places[beads.len() - 1] < end + 0.1 - radius + 1e-4);
        }
    }

    #[test]
    fn nothing_leaves_a_box(seed: u64, speed_exponent in 0.0f32..3.0, radius in prop_oneof![Just(0.0f32), 0.005f32..0.1]) {
        let mut random = Random::new(seed);
        let mut world = world();
        world.spawn(Bounds::new(Vec3::splat(-0.5), Vec3::splat(0.5)));
        for position in lattice(3, 0.3) {
            let velocity = in_cube(&mut random) * 10f32.powf(speed_exponent);
            world.ball(position, velocity, (Radius(radius), Restitution(random.signed().abs())));
        }
        for _ in 0..20 {
            world.run(1);
            prop_assert!(world.states().iter().all(|(position, _)| position.abs().max_element() < 0.5 - radius + 1e-5));
        }
    }

    #[test]
    fn a_near_miss_moves_nothing(speed_exponent in 1.0f32..3.0, start in 1.0f32..3.0) {
        let mut world = weightless();
        let bystander = world.ball(Vec3::ZERO, Vec3::ZERO, Restitution(0.5));
        world.ball(Vec3::new(-start, 0.202, 0.0), Vec3::X * 10f32.powf(speed_exponent), ());
        world.run(30);
        prop_assert_eq!(world.velocity(bystander), Vec3::ZERO);
    }

    #[test]
    fn a_particle_knocked_aside_hits_what_is_then_in_its_way(speed_exponent in 1.0f32..3.0, distance in 0.5f32..3.0) {
        let speed = 10f32.powf(speed_exponent);
        let mut world = weightless();
        let (surface, aside) = ((Restitution(1.0), Friction(0.0)), Vec3::new(0.6, 0.0, 0.8));
        world.ball(aside * -0.2 - Vec3::X * 0.3, Vec3::X * speed, surface);
        world.ball(Vec3::ZERO, Vec3::ZERO, surface);
        let last = world.ball(aside * distance, Vec3::ZERO, surface);
        world.run(40);
        prop_assert!(world.velocity(last).abs_diff_eq(aside * 0.6 * speed, 0.02 * speed), "{}", world.velocity(last));
    }
}

#[test]
fn a_bullet_hits_the_nearest_of_several_in_its_way() {
    let mut world = weightless();
    let bullet = world.ball(Vec3::ZERO, Vec3::X * 1000.0, (Radius(0.001), Restitution(1.0)));
    for x in [1.5, 0.5, 1.0] {
        world.ball(Vec3::X * x, Vec3::ZERO, (Radius(0.001), Pinned));
    }
    world.run(1);
    assert_relative_eq!(world.position(bullet).x, 2.0 * 0.498 - 1000.0 * DT, max_relative = 1e-4);
}

#[test]
fn a_bullet_into_a_cloud_keeps_the_momentum() {
    let mut world = weightless();
    lattice(10, 0.21).for_each(|position| _ = world.ball(position, Vec3::ZERO, Restitution(0.3)));
    world.ball(Vec3::new(-5.0, 0.03, 0.02), Vec3::X * 1000.0, ());
    world.run(20);
    let momentum: Vec3 = world.states().iter().map(|&(_, velocity)| velocity).sum();
    assert!(momentum.abs_diff_eq(Vec3::X * 1000.0, 0.05), "{momentum}");
    assert!(world.top_speed() < 300.0);
}
