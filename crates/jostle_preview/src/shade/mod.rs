//! Gives each pixel its colour, from the shapes that its samples found.

mod lighting;
mod shadow;
mod surface;

pub(crate) use shadow::Shadows;

use crate::raster::{NOTHING, Pattern, Shape, Shapes, Sphere, Tile, Triangle, View, rasterise};
use crate::scene::{Ball, Scene};
use crate::{Color, Light, Material, Shading};
use glam::{Mat3A, Vec2, Vec3A};
use lighting::Lighting;
use shadow::SeenShadows;

/// How much darker half of a spinning particle is.
const SPIN_SHADE: f32 = 0.55;

/// What a scene is seen in.
pub(crate) struct Setting<'a> {
    pub lights: &'a [Light],
    pub ambient: Color,
    pub background: Color,
    pub shadows: Option<&'a Shadows>,
}

/// A scene as a camera sees it, in sRGB, row by row.
pub(crate) fn picture(scene: &Scene, setting: &Setting, view: &View) -> Vec<[u8; 3]> {
    let shader = Shader {
        scene,
        view,
        shapes: Shapes::visible(scene, view),
        normal_frames: scene
            .instances
            .iter()
            .map(|it| (view.from_world * it.place).matrix3.inverse().transpose())
            .collect(),
        lighting: Lighting::new(setting.lights, setting.ambient, view),
        shadows: setting.shadows.map(|shadows| shadows.seen_from(view)),
        background: setting.background.0.into(),
    };
    let mut pixels = vec![setting.background.to_srgb(); view.size[0] * view.size[1]];
    rasterise(&shader.shapes, view, &Pattern::FOUR, &mut pixels, |tile, band| shader.resolve(tile, band));
    pixels
}

struct Shader<'a> {
    scene: &'a Scene,
    view: &'a View,
    shapes: Shapes,
    /// For each instance, the way from its mesh's normals to the camera's space.
    normal_frames: Vec<Mat3A>,
    lighting: Lighting,
    shadows: Option<SeenShadows<'a>>,
    background: Vec3A,
}

