//! A client that hears of another player's blasts late, rolls back, and still agrees with the server to the bit.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::Preview;
use jostle_scenes::{DT, Engine, Jostle, Kind, Scene};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A client hears of blasts late, rolls back to apply them, and is checked against a server that knew in time.
#[derive(clap::Parser)]
struct Options {
    /// The number of balls
    #[arg(long, default_value_t = 2000)]
    count: usize,
    /// How many frames late the news comes
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..60))]
    lag: u32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 300)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

/// The other player's input for a frame.
fn input(frame: u32) -> Option<impl Bundle> {
    (frame % 90 == 89).then(|| (Force::blast(14.0, 3.0), Position(Vec3::new((frame % 4) as f32 - 1.5, 3.5, 0.0))))
}

fn step(world: &mut World, frame: u32) {
    input(frame).into_iter().for_each(|blast| _ = world.spawn(blast));
    jostle::step(world, DT);
}

fn main() -> common::Result {
    let options: Options = common::options();
    let start = || Jostle::new(&Scene::new(Kind::Pile, options.count, 1), 0, "").world;
    let (mut server, mut client) = (start(), start());

    // The client's world before each of its last steps, oldest first.
    let mut history = VecDeque::from([Snapshot::take(&mut client)]);
    let (mut frame, mut rollbacks, mut agreed, mut spent) = (0, 0, 0, Duration::ZERO);
    options.output.run(&mut client, Preview::default().colored_by_speed(6.0), options.frames, DT, |client| {
        step(&mut server, frame);
        frame += 1;
        if history.len() == options.lag as usize {
            let (then, oldest) = (frame - options.lag, history.pop_front().expect("the lag is at least 1"));
            if input(then).is_some() {
                let clock = Instant::now();
                oldest.restore(client);
                history.clear();
                for past in then..frame {
                    history.extend((past > then).then(|| Snapshot::take(client)));
                    step(client, past);
                }
                spent += clock.elapsed();
                rollbacks += 1;
                agreed += u32::from(Snapshot::take(client).checksum() == Snapshot::take(&mut server).checksum());
            }
        }
        history.push_back(Snapshot::take(client));
    })?;

    println!("{rollbacks} rollbacks of {} steps took {:.2?} each.", options.lag, spent / rollbacks.max(1));
    println!("After {agreed} of them, the client agreed with the server to the bit.");
    anyhow::ensure!(agreed == rollbacks, "the client diverged");
    Ok(())
}
