//! A square of samples, and the tests of spheres and triangles against eight of them at a time.

use super::{Footprint, Shape, Shapes, Sphere, View};
use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};
use glam::{DVec3, UVec2, Vec2, Vec3A};

/// The side of a tile, in pixels.
pub(crate) const SIDE: usize = 32;

/// The number at a sample that no shape covers.
pub(crate) const NOTHING: u32 = u32::MAX;

const LANES: usize = 8;

/// Shapes drawn between looks at whether the rest are all hidden.
const BETWEEN_LOOKS: usize = 24;

/// Where eight consecutive samples lie, from the corner of the first one's pixel.
pub(crate) struct Pattern {
    pub per_pixel: usize,
    pub x: [f32; LANES],
    pub y: [f32; LANES],
}

impl Pattern {
    /// One sample in the middle of each pixel.
    pub const CENTRE: Self = Self { per_pixel: 1, x: [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5], y: [0.5; LANES] };

    /// Four samples on a rotated grid, so that nearly level edges get four shades as well.
    pub const FOUR: Self = Self {
        per_pixel: 4,
        x: [0.375, 0.875, 0.125, 0.625, 1.375, 1.875, 1.125, 1.625],
        y: [0.125, 0.375, 0.625, 0.875, 0.125, 0.375, 0.625, 0.875],
    };
}

/// The nearest shape and its depth at each sample of a tile, row by row.
pub(crate) struct Tile<'a> {
    pattern: &'a Pattern,
    /// Its upper left pixel in the picture.
    pub corner: UVec2,
    /// How many of its pixels lie in the picture.
    pub size: UVec2,
    depths: Vec<[f32; LANES]>,
    numbers: Vec<[u32; LANES]>,
}

impl<'a> Tile<'a> {
    pub fn new(pattern: &'a Pattern) -> Self {
        let blocks = SIDE * SIDE * pattern.per_pixel / LANES;
        let (depths, numbers) = (vec![[0.0; LANES]; blocks], vec![[0; LANES]; blocks]);
        Self { pattern, corner: UVec2::ZERO, size: UVec2::ZERO, depths, numbers }
    }

    pub(super) fn clear(&mut self, corner: UVec2, picture: UVec2) {
        (self.corner, self.size) = (corner, (picture - corner).min(UVec2::splat(SIDE as u32)));
        self.depths.fill([f32::INFINITY; LANES]);
        self.numbers.fill([NOTHING; LANES]);
    }

    /// The depths and the shapes' numbers at the samples of one row.
    pub fn row(&self, row: usize) -> (&[f32], &[u32]) {
        let start = row * SIDE * self.pattern.per_pixel;
        let samples = start..start + self.size.x as usize * self.pattern.per_pixel;
        (&self.depths.as_flattened()[samples.clone()], &self.numbers.as_flattened()[samples])
    }

