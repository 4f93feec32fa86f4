//! Sand runs through a mesh, and a sensor in the neck counts the grains.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Outlined, Preview};
use std::f32::consts::TAU;

/// Sand runs through an hourglass. A sensor in the neck counts the grains.
#[derive(clap::Parser)]
struct Options {
    /// Of a grain, in metres
    #[arg(long, default_value_t = 0.03)]
    radius: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 360)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

/// The glass from bottom to top: each ring's radius and height.
const PROFILE: [(f32, f32); 10] = [
    (0.0, 0.0),
    (1.0, 0.0),
    (1.0, 0.8),
    (0.7, 1.3),
    (0.19, 1.75),
    (0.19, 1.85),
    (0.7, 2.3),
    (1.0, 2.8),
    (1.0, 3.6),
    (0.0, 3.6),
];
const SIDES: u32 = 24;

fn glass() -> common::Result<Collider> {
    let ring = |&(radius, y): &(f32, f32)| {
        (0..SIDES).map(move |side| Quat::from_rotation_y(side as f32 * TAU / SIDES as f32) * Vec3::new(radius, y, 0.0))
    };
    let quad = |at: u32| {
        let next = at - at % SIDES + (at + 1) % SIDES;
        [[at, next, next + SIDES], [at, next + SIDES, at + SIDES]]
    };
    let triangles = (0..SIDES * (PROFILE.len() as u32 - 1)).flat_map(quad);
    Ok(Collider::trimesh(PROFILE.iter().flat_map(ring).collect(), triangles.collect())?)
}

fn main() -> common::Result {
    let options: Options = common::options();
    anyhow::ensure!((0.008..=0.09).contains(&options.radius), "a grain's radius must be from 0.008 to 0.09 m");
    let mut world = World::new();
    jostle::init(&mut world);
    world.spawn((Collider::half_space(Vec3::Y), Position(Vec3::Y * -0.01)));
    world.spawn((glass()?, Outlined, Color::hex(0x7E8CA3)));
    let neck = world.spawn((Collider::cuboid(0.4, 0.0, 0.4), Position(Vec3::Y * 1.7), Sensor)).id();

    let (pitch, grain) =
        (2.05 * options.radius, (Radius(options.radius), AngularVelocity::default(), RollingResistance(0.1)));
    for cell in common::grid([1.8, 1.2, 1.8].map(|length| (length / pitch) as u32), pitch) {
        let position = cell + Vec3::Y * 2.35;
        if cell.with_y(0.0).length() + pitch < (0.7 + 0.6 * (position.y - 2.3)).min(0.9) {
            let color = Color::hex([0xE9C46A, 0xD97B3F][(position.y * 5.0) as usize % 2]);
            world.spawn((Particle, Position(position), grain, color));
        }
    }

    let (mut counts, mut step) = (Vec::new(), 0);
    let preview = Preview::default().with_camera(Camera::framing_from(Vec3::new(0.3, 0.25, 1.0)));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |world| {
        counts.resize(step / 60 + 1, 0);
        counts[step / 60] +=
            world.resource_mut::<Messages<ContactStarted>>().drain().filter(|it| it.entity == neck).count();
        step += 1;
    })?;
    println!("Grains through the neck in each second: {counts:?}");
    Ok(())
}
