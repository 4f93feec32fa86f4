//! The `Collider` component.

use crate::fault::Fault;
use crate::prelude::*;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Vec2;
use jostle_core::{Geometry, Shape};
use std::sync::{Arc, Mutex};

/// Makes an entity an obstacle for particles, placed by its [`Position`], [`Rotation`] and [`ColliderScale`].
///
/// It stands still unless it is a [`RigidBody`] or a [`Character`], has a [`Velocity`] or an [`AngularVelocity`], or
/// has an animated `Transform`. It also takes [`Restitution`], [`Friction`], [`RollingResistance`],
/// [`SurfaceVelocity`], [`Layers`], [`Sensor`], [`ReportContacts`] and [`Touching`]. While one of its numbers is bad it
/// is left out of the step.
///
/// Lengths are full ones, in metres, and round shapes stand along Y. In a [`Planar`] world, a shape counts as its
/// outline seen along Z. Clones share their data, so a mesh can be placed any number of times.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// world.spawn(Collider::half_space(Vec3::Y));
/// world.spawn((Collider::cuboid(4.0, 1.0, 0.2), Position(Vec3::Y * 0.5), AngularVelocity(Vec3::Y), Friction(0.2)));
/// ```
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Component, Clone, Serialize, Deserialize))]
#[cfg_attr(any(feature = "reflect", feature = "serde"), derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(any(feature = "reflect", feature = "serde"), serde(from = "Arc<Shape>", into = "Arc<Shape>"))]
#[component(summary_tick)]
#[require(Position, Rotation, ColliderScale, Serial)]
pub struct Collider {
    shape: Arc<Shape>,
    fitted: Arc<Mutex<Fitted>>,
}

/// The geometries that have been made of a shape, by the bits of their scale and by their flatness.
type Fitted = HashMap<([u32; 3], bool), Geometry>;

impl From<Arc<Shape>> for Collider {
    fn from(shape: Arc<Shape>) -> Self {
        Self { shape, fitted: Arc::default() }
    }
}

impl From<Collider> for Arc<Shape> {
    fn from(collider: Collider) -> Self {
        collider.shape
    }
}

impl PartialEq for Collider {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape
    }
}

impl Collider {
    fn of(shape: Shape) -> Self {
        Arc::new(shape).into()
    }

    /// Everything behind the plane through its position that faces `normal`.
    pub fn half_space(normal: Vec3) -> Self {
        Self::of(Shape::HalfSpace { normal })
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::of(Shape::Sphere { radius })
    }

    /// A box. One of its sides may be zero, which makes a sheet.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::of(Shape::Cuboid { size: Vec3::new(x, y, z) })
    }

    /// A cylinder of `length` between two half spheres.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::of(Shape::Capsule { radius, length })
    }

    /// A cylinder with flat ends.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::of(Shape::Cylinder { radius, height })
    }

    /// A cone with its tip up, and its position halfway up.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::of(Shape::Cone { radius, height })
    }

    /// The smallest convex solid around some points. It is an error if they lie on one plane.
    pub fn convex_hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        Shape::convex_hull(points).map(Self::of)
    }

    /// Triangles that stop particles from either side, so a closed mesh can hold them in or keep them out.
    ///
    /// Triangles with no area are ignored. It is an error if no others remain, if a vertex is not finite, or if an
    /// index is out of range.
    pub fn trimesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, ShapeError> {
        Shape::trimesh(vertices, triangles).map(Self::of)
    }

    /// The solid within a closed mesh: particles that start inside come out, and a [`Sensor`] covers all of it.
    ///
    /// Besides the errors of [`trimesh`](Self::trimesh), it is one if the mesh has a hole. A seam that only
    /// rounding has opened is none.
    pub fn solid_mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, ShapeError> {
        Shape::solid_mesh(vertices, triangles).map(Self::of)
    }

    /// Ground of `x` by `z` metres, centred on its position. `rows[k][i]` is the height of the `i`th point along X
    /// in the `k`th row along Z.
    ///
    /// It is solid, down to a twentieth of its longer side below its lowest point.
    pub fn heightfield(rows: &[impl AsRef<[f32]>], x: f32, z: f32) -> Result<Self, ShapeError> {
        Shape::heightfield(rows, Vec2::new(x, z)).map(Self::of)
    }

    /// Other colliders as one, each with its position and rotation. They may overlap.
    pub fn compound(parts: impl IntoIterator<Item = (Vec3, Quat, Self)>) -> Result<Self, ShapeError> {
        let parts = parts.into_iter().map(|(position, rotation, part)| (position, rotation, part.shape));
        Shape::compound(parts.collect()).map(Self::of)
    }

    /// For a [`Planar`] world: a disc.
    pub fn circle(radius: f32) -> Self {
        Self::sphere(radius)
    }

    /// For a [`Planar`] world: a rectangle.
    pub fn rectangle(x: f32, y: f32) -> Self {
        Self::cuboid(x, y, x.max(y))
    }

    /// For a [`Planar`] world: the smallest convex polygon around some points.
    pub fn convex_polygon(points: &[Vec2]) -> Result<Self, ShapeError> {
        Shape::convex_polygon(points).map(Self::of)
    }

    /// For a [`Planar`] world: lines from each point to the next, which stop particles from either side.
    pub fn polyline(points: &[Vec2]) -> Result<Self, ShapeError> {
        Shape::polyline(points).map(Self::of)
    }

    /// What it is made of, before any scale. Hulls, heightfields, polygons and polylines are meshes by then.
    pub fn shape(&self) -> &ColliderShape {
        &self.shape
    }

    /// The solver's form of it. Each scale is worked out once, for as long as something uses it.
    pub(crate) fn geometry(&self, scale: &ColliderScale, planar: bool) -> Result<Geometry, Fault> {
        let (mut fitted, key) =
            (self.fitted.lock().expect("fitting cannot panic"), (scale.to_array().map(f32::to_bits), planar));
        if let Some(geometry) = fitted.get(&key) {
            return Ok(geometry.clone());
        }
        let geometry = Geometry::new(&self.shape, scale.0, planar)
            .map_err(|error| Fault::new(format!("in its Collider, {error}")))?;
        if fitted.len() == fitted.capacity() {
            fitted.retain(|_, geometry| geometry.is_shared());
        }
        fitted.insert(key, geometry.clone());
        Ok(geometry)
    }
}
