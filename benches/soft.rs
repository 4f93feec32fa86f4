//! Cloth, jelly, sway and cages, each small and large. All on two threads.

use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_scenes::{DT, Random};
use std::time::{Duration, Instant};

/// How long a soft body is followed from its fall, in steps.
const FALL: u32 = 240;

fn world() -> World {
    let mut world = World::new();
    jostle::init(&mut world);
    world.insert_resource(Threads(2));
    world.insert_resource(AllowSleep(false));
    world
}

/// The mean step of a soft body that falls onto a sphere.
fn fall(criterion: &mut Criterion, name: &str, sizes: [u32; 2], plan: fn(u32) -> SoftBody) {
    let mut group = criterion.benchmark_group(name);
    for size in sizes {
        let run = |_| {
            let mut world = world();
            world.spawn((Collider::sphere(0.5), Friction(0.8)));
            world.spawn(Bounds::floor(-1.0));
            plan(size).spawn_in(&mut world).expect("the plan is sound");
            jostle::step(&mut world, DT);
            let start = Instant::now();
            (0..FALL).for_each(|_| jostle::step(&mut world, DT));
            start.elapsed() / FALL
        };
        group.sampling_mode(SamplingMode::Flat).bench_function(BenchmarkId::from_parameter(size), |bencher| {
            bencher.iter_custom(|runs| (0..runs).map(run).sum());
        });
    }
}

fn soft_bodies(criterion: &mut Criterion) {
    fall(criterion, "cloth", [20, 100], |side| {
        SoftBody::cloth(Vec3::new(-1.0, 0.55, -1.0), [Vec3::X * 2.0, Vec3::Z * 2.0], [side; 2])
    });
    fall(criterion, "jelly", [5, 16], |side| SoftBody::jelly(Vec3::Y * 1.1, Vec3::ONE, [side; 3]));
}

fn sway(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sway");
    for (name, sway, wind) in [("plain", Sway::Y, false), ("windblown", Sway::Y.keeping_length(), true)] {
        for count in [100, 10_000] {
            let (mut world, mut random) = (world(), Random::new(1));
            world.spawn_batch(wind.then_some(Force::wind(Vec3::X * 3.0, 1.0)));
            let mut place = || Position(Vec3::new(random.signed(), 0.0, random.signed()) * 20.0);
            world.spawn_batch((0..count).map(|_| (Sway { velocity: Vec3::X, damping_ratio: 0.0, ..sway }, place())));
            group
                .bench_function(BenchmarkId::new(name, count), |bencher| bencher.iter(|| jostle::step(&mut world, DT)));
        }
    }
}

fn cages(criterion: &mut Criterion) {
    let (mut world, mut group) = (world(), criterion.benchmark_group("cage"));
    let stalk = world.spawn(Sway { velocity: Vec3::X, ..Sway::Y }).id();
    jostle::step(&mut world, DT);
    let chain = world.get::<SwayChain>(stalk).expect("it sways");
    for count in [100, 100_000] {
        let mut random = Random::new(1);
        let mut normals: Vec<_> =
            (0..count).map(|_| Vec3::new(random.signed(), random.signed(), random.signed()).normalize()).collect();
        let mut positions: Vec<_> = normals.iter().map(|normal| 0.5 * (normal + Vec3::Y)).collect();
        let binding = Cage::around(&Sway::Y, 1.0).bind(&positions, &normals).expect("it encloses them");
        group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
            bencher.iter(|| binding.deform(chain, &mut positions, &mut normals));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1));
    targets = soft_bodies, sway, cages
}
criterion_main!(benches);
