//! A field of swaying blades, all bent by one cage binding.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::glam::Vec2;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Material, Mesh, Model, Preview, Transform};
use jostle_scenes::Random;

/// Gusts cross a field of grass, and a ball rolls through it.
#[derive(clap::Parser)]
struct Options {
    /// In the field
    #[arg(long, default_value_t = 5000)]
    blades: u32,
    /// In a gust, in m/s
    #[arg(long, default_value_t = 6.0, allow_negative_numbers = true)]
    wind: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 150)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let (mut world, mut random) = (World::new(), Random::new(1));
    world.spawn((Model(Mesh::plane(6.4, 4.4)), Material::matte(Color::hex(0x3E5A2B))));
    let start = Position(Vec3::new(-2.0, 0.35, 1.6));
    world.spawn((Collider::sphere(0.35), start, Velocity(Vec3::X * 1.2), Color::hex(0xE8604C)));
    let gust = Force::wind(Vec3::X * options.wind, 6.0).in_sphere(2.0).with_falloff(Falloff::Smooth);
    let gust = world.spawn((gust, Position::default())).id();
    world.spawn(Force::wind(Vec3::X * 0.2 * options.wind, 6.0));

    let blade = Mesh::lathe(&Vec::from_iter((0..=6).map(|k| Vec2::new(0.002 * (6 - k) as f32, k as f32 / 12.0))), 3);
    let sway = Sway { stiffness: [3.0, 1.0], ..Sway::Y.with_length(0.5).keeping_length().avoiding_colliders(0.02) };
    let binding = Cage::around(&sway, 0.1).bind(blade.positions(), blade.normals())?;
    let plant = |_| {
        let place = Transform::from_xyz(3.0 * random.signed(), 0.0, 2.0 * random.signed())
            .with_rotation(Quat::from_scaled_axis(Vec3::new(random.signed(), 0.0, random.signed()) * 0.2));
        let color = Color(Color::hex(0x5FA83C).0.lerp(Color::hex(0xB9C95A).0, random.signed().abs()));
        (sway.with_spring(1.6 + 0.3 * random.signed(), 0.2), place, Material::matte(color))
    };
    let blades: Vec<Entity> = world.spawn_batch((0..options.blades).map(plant)).collect();

    let preview = Preview::default().with_camera(Camera::looking(Vec3::new(0.0, 2.3, 5.0), Vec3::Z * 0.4));
    let mut time = 0.0;
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |world| {
        time += 1.0 / 60.0;
        world.entity_mut(gust).insert(Position(Vec3::X * (time * 5.0 % 9.0 - 4.5)));
        blades.iter().for_each(|&entity| common::bend(world, entity, &blade, [(&binding, entity)]));
    })
}
