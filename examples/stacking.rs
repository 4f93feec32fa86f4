//! Stacks of every shape stand, and fall asleep.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Preview};

/// A pyramid, a tower and a cairn of mixed shapes settle and fall asleep.
#[derive(clap::Parser)]
struct Options {
    /// Of the pyramid
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..=200))]
    rows: u32,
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
    world.spawn(Collider::half_space(Vec3::Y));

    let cube = Collider::cuboid(1.0, 1.0, 1.0);
    for row in 0..options.rows {
        for nth in 0..options.rows - row {
            let x = 1.05 * (nth as f32 + 0.5 * (1 + row) as f32 - 0.5 * options.rows as f32);
            let color = Color::ramp(0.2 + 0.7 * row as f32 / options.rows as f32);
            world.spawn((RigidBody, cube.clone(), Position(Vec3::new(x, 0.5 + row as f32, 0.0)), color));
        }
    }

    let side = Vec3::new(0.55 * options.rows as f32 + 2.0, 0.0, 1.0);
    for level in 0..10 {
        let (position, turn) = (Vec3::Y * (0.5 + level as f32) - side, Quat::from_rotation_y(0.2 * level as f32));
        world.spawn((RigidBody, cube.clone(), Position(position), Rotation(turn), Color::hex(0xF2E2C4)));
    }

    let leg = |nth: u32| Quat::from_rotation_y(nth as f32 * std::f32::consts::FRAC_PI_2) * Vec3::new(0.8, -0.1, 0.8);
    let legs = (0..4).map(|nth| (leg(nth), Quat::IDENTITY, Collider::cylinder(0.15, 0.8)));
    let table = Collider::compound(legs.chain([(Vec3::Y * 0.4, Quat::IDENTITY, Collider::cuboid(2.0, 0.2, 2.0))]))?;
    let corner = |nth: u32| {
        Quat::from_rotation_y((nth / 2) as f32 * 1.047)
            * [Vec3::new(1.0, -0.5, 0.0), Vec3::new(0.7, 0.5, 0.0)][nth as usize % 2]
    };
    let plinth = Collider::convex_hull(&(0..12).map(corner).collect::<Vec<_>>())?;
    let cairn = [Collider::cylinder(1.5, 1.0), table, plinth, cube, Collider::cone(0.5, 1.0)];
    for (shape, level) in cairn.into_iter().zip(0..) {
        world.spawn((RigidBody, shape, Position(side + Vec3::Y * (0.6 + 1.1 * level as f32)), Color::palette(level)));
    }

    let preview = Preview::default().with_camera(Camera::framing_from(Vec3::new(0.25, 0.25, 1.0)));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |_| {})?;
    let stats = world.resource::<StepStats>();
    println!("{} of {} bodies are asleep.", stats.sleeping_bodies, stats.bodies);
    Ok(())
}
