//! Follows one loner that is too fast for its planes.

use super::Surroundings;
use crate::arrays::Window;
use crate::colliders::{Path, Proxies};
use crate::contact::impact::MOST_IMPACTS;
use crate::report::Bounce;
use crate::shape::Sought;
use crate::simd::*;
use glam::{DVec3, Vec3};

/// Takes a loner through its impacts in this substep, and leaves it where `Advance` will carry it to its true end.
#[inline(never)]
pub(super) fn fly<S: Simd>(simd: S, particles: &mut Window, index: usize, proxies: &mut Proxies, around: Surroundings) {
    let Surroundings { walls, colliders, log, clock, .. } = around;
    let (badge, surface, anchor) = (particles.badges[index], particles.surface[index], particles.anchor[index].xyz());
    if particles.motion[index].w() == 0.0 || !badge.is_tangible() {
        return;
    }
    let (radius, mut offset, mut now) =
        (colliders.reach_of(surface.w(), surface.xyz().z, clock.h), particles.offset[index].xyz(), 0.0);
    for impacts in 0..=MOST_IMPACTS {
        let (velocity, left) = (particles.motion[index].xyz(), clock.h - now);
        let path = Path {
            start: anchor.as_dvec3() + offset.as_dvec3(),
            travel: velocity * left,
            radius,
            during: [now * clock.rate, 1.0],
        };
        let mut first =
            colliders.impact(simd, path, badge, clock.h).map(|(hit, barrier)| (hit.share, hit.bend, barrier));
        for wall in walls.iter().filter(|wall| wall.filter.meets(badge.filter)) {
            let (gap, approach) =
                (wall.gap_at(anchor, Row::new(offset, surface.w())).max(0.0), -path.travel.dot(wall.normal));
            if approach > gap + radius * 1e-3 && first.is_none_or(|(share, ..)| gap < share * approach) {
                first = Some((gap / approach, Vec3::ZERO, wall.barrier()));
            }
        }
        let Some((share, bend, barrier)) = first else {
            if impacts > 0 {
                particles.offset[index].set_xyz(offset - velocity * now);
            }
            return;
        };
        (offset, now) = (offset + path.travel * share + bend, now + left * share);
        let touch = (anchor.as_dvec3() + (offset - barrier.normal * radius).as_dvec3(), particles.motion[index].w());
        let change = proxies.strike(colliders, barrier, touch, |barrier, yielding| {
            barrier.rebound(simd, particles, index, (velocity, yielding), now, clock)
        });
        particles.motion[index].add_xyz(change);
        log.bounce(particles, index, &barrier, Bounce { offset, change, time: Some(now) }, clock);
    }
    let still = Path {
        start: anchor.as_dvec3() + offset.as_dvec3(),
        travel: Vec3::ZERO,
        radius,
        during: [now * clock.rate, 1.0],
    };
    offset += colliders.shove(simd, still, badge).unwrap_or_default();
    particles.offset[index].set_xyz(offset - particles.motion[index].xyz() * clock.h);
}

/// Stops a loner at the first collider between `start` and where it has got to. It keeps its velocity.
#[inline(never)]
pub(super) fn hold_back<S: Simd>(simd: S, particles: &mut Window, index: usize, start: DVec3, around: Surroundings) {
    let (badge, surface) = (particles.badges[index], particles.surface[index]);
    let travel =
        (particles.anchor[index].xyz().as_dvec3() + particles.offset[index].xyz().as_dvec3() - start).as_vec3();
    let radius = around.colliders.reach_of(surface.w(), surface.xyz().z, around.clock.h);
    let path = Path { start, travel, radius, during: [1.0; 2] };
    if particles.motion[index].w() > 0.0
        && badge.is_tangible()
        && let Some((_, hit)) = around.colliders.first(simd, (path, badge), Sought::Impact, |_| true)
    {
        particles.offset[index].add_xyz(travel * (hit.share - 1.0));
    }
}
