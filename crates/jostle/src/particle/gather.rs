//! The `Gather` stage: new, changed and removed particles go into the solver.

use super::Agreed;
use super::columns::{AllParts, Columns, Written};
use crate::fault::{require, within};
use crate::limits::{MAX_PARTICLES, MAX_SPEED};
use crate::moves::Moves;
use crate::state::{Member, SimulationState, key_of};
use crate::stats::timed;
use crate::{Gravity, Serial, StepStats, StepTime, settings};
use bevy_ecs::prelude::*;

/// Working memory.
#[derive(Default)]
pub(crate) struct Scratch {
    moves: Moves,
    departures: Vec<Member>,
    /// For each row of the table at hand.
    changed: Vec<Written>,
    arrivals: Vec<(Serial, Entity, jostle_core::Particle)>,
}

/// Arrivals whose memory is kept for the next step. A larger burst gives it back.
const USUAL_ARRIVALS: usize = 256;

pub(crate) fn gather(world: &mut World, parts: &mut AllParts, mut scratch: Local<Scratch>) {
    timed!("Gather", world.resource_mut::<StepStats>().times.gather, {
        world.resource_scope(|world, mut state: Mut<SimulationState>| {
            let restored = !std::mem::replace(&mut state.linked.0, true);
            if restored {
                state.relink(world);
            }
            let now = world.increment_change_tick();
            let agreed = world.resource_mut::<Agreed>().0.replace(now);
            let tables = parts.contiguous_iter(world).expect("such a step is refused");
            scratch.moves.update(world.entities(), tables.map(|table| table.entity));
            dismiss(world, parts, &mut state, &mut scratch, restored);

            let settings = (world.resource::<Gravity>().0, world.resource::<StepTime>().planar);
            let everything = std::mem::replace(&mut state.gathered_with, settings) != settings || restored;
            world.last_change_tick_scope(agreed.unwrap_or(now), |world| {
                read(world, parts, &mut state, &mut scratch, everything);
            });
        });
    });
}

/// Takes out what is no longer a particle. Only those that have left their rows can be, unless the state was `restored`.
fn dismiss(world: &World, parts: &AllParts, state: &mut SimulationState, scratch: &mut Scratch, restored: bool) {
    let Scratch { moves, departures, .. } = scratch;
    let is_gone = |member: &Member| parts.get_manual(world, member.entity).is_err();
    if restored {
        departures.extend(state.roster.iter().flatten().copied().filter(is_gone));
    } else {
        departures.extend(moves.displaced().iter().filter_map(|&it| state.member(state.key(it)?)).filter(is_gone));
    }
    departures.sort_unstable();
    departures.drain(..).for_each(|member| state.dismiss(key_of(member.entity)));
    departures.shrink_to(USUAL_ARRIVALS);
}

/// Reads the particles that have changed, or `everything`.
fn read(world: &World, parts: &mut AllParts, state: &mut SimulationState, scratch: &mut Scratch, everything: bool) {
    let Scratch { moves, changed, arrivals, .. } = scratch;
    let axes = settings::axes(state.gathered_with.1);
    for (nth, table) in parts.contiguous_iter(world).expect("such a step is refused").enumerate() {
        changed.clear();
        let columns = Columns::of(table, &mut |ticks, written| {
            changed.resize(ticks.changed().len(), Written::Nothing);
            for (so_far, is_changed) in changed.iter_mut().zip(ticks.is_changed_iter()) {
                *so_far = (*so_far).max(if is_changed { written } else { Written::Nothing });
            }
        });
        for row in moves.arrivals(nth) {
            changed.resize(columns.entities.len(), Written::Nothing);
            changed[row] = Written::More;
        }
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
}
