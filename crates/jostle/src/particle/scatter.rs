//! The `Scatter` stage: positions and velocities go back to the components.

use super::Backlog;
use super::columns::{AllParts, Columns};
use super::spin::{self, Spinners};
use crate::limits::{MAX_POSITION, MAX_SPEED};
use crate::state::{SimulationState, key_of};
use crate::stats::timed;
use crate::{Particle, Position, StepStats, Velocity, threads};
use bevy_ecs::change_detection::{ContiguousComponentTicksMut, ContiguousMut, Tick};
use bevy_ecs::prelude::*;
use glam::{BVec3A, Vec3, Vec3A};
use jostle_core::{Solver, Workers};
use std::ops::DerefMut;

/// The fewest particles for which entering the thread pool again pays.
const PARALLEL_FROM: usize = 30_000;

/// The fewest rows that are shared between threads.
const SMALLEST_SHARE: usize = 4096;

type Results = QueryState<(Entity, &'static mut Position, &'static mut Velocity), With<Particle>>;

/// With fewer than one particle in this many awake, looking each of them up is quicker than going through the tables.
const SPARSE: usize = 8;

pub(crate) fn scatter(world: &mut World, parts: &mut AllParts, results: &mut Results, spinners: &mut Spinners) {
    timed!("Scatter", world.resource_mut::<StepStats>().times.scatter, {
        let Some(gathered) = world.resource::<Backlog>().agreed else { return };
        let agree = world.last_change_tick_scope(gathered, |world| {
            let mut untouched = true;
            for table in parts.contiguous_iter(world).expect("such a step is refused") {
                Columns::of(table, &mut |_, _| untouched = false);
            }
            untouched
                & world.resource_scope(|world, state: Mut<SimulationState>| {
                    let sparse = state.solver.active_len() * SPARSE < state.solver.len();
                    write_all(world, results, &state, sparse) & spin::write(world, spinners, &state, sparse)
                })
        });
        // Otherwise the next `Gather` reads all that was written since the last, and so finds what is new or bad.
        if agree {
            world.resource_mut::<Backlog>().agreed = Some(world.increment_change_tick());
        }
    });
}

/// Writes every particle that may have moved, and returns whether they are all within the limits.
fn write_all(world: &mut World, results: &mut Results, state: &SimulationState, sparse: bool) -> bool {
    let (source, mut sound) =
        (Source { solver: &state.solver, kept: BVec3A::new(false, false, state.gathered_with.1) }, true);
    if sparse {
        let mut results = results.query_mut(world);
        for member in state.solver.active().filter_map(|key| state.member(key)) {
            if let Ok((entity, position, velocity)) = results.get_mut(member.entity) {
                let Some(new) = source.get(entity, [position.0, velocity.0]) else { continue };
                for (mut vector, new) in
                    [position.map_unchanged(|it| &mut it.0), velocity.map_unchanged(|it| &mut it.0)]
                        .into_iter()
                        .zip(new)
                {
                    if !vector.is_changed() {
                        vector.set_if_neq(new.into());
                    }
                }
                sound &= is_sound(new);
            }
        }
        return sound;
    }
    threads::run(world, state.solver.len() >= PARALLEL_FROM, |world, workers| {
        for (entities, positions, velocities) in results.contiguous_iter_mut(world).expect("such a step is refused") {
            let (positions, mut position_ticks) = ContiguousMut::bypass_change_detection_split(positions);
            let (velocities, mut velocity_ticks) = ContiguousMut::bypass_change_detection_split(velocities);
            let columns = (Column::of(positions, &mut position_ticks), Column::of(velocities, &mut velocity_ticks));
            let outcome = write_rows(source, workers, entities, columns.0, columns.1);
            if outcome.changed {
                // Marking no rows sets only the column's summary.
                position_ticks.slice(0..0).mark_all_as_changed();
                velocity_ticks.slice(0..0).mark_all_as_changed();
            }
            sound &= outcome.sound;
        }
        sound
    })
}

#[derive(Clone, Copy)]
struct Source<'a> {
    solver: &'a Solver,
    /// The axes that the solver ignores.
    kept: BVec3A,
}

impl Source<'_> {
    /// A particle's new position and velocity, given its old ones.
    #[inline]
    fn get(self, entity: Entity, old: [Vec3; 2]) -> Option<[Vec3A; 2]> {
        let (position, velocity) = self.solver.state(key_of(entity))?;
        Some([Vec3A::select(self.kept, old[0].into(), position), Vec3A::select(self.kept, old[1].into(), velocity)])
    }
}

#[inline]
fn is_sound([position, velocity]: [Vec3A; 2]) -> bool {
    (position.abs().cmple(Vec3A::splat(MAX_POSITION)) & velocity.abs().cmple(Vec3A::splat(MAX_SPEED))).all()
}

#[derive(Clone, Copy)]
struct Outcome {
    /// Whether any row was written.
    changed: bool,
    /// Whether every row is within the limits.
    sound: bool,
}

/// Writes consecutive rows of one table.
fn write_rows(
    source: Source,
    workers: Workers,
    entities: &[Entity],
    mut positions: Column<Position>,
    mut velocities: Column<Velocity>,
) -> Outcome {
    let mut outcome = Outcome { changed: false, sound: true };
    if workers.parallel && entities.len() >= 2 * SMALLEST_SHARE {
        let ((low, high), mut other) = (entities.split_at(entities.len() / 2), outcome);
        let (low_positions, low_velocities) = (positions.take(low.len()), velocities.take(low.len()));
        workers.both(
            || outcome = write_rows(source, workers, low, low_positions, low_velocities),
            || other = write_rows(source, workers, high, positions, velocities),
        );
        return Outcome { changed: outcome.changed | other.changed, sound: outcome.sound & other.sound };
    }
    for (row, &entity) in entities.iter().enumerate() {
        if let Some(new) = source.get(entity, [positions.values[row].0, velocities.values[row].0]) {
            outcome.changed |= positions.set(row, new[0]) | velocities.set(row, new[1]);
            outcome.sound &= is_sound(new);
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
