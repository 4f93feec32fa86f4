//! Times the `pile` scene through Avian's plugin and through Jostle's, turn about, on two threads.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use jostle_scenes::{Ball, Kind, Quality, Scene};
use std::time::{Duration, Instant};

/// An app that takes one step in each update.
fn app<M>(plugins: impl bevy::app::Plugins<M>) -> App {
    let mut app = App::new();
    let pools = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(4) };
    app.add_plugins((MinimalPlugins.set(pools), TransformPlugin)).add_plugins(plugins);
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).insert_resource(Time::<Fixed>::from_hz(60.0));
    app.finish();
    app
}

/// With sleeping off and rotation locked, as in the comparison with the other engines.
fn avian(scene: &Scene) -> App {
    let mut app = app(PhysicsPlugins::default());
    let (world, wall, friction) = (app.world_mut(), scene.max[0] + 2.0, Friction::new(scene.friction));
    for centre in [Vec3::Y * -2.0, Vec3::X * wall, Vec3::X * -wall, Vec3::Z * wall, Vec3::Z * -wall] {
        let size = Vec3::select(centre.cmpeq(Vec3::ZERO), Vec3::splat(60.0), Vec3::splat(4.0));
        world.spawn((
            RigidBody::Static,
            Collider::cuboid(size.x, size.y, size.z),
            friction,
            Transform::from_translation(centre),
        ));
    }
    let body = (RigidBody::Dynamic, LockedAxes::ROTATION_LOCKED, SleepingDisabled, friction);
    for ball in &scene.balls {
        world.spawn((body, Collider::sphere(ball.radius), Transform::from_translation(ball.position.into())));
    }
    app
}

fn jostle(scene: &Scene) -> App {
    let mut app = app(jostle::JostlePlugin::default());
    app.insert_resource(jostle::AllowSleep(false)).insert_resource(jostle::Threads(2));
    let [balls, _] = jostle_scenes::spawn_scene(app.world_mut(), scene, false);
    app.world_mut().insert_batch(balls.into_iter().map(|ball| (ball, Transform::default())));
    app
}

fn main() {
    let scene = Scene::new(Kind::Pile, 10_000, 1);
    let mut entrants = [("Jostle", jostle(&scene), Duration::ZERO), ("Avian", avian(&scene), Duration::ZERO)];
    // The first update starts the clock, and the second builds each one's structures.
    entrants.iter_mut().for_each(|(_, app, _)| (0..2).for_each(|_| app.update()));
    for turn in 0..2 * scene.frames / 60 {
        let ((_, app, time), start) = (&mut entrants[turn % 2], Instant::now());
        (0..60).for_each(|_| app.update());
        *time += start.elapsed() / scene.frames as u32;
    }
    for (name, app, time) in &mut entrants {
        let mut balls = app.world_mut().query_filtered::<&Transform, Or<(With<LockedAxes>, With<jostle::Particle>)>>();
        let ball =
            |place: &Transform| Ball { position: place.translation.into(), velocity: [0.0; 3], radius: scene.radius };
        let quality = Quality::measure(&scene, &Vec::from_iter(balls.iter(app.world()).map(ball)));
        println!(
            "{name}: {time:.2?} a frame, overlap per ball {:.2}%, {} escaped",
            quality.overlap_per_ball, quality.escaped
        );
    }
    println!("Ratio {:.1}", entrants[1].2.div_duration_f32(entrants[0].2));
}
