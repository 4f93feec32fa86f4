//! What games use around the step, each beside what it is judged against. All on two threads.

use bevy_app::App;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use jostle::bevy_ecs::prelude::*;
use jostle::bevy_ecs::system::SystemState;
use jostle::prelude::*;
use jostle_scenes::{DT, Engine, Horde, Jostle, Kind, Random, Scene};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use std::cell::LazyCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

fn steps(world: &mut World, count: usize) {
    (0..count).for_each(|_| jostle::step(world, DT));
}

/// The pile after some steps.
fn pile(count: usize, after: usize, sleep: bool) -> World {
    let mut world = Jostle::new(&Scene::new(Kind::Pile, count, 1), 2, "").world;
    world.insert_resource(AllowSleep(sleep));
    steps(&mut world, after);
    world
}

/// Benchmarks `work` on something that is built only if the benchmark runs.
fn on<T>(criterion: &mut Criterion, name: &str, build: impl FnOnce() -> T, mut work: impl FnMut(&mut T)) {
    let mut subject = LazyCell::new(build);
    criterion.bench_function(name, |bencher| {
        let subject = &mut *subject;
        bencher.iter(|| work(subject));
    });
}

/// Benchmarks something that times itself.
fn timed<T>(
    criterion: &mut Criterion,
    name: &str,
    build: impl FnOnce() -> T,
    mut work: impl FnMut(&mut T) -> Duration,
) {
    let (mut subject, (group, name)) = (LazyCell::new(build), name.split_once('/').expect("a group and a name"));
    criterion.benchmark_group(group).sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
        let subject = &mut *subject;
        bencher.iter_custom(|runs| (0..runs).map(|_| work(subject)).sum());
    });
}

fn mean_of(count: u32, mut frame: impl FnMut()) -> Duration {
    let start = Instant::now();
    (0..count).for_each(|_| frame());
    start.elapsed() / count
}

fn loners(criterion: &mut Criterion) {
    let sparks =
        || {
            let (mut world, mut random) = (World::new(), Random::new(1));
            world.insert_resource(Threads(2));
            world.spawn(Bounds::new(Vec3::splat(-50.0), Vec3::splat(50.0)));
            let mut vector = |scale: f32| Vec3::new(random.signed(), random.signed(), random.signed()) * scale;
            world.spawn_batch((0..1_000_000).map(|_| {
                (Particle, Position(vector(49.0)), Velocity(vector(5.0)), Layers::new(2, 1), Restitution(1.0))
            }));
            steps(&mut world, 2);
            world
        };
    on(criterion, "loners/step of a million", sparks, |world| steps(world, 1));
    on(criterion, "loners/plain query", sparks, |world| {
        for (mut position, mut velocity, acceleration) in
            world.query::<(&mut Position, &mut Velocity, &Acceleration)>().iter_mut(world)
        {
            velocity.0 += (acceleration.0 + Vec3::Y * -9.81) * DT;
            position.0 += velocity.0 * DT;
        }
    });
}

fn horde(criterion: &mut Criterion) {
    let frame = |(world, horde): &mut (World, Horde)| {
        horde.play(world);
        steps(world, 1);
    };
    let pressed = || {
        let mut game = Horde::start(20_000, 2);
        (0..300).for_each(|_| frame(&mut game));
        game
    };
    on(criterion, "horde/20000", pressed, frame);
}

fn sleep(criterion: &mut Criterion) {
    on(criterion, "sleep/awake", || pile(100_000, 420, false), |world| steps(world, 1));
    on(criterion, "sleep/asleep", || pile(100_000, 600, true), |world| steps(world, 1));
    let mut drops = 0.0;
    timed(
        criterion,
        "sleep/splash",
        || pile(100_000, 600, true),
        |world| {
            drops += 1.0;
            world.spawn((
                Particle,
                Radius(0.25),
                Position(Vec3::new(15.0 * f32::sin(drops), 9.0, 15.0 * f32::cos(drops))),
            ));
            steps(world, 40);
            let splash = mean_of(45, || steps(world, 1));
            steps(world, 120);
            splash
        },
    );
}

