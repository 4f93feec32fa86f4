//! Every feature, small and large, beside a baseline. It ends by printing them all as one Markdown table.

mod game;
mod particles;
mod pictures;
mod soft;
mod solids;
mod table;

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_scenes::{DT, Engine, Jostle, Kind, Random, Scene};
use table::{Baseline, Table, Work, timing};

/// The sizes of most rows.
const SIZES: [usize; 2] = [1000, 100_000];

/// A plain query that takes one Euler step on as many entities.
const TOUCH: Baseline = ("a query", |count| {
    let mut world = World::new();
    world.spawn_batch((0..count).map(|_| Particle));
    let mut query = world.query::<(&mut Position, &mut Velocity, &Acceleration)>();
    timing(move || {
        for (mut position, mut velocity, acceleration) in query.iter_mut(&mut world) {
            velocity.0 += (acceleration.0 + Vec3::Y * -9.81) * DT;
            position.0 += velocity.0 * DT;
        }
    })
});

/// A step of the pile at rest, with nothing added.
const PILE: Baseline = ("the plain pile", |count| stepping(pile(count, 240, false)));

/// An empty world with two threads and no sleep.
fn world() -> World {
    let mut world = World::new();
    jostle::init(&mut world);
    world.insert_resource(Threads(2));
    world.insert_resource(AllowSleep(false));
    world
}

fn steps(world: &mut World, count: usize) {
    (0..count).for_each(|_| jostle::step(world, DT));
}

/// Times a world's steps.
fn stepping(mut world: World) -> Work {
    steps(&mut world, 2);
    timing(move || steps(&mut world, 1))
}

/// The pile after some steps.
fn pile(count: usize, after: usize, sleep: bool) -> World {
    let mut world = Jostle::new(&Scene::new(Kind::Pile, count, 1), 2, "").world;
    world.insert_resource(AllowSleep(sleep));
    steps(&mut world, after);
    world
}

/// A point in the cube from −1 to 1.
fn in_cube(random: &mut Random) -> Vec3 {
    Vec3::new(random.signed(), random.signed(), random.signed())
}

/// So many places on a level square around the origin, a `pitch` apart.
fn square(count: usize, pitch: f32) -> impl Iterator<Item = Vec3> {
    let side = (count as f32).sqrt().ceil() as usize;
    let across = move |nth: usize| (nth as f32 + 0.5 - 0.5 * side as f32) * pitch;
    (0..count).map(move |nth| Vec3::new(across(nth % side), 0.0, across(nth / side)))
}

fn main() {
    let mut table = Table::new();
    for rows in [particles::rows, game::rows, solids::rows, soft::rows, pictures::rows] {
        rows(&mut table);
    }
    table.print();
}
