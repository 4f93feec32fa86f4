//! The light that leaves a surface, in a camera's space.

use crate::raster::View;
use crate::{Color, Light, Material};
use glam::Vec3A;

/// Ambient light from below, as a share of that from above. The difference is what gives shaded things their form.
const GROUND_LIGHT: f32 = 0.3;

/// A highlight is ignored where it has fallen to `exp(−this)`, which saves most pixels a power.
const HIGHLIGHT_END: f32 = 8.0;

pub(super) struct Lighting {
    lights: Vec<Light>,
    ambient: Vec3A,
    up: Vec3A,
    perspective: bool,
}

impl Lighting {
    pub fn new(lights: &[Light], ambient: Color, view: &View) -> Self {
        Self {
            lights: lights.iter().map(|light| light.moved(&view.from_world)).collect(),
            ambient: ambient.0.into(),
            up: view.from_world.transform_vector3a(Vec3A::Y),
            perspective: view.perspective,
        }
    }

    /// The colour of a point whose own is `albedo`. `unshadowed` gives the share of the main light that gets there.
    #[inline(always)]
    pub fn at(
        &self,
        point: Vec3A,
        normal: Vec3A,
        albedo: Vec3A,
        material: &Material,
        unshadowed: impl Fn() -> f32,
    ) -> Vec3A {
        let sky = GROUND_LIGHT + (1.0 - GROUND_LIGHT) * (0.5 + 0.5 * normal.dot(self.up));
        let (mut scattered, mut gloss) = (self.ambient * (sky * material.ambient), Vec3A::ZERO);
        for (nth, light) in self.lights.iter().enumerate() {
            let (direction, radiance) = light.arriving_at(point);
            let facing = normal.dot(direction);
            if facing <= 0.0 {
                continue;
            }
            let radiance = if nth == 0 { radiance * unshadowed() } else { radiance };
            scattered += radiance * (facing * material.diffuse);
            if material.specular > 0.0 {
                let to_eye = if self.perspective { -point.normalize() } else { Vec3A::NEG_Z };
                let aligned = normal.dot((direction + to_eye).normalize());
                if (1.0 - aligned) * material.shininess < HIGHLIGHT_END {
                    gloss += radiance
                        * (material.specular * aligned.max(0.0).powf(material.shininess) * (4.0 * facing).min(1.0));
                }
            }
        }
        albedo * scattered + gloss
    }
}
