//! Eight particles against a plane each, which has no give unless it is on a body. Walls, colliders and bodies all come
//! to this.

use super::spin::{self, Grip};
use super::support::Temper;
use super::{Blend, Touch, impact, support};
use crate::Surface;
use crate::arrays::Window;
use crate::clock::Clock;
use crate::report::Bounce;
use crate::simd::*;
use glam::Vec3;

/// Depth in a face, in radii, that is put down to rounding and left. Zero would send every resting particle down the
/// slower path.
const ROUNDING_DEPTH: f32 = 1e-3;

/// What a face gave one particle in the last substep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Held {
    /// Added to its velocity.
    pub impulse: Vec3,
    /// The torque against rolling.
    pub rolling: Vec3,
}

impl Held {
    #[inline]
    pub fn times(self, scale: f32) -> Self {
        Self { impulse: self.impulse * scale, rolling: self.rolling * scale }
    }
}

/// [`Held`], for eight.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hold {
    pub impulse: Vectors,
    pub rolling: Vectors,
}

impl Hold {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Held {
        Held { impulse: self.impulse.get(lane), rolling: self.rolling.get(lane) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, held: Held) {
        self.impulse.set(lane, held.impulse);
        self.rolling.set(lane, held.rolling);
    }
}

/// Eight planes.
#[derive(Clone, Copy)]
pub(crate) struct Face<S: Simd> {
    /// Towards the particle.
    pub normal: Wide3<S>,
    pub gap: Wide<S>,
    /// Of the surface.
    pub velocity: Wide3<S>,
    /// The velocity of a particle's rim if it turned with the surface.
    pub rim: Wide3<S>,
    /// The contact's friction.
    pub friction: Wide<S>,
    /// The face's own restitution and rolling resistance.
    pub restitution: Wide<S>,
    pub resistance: Wide<S>,
    /// The slowest approach that is an impact, in m/s.
    pub threshold: Wide<S>,
    /// The most that a lasting contact adds to the velocity in a substep.
    pub most_load: Wide<S>,
    /// The furthest that overlap is removed in a substep.
    pub most_shift: Wide<S>,
    /// Faster impacts are left to a sweep. See [`impact::needs_sweep`].
    pub sweep_reach: Wide<S>,
    /// If some lanes are on bodies: how much further than the particle each yields to an impulse along the normal and
    /// across it, and how their contacts give.
    pub yielding: Option<([Wide<S>; 2], Temper)>,
}

impl<S: Simd> Face<S> {
    /// One still plane that stops anything, for particles that `blend` describes.
    #[inline(always)]
    pub fn still(normal: Vec3, gap: Wide<S>, surface: Surface, friction: Wide<S>, threshold: Wide<S>) -> Self {
        let (simd, endless) = (gap.simd, splat(gap.simd, f32::INFINITY));
        Self {
            normal: Wide3::splat(simd, normal),
            gap,
            velocity: Wide3::zero(simd),
            rim: Wide3::zero(simd),
            friction,
            restitution: splat(simd, surface.restitution),
            resistance: splat(simd, surface.resistance),
            threshold,
            most_load: endless,
            most_shift: endless,
            sweep_reach: endless,
            yielding: None,
        }
    }
}

/// Eight particles, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Balls<S: Simd> {
    pub offset: Wide3<S>,
    pub radius: Wide<S>,
    pub velocity: Wide3<S>,
    pub lightness: Wide<S>,
    /// Absent if nothing in the world spins.
    pub spin: Option<Spin<S>>,
}

/// The spin of eight particles.
#[derive(Clone, Copy)]
pub(crate) struct Spin<S: Simd> {
    pub rim: Wide3<S>,
    /// [`spin::AGILITY`], or zero where contacts do not turn the particle.
    pub agility: Wide<S>,
    pub resistance: Wide<S>,
}

/// What only an impact needs to know about eight particles.
pub(crate) struct Details<S: Simd> {
    /// The velocity without the warm start.
    pub unaided: Wide3<S>,
    pub acceleration: Wide3<S>,
    /// Of each particle with itself.
    pub blend: Blend<S>,
}

impl<S: Simd> Details<S> {
    #[inline(always)]
    pub fn gather(at: Indices<S>, particles: &Window) -> Self {
        let surface = at.gather(particles.surface);
        Self {
            unaided: at.gather(particles.unaided).0,
            acceleration: at.gather(particles.drive).0,
            blend: Blend::of(surface, surface),
        }
    }
}

/// What happened in a batch that held an impact or an overlap.
#[derive(Clone, Copy)]
pub(crate) struct Event<S: Simd> {
    /// The lanes that bounced, and those that only a sweep can stop.
    pub bounced: Mask<S>,
    pub swept: Mask<S>,
    /// The change of velocity, and when in the substep it came.
    pub bounce: Wide3<S>,
    pub time: Wide<S>,
    /// Where the particle was then.
    pub offset: Wide3<S>,
    /// How deep it was in the face.
    pub depth: Wide<S>,
}

impl<S: Simd> Event<S> {
    /// One lane's bounce.
    #[inline(always)]
    pub fn in_lane(&self, lane: usize) -> Bounce {
        Bounce { offset: self.offset.lane(lane), change: self.bounce.lane(lane), time: Some(self.time[lane]) }
    }
}

impl<S: Simd> Balls<S> {
    #[inline(always)]
    pub fn gather(at: Indices<S>, particles: &Window) -> Self {
        let ((offset, radius), (velocity, lightness)) = (at.gather(particles.offset), at.gather(particles.motion));
        let mut spin = None;
        if !particles.spin.is_empty() {
            let (rim, agility) = at.gather(particles.spin);
            spin = Some(Spin { rim, agility, resistance: at.gather(particles.spin_unaided).1 });
        }
        Self { offset, radius, velocity, lightness, spin }
    }

