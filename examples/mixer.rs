//! A turning compound stirs two colours of spinning balls together.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Outlined, Preview};
use std::f32::consts::TAU;

/// Blades stir two colours of balls together in a tub.
#[derive(clap::Parser)]
struct Options {
    /// Of the blades, in radians a second
    #[arg(long, default_value_t = 1.5, allow_negative_numbers = true)]
    speed: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 300)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

/// A part at `offset`, repeated evenly around Y.
fn around(count: u32, offset: Vec3, tilt: Quat, part: Collider) -> impl Iterator<Item = (Vec3, Quat, Collider)> {
    let turns = (0..count).map(move |nth| Quat::from_rotation_y(nth as f32 * TAU / count as f32));
    turns.map(move |turn| (turn * offset, turn * tilt, part.clone()))
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    jostle::init(&mut world);
    world.spawn(Collider::half_space(Vec3::Y));
    let staves = around(20, Vec3::new(3.0, 1.0, 0.0), Quat::IDENTITY, Collider::cuboid(0.0, 2.0, 0.951));
    world.spawn((Collider::compound(staves)?, Outlined));

    let blades = around(3, Vec3::new(1.5, 0.45, 0.0), Quat::from_rotation_x(0.7), Collider::cuboid(2.5, 1.2, 0.1));
    let hub = [(Vec3::Y, Collider::cylinder(0.3, 2.0)), (Vec3::Y * 2.2, Collider::cone(0.3, 0.4))];
    let rotor = Collider::compound(blades.chain(hub.map(|(at, part)| (at, Quat::IDENTITY, part))))?;
    world.spawn((rotor, AngularVelocity(Vec3::Y * options.speed), Color::hex(0xF2E2C4)));

    for at in common::grid([28, 7, 28], 0.21).filter(|at| (0.45..2.8).contains(&at.with_y(0.0).length())) {
        let color = Color::hex(if at.x < 0.0 { 0xE8604C } else { 0x3D7CC9 });
        world.spawn((Particle, Position(at + Vec3::Y * 1.1), AngularVelocity::default(), color));
    }
    let preview = Preview::default().with_camera(Camera::framing_from(Vec3::new(0.3, 0.9, 1.0)));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |_| {})
}
