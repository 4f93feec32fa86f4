//! The slower path, for a batch that holds an impact or an excess overlap.

use super::{PairBatch, Turning};
use crate::arrays::Window;
use crate::broad_phase::{LEASH, Outlook};
use crate::clock::Clock;
use crate::contact::{Blend, Touch, impact, spin, support};
use crate::report::{Contact, Party};
use crate::simd::*;
use crate::tiles::Findings;

/// Solves a batch whose lasting contacts come to `impulse`.
#[inline(always)]
pub(super) fn solve<S: Simd>(
    (batch, turning): (&mut PairBatch, Option<&Turning>),
    touch: &Touch<S>,
    mut impulse: Wide3<S>,
    particles: &mut Window,
    outlook: Outlook,
    findings: &mut Findings,
    clock: Clock,
) {
    let (course, progress) = (&outlook.course[findings.base..], outlook.progress);
    let simd = touch.gap.simd;
    let (a, b) = batch.ends(simd, particles.len());
    let ((velocity_a, lightness_a), (velocity_b, lightness_b)) =
        (a.gather(particles.motion), b.gather(particles.motion));
    let mass = 1.0 / (lightness_a + lightness_b);
    let (share_a, share_b) = (lightness_a * mass, lightness_b * mass);
    let mut change = impulse - touch.held;
    let unaided = a.gather_relative(b, particles.unaided).0;
    let mut swept = support::is_crushed(touch, unaided, clock);

    // However many contacts push a particle one way, it stays near its expected path. That limits how fast a crowd
    // spreads, and keeps it from becoming a crowd of strays.
    let limit = (support::SHIFT_SPEED * progress).min(0.75 * LEASH);
    let ((expected_a, size_a), (expected_b, size_b)) = (a.gather(course), b.gather(course));
    let astray_a = a.gather(particles.offset).0 - expected_a * (progress - clock.h);
    let astray_b = b.gather(particles.offset).0 - expected_b * (progress - clock.h);
    let (room_a, room_b) =
        (room(astray_a, touch.normal * -1.0, size_a * limit), room(astray_b, touch.normal, size_b * limit));
    let room = min(room_a / (share_a + TINY), room_b / (share_b + TINY));
    let mut shift = touch.normal * min(support::shift(touch, clock), positive(room));

    let threshold = wide(simd, &batch.threshold);
    let struck = impact::is_struck(touch, threshold, clock);
    if struck.any_true() {
        let (surface_a, surface_b) = (a.gather(particles.surface), b.gather(particles.surface));
        let reach = surface_a.1 + surface_b.1;
        let mut blend = Blend::of(surface_a, surface_b);
        let struck = impact::confirm(struck, touch, unaided, threshold, &mut blend, clock);
        let fast = struck & impact::needs_sweep(touch.velocity, reach, clock);
        swept |= fast;
        let apart = touch.normal * (touch.gap + reach);
        let time = impact::time_of_touch(apart, touch.velocity, reach);
        let hit = struck & !fast & time.simd_lt(clock.h);
        let time = only(hit, time);
        let normal = (apart + touch.velocity * time).direction_and_length().0;
        let pull = a.gather_relative(b, particles.drive).0;
        let grip = turning.map(
            #[inline(always)]
            |turning| turning.grip(simd, batch, particles),
        );
        let motion = (touch.velocity, spin::sliding(grip, touch.velocity, normal));
        let bounce = impact::rebound(normal, motion, pull, time, &blend, clock).only(hit);
        if let Some(turning) = turning {
            for rims in [&mut *particles.spin, &mut *particles.spin_unaided] {
                turning.twist((a, b), rims, bounce.cross(normal), Wide3::zero(simd));
            }
        }

        impulse = Wide3::select(struck, touch.held, impulse);
        change = Wide3::select(struck, bounce, change);
        shift = shift - bounce * time;
        a.add(particles.unaided, bounce * -share_a);
        b.add(particles.unaided, bounce * share_b);

        if findings.log.is_open() {
            let centre = b.gather(particles.anchor).0 + b.gather(particles.offset).0 + velocity_b * time;
            let impulse = bounce.dot(normal) * mass;
            for lane in lanes_of(hit, used_lanes(&batch.b, &batch.a)) {
                let badges = [batch.b[lane], batch.a[lane]].map(|index| particles.badges[index as usize]);
                if badges.iter().any(|badge| badge.reports) {
                    let sphere = (centre.lane(lane), surface_b.1[lane]);
                    findings.log.add(Contact::between(
                        (badges[0].key, Party::Particle(badges[1].key)),
                        sphere,
                        normal.lane(lane),
                        impulse[lane],
                    ));
                }
            }
        }
    }
    let faster_is_a = velocity_a.length_squared().simd_gt(velocity_b.length_squared());
    for lane in lanes_of(swept, LANES) {
        findings.strays.push(findings.base as u32 + if faster_is_a.test(lane) { batch.a[lane] } else { batch.b[lane] });
    }
    a.add(particles.offset, shift * -share_a);
    b.add(particles.offset, shift * share_b);
    a.exchange(b, particles.motion, change * mass);
    batch.impulse = impulse.stored();
}

/// How far a point that is `astray` of a centre can go in a `direction`, and be within `limit` of it or no further
/// from it than now.
#[inline(always)]
fn room<S: Simd>(astray: Wide3<S>, direction: Wide3<S>, limit: Wide<S>) -> Wide<S> {
    let along = astray.dot(direction);
    (positive(limit * limit - astray.length_squared()) + along * along).sqrt() - along
}
