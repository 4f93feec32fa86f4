//! The state as a file holds it, and the checks on what is read from one.

use super::{Member, SimulationState};
use crate::contact::Touch;
use crate::serial::MAX_SERIAL;
use crate::{collider, spring};
use glam::Vec3;
use jostle_core::{Damage, Enclosure, Key, Party, SavedSolver, ensure};

/// The fields of [`SimulationState`]. A particle's key is its place in `particles`, so that no id in a file decides how
/// long a table is.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct SavedState {
    particles: Vec<Member>,
    solver: SavedSolver,
    gathered_with: (Vec3, bool),
    enclosures: Vec<(Member, Enclosure)>,
    colliders: collider::Register,
    ties: spring::Register,
    touches: Vec<Touch>,
    last_serial: u64,
    unseeded: u64,
}

impl From<SimulationState> for SavedState {
    fn from(state: SimulationState) -> Self {
        let SimulationState { mut solver, roster, gathered_with, enclosures, colliders, ties, touches, .. } = state;
        let mut particles: Vec<_> = roster.iter().zip(0..).filter_map(|(slot, key)| Some(((*slot)?, key))).collect();
        particles.sort_unstable();
        let mut keys = vec![Key::default(); roster.len()];
        particles.iter().zip(0..).for_each(|(&(_, old), new)| keys[old] = Key(new));
        solver.rekey(|key| keys[key.0 as usize]);
        let (particles, solver) = (particles.into_iter().map(|(member, _)| member).collect(), solver.save());
        let (last_serial, unseeded) = (state.last_serial, state.unseeded);
        Self { particles, solver, gathered_with, enclosures, colliders, ties, touches, last_serial, unseeded }
    }
}

impl TryFrom<SavedState> for SimulationState {
    type Error = Damage;

    fn try_from(saved: SavedState) -> Result<Self, Damage> {
        let SavedState { particles, solver, gathered_with, enclosures, mut colliders, ties, touches, .. } = saved;
        ensure(particles.is_sorted_by(|a, b| a.serial < b.serial), "register of particles")?;
        ensure(saved.last_serial <= MAX_SERIAL, "last serial")?;
        ensure(enclosures.iter().all(|(_, enclosure)| enclosure.is_sound()), "bounds")?;
        let solver = Box::new(solver.load(particles.len())?);
        colliders.load(&solver)?;
        ties.check(&solver)?;
        let ids: Vec<_> = solver.collider_ids().collect();
        let is_there = |party: Party| match party {
            Party::Collider(id) => ids.binary_search(&id).is_ok(),
            Party::Enclosure(nth) => nth < enclosures.len(),
            Party::Particle(_) => false,
        };
        ensure(ids.iter().filter_map(|&id| solver.ground(id)).all(|it| is_there(it.party)), "ground under characters")?;
        Ok(Self {
            solver,
            enrolled: particles.len(),
            roster: particles.into_iter().map(Some).collect(),
            gathered_with,
            enclosures,
            colliders,
            ties,
            touches,
            last_serial: saved.last_serial,
            unseeded: saved.unseeded,
            ..Self::default()
        })
    }
}

impl SimulationState {
    /// Reads what postcard has written of one. Going through `Deserialize` would lose the words of a failed check.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, Damage> {
        postcard::from_bytes::<SavedState>(bytes).map_err(|_| Damage("bytes"))?.try_into()
    }
}
