//! Colours. Light adds up in linear space, and pictures are stored in sRGB.

use bevy_ecs::prelude::*;
use glam::{Vec3, Vec3A};
use std::sync::LazyLock;

/// A colour, as linear red, green and blue from 0 to 1. On a particle or a collider, it is that one's colour.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec3);

impl Color {
    /// No light.
    pub const BLACK: Self = Self(Vec3::ZERO);
    /// Full light.
    pub const WHITE: Self = Self(Vec3::ONE);

    /// An sRGB colour as it is written on the web: `0xFF8800` is orange.
    pub fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self::from_srgb([red, green, blue])
    }

    /// The colour of an sRGB pixel.
    pub fn from_srgb(pixel: [u8; 3]) -> Self {
        static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
            std::array::from_fn(|byte| match byte as f32 / 255.0 {
                value if value <= 0.04045 => value / 12.92,
                value => ((value + 0.055) / 1.055).powf(2.4),
            })
        });
        Self(pixel.map(|byte| LINEAR[usize::from(byte)]).into())
    }

    /// The nearest sRGB pixel.
    #[inline]
    pub fn to_srgb(self) -> [u8; 3] {
        const STEPS: usize = 1 << 13;
        static ENCODED: LazyLock<[u8; STEPS]> = LazyLock::new(|| {
            let encode = |x: f32| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
            std::array::from_fn(|step| (255.0 * encode(step as f32 / (STEPS - 1) as f32)).round() as u8)
        });
        let (encoded, steps) = (&*ENCODED, Vec3A::from(self.0).min(Vec3A::ONE) * (STEPS - 1) as f32 + 0.5);
        steps.to_array().map(|step| encoded[usize::from(step as u16) % STEPS])
    }

    /// A scale for showing a value: deep blue at 0, through teal and yellow, to red at 1.
    pub fn ramp(value: f32) -> Self {
        const STOPS: [u32; 5] = [0x3B5BA9, 0x2FA4B8, 0x8FCB6B, 0xF6C445, 0xE2492F];
        let place = value.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
        let low = (place as usize).min(STOPS.len() - 2);
        Self(Self::hex(STOPS[low]).0.lerp(Self::hex(STOPS[low + 1]).0, place - low as f32))
    }

    /// One of six colours that go together, mixed so that consecutive numbers form no stripes.
    pub fn palette(number: u64) -> Self {
        const COLORS: [u32; 6] = [0xE8604C, 0xF4A940, 0xF2E2C4, 0x3FB0A3, 0x3D7CC9, 0x8A6BC8];
        let mixed = number.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self::hex(COLORS[((mixed ^ mixed >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as usize % COLORS.len()])
    }
}
