//! Where an emitter was, and how it moved, at each moment of the step that has just passed.

use super::mount::{Mount, MovementItem, RigidVelocity};
use crate::{Emitter, Position, StepTime, settings};
use bevy_ecs::prelude::*;
use glam::{Mat3, Quat, Vec3};

/// The emitter and the world in that step. The emitter turns steadily about a pivot, which moves in a straight line.
pub(super) struct Source {
    /// At the end.
    position: Vec3,
    turn: Mat3,
    /// From the pivot to the emitter, at the end.
    arm: Vec3,
    spin: Vec3,
    /// The way that the pivot came, and its velocity.
    way: Vec3,
    velocity: Vec3,
    pub axes: Vec3,
    dt: f32,
}

/// The emitter at one moment.
pub(super) struct Moment {
    pub position: Vec3,
    pub turn: Mat3,
    pub velocity: Vec3,
}

/// The rotation that undoes `seconds` of a spin.
fn turn_back(spin: Vec3, seconds: f32) -> Mat3 {
    Mat3::from_quat(jostle_core::turned(Quat::IDENTITY, spin * -seconds))
}

impl Source {
    /// Takes an emitter's travel through the step. One that only has a `Velocity` is moved by that here.
    pub fn follow(
        emitter: &mut Emitter,
        position: &mut Mut<Position>,
        turn: Mat3,
        movement: &MovementItem,
        mount: &Mount,
        time: &StepTime,
    ) -> Self {
        let (effect, travel, dt) = (&emitter.effect, &mut emitter.progress.travel, time.dt());
        let motion = mount.carried.or_else(|| movement.rigid_velocity(position, time.planar));
        let steady = movement.velocity().unwrap_or_default();
        if motion.is_none() && steady != Vec3::ZERO && travel.is_still_at(position.0) {
            position.0 += steady * dt;
        }
        let motion = motion.unwrap_or(RigidVelocity { pivot: position.0, linear: steady, angular: Vec3::ZERO });
        let expected = if mount.carried.is_some() { steady } else { motion.at(position.0) };
        let leg = travel.follow(position.0, expected * dt, effect.radius.1, dt);

        // Moves that the game makes add no speed to an emitter that states its own.
        let velocity = motion.linear + if movement.velocity().is_some() { Vec3::ZERO } else { leg.own_way / dt };
        let (arm, spin) = (position.0 - motion.pivot, motion.angular);
        let way = match leg.way {
            Some(way) => way - (arm - turn_back(spin, dt) * arm),
            // With no way behind it, particles start as if they had kept up with the emitter, and so not ahead of it.
            None => velocity * (effect.inherit_velocity * dt),
        };
        let (turn, axes) = (turn * Mat3::from_diagonal(mount.mirror), settings::axes(time.planar));
        Self { position: leg.end, turn, arm, spin, way, velocity, axes, dt }
    }

    /// As it was `age` seconds before the end.
    pub fn at(&self, age: f32) -> Moment {
        let position = self.position - self.way * (age / self.dt);
        if self.spin == Vec3::ZERO {
            return Moment { position, turn: self.turn, velocity: self.velocity };
        }
        let back = turn_back(self.spin, age);
        let arm = back * self.arm;
        Moment {
            position: position + (arm - self.arm),
            turn: back * self.turn,
            velocity: self.velocity + self.spin.cross(arm),
        }
    }
}
