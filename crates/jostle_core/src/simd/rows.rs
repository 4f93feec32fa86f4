//! Moves 16-byte rows into lanes and back. It is unsafe code, in which indices are checked eight at a
//! time, because a check for each would add up to 48 branches to every batch of contacts.
#![allow(unsafe_code)]

use super::*;
use fearless_simd::f32x4;
use glam::{Vec3, Vec3A};

/// A vector, and a number that the same kernels need: one 16-byte load.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[repr(C, align(16))]
pub(crate) struct Row([f32; 4]);

impl Row {
    #[inline(always)]
    pub fn new(xyz: Vec3, w: f32) -> Self {
        Self([xyz.x, xyz.y, xyz.z, w])
    }

    #[inline(always)]
    pub fn from_whole(xyz: Vec3A, w: f32) -> Self {
        Self(glam::Vec4::from((xyz, w)).into())
    }

    #[inline(always)]
    pub fn xyz(self) -> Vec3 {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    /// The vector, in one load. Only its exactly rounded operations may be used, as others vary by processor.
    #[inline(always)]
    pub fn whole(self) -> Vec3A {
        Vec3A::from_vec4(self.0.into())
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

/// Eight indices of rows.
#[derive(Clone, Copy)]
pub(crate) struct Indices<'a, S: Simd> {
    simd: S,
    at: &'a [u32; LANES],
    /// What they are multiplied by to give offsets in bytes.
    scale: usize,
    /// Every row that they point to is below this.
    bound: usize,
}

/// The two ends of eight pairs, checked and scaled once for a kernel that uses them many times.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Ends {
    bytes: [[u32; LANES]; 2],
    bound: usize,
}

impl Ends {
    /// Row zero at every end.
    pub const FIRST: Self = Self { bytes: [[0; LANES]; 2], bound: 1 };

    /// # Panics
    /// Unless every index is below `bound`.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, a: &[u32; LANES], b: &[u32; LANES], bound: usize) -> Self {
        let (a, b) = (WideIndex::load_array_ref(simd, a), WideIndex::load_array_ref(simd, b));
        assert!(a.max(b).simd_lt(bound as u32).all_true());
        // Bits that are shifted out only make an offset smaller.
        Self { bytes: [(a << ROW.ilog2()).to_array(), (b << ROW.ilog2()).to_array()], bound }
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> (Indices<'_, S>, Indices<'_, S>) {
        let ([a, b], bound) = (&self.bytes, self.bound);
        (Indices { simd, at: a, scale: 1, bound }, Indices { simd, at: b, scale: 1, bound })
    }
}

/// The bytes in a row.
const ROW: usize = size_of::<Row>();

impl<'a, S: Simd> Indices<'a, S> {
    /// # Panics
    /// Unless every index is below `bound`.
    #[inline(always)]
    pub fn new(simd: S, at: &'a [u32; LANES], bound: usize) -> Self {
        assert!(WideIndex::load_array_ref(simd, at).simd_lt(bound as u32).all_true());
        // Otherwise the compiler extracts each index from the vector above, which is slower than loading it.
        Self { simd, at: std::hint::black_box(at), scale: ROW, bound }
    }

    /// The offset of a lane's row in a slice of `len`, in bytes.
    #[inline(always)]
    fn offset(self, lane: usize, len: usize) -> usize {
        assert!(self.bound <= len);
        let offset = self.at[lane] as usize * self.scale;
        debug_assert!(offset.is_multiple_of(ROW) && offset / ROW < len);
        offset
    }

    #[inline(always)]
    fn read(self, rows: &[Row], lane: usize) -> f32x4<S> {
        // SAFETY: the index was seen below `bound`, or below its truncation, and `bound` is within the slice. So the
        // offset is that of one of its rows.
        f32x4::load_array_ref(self.simd, &unsafe { &*rows.as_ptr().byte_add(self.offset(lane, rows.len())) }.0)
    }

    #[inline(always)]
    fn write(self, rows: &mut [Row], lane: usize, value: f32x4<S>) {
        let offset = self.offset(lane, rows.len());
        // SAFETY: as in `read`.
        unsafe { &mut *rows.as_mut_ptr().byte_add(offset) }.0 = value.to_array();
    }

