//! Finding particles and colliders by place.

mod colliders;
mod fetch;
mod index;
mod writes;

pub use index::SpatialIndex;

use crate::fault::within;
use crate::limits::MAX_POSITION;
use crate::moves::Moves;
use crate::{Layers, Particle, Planar, Position, Radius, Serial, settings};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use colliders::{Scenery, Solids};
use fetch::Fetch;
use glam::Vec3;
use index::Tree;
use std::sync::{Arc, Mutex};
use writes::Writes;

/// A system parameter that finds particles and colliders by where they are now. It costs nothing until it is asked.
///
/// After particles have changed, questions build a tree, which every system then shares. It reads [`Position`],
/// [`Rotation`](crate::Rotation), [`Radius`], [`Layers`] and colliders, so a system that also writes one of those needs
/// a `ParamSet`. Its answers then follow its own writes. Each time that it is taken from the set it looks for those, so
/// take it once for many questions.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// const ENEMIES: u32 = 1 << 2;
///
/// fn shoot(spatial: SpatialQuery, mut commands: Commands) {
///     if let Some(hit) = spatial.in_layers(ENEMIES).cast_ray(Vec3::Y, Vec3::X, 100.0) {
///         commands.entity(hit.entity).despawn();
///     }
/// }
/// # let mut world = World::new();
/// # jostle::init(&mut world);
/// # world.run_system_cached(shoot).unwrap();
/// ```
#[derive(SystemParam)]
pub struct SpatialQuery<'w, 's> {
    particles: Particles<'w, 's>,
    solids: Solids<'w, 's>,
    planar: Option<Res<'w, Planar>>,
    trees: Res<'w, Trees>,
    ticks: SystemChangeTick,
    entities: &'w Entities,
    fetch: Fetch<'w, 's>,
}

type Particles<'w, 's> = Query<'w, 's, Parts, With<Particle>>;

type Parts = (Entity, Ref<'static, Serial>, Ref<'static, Position>, Ref<'static, Radius>, Option<Ref<'static, Layers>>);

/// A particle that a query has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor {
    /// The particle.
    pub entity: Entity,
    /// To its centre, in metres.
    pub distance: f32,
}

/// Where a ray or a moving sphere meets a particle or a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// What it hits.
    pub entity: Entity,
    /// Along the ray, in metres. It is zero if the ray starts inside, or on the surface and points into it.
    pub distance: f32,
    /// Where it hits. A ray that starts here and points away from the surface does not hit it again.
    pub point: Vec3,
    /// The unit direction out of that surface.
    pub normal: Vec3,
}

#[derive(Resource, Default)]
struct Trees(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// The run of a system in which the trees were last known to be right, with the flatness and the tables then.
    checked: Option<(Tick, bool)>,
    particle_moves: Moves,
    solid_moves: Moves,
    /// What that run had written by then to particles and to colliders.
    particle_writes: Writes,
    solid_writes: Writes,
    scenery: Arc<Scenery>,
    /// A tree for each set of layers that has been asked about.
    trees: Vec<(Option<u32>, Arc<Tree>)>,
}

pub(crate) fn register(world: &mut World) {
    world.init_resource::<Trees>();
}

impl SpatialQuery<'_, '_> {
    /// The same questions, about only the particles and colliders that are members of one of `layers`.
    pub fn in_layers(&self, layers: u32) -> SpatialIndex {
        self.index(Some(layers))
    }

    /// See [`SpatialIndex::nearest`].
    pub fn nearest(&self, point: Vec3) -> Option<Neighbor> {
        self.index(None).nearest(point)
    }

    /// See [`SpatialIndex::k_nearest`].
    pub fn k_nearest(&self, point: Vec3, k: usize) -> Vec<Neighbor> {
        self.index(None).k_nearest(point, k)
    }

    /// See [`SpatialIndex::within_radius`].
    pub fn within_radius(&self, point: Vec3, radius: f32) -> Vec<Neighbor> {
        self.index(None).within_radius(point, radius)
    }

