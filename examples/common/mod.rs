//! What the examples share: options, a progress bar, recording and a summary.
#![allow(dead_code, reason = "each example uses its own part")]

use indicatif::{ProgressBar, ProgressIterator, ProgressStyle};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Mesh, Model, Preview, Recorder};
use std::path::PathBuf;
use std::time::Duration;

/// The result of an example's `main`.
pub type Result<T = ()> = anyhow::Result<T>;

/// Reads the command line, and sends Jostle's warnings to the terminal.
pub fn options<Options: clap::Parser>() -> Options {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    Options::parse()
}

#[derive(clap::Args)]
pub struct Output {
    /// Draw to a file: NAME.gif for the run, NAME.png for the last frame, NAME_###.png for every frame
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Of the picture, in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "960x540", value_parser = size)]
    size: (u32, u32),
}

fn size(text: &str) -> Result<(u32, u32)> {
    let (width, height) = text.split_once(['x', 'X', '×']).ok_or_else(|| anyhow::anyhow!("write it like 960x540"))?;
    Ok((width.trim().parse()?, height.trim().parse()?))
}

impl Output {
    /// Draws to `path` if no file was asked for.
    pub fn or(self, path: &str) -> Self {
        Self { out: self.out.or(Some(path.into())), ..self }
    }

    /// Takes `frames` steps of `dt` seconds, calling `after_step` after each, and prints a summary.
    pub fn run(
        self,
        world: &mut World,
        preview: Preview,
        frames: u32,
        dt: f32,
        mut after_step: impl FnMut(&mut World),
    ) -> Result {
        let preview = preview.with_size(self.size.0, self.size.1);
        let mut recorder = self.out.as_ref().map(|path| Recorder::new(path, preview)).transpose()?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")?;
        let (mut total, mut particles) = (Duration::ZERO, 0);
        for _ in (0..frames).progress_with(ProgressBar::new(frames.into()).with_style(style)) {
            jostle::step(world, dt);
            let stats = world.resource::<StepStats>();
            if let Some(refusal) = stats.refusal {
                return Err(refusal.into());
            }
            anyhow::ensure!(stats.left_out == 0, "these options give numbers that cannot be simulated");
            (total, particles) = (total + stats.total, stats.particles);
            after_step(world);
            recorder.as_mut().map(|recorder| recorder.capture(world, dt)).transpose()?;
        }

        let fastest = world.query::<&Velocity>().iter(world).map(|velocity| velocity.length()).fold(0.0, f32::max);
        println!("{:.1} s simulated in {frames} steps of {:.2?} each.", frames as f32 * dt, total / frames.max(1));
        println!("{particles} particles at the end, the fastest at {fastest:.2} m/s.");
        if let Some((recorder, path)) = recorder.zip(self.out) {
            let count = recorder.finish(world)?;
            println!(
                "Drew {count} frame{} to {}",
                if count == 1 { "" } else { "s" },
                std::path::absolute(path)?.display()
            );
        }
        Ok(())
    }
}

/// The points of a block of `counts` that stands on the origin, about `pitch` apart and never quite in line.
pub fn grid(counts: [u32; 3], pitch: f32) -> impl Iterator<Item = Vec3> {
    let ([across, up, along], mut random) = (counts, jostle_scenes::Random::new(1));
    let corner = Vec3::new(1.0 - across as f32, 1.0, 1.0 - along as f32) * 0.5;
    (0..across * up * along).map(move |nth| {
        let cell = jostle::glam::UVec3::new(nth % across, nth / (across * along), nth / across % along).as_vec3();
        (corner + cell + Vec3::new(random.signed(), 0.0, random.signed()) * 0.01) * pitch
    })
}

/// Gives an entity the model of a mesh at rest, as it is bent by some bindings and the sway entity of each.
pub fn bend<'a>(
    world: &mut World,
    entity: Entity,
    rest: &Mesh,
    cages: impl IntoIterator<Item = (&'a CageBinding, Entity)>,
) {
    let (mut positions, mut normals) = (rest.positions().to_vec(), rest.normals().to_vec());
    for (binding, sway) in cages {
        let chain = world.get::<SwayChain>(sway).expect("it sways");
        binding.deform(chain, &mut positions, &mut normals).expect("it was bound to this mesh");
    }
    let bent = rest.clone().with_positions(positions).and_then(|mesh| mesh.with_normals(normals));
    world.entity_mut(entity).insert(Model(bent.expect("a chain is always finite")));
}
