//! Bouncy balls drop into a box that is open at the top.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::Preview;

/// Bouncy balls drop into a box that is open at the top.
#[derive(clap::Parser)]
struct Options {
    /// From the middle to each wall, in metres
    #[arg(long, default_value_t = 1.0)]
    walls: f32,
    /// Of each ball, in metres
    #[arg(long, default_value_t = 0.2)]
    radius: f32,
    /// The share of its speed that a bounce returns
    #[arg(long, default_value_t = 0.8)]
    restitution: f32,
    /// Frames from one ball to the next
    #[arg(long, default_value_t = 20)]
    every: u32,
    /// Further balls, spawned at once in the first frame
    #[arg(long, default_value_t = 0)]
    at_once: usize,
    /// The most horizontal speed that a new ball has along each axis, in m/s
    #[arg(long, default_value_t = 1.0)]
    spread: f32,
    /// The share of its speed that a ball loses in each frame
    #[arg(long, default_value_t = 0.01)]
    loss: f32,
    /// In each frame
    #[arg(long, default_value_t = 20)]
    substeps: u32,
    /// To simulate
    #[arg(long, default_value_t = 1200)]
    frames: u32,
    /// Frames in a second
    #[arg(long, default_value_t = 120.0)]
    rate: f32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    jostle::init(&mut world);
    world.insert_resource(Substeps(options.substeps));

    let walls = options.walls;
    world.spawn(Bounds::new(Vec3::new(-walls, 0.0, -walls), Vec3::new(walls, f32::INFINITY, walls)));

    let damping = Damping(-(1.0 - options.loss).ln() * options.rate);
    let (ball, start) = ((Radius(options.radius), Restitution(options.restitution), damping), Position(Vec3::Y * 3.0));
    let spread = Vec3::new(options.spread, 0.0, options.spread);
    world.spawn((Emitter::every_frames(options.every).with_spread(spread).with(ball), start));
    world.spawn_batch(vec![(Particle, start, ball); options.at_once]);

    options.output.or("falling_balls.gif").run(
        &mut world,
        Preview::default(),
        options.frames,
        1.0 / options.rate,
        |_| {},
    )
}
