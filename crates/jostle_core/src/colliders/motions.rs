//! How colliders move, as rows that kernels gather by id.

use super::ColliderId;
use crate::simd::*;
use glam::Vec3;

/// A row of each array for each collider. No collider has the first, which stays zero and stands for all that is
/// still.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Motions {
    /// The velocity of the point that it turns about.
    pub linear: Vec<Row>,
    pub angular: Vec<Row>,
    /// How far that point has moved in this step.
    pub shift: Vec<Row>,
    /// The sum of its small turns in this step, each an axis times an angle.
    pub swing: Vec<Row>,
}

impl Motions {
    pub fn len(&self) -> usize {
        self.linear.len()
    }

    /// Starts a collider's step at these velocities.
    pub fn reset(&mut self, id: ColliderId, [linear, angular]: [Vec3; 2]) {
        let rows = [&mut self.linear, &mut self.angular, &mut self.shift, &mut self.swing];
        for (rows, value) in rows.into_iter().zip([linear, angular, Vec3::ZERO, Vec3::ZERO]) {
            rows.resize(rows.len().max(id.index() + 1), Row::default());
            rows[id.index()] = Row::new(value, 0.0);
        }
    }

    /// Counts a substep of length `h` at a collider's velocities.
    pub fn advance(&mut self, id: ColliderId, h: f32) {
        self.shift[id.index()].add_xyz(self.linear[id.index()].xyz() * h);
        self.swing[id.index()].add_xyz(self.angular[id.index()].xyz() * h);
    }
}
