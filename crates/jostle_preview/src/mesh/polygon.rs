//! Cuts polygons into triangles.

use glam::{DVec3, Vec3};

/// Triangles that cover a polygon, convex or not, and are wound as it is. They are numbered by its `corners`, which
/// must be finite. Fewer than three give none.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    // Measuring from the first corner keeps the digits of a small face that is far from the origin.
    let at = |corner: usize| corners[corner].as_dvec3() - corners[0].as_dvec3();
    let area = |[a, b, c]: [usize; 3]| (at(b) - at(a)).cross(at(c) - at(a));
    let fan = (2..corners.len()).map(|last| [0, last - 1, last]);
    let normal = fan.clone().map(area).sum::<DVec3>().normalize_or_zero();
    // Where a fan fits, it keeps the diagonal that modelling programs show on a bent quadrilateral.
    if fan.clone().all(|triangle| area(triangle).dot(normal) >= 0.0) {
        return fan.collect();
    }

    // Dropping an axis rounds nothing, so corners that are in line stay so.
    let axis = normal.abs().max_position();
    let flat = (0..corners.len()).map(|corner| [1, 2].map(|next| at(corner)[(axis + next) % 3]));
    let mut indices = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    let wound =
        |&[a, b, c]: &[usize; 3]| if area([a, b, c])[axis] * normal[axis] < 0.0 { [a, c, b] } else { [a, b, c] };
    indices.as_chunks().0.iter().map(wound).collect()
}
