//! Colliders: solids and sheets that particles meet in the `Walls` stage.
//!
//! Every shape is a tree of convex pieces. A particle near some gets a [site](sites), which holds up to four planes
//! that stand for them until it has moved a little. One that is too fast for that is cast against the pieces.

mod atlas;
mod motions;
mod placed;
mod planes;
mod pose;
mod rescue;
mod sensing;
mod sites;

pub use atlas::Atlas;
pub use placed::{Collider, ColliderId, Finish};
pub(crate) use placed::{Path, Placed};
pub use pose::turned;
pub(crate) use sensing::Sensing;
pub(crate) use sites::{Setting, Sites};

use crate::Filter;
use crate::buffer::Scratch;
use crate::clock::Clock;
use crate::contact::Barrier;
use crate::limits::MIN_RADIUS;
use crate::shape::{Aabb, Sought, Tree};
use crate::simd::Simd;
use glam::{Quat, Vec3};
use motions::Motions;
use placed::Hit;
use pose::Pose;

/// Against colliders, a point is a sphere as large as it falls in this many substeps from rest. Lower lets it sink
/// through a sheet; higher leaves it hovering.
const POINT_SUBSTEPS: f32 = 2.0;

/// And as large as this share of the way that a turning collider's rim goes in a substep, which covers what treating
/// that way as straight gets wrong.
const SWERVE: f32 = 0.02;

/// All colliders.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Colliders {
    slots: Vec<Option<Placed>>,
    vacancies: Vec<ColliderId>,
    motions: Motions,
    /// Those that have long been still, and the lively ones. Entries outlast their colliders.
    trees: [Tree; 2],
    /// In the order in which they became so.
    lively: Vec<ColliderId>,
    /// Still colliders that have been put in the lively tree again, summed since the other was made.
    waste: usize,
    /// How many push, sense and report.
    census: [usize; 3],
    /// Where colliders were that have since gone or been placed.
    left: Vec<Aabb>,
    /// Whether any has been edited since the last step.
    edited: bool,
    /// Those that move in this step.
    movers: Vec<ColliderId>,
    /// The rounding of the largest collider that there has been, in metres.
    grain: f32,
    /// See [`SWERVE`]: the most of it in this step, in metres.
    swerve: f32,
    #[cfg_attr(feature = "serde", serde(skip))]
    items: Scratch<Vec<(Aabb, u32)>>,
}

impl std::ops::Index<ColliderId> for Colliders {
    type Output = Placed;
    #[inline]
    fn index(&self, id: ColliderId) -> &Placed {
        self.get(id).expect("a collider that has not been removed")
    }
}

impl std::ops::IndexMut<ColliderId> for Colliders {
    #[inline]
    fn index_mut(&mut self, id: ColliderId) -> &mut Placed {
        self.slots[id.index()].as_mut().expect("a collider that has not been removed")
    }
}

impl Colliders {
    #[inline]
    pub fn get(&self, id: ColliderId) -> Option<&Placed> {
        self.slots.get(id.index())?.as_ref()
    }

    pub fn any_solid(&self) -> bool {
        self.census[0] > 0
    }

    pub fn any_sensor(&self) -> bool {
        self.census[1] > 0
    }

    pub fn any_reports(&self) -> bool {
        self.census[2] > 0
    }

    pub fn movers(&self) -> &[ColliderId] {
        &self.movers
    }

    /// Those that have lately moved or changed, among them all that do so in this step.
    pub fn lively(&self) -> impl Iterator<Item = (ColliderId, &Placed)> {
        self.lively.iter().map(|&id| (id, &self[id]))
    }

    fn count(&mut self, finish: Finish, change: isize) {
        for (count, is) in self.census.iter_mut().zip([!finish.sensor, finish.sensor, finish.reports]) {
            *count = count.wrapping_add_signed(change * isize::from(is));
        }
    }

    pub fn insert(&mut self, collider: &Collider) -> ColliderId {
        let id = self.vacancies.pop().unwrap_or(ColliderId(self.slots.len().max(1) as u32));
        self.slots.resize(self.slots.len().max(id.index() + 1), None);
        let pose = Pose::new(collider.position.as_dvec3(), collider.rotation.as_dquat());
        self.slots[id.index()] = Some(Placed {
            geometry: collider.geometry.clone(),
            fingerprint: !collider.geometry.fingerprint,
            finish: collider.finish,
            start: pose,
            pose,
            next: pose,
            shown: (collider.position, collider.rotation),
            own: [Vec3::ZERO; 2],
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            glide: None,
            bounds: Aabb::EMPTY,
            lively: false,
            changed: false,
            was_changed: false,
        });
        self.count(collider.finish, 1);
        self.update(id, collider);
        id
    }

