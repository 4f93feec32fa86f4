//! Finding particles by place.

use crate::fault::within;
use crate::limits::MAX_POSITION;
use crate::{Layers, Particle, Planar, Position, Radius, Serial, settings};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use glam::Vec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// The most stretches that a ray is searched in. Fewer and longer ones each test more particles.
const RAY_STRETCHES: f32 = 64.0;

/// So many questions for the nearest are answered by looking at every particle. Building a tree costs sixty looks.
const SCANS: u32 = 16;

/// A system parameter that finds particles by where they are now. It costs nothing until it is asked.
///
/// After particles have changed, questions build a tree, which every system then shares. It reads
/// [`Position`], [`Radius`] and [`Layers`], so a system that also writes one of those needs a `ParamSet`, and its
/// answers are from before its own writes.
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
    particles: Query<'w, 's, Parts, With<Particle>>,
    planar: Option<Res<'w, Planar>>,
    trees: Res<'w, Trees>,
    ticks: SystemChangeTick,
}

type Parts = (Entity, Ref<'static, Serial>, Ref<'static, Position>, Ref<'static, Radius>, Option<Ref<'static, Layers>>);

/// A particle that a query has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor {
    /// The particle.
    pub entity: Entity,
    /// To its centre, in metres.
    pub distance: f32,
}

/// Where a ray meets a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// The particle.
    pub entity: Entity,
    /// Along the ray, in metres. It is zero if the ray starts inside.
    pub distance: f32,
    /// Where it hits.
    pub point: Vec3,
    /// The unit direction out of the particle there.
    pub normal: Vec3,
}

#[derive(Resource, Default)]
struct Trees(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// The run of a system in which the trees were last known to be right, with the count and flatness then.
    checked: Option<(Tick, usize, bool)>,
    /// A tree for each set of layers that has been asked about.
    trees: Vec<(Option<u32>, Arc<Tree>)>,
}

struct Tree {
    kd: OnceLock<ImmutableKdTree<f32, 3>>,
    members: Vec<(Entity, Vec3, f32)>,
    /// Each member's. They break ties, so that no answer depends on entity ids.
    serials: Vec<Serial>,
    /// How often the nearest has been asked for.
    asked: AtomicU32,
    largest: f32,
    /// The corners of a box around the centres.
    corners: [Vec3; 2],
    axes: Vec3,
}

pub(crate) fn register(world: &mut World) {
    world.init_resource::<Trees>();
}

impl SpatialQuery<'_, '_> {
    /// The same questions, about only the particles that are members of one of `layers`.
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

    /// See [`SpatialIndex::along_ray`].
    pub fn along_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Vec<RayHit> {
        self.index(None).along_ray(origin, direction, range)
    }

    fn index(&self, layers: Option<u32>) -> SpatialIndex {
        let (mut cache, now) = (self.trees.0.lock().expect("building cannot panic"), self.ticks.this_run());
        if cache.checked.is_none_or(|(checked, ..)| checked != now) {
            let (count, planar) = (self.particles.count(), self.planar.is_some());
            if cache
                .checked
                .is_none_or(|(checked, was, flat)| (was, flat) != (count, planar) || self.changed_since(checked))
            {
                cache.trees.clear();
            }
            cache.checked = Some((now, count, planar));
        }
        let known = cache.trees.iter().find(|(known, _)| *known == layers).map(|(_, tree)| Arc::clone(tree));
        SpatialIndex(known.unwrap_or_else(|| {
            let tree = Arc::new(self.build(layers));
            cache.trees.push((layers, Arc::clone(&tree)));
            tree
        }))
    }

    /// Whether a particle has changed in or after the run of a system. One that joins changes its serial.
    fn changed_since(&self, run: Tick) -> bool {
        let (before, now) = (Tick::new(run.get().wrapping_sub(1)), self.ticks.this_run());
        self.particles.iter().any(|(_, serial, position, radius, layers)| {
            let ticks = [serial.last_changed(), position.last_changed(), radius.last_changed()];
            ticks.into_iter().chain(layers.map(|it| it.last_changed())).any(|tick| tick.is_newer_than(before, now))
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
        Tree {
            kd: OnceLock::new(),
            serials,
            asked: AtomicU32::new(0),
            largest: members.iter().map(|&(.., radius)| radius).fold(0.0, f32::max),
            corners: members.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], &(_, at, _)| [min.min(at), max.max(at)]),
            members,
            axes,
        }
    }
}

/// The particles of some layers, as they were when [`SpatialQuery::in_layers`] was called.
///
/// A question that is not finite finds nothing. In a [`Planar`] world, Z is ignored.
#[derive(Clone)]
pub struct SpatialIndex(Arc<Tree>);

impl SpatialIndex {
    /// The particle whose centre is nearest to a point.
    pub fn nearest(&self, point: Vec3) -> Option<Neighbor> {
        let (Tree { members, serials, asked, axes, .. }, mut best) = (&*self.0, (f32::INFINITY, Serial::default(), 0));
        let mut offer = |item: usize| {
            let squared = members[item].1.distance_squared(point * axes);
            if squared <= best.0 && (squared, serials[item]) < (best.0, best.1) {
                best = (squared, serials[item], item as u32);
            }
        };
        if asked.load(Relaxed) < SCANS {
            asked.fetch_add(1, Relaxed);
            (0..members.len()).for_each(offer);
        } else {
            let (kd, at) = self.ask(point)?;
            let distance = kd.query(&at).nearest_one::<SquaredEuclidean<f32>>().execute().distance.sqrt();
            self.visit(point, padded(distance, point), |item, _| offer(item as usize));
        }
        (best.0.is_finite() && within(point, 4.0 * MAX_POSITION)).then(|| self.neighbor(best.2, best.0))
    }

