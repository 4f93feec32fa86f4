//! The 255 colours of a GIF's frame.

use color_quant::NeuQuant;
use std::collections::BTreeMap;

/// The index that lets the last frame show through.
pub(super) const UNCHANGED: u8 = 255;

/// Every this many pixels are looked at to choose or judge a palette. It is prime, so that it follows no column.
const STRIDE: usize = 13;

/// Colours that a palette is trained on. More takes longer, and fewer leaves it unsettled.
const TRAINING: usize = 30_000;

pub(super) struct Palette {
    quantiser: NeuQuant,
    colors: Vec<u8>,
    /// The index for each colour with six bits a channel, or [`UNCHANGED`] if it has not been asked for.
    known: Vec<u8>,
    /// The [misfit](Self::misfit) of the picture that it was chosen for.
    first_misfit: u64,
}

impl Palette {
    pub fn for_picture(pixels: &[[u8; 3]]) -> Self {
        // A colour counts by the root of its area, or the background would take the whole palette.
        let mut areas = BTreeMap::<[u8; 3], usize>::new();
        pixels.iter().step_by(STRIDE).for_each(|&pixel| *areas.entry(pixel).or_default() += 1);
        let colors = areas.into_iter().flat_map(|([r, g, b], area)| std::iter::repeat_n([r, g, b, 255], area.isqrt()));
        let colors: Vec<[u8; 4]> = colors.collect();
        let training: Vec<u8> = (0..TRAINING).flat_map(|nth| colors[nth * colors.len() / TRAINING]).collect();
        let quantiser = NeuQuant::new(1, UNCHANGED.into(), &training);
        let mut colors = quantiser.color_map_rgb();
        colors.extend([0; 3]);
        let mut palette = Self { quantiser, colors, known: vec![UNCHANGED; 1 << 18], first_misfit: 0 };
        palette.first_misfit = palette.misfit(pixels);
        palette
    }

    /// Whether a picture is served nearly as well as the first. Keeping a palette saves time, and does not flicker.
    pub fn suits(&mut self, pixels: &[[u8; 3]]) -> bool {
        self.misfit(pixels) <= 2 * self.first_misfit + pixels.len() as u64 / 100
    }

    pub fn colors(&self) -> &[u8] {
        &self.colors
    }

    #[inline]
    pub fn index_of(&mut self, [r, g, b]: [u8; 3]) -> u8 {
        let known = &mut self.known[usize::from(r >> 2) << 12 | usize::from(g >> 2) << 6 | usize::from(b >> 2)];
        if *known == UNCHANGED {
            *known = self.quantiser.index_of(&[r, g, b, 255]) as u8;
        }
        *known
    }

    /// The squared errors of a sample of the pixels, beyond what the eye forgives.
    fn misfit(&mut self, pixels: &[[u8; 3]]) -> u64 {
        let error = |&pixel: &[u8; 3]| {
            let index = usize::from(self.index_of(pixel));
            (0..3)
                .map(|k| u64::from(pixel[k].abs_diff(self.colors[3 * index + k]).saturating_sub(6)).pow(2))
                .sum::<u64>()
        };
        pixels.iter().step_by(STRIDE).map(error).sum()
    }
}
