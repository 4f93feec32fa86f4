//! Jostle in a Bevy window: every scene, with the mouse and the settings.

mod bodies;
mod camera;
mod controls;
mod garden;
mod hand;
mod panel;
mod particles;
mod scenes;

use bevy::prelude::*;
use clap::Parser;
use jostle::prelude::*;

/// Jostle in a Bevy window. The keys are listed there.
#[derive(Parser, Resource)]
struct Options {
    /// Balls in each scene
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(500..=1_000_000))]
    count: u32,
}

fn main() -> AppExit {
    App::new()
        .insert_resource(Options::parse())
        .add_plugins((DefaultPlugins, JostlePlugin::default(), JostleGizmosPlugin))
        .add_plugins((scenes::plugin, garden::plugin, camera::plugin, hand::plugin, controls::plugin))
        .add_plugins((particles::plugin, bodies::plugin, panel::plugin))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(Time::<Virtual>::from_max_delta(std::time::Duration::from_millis(100)))
        .insert_resource(ClearColor(Color::srgb_u8(0x1C, 0x20, 0x29)))
        .run()
}
