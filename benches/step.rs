//! Whole steps through `jostle::step`, each of their stages, awkward scenes, and spawning.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use jostle::prelude::*;
use jostle_scenes::{Awkward, Engine, Jostle, Kind, Scene, play};
use std::time::{Duration, Instant};

const COUNTS: [usize; 4] = [100, 1000, 10_000, 100_000];

/// The frames that are timed: the collapse and the start of the rest, which is the busiest part of each scene.
const FRAMES: usize = 150;

/// Benchmarks the mean frame of a scene. `time` is given the frame's whole time and its statistics.
fn frames(
    criterion: &mut Criterion,
    group: &str,
    id: BenchmarkId,
    scene: &Scene,
    time: impl Fn(Duration, &StepStats) -> Duration,
) {
    let mut group = criterion.benchmark_group(group);
    group.sampling_mode(SamplingMode::Flat).bench_function(id, |bencher| {
        bencher.iter_custom(|runs| {
            let run = |_| {
                let mut engine = Jostle::new(scene, 2, "");
                play(&mut engine, scene, 0);
                let frame = |frame| {
                    let whole = Duration::from_secs_f64(1e-3 * play(&mut engine, scene, frame));
                    time(whole, engine.world.resource())
                };
                (1..=FRAMES).map(frame).sum::<Duration>() / FRAMES as u32
            };
            (0..runs).map(run).sum()
        });
    });
}

fn steps(criterion: &mut Criterion) {
    for kind in [Kind::Pile, Kind::Deep, Kind::Sand, Kind::Mixed, Kind::Gas, Kind::Fountain] {
        for count in COUNTS.into_iter().filter(|&count| kind != Kind::Fountain || count > 100) {
            frames(
                criterion,
                "step",
                BenchmarkId::new(kind.to_string(), count),
                &Scene::new(kind, count, 1),
                |whole, _| whole,
            );
        }
    }
}

fn stages(criterion: &mut Criterion) {
    for (nth, (stage, _)) in StageTimes::default().named().into_iter().enumerate() {
        for count in COUNTS {
            let scene = Scene::new(Kind::Pile, count, 1);
            frames(criterion, "stage", BenchmarkId::new(stage, count), &scene, |_, stats| stats.times.named()[nth].1);
        }
    }
}

fn awkward(criterion: &mut Criterion) {
    for awkward in Awkward::ALL {
        let id = BenchmarkId::from_parameter(format!("{awkward:?}"));
        frames(criterion, "awkward", id, &awkward.scene(10_000), |whole, _| whole);
    }
}

/// Each is the change to the world and the step that takes it in.
fn spawning(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("spawning");
    for count in COUNTS {
        let mut empty = Scene::new(Kind::Pile, count, 1);
        let balls = std::mem::take(&mut empty.balls);
        let come_and_go = || {
            let mut engine = Jostle::new(&empty, 2, "");
            engine.step();
            [(0, &balls[..]), (count, &[])].map(|(dead, born)| {
                let start = Instant::now();
                engine.replace(dead, born);
                engine.step();
                start.elapsed()
            })
        };
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(count as u64));
        for (nth, name) in ["spawn", "despawn"].into_iter().enumerate() {
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| come_and_go()[nth]).sum());
            });
        }
    }
}

fn settings() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(2))
}

criterion_group!(name = benches; config = settings(); targets = steps, stages, awkward, spawning);
criterion_main!(benches);
