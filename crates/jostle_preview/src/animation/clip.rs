//! Keyframes, and the playing of them.

use super::Pose;
use crate::{Error, Transform};
use bevy_curve::{Curve, UnevenSampleAutoCurve};
use bevy_ecs::prelude::*;
use glam::{Quat, Vec3};

/// Keyframes for some joints. Between keys, a joint moves in a straight line and turns the short way, at an even rate.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    tracks: Vec<(Entity, Track)>,
    duration: f32,
    loops: bool,
}

type Track = UnevenSampleAutoCurve<(Vec3, Quat, Vec3)>;

impl Clip {
    /// An empty clip that starts again after its last key. The default one stops there.
    pub fn looping() -> Self {
        Self { loops: true, ..Self::default() }
    }

    /// Adds a joint's keys, each with its time in seconds, in any order. It is an error if there are none, or if a
    /// number is not finite.
    pub fn with_track(
        mut self,
        joint: Entity,
        keys: impl IntoIterator<Item = (f32, Transform)>,
    ) -> Result<Self, Error> {
        let mut samples = Vec::new();
        for (time, key) in keys {
            if !(time.is_finite() && key.is_finite() && key.rotation.length_squared().is_normal()) {
                return Err(Error::Clip(format!("{joint} has the key {key:?} at {time} s")));
            }
            samples.push((time, (key.translation, key.rotation.normalize(), key.scale)));
            self.duration = self.duration.max(time);
        }
        // A curve needs two times, and a single key is held.
        let last = samples.iter().copied().max_by(|a, b| a.0.total_cmp(&b.0));
        samples.extend(last.map(|(time, key)| (time.next_up(), key)));
        let track = Track::new(samples).map_err(|_| Error::Clip(format!("{joint} has no keys")))?;
        self.tracks.push((joint, track));
        Ok(self)
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// The pose at so many seconds.
    pub fn sample(&self, time: f32) -> Pose {
        let time = if self.loops { time.rem_euclid(self.duration) } else { time };
        let joint = |(joint, track): &(Entity, Track)| {
            let (translation, rotation, scale) = track.sample_clamped(if time.is_nan() { 0.0 } else { time });
            (*joint, Transform { translation, rotation, scale })
        };
        Pose(self.tracks.iter().map(joint).collect())
    }
}

/// Plays one clip after another, with cross-fades between them.
#[derive(Clone, Debug)]
pub struct Player {
    /// Oldest first. Each fades in over all before it.
    layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
struct Layer {
    clip: Clip,
    time: f32,
    fade: f32,
}

impl Player {
    /// At the start of a clip.
    pub fn new(clip: Clip) -> Self {
        Self { layers: vec![Layer { clip, time: 0.0, fade: 0.0 }] }
    }

    /// Starts another clip, which takes over in so many seconds. Until then, what was playing goes on.
    pub fn fade_to(&mut self, clip: Clip, seconds: f32) {
        self.layers.push(Layer { clip, time: 0.0, fade: seconds.max(0.0) });
    }

    /// Goes on by `dt` seconds, and returns the pose.
    pub fn advance(&mut self, dt: f32) -> Pose {
        self.layers.iter_mut().for_each(|layer| layer.time += dt);
        let hidden = self.layers.iter().rposition(|layer| layer.time >= layer.fade).unwrap_or(0);
        self.layers.drain(..hidden);
        self.layers.iter().fold(Pose::default(), |pose, Layer { clip, time, fade }| {
            pose.blend(&clip.sample(*time), |_| if time < fade { time.max(0.0) / fade } else { 1.0 })
        })
    }
}
