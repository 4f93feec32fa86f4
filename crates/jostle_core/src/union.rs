//! Sets of numbers that are joined two at a time.

/// For each number, an earlier one in its set, or itself.
#[derive(Default)]
pub(crate) struct Union(Vec<usize>);

impl Union {
    /// Gives each new number below `len` a set of its own.
    pub fn grow(&mut self, len: usize) {
        self.0.extend(self.0.len()..len);
    }

    /// The first number of the set that one is in.
    pub fn root(&mut self, mut nth: usize) -> usize {
        while self.0[nth] != nth {
            self.0[nth] = self.0[self.0[nth]];
            nth = self.0[nth];
        }
        nth
    }

    /// Joins two numbers' sets. Returns the root of the whole, and the other root that there was.
    pub fn join(&mut self, a: usize, b: usize) -> [usize; 2] {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
        [a.min(b), a.max(b)]
    }
}
