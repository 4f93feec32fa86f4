//! Logs the lasting contacts of sites.

use super::{NO_PLANE, PLANES, Planes, SiteBatch, Sites};
use crate::arrays::Window;
use crate::colliders::{ColliderId, Colliders};
use crate::report::{Contact, Log, PARTED, Party, TOUCHING};

impl Sites {
    /// Logs the planes that have pushed. At the `end` of a step, it also logs those that touch without pushing.
    pub fn report(&mut self, end: bool, particles: &Window, colliders: &Colliders, log: &Log) {
        for (batch, planes) in self.batches.iter().zip(self.planes.chunks_mut(PLANES)) {
            (0..batch.used).for_each(|lane| batch.report(planes, lane, end, particles, (colliders, log)));
        }
    }
}

impl SiteBatch {
    pub(super) fn report(
        &self,
        planes: &mut [Planes],
        lane: usize,
        end: bool,
        particles: &Window,
        (colliders, log): (&Colliders, &Log),
    ) {
        let index = self.particles[lane] as usize;
        let (badge, offset, reach) = (particles.badges[index], particles.offset[index].xyz(), self.reach[lane]);
        for planes in &mut planes[..self.depth] {
            let (pushed, normal, id) =
                (std::mem::take(&mut planes.pushed[lane]), planes.normal.get(lane), ColliderId(planes.collider[lane]));
            let gap = planes.clearance[lane] - planes.passed[lane] + offset.dot(normal);
            if gap < 0.5 * NO_PLANE
                && (pushed > 0.0 || end && gap < PARTED * reach)
                && (badge.reports || colliders[id].finish.reports)
            {
                log.add(Contact {
                    own: Party::Particle(badge.key),
                    other: Party::Collider(id),
                    point: particles.anchor[index].xyz() + (offset - normal * (reach + gap)),
                    normal,
                    impulse: pushed / particles.motion[index].w(),
                    touching: pushed > 0.0 || gap < TOUCHING * reach,
                    exited: false,
                });
            }
        }
    }
}
