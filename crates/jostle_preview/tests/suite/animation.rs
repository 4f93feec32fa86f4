//! Clips, blends, forward kinematics and skinning.

use crate::rig::*;

fn turned(angle: f32) -> Transform {
    Transform::from_rotation(Quat::from_rotation_z(angle))
}

fn angle(pose: &Pose, joint: Entity) -> f32 {
    pose.0[&joint].rotation.to_scaled_axis().z
}

/// A shoulder at the origin, and an elbow 1 m along X.
fn arm() -> (World, [Entity; 2]) {
    let mut world = World::new();
    let shoulder = world.spawn(Transform::IDENTITY).id();
    let elbow = world.spawn((Transform::from_translation(Vec3::X), ChildOf(shoulder))).id();
    (world, [shoulder, elbow])
}

fn held(joints: &[Entity], angle: f32) -> Clip {
    joints.iter().fold(Clip::looping(), |clip, &joint| clip.with_track(joint, [(0.0, turned(angle))]).unwrap())
}

#[test]
fn a_clip_turns_evenly_between_keys_in_any_order_and_then_holds_or_loops() {
    let (_, [joint, _]) = arm();
    let keys = [(3.0, turned(0.0)), (0.0, turned(0.0)), (1.0, turned(2.0).with_translation(Vec3::X))];
    let [once, looping] = [Clip::default(), Clip::looping()].map(|clip| clip.with_track(joint, keys).unwrap());
    for (time, expected) in [(-1.0, [0.0, 1.0]), (0.25, [0.5; 2]), (2.5, [0.5; 2]), (3.5, [0.0, 1.0])] {
        assert_abs_diff_eq!(angle(&once.sample(time), joint), expected[0], epsilon = 1e-4);
        assert_abs_diff_eq!(angle(&looping.sample(time), joint), expected[1], epsilon = 1e-4);
    }
    assert_eq!((once.duration(), once.sample(2.0).0[&joint].translation), (3.0, Vec3::X * 0.5));
}

#[test]
fn a_cross_fade_that_is_interrupted_never_jumps() {
    let (_, [joint, _]) = arm();
    let mut player = Player::new(held(&[joint], 0.0));
    player.fade_to(held(&[joint], 1.0), 1.0);
    assert_relative_eq!(angle(&player.advance(0.5), joint), 0.5, epsilon = 1e-4);
    player.fade_to(held(&[joint], -1.0), 1.0);
    for (dt, expected) in [(0.0, 0.5), (0.5, 0.0), (0.5, -1.0), (9.0, -1.0)] {
        assert_abs_diff_eq!(angle(&player.advance(dt), joint), expected, epsilon = 1e-4);
    }
}

#[test]
fn poses_blend_bone_by_bone() {
    let (_, joints) = arm();
    let [from, to] = [0.0, 1.0].map(|angle| held(&joints, angle).sample(0.0));
    let pose = from.blend(&to, |joint| if joint == joints[0] { 0.25 } else { 1.0 });
    assert_abs_diff_eq!(joints.map(|joint| angle(&pose, joint))[..], [0.25, 1.0], epsilon = 1e-4);
}

#[test]
fn a_skin_follows_the_weighted_mean_of_its_joints_through_the_hierarchy() {
    let (mut world, joints) = arm();
    let mesh = Mesh::new(vec![Vec3::X * 2.0; 3], vec![[0, 1, 2]]).unwrap().with_normals(vec![Vec3::X; 3]).unwrap();
    let weights = vec![[(0, 1.0); 4], [(1, 5.0); 4], [(0, 2.0), (1, 2.0), (0, 0.0), (0, 0.0)]];
    let skin = Skin::bind(&world, mesh, &joints, weights).unwrap();
    Pose([(joints[0], turned(FRAC_PI_2)), (joints[1], turned(FRAC_PI_2).with_translation(Vec3::X))].into())
        .apply(&mut world);
    let posed = skin.posed(&world).unwrap();
    let expected = [[0.0, 2.0, 0.0], [-1.0, 1.0, 0.0], [-0.5, 1.5, 0.0]];
    assert!(posed.positions().iter().zip(expected).all(|(at, expected)| at.abs_diff_eq(expected.into(), 1e-5)));
    assert!(posed.normals()[2].abs_diff_eq(Vec3::new(-1.0, 1.0, 0.0).normalize(), 1e-5));
}

#[test]
fn broken_keys_and_weights_are_named() {
    let (world, joints) = arm();
    let bind = |weights| Skin::bind(&world, Mesh::plane(1.0, 1.0), &joints, weights).unwrap_err();
    for (error, cause) in [
        (Clip::default().with_track(joints[0], []).unwrap_err(), "has no keys"),
        (Clip::default().with_track(joints[0], [(f32::NAN, turned(0.0))]).unwrap_err(), "at NaN s"),
        (bind(vec![]), "4 vertices and 0 sets"),
        (bind(vec![[(2, 1.0); 4]; 4]), "for 2 joints"),
        (bind(vec![[(0, 0.0); 4]; 4]), "vertex 0 has the weights"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
