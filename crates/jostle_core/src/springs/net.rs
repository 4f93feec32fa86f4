//! Some islands of tied things, which one thread solves.

use super::anchor::Anchor;
use super::batch::Batch;
use super::link::{Link, Load, Place, TieId};
use super::skin::Skin;
use super::strand::{self, Bench, Visit};
use crate::buffer::{Scratch, Snug};
use crate::clock::Clock;
use crate::colliders::Colliders;
use crate::limits::MAX_SPEED;
use crate::simd::*;
use crate::store::{Set, Store};
use crate::{ColliderId, Field, Key};
use glam::{Vec3, Vec3A};
use std::ops::Range;

/// The furthest that a particle is shifted in a substep, in radii. Shifts are not swept, so more could put it through
/// a wall.
const FURTHEST_SHIFT: f32 = 0.5;

/// What a net reads.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub store: &'a Store,
    pub colliders: &'a Colliders,
    pub fields: &'a [Field],
    pub clock: Clock,
}

/// Where a strand is.
#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Bundle {
    pub batches: Range<usize>,
    /// A bit for each of its runs that no other crosses.
    pub lone: u8,
    /// Whether its colour is neither the first nor the last.
    pub is_inner: bool,
}

/// Things that are tied together, and sleep together.
#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Island {
    pub nodes: Range<usize>,
    pub anchors: Range<usize>,
}

#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Net {
    /// For each node, its free particle or `Badge::GONE`. Nothing is at the first.
    pub keys: Vec<Key>,
    /// In the order of their nodes.
    pub anchors: Vec<Anchor>,
    pub bodies: Vec<ColliderId>,
    pub islands: Vec<Island>,
    /// So many `soft` ones, and then the strands'.
    pub batches: Vec<Batch>,
    #[cfg_attr(feature = "save", serde(skip))]
    pub names: Vec<[Option<TieId>; LANES]>,
    pub soft: usize,
    pub strands: Vec<Bundle>,
    pub skins: Vec<Skin>,
    /// The steps until it is woven again, once it has been cut.
    pub fraying: Option<u32>,
    pub asleep: bool,
    /// Whether the warm start must be summed again, as it must in the first substep that it is awake in a step.
    pub cold: bool,
    #[cfg_attr(feature = "save", serde(skip))]
    scratch: Scratch<(Nodes, Bench, Vec<TieId>)>,
}

/// A net's nodes in one substep. A node's give is the velocity that a newton gives it in that time.
#[derive(Default)]
pub(super) struct Nodes {
    /// From a point near its island, and so as exact anywhere in the world.
    pub position: Vec<Row>,
    /// The velocity and the give, with the links and without them.
    pub motion: Vec<Row>,
    pub unaided: Vec<Row>,
    /// What the links added to each free particle's velocity in the last substep, and its give then.
    warm: Vec<Row>,
    /// For each anchor, its velocity at the start.
    before: Vec<Vec3>,
    /// How far each is to be moved. Empty if none is.
    shifts: Vec<Row>,
}

impl Nodes {
    /// Moves some nodes.
    #[inline(always)]
    pub fn shift<S: Simd>(&mut self, at: Indices<S>, way: Wide3<S>) {
        self.shifts.fit(self.position.len());
        at.add(&mut self.shifts, way);
        at.add(&mut self.position, way);
    }

    pub fn shift_one(&mut self, node: usize, way: Vec3) {
        self.shifts.fit(self.position.len());
        self.shifts[node].add_xyz(way);
    }
}

impl Net {
    pub fn load(&self, Place { batch, lane, .. }: Place) -> Load {
        self.batches[batch as usize].load(lane.into())
    }

    /// The anchors of a link.
    fn anchors_of(&mut self, Place { batch, lane, .. }: Place) -> impl Iterator<Item = &mut Anchor> {
        let nodes = self.batches[batch as usize].nodes.map(|nodes| nodes[lane as usize]);
        let [a, b] = nodes.map(|node| self.anchors.binary_search_by_key(&node, |anchor| anchor.node).ok());
        let (low, high) = (a.min(b), a.max(b));
        let (before, from) = self.anchors.split_at_mut(high.unwrap_or(0));
        low.and_then(|nth| before.get_mut(nth)).into_iter().chain(high.and(from.first_mut()))
    }

