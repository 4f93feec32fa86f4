//! The questions, and their answers.

use super::colliders::Scenery;
use super::{Neighbor, RayHit};
use crate::Serial;
use crate::fault::within;
use crate::limits::MAX_POSITION;
use bevy_ecs::prelude::*;
use glam::Vec3;
use jostle_core::SphereCast;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// The most stretches that a ray is searched in. Fewer and longer ones each test more particles.
const RAY_STRETCHES: f32 = 64.0;

/// So many questions for the nearest are answered by looking at every particle. Building a tree costs sixty looks.
const SCANS: u32 = 16;

/// Some particles, and a tree of them once that is needed.
pub(super) struct Tree {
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

impl Tree {
    pub fn new(members: Vec<(Entity, Vec3, f32)>, serials: Vec<Serial>, axes: Vec3) -> Self {
        Self {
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

/// The particles and colliders of some layers, as they were when [`in_layers`](super::SpatialQuery::in_layers) was
/// called. Only casts see colliders, and never those that are sensors.
///
/// A question that is not finite finds nothing. In a [`Planar`](crate::Planar) world, Z is ignored.
#[derive(Clone)]
pub struct SpatialIndex {
    pub(super) tree: Arc<Tree>,
    pub(super) scenery: Arc<Scenery>,
    pub(super) layers: Option<u32>,
}

impl SpatialIndex {
    /// The particle whose centre is nearest to a point.
    pub fn nearest(&self, point: Vec3) -> Option<Neighbor> {
        let (Tree { members, serials, asked, axes, .. }, mut best) =
            (&*self.tree, (f32::INFINITY, Serial::default(), 0));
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
        let Some(((kd, point), k)) = self.ask(point).zip(NonZero::new(k.min(self.tree.members.len()))) else {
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
        let (Tree { members, corners, axes, .. }, mut found) = (&*self.tree, Vec::new());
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

    /// The first particle or collider that a ray hits within `range` metres, which may be infinite.
    ///
    /// A ray that starts on a surface hits it only if it points into it.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Option<RayHit> {
        self.cast_sphere(origin, 0.0, direction, range)
    }

    /// The first particle or collider that a sphere of `radius` runs into as its centre goes along a ray.
    ///
    /// A sphere that rests on something, up to a tenth of its radius deep, hits that only if it moves into it. It
    /// slides over whatever is flush with it. One that starts deeper hits at once, whichever way it goes.
    pub fn cast_sphere(&self, origin: Vec3, radius: f32, direction: Vec3, range: f32) -> Option<RayHit> {
        let mut cast = self.start(origin, radius, direction).filter(|_| range >= 0.0)?;
        let nearest = |hits: Vec<RayHit>| hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance));
        let solid = nearest(self.scenery.cast(&mut cast, range, self.layers, false));
        self.stretches(&cast, solid.map_or(range, |hit| hit.distance)).find_map(nearest).or(solid)
    }

    /// Every particle and collider that a ray hits within `range` metres, nearest first.
    pub fn along_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Vec<RayHit> {
        let Some(mut cast) = self.start(origin, 0.0, direction).filter(|_| range >= 0.0) else { return Vec::new() };
        let mut hits = self.scenery.cast(&mut cast, range, self.layers, true);
        hits.extend(self.stretches(&cast, range).flatten());
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    /// A cast that knows of the particles it starts on, if its numbers are sound.
    fn start(&self, origin: Vec3, radius: f32, direction: Vec3) -> Option<SphereCast> {
        let Tree { members, corners, largest, axes, .. } = &*self.tree;
        let (origin, direction) = (origin * axes, (direction * axes).normalize());
        if !origin.is_finite() || !direction.is_finite() || !(0.0..=MAX_POSITION).contains(&radius) {
            return None;
        }
        let mut cast = SphereCast::new(origin, radius, direction);
        let (reach, around) = (cast.reach(), padded(cast.reach() + largest, origin));
        if (origin.cmpge(corners[0] - around) & origin.cmple(corners[1] + around)).all() {
            self.visit(origin, around, |item, squared| {
                let (_, centre, radius) = members[item as usize];
                if squared.sqrt() <= padded(reach + radius, origin) {
                    cast.start_near_ball(centre, radius);
                }
            });
        }
        Some(cast)
    }

    /// The hits on particles in each stretch of a cast, which is searched with a sphere around it.
    fn stretches(&self, cast: &SphereCast, range: f32) -> impl Iterator<Item = Vec<RayHit>> {
        let SphereCast { origin, radius: width, direction, .. } = *cast;
        let Tree { members, corners, .. } = &*self.tree;
        let largest = self.tree.largest + width;
        let middle = corners[0].midpoint(corners[1]);
        let (closest, reach) =
            ((middle - origin).dot(direction), padded(middle.distance(corners[1]) + largest, middle));
        let (start, end) = ((closest - reach).max(0.0), range.min(closest + reach));
        let count = if start <= end && closest.is_finite() {
            ((end - start) / (4.0 * largest)).ceil().clamp(1.0, RAY_STRETCHES)
        } else {
            0.0
        };
        (0..count as u32).map(move |nth| {
            let [from, to] = [nth, nth + 1].map(|nth| start + (end - start) * (nth as f32 / count));
            let (centre, mut hits) = (origin + direction * from.midpoint(to), Vec::new());
            self.visit(centre, padded(0.5 * (to - from) + largest, centre), |item, _| {
                let (entity, centre, own) = members[item as usize];
                let (along, radius) = ((centre - origin).dot(direction), own + width);
                let half = (radius * radius - (origin + direction * along).distance_squared(centre)).sqrt();
                let distance = (along - half).max(0.0);
                if along + half >= 0.0
                    && distance >= from
                    && (distance < to || nth + 1 == count as u32 && distance <= end)
                    && !cast.passes_ball(centre, own)
                {
                    let at = origin + direction * distance;
                    let normal = (at - centre).normalize_or(-direction);
                    let point = if distance > 0.0 { centre + normal * own } else { at - normal * width };
                    hits.push(RayHit { entity, distance, point, normal });
                }
            });
            hits
        })
    }

    fn ask(&self, point: Vec3) -> Option<(&ImmutableKdTree<f32, 3>, [f32; 3])> {
        let Tree { kd, members, serials, axes, .. } = &*self.tree;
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
        Neighbor { entity: self.tree.members[item as usize].0, distance: squared.sqrt() }
    }
}

/// A radius around a point, made large enough that rounding loses nothing at its edge.
fn padded(radius: f32, around: Vec3) -> f32 {
    radius + 1e-5 * (radius + around.abs().max_element())
}
