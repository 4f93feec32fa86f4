//! Runs benchmarks in pairs, and keeps their medians.

use criterion::{BenchmarkId, Criterion, SamplingMode};
use std::cell::LazyCell;
use std::time::{Duration, Instant};

/// Does something once more, and returns how long the part of it that counts took.
pub type Work = Box<dyn FnMut() -> Duration>;

/// A name, and its work at any size.
pub type Baseline = (&'static str, fn(usize) -> Work);

const SAMPLES: usize = 10;

/// Work that counts whole.
pub fn timing<R>(mut work: impl FnMut() -> R + 'static) -> Work {
    Box::new(move || time(&mut work))
}

pub fn time<R>(work: impl FnOnce() -> R) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

pub struct Table {
    criterion: Criterion,
    lines: Vec<String>,
}

impl Table {
    pub fn new() -> Self {
        let criterion = Criterion::default().sample_size(SAMPLES).warm_up_time(Duration::from_millis(50));
        let criterion = criterion.measurement_time(Duration::from_millis(200)).nresamples(2000).configure_from_args();
        Self { criterion, lines: Vec::new() }
    }

    /// Measures a feature and its baseline, turn about, at each size.
    pub fn row(&mut self, name: &str, sizes: [usize; 2], own: impl Fn(usize) -> Work, (against, baseline): Baseline) {
        let cells = sizes.map(|size| {
            let own = self.median(name, BenchmarkId::new("jostle", size), || own(size));
            let baseline = self.median(name, BenchmarkId::new("baseline", size), || baseline(size));
            let ratio = own?.div_duration_f64(baseline?);
            Some(format!("{size} | {:.1?} | {ratio:.digits$}", own?, digits = usize::from(ratio < 10.0)))
        });
        if let [Some(small), Some(large)] = cells {
            self.lines.push(format!("| {name} | {against} | {small} | {large} |"));
        }
    }

    /// The work is built only if the command line chooses it.
    fn median(&mut self, name: &str, id: BenchmarkId, build: impl FnOnce() -> Work) -> Option<Duration> {
        let (mut work, mut means) = (LazyCell::new(build), Vec::new());
        self.criterion.benchmark_group(name).sampling_mode(SamplingMode::Flat).bench_function(id, |bencher| {
            let work = &mut *work;
            bencher.iter_custom(|runs| {
                let total: Duration = (0..runs).map(|_| work()).sum();
                means.push(total.div_f64(runs as f64));
                total
            });
        });
        let mut samples = means.split_off(means.len().checked_sub(SAMPLES)?);
        samples.sort();
        Some(samples[SAMPLES / 2])
    }

    pub fn print(self) {
        println!("| Feature | Baseline | Small | Time | Ratio | Large | Time | Ratio |\n{}|", "|---".repeat(8));
        self.lines.iter().for_each(|line| println!("{line}"));
    }
}
