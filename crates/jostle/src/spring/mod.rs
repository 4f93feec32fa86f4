//! Springs, rods, ropes and membranes, and the soft bodies that are built from them.

mod gather;
mod membrane;
mod soft_body;

pub(crate) use gather::Register;
pub use membrane::Membrane;
pub use soft_body::{SoftBody, SoftBodyError, SoftParts};

use crate::fault::{Fault, require, within};
use crate::limits::{MAX_EXTENT, MAX_POSITION, MAX_TENSION};
use crate::prelude::*;
use crate::{character, messages, particle, schedule, settings};
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use derive_more::Deref;
use gather::{Ends, Tie, Trouble};
use jostle_core::{End, Link, Solver, TieId};

/// A spring, a rod or a rope between two things. It is an entity of its own, which is despawned when either end is.
///
/// Each end is a particle or a collider, a point on a collider, or a point in the world: see [`SpringEnd`]. The two do
/// not collide with each other. It is stable at any stiffness, and while an end is disabled or left out it waits.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// let bob = world.spawn((Particle, Mass(2.0))).id();
/// let sign = world.spawn((RigidBody, Collider::cuboid(1.0, 0.5, 0.1), Position(Vec3::NEG_Y))).id();
/// world.spawn(Spring::new(Vec3::Y, bob, 1.0, 2000.0).with_damping(20.0));
/// world.spawn(Spring::rope(bob, (sign, Vec3::Y * 0.25), 0.75).breaking_at(5000.0));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick, map_entities)]
#[require(Serial)]
pub struct Spring {
    /// What it joins.
    pub ends: [SpringEnd; 2],
    /// At rest, in metres.
    pub length: f32,
    /// In N/m. Infinite for a rod or a rope.
    pub stiffness: f32,
    /// In N·s/m.
    pub damping: f32,
    /// The pull or push at which it breaks, in newtons. Default infinite.
    pub strength: f32,
    /// Whether it goes slack when it is short, and so only pulls.
    pub slack: bool,
    /// Whether the things at its ends collide with each other all the same.
    pub collide: bool,
}

/// One end of a [`Spring`]. An `Entity`, an `(Entity, Vec3)` and a `Vec3` each turn into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum SpringEnd {
    /// A collider, so many metres from its [`Position`] along its own axes; or, with zero, a particle's centre.
    On(Entity, Vec3),
    /// A point in the world. Moving it from step to step drags the spring along.
    Point(Vec3),
}

impl SpringEnd {
    /// Where it is in the world, given an entity's [`Position`] and any [`Rotation`].
    pub fn point<'a>(self, pose: impl FnOnce(Entity) -> Option<(&'a Position, Option<&'a Rotation>)>) -> Option<Vec3> {
        match self {
            Self::Point(point) => Some(point),
            Self::On(entity, offset) => {
                let (position, rotation) = pose(entity)?;
                Some(position.0 + rotation.map_or(offset, |rotation| rotation.normalize() * offset))
            }
        }
    }
}

impl From<Entity> for SpringEnd {
    fn from(entity: Entity) -> Self {
        Self::On(entity, Vec3::ZERO)
    }
}

impl From<(Entity, Vec3)> for SpringEnd {
    fn from((entity, offset): (Entity, Vec3)) -> Self {
        Self::On(entity, offset)
    }
}

impl From<Vec3> for SpringEnd {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

/// Opt-in, on a [`Spring`]: the force with which it pulled at the end of the last step, in newtons. A push is negative.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tension(pub f32);

/// A [`Spring`] has reached its strength. Observers see it while the entity is still there; by the time that the
/// message is read, it has gone.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
pub struct SpringBroke {
    /// The spring.
    pub entity: Entity,
    /// What it joined.
    pub ends: [SpringEnd; 2],
}

impl Spring {
    /// A spring that rests at `length` metres and follows Hooke's law, with a `stiffness` in N/m.
    pub fn new(a: impl Into<SpringEnd>, b: impl Into<SpringEnd>, length: f32, stiffness: f32) -> Self {
        let ends = [a.into(), b.into()];
        Self { ends, length, stiffness, damping: 0.0, strength: f32::INFINITY, slack: false, collide: false }
    }

    /// A rod, which keeps its ends `length` metres apart.
    pub fn rod(a: impl Into<SpringEnd>, b: impl Into<SpringEnd>, length: f32) -> Self {
        Self::new(a, b, length, f32::INFINITY)
    }

