//! Two dimensions, in metres and in pixels.

use crate::rig::*;
use jostle::glam::Vec2;

fn flat(gravity: f32) -> World {
    let mut world = world();
    world.insert_resource(Planar);
    world.insert_resource(Gravity::xy(0.0, gravity));
    world
}

#[test]
fn z_is_kept_and_ignored_and_mass_goes_by_area() {
    let mut world = flat(0.0);
    world.spawn(Bounds::new(Vec3::new(-99.0, -99.0, 0.0), Vec3::new(99.0, 99.0, 0.0)));
    world.spawn(Force::wind(Vec3::Z, 0.0));
    let small = world.ball(Vec3::new(-1.0, 0.0, 7.0), Vec3::new(5.0, 0.0, 3.0), Acceleration(Vec3::Z));
    let large = world.ball(Vec3::new(0.0, 0.0, -40.0), Vec3::ZERO, Radius(0.2));
    world.run(30);
    assert_eq!((world.position(small).z, world.position(large).z, world.velocity(small).z), (7.0, -40.0, 3.0));
    assert_abs_diff_eq!(world.velocity(large).x, 1.0, epsilon = 1e-3);
}

#[test]
fn particles_at_one_point_part_within_the_plane() {
    let mut world = flat(0.0);
    world.spawn(Emitter::burst(40).with_shape(EmitterShape::Sphere(0.0)));
    world.run(240);
    let states = world.states();
    assert!((0..40).all(|a| states[a].0.z == 0.0 && (0..a).all(|b| states[a].0.distance(states[b].0) > 0.195)));
}

/// A jar of discs with radii of 1 to 10, asleep.
fn jar(gravity: f32, seed: u64) -> (World, Vec<Entity>) {
    let (mut world, mut random) = (flat(gravity), Random::new(seed));
    world.spawn(Bounds::rectangle(Vec2::new(-50.0, 0.0), Vec2::new(50.0, f32::INFINITY)));
    let disc = |nth: usize| {
        let at = Position::xy(40.0 * random.signed(), 10.0 + 6.0 * nth as f32);
        (Particle, at, Radius(1.0 + 9.0 * random.signed().powi(2)))
    };
    let discs = world.spawn_batch((0..80).map(disc)).collect();
    world.run_until_asleep(1800);
    (world, discs)
}

#[test]
fn a_merge_or_a_growth_in_a_jar_wakes_the_neighbours_and_rests_within_two_seconds() {
    let (cases, mut late) = ([(-981.0, true), (-981.0, false), (-200.0, true), (-200.0, false)], 0);
    for (seed, (gravity, merge)) in (1..=10).flat_map(|seed| cases.map(|case| (seed, case))) {
        let (mut world, discs) = jar(gravity, seed);
        let (a, b) = (discs[20], discs[21]);
        if merge {
            let between = world.position(a).midpoint(world.position(b));
            assert!(world.despawn(a) && world.despawn(b));
            world.ball(between, Vec3::ZERO, Radius(10.0));
        } else {
            world.get_mut::<Radius>(a).unwrap().0 = 10.0;
        }
        world.run(1);
        assert!(world.stats().sleeping < 70);
        world.run(119);
        assert!(world.states().iter().all(|(at, _)| at.x.abs() < 49.01 && (0.99..130.0).contains(&at.y)));
        late += usize::from(world.top_speed() > 0.5);
        world.run_until_asleep(1800);
    }
    // Now and then, an arch gives way late.
    assert!(late <= 4, "{late} of 40 were still moving");
}

#[test]
fn a_steered_horde_overlaps_by_under_a_tenth_of_a_radius() {
    let (mut world, mut horde) = jostle_scenes::Horde::start(20_000, 2);
    for _ in 0..300 {
        horde.play(&mut world);
        world.run(1);
    }
    assert_eq!(world.stats().particles, 20_001);
    assert!(horde.overlap_at_centre(&mut world) < 10.0);
}

#[test]
fn particles_that_start_inside_a_polygon_stay_in_the_plane() {
    let mut world = world();
    world.insert_resource(Planar);
    world.spawn(Bounds::rectangle(Vec2::new(-1.0, 0.0), Vec2::new(1.0, 9.0)));
    let wedge = Collider::convex_polygon(&[Vec2::new(-0.9, 0.0), Vec2::new(0.8, 0.1), Vec2::new(0.1, 1.5)]).unwrap();
    world.spawn((RigidBody, wedge));
    world.spawn((Emitter::burst(100).with_shape(EmitterShape::Sphere(0.5)), Position(Vec3::Y * 0.5)));
    world.run(120);
    let depths = |mut particles: SubstepParticles| {
        let mut depths = Vec::new();
        particles.for_each(|_, particle| depths.push(particle.position().z));
        depths
    };
    assert_eq!(world.run_system_cached(depths).unwrap(), [0.0; 100]);
}
