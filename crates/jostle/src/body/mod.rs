//! Rigid bodies: their components, and the solver's form of those.

mod forces;

pub use forces::BodyForces;

use crate::fault::{Fault, require, within};
use crate::limits::{MAX_COEFFICIENT, MAX_EXTENT, MAX_MASS, MIN_MASS};
use crate::prelude::*;
use crate::{collider, particle, schedule, settings};
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::{Deref, DerefMut};
use glam::{BVec3, Mat3};
use jostle_core::{Dynamics, Geometry};

/// Makes a [`Collider`] dynamic: gravity, forces, particles and other colliders move it.
///
/// Its [`Velocity`] is that of its centre of mass. It weighs its volume of water unless it has a [`Mass`], and also
/// takes [`CenterOfMass`], [`Inertia`], [`Acceleration`], [`GravityScale`], [`Damping`], [`AngularDamping`],
/// [`LockedAxes`] and [`Pinned`]. Its shape must be convex, or a compound of convex ones; otherwise it is left out.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// world.spawn((RigidBody, Collider::cuboid(1.0, 1.0, 1.0), Mass(20.0), Position(Vec3::Y * 3.0)));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Position, Rotation, Velocity, AngularVelocity, BodyForces, Serial)]
pub struct RigidBody;

/// A body's centre of mass, in metres from its [`Position`] along its own axes. Without it, that of its shape.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct CenterOfMass(pub Vec3);

/// A body's moments of inertia about its own axes through its centre of mass, in kg·m². Default 1. Without it, they
/// follow from its shape and mass.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct Inertia(pub Vec3);

impl Default for Inertia {
    fn default() -> Self {
        Self(Vec3::ONE)
    }
}

/// Per second: a body's free spin falls as `exp(−damping·t)`. Default 0.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct AngularDamping(pub f32);

/// The axes of the world that a body cannot move along or turn about. By default there are none.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick)]
pub struct LockedAxes {
    /// Those that it cannot move along.
    pub translation: BVec3,
    /// Those that it cannot turn about.
    pub rotation: BVec3,
}

impl LockedAxes {
    /// It moves, and never turns.
    pub const ROTATION: Self = Self { translation: BVec3::FALSE, rotation: BVec3::TRUE };
    /// It turns about its centre of mass, which stays where it is.
    pub const TRANSLATION: Self = Self { translation: BVec3::TRUE, rotation: BVec3::FALSE };
    /// It only turns about Z, as a seesaw or a wheel on a fixed axle does.
    pub const HINGE_Z: Self = Self { translation: BVec3::TRUE, rotation: BVec3::new(true, true, false) };
}

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(
        world,
        forces::apply.in_set(StepSystems::Gather).after(collider::gather).before(particle::gather),
    );
}

/// What a body has besides a collider's components.
pub(crate) struct Traits<'a> {
    pub mass: Option<&'a Mass>,
    pub centre: Option<&'a CenterOfMass>,
    pub inertia: Option<&'a Inertia>,
    pub damping: (Damping, AngularDamping),
    pub locks: LockedAxes,
}

impl Traits<'_> {
    /// The solver's form of them, if their numbers are sound.
    pub fn check(&self, geometry: &Geometry, acceleration: Vec3, planar: bool) -> Result<Dynamics, Fault> {
        const SHAPE: &str = "its RigidBody needs a Collider with a volume, which is convex or a compound of convex ones: \
                             a mesh, a heightfield or a half-space can only be static or kinematic";
        let even = Dynamics::even(geometry, self.mass.map(|mass| mass.0)).ok_or_else(|| Fault::new(SHAPE.into()))?;
        require((MIN_MASS..=MAX_MASS).contains(&even.mass), &Mass(even.mass), "from 1e-30 to 1e30 kg")?;
        let (centre, axes) = (self.centre.copied().unwrap_or(CenterOfMass(even.centre)), settings::axes(planar));
        require(within(centre.0, 8.0 * MAX_EXTENT), &centre, "finite, and within its collider's limits")?;
        let inertia = self.inertia.map_or(even.inertia, |moments| Mat3::from_diagonal(moments.0));
        let moments = Inertia(Vec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z));
        let is_sound = |moment: f32| (MIN_MASS..=MAX_MASS).contains(&moment) && moment >= 1e-9 * moments.max_element();
        require(
            moments.to_array().into_iter().all(is_sound),
            &moments,
            "from 1e-30 to 1e30 kg·m², within nine powers of ten",
        )?;
        let (damping, angular) = self.damping;
        require((0.0..=f32::MAX).contains(&angular.0), &angular, "finite and not negative")?;
        let turns = if planar { Vec3::Z } else { Vec3::ONE };
        Ok(Dynamics {
            centre: centre.0 * axes,
            inertia,
            acceleration,
            damping: [damping.check()?, angular.min(MAX_COEFFICIENT)],
            freedom: [axes * Vec3::from(!self.locks.translation), turns * Vec3::from(!self.locks.rotation)],
            ..even
        })
    }
}
