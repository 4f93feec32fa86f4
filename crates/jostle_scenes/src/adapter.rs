//! The scenes on Jostle, through its public interface and with its default settings and sleeping off.
//! Variants: none, and `rolling`.

use crate::{Ball, DT, Engine, Level, Paddle, Scene};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;

/// A scene in a Jostle world.
pub struct Jostle {
    /// The world, for those who want to look or interfere.
    pub world: World,
    /// The balls, oldest first.
    pub balls: VecDeque<Entity>,
    /// The boxes, in the scene's order.
    pub boxes: Vec<Entity>,
    surface: Surface,
    rolling: bool,
}

type Surface = (Friction, Restitution);

/// Gives a world a scene's gravity, and spawns all that it starts with. Returns the balls and the boxes.
pub fn spawn_scene(world: &mut World, scene: &Scene, rolling: bool) -> [Vec<Entity>; 2] {
    world.insert_resource(Gravity(Vec3::Y * scene.gravity));
    let surface = (Friction(scene.friction), Restitution(scene.restitution));
    world.spawn((Bounds::new(scene.min.into(), scene.max.into()), surface));
    if let Some(Paddle { center, half_size: [x, y, z], radians_per_second }) = scene.paddle {
        let paddle = (Collider::cuboid(2.0 * x, 2.0 * y, 2.0 * z), AngularVelocity(Vec3::Y * radians_per_second));
        world.spawn((paddle, Position(center.into()), surface));
    }
    let Level { vertices, triangles, pegs } = &scene.level;
    if !triangles.is_empty() {
        let ground = Collider::trimesh(vertices.iter().map(|&at| at.into()).collect(), triangles.clone());
        world.spawn((ground.expect("the scene's mesh is sound"), surface));
    }
    let peg = (Collider::capsule(Level::PEG_RADIUS, Level::PEG_LENGTH), Rotation::radians(FRAC_PI_2), surface);
    world.spawn_batch(pegs.iter().map(|&at| (peg.clone(), Position(at.into()))));
    let cube = (RigidBody, Collider::cuboid(1.0, 1.0, 1.0), surface);
    let boxes = world.spawn_batch(scene.boxes.iter().map(|&at| (cube.clone(), Position(at.into())))).collect();
    let balls = spawn_balls(world, &scene.balls, surface, rolling);
    for rope in balls.chunks(scene.links + 1).filter(|_| scene.links > 0) {
        world.entity_mut(rope[0]).insert(Pinned);
        world.spawn_batch(rope.windows(2).map(|ends| Spring::rod(ends[0], ends[1], 2.0 * scene.radius)));
    }
    [balls, boxes]
}

/// Spawns balls, which spin if they are `rolling`.
pub fn spawn_balls(world: &mut World, balls: &[Ball], surface: Surface, rolling: bool) -> Vec<Entity> {
    let bundle = |ball: &Ball| {
        (Particle, Position(ball.position.into()), Velocity(ball.velocity.into()), Radius(ball.radius), surface)
    };
    if rolling {
        world.spawn_batch(balls.iter().map(|ball| (bundle(ball), AngularVelocity::default()))).collect()
    } else {
        world.spawn_batch(balls.iter().map(bundle)).collect()
    }
}

impl Engine for Jostle {
    fn new(scene: &Scene, threads: usize, variant: &str) -> Self {
        assert!(["", "rolling"].contains(&variant), "unknown variant {variant}");
        let (mut world, rolling) = (World::new(), variant == "rolling");
        jostle::init(&mut world);
        world.insert_resource(Threads(threads));
        world.insert_resource(AllowSleep(false));
        let [balls, boxes] = spawn_scene(&mut world, scene, rolling);
        let surface = (Friction(scene.friction), Restitution(scene.restitution));
        Self { world, balls: balls.into(), boxes, surface, rolling }
    }

    fn replace(&mut self, count: usize, born: &[Ball]) {
        for entity in self.balls.drain(..count) {
            self.world.despawn(entity);
        }
        self.balls.extend(spawn_balls(&mut self.world, born, self.surface, self.rolling));
    }

    fn step(&mut self) {
        jostle::step(&mut self.world, DT);
    }

    fn boxes(&mut self) -> Vec<[f32; 3]> {
        self.boxes.iter().filter_map(|&entity| Some(self.world.get::<Position>(entity)?.to_array())).collect()
    }

    fn balls(&mut self) -> Vec<Ball> {
        let mut query = self.world.query::<(&Position, &Velocity, &Radius)>();
        let ball = |(position, velocity, radius): (&Position, &Velocity, &Radius)| Ball {
            position: position.to_array(),
            velocity: velocity.to_array(),
            radius: radius.0,
        };
        query.iter_many(&self.world, &self.balls).matched().map(ball).collect()
    }
}
