//! Finds what has crossed the sensors in a step, and whether it is out of them again by the end.
//!
//! A particle's track runs straight from its start, through each bounce off a wall or a collider and each swept
//! impact, to its end. So nothing is too fast to be seen, and nothing is seen through a wall that it bounced off.

use super::placed::Hit;
use super::{ColliderId, Colliders, Path, Placed};
use crate::arrays::Arrays;
use crate::index::Hits;
use crate::report::{Bend, Contact, Log, Party};
use crate::shape::{Aabb, Sought, Tree};
use crate::simd::*;
use crate::sleep::{Course, Sleep};
use crate::store::{Set, Store};
use crate::{Filter, Key, Workers};
use glam::Vec3;

/// Working memory for one step.
#[derive(Default)]
pub(crate) struct Sensing {
    /// By key, where each particle that was awake started the step, and NaN for the others.
    starts: Vec<Vec3>,
    bends: Vec<Bend>,
    /// The particles that are sensors.
    sensors: Vec<Track>,
    boxes: Vec<(Aabb, u32)>,
    tree: Tree,
    hits: Hits,
}

/// A straight part of a particle's way through the step.
#[derive(Clone, Copy)]
struct Track {
    key: Key,
    filter: Filter,
    is_sensor: bool,
    path: Path,
    /// Where the whole of that way ends.
    end: Vec3,
}

impl Track {
    fn bounds(&self) -> Aabb {
        let start = self.path.start.as_vec3();
        Aabb::around([start, start + self.path.travel])
            .padded(self.path.radius + f32::EPSILON * start.abs().max_element())
    }

    /// The particle's radius at its end, with all that rounding could add to it. What is clear by this is not found
    /// touching again at the start of the next step.
    fn reach_at_end(&self) -> f32 {
        self.path.radius + 2.0 * f32::EPSILON * (self.end.abs() + self.path.travel.abs()).max_element()
    }

    fn contact(&self, share: f32, normal: Vec3, other: Party) -> Contact {
        let centre = self.path.start.as_vec3() + self.path.travel * share;
        Contact::between((self.key, other), (centre, self.path.radius), normal, 0.0)
    }

    #[inline(always)]
    fn cross_collider<S: Simd>(&self, simd: S, id: ColliderId, placed: &Placed, log: &Log) {
        if (placed.finish.sensor || self.is_sensor)
            && placed.finish.filter.meets(self.filter)
            && let Some(Hit { share, normal, .. }) =
                placed.first(simd, [&placed.start, &placed.pose], self.path, Sought::Touch)
        {
            let end = Path { start: self.end.as_dvec3(), travel: Vec3::ZERO, radius: self.reach_at_end(), ..self.path };
            let exited = placed.first(simd, [&placed.pose; 2], end, Sought::Touch).is_none();
            log.add(Contact { exited, ..self.contact(share, normal, Party::Collider(id)) });
        }
    }

    fn cross_particle(&self, sensor: &Self, log: &Log) {
        let ([from, to], reach) = (self.path.during, self.path.radius + sensor.path.radius);
        let apart = (self.path.start - sensor.path.start).as_vec3() - sensor.path.travel * from;
        let travel = self.path.travel - sensor.path.travel * (to - from);
        let slowness = 1.0 / travel.length_squared().max(TINY);
        let closest = -apart.dot(travel) * slowness;
        if self.key != sensor.key
            && self.filter.meets(sensor.filter)
            && (apart + travel * closest.clamp(0.0, 1.0)).length() <= reach
        {
            let half = ((reach * reach - (apart + travel * closest).length_squared()).max(0.0) * slowness).sqrt();
            let share = (closest - half).clamp(0.0, 1.0);
            let normal = (apart + travel * share).normalize_or(Vec3::Y);
            let exited = self.end.distance(sensor.end) > self.reach_at_end() + sensor.reach_at_end();
            log.add(Contact { exited, ..self.contact(share, normal, Party::Particle(sensor.key)) });
        }
    }
}

impl Sensing {
    /// Notes where the particles start.
    pub fn begin_step(&mut self, store: &Store) {
        self.starts.clear();
        self.starts.resize(store.key_bound(), Vec3::NAN);
        for particles in Set::AWAKE.map(|set| &store[set]) {
            particles
                .residents()
                .for_each(|(index, badge)| self.starts[badge.key.0 as usize] = particles.position(index));
        }
    }

    /// A particle's way from its start straight to its end.
    fn track(&self, particles: &Arrays, index: usize) -> Track {
        let (badge, end) = (particles.badges[index], particles.position(index));
        let start = Some(self.starts[badge.key.0 as usize]).filter(|start| !start.is_nan()).unwrap_or(end);
        let path = Path {
            start: start.as_dvec3(),
            travel: end - start,
            radius: particles.offset[index].w(),
            during: [0.0, 1.0],
        };
        Track { key: badge.key, filter: badge.filter, is_sensor: badge.is_sensor(), path, end }
    }

