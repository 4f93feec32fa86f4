//! Sway chains and cages.

use crate::rig::*;
use crate::springs::peaks;
use bevy_app::App;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use std::time::Duration;

/// An app whose first frame, which takes no time, is over.
pub fn app(hertz: f32) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, JostlePlugin::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(1.0 / hertz)));
    app.update();
    app
}

fn offsets(world: &World, entity: Entity) -> Vec<Vec3> {
    world.get::<SwayChain>(entity).unwrap().offsets().collect()
}

/// Each frame's offsets, as the root follows a path in time.
fn follow(sway: Sway, hertz: f32, seconds: f32, path: impl Fn(f32) -> Transform) -> Vec<Vec<Vec3>> {
    let mut app = app(hertz);
    let root = app.world_mut().spawn(path(0.0)).id();
    let entity = app.world_mut().spawn((sway, ChildOf(root))).id();
    let frame = |nth: u32| {
        app.world_mut().entity_mut(root).insert(path(nth as f32 / hertz));
        app.update();
        offsets(app.world(), entity)
    };
    (0..=(seconds * hertz).round() as u32).map(frame).collect()
}

#[test]
fn a_released_chain_overshoots_as_the_exact_solution_does_at_any_frame_rate() {
    for hertz in [30.0, 60.0, 144.0] {
        let mut app = app(hertz);
        let entity = app.world_mut().spawn((Sway::Y.with_spring(3.0, 0.2), Transform::default())).id();
        app.world_mut().get_mut::<SwayChain>(entity).unwrap().displace(Vec3::X * 0.05);
        let tips: Vec<f32> = (0..hertz as u32).map(|_| (app.update(), -offsets(app.world(), entity)[7].x).1).collect();
        let peaks = peaks(&tips, 1.0 / hertz);
        assert_abs_diff_eq!(peaks[0].1, 0.0263, epsilon = 2e-4);
        assert_abs_diff_eq!(peaks[1].0 - peaks[0].0, 0.340, epsilon = 1e-3);
    }
}

#[test]
fn a_shaken_and_turned_chain_moves_alike_at_any_frame_rate() {
    let path = |t: f32| {
        Transform::from_xyz(0.1 * (1.0 - (7.0 * t).cos()), 0.0, 0.0)
            .with_rotation(Quat::from_rotation_x(0.3 * (1.0 - (5.0 * t).cos())))
    };
    let sway = Sway { points: 12, stiffness: [3.0, 1.0], ..Sway::Y.with_delay(0.13) };
    let fine = follow(sway, 720.0, 2.0, path);
    for hertz in [30, 60, 144] {
        let frames = follow(sway, hertz as f32, 2.0, path);
        let miss =
            frames.iter().zip(fine.iter().step_by(720 / hertz)).map(|(a, b)| a[11].distance(b[11])).fold(0.0, f32::max);
        let most = fine.iter().map(|it| it[11].length()).fold(0.0, f32::max);
        assert!(most > 0.02 && miss < 0.07 * most, "{hertz}: {miss} of {most}");
    }
}

#[test]
fn the_tip_lags_the_root_by_the_delay_and_no_influence_ignores_the_parent() {
    let path = |t: f32| Transform::from_xyz(t, 0.0, 0.0);
    let frames = follow(Sway::NEG_Z.with_delay(0.4), 100.0, 1.0, path);
    for point in 0..8 {
        let first = frames.iter().position(|frame| frame[point].x < -1e-4).unwrap();
        assert_eq!(first, 5 * (point + 1) + 1);
    }
    assert!(follow(Sway { influence: 0.0, ..Sway::Y }, 60.0, 1.0, path).concat().iter().all(|&it| it == Vec3::ZERO));
}

#[test]
fn a_root_at_a_steady_velocity_does_not_tremble_with_frames_and_steps_out_of_phase() {
    for (hertz, shown) in [(144.0, true), (50.0, true), (144.0, false)] {
        let mut app = app(hertz);
        let root = app.world_mut().spawn((Particle, GravityScale(0.0), Velocity(Vec3::X * 5.0))).id();
        let entity = match shown {
            true => app
                .world_mut()
                .entity_mut(root)
                .insert(Transform::default())
                .world_scope(|world| world.spawn((Sway::Y, Transform::default(), ChildOf(root))).id()),
            false => app.world_mut().entity_mut(root).insert(Sway::Y).id(),
        };
        (0..3 * hertz as u32).for_each(|_| app.update());
        let tremble = (0..100).map(|_| (app.update(), offsets(app.world(), entity)[7].length()).1).fold(0.0, f32::max);
        assert!(tremble < 1e-4, "{hertz}: {tremble}");
    }
}

#[test]
fn a_teleport_is_no_whip_even_on_the_move() {
    for speed in [0.0, 3.0] {
        let frames = follow(Sway::Y, 60.0, 4.0, |t| {
            Transform::from_xyz(speed * t + if t > 3.0 { 100.0 } else { 0.0 }, 0.0, 0.0)
        });
        assert!(frames[175..].concat().iter().all(|it| it.length() < 1e-4));
    }
}

