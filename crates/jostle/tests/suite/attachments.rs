//! The children of what physics moves go with it, within each step and to its end.

use crate::plugin::{app, frames, shown};
use crate::rig::*;
use bevy_app::{App, Update};
use bevy_time::Time;
use bevy_transform::prelude::*;

/// Spawns something that physics moves at a velocity, with a radius of 0.5.
type Carrier = fn(&mut World, Vec3) -> Entity;

const CARRIERS: [Carrier; 4] = [
    |world, velocity| world.spawn((RigidBody, Collider::sphere(0.5), Velocity(velocity), Transform::default())).id(),
    |world, velocity| world.spawn((Particle, Radius(0.5), Velocity(velocity), Transform::default())).id(),
    |world, velocity| world.spawn((Collider::sphere(0.5), Velocity(velocity), Transform::default())).id(),
    |world, walk| {
        world.spawn((Character { walk, ..Character::default() }, Collider::sphere(0.5), Transform::default())).id()
    },
];

fn child(app: &mut App, parent: Entity, place: Vec3, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn((bundle, Transform::from_translation(place), ChildOf(parent))).id()
}

#[test]
fn a_child_is_where_its_parent_puts_it_after_every_frame_and_queries_find_it_there() {
    for (carrier, millis) in CARRIERS.into_iter().flat_map(|carrier| [(carrier, 7), (carrier, 45)]) {
        let mut app = app(JostlePlugin::default());
        let parent = carrier(app.world_mut(), Vec3::X * 80.0);
        app.world_mut().entity_mut(parent).insert(AngularVelocity(Vec3::Y * 5.0));
        let joint = child(&mut app, parent, Vec3::Z, ());
        let turret = child(&mut app, joint, Vec3::Z, Collider::sphere(0.2));
        let others = [
            child(&mut app, joint, Vec3::Z, Force::attractor(0.0)),
            child(&mut app, joint, Vec3::Z, Emitter::burst(0)),
        ];
        for _ in 0..30 {
            frames(&mut app, 1, millis);
            let world = app.world_mut();
            let place = world.position(parent) + world.get::<Rotation>(parent).unwrap().0 * Vec3::Z * 2.0;
            assert!([turret, others[0], others[1]].iter().all(|&it| world.position(it).distance(place) < 1e-4));
            let cast = |In(place): In<Vec3>, spatial: SpatialQuery| spatial.cast_ray(place + Vec3::Y, Vec3::NEG_Y, 2.0);
            assert_eq!(world.run_system_cached_with(cast, place).unwrap().unwrap().entity, turret);
            assert_abs_diff_eq!(shown(&app, turret).distance(shown(&app, parent)), 2.0, epsilon = 1e-3);
        }
    }
}

#[test]
fn a_child_pushes_a_particle_at_its_parents_speed_from_the_first_step_and_never_pushes_its_parent() {
    for (carrier, speed) in CARRIERS.into_iter().flat_map(|carrier| [(carrier, 3.0), (carrier, 100.0)]) {
        let mut app = app(JostlePlugin::default());
        let parent = carrier(app.world_mut(), Vec3::X * speed);
        let blade = child(&mut app, parent, Vec3::X * 0.3, Collider::cuboid(0.2, 6.0, 6.0));
        let ball = app.world_mut().ball(Vec3::new(0.52, 2.0, 0.0), Vec3::ZERO, ());
        for _ in 0..10 {
            frames(&mut app, 1, 20);
            let world = app.world();
            assert!(world.velocity(parent).distance(Vec3::X * speed) < 1e-3);
            assert!(world.velocity(ball).distance(Vec3::X * speed) < 0.01 * speed, "{}", world.velocity(ball));
            assert_abs_diff_eq!(world.position(ball).x - world.position(blade).x, 0.2, epsilon = 0.01);
        }
    }
}

