//! How physics moves an emitter: as the particle or collider that it is, or as one that it is a child of.

use crate::prelude::*;
use crate::settings;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use jostle_core::Dynamics;

/// The velocity of every point of something rigid.
#[derive(Clone, Copy)]
pub(crate) struct RigidVelocity {
    /// The point that it turns about, whose velocity `linear` is.
    pub pivot: Vec3,
    pub linear: Vec3,
    pub angular: Vec3,
}

impl RigidVelocity {
    pub fn at(&self, point: Vec3) -> Vec3 {
        self.linear + self.angular.cross(point - self.pivot)
    }
}

/// What an emitter has from its ancestors.
#[derive(Clone, Copy)]
pub(crate) struct Mount {
    /// The motion of the one that physics moves, if there is any.
    pub carried: Option<RigidVelocity>,
    /// −1 for each of its axes that a negative scale flips, and 1 for the others.
    pub mirror: Vec3,
}

impl Mount {
    pub const NONE: Self = Self { carried: None, mirror: Vec3::ONE };
}

/// Those that are not [`Mount::NONE`]. The plugin adds it, and fills it anew in each step.
#[derive(Resource, Default)]
pub(crate) struct Mounts(pub EntityHashMap<Mount>);

/// What says how an entity moves, besides its position.
#[derive(QueryData)]
pub(crate) struct Movement {
    rotation: Option<&'static Rotation>,
    velocity: Option<&'static Velocity>,
    spin: Option<&'static AngularVelocity>,
    collider: Option<(&'static Collider, &'static ColliderScale)>,
    centre: Option<&'static CenterOfMass>,
    is_particle: Has<Particle>,
    is_body: Has<RigidBody>,
    is_pinned: Has<Pinned>,
}

impl MovementItem<'_, '_> {
    /// Its [`Velocity`], if it has a sound one.
    pub fn velocity(&self) -> Option<Vec3> {
        self.velocity.map(|velocity| velocity.0).filter(|velocity| velocity.is_finite())
    }

    /// None unless it is a particle or a collider.
    pub fn rigid_velocity(&self, position: &Position, planar: bool) -> Option<RigidVelocity> {
        (self.is_particle || self.collider.is_some()).then(|| {
            let angular = self.spin.and_then(|spin| spin.check(planar).ok()).unwrap_or_default();
            let arm = if angular == Vec3::ZERO { None } else { self.arm_to_centre(planar) };
            let pivot = position.0 + arm.unwrap_or_default();
            RigidVelocity { pivot, linear: self.velocity().unwrap_or_default(), angular }
        })
    }

    /// From the position of a body that is free to its centre of mass.
    fn arm_to_centre(&self, planar: bool) -> Option<Vec3> {
        let (collider, scale) = self.collider.filter(|_| self.is_body && !self.is_pinned)?;
        let centre = match self.centre {
            Some(centre) => centre.0 * scale.signum(),
            None => Dynamics::even(&collider.geometry(scale, planar).ok()?, None)?.centre,
        };
        Some(self.rotation?.check().ok()? * (centre * settings::axes(planar))).filter(|arm| arm.is_finite())
    }
}
