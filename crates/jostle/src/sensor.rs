//! Colliders and particles that report what crosses them.

use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;

/// The collider or particle pushes nothing, and reports what it overlaps, however briefly.
///
/// It gets [`ContactStarted`](crate::ContactStarted) when something enters, and [`ContactEnded`](crate::ContactEnded)
/// in the step in which that leaves. What passes right through in one step gets both, in that order, and is in
/// [`Touching`](crate::Touching) after that step. A sensor collider sees particles, bodies and characters. A sensor
/// particle sees particles and colliders, and passes through both; only bounds stop it.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// let mut world = World::new();
/// let goal = world.spawn((Collider::cuboid(2.0, 1.0, 0.1), Sensor, Touching::default())).id();
/// let ball = world.spawn((Particle, Position(Vec3::Z), Velocity(Vec3::NEG_Z * 200.0))).id();
/// jostle::step(&mut world, 1.0 / 60.0);
/// assert_eq!(**world.get::<Touching>(goal).unwrap(), [ball]);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sensor;

/// A [`Sensor`] that despawns each particle and body that enters it, after the step's observers have seen that.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Sensor)]
pub struct Drain;

/// Despawns the particles and bodies that such sensors touch.
pub(crate) fn despawn_entrants(
    drains: Query<&crate::Serial, (With<Drain>, With<Sensor>)>,
    bodies: Query<(), With<crate::RigidBody>>,
    state: Res<crate::SimulationState>,
    mut commands: Commands,
) {
    let mut doomed: Vec<_> = drains.iter().flat_map(|&drain| state.touches_of(drain)).collect();
    doomed.sort_unstable();
    for member in
        doomed.into_iter().filter(|member| state.key(member.entity).is_some() || bodies.contains(member.entity))
    {
        commands.entity(member.entity).try_despawn();
    }
}