    /// The `k` particles whose centres are nearest to a point, nearest first.
    pub fn k_nearest(&self, point: Vec3, k: usize) -> Vec<Neighbor> {
        let Some(((kd, point), k)) = self.ask(point).zip(NonZero::new(k.min(self.0.members.len()))) else {
            return Vec::new();
        };
        let found = kd.query(&point).nearest_n::<SquaredEuclidean<f32>>(k).execute();
        found.into_iter().map(|found| self.neighbor(found.item, found.distance)).collect()
    }

    /// The particles whose centres are within `radius` metres of a point, in no particular order.
    pub fn within_radius(&self, point: Vec3, radius: f32) -> Vec<Neighbor> {
        let mut found = Vec::with_capacity(32);
        self.visit(point, radius, |item, squared| found.push(self.neighbor(item, squared)));
        found
    }

    /// The particles whose centres are in the box between two corners, in no particular order. A side may be infinite.
    pub fn within_box(&self, min: Vec3, max: Vec3) -> Vec<Entity> {
        let (Tree { members, corners, axes, .. }, mut found) = (&*self.0, Vec::new());
        if !min.is_nan() && !max.is_nan() {
            let ignored = axes.cmpeq(Vec3::ZERO);
            let low = Vec3::select(ignored, Vec3::ZERO, min.min(max).max(corners[0]));
            let high = Vec3::select(ignored, Vec3::ZERO, min.max(max).min(corners[1]));
            self.visit(low.midpoint(high), padded(0.5 * low.distance(high), high), |item, _| {
                let (entity, centre, _) = members[item as usize];
                found.extend((centre.cmpge(low) & centre.cmple(high)).all().then_some(entity));
            });
        }
        found
    }

    /// The first particle that a ray hits within `range` metres, which may be infinite.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Option<RayHit> {
        self.stretches(origin, direction, range).find_map(|hits| hits.first().copied())
    }

    /// Every particle that a ray hits within `range` metres, nearest first.
    pub fn along_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Vec<RayHit> {
        self.stretches(origin, direction, range).flatten().collect()
    }

    /// The sorted hits in each stretch of a ray, which is searched with a sphere around it.
    fn stretches(&self, origin: Vec3, direction: Vec3, range: f32) -> impl Iterator<Item = Vec<RayHit>> {
        let Tree { members, largest, corners, axes, .. } = &*self.0;
        let (origin, direction) = (origin * axes, (direction * axes).normalize());
        let middle = corners[0].midpoint(corners[1]);
        let (closest, reach) =
            ((middle - origin).dot(direction), padded(middle.distance(corners[1]) + largest, middle));
        let (start, end) = ((closest - reach).max(0.0), range.min(closest + reach));
        let count = if start <= end && closest.is_finite() && range >= 0.0 {
            ((end - start) / (4.0 * largest)).ceil().clamp(1.0, RAY_STRETCHES)
        } else {
            0.0
        };
        (0..count as u32).map(move |nth| {
            let [from, to] = [nth, nth + 1].map(|nth| start + (end - start) * (nth as f32 / count));
            let (centre, mut hits) = (origin + direction * from.midpoint(to), Vec::new());
            self.visit(centre, padded(0.5 * (to - from) + largest, centre), |item, _| {
                let (entity, centre, radius) = members[item as usize];
                let along = (centre - origin).dot(direction);
                let half = (radius * radius - (origin + direction * along).distance_squared(centre)).sqrt();
                let distance = (along - half).max(0.0);
                if along + half >= 0.0
                    && distance >= from
                    && (distance < to || nth + 1 == count as u32 && distance <= end)
                {
                    let point = origin + direction * distance;
                    hits.push(RayHit { entity, distance, point, normal: (point - centre).normalize_or(-direction) });
                }
            });
            hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            hits
        })
    }

    fn ask(&self, point: Vec3) -> Option<(&ImmutableKdTree<f32, 3>, [f32; 3])> {
        let Tree { kd, members, serials, axes, .. } = &*self.0;
        let build = || {
            let mut entries: Vec<_> = (0..).zip(members.iter().map(|(_, centre, _)| centre.to_array())).collect();
            entries.sort_by_key(|&(item, _)| serials[item as usize]);
            ImmutableKdTree::new_from_entries(&entries).expect("it takes any finite points")
        };
        (!members.is_empty() && within(point, 4.0 * MAX_POSITION))
            .then(|| (kd.get_or_init(build), (point * axes).to_array()))
    }

    /// Calls `visit` with each member within `radius` of a point, and its squared distance.
    fn visit(&self, point: Vec3, radius: f32, mut visit: impl FnMut(u32, f32)) {
        if let Some((kd, point)) = self.ask(point).filter(|_| radius >= 0.0) {
            let query = kd.query(&point).within::<SquaredEuclidean<f32>>((radius * radius).min(f32::MAX));
            query.unsorted().visit(|found| visit(found.item, found.distance));
        }
    }

    fn neighbor(&self, item: u32, squared: f32) -> Neighbor {
        Neighbor { entity: self.0.members[item as usize].0, distance: squared.sqrt() }
    }
}

/// A radius around a point, made large enough that rounding loses nothing at its edge.
fn padded(radius: f32, around: Vec3) -> f32 {
    radius + 1e-5 * (radius + around.abs().max_element())
}