    /// Draws shapes that are sorted from near to far.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(&mut self, simd: S, footprints: &[Footprint], shapes: &Shapes, view: &View) {
        for (nth, group) in footprints.chunks(BETWEEN_LOOKS).enumerate() {
            if nth > 0 && self.hides(simd, group[0].nearest) {
                return;
            }
            for footprint in group {
                match shapes.get(footprint.number) {
                    Shape::Sphere(sphere) => self.draw_sphere(simd, footprint, sphere, view),
                    Shape::Triangle(triangle) => self.draw_triangle(simd, footprint, shapes.corners(triangle), view),
                }
            }
        }
    }

    #[inline(always)]
    fn hides<S: Simd>(&self, simd: S, depth: f32) -> bool {
        for block in &self.depths {
            if f32x8::load_array_ref(simd, block).simd_gt(depth).any_true() {
                return false;
            }
        }
        true
    }

    /// Intersects each sample's ray with the sphere, by way of its closest point, which is precise from afar.
    #[inline(always)]
    fn draw_sphere<S: Simd>(&mut self, simd: S, footprint: &Footprint, sphere: &Sphere, view: &View) {
        let (centre, corner) = (sphere.centre, self.corner.as_vec2() - view.middle());
        self.fill(
            simd,
            footprint,
            view,
            #[inline(always)]
            |x, y| {
                let (x, y, one) = ((x + corner.x) * view.pitch, (y + corner.y) * view.pitch, f32x8::splat(simd, 1.0));
                let (slowness, closest, spread) = if view.perspective {
                    let slowness = 1.0 / (x * x + y * y + 1.0);
                    let closest = (x * centre.x + y * centre.y + centre.z) * slowness;
                    (slowness, closest, closest)
                } else {
                    (one, one * centre.z, one)
                };
                let (dx, dy, dz) = (x * spread - centre.x, y * spread - centre.y, closest - centre.z);
                let inside = sphere.radius * sphere.radius - (dx * dx + dy * dy + dz * dz);
                let half = (inside * slowness).sqrt();
                (inside.simd_ge(0.0), (closest - half).simd_ge(view.near).select(closest - half, closest + half))
            },
        );
    }

    /// Tests each sample against the planes through the eye and each edge. That needs no clipping, gives weights that
    /// are right in perspective, and leaves no gaps: two triangles get exactly opposite values on their shared edge.
    #[inline(always)]
    fn draw_triangle<S: Simd>(&mut self, simd: S, footprint: &Footprint, corners: [Vec3A; 3], view: &View) {
        let corner: Vec2 = self.corner.as_vec2() - view.middle();
        let [a, b, c] = corners.map(|at| {
            let divisor = f64::from(view.pixel_at(at.z));
            DVec3::new(
                f64::from(at.x) - f64::from(corner.x) * divisor,
                f64::from(at.y) - f64::from(corner.y) * divisor,
                divisor,
            )
        });
        let facing = a.dot(b.cross(c)).signum();
        let [e0, e1, e2] = [b.cross(c), c.cross(a), a.cross(b)].map(|edge| (edge * facing).as_vec3());
        self.fill(
            simd,
            footprint,
            view,
            #[inline(always)]
            |x, y| {
                let (w0, w1, w2) = (x * e0.x + y * e0.y + e0.z, x * e1.x + y * e1.y + e1.z, x * e2.x + y * e2.y + e2.z);
                let depth = (w0 * corners[0].z + w1 * corners[1].z + w2 * corners[2].z) / (w0 + w1 + w2);
                (w0.simd_ge(0.0) & w1.simd_ge(0.0) & w2.simd_ge(0.0), depth)
            },
        );
    }

    /// Keeps a shape where it is nearest. `hit` gets places within the tile, and gives the cover and the depths.
    #[inline(always)]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        footprint: &Footprint,
        view: &View,
        hit: impl Fn(f32x8<S>, f32x8<S>) -> (mask32x8<S>, f32x8<S>),
    ) {
        let (min, end) = (footprint.min.saturating_sub(self.corner), (footprint.end - self.corner).min(self.size));
        let (x, y) = (f32x8::load_array_ref(simd, &self.pattern.x), f32x8::load_array_ref(simd, &self.pattern.y));
        let pixels = (LANES / self.pattern.per_pixel) as u32;
        let (first, last, row_length) = (min.x / pixels, end.x.div_ceil(pixels), SIDE as u32 / pixels);
        for row in min.y..end.y {
            let blocks = (row * row_length + first) as usize..(row * row_length + last) as usize;
            for ((depths, numbers), block) in
                self.depths[blocks.clone()].iter_mut().zip(&mut self.numbers[blocks]).zip(first..)
            {
                let nearest = f32x8::load_array_ref(simd, depths);
                if !nearest.simd_gt(footprint.nearest).any_true() {
                    continue;
                }
                let (covers, depth) = hit(x + (block * pixels) as f32, y + row as f32);
                let wins = covers & depth.simd_lt(nearest) & depth.simd_ge(view.near) & depth.simd_le(view.far);
                *depths = wins.select(depth, nearest).to_array();
                *numbers =
                    wins.select(u32x8::splat(simd, footprint.number), u32x8::load_array_ref(simd, numbers)).to_array();
            }
        }
    }
}
