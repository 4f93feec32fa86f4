//! What a game does to a body.

use crate::fault::require;
use crate::limits::MAX_MASS;
use crate::prelude::*;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};
use jostle_core::Wrench;

/// Gathers the forces and impulses that the next step gives a [`RigidBody`], which wake it. That step empties it.
///
/// Directions and points are in world space.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// let mut world = World::new();
/// let puck = world.spawn((RigidBody, Collider::cylinder(0.5, 0.1), Mass(2.0), GravityScale(0.0))).id();
/// world.get_mut::<BodyForces>(puck).unwrap().apply_impulse_at(Vec3::X * 4.0, Vec3::Z * 0.25);
/// jostle::step(&mut world, 1.0 / 60.0);
/// assert_eq!(world.get::<Velocity>(puck).unwrap().x, 2.0);
/// assert!((world.get::<AngularVelocity>(puck).unwrap().y - 4.0).abs() < 1e-4);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Component, Default, Clone, Serialize, Deserialize))]
#[cfg_attr(any(feature = "reflect", feature = "serde"), derive(serde::Serialize, serde::Deserialize))]
pub struct BodyForces {
    force: Wrench,
    impulse: Wrench,
}

impl BodyForces {
    /// Adds a force in newtons through the centre of mass, for one step.
    pub fn apply_force(&mut self, force: Vec3) {
        self.force.central += force;
    }

    /// Adds a force in newtons at a point, for one step.
    pub fn apply_force_at(&mut self, force: Vec3, point: Vec3) {
        self.force.add_at(force, point.as_dvec3());
    }

    /// Adds a torque in N·m, for one step.
    pub fn apply_torque(&mut self, torque: Vec3) {
        self.force.moment += torque.as_dvec3();
    }

    /// Adds an impulse in N·s through the centre of mass.
    pub fn apply_impulse(&mut self, impulse: Vec3) {
        self.impulse.central += impulse;
    }

    /// Adds an impulse in N·s at a point.
    pub fn apply_impulse_at(&mut self, impulse: Vec3, point: Vec3) {
        self.impulse.add_at(impulse, point.as_dvec3());
    }

    /// Adds an angular impulse in N·m·s.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) {
        self.impulse.moment += impulse.as_dvec3();
    }
}

pub(super) fn apply(
    mut pushed: Query<(Entity, &Serial, &mut BodyForces)>,
    shapeless: Query<Entity, (With<RigidBody>, Without<Collider>)>,
    mut state: ResMut<SimulationState>,
) {
    for (entity, &serial, mut forces) in pushed.iter_mut().filter(|(.., forces)| **forces != BodyForces::default()) {
        let BodyForces { force, impulse } = std::mem::take(&mut *forces);
        let parts = [force, impulse].into_iter().flat_map(|it| [it.central.as_dvec3(), it.offset, it.moment]);
        if !parts.flat_map(|part| part.to_array()).all(|number| number.abs() <= MAX_MASS.into()) {
            tracing::warn!("Jostle has dropped the BodyForces of {entity}: they must be finite, and at most 1e30");
        } else if let Some(id) = state.colliders.id(serial) {
            state.solver.push_body(id, force, impulse);
        }
    }
    state.faults.retain("body", |entity| shapeless.contains(entity));
    for entity in &shapeless {
        state.faults.screen(entity, "body", require(false, &RigidBody, "beside a Collider"));
    }
}
