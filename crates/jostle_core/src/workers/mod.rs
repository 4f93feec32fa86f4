//! Shares a stage's tiles among threads.
//!
//! No two parts touch the same memory, and the cuts depend on the threads only in the sort, whose order is total. So no
//! result depends on the threads.

#[cfg(feature = "threads")]
mod team;

#[cfg(feature = "threads")]
pub use team::Team;

use fearless_simd::Level;

/// Without the `threads` feature, there is no team.
#[cfg(not(feature = "threads"))]
#[derive(Debug)]
pub enum Team {}

/// Data that can be cut in two, to give each thread its own part.
pub trait Split: Sized + Send {
    /// The items before `at`, and the rest.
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
pub struct Workers<'a> {
    /// The instruction set that kernels use.
    pub simd: Level,
    /// The threads that help the caller's.
    pub team: Option<&'a Team>,
}

impl Default for Workers<'_> {
    /// One thread, and the best instruction set of this processor.
    fn default() -> Self {
        Self { simd: Level::new(), team: None }
    }
}

/// Consecutive parts of a stage, from number `first` on, with their data.
struct Hand<'a, T, D> {
    first: usize,
    parts: &'a mut [T],
    data: D,
}

impl<T, D: Split> Hand<'_, T, D> {
    /// Takes `count(those there are)` parts from the front of what is `left`, or from its `back`.
    fn take(
        left: &mut Option<Self>,
        count: impl FnOnce(usize) -> usize,
        back: bool,
        cut: &impl Fn(usize) -> usize,
    ) -> Option<Self> {
        let Self { first, parts, data } = left.take()?;
        let count = count(parts.len());
        if count == parts.len() {
            return Some(Self { first, parts, data });
        }
        let at = if back { parts.len() - count } else { count };
        let (parts, data) = (parts.split_at_mut(at), data.split(cut(first + at) - cut(first)));
        let low = Self { first, parts: parts.0, data: data.0 };
        let high = Self { first: first + at, parts: parts.1, data: data.1 };
        let (taken, kept) = if back { (high, low) } else { (low, high) };
        *left = Some(kept);
        Some(taken)
    }
}

impl Workers<'_> {
    /// The most jobs that run at once.
    pub(crate) fn threads(self) -> usize {
        #[cfg(feature = "threads")]
        if let Some(team) = self.team {
            return team.threads();
        }
        1
    }

    /// Calls `job(k, &mut parts[k], data[cut(k)..cut(k + 1)])` for each part. The last part gets the rest of `data`.
    pub(crate) fn each<T: Send, D: Split>(
        self,
        parts: &mut [T],
        cut: impl Fn(usize) -> usize + Sync,
        data: D,
        job: impl Fn(usize, &mut T, D) + Sync,
    ) {
        if parts.is_empty() {
            return;
        }
        let hand = Hand { first: 0, parts, data: data.split(cut(0)).1 };
        let job = |Hand { first, parts, data }: Hand<T, D>| job(first, &mut parts[0], data);
        #[cfg(feature = "threads")]
        if let Some(team) = self.team.filter(|_| hand.parts.len() > 1) {
            return team.deal(hand, &cut, &job);
        }
        let mut left = Some(hand);
        std::iter::from_fn(|| Hand::take(&mut left, |_| 1, false, &cut)).for_each(job);
    }

    /// Calls `job(first, data[first..])` for consecutive chunks of `data`, which holds `len` items.
    pub fn chunks<D: Split>(self, len: usize, data: D, job: impl Fn(usize, D) + Sync) {
        self.parts(len, CHUNK, data, job);
    }

    /// As [`chunks`](Self::chunks), with at most `most` items in each.
    pub fn parts<D: Split>(self, len: usize, most: usize, data: D, job: impl Fn(usize, D) + Sync) {
        let count = len.div_ceil(most).next_power_of_two().min(len);
        let size = len.div_ceil(count.max(1));
        let cut = |k: usize| (k * size).min(len);
        self.each(&mut vec![(); count], cut, data, |k, (), data| job(cut(k), data));
    }
}
