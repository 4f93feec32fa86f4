//! Builds the engines' adapters, and runs each in a process of its own.

use crate::{Figures, Kind};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// An engine's adapter, and the settings that it is run with.
pub struct Entrant {
    binary: PathBuf,
    variant: &'static str,
}

impl Entrant {
    /// Jostle, built as a game would build it, and then the `peers`, built for this very processor. In all of them the
    /// balls spin if they are `rolling`.
    pub fn all(peers: &[impl AsRef<str>], rolling: bool) -> Result<Vec<Self>, Box<dyn Error>> {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut all = vec![Self { binary: build(here, "adapter", "")?, variant: if rolling { "rolling" } else { "" } }];
        for peer in peers {
            let binary = build(&here.join("../../benches/peers"), peer.as_ref(), "-C target-cpu=native")?;
            all.push(Self { binary, variant: if rolling { "" } else { "locked" } });
        }
        Ok(all)
    }

    /// Runs a scene with so many balls.
    pub fn run(&self, (kind, count): (Kind, usize), threads: usize, seed: u64) -> Result<Figures, Box<dyn Error>> {
        let output = Command::new(&self.binary)
            .args([kind.to_string(), count.to_string(), format!("--variant={}", self.variant)])
            .args([format!("--threads={threads}"), format!("--seed={seed}")])
            .stderr(Stdio::inherit())
            .output()?;
        serde_json::from_slice(&output.stdout).map_err(|_| format!("{} failed on {kind}", self.binary.display()).into())
    }
}

/// Builds a binary of the package in `folder`, and returns its path.
fn build(folder: &Path, binary: &str, rustflags: &str) -> Result<PathBuf, Box<dyn Error>> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--message-format=json-render-diagnostics", "--bin", binary])
        .current_dir(folder)
        .env("RUSTFLAGS", rustflags)
        .stderr(Stdio::inherit())
        .output()?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let path = messages.flatten().find_map(|message| message["executable"].as_str().map(PathBuf::from));
    path.ok_or_else(|| format!("{binary} did not build").into())
}
