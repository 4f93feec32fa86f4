//! A solver between two steps, as a file holds it.
//!
//! Only what the next steps depend on is kept. Whatever follows from that, such as the batches, the trees and the
//! tables that find a particle, is made again by the code that made it the first time. So it need not be trusted, and
//! only the rest is checked.

use crate::bodies::Bodies;
use crate::broad_phase::{Obstacles, SavedList};
use crate::colliders::{Colliders, SavedColliders};
use crate::damage::{Damage, ensure};
use crate::limits::MAX_PARTICLES;
use crate::sleep::Sleep;
use crate::springs::Springs;
use crate::store::{Set, Store};
use crate::walls::Wall;
use crate::{ColliderId, Field, Key, Solver};

/// What a [`Solver`] needs in order to go on to the same bits. Its numbers are not trusted until it is
/// [loaded](Self::load).
#[derive(serde::Serialize, serde::Deserialize)]
pub struct SavedSolver {
    list: SavedList,
    store: Store,
    sleep: Sleep,
    walls: Vec<Wall>,
    colliders: SavedColliders,
    bodies: Bodies,
    springs: Springs,
    suspects: Vec<Key>,
    fields: Vec<Field>,
    births: u32,
    steered: usize,
}

impl SavedSolver {
    /// Names its layout and its meaning. Raise it with any change to either.
    pub const LAYOUT: u32 = 5;

    /// Checks it, and makes the solver again. Every key must be below `key_bound`.
    ///
    /// Before its next step, the caller must set the enclosures and the fields, and update or remove every particle,
    /// collider and tie. That changes nothing if the solver was told the truth, and colliders get their geometry so.
    pub fn load(self, key_bound: usize) -> Result<Solver, Damage> {
        let Self { list, mut store, mut sleep, walls, colliders, bodies, springs, suspects, fields, births, steered } =
            self;
        ensure(births < 1 << 31 && steered <= MAX_PARTICLES, "counts")?;
        Wall::check(&walls)?;
        store.load(key_bound)?;
        sleep.load(&store)?;
        let mut solver = Solver::default();
        (solver.store, solver.sleep, solver.walls, solver.colliders) = (store, sleep, walls, colliders.load()?);
        (solver.bodies, solver.springs, solver.fields) = (bodies, springs, fields);
        solver.load_springs()?;
        (solver.suspects, solver.births, solver.steered) = (suspects, births, steered);

        let Solver { store, sleep, walls, colliders, springs, .. } = &solver;
        // Sites are loaded and not listed, since colliders have no geometry yet.
        let obstacles =
            Obstacles { walls, colliders: &Colliders::default(), knots: &springs.knots, sleep, resists: false };
        solver.list = list.load(&store[Set::Crowd], obstacles, colliders)?;
        solver.clock = solver.list.clock;
        Ok(solver)
    }
}

impl Solver {
    /// What the steps after this one depend on.
    pub fn save(self) -> SavedSolver {
        let Self { store, list, sleep, walls, colliders, bodies, springs, suspects, fields, births, steered, .. } =
            self;
        let (list, colliders) = (list.save(), colliders.save());
        SavedSolver { list, store, sleep, walls, colliders, bodies, springs, suspects, fields, births, steered }
    }

    /// Every collider, in the order of the ids.
    pub fn collider_ids(&self) -> impl Iterator<Item = ColliderId> {
        (0..self.colliders.slots.len() as u32).map(ColliderId).filter(|&id| self.colliders.get(id).is_some())
    }
}