    /// The rows in pairs, lane `k` beside lane `k + 4`.
    #[inline(always)]
    fn read_pairs(self, rows: &[Row]) -> [Wide<S>; 4] {
        [
            self.read(rows, 0).combine(self.read(rows, 4)),
            self.read(rows, 1).combine(self.read(rows, 5)),
            self.read(rows, 2).combine(self.read(rows, 6)),
            self.read(rows, 3).combine(self.read(rows, 7)),
        ]
    }

    /// The same, with a copy of the indices, which unlike the originals need not be loaded again after each write.
    #[inline(always)]
    fn read_in_place(self, rows: &[Row]) -> ([u32; LANES], [Wide<S>; 4]) {
        let &[a, b, c, d, e, f, g, h] = self.at;
        ([a, b, c, d, e, f, g, h], self.read_pairs(rows))
    }

    #[inline(always)]
    fn write_pairs(self, rows: &mut [Row], pairs: [Wide<S>; 4]) {
        for (lane, pair) in pairs.into_iter().enumerate() {
            let (low, high) = pair.split();
            self.write(rows, lane, low);
            self.write(rows, lane + 4, high);
        }
    }

    /// The rows.
    #[inline(always)]
    pub fn gather(self, rows: &[Row]) -> (Wide3<S>, Wide<S>) {
        let [x, y, z, w] = transpose(self.read_pairs(rows));
        (Wide3 { x, y, z }, w)
    }

    /// Overwrites the rows. Lanes that share an index must hold the same value.
    #[inline(always)]
    pub fn scatter(self, rows: &mut [Row], xyz: Wide3<S>, w: Wide<S>) {
        self.write_pairs(rows, transpose([xyz.x, xyz.y, xyz.z, w]));
    }

    /// Adds to the rows' vectors. Lanes that share an index must hold the same value, and count once.
    #[inline(always)]
    pub fn add(self, rows: &mut [Row], change: Wide3<S>) {
        let (at, old) = self.read_in_place(rows);
        let new = transpose([change.x, change.y, change.z, splat(self.simd, 0.0)]);
        Indices { at: &at, ..self }
            .write_pairs(rows, [old[0] + new[0], old[1] + new[1], old[2] + new[2], old[3] + new[3]]);
    }

    /// The vectors from these rows to those of `to`, and the sums of their `w`. Subtracting first saves a transpose.
    #[inline(always)]
    pub fn gather_relative(self, to: Self, rows: &[Row]) -> (Wide3<S>, Wide<S>) {
        let sign = Wide::load_array(self.simd, [1.0, 1.0, 1.0, -1.0, 1.0, 1.0, 1.0, -1.0]);
        let (a, b) = (self.read_pairs(rows), to.read_pairs(rows));
        let [x, y, z, w] = transpose([b[0] - a[0] * sign, b[1] - a[1] * sign, b[2] - a[2] * sign, b[3] - a[3] * sign]);
        (Wide3 { x, y, z }, w)
    }

    /// The sums of the vectors in these rows and those of `other`.
    #[inline(always)]
    pub fn gather_sum(self, other: Self, rows: &[Row]) -> Wide3<S> {
        let (a, b) = (self.read_pairs(rows), other.read_pairs(rows));
        let [x, y, z, _] = transpose([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]);
        Wide3 { x, y, z }
    }

    /// Adds `impulse` times each row's own `w` to the rows of `to`, and takes it likewise from these.
    #[inline(always)]
    pub fn exchange(self, to: Self, rows: &mut [Row], impulse: Wide3<S>) {
        let impulse = transpose([impulse.x, impulse.y, impulse.z, splat(self.simd, 0.0)]);
        let (at, mut a) = self.read_in_place(rows);
        for (pair, impulse) in a.iter_mut().zip(impulse) {
            *pair -= impulse * spread_w(*pair);
        }
        Indices { at: &at, ..self }.write_pairs(rows, a);
        let (at, mut b) = to.read_in_place(rows);
        for (pair, impulse) in b.iter_mut().zip(impulse) {
            *pair += impulse * spread_w(*pair);
        }
        Indices { at: &at, ..to }.write_pairs(rows, b);
    }
}

/// Eight rows from `first` on. Lanes past the end repeat the last row.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, rows: &[Row], first: usize) -> (Wide3<S>, Wide<S>) {
    let [x, y, z, w] = transpose(read_block(simd, rows, first, &IN_ORDER));
    (Wide3 { x, y, z }, w)
}

