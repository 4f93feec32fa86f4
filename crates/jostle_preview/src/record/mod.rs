//! Recording a run to disk.

mod animation;
mod palette;

use crate::framing::Extent;
use crate::{Error, Preview};
use animation::Animation;
use bevy_ecs::prelude::*;
use image::{ImageFormat, RgbImage};
use std::fs::File;
use std::path::{Path, PathBuf};

/// The least time between a GIF's frames, in seconds: just under a thirtieth, so that 60 steps a second give 30.
const GIF_FRAME: f64 = 0.033;

/// Records a run, writing each frame as it comes. The file's name says how:
///
/// | Name | Result |
/// |---|---|
/// | `run.gif` | A looping GIF that plays at true speed, with up to 30 frames a second |
/// | `end.png` | The last frame. Captures cost nothing |
/// | `frame_####.png` | Every capture, numbered from zero with at least that many digits |
#[must_use = "nothing is complete until `finish` is called"]
pub struct Recorder {
    preview: Preview,
    path: PathBuf,
    output: Output,
    /// Seconds since the start.
    time: f64,
    frames: usize,
    framed: Option<Extent>,
}

enum Output {
    LastFrame,
    /// What comes before the number in the name, its digits, and what comes after.
    Numbered(String, usize, String),
    /// With the time of its last frame.
    Gif(Box<Animation>, f64),
}

impl Recorder {
    /// Checks the settings and creates the file, so that whatever is wrong shows before the simulation starts.
    pub fn new(path: impl AsRef<Path>, preview: Preview) -> Result<Self, Error> {
        let path = path.as_ref();
        preview.check()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let output = match (ImageFormat::from_path(path), name.rsplit_once('#')) {
            (Ok(ImageFormat::Gif), _) => {
                Output::Gif(Box::new(Animation::create(path, preview.size()).map_err(Error::writing(path))?), 0.0)
            }
            (Ok(ImageFormat::Png), Some((before, after))) => {
                let stem = before.trim_end_matches('#');
                Output::Numbered(stem.into(), before.len() - stem.len() + 1, after.into())
            }
            (Ok(ImageFormat::Png), None) => Output::LastFrame,
            _ => return Err(Error::Extension(path.into())),
        };
        let recorder = Self { preview, path: path.into(), output, time: 0.0, frames: 0, framed: None };
        // Appending leaves an earlier picture whole until there is a new one to replace it.
        let first = recorder.next_path();
        File::options().create(true).append(true).open(&first).map_err(Error::writing(&first))?;
        Ok(recorder)
    }

    /// Takes the world as it is after a step of `dt` seconds.
    pub fn capture(&mut self, world: &mut World, dt: f32) -> Result<(), Error> {
        if dt.is_finite() {
            self.time += f64::from(dt.max(0.0));
        }
        match self.output {
            Output::LastFrame => Ok(()),
            Output::Gif(_, last) if self.frames > 0 && self.time - last < GIF_FRAME => Ok(()),
            _ => self.add_frame(world),
        }
    }

    /// Completes the recording, and returns how many frames it has.
    pub fn finish(mut self, world: &mut World) -> Result<usize, Error> {
        if self.frames == 0 {
            self.add_frame(world)?;
        }
        if let Output::Gif(animation, last) = self.output {
            animation.finish(last + GIF_FRAME).map_err(Error::writing(&self.path))?;
        }
        Ok(self.frames)
    }

    fn next_path(&self) -> PathBuf {
        match &self.output {
            Output::Numbered(before, digits, after) => {
                self.path.with_file_name(format!("{before}{:0digits$}{after}", self.frames))
            }
            _ => self.path.clone(),
        }
    }

    fn add_frame(&mut self, world: &mut World) -> Result<(), Error> {
        let (image, path): (RgbImage, _) =
            (self.preview.draw(world, self.time as f32, &mut self.framed), self.next_path());
        self.frames += 1;
        match &mut self.output {
            Output::Gif(animation, last) => {
                *last = self.time;
                animation.add(image, self.time).map_err(Error::writing(&path))
            }
            _ => image.save(&path).map_err(Error::writing(&path)),
        }
    }
}
