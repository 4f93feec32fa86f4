//! Experiments whose answers are known from theory or from the laboratory, through the public interface.

mod beds;
mod bench;
mod flows;
mod gases;
mod mechanics;

use std::ops::RangeInclusive;

/// Something to try.
pub struct Experiment {
    /// One word.
    pub name: &'static str,
    /// Whether it takes at most a few seconds.
    pub is_quick: bool,
    /// Runs it.
    pub run: fn() -> Outcome,
}

/// All of them, from the simplest on.
pub const EXPERIMENTS: [Experiment; 14] = [
    Experiment { name: "collision", is_quick: true, run: mechanics::collision },
    Experiment { name: "cradle", is_quick: true, run: mechanics::cradle },
    Experiment { name: "rolling", is_quick: true, run: mechanics::rolling },
    Experiment { name: "oblique", is_quick: true, run: mechanics::oblique },
    Experiment { name: "catenary", is_quick: true, run: mechanics::catenary },
    Experiment { name: "spring", is_quick: true, run: mechanics::spring },
    Experiment { name: "gas", is_quick: true, run: gases::maxwell },
    Experiment { name: "pressure", is_quick: false, run: gases::pressure },
    Experiment { name: "cooling", is_quick: true, run: gases::cooling },
    Experiment { name: "packing", is_quick: false, run: beds::packing },
    Experiment { name: "silo", is_quick: false, run: beds::silo },
    Experiment { name: "hopper", is_quick: false, run: flows::hopper },
    Experiment { name: "collapse", is_quick: false, run: flows::collapse },
    Experiment { name: "heap", is_quick: false, run: flows::heap },
];

/// What an experiment found.
pub struct Outcome {
    /// Its numbers.
    pub findings: Vec<Finding>,
    /// Its curves, if it has any.
    pub plot: Option<Plot>,
}

/// One number, and what it should be.
pub struct Finding {
    /// What it is.
    pub what: String,
    /// What Jostle gave.
    pub measured: f64,
    /// What passes.
    pub expected: RangeInclusive<f64>,
}

/// Measured points beside expected lines.
pub struct Plot {
    /// What is along X and along Y.
    pub axes: [&'static str; 2],
    /// Each set of points, with its name.
    pub measured: Vec<(String, Curve)>,
    /// Each line, with its name.
    pub expected: Vec<(String, Curve)>,
}

/// Points as X and Y.
pub type Curve = Vec<(f64, f64)>;

impl Finding {
    fn between(what: impl Into<String>, measured: impl Into<f64>, expected: RangeInclusive<f64>) -> Self {
        Self { what: what.into(), measured: measured.into(), expected }
    }

    /// One that may be off by a `share` of what is expected.
    fn near(what: impl Into<String>, measured: impl Into<f64>, expected: f64, share: f64) -> Self {
        Self::between(what, measured, expected * (1.0 - share)..=expected * (1.0 + share))
    }

    /// Whether it is as expected.
    pub fn passes(&self) -> bool {
        self.expected.contains(&self.measured)
    }
}

impl<const N: usize> From<[Finding; N]> for Outcome {
    fn from(findings: [Finding; N]) -> Self {
        Self { findings: findings.into(), plot: None }
    }
}

impl Outcome {
    /// With a plot of one measured curve, beside a function that is expected.
    fn plotting(self, axes: [&'static str; 2], measured: Curve, (law, of): (&str, impl Fn(f64) -> f64)) -> Self {
        let (from, to) = (measured[0].0, measured[measured.len() - 1].0);
        let expected = (0..=200).map(|nth| from + (to - from) * f64::from(nth) / 200.0).map(|x| (x, of(x))).collect();
        let plot = Plot { axes, measured: vec![("Jostle".into(), measured)], expected: vec![(law.into(), expected)] };
        Self { plot: Some(plot), ..self }
    }
}
