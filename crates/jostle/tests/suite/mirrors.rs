//! Things are where they are drawn, under parents that are mirrored, turned and unevenly scaled.

use crate::plugin::{app, frames, shown};
use crate::rig::*;
use bevy_app::App;
use bevy_transform::prelude::*;
use jostle::glam::{Affine3A, Mat3};
use std::f32::consts::FRAC_PI_2;

fn any_turn(random: &mut Random) -> Quat {
    Quat::from_scaled_axis(in_cube(random) * 3.0)
}

fn quarter_turns(random: &mut Random) -> Quat {
    Vec3::AXES
        .into_iter()
        .map(|axis| Quat::from_axis_angle(axis, (random.signed() * 2.0).round() * FRAC_PI_2))
        .product()
}

/// A chain of four mirrored transforms with no shear: below the first uneven scale, all turns are quarter turns.
fn chain(world: &mut World, random: &mut Random) -> Entity {
    let (mut last, even) = (None, (2.0 + 2.0 * random.signed()).round() as usize);
    for depth in 0..4 {
        let stretch = if depth < even { Vec3::splat(1.2) } else { 1.0 + 0.5 * in_cube(random) };
        let rotation = if depth <= even { any_turn(random) } else { quarter_turns(random) };
        let mut link = world.spawn(Transform {
            translation: in_cube(random),
            rotation,
            scale: stretch * in_cube(random).signum(),
        });
        last.into_iter().for_each(|parent| _ = link.insert(ChildOf(parent)));
        last = Some(link.id());
    }
    last.unwrap()
}

fn drawn(app: &App, entity: Entity) -> Affine3A {
    app.world().get::<GlobalTransform>(entity).unwrap().affine()
}

#[track_caller]
fn assert_drawn_as_it_is(app: &App, collider: Entity) {
    let world = app.world();
    let (rotation, scale) = (world.get::<Rotation>(collider).unwrap(), world.get::<ColliderScale>(collider).unwrap());
    let placed = Affine3A::from_scale_rotation_translation(scale.0, rotation.0, world.position(collider));
    assert!(placed.abs_diff_eq(drawn(app, collider), 1e-4), "{placed} is drawn at {}", drawn(app, collider));
}

#[test]
fn a_collider_and_a_body_are_where_they_are_drawn_under_any_chain_without_shear() {
    let (mut app, mut random) = (app(JostlePlugin::default()), Random::new(1));
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    for nth in 0..60 {
        let end = chain(app.world_mut(), &mut random);
        app.world_mut().entity_mut(end).insert((Collider::convex_hull(&corners).unwrap(), Layers::new(1, 0)));
        if nth % 2 == 0 {
            app.world_mut().entity_mut(end).insert(RigidBody);
        }
        frames(&mut app, 2, 20);
        assert_drawn_as_it_is(&app, end);
        let [from, face] = [1.0, 1.0 / 3.0].map(|along| drawn(&app, end).transform_point3(Vec3::splat(along)));
        let cast = |In([from, face]): In<[Vec3; 2]>, spatial: SpatialQuery| spatial.cast_ray(from, face - from, 99.0);
        let hit = app.world_mut().run_system_cached_with(cast, [from, face]).unwrap().unwrap();
        assert!(hit.point.distance(face) < 1e-3);
        app.world_mut().despawn(end);
    }
}

#[test]
fn an_emitter_fires_and_a_force_acts_as_they_are_drawn() {
    let mut random = Random::new(2);
    for _ in 0..20 {
        let mut app = app(JostlePlugin::default());
        let end = chain(app.world_mut(), &mut random);
        let axis = Vec3::AXES[(1.0 + random.signed()).round() as usize];
        app.world_mut().entity_mut(end).insert((Emitter::burst(1).with_velocity(axis), Force::attractor(0.0)));
        frames(&mut app, 1, 20);
        let (position, velocity) = app.world_mut().states()[0];
        assert!(velocity.distance(drawn(&app, end).transform_vector3(axis).normalize()) < 1e-4);
        assert!((position - velocity * 0.02).distance(shown(&app, end)) < 1e-4);
    }
}

#[test]
fn what_spins_under_a_mirror_is_drawn_turning_the_way_that_it_does() {
    let (mut app, mut random) = (app(JostlePlugin::manual()), Random::new(3));
    for _ in 0..20 {
        let (mirror, world) = (in_cube(&mut random).signum(), app.world_mut());
        let parent = world.spawn(Transform::from_rotation(any_turn(&mut random)).with_scale(mirror * 2.0)).id();
        let own = Transform::from_rotation(any_turn(&mut random));
        let spinning = (AngularVelocity(in_cube(&mut random) * 9.0), own, ChildOf(parent), Layers::NONE);
        let ball = world.spawn((Particle, spinning.clone())).id();
        let body = world.spawn((RigidBody, Collider::cuboid(1.0, 2.0, 3.0), spinning)).id();
        jostle::step(world, 0.1);
        frames(&mut app, 1, 1);
        assert_drawn_as_it_is(&app, body);
        let turn = Mat3::from_quat(app.world().get::<Rotation>(ball).unwrap().0) * Mat3::from_diagonal(mirror * 2.0);
        assert!(turn.abs_diff_eq(drawn(&app, ball).matrix3.into(), 1e-4));
    }
}

#[test]
fn a_collider_keeps_its_shape_as_physics_turns_it_under_an_uneven_scale() {
    let mut app = app(JostlePlugin::manual());
    let scale = Vec3::new(-2.0, 0.5, 3.0);
    let parent = app.world_mut().spawn(Transform::from_scale(scale)).id();
    let wheel = (Collider::cuboid(1.0, 1.0, 1.0), Velocity::default(), AngularVelocity(Vec3::Z * FRAC_PI_2));
    let wheel = app.world_mut().spawn((wheel, Transform::default(), ChildOf(parent))).id();
    for _ in 0..3 {
        app.world_mut().run(60);
        frames(&mut app, 1, 1);
        assert_eq!(app.world().get::<ColliderScale>(wheel).unwrap().0, scale);
        assert_drawn_as_it_is(&app, wheel);
    }
}

#[test]
fn a_turn_in_the_plane_of_an_even_scale_changes_no_bit_of_it() {
    let (mut app, scale) = (app(JostlePlugin::default()), Vec3::new(-0.7, 0.7, 1.0));
    let parent = app.world_mut().spawn(Transform::from_scale(scale)).id();
    let paddle = app.world_mut().spawn((Collider::rectangle(1.0, 2.0), Transform::default(), ChildOf(parent))).id();
    for _ in 0..20 {
        app.world_mut().get_mut::<Transform>(paddle).unwrap().rotate_z(0.1);
        frames(&mut app, 1, 20);
        assert_eq!(app.world().get::<ColliderScale>(paddle).unwrap().0, scale);
    }
}

#[test]
fn a_mirrored_conveyor_runs_the_other_way() {
    let mut app = app(JostlePlugin::default());
    app.insert_resource(Gravity::default());
    let belt = (Collider::cuboid(9.0, 0.2, 9.0), SurfaceVelocity(Vec3::X), Transform::default());
    app.world_mut().spawn(Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0))).with_child(belt);
    let ball = app.world_mut().ball(Vec3::Y * 0.2, Vec3::ZERO, ());
    frames(&mut app, 50, 20);
    assert!(app.world().velocity(ball).distance(Vec3::NEG_X) < 1e-3);
}
