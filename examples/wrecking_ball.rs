//! A heavy ball breaks a wall of boxes, which fall into a bed of particles.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Preview};

/// A heavy ball breaks a wall of boxes that stands in a bed of particles.
#[derive(clap::Parser)]
struct Options {
    /// Of the ball, in metres a second
    #[arg(long, default_value_t = 12.0)]
    speed: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 240)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    jostle::init(&mut world);
    world.spawn(Bounds::new(Vec3::new(-7.0, 0.0, -5.0), Vec3::new(7.0, f32::INFINITY, 5.0)));

    let brick = (RigidBody, Collider::cuboid(0.5, 0.5, 1.0), Mass(120.0));
    for row in 0..10 {
        for nth in 0..7 - row % 2 {
            let position = Vec3::new(0.0, 0.25 + 0.5 * row as f32, 1.02 * (nth as f32 + 0.5 * (row % 2) as f32 - 3.0));
            world.spawn((
                brick.clone(),
                Position(position),
                Color::hex([0xC8553D, 0xD97B3F, 0xB5482F][(row + nth) % 3]),
            ));
        }
    }
    let mut random = jostle_scenes::Random::new(1);
    for at in common::grid([56, 4, 40], 0.245).filter(|at| at.x.abs() > 0.4 || at.z.abs() > 3.72) {
        let (radius, color) = (Radius(0.1 + 0.02 * random.signed()), Color::hex(0x7FA8D1));
        world.spawn((Particle, Position(at), radius, Mass(1.5), Friction(0.05), color));
    }
    let ball = (RigidBody, Collider::sphere(0.9), Mass(6000.0), Color::hex(0x3A3F4A));
    world.spawn((ball, Position(Vec3::new(-6.0, 2.8, 0.0)), Velocity(Vec3::new(options.speed, 1.5, 0.0))));

    let preview = Preview::default().with_camera(Camera::looking(Vec3::new(10.0, 8.0, 14.0), Vec3::new(0.5, 1.2, 0.0)));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |_| {})
}
