//! What the last step did, and how long it took.

use crate::state::SimulationState;
use crate::{Refusal, StepSystems, schedule};
use bevy_ecs::prelude::*;
use std::fmt;
use std::time::Duration;

/// Counts and times for the last step. Printing it gives a one-line summary.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepStats {
    /// Particles that took part.
    pub particles: usize,
    /// Those of them that are asleep.
    pub sleeping: usize,
    /// Rigid bodies that took part.
    pub bodies: usize,
    /// Those of them that are asleep.
    pub sleeping_bodies: usize,
    /// Springs that took part.
    pub springs: usize,
    /// Entities that were left out for their bad numbers. A warning has named each.
    pub left_out: usize,
    /// Pairs of particles that touch, or are near enough to be listed.
    pub pairs: usize,
    /// Times that the broad phase listed the pairs anew: none at rest, and one in ordinary motion.
    pub listings: usize,
    /// Pairs that it tested in doing so.
    pub tested: usize,
    /// Particles that were too fast for the list and were swept one by one, summed over the substeps.
    pub swept: usize,
    /// The time of each stage.
    pub times: StageTimes,
    /// The time of the whole step, the game's own systems in it included.
    pub total: Duration,
    /// Why the step was refused, if it was. The other fields are then those of the last step that ran.
    pub refusal: Option<Refusal>,
}

/// The time that Jostle spent in each stage of a step. Those of the substeps are summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "each field is the stage of the same name")]
pub struct StageTimes {
    pub emit: Duration,
    pub gather: Duration,
    pub integrate: Duration,
    pub broad_phase: Duration,
    pub narrow_phase: Duration,
    pub walls: Duration,
    pub advance: Duration,
    pub scatter: Duration,
    pub report: Duration,
}

impl StageTimes {
    /// Each stage's name and time, in the order in which they run.
    pub fn named(&self) -> [(&'static str, Duration); 9] {
        [
            ("Emit", self.emit),
            ("Gather", self.gather),
            ("Integrate", self.integrate),
            ("BroadPhase", self.broad_phase),
            ("NarrowPhase", self.narrow_phase),
            ("Walls", self.walls),
            ("Advance", self.advance),
            ("Scatter", self.scatter),
            ("Report", self.report),
        ]
    }
}

impl fmt::Display for StepStats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.refusal {
            Some(refusal) => write!(f, "refused: {refusal}"),
            None => write!(f, "{} particles and {} pairs in {:.2?}", self.particles, self.pairs, self.total),
        }
    }
}

/// Runs `$work` in a tracing span named after its stage, and adds its time to `$total`.
macro_rules! timed {
    ($stage:literal, $total:expr, $work:expr) => {{
        let _span = tracing::debug_span!($stage).entered();
        let start = bevy_platform::time::Instant::now();
        $work;
        $total += start.elapsed();
    }};
}
pub(crate) use timed;

pub(crate) fn register(world: &mut World) {
    world.init_resource::<StepStats>();
    schedule::add_to_step(world, count.in_set(StepSystems::Report));
}

pub(crate) fn count(state: Res<SimulationState>, mut stats: ResMut<StepStats>) {
    timed!("Report", stats.times.report, {
        let counts = state.solver.counts();
        let [bodies, awake] = state.solver.bodies();
        (stats.bodies, stats.sleeping_bodies) = (bodies, bodies - awake);
        (stats.sleeping, stats.springs) = (state.solver.sleeping(), state.solver.links());
        (stats.particles, stats.left_out) = (state.solver.len(), state.faults.len());
        (stats.pairs, stats.listings) = (counts.pairs, counts.listings);
        (stats.tested, stats.swept) = (counts.tested, counts.swept);
    });
}