fn plugin(criterion: &mut Criterion) {
    let scene = Scene::new(Kind::Pile, 10_000, 1);
    timed(
        criterion,
        "plugin/bare",
        || (),
        |()| {
            let mut world = pile(10_000, 1, false);
            mean_of(scene.frames as u32, || steps(&mut world, 1))
        },
    );
    timed(
        criterion,
        "plugin/with transforms",
        || (),
        |()| {
            let (mut app, period) = (App::new(), Duration::from_secs_f32(DT));
            app.add_plugins((TimePlugin, JostlePlugin::default()));
            app.insert_resource(Time::<Fixed>::from_duration(period))
                .insert_resource(TimeUpdateStrategy::ManualDuration(period));
            app.insert_resource(Threads(2)).insert_resource(AllowSleep(false));
            let (world, friction) = (app.world_mut(), Friction(scene.friction));
            world.spawn((Bounds::new(scene.min.into(), scene.max.into()), friction));
            world.spawn_batch(scene.balls.iter().map(|ball| {
                (Particle, Radius(ball.radius), friction, Transform::from_translation(ball.position.into()))
            }));
            (0..2).for_each(|_| app.update());
            mean_of(scene.frames as u32, || app.update())
        },
    );
}

fn snapshots(criterion: &mut Criterion) {
    for count in [2000, 10_000] {
        // In the thick of the collapse.
        let saved = || {
            let mut world = pile(count, 80, false);
            (Snapshot::take(&mut world), world)
        };
        on(criterion, &format!("snapshot/take/{count}"), saved, |(_, world)| _ = black_box(Snapshot::take(world)));
        timed(criterion, &format!("snapshot/restore/{count}"), saved, |(snapshot, world)| {
            steps(world, 1);
            mean_of(1, || _ = snapshot.restore(world))
        });
        timed(criterion, &format!("snapshot/step/{count}"), saved, |(snapshot, world)| {
            snapshot.restore(world);
            steps(world, 1);
            mean_of(7, || steps(world, 1))
        });
        on(criterion, &format!("snapshot/restore and 8 steps/{count}"), saved, |(snapshot, world)| {
            snapshot.restore(world);
            steps(world, 8);
        });
    }
}

fn queries(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("queries");
    for count in [1000, 100_000] {
        let mut world = pile(count, 0, false);
        let points: Vec<[f32; 3]> =
            world.query::<&Position>().iter(&world).map(|position| position.to_array()).collect();
        let mut probes = points.iter().step_by(7).copied().cycle();
        let mut state = SystemState::<SpatialQuery>::new(&mut world);
        group.bench_function(BenchmarkId::new("radius", count), |bencher| {
            let spatial = state.get(&world).expect("the world is set up");
            bencher.iter(|| spatial.within_radius(probes.next().unwrap_or_default().into(), 1.0));
        });
        let tree = ImmutableKdTree::<f32, 3>::new_from_slice(&points).expect("the points are finite");
        group.bench_function(BenchmarkId::new("kiddo's radius", count), |bencher| {
            bencher.iter(|| {
                tree.query(&probes.next().unwrap_or_default()).within::<SquaredEuclidean<f32>>(1.0).unsorted().execute()
            });
        });
        group.bench_function(BenchmarkId::new("first after a change", count), |bencher| {
            let ask = |()| {
                world.spawn((Particle, Position(Vec3::Y * 99.0))).despawn();
                world
                    .query::<&mut Position>()
                    .iter_mut(&mut world)
                    .take(1)
                    .for_each(|mut position| position.set_changed());
                state.get(&world).expect("the world is set up").k_nearest(Vec3::ZERO, 2)
            };
            bencher.iter_batched(|| (), ask, BatchSize::SmallInput);
        });
    }
}

fn settings() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
}

criterion_group!(name = benches; config = settings(); targets = loners, horde, sleep, plugin, snapshots, queries);
criterion_main!(benches);
