//! Takes particles out of the solids that they were spawned in, placed in or crushed into.
//!
//! The nearest face may lead into another solid, or into whatever did the crushing. So several directions are tried,
//! and the particle is placed at the nearest free spot, with the velocity that it had.

use super::planes::Plane;
use super::sites::BURIED;
use super::{Colliders, Path, Probe};
use crate::arrays::Badge;
use crate::shape::{Sought, Tree};
use crate::simd::*;
use crate::store::Set;
use crate::walls::Wall;
use crate::{Solver, Workers};
use glam::{DVec3, Vec3};

/// Overlap, in radii, at which a spot still counts as free.
const SNUG: f32 = 0.01;

/// Strides along one direction. Each is half as long again as the way so far, so these cover any size.
const MOST_STRIDES: usize = 48;

/// How much longer a way out counts if it goes straight down. Without it, what is under the ground falls out of it.
const DOWNWARD_COST: f32 = 20.0;

/// The search for one particle.
struct Search<'a, S> {
    simd: S,
    colliders: &'a Colliders,
    walls: &'a [Wall],
    start: DVec3,
    radius: f32,
    badge: Badge,
    probe: &'a mut Probe,
}

impl Solver {
    /// Rescues the suspects, and the particles around the colliders that have changed.
    pub(crate) fn rescue(&mut self, workers: Workers) {
        let changed = self.colliders.lively().filter(|(_, placed)| placed.changed && !placed.finish.sensor);
        let mut changed: Vec<_> = changed.map(|(id, placed)| (placed.bounds, id.0)).collect();
        let mut suspects = std::mem::take(&mut self.suspects);
        if !changed.is_empty() {
            let mut tree = Tree::default();
            tree.refill(&mut changed);
            for particles in Set::ALL.map(|set| &self.store[set]) {
                let is_near = |index: usize| {
                    let (centre, radius) = (particles.position(index), particles.offset[index].w());
                    tree.find(|bounds| (bounds.distance_squared(centre) <= radius * radius).into()).next().is_some()
                };
                suspects.extend(particles.residents().filter(|&(index, _)| is_near(index)).map(|(_, badge)| badge.key));
            }
        }
        suspects.sort_unstable();
        suspects.dedup();

        let mut probe = Probe::default();
        for key in suspects.drain(..) {
            let Some((set, index)) = self.store.find(key) else { continue };
            let particles = &self.store[set];
            if particles.motion[index].w() == 0.0 || particles.badges[index].is_sensor() {
                continue;
            }
            let (start, pull) = (particles.exact_position(index), particles.drive[index].xyz());
            let radius = self.colliders.reach_of(particles.offset[index].w(), pull.length(), self.clock.h);
            let (colliders, walls, badge) = (&self.colliders, &self.walls[..], particles.badges[index]);
            let way_out = kernel!(workers.simd, simd => {
                Search { simd, colliders, walls, start, radius, badge, probe: &mut probe }.way_out(pull, self.clock.step.planar)
            });
            if let Some(way_out) = way_out {
                self.place(set, index, start + way_out.as_dvec3());
            }
        }
        self.suspects = suspects;
    }
}

impl<S: Simd> Search<'_, S> {
    /// The move to the nearest free spot, if the particle is buried and there is one.
    #[inline(never)]
    fn way_out(&mut self, pull: Vec3, planar: bool) -> Option<Vec3> {
        let (depth, deepest) = self.depth(Vec3::ZERO);
        let plane = deepest.filter(|_| depth > BURIED * self.radius)?;
        let (turn, down) = (self.colliders[plane.collider].pose.turn, pull.normalize_or_zero());
        let axes =
            [plane.normal, down, turn.y_axis, turn.x_axis, turn.z_axis].into_iter().flat_map(|axis| [axis, -axis]);
        let mut best = (f32::INFINITY, None);
        for direction in axes.filter(|axis| *axis != Vec3::ZERO && !(planar && axis.z.abs() > 0.5)) {
            let cost =
                1.0 + DOWNWARD_COST * (direction.dot(down) - 0.5).max(0.0) * f32::from(depth > 2.0 * self.radius);
            if let Some(distance) = self.march(direction, depth, best.0 / cost) {
                best = (0.99 * distance * cost, Some(direction * distance));
            }
        }
        best.1
    }

    /// How far along a direction the first free spot lies, if that is within `limit` and no sheet or wall is between.
    fn march(&mut self, direction: Vec3, depth: f32, limit: f32) -> Option<f32> {
        let (mut blocked, mut free) = (0.0, depth);
        for stride in 0.. {
            if blocked >= limit || stride == MOST_STRIDES {
                return None;
            }
            let depth = self.depth(direction * free).0;
            if depth <= SNUG * self.radius {
                break;
            }
            (blocked, free) = (free, free + depth.max(0.25 * self.radius).max(0.5 * free * f32::from(stride > 4)));
        }
        for _ in 0..if blocked > 0.0 { 12 } else { 0 } {
            let middle = blocked.midpoint(free);
            *if self.depth(direction * middle).0 <= SNUG * self.radius { &mut free } else { &mut blocked } = middle;
        }
        let path = Path { start: self.start, travel: direction * free, radius: 0.1 * self.radius, during: [0.0; 2] };
        let end = (self.start + path.travel.as_dvec3()).as_vec3();
        let walled = |wall: &Wall| {
            wall.filter.meets(self.badge.filter)
                && (end - wall.point).dot(wall.normal) < 0.5 * self.radius.min(wall.room)
        };
        let is_clear = free < limit
            && !self.walls.iter().any(walled)
            && self.colliders.first(self.simd, (path, self.badge), Sought::Sheet, |_| true).is_none();
        is_clear.then_some(free)
    }

    /// How deep the particle is after a move, at least, and in what.
    fn depth(&mut self, moved: Vec3) -> (f32, Option<Plane>) {
        let centre = self.start + moved.as_dvec3();
        self.probe.look_around(self.colliders, centre, self.radius, self.badge);
        let deepest = self.probe.deepest(self.simd, self.colliders, centre, self.radius);
        (deepest.map_or(0.0, |plane| self.radius - plane.distance), deepest)
    }
}