/// Writes back what [`load`] read.
#[inline(always)]
pub(crate) fn store<S: Simd>(rows: &mut [Row], first: usize, xyz: Wide3<S>, w: Wide<S>) {
    write_block(rows, first, &IN_ORDER, transpose([xyz.x, xyz.y, xyz.z, w]));
}

/// The same rows as they lie, two in each vector. Work that treats X, Y and Z alike needs no transpose.
#[inline(always)]
pub(crate) fn load_flat<S: Simd>(simd: S, rows: &[Row], first: usize) -> [Wide<S>; 4] {
    read_block(simd, rows, first, &FLAT_ORDER)
}

/// Writes back what [`load_flat`] read.
#[inline(always)]
pub(crate) fn store_flat<S: Simd>(rows: &mut [Row], first: usize, pairs: [Wide<S>; 4]) {
    write_block(rows, first, &FLAT_ORDER, pairs);
}

/// The vectors of one pair of flat rows, and the `w` of another.
#[inline(always)]
pub(crate) fn with_w<S: Simd>(xyz: Wide<S>, w: Wide<S>) -> Wide<S> {
    Mask::from_bitmask(xyz.simd, 0b1000_1000).select(w, xyz)
}

const IN_ORDER: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7];

/// The row in each lane, when flat ones are transposed.
pub(crate) const FLAT_ORDER: [u32; LANES] = [0, 2, 4, 6, 1, 3, 5, 7];

#[inline(always)]
fn read_block<S: Simd>(simd: S, rows: &[Row], first: usize, order: &'static [u32; LANES]) -> [Wide<S>; 4] {
    match rows.get(first..first + LANES) {
        Some(block) => Indices { simd, at: order, scale: ROW, bound: LANES }.read_pairs(block),
        None => Indices::new(simd, &tail(first, rows.len(), order), rows.len()).read_pairs(rows),
    }
}

#[inline(always)]
fn write_block<S: Simd>(rows: &mut [Row], first: usize, order: &'static [u32; LANES], pairs: [Wide<S>; 4]) {
    let simd = pairs[0].simd;
    match rows.get_mut(first..first + LANES) {
        Some(block) => Indices { simd, at: order, scale: ROW, bound: LANES }.write_pairs(block, pairs),
        None => Indices::new(simd, &tail(first, rows.len(), order), rows.len()).write_pairs(rows, pairs),
    }
}

#[inline(always)]
fn tail(first: usize, len: usize, order: &[u32; LANES]) -> [u32; LANES] {
    std::hint::cold_path();
    order.map(|lane| (first + lane as usize).min(len - 1) as u32)
}

/// Transposes the 4×4 block in each half. Staying within halves takes one instruction for each result.
#[inline(always)]
pub(crate) fn transpose<S: Simd>([a, b, c, d]: [Wide<S>; 4]) -> [Wide<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip_halves(a, c), zip_halves(b, d));
    let ((x, y), (z, w)) = (zip_halves(ac_low, bd_low), zip_halves(ac_high, bd_high));
    [x, y, z, w]
}

/// Interleaves within each half. It is spelled as a whole interleave whose crossing of the halves is then undone,
/// which is the form that the compiler reduces to full-width instructions.
#[inline(always)]
fn zip_halves<S: Simd>(a: Wide<S>, b: Wide<S>) -> (Wide<S>, Wide<S>) {
    let (low, high) = a.interleave(b);
    let (low, high) = (low.split(), high.split());
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// Each half's `w` in all of its lanes.
#[inline(always)]
pub(crate) fn spread_w<S: Simd>(pair: Wide<S>) -> Wide<S> {
    let doubled = zip_halves(pair, pair).1;
    zip_halves(doubled, doubled).1
}

/// Asks for the item that lies so many `ahead` of this one in its array, if any does, to be brought into the cache.
/// Passes that stride through large items hide their pattern from the processor.
#[inline(always)]
pub(crate) fn prefetch<T>(item: &T, ahead: usize) {
    let start = std::ptr::from_ref(item).wrapping_add(ahead).cast::<i8>();
    for line in 0..size_of::<T>().div_ceil(64) {
        let address = start.wrapping_add(64 * line);
        // SAFETY: every x86-64 processor has the instruction, which reads nothing and takes any address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
        _ = address;
    }
}
