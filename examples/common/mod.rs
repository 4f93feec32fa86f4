//! What the examples share: running a world with a progress bar, and summing up.

use indicatif::{ProgressBar, ProgressIterator, ProgressStyle};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use std::time::Duration;

/// The result of an example's `main`.
pub type Result<T = ()> = anyhow::Result<T>;

/// Takes `frames` steps of `dt` seconds, calling `after_step` after each, and prints a summary.
pub fn run(world: &mut World, frames: u32, dt: f32, mut after_step: impl FnMut(&mut World)) -> Result {
    let bar = ProgressBar::new(frames.into()).with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")?);
    let mut total = Duration::ZERO;
    for _ in (0..frames).progress_with(bar) {
        jostle::step(world, dt);
        let stats = world.resource::<StepStats>();
        if let Some(refusal) = stats.refusal {
            return Err(refusal.into());
        }
        anyhow::ensure!(stats.left_out == 0, "these options give numbers that cannot be simulated");
        total += stats.total;
        after_step(world);
    }
    let fastest = world.query::<&Velocity>().iter(world).map(|velocity| velocity.length()).fold(0.0, f32::max);
    let (particles, each) = (world.resource::<StepStats>().particles, total / frames.max(1));
    println!("{:.1} s simulated in {frames} steps of {each:.2?} each.", frames as f32 * dt);
    println!("{particles} particles at the end, the fastest at {fastest:.2} m/s.");
    Ok(())
}

/// Reads the command line, and sends Jostle's warnings to the terminal.
pub fn options<Options: clap::Parser>() -> Options {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    Options::parse()
}