#[test]
fn a_tray_on_a_body_that_lands_stops_with_it_throws_nothing_and_lets_all_sleep() {
    for carrier in &CARRIERS[..2] {
        let mut app = app(JostlePlugin::default());
        app.insert_resource(Gravity::default()).world_mut().spawn(Bounds::floor(-2.0));
        let parent = carrier(app.world_mut(), Vec3::ZERO);
        let tray = child(&mut app, parent, Vec3::Y * 0.5, Collider::cuboid(4.0, 0.2, 4.0));
        let cargo = (RigidBody, Collider::cuboid(0.2, 0.2, 0.2), Position(Vec3::new(-1.0, 0.7, 0.0)));
        let loads = [app.world_mut().ball(Vec3::new(1.0, 0.7, 0.0), Vec3::ZERO, ()), app.world_mut().spawn(cargo).id()];
        for _ in 0..150 {
            frames(&mut app, 1, 20);
            for load in loads {
                assert_abs_diff_eq!(app.world().position(load).y - app.world().position(tray).y, 0.2, epsilon = 0.02);
            }
        }
        let stats = app.world().stats();
        assert_eq!((stats.sleeping, stats.sleeping_bodies), (stats.particles, stats.bodies));
    }
}

#[test]
fn a_load_does_not_slip_on_the_deck_of_a_parent_that_gathers_speed() {
    for carrier in &CARRIERS[..2] {
        let mut app = app(JostlePlugin::default());
        app.insert_resource(Gravity::default());
        let parent = carrier(app.world_mut(), Vec3::ZERO);
        app.world_mut().entity_mut(parent).insert((GravityScale(0.0), Acceleration(Vec3::X * 3.0)));
        child(&mut app, parent, Vec3::Y, Collider::cuboid(4.0, 0.2, 4.0));
        let places = [-1.0, 1.0].map(|z| Vec3::new(0.0, 1.2, z));
        let cargo = (RigidBody, Collider::cuboid(0.4, 0.2, 0.4), Position(places[1]));
        let loads = [app.world_mut().ball(places[0], Vec3::ZERO, ()), app.world_mut().spawn(cargo).id()];
        frames(&mut app, 150, 20);
        for (load, start) in loads.into_iter().zip(places) {
            let place = app.world().position(load) - app.world().position(parent);
            assert!(place.distance(start) < 2e-3, "{place}");
        }
    }
}

#[test]
fn a_child_of_a_sleeping_body_moves_in_the_step_in_which_that_is_struck() {
    let mut app = app(JostlePlugin::default());
    let parent = CARRIERS[0](app.world_mut(), Vec3::ZERO);
    let blade = child(&mut app, parent, Vec3::Y * 2.0, Collider::cuboid(0.2, 1.0, 1.0));
    let ball = app.world_mut().ball(Vec3::new(0.25, 2.0, 0.0), Vec3::ZERO, ());
    frames(&mut app, 60, 20);
    assert_eq!((app.world().stats().sleeping, app.world().stats().sleeping_bodies), (1, 1));
    app.world_mut().spawn((RigidBody, Collider::sphere(0.5), Position(Vec3::NEG_X * 1.1), Velocity(Vec3::X * 40.0)));
    frames(&mut app, 1, 20);
    let world = app.world();
    assert!(world.position(blade).x > 0.2);
    assert!(world.position(ball).x - world.position(blade).x > 0.19);
    assert_relative_eq!(world.velocity(ball).x, world.velocity(parent).x, max_relative = 0.05);
}

