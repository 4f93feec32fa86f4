//! Box3D adapter. Variants: none (free rotation), `locked`, and `fine` (locked, twice the substeps).

use boxddd_sys::ffi::*;
use jostle_scenes::{Ball, DT, Engine, Level, Scene};
use std::collections::VecDeque;

/// The ball radius at which the engine's default tolerances apply unscaled.
const UNIT_RADIUS: f32 = 0.25;
const WALL_HALF_THICKNESS: f32 = 2.0;
/// The count that Box3D recommends.
const SUBSTEPS: i32 = 4;

/// The world lives until the process ends, so its id stays valid.
struct Box3d {
    world: b3WorldId,
    /// Oldest first, each with its radius.
    balls: VecDeque<(b3BodyId, f32)>,
    boxes: Vec<b3BodyId>,
    ball: b3BodyDef,
    shape: b3ShapeDef,
    substeps: i32,
}

fn vector([x, y, z]: [f32; 3]) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

impl Box3d {
    fn add_level(&self, level: &Level, fixed: &b3BodyDef) {
        let (mut vertices, mut triangles) = (level.vertices.clone(), level.triangles.clone());
        let mesh = b3MeshDef {
            vertices: vertices.as_mut_ptr().cast(),
            indices: triangles.as_mut_ptr().cast(),
            materialIndices: std::ptr::null_mut(),
            weldTolerance: 0.0,
            vertexCount: vertices.len() as i32,
            triangleCount: triangles.len() as i32,
            weldVertices: false,
            useMedianSplit: false,
            identifyEdges: true,
        };
        let [center1, center2] = [-0.5, 0.5].map(|end| vector([end * Level::PEG_LENGTH, 0.0, 0.0]));
        let peg = b3Capsule { center1, center2, radius: Level::PEG_RADIUS };
        // SAFETY: the world is live, the arrays have the layouts and lengths given, and the mesh is never destroyed.
        unsafe {
            if !triangles.is_empty() {
                let mesh = b3CreateMesh(&mesh, std::ptr::null_mut(), 0);
                b3CreateMeshShape(b3CreateBody(self.world, fixed), &self.shape, mesh, vector([1.0; 3]));
            }
            for &at in &level.pegs {
                b3CreateCapsuleShape(
                    b3CreateBody(self.world, &b3BodyDef { position: vector(at), ..*fixed }),
                    &self.shape,
                    &peg,
                );
            }
        }
    }

    fn add_cuboid(&self, body: &b3BodyDef, [x, y, z]: [f32; 3]) -> b3BodyId {
        // SAFETY: the world is live, and Box3D copies the definitions and the hull.
        unsafe {
            let hull = b3MakeBoxHull(x, y, z);
            let hull = (&raw const hull).cast::<b3HullData>();
            let id = b3CreateBody(self.world, body);
            b3CreateHullShape(id, &self.shape, hull);
            id
        }
    }
}

impl Engine for Box3d {
    fn new(scene: &Scene, threads: usize, variant: &str) -> Self {
        assert_eq!(scene.links, 0, "ropes are compared with Rapier alone: add --peers rapier");
        let (locked, refinement) = match variant {
            "" => (false, 1),
            "locked" => (true, 1),
            "fine" => (true, 2),
            _ => panic!("unknown variant {variant}"),
        };
        // SAFETY: the length unit is set before any other call, as Box3D requires.
        let (mut world, fixed, mut shape) = unsafe {
            b3SetLengthUnitsPerMeter(scene.radius / UNIT_RADIUS);
            (b3DefaultWorldDef(), b3DefaultBodyDef(), b3DefaultShapeDef())
        };
        world.gravity = vector([0.0, scene.gravity, 0.0]);
        world.enableSleep = false;
        world.enableContinuous = false;
        world.workerCount = threads as u32;
        if scene.restitution == 1.0 {
            world.restitutionThreshold = 0.0;
        }
        // Friction is a geometric mean and restitution a maximum, so a pair has the scene's values.
        shape.baseMaterial.friction = scene.friction;
        shape.baseMaterial.restitution = scene.restitution;
        let mut ball = fixed;
        ball.type_ = b3BodyType_b3_dynamicBody;
        ball.allowFastRotation = true;
        ball.motionLocks.angularX = locked;
        ball.motionLocks.angularY = locked;
        ball.motionLocks.angularZ = locked;

        let mut engine = Self {
            // SAFETY: the definition began as Box3D's default and holds no pointers.
            world: unsafe { b3CreateWorld(&world) },
            balls: VecDeque::new(),
            boxes: Vec::new(),
            ball,
            shape,
            substeps: SUBSTEPS * refinement,
        };
        let (min, max) = (scene.min, scene.max);
        for axis in 0..3 {
            for face in [min[axis] - WALL_HALF_THICKNESS, max[axis] + WALL_HALF_THICKNESS] {
                let mut center = [0, 1, 2].map(|k| 0.5 * (min[k] + max[k]));
                let mut half = [0, 1, 2].map(|k| 0.5 * (max[k] - min[k]) + 2.0 * WALL_HALF_THICKNESS);
                (center[axis], half[axis]) = (face, WALL_HALF_THICKNESS);
                engine.add_cuboid(&b3BodyDef { position: vector(center), ..fixed }, half);
            }
        }
        if let Some(paddle) = scene.paddle {
            let body = b3BodyDef {
                type_: b3BodyType_b3_kinematicBody,
                position: vector(paddle.center),
                angularVelocity: vector([0.0, paddle.radians_per_second, 0.0]),
                ..fixed
            };
            engine.add_cuboid(&body, paddle.half_size);
        }
        engine.add_level(&scene.level, &fixed);
        for &at in &scene.boxes {
            let body = b3BodyDef { type_: b3BodyType_b3_dynamicBody, position: vector(at), ..fixed };
            engine.boxes.push(engine.add_cuboid(&body, [0.5; 3]));
        }
        engine.replace(0, &scene.balls);
        engine
    }

    fn replace(&mut self, count: usize, born: &[Ball]) {
        for (id, _) in self.balls.drain(..count) {
            // SAFETY: the queue holds only live bodies, each once.
            unsafe { b3DestroyBody(id) };
        }
        for ball in born {
            let body =
                b3BodyDef { position: vector(ball.position), linearVelocity: vector(ball.velocity), ..self.ball };
            let sphere = b3Sphere { center: vector([0.0; 3]), radius: ball.radius };
            // SAFETY: the world is live, and Box3D copies the definitions and the sphere.
            unsafe {
                let id = b3CreateBody(self.world, &body);
                b3CreateSphereShape(id, &self.shape, &sphere);
                self.balls.push_back((id, ball.radius));
            }
        }
    }

    fn step(&mut self) {
        // SAFETY: the world is live.
        unsafe { b3World_Step(self.world, DT, self.substeps) };
    }

    fn boxes(&mut self) -> Vec<[f32; 3]> {
        // SAFETY: no box is ever destroyed.
        self.boxes.iter().map(|&id| unsafe { b3Body_GetPosition(id) }).map(|p| [p.x, p.y, p.z]).collect()
    }

    fn balls(&mut self) -> Vec<Ball> {
        let read = |&(id, radius): &(b3BodyId, f32)| {
            // SAFETY: the queue holds only live bodies.
            let (p, v) = unsafe { (b3Body_GetPosition(id), b3Body_GetLinearVelocity(id)) };
            Ball { position: [p.x, p.y, p.z], velocity: [v.x, v.y, v.z], radius }
        };
        self.balls.iter().map(read).collect()
    }
}

fn main() {
    jostle_scenes::main::<Box3d>("box3d");
}
