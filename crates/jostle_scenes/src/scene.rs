//! The scenes, in metres and seconds, with +Y up. Every ball has the same density.

use crate::Level;

/// One frame.
pub const DT: f32 = 1.0 / 60.0;

/// How long a `fountain` ball lives, in frames.
const LIFE: usize = 120;

/// The benchmark scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    /// 20 layers collapse and settle.
    Pile,
    /// 100 layers: pressure.
    Deep,
    /// The pile with a radius of 2 cm: small things under full gravity.
    Sand,
    /// Boulders of up to 300 times the mass land on the pile.
    Mixed,
    /// A paddle keeps the pile moving.
    Stir,
    /// Weightless and elastic: every pair is new.
    Gas,
    /// Births and deaths in every frame.
    Fountain,
    /// Ten layers are poured onto hills of ten triangles for each ball.
    Terrain,
    /// Five layers are poured through a peg for every five balls.
    Pegs,
    /// Ten layers collapse, with a box for every hundred balls dropped on them.
    Crates,
    /// So many boxes stand in a pyramid one box deep, with no balls.
    Pyramid,
    /// Ropes of a hundred links swing down from their pins, and into each other.
    Ropes,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One ball.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    /// Its centre.
    pub position: [f32; 3],
    /// Its velocity.
    pub velocity: [f32; 3],
    /// Its radius.
    pub radius: f32,
}

/// A kinematic cuboid turning about the vertical axis through its centre.
#[derive(Clone, Copy, Debug)]
pub struct Paddle {
    /// Its centre.
    pub center: [f32; 3],
    /// Half its length along each axis.
    pub half_size: [f32; 3],
    /// How fast it turns.
    pub radians_per_second: f32,
}

/// Balls inside a closed box. All things in it share one friction and one restitution.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The box's lowest corner.
    pub min: [f32; 3],
    /// The box's highest corner.
    pub max: [f32; 3],
    /// Acceleration along Y.
    pub gravity: f32,
    /// The friction of every contact.
    pub friction: f32,
    /// The restitution of every contact.
    pub restitution: f32,
    /// The usual radius, for engines whose tolerances depend on scale.
    pub radius: f32,
    /// The balls at the start.
    pub balls: Vec<Ball>,
    /// What stirs them, if anything.
    pub paddle: Option<Paddle>,
    /// What stands still among them.
    pub level: Level,
    /// The centres of free cubes of 1 m, as dense as the balls.
    pub boxes: Vec<[f32; 3]>,
    /// If it is not zero, the balls make ropes of so many links, each from a pinned ball, with neighbours touching.
    pub links: usize,
    /// How long the scene runs.
    pub frames: usize,
    births_per_frame: usize,
    seed: u64,
}

impl Scene {
    /// The scene of a kind, with `count` balls.
    pub fn new(kind: Kind, count: usize, seed: u64) -> Self {
        match kind {
            Kind::Pile => Self::stack(count, 20, 0.25, seed),
            Kind::Deep => Self { frames: 600, ..Self::stack(count, 100, 0.25, seed) },
            Kind::Sand => Self::stack(count, 20, 0.02, seed),
            Kind::Mixed => Self::mixed(count, seed),
            Kind::Stir => Self::stir(count, seed),
            Kind::Gas => Self::gas(count, seed),
            Kind::Fountain => Self::fountain(count, seed),
            Kind::Terrain => Self::terrain(count, seed),
            Kind::Pegs => Self::pegs(count, seed),
            Kind::Crates => Self::crates(count, seed),
            Kind::Pyramid => Self::pyramid(count, seed),
            Kind::Ropes => Self::ropes(count, seed),
        }
    }

    /// How many of the oldest balls die before `frame`, and which are born.
    pub fn turnover(&self, frame: usize) -> (usize, Vec<Ball>) {
        let births = self.births_per_frame;
        let mut random = Random::new(self.seed * 7919 + frame as u64);
        // A fresh sixth of the nozzle grid fires each frame, so newborns never overlap each other.
        let side = ((births * 6) as f32).sqrt().ceil() as usize;
        let pitch = 2.2 * self.radius;
        let born = (0..births)
            .map(|i| {
                let slot = i * 6 + frame % 6;
                let across = |k: usize| (k as f32 - 0.5 * side as f32) * pitch;
                Ball {
                    position: [across(slot % side), 2.0, across(slot / side)],
                    velocity: [2.5 * random.signed(), 8.0 + random.signed(), 2.5 * random.signed()],
                    radius: self.radius,
                }
            })
            .collect();
        (if frame >= LIFE { births } else { 0 }, born)
    }

