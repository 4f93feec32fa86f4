//! The packed arrays that the stages work on.

use crate::buffer::Snug;
use crate::simd::Row;
use crate::workers::Split;
use crate::{Filter, Key, Particle, integrate};
use glam::Vec3;

/// Who a row belongs to, and what it may meet.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Badge {
    pub key: Key,
    pub filter: Filter,
}

impl Badge {
    /// The key of a particle that has been removed, and stays in the arrays until the next sort.
    pub const GONE: Key = Key(u32::MAX);

    pub fn is_gone(self) -> bool {
        self.key == Self::GONE
    }
}

/// A set of particles, as parallel arrays.
///
/// A position is `anchor + offset`. Substeps move only the offset, which stays small and therefore precise, and
/// contacts keep the difference of their anchors. So physics is as exact kilometres from the origin as at it.
#[derive(Clone, Default)]
pub(crate) struct Arrays {
    /// The position when pairs were last listed, and the radius with its share of the skin.
    pub anchor: Vec<Row>,
    /// The way from the anchor to the centre, and the radius.
    pub offset: Vec<Row>,
    /// The velocity, and the inverse mass.
    pub motion: Vec<Row>,
    /// The velocity without this substep's lasting contacts, and the [gain](integrate::gain).
    ///
    /// `motion − unaided` is the sum of those contacts' impulses, which warm-starts the next substep without a pass
    /// over the contacts. Whatever should act only once must be added to both.
    pub unaided: Vec<Row>,
    /// The acceleration, and the damping.
    pub drive: Vec<Row>,
    /// The root of the friction, the restitution, the size of the acceleration when pairs were last listed, and the
    /// radius again.
    pub surface: Vec<Row>,
    /// `drive` as it was before this substep's forces were added. Empty when there are none.
    pub steady: Vec<Row>,
    pub badges: Vec<Badge>,
}

impl Arrays {
    pub fn len(&self) -> usize {
        self.badges.len()
    }

    /// Every array of rows that is in use.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut Vec<Row>> {
        let steady = Some(&mut self.steady).filter(|steady| !steady.is_empty());
        [&mut self.anchor, &mut self.offset, &mut self.motion, &mut self.unaided, &mut self.drive, &mut self.surface]
            .into_iter()
            .chain(steady)
    }

    /// Adds a particle at rest at the origin, and returns its index.
    pub fn push(&mut self, key: Key) -> usize {
        let index = self.len();
        self.rows_mut().for_each(|rows| rows.fit(index + 1));
        self.badges.fit(index + 1);
        self.badges[index].key = key;
        index
    }

    pub fn swap_remove(&mut self, index: usize) {
        for rows in self.rows_mut() {
            rows.swap_remove(index);
        }
        self.badges.swap_remove(index);
    }

    #[inline]
    pub fn position(&self, index: usize) -> Vec3 {
        self.anchor[index].xyz() + self.offset[index].xyz()
    }

    /// Overwrites a particle, and returns whether that outdates the list of pairs. Values that are already there
    /// change nothing, so a position that is written back keeps its rounding remainder.
    pub fn write(&mut self, index: usize, particle: &Particle, h: f32) -> bool {
        let moved = self.position(index) != particle.position;
        if moved {
            self.anchor[index].set_xyz(particle.position);
            self.offset[index].set_xyz(Vec3::ZERO);
        }
        let velocity = self.motion[index].xyz();
        if velocity != particle.velocity {
            let warm_start = velocity - self.unaided[index].xyz();
            self.unaided[index].set_xyz(particle.velocity - warm_start);
            self.motion[index].set_xyz(particle.velocity);
        }
        let drive = Row::new(particle.acceleration, particle.damping);
        match self.steady.get_mut(index) {
            Some(steady) if *steady == drive => {}
            Some(steady) => (*steady, self.drive[index]) = (drive, drive),
            None => self.drive[index] = drive,
        }
        self.unaided[index].set_w(integrate::gain(particle.damping, h));

        let listed_pull = self.surface[index].xyz().z;
        let surface = Vec3::new(particle.surface.friction.sqrt(), particle.surface.restitution, listed_pull);
        let surface = Row::new(surface, particle.radius);
        let changed = self.surface[index] != surface
            || self.motion[index].w() != particle.inverse_mass
            || self.badges[index].filter != particle.filter;
        self.surface[index] = surface;
        self.offset[index].set_w(particle.radius);
        self.motion[index].set_w(particle.inverse_mass);
        self.badges[index].filter = particle.filter;
        moved || changed
    }

    /// Changes a velocity once, leaving the warm start as it is.
    pub fn kick(&mut self, index: usize, change: Vec3) {
        self.motion[index].add_xyz(change);
        self.unaided[index].add_xyz(change);
    }

    /// Adds to an acceleration until [`Self::forget_forces`].
    pub fn add_force(&mut self, index: usize, acceleration: Vec3) {
        if self.steady.is_empty() {
            self.steady.extend_from_slice(&self.drive);
        }
        self.drive[index].add_xyz(acceleration);
    }

    pub fn forget_forces(&mut self) {
        if !self.steady.is_empty() {
            std::mem::swap(&mut self.drive, &mut self.steady);
            self.steady.clear();
        }
    }

    pub fn window(&mut self) -> Window<'_> {
        Window {
            anchor: &mut self.anchor,
            offset: &mut self.offset,
            motion: &mut self.motion,
            unaided: &mut self.unaided,
            surface: &mut self.surface,
            drive: &self.drive,
            badges: &self.badges,
        }
    }
}

/// Consecutive particles of [`Arrays`], which one thread has to itself.
pub(crate) struct Window<'a> {
    pub anchor: &'a mut [Row],
    pub offset: &'a mut [Row],
    pub motion: &'a mut [Row],
    pub unaided: &'a mut [Row],
    pub surface: &'a mut [Row],
    pub drive: &'a [Row],
    pub badges: &'a [Badge],
}

impl Window<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.badges.len()
    }

    pub fn reborrow(&mut self) -> Window<'_> {
        let Self { anchor, offset, motion, unaided, surface, drive, badges } = self;
        Window { anchor, offset, motion, unaided, surface, drive, badges }
    }

    /// The first index of each block of eight.
    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.len().div_ceil(crate::simd::LANES)).map(|block| block * crate::simd::LANES)
    }
}

impl Split for Window<'_> {
    fn split(self, at: usize) -> (Self, Self) {
        let (low, high) = [self.anchor, self.offset, self.motion, self.unaided, self.surface].split(at);
        let (low_cold, high_cold) = (self.drive, self.badges).split(at);
        let window = |[anchor, offset, motion, unaided, surface]: [_; 5], (drive, badges)| Self {
            anchor,
            offset,
            motion,
            unaided,
            surface,
            drive,
            badges,
        };
        (window(low, low_cold), window(high, high_cold))
    }
}