    /// A weightless rope, which keeps its ends at most `length` metres apart. For one that hangs and wraps around
    /// things, see [`SoftBody::rope`].
    pub fn rope(a: impl Into<SpringEnd>, b: impl Into<SpringEnd>, length: f32) -> Self {
        Self::rod(a, b, length).slack()
    }

    /// Resists a change of length, in N·s/m.
    pub const fn with_damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Breaks at this many newtons, with a [`SpringBroke`].
    pub const fn breaking_at(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// Only pulls, as a bungee cord does.
    pub const fn slack(self) -> Self {
        Self { slack: true, ..self }
    }

    /// Lets the things at its ends collide with each other.
    pub const fn colliding(self) -> Self {
        Self { collide: true, ..self }
    }

    fn check(&self) -> Result<(), Fault> {
        let rule = |sound: bool, name: &str, value: f32, rule| require(sound, &format_args!("{name} of {value}"), rule);
        rule((0.0..=MAX_EXTENT).contains(&self.length), "length", self.length, "from 0 to 1e8 m")?;
        rule(self.stiffness >= 0.0, "stiffness", self.stiffness, "zero or more")?;
        rule((0.0..=MAX_TENSION).contains(&self.damping), "damping", self.damping, "from 0 to 1e30 N·s/m")?;
        rule(self.strength > 0.0, "strength", self.strength, "above zero")?;
        let are_apart = match self.ends {
            [SpringEnd::On(a, _), SpringEnd::On(b, _)] => a != b,
            ends => ends.iter().any(|end| matches!(end, SpringEnd::On(..))),
        };
        require(are_apart, &self.ends, "two different things, and at most one a point")?;
        let is_sound = |&(SpringEnd::On(_, point) | SpringEnd::Point(point)): &_| within(point, MAX_POSITION);
        require(self.ends.iter().all(is_sound), &self.ends, "finite, and at most 1e12 m")
    }
}

impl MapEntities for Spring {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for end in &mut self.ends {
            if let SpringEnd::On(entity, _) = end {
                *entity = mapper.get_mapped(*entity);
            }
        }
    }
}

impl Tie for Spring {
    const KIND: usize = 0;
    const ROLE: &str = "spring";

    fn hand_over(&self, id: TieId, ends: &Ends, solver: &mut Solver) -> Result<bool, Trouble> {
        self.check()?;
        let axes = settings::axes(ends.planar);
        let [a, b] = self.ends.map(|end| match end {
            SpringEnd::Point(point) => Ok(End::Point(point * axes)),
            SpringEnd::On(entity, offset) => ends.find(entity, offset * axes, solver),
        });
        let ends = match [a, b] {
            [Err(gone @ Trouble::Gone(_)), _] | [_, Err(gone @ Trouble::Gone(_))] => return Err(gone),
            [a, b] => [a?, b?],
        };
        let Self { length, damping, strength, slack, collide, .. } = *self;
        let stiffness = if self.stiffness > MAX_TENSION { f32::INFINITY } else { self.stiffness };
        solver.set_link(id, &Link { ends, length, stiffness, damping, strength, slack, collide });
        Ok(true)
    }
}

pub(crate) fn register(world: &mut World) {
    messages::register::<SpringBroke>(world);
    let gather = (gather::gather::<Spring>, gather::gather::<Membrane>).chain();
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather).after(particle::gather));
    schedule::add_to_step(world, report.in_set(StepSystems::Scatter).after(character::note_footing));
}

pub(crate) fn report(
    (springs, mut gauges): (Query<&Spring>, Query<(&Serial, &mut Tension)>),
    mut state: ResMut<SimulationState>,
    mut commands: Commands,
) {
    let SimulationState { solver, ties, .. } = &mut *state;
    for (&serial, mut tension) in &mut gauges {
        tension.set_if_neq(Tension(solver.tension(Spring::id(serial)).unwrap_or(0.0)));
    }
    let broken = solver.broken().iter().filter_map(|&id| ties.forget(id));
    let events: Vec<_> =
        broken.filter_map(|entity| Some(SpringBroke { entity, ends: springs.get(entity).ok()?.ends })).collect();
    if !events.is_empty() {
        commands.queue(move |world: &mut World| {
            messages::announce(world, events.clone());
            events.into_iter().for_each(|event| _ = world.try_despawn(event.entity));
        });
    }
}
