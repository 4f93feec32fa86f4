//! Solves eight unbranched runs of stiff links exactly, each as a tridiagonal system.
//!
//! One relaxation passes a load along by one link, so a rope of light particles would stretch under a heavy one. A
//! direct solve carries it all the way, and a cloth is two sets of such runs. Stiff links hold the rate at which they
//! stretch, and what drift is left is removed by moving, which adds no speed.

mod taut;

use super::batch::Batch;
use super::net::Nodes;
use crate::clock::Clock;
use crate::limits::MAX_TENSION;
use crate::simd::*;

/// Share by which every link is taken to give more than it does, which keeps a run that is taut between two pins
/// solvable. It is only a little above rounding, and leaves no lasting stretch.
const GIVE: f32 = 2e-6;

/// A link that only pulls counts as taut from this share of its length short of that.
const NEARLY_TAUT: f32 = 1e-3;

/// The most of a kink that a link's tension may straighten in a substep, in the way that keeps energy. Above a half,
/// a run would zigzag ever further.
const STRAIGHTENING: f32 = 0.2;

/// A run is left to the usual way, which is much faster, until its tension would straighten this much.
const TOO_TAUT: f32 = 0.45;

/// A link that turns by more radians than this in a substep is not circling but lashing, and may lose energy.
const STEADY_TURN: f32 = 0.05;

/// The stretch, as a share of the length, that is removed at the end of a step, and at once.
const DRIFT: [f32; 2] = [1e-4, 5e-3];

/// Drift is left in a loaded link: so many times the way that its load would move its ends in a substep, in a lone run
/// and where runs cross. Without it, a sheet between pins would be pulled flatter and tighter for ever. Runs that cross
/// give as springs do, and removing that stretch would pump energy into them.
const STRAIN: [f32; 2] = [0.05, 4.0];

/// The most drift that is left, as a share of the length.
const MOST_STRAIN: f32 = 0.01;

/// The most times that links are let go in a substep. Any that should be after that push until the next.
const MOST_RELEASES: usize = 4;

/// What is known about a node, and about the link that starts at it.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Rung {
    velocity: Vectors,
    give: [f32; LANES],
    distance: [f32; LANES],
    /// How much longer the link is than it should be, and how fast its ends must close without that changing.
    drift: [f32; LANES],
    closing: [f32; LANES],
    /// The lanes in which its tension is still to be found.
    open: u8,
    /// Its row: `diagonal` times its unknown, less `coupling` times the last one and likewise the next, is `parting`.
    /// A diagonal of zero leaves it out.
    coupling: [f32; LANES],
    diagonal: [f32; LANES],
    parting: [f32; LANES],
    /// Once the row is eliminated: one over its pivot, and its right side and then its unknown.
    inverse: [f32; LANES],
    change: [f32; LANES],
    /// The force across it, if any run is taut.
    aside: Vectors,
}

/// Working memory.
#[derive(Default)]
pub(super) struct Bench {
    rungs: Vec<Rung>,
    blocks: Vec<taut::Block>,
}

/// Which of a strand's one or two turns in a substep it is.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub is_first: bool,
    pub is_last: bool,
}

impl Visit {
    pub const BACK: Self = Self { is_first: false, is_last: true };
}

/// Eight runs side by side: each batch starts where the last one ends. Runs that are over go on with spare lanes.
struct Strand<'a, S> {
    simd: S,
    batches: &'a mut [Batch],
    /// One more than there are batches.
    rungs: &'a mut [Rung],
    clock: Clock,
    visit: Visit,
}

/// Applies a strand's links. It calls `snap` with each batch and its lanes that break, at most one in a run.
/// `lone` has a bit for each run that no other crosses.
#[inline(always)]
pub(super) fn pull<S: Simd>(
    simd: S,
    (batches, lone, visit): (&mut [Batch], u8, Visit),
    (nodes, bench): (&mut Nodes, &mut Bench),
    clock: Clock,
    mut snap: impl FnMut(usize, u64),
) {
    bench.rungs.resize(bench.rungs.len().max(batches.len() + 1), Rung::default());
    let mut strand = Strand { simd, rungs: &mut bench.rungs[..=batches.len()], batches, clock, visit };
    let (drift, is_limited) = strand.survey(nodes, Mask::from_bitmask(simd, lone.into()));
    let (mut taut, mut snapped) = (0, 0);
    for round in 0..=MOST_RELEASES {
        strand.eliminate();
        taut = strand.substitute();
        if taut != 0 {
            strand.rungs.iter_mut().for_each(|rung| rung.aside = Vectors::ZERO);
            set_bits(taut).for_each(|lane| taut::solve(strand.batches, strand.rungs, lane, clock.h, &mut bench.blocks));
        }
        if !is_limited || round == MOST_RELEASES || !strand.release(&mut snapped, &mut snap) {
            break;
        }
    }
    strand.apply(nodes, taut != 0);
    if visit.is_last && drift.simd_gt(DRIFT[usize::from(clock.remaining > 1)]).any_true() {
        strand.settle(nodes, drift);
    }
}

