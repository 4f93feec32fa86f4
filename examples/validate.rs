//! Runs experiments whose answers are known, and prints what was measured beside what was expected.

use clap::Parser;
use clap::builder::PossibleValuesParser;
use jostle_scenes::validation::{EXPERIMENTS, Finding, Plot};
use plotters::prelude::{SeriesLabelPosition::*, *};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Runs experiments whose answers are known, and prints a Markdown table. It fails if any is missed.
#[derive(Parser)]
struct Options {
    /// The experiments to run. By default, all
    #[arg(value_parser = PossibleValuesParser::new(EXPERIMENTS.map(|it| it.name)))]
    only: Vec<String>,
    /// Also draw plots, as SVG files in this folder
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let (Options { only, plots }, mut misses) = (Options::parse(), 0);
    plots.as_ref().map(std::fs::create_dir_all).transpose()?;
    println!("| Experiment | What | Measured | Expected | |\n|---|---|---|---|---|");
    for experiment in EXPERIMENTS.iter().filter(|it| only.is_empty() || only.iter().any(|name| name == it.name)) {
        let outcome = (experiment.run)();
        for finding @ Finding { what, measured, expected } in &outcome.findings {
            let [measured, least, most] = [measured, expected.start(), expected.end()].map(|&it| rounded(it));
            let verdict = if finding.passes() { "pass" } else { "**miss**" };
            println!("| `{}` | {what} | {measured} | {least} to {most} | {verdict} |", experiment.name);
            misses += usize::from(!finding.passes());
        }
        if let Some((plot, folder)) = outcome.plot.zip(plots.as_ref()) {
            draw(&plot, &folder.join(experiment.name).with_extension("svg"))?;
        }
    }
    anyhow::ensure!(misses == 0, "{misses} missed");
    Ok(())
}

/// To four digits.
fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().expect("it was a number")
}

fn draw(plot: &Plot, path: &Path) -> anyhow::Result<()> {
    let points = || plot.measured.iter().chain(&plot.expected).flat_map(|(_, curve)| curve);
    let range = |of: fn(&(f64, f64)) -> f64| {
        let (least, most) = points().map(of).fold((0f64, 0f64), |(least, most), it| (least.min(it), most.max(it)));
        least * 1.05..most * 1.05
    };
    let page = SVGBackend::new(path, (480, 320)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(12)
        .x_label_area_size(36)
        .y_label_area_size(56)
        .build_cartesian_2d(range(|point| point.0), range(|point| point.1))?;
    chart.configure_mesh().max_light_lines(0).x_desc(plot.axes[0]).y_desc(plot.axes[1]).draw()?;
    let colors = [RGBColor(0xE8, 0x60, 0x4C), RGBColor(0x3D, 0x7C, 0xC9), RGBColor(0x3F, 0xB0, 0xA3)];
    for ((name, curve), color) in plot.expected.iter().zip(colors) {
        let line = chart.draw_series(LineSeries::new(curve.iter().copied(), color))?;
        line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], color));
    }
    for ((name, curve), color) in plot.measured.iter().zip(colors) {
        let dots = chart.draw_series(curve.iter().map(|&point| Circle::new(point, 2, color.filled())))?;
        dots.label(name).legend(move |(x, y)| Circle::new((x + 8, y), 2, color.filled()));
    }
    let share = |range: &Range<f64>, at: f64| (at - range.start) / (range.end - range.start);
    let shares: Vec<_> = points().map(|&(x, y)| (share(&chart.x_range(), x), share(&chart.y_range(), y))).collect();
    let covered = |(x, y): (f64, f64)| {
        shares
            .iter()
            .filter(|it| (it.0 - x).abs() < if x == 0.5 { 0.25 } else { 0.5 } && (it.1 - y).abs() < 0.3)
            .count()
    };
    let corners = [
        (UpperRight, (1.0, 1.0)),
        (UpperLeft, (0.0, 1.0)),
        (LowerRight, (1.0, 0.0)),
        (LowerLeft, (0.0, 0.0)),
        (UpperMiddle, (0.5, 1.0)),
    ];
    let emptiest = corners.into_iter().min_by_key(|corner| covered(corner.1)).map_or(UpperRight, |corner| corner.0);
    chart.configure_series_labels().position(emptiest).background_style(WHITE.mix(0.8)).draw()?;
    Ok(page.present()?)
}
