//! A weight on a spring plots itself against the exact solution.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Color, Lines, Preview};
use std::f32::consts::TAU;

/// A weight on a spring draws its height against time in red, over the exact solution in white.
#[derive(clap::Parser)]
struct Options {
    /// Without damping, in hertz
    #[arg(long, default_value_t = 1.5)]
    frequency: f32,
    /// As a share of critical damping, below 1
    #[arg(long, default_value_t = 0.04)]
    damping: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 360)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

const DT: f32 = 1.0 / 60.0;

fn main() -> common::Result {
    let Options { frequency, damping, frames, output } = common::options();
    anyhow::ensure!((0.0..1.0).contains(&damping), "the damping must be at least 0 and below 1");
    let (omega, mut world) = (TAU * frequency, World::new());
    world.insert_resource(Planar);
    world.insert_resource(Gravity(Vec3::ZERO));
    let weight = world.spawn((Particle, Position(Vec3::Y), Radius(0.15), Mass(1.0), Color::hex(0xE8604C))).id();
    let spring = Spring::new(Vec3::Y * 2.0, weight, 2.0, omega * omega).with_damping(2.0 * damping * omega);
    world.spawn((spring, Color::hex(0xA9B1BD)));

    let (decay, turning) = (damping * omega, omega * (1.0 - damping * damping).sqrt());
    let exact = |time: f32| (-decay * time).exp() * ((turning * time).cos() + decay / turning * (turning * time).sin());
    let plot = |frame: u32, height: f32| Vec3::new(0.5 + 6.0 * frame as f32 / frames as f32, height, 0.0);
    let curve = (0..frames).map(|frame| [frame, frame + 1].map(|at| plot(at, exact(at as f32 * DT)) - Vec3::Z * 0.1));
    world.spawn(Lines { width: 5.0, ..Lines::new(curve, Color::WHITE) });
    let trace = world.spawn(Lines { width: 2.0, ..Lines::new([], Color::hex(0xE8604C)) }).id();

    let (mut frame, mut last, mut worst) = (0, plot(0, 1.0), 0f32);
    output.run(&mut world, Preview::default(), frames, DT, |world| {
        frame += 1;
        let height = world.get::<Position>(weight).expect("it is there").y;
        worst = worst.max((height - exact(frame as f32 * DT)).abs());
        let segment = [std::mem::replace(&mut last, plot(frame, height)), last];
        world.get_mut::<Lines>(trace).expect("it is there").segments.push(segment);
    })?;
    println!("The furthest from the exact solution was {:.2}% of the amplitude.", 100.0 * worst);
    Ok(())
}
