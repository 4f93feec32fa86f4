//! A hull as bodies meet it: vertices for parry's searches, flat faces to clip, and its mass.
//!
//! parry's own polyhedron merges each triangle with any neighbour that faces nearly the same way. That leaves a fine
//! round hull with no face at all, and gives a flat face the normal of whichever sliver comes first.

use super::Aabb;
use super::convex::Bulk;
use super::faces::{self, Face};
use super::quickhull::Hull;
use glam::{DMat3, DVec3, Vec3};
use parry3d::bounding_volume::{self, BoundingSphere};
use parry3d::mass_properties::MassProperties;
use parry3d::query::details::{
    local_point_projection_on_support_map, local_ray_intersection_with_support_map_with_params,
};
use parry3d::query::gjk::VoronoiSimplex;
use parry3d::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use parry3d::shape::{FeatureId, PolygonalFeature, PolygonalFeatureMap, Shape, ShapeType, SupportMap, TypedShape};

/// How uneven a face may be, as a share of the hull's inner radius.
///
/// Lower cuts a face whose corners were rounded in a file into pieces, on which a body rocks. Higher lets a round hull
/// sink in by as much.
const UNEVEN: f64 = 1e-3;

/// The most that it may be where the rounding of the coordinates asks for more. Higher loses a thin hull's sides.
const MOST_UNEVEN: f64 = 0.1;

/// A convex solid around the origin.
#[derive(Clone, Debug)]
pub(crate) struct Polyhedron {
    pub vertices: Vec<Vec3>,
    faces: Vec<Face>,
    bounds: Aabb,
    pub(super) bulk: Bulk,
}

impl Polyhedron {
    /// A hull as seen from an `origin` near it, where its numbers are small however far off it lies.
    pub(super) fn new(hull: &Hull, origin: Vec3) -> Self {
        let Integrals { area, volume, moment, spread } = Integrals::over(hull, origin);
        let centre = moment / volume;
        let spread = spread * volume.recip() - outer(centre);
        let inertia = DMat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) - spread;
        let bulk = Bulk { volume: volume as f32, centre: centre.as_vec3(), inertia: inertia.as_mat3() };

        // This is the radius of the largest ball within a solid whose faces all touch that ball.
        let radius = 3.0 * volume.abs() / area;
        let furthest = hull.vertices.iter().map(|vertex| vertex.abs().max_element()).fold(0.0, f32::max);
        let rounding = f64::from(2.0 * f32::EPSILON * furthest);
        let faces = faces::of(hull, rounding.min(MOST_UNEVEN * radius).max(UNEVEN * radius));

        let vertices: Vec<Vec3> = hull.vertices.iter().map(|vertex| vertex - origin).collect();
        Self { bounds: Aabb::around(vertices.iter().copied()), vertices, faces, bulk }
    }

    /// The face that looks most nearly in a direction.
    pub fn face(&self, direction: Vec3) -> &Face {
        let facing = self.faces.iter().map(|face| (face.normal.dot(direction), face));
        facing.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a hull has faces").1
    }
}

/// Of a solid with a density of one.
struct Integrals {
    area: f64,
    volume: f64,
    /// ∫ x dV
    moment: DVec3,
    /// ∫ x xᵀ dV
    spread: DMat3,
}

impl Integrals {
    /// Sums the tetrahedra between each triangle and `origin`, from which x is measured.
    fn over(hull: &Hull, origin: Vec3) -> Self {
        let mut sum = Self { area: 0.0, volume: 0.0, moment: DVec3::ZERO, spread: DMat3::ZERO };
        for triangle in 0..hull.triangles.len() {
            let [a, b, c] = hull.corners(triangle).map(|corner| corner.as_dvec3() - origin.as_dvec3());
            let across = (b - a).cross(c - a);
            let volume = a.dot(across) / 6.0;
            sum.area += 0.5 * across.length();
            sum.volume += volume;
            sum.moment += (a + b + c) * (volume / 4.0);
            sum.spread += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (volume / 20.0);
        }
        sum
    }
}

fn outer(x: DVec3) -> DMat3 {
    DMat3::from_cols(x * x.x, x * x.y, x * x.z)
}

impl SupportMap for Polyhedron {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        parry3d::utils::point_cloud_support_point(direction, &self.vertices)
    }
}

impl PolygonalFeatureMap for Polyhedron {
    fn local_support_feature(&self, direction: Vec3, feature: &mut PolygonalFeature) {
        let corners = &self.face(direction).corners;
        feature.num_vertices = corners.len().min(feature.vertices.len());
        for nth in 0..feature.num_vertices {
            feature.vertices[nth] = self.vertices[corners[nth * corners.len() / feature.num_vertices] as usize];
        }
    }
}

impl PointQuery for Polyhedron {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        local_point_projection_on_support_map(self, &mut VoronoiSimplex::new(), point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }
}

impl RayCast for Polyhedron {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, range: f32, solid: bool) -> Option<RayIntersection> {
        local_ray_intersection_with_support_map_with_params(self, &mut VoronoiSimplex::new(), ray, range, solid)
    }
}

impl Shape for Polyhedron {
    fn compute_local_aabb(&self) -> bounding_volume::Aabb {
        bounding_volume::Aabb::new(self.bounds.min, self.bounds.max)
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.compute_local_aabb().bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    /// A new scale makes a new geometry.
    fn scale_dyn(&self, _: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        None
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        let mass = density * self.bulk.volume;
        MassProperties::with_inertia_matrix(self.bulk.centre, mass, self.bulk.inertia * mass)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        0.5 * self.bounds.size().min_element()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        std::f32::consts::FRAC_PI_4
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((self, 0.0))
    }
}
