//! Force fields, eight particles at a time.

use crate::arrays::{Badge, lanes_where};
use crate::limits::MAX_ACCELERATION;
use crate::simd::*;
use glam::{Mat3, Vec3};

/// A force that acts within a region.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Field {
    /// What it does.
    pub law: Law,
    /// Its centre, in metres.
    pub centre: Vec3,
    /// Takes a vector from the centre to where the region's edge is 1 away. Zero makes the region everything.
    pub to_unit: Mat3,
    /// Whether the region is a box, in place of a sphere.
    pub boxy: bool,
    /// The strength at `x` of the way to the edge is `1 − fade[0]·x − fade[1]·x² − fade[2]·x³`.
    pub fade: [f32; 3],
    /// It acts only on members of these layers. `None` is every particle.
    pub layers: Option<u32>,
    /// One for each axis that it may push along, and zero for the others.
    pub axes: Vec3,
}

/// What a [`Field`] does at full strength.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Law {
    /// Brings particles to `velocity` at the rate `drag`, per second.
    Wind { velocity: Vec3, drag: f32 },
    /// Accelerates them towards the centre by `strength` m/s², which falls with the square beyond `core` metres.
    Attractor { strength: f32, core: f32 },
    /// Brings them to `speed` m/s around the unit `axis`, at the rate `drag`.
    Vortex { axis: Vec3, speed: f32, drag: f32 },
    /// Accelerates them by about `strength` m/s², in eddies `size` metres across that have turned `phase` times.
    Turbulence { strength: f32, size: f32, phase: f32 },
    /// Lifts them by `gravity`'s opposite times the mass of fluid that they displace below the centre, and damps
    /// them by `drag` when they are under.
    Buoyancy { gravity: Vec3, density: f32, drag: f32 },
    /// Accelerates them away from the centre by `strength` m/s².
    Blast { strength: f32 },
}

/// Eight particles, as a field sees them.
pub(crate) struct Subjects<'a, S: Simd> {
    pub position: Wide3<S>,
    pub radius: Wide<S>,
    pub lightness: Wide<S>,
    /// From the first of them on.
    pub badges: &'a [Badge],
}

impl Field {
    /// The radius of a sphere around the centre that holds the region.
    pub(crate) fn reach(&self) -> f32 {
        let axes = self.to_unit.transpose();
        let half = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()).recip();
        if self.boxy { Vec3::select(self.axes.cmpeq(Vec3::ZERO), Vec3::ZERO, half).length() } else { half.x }
    }
}

impl<S: Simd> Subjects<'_, S> {
    /// An acceleration and a damping, with the fields' added.
    #[inline(always)]
    pub fn feel(&self, fields: &[Field], (mut acceleration, mut damping): (Wide3<S>, Wide<S>)) -> (Wide3<S>, Wide<S>) {
        for field in fields {
            let Some((outward, inside, strength)) = self.within(field) else { continue };
            let (push, drag) = self.obey(field, outward);
            let push = Wide3 { x: push.x * field.axes.x, y: push.y * field.axes.y, z: push.z * field.axes.z };
            acceleration = acceleration + (push * strength).only(inside);
            damping += only(inside, drag * strength);
        }
        (acceleration, damping)
    }

    /// The velocity of the air: the sum of the winds and vortices, whatever their drag.
    #[inline(always)]
    pub fn air(&self, fields: &[Field]) -> Wide3<S> {
        let mut air = Wide3::zero(self.radius.simd);
        for field in fields {
            let law = match field.law {
                Law::Wind { velocity, .. } => Law::Wind { velocity: velocity * field.axes, drag: 1.0 },
                Law::Vortex { axis, speed, .. } => Law::Vortex { axis, speed, drag: 1.0 },
                _ => continue,
            };
            if let Some((outward, inside, strength)) = self.within(field) {
                air = air + (self.obey(&Field { law, ..*field }, outward).0 * strength).only(inside);
            }
        }
        air
    }

    /// If any is in a field's region: the way from its centre, those that it acts on, and how strongly.
    #[inline(always)]
    fn within(&self, field: &Field) -> Option<(Wide3<S>, Mask<S>, Wide<S>)> {
        let simd = self.radius.simd;
        let outward = self.position - Wide3::splat(simd, field.centre);
        let unit = outward.times(field.to_unit);
        let x = if field.boxy { unit.max_magnitude() } else { unit.length() };
        let mut inside = x.simd_le(1.0) & self.lightness.simd_gt(0.0);
        if !inside.any_true() {
            return None;
        }
        if let Some(layers) = field.layers {
            inside &= lanes_where(simd, self.badges, |badge| badge.filter.memberships & layers != 0);
        }
        Some((outward, inside, positive(1.0 - ((x * field.fade[2] + field.fade[1]) * x + field.fade[0]) * x)))
    }

    /// A law's acceleration and damping. Drag towards a flow is both, which keeps it stable however strong it is.
    #[inline(always)]
    fn obey(&self, field: &Field, outward: Wide3<S>) -> (Wide3<S>, Wide<S>) {
        let simd = self.radius.simd;
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        match field.law {
            Law::Wind { velocity, drag } => (Wide3::splat(simd, velocity * drag), splat(simd, drag)),
            Law::Attractor { strength, core } => {
                let (direction, distance) = outward.direction_and_length();
                let nearness = min(core / distance, one);
                (direction * (nearness * nearness * -strength), zero)
            }
            Law::Vortex { axis, speed, drag } => {
                (Wide3::splat(simd, axis).cross(outward).direction_and_length().0 * (speed * drag), splat(simd, drag))
            }
            Law::Turbulence { strength, size, phase } => {
                let at = outward * (0.5 / size);

                (swirl(at, phase) * (0.5 * strength) + swirl(at * 2.3, -2.0 * phase) * (0.3 * strength), zero)
            }
            Law::Buoyancy { gravity, density, drag } => {
                let depth = outward.dot(Wide3::splat(simd, gravity.normalize_or(Vec3::NEG_Y)));
                let level = min(positive(depth / (self.radius + self.radius + TINY) + 0.5), one);
                let under = level * level * (3.0 - (level + level));
                // A point has no volume, and floats as if it were water. A disc goes by its area, as its mass does.
                let size = self.radius
                    * self.radius
                    * std::f32::consts::PI
                    * if field.axes.z == 0.0 { one } else { self.radius * (4.0 / 3.0) };
                let bulk = self.radius.simd_gt(0.0).select(size * self.lightness, splat(simd, 1e-3));
                (
                    Wide3::splat(simd, gravity * -density)
                        * (under * min(bulk, splat(simd, MAX_ACCELERATION / (gravity.length() * density)))),
                    under * drag,
                )
            }
            Law::Blast { strength } => (outward.direction_and_length().0 * strength, zero),
        }
    }
}

/// A flow in which no axis depends on itself, so it neither gathers particles nor scatters them.
#[inline(always)]
fn swirl<S: Simd>(at: Wide3<S>, phase: f32) -> Wide3<S> {
    Wide3 {
        x: wave(at.y + phase) + wave(at.z + (0.25 - phase)),
        y: wave(at.z + (0.1 + phase)) + wave(at.x + (0.35 - phase)),
        z: wave(at.x + (0.7 + phase)) + wave(at.y + (0.95 - phase)),
    }
}

/// Nearly the sine of so many turns, from two parabolas.
#[inline(always)]
fn wave<S: Simd>(turns: Wide<S>) -> Wide<S> {
    let part = turns - turns.round_ties_even();
    part * (8.0 - part.abs() * 16.0)
}
