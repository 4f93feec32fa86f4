//! Shares a stage's tiles among threads.
//!
//! How the work is cut never depends on the threads, and no two parts touch the same memory, so neither does the
//! result.

use fearless_simd::Level;

/// Data that can be cut in two, to give each thread its own part.
pub(crate) trait Split: Sized + Send {
    fn split(self, at: usize) -> (Self, Self);
}

impl Split for () {
    fn split(self, _: usize) -> (Self, Self) {
        ((), ())
    }
}

impl<T: Send> Split for &mut [T] {
    fn split(self, at: usize) -> (Self, Self) {
        self.split_at_mut(at)
    }
}

impl<T: Sync> Split for &[T] {
    fn split(self, at: usize) -> (Self, Self) {
        self.split_at(at)
    }
}

impl<A: Split, B: Split> Split for (A, B) {
    fn split(self, at: usize) -> (Self, Self) {
        let ((a_low, a_high), (b_low, b_high)) = (self.0.split(at), self.1.split(at));
        ((a_low, b_low), (a_high, b_high))
    }
}

impl<T: Send, const N: usize> Split for [&mut [T]; N] {
    fn split(mut self, at: usize) -> (Self, Self) {
        (self.each_mut().map(|slice| slice.split_off_mut(..at).expect("a cut inside the slice")), self)
    }
}

/// Particles in a part of a pass that needs no tiles. Smaller parts balance better and cost more to hand out.
const CHUNK: usize = 2048;

/// The means by which stages run. They change how long a step takes, and never its result.
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    /// The instruction set that kernels use.
    pub simd: Level,
    /// Whether stages fork onto the current rayon pool. Entering a pool costs as much as a small stage, so set this
    /// only while running inside one.
    pub parallel: bool,
}

impl Default for Workers {
    /// One thread, and the best instruction set of this processor.
    fn default() -> Self {
        Self { simd: Level::new(), parallel: false }
    }
}

impl Workers {
    /// Calls `job(k, &mut parts[k], data[cut(k)..cut(k + 1)])` for each part. The last part gets the rest of `data`.
    pub(crate) fn each<T: Send, D: Split>(
        self,
        parts: &mut [T],
        cut: impl Fn(usize) -> usize + Sync,
        data: D,
        job: impl Fn(usize, &mut T, D) + Sync,
    ) {
        if !parts.is_empty() {
            self.halve(0, parts, &cut, data.split(cut(0)).1, &job);
        }
    }

    /// Calls `job(first, data[first..])` for consecutive chunks of `data`, which holds `len` items.
    pub(crate) fn chunks<D: Split>(self, len: usize, data: D, job: impl Fn(usize, D) + Sync) {
        self.parts(len, CHUNK, data, job);
    }

    /// As [`chunks`](Self::chunks), with at most `most` items in each.
    pub(crate) fn parts<D: Split>(self, len: usize, most: usize, data: D, job: impl Fn(usize, D) + Sync) {
        let count = len.div_ceil(most).next_power_of_two().min(len);
        let size = len.div_ceil(count.max(1));
        let cut = |k: usize| (k * size).min(len);
        self.each(&mut vec![(); count], cut, data, |k, (), data| job(cut(k), data));
    }

    fn halve<T: Send, D: Split>(
        self,
        first: usize,
        parts: &mut [T],
        cut: &(impl Fn(usize) -> usize + Sync),
        data: D,
        job: &(impl Fn(usize, &mut T, D) + Sync),
    ) {
        if let [part] = parts {
            return job(first, part, data);
        }
        let (low_parts, high_parts) = parts.split_at_mut(parts.len() / 2);
        let middle = first + low_parts.len();
        let (low, high) = data.split(cut(middle) - cut(first));
        self.both(|| self.halve(first, low_parts, cut, low, job), || self.halve(middle, high_parts, cut, high, job));
    }

    /// Calls `job` for consecutive parts of a slice, with at most `most` items in each.
    pub fn share<T: Send>(self, items: &mut [T], most: usize, job: impl Fn(&mut [T]) + Sync) {
        self.parts(items.len(), most, items, |_, items| job(items));
    }

    /// Runs two jobs, side by side if there are threads.
    pub fn both(self, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
        #[cfg(feature = "threads")]
        if self.parallel {
            rayon::join(a, b);
            return;
        }
        a();
        b();
    }
}
