//! Emitters, forces, layers, events and sleep.

use crate::table::{Baseline, Table, Work, time, timing};
use crate::{PILE, SIZES, TOUCH, in_cube, pile, square, stepping, steps, world};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_scenes::{Horde, Random};

/// The layers of particles that meet only bounds and colliders.
const APART: Layers = Layers::new(2, 1);

/// The sizes of the rows that build on a pile.
const PILES: [usize; 2] = [1000, 30_000];

/// Such particles, bouncing in a box.
fn sparks(count: usize) -> World {
    let (mut world, mut random) = (world(), Random::new(1));
    world.spawn(Bounds::new(Vec3::splat(-50.0), Vec3::splat(50.0)));
    world.spawn_batch((0..count).map(|_| {
        (Particle, Position(in_cube(&mut random) * 49.0), Velocity(in_cube(&mut random) * 5.0), APART, Restitution(1.0))
    }));
    world
}

/// The pile at rest, with a component on every particle.
fn pile_with<B: Bundle>(count: usize, extra: impl Fn(usize) -> B) -> World {
    let mut world = pile(count, 240, false);
    let balls: Vec<_> = world.query_filtered::<Entity, With<Particle>>().iter(&world).collect();
    balls.into_iter().enumerate().for_each(|(nth, ball)| _ = world.entity_mut(ball).insert(extra(nth)));
    world
}

/// Spawns particles and despawns them, with so many steps after each.
fn come_and_go(count: usize, between: usize) -> Work {
    let mut world = world();
    timing(move || {
        let all: Vec<_> = world.spawn_batch(square(count, 0.3).map(|at| (Particle, Position(at)))).collect();
        steps(&mut world, between);
        all.into_iter().for_each(|entity| _ = world.despawn(entity));
        steps(&mut world, between);
    })
}

pub fn rows(table: &mut Table) {
    table.row("Sparks", [1000, 1_000_000], |count| stepping(sparks(count)), TOUCH);
    let forced = |count| {
        let mut world = sparks(count);
        world.spawn_batch([Force::wind(Vec3::X, 0.1), Force::attractor(5.0), Force::turbulence(3.0, 4.0)]);
        stepping(world)
    };
    table.row("Sparks in three forces", SIZES, forced, TOUCH);
    let sensed = |count| {
        let mut world = sparks(count);
        world.spawn((Collider::sphere(20.0), Sensor, ReportContacts));
        stepping(world)
    };
    table.row("Sparks and a sensor", SIZES, sensed, TOUCH);
    let emitting = |count| {
        let mut world = world();
        world.spawn(Emitter::per_second(count as f32).with_speed(5.0).with_lifetime(1.0).with(APART));
        steps(&mut world, 70);
        stepping(world)
    };
    table.row("An emitter's sparks, which live a second", SIZES, emitting, TOUCH);

    let unstepped: Baseline = ("with no steps", |count| come_and_go(count, 0));
    table.row("Spawning and despawning, with a step for each", SIZES, |count| come_and_go(count, 1), unstepped);

    table.row("Layers", PILES, |count| stepping(pile_with(count, |nth| Layers::new(1 << (nth % 2), 3))), PILE);
    table.row("Contact events on all", PILES, |count| stepping(pile_with(count, |_| ReportContacts)), PILE);
    table.row("`Touching` on all", PILES, |count| stepping(pile_with(count, |_| Touching::default())), PILE);
    table.row("Asleep", PILES, |count| stepping(pile(count, 600, true)), PILE);
    let splash = |count| -> Work {
        let mut world = pile(count, 600, true);
        let asleep = Snapshot::take(&mut world);
        Box::new(move || {
            asleep.restore(&mut world);
            world.spawn((Particle, Radius(0.25), Position(Vec3::Y * 9.0)));
            steps(&mut world, 30);
            time(|| steps(&mut world, 45)) / 45
        })
    };
    table.row("A ball splashes in it", PILES, splash, PILE);
    let waking = |count| -> Work {
        let mut world = pile(count, 600, true);
        let asleep = Snapshot::take(&mut world);
        Box::new(move || {
            asleep.restore(&mut world);
            steps(&mut world, 1);
            world.insert_resource(AllowSleep(false));
            time(|| steps(&mut world, 1))
        })
    };
    table.row("It all wakes", PILES, waking, PILE);

    let horde = |count| {
        let (mut world, mut horde) = Horde::start(count, 2);
        let mut frame = move || {
            horde.play(&mut world);
            steps(&mut world, 1);
        };
        (0..300).for_each(|_| frame());
        timing(frame)
    };
    table.row("`horde`: steering, births, deaths and a query", [1000, 20_000], horde, PILE);
}
