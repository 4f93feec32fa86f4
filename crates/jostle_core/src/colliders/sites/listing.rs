//! Lists the particles that can reach a collider, eight at a time, and the leaves that each can reach.

use super::{Candidate, NO_PLANE, PLANES, Planes, SiteBatch, Sites};
use crate::arrays::{Window, lanes_where};
use crate::clock::Clock;
use crate::colliders::Colliders;
use crate::contact::face::Held;
use crate::contact::{Blend, impact};
use crate::shape::Leaf;
use crate::simd::*;
use glam::Vec3;

impl Sites {
    /// Replaces the sites. Each particle stays in its row of `spheres`, from its anchor, for `span` seconds.
    #[inline(never)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        particles: &Window,
        spheres: &[Row],
        colliders: &Colliders,
        (span, clock): (f32, Clock),
    ) {
        self.clear();
        let mut found = std::mem::take(&mut self.scratch.found);
        routine!(simd => for first in particles.blocks() {
            let ((middle, reach), anchor) = (load(simd, spheres, first), load(simd, particles.anchor, first).0);
            let (centre, badges) = (anchor + middle, &particles.badges[first..]);
            let reach = reach + centre.max_magnitude() * (4.0 * f32::EPSILON);
            found.clear();
            colliders.find(
                #[inline(always)]
                |bounds| bounds.touches(centre, reach),
                #[inline(always)]
                |collider, placed, lanes| {
                    let stops = lanes_where(simd, badges, |badge| placed.stops(*badge) && badge.is_tangible());
                    let lanes = lanes & (stops & load(simd, particles.motion, first).1.simd_gt(0.0)).to_bitmask();
                    let arm = centre - Wide3::splat(simd, placed.pose.position.as_vec3());
                    let swing = (placed.angular_velocity.length() * span).min(2.0);
                    let reach = reach + (arm.length() + reach + placed.centre.length()) * (swing + 4.0 * f32::EPSILON) + (placed.velocity.length() * span + 2.0 * placed.leash());
                    let local = arm.times(placed.pose.turn.transpose());
                    for (leaf, mut lanes) in placed.geometry.tree.find(#[inline(always)] |bounds| bounds.touches(local, reach) & lanes) {
                        if let Leaf::Primitive(primitive) = &placed.geometry.leaves[leaf as usize].1 {
                            lanes &= primitive.nearest(local).distance.simd_lt(reach).to_bitmask();
                        }
                        found.push((Candidate { collider, leaf }, lanes));
                    }
                },
            );
            let near = found.iter().fold(0, |near, (_, lanes)| near | lanes);
            for lane in set_bits(near).take_while(|lane| first + lane < particles.len()) {
                self.candidates.extend(found.iter().filter(|(_, lanes)| lanes >> lane & 1 != 0).map(|&(candidate, _)| candidate));
                let surface = particles.surface[first + lane];
                let by_body = colliders.any_body() && found.iter().any(|(it, lanes)| lanes >> lane & 1 != 0 && colliders[it.collider].body.is_some());
                self.add((first + lane) as u32, colliders.reach_of(surface.w(), surface.xyz().z, clock.h), by_body);
            }
        });
        self.scratch.found = found;
        routine!(simd => for batch in &mut self.batches {
            let surface = Indices::new(simd, &batch.particles, particles.len()).gather(particles.surface);
            let (blend, reach) = (Blend::of(surface, surface), wide(simd, &batch.reach) * 2.0);
            batch.pull = if blend.pull[0] > 0.0 { blend.pull[0] } else { f32::INFINITY };
            let bouncy = Blend { restitution: splat(simd, 1.0), ..blend };
            // A point is so small that one substep's fall would count as an impact.
            let least = blend.pull * (2.0 * clock.h);
            batch.thresholds = [max(impact::threshold(&blend, reach, clock), least).to_array(), max(impact::threshold(&bouncy, reach, clock), least).to_array()];
        });
    }

    pub fn clear(&mut self) {
        self.batches.clear();
        self.candidates.clear();
        self.proxies.0.clear();
    }

    /// Gives a particle a site, with the candidates that came after the last one's.
    fn add(&mut self, particle: u32, reach: f32, by_body: bool) {
        if self.batches.last().is_none_or(|batch| batch.used == LANES) {
            let start = self.batches.last().map_or(0, |batch| batch.starts[LANES]);
            // A range below zero has the planes found at once.
            let (particles, reach, range) = ([particle; LANES], [reach; LANES], [-1.0; LANES]);
            self.batches.push(SiteBatch {
                particles,
                reach,
                range,
                room: range,
                starts: [start; LANES + 1],
                ..Default::default()
            });
            self.planes.resize_with(self.planes.len().max(self.batches.len() * PLANES), Planes::default);
        }
        let batch = self.batches.last_mut().expect("there is one now");
        (batch.particles[batch.used], batch.reach[batch.used]) = (particle, reach);
        batch.by_bodies |= u8::from(by_body) << batch.used;
        batch.used += 1;
        batch.starts[batch.used] = self.candidates.len() as u32;
    }

    /// Has fresh sites start from the normals and holds that their particles had, and applies those as a warm start.
    pub fn inherit<I: Iterator<Item = (Vec3, Held)>>(&mut self, particles: &mut Window, had: impl Fn(u32) -> I) {
        for (batch, planes) in self.batches.iter_mut().zip(self.planes.chunks_mut(PLANES)) {
            for lane in 0..batch.used {
                for (nth, (normal, held)) in had(batch.particles[lane]).take(PLANES).enumerate() {
                    batch.deepen(planes, nth + 1);
                    planes[nth].normal.set(lane, normal);
                    planes[nth].hold.set(lane, held);
                    particles.warm(batch.particles[lane] as usize, normal, held, 1.0);
                }
            }
        }
    }
}

impl SiteBatch {
    /// Makes room for `depth` planes.
    #[inline]
    pub(super) fn deepen(&mut self, planes: &mut [Planes], depth: usize) {
        while self.depth < depth {
            planes[self.depth] = Planes { clearance: [NO_PLANE; LANES], ..Planes::default() };
            self.depth += 1;
        }
    }
}
