//! Threads that stay at hand from one stage to the next.
//!
//! A step has some fifty stages, many of them shorter than it takes to wake a thread. So helpers are borrowed from
//! rayon and watch for the next stage while those keep coming, and each starts on the same tiles every time, which are
//! still in its cache. The caller works too, and never waits for a helper that has not turned up.
#![allow(unsafe_code)]

use super::{Hand, Split};
use arrayvec::ArrayVec;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

/// How long a helper watches for another stage before it goes back to sleep. Higher burns more of a core after each
/// step; lower has it miss the start of a stage whenever one thread has had work of its own.
const PATIENCE: Duration = Duration::from_micros(200);

/// Turns of a waiting loop after which it lets the system run something else.
const TURNS: u32 = 256;

/// The most shares that a stage is dealt in. Further threads only take from those of others.
const MOST_SHARES: usize = 64;

/// Threads for [`Workers`](super::Workers).
#[derive(Debug)]
pub struct Team {
    pool: rayon::ThreadPool,
    board: Arc<Board>,
}

/// Where the caller posts a stage.
#[derive(Default)]
struct Board {
    /// Takes the number of a thread. It is only called under the lock.
    job: RwLock<Option<&'static (dyn Fn(usize) + Sync)>>,
    /// Counts the jobs that have been posted.
    round: Padded<AtomicUsize>,
    /// Whether a job is posted.
    busy: Padded<AtomicBool>,
    /// For each helper, whether it is watching or has been sent for.
    present: Vec<AtomicBool>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// Keeps what different threads write in different cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

impl std::fmt::Debug for Board {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Board").finish_non_exhaustive()
    }
}

impl Team {
    /// A team of at least two `threads`, counting the caller's.
    pub fn new(threads: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        let helpers = threads.max(2) - 1;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(helpers).thread_name(|nth| format!("jostle-{nth}"));
        let board = Board { present: (0..helpers).map(|_| AtomicBool::new(false)).collect(), ..Board::default() };
        Ok(Self { pool: pool.build()?, board: Arc::new(board) })
    }

    pub(super) fn threads(&self) -> usize {
        self.board.present.len() + 1
    }

    /// Deals the parts out evenly. A thread does its own from the front, and then the others' from the back.
    pub(super) fn deal<T: Send, D: Split>(
        &self,
        hand: Hand<T, D>,
        cut: &(impl Fn(usize) -> usize + Sync),
        job: &(impl Fn(Hand<T, D>) + Sync),
    ) {
        let count = self.threads().min(hand.parts.len()).min(MOST_SHARES);
        let (mut shares, mut rest) = (ArrayVec::<_, MOST_SHARES>::new(), Some(hand));
        for left in (1..=count).rev() {
            shares.push(Padded(Mutex::new(Hand::take(&mut rest, |len| len.div_ceil(left), false, cut))));
        }
        self.together(count, &|thread| {
            for (nth, share) in shares.iter().cycle().skip(thread).take(count).enumerate() {
                let next = || Hand::take(&mut *share.0.lock().expect("no job runs under it"), |_| 1, nth > 0, cut);
                std::iter::from_fn(next).for_each(job);
            }
        });
    }

    /// Calls `job(0)`, while any helper that is in time calls it with its own number. It has work for `threads`.
    fn together(&self, threads: usize, job: &(dyn Fn(usize) + Sync)) {
        let board = &*self.board;
        if board.busy.0.swap(true, Acquire) {
            return job(0);
        }
        // SAFETY: `posting` takes the job back under the write lock before this returns or unwinds, and helpers reach
        // it only through the read lock. So no call outlasts the borrow.
        let lasting = unsafe { std::mem::transmute::<&(dyn Fn(usize) + Sync), &'static (dyn Fn(usize) + Sync)>(job) };
        let mut panic = None;
        let posting = Posting(board, &mut panic);
        board.post(Some(lasting));
        board.round.0.fetch_add(1, Release);
        for (helper, present) in board.present[..threads - 1].iter().enumerate() {
            if !present.load(Relaxed) {
                present.store(true, Relaxed);
                let board = Arc::clone(&self.board);
                self.pool.spawn(move || board.serve(helper));
            }
        }
        job(0);
        drop(posting);
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }
}

/// Takes a job back when it is dropped, with any helper's panic.
struct Posting<'a>(&'a Board, &'a mut Option<Box<dyn Any + Send>>);

impl Drop for Posting<'_> {
    fn drop(&mut self) {
        self.0.post(None);
        *self.1 = self.0.panic.lock().expect("no job runs under it").take();
        self.0.busy.0.store(false, Release);
    }
}

impl Board {
    /// Replaces the job, once no helper is in it.
    fn post(&self, job: Option<&'static (dyn Fn(usize) + Sync)>) {
        while !wait_a_little(|| self.job.try_write().map(|mut posted| *posted = job).is_ok()) {}
    }

    /// Joins each job that is posted, until none has come for a while.
    fn serve(&self, helper: usize) {
        loop {
            let seen = self.round.0.load(Acquire);
            if let Ok(posted) = self.job.try_read()
                && let Some(job) = *posted
                && let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(helper + 1)))
            {
                *self.panic.lock().expect("no job runs under it") = Some(panic);
            }
            let idle = Instant::now();
            while !wait_a_little(|| self.round.0.load(Relaxed) != seen) {
                if idle.elapsed() > PATIENCE {
                    return self.present[helper].store(false, Relaxed);
                }
            }
        }
    }
}

/// Whether `done` comes true within a few microseconds.
fn wait_a_little(mut done: impl FnMut() -> bool) -> bool {
    for _ in 0..TURNS {
        if done() {
            return true;
        }
        std::hint::spin_loop();
    }
    std::thread::yield_now();
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workers;

    #[test]
    fn every_part_is_done_once_with_its_own_data_even_from_within_a_job() {
        let team = Team::new(5).unwrap();
        let workers = Workers { team: Some(&team), ..Workers::default() };
        for len in (0..400).chain([10_000]) {
            let mut items = vec![0; len];
            workers.parts(len, 7, &mut items[..], |outer, items| {
                workers.parts(items.len(), 2, items, |inner, items| {
                    items.iter_mut().zip(outer + inner..).for_each(|(item, place)| *item += place + 1);
                });
            });
            assert!(items.into_iter().eq(1..=len));
        }
    }

    #[test]
    fn a_helper_that_panics_hands_that_to_the_caller_and_helps_again() {
        let team = Team::new(2).unwrap();
        for _ in 0..2 {
            let helped = AtomicBool::new(false);
            let job = |thread| {
                if thread == 1 {
                    helped.store(true, Relaxed);
                    panic!("in a helper");
                }
                // A helper that is just leaving misses a job, and is sent for with the next.
                let start = Instant::now();
                while !helped.load(Relaxed) && start.elapsed() < 50 * PATIENCE {
                    std::hint::spin_loop();
                }
            };
            let panic = catch_unwind(AssertUnwindSafe(|| (0..10_000).for_each(|_| team.together(2, &job))));
            assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"in a helper"));
        }
    }
}
