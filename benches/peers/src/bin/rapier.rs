//! Rapier adapter. Variants: none (free rotation), `locked`, and `fine` and `finest` (locked, with 2 and 16 times the
//! substeps).

use jostle_scenes::{Ball, DT, Engine, Level, Scene};
use rapier3d::prelude::*;
use std::collections::VecDeque;

/// The ball radius at which the engine's default tolerances apply unscaled.
const UNIT_RADIUS: f32 = 0.25;
const WALL_HALF_THICKNESS: f32 = 2.0;

struct Rapier {
    world: PhysicsWorld,
    /// Oldest first, each with its radius.
    balls: VecDeque<(RigidBodyHandle, f32)>,
    boxes: Vec<RigidBodyHandle>,
    friction: f32,
    restitution: f32,
    locked: bool,
}

impl Rapier {
    /// Coefficients are averaged, so a pair has the scene's values.
    fn add(&mut self, body: RigidBodyBuilder, shape: ColliderBuilder) -> RigidBodyHandle {
        let collider = shape.friction(self.friction).restitution(self.restitution);
        self.world.insert(body.can_sleep(false), collider).0
    }
}

impl Engine for Rapier {
    fn new(scene: &Scene, threads: usize, variant: &str) -> Self {
        let (locked, refinement) = match variant {
            "" => (false, 1),
            "locked" => (true, 1),
            "fine" => (true, 2),
            "finest" => (true, 16),
            _ => panic!("unknown variant {variant}"),
        };
        let mut world = PhysicsWorld::new();
        world.configure_thread_pool(threads).expect("a thread pool");
        world.gravity = Vector::Y * scene.gravity;
        let parameters = &mut world.integration_parameters;
        parameters.dt = DT;
        // The unit also limits how fast a joint is corrected, which a rope that is to hold needs.
        parameters.length_unit = if variant == "finest" { 1.0 } else { scene.radius / UNIT_RADIUS };
        parameters.max_ccd_substeps = 0;
        parameters.num_solver_iterations *= refinement;

        let mut engine = Self {
            world,
            balls: VecDeque::new(),
            boxes: Vec::new(),
            friction: scene.friction,
            restitution: scene.restitution,
            locked,
        };
        let (min, max) = (Vector::from(scene.min), Vector::from(scene.max));
        for axis in 0..3 {
            for face in [min[axis] - WALL_HALF_THICKNESS, max[axis] + WALL_HALF_THICKNESS] {
                let mut center = 0.5 * (min + max);
                let mut half = 0.5 * (max - min) + 2.0 * WALL_HALF_THICKNESS;
                (center[axis], half[axis]) = (face, WALL_HALF_THICKNESS);
                let body = RigidBodyBuilder::fixed().translation(center);
                engine.add(body, ColliderBuilder::cuboid(half.x, half.y, half.z));
            }
        }
        if let Some(paddle) = scene.paddle {
            let body = RigidBodyBuilder::kinematic_velocity_based()
                .translation(paddle.center.into())
                .angvel(Vector::Y * paddle.radians_per_second);
            let [x, y, z] = paddle.half_size;
            engine.add(body, ColliderBuilder::cuboid(x, y, z));
        }
        let Level { vertices, triangles, pegs } = &scene.level;
        if !triangles.is_empty() {
            let ground = ColliderBuilder::trimesh(vertices.iter().map(|&at| at.into()).collect(), triangles.clone());
            engine.add(RigidBodyBuilder::fixed(), ground.expect("the scene's mesh is sound"));
        }
        for &at in pegs {
            let peg = ColliderBuilder::capsule_x(0.5 * Level::PEG_LENGTH, Level::PEG_RADIUS);
            engine.add(RigidBodyBuilder::fixed().translation(at.into()), peg);
        }
        for &at in &scene.boxes {
            let handle =
                engine.add(RigidBodyBuilder::dynamic().translation(at.into()), ColliderBuilder::cuboid(0.5, 0.5, 0.5));
            engine.boxes.push(handle);
        }
        engine.replace(0, &scene.balls);
        for rope in engine.balls.make_contiguous().chunks(scene.links + 1).filter(|_| scene.links > 0) {
            engine.world.bodies[rope[0].0].set_body_type(RigidBodyType::Fixed, false);
            for ends in rope.windows(2) {
                let joint = RopeJointBuilder::new(2.0 * scene.radius).contacts_enabled(false);
                engine.world.insert_impulse_joint(ends[0].0, ends[1].0, joint);
            }
        }
        engine
    }

    fn replace(&mut self, count: usize, born: &[Ball]) {
        for (handle, _) in self.balls.drain(..count) {
            self.world.remove_body(handle);
        }
        for ball in born {
            // A uniform sphere has no gyroscopic torque and cannot tunnel by spinning.
            let body = RigidBodyBuilder::dynamic()
                .translation(ball.position.into())
                .linvel(ball.velocity.into())
                .gyroscopic_forces_enabled(false)
                .allow_fast_rotation(true);
            let body = if self.locked { body.lock_rotations() } else { body };
            let handle = self.add(body, ColliderBuilder::ball(ball.radius));
            self.balls.push_back((handle, ball.radius));
        }
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn boxes(&mut self) -> Vec<[f32; 3]> {
        self.boxes.iter().map(|&handle| self.world.bodies[handle].translation().into()).collect()
    }

    fn balls(&mut self) -> Vec<Ball> {
        let read = |&(handle, radius): &(RigidBodyHandle, f32)| {
            let body = &self.world.bodies[handle];
            Ball { position: body.translation().into(), velocity: body.linvel().into(), radius }
        };
        self.balls.iter().map(read).collect()
    }
}

fn main() {
    jostle_scenes::main::<Rapier>("rapier");
}
