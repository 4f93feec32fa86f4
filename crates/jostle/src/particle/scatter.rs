//! The `Scatter` stage: positions and velocities go back to the components.

use super::Backlog;
use super::columns::{AllParts, Columns};
use crate::engine::{Engine, key_of};
use crate::limits::{MAX_POSITION, MAX_SPEED};
use crate::stats::timed;
use crate::{Particle, Position, StepStats, Velocity, threads};
use bevy_ecs::change_detection::{ContiguousComponentTicksMut, ContiguousMut, Tick};
use bevy_ecs::prelude::*;
use glam::{Vec3, Vec3A};
use jostle_core::Solver;
use std::ops::DerefMut;

/// The fewest particles for which entering the thread pool again pays.
const PARALLEL_FROM: usize = 30_000;

/// The fewest rows that are shared between threads.
const SMALLEST_SHARE: usize = 4096;

type Results = QueryState<(Entity, &'static mut Position, &'static mut Velocity), With<Particle>>;

pub(super) fn scatter(world: &mut World, parts: &mut AllParts, results: &mut Results) {
    timed!("Scatter", world.resource_mut::<StepStats>().times.scatter, {
        let Some(gathered) = world.resource::<Backlog>().agreed else { return };
        let agree = world.last_change_tick_scope(gathered, |world| {
            let mut untouched = true;
            for table in parts.contiguous_iter(world).expect("such a step is refused") {
                Columns::of(table, &mut |_| untouched = false);
            }
            world.resource_scope(|world, engine: Mut<Engine>| {
                let solver = &engine.solver;
                threads::run(world, solver.len() >= PARALLEL_FROM, |world, parallel| {
                    let tables = results.contiguous_iter_mut(world).expect("such a step is refused");
                    tables.fold(untouched, |agree, (entities, positions, velocities)| {
                        write_table(solver, entities, positions, velocities, parallel) & agree
                    })
                })
            })
        });
        // Otherwise the next `Gather` reads all that was written since the last, and so finds what is new or bad.
        if agree {
            world.resource_mut::<Backlog>().agreed = Some(world.increment_change_tick());
        }
    });
}

/// Writes one table, and returns whether its rows are all within the limits.
fn write_table(
    solver: &Solver,
    entities: &[Entity],
    positions: ContiguousMut<Position>,
    velocities: ContiguousMut<Velocity>,
    parallel: bool,
) -> bool {
    let (positions, mut position_ticks) = ContiguousMut::bypass_change_detection_split(positions);
    let (velocities, mut velocity_ticks) = ContiguousMut::bypass_change_detection_split(velocities);
    let columns = (Column::of(positions, &mut position_ticks), Column::of(velocities, &mut velocity_ticks));
    let outcome = write(solver, entities, columns.0, columns.1, parallel);
    if outcome.changed {
        // Marking no rows sets only the column's summary.
        position_ticks.slice(0..0).mark_all_as_changed();
        velocity_ticks.slice(0..0).mark_all_as_changed();
    }
    outcome.sound
}

#[derive(Clone, Copy)]
struct Outcome {
    /// Whether any row was written.
    changed: bool,
    /// Whether every row is within the limits.
    sound: bool,
}

/// Writes consecutive rows of one table.
fn write(
    solver: &Solver,
    entities: &[Entity],
    mut positions: Column<Position>,
    mut velocities: Column<Velocity>,
    parallel: bool,
) -> Outcome {
    if parallel && entities.len() >= 2 * SMALLEST_SHARE {
        let (low, high) = entities.split_at(entities.len() / 2);
        let (low_positions, low_velocities) = (positions.take(low.len()), velocities.take(low.len()));
        let (a, b) = rayon::join(
            || write(solver, low, low_positions, low_velocities, true),
            || write(solver, high, positions, velocities, true),
        );
        return Outcome { changed: a.changed | b.changed, sound: a.sound & b.sound };
    }
    let mut outcome = Outcome { changed: false, sound: true };
    for (row, &entity) in entities.iter().enumerate() {
        if let Some((position, velocity)) = solver.state(key_of(entity)) {
            outcome.changed |= positions.set(row, position) | velocities.set(row, velocity);
            outcome.sound &= (position.abs().cmple(Vec3A::splat(MAX_POSITION))
                & velocity.abs().cmple(Vec3A::splat(MAX_SPEED)))
            .all();
        }
    }
    outcome
}

/// Part of a column of vectors, with its change ticks.
struct Column<'a, T> {
    values: &'a mut [T],
    ticks: &'a mut [Tick],
    /// Ticks from `Gather` to `now`.
    since_gather: u32,
    now: Tick,
}

impl<'a, T: DerefMut<Target = Vec3>> Column<'a, T> {
    fn of(values: &'a mut [T], ticks: &'a mut ContiguousComponentTicksMut) -> Self {
        let now = ticks.this_run();
        Self { values, since_gather: now.get().wrapping_sub(ticks.last_run().get()), now, ticks: ticks.changed_mut() }
    }

    /// Cuts off the first `count` rows.
    fn take(&mut self, count: usize) -> Self {
        let values = self.values.split_off_mut(..count).expect("the cut is inside");
        Self { values, ticks: self.ticks.split_off_mut(..count).expect("the cut is inside"), ..*self }
    }

    /// Writes a row, and returns true, unless it is the same or the game has written it since `Gather`.
    #[inline]
    fn set(&mut self, row: usize, value: Vec3A) -> bool {
        let (slot, tick) = (&mut *self.values[row], &mut self.ticks[row]);
        let writes = (Vec3A::from(*slot) != value) & (self.now.get().wrapping_sub(tick.get()) >= self.since_gather);
        if writes {
            (*slot, *tick) = (value.into(), self.now);
        }
        writes
    }
}
