//! Turns an animated `Transform` into steady motion.
//!
//! Frames and steps need not be in phase. So each move is credited with the time that it took, and the collider uses
//! that time up as it follows: a steady animation gives a steady velocity, at most a frame and a step behind.

use crate::{Position, Rotation};
use jostle_core::Geometry;

/// A move is motion if it is at most this many times as fast as the last one. Otherwise it is a teleport.
const SURGE: f32 = 3.0;

/// Or if it is at most this share of the collider's thickness, or a tenth of that of its reach, as when it starts.
const NUDGE: f32 = 0.5;

/// Times that differ by this share are the same.
const ROUNDING: f32 = 1e-3;

/// What a collider remembers of its animation. Times are in seconds.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Glide {
    /// The time of the moves since the last step.
    credit: f32,
    /// The time in which it is to catch up with its components.
    behind: f32,
    /// For how much longer another move may be expected.
    patience: f32,
    /// Of its fastest point in the last move, in m/s.
    speed: f32,
}

impl Glide {
    #[cfg(feature = "plugin")]
    pub fn credit(&mut self, seconds: f32) {
        self.credit += seconds;
    }

    /// Whether the numbers of a loaded one could be right.
    #[cfg(feature = "serde")]
    pub fn is_sound(&self) -> bool {
        [self.credit, self.behind].iter().all(|time| (0.0..=f32::MAX).contains(time))
    }

    /// Whether it must be looked at in the next step too.
    pub fn is_active(&self) -> bool {
        self.behind > 0.0 || self.patience > 0.0
    }

    /// Takes a step of `dt` after a move between two poses, and returns [`jostle_core::Collider::glide`].
    pub fn step(&mut self, [from, to]: [(Position, Rotation); 2], geometry: &Geometry, dt: f32) -> Option<f32> {
        let (credit, was_gliding) = (std::mem::take(&mut self.credit), self.behind > 0.0);
        self.patience -= dt;
        if from != to {
            let (a, b) = (from.1.as_dquat().normalize(), to.1.as_dquat().normalize());
            let way = from.0.distance(*to.0) + 2.0 * (a - b).length().min((a + b).length()) as f32 * geometry.reach();
            let nudge = NUDGE * geometry.size().min_element().min(2.0 * geometry.reach()).max(0.1 * geometry.reach());
            let is_motion = credit > 0.0 && way <= SURGE * self.speed * credit + nudge;
            self.behind = if is_motion { self.behind + credit } else { 0.0 };
            (self.speed, self.patience) = if credit > 0.0 { (way / credit, credit + 2.0 * dt) } else { (0.0, 0.0) };
        } else if self.patience <= 0.0 && !was_gliding {
            self.speed = 0.0;
        }
        if self.behind == 0.0 {
            return None;
        }
        // Waiting once, when it has too little in hand, leaves it enough from then on.
        if self.behind < dt * (1.0 - ROUNDING) && self.patience > dt {
            return Some(f32::INFINITY);
        }
        let time = if self.behind < dt * (1.0 + ROUNDING) { dt } else { self.behind };
        (self.behind, self.patience) = (time - dt, self.patience.max(0.5 * dt));
        Some(time)
    }
}
