//! Many particles, pressed together.

use crate::rig::*;

fn settle(scene: &Scene, steps: usize) -> Quality {
    Quality::measure(scene, &played(scene, steps).balls())
}

/// The scene with every length times `scale`, and then moved by `offset`.
fn transformed(mut scene: Scene, scale: f32, offset: f32) -> Scene {
    let place = |point: [f32; 3]| point.map(|at| at * scale + offset);
    (scene.min, scene.max, scene.gravity) = (place(scene.min), place(scene.max), scene.gravity * scale);
    for ball in &mut scene.balls {
        (ball.position, ball.radius) = (place(ball.position), ball.radius * scale);
    }
    scene
}

/// The bars are a third of what the faster of Rapier and Box3D leaves.
#[test]
fn piles_come_to_rest_with_little_overlap() {
    for (kind, per_ball) in [(Kind::Pile, 0.75), (Kind::Deep, 6.9), (Kind::Sand, 13.6), (Kind::Mixed, 1.05)] {
        let scene = Scene::new(kind, 2500, 3);
        let quality = settle(&scene, scene.frames);
        assert!(quality.rms_speed < 1e-3 && quality.escaped == 0, "{kind}: {quality:?}");
        assert!(quality.overlap_per_ball < per_ball, "{kind}: {quality:?}");
    }
}

#[test]
fn bouncy_piles_come_to_rest() {
    for (restitution, friction) in [(0.5, 0.3), (0.8, 0.5), (0.95, 0.3), (0.9, 0.1)] {
        let mut scene = Scene::new(Kind::Pile, 500, 1);
        (scene.restitution, scene.friction) = (restitution, friction);
        let quality = settle(&scene, 1200);
        assert!(quality.rms_speed < 0.01 && quality.overlap_per_ball < 1.0, "{restitution}, {friction}: {quality:?}");
    }
}

#[test]
fn a_pile_settles_alike_at_any_scale_and_far_from_the_origin() {
    let mut scene = Scene::new(Kind::Pile, 1000, 1);
    scene.restitution = 0.5;
    let plain = settle(&scene, 420);
    for (scale, offset) in [(0.01, 0.0), (1000.0, 0.0), (1.0, 4000.0)] {
        let quality = settle(&transformed(scene.clone(), scale, offset), 420);
        assert_relative_eq!(quality.mass_height / f64::from(scale), plain.mass_height, max_relative = 0.02);
        assert_abs_diff_eq!(quality.overlap_per_ball, plain.overlap_per_ball, epsilon = 0.1);
        assert!(quality.rms_speed / f64::from(scale) < 1e-3, "{scale}, {offset}: {quality:?}");
    }
}

#[test]
fn grains_rest_on_and_around_a_boulder_a_hundred_times_their_size() {
    let mut world = world();
    world.spawn(Bounds::new(Vec3::new(-6.0, 0.0, -6.0), Vec3::new(6.0, 100.0, 6.0)));
    let boulder = world.ball(Vec3::Y * 5.0, Vec3::ZERO, Radius(5.0));
    let mut random = Random::new(1);
    for position in lattice(12, 0.15) {
        world.ball(position + Vec3::Y * 12.0 + in_cube(&mut random) * 0.02, Vec3::ZERO, Radius(0.05));
    }
    for _ in 0..420 {
        world.run(1);
        let centre = world.position(boulder);
        assert!(world.states()[1..].iter().all(|(position, _)| position.distance(centre) > 5.025));
    }
    assert!(world.states().iter().filter(|(position, _)| position.y > 9.0).count() > 500);
    assert!(world.states().iter().filter(|(_, velocity)| velocity.length() > 0.01).count() < 17);
}

#[test]
fn a_boulder_a_hundred_times_their_size_comes_to_rest_in_a_bed_of_grains() {
    let mut world = world();
    world.spawn(Bounds::new(Vec3::new(-10.0, 0.0, -10.0), Vec3::new(10.0, 100.0, 10.0)));
    let mut random = Random::new(1);
    for nth in 0..6400 {
        let cell = Vec3::new((nth % 40) as f32 - 19.5, (nth / 1600) as f32 + 0.5, (nth / 40 % 40) as f32 - 19.5);
        world.ball(cell * 0.21 + in_cube(&mut random) * 0.005, Vec3::ZERO, ());
    }
    let boulder = world.ball(Vec3::Y * 11.0, Vec3::ZERO, Radius(10.0));
    world.run(600);
    assert!(world.states()[..6400].iter().all(|(position, _)| position.y > 0.0999));
    assert!((10.0..10.6).contains(&world.position(boulder).y));
    assert!(world.velocity(boulder).length() < 0.05, "{}", world.velocity(boulder));
}

#[test]
fn a_heavy_ball_comes_to_rest_on_a_column_of_light_ones() {
    for mass in [30.0, 100.0, 300.0] {
        let mut world = world();
        world.spawn(Bounds::floor(0.0));
        (0..4).for_each(|nth| _ = world.ball(Vec3::Y * (0.1 + 0.2 * nth as f32), Vec3::ZERO, Mass(1.0)));
        let heavy = world.ball(Vec3::Y, Vec3::ZERO, Mass(mass));
        world.run(420);
        assert!(
            world.position(heavy).y > 0.9 - 5e-4 * mass && world.top_speed() < 0.005,
            "{mass} kg: {:?}",
            world.states()
        );
    }
}

/// Crowded particles must part, gently, and leave their centre of mass where it was.
fn assert_part_calmly(positions: impl Iterator<Item = Vec3>, restitution: f32) {
    let mut world = weightless();
    positions.for_each(|position| _ = world.ball(position, Vec3::ZERO, Restitution(restitution)));
    let centre = |states: &[(Vec3, Vec3)]| states.iter().map(|state| state.0).sum::<Vec3>() / states.len() as f32;
    let mut last = world.states();
    let start = centre(&last);
    for _ in 0..300 {
        world.run(1);
        let states = world.states();
        let moved = states.iter().zip(&last).map(|(now, last)| now.0.distance(last.0)).fold(0.0, f32::max);
        assert!(world.top_speed() < 1.0 && moved / DT < 3.0, "{} m/s, moved at {} m/s", world.top_speed(), moved / DT);
        last = states;
    }
    assert!(centre(&last).abs_diff_eq(start, 1e-3));
    let closest = (0..last.len()).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| last[a].0.distance(last[b].0));
    assert!(closest.fold(f32::INFINITY, f32::min) > 0.195);
}

#[test]
fn particles_spawned_at_one_point_part_without_a_bang() {
    for (count, restitution) in [(2, 0.0), (100, 0.0), (100, 1.0), (1000, 0.5)] {
        assert_part_calmly(std::iter::repeat_n(Vec3::new(1.0, 2.0, 3.0), count), restitution);
    }
}

#[test]
fn an_overlapping_lattice_parts_without_a_bang() {
    assert_part_calmly(lattice(12, 0.14), 0.0);
    assert_part_calmly(lattice(5, 0.14), 1.0);
}

#[test]
#[ignore = "takes a minute"]
fn piles_of_a_hundred_thousand_come_to_rest() {
    for kind in [Kind::Pile, Kind::Deep, Kind::Mixed] {
        let scene = Scene::new(kind, 100_000, 1);
        let quality = settle(&scene, scene.frames);
        assert!(quality.rms_speed < 0.01 && quality.escaped == 0, "{kind}: {quality:?}");
    }
}
