//! Tens of thousands of balls collapse into a pit, with the time of each stage.

mod common;

use jostle::prelude::*;
use jostle_preview::Preview;
use jostle_scenes::{DT, Engine, Jostle, Kind, Scene};
use std::time::Duration;

/// Tens of thousands of balls collapse into a pit. Prints the time of each stage.
#[derive(clap::Parser)]
struct Options {
    /// The number of balls
    #[arg(long, default_value_t = 50_000)]
    count: usize,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 240)]
    frames: u32,
    /// Zero is one for each core
    #[arg(long, default_value_t = 0)]
    threads: usize,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = Jostle::new(&Scene::new(Kind::Pile, options.count, 1), options.threads, "").world;

    let mut totals = StageTimes::default().named();
    options.output.run(&mut world, Preview::default(), options.frames, DT, |world| {
        let times = world.resource::<StepStats>().times.named();
        totals.iter_mut().zip(times).for_each(|((_, total), (_, time))| *total += time);
    })?;

    let whole = totals.iter().map(|&(_, time)| time).sum::<Duration>().max(Duration::from_nanos(1));
    println!("\n{:12} {:>9} {:>6}", "Stage", "ms a step", "share");
    for (stage, time) in totals {
        let each = 1e3 * time.as_secs_f64() / f64::from(options.frames.max(1));
        println!("{stage:12} {each:9.3} {:5.0}%", 100.0 * time.div_duration_f64(whole));
    }
    Ok(())
}
