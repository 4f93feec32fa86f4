//! The `Gather` stage: new, changed and removed particles go into the solver.

use super::Backlog;
use super::columns::{AllParts, Columns, Written};
use crate::fault::{require, within};
use crate::limits::{MAX_PARTICLES, MAX_SPEED};
use crate::state::{Member, SimulationState, key_of};
use crate::stats::timed;
use crate::{Gravity, Serial, StepStats, StepTime, settings};
use bevy_ecs::prelude::*;

/// Working memory, which is empty between steps.
#[derive(Default)]
pub(crate) struct Scratch {
    /// For each row of the table at hand.
    changed: Vec<Written>,
    arrivals: Vec<(Serial, Entity, jostle_core::Particle)>,
}

/// Arrivals whose memory is kept for the next step. A larger burst gives it back.
const USUAL_ARRIVALS: usize = 1024;

pub(crate) fn gather(world: &mut World, parts: &mut AllParts, mut scratch: Local<Scratch>) {
    timed!("Gather", world.resource_mut::<StepStats>().times.gather, {
        world.resource_scope(|world, mut state: Mut<SimulationState>| {
            let restored = !std::mem::replace(&mut state.linked.0, true);
            if restored {
                state.relink(world);
            }
            let now = world.increment_change_tick();
            let mut backlog = world.resource_mut::<Backlog>();
            let (agreed, mut departed) = (backlog.agreed.replace(now), std::mem::take(&mut backlog.departed));
            // One that has left and come back has not left at all, just as a rollback would have it.
            departed.drain(..).filter(|&entity| parts.get(world, entity).is_err()).for_each(|it| state.dismiss(it));
            world.resource_mut::<Backlog>().departed = departed;

            let settings = (world.resource::<Gravity>().0, world.resource::<StepTime>().planar);
            let everything = std::mem::replace(&mut state.gathered_with, settings) != settings || restored;
            world.last_change_tick_scope(agreed.unwrap_or(now), |world| {
                if read(world, parts, &mut state, &mut scratch, everything) != state.enrolled {
                    recount(world, parts, &mut state, &mut scratch);
                }
            });
        });
    });
}

/// Reads the particles that have changed, or `everything`, and returns how many there are in all.
fn read(
    world: &World,
    parts: &mut AllParts,
    state: &mut SimulationState,
    scratch: &mut Scratch,
    everything: bool,
) -> usize {
    let Scratch { changed, arrivals } = scratch;
    let (mut count, axes) = (0, settings::axes(state.gathered_with.1));
    for table in parts.contiguous_iter(world).expect("such a step is refused") {
        changed.clear();
        let columns = Columns::of(table, &mut |ticks, written| {
            changed.resize(ticks.changed().len(), Written::Nothing);
            for (so_far, is_changed) in changed.iter_mut().zip(ticks.is_changed_iter()) {
                *so_far = (*so_far).max(if is_changed { written } else { Written::Nothing });
            }
        });
        count += columns.entities.len();
        if everything {
            changed.clear();
            changed.resize(columns.entities.len(), Written::More);
        }
        for row in (0..changed.len()).filter(|&row| changed[row] != Written::Nothing) {
            let (entity, velocity) = (columns.entities[row], columns.velocity[row].0);
            let is_steered = changed[row] == Written::Velocity && within(velocity, MAX_SPEED);
            if is_steered && state.solver.steer(key_of(entity), velocity * axes) {
                continue;
            }
            state.enrol(Member { serial: columns.serials[row], entity });
            match state.faults.screen(entity, "particle", columns.check(row, state.gathered_with)) {
                Some(particle) if state.solver.update(key_of(entity), &particle) => {}
                Some(particle) => arrivals.push((columns.serials[row], entity, particle)),
                None => state.solver.remove(key_of(entity)),
            }
        }
    }

    arrivals.sort_unstable_by_key(|&(serial, ..)| serial);
    for (_, entity, particle) in arrivals.drain(..) {
        let room = require(state.solver.len() < MAX_PARTICLES, &crate::Particle, "one of at most 16,777,216");
        if state.faults.screen(entity, "particle", room).is_some() {
            state.solver.insert(key_of(entity), &particle);
        }
    }
    arrivals.shrink_to(USUAL_ARRIVALS);
    count
}

/// Catches up with what no hook reports: a required component removed, or a game's own disabling component.
#[cold]
fn recount(world: &World, parts: &mut AllParts, state: &mut SimulationState, scratch: &mut Scratch) {
    for index in 0..state.roster.len() {
        if let Some(member) = state.roster[index].filter(|member| parts.get(world, member.entity).is_err()) {
            state.dismiss(member.entity);
        }
    }
    read(world, parts, state, scratch, true);
}
