//! Starts the chosen scene, and keeps it going.

use crate::camera::Orbit;
use crate::{Options, garden};
use bevy::prelude::*;
use clap::ValueEnum;
use jostle::prelude::*;
use jostle_scenes::{Kind, Scene};
use std::collections::VecDeque;

/// An index into the benchmark scenes, or one past them for the garden. Writing it starts that scene afresh.
#[derive(Resource, Default)]
pub struct Choice(usize);

impl Choice {
    fn kind(&self) -> Option<Kind> {
        Kind::value_variants().get(self.0).copied()
    }

    pub fn name(&self) -> String {
        self.kind().map_or("garden".into(), |kind| kind.to_string())
    }

    /// Goes so many scenes on.
    pub fn turn(&mut self, by: isize) {
        self.0 = (self.0 as isize + by).rem_euclid(Kind::value_variants().len() as isize + 1) as usize;
    }
}

/// The scene that is running.
#[derive(Resource, Default)]
pub struct Running {
    pub steps: usize,
    /// That of every thing in it.
    pub surface: (Friction, Restitution),
    script: Option<Scene>,
    /// Oldest first.
    balls: VecDeque<Entity>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Choice>()
        .init_resource::<Running>()
        .add_systems(PreUpdate, start.run_if(resource_changed::<Choice>))
        .add_systems(StepSchedule, play.before(StepSystems::Emit));
}

fn start(world: &mut World) {
    let old: Vec<Entity> = world.query_filtered::<Entity, Or<(With<Serial>, With<Mesh3d>)>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.try_despawn(entity));

    let (kind, count) = (world.resource::<Choice>().kind(), world.resource::<Options>().count as usize);
    let running = match kind {
        Some(kind) => {
            let scene = Scene::new(kind, if kind == Kind::Pyramid { count / 10 } else { count }, 1);
            let [balls, _] = jostle_scenes::spawn_scene(world, &scene, false);
            let surface = (Friction(scene.friction), Restitution(scene.restitution));
            Running { steps: 0, surface, script: Some(scene), balls: balls.into() }
        }
        None => {
            world.run_system_cached::<(), _, _>(garden::plant).expect("the garden is sound");
            Running::default()
        }
    };
    let mut things = world.query_filtered::<&Position, Or<(With<Particle>, With<Collider>)>>();
    let extent = things.iter(world).map(|at| [at.0; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [min, max] =
        extent.filter(|_| kind.is_some()).unwrap_or([Vec3::new(-4.0, 0.0, -2.0), Vec3::new(3.0, 4.0, 2.0)]);
    world.resource_mut::<Orbit>().frame(min, max);
    world.insert_resource(running);
}

/// Counts the steps, and carries out the scene's births and deaths.
fn play(world: &mut World) {
    world.resource_scope(|world, mut running: Mut<Running>| {
        let Running { steps, surface, script, balls } = &mut *running;
        if let Some((dead, born)) = script.as_ref().map(|scene| scene.turnover(*steps)) {
            balls.drain(..dead).for_each(|ball| _ = world.despawn(ball));
            balls.extend(jostle_scenes::spawn_balls(world, &born, *surface, false));
        }
        *steps += 1;
    });
}
