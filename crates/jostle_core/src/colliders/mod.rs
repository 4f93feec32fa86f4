//! Colliders: solids and sheets that particles meet in the `Walls` stage.
//!
//! Every shape is a tree of convex pieces. A particle near some gets a [site](sites), which holds up to four planes
//! that stand for them until it has moved a little. One that is too fast for that is cast against the pieces.

mod atlas;
mod editing;
mod motions;
mod placed;
mod planes;
mod pose;
mod probe;
mod proxies;
mod rescue;
#[cfg(feature = "save")]
mod saved;
mod sensing;
mod sites;
mod sphere_cast;
mod stepping;
mod target;
mod walker;

pub use atlas::Atlas;
pub(crate) use motions::{Inertia, Motions};
pub use placed::{Collider, ColliderId, Finish};
pub(crate) use placed::{Partner, Path, Placed};
pub use pose::turned;
pub(crate) use pose::{Pose, turn_by};
pub(crate) use probe::Probe;
pub(crate) use proxies::{Proxies, Proxy};
pub(crate) use sensing::Sensing;
pub(crate) use sites::{Setting, Sites};
pub use sphere_cast::SphereCast;
pub use target::CastHit;
pub use walker::{Gait, Ground};
#[cfg(feature = "save")]
pub(crate) use {saved::SavedColliders, sites::SavedSites};

use crate::arrays::Badge;
use crate::buffer::Scratch;
use crate::contact::Barrier;
use crate::limits::MIN_RADIUS;
use crate::shape::{Aabb, Sought, Tree};
use crate::simd::Simd;
use glam::Vec3;
use placed::Hit;

/// Against colliders, a point is a sphere as large as it falls in this many substeps from rest. Lower lets it sink
/// through a sheet; higher leaves it hovering.
const POINT_SUBSTEPS: f32 = 2.0;

/// All colliders.
#[derive(Clone, Default)]
pub(crate) struct Colliders {
    pub slots: Vec<Option<Placed>>,
    vacancies: Vec<ColliderId>,
    pub motions: Motions,
    /// Those that have long been still, and the lively ones. Entries outlast their colliders.
    trees: [Tree; 2],
    /// In the order in which they became so.
    lively: Vec<ColliderId>,
    /// Still colliders that have been put in the lively tree again, summed since the other was made.
    waste: usize,
    /// How many push, sense, report and are bodies.
    census: [usize; 4],
    /// Where colliders were that have since gone or been placed.
    pub left: Vec<Aabb>,
    /// Whether any has been edited since the last step.
    edited: bool,
    /// Those that move in this step.
    pub movers: Vec<ColliderId>,
    /// The bodies that are being solved, in order, and those that have woken since that began.
    pub awake: Vec<ColliderId>,
    pub woken: Vec<ColliderId>,
    /// The bodies that sleep together, some of which may have gone, and the islands that are not in use.
    pub islands: Vec<Vec<ColliderId>>,
    pub spare_islands: Vec<u32>,
    /// The characters, in order.
    walkers: Vec<ColliderId>,
    /// The last [`Placed::version`] that was given out, and the like for the walls.
    version: u32,
    pub walls_version: u32,
    /// The rounding of the largest collider that there has been, in metres.
    grain: f32,
    /// How far treating a turning collider's way as straight can be wrong in this step, in metres.
    swerve: f32,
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

    pub fn any_body(&self) -> bool {
        self.body_count() > 0
    }

    pub fn body_count(&self) -> usize {
        self.census[3]
    }

    /// Those that have lately moved or changed, among them all that do so in this step.
    pub fn lively(&self) -> impl Iterator<Item = (ColliderId, &Placed)> {
        self.lively.iter().map(|&id| (id, &self[id]))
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

    /// The first of what is `sought` on a path through this substep. Only colliders that stop the particle and are
    /// `wanted` count.
    #[inline(never)]
    pub fn first<S: Simd>(
        &self,
        simd: S,
        (path, badge): (Path, Badge),
        sought: Sought,
        wanted: fn(&Placed) -> bool,
    ) -> Option<(ColliderId, Hit)> {
        let (start, mut first) = (path.start.as_vec3(), None::<(ColliderId, Hit)>);
        let padded = path.radius + f32::EPSILON * start.abs().max_element();
        self.find(
            |bounds| bounds.is_on_path(start, path.travel, padded).into(),
            |id, placed, _| {
                if placed.stops(badge)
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
    pub fn impact<S: Simd>(&self, simd: S, path: Path, badge: Badge, h: f32) -> Option<(Hit, Barrier)> {
        let (id, hit) = self.first(simd, (path, badge), Sought::Impact, |_| true)?;
        let (placed, left) = (&self[id], 1.0 - path.during[0]);
        let point = path.start + (path.travel * hit.share - hit.normal * path.radius).as_dvec3();
        let carried = (placed.next.position - placed.pose.position) * f64::from(1.0 - left * (1.0 - hit.share));
        let mut barrier = placed.barrier(id, point - carried, hit.normal);
        // A turning surface can close on a path that it is not yet approaching, and must still deflect it.
        if placed.angular_velocity != Vec3::ZERO && placed.body.is_none() && left > 0.0 {
            let lacking = (hit.closing + path.travel.dot(hit.normal)) / (left * h) - barrier.velocity.dot(hit.normal);
            barrier.velocity += hit.normal * lacking.max(0.0);
        }
        Some((hit, barrier))
    }

    /// How far a sphere that stands still through the rest of the substep is carried by any collider that runs into
    /// it, as far as still ones allow.
    #[inline(always)]
    pub fn shove<S: Simd>(&self, simd: S, still: Path, badge: Badge) -> Option<Vec3> {
        let (id, hit) = self.first(simd, (still, badge), Sought::Impact, Placed::moves)?;
        let travel = self[id].carry(still.start, still.during[0] + (1.0 - still.during[0]) * hit.share);
        let stop = self.first(simd, (Path { travel, ..still }, badge), Sought::Impact, |placed| !placed.moves());
        Some(travel * stop.map_or(1.0, |(_, hit)| hit.share))
    }
}
