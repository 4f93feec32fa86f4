//! The slower path, for a batch that holds an impact or an excess overlap.

use super::{Carried, PairBatch, Turning};
use crate::arrays::Window;
use crate::broad_phase::{LEASH, Outlook};
use crate::clock::Clock;
use crate::contact::{Blend, impact, spin, support};
use crate::report::{Contact, Party};
use crate::simd::*;
use crate::tiles::Findings;

/// Solves a batch whose lasting contacts have been worked out.
#[inline(always)]
pub(super) fn solve<S: Simd>(
    (batch, turning): (&mut PairBatch, Option<&Turning>),
    carried: &Carried<S>,
    particles: &mut Window,
    outlook: Outlook,
    findings: &mut Findings,
    clock: Clock,
) {
    let (simd, touch, mut impulse) = (carried.gap.simd, &carried.touch(batch), carried.impulse(batch));
    let ((a, b), mass, threshold) = (carried.ends.get(simd), carried.mass, wide(simd, &batch.threshold));
    let (share_a, share_b) = (a.gather(particles.motion).1 * mass, b.gather(particles.motion).1 * mass);
    let (mut change, mut shift) = (impulse - touch.held, Wide3::zero(simd));

    let wanted = support::shift(touch, clock);
    if wanted.simd_gt(0.0).any_true() {
        let rows = (&*particles.offset, &outlook.course[findings.base..]);
        let room_a = room(a, touch.normal * -1.0, rows, outlook.progress, clock);
        let room_b = room(b, touch.normal, rows, outlook.progress, clock);
        shift = touch.normal * min(wanted, positive(min(room_a / (share_a + TINY), room_b / (share_b + TINY))));
    }

    let struck = impact::is_struck(touch, threshold, clock);
    let (mut swept, mut unaided) = (Mask::splat(simd, false), touch.velocity);
    if (struck | support::is_deep(touch)).any_true() {
        unaided = a.gather_relative(b, particles.unaided).0;
        swept = support::is_crushed(touch, unaided, clock);
    }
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
            |turning| turning.grip((a, b), particles.spin),
        );
        let motion = (touch.velocity, spin::sliding(grip, touch.velocity, normal));
        let bounce = impact::rebound(normal, motion, pull, time, &blend, clock).only(hit);
        if let Some(turning) = turning {
            for rims in [&mut *particles.spin, &mut *particles.spin_unaided] {
                turning.twist((a, b), rims, [bounce.cross(normal); 2]);
            }
        }

        impulse = Wide3::select(struck, touch.held, impulse);
        change = Wide3::select(struck, bounce, change);
        shift = shift - bounce * time;
        a.add(particles.unaided, bounce * -share_a);
        b.add(particles.unaided, bounce * share_b);

        if findings.log.is_open() {
            let centre =
                b.gather(particles.anchor).0 + b.gather(particles.offset).0 + b.gather(particles.motion).0 * time;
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
    for lane in lanes_of(swept, LANES) {
        let speed = |index: u32| particles.motion[index as usize].xyz().length_squared();
        let faster = if speed(batch.a[lane]) > speed(batch.b[lane]) { batch.a[lane] } else { batch.b[lane] };
        findings.strays.push(findings.base as u32 + faster);
    }
    a.add(particles.offset, shift * -share_a);
    b.add(particles.offset, shift * share_b);
    a.exchange(b, particles.motion, change * mass);
    batch.impulse = impulse.stored();
}

/// How far particles with these offsets can go in a `direction`, and be near their courses or no further from those than
/// now. However many contacts push one, that limits how fast a crowd spreads, and keeps it from becoming strays.
#[inline(always)]
fn room<S: Simd>(
    at: Indices<S>,
    direction: Wide3<S>,
    (offsets, course): (&[Row], &[Row]),
    progress: f32,
    clock: Clock,
) -> Wide<S> {
    let (expected, size) = at.gather(course);
    let astray = at.gather(offsets).0 - expected * (progress - clock.h);
    let (along, limit) = (astray.dot(direction), size * (support::SHIFT_SPEED * progress).min(0.75 * LEASH));
    (positive(limit * limit - astray.length_squared()) + along * along).sqrt() - along
}
