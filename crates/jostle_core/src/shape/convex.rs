//! Convex pieces as parry has them, which is how bodies meet them.

use super::primitive::{Form, Primitive};
use super::quickhull::Hull;
use super::{Aabb, Polyhedron};
use glam::{Mat3, Vec3};
use parry3d::shape::SharedShape;
use std::f32::consts::PI;

/// A convex part, placed in the frame of its collider.
#[derive(Debug)]
pub(crate) struct Convex {
    pub origin: Vec3,
    pub turn: Mat3,
    pub shape: SharedShape,
    pub bounds: Aabb,
}

/// How a solid's matter lies, for a density of one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bulk {
    /// In a planar world, the area.
    pub volume: f32,
    pub centre: Vec3,
    /// About the centre, for each kilogram.
    pub inertia: Mat3,
}

impl Convex {
    pub fn of_primitive(primitive: &Primitive) -> Self {
        let shape = match primitive.form {
            Form::HalfSpace => SharedShape::halfspace(Vec3::Y),
            Form::Block { half, rounding: 0.0 } => SharedShape::cuboid(half.x, half.y, half.z),
            Form::Block { half: Vec3::ZERO, rounding } => SharedShape::ball(rounding),
            Form::Block { half, rounding } => SharedShape::capsule_y(half.y, rounding),
            Form::Frustum { half, bottom, top: 0.0 } => SharedShape::cone(half, bottom),
            Form::Frustum { half, bottom, .. } => SharedShape::cylinder(half, bottom),
        };
        Self { origin: primitive.origin, turn: primitive.turn, shape, bounds: primitive.bounds() }
    }

    pub(super) fn of_hull(hull: &Hull) -> Self {
        let bounds = Aabb::around(hull.vertices.iter().copied());
        let origin = bounds.centre();
        Self { origin, turn: Mat3::IDENTITY, shape: SharedShape::new(Polyhedron::new(hull, origin)), bounds }
    }

    fn bulk(&self, planar: bool) -> Bulk {
        let Bulk { mut volume, centre, mut inertia } = match self.shape.as_shape::<Polyhedron>() {
            // parry would find its principal axes, with functions whose last bits differ between platforms.
            Some(polyhedron) => polyhedron.bulk,
            None => {
                let properties = self.shape.mass_properties(1.0);
                let inertia = properties.reconstruct_inertia_matrix() / properties.mass();
                Bulk { volume: properties.mass(), centre: properties.local_com, inertia }
            }
        };
        if planar {
            // All else is a prism along Z by now, whose inertia about that is its outline's.
            let ball = self.shape.as_ball().map(|ball| (ball.radius, 0.0));
            volume /= self.shape.compute_local_aabb().extents().z;
            if let Some((radius, length)) = ball.or(self.shape.as_capsule().map(|it| (it.radius, it.height()))) {
                let (disc, band) = (PI * radius * radius, 2.0 * radius * length);
                let ends = disc * (0.5 * radius * radius + length * (0.25 * length + 4.0 * radius / (3.0 * PI)));
                volume = disc + band;
                inertia = Mat3::IDENTITY * ((ends + band * (4.0 * radius * radius + length * length) / 12.0) / volume);
            }
        }
        Bulk { volume, centre: self.origin + self.turn * centre, inertia: self.turn * inertia * self.turn.transpose() }
    }
}

impl Bulk {
    /// Of all the parts that have a volume. Where they overlap, it counts twice.
    pub fn of(parts: &[Convex], planar: bool) -> Self {
        let bulks: Vec<Self> =
            parts.iter().map(|part| part.bulk(planar)).filter(|it| it.volume > 0.0 && it.inertia.is_finite()).collect();
        let volume: f32 = bulks.iter().map(|bulk| bulk.volume).sum();
        let centre = bulks.iter().map(|bulk| bulk.centre * (bulk.volume / volume)).sum();
        Self {
            volume,
            centre,
            inertia: bulks.iter().map(|bulk| bulk.inertia_about(centre) * (bulk.volume / volume)).sum(),
        }
    }

    /// For each kilogram, about another point.
    fn inertia_about(&self, point: Vec3) -> Mat3 {
        let off = self.centre - point;
        self.inertia + Mat3::IDENTITY * off.length_squared() - Mat3::from_cols(off * off.x, off * off.y, off * off.z)
    }
}
