//! All particles as one slice, for instanced drawing.

use crate::{Particle, Position, Radius, StepSystems, contact, particle, schedule};
use bevy_ecs::prelude::*;
use glam::Vec3;

/// Every particle's position and radius as one slice, ready for an instance buffer.
///
/// Insert this resource to have it filled after each step. Under the plugin, it is interpolated in every frame.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// let mut world = World::new();
/// world.init_resource::<PackedParticles>();
/// world.spawn((Particle, Pinned, Position(Vec3::new(1.0, 2.0, 3.0)), Radius(0.5)));
/// jostle::step(&mut world, 1.0 / 60.0);
/// assert_eq!(world.resource::<PackedParticles>().spheres(), [[1.0, 2.0, 3.0, 0.5]]);
/// ```
#[derive(Resource, Clone, Debug, Default)]
pub struct PackedParticles {
    spheres: Vec<[f32; 4]>,
    entities: Vec<Entity>,
    /// Each one's position at the start and at the end of the last step.
    paths: Vec<[Vec3; 2]>,
    /// By entity index, where each particle started the step.
    starts: Vec<Option<(Entity, Vec3)>>,
}

impl PackedParticles {
    /// X, Y, Z and radius, in metres. The order can change with any step.
    pub fn spheres(&self) -> &[[f32; 4]] {
        &self.spheres
    }

    /// The entity of each sphere.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Places the spheres `share` of the way through the last step, from 0 to 1. The plugin calls this.
    pub fn interpolate(&mut self, share: f32) {
        for (sphere, &[start, end]) in self.spheres.iter_mut().zip(&self.paths) {
            *sphere = start.lerp(end, share).extend(sphere[3]).to_array();
        }
    }
}

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, note_starts.in_set(StepSystems::Gather).after(particle::gather));
    schedule::add_to_step(world, pack.in_set(StepSystems::Report).after(contact::list_touching));
}

/// Packs the particles where they are, with no step that led there.
pub(crate) fn start_afresh(world: &mut World) {
    if let Some(mut packed) = world.get_resource_mut::<PackedParticles>() {
        packed.starts.clear();
        world.run_system_cached(pack).expect("it needs nothing");
    }
}

fn note_starts(particles: Query<(Entity, &Position), With<Particle>>, packed: Option<ResMut<PackedParticles>>) {
    let Some(packed) = packed else { return };
    let starts = &mut packed.into_inner().starts;
    for (entity, position) in &particles {
        let index = entity.index_u32() as usize;
        starts.resize(starts.len().max(index + 1), None);
        starts[index] = Some((entity, position.0));
    }
}

pub(crate) fn pack(
    particles: Query<(Entity, &Position, &Radius), With<Particle>>,
    packed: Option<ResMut<PackedParticles>>,
) {
    let Some(packed) = packed else { return };
    let PackedParticles { spheres, entities, paths, starts } = packed.into_inner();
    spheres.clear();
    entities.clear();
    paths.clear();
    for (entity, position, radius) in &particles {
        let start = starts.get(entity.index_u32() as usize).copied().flatten().filter(|&(known, _)| known == entity);
        spheres.push(position.extend(radius.0).to_array());
        entities.push(entity);
        paths.push([start.map_or(position.0, |(_, start)| start), position.0]);
    }
}
