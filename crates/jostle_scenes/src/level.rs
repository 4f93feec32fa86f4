//! The scenes that have more than balls in them.

use crate::Scene;

/// What stands still in a scene.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// The corners of the ground's triangles.
    pub vertices: Vec<[f32; 3]>,
    /// The ground, if there is any.
    pub triangles: Vec<[u32; 3]>,
    /// The centres of capsules that lie along X.
    pub pegs: Vec<[f32; 3]>,
}

impl Level {
    /// Of a peg.
    pub const PEG_RADIUS: f32 = 0.12;
    /// Of a peg, between its half spheres.
    pub const PEG_LENGTH: f32 = 0.4;
}

impl Scene {
    /// The hills are 4 m high, five balls could lie side by side for each that there is, and a cell is about a radius.
    pub(crate) fn terrain(count: usize, seed: u64) -> Self {
        let mut scene = Self::stack(count, 10, 0.25, seed).raised(5.0);
        let (half, cells) = (2.5 * scene.max[0], (5.0 * count as f32).sqrt().ceil() as u32);
        (scene.min, scene.max) = ([-half, 0.0, -half], [half, scene.max[1], half]);
        let corner = |nth: u32| {
            let [x, z] = [nth % (cells + 1), nth / (cells + 1)].map(|k| (2.0 * k as f32 / cells as f32 - 1.0) * half);
            [x, 2.3 + 1.8 * (0.35 * x).cos() * (0.3 * z).cos() + 0.2 * (1.7 * x + 1.1 * z).sin(), z]
        };
        let cell = |at: u32| [[at, at + cells + 1, at + cells + 2], [at, at + cells + 2, at + 1]];
        scene.level.vertices = (0..(cells + 1).pow(2)).map(corner).collect();
        scene.level.triangles = (0..cells * cells).flat_map(|nth| cell(nth + nth / cells)).collect();
        scene
    }

    /// Five staggered layers of pegs, the lowest of which ends up inside the pile.
    pub(crate) fn pegs(count: usize, seed: u64) -> Self {
        let mut scene = Self::stack(count, 5, 0.25, seed).raised(8.0);
        let (half, side) = (scene.max[0], (count as f32 / 25.0).sqrt().round().max(1.0) as usize);
        let peg = |nth: usize| {
            let layer = nth / (side * side);
            let across = |k: usize| (2.0 * (k as f32 + 0.25 + 0.5 * (layer % 2) as f32) / side as f32 - 1.0) * half;
            [across(nth % side), 1.5 + 1.3 * layer as f32, across(nth / side % side)]
        };
        scene.level.pegs = (0..5 * side * side).map(peg).collect();
        scene.frames = 300;
        scene
    }

    /// The boxes start in a grid above the balls.
    pub(crate) fn crates(count: usize, seed: u64) -> Self {
        let mut scene = Self::stack(count, 10, 0.25, seed);
        let (half, side) = (scene.max[0], (count as f32 / 100.0).sqrt().ceil() as usize);
        let across = |k: usize| ((2 * k + 1) as f32 / side as f32 - 1.0) * half;
        scene.boxes = (0..count / 100)
            .map(|nth| [across(nth % side), 7.0 + 0.3 * (nth % 7) as f32, across(nth / side)])
            .collect();
        scene
    }

    /// Each row is one box shorter than the last. The top is cut off where the boxes run out.
    pub(crate) fn pyramid(count: usize, seed: u64) -> Self {
        let (mut scene, base) = (Self::stack(1, 1, 0.25, seed), (1..).find(|n| n * (n + 1) / 2 >= count).unwrap_or(1));
        let row = |row: usize| {
            (0..base - row)
                .map(move |k| [1.05 * (k as f32 + 0.5 * (row + 1) as f32 - 0.5 * base as f32), 0.5 + row as f32, 0.0])
        };
        (scene.balls, scene.boxes) = (Vec::new(), (0..base).flat_map(row).take(count).collect());
        (scene.min, scene.max, scene.friction) =
            ([-(base as f32), 0.0, -9.0], [base as f32, 2.0 * base as f32, 9.0], 0.6);
        scene
    }

    fn raised(mut self, by: f32) -> Self {
        self.balls.iter_mut().for_each(|ball| ball.position[1] += by);
        self.max[1] += by;
        self
    }
}
