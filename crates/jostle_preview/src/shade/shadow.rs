//! Shadows: the depth of the scene as the main light sees it.

use crate::Light;
use crate::framing::Extent;
use crate::light::Source;
use crate::raster::{Pattern, Shapes, View, rasterise};
use crate::scene::Scene;
use glam::{Affine3A, Vec3, Vec3A};

/// A surface is tested this many texels above itself, so that it does not shade itself. Higher detaches shadows.
const LIFT: f32 = 1.6;

/// One view from the light.
struct Map {
    view: View,
    depths: Vec<f32>,
}

/// One map that frames the scene, or six that surround a bulb which is inside it.
pub(crate) struct Shadows(Vec<Map>);

impl Shadows {
    /// Shadows of what lies in `framed`, with maps of up to `side` texels each way.
    pub fn cast(scene: &Scene, light: &Light, framed: Extent, side: usize) -> Self {
        let (centre, radius) = (framed.centre(), framed.radius());
        let bulb = |position: Vec3A, forward, slope, side| {
            View::new(position.into(), forward, true, slope, [side; 2]).clipped((1e-3 * radius, f32::INFINITY))
        };
        let views = match light.source {
            Source::Towards(direction) => {
                let frame = View::frame(centre, (-direction).into());
                let half = framed.corners().map(|at| frame.transform_point3(at).truncate().abs().max_element());
                vec![View::new(
                    centre,
                    (-direction).into(),
                    false,
                    1.02 * half.into_iter().fold(0.0, f32::max),
                    [side; 2],
                )]
            }
            Source::At(position) => match (centre - Vec3::from(position)).normalize_and_length() {
                (forward, distance) if distance > 1.5 * radius => {
                    vec![bulb(position, forward, (radius / distance).asin().tan(), side)]
                }
                _ => Vec3::AXES
                    .iter()
                    .flat_map(|&axis| [axis, -axis])
                    .map(|axis| bulb(position, axis, 1.02, side * 3 / 4))
                    .collect(),
            },
        };
        Self(views.into_iter().map(|view| Map::draw(scene, view)).collect())
    }

    /// The shadows for points in a camera's space.
    pub fn seen_from(&self, camera: &View) -> SeenShadows<'_> {
        SeenShadows(self.0.iter().map(|map| (map.view.from_world * camera.from_world.inverse(), map)).collect())
    }
}

/// Each map, and the way into its space from a camera's.
pub(crate) struct SeenShadows<'a>(Vec<(Affine3A, &'a Map)>);

impl SeenShadows<'_> {
    /// How much of the light reaches a point of a surface, from 0 to 1.
    #[inline]
    pub fn light_at(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let in_map = |(frame, map): &(Affine3A, &Map)| {
            map.light_at(frame.transform_point3a(point), frame.transform_vector3a(normal))
        };
        self.0.iter().find_map(in_map).unwrap_or(1.0)
    }
}

impl Map {
    fn draw(scene: &Scene, view: View) -> Self {
        let mut depths = vec![0.0; view.size[0] * view.size[1]];
        rasterise(&Shapes::solids(scene, &view), &view, &Pattern::CENTRE, &mut depths, |tile, band| {
            for (row, depths) in band.chunks_mut(view.size[0]).enumerate() {
                depths[tile.corner.x as usize..][..tile.size.x as usize].copy_from_slice(tile.row(row).0);
            }
        });
        Self { view, depths }
    }

    /// The lit share of the texels around a point, if the map covers it.
    #[inline]
    fn light_at(&self, point: Vec3A, normal: Vec3A) -> Option<f32> {
        let (texel, side) = (self.view.pixel_at(point.z), self.view.size[0]);
        let point = point + normal * (LIFT * texel);
        let place = self.view.project(point) - 1.0;
        if !(point.z > self.view.near && place.min_element() >= 0.0 && place.max_element() < (side - 3) as f32) {
            return None;
        }
        // A box two texels wide, over the three each way that it touches.
        let (x, y) = (place.x as i32, place.y as i32);
        let weights = |fraction: f32| Vec3A::new(1.0 - fraction, 1.0, fraction);
        let (down, depth) = (weights(place.y - y as f32), Vec3A::splat(point.z - texel));
        let lit = (0..3).map(|row| {
            let depths = Vec3A::from_slice(&self.depths[(y as usize + row) * side + x as usize..]);
            Vec3A::select(depths.cmpgt(depth), Vec3A::splat(down[row]), Vec3A::ZERO)
        });
        Some(0.25 * lit.sum::<Vec3A>().dot(weights(place.x - x as f32)))
    }
}