impl Shader<'_> {
    /// Lights each shape in a pixel once, in the middle of its samples, and blends them in linear light.
    fn resolve(&self, tile: &Tile, band: &mut [[u8; 3]]) {
        for (row, pixels) in band.chunks_mut(self.view.size[0]).enumerate() {
            let samples = tile.row(row).1.as_chunks::<4>().0;
            for (column, (pixel, numbers)) in pixels[tile.corner.x as usize..].iter_mut().zip(samples).enumerate() {
                if *numbers == [NOTHING; 4] {
                    continue;
                }
                let corner = tile.corner.as_vec2() + Vec2::new(column as u16 as f32, row as u16 as f32);
                let (mut sum, mut left) = (Vec3A::ZERO, 0b1111u32);
                while left != 0 {
                    let number = numbers[left.trailing_zeros() as usize];
                    let own = (0..4).fold(0, |own, sample| own | u32::from(numbers[sample] == number) << sample);
                    let (middle, share) = COVERS[own as usize];
                    sum += self.shade(number, corner + middle).min(Vec3A::ONE) * share;
                    left &= !own;
                }
                *pixel = Color(sum.into()).to_srgb();
            }
        }
    }

    #[inline(always)]
    fn shade(&self, number: u32, place: Vec2) -> Vec3A {
        if number == NOTHING {
            return self.background;
        }
        match self.shapes.get(number) {
            Shape::Sphere(sphere) => self.shade_sphere(sphere, &self.scene.balls[number as usize], place),
            Shape::Triangle(triangle) => self.shade_triangle(triangle, place),
        }
    }

    #[inline(always)]
    fn unshadowed(&self, point: Vec3A, normal: Vec3A) -> f32 {
        self.shadows.as_ref().map_or(1.0, |shadows| shadows.light_at(point, normal))
    }

    #[inline(always)]
    fn shade_sphere(&self, sphere: &Sphere, ball: &Ball, place: Vec2) -> Vec3A {
        let material = &self.scene.materials[ball.material];
        let (point, normal) = surface::on_sphere(sphere, self.view, place);
        let local = |point: Vec3A| {
            let outward = self.view.from_world.matrix3.transpose() * (point - sphere.centre);
            ball.turn.map_or(outward, |turn| turn.conjugate() * outward)
        };
        let (mut tint, bumped) = with_textures(material, normal, place, |place| {
            let point = surface::on_sphere(sphere, self.view, place).0;
            (point, material.mapping.at(local(point), None))
        });
        if ball.turn.is_some() && material.texture.is_none() {
            // Alternate octants are darker, with edges a pixel wide.
            let pixel = self.view.ray(place + Vec2::X).0.distance(self.view.ray(place).0).max(1e-3 * point.length());
            let side = (local(point) / pixel).clamp(Vec3A::NEG_ONE, Vec3A::ONE).element_product();
            tint *= 1.0 - SPIN_SHADE * (0.5 + 0.5 * side);
        }
        self.lighting.at(point, bumped, tint * Vec3A::from(ball.color.0), material, || self.unshadowed(point, normal))
    }

    #[inline(always)]
    fn shade_triangle(&self, triangle: &Triangle, place: Vec2) -> Vec3A {
        let owner = triangle.owner as usize;
        let Some(instance) = self.scene.instances.get(owner) else {
            return self.scene.lines[owner - self.scene.instances.len()].color.0.into();
        };
        let (mesh, material) = (&instance.mesh, &instance.material);
        let vertices = triangle.corners.map(|index| (index - self.shapes.first_vertices[owner]) as usize);
        let corners = self.shapes.corners(triangle);
        let blend = |values: [Vec3A; 3], weights: Vec3A| Mat3A::from_cols(values[0], values[1], values[2]) * weights;
        let weights = surface::on_triangle(corners, self.view, place);
        let point = blend(corners, weights);

        // Normals point to the side that is seen.
        let face = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let face = face.normalize() * -face.dot(self.view.ray(place).1).signum();
        let smooth = |weights: Vec3A| {
            let normal =
                self.normal_frames[owner] * blend(vertices.map(|vertex| mesh.normals()[vertex].into()), weights);
            (normal * normal.dot(face).signum()).normalize_or(face)
        };
        let (tint, normal) = with_textures(material, smooth(weights), place, |place| {
            let weights = surface::on_triangle(corners, self.view, place);
            let own = blend(vertices.map(|vertex| mesh.uvs()[vertex].extend(0.0).into()), weights).truncate();
            let local = blend(vertices.map(|vertex| mesh.positions()[vertex].into()), weights);
            (blend(corners, weights), material.mapping.at(local, Some(own)))
        });

        let (albedo, unshadowed) = (tint * Vec3A::from(material.color.0), self.unshadowed(point, face));
        let lit = |point, normal| self.lighting.at(point, normal, albedo, material, || unshadowed);
        match material.shading {
            Shading::Phong => lit(point, normal),
            Shading::Gouraud => blend([0, 1, 2].map(|k| lit(corners[k], smooth(Vec3A::AXES[k]))), weights),
            Shading::Flat => lit(blend(corners, Vec3A::splat(1.0 / 3.0)), face),
        }
    }
}

#[inline(always)]
fn with_textures(
    material: &Material,
    normal: Vec3A,
    place: Vec2,
    at: impl Fn(Vec2) -> (Vec3A, Vec2),
) -> (Vec3A, Vec3A) {
    let plain = material.texture.is_none() && material.bump.is_none();
    if plain { (Vec3A::ONE, normal) } else { surface::textured(material, normal, place, at) }
}

/// For each set of a pixel's four samples: their middle, and their share of the pixel.
const COVERS: [(Vec2, f32); 16] = {
    let mut covers = [(Vec2::ZERO, 0.0); 16];
    let mut set = 1usize;
    while set < 16 {
        let (mut x, mut y, mut sample) = (0.0, 0.0, 0);
        while sample < 4 {
            if set >> sample & 1 != 0 {
                (x, y) = (x + Pattern::FOUR.x[sample], y + Pattern::FOUR.y[sample]);
            }
            sample += 1;
        }
        let count = set.count_ones() as f32;
        covers[set] = (Vec2::new(x / count, y / count), count / 4.0);
        set += 1;
    }
    covers
};
