//! Wind, attractors, vortices, turbulence, buoyancy and blasts.

use crate::fault::{Fault, require, within};
use crate::limits::MAX_FORCE;
use crate::state::SimulationState;
use crate::stats::timed;
use crate::{
    Gravity, Layers, Position, Rotation, Serial, StepStats, StepSystems, StepTime, bounds, schedule, settings,
};
use bevy_ecs::prelude::*;
use glam::{Mat3, Vec3};
use jostle_core::{Field, Law};

/// A force on the particles around its entity's [`Position`].
///
/// By default it acts everywhere at full strength. With [`Layers`], it acts only on members of its `filters`.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// world.spawn(Force::wind(Vec3::X * 4.0, 0.5));
/// world.spawn((Force::attractor(30.0).in_sphere(5.0).with_falloff(Falloff::Linear), Position(Vec3::Y * 2.0)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Position, Rotation, Serial)]
pub struct Force {
    /// What it does at full strength.
    pub kind: ForceKind,
    /// Where it acts.
    pub region: Region,
    /// How it weakens from the centre of the region to its edge.
    pub falloff: Falloff,
}

/// What a [`Force`] does. Directions are in world space, and only buoyancy depends on a particle's mass.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ForceKind {
    /// Moving air.
    Wind {
        /// Of the air, in m/s.
        velocity: Vec3,
        /// The rate at which a particle takes that velocity on, per second.
        drag: f32,
    },
    /// A pull towards the centre.
    Attractor {
        /// In m/s². Negative repels.
        strength: f32,
        /// Beyond this many metres, the pull falls with the square of the distance.
        core: f32,
    },
    /// Air that circles an axis through the centre, anticlockwise as seen from its tip.
    Vortex {
        /// Its direction.
        axis: Vec3,
        /// Of the air, in m/s.
        speed: f32,
        /// The rate at which a particle takes that velocity on, per second.
        drag: f32,
    },
    /// Eddies, which neither gather particles nor thin them out.
    Turbulence {
        /// A typical acceleration, in m/s².
        strength: f32,
        /// Of an eddy, in metres.
        size: f32,
        /// How often the pattern goes through its changes, per second.
        frequency: f32,
        /// How far it has got, from 0 to 1.
        phase: f32,
    },
    /// A fluid whose surface passes through the centre, level with [`Gravity`].
    Buoyancy {
        /// In kg/m³. A particle with no [`Mass`](crate::Mass) has 1,000.
        density: f32,
        /// The damping of a particle that is wholly under, per second.
        drag: f32,
    },
    /// A push away from the centre that lasts one step. Then the entity is despawned.
    Blast {
        /// The speed that it gives, in m/s.
        speed: f32,
    },
}

/// Where a [`Force`] acts, around its [`Position`]. A particle is inside if its centre is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Region {
    /// Without limit, and so without falloff.
    Everywhere,
    /// Within this radius, in metres.
    Sphere(f32),
    /// Within a box of these full lengths, turned by the entity's [`Rotation`]. A length may be infinite.
    Cuboid(Vec3),
}

/// How a [`Force`] weakens from the centre of its region to the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Falloff {
    /// Not at all.
    None,
    /// Evenly, to nothing.
    Linear,
    /// Along an S-curve, to nothing.
    Smooth,
}

impl Force {
    /// A force that acts everywhere.
    pub const fn new(kind: ForceKind) -> Self {
        Self { kind, region: Region::Everywhere, falloff: Falloff::None }
    }

    /// Air at `velocity` m/s, which particles take on at the rate `drag` per second.
    pub const fn wind(velocity: Vec3, drag: f32) -> Self {
        Self::new(ForceKind::Wind { velocity, drag })
    }

    /// A pull of `strength` m/s² at any distance. Negative repels.
    pub const fn attractor(strength: f32) -> Self {
        Self::planet(strength, f32::INFINITY)
    }

    /// A pull of `strength` m/s² out to `radius` metres, which beyond that falls with the square of the distance.
    pub const fn planet(strength: f32, radius: f32) -> Self {
        Self::new(ForceKind::Attractor { strength, core: radius })
    }

    /// Air that circles `axis` at `speed` m/s, which particles take on at the rate `drag` per second.
    pub const fn vortex(axis: Vec3, speed: f32, drag: f32) -> Self {
        Self::new(ForceKind::Vortex { axis, speed, drag })
    }

    /// Eddies of about `strength` m/s² and `size` metres, whose pattern changes over two seconds.
    pub const fn turbulence(strength: f32, size: f32) -> Self {
        Self::new(ForceKind::Turbulence { strength, size, frequency: 0.5, phase: 0.0 })
    }

    /// A fluid of `density` kg/m³ below the entity, which damps at the rate `drag` per second.
    pub const fn buoyancy(density: f32, drag: f32) -> Self {
        Self::new(ForceKind::Buoyancy { density, drag })
    }

    /// Throws particles outwards once: at `speed` m/s from the centre, falling evenly to nothing at `radius` metres.
    pub const fn blast(speed: f32, radius: f32) -> Self {
        Self::new(ForceKind::Blast { speed }).in_sphere(radius).with_falloff(Falloff::Linear)
    }

