//! Moves 16-byte rows into lanes and back.

use super::*;
use fearless_simd::f32x4;
use glam::Vec3;

/// A vector, and a number that the same kernels need: one 16-byte load.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
pub(crate) struct Row([f32; 4]);

impl Row {
    #[inline(always)]
    pub fn new(xyz: Vec3, w: f32) -> Self {
        Self([xyz.x, xyz.y, xyz.z, w])
    }

    #[inline(always)]
    pub fn xyz(self) -> Vec3 {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline(always)]
    pub fn w(self) -> f32 {
        self.0[3]
    }

    #[inline(always)]
    pub fn set_xyz(&mut self, xyz: Vec3) {
        *self = Self::new(xyz, self.w());
    }

    #[inline(always)]
    pub fn set_w(&mut self, w: f32) {
        self.0[3] = w;
    }

    #[inline(always)]
    pub fn add_xyz(&mut self, change: Vec3) {
        self.set_xyz(self.xyz() + change);
    }
}

/// The rows at eight indices.
#[inline(always)]
pub(crate) fn gather<S: Simd>(simd: S, rows: &[Row], at: &[u32; LANES]) -> (Wide3<S>, Wide<S>) {
    let [x, y, z, w] = transpose([
        join(simd, &rows[at[0] as usize], &rows[at[4] as usize]),
        join(simd, &rows[at[1] as usize], &rows[at[5] as usize]),
        join(simd, &rows[at[2] as usize], &rows[at[6] as usize]),
        join(simd, &rows[at[3] as usize], &rows[at[7] as usize]),
    ]);
    (Wide3 { x, y, z }, w)
}

/// Writes the rows at eight indices. Lanes that share an index must hold the same value.
#[inline(always)]
pub(crate) fn scatter<S: Simd>(rows: &mut [Row], at: &[u32; LANES], xyz: Wide3<S>, w: Wide<S>) {
    let at = *at;
    for (lane, pair) in transpose([xyz.x, xyz.y, xyz.z, w]).into_iter().enumerate() {
        let (low, high) = pair.split();
        rows[at[lane] as usize].0 = low.to_array();
        rows[at[lane + 4] as usize].0 = high.to_array();
    }
}

/// Eight rows from `first` on. Lanes past the end repeat the last row.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, rows: &[Row], first: usize) -> (Wide3<S>, Wide<S>) {
    match rows.get(first..first + LANES) {
        Some(block) => gather(simd, block, &IN_ORDER),
        None => gather(simd, rows, &tail(first, rows.len())),
    }
}

/// Writes back what [`load`] read.
#[inline(always)]
pub(crate) fn store<S: Simd>(rows: &mut [Row], first: usize, xyz: Wide3<S>, w: Wide<S>) {
    match rows.get_mut(first..first + LANES) {
        Some(block) => scatter(block, &IN_ORDER, xyz, w),
        None => scatter(rows, &tail(first, rows.len()), xyz, w),
    }
}

const IN_ORDER: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7];

#[inline(always)]
fn tail(first: usize, len: usize) -> [u32; LANES] {
    std::hint::cold_path();
    IN_ORDER.map(|lane| (first + lane as usize).min(len - 1) as u32)
}

#[inline(always)]
fn join<S: Simd>(simd: S, low: &Row, high: &Row) -> Wide<S> {
    f32x4::load_array_ref(simd, &low.0).combine(f32x4::load_array_ref(simd, &high.0))
}

/// Transposes the 4×4 block in each half.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [Wide<S>; 4]) -> [Wide<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip_halves(a, c), zip_halves(b, d));
    let ((x, y), (z, w)) = (zip_halves(ac_low, bd_low), zip_halves(ac_high, bd_high));
    [x, y, z, w]
}

/// Interleaves within each 128-bit half, which is one instruction a result where crossing halves takes two.
#[inline(always)]
fn zip_halves<S: Simd>(a: Wide<S>, b: Wide<S>) -> (Wide<S>, Wide<S>) {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    (a_low.zip_low(b_low).combine(a_high.zip_low(b_high)), a_low.zip_high(b_low).combine(a_high.zip_high(b_high)))
}
