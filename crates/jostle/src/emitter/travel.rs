//! The way that an emitter has come in a step. It is the sum of three kinds of move, each with its own clock: those of
//! a carrier that physics moves, those that the game makes in frames, and all others, which count as made in the step.

use super::pace;
#[cfg(feature = "plugin")]
use super::playback::FrameTimes;
use super::playback::Playback;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::Vec3;

/// What an emitter remembers of its path.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(Default))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub(crate) struct Travel {
    /// Where it was in the last step, and has since been taken by its carrier and by frames.
    pub(super) last: Option<Vec3>,
    /// Its last move, and the length of its recent motion.
    pub(super) moved: Vec3,
    pub(super) pace: f32,
    /// How far its carrier took it in the last step.
    carried: Vec3,
    /// Where it was after this frame's steps. None while those run.
    #[cfg_attr(not(any(feature = "plugin", feature = "reflect", feature = "serde")), expect(dead_code))]
    frame_start: Option<Vec3>,
    playback: Playback,
}

/// One step of a path.
pub(super) struct Leg {
    pub end: Vec3,
    /// The way there, and None at the start of the path or after a teleport.
    pub way: Option<Vec3>,
    /// The part of the way that was not its carrier's doing.
    pub own_way: Vec3,
}

impl Travel {
    /// Whether the game has left the emitter where it was in the last step.
    pub(super) fn is_still_at(&self, position: Vec3) -> bool {
        self.last == Some(position) && !self.playback.is_playing()
    }

    /// Notes the emitter's place after a step of `dt`. `expected` is the move that its own velocity accounts for.
    pub(super) fn follow(&mut self, position: Vec3, expected: Vec3, radius: f32, dt: f32) -> Leg {
        let (last, carried) = (self.last.replace(position), std::mem::take(&mut self.carried));
        let moved = last.map_or(Vec3::ZERO, |last| position - last);
        let is_motion = pace::admits((&mut self.moved, &mut self.pace), moved, expected, radius) && last.is_some();
        let own_way = self.playback.play(dt) + if is_motion { moved } else { Vec3::ZERO };
        Leg { end: position - self.playback.way, way: is_motion.then_some(own_way + carried), own_way }
    }
}

#[cfg(feature = "plugin")]
impl Travel {
    /// Notes where its carrier has taken it in the step.
    pub fn carry_to(&mut self, position: Vec3) {
        if let Some(last) = self.last.as_mut().filter(|_| position.is_finite()) {
            self.carried = position - std::mem::replace(last, position);
        }
    }

    /// Notes where it is after a frame's steps.
    pub fn begin_frame(&mut self, position: Vec3) {
        self.frame_start = Some(position).filter(|position| position.is_finite());
    }

    /// Notes where it is before the next frame's steps.
    pub fn end_frame(&mut self, position: Vec3, velocity: Vec3, radius: f32, times: FrameTimes) {
        if let (Some(start), Some(last)) = (self.frame_start.take().filter(|_| position.is_finite()), &mut self.last) {
            *last = if *last == start { position } else { *last + (position - start) };
            self.playback.push(position - start, velocity, radius, times);
        }
    }
}
