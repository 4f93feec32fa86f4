//! An arcade coin pusher, at its true size.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Outlined, Preview};
use jostle_scenes::Random;

/// Coins drop in front of a sliding shelf, which pushes them over an edge.
#[derive(clap::Parser)]
struct Options {
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 900)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

fn main() -> common::Result {
    let options: Options = common::options();
    let (mut world, mut random) = (World::new(), Random::new(1));
    jostle::init(&mut world);
    let steel = (Friction(0.2), Color::hex(0x3D5A80));
    world.spawn((Collider::cuboid(0.32, 0.02, 0.4), Position(Vec3::new(0.0, -0.01, -0.05)), steel));
    world.spawn((Collider::cuboid(0.32, 0.1, 0.01), Position(Vec3::new(0.0, 0.0705, -0.16)), steel));
    for x in [-0.16, 0.16] {
        world.spawn((Collider::cuboid(0.0, 0.08, 0.4), Position(Vec3::new(x, 0.04, -0.05)), Friction(0.0), Outlined));
    }
    let shelf = (Collider::cuboid(0.32, 0.02, 0.2), Position(Vec3::new(0.0, 0.01, -0.18)), Color::hex(0xC8553D));
    let shelf = world.spawn((shelf, Friction(0.2), Velocity::default())).id();
    world.spawn((Collider::half_space(Vec3::Y), Position(Vec3::Y * -0.2), Drain));

    // Brass is 8.5 times as dense as water.
    let coin = (RigidBody, Collider::cylinder(0.012, 0.002), Mass(0.0077), Friction(0.3), Color::hex(0xE9C46A));
    for at in common::grid([12, 1, 8], 0.0245) {
        for level in 0..1 + u32::from(random.signed() > 0.5) {
            world.spawn((coin.clone(), Position(at.with_y(0.001 + 0.002 * level as f32) + Vec3::Z * 0.058)));
        }
    }

    let (mut step, mut played) = (0, world.query::<&RigidBody>().iter(&world).count());
    let preview =
        Preview::default().with_camera(Camera::looking(Vec3::new(0.16, 0.36, 0.56), Vec3::new(0.0, 0.0, 0.02)));
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |world| {
        step += 1;
        world.entity_mut(shelf).insert(Velocity(Vec3::Z * 0.06 * (step as f32 / 30.0).sin()));
        if step % 6 == 0 {
            let (slot, tilt) =
                (Vec3::new(0.13 * random.signed(), 0.07, -0.125), Quat::from_rotation_x(random.signed()));
            world.spawn((coin.clone(), Position(slot), Rotation(tilt)));
            played += 1;
        }
    })?;
    println!("{} of {played} coins were won.", played - world.query::<&RigidBody>().iter(&world).count());
    Ok(())
}
