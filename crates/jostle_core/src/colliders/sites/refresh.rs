//! Finds a site's planes again, and hands each the hold of the old plane that is most like it.

use super::{
    COVERED_TRAVEL, Candidate, MOST_LIFT, MOST_PRESS, NO_PLANE, PLANES, Planes, STRIDE, Setting, Sighting, SiteBatch,
};
use crate::arrays::Window;
use crate::contact::face::Held;
use crate::simd::*;
use glam::Vec3;

/// Normals that are less alike than this belong to different contacts.
const ALIKE: f32 = 0.5;

impl SiteBatch {
    /// Looks at a lane's candidates from where its particle will be `ahead` seconds on.
    #[inline(never)]
    pub(super) fn refresh<S: Simd>(
        &mut self,
        simd: S,
        planes: &mut [Planes; PLANES],
        lane: usize,
        (candidates, ahead, sightings): (&[Candidate], f32, &mut Vec<Sighting>),
        particles: &mut Window,
        Setting { colliders, log, clock }: Setting,
    ) {
        if log.is_open() {
            self.report(planes, lane, false, particles, (colliders, log));
        }
        let (index, reach) = (self.particles[lane] as usize, self.reach[lane]);
        let velocity = particles.motion[index].xyz();
        let origin = particles.offset[index].xyz() + velocity * ahead;
        let centre = particles.anchor[index].xyz().as_dvec3() + origin.as_dvec3();
        let carried =
            if self.range[lane] < 0.0 { colliders[candidates[0].collider].speed_within(0.0) } else { self.speed[lane] };
        let range = STRIDE * reach + 1.5 * ((velocity.length() + carried) * clock.h).min(COVERED_TRAVEL * reach);
        let mut survey = colliders.survey(simd, candidates, (centre, reach, range), sightings);
        // Planes are solved from the last to the first, and what stands still has the last word.
        survey.planes.sort_by_key(|plane| colliders[plane.collider].moves());
        self.deepen(planes, survey.planes.len());

        let mut holds = [None; PLANES];
        for old in &planes[..self.depth] {
            let (normal, held) = (old.normal.get(lane), old.hold.get(lane));
            if held != Held::default() {
                particles.warm(index, normal, held, -1.0);
                let free = survey.planes.iter().zip(&mut holds).filter(|(_, hold)| hold.is_none());
                let likeness =
                    free.map(|(plane, hold)| (plane.normal.dot(normal), hold)).filter(|(alike, _)| *alike > ALIKE);
                likeness.max_by(|a, b| a.0.total_cmp(&b.0)).into_iter().for_each(|(_, hold)| *hold = Some(held));
            }
        }

        for planes in &mut planes[survey.planes.len()..self.depth] {
            for lane in self.lanes_like(lane) {
                planes.hold.set(lane, Held::default());
                planes.normal.set(lane, Vec3::ZERO);
                (planes.clearance[lane], planes.collider[lane]) = (NO_PLANE, 0);
                planes.on_bodies &= !(1 << lane);
            }
        }
        for ((plane, planes), hold) in survey.planes.iter().zip(planes).zip(holds) {
            let (placed, normal, held) = (&colliders[plane.collider], plane.normal, hold.unwrap_or_default());
            let (surface, belt, moves) =
                (placed.finish.surface, placed.belt(normal), placed.moves() || placed.body.is_some());
            let (mut clearance, mut lever, mut moment) =
                (plane.distance - reach - origin.dot(normal), Vec3::ZERO, Vec3::ZERO);
            if moves {
                let [shift, swing] = colliders.motions.travel_of(plane.collider);
                let arm = placed.arm(centre);
                (lever, moment) = (arm - origin + shift, arm.cross(normal));
                clearance += shift.dot(normal) + swing.dot(moment);
            }
            particles.warm(index, normal, held, 1.0);
            self.moving |= moves;
            let weight = (-particles.drive[index].xyz().dot(normal)).max(0.0) * clock.h;
            for lane in self.lanes_like(lane) {
                planes.hold.set(lane, held);
                planes.normal.set(lane, normal);
                planes.velocity.set(lane, belt);
                planes.belt.set(lane, belt);
                planes.lever.set(lane, lever);
                planes.moment.set(lane, moment);
                (planes.clearance[lane], planes.collider[lane]) = (clearance, plane.collider.0);
                planes.on_bodies = planes.on_bodies & !(1 << lane) | u8::from(placed.body.is_some()) << lane;
                planes.friction[lane] = surface.friction.sqrt() * particles.surface[index].xyz().x;
                (planes.restitution[lane], planes.resistance[lane]) = (surface.restitution, surface.resistance);
                planes.press[lane] = MOST_PRESS * reach * clock.rate + MOST_LIFT * weight;
                planes.threshold[lane] = self.thresholds[usize::from(surface.restitution > 0.0)][lane];
            }
        }
        for lane in self.lanes_like(lane) {
            self.origin.set(lane, origin);
            (self.room[lane], self.range[lane]) = (survey.distance - reach, range);
            (self.speed[lane], self.drifted[lane]) = (survey.speed, 0.0);
        }
    }

    /// A lane, and any spare ones that repeat it.
    #[inline(always)]
    fn lanes_like(&self, lane: usize) -> impl Iterator<Item = usize> + use<> {
        set_bits(if lane == 0 { 0xFF << self.used & 0xFF | 1 } else { 1 << lane })
    }
}
