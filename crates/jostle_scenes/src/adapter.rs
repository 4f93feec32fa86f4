//! The scenes on Jostle, through its public interface and with its default settings and sleeping off.

use crate::{Ball, DT, Engine, Scene};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use std::collections::VecDeque;

/// A scene in a Jostle world.
pub struct Jostle {
    /// The world, for those who want to look or interfere.
    pub world: World,
    /// The balls, oldest first.
    pub balls: VecDeque<Entity>,
    surface: (Friction, Restitution),
}

impl Engine for Jostle {
    fn new(scene: &Scene, threads: usize, variant: &str) -> Self {
        assert!(variant.is_empty(), "unknown variant {variant}");
        assert!(scene.paddle.is_none(), "a paddle needs a collider, which Jostle does not have");
        let mut world = World::new();
        jostle::init(&mut world);
        world.insert_resource(Gravity(Vec3::Y * scene.gravity));
        world.insert_resource(Threads(threads));
        world.insert_resource(AllowSleep(false));
        let surface = (Friction(scene.friction), Restitution(scene.restitution));
        world.spawn((Bounds::new(scene.min.into(), scene.max.into()), surface));
        let mut engine = Self { world, balls: VecDeque::new(), surface };
        engine.replace(0, &scene.balls);
        engine
    }

    fn replace(&mut self, count: usize, born: &[Ball]) {
        for entity in self.balls.drain(..count) {
            self.world.despawn(entity);
        }
        let bundle = |ball: &Ball| {
            (
                Particle,
                Position(ball.position.into()),
                Velocity(ball.velocity.into()),
                Radius(ball.radius),
                self.surface,
            )
        };
        self.balls.extend(self.world.spawn_batch(born.iter().map(bundle)));
    }

    fn step(&mut self) {
        jostle::step(&mut self.world, DT);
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
