//! What a step allocates. The allocator counts for the whole process, so these are in a binary of their own.

use cap::Cap;
use jostle::{bevy_ecs::prelude::*, prelude::*};
use jostle_scenes::{DT, Engine, Jostle, Kind, Random, Scene};
use std::alloc::System;
use std::sync::Mutex;
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// Held by the test that is counting.
static ALONE: Mutex<()> = Mutex::new(());

#[test]
fn memory_is_small_and_steady_and_grows_with_the_job() {
    let _alone = ALONE.lock();
    let scene = Scene::new(Kind::Pile, 10_000, 1);
    let mut pile = Jostle::new(&scene, 1, "");
    let before = ALLOCATOR.allocated();
    (0..200).for_each(|_| pile.step());
    let each = (ALLOCATOR.allocated() - before) / scene.balls.len();
    println!("{each} bytes a particle");
    assert!(each <= 600, "{each} bytes a particle");

    // A teleport makes each step sort the particles and list their pairs again.
    let churn = |pile: &mut Jostle| {
        for step in 0..20 {
            pile.world.get_mut::<Position>(pile.balls[9999]).unwrap().0 = Vec3::Y * (20 + step % 2) as f32;
            pile.step();
        }
    };
    (0..5).for_each(|_| churn(&mut pile));
    let before = ALLOCATOR.total_allocated();
    churn(&mut pile);
    assert_eq!(ALLOCATOR.total_allocated(), before);

    let come_and_go = |count| {
        let before = ALLOCATOR.total_allocated();
        let mut pile = Jostle::new(&Scene::new(Kind::Pile, count, 1), 1, "");
        pile.step();
        pile.replace(count, &[]);
        pile.step();
        assert_eq!(pile.world.resource::<StepStats>().particles, 0);
        ALLOCATOR.total_allocated() - before
    };
    assert!(come_and_go(100_000) < 11 * come_and_go(10_000));
}

#[test]
#[ignore = "takes several minutes"]
fn a_million_particles_at_one_point_part_within_two_gigabytes() {
    let _alone = ALONE.lock();
    ALLOCATOR.set_limit(2 << 30).unwrap();
    let mut world = World::new();
    world.insert_resource(Gravity(Vec3::ZERO));
    world.spawn_batch((0..1_000_000).map(|_| Particle));
    for _ in 0..30 {
        jostle::step(&mut world, DT);
        let stats = world.resource::<StepStats>();
        println!("{stats}, with {} MB", ALLOCATOR.allocated() >> 20);
        assert!(stats.particles == 1_000_000, "{stats:?}");
    }
    let mut particles = world.query::<(&Position, &Velocity)>();
    assert!(particles.iter(&world).all(|(position, velocity)| position.is_finite() && velocity.length() < 3.0));
    assert!(particles.iter(&world).filter(|(position, _)| position.length() > 0.01).count() > 900_000);
}

/// The bytes in use and the pairs tested in each of six spans of so many steps, with every kind of thing being born and
/// dying.
fn soak(steps: usize) -> Vec<(usize, usize)> {
    let mut world = World::new();
    world.spawn((Bounds::new(Vec3::new(-2.0, 0.0, -2.0), Vec3::splat(2.0).with_y(9.0)), ReportContacts));
    jostle_scenes::furnish(&mut world);
    world.query::<&mut Emitter>().iter_mut(&mut world).for_each(|mut it| *it = it.clone().with_lifetime(3.0));
    world.spawn((Emitter::per_second(400.0).with_speed(3.0).with_lifetime_range(1.0..4.0), Position(Vec3::Y * 4.0)));
    let (mut random, life) = (Random::new(1), Lifetime(2.0));
    let span = |_| {
        let (mut tested, mut time) = (0, Duration::ZERO);
        for step in 0..steps {
            if step % 20 == 0 {
                let (at, size) = (Vec3::new(random.signed(), 6.0, random.signed()), 0.4 + 0.1 * random.signed());
                world.spawn((
                    RigidBody,
                    Collider::cuboid(size, 0.3, 0.3),
                    Position(at),
                    Sway::Y,
                    Touching::default(),
                    life,
                ));
                SoftBody::cloth(at + Vec3::Y, [Vec3::X, Vec3::Z], [6; 2]).with(life).spawn_in(&mut world).unwrap();
            }
            jostle::step(&mut world, DT);
            let stats = world.resource::<StepStats>();
            (tested, time) = (tested + stats.tested, time + stats.total);
        }
        println!("{} kB, and {:.2?} a step", ALLOCATOR.allocated() >> 10, time / steps as u32);
        (ALLOCATOR.allocated(), tested)
    };
    (0..6).map(span).collect()
}

fn assert_flat(steps: usize) {
    let _alone = ALONE.lock();
    let spans = soak(steps);
    let (early, late) = (spans[2], spans[5]);
    assert!(late.0 < early.0 + early.0 / 10 && late.1 < early.1 + early.1 / 10, "{spans:?}");
}

#[test]
fn memory_and_work_stay_flat_through_a_minute_of_births_and_deaths() {
    assert_flat(600);
}

#[test]
#[ignore = "takes several minutes"]
fn memory_and_work_stay_flat_through_an_hour_of_births_and_deaths() {
    assert_flat(36_000);
}