#[test]
fn a_platform_that_is_animated_or_spins_on_a_body_carries_at_the_sum_of_both_motions() {
    for millis in [7, 20, 33] {
        let mut app = app(JostlePlugin::default());
        app.insert_resource(Gravity::default());
        let ship = CARRIERS[0](app.world_mut(), Vec3::X * 30.0);
        app.world_mut().entity_mut(ship).insert(GravityScale(0.0));
        let lift = child(&mut app, ship, Vec3::Y, Collider::cuboid(4.0, 0.2, 4.0));
        let hub = child(&mut app, ship, Vec3::Z * 20.0, (Collider::sphere(0.1), AngularVelocity(Vec3::Y)));
        child(&mut app, hub, Vec3::Y, Collider::cylinder(3.0, 0.2));
        app.add_systems(Update, move |time: Res<Time>, mut transforms: Query<&mut Transform>| {
            transforms.get_mut(lift).unwrap().translation.y += 0.5 * time.delta_secs();
        });
        let lifted = app.world_mut().ball(Vec3::Y * 1.2, Vec3::X * 30.0, ());
        let turned = app.world_mut().ball(Vec3::new(0.0, 1.2, 22.0), Vec3::X * 32.0, ());
        frames(&mut app, 1000 / millis as usize, millis);
        for _ in 0..20 {
            frames(&mut app, 1, millis);
            let world = app.world();
            assert!(world.velocity(lifted).distance(Vec3::new(30.0, 0.5, 0.0)) < 0.01, "{}", world.velocity(lifted));
            let around = Vec3::Y.cross(world.position(turned) - world.position(hub));
            assert!(world.velocity(turned).distance(Vec3::X * 30.0 + around) < 0.01, "{}", world.velocity(turned));
        }
    }
}

#[test]
fn a_child_sensor_and_a_child_force_keep_up_with_a_particle_that_flies_along() {
    for carrier in CARRIERS {
        let mut app = app(JostlePlugin::default());
        let parent = carrier(app.world_mut(), Vec3::X * 100.0);
        let sensor = child(&mut app, parent, Vec3::Y * 2.0, (Collider::sphere(0.2), Sensor, Touching::default()));
        child(&mut app, parent, Vec3::Y * -2.0, Force::wind(Vec3::new(100.0, 0.0, 0.1), 5.0).in_sphere(0.2));
        let [sensed, blown] =
            [2.0, -2.0].map(|y| app.world_mut().ball(Vec3::Y * y, Vec3::X * 100.0, Layers::new(1, 1)));
        for _ in 0..10 {
            frames(&mut app, 1, 20);
            assert_eq!(**app.world().get::<Touching>(sensor).unwrap(), [sensed]);
            assert!(app.world().resource::<Messages<ContactEnded>>().is_empty());
        }
        assert_relative_eq!(app.world().velocity(blown).z, 0.1 * (1.0 - f32::exp(-1.0)), max_relative = 0.02);
    }
}

#[test]
fn a_child_that_loses_its_parent_stands_still() {
    let mut app = app(JostlePlugin::default());
    let parent = CARRIERS[0](app.world_mut(), Vec3::X * 10.0);
    let blade = child(&mut app, parent, Vec3::Y * 2.0, Collider::cuboid(0.2, 1.0, 1.0));
    frames(&mut app, 10, 20);
    app.world_mut().entity_mut(blade).remove::<ChildOf>().insert(Transform::from_xyz(2.0, 2.0, 0.0));
    let ball = app.world_mut().ball(Vec3::new(2.21, 2.0, 0.0), Vec3::ZERO, ());
    frames(&mut app, 10, 20);
    assert_eq!(app.world().velocity(ball), Vec3::ZERO);
}

#[test]
fn a_rollback_replays_children_to_the_bit() {
    for carrier in CARRIERS {
        let mut app = app(JostlePlugin::default());
        app.insert_resource(Gravity::default()).world_mut().spawn(Bounds::floor(-1.0));
        let parent = carrier(app.world_mut(), Vec3::X * 3.0);
        app.world_mut().entity_mut(parent).insert(AngularVelocity(Vec3::Y * 2.0));
        child(&mut app, parent, Vec3::X, (Collider::cuboid(2.0, 0.4, 0.2), Force::attractor(3.0).in_sphere(2.0)));
        child(&mut app, parent, Vec3::ONE, Emitter::per_second(100.0).with_inherited_velocity(0.5));
        frames(&mut app, 20, 20);
        let snapshot = Snapshot::take(app.world_mut());
        let hashes = [20, 10].map(|millis| {
            frames(&mut app, 600 / millis as usize, millis);
            let hash = app.world_mut().hash();
            snapshot.restore(app.world_mut());
            hash
        });
        assert_eq!(hashes[0], hashes[1]);
    }
}