    /// Overwrites a link whose ends are on the same things, and whose stiffness and slackness are the same.
    pub fn rewrite(&mut self, place: Place, link: &Link) {
        self.batches[place.batch as usize].set(place, link);
        for anchor in self.anchors_of(place) {
            anchor.end = anchor.end.and_then(|old| link.ends.into_iter().find(|end| end.is_on_same(old)));
            anchor.length = link.length;
        }
    }

    /// Takes a link out. Its lane lets go of its tension in the next substep.
    pub fn cut(&mut self, place: Place) {
        self.anchors_of(place).for_each(|anchor| anchor.end = None);
        let (batch, lane) = (&mut self.batches[place.batch as usize], usize::from(place.lane));
        (batch.least[lane], batch.most[lane], self.names[place.batch as usize][lane]) = (0.0, 0.0, None);
    }

    /// Gives the bodies what their links gave them in the last substep.
    pub fn warm_bodies(&self, colliders: &mut Colliders, h: f32) {
        for anchor in self.anchors.iter().filter(|_| !self.bodies.is_empty()) {
            if let Some((id, arm)) = anchor.body(colliders) {
                let (batch, lane) = (&self.batches[anchor.lane.0 as usize], usize::from(anchor.lane.1));
                let impulse = batch.direction.get(lane) * (batch.tension[lane] * if anchor.starts { h } else { -h });
                colliders.motions.kick(id, [impulse, arm.cross(impulse)]);
            }
        }
    }

    /// Works out the nodes' velocities and shifts.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, around: Surroundings) {
        let starts = self.cold;
        self.gather(around);
        let (nodes, bench, broken) = &mut *self.scratch;
        if std::mem::take(&mut self.cold) {
            nodes.warm.iter_mut().for_each(|row| row.set_xyz(Vec3::ZERO));
            for batch in &self.batches {
                let [start, end] = batch.ends(simd, nodes.warm.len());
                end.exchange(start, &mut nodes.warm, batch.held(simd));
            }
        }
        for ((motion, unaided), warm) in nodes.motion.iter_mut().zip(&nodes.unaided).zip(&nodes.warm) {
            *motion = Row::from_whole(unaided.whole() + warm.whole(), unaided.w());
        }
        for skin in &mut self.skins {
            skin.press(simd, nodes, (&self.keys, starts), around);
        }