    /// Logs every crossing of the step that has just ended.
    pub fn end_step(&mut self, workers: Workers, store: &Store, colliders: &Colliders, sleep: &Sleep, log: &mut Log) {
        std::mem::swap(&mut self.bends, log.bends());
        self.bends.sort_by_key(|bend| bend.key);
        let (loners, mut sensors) = (&store[Set::Loners], std::mem::take(&mut self.sensors));
        sensors.clear();
        if store.census.sensors > 0 {
            sensors.extend(
                loners.residents().filter(|(_, badge)| badge.is_sensor()).map(|(index, _)| self.track(loners, index)),
            );
        }
        self.boxes.clear();
        self.boxes.extend(sensors.iter().map(Track::bounds).zip(0..));
        self.tree.refill(&mut self.boxes);
        self.sensors = sensors;

        let log = &*log;
        for particles in Set::AWAKE.map(|set| &store[set]) {
            workers.chunks(particles.len(), &particles.badges[..], |first, badges| {
                kernel!(workers.simd, simd => self.sense(simd, particles, first..first + badges.len(), colliders, log));
            });
        }
        if store.sleeping() > 0 {
            kernel!(workers.simd, simd => self.sense_sleepers(simd, &store[Set::Sleepers], colliders, sleep, log));
        }
    }

    #[inline(always)]
    fn sense<S: Simd>(
        &self,
        simd: S,
        particles: &Arrays,
        range: std::ops::Range<usize>,
        colliders: &Colliders,
        log: &Log,
    ) {
        let (mut tracks, mut centres, mut reach) =
            (arrayvec::ArrayVec::<Track, LANES>::new(), Vectors::ZERO, [0.0; LANES]);
        let mut all = range
            .filter(|&index| particles.badges[index].is_resident())
            .flat_map(|index| self.bent(self.track(particles, index)));
        loop {
            tracks.clear();
            tracks.extend(all.by_ref().take(LANES));
            if tracks.is_empty() {
                return;
            }
            for (lane, track) in tracks.iter().enumerate() {
                let centre = track.path.start.as_vec3() + 0.5 * track.path.travel;
                centres.set(lane, centre);
                reach[lane] = track.path.radius
                    + 0.5 * track.path.travel.length()
                    + 2.0 * f32::EPSILON * centre.abs().max_element();
            }
            let (centres, reach, used) = (centres.load(simd), wide(simd, &reach), (1 << tracks.len()) - 1);
            colliders.find(
                #[inline(always)]
                |bounds| bounds.touches(centres, reach) & used,
                |id, placed, lanes| set_bits(lanes).for_each(|lane| tracks[lane].cross_collider(simd, id, placed, log)),
            );
            for (nth, lanes) in self.tree.find(
                #[inline(always)]
                |bounds| bounds.touches(centres, reach) & used,
            ) {
                set_bits(lanes).for_each(|lane| tracks[lane].cross_particle(&self.sensors[nth as usize], log));
            }
        }
    }

    /// A straight track, cut at the particle's bends.
    fn bent(&self, whole: Track) -> impl Iterator<Item = Track> {
        let bends = self.bends[self.bends.partition_point(|bend| bend.key < whole.key)..].iter();
        let end = (whole.path.start.as_vec3() + whole.path.travel, 1.0);
        let corners = bends.take_while(move |bend| bend.key == whole.key).map(|bend| (bend.centre, bend.share));
        corners.chain([end]).scan((whole.path.start.as_vec3(), 0.0), move |last, (to, until)| {
            let (from, since) = std::mem::replace(last, (to, until));
            Some(Track {
                path: Path { start: from.as_dvec3(), travel: to - from, during: [since, until], ..whole.path },
                ..whole
            })
        })
    }

    /// A sleeper keeps its contacts with sensors that stay as they are. The others look for it.
    #[inline(always)]
    fn sense_sleepers<S: Simd>(&mut self, simd: S, sleepers: &Arrays, colliders: &Colliders, sleep: &Sleep, log: &Log) {
        let mut hits = std::mem::take(&mut self.hits);
        let restless =
            colliders.lively().filter(|(_, placed)| placed.finish.sensor && (placed.changed || placed.moves()));
        let regions = restless.map(|(id, placed)| (placed.bounds, Ok(id)));
        for (bounds, sensor) in regions.chain(self.sensors.iter().map(|sensor| (sensor.bounds(), Err(sensor)))) {
            let (start, radius) = bounds.sphere();
            hits.clear();
            sleep.search(simd, sleepers, Course { start, travel: Vec3::ZERO, radius, filter: None }, &mut hits);
            for track in hits.found.iter().map(|&slot| self.track(sleepers, slot as usize)) {
                match sensor {
                    Ok(id) => track.cross_collider(simd, id, &colliders[id], log),
                    Err(sensor) => track.cross_particle(sensor, log),
                }
            }
        }
        self.hits = hits;
    }
}
