//! Pours particles over any OBJ file.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Mesh, Model, Preview};
use std::path::PathBuf;

/// Pours particles over a model, which is scaled to 4 m and stood on the floor.
#[derive(clap::Parser)]
struct Options {
    /// A Wavefront OBJ file, with +Y up. Without one, a ring is used.
    model: Option<PathBuf>,
    /// Particles a second
    #[arg(long, default_value_t = 1500.0)]
    rate: f32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 240)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let mesh = options.model.map_or_else(|| Ok(Mesh::torus(1.0, 0.4)), Mesh::open)?;
    let collider = Collider::trimesh(mesh.positions().into(), mesh.triangles().into())?;
    let [min, max] = mesh.positions().iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], &at| [min.min(at), max.max(at)]);
    let scale = 4.0 / (max - min).max_element();

    let mut world = World::new();
    jostle::init(&mut world);
    world.spawn(Bounds::new(Vec3::new(-3.5, 0.0, -3.5), Vec3::new(3.5, f32::INFINITY, 3.5)));
    world.spawn((
        collider,
        Model(mesh),
        Position(-scale * min.midpoint(max).with_y(min.y)),
        ColliderScale(Vec3::splat(scale)),
    ));
    let rain = Emitter::per_second(options.rate).with_shape(EmitterShape::Disc(1.3)).with_speed(-2.0).with_radius(0.05);
    world.spawn((rain.with((Restitution(0.3), Friction(0.05))), Position(Vec3::Y * (scale * (max.y - min.y) + 1.5))));
    options.output.run(&mut world, Preview::default(), options.frames, 1.0 / 60.0, |_| {})
}
