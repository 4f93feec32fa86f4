//! Takes a body's rows of motion through the substeps, which look at nothing else of it.

use super::body::Course;
use crate::colliders::{ColliderId, Motions};
use crate::integrate::VANISHING_SPEED;
use glam::Vec3;

/// The most that a body which tumbles may turn in a substep, in radians.
const FASTEST_TUMBLE: f32 = 0.7;

/// A body's contacts are listed again when it has turned this many radians, since they only follow a small turn.
const WIDEST_TURN: f32 = 0.3;

/// How far a substep may take a body out of what its contacts cover, as a share of its thickness. It forfeits the
/// rest of that travel and keeps its velocity, so that a sudden blow cannot put it through a wall.
const OVERSHOOT: f32 = 0.25;

/// How a body has kept to its course.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Straying {
    None,
    /// It is early or late, or has turned far: its contacts with bodies and colliders may be others.
    Along,
    /// It is where particles do not expect it either.
    Away,
}

/// A copy of the little that every substep needs of an awake body, which keeps many bodies in the cache.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub id: ColliderId,
    /// The share of each velocity that damping leaves.
    pub kept: [f32; 2],
    /// What a substep adds to its velocity, and to its angular momentum.
    pub drive: [Vec3; 2],
    pub course: Course,
    /// Of its geometry.
    pub bulge: f32,
    pub thickness: f32,
    pub tumbles: bool,
}

impl Pace {
    /// The `Integrate` stage: forces, damping and particles change a body's velocities, and lasting contacts push as
    /// before.
    #[inline]
    pub fn integrate(&self, motions: &mut Motions) {
        let (row, (lightness, agility)) = (self.id.index(), motions.inertia_of(self.id));
        let load = motions.loads[row];
        let pushes = [self.drive[0] + load[0] * lightness, agility * (self.drive[1] + load[1])];
        for (nth, push) in pushes.into_iter().enumerate() {
            let (velocity, unaided) = (motions.velocities[nth][row].xyz(), motions.unaided[nth][row].xyz());
            let next = velocity * self.kept[nth] + push + VANISHING_SPEED - VANISHING_SPEED;
            motions.unaided[nth][row].set_xyz(next);
            motions.velocities[nth][row].set_xyz(next + (velocity - unaided));
        }
        motions.restrain(self.id);
    }

    /// The `Advance` stage.
    #[inline]
    pub fn travel(&self, motions: &mut Motions, h: f32) {
        let row = self.id.index();
        motions.restrain(self.id);
        let (spin, fastest) = (motions.velocities[1][row].xyz(), FASTEST_TUMBLE / h);
        if self.tumbles && spin.length_squared() > fastest * fastest {
            motions.unaided[1][row].add_xyz(spin.clamp_length_max(fastest) - spin);
            motions.velocities[1][row].set_xyz(spin.clamp_length_max(fastest));
        }
        motions.advance(self.id, h);
    }

    /// Holds a body near its course, of which `elapsed` seconds out of `span` are over.
    #[inline]
    pub fn keep_course(&self, motions: &mut Motions, [elapsed, span]: [f32; 2]) -> Straying {
        let (Course { start, velocities: expected, leash }, [shift, swing]) = (self.course, motions.travel_of(self.id));
        let (moved, turned) = (shift - start[0], swing - start[1]);
        let swerve = (turned - expected[1] * elapsed).length() * self.bulge;
        let widely = self.bulge > 0.0 && turned.length_squared() > WIDEST_TURN * WIDEST_TURN;
        if (moved - expected[0] * elapsed).length() + swerve <= leash {
            return if widely { Straying::Along } else { Straying::None };
        }
        let aside =
            moved - expected[0] * (moved.dot(expected[0]) / expected[0].length_squared().max(1e-30)).clamp(0.0, span);
        let allowed = aside.clamp_length_max(leash + OVERSHOOT * self.thickness);
        motions.travel[0][self.id.index()].add_xyz(allowed - aside);
        if aside.length() + swerve > 2.0 * leash { Straying::Away } else { Straying::Along }
    }
}
