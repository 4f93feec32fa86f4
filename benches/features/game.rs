//! What a game does around the step: queries, snapshots and the plugin.

use crate::table::{Baseline, Table, Work, time, timing};
use crate::{PILE, SIZES, TOUCH, pile, stepping, steps, world};
use bevy_app::App;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use jostle::bevy_ecs::prelude::*;
use jostle::bevy_ecs::system::SystemState;
use jostle::prelude::*;
use jostle_scenes::{DT, Kind, Scene};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use std::time::Duration;

/// The queries in a batch.
const PROBES: usize = 1000;

fn centres(count: usize) -> Vec<[f32; 3]> {
    Scene::new(Kind::Pile, count, 1).balls.iter().map(|ball| ball.position).collect()
}

fn probes(count: usize) -> Vec<[f32; 3]> {
    centres(count).into_iter().step_by(7).cycle().take(PROBES).collect()
}

fn tree(points: &[[f32; 3]]) -> ImmutableKdTree<f32, 3> {
    ImmutableKdTree::new_from_slice(points).expect("the points are finite")
}

/// A batch of queries among the pile.
fn asking(count: usize, ask: fn(&SpatialQuery, Vec3) -> usize) -> Work {
    let (mut world, probes) = (pile(count, 0, false), probes(count));
    let mut state = SystemState::<SpatialQuery>::new(&mut world);
    timing(move || {
        let spatial = state.get(&world).expect("the world is set up");
        probes.iter().map(|&probe| ask(&spatial, probe.into())).sum::<usize>()
    })
}

fn queries(table: &mut Table) {
    let kiddo: Baseline = ("kiddo's, by radius", |count| {
        let (tree, probes) = (tree(&centres(count)), probes(count));
        let ask = move |probe| tree.query(&probe).within::<SquaredEuclidean<f32>>(1.0).unsorted().execute().len();
        timing(move || probes.iter().copied().map(&ask).sum::<usize>())
    });
    table.row("1,000 queries by radius", SIZES, |count| asking(count, |it, at| it.within_radius(at, 1.0).len()), kiddo);
    let ray = |it: &SpatialQuery, at: Vec3| usize::from(it.cast_ray(at + Vec3::Y * 20.0, Vec3::NEG_Y, 50.0).is_some());
    table.row("1,000 rays", SIZES, |count| asking(count, ray), kiddo);
    let first = |count| {
        let mut world = pile(count, 0, false);
        let (mut state, mut positions) = (SystemState::<SpatialQuery>::new(&mut world), world.query::<&mut Position>());
        timing(move || {
            positions.iter_mut(&mut world).take(1).for_each(|mut position| position.set_changed());
            state.get(&world).expect("the world is set up").k_nearest(Vec3::ZERO, 2)
        })
    };
    let planting: Baseline = ("kiddo's tree", |count| {
        let points = centres(count);
        timing(move || tree(&points))
    });
    table.row("The first query after a change", SIZES, first, planting);
}

fn snapshots(table: &mut Table) {
    let sizes = [1000, 30_000];
    // In the thick of the collapse.
    let saved = |count| {
        let mut world = pile(count, 80, false);
        (Snapshot::take(&mut world), world)
    };
    let take = |(_, mut world): (_, World)| timing(move || Snapshot::take(&mut world));
    table.row("Taking a snapshot", sizes, |count| take(saved(count)), TOUCH);
    let restore = |(snapshot, mut world): (Snapshot, World)| -> Work {
        Box::new(move || {
            steps(&mut world, 1);
            time(|| snapshot.restore(&mut world))
        })
    };
    table.row("Restoring it", sizes, |count| restore(saved(count)), TOUCH);
    let store = |(snapshot, _): (Snapshot, _)| timing(move || Snapshot::from_bytes(&snapshot.to_bytes()));
    table.row("To bytes and back", sizes, |count| store(saved(count)), TOUCH);
}

fn in_an_app(count: usize) -> Work {
    let (mut app, period, scene) = (App::new(), Duration::from_secs_f32(DT), Scene::new(Kind::Pile, count, 1));
    app.add_plugins((TimePlugin, JostlePlugin::default()));
    app.insert_resource(Time::<Fixed>::from_duration(period));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(period));
    app.insert_resource(Threads(2)).insert_resource(AllowSleep(false));
    let (world, friction) = (app.world_mut(), Friction(scene.friction));
    world.spawn((Bounds::new(scene.min.into(), scene.max.into()), friction));
    let balls = scene.balls.iter();
    world.spawn_batch(
        balls.map(|it| (Particle, Radius(it.radius), friction, Transform::from_translation(it.position.into()))),
    );
    (0..240).for_each(|_| app.update());
    timing(move || app.update())
}

pub fn rows(table: &mut Table) {
    let few = |count| {
        let mut world = world();
        world.spawn(Bounds::floor(-0.1));
        world.spawn_batch(crate::square(count, 0.3).map(|at| (Particle, Position(at))));
        stepping(world)
    };
    table.row("Next to nothing", [0, 1], few, TOUCH);
    queries(table);
    snapshots(table);
    table.row("The plugin, with transforms", [1000, 30_000], in_an_app, PILE);
}
