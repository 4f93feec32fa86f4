//! Jostle in an app.

use crate::rig::*;
use bevy_app::{App, Update};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::prelude::*;
use std::time::Duration;

/// A weightless app with steps of 20 ms, whose clock has started.
pub fn app(plugin: JostlePlugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, TransformPlugin, plugin));
    app.insert_resource(Gravity(Vec3::ZERO)).insert_resource(Time::<Fixed>::from_hz(50.0));
    frames(&mut app, 1, 0);
    app
}

pub fn frames(app: &mut App, count: usize, millis: u64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(millis)));
    (0..count).for_each(|_| app.update());
}

pub fn shown(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

#[test]
fn the_transform_moves_evenly_between_steps_and_obeys_pause_and_slow_motion() {
    let mut app = app(JostlePlugin::default());
    app.init_resource::<PackedParticles>();
    let ball = app.world_mut().ball(Vec3::ZERO, Vec3::X, Transform::from_scale(Vec3::splat(3.0)));
    frames(&mut app, 3, 7);
    for speed in [1.0, 0.25, 0.0, 2.0] {
        app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(speed);
        for _ in 0..20 {
            let before = shown(&app, ball).x;
            frames(&mut app, 1, 7);
            assert_abs_diff_eq!(shown(&app, ball).x - before, 0.007 * speed, epsilon = 1e-5);
            assert_abs_diff_eq!(
                app.world().resource::<PackedParticles>().spheres()[0][0],
                shown(&app, ball).x,
                epsilon = 1e-6
            );
        }
    }
    assert_eq!(app.world().get::<Transform>(ball).unwrap().scale, Vec3::splat(3.0));
}

#[test]
fn at_spawn_a_position_wins_over_a_transform_unless_it_is_the_default() {
    for millis in [1, 45] {
        let mut app = app(JostlePlugin::default());
        let placed = app.world_mut().spawn((Particle, Position(Vec3::X), Transform::default())).id();
        let transformed = app.world_mut().spawn((Particle, Transform::from_xyz(0.0, 5.0, 0.0))).id();
        app.world_mut().spawn(Emitter::burst(1).with(Transform::from_xyz(9.0, 9.0, 9.0)));
        frames(&mut app, 1, millis);
        assert_eq!([placed, transformed].map(|ball| shown(&app, ball)), [Vec3::X, Vec3::Y * 5.0]);
        frames(&mut app, 30, millis);
        assert_eq!(
            app.world_mut().states().iter().map(|state| state.0).collect::<Vec<_>>(),
            [Vec3::X, Vec3::Y * 5.0, Vec3::ZERO]
        );
    }
}

#[test]
fn writing_either_places_a_particle_with_no_speed_and_no_glide() {
    let mut app = app(JostlePlugin::default());
    let ball = app.world_mut().ball(Vec3::X, Vec3::ZERO, Transform::default());
    frames(&mut app, 5, 13);
    app.world_mut().get_mut::<Transform>(ball).unwrap().translation = Vec3::Y * 40.0;
    frames(&mut app, 1, 1);
    assert_eq!(shown(&app, ball), Vec3::Y * 40.0);
    frames(&mut app, 1, 20);
    assert_eq!(app.world_mut().states(), [(Vec3::Y * 40.0, Vec3::ZERO)]);
    app.world_mut().get_mut::<Position>(ball).unwrap().0 = Vec3::Z;
    frames(&mut app, 1, 20);
    assert_eq!(shown(&app, ball), Vec3::Z);
}

#[test]
fn under_a_turned_scaled_and_moving_parent_a_particle_stays_and_an_emitter_follows() {
    let mut app = app(JostlePlugin::default());
    let turned = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let parent = app
        .world_mut()
        .spawn(Transform::from_xyz(10.0, 0.0, 0.0).with_rotation(turned).with_scale(Vec3::splat(2.0)))
        .id();
    let ball = app.world_mut().spawn((Particle, Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(parent))).id();
    let emitter =
        app.world_mut().spawn((Emitter::per_second(0.0), Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(parent))).id();
    frames(&mut app, 1, 20);
    let start = app.world().position(ball);
    assert!(start.abs_diff_eq(Vec3::new(10.0, 2.0, 0.0), 1e-5));
    for _ in 0..500 {
        let mut transform = app.world_mut().get_mut::<Transform>(parent).unwrap();
        transform.translation.z += 0.01;
        transform.rotate_y(0.01);
        frames(&mut app, 1, 13);
        assert_eq!(app.world().position(ball), start);
        assert!(
            shown(&app, ball).abs_diff_eq(start, 1e-4)
                && shown(&app, emitter).abs_diff_eq(app.world().position(emitter), 1e-4)
        );
    }
    let rotation = app.world().get::<Transform>(parent).unwrap().rotation.normalize();
    assert!(app.world().get::<Rotation>(emitter).unwrap().normalize().angle_between(rotation) < 1e-2);
}

#[test]
fn changes_made_while_frames_pass_without_a_step_are_honoured() {
    let mut app = app(JostlePlugin::default());
    let balls = [0.0, 1.0, 2.0].map(|y| app.world_mut().ball(Vec3::Y * y, Vec3::X, ()));
    app.world_mut().entity_mut(balls[2]).insert(Disabled);
    frames(&mut app, 1, 20);
    app.world_mut().despawn(balls[0]);
    app.world_mut().entity_mut(balls[1]).insert(Disabled);
    app.world_mut().entity_mut(balls[2]).remove::<Disabled>();
    frames(&mut app, 10, 1);
    frames(&mut app, 1, 10);
    assert_eq!(app.world().stats().particles, 1);
    assert_eq!(app.world().position(balls[1]).x, app.world().position(balls[2]).x);
}

#[test]
fn catching_up_after_a_hitch_is_bounded() {
    let mut app = app(JostlePlugin::default());
    let ball = app.world_mut().ball(Vec3::ZERO, Vec3::X, ());
    frames(&mut app, 1, 1000);
    assert_abs_diff_eq!(app.world().position(ball).x, 0.24, epsilon = 1e-5);
    frames(&mut app, 1, 20);
    assert_abs_diff_eq!(app.world().position(ball).x, 0.26, epsilon = 1e-5);
}

#[test]
fn another_schedule_and_manual_steps_are_shown_at_once() {
    let mut each_frame = app(JostlePlugin::new(Update));
    let ball = each_frame.world_mut().ball(Vec3::ZERO, Vec3::X, Transform::default());
    frames(&mut each_frame, 3, 7);
    assert_abs_diff_eq!(shown(&each_frame, ball).x, 0.021, epsilon = 1e-6);

    let mut manual = app(JostlePlugin::manual());
    let ball = manual.world_mut().ball(Vec3::ZERO, Vec3::X, Transform::default());
    jostle::step(manual.world_mut(), 0.5);
    frames(&mut manual, 5, 13);
    assert_eq!(shown(&manual, ball).x, 0.5);
}

#[test]
fn a_sleepers_transform_is_not_marked_changed_and_components_are_reflected() {
    let mut app = app(JostlePlugin::default());
    let ball = app.world_mut().ball(Vec3::X, Vec3::ZERO, Transform::default());
    frames(&mut app, 60, 17);
    let last = |app: &App| app.world().entity(ball).get_ref::<Transform>().unwrap().last_changed();
    let before = last(&app);
    frames(&mut app, 10, 17);
    assert_eq!(last(&app), before);

    let mut world = World::new();
    world.init_resource::<AppTypeRegistry>();
    jostle::init(&mut world);
    let registry = world.resource::<AppTypeRegistry>().read();
    assert!(
        ["Position", "Emitter", "Force"].iter().all(|name| registry
            .get_with_short_type_path(name)
            .unwrap()
            .data::<ReflectComponent>()
            .is_some())
    );
}

#[test]
fn a_snapshot_keeps_what_transforms_have_placed_and_what_rides_on_what() {
    let mut app = app(JostlePlugin::default());
    let rocket = app.world_mut().spawn((Particle, Velocity(Vec3::X), Transform::from_xyz(0.0, 5.0, 0.0))).id();
    let trail =
        app.world_mut().spawn((Emitter::per_second(0.0), Transform::from_xyz(0.0, 0.0, 1.0), ChildOf(rocket))).id();
    let snapshot = Snapshot::take(app.world_mut());
    frames(&mut app, 5, 13);
    app.world_mut().despawn(rocket);
    let renamed = snapshot.restore(app.world_mut());
    assert_eq!(app.world().position(renamed[&rocket]), Vec3::Y * 5.0);
    frames(&mut app, 5, 13);
    assert!((shown(&app, renamed[&trail]) - shown(&app, renamed[&rocket])).abs_diff_eq(Vec3::Z, 1e-6));
}

#[test]
fn what_update_and_observers_spawn_is_in_its_place_at_once() {
    let mut app = app(JostlePlugin::default());
    let spawn =
        |mut commands: Commands| _ = commands.spawn((Particle, Position(Vec3::X), Transform::default(), Lifetime(0.0)));
    app.add_systems(Update, spawn.run_if(run_once)).add_observer(|end: On<LifetimeEnded>, mut commands: Commands| {
        commands.spawn((Emitter::burst(1), Transform::from_translation(end.position)));
    });
    frames(&mut app, 1, 1);
    let ball = app.world_mut().query_filtered::<Entity, With<Particle>>().single(app.world()).unwrap();
    assert_eq!(shown(&app, ball), Vec3::X);
    frames(&mut app, 1, 20);
    assert_eq!(app.world_mut().states(), [(Vec3::X, Vec3::ZERO)]);
}

#[test]
fn sorting_sprites_by_z_does_not_slow_them() {
    let mut app = app(JostlePlugin::default());
    let sort =
        |mut sprites: Query<&mut Transform>| sprites.iter_mut().for_each(|mut it| it.translation.z = -it.translation.y);
    app.insert_resource(Planar).add_systems(Update, sort);
    let ball = app.world_mut().ball(Vec3::ZERO, Vec3::Y, Transform::default());
    frames(&mut app, 100, 13);
    assert_abs_diff_eq!(app.world().position(ball).y, 1.3, epsilon = 1e-4);
}

#[test]
fn an_animated_transform_carries_a_particle_evenly_at_any_frame_rate() {
    for (millis, in_step, on_parent) in
        [(20, false, false), (7, false, true), (33, false, false), (7, true, false), (33, true, true)]
    {
        let mut app = app(JostlePlugin::default());
        app.insert_resource(Gravity::default());
        let mut lift = app.world_mut().spawn((Collider::cuboid(9.0, 0.2, 9.0), Transform::default())).id();
        if on_parent {
            lift = app.world_mut().spawn(Transform::default()).add_child(lift).id();
        }
        let ball = app.world_mut().ball(Vec3::Y * 0.2, Vec3::ZERO, ());
        frames(&mut app, 100, 20);
        let animate = move |time: Res<Time>, mut transforms: Query<&mut Transform>| {
            transforms.get_mut(lift).unwrap().translation += Vec3::new(1.0, 0.5, 0.0) * time.delta_secs();
        };
        _ = if in_step { app.add_systems(bevy_app::FixedUpdate, animate) } else { app.add_systems(Update, animate) };
        frames(&mut app, 1500 / millis as usize, millis);
        for _ in 0..50 {
            frames(&mut app, 1, millis);
            let velocity = app.world().velocity(ball);
            assert!(velocity.distance(Vec3::new(1.0, 0.5, 0.0)) < 0.01, "{millis} ms, {in_step}: {velocity}");
            assert!((0.16..0.201).contains(&(app.world().position(ball).y - shown(&app, lift).y)));
        }
    }
}

#[test]
fn a_transform_that_is_animated_after_each_step_moves_a_collider_at_its_true_speed() {
    for millis in [7, 33] {
        let mut app = app(JostlePlugin::default());
        let wall = app.world_mut().spawn((Collider::cuboid(0.2, 9.0, 9.0), Transform::default())).id();
        let ball = app.world_mut().ball(Vec3::X * 0.5, Vec3::ZERO, ());
        app.add_systems(bevy_app::FixedLast, move |time: Res<Time>, mut transforms: Query<&mut Transform>| {
            transforms.get_mut(wall).unwrap().translation.x += time.delta_secs();
        });
        frames(&mut app, 1000 / millis as usize, millis);
        assert_abs_diff_eq!(app.world().velocity(ball).x, 1.0, epsilon = 0.01);
    }
}

#[test]
fn a_jump_of_a_transform_places_a_collider_and_throws_nothing() {
    let mut app = app(JostlePlugin::default());
    let wall = app.world_mut().spawn((Collider::cuboid(0.2, 9.0, 9.0), Transform::from_xyz(-5.0, 0.0, 0.0))).id();
    let ball = app.world_mut().ball(Vec3::ZERO, Vec3::ZERO, ());
    frames(&mut app, 10, 20);
    app.world_mut().get_mut::<Transform>(wall).unwrap().translation.x = 5.0;
    frames(&mut app, 10, 20);
    assert_eq!((app.world().position(wall).x, app.world().position(ball)), (5.0, Vec3::ZERO));
}

#[test]
fn a_collider_under_a_turned_and_scaled_parent_is_right_from_the_first_step() {
    let mut app = app(JostlePlugin::default());
    let above = Transform::from_xyz(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let own = Transform::from_xyz(1.0, 0.0, 0.0).with_scale(Vec3::new(0.5, 3.0, 3.0));
    app.world_mut().spawn(above.with_scale(Vec3::splat(2.0))).with_child((Collider::cuboid(1.0, 1.0, 1.0), own));
    let balls = [3.9, 4.2].map(|x| app.world_mut().ball(Vec3::new(x, 3.0, 0.0), Vec3::NEG_Y * 100.0, ()));
    frames(&mut app, 1, 20);
    assert_abs_diff_eq!(app.world().position(balls[0]).y, 2.6, epsilon = 1e-3);
    assert_abs_diff_eq!(app.world().position(balls[1]).y, 1.0, epsilon = 1e-3);
}

#[test]
fn what_spins_turns_its_transform_evenly_between_steps() {
    let mut app = app(JostlePlugin::default());
    let spin = (AngularVelocity(Vec3::Z), Transform::default());
    let both = [
        app.world_mut().ball(Vec3::X * 9.0, Vec3::ZERO, spin),
        app.world_mut().spawn((Collider::sphere(1.0), spin)).id(),
    ];
    frames(&mut app, 10, 7);
    let angles =
        |app: &App| both.map(|entity| app.world().get::<Transform>(entity).unwrap().rotation.to_scaled_axis().z);
    for _ in 0..20 {
        let before = angles(&app);
        frames(&mut app, 1, 7);
        (0..2).for_each(|nth| assert_abs_diff_eq!(angles(&app)[nth] - before[nth], 0.007, epsilon = 1e-4));
    }
}

#[test]
fn a_game_that_pauses_by_not_stepping_sees_its_particles_stand_still() {
    let mut app = app(JostlePlugin::default());
    app.configure_sets(bevy_app::FixedPostUpdate, JostleSystems.run_if(|time: Res<Time>| time.elapsed_secs() < 0.11));
    let ball = app.world_mut().ball(Vec3::ZERO, Vec3::X, Transform::default());
    frames(&mut app, 20, 7);
    for _ in 0..5 {
        frames(&mut app, 1, 7);
        assert_abs_diff_eq!(shown(&app, ball).x, 0.1, epsilon = 1e-6);
    }
}
