//! A still life that shows the preview's lights, shading models, textures and cameras.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::glam::Vec2;
use jostle::prelude::*;
use jostle_preview::*;
use std::f32::consts::TAU;
use std::path::PathBuf;

/// A still life under a sun, a bulb and a spot, in perspective on the left and from straight above on the right.
///
/// Front row: flat, Gouraud and Phong shading. Back row: spherical, cylindrical and UV mapping, and a bump map.
#[derive(clap::Parser)]
struct Options {
    /// A Wavefront OBJ file to stand in the middle
    #[arg(long, value_name = "FILE")]
    mesh: Option<PathBuf>,
    /// A PNG or JPEG file to lay on the back row
    #[arg(long, value_name = "FILE")]
    texture: Option<PathBuf>,
    /// To draw, at 30 a second. The camera goes around once
    #[arg(long, default_value_t = 180)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    let mut stand = |mesh: Mesh, material: Material, at: Vec3| {
        _ = world.spawn((Model(mesh), material, Transform::from_translation(at)))
    };

    let tiles = Material::textured(Texture::checker(Color::hex(0xA9AEB7), Color::hex(0x8E949F)), Mapping::Planar);
    stand(Mesh::cylinder(4.0, 0.2), Material { specular: 0.0, ..tiles }, Vec3::Y * -0.1);
    for (shading, x) in [(Shading::Flat, -1.5), (Shading::Gouraud, 0.0), (Shading::Phong, 1.5)] {
        stand(
            Mesh::sphere(0.55, 16),
            Material { shading, specular: 0.6, ..Material::new(Color::hex(0xE8604C)) },
            Vec3::new(x, 0.55, 2.1),
        );
    }

    let stripes = || Ok(Texture::checker(Color::hex(0xF2E2C4), Color::hex(0x3D7CC9)));
    let texture = options.texture.map_or_else(stripes, Texture::open)?;
    let mapped = |mapping, repeat| Material { repeat, ..Material::textured(texture.clone(), mapping) };
    stand(Mesh::sphere(0.6, 48), mapped(Mapping::Spherical, Vec2::new(6.0, 3.0)), Vec3::new(-2.5, 0.6, -0.8));
    stand(Mesh::cylinder(0.5, 1.5), mapped(Mapping::Cylindrical, Vec2::new(5.0, 1.5)), Vec3::new(-0.95, 0.75, -2.2));
    stand(Mesh::cuboid(1.1, 1.1, 1.1), mapped(Mapping::Uv, Vec2::splat(2.0)), Vec3::new(0.95, 0.55, -2.2));
    let dimples = Texture::from_fn(|at| Color(Vec3::splat((2.4 * at.distance(Vec2::splat(0.5))).min(1.0).powi(2))));
    let golf =
        Material { bump: Some((dimples, 0.02)), repeat: Vec2::new(20.0, 10.0), ..Material::new(Color::hex(0xF4A940)) };
    stand(Mesh::sphere(0.6, 48), golf, Vec3::new(2.5, 0.6, -0.8));

    let centrepiece = options.mesh.map_or_else(|| Ok(Mesh::torus(0.6, 0.25)), Mesh::open)?;
    let fitted = fit_on_floor(&centrepiece, 1.7);
    world.spawn((Model(centrepiece), Material::new(Color::hex(0x3FB0A3)), fitted));

    let seconds = options.frames.max(1) as f32 / 30.0;
    let around = Camera::looking(Vec3::new(1.5, 5.2, 9.5), Vec3::ZERO).with_fov(0.7).orbiting(TAU / seconds);
    let above = Camera::framing_from(Vec3::Y).orthographic();
    let preview = Preview::default()
        .with_viewports([
            Viewport { camera: around, min: Vec2::ZERO, max: Vec2::new(0.64, 1.0) },
            Viewport { camera: above, min: Vec2::new(0.64, 0.0), max: Vec2::ONE },
        ])
        .with_ambient(Color::hex(0x5C6270))
        .with_lights([
            Light::directional(Vec3::new(0.8, -1.0, -0.6)).with_intensity(0.55),
            Light::point(Vec3::new(-2.6, 0.9, 1.2)).with_color(Color::hex(0xFF9A45)).with_attenuation(0.5, 0.0, 0.7),
            Light::spot(Vec3::new(3.0, 4.0, 3.0), Vec3::new(1.9, 0.0, 0.6), 0.2, 0.27)
                .with_color(Color::hex(0x9FC8FF))
                .with_intensity(16.0),
        ]);
    options.output.or("lighting.png").run(&mut world, preview, options.frames, 1.0 / 30.0, |_| {})
}

/// Scales a mesh to `size` metres, and stands it on the origin.
fn fit_on_floor(mesh: &Mesh, size: f32) -> Transform {
    let (min, max) = mesh.positions().iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let scale = size / (max - min).max_element();
    Transform::from_translation(-scale * min.midpoint(max).with_y(min.y)).with_scale(Vec3::splat(scale))
}