    /// Overwrites a collider. Values that it already has change nothing.
    pub fn update(&mut self, id: ColliderId, collider: &Collider) {
        let (placed, shown) = (&mut self[id], (collider.position, collider.rotation));
        let goal = Pose::new(collider.position.as_dvec3(), collider.rotation.as_dquat());
        let (before, finish) = ([placed.velocity, placed.angular_velocity], placed.finish);
        let mut changed = (placed.fingerprint, finish) != (collider.geometry.fingerprint, collider.finish);
        let (own, glide) = (collider.velocities, collider.glide);
        let gliding = glide.map_or([Vec3::ZERO; 2], |time| placed.pose.velocities_to(&goal, time));
        let velocities = [own[0] + gliding[0], own[1] + gliding[1]];
        if glide.is_none() && placed.shown != shown {
            (placed.pose, changed) = (goal, true);
        }
        (placed.geometry, placed.fingerprint) = (collider.geometry.clone(), collider.geometry.fingerprint);
        (placed.finish, placed.shown, placed.glide, placed.own) = (collider.finish, shown, glide, own);
        [placed.velocity, placed.angular_velocity] = velocities;
        if changed || before != velocities {
            self.leave(id, finish);
            self.count(collider.finish, 1);
            self.grain = self.grain.max(8.0 * f32::EPSILON * collider.geometry.extent);
            self[id].changed |= changed;
            if !std::mem::replace(&mut self[id].lively, true) {
                self.lively.push(id);
            }
        }
    }

    fn leave(&mut self, id: ColliderId, finish: Finish) {
        let bounds = self[id].bounds;
        self.left.extend((!finish.sensor && bounds != Aabb::EMPTY).then_some(bounds));
        self.count(finish, -1);
        self.edited = true;
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.leave(id, self[id].finish);
        self.slots[id.index()] = None;
        self.vacancies.push(id);
    }

    /// Gets ready for a step, and calls `disturb` with each box in which a solid has come, gone, changed or moves.
    pub fn begin_step(&mut self, clock: Clock, mut disturb: impl FnMut(Aabb)) {
        if !std::mem::take(&mut self.edited) && self.movers.is_empty() {
            return;
        }
        self.left.drain(..).for_each(&mut disturb);
        self.lively.sort_unstable();
        self.lively.dedup();
        self.lively.retain(|id| self.slots[id.index()].as_ref().is_some_and(|placed| placed.lively));
        self.movers.clear();
        self.swerve = 0.0;
        for &id in &self.lively {
            let placed = self.slots[id.index()].as_mut().expect("it was just seen");
            (placed.start, placed.bounds) = (placed.pose, placed.swept(clock.step.dt));
            placed.next = placed.pose.after(clock.h, placed.velocity, placed.angular_velocity);
            self.movers.extend(placed.moves().then_some(id));
            self.motions.reset(id, [placed.velocity, placed.angular_velocity]);
            let swerve = (SWERVE * placed.angular_velocity.length() * clock.h).min(SWERVE);
            self.swerve = self.swerve.max(swerve * placed.geometry.extent);
            if !placed.moves() && !placed.changed {
                self.waste += 1;
            } else if !placed.finish.sensor {
                disturb(placed.bounds);
            }
        }

        let all = self.waste > self.trees[0].len() + 64;
        if all {
            self.waste = 0;
            self.slots.iter_mut().flatten().for_each(|placed| {
                placed.lively &= placed.moves() || placed.changed;
                placed.was_changed = false;
            });
            self.lively.retain(|id| self.slots[id.index()].as_ref().is_some_and(|placed| placed.lively));
            let still = self
                .slots
                .iter()
                .zip(0..)
                .filter_map(|(slot, id)| Some((slot.as_ref().filter(|it| !it.lively)?.bounds, id)));
            self.items.clear();
            self.items.extend(still);
            self.trees[0].refill(&mut self.items);
        }
        self.items.clear();
        self.items.extend(self.lively.iter().filter_map(|id| Some((self.slots[id.index()].as_ref()?.bounds, id.0))));
        self.trees[1].refill(&mut self.items);
    }

    /// Moves the colliders on by a substep of length `h`.
    pub fn advance(&mut self, h: f32) {
        for &id in &self.movers {
            self.motions.advance(id, h);
            let placed = self.slots[id.index()].as_mut().expect("nothing is removed within a step");
            (placed.pose, placed.next) = (placed.next, placed.next.after(h, placed.velocity, placed.angular_velocity));
        }
    }

