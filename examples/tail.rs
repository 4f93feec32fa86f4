//! A skinned creature: clips move its body, its tail jiggles behind, and its neck reaches for a ball.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::glam::Vec2;
use jostle::prelude::*;
use jostle_preview::{Camera, Clip, Color, Material, Mesh, Model, Player, Preview, Skin, Transform};
use std::f32::consts::FRAC_PI_2;

/// A creature stands, and then dances. Only its hips have keyframes: its tail jiggles, and its neck follows a ball.
#[derive(clap::Parser)]
struct Options {
    /// Of the tail's swing, in hertz
    #[arg(long, default_value_t = 1.6)]
    frequency: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 200)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

/// The bones on each side of the hips, and the length of each in metres.
const BONES: (u32, f32) = (6, 0.3);
const HIPS: Vec3 = Vec3::new(0.0, 0.75, 0.0);

/// Spawns the joints that go one way from the hips.
fn limb(world: &mut World, hips: Entity, way: Vec3) -> Vec<Entity> {
    let grow = |parent: &mut Entity, _| {
        *parent = world.spawn((Transform::from_translation(way * BONES.1), ChildOf(*parent))).id();
        Some(*parent)
    };
    (0..BONES.0).scan(hips, grow).collect()
}

/// One mesh from the tip of the tail to the nose, along X.
fn body() -> common::Result<Mesh> {
    let bulge = |x: f32, at: f32, width: f32| (-((x - at) / width).powi(2)).exp();
    let girth = |x: f32| (0.075 + 0.3 * bulge(x, 0.0, 0.5) + 0.1 * bulge(x, 1.68, 0.16)) * (0.6 * (x + 1.9)).min(1.0);
    let outline = (0..=74).map(|k| 0.05 * k as f32 - 1.85).map(|x| Vec2::new(girth(x), x)).chain([Vec2::Y * 1.87]);
    let lying = Transform::from_translation(HIPS).with_rotation(Quat::from_rotation_z(-FRAC_PI_2));
    Ok(Mesh::default().with_part(&Mesh::lathe(&Vec::from_iter(outline), 24), lying)?)
}

fn main() -> common::Result {
    let options: Options = common::options();
    let (mut world, green) = (World::new(), Material::new(Color::hex(0x3FB0A3)));
    world.spawn(Bounds::floor(0.0));
    let hips = world.spawn(Transform::from_translation(HIPS)).id();
    let (tail, neck) = (limb(&mut world, hips, Vec3::NEG_X), limb(&mut world, hips, Vec3::X));
    for (x, z) in [(-0.22, -0.18), (-0.22, 0.18), (0.22, -0.18), (0.22, 0.18)] {
        world.spawn((Model(Mesh::capsule(0.09, 0.5)), Transform::from_xyz(x, -0.41, z), green.clone(), ChildOf(hips)));
    }

    let (mesh, joints) = (body()?, Vec::from_iter(tail.iter().rev().chain([&hips]).chain(&neck).copied()));
    let weigh = |at: &Vec3| {
        let along = at.x / BONES.1 - 0.5 * at.x.signum() * (at.x.abs() / BONES.1).min(1.0) + BONES.0 as f32;
        [(along as usize, 1.0 - along.fract()), (along as usize + 1, along.fract()), (0, 0.0), (0, 0.0)]
    };
    let weights = mesh.positions().iter().map(weigh).collect();
    let skin = Skin::bind(&world, mesh, &joints, weights)?;
    world.spawn((skin, green));

    let (tip, head) = (joints[0], joints[joints.len() - 1]);
    let sway = Sway { gravity_scale: 0.3, ..Sway::default().with_spring(options.frequency, 0.3).with_delay(0.15) };
    world.entity_mut(tip).insert((Jiggle { bones: BONES.0 - 1 }, sway));
    neck.iter().for_each(|&joint| _ = world.entity_mut(joint).insert(JointLimit::cone(0.7)));
    let ball = world.spawn((Model(Mesh::sphere(0.1, 24)), Material::new(Color::hex(0xE8604C)))).id();

    let key = |up: f32, turn: f32| {
        Transform::from_translation(HIPS + Vec3::Y * up).with_rotation(Quat::from_rotation_y(turn))
    };
    let steps = [key(0.0, -0.3), key(0.15, 0.0), key(0.0, 0.3), key(0.15, 0.0), key(0.0, -0.3)];
    let dance = Clip::looping().with_track(hips, (0..5).map(|nth| (0.3 * nth as f32, steps[nth])))?;
    let mut player = Player::new(Clip::default().with_track(hips, [(0.0, key(0.0, 0.0))])?);
    player.fade_to(dance, 1.0);

    let preview = Preview::default().with_camera(Camera::looking(Vec3::new(-0.8, 2.3, 3.8), HIPS));
    let mut time = 0f32;
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |world| {
        let target = |time: f32| Vec3::new(1.6, 1.3 + 0.25 * (2.0 * time).sin(), 0.4 * (1.3 * time).sin());
        world.entity_mut(ball).insert(Transform::from_translation(target(time) + Vec3::X * 0.15));
        time += 1.0 / 60.0;
        world.entity_mut(head).insert(Reach::new(BONES.0 - 2, target(time)).with_pole(Vec3::Y * 4.0));
        player.advance(1.0 / 60.0).apply(world);
    })
}
