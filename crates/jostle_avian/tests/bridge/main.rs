//! The bridge, against the real Avian.

mod margins;
mod teleports;

use avian3d::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use jostle_avian::{JostleAvianPlugin, Mirror};

/// An app that takes one step in each update, with ground whose top is at zero.
fn app(bridge: Option<JostleAvianPlugin>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default()));
    bridge.map(|bridge| app.add_plugins(bridge));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).insert_resource(Time::<Fixed>::from_hz(60.0));
    app.world_mut().spawn((RigidBody::Static, Collider::cuboid(60.0, 1.0, 60.0), at(0.0, -0.5)));
    app.finish();
    app.update();
    app
}

fn one_way() -> App {
    app(Some(JostleAvianPlugin::default()))
}

fn two_way() -> App {
    app(Some(JostleAvianPlugin::default().pushing_back()))
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn run(app: &mut App, steps: usize) {
    (0..steps).for_each(|_| app.update());
}

fn ball(app: &mut App, x: f32, y: f32, extra: impl Bundle) -> Entity {
    app.world_mut().spawn((jostle::Particle, jostle::Position(Vec3::new(x, y, 0.0)), extra)).id()
}

fn place(app: &App, ball: Entity) -> Vec3 {
    app.world().get::<jostle::Position>(ball).unwrap().0
}

/// A block of 12×12 particles in so many layers, from a height.
fn pour(app: &mut App, layers: u32, height: f32) {
    for nth in 0..144 * layers {
        let cell = UVec3::new(nth % 12, nth / 144, nth / 12 % 12).as_vec3() - Vec3::new(5.5, 0.0, 5.5);
        let jitter = Vec3::new((nth as f32).sin(), 0.0, (1.7 * nth as f32).sin()) * 0.01;
        app.world_mut().spawn((jostle::Particle, jostle::Position(cell * 0.23 + jitter + Vec3::Y * height)));
    }
}

/// One of each kind, with its top half a metre above its origin.
fn shapes() -> Vec<Collider> {
    let corners = vec![Vec3::new(-1.0, 0.5, -1.0), Vec3::new(0.0, 0.5, 2.0), Vec3::new(1.0, 0.5, -1.0)];
    vec![
        Collider::sphere(0.5),
        Collider::cuboid(1.0, 1.0, 1.0),
        Collider::round_cuboid(0.9, 0.9, 0.9, 0.1), // Avian does not scale the rounding.
        Collider::cylinder(0.5, 1.0),
        Collider::cone(0.5, 1.0),
        Collider::capsule(0.25, 0.5),
        Collider::capsule_endpoints(0.25, Vec3::new(-1.0, 0.25, 0.0), Vec3::new(3.0, 0.25, 0.0)),
        Collider::triangle(corners[0], corners[1], corners[2]),
        Collider::trimesh(corners.clone(), vec![[0, 1, 2]]),
        Collider::convex_hull(&[corners, vec![Vec3::ZERO]].concat()).unwrap(),
        Collider::heightfield(vec![vec![0.5; 3]; 3], Vec3::ONE),
        Collider::voxels(Vec3::splat(0.5), &[[0, 0, 0], [-1, 0, 0], [0, 0, -1], [-1, 0, -1]].map(IVec3::from)),
        Collider::compound(vec![(Vec3::Y * 0.25, Quat::from_rotation_x(1.0), Collider::sphere(0.25))]),
    ]
}

#[test]
fn a_particle_rests_on_every_shape_at_its_scale() {
    for shape in shapes() {
        let (mut app, name) = (one_way(), format!("{shape:?}"));
        app.world_mut().spawn((RigidBody::Static, shape, at(0.0, 2.0).with_scale(Vec3::splat(2.0))));
        app.world_mut().spawn((RigidBody::Static, Collider::segment(Vec3::ZERO, Vec3::X)));
        let ball = ball(&mut app, 0.0, 3.3, ());
        run(&mut app, 25);
        assert!((place(&app, ball).y - 3.1).abs() < 2e-3, "{} on {name}", place(&app, ball));
    }
}

#[test]
fn particles_follow_gravity_pause_and_speed_as_bodies_do() {
    let mut app = one_way();
    app.insert_resource(Gravity(Vec3::X * 2.0))
        .insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_millis(7)));
    let body = app.world_mut().spawn((RigidBody::Dynamic, Collider::sphere(0.1), at(0.0, 5.0))).id();
    let ball = ball(&mut app, 0.0, 9.0, Transform::default());
    for (is_paused, speed) in [(false, 1.0), (true, 1.0), (false, 0.25), (true, 0.25), (false, 1.0)] {
        let mut clock = app.world_mut().resource_mut::<Time<Physics>>();
        clock.set_relative_speed(speed);
        if is_paused {
            clock.pause()
        } else {
            clock.unpause()
        }
        run(&mut app, 50);
        let velocities =
            (app.world().get::<LinearVelocity>(body).unwrap().0, app.world().get::<jostle::Velocity>(ball).unwrap().0);
        assert!(velocities.0.x > 0.5 && velocities.0.abs_diff_eq(velocities.1, 1e-4), "{velocities:?}");
        for _ in 0..if is_paused { 5 } else { 0 } {
            app.update();
            assert_eq!(app.world().get::<Transform>(ball).unwrap().translation, place(&app, ball));
        }
    }
}

