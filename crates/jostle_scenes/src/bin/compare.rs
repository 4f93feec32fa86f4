//! Runs Jostle beside Box3D and Rapier, turn about, and prints a Markdown table.

use clap::{Parser, ValueEnum};
use jostle_scenes::{Entrant, Figures, Kind, Quality};
use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs Jostle beside other engines, turn about, and prints a Markdown table.
///
/// Jostle is built as a game would build it. The peers are built for this very processor.
#[derive(Parser)]
struct Options {
    /// Scenes as NAME or NAME:COUNT.
    #[arg(value_parser = scene, default_values = ["pile", "deep", "sand", "mixed", "stir", "gas", "fountain"])]
    scenes: Vec<(Kind, usize)>,
    #[arg(long, value_delimiter = ',', value_parser = ["box3d", "rapier"], default_value = "box3d,rapier")]
    peers: Vec<String>,
    /// Lets the balls spin, in every engine.
    #[arg(long)]
    rolling: bool,
    #[arg(long, default_value_t = 2)]
    threads: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Runs of each engine on each scene, of which the fastest counts.
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
}

fn scene(text: &str) -> std::result::Result<(Kind, usize), String> {
    let (name, count) = text.split_once(':').unwrap_or((text, "10000"));
    Ok((Kind::from_str(name, true)?, count.parse().map_err(|error| format!("the count: {error}"))?))
}

fn main() -> Result<()> {
    let options = Options::parse();
    let entrants = Entrant::all(&options.peers, options.rolling)?;

    println!(
        "| Scene | ms | p99 | Faster peer, ms | Ratio | Overlap per ball | Worst overlap | Speed | Energy | Escaped | Stretch |"
    );
    println!("{}|", "|---".repeat(11));
    let mut ratios = Vec::new();
    for &scene in &options.scenes {
        let (mut own, mut peers) = (Vec::new(), Vec::new());
        for _ in 0..options.repeats {
            for (nth, entrant) in entrants.iter().enumerate() {
                if nth == 0 { &mut own } else { &mut peers }.push(entrant.run(scene, options.threads, options.seed)?);
            }
        }
        let fastest = |runs: Vec<Figures>| runs.into_iter().min_by(|a, b| a.mean_ms.total_cmp(&b.mean_ms));
        let (own, peer) = fastest(own).zip(fastest(peers)).ok_or("there was no run")?;
        let both = |digits: usize, of: fn(&Quality) -> f64| {
            format!("{:.digits$} ({:.digits$})", of(&own.quality), of(&peer.quality))
        };
        let quality = [
            both(2, |quality| quality.overlap_per_ball),
            both(1, |quality| quality.overlap_max),
            both(3, |quality| quality.rms_speed),
            both(3, |quality| quality.energy_ratio),
            both(0, |quality| quality.escaped as f64),
            format!("{:.2} ({:.2})", own.stretch, peer.stretch),
        ];
        let ratio = peer.mean_ms / own.mean_ms;
        let times = format!("{:.2} | {:.2} | {} {:.2}", own.mean_ms, own.p99_ms, peer.engine, peer.mean_ms);
        println!("| {} {} | {times} | {ratio:.1} | {} |", scene.0, scene.1, quality.join(" | "));
        ratios.push(ratio);
    }
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("\nGeometric mean {mean:.1}, lowest {:.1}.", ratios.iter().copied().fold(f64::INFINITY, f64::min));
    Ok(())
}
