//! Runs a scene on an engine, and measures it from outside.

use crate::{Ball, Kind, Quality, Scene, metrics};
use clap::Parser;
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// What an engine's adapter provides. Sleeping is off and no velocity damping is applied.
pub trait Engine {
    /// Builds all that the scene starts with. `variant` selects settings that are the adapter's own.
    fn new(scene: &Scene, threads: usize, variant: &str) -> Self;
    /// Removes the `count` oldest balls, then adds `born`.
    fn replace(&mut self, count: usize, born: &[Ball]);
    /// Advances by [`DT`](crate::DT).
    fn step(&mut self);
    /// Every live ball, oldest first.
    fn balls(&mut self) -> Vec<Ball>;
    /// The centre of each box, in the scene's order.
    fn boxes(&mut self) -> Vec<[f32; 3]>;
}

/// What one run of a scene measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figures {
    /// The engine's name.
    pub engine: String,
    /// The mean time of a frame, in milliseconds, births and deaths included.
    pub mean_ms: f64,
    /// The time that 99 frames in 100 stay within.
    pub p99_ms: f64,
    /// The first frame, which builds every engine's acceleration structures and is kept out of the other two.
    pub first_ms: f64,
    /// The furthest that a box has ended from its start, in metres.
    pub box_travel: f32,
    /// The most that any rope has been too long in any frame, as a percentage.
    pub stretch: f32,
    /// The state after the last frame.
    #[serde(flatten)]
    pub quality: Quality,
}

/// Plays one frame of a scene, and returns how long the engine took, in milliseconds.
pub fn play(engine: &mut impl Engine, scene: &Scene, frame: usize) -> f64 {
    let (dead, born) = scene.turnover(frame);
    let start = Instant::now();
    if dead > 0 || !born.is_empty() {
        engine.replace(dead, &born);
    }
    engine.step();
    start.elapsed().as_secs_f64() * 1e3
}

/// Runs a scene, and prints its figures as one line of JSON.
#[derive(Parser)]
struct Options {
    scene: Kind,
    /// The number of balls.
    count: usize,
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// Frames to run, in place of the scene's own number.
    #[arg(long, value_parser = clap::value_parser!(u32).range(2..))]
    frames: Option<u32>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Settings that are the adapter's own.
    #[arg(long, default_value = "")]
    variant: String,
}

/// The whole of an adapter's `main`.
pub fn main<E: Engine>(name: &str) {
    let options = Options::parse();
    let scene = Scene::new(options.scene, options.count, options.seed);
    let frames = options.frames.map_or(scene.frames, |frames| frames as usize);
    let mut engine = E::new(&scene, options.threads, &options.variant);
    let (mut millis, mut stretch) = (Vec::new(), 0f32);
    for frame in 0..frames {
        millis.push(play(&mut engine, &scene, frame));
        if scene.links > 0 {
            stretch = stretch.max(metrics::stretch(&scene, &engine.balls()));
        }
    }

    let first_ms = millis.remove(0);
    millis.sort_by(f64::total_cmp);
    let figures = Figures {
        engine: name.into(),
        mean_ms: millis.iter().sum::<f64>() / millis.len() as f64,
        p99_ms: millis[(millis.len() - 1) * 99 / 100],
        first_ms,
        box_travel: engine
            .boxes()
            .iter()
            .zip(&scene.boxes)
            .map(|(&end, &start)| metrics::distance(start, end))
            .fold(0.0, f32::max),
        stretch,
        quality: Quality::measure(&scene, &engine.balls()),
    };
    println!("{}", serde_json::to_string(&figures).expect("figures are plain data"));
}