    /// Writes back the velocity and the spin.
    #[inline(always)]
    pub fn scatter(&self, at: Indices<S>, particles: &mut Window) {
        at.scatter(particles.motion, self.velocity, self.lightness);
        if let Some(spin) = &self.spin {
            at.scatter(particles.spin, spin.rim, spin.agility);
        }
    }

    /// Writes back the offset after an event, and keeps its bounce out of the warm start.
    #[inline(always)]
    pub fn scatter_event(&self, at: Indices<S>, particles: &mut Window, event: &Event<S>, normal: Wide3<S>) {
        at.scatter(particles.offset, self.offset, self.radius);
        at.add(particles.unaided, event.bounce);
        if let Some(spin) = &self.spin {
            at.add(particles.spin_unaided, event.bounce.cross(normal) * spin.agility);
        }
    }

    /// Adds a change of velocity that acts where `normal` points from, and a torque.
    #[inline(always)]
    pub fn push(&mut self, normal: Wide3<S>, change: Wide3<S>, torque: Wide3<S>) {
        self.velocity = self.velocity + change;
        if let Some(spin) = &mut self.spin {
            spin.rim = spin.rim + (change.cross(normal) + torque) * spin.agility;
        }
    }

    /// One relaxation against the faces, whose last `hold` is already in the velocities.
    #[inline(always)]
    pub fn meet(
        &mut self,
        face: &Face<S>,
        hold: &mut Hold,
        clock: Clock,
        details: impl FnOnce() -> Details<S>,
    ) -> Option<Event<S>> {
        let (simd, normal) = (face.gap.simd, face.normal);
        let (mut grip, mut share) = (None, None);
        let (mut held, mut target) = (hold.impulse.load(simd), positive(face.gap) * -clock.rate);
        if let Some(spin) = self.spin {
            grip = Some(Grip { rim: spin.rim, share: 1.0 / (spin.agility + 1.0) });
        }
        // The law goes by changes to the relative velocity, of which the particle takes only a share from a body.
        if let Some((yielding, _)) = face.yielding {
            grip = Some(Grip::yielding(self.spin.map(|spin| (spin.rim, spin.agility)), yielding));
            (held, share) = (held * (yielding[0] + 1.0), Some(1.0 / (yielding[0] + 1.0)));
        }

        let touch = Touch::new(normal, face.gap, self.velocity - face.velocity, self.radius, held).with(grip);
        if let Some((yielding, temper)) = face.yielding {
            target = yielding[0].simd_gt(0.0).select(support::soft_target(&touch, temper, clock), target);
        }
        let mut load = min(support::load_for(&touch, target), face.most_load);
        let mut impulse = support::impulse(normal, load, support::sticking(&touch), face.friction);
        let (mut change, mut event) = (impulse - held, None);

        let struck = impact::is_struck(&touch, face.threshold, clock);
        if (struck | face.gap.simd_lt(self.radius * -ROUNDING_DEPTH)).any_true() {
            let Details { unaided, acceleration, blend } = details();
            let mut blend =
                Blend { friction: face.friction, restitution: max(blend.restitution, face.restitution), ..blend };
            let struck = impact::confirm(struck, &touch, unaided - face.velocity, face.threshold, &mut blend, clock);
            let swept = struck & impact::needs_sweep(touch.velocity, face.sweep_reach, clock);
            let bounced = struck & !swept;
            let time = only(bounced, positive(face.gap) / -touch.parting);
            let motion = (touch.velocity, touch.sliding);
            let bounce = impact::rebound(normal, motion, acceleration, time, &blend, clock).only(bounced);
            (impulse, change) = (Wide3::select(struck, held, impulse), Wide3::select(struck, bounce, change));
            load = struck.select(touch.load, load);

            // An earlier bounce may have put the start of the path behind this face, and not its end.
            let depth = positive(-face.gap - only(!bounced, positive(touch.parting * clock.h)));
            let mut shift = min(depth, face.most_shift);
            if let Some((yielding, _)) = face.yielding {
                shift = yielding[0].simd_gt(0.0).select(min(shift, support::shift(&touch, clock)), shift);
            }
            let offset = self.offset + self.velocity * time;
            event = Some(Event { bounced, swept, bounce: part(bounce, share), time, offset, depth });
            self.offset = self.offset + normal * shift - bounce * time;
        }
        self.push(normal, part(change, share), Wide3::zero(simd));
        hold.impulse = part(impulse, share).stored();
        if let Some(share) = share {
            load *= share;
        }

        if let Some(Spin { rim, agility, resistance }) = self.spin {
            let (held, limit) = (hold.rolling.load(simd), max(resistance, face.resistance) * positive(load));
            if (limit + held.max_magnitude()).simd_gt(0.0).any_true() {
                let rolling = spin::resistance(held, rim - face.rim, agility, limit);
                self.push(normal, Wide3::zero(simd), rolling - held);
                hold.rolling = rolling.stored();
            }
        }
        event
    }
}

/// A share of a vector, or all of it.
#[inline(always)]
fn part<S: Simd>(vector: Wide3<S>, share: Option<Wide<S>>) -> Wide3<S> {
    if let Some(share) = share { vector * share } else { vector }
}

impl Window<'_> {
    /// Adds what a face holds to one particle's warm start, `times` times.
    #[inline]
    pub fn warm(&mut self, index: usize, normal: Vec3, held: Held, times: f32) {
        self.motion[index].add_xyz(held.impulse * times);
        if let Some(spin) = self.spin.get_mut(index) {
            spin.add_xyz((held.impulse.cross(normal) + held.rolling) * (spin.w() * times));
        }
    }
}
