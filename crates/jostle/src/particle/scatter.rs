//! The `Scatter` stage: positions, velocities and spin go back to the components.

use super::Agreed;
use super::columns::{AllParts, Columns};
use super::results::{self, Results};
use crate::limits::{MAX_POSITION, MAX_SPEED};
use crate::prelude::*;
use crate::state::key_of;
use crate::stats::timed;
use crate::threads::Crew;
use bevy_ecs::prelude::*;
use glam::{BVec3A, Vec3A};
use jostle_core::Solver;

pub(crate) fn scatter(
    world: &mut World,
    parts: &mut AllParts,
    motions: &mut Results<Position, Velocity>,
    spins: &mut Results<AngularVelocity, Rotation>,
) {
    timed!("Scatter", world.resource_mut::<StepStats>().times.scatter, {
        let any = !world.resource::<SimulationState>().solver.is_empty();
        let Some(gathered) = world.resource::<Agreed>().0.filter(|_| any) else { return };
        let (time, crew) = (*world.resource::<StepTime>(), world.resource::<Crew>().clone());
        let agree = world.last_change_tick_scope(gathered, |world| {
            let mut untouched = true;
            for table in parts.contiguous_iter(world).expect("such a step is refused") {
                Columns::of(table, &mut |_, _| untouched = false);
            }
            world.resource_scope(|world, state: Mut<SimulationState>| {
                let (source, solver) = ((&*state, crew.workers()), &state.solver);
                let kept = BVec3A::new(false, false, state.gathered_with.1);
                untouched
                    & results::write((world, motions), source, |entity, a, b| moved(solver, kept, entity, (a, b)))
                    & results::write((world, spins), source, |entity, a, b| turned(solver, time, entity, (a, b)))
            })
        });
        // Otherwise the next `Gather` reads all that was written since the last, and so finds what is new or bad.
        if agree {
            world.resource_mut::<Agreed>().0 = Some(world.increment_change_tick());
        }
    });
}

/// A particle's new position and velocity, which stay as they were along the axes that are `kept`.
#[inline(always)]
fn moved(
    solver: &Solver,
    kept: BVec3A,
    entity: Entity,
    old: (Position, Velocity),
) -> Option<(Position, Velocity, bool)> {
    let (mut position, mut velocity) = solver.state(key_of(entity))?;
    if kept.any() {
        (position, velocity) =
            (Vec3A::select(kept, old.0.0.into(), position), Vec3A::select(kept, old.1.0.into(), velocity));
    }
    let sound = position.abs().cmple(Vec3A::splat(MAX_POSITION)) & velocity.abs().cmple(Vec3A::splat(MAX_SPEED));
    Some((Position(position.into()), Velocity(velocity.into()), sound.all()))
}

/// A particle's new angular velocity, and its rotation turned by the mean of that and the old one.
#[inline(always)]
fn turned(
    solver: &Solver,
    time: StepTime,
    entity: Entity,
    (mut spin, mut rotation): (AngularVelocity, Rotation),
) -> Option<(AngularVelocity, Rotation, bool)> {
    let old = spin.check(time.planar).ok().filter(|_| solver.state(key_of(entity)).is_some())?;
    let new = solver.angular_velocity(key_of(entity)).unwrap_or(old);
    if new != old {
        spin.0 = new;
    }
    if old + new != Vec3::ZERO && rotation.length_squared().is_normal() {
        rotation.0 = jostle_core::turned(rotation.0, (old + new) * (0.5 * time.dt()));
    }
    Some((spin, rotation, spin.check(time.planar).is_ok()))
}
