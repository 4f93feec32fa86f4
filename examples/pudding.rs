//! Two puddings on a jolted tray: one is a mesh in a cage, and the other is jelly.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::glam::Vec2;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Material, Mesh, Model, Preview, Transform};

/// Two puddings on a tray that is shaken. The left one is a mesh that sways, and the right one is a simulated jelly.
#[derive(clap::Parser)]
struct Options {
    /// Of the left pudding's wobble, in hertz
    #[arg(long, default_value_t = 2.5)]
    frequency: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 150)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    world.spawn(Bounds::floor(-0.05));
    let tray = (Collider::cuboid(2.6, 0.05, 1.2), Position(Vec3::Y * -0.025), Velocity::default(), Friction(2.0));
    let tray = world.spawn((tray, Color::hex(0xF2F2EE))).id();

    let wall = (0..=16).map(|k| k as f32 / 16.0).map(|up| Vec2::new(0.45 - 0.15 * up, 0.6 * up));
    let mesh = Mesh::lathe(&Vec::from_iter(wall.chain([Vec2::new(0.26, 0.63), Vec2::Y * 0.63])), 48);
    let sway = Sway::Y.with_length(0.63).with_spring(options.frequency, 0.1);
    let binding = Cage::around(&sway, 1.0).bind(mesh.positions(), mesh.normals())?;
    let glossy = |color| Material { specular: 0.7, ..Material::new(Color::hex(color)) };
    let place = (Transform::from_xyz(-0.65, 0.025, 0.0), ChildOf(tray));
    let pudding = world.spawn((sway, place, Model(mesh.clone()), glossy(0xF4C060))).id();

    let taper = |at: Vec3| {
        let across = Vec2::new(at.x, at.z);
        let round = across.normalize_or_zero() * across.abs().max_element() * (1.0 - 0.55 * at.y);
        Vec3::new(round.x + 0.65, at.y + 0.03, round.y)
    };
    let jelly = SoftBody::jelly(Vec3::Y * 0.3, Vec3::new(0.9, 0.6, 0.9), [11, 7, 11]).shaped(taper).with(Friction(2.0));
    let jelly = jelly.spawn_in(&mut world)?;
    world.entity_mut(jelly.membrane.expect("a jelly has one")).insert(glossy(0xD8344C));

    let preview = Preview::default().with_camera(Camera::looking(Vec3::new(0.0, 1.3, 2.6), Vec3::Y * 0.2));
    let mut time = 0.0;
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |world| {
        time += 1.0 / 60.0;
        world.entity_mut(tray).insert(Velocity(Vec3::X * 0.55 * f32::sin(13.0 * time)));
        common::bend(world, pudding, &mesh, [(&binding, pudding)]);
    })
}
