//! Two cages swing two parts of one mesh, and leave the rest of it still.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Material, Mesh, Preview, Transform};
use std::f32::consts::{FRAC_PI_2, TAU};

/// A frame and two swings are one mesh. Each swing is in a cage of its own, with its own period.
#[derive(clap::Parser)]
struct Options {
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 235)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

const HEIGHT: f32 = 2.4;

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    world.spawn(Bounds::floor(0.0));

    // Each swing's place along the beam, its length, and the speed that it starts with.
    let swings = [(-0.7, 1.9, 1.8), (0.7, 1.2, -1.4)];
    let beam = Transform::from_xyz(0.0, HEIGHT + 0.07, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let mut mesh = Mesh::default().with_part(&Mesh::cylinder(0.06, 3.4), beam)?;
    for (x, z) in [(-1.6, -0.5), (-1.6, 0.5), (1.6, -0.5), (1.6, 0.5)] {
        let leg = Transform::from_xyz(x, 0.5 * HEIGHT, z).with_rotation(Quat::from_rotation_x(-0.76 * z));
        mesh = mesh.with_part(&Mesh::cylinder(0.05, 2.7), leg)?;
    }
    for (x, length, _) in swings {
        mesh = mesh.with_part(&Mesh::cuboid(0.6, 0.04, 0.25), Transform::from_xyz(x, HEIGHT - length + 0.02, 0.0))?;
        for side in [-0.25, 0.25] {
            let rope = Transform::from_xyz(x + side, HEIGHT - 0.5 * length, 0.0);
            mesh = mesh.with_part(&Mesh::cylinder(0.012, length), rope)?;
        }
    }

    let mut cages = Vec::new();
    for (x, length, speed) in swings {
        let pendulum = Sway::NEG_Y.with_length(length).with_spring(f32::sqrt(9.81 / length) / TAU, 0.01);
        let (sway, root) = (Sway { velocity: Vec3::Z * speed, ..pendulum.keeping_length() }, Vec3::new(x, HEIGHT, 0.0));
        let binding = Cage::around(&sway, 0.9).at(root, Quat::IDENTITY).bind(mesh.positions(), mesh.normals())?;
        cages.push((binding, world.spawn((sway, Position(root))).id()));
    }
    let model = world.spawn(Material::new(Color::hex(0x3D7CC9))).id();
    let preview = Preview::default().with_camera(Camera::looking(Vec3::new(3.6, 2.2, 4.4), Vec3::Y * 1.1));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |world| {
        common::bend(world, model, &mesh, cages.iter().map(|(binding, sway)| (binding, *sway)));
    })
}
