//! Variations on the pile that ruin a naive broad phase.

use crate::{Ball, Kind, Scene};

/// A way to make the pile awkward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awkward {
    /// The pile on an open floor, to compare the others with.
    Plain,
    /// One more ball, 1,000 km away.
    Outlier,
    /// One more ball, which enters the pile at 1,000 m/s.
    Bullet,
    /// One more ball, 100 times as large, on top of the pile.
    Giant,
    /// All the balls on one line along an axis.
    Line(usize),
    /// The pile in two halves, 10 km apart.
    Clusters,
}

impl Awkward {
    /// Every variation.
    pub const ALL: [Self; 8] = [
        Self::Plain,
        Self::Outlier,
        Self::Bullet,
        Self::Giant,
        Self::Line(0),
        Self::Line(1),
        Self::Line(2),
        Self::Clusters,
    ];

    /// The scene, with about `count` balls.
    pub fn scene(self, count: usize) -> Scene {
        let mut scene = Scene::new(Kind::Pile, count, 1);
        (scene.min, scene.max) = ([f32::NEG_INFINITY, 0.0, f32::NEG_INFINITY], [f32::INFINITY; 3]);
        let radius = scene.radius;
        let mut add = |position, velocity, radius| scene.balls.push(Ball { position, velocity, radius });
        match self {
            Self::Plain => {}
            Self::Outlier => add([1e6; 3], [0.0; 3], radius),
            Self::Bullet => add([-40.0, 3.0, 0.0], [1000.0, 0.0, 0.0], radius),
            Self::Giant => add([0.0, 12.0 + 100.0 * radius, 0.0], [0.0; 3], 100.0 * radius),
            Self::Line(axis) => {
                for (nth, ball) in scene.balls.iter_mut().enumerate() {
                    ball.position = [0.0, radius, 0.0];
                    ball.position[axis] += nth as f32 * 2.0 * radius;
                }
            }
            Self::Clusters => {
                for ball in scene.balls.iter_mut().filter(|ball| ball.position[0] > 0.0) {
                    (ball.position[0], ball.position[2]) = (ball.position[0] + 1e4, ball.position[2] + 1e4);
                }
            }
        }
        scene
    }
}