impl Rung {
    /// Sets the link's row, and eliminates the `last` from it: that is one over its pivot, and its right side.
    #[inline(always)]
    fn eliminate<S: Simd>(&mut self, [coupling, diagonal, parting]: [Wide<S>; 3], last: &mut [Wide<S>; 2]) {
        let share = coupling * last[0];
        let pivot = max(diagonal - share * coupling, diagonal * (0.25 * GIVE));
        *last = [only(diagonal.simd_gt(0.0), 1.0 / pivot), parting + share * last[1]];
        (self.coupling, self.diagonal, self.parting) = (coupling.to_array(), diagonal.to_array(), parting.to_array());
        (self.inverse, self.change) = (last[0].to_array(), last[1].to_array());
    }

    /// The unknown of an eliminated row, given the next row's times its coupling.
    #[inline(always)]
    fn unknown<S: Simd>(&self, onward: Wide<S>) -> Wide<S> {
        (wide(onward.simd, &self.change) + onward) * wide(onward.simd, &self.inverse)
    }
}

impl<S: Simd> Strand<'_, S> {
    /// Fills in the nodes, and turns the tensions to their links' new directions. Returns each run's worst drift as a
    /// share of its link's length, and whether any link can break or go slack.
    #[inline(always)]
    fn survey(&mut self, nodes: &Nodes, lone: Mask<S>) -> (Wide<S>, bool) {
        let (simd, first) = (self.simd, Indices::new(self.simd, &self.batches[0].nodes[0], nodes.motion.len()));
        let (mut position, (mut velocity, mut give)) = (first.gather(&nodes.position).0, first.gather(&nodes.motion));
        let yielding = lone.select(splat(simd, STRAIN[0]), splat(simd, STRAIN[1])) * self.clock.h;
        let (mut worst, mut limited) = (splat(simd, 0.0), Mask::from_bitmask(simd, 0));
        for (batch, rung) in self.batches.iter_mut().zip(&mut *self.rungs) {
            let end = Indices::new(simd, &batch.nodes[1], nodes.motion.len());
            let (next, (next_velocity, next_give)) = (end.gather(&nodes.position).0, end.gather(&nodes.motion));
            let ((direction, distance), held) = ((next - position).direction_and_length(), batch.held(simd));
            let (there, least) = (wide(simd, &batch.most).simd_gt(0.0), wide(simd, &batch.least));
            // A push that is remembered must not be so hard that it buckles the run within a substep.
            let hardest = distance * (-STRAIGHTENING * self.clock.rate) / (give + next_give);
            let (tension, stretch) =
                (only(there, max(wide(simd, &batch.tension), hardest)), distance - wide(simd, &batch.length));
            let change = direction * tension - held;
            (rung.velocity, rung.give, rung.distance) =
                ((velocity + change * give).stored(), give.to_array(), distance.to_array());

            // Ends that circle each other must close a little, or the next substep would take that from their energy.
            // Where runs cross, that loss is what brings them to rest. For a link that pushes, it would be a gain.
            if self.visit.is_first {
                let turned = (direction - batch.direction.load(simd)).length_squared();
                let counts =
                    (lone & turned.simd_lt(STEADY_TURN * STEADY_TURN)) | (tension.simd_lt(0.0) & turned.simd_lt(0.9));
                batch.circling = only(counts, turned * distance * 0.5).to_array();
            }
            let circling = wide(simd, &batch.circling);
            rung.closing = ((circling - only(least.simd_eq(0.0), positive(-stretch))) * self.clock.rate).to_array();
            let strain = min(tension.abs() * (give + next_give) * yielding, distance * MOST_STRAIN);

            let stretch = stretch - wide(simd, &batch.elastic) / wide(simd, &batch.stiffness);
            let drift = only(there, positive(stretch - strain) - only(least.simd_lt(0.0), positive(-stretch - strain)));
            (rung.drift, rung.open, worst) =
                (drift.to_array(), there.to_bitmask() as u8, max(worst, drift.abs() / distance));
            limited |= there & least.simd_gt(-MAX_TENSION);

            (batch.direction, batch.tension) = (direction.stored(), tension.to_array());
            (position, velocity, give) = (next, next_velocity - change * next_give, next_give);
        }
        let last = &mut self.rungs[self.batches.len()];
        (last.velocity, last.give) = (velocity.stored(), give.to_array());
        (worst, limited.any_true())
    }

    /// Sets up the change in each tension.
    #[inline(always)]
    fn eliminate(&mut self) {
        let (simd, mut before, mut last) = (self.simd, Wide3::zero(self.simd), [splat(self.simd, 0.0); 2]);
        for (nth, batch) in self.batches.iter().enumerate() {
            let [start, end] = self.rungs.get_disjoint_mut([nth, nth + 1]).expect("there is one more rung");
            let (direction, give, tension) =
                (batch.direction.load(simd), wide(simd, &start.give), wide(simd, &batch.tension));
            let parting =
                (end.velocity.load(simd) - start.velocity.load(simd)).dot(direction) + wide(simd, &start.closing);
            let nearly_taut = parting.simd_gt(wide(simd, &batch.length) * (-NEARLY_TAUT * self.clock.rate));
            let counts = (wide(simd, &batch.least).simd_lt(0.0) | tension.abs().simd_gt(0.0) | nearly_taut)
                & Mask::from_bitmask(simd, start.open.into());
            let softness = 1.0 / (wide(simd, &batch.stiffness) * self.clock.h + wide(simd, &batch.damping));
            let diagonal = (give + wide(simd, &end.give)) * (1.0 + GIVE) + softness;
            let parting = parting + (wide(simd, &batch.elastic) - tension) * softness;
            start.eliminate([give * direction.dot(before), only(counts, diagonal), only(counts, parting)], &mut last);
            before = direction;
        }
    }

    /// Solves for the changes, from the last link to the first. Returns the runs that those leave too taut.
    #[inline(always)]
    fn substitute(&mut self) -> u64 {
        let (simd, mut onward, mut excess) = (self.simd, splat(self.simd, 0.0), splat(self.simd, 0.0));
        let mut next_give = wide(simd, &self.rungs[self.batches.len()].give);
        for (batch, rung) in self.batches.iter().zip(&mut *self.rungs).rev() {
            let (change, give) = (rung.unknown(onward), wide(simd, &rung.give));
            let straightening = (wide(simd, &batch.tension) + change) * (give + next_give) * self.clock.h;
            excess = max(excess, straightening - wide(simd, &rung.distance) * TOO_TAUT);
            (rung.change, onward, next_give) = (change.to_array(), change * wide(simd, &rung.coupling), give);
        }
        excess.simd_gt(0.0).to_bitmask()
    }

    /// Settles the tensions that would pass their limits at those: the ropes that would push, and the most overloaded
    /// link of each run that has not `snapped`. Returns whether there were any, so that the others must be found again.
    #[inline(always)]
    fn release(&mut self, snapped: &mut u64, snap: &mut impl FnMut(usize, u64)) -> bool {
        let (simd, mut worst, mut any) = (self.simd, splat(self.simd, 1.0), false);
        for (batch, rung) in self.batches.iter().zip(&*self.rungs) {
            worst = max(worst, batch.overload(wide(simd, &batch.tension) + wide(simd, &rung.change)));
        }
        for (nth, batch) in self.batches.iter_mut().enumerate() {
            let [start, end] = self.rungs.get_disjoint_mut([nth, nth + 1]).expect("there is one more rung");
            let (old, least) = (wide(simd, &batch.tension), wide(simd, &batch.least));
            let wanted = old + wide(simd, &start.change);
            let breaks = batch.overload(wanted).simd_ge(worst).to_bitmask() & !*snapped;
            let settled = breaks | (least.simd_eq(0.0) & wanted.simd_lt(0.0)).to_bitmask();
            if settled != 0 {
                let tension =
                    Mask::from_bitmask(simd, settled).select(min(max(wanted, least), wide(simd, &batch.most)), old);
                let change = batch.direction.load(simd) * (tension - old);
                start.velocity = (start.velocity.load(simd) + change * wide(simd, &start.give)).stored();
                end.velocity = (end.velocity.load(simd) - change * wide(simd, &end.give)).stored();
                (batch.tension, start.open, *snapped, any) =
                    (tension.to_array(), start.open & !settled as u8, *snapped | breaks, true);
                snap(nth, if self.visit.is_last { breaks } else { 0 });
            }
        }
        any
    }

    /// Gives the links their tensions and the nodes their velocities.
    #[inline(always)]
    fn apply(&mut self, nodes: &mut Nodes, any_taut: bool) {
        let (simd, count, mut pull) = (self.simd, nodes.motion.len(), Wide3::zero(self.simd));
        for (batch, ends) in self.batches.iter_mut().zip(self.rungs.windows(2)).rev() {
            let (change, give) = (wide(simd, &ends[0].change), wide(simd, &ends[1].give));
            let (end, mut own) = (Indices::new(simd, &batch.nodes[1], count), batch.direction.load(simd) * change);
            if any_taut {
                // This is not part of the tension, and so stays out of the warm start.
                own = own + ends[0].aside.load(simd);
                end.exchange(Indices::new(simd, &batch.nodes[0], count), &mut nodes.unaided, ends[0].aside.load(simd));
            }
            end.scatter(&mut nodes.motion, ends[1].velocity.load(simd) + (pull - own) * give, give);

            let (tension, damping) = (wide(simd, &batch.tension) + change, wide(simd, &batch.damping));
            let viscous = (tension - wide(simd, &batch.elastic)) * damping
                / (wide(simd, &batch.stiffness) * self.clock.h + damping);
            let elastic = only(tension.simd_gt(wide(simd, &batch.least)), tension - viscous);
            (batch.tension, pull) = (tension.to_array(), own);
            if self.visit.is_last {
                batch.elastic = elastic.to_array();
            }
        }
        let (first, give) = (Indices::new(simd, &self.batches[0].nodes[0], count), wide(simd, &self.rungs[0].give));
        first.scatter(&mut nodes.motion, self.rungs[0].velocity.load(simd) + pull * give, give);
    }

    /// Moves the nodes so that each link is as long as its tension says. Masses count by their roots, or a heavy load
    /// would be lifted too slowly.
    #[inline(always)]
    fn settle(&mut self, nodes: &mut Nodes, worst: Wide<S>) {
        let (simd, count) = (self.simd, nodes.motion.len());
        self.rungs.iter_mut().for_each(|rung| rung.give = wide(simd, &rung.give).sqrt().to_array());
        // Pulling harder than straightens a kink would fold the run the other way, and this much give prevents that.
        let softer = min(worst, splat(simd, 0.2)) * (1.0 / STRAIGHTENING) + (1.0 + GIVE);
        let (mut before, mut last) = (Wide3::zero(simd), [splat(simd, 0.0); 2]);
        for (nth, batch) in self.batches.iter().enumerate() {
            let [start, end] = self.rungs.get_disjoint_mut([nth, nth + 1]).expect("there is one more rung");
            let (direction, drift, give) =
                (batch.direction.load(simd), wide(simd, &start.drift), wide(simd, &start.give));
            let diagonal = only(
                wide(simd, &batch.least).simd_lt(0.0) | drift.simd_gt(0.0),
                (give + wide(simd, &end.give)) * softer,
            );
            start.eliminate([give * direction.dot(before), diagonal, drift], &mut last);
            before = direction;
        }
        let (mut onward, mut pull) = (splat(simd, 0.0), Wide3::zero(simd));
        for (batch, ends) in self.batches.iter().zip(self.rungs.windows(2)).rev() {
            let (unknown, end) = (ends[0].unknown(onward), Indices::new(simd, &batch.nodes[1], count));
            let own = batch.direction.load(simd) * unknown;
            nodes.shift(end, (pull - own) * wide(simd, &ends[1].give));
            (onward, pull) = (unknown * wide(simd, &ends[0].coupling), own);
        }
        nodes.shift(Indices::new(simd, &self.batches[0].nodes[0], count), pull * wide(simd, &self.rungs[0].give));
    }
}