    /// See [`SpatialIndex::within_box`].
    pub fn within_box(&self, min: Vec3, max: Vec3) -> Vec<Entity> {
        self.index(None).within_box(min, max)
    }

    /// See [`SpatialIndex::cast_ray`].
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Option<RayHit> {
        self.index(None).cast_ray(origin, direction, range)
    }

    /// See [`SpatialIndex::cast_sphere`].
    pub fn cast_sphere(&self, origin: Vec3, radius: f32, direction: Vec3, range: f32) -> Option<RayHit> {
        self.index(None).cast_sphere(origin, radius, direction, range)
    }

    /// See [`SpatialIndex::along_ray`].
    pub fn along_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Vec<RayHit> {
        self.index(None).along_ray(origin, direction, range)
    }

    fn index(&self, layers: Option<u32>) -> SpatialIndex {
        let mut cache = self.trees.0.lock().expect("building cannot panic");
        if self.fetch.mark() {
            self.refresh(&mut cache);
        }
        let known = cache.trees.iter().find(|(known, _)| *known == layers).map(|(_, tree)| Arc::clone(tree));
        let tree = known.unwrap_or_else(|| {
            let tree = Arc::new(self.build(layers));
            cache.trees.push((layers, Arc::clone(&tree)));
            tree
        });
        SpatialIndex { tree, scenery: Arc::clone(&cache.scenery), layers }
    }

    /// Drops or rebuilds whatever the components no longer agree with.
    fn refresh(&self, cache: &mut Cache) {
        let Cache { checked, particle_moves, solid_moves, particle_writes, solid_writes, scenery, trees } = cache;
        let (now, planar) = (self.ticks.this_run(), self.planar.is_some());
        let mut particles_differ = particle_writes.update_particles(&self.particles);
        let mut solids_differ = solid_writes.update_solids(&self.solids);

        if checked.is_none_or(|(run, ..)| run != now) {
            let particles = self.particles.contiguous_iter().ok();
            let particles = particles.map(|tables| particle_moves.update(self.entities, tables.map(|table| table.0)));
            let solids = self.solids.contiguous_iter().ok();
            let solids = solids.map(|tables| solid_moves.update(self.entities, tables.map(|table| table.0)));
            // The run that was checked may have written after its last question, so its own tick counts as new.
            let before =
                checked.filter(|&(_, flat)| flat == planar).map(|(run, _)| Tick::new(run.get().wrapping_sub(1)));
            let is_new = |tick: Tick| before.is_none_or(|before| tick.is_newer_than(before, now));
            particles_differ = particles.is_none() || particle_moves.any() || self.particle_ticks().any(is_new);
            solids_differ = solids.is_none() || solid_moves.any() || Scenery::ticks(&self.solids).any(is_new);
            *checked = Some((now, planar));
        }
        if particles_differ {
            trees.clear();
        }
        if solids_differ {
            *scenery = Arc::new(Scenery::of(&self.solids, planar));
        }
    }

    /// The ticks at which the parts of the particles last changed.
    fn particle_ticks(&self) -> impl Iterator<Item = Tick> {
        self.particles.iter().flat_map(|(_, serial, position, radius, layers)| {
            let ticks = [serial.last_changed(), position.last_changed(), radius.last_changed()];
            ticks.into_iter().chain(layers.map(|it| it.last_changed()))
        })
    }

    fn build(&self, layers: Option<u32>) -> Tree {
        let axes = settings::axes(self.planar.is_some());
        let count = self.particles.count();
        let (mut members, mut serials) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (entity, serial, position, radius, own) in &self.particles {
            let belongs = layers.is_none_or(|layers| Layers::filter(own.as_deref()).memberships & layers != 0);
            if belongs && within(position.0, MAX_POSITION) && (0.0..=MAX_POSITION).contains(&radius.0) {
                members.push((entity, position.0 * axes, radius.0));
                serials.push(*serial);
            }
        }
        Tree::new(members, serials, axes)
    }
}
