//! A character climbs, rides, jumps, and wades through balls and crates.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Lines, Preview};

/// A character climbs stairs, rides a ferry, jumps off, and pushes a crate through a heap of balls.
#[derive(clap::Parser)]
struct Options {
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 500)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    jostle::init(&mut world);
    world.spawn(Bounds::new(Vec3::new(-9.0, 0.0, -1.8), Vec3::new(10.0, f32::INFINITY, 1.8)));
    for step in 1..=5 {
        let height = 0.25 * step as f32;
        let position = Position(Vec3::new(0.5 * step as f32 - 7.5, 0.5 * height, 0.0));
        world.spawn((Collider::cuboid(0.5, height, 2.0), position, Color::hex(0xF2E2C4)));
    }
    let deck = (Collider::cuboid(1.6, 0.2, 2.0), Position(Vec3::new(-3.95, 1.15, 0.0)), Color::hex(0x3E7A55));
    let ferry = world.spawn((deck, Velocity::default())).id();
    let cargo = (RigidBody, Collider::cuboid(0.9, 0.9, 0.9), Mass(60.0), Color::hex(0xD97B3F));
    world.spawn((cargo, Position(Vec3::new(3.2, 0.45, 0.0))));
    for at in common::grid([14, 5, 16], 0.21) {
        world.spawn((Particle, Position(at + Vec3::X * 6.2), Mass(0.1), Friction(0.02), Color::hex(0x7FA8D1)));
    }
    let player = world.spawn((Character::default(), Position(Vec3::new(-8.2, 0.9, 0.0)), Color::hex(0xE8604C))).id();
    let trail = world.spawn(Lines::new([], Color::WHITE)).id();

    let mut last = Vec3::new(-8.2, 0.9, 0.0);
    let preview = Preview::default().with_camera(Camera::looking(Vec3::new(1.5, 7.0, 18.5), Vec3::new(0.4, 1.0, 0.0)));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |world| {
        let (at, ferry_at) = (world.get::<Position>(player).unwrap().0, world.get::<Position>(ferry).unwrap().0);
        let aboard = world.get::<Footing>(player).unwrap().ground == Some(ferry) && at.x > ferry_at.x;
        let riding = aboard && ferry_at.x < -1.5;
        world.get_mut::<Velocity>(ferry).unwrap().x = if riding { 1.5 } else { 0.0 };

        let mut character = world.get_mut::<Character>(player).unwrap();
        character.walk = if riding || at.x > 6.0 { Vec3::ZERO } else { Vec3::X * 2.2 };
        if aboard && at.x > ferry_at.x + 0.6 {
            character.jump = 4.5;
        }
        world.get_mut::<Lines>(trail).unwrap().segments.push([std::mem::replace(&mut last, at), at]);
    })?;
    println!("The character ends at {last:.2}.");
    Ok(())
}
