//! Makes the components and settings known to inspectors and scenes.

use crate::prelude::*;
use bevy_ecs::prelude::*;

pub(crate) fn register(world: &mut World) {
    let Some(registry) = world.get_resource::<AppTypeRegistry>() else { return };
    let mut registry = registry.write();
    macro_rules! register {
        ($($kind:ty),*) => { $(registry.register::<$kind>();)* };
    }
    register!(Particle, Position, Rotation, Velocity, Acceleration, Radius, Mass, Damping, GravityScale, Pinned);
    register!(Restitution, Friction, Layers, Lifetime, Serial, Bounds, Force, Emitter, EmittedBy);
    register!(AngularVelocity, RollingResistance, Collider, ColliderScale, SurfaceVelocity, Sensor, Drain);
    register!(RigidBody, CenterOfMass, Inertia, AngularDamping, LockedAxes, BodyForces, Character, Footing);
    register!(Spring, Tension, Membrane, Sway, SwayChain, SaveId, crate::snapshot::Birthmark);
    #[cfg(feature = "plugin")]
    register!(Jiggle, Reach, JointLimit);
    register!(ReportContacts, Touching, Gravity, Substeps, Threads, AllowSleep, Planar);
}
