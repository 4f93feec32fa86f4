//! Plays the moves that frames give an emitter back at the rate of the steps.
//!
//! A step may see the moves of no frame or of several. So each move is queued with the time that it took, and each
//! step takes its own length from the queue. Playback runs a frame behind, which is just enough for the queue never
//! to run out at a steady frame rate. In a frame that is longer than the last, it goes on at the last velocity.

use glam::Vec3;

/// The clocks, in seconds, just before a frame's steps.
#[cfg(feature = "plugin")]
#[derive(Clone, Copy)]
pub(crate) struct FrameTimes {
    /// The lengths of the frame that has ended, of the one that has begun, and of a step.
    pub last: f32,
    pub next: f32,
    pub step: f32,
    /// How far the steps were behind at the end of the last frame.
    pub overstep: f32,
}

/// Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Playback {
    /// The way that is yet to be played, and the time that it took. Both turn negative when the queue runs out.
    pub way: Vec3,
    time: f32,
    /// Until playback starts.
    delay: f32,
    /// Of the last move, in m/s, and zero once the moves have stopped.
    velocity: Vec3,
    /// The time that the steps of this frame can take. Any later step belongs to no frame.
    expiry: f32,
    #[cfg_attr(not(any(feature = "plugin", feature = "reflect", feature = "serde")), expect(dead_code))]
    pace: (Vec3, f32),
}

impl Playback {
    pub fn is_playing(&self) -> bool {
        self.velocity != Vec3::ZERO || self.time > 0.0
    }

    /// Queues the last frame's move. `expected` is the velocity that the emitter is said to have.
    #[cfg(feature = "plugin")]
    pub fn push(&mut self, moved: Vec3, expected: Vec3, radius: f32, times: FrameTimes) {
        let velocity = if moved == Vec3::ZERO { moved } else { moved / times.last };
        if !(velocity.is_finite()
            && super::pace::admits(
                (&mut self.pace.0, &mut self.pace.1),
                velocity * times.step,
                expected * times.step,
                radius,
            ))
        {
            *self = Self { pace: self.pace, ..Self::default() };
        } else if velocity == Vec3::ZERO {
            self.stop();
        } else {
            let mut time = times.last;
            if !self.is_playing() {
                // A first move in a slow frame must not leave playback that far behind for good.
                let behind = times.overstep + times.last.min(times.next);
                time = time.min(behind);
                self.delay = behind - time;
            }
            (self.way, self.time) = (self.way + velocity * time, self.time + time);
            (self.velocity, self.expiry) = (velocity, times.overstep + times.next);
        }
    }

    /// Returns the part of the way that a step of `dt` covers.
    pub fn play(&mut self, dt: f32) -> Vec3 {
        if self.expiry < 0.0 {
            self.stop();
        }
        if !self.is_playing() {
            return Vec3::ZERO;
        }
        let time = (dt - self.delay).max(0.0);
        let played = if time < self.time {
            self.way * (time / self.time)
        } else {
            self.way + self.velocity * (time - self.time)
        };
        (self.way, self.time) = (self.way - played, self.time - time);
        (self.delay, self.expiry) = ((self.delay - dt).max(0.0), self.expiry - dt);
        if self.velocity == Vec3::ZERO {
            self.stop();
        }
        played
    }

    /// Lets the queue run out, and takes back any way that was played beyond it.
    fn stop(&mut self) {
        (self.velocity, self.expiry) = (Vec3::ZERO, 0.0);
        if self.time <= 0.0 {
            (self.way, self.time, self.delay) = (Vec3::ZERO, 0.0, 0.0);
        }
    }
}
