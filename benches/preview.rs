//! Pictures of 960×540 with shadows, on two threads.

use criterion::{Criterion, criterion_group, criterion_main};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Mesh, Model, Preview, Transform};
use jostle_scenes::{Engine, Jostle, Kind, Scene};

fn pile(count: usize) -> World {
    let mut engine = Jostle::new(&Scene::new(Kind::Pile, count, 1), 2, "");
    (0..120).for_each(|_| engine.step());
    engine.world
}

/// `side`² instances of a sphere on a floor, each of `segments`² triangles.
fn meshes(side: usize, segments: u32) -> World {
    let (mut world, mesh) = (World::new(), Mesh::sphere(0.45, segments));
    world.spawn(Bounds::floor(-0.45));
    let place = |nth: usize| Transform::from_xyz((nth % side) as f32, 0.0, (nth / side) as f32);
    world.spawn_batch((0..side * side).map(|nth| (Model(mesh.clone()), place(nth))));
    world
}

fn pictures(criterion: &mut Criterion) {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().expect("nothing has used rayon yet");
    type Build = fn() -> World;
    let scenes: [(&str, Build); 5] = [
        ("spheres/100", || pile(100)),
        ("spheres/10000", || pile(10_000)),
        ("spheres/100000", || pile(100_000)),
        ("triangles/100000 in one mesh", || meshes(1, 318)),
        ("triangles/100000 in 100 instances", || meshes(10, 32)),
    ];
    let preview = Preview::default();
    for (name, scene) in scenes {
        let mut world = None;
        criterion.bench_function(&format!("preview/{name}"), |bencher| {
            let world = world.get_or_insert_with(scene);
            bencher.iter(|| preview.render(world));
        });
    }
}

criterion_group!(name = benches; config = Criterion::default().sample_size(20); targets = pictures);
criterion_main!(benches);
