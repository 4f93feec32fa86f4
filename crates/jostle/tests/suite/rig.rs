//! What the tests share.

pub use approx::{assert_abs_diff_eq, assert_relative_eq};
pub use jostle::bevy_ecs::{self, entity_disabling::Disabled, prelude::*};
pub use jostle::prelude::*;
pub use jostle_scenes::{DT, Engine, Jostle, Kind, Quality, Random, Scene};
use std::sync::{Arc, Mutex};

/// A world with the default settings.
pub fn world() -> World {
    let mut world = World::new();
    jostle::init(&mut world);
    world
}

/// A world with no gravity.
pub fn weightless() -> World {
    let mut world = world();
    world.insert_resource(Gravity(Vec3::ZERO));
    world
}

/// Short names for what every test does to a world.
pub trait Rig {
    fn ball(&mut self, position: Vec3, velocity: Vec3, extra: impl Bundle) -> Entity;
    fn run(&mut self, steps: usize);
    fn run_until_asleep(&mut self, most_steps: usize);
    fn position(&self, entity: Entity) -> Vec3;
    fn velocity(&self, entity: Entity) -> Vec3;
    fn stats(&self) -> StepStats;
    /// Every particle's position and velocity, in the order of the serials.
    fn states(&mut self) -> Vec<(Vec3, Vec3)>;
    /// Of the bits of [`Rig::states`].
    fn hash(&mut self) -> u64;
    fn top_speed(&mut self) -> f32;
}

impl Rig for World {
    fn ball(&mut self, position: Vec3, velocity: Vec3, extra: impl Bundle) -> Entity {
        self.spawn((Particle, Position(position), Velocity(velocity), extra)).id()
    }

    fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| jostle::step(self, DT));
    }

    #[track_caller]
    fn run_until_asleep(&mut self, most_steps: usize) {
        for _ in 0..most_steps {
            self.run(1);
            if self.stats().sleeping == self.stats().particles {
                return;
            }
        }
        panic!("still awake: {:?}", self.stats());
    }

    fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Position>(entity).unwrap().0
    }

    fn velocity(&self, entity: Entity) -> Vec3 {
        self.get::<Velocity>(entity).unwrap().0
    }

    fn stats(&self) -> StepStats {
        *self.resource::<StepStats>()
    }

    fn states(&mut self) -> Vec<(Vec3, Vec3)> {
        let mut query = self.query_filtered::<(&Serial, &Position, &Velocity), With<Particle>>();
        query.iter(self).sort::<&Serial>().map(|(_, position, velocity)| (position.0, velocity.0)).collect()
    }

    fn hash(&mut self) -> u64 {
        jostle_scenes::hash(self)
    }

    fn top_speed(&mut self) -> f32 {
        self.states().iter().map(|(_, velocity)| velocity.length()).max_by(f32::total_cmp).unwrap()
    }
}

/// A scene after `steps` frames.
pub fn played(scene: &Scene, steps: usize) -> Jostle {
    let mut engine = Jostle::new(scene, 2, "");
    (0..steps).for_each(|frame| _ = jostle_scenes::play(&mut engine, scene, frame));
    engine
}

/// A small pile that has come to rest.
pub fn resting_pile() -> Jostle {
    played(&Scene::new(Kind::Pile, 300, 1), 240)
}

/// A scene that has run until every particle is asleep.
pub fn asleep(scene: &Scene) -> Jostle {
    let mut engine = Jostle::new(scene, 2, "");
    engine.world.insert_resource(AllowSleep(true));
    engine.world.run(1);
    engine.world.run_until_asleep(900);
    engine
}

/// Uniform in the cube from −1 to 1.
pub fn in_cube(random: &mut Random) -> Vec3 {
    Vec3::new(random.signed(), random.signed(), random.signed())
}

/// The points of a cube of `side`³, `pitch` apart, around the origin.
pub fn lattice(side: usize, pitch: f32) -> impl Iterator<Item = Vec3> {
    let at = move |cell: usize| ((cell % side) as f32 - 0.5 * (side - 1) as f32) * pitch;
    (0..side.pow(3)).map(move |nth| Vec3::new(at(nth), at(nth / side), at(nth / side / side)))
}

/// The lines that are logged as warnings while `action` runs.
pub fn warnings(action: impl FnOnce()) -> Vec<String> {
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl std::io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    // With one subscriber alive, tracing asks only the current thread's whether a call site is of interest, and
    // remembers the answer: a test that logs without a subscriber would silence the call site for the others.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let log = Arc::new(Mutex::new(Vec::new()));
    let writer = Arc::clone(&log);
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN);
    tracing::subscriber::with_default(subscriber.with_writer(move || Log(Arc::clone(&writer))).finish(), action);
    String::from_utf8_lossy(&log.lock().unwrap()).lines().map(String::from).collect()
}

/// The settings of a property test: the same `cases` on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