    /// Limits it to a radius, in metres.
    pub const fn in_sphere(self, radius: f32) -> Self {
        Self { region: Region::Sphere(radius), ..self }
    }

    /// Limits it to a box of these full lengths, in metres.
    pub const fn in_cuboid(self, x: f32, y: f32, z: f32) -> Self {
        Self { region: Region::Cuboid(Vec3::new(x, y, z)), ..self }
    }

    /// Makes it weaken towards the edge of its region.
    pub const fn with_falloff(self, falloff: Falloff) -> Self {
        Self { falloff, ..self }
    }

    /// The solver's form of what it does in a step of `dt`, if its numbers are sound.
    fn law(&self, gravity: Vec3, dt: f32) -> Result<Law, Fault> {
        let (any, rate) = (|value: f32| value.abs() <= MAX_FORCE, |value: f32| (0.0..=MAX_FORCE).contains(&value));
        let (law, sound) = match self.kind {
            ForceKind::Wind { velocity, drag } => {
                (Law::Wind { velocity, drag }, within(velocity, MAX_FORCE) && rate(drag))
            }
            ForceKind::Attractor { strength, core } => (Law::Attractor { strength, core }, any(strength) && core > 0.0),
            ForceKind::Vortex { axis, speed, drag } => {
                let axis = axis.normalize_or_zero();
                (Law::Vortex { axis, speed, drag }, axis != Vec3::ZERO && any(speed) && rate(drag))
            }
            ForceKind::Turbulence { strength, size, frequency, phase } => (
                Law::Turbulence { strength, size, phase },
                any(strength) && size >= 1.0 / MAX_FORCE && any(frequency) && any(phase),
            ),
            ForceKind::Buoyancy { density, drag } => {
                (Law::Buoyancy { gravity, density, drag }, rate(density) && rate(drag))
            }
            ForceKind::Blast { speed } => (Law::Blast { strength: speed / dt }, any(speed)),
        };
        require(
            sound,
            &self.kind,
            "numbers of at most 1e9, with no negative drag or density, and no zero size or axis",
        )?;
        Ok(law)
    }

    fn field(
        &self,
        place: (&Position, &Rotation),
        layers: Option<&Layers>,
        gravity: Vec3,
        time: &StepTime,
    ) -> Result<Field, Fault> {
        let (axes, (centre, rotation)) = (settings::axes(time.planar), place);
        centre.check()?;
        let (half, boxy) = match self.region {
            Region::Everywhere => (Vec3::INFINITY, false),
            Region::Sphere(radius) => (Vec3::splat(radius), false),
            Region::Cuboid(size) => (0.5 * if time.planar { size.with_z(f32::INFINITY) } else { size }, true),
        };
        require(half.cmpge(Vec3::splat(1.0 / MAX_FORCE)).all(), &self.region, "larger than zero")?;
        Ok(Field {
            law: self.law(gravity * axes, time.dt())?,
            centre: centre.0 * axes,
            to_unit: Mat3::from_diagonal(half.recip()) * rotation.check()?.transpose(),
            boxy,
            fade: match self.falloff {
                Falloff::None => [0.0; 3],
                Falloff::Linear => [1.0, 0.0, 0.0],
                Falloff::Smooth => [0.0, 3.0, -2.0],
            },
            layers: layers.map(|layers| layers.filters),
            axes,
        })
    }
}

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather).before(bounds::gather));
}

/// The force behind each of the solver's fields, in order. Only the plugin needs it, and adds it.
#[derive(Resource, Default)]
pub(crate) struct FieldOrder(pub Vec<Serial>);

type ForceParts =
    (Entity, &'static Serial, &'static mut Force, (&'static Position, &'static Rotation), Option<&'static Layers>);

pub(crate) fn gather(
    mut forces: Query<ForceParts>,
    (gravity, time): (Res<Gravity>, Res<StepTime>),
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
    mut fields: Local<Vec<(Serial, Field)>>,
    order: Option<ResMut<FieldOrder>>,
    mut commands: Commands,
) {
    timed!("Gather", stats.times.gather, {
        fields.clear();
        for (entity, &serial, mut force, place, layers) in &mut forces {
            let Some(field) = state.faults.screen(entity, "force", force.field(place, layers, gravity.0, &time)) else {
                continue;
            };
            fields.push((serial, field));
            if let ForceKind::Turbulence { strength, size, frequency, phase } = force.kind {
                let phase = (phase + frequency * time.dt()).rem_euclid(1.0);
                force.kind = ForceKind::Turbulence { strength, size, frequency, phase };
            } else if let ForceKind::Blast { .. } = force.kind {
                commands.entity(entity).try_despawn();
            }
        }
        fields.sort_unstable_by_key(|&(serial, _)| serial);
        if let Some(mut order) = order {
            order.0.clear();
            order.0.extend(fields.iter().map(|&(serial, _)| serial));
        }
        state.faults.retain("force", |entity| forces.contains(entity));
        state.solver.set_fields(fields.iter().map(|&(_, field)| field));
    });
}
