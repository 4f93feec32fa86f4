//! Where a ray meets a shape that it is known to hit, or to miss by less than a pixel.

use crate::Material;
use crate::raster::{Sphere, View};
use glam::{Vec2, Vec3A};

/// The point of a sphere at a place in the picture, and the normal on the side that is seen.
#[inline(always)]
pub(super) fn on_sphere(sphere: &Sphere, view: &View, place: Vec2) -> (Vec3A, Vec3A) {
    let (origin, direction) = view.ray(place);
    let slowness = 1.0 / direction.length_squared();
    let closest = (sphere.centre - origin).dot(direction) * slowness;
    let miss = origin + direction * closest - sphere.centre;
    let half = ((sphere.radius * sphere.radius - miss.length_squared()).max(0.0) * slowness).sqrt();
    let side = if closest - half >= view.near { 1.0 } else { -1.0 };
    let outward = miss - direction * (half * side);
    (sphere.centre + outward, outward * (side / sphere.radius))
}

/// The weights of a triangle's corners at a place in the picture. They are those in space, so right in perspective.
#[inline(always)]
pub(super) fn on_triangle([a, b, c]: [Vec3A; 3], view: &View, place: Vec2) -> Vec3A {
    let (origin, direction) = view.ray(place);
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let across = direction.cross(ac);
    let scale = 1.0 / ab.dot(across);
    let (u, v) = (from_a.dot(across) * scale, direction.dot(from_a.cross(ab)) * scale);
    Vec3A::new(1.0 - u - v, u, v)
}

/// A material's textures at a pixel: the factor on its colour, and the normal as its bump map tilts it.
///
/// `at` gives the point in space and in the texture at a place in the picture.
pub(super) fn textured(
    material: &Material,
    normal: Vec3A,
    place: Vec2,
    at: impl Fn(Vec2) -> (Vec3A, Vec2),
) -> (Vec3A, Vec3A) {
    let [(point, uv), right, below] = [place, place + Vec2::X, place + Vec2::Y].map(at);
    // Across the seam of a mapping that goes around, the step is the short way.
    let steps = [right.1 - uv, below.1 - uv].map(|step| (step - step.round()) * material.repeat);
    let uv = uv * material.repeat;
    let tint = material.texture.as_ref().map_or(Vec3A::ONE, |texture| texture.sample(uv, steps));
    let Some((bumps, height)) = &material.bump else { return (tint, normal) };

    let raised = |uv: Vec2| bumps.sample(uv, steps).element_sum() * (height / 3.0);
    let [rise_x, rise_y] = steps.map(|step| raised(uv + 0.5 * step) - raised(uv - 0.5 * step));
    let (along_x, along_y) = (right.0 - point, below.0 - point);
    let slope = (along_y.cross(normal) * rise_x + normal.cross(along_x) * rise_y) / along_x.dot(along_y.cross(normal));
    (tint, (normal - slope).normalize_or(normal))
}
