//! Packs the bodies' manifolds into batches, and takes the impulses back out.

use super::contacts::{Manifold, POINTS, Scene};
use super::kernel::Batch;
use crate::colliders::{ColliderId, Colliders, Placed};
use crate::simd::*;
use glam::Vec3;

/// A bounce that would rise less than this share of the thinner side's thickness does not happen.
const LOWEST_BOUNCE: f32 = 0.01;

/// A body rests on another if their normal is this near to straight up: within 60°.
const UPRIGHT: f32 = 0.5;

/// The gap at a point that is not there, in metres.
const NO_POINT: f32 = 1e12;

/// The manifolds of the awake bodies, for the rest of a step.
#[derive(Default)]
pub(crate) struct Batches {
    pub(super) batches: Vec<Batch>,
    /// For each lane in use: the body, and which of its manifolds.
    members: Vec<arrayvec::ArrayVec<(ColliderId, usize), LANES>>,
    /// For each batch, one at or after it that may have room.
    onward: Vec<usize>,
    /// By row, the batch after the last one that the body is in.
    after: Vec<usize>,
    /// Each manifold's depth along the pull, its two bodies, and its number.
    order: Vec<(f32, [ColliderId; 2], u32)>,
}

impl Batches {
    /// Puts each manifold in the first batch that comes after all the others of its bodies, which keeps their order.
    /// That is from the top down, and those with what is not a body come last, so that what holds up has the last word.
    /// Positions go the other way, in which what stands still corrects what a kinematic collider has crushed into it.
    pub fn pack(&mut self, scene: Scene) {
        let colliders = scene.colliders;
        self.members.clear();
        self.onward.clear();
        self.after.resize(colliders.motions.len(), 0);
        colliders.awake.iter().for_each(|id| self.after[id.index()] = 0);
        let mut order = std::mem::take(&mut self.order);
        for &id in &colliders.awake {
            let own = &colliders[id];
            let depth = |placed: &Placed| placed.pose.position.as_vec3().dot(own.acceleration());
            order.extend(own.manifolds().iter().zip(0..).map(|(manifold, nth)| {
                match manifold.side.collider().filter(|&other| colliders.motions.is_dynamic(other)) {
                    Some(other) => (depth(own).min(depth(&colliders[other])), [id, other], nth),
                    None => {
                        let is_moved = manifold
                            .side
                            .collider()
                            .is_some_and(|other| colliders[other].moves() || colliders[other].walker.is_some());
                        (if is_moved { f32::INFINITY } else { f32::MAX }, [id, id], nth)
                    }
                }
            }));
        }
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, ids, nth) in order.drain(..) {
            let batch = self.room_from(self.after[ids[0].index()].max(self.after[ids[1].index()]));
            self.members[batch].push((ids[0], nth as usize));
            (self.after[ids[0].index()], self.after[ids[1].index()]) = (batch + 1, batch + 1);
        }
        self.order = order;
        self.batches.resize_with(self.members.len(), Batch::default);
    }

    fn room_from(&mut self, first: usize) -> usize {
        let mut batch = first;
        while self.members.get(batch).is_some_and(|members| members.is_full()) {
            batch = self.onward[batch];
        }
        if batch == self.members.len() {
            self.members.push(Default::default());
            self.onward.push(batch + 1);
        }
        self.onward[first] = self.onward[first].max(batch);
        batch
    }

    /// Writes the packed manifolds into their lanes.
    pub fn fill(&mut self, workers: crate::Workers, scene: Scene) {
        workers.parts(self.batches.len(), 16, (&mut self.batches[..], &self.members[..]), |_, (batches, members)| {
            for (batch, members) in batches.iter_mut().zip(members) {
                (batch.pushed, batch.sticks) = ([0.0; LANES], 0);
                for (lane, &(id, nth)) in (0..LANES).map(|lane| members.get(lane).unwrap_or(&members[0])).enumerate() {
                    batch.set(lane, scene, (id, &scene.colliders[id].manifolds()[nth]));
                }
                kernel!(workers.simd, simd => batch.prepare(simd, &scene.colliders.motions));
            }
        });
    }

    /// Hands the impulses of substeps that come at this `rate` back to the manifolds, and empties the batches.
    pub fn unpack(&mut self, colliders: &mut Colliders, rate: f32) {
        for (batch, members) in self.batches.iter().zip(self.members.drain(..)) {
            for (lane, (id, nth)) in members.into_iter().enumerate() {
                let manifold = &mut colliders.body_mut(id).touches.manifolds[nth];
                for (k, point) in manifold.points.iter_mut().enumerate() {
                    (point.load, point.usual_load) = (batch.loads[k][lane] * rate, batch.usual_loads[k][lane] * rate);
                }
                (manifold.usual_friction, manifold.strikes) = (batch.usual_held.get(lane) * rate, batch.strikes[lane]);
                manifold.friction = (batch.held.get(lane) * rate, batch.twist[lane] * rate);
                manifold.crept = (batch.sticks >> lane & 1 != 0).then(|| batch.crept.get(lane));
                (manifold.pushed, manifold.slack) = (batch.pushed[lane], batch.slack[lane]);
            }
        }
    }

    pub fn in_use(&mut self) -> &mut [Batch] {
        &mut self.batches[..self.members.len()]
    }
}