        let mut snap =
            |batch: usize, lanes: u64| broken.extend(set_bits(lanes).filter_map(|lane| self.names[batch][lane]));
        for (nth, batch) in self.batches[..self.soft].iter_mut().enumerate() {
            let breaks = batch.pull(simd, nodes);
            if breaks != 0 {
                snap(nth, breaks);
            }
        }
        // Warm starts feed a flutter unless the sweep is symmetric, which it is if it comes back through the colours
        // that are neither first nor last.
        let there = self.strands.iter().map(|it| (it, Visit { is_first: true, is_last: !it.is_inner }));
        let back = self.strands.iter().rev().filter(|it| it.is_inner);
        for (Bundle { batches, lone, .. }, visit) in there.chain(back.map(|it| (it, Visit::BACK))) {
            let (first, strand) = (batches.start, (&mut self.batches[batches.clone()], *lone, visit));
            strand::pull(simd, strand, (nodes, bench), around.clock, |nth, lanes| snap(first + nth, lanes));
        }
        for skin in &mut self.skins {
            skin.hold_volume(nodes, around.clock);
        }
        for ((warm, motion), unaided) in nodes.warm.iter_mut().zip(&nodes.motion).zip(&nodes.unaided) {
            *warm = Row::from_whole(motion.whole() - unaided.whole(), warm.w());
        }
    }

    /// Copies the particles and the anchors into the nodes.
    fn gather(&mut self, around: Surroundings) {
        let (nodes, Surroundings { store, clock, .. }) = (&mut self.scratch.0, around);
        for rows in [&mut nodes.position, &mut nodes.motion, &mut nodes.unaided, &mut nodes.warm] {
            rows.fit(self.keys.len());
        }
        nodes.before.clear();
        for island in &self.islands {
            let (anchors, range) = (&self.anchors[island.anchors.clone()], island.nodes.clone());
            let found = self.keys[range.clone()].iter().find_map(|&key| store.find(key));
            let first_anchor = || anchors.iter().find(|it| it.end.is_some()).map(|it| it.state(around).0.as_vec3());
            let origin =
                found.map(|(set, index)| store[set].anchor[index].xyz()).or_else(first_anchor).unwrap_or_default();
            for node in range {
                let (position, velocity, give) = match store.find(self.keys[node]) {
                    Some((set, index)) => {
                        let (particles, awake) = (&store[set], set != Set::Sleepers);
                        let position =
                            particles.anchor[index].whole() - Vec3A::from(origin) + particles.offset[index].whole();
                        let motion = if awake { particles.motion[index] } else { Row::default() };
                        (position, motion.whole(), motion.w() * clock.h)
                    }
                    None => (Vec3A::ZERO, Vec3A::ZERO, 0.0),
                };
                (nodes.position[node], nodes.unaided[node]) =
                    (Row::from_whole(position, 0.0), Row::from_whole(velocity, give));
                if nodes.warm[node].w() != give {
                    self.cold = true;
                    nodes.warm[node].set_w(give);
                }
            }
            for anchor in anchors {
                let (position, velocity) = anchor.state(around);
                nodes.position[anchor.node as usize].set_xyz((position - origin.as_dvec3()).as_vec3());
                nodes.before.push(velocity);
            }
        }
        for (anchor, &velocity) in self.anchors.iter().zip(&nodes.before) {
            let [own, other] = [anchor.node, anchor.partner].map(|node| nodes.position[node as usize].xyz());
            let give = anchor.lightness(around, (other - own).normalize_or(Vec3::Y)) * clock.h;
            (nodes.unaided[anchor.node as usize], nodes.warm[anchor.node as usize]) =
                (Row::new(velocity, give), Row::default());
        }
    }

    /// Gives the particles and the bodies what has been worked out, and adds the links that broke to a list.
    pub fn hand_back(&mut self, store: &mut Store, colliders: &mut Colliders, h: f32, broken: &mut Vec<TieId>) {
        let nodes = &mut self.scratch.0;
        for (node, &key) in self.keys.iter().enumerate() {
            let Some((set, index)) = store.find(key).filter(|&(set, _)| set != Set::Sleepers) else { continue };
            let particles = &mut store[set];
            let velocity = nodes.motion[node].whole();
            if velocity.abs().cmple(Vec3A::splat(MAX_SPEED)).all() {
                let (old, unaided) = (particles.motion[index], particles.unaided[index]);
                particles.unaided[index] = Row::from_whole(unaided.whole() + (velocity - old.whole()), unaided.w());
                particles.motion[index] = Row::from_whole(velocity, old.w());
            }
            if let Some(shift) = nodes.shifts.get(node).map(|shift| shift.xyz()).filter(|shift| shift.is_finite()) {
                let radius = particles.offset[index].w();
                particles.offset[index].add_xyz(if radius > 0.0 {
                    shift.clamp_length_max(FURTHEST_SHIFT * radius)
                } else {
                    shift
                });
            }
        }
        for (anchor, &before) in self.anchors.iter().zip(&nodes.before) {
            let motion = nodes.motion[anchor.node as usize];
            if let Some((id, arm)) = anchor.body(colliders).filter(|_| motion.w() > 0.0) {
                let shift = nodes.shifts.get(anchor.node as usize).map_or(Vec3::ZERO, |shift| shift.xyz());
                let shift = shift.clamp_length_max(0.1 * colliders[id].geometry.thickness);
                let [impulse, nudge] = [motion.xyz() - before, shift].map(|change| change * (h / motion.w()));
                if impulse.is_finite() && nudge.is_finite() {
                    colliders.motions.kick(id, [impulse, arm.cross(impulse)]);
                    colliders.motions.nudge(id, [nudge, arm.cross(nudge)]);
                }
            }
        }
        nodes.shifts.clear();
        broken.append(&mut self.scratch.2);
    }
}
