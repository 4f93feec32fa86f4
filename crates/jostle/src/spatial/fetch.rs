//! Tells whether a system may have written anything since its last question.
//!
//! A system can only write between two fetches of a parameter from its `ParamSet`. All of its writes bear one change
//! tick, so ticks cannot tell on which side of a question they lie, and the fetches have to be told apart.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemParamValidationError};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// One fetch of a system parameter.
#[derive(SystemParam)]
pub(super) struct Fetch<'w, 's> {
    /// A parameter of our own would need `unsafe`, and a `Drop` would keep the `ParamSet` borrowed to the end of the
    /// caller's block. The message of a failed validation is the only code of ours that a derived fetch runs.
    number: Result<Numbered<'w>, SystemParamValidationError>,
    /// The number of the last fetch that was [marked](Self::mark).
    marked: Local<'s, AtomicUsize>,
}

/// Always fails, with a new number for its message.
#[derive(SystemParam)]
struct Numbered<'w> {
    #[system_param(validation_message = next_number().to_string())]
    _absent: Res<'w, Absent>,
}

#[derive(Resource)]
struct Absent;

fn next_number() -> usize {
    static LAST: AtomicUsize = AtomicUsize::new(0);
    LAST.fetch_add(1, Relaxed).wrapping_add(1)
}

impl Fetch<'_, '_> {
    /// Marks this fetch, and returns whether it was unmarked.
    pub fn mark(&self) -> bool {
        let number = self.number.as_ref().err().and_then(|failure| failure.message.parse().ok());
        number.is_none_or(|number| self.marked.swap(number, Relaxed) != number)
    }
}