#[test]
fn forces_bend_it_and_it_can_keep_its_length_and_stay_out_of_colliders() {
    let mut world = world();
    world.spawn(Force::wind(Vec3::X * 10.0, 2.0));
    let post = Vec3::new(0.5, 0.5, 9.0);
    world.spawn((Collider::sphere(0.2), Position(post)));
    let soft = Sway::Y.with_spring(0.8, 0.5).keeping_length();
    let sways = [Sway { gravity_scale: 1.0, ..Sway::Z }, soft, soft.avoiding_colliders(0.02)];
    let [free, taut, wary] = sways.map(|sway| world.spawn((sway, Position(Vec3::Z * 9.0))).id());
    world.run(400);
    assert!(offsets(&world, free)[7].distance(Vec3::new(20.0, -9.81, 0.0) / 355.3) < 1e-4);
    for (entity, is_clear) in [(taut, false), (wary, true)] {
        let points: Vec<Vec3> = world.get::<SwayChain>(entity).unwrap().points().collect();
        assert!(points.windows(2).all(|it| (it[0].distance(it[1]) - 0.125).abs() < 1e-5));
        assert_eq!(points.iter().all(|point| point.distance(post) > 0.215), is_clear, "{points:?}");
    }
}

#[test]
fn a_bad_sway_is_named() {
    let bad = [
        (Sway::along(Vec3::ZERO), "tip"),
        (Sway::Y.with_spring(-1.0, 0.2), "frequency"),
        (Sway { points: 0, ..Sway::Y }, "points"),
        (Sway::Y.with_delay(f32::NAN), "delay"),
    ];
    for (sway, cause) in bad {
        let mut world = world();
        let entity = world.spawn(sway).id();
        let lines = warnings(|| world.run(3));
        assert!(lines.len() == 1 && lines[0].contains(cause) && world.stats().left_out == 1, "{lines:?}");
        world.despawn(entity);
        world.run(1);
        assert_eq!(world.stats().left_out, 0);
    }
}

#[test]
fn cages_bend_their_own_vertices_smoothly_with_their_normals_and_leave_the_rest() {
    // Three upright strips that face along X, of which the last is in no cage.
    let rest: Vec<Vec3> = (0..303).map(|nth| Vec3::new((nth / 101) as f32, (nth % 101) as f32 * 0.01, 0.0)).collect();
    let (mut positions, mut normals, mut world) = (rest.clone(), vec![Vec3::X; 303], world());
    let turn = Quat::from_rotation_y(1.0);
    for (x, sway, rotation) in
        [(0.0, Sway::Y, Quat::IDENTITY), (1.0, Sway::X, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2))]
    {
        let binding = Cage::around(&sway, 0.2).at(Vec3::X * x, rotation).bind(&rest, &vec![Vec3::X; 303]).unwrap();
        let entity =
            world.spawn((Sway { stiffness: [4.0, 1.0], ..sway }, Position(Vec3::Z), Rotation(turn * rotation))).id();
        world.get_mut::<SwayChain>(entity).unwrap().flick(turn * Vec3::X * (4.0 - 6.0 * x));
        world.run(4);
        binding.deform(world.get::<SwayChain>(entity).unwrap(), &mut positions, &mut normals).unwrap();
        let (first, tip) = (101 * x as usize, turn.inverse() * offsets(&world, entity)[7]);
        assert!(tip.length() > 0.07 && positions[first + 100].distance(rest[first + 100] + tip) < 1e-5);
        assert!(positions[first].distance(rest[first]) < 1e-6 && binding.indices().len() == 101);
        for (it, normal) in positions[first..first + 101].windows(3).zip(&normals[first + 1..]).skip(12) {
            assert!(
                (it[0] + it[2] - 2.0 * it[1]).length() < 1e-4 && normal.dot((it[2] - it[0]).normalize()).abs() < 0.02,
                "{it:?} {normal}"
            );
        }
    }
    assert_eq!((&positions[202..], &normals[202..]), (&rest[202..], &[Vec3::X; 101][..]));
}

#[test]
fn a_cage_says_when_it_is_empty_unsound_or_given_another_mesh() {
    let (cage, mesh) = (Cage::around(&Sway::Y, 0.2), [Vec3::Y * 0.5, Vec3::X]);
    assert!(cage.bind(&mesh[1..], &[]).unwrap_err().to_string().contains("encloses none of the 1 vertices"));
    assert!(matches!(Cage { width: -1.0, ..cage }.bind(&mesh, &[]), Err(CageError::Unsound(_))));
    let error = cage.bind(&mesh, &[]).unwrap().deform(&SwayChain::default(), &mut [Vec3::ZERO], &mut []).unwrap_err();
    assert_eq!(error.to_string(), "a mesh of 2 vertices was given 1 positions");
}
