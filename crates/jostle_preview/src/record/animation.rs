//! A GIF that is written as its frames come.

use super::palette::{Palette, UNCHANGED};
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use image::RgbImage;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

pub(super) struct Animation {
    encoder: Encoder<BufWriter<File>>,
    palette: Option<Palette>,
    /// The last picture, so that the next frame need hold only what differs.
    last: Option<RgbImage>,
    /// The last frame and its time, until the next one tells how long it shows.
    waiting: Option<(Frame<'static>, f64)>,
}

impl Animation {
    pub fn create(path: &Path, (width, height): (u32, u32)) -> Result<Self, EncodingError> {
        let mut encoder = Encoder::new(BufWriter::new(File::create(path)?), width as u16, height as u16, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, palette: None, last: None, waiting: None })
    }

    /// Adds the picture that shows from `time` seconds on.
    pub fn add(&mut self, image: RgbImage, time: f64) -> Result<(), EncodingError> {
        self.write_until(time)?;
        let pixels = image.as_chunks::<3>().0;
        self.palette.take_if(|palette| !palette.suits(pixels));
        let palette = self.palette.get_or_insert_with(|| Palette::for_picture(pixels));
        let last = self.last.as_ref().map_or(&[][..], |last| last.as_chunks::<3>().0);
        let index = |(nth, pixel)| if last.get(nth) == Some(pixel) { UNCHANGED } else { palette.index_of(*pixel) };
        let buffer = pixels.iter().enumerate().map(index).collect::<Vec<u8>>().into();
        let frame = Frame {
            width: image.width() as u16,
            height: image.height() as u16,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            palette: Some(palette.colors().to_vec()),
            buffer,
            ..Frame::default()
        };
        (self.waiting, self.last) = (Some((frame, time)), Some(image));
        Ok(())
    }

    /// Ends the animation at `time` seconds.
    pub fn finish(mut self, time: f64) -> Result<(), EncodingError> {
        self.write_until(time)?;
        Ok(self.encoder.into_inner()?.flush()?)
    }

    /// A GIF counts in hundredths of a second. Rounding the times, and not their differences, keeps it from drifting.
    fn write_until(&mut self, end: f64) -> Result<(), EncodingError> {
        let Some((frame, start)) = self.waiting.take() else { return Ok(()) };
        self.encoder.write_frame(&Frame { delay: ((100.0 * end).round() - (100.0 * start).round()) as u16, ..frame })
    }
}
