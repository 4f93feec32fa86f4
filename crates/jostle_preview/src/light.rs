//! Lights.

use crate::Color;
use glam::{Affine3A, Vec3, Vec3A};

/// A light. At full strength it shows a surface that faces it in the surface's own colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub(crate) source: Source,
    radiance: Vec3A,
    /// Constant, linear and quadratic.
    attenuation: [f32; 3],
    /// A spot's axis, and the cosines of the angles at which it is full and at which it ends.
    cone: Option<(Vec3A, f32, f32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    /// Far away, in this direction.
    Towards(Vec3A),
    At(Vec3A),
}

impl Light {
    /// A distant light, like the sun, that shines along `direction`.
    pub fn directional(direction: Vec3) -> Self {
        Self { source: Source::Towards((-direction).normalize_or(Vec3::Y).into()), ..Self::point(Vec3::ZERO) }
    }

    /// A bulb, which is at full strength a metre away and falls off with the square of the distance.
    pub fn point(position: Vec3) -> Self {
        Self { source: Source::At(position.into()), radiance: Vec3A::ONE, attenuation: [0.0, 0.0, 1.0], cone: None }
    }

    /// A bulb that is aimed at `target`. It is full within `inner` radians of its axis, and fades out by `outer`.
    pub fn spot(position: Vec3, target: Vec3, inner: f32, outer: f32) -> Self {
        let axis = (target - position).normalize_or(Vec3::NEG_Y).into();
        Self { cone: Some((axis, inner.min(outer).cos(), outer.cos())), ..Self::point(position) }
    }

    /// Tints the light.
    pub fn with_color(self, color: Color) -> Self {
        Self { radiance: self.radiance * Vec3A::from(color.0), ..self }
    }

    /// Multiplies the light's strength.
    pub fn with_intensity(self, intensity: f32) -> Self {
        Self { radiance: self.radiance * intensity, ..self }
    }

    /// Divides a bulb's strength at `d` metres by `constant + linear·d + quadratic·d²`, in place of by `d²`.
    pub fn with_attenuation(self, constant: f32, linear: f32, quadratic: f32) -> Self {
        Self { attenuation: [constant, linear, quadratic], ..self }
    }

    /// The same light in another frame.
    pub(crate) fn moved(self, frame: &Affine3A) -> Self {
        let source = match self.source {
            Source::Towards(direction) => Source::Towards(frame.transform_vector3a(direction)),
            Source::At(position) => Source::At(frame.transform_point3a(position)),
        };
        let cone = self.cone.map(|(axis, inner, outer)| (frame.transform_vector3a(axis), inner, outer));
        Self { source, cone, ..self }
    }

    /// The direction from a point to the light, and how much of the light arrives there.
    #[inline]
    pub(crate) fn arriving_at(&self, point: Vec3A) -> (Vec3A, Vec3A) {
        let position = match self.source {
            Source::Towards(direction) => return (direction, self.radiance),
            Source::At(position) => position,
        };
        let (direction, distance) = (position - point).normalize_and_length();
        let [constant, linear, quadratic] = self.attenuation;
        let beam = self.cone.map_or(1.0, |(axis, inner, outer)| {
            let across = ((-direction.dot(axis) - outer) / (inner - outer).max(1e-6)).clamp(0.0, 1.0);
            across * across * (3.0 - 2.0 * across)
        });
        (direction, self.radiance * (beam / (constant + (linear + quadratic * distance) * distance).max(1e-12)))
    }
}