#[test]
fn layers_sensors_and_disabling_let_particles_through() {
    let changes: [fn(&mut EntityWorldMut); 6] = [
        |it| _ = it.insert(CollisionLayers::from_bits(2, 2)),
        |it| _ = it.insert(Sensor),
        |it| _ = it.insert(ColliderDisabled),
        |it| _ = it.insert(Disabled),
        |it| _ = it.remove::<Collider>(),
        |it| _ = it.insert(Collider::cuboid(0.1, 0.1, 0.1)),
    ];
    for (nth, change) in changes.into_iter().enumerate() {
        let mut app = one_way();
        let shelf = app.world_mut().spawn((RigidBody::Static, Collider::cuboid(2.0, 0.2, 2.0), at(0.0, 1.0))).id();
        let ball = ball(&mut app, 0.5, 1.3, ());
        run(&mut app, 120);
        assert!(place(&app, ball).y > 1.19 && app.world().resource::<jostle::StepStats>().sleeping == 1);
        change(&mut app.world_mut().entity_mut(shelf));
        run(&mut app, 60);
        assert!(place(&app, ball).y < 0.11, "change {nth}");
    }
}

#[test]
fn a_sensor_reports_through_its_mirror_which_goes_with_it() {
    let mut app = one_way();
    let goal = app.world_mut().spawn((Collider::sphere(0.5), Sensor, at(0.0, 2.0))).id();
    let ball = ball(&mut app, 0.0, 3.0, ());
    app.add_observer(move |event: On<jostle::ContactStarted>, mirrors: Query<&Mirror>, mut commands: Commands| {
        assert_eq!((mirrors.get(event.entity).unwrap().source(), event.other), (goal, ball));
        commands.entity(goal).despawn();
    });
    run(&mut app, 30);
    assert_eq!(app.world_mut().query::<&Mirror>().iter(app.world()).count(), 1);
}

#[test]
fn a_child_collider_carries_a_particle_without_lag_and_a_teleport_throws_nothing() {
    let mut app = one_way();
    let lift =
        app.world_mut().spawn((RigidBody::Kinematic, LinearVelocity(Vec3::new(0.5, 1.0, 0.0)), at(0.0, 0.0))).id();
    app.world_mut().spawn((Collider::cuboid(2.0, 0.2, 2.0), at(5.0, 1.0), ChildOf(lift)));
    let ball = ball(&mut app, 5.0, 1.3, ());
    run(&mut app, 90);
    let above = place(&app, ball).y - app.world().get::<Position>(lift).unwrap().y;
    let velocity = |app: &App| app.world().get::<jostle::Velocity>(ball).unwrap().0;
    assert!((above - 1.2).abs() < 2e-3 && velocity(&app).abs_diff_eq(Vec3::new(0.5, 1.0, 0.0), 0.01), "{above}");
    app.world_mut().get_mut::<Position>(lift).unwrap().y += 3.0;
    run(&mut app, 2);
    assert!(velocity(&app).y < 1.0, "{}", velocity(&app));
}

