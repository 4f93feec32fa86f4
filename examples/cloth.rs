//! A cloth between four posts catches balls, beside a flag in the wind.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Preview};

/// A cloth between four posts catches balls, beside a flag in the wind.
#[derive(clap::Parser)]
struct Options {
    /// Particles along each side of the cloth
    #[arg(long, default_value_t = 40)]
    side: u32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 240)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    world.spawn(Bounds::floor(0.0));
    let post =
        |x: f32, z: f32, height: f32| (Collider::cylinder(0.03, height), Position(Vec3::new(x, 0.5 * height, z)));
    world.spawn_batch([(-0.9, -0.9), (-0.9, 0.9), (0.9, -0.9), (0.9, 0.9)].map(|(x, z)| post(x * 1.06, z * 1.06, 1.2)));

    let sheet = SoftBody::cloth(Vec3::new(-0.9, 1.2, -0.9), [Vec3::X * 1.8, Vec3::Z * 1.8], [options.side; 2])
        .shaped(|at| at - Vec3::Y * 0.25 * (1.62 - at.x * at.x - at.z * at.z))
        .pinned_where(|at| at.x.abs().min(at.z.abs()) > 0.899)
        .spawn_in(&mut world)?;
    for (at, nth) in common::grid([3, 5, 3], 0.24).zip(0..) {
        world.spawn((
            Particle,
            Position(at + Vec3::Y * 1.4),
            Radius(0.1),
            Mass(0.5),
            AngularVelocity::default(),
            Color::palette(nth),
        ));
    }

    world.spawn(post(1.55, -0.6, 2.2));
    world.spawn(Force::wind(Vec3::new(7.0, 0.0, 1.0), 0.0));
    let flag = SoftBody::cloth(Vec3::new(1.6, 1.5, -0.6), [Vec3::X * 1.1, Vec3::Y * 0.7], [23, 15])
        .with_mass(0.15)
        .pinned_where(|at| at.x < 1.61)
        .spawn_in(&mut world)?;
    for (cloth, color) in [(sheet, 0xF2E2C4), (flag, 0xE8604C)] {
        world.entity_mut(cloth.membrane.expect("a cloth has one")).insert(Color::hex(color));
    }
    let preview = Preview::default().with_camera(Camera::looking(Vec3::new(1.5, 2.6, 4.4), Vec3::new(0.6, 1.0, 0.0)));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |_| {})
}
