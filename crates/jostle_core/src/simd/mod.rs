//! Eight lanes of arithmetic, with the same bits at every SIMD level.
//!
//! Only operations that IEEE 754 rounds exactly are used: no fused multiply-add and no approximate reciprocal.
//! Everything here is inlined into a kernel that [`kernel!`] compiles once for each level. A closure that is not
//! inlined would lose those target features, so kernels spell their arithmetic out instead of mapping over arrays.

mod rows;
mod vector;

pub(crate) use fearless_simd::prelude::*;
pub(crate) use rows::{
    Ends, FLAT_ORDER, Indices, Row, load, load_flat, prefetch, spread_w, store, store_flat, transpose, with_w,
};
pub(crate) use vector::{Vectors, Wide3};

/// The width of a batch. It sets the order in which contacts are solved, so it is the same on every processor.
pub(crate) const LANES: usize = 8;

/// A number for each lane.
pub(crate) type Wide<S> = fearless_simd::f32x8<S>;
/// An integer for each lane.
pub(crate) type WideIndex<S> = fearless_simd::u32x8<S>;
/// A truth for each lane.
pub(crate) type Mask<S> = fearless_simd::mask32x8<S>;

/// Added to a square before dividing by its root, so that a zero vector normalises to zero.
pub(crate) const TINY: f32 = 1e-36;

/// Runs `$body` compiled for the SIMD `$level`, with that level's token bound to `$simd`.
macro_rules! kernel {
    ($level:expr, $simd:ident => $body:expr) => {
        fearless_simd::dispatch!($level, $simd => $body)
    };
}
pub(crate) use kernel;

/// Runs `$body` with the target features of `$simd`, in a function that is kept out of line so that a large routine
/// is compiled once for each level, however many kernels call it.
macro_rules! routine {
    ($simd:expr => $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use routine;

/// `value` in every lane.
#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    Wide::splat(simd, value)
}

/// The lanes of an array.
#[inline(always)]
pub(crate) fn wide<S: Simd>(simd: S, values: &[f32; LANES]) -> Wide<S> {
    Wide::load_array_ref(simd, values)
}

/// Whether the level's own `min` and `max` give their second argument unless the first wins. Others differ on NaN and
/// on −0.
#[inline(always)]
fn favours_second<S: Simd>(simd: S) -> bool {
    cfg!(any(target_arch = "x86", target_arch = "x86_64")) && !simd.level().is_fallback()
}

/// The smaller of two, or `b` if they do not compare.
#[inline(always)]
pub(crate) fn min<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    if favours_second(a.simd) { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// The larger of two, or `b` if they do not compare.
#[inline(always)]
pub(crate) fn max<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    if favours_second(a.simd) { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// `a` where it is above zero, and zero elsewhere.
#[inline(always)]
pub(crate) fn positive<S: Simd>(a: Wide<S>) -> Wide<S> {
    max(a, splat(a.simd, 0.0))
}

/// `a` in the lanes of `mask`, and zero elsewhere.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: Mask<S>, a: Wide<S>) -> Wide<S> {
    Wide::from_bits(a.to_bits() & mask.to_vector().cast_unsigned())
}

/// `first`, `first + 1` and so on.
#[inline(always)]
pub(crate) fn counting_from<S: Simd>(simd: S, first: usize) -> WideIndex<S> {
    WideIndex::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + first as u32
}

/// The lanes that are set in `mask`, lowest first, leaving out any from `count` on.
#[inline(always)]
pub(crate) fn lanes_of<S: Simd>(mask: Mask<S>, count: usize) -> impl Iterator<Item = usize> {
    set_bits(mask.to_bitmask() & ((1 << count.min(LANES)) - 1))
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// The first eight of `indices`, with the first repeated if there are fewer.
#[inline(always)]
pub(crate) fn padded(indices: &[u32]) -> [u32; LANES] {
    std::array::from_fn(|lane| *indices.get(lane).unwrap_or(&indices[0]))
}

/// How many lanes of a batch are in use: the spare ones repeat the first's indices, `a` and `b`.
pub(crate) fn used_lanes(a: &[u32; LANES], b: &[u32; LANES]) -> usize {
    (1..LANES).find(|&lane| (a[lane], b[lane]) == (a[0], b[0])).unwrap_or(LANES)
}

/// The places of the bits that are set, lowest first, and then zeros.
#[inline(always)]
pub(crate) fn places_of<S: Simd>(simd: S, bits: u8) -> WideIndex<S> {
    static PLACES: [[u32; LANES]; 256] = {
        let (mut table, mut nth) = ([[0; LANES]; 256], 0);
        while nth < 256 * LANES {
            let (bits, lane) = (nth / LANES, nth % LANES);
            if bits >> lane & 1 != 0 {
                table[bits][(bits & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
            }
            nth += 1;
        }
        table
    };
    WideIndex::load_array_ref(simd, &PLACES[usize::from(bits)])
}