#[test]
fn unless_it_is_asked_for_avian_changes_by_no_bit() {
    let outcome = |bridge: Option<JostleAvianPlugin>| {
        let (mut app, mut boxes) = (app(bridge), Vec::new());
        if bridge.is_some() {
            pour(&mut app, 5, 0.2);
        }
        for nth in 0..30 {
            let place = at(0.03 * nth as f32, 3.0).with_rotation(Quat::from_rotation_z(nth as f32));
            boxes.push(app.world_mut().spawn((RigidBody::Dynamic, Collider::cuboid(0.5, 0.4, 0.3), place)).id());
            run(&mut app, 20);
        }
        boxes.iter().map(|&body| *app.world().get::<Transform>(body).unwrap()).collect::<Vec<_>>()
    };
    let alone = outcome(None);
    assert!(alone == outcome(Some(JostleAvianPlugin::default())));
    assert!(alone != outcome(Some(JostleAvianPlugin::default().pushing_back())));
}

#[test]
fn a_blow_off_centre_keeps_momentum_and_turns_the_body() {
    let mut app = two_way();
    app.insert_resource(Gravity(Vec3::ZERO));
    let halves = [-0.5, 0.5].map(|y| (Collider::cuboid(1.0, 1.0, 1.0), ColliderDensity(5.0), at(0.0, y)));
    let body =
        app.world_mut().spawn((RigidBody::Dynamic, at(0.0, 5.0), Children::spawn(SpawnIter(halves.into_iter())))).id();
    let ball = ball(&mut app, -2.0, 5.6, (jostle::Velocity(Vec3::X * 6.0), jostle::Mass(2.0), jostle::Friction(0.0)));
    run(&mut app, 18);
    let (linear, angular) = app.world().entity(body).components::<(&LinearVelocity, &AngularVelocity)>();
    let left = app.world().get::<jostle::Velocity>(ball).unwrap().0;
    assert!((linear.0 * 10.0 + left * 2.0).abs_diff_eq(Vec3::X * 12.0, 0.02), "{linear:?} {left}");
    // With no bounce, the impulse is the approach over the sum of the inverse masses along the normal.
    let (inertia, impulse) = (50.0 / 12.0, 6.0 / (0.5 + 0.1 + 0.36 * 12.0 / 50.0));
    assert!((angular.z / (-impulse * 0.6 / inertia) - 1.0).abs() < 0.05, "{angular:?}");
}

#[test]
fn a_bed_of_particles_holds_a_body_up_and_a_buried_one_stays_calm() {
    for (density, height, pile) in [(20.0, 2.0, 0.1), (800.0, 2.0, 0.1), (20.0, 0.2, 0.6)] {
        let mut app = two_way();
        app.world_mut().spawn(jostle::Bounds::new(Vec3::new(-1.4, -9.0, -1.4), Vec3::new(1.4, 9.0, 1.4)));
        pour(&mut app, 6, pile);
        let slab = (RigidBody::Dynamic, Collider::cuboid(1.2, 0.4, 1.2), ColliderDensity(density), at(0.0, height));
        let slab = app.world_mut().spawn(slab).id();
        run(&mut app, 300);
        let before = app.world().get::<Transform>(slab).unwrap().translation;
        run(&mut app, 300);
        let after = app.world().get::<Transform>(slab).unwrap().translation;
        let is_placed = if height > pile { (0.7..1.4).contains(&after.y) } else { (after.y - 0.2).abs() < 0.01 };
        assert!(is_placed && after.distance(before) < 0.01, "{density} kg/m³ went from {before} to {after}");
    }
}
