//! Writes two components of each particle that may have moved, and marks only those that differ.

use crate::Particle;
use crate::state::SimulationState;
use bevy_ecs::change_detection::{ContiguousComponentTicksMut, ContiguousMut, Tick};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use jostle_core::{Split, Workers};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// With fewer than one particle in this many awake, looking each of them up is quicker than going through the tables.
const SPARSE: usize = 8;

pub(super) type Results<A, B> = QueryState<(Entity, &'static mut A, &'static mut B), With<Particle>>;

/// A component that the solver gives back.
pub(super) trait Output: Component<Mutability = Mutable> + Copy + PartialEq {}

impl<T: Component<Mutability = Mutable> + Copy + PartialEq> Output for T {}

/// Replaces each pair of components with what `update` makes of it, except any that the game has written since
/// `Gather`. That also says whether the new ones are within the limits, and this returns whether all were.
pub(super) fn write<A: Output, B: Output>(
    (world, results): (&mut World, &mut Results<A, B>),
    (state, workers): (&SimulationState, Workers),
    update: impl Fn(Entity, A, B) -> Option<(A, B, bool)> + Sync,
) -> bool {
    let mut results = results.query_mut(world);
    let sound = AtomicBool::new(true);
    if state.solver.active_len() * SPARSE < state.solver.len() && !results.is_empty() {
        for member in state.solver.active().filter_map(|key| state.member(key)) {
            if let Ok((entity, a, b)) = results.get_mut(member.entity)
                && let Some(new) = update(entity, *a, *b)
            {
                set(a, new.0);
                set(b, new.1);
                sound.fetch_and(new.2, Relaxed);
            }
        }
        return sound.into_inner();
    }
    for (entities, a, b) in results.contiguous_iter_mut().expect("such a step is refused") {
        let (a, mut a_ticks) = ContiguousMut::bypass_change_detection_split(a);
        let (b, mut b_ticks) = ContiguousMut::bypass_change_detection_split(b);
        let (columns, changed) = ((Column::of(a, &mut a_ticks), Column::of(b, &mut b_ticks)), AtomicBool::new(false));
        workers.chunks(entities.len(), (entities, columns), |_, (entities, (a, b))| {
            let (mut any_changed, mut all_sound) = (false, true);
            let (a_rows, b_rows) = (a.values.iter_mut().zip(a.ticks), b.values.iter_mut().zip(b.ticks));
            for ((&entity, a_row), b_row) in entities.iter().zip(a_rows).zip(b_rows) {
                if let Some(new) = update(entity, *a_row.0, *b_row.0) {
                    any_changed |= a.span.set(a_row, new.0) | b.span.set(b_row, new.1);
                    all_sound &= new.2;
                }
            }
            changed.fetch_or(any_changed, Relaxed);
            sound.fetch_and(all_sound, Relaxed);
        });
        if changed.into_inner() {
            // Marking no rows sets only the column's summary.
            a_ticks.slice(0..0).mark_all_as_changed();
            b_ticks.slice(0..0).mark_all_as_changed();
        }
    }
    sound.into_inner()
}

fn set<T: Output>(mut component: Mut<T>, value: T) {
    if !component.is_changed() {
        component.set_if_neq(value);
    }
}

/// Part of a column, with its change ticks.
struct Column<'a, T> {
    values: &'a mut [T],
    ticks: &'a mut [Tick],
    span: Span,
}

/// The ticks from `Gather` to now.
#[derive(Clone, Copy)]
struct Span {
    length: u32,
    now: Tick,
}

impl<'a, T> Column<'a, T> {
    fn of(values: &'a mut [T], ticks: &'a mut ContiguousComponentTicksMut) -> Self {
        let now = ticks.this_run();
        let span = Span { length: now.get().wrapping_sub(ticks.last_run().get()), now };
        Self { values, ticks: ticks.changed_mut(), span }
    }
}

impl<T: Send> Split for Column<'_, T> {
    fn split(self, at: usize) -> (Self, Self) {
        let (low, high) = (self.values, self.ticks).split(at);
        (Self { values: low.0, ticks: low.1, span: self.span }, Self { values: high.0, ticks: high.1, span: self.span })
    }
}

impl Span {
    /// As [`set`], for a row of a column. Returns whether it wrote.
    #[inline]
    fn set<T: PartialEq>(self, (slot, tick): (&mut T, &mut Tick), value: T) -> bool {
        let writes = *slot != value && self.now.get().wrapping_sub(tick.get()) >= self.length;
        if writes {
            (*slot, *tick) = (value, self.now);
        }
        writes
    }
}