impl Batch {
    fn set(&mut self, lane: usize, scene: Scene, (id, manifold): (ColliderId, &Manifold)) {
        let (own, side, clock) = (&scene.colliders[id], scene.frame(manifold.side), scene.clock);
        let (normal, points) = manifold.in_world(own, &side.pose);
        let mover = manifold.side.collider().zip(side.placed).filter(|(_, placed)| placed.moves());
        (self.rows[0][lane], self.rows[1][lane]) = (mover.map_or(0, |(id, _)| id.index() as u32), id.index() as u32);
        self.normal.set(lane, normal);
        self.apart.set(lane, mover.map_or(Vec3::ZERO, |(_, placed)| placed.arm(own.pivot())));
        self.belt.set(lane, side.placed.map_or(Vec3::ZERO, |placed| placed.belt(normal)) - own.belt(normal));

        let (mut weighted, mut load) = (Vec3::ZERO, 0.0);
        for (k, ((arm, gap), point)) in points.zip(&manifold.points).enumerate() {
            self.arms[k].set(lane, arm);
            (self.clearances[k][lane], self.loads[k][lane]) = (gap, point.load * clock.h);
            self.usual_loads[k][lane] = point.usual_load * clock.h;
            (weighted, load) = (weighted + arm * point.load, load + point.load);
        }
        for k in manifold.points.len()..POINTS {
            self.arms[k].set(lane, self.arms[0].get(lane));
            (self.clearances[k][lane], self.loads[k][lane], self.usual_loads[k][lane]) = (NO_POINT, 0.0, 0.0);
        }
        self.grip.set(lane, weighted / load.max(TINY));
        self.held.set(lane, manifold.friction.0.reject_from_normalized(normal) * clock.h);
        self.crept.set(lane, manifold.crept.unwrap_or_default());
        self.sticks |= u64::from(manifold.crept.is_some()) << lane;
        self.usual_held.set(lane, manifold.usual_friction * clock.h);
        self.slack[lane] = manifold.slack;
        (self.twist[lane], self.strikes[lane]) = (manifold.friction.1 * clock.h, manifold.strikes);

        let (ours, theirs) = (own.finish.surface, side.finish.surface);
        let body = side.placed.filter(|placed| placed.body.is_some()).unwrap_or(own);
        let (thickness, pull) = (own.geometry.thickness.min(body.geometry.thickness), own.pull().max(body.pull()));
        (self.friction[lane], self.restitution[lane]) =
            (ours.friction.sqrt() * theirs.friction.sqrt(), ours.restitution.max(theirs.restitution));
        let (mutual, upright) = (!std::ptr::eq(body, own), -normal.dot(own.acceleration()));
        let rests = |upper: &Placed, upright: f32| upright > UPRIGHT * pull && upper.is_free_along(normal);
        self.yields[0][lane] = f32::from(mutual && !rests(own, upright));
        self.yields[1][lane] = f32::from(!(mutual && rests(body, -upright)));
        (self.mutual[lane], self.fall[lane]) = (f32::from(mutual), pull * clock.h);
        (self.thickness[lane], self.threshold[lane]) =
            (thickness, 2.0 * pull * clock.h + (2.0 * LOWEST_BOUNCE * pull * thickness).sqrt());
    }
}
