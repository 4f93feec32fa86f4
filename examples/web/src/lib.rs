//! The physics of `page/index.html` and `page/race.html`.

use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_scenes::{BUSY_HASH, DT, Engine, Jostle, Kind, Scene, busy_hash};
use wasm_bindgen::prelude::*;

/// The radius of the ball that follows the pointer, in metres.
const SPOON: f32 = 1.6;

/// The fastest that it does so, in m/s.
const SPOON_SPEED: f32 = 15.0;

/// A pile of balls in a box.
#[wasm_bindgen]
pub struct Pit {
    world: World,
    spoon: Option<Entity>,
    /// Half the box's width, in metres.
    #[wasm_bindgen(readonly)]
    pub half: f32,
}

#[wasm_bindgen]
impl Pit {
    /// The `pile` scene of so many balls, with sleeping off.
    #[wasm_bindgen(constructor)]
    pub fn new(count: usize) -> Self {
        let scene = Scene::new(Kind::Pile, count, 1);
        Self { world: Jostle::new(&scene, 1, "").world, spoon: None, half: scene.max[0] }
    }

    /// Advances by a sixtieth of a second.
    pub fn step(&mut self) {
        jostle::step(&mut self.world, DT);
    }

    /// Has the spoon head for a point in the next step.
    pub fn stir(&mut self, x: f32, y: f32, z: f32) {
        let (world, target) = (&mut self.world, Vec3::new(x, y, z));
        let start = Position(target + Vec3::Y * 4.0 * SPOON);
        let spoon = *self.spoon.get_or_insert_with(|| world.spawn((Particle, Pinned, Radius(SPOON), start)).id());
        let way = target - world.get::<Position>(spoon).expect("it is never despawned").0;
        world.entity_mut(spoon).insert(Velocity((way * (0.2 / DT)).clamp_length_max(SPOON_SPEED)));
    }

    /// For each ball in turn: X, Y, Z, the radius and the speed.
    pub fn balls(&mut self) -> Vec<f32> {
        let mut balls = self.world.query::<(&Position, &Radius, &Velocity)>();
        balls
            .iter(&self.world)
            .flat_map(|(at, radius, velocity)| [at.x, at.y, at.z, radius.0, velocity.length()])
            .collect()
    }
}

/// Whether the busy scene gives the bits that it does on every other platform.
#[wasm_bindgen]
pub fn has_pinned_hash() -> bool {
    busy_hash(1, |_, _, _| {}) == BUSY_HASH
}
