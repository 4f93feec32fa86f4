//! What a game does to a body while particles push it.

use crate::*;
use std::time::Duration;

/// A weightless world in which a particle presses a body along X in every step.
fn pressed(body: impl Bundle) -> (App, Entity, Entity) {
    let mut app = two_way();
    app.insert_resource(Gravity(Vec3::ZERO));
    let body = app.world_mut().spawn((RigidBody::Dynamic, at(0.0, 5.0), body)).id();
    let ball = ball(&mut app, -0.6, 5.0, (jostle::Mass(0.2), jostle::Acceleration(Vec3::X * 5.0)));
    run(&mut app, 10);
    (app, body, ball)
}

fn cube() -> Collider {
    Collider::cuboid(1.0, 1.0, 1.0)
}

/// Runs frames until one has taken a step.
fn step(app: &mut App) {
    let elapsed = |app: &App| app.world().resource::<Time<Physics>>().elapsed();
    let before = elapsed(app);
    while elapsed(app) == before {
        app.update();
    }
}

fn assert_placed(app: &App, body: Entity, z: f32, turn: Quat) {
    let (position, rotation) = app.world().entity(body).components::<(&Position, &Rotation)>();
    assert!((position.z - z).abs() < 0.01 && rotation.0.angle_between(turn) < 0.01, "{position:?} {rotation:?} at {z}");
}

/// Six times, moves the body along Z and turns it about X, and takes the particle along.
fn assert_teleports((mut app, body, ball): (App, Entity, Entity), teleport: impl Fn(&mut World, Entity, f32, Quat)) {
    let speed = |app: &App| app.world().get::<LinearVelocity>(body).unwrap().x;
    for nth in 1..=6 {
        let (z, turn) = (3.0 * nth as f32, Quat::from_rotation_x(0.7 * nth as f32));
        teleport(app.world_mut(), body, z, turn);
        app.world_mut().get_mut::<jostle::Position>(ball).unwrap().z = z;
        step(&mut app);
        assert_placed(&app, body, z, turn);
        run(&mut app, 3);
        let before = speed(&app);
        step(&mut app);
        assert!(speed(&app) > before + 0.005, "the particle no longer pushes");
    }
}

fn by_transform(world: &mut World, body: Entity, z: f32, turn: Quat) {
    let mut transform = world.get_mut::<Transform>(body).unwrap();
    (transform.translation.z, transform.rotation) = (z, turn);
}

#[test]
fn a_pushed_body_goes_where_its_transform_is_put_at_any_frame_rate() {
    for frame in [5, 17, 50] {
        let child = children![(cube(), Transform::default())];
        for mut scene in [pressed(cube()), pressed(child)] {
            scene.0.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(frame)));
            assert_teleports(scene, by_transform);
        }
    }
}

#[test]
fn an_interpolated_body_goes_where_a_fixed_system_puts_it() {
    #[derive(Resource)]
    struct Order(Entity, f32, Quat);
    for frame in [5, 17, 50] {
        let mut scene = pressed((cube(), TransformInterpolation));
        scene.0.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(frame)));
        scene.0.add_systems(FixedUpdate, |world: &mut World| {
            if let Some(Order(body, z, turn)) = world.remove_resource() {
                by_transform(world, body, z, turn);
            }
        });
        assert_teleports(scene, |world, body, z, turn| world.insert_resource(Order(body, z, turn)));
    }
}

#[test]
fn a_pushed_body_goes_where_its_position_is_put() {
    assert_teleports(pressed(cube()), |world, body, z, turn| {
        world.get_mut::<Position>(body).unwrap().z = z;
        world.get_mut::<Rotation>(body).unwrap().0 = turn;
    });
}

#[test]
fn a_pushed_body_goes_with_its_parent() {
    let (mut app, body, _) = pressed(cube());
    let parent = app.world_mut().spawn(Transform::default()).add_child(body).id();
    run(&mut app, 2);
    app.world_mut().get_mut::<Transform>(parent).unwrap().translation.z = 3.0;
    app.update();
    assert_placed(&app, body, 3.0, Quat::IDENTITY);
}

#[test]
fn a_body_that_was_pushed_before_a_pause_can_be_placed_during_it() {
    let (mut app, body, _) = pressed(cube());
    app.world_mut().resource_mut::<Time<Physics>>().pause();
    for nth in 1..=4 {
        let (z, turn) = (3.0 * nth as f32, Quat::from_rotation_x(0.7 * nth as f32));
        by_transform(app.world_mut(), body, z, turn);
        app.update();
        assert_placed(&app, body, z, turn);
    }
}

/// A world in which a particle has struck a sleeping body in the last step.
fn struck() -> (App, Entity) {
    let mut app = two_way();
    app.insert_resource(Gravity(Vec3::ZERO));
    let body = app.world_mut().spawn((RigidBody::Dynamic, cube(), at(0.0, 5.0))).id();
    run(&mut app, 90);
    ball(&mut app, -0.62, 5.0, (jostle::Mass(1.0), jostle::Velocity(Vec3::X * 6.0)));
    app.update();
    assert!(app.world().entity(body).contains::<Sleeping>());
    assert!(app.world().get::<Transform>(body).unwrap().translation.x > 0.01);
    (app, body)
}

#[test]
fn a_sleeper_that_has_just_been_struck_goes_where_its_transform_is_put() {
    let ((mut app, body), turn) = (struck(), Quat::from_rotation_x(0.7));
    by_transform(app.world_mut(), body, 3.0, turn);
    app.update();
    assert_placed(&app, body, 3.0, turn);
}

#[test]
fn a_push_wakes_a_sleeper_and_moves_its_bounding_box() {
    let (mut app, body) = struck();
    let pushed_to = app.world().get::<Position>(body).unwrap().x;
    // The broad phase must see the body where the push has left it.
    let check = move |boxes: Query<&ColliderAabb>| {
        assert!((boxes.get(body).unwrap().center().x - pushed_to).abs() < 1e-4);
    };
    app.add_systems(PhysicsSchedule, check.in_set(PhysicsStepSystems::NarrowPhase).ambiguous_with_all());
    app.update();
    assert!(!app.world().entity(body).contains::<Sleeping>());
}
