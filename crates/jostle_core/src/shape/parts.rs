//! Takes a shape apart, and applies its scale and the world's flatness to each part.

use super::primitive::{Form, Primitive};
use super::quickhull::Hull;
use super::{Fill, Shape, ShapeError, hull, outline};
use glam::{Mat3, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// Corners around a round shape that has been stretched unevenly, and so becomes a hull.
const AROUND: u32 = 32;

/// Lengths and directions that differ by less than this share are the same.
const SAME: f32 = 1e-5;

/// A part of a shape, in the frame of the whole.
pub(super) enum Part {
    Primitive(Primitive),
    Hull(Hull),
    Mesh(Vec<[Vec3; 3]>, Fill),
}

/// A linear map and then a move.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub linear: Mat3,
    pub origin: Vec3,
    pub planar: bool,
}

impl Placing {
    fn apply(self, point: Vec3) -> Vec3 {
        self.linear * point + self.origin
    }

    /// Adds the parts of a shape whose numbers are sound.
    pub fn split(self, shape: &Shape, parts: &mut Vec<Part>) -> Result<(), ShapeError> {
        let form = match *shape {
            Shape::Compound(ref members) => {
                return members.iter().try_for_each(|(position, rotation, shape)| {
                    let turn = Mat3::from_quat(rotation.as_dquat().normalize().as_quat());
                    Self { linear: self.linear * turn, origin: self.apply(*position), ..self }.split(shape, parts)
                });
            }
            // Scaling rounds the vertices, and a saved game may hold any triangles, so the hull is made again.
            Shape::Mesh { ref vertices, fill: Fill::Convex, .. } => return self.hull(vertices, parts),
            Shape::Mesh { ref vertices, ref triangles, fill } => {
                let order = if self.linear.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
                let corners = triangles.iter().map(|at| order.map(|nth| self.apply(vertices[at[nth] as usize])));
                if self.planar {
                    return outline::of(corners, fill).try_for_each(|ribbon| Self::AS_IT_IS.split(&ribbon, parts));
                }
                parts.push(Part::Mesh(corners.collect(), fill));
                return Ok(());
            }
            Shape::HalfSpace { normal } => {
                let normal = self.linear.inverse().transpose() * normal.normalize();
                let normal = if self.planar { normal.with_z(0.0) } else { normal };
                let up = normal.try_normalize().ok_or(ShapeError::Normal(normal))?;
                let (forward, right) = up.any_orthonormal_pair();
                parts.push(self.primitive(Mat3::from_cols(right, up, forward), Form::HalfSpace));
                return Ok(());
            }
            Shape::Sphere { radius } => Form::Block { half: Vec3::ZERO, rounding: radius },
            Shape::Cuboid { size } => Form::Block { half: 0.5 * size, rounding: 0.0 },
            Shape::Capsule { radius, length } => Form::Block { half: Vec3::Y * (0.5 * length), rounding: radius },
            Shape::Cylinder { radius, height } => Form::Frustum { half: 0.5 * height, bottom: radius, top: radius },
            Shape::Cone { radius, height } => Form::Frustum { half: 0.5 * height, bottom: radius, top: 0.0 },
        };
        match self.exactly(form) {
            Some((turn, form)) => parts.push(self.primitive(turn, form)),
            None => self.hull(&corners(form), parts)?,
        }
        Ok(())
    }

    const AS_IT_IS: Self = Self { linear: Mat3::IDENTITY, origin: Vec3::ZERO, planar: false };

    fn primitive(self, turn: Mat3, form: Form) -> Part {
        let origin = if self.planar { self.origin.with_z(0.0) } else { self.origin };
        Part::Primitive(Primitive { origin, turn, form })
    }

    /// The rotation and the form that a form becomes, if it stays a primitive.
    fn exactly(self, form: Form) -> Option<(Mat3, Form)> {
        let axes = [self.linear.x_axis, self.linear.y_axis, self.linear.z_axis];
        let ([x, y, z], mut scale) = (axes.map(Vec3::normalize), Vec3::from(axes.map(Vec3::length)));
        let sheared = x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()) > SAME;
        if sheared || self.planar && x.z.abs().max(y.z.abs()) > SAME {
            return None;
        }
        if self.planar {
            scale.z = scale.x;
        }
        let same = |a: f32, b: f32| (a - b).abs() <= SAME * a;
        let slab = |half: Vec3| Form::Block { half: half.with_z(2.0 * half.truncate().length()), rounding: 0.0 };
        let form = match form {
            Form::Block { half, rounding: 0.0 } if self.planar => slab(half * scale),
            Form::Block { half, rounding } if rounding == 0.0 || same(scale.x, scale.y) && same(scale.x, scale.z) => {
                Form::Block { half: half * scale, rounding: rounding * scale.x }
            }
            Form::Frustum { half, bottom, top } if self.planar && bottom == top => {
                slab(Vec3::new(bottom, half, 0.0) * scale)
            }
            Form::Frustum { half, bottom, top } if !self.planar && same(scale.x, scale.z) => {
                Form::Frustum { half: half * scale.y, bottom: bottom * scale.x, top: top * scale.x }
            }
            _ => return None,
        };
        Some((Mat3::from_cols(x, y, x.cross(y)), form))
    }

    fn hull(self, points: &[Vec3], parts: &mut Vec<Part>) -> Result<(), ShapeError> {
        let placed: Vec<Vec3> = points.iter().map(|&point| self.apply(point)).collect();
        let hull = Hull::around(&if self.planar { hull::prism(&placed) } else { placed });
        parts.push(Part::Hull(hull.ok_or(ShapeError::Flat(points.len()))?));
        Ok(())
    }
}

/// Points whose hull is nearly the form.
fn corners(form: Form) -> Vec<Vec3> {
    let on_circle = |angle: f32| Vec2::new(libm::cosf(angle), libm::sinf(angle));
    let ring = |at: Vec2| {
        let around = (0..AROUND).map(move |nth| on_circle(nth as f32 * (TAU / AROUND as f32)) * at.x);
        around.map(move |flat| Vec3::new(flat.x, at.y, flat.y))
    };
    match form {
        Form::Block { half, rounding: 0.0 } => (0..8)
            .map(|bits| half * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
            .collect(),
        Form::Block { half, rounding } => {
            let arc = (0..=AROUND / 4).map(|nth| on_circle(nth as f32 * (2.0 * PI / AROUND as f32)) * rounding);
            arc.flat_map(|at| [1.0, -1.0].map(|side| Vec2::new(at.x, (at.y + half.y) * side))).flat_map(ring).collect()
        }
        Form::Frustum { half, bottom, top } => {
            ring(Vec2::new(bottom, -half)).chain(ring(Vec2::new(top, half))).collect()
        }
        Form::HalfSpace => unreachable!("it stays a half-space"),
    }
}
