//! How one body sets out, and where its rows of motion take it.

use super::body::{Body, Course};
use super::pace::Pace;
use crate::clock::Clock;
use crate::colliders::{ColliderId, Motions, Placed, Pose, turn_by};
use crate::field::Field;
use glam::{Mat3, Vec3};

/// How far a body may stray from its course before its contacts are listed again, as a share of its thickness, besides
/// what it falls in a step: at rest, and at most. Higher lists more contacts that never touch; lower lists more often.
const LEASH: [f32; 2] = [0.01, 0.05];

/// The most steps towards a tumbling body's angular velocity in the middle of a substep. Two or three are usual.
const MOST_TUMBLE_STEPS: usize = 24;

impl Placed {
    fn parts(&mut self) -> (&mut Body, &crate::Geometry) {
        (self.body.as_mut().expect("it is a body"), &self.geometry)
    }

    /// Gets an awake body ready for the rest of a step.
    pub(super) fn start_moving(&mut self, id: ColliderId, motions: &mut Motions, fields: &[Field], clock: Clock) {
        let (pivot, filter, turn, velocities) =
            (self.pivot().as_vec3(), self.finish.filter, self.pose.turn, [self.velocity, self.angular_velocity]);
        (self.start, self.next) = (self.pose, self.pose);
        let (body, geometry) = self.parts();
        let dynamics = body.dynamics;
        let felt = crate::integrate::drive_of_body(
            fields,
            (pivot, geometry.ball_radius(clock.step.planar), 1.0 / dynamics.mass),
            filter,
        );
        body.acceleration = dynamics.acceleration + felt.xyz() + body.force[0] / dynamics.mass;
        body.decay = dynamics.damping.map(|damping| match f64::from(damping + felt.w()) {
            0.0 => [1.0, clock.h],
            rate => {
                [libm::exp(-rate * f64::from(clock.h)) as f32, (-libm::expm1(-rate * f64::from(clock.h)) / rate) as f32]
            }
        });
        body.absorbed = [Vec3::ZERO; 2];
        motions.reset(id, velocities);
        motions.set_inertia(id, dynamics.freedom[0] / dynamics.mass, dynamics.agility(turn));
    }

    /// Expects a body to keep its velocities for the rest of a step of `dt` seconds.
    pub(super) fn set_course(&mut self, id: ColliderId, motions: &Motions, dt: f32) {
        let velocities = motions.velocities_of(id);
        [self.velocity, self.angular_velocity] = velocities;
        let (body, geometry) = self.parts();
        let ([least, most], pace) = (
            LEASH.map(|share| share * geometry.thickness),
            velocities[0].length() + velocities[1].length() * geometry.extent,
        );
        let leash = (least + 2.0 * pace * dt).min(most) + 0.6 * body.acceleration.length() * dt * dt;
        body.course = Course { start: motions.travel_of(id), velocities, leash };
    }

    /// What the substeps need to know about a body whose course is set.
    pub(super) fn pace(&self, id: ColliderId) -> Pace {
        let Body { acceleration, dynamics, force, decay, course, tumbles, .. } =
            *self.body.as_ref().expect("it is a body");
        Pace {
            id,
            kept: decay.map(|it| it[0]),
            drive: [acceleration * dynamics.freedom[0] * decay[0][1], force[1] * decay[1][1]],
            course,
            bulge: self.geometry.bulge,
            thickness: self.geometry.thickness,
            tumbles,
        }
    }

    /// The pose after a further shift and swing.
    pub(super) fn pose_after(&self, [shift, swing]: [Vec3; 2]) -> Pose {
        self.pose.after(self.centre, 1.0, shift, swing)
    }

    /// Makes `next` the pose that the rows have reached. A body that tumbles keeps its angular momentum through that.
    #[inline]
    pub(super) fn catch_up(&mut self, id: ColliderId, motions: &mut Motions, h: f32) {
        let (now, turn, row) = (motions.travel_of(id), self.pose.turn, id.index());
        let body = self.parts().0;
        let (before, dynamics, tumbles) = (std::mem::replace(&mut body.absorbed, now), body.dynamics, body.tumbles);
        let mut moved = [now[0] - before[0], now[1] - before[1]];
        let spin = motions.velocities[1][row].xyz();
        if tumbles && moved[1] != Vec3::ZERO {
            // Turning by the angular velocity of the middle of the substep keeps the energy.
            let inertia = turn * dynamics.inertia * turn.transpose();
            let ((lightness, agility), momentum, mut middle) = (motions.inertia_of(id), inertia * spin, spin);
            for _ in 0..MOST_TUMBLE_STEPS {
                let whole = Mat3::from_quat(turn_by(middle * h).as_quat());
                let seen = 0.5 * (momentum + whole.transpose() * momentum);
                if std::mem::replace(&mut middle, agility * seen).distance_squared(middle)
                    <= 1e-12 * middle.length_squared()
                {
                    break;
                }
            }
            moved[1] += (middle - spin) * h;
            self.next = self.pose_after(moved);
            let agility = dynamics.agility(self.next.turn);
            motions.set_inertia(id, lightness, agility);
            for rows in [&mut motions.velocities[1], &mut motions.unaided[1]] {
                let spin = rows[row].xyz();
                rows[row].set_xyz(agility * (inertia * spin));
            }
        } else {
            self.next = self.pose_after(moved);
        }
        [self.velocity, self.angular_velocity] = motions.velocities_of(id);
    }
}
