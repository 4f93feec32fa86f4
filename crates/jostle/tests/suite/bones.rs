//! Jiggle and inverse kinematics.

use crate::rig::*;
use bevy_app::{AnimationSystems, PostUpdate};
use bevy_transform::components::Transform;

/// A base, and joints that each lie `lengths` along Y from the last.
fn limb(world: &mut World, base: Transform, lengths: &[f32]) -> Vec<Entity> {
    let mut joints = vec![world.spawn(base).id()];
    for &length in [0.0].iter().chain(lengths) {
        joints.push(world.spawn((Transform::from_xyz(0.0, length, 0.0), ChildOf(*joints.last().unwrap()))).id());
    }
    joints
}

fn points(world: &World, joints: &[Entity]) -> Vec<Vec3> {
    let place = |above: &mut Transform, &joint: &Entity| {
        *above = *above * *world.get::<Transform>(joint).unwrap();
        Some(above.translation)
    };
    joints.iter().scan(Transform::default(), place).skip(1).collect()
}

#[test]
fn a_chain_reaches_what_it_can_towards_its_pole_and_points_straight_at_the_rest() {
    let mut random = Random::new(1);
    for lengths in [&[0.5, 0.4][..], &[0.3, 0.3, 0.2, 0.1], &[0.1; 9]].into_iter().cycle().take(300) {
        let (mut world, origin) = (world(), in_cube(&mut random));
        let base = Transform::from_translation(origin)
            .with_rotation(Quat::from_scaled_axis(in_cube(&mut random)))
            .with_scale(Vec3::splat(2.0));
        let (joints, pole) = (limb(&mut world, base, lengths), in_cube(&mut random));
        let (way, distance) = (in_cube(&mut random).normalize(), 1.4 + 1.1 * random.signed());
        world
            .entity_mut(*joints.last().unwrap())
            .insert(Reach::new(lengths.len() as u32, origin + way * distance).with_pole(origin + pole));
        world.run(2);
        let points = points(&world, &joints);
        let miss = points.last().unwrap().distance(origin + way * distance.min(1.8));
        let bulge = points.iter().map(|&point| (point - origin).reject_from(way)).sum::<Vec3>();
        assert!(miss < 1e-3, "{lengths:?} at {distance}: {miss}");
        assert!(if distance < 1.8 { bulge.angle_between(pole.reject_from(way)) < 0.01 } else { bulge.length() < 1e-4 });
    }
}

#[test]
fn joints_keep_to_their_limits_and_reach_what_those_allow() {
    let mut random = Random::new(1);
    for _ in 0..200 {
        let mut world = world();
        let joints = limb(&mut world, Transform::default(), &[0.5, 0.5]);
        let target = in_cube(&mut random).normalize() * (0.6 + 0.35 * random.signed());
        world.entity_mut(joints[2]).insert(JointLimit::hinge(Vec3::X, 0.0, 2.0));
        world.entity_mut(joints[3]).insert(Reach::new(2, target));
        world.run(1);
        let (axis, angle) = world.get::<Transform>(joints[2]).unwrap().rotation.to_axis_angle();
        assert!(axis.x > 0.9999 && angle <= 2.0001, "{axis} {angle}");
        let miss = points(&world, &joints)[2].distance(target);
        assert!(
            miss < (1f32.cos() - target.length()).max(0.0) + 2e-3,
            "{target}: {miss} {angle} {:?}",
            points(&world, &joints)
        );

        world.entity_mut(joints[1]).insert(JointLimit::cone(0.4));
        world.run(1);
        assert!(world.get::<Transform>(joints[1]).unwrap().rotation.angle_between(Quat::IDENTITY) < 0.401);
    }
}

#[test]
fn bones_jiggle_after_the_animation_and_return_to_it() {
    for animated in [false, true] {
        let mut app = crate::sway::app(60.0);
        let joints = limb(app.world_mut(), Transform::default(), &[0.25; 4]);
        let (base, elbow, bend) = (joints[0], joints[2], Quat::from_rotation_x(0.5));
        app.world_mut().get_mut::<Transform>(elbow).unwrap().rotation = bend;
        let animate = move |mut transforms: Query<&mut Transform>| transforms.get_mut(elbow).unwrap().rotation = bend;
        app.add_systems(PostUpdate, animate.run_if(move || animated).in_set(AnimationSystems));
        app.world_mut().entity_mut(joints[5]).insert(Jiggle { bones: 4 });
        let (rest, mut lag) = (points(app.world(), &joints), 0f32);
        for frame in 0..240 {
            app.world_mut().get_mut::<Transform>(base).unwrap().translation.x = frame as f32 / 30.0;
            app.update();
            let now = points(app.world(), &joints);
            assert!(now.windows(2).all(|it| (it[0].distance(it[1]) - 0.25).abs() < 1e-4));
            lag = lag.max(now[0].x - now[4].x);
        }
        assert!(
            lag > 0.04 && (points(app.world(), &joints)[4] - rest[4]).distance(Vec3::X * 239.0 / 30.0) < 1e-4,
            "{lag}"
        );
        app.world_mut().entity_mut(joints[5]).remove::<Jiggle>();
        app.update();
        assert_eq!(app.world().get::<Transform>(elbow).unwrap().rotation, bend);
    }
}

#[test]
fn a_chain_with_too_few_joints_is_named() {
    let mut world = world();
    let joints = limb(&mut world, Transform::default(), &[1.0]);
    world.entity_mut(joints[2]).insert((Reach::new(3, Vec3::X), Jiggle { bones: 0 }));
    let lines = warnings(|| world.run(3));
    assert!(
        lines.len() == 2
            && lines[0].contains("needs 3 ancestors with a Transform, and has 2")
            && lines[1].contains("0 bones"),
        "{lines:?}"
    );
}
