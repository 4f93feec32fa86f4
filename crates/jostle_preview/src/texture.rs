//! Images that repeat over surfaces.

use crate::{Color, Error};
use glam::{Vec2, Vec3A};
use image::RgbImage;
use std::path::Path;
use std::sync::Arc;

/// The side, in texels, at which a procedural texture is kept.
const PROCEDURAL_SIDE: u32 = 512;

/// An image that repeats. (0, 0) is its lower left corner and (1, 1) its upper right. Clones share the texels.
#[derive(Clone)]
pub struct Texture {
    /// The image, and then each at half the size, so that distant surfaces do not shimmer.
    levels: Arc<[Level]>,
}

struct Level {
    width: usize,
    height: usize,
    /// Linear, from the bottom row up.
    texels: Vec<Vec3A>,
}

impl Texture {
    /// Reads a PNG or a JPEG file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let reader = image::ImageReader::open(path).and_then(image::ImageReader::with_guessed_format);
        let image = reader.map_err(Error::reading(path))?.decode().map_err(Error::reading(path))?;
        Self::from_image(&image.into_rgb8()).map_err(Error::reading(path))
    }

    /// Copies an sRGB image.
    pub fn from_image(image: &RgbImage) -> Result<Self, Error> {
        let (width, height) = image.dimensions();
        Error::check_size(width, height)?;
        Ok(Self::tabulate(width, height, |x, y| Color::from_srgb(image.get_pixel(x, height - 1 - y).0)))
    }

    /// A procedural texture: `color` is asked about points from (0, 0) to (1, 1).
    pub fn from_fn(color: impl Fn(Vec2) -> Color) -> Self {
        let side = PROCEDURAL_SIDE;
        Self::tabulate(side, side, |x, y| color((Vec2::new(x as f32, y as f32) + 0.5) / side as f32))
    }

    /// Two squares each way.
    pub fn checker(a: Color, b: Color) -> Self {
        Self::from_fn(|at| if (at.x < 0.5) == (at.y < 0.5) { a } else { b })
    }

    fn tabulate(width: u32, height: u32, color: impl Fn(u32, u32) -> Color) -> Self {
        let texels = (0..width * height).map(|index| color(index % width, index / width).0.into()).collect();
        let full = Level { width: width as usize, height: height as usize, texels };
        Self { levels: std::iter::successors(Some(full), Level::halved).collect() }
    }

    /// The mean colour around `at`, over a pixel whose sides are `steps` in the texture.
    pub(crate) fn sample(&self, at: Vec2, steps: [Vec2; 2]) -> Vec3A {
        let size = Vec2::new(self.levels[0].width as f32, self.levels[0].height as f32);
        let [a, b] = steps.map(|step| (step * size).length_squared());
        // Between the pixel's two sides: the longer alone blurs a floor seen at a slant, and the shorter shimmers.
        let detail = (0.25 * (a * b).max(a.max(b) * a.max(b) / 16.0).log2()).max(0.0);
        let last = self.levels.len() - 1;
        let level = (detail as usize).min(last);
        let sharp = self.levels[level].sample(at);
        if detail == 0.0 || level == last {
            sharp
        } else {
            sharp.lerp(self.levels[level + 1].sample(at), detail - level as f32)
        }
    }
}

impl Level {
    fn sample(&self, at: Vec2) -> Vec3A {
        let size = Vec2::new(self.width as f32, self.height as f32);
        let place = at.fract_gl() * size + size - 0.5;
        let (x, y) = (place.x as usize, place.y as usize);
        let texel = |dx: usize, dy: usize| self.texels[(y + dy) % self.height * self.width + (x + dx) % self.width];
        let row = |dy| texel(0, dy).lerp(texel(1, dy), place.x - x as f32);
        row(0).lerp(row(1), place.y - y as f32)
    }

    fn halved(&self) -> Option<Self> {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let centre = |index: usize| {
            (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) / Vec2::new(width as f32, height as f32)
        };
        (self.texels.len() > 1).then(|| Self {
            width,
            height,
            texels: (0..width * height).map(|index| self.sample(centre(index))).collect(),
        })
    }
}
