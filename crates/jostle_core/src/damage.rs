//! What the checks on a loaded solver share. Each check is beside the data that it is about.

use crate::simd::{LANES, Row, Vectors};
use glam::{DVec3, Mat3, Vec3};

/// The part of a loaded state that no solver could have been in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the solver's {0} cannot be right")]
pub struct Damage(pub &'static str);

/// Passes if `sound`, and otherwise names the `part` that is not.
pub fn ensure(sound: bool, part: &'static str) -> Result<(), Damage> {
    if sound { Ok(()) } else { Err(Damage(part)) }
}

/// Whether no number comes twice, and all are below `len`.
pub(crate) fn are_distinct(numbers: impl IntoIterator<Item = usize>, len: usize) -> bool {
    let mut seen = vec![false; len];
    numbers.into_iter().all(|number| seen.get_mut(number).is_some_and(|seen| !std::mem::replace(seen, true)))
}

/// Some floating-point numbers.
pub(crate) trait Numbers {
    /// Whether each is at most `limit` in size, which NaN is not.
    fn are_within(&self, limit: f32) -> bool;
}

/// Whether every number in some values is finite.
macro_rules! finite {
    ($($value:expr),+ $(,)?) => { $($crate::damage::Numbers::are_within(&$value, f32::MAX))&&+ };
}
pub(crate) use finite;

impl Numbers for f32 {
    fn are_within(&self, limit: f32) -> bool {
        self.abs() <= limit
    }
}

impl Numbers for Vec3 {
    fn are_within(&self, limit: f32) -> bool {
        self.to_array().are_within(limit)
    }
}

impl Numbers for DVec3 {
    fn are_within(&self, limit: f32) -> bool {
        self.as_vec3().are_within(limit)
    }
}

impl Numbers for Mat3 {
    fn are_within(&self, limit: f32) -> bool {
        self.to_cols_array().are_within(limit)
    }
}

impl Numbers for Row {
    fn are_within(&self, limit: f32) -> bool {
        self.xyz().are_within(limit) && self.w().are_within(limit)
    }
}

impl Numbers for Vectors {
    fn are_within(&self, limit: f32) -> bool {
        (0..LANES).all(|lane| self.get(lane).are_within(limit))
    }
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    fn are_within(&self, limit: f32) -> bool {
        self.iter().all(|item| item.are_within(limit))
    }
}

impl<T: Numbers> Numbers for Vec<T> {
    fn are_within(&self, limit: f32) -> bool {
        self.iter().all(|item| item.are_within(limit))
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn are_within(&self, limit: f32) -> bool {
        self.iter().all(|item| item.are_within(limit))
    }
}