    /// Jittered layers, each shifted sideways at random, that collapse into a disordered pile.
    pub(crate) fn stack(count: usize, layers: usize, radius: f32, seed: u64) -> Self {
        let side = (count as f32 / layers as f32).sqrt().ceil() as usize;
        let pitch = 2.4 * radius;
        let half = 0.5 * (side + 1) as f32 * pitch;
        let mut random = Random::new(seed);
        let mut shift = || -half + 0.5 * pitch * (1.0 + random.signed());
        let origins: Vec<[f32; 3]> = (0..layers).map(|_| [shift(), 0.0, shift()]).collect();
        let balls = (0..count)
            .map(|i| {
                let cell = [i % side, i / (side * side), i / side % side];
                let origin = origins[cell[1]];
                let position = std::array::from_fn(|k| {
                    origin[k] + (cell[k] as f32 + 0.5) * pitch + 0.19 * radius * random.signed()
                });
                Ball { position, velocity: [0.0; 3], radius }
            })
            .collect();
        Self {
            min: [-half, 0.0, -half],
            max: [half, 2.0 * layers as f32 * pitch, half],
            gravity: -9.81,
            friction: 0.3,
            restitution: 0.0,
            radius,
            balls,
            paddle: None,
            boxes: Vec::new(),
            links: 0,
            level: Level::default(),
            frames: 420,
            births_per_frame: 0,
            seed,
        }
    }

    /// Radii of 0.15 to 0.25 m, with a layer of 1 m boulders (64 to 300 times the mass) dropped on top.
    fn mixed(count: usize, seed: u64) -> Self {
        let mut scene = Self::stack(count, 20, 0.25, seed);
        let mut random = Random::new(seed + 1);
        let side = ((scene.max[0] - scene.min[0]) / 3.0) as usize;
        scene.balls.truncate(count - side * side);
        scene.balls.iter_mut().for_each(|ball| ball.radius = 0.2 + 0.05 * random.signed());
        let across = |k: usize| (k as f32 + 0.5 - 0.5 * side as f32) * 3.0;
        scene.balls.extend((0..side * side).map(|i| Ball {
            position: [across(i % side), 14.0, across(i / side)],
            velocity: [0.0; 3],
            radius: 1.0,
        }));
        scene
    }

    /// Ten layers dropped onto a turning paddle whose tips move at 4 m/s.
    fn stir(count: usize, seed: u64) -> Self {
        let mut scene = Self::stack(count, 10, 0.25, seed);
        scene.balls.iter_mut().for_each(|ball| ball.position[1] += 2.0);
        scene.max[1] += 8.0;
        let reach = 0.85 * scene.max[0];
        scene.paddle =
            Some(Paddle { center: [0.0, 1.0, 0.0], half_size: [reach, 1.0, 0.25], radians_per_second: 4.0 / reach });
        scene
    }

    /// Weightless elastic balls filling a tenth of a cube, at 4 m/s root mean square.
    fn gas(count: usize, seed: u64) -> Self {
        let radius = 0.25;
        let side = (count as f32).cbrt().ceil() as usize;
        let pitch = radius * (4.18879_f32 / 0.1).cbrt();
        let half = 0.5 * side as f32 * pitch;
        let mut random = Random::new(seed);
        let balls = (0..count)
            .map(|i| {
                let cell = [i % side, i / (side * side), i / side % side];
                Ball {
                    position: cell.map(|c| (c as f32 + 0.5) * pitch - half + 0.7 * radius * random.signed()),
                    velocity: std::array::from_fn(|_| 4.0 * random.signed()),
                    radius,
                }
            })
            .collect();
        Self {
            min: [-half; 3],
            max: [half; 3],
            gravity: 0.0,
            friction: 0.0,
            restitution: 1.0,
            balls,
            ..Self::stack(1, 1, radius, seed)
        }
    }

    /// Level ropes of 5 m in a row, 20 cm apart and not quite parallel.
    fn ropes(count: usize, seed: u64) -> Self {
        let (links, radius, mut random) = (100, 0.025, Random::new(seed));
        let mut balls = Vec::new();
        for rope in 0..count / links {
            let (sine, cosine) = (0.014 * random.signed()).sin_cos();
            balls.extend((0..=links).map(|nth| 2.0 * radius * nth as f32).map(|along| Ball {
                position: [0.2 * rope as f32 + sine * along, 0.0, cosine * along],
                velocity: [0.0; 3],
                radius,
            }));
        }
        let max = [0.2 * (count / links) as f32 + 20.0, 20.0, 20.0];
        Self { min: [-20.0; 3], max, balls, links, ..Self::stack(1, 1, radius, seed) }
    }

    /// Balls are born every frame and die two seconds later; `count` are alive from then on.
    fn fountain(count: usize, seed: u64) -> Self {
        let radius = 0.1;
        let births_per_frame = count / LIFE;
        let half = 1.1 * radius * ((births_per_frame * 6) as f32).sqrt() + 4.0;
        Self {
            min: [-half, 0.0, -half],
            max: [half, 20.0, half],
            restitution: 0.4,
            balls: Vec::new(),
            births_per_frame,
            ..Self::stack(1, 1, radius, seed)
        }
    }
}

/// SplitMix64, so that scenes are the same everywhere without a dependency.
pub struct Random(u64);

impl Random {
    /// The sequence for a seed.
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0xD1B5_4A32_D192_ED03))
    }

    /// Uniform in [-1, 1).
    pub fn signed(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut z = self.0;
        z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((z ^ (z >> 31)) >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}
