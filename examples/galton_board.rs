//! Beads fall through pegs into a bell curve: a 2D world in pixels.

mod common;

use jostle::bevy_ecs::prelude::*;
use jostle::glam::Vec2;
use jostle::prelude::*;
use jostle_preview::{Color, Preview};

/// Beads fall through pegs into a bell curve, in a 2D world that is measured in pixels.
#[derive(clap::Parser)]
struct Options {
    /// The number of beads
    #[arg(long, default_value_t = 900)]
    beads: u32,
    /// To simulate, at 60 a second
    #[arg(long, default_value_t = 1380)]
    frames: u32,
    #[command(flatten)]
    output: common::Output,
}

const BINS: i32 = 23;
const PITCH: f32 = 36.0;

fn main() -> common::Result {
    let options: Options = common::options();
    let mut world = World::new();
    jostle::init(&mut world);
    world.insert_resource(Planar);
    world.insert_resource(Gravity::xy(0.0, -900.0));

    let half = 0.5 * BINS as f32 * PITCH;
    world.spawn(Bounds::rectangle(Vec2::new(-half, 0.0), Vec2::new(half, 620.0)));
    let mut peg = |x, y, radius| {
        _ = world.spawn((Particle, Pinned, Position::xy(x, y), Radius(radius), Friction(0.0), Color::hex(0x9AA3B2)))
    };
    for column in 1..BINS {
        let x = column as f32 * PITCH - half;
        (0..60).for_each(|nth| peg(x, 4.0 * nth as f32, 2.0));
        (0..11).for_each(|row| peg(x + (row % 2) as f32 * 0.5 * PITCH, 262.0 + 29.0 * row as f32, 7.0));
    }

    let beads = Emitter::per_second(60.0).with_shape(EmitterShape::Disc(14.0)).with_speed(-120.0).with_radius(3.5);
    world.spawn((beads.with_max_alive(options.beads).with((Restitution(0.6), Damping(1.5))), Position::xy(0.0, 600.0)));
    options.output.run(&mut world, Preview::default(), options.frames, 1.0 / 60.0, |_| {})?;

    let mut counts = [0; BINS as usize];
    for position in world.query_filtered::<&Position, Without<Pinned>>().iter(&world).filter(|at| at.y < 240.0) {
        counts[(((position.x + half) / PITCH) as usize).min(BINS as usize - 1)] += 1;
    }
    println!("Beads in each bin: {counts:?}");
    Ok(())
}
