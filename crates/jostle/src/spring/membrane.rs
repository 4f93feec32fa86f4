//! Triangles between particles.

use super::gather::{Ends, Tie, Trouble};
use crate::fault::require;
use crate::limits::{MAX_COEFFICIENT, MAX_MASS};
use crate::prelude::*;
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use jostle_core::{End, Solver, TieId};

/// A surface of triangles between particles, which catches the air and can hold a volume. It is also what a renderer
/// needs in order to draw a cloth or a jelly. It is an entity of its own, and only its particles collide.
///
/// It loses the triangles of a particle that goes, and then holds no volume. It is despawned with its last particle.
#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[component(summary_tick, map_entities)]
#[require(Serial)]
pub struct Membrane {
    /// Its corners.
    pub particles: Vec<Entity>,
    /// Indices into those, anticlockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The m³ that it keeps within it, for which it must be closed. In a [`Planar`] world, the m² that it covers.
    pub volume: Option<f32>,
    /// The newtons on each m² that meets the air head on at 1 m/s, which grow with the square of the speed.
    /// The air moves with the wind and vortex [`Force`]s.
    pub drag: f32,
}

impl Membrane {
    /// The drag of a flat sheet in air.
    pub const AIR: f32 = 0.7;
}

impl MapEntities for Membrane {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.particles.map_entities(mapper);
    }
}

impl Tie for Membrane {
    const KIND: usize = 1;
    const ROLE: &str = "membrane";

    fn hand_over(&self, id: TieId, ends: &Ends, solver: &mut Solver) -> Result<bool, Trouble> {
        let Self { volume, drag, .. } = *self;
        require(volume.is_none_or(|it| (0.0..=MAX_MASS).contains(&it)), &format_args!("volume"), "from 0 to 1e30")?;
        require((0.0..=MAX_COEFFICIENT).contains(&drag), &format_args!("drag of {drag}"), "from 0 to 1e12")?;
        let beyond = self.triangles.as_flattened().iter().find(|&&corner| corner as usize >= self.particles.len());
        require(beyond.is_none(), &format_args!("corner {}", beyond.unwrap_or(&0)), "an index into its particles")?;
        require(!self.particles.is_empty(), &format_args!("particles"), "at least one")?;

        let (mut particles, mut numbers, mut waiting) = (Vec::new(), EntityHashMap::default(), false);
        for &entity in &self.particles {
            match ends.find(entity, Vec3::ZERO, solver) {
                Ok(End::Particle(key)) => {
                    particles
                        .extend((*numbers.entry(entity).or_insert(particles.len()) == particles.len()).then_some(key));
                }
                Ok(_) => require(false, &format_args!("corner {entity}"), "a Particle")?,
                Err(Trouble::Gone(_)) => {}
                Err(Trouble::Waiting) => waiting = true,
                Err(fault) => return Err(fault),
            }
        }
        if particles.is_empty() {
            return Err(if waiting { Trouble::Waiting } else { Trouble::Gone(self.particles[0]) });
        }
        let number = |corner: u32| Some(*numbers.get(&self.particles[corner as usize])? as u32);
        let triangles: Vec<_> =
            self.triangles.iter().filter_map(|&[a, b, c]| Some([number(a)?, number(b)?, number(c)?])).collect();
        let volume = volume.filter(|_| triangles.len() == self.triangles.len());
        solver.set_membrane(id, jostle_core::Membrane { particles, triangles, volume, drag });
        Ok(!waiting)
    }
}
