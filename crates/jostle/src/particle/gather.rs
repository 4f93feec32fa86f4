//! The `Gather` stage: new, changed and removed particles go into the solver.

use super::Backlog;
use super::columns::{AllParts, Columns};
use crate::engine::{Engine, key_of};
use crate::fault::require;
use crate::limits::MAX_PARTICLES;
use crate::stats::timed;
use crate::{Gravity, Serial, StepStats};
use bevy_ecs::prelude::*;

/// Working memory, which is empty between steps.
#[derive(Default)]
pub(super) struct Scratch {
    /// Which rows of the table at hand have changed.
    changed: Vec<bool>,
    arrivals: Vec<(Serial, Entity, jostle_core::Particle)>,
}

/// Arrivals whose memory is kept for the next step. A larger burst gives it back.
const USUAL_ARRIVALS: usize = 1024;

pub(super) fn gather(world: &mut World, parts: &mut AllParts, mut scratch: Local<Scratch>) {
    timed!("Gather", world.resource_mut::<StepStats>().times.gather, {
        world.resource_scope(|world, mut engine: Mut<Engine>| {
            let now = world.increment_change_tick();
            let mut backlog = world.resource_mut::<Backlog>();
            backlog.departed.drain(..).for_each(|entity| engine.dismiss(entity));
            let agreed = backlog.agreed.replace(now);

            let gravity = world.resource::<Gravity>().0;
            let everything = std::mem::replace(&mut engine.gravity, gravity) != gravity || agreed.is_none();
            world.last_change_tick_scope(agreed.unwrap_or(now), |world| {
                if read(world, parts, &mut engine, &mut scratch, everything) != engine.enrolled {
                    recount(world, parts, &mut engine, &mut scratch);
                }
            });
        });
    });
}

/// Reads the particles that have changed, or `everything`, and returns how many there are in all.
fn read(world: &World, parts: &mut AllParts, engine: &mut Engine, scratch: &mut Scratch, everything: bool) -> usize {
    let Scratch { changed, arrivals } = scratch;
    let mut count = 0;
    for table in parts.contiguous_iter(world).expect("such a step is refused") {
        changed.clear();
        let columns = Columns::of(table, &mut |ticks| {
            changed.resize(ticks.changed().len(), false);
            changed.iter_mut().zip(ticks.is_changed_iter()).for_each(|(any, this)| *any |= this);
        });
        count += columns.entities.len();
        if everything {
            changed.clear();
            changed.resize(columns.entities.len(), true);
        }
        for row in (0..changed.len()).filter(|&row| changed[row]) {
            let entity = columns.entities[row];
            engine.enrol(entity);
            match engine.faults.screen(entity, "particle", columns.check(row, engine.gravity)) {
                Some(particle) if engine.solver.update(key_of(entity), &particle) => {}
                Some(particle) => arrivals.push((columns.serials[row], entity, particle)),
                None => engine.solver.remove(key_of(entity)),
            }
        }
    }

    arrivals.sort_unstable_by_key(|&(serial, ..)| serial);
    for (_, entity, particle) in arrivals.drain(..) {
        let room = require(engine.solver.len() < MAX_PARTICLES, &crate::Particle, "one of at most 16,777,216");
        if engine.faults.screen(entity, "particle", room).is_some() {
            engine.solver.insert(key_of(entity), &particle);
        }
    }
    arrivals.shrink_to(USUAL_ARRIVALS);
    count
}

/// Catches up with what no hook reports: a required component removed, or a game's own disabling component.
#[cold]
fn recount(world: &World, parts: &mut AllParts, engine: &mut Engine, scratch: &mut Scratch) {
    for index in 0..engine.entities.len() {
        if let Some(entity) = engine.entities[index].filter(|&entity| parts.get(world, entity).is_err()) {
            engine.dismiss(entity);
        }
    }
    read(world, parts, engine, scratch, true);
}
