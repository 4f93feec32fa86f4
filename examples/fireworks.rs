//! Rockets that leave trails, burst when their lifetime ends, and throw sparks that split where they land.

mod common;

use jostle::bevy_ecs::{self, prelude::*};
use jostle::prelude::*;
use jostle_preview::{Camera, Color, Light, Preview};

/// Rockets leave trails and burst, and their sparks spawn more sparks where they land.
#[derive(clap::Parser)]
struct Options {
    /// An effect file for the burst, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    effect: Option<std::path::PathBuf>,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 400)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

#[derive(Component, Clone)]
struct Rocket;

/// Sparks meet the ground, which is on layer 1, and not each other.
const SPARK: Layers = Layers::new(2, 1);

fn main() -> common::Result {
    let options: Options = common::options();
    let burst = options.effect.map_or_else(|| Emitter::from_ron(include_str!("burst.ron")), Emitter::load)?;

    let mut world = World::new();
    jostle::init(&mut world);
    world.spawn(Bounds::floor(0.0));
    world.spawn(Force::turbulence(1.5, 3.0));

    let trail = Emitter::per_second(150.0).with_speed(0.5).with_radius(0.04).with_lifetime_range(0.2..0.6);
    let trail = trail.with((SPARK, GravityScale(0.1), Color::hex(0xFFD9A0)));
    let launcher = Emitter::every_frames(35).with_shape(EmitterShape::Cone { angle: 0.35, radius: 5.0 });
    world.spawn(launcher.with_speed_range(15.0..18.0).with_lifetime(1.3).with((Rocket, SPARK, trail)));

    world.add_observer(move |end: On<LifetimeEnded>, rockets: Query<&Serial, With<Rocket>>, mut commands: Commands| {
        if let Ok(serial) = rockets.get(end.entity) {
            commands.spawn((burst.clone().with(Color::palette(serial.get())), Position(end.position)));
        }
    });
    world.add_observer(|hit: On<ContactStarted>, colors: Query<&Color>, mut commands: Commands| {
        let splash =
            Emitter::burst(4).with_shape(EmitterShape::Cone { angle: 0.9, radius: 0.0 }).with_speed_range(2.0..4.0);
        let color = colors.get(hit.entity).copied().unwrap_or(Color::WHITE);
        let splash = splash.with_radius(0.04).with_lifetime(0.6).with((SPARK, color)).despawn_when_done();
        commands.spawn((splash, Position(hit.point)));
        commands.entity(hit.entity).despawn();
    });

    let preview = Preview::default()
        .with_camera(Camera::looking(Vec3::new(0.0, 7.0, 34.0), Vec3::Y * 8.0))
        .with_background(Color::hex(0x0B0D16))
        .with_lights([Light::directional(Vec3::NEG_Z).with_intensity(1.6)])
        .with_ambient(Color::hex(0x40465A))
        .with_shadows(false);
    options.output.run(&mut world, preview, options.frames, 1.0 / 60.0, |_| {})
}
