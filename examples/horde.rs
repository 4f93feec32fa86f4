//! Twenty thousand monsters chase a player, who shoots the nearest.

mod common;

use jostle_preview::{Color, Preview};
use jostle_scenes::{DT, Horde};
use std::time::{Duration, Instant};

/// Monsters chase a player in a 2D world of pixels. In every step, each is steered, 200 are replaced, and the
/// player shoots the nearest.
#[derive(clap::Parser)]
struct Options {
    /// The number of monsters
    #[arg(long, default_value_t = 20_000)]
    count: usize,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 600)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let (mut world, mut horde) = Horde::start(options.count, 0);
    world.entity_mut(horde.player).insert(Color::WHITE);

    let mut game = Duration::ZERO;
    options.output.run(&mut world, Preview::default(), options.frames, DT, |world| {
        let start = Instant::now();
        horde.play(world);
        game += start.elapsed();
    })?;
    println!("The game's steering, spawning and shooting took {:.2?} a step.", game / options.frames.max(1));
    println!(
        "Around the player, touching monsters overlap by {:.1}% of a radius.",
        horde.overlap_at_centre(&mut world)
    );
    Ok(())
}
