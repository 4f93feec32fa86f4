//! The planes of sites that are on bodies.

use super::{Planes, SiteBatch};
use crate::arrays::Window;
use crate::clock::Clock;
use crate::colliders::{ColliderId, Motions, Proxies};
use crate::contact::face::{Balls, Event};
use crate::simd::*;
use crate::sleep::{QUIET_REVIEWS, QUIET_SPEED, RESTLESS};

/// A particle stirs a body when it is this many times too fast to be quiet: once it has gone some way, or at once.
/// Lower has a body and its bed wake each other for ever with the jolts of their own waking.
const STIRRING: [f32; 2] = [4.0, 64.0];

impl SiteBatch {
    /// Counts the particles that may push each body in this substep. `tremor` is how many substeps' fall a particle
    /// that is at rest can have.
    #[inline(always)]
    pub(super) fn count<S: Simd>(
        &self,
        simd: S,
        planes: &[Planes],
        (particles, motions): (&mut Window, &Motions),
        proxies: &mut Proxies,
        (tremor, clock): (f32, Clock),
    ) {
        let (at, reach) = (Indices::new(simd, &self.particles, particles.len()), wide(simd, &self.reach));
        let (offset, velocity, pull) =
            (at.gather(particles.offset).0, at.gather(particles.motion).0, at.gather(particles.surface).0.z);
        let has_gone = at.gather(particles.unaided).1.simd_gt(reach * (0.75 * RESTLESS));
        let too_fast = has_gone.select(splat(simd, STIRRING[0]), splat(simd, STIRRING[1])) * QUIET_SPEED;
        let stirs = velocity.length().simd_gt((pull * reach).sqrt() * too_fast + pull * (tremor * clock.h));
        for planes in &planes[..self.depth] {
            let face = planes.face(offset, reach, clock);
            let closes = (face.gap + (velocity - face.velocity).dot(face.normal) * clock.h).simd_lt(0.0);
            let pushes = closes | planes.hold.impulse.load(simd).max_magnitude().simd_gt(0.0);
            for lane in set_bits((pushes | stirs).to_bitmask() & u64::from(planes.on_bodies))
                .take_while(|&lane| lane < self.used)
            {
                let proxy = proxies.of(ColliderId(planes.collider[lane]));
                // A sleeper would take its push off the body.
                let quiet = &mut particles.badges[self.particles[lane] as usize].quiet;
                *quiet = if motions.is_dynamic(proxy.id) { (*quiet).min(QUIET_REVIEWS - 1) } else { *quiet };
                proxy.pushers += u32::from(pushes.test(lane));
                proxy.stirred |= stirs.test(lane);
            }
        }
    }
}

impl Planes {
    /// How much further than the particle each plane yields to an impulse along its normal, and at most across it.
    #[inline(always)]
    pub(super) fn yielding<S: Simd>(&self, balls: &Balls<S>, motions: &Motions) -> [Wide<S>; 2] {
        let simd = balls.radius.simd;
        let (inertia, normal, arm) = (
            motions.inertia(Indices::new(simd, &self.collider, motions.len())),
            self.normal.load(simd),
            self.arm.load(simd),
        );
        let (moment, scale) = (arm.cross(normal), max(inertia.pushers, splat(simd, 1.0)) / balls.lightness);
        let turning = inertia.turned(moment).dot(moment);
        let sliding = inertia.lightness() + positive(inertia.turning_at(arm) - turning);
        [(inertia.moved(normal).dot(normal) + turning) * scale, sliding * scale]
    }

    /// Gives the bodies' proxies the opposite of what the planes have just given the particles.
    #[inline(always)]
    pub(super) fn react<S: Simd>(
        &self,
        balls: &Balls<S>,
        event: Option<&Event<S>>,
        used: usize,
        proxies: &mut Proxies,
    ) {
        let simd = balls.radius.simd;
        let (mass, arm) = (-1.0 / balls.lightness, self.arm.load(simd));
        let (load, kick) =
            (self.hold.impulse.load(simd) * mass, event.map_or(Wide3::zero(simd), |event| event.bounce) * mass);
        let moments = [arm.cross(load) + self.hold.rolling.load(simd) * (balls.radius * mass), arm.cross(kick)];
        let pushes = (load.max_magnitude() + kick.max_magnitude()).simd_gt(0.0);
        for lane in set_bits(pushes.to_bitmask() & u64::from(self.on_bodies)).take_while(|&lane| lane < used) {
            let proxy = proxies.of(ColliderId(self.collider[lane]));
            proxy.load = [proxy.load[0] + load.lane(lane), proxy.load[1] + moments[0].lane(lane)];
            proxy.kick = [proxy.kick[0] + kick.lane(lane), proxy.kick[1] + moments[1].lane(lane)];
        }
    }
}
