//! Finds the nearest shape at every sample of a picture, a tile at a time. Colour comes later, once for each shape
//! that a pixel shows, so hidden surfaces cost no lighting.

mod shapes;
mod tile;
mod view;

pub(crate) use shapes::{Shape, Shapes, Sphere, Triangle};
pub(crate) use tile::{NOTHING, Pattern, SIDE, Tile};
pub(crate) use view::View;

use fearless_simd::{Level, dispatch};
use glam::UVec2;
use rayon::prelude::*;

/// A shape, the pixels that it may cover, and its least depth.
#[derive(Clone, Copy)]
struct Footprint {
    number: u32,
    nearest: f32,
    min: UVec2,
    /// One past the last.
    end: UVec2,
}

/// Draws the shapes, and hands each tile to `finish` with the band of `pixels` that it lies in.
pub(crate) fn rasterise<Pixel: Send>(
    shapes: &Shapes,
    view: &View,
    pattern: &Pattern,
    pixels: &mut [Pixel],
    finish: impl Fn(&Tile, &mut [Pixel]) + Sync,
) {
    let size = UVec2::from(view.size.map(|side| side as u32));
    let footprint = |number: u32| {
        let ([low, high], nearest) = shapes.outline(number, view)?;
        let (min, end) = (low.as_uvec2(), (high + 1.0).as_uvec2().min(size));
        min.cmplt(end).all().then_some(Footprint { number, nearest, min, end })
    };
    let footprints: Vec<Footprint> = (0..shapes.len() as u32).into_par_iter().filter_map(footprint).collect();

    let columns = view.size[0].div_ceil(SIDE);
    let mut bands = vec![Vec::new(); view.size[1].div_ceil(SIDE)];
    for footprint in &footprints {
        let rows = footprint.min.y as usize / SIDE..(footprint.end.y as usize).div_ceil(SIDE);
        bands[rows].iter_mut().for_each(|band| band.push(footprint));
    }

    let level = Level::new();
    pixels.par_chunks_mut(SIDE * view.size[0]).zip(bands).enumerate().with_max_len(1).for_each(
        |(row, (pixels, band))| {
            let mut bins = vec![Vec::new(); columns];
            for footprint in band {
                let columns = footprint.min.x as usize / SIDE..(footprint.end.x as usize).div_ceil(SIDE);
                bins[columns].iter_mut().for_each(|bin| bin.push(*footprint));
            }
            let mut tile = Tile::new(pattern);
            for (column, mut bin) in bins.into_iter().enumerate() {
                bin.sort_unstable_by(|a, b| a.nearest.total_cmp(&b.nearest));
                tile.clear(UVec2::new(column as u32, row as u32) * SIDE as u32, size);
                dispatch!(level, simd => tile.draw(simd, &bin, shapes, view));
                finish(&tile, pixels);
            }
        },
    );
}
