//! A capsule that walks, climbs steps, jumps and rides platforms.

use crate::fault::{Fault, require, within};
use crate::limits::{MAX_EXTENT, MAX_MASS};
use crate::prelude::*;
use crate::{collider, particle, schedule, settings};
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use jostle_core::{Gait, Geometry};

/// The fastest that a character walks or jumps, in m/s.
const FASTEST: f32 = 1e6;

/// A kinematic capsule that moves and slides through the colliders and bounds, and pushes particles and bodies.
///
/// Its [`Collider`] must be a capsule or a sphere, and without one it gets a capsule 1.8 m tall and 0.6 m wide. Up is
/// that capsule's axis. It falls by [`Gravity`], [`GravityScale`] and [`Acceleration`]. Each step writes its
/// [`Position`], [`Velocity`] and [`Footing`].
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// fn steer(player: Single<(&mut Character, &Footing)>) {
///     let (mut character, footing) = player.into_inner();
///     character.walk = Vec3::X * 4.0;
///     if footing.is_grounded() {
///         character.jump = 5.0;
///     }
/// }
/// # let mut world = World::new();
/// world.spawn((Character::default(), Position(Vec3::Y)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick, on_remove = halt)]
#[require(Collider = Collider::capsule(0.3, 1.2), Velocity, Footing)]
pub struct Character {
    /// The level velocity that it keeps over the ground, and in the air, in m/s.
    pub walk: Vec3,
    /// The upward speed at which it leaves in the next step, in m/s, even from the air. That step sets it to zero.
    pub jump: f32,
    /// The steepest slope that it stands on and climbs, in radians. Default 45°.
    pub max_slope: f32,
    /// The highest step that it climbs, in metres. Default 0.3.
    pub step_height: f32,
    /// The furthest drop that it follows without leaving the ground, in metres. Default 0.3. Lower makes it hop down
    /// slopes and stairs; higher pulls it down ledges.
    pub snap_distance: f32,
    /// The heaviest body that it pushes, in kilograms. Default 200. Heavier ones stop it.
    pub strength: f32,
    /// With which it weighs on a body under it, in kilograms. Default 80.
    pub mass: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            walk: Vec3::ZERO,
            jump: 0.0,
            max_slope: 45f32.to_radians(),
            step_height: 0.3,
            snap_distance: 0.3,
            strength: 200.0,
            mass: 80.0,
        }
    }
}

/// What a [`Character`] stands on.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
pub struct Footing {
    /// The collider or bounds under it, or none in the air and on a slope that is too steep.
    #[entities]
    pub ground: Option<Entity>,
    /// The unit normal of that ground, or zero.
    pub normal: Vec3,
}

impl Footing {
    /// Whether it stands on anything.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }
}

impl Character {
    /// The solver's form of it, if its numbers are sound.
    pub(crate) fn check(&self, geometry: &Geometry, acceleration: Vec3, planar: bool) -> Result<Gait, Fault> {
        require(geometry.as_capsule().is_some(), &format_args!("Collider"), "a capsule or a sphere, scaled evenly")?;
        let lengths = [self.step_height, self.snap_distance].iter().all(|length| (0.0..=MAX_EXTENT).contains(length));
        let sound = within(self.walk, FASTEST) && (0.0..=FASTEST).contains(&self.jump) && lengths;
        require(
            sound && self.strength >= 0.0 && (0.0..=MAX_MASS).contains(&self.mass),
            self,
            "finite, and not negative",
        )?;
        require((0.0..=1.55).contains(&self.max_slope), self, "limited to a max_slope of 0 to 1.55 radians")?;
        Ok(Gait {
            walk: self.walk * settings::axes(planar),
            jump: self.jump,
            steepest: libm::cosf(self.max_slope),
            step_height: self.step_height,
            snap: self.snap_distance,
            strength: self.strength,
            mass: self.mass,
            acceleration,
        })
    }
}

/// A hook that stops what is no longer a character, which would otherwise glide on at its last velocity.
fn halt(mut world: bevy_ecs::world::DeferredWorld, context: bevy_ecs::lifecycle::HookContext) {
    if !world.entity(context.entity).contains::<RigidBody>() {
        world.get_mut::<Velocity>(context.entity).into_iter().for_each(|mut velocity| velocity.0 = Vec3::ZERO);
    }
}

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(
        world,
        forget_jumps.in_set(StepSystems::Gather).after(collider::gather).before(particle::gather),
    );
    schedule::add_to_step(world, note_footing.in_set(StepSystems::Scatter).after(particle::scatter));
}

fn forget_jumps(mut characters: Query<&mut Character>) {
    characters.iter_mut().filter(|character| character.jump > 0.0).for_each(|mut character| character.jump = 0.0);
}

pub(crate) fn note_footing(
    mut characters: Query<(&Serial, &mut Footing), With<Character>>,
    state: Res<SimulationState>,
) {
    for (&serial, mut footing) in &mut characters {
        let ground = state.colliders.id(serial).and_then(|id| state.solver.ground(id));
        let found =
            ground.map(|ground| Footing { ground: Some(state.party(ground.party).entity), normal: ground.normal });
        footing.set_if_neq(found.unwrap_or_default());
    }
}
