//! What the tests share.

pub use approx::{assert_abs_diff_eq, assert_relative_eq};
pub use jostle::bevy_ecs::prelude::*;
pub use jostle::glam::Vec2;
pub use jostle::prelude::*;
pub use jostle_preview::*;
pub use std::f32::consts::{FRAC_PI_2, PI};

pub const RED: Color = Color(Vec3::X);
pub const GREEN: Color = Color(Vec3::Y);

/// 200×200 pixels on black, lit by nothing but `lights`.
pub fn dark(camera: Camera, lights: impl IntoIterator<Item = Light>) -> Preview {
    let preview = Preview::default().with_size(200, 200).with_camera(camera).with_lights(lights);
    preview.with_ambient(Color::BLACK).with_background(Color::BLACK)
}

/// As [`dark`], with so much ambient light that every surface is its own pure colour.
pub fn flooded(camera: Camera) -> Preview {
    dark(camera, []).with_ambient(Color(Vec3::splat(10.0)))
}

/// A right angle of view from the origin along −Z, so that a pixel is 1 cm at a depth of 1 m.
pub fn ahead() -> Camera {
    Camera::looking(Vec3::ZERO, Vec3::NEG_Z).with_fov(FRAC_PI_2)
}

/// Straight down on 4×4 m around the origin, so that (x, z) is at pixel (100 + 50x, 100 + 50z).
pub fn overhead() -> Camera {
    Camera::looking(Vec3::Y * 10.0, Vec3::ZERO).orthographic_with_height(4.0)
}

pub fn world_with(bundle: impl Bundle) -> World {
    let mut world = World::new();
    world.spawn(bundle);
    world
}

pub fn white_floor() -> World {
    world_with((Model(Mesh::plane(4.0, 4.0)), Material::matte(Color::WHITE)))
}

/// A pixel's linear colour.
pub fn at(image: &RgbImage, x: u32, y: u32) -> Vec3 {
    Color::from_srgb(image.get_pixel(x, y).0).0
}

/// The sum of all linear colours, which for pure colours is their areas in pixels.
pub fn areas(image: &RgbImage) -> Vec3 {
    image.pixels().map(|pixel| Color::from_srgb(pixel.0).0.as_dvec3()).sum::<jostle::glam::DVec3>().as_vec3()
}