    pub fn end_step(&mut self, dt: f32) {
        for id in &self.lively {
            let placed = self.slots[id.index()].as_mut().expect("nothing is removed within a step");
            placed.was_changed = std::mem::take(&mut placed.changed);
            let mut goal = placed.pose;
            if let Some(time) = placed.glide {
                goal = Pose::new(placed.shown.0.as_dvec3(), placed.shown.1.as_dquat()).after(
                    dt,
                    placed.own[0],
                    placed.own[1],
                );
                placed.pose = if time <= dt { goal } else { placed.pose };
            }
            if placed.own[0] != Vec3::ZERO {
                placed.shown.0 = goal.position.as_vec3();
            }
            if placed.own[1] != Vec3::ZERO {
                placed.shown.1 = goal.rotation.as_quat();
            }
        }
    }

    /// The position and rotation of each collider that its own velocities have moved.
    pub fn moved(&self) -> impl Iterator<Item = (ColliderId, (Vec3, Quat))> {
        self.movers.iter().filter(|&&id| self[id].own != [Vec3::ZERO; 2]).map(|&id| (id, self[id].shown))
    }

    /// Calls `visit` with each collider whose box passes `test`, and the answer.
    #[inline(always)]
    pub fn find(&self, mut test: impl FnMut(&Aabb) -> u64, mut visit: impl FnMut(ColliderId, &Placed, u64)) {
        for (tree, lively) in self.trees.iter().zip([false, true]) {
            for (id, answer) in tree.find(
                #[inline(always)]
                |bounds| test(bounds),
            ) {
                if let Some(placed) = self.get(ColliderId(id)).filter(|placed| placed.lively == lively) {
                    visit(ColliderId(id), placed, answer);
                }
            }
        }
    }

    /// The radius that a particle has against colliders. `pull` is the size of its acceleration.
    #[inline]
    pub fn reach_of(&self, radius: f32, pull: f32, h: f32) -> f32 {
        let time = POINT_SUBSTEPS * h;
        if radius > 0.0 { radius } else { (pull * time * time).max(self.grain).max(self.swerve).max(MIN_RADIUS) }
    }

    /// The first of what is `sought` on a path through this substep. Only colliders that stop `filter` and are
    /// `wanted` count.
    #[inline(never)]
    pub fn first<S: Simd>(
        &self,
        simd: S,
        (path, filter): (Path, Filter),
        sought: Sought,
        wanted: fn(&Placed) -> bool,
    ) -> Option<(ColliderId, Hit)> {
        let (start, mut first) = (path.start.as_vec3(), None::<(ColliderId, Hit)>);
        let padded = path.radius + f32::EPSILON * start.abs().max_element();
        self.find(
            |bounds| bounds.is_on_path(start, path.travel, padded).into(),
            |id, placed, _| {
                if placed.stops(filter)
                    && wanted(placed)
                    && let Some(hit) = placed.first(simd, [&placed.pose, &placed.next], path, sought)
                    && first.is_none_or(|(other, soonest)| (hit.share, id) < (soonest.share, other))
                {
                    first = Some((id, hit));
                }
            },
        );
        first
    }

    /// The first impact on a path through the rest of a substep of length `h`, and the surface that is struck.
    #[inline(always)]
    pub fn impact<S: Simd>(&self, simd: S, path: Path, filter: Filter, h: f32) -> Option<(Hit, Barrier)> {
        let (id, hit) = self.first(simd, (path, filter), Sought::Impact, |_| true)?;
        let (placed, left) = (&self[id], 1.0 - path.during[0]);
        let point = path.start + (path.travel * hit.share - hit.normal * path.radius).as_dvec3();
        let carried = (placed.next.position - placed.pose.position) * f64::from(1.0 - left * (1.0 - hit.share));
        let mut barrier = placed.barrier(id, point - carried, hit.normal);
        // A turning surface can close on a path that it is not yet approaching, and must still deflect it.
        if placed.angular_velocity != Vec3::ZERO && left > 0.0 {
            let lacking = (hit.closing + path.travel.dot(hit.normal)) / (left * h) - barrier.velocity.dot(hit.normal);
            barrier.velocity += hit.normal * lacking.max(0.0);
        }
        Some((hit, barrier))
    }

    /// How far a sphere that stands still through the rest of the substep is carried by any collider that runs into
    /// it, as far as still ones allow.
    #[inline(always)]
    pub fn shove<S: Simd>(&self, simd: S, still: Path, filter: Filter) -> Option<Vec3> {
        let (id, hit) = self.first(simd, (still, filter), Sought::Impact, Placed::moves)?;
        let travel = self[id].carry(still.start, still.during[0] + (1.0 - still.during[0]) * hit.share);
        let stop = self.first(simd, (Path { travel, ..still }, filter), Sought::Impact, |placed| !placed.moves());
        Some(travel * stop.map_or(1.0, |(_, hit)| hit.share))
    }
}
