//! Rocks roll down a heightfield, through trees, into a region that takes them away.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Material, Preview};
use jostle_scenes::Random;

/// Rocks roll down a mountainside through trees.
#[derive(clap::Parser)]
struct Options {
    /// Layers of 1,200 rocks
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(..=500))]
    layers: u32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 420)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn height(x: f32, z: f32) -> f32 {
    let slope = 0.0045 * (40.0 - x).powi(2);
    slope + 0.016 * (z - 4.0 * (0.1 * x).sin()).powi(2) + 0.35 * (0.6 * x).sin() * (0.7 * z).cos()
}

fn main() -> common::Result {
    let options: Options = common::options();
    let (mut world, mut random) = (World::new(), Random::new(1));
    jostle::init(&mut world);
    let row = |z: i32| (-80..=80).map(|x| height(0.5 * x as f32, 0.5 * z as f32)).collect::<Vec<_>>();
    let ground = Collider::heightfield(&(-40..=40).map(row).collect::<Vec<_>>(), 80.0, 40.0)?;
    world.spawn((ground, Material::matte(Color::hex(0xB9C2B0))));
    world.spawn((Collider::half_space(Vec3::Y), Position(Vec3::NEG_Y * 5.0), Drain));

    let parts = [(1.0, Collider::capsule(0.25, 2.0)), (3.2, Collider::cone(1.2, 3.6))];
    let tree = Collider::compound(parts.map(|(y, part)| (Vec3::Y * y, Quat::IDENTITY, part)))?;
    for _ in 0..40 {
        let (x, z, size) = (10.0 + 27.0 * random.signed(), 18.0 * random.signed(), 1.0 + 0.3 * random.signed());
        world.spawn((
            tree.clone(),
            Position(Vec3::new(x, height(x, z), z)),
            ColliderScale(Vec3::splat(size)),
            Color::hex(0x3E7A55),
        ));
    }
    for at in common::grid([24, options.layers, 50], 0.5) {
        let position = Position(at + Vec3::new(-32.0, height(at.x - 32.0, at.z) + 0.4, 0.0));
        world.spawn((
            Particle,
            position,
            Radius(0.19 + 0.05 * random.signed()),
            AngularVelocity::default(),
            RollingResistance(0.08),
        ));
    }
    let preview =
        Preview::default().with_camera(Camera::looking(Vec3::new(52.0, 42.0, 46.0), Vec3::new(0.0, 7.0, 0.0)));
    options.output.run(&mut world, preview.colored_by_speed(16.0), options.frames, 1.0 / 60.0, |_| {})
}
