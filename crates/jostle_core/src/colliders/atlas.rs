//! Colliders that stand still to be asked about, apart from any solver.

use super::pose::Pose;
use crate::limits::MAX_POSITION;
use crate::shape::{Geometry, Tree};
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
    /// Moves a sphere along a unit `direction`, and calls `hit` with the number, the distance and the normal of each
    /// member that it touches within `range`. What that returns is the range from then on.
    pub fn cast(
        &self,
        (origin, radius): (Vec3, f32),
        direction: Vec3,
        range: f32,
        mut hit: impl FnMut(usize, f32, Vec3) -> f32,
    ) {
        let range = std::cell::Cell::new(range.min(8.0 * MAX_POSITION));
        let on_ray = |bounds: &crate::shape::Aabb| {
            let within = range.get().min(origin.distance(bounds.centre()) + bounds.size().length() + radius);
            u64::from(bounds.is_on_path(origin, direction * within, radius))
        };
        for (nth, _) in self.tree.find(on_ray) {
            let (geometry, pose) = &self.members[nth as usize];
            let along = |distance: f32| pose.local(origin.as_dvec3() + direction.as_dvec3() * f64::from(distance));
            let (way, reach) = (pose.turn.transpose() * direction, 1.01 * (geometry.extent + radius));
            // Rounding grows with a cast's length, so it covers only the geometry, or goes in growing stretches.
            let (closest, endless) = (-along(0.0).dot(way), geometry.size().x > MAX_POSITION);
            let (mut from, mut to) = match endless {
                true => (0.0, along(0.0).length() + reach + 1e-9),
                false => ((closest - reach).max(0.0), closest + reach),
            };
            while from <= to.min(range.get()) {
                let length = to.min(range.get()) - from;
                if let Some((share, normal)) = geometry.cast(along(from), way * length, radius) {
                    range.set(hit(nth as usize, from + share * length, pose.turn * normal).min(range.get()));
                    break;
                }
                (from, to) = (to, if endless { 8.0 * to } else { f32::NEG_INFINITY });
            }
        }
    }
}
