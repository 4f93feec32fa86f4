//! Arrays that are kept from step to step, so that a steady step allocates nothing.

use std::ops::{Deref, DerefMut};

/// Growth by a sixteenth, where `Vec` doubles: these arrays are most of the engine's memory.
pub(crate) trait Snug<T> {
    /// Makes room for `len` items in all.
    fn make_room(&mut self, len: usize);

    /// Sets the length. Items that were there keep their values.
    fn fit(&mut self, len: usize)
    where
        T: Default;
}

impl<T> Snug<T> for Vec<T> {
    #[inline]
    fn make_room(&mut self, len: usize) {
        if len > self.capacity() {
            self.reserve_exact(len + len / 16 + 16 - self.len());
        }
    }

    #[inline]
    fn fit(&mut self, len: usize)
    where
        T: Default,
    {
        self.make_room(len);
        self.resize_with(len, T::default);
    }
}

/// Working memory that no later step's result depends on, so a clone starts empty.
#[derive(Default)]
pub(crate) struct Scratch<T>(T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> Deref for Scratch<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
