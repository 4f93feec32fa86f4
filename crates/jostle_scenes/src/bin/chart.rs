//! Draws the time of a step against the number of balls, for Jostle, Box3D and Rapier.

use clap::Parser;
use jostle_scenes::{Entrant, Kind};
use plotters::prelude::*;
use std::error::Error;
use std::path::{Path, PathBuf};

/// A frame's budget for physics, in milliseconds.
const BUDGET: f64 = 5.0;

/// An engine is given no more balls once a step takes this many milliseconds.
const SLOWEST: f64 = 40.0;

const COUNTS: [usize; 8] = [100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000];

/// Draws the time of a step against the number of balls, and prints how many each engine fits in 5 ms.
#[derive(Parser)]
struct Options {
    /// The SVG file to write.
    out: PathBuf,
    #[arg(long, default_value = "pile")]
    scene: Kind,
    #[arg(long, default_value_t = 2)]
    threads: usize,
}

/// An engine's name, and its milliseconds for each count.
type Curve = (String, Vec<(f64, f64)>);

fn main() -> Result<(), Box<dyn Error>> {
    let (options, entrants) = (Options::parse(), Entrant::all(&["box3d", "rapier"], false)?);
    let mut curves = vec![Curve::default(); entrants.len()];
    for count in COUNTS {
        for (entrant, (name, points)) in entrants.iter().zip(&mut curves) {
            if points.last().is_none_or(|&(_, ms)| ms < SLOWEST) {
                let figures = entrant.run((options.scene, count), options.threads, 1)?;
                points.push((count as f64, figures.mean_ms));
                *name = figures.engine;
            }
        }
    }
    for (name, points) in &curves {
        if let Some([low, high]) = points.array_windows().find(|[_, high]| high.1 > BUDGET) {
            let share = (BUDGET / low.1).log(high.1 / low.1);
            println!("{name} fits {:.0} balls in {BUDGET} ms: {points:.2?}", low.0 * (high.0 / low.0).powf(share));
        }
    }
    draw(&curves, &options.out)
}

fn draw(curves: &[Curve], path: &Path) -> Result<(), Box<dyn Error>> {
    let (page, counts) = (SVGBackend::new(path, (640, 400)).into_drawing_area(), 80.0..400_000.0);
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(16)
        .x_label_area_size(36)
        .y_label_area_size(48)
        .build_cartesian_2d(counts.clone().log_scale(), (0.01..200.0).log_scale())?;
    let plain = |value: &f64| format!("{}", (value * 100.0).round() / 100.0);
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).x_label_formatter(&plain).y_label_formatter(&plain);
    mesh.x_desc("Balls").y_desc("Milliseconds a step").draw()?;
    let budget = chart.draw_series(LineSeries::new([(counts.start, BUDGET), (counts.end, BUDGET)], BLACK))?;
    budget.label(format!("{BUDGET} ms")).legend(|(x, y)| PathElement::new([(x, y), (x + 16, y)], BLACK));
    let colors = [RGBColor(0xE8, 0x60, 0x4C), RGBColor(0x3D, 0x7C, 0xC9), RGBColor(0x3F, 0xB0, 0xA3)];
    for ((name, points), color) in curves.iter().zip(colors) {
        let style = color.filled().stroke_width(2);
        let line = chart.draw_series(LineSeries::new(points.iter().copied(), style).point_size(3))?;
        line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style));
    }
    chart.configure_series_labels().position(SeriesLabelPosition::LowerRight).background_style(WHITE).draw()?;
    Ok(page.present()?)
}
