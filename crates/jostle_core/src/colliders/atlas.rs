//! Colliders that stand still to be asked about, apart from any solver.

use super::SphereCast;
use super::pose::Pose;
use super::target::{CastHit, Near, Target};
use crate::limits::MAX_POSITION;
use crate::shape::{Aabb, Geometry, Tree};
use glam::{Quat, Vec3};

/// Placed geometries in a tree, for casting rays and spheres.
#[derive(Default)]
pub struct Atlas {
    members: Vec<(Geometry, Pose)>,
    tree: Tree,
}

impl FromIterator<(Geometry, Vec3, Quat)> for Atlas {
    fn from_iter<I: IntoIterator<Item = (Geometry, Vec3, Quat)>>(members: I) -> Self {
        let place = |(geometry, position, rotation): (_, Vec3, Quat)| (geometry, Pose::of(position, rotation));
        let (members, mut tree): (Vec<_>, _) = (members.into_iter().map(place).collect(), Tree::default());
        let bounds = members.iter().map(|(geometry, pose)| pose.box_of(geometry));
        tree.refill(&mut bounds.zip(0..).collect::<Vec<_>>());
        Self { members, tree }
    }
}

impl Atlas {
    /// Calls `hit` with the number of each member that `counts` and that a cast hits within `range`. What that returns
    /// is the range from then on. The cast takes note of what it starts on.
    pub fn cast(
        &self,
        cast: &mut SphereCast,
        range: f32,
        counts: impl Fn(usize) -> bool,
        mut hit: impl FnMut(usize, CastHit) -> f32,
    ) {
        let near = self.start(cast, &counts);
        let SphereCast { origin, radius, direction, .. } = *cast;
        let range = std::cell::Cell::new(range.min(8.0 * MAX_POSITION));
        let on_ray = |bounds: &Aabb| {
            let within = range.get().min(origin.distance(bounds.centre()) + bounds.size().length() + radius);
            u64::from(bounds.is_on_path(origin, direction * within, radius))
        };
        for (nth, _) in self.tree.find(on_ray).filter(|&(nth, _)| counts(nth as usize)) {
            let target = self.target(nth, origin);
            let on = near.iter().filter(|(member, _)| *member == nth).map(|(_, near)| near);
            if let Some(found) = target.hit_at_start(cast, on).or_else(|| target.hit(cast, range.get())) {
                range.set(hit(nth as usize, found).min(range.get()));
            }
        }
    }

    /// Tells a cast of the pieces around its origin, and returns those that the origin is on, with their members.
    fn start(&self, cast: &mut SphereCast, counts: impl Fn(usize) -> bool) -> Vec<(u32, Near)> {
        let in_reach = |bounds: &Aabb| u64::from(bounds.distance_squared(cast.origin).sqrt() <= cast.reach_of(bounds));
        let mut near = Vec::new();
        for (nth, _) in self.tree.find(in_reach).filter(|&(nth, _)| counts(nth as usize)) {
            self.target(nth, cast.origin).find_near(cast, |it| near.push((nth, it)));
        }
        // The nearest pieces hide most of the others, which then need no planes.
        near.sort_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance));
        for (nth, near) in &near {
            self.target(*nth, cast.origin).show(near, cast);
        }
        cast.close_seams();
        near.retain(|(_, near)| near.holds_origin);
        near
    }

    fn target(&self, nth: u32, origin: Vec3) -> Target<'_> {
        let (geometry, pose) = &self.members[nth as usize];
        Target::new(geometry, pose, origin)
    }
}
