//! The packed arrays that the stages work on.

mod badge;
mod window;

pub(crate) use badge::{Badge, lanes_where};
pub(crate) use window::Window;

use crate::Particle;
use crate::buffer::Snug;
use crate::contact::spin::AGILITY;
use crate::simd::*;
use glam::{DVec3, Vec3};

/// How much overwriting a particle changed it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    None,
    /// Only what drives it.
    Motion,
    /// Something that its contacts were listed by.
    Shape,
}

/// A set of particles, as parallel arrays.
///
/// A position is `anchor + offset`. Substeps move only the offset, which stays small and therefore precise, and
/// contacts keep the difference of their anchors. So physics is as exact kilometres from the origin as at it.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Arrays {
    /// The position when pairs were last listed, and the radius with its share of the skin.
    pub anchor: Vec<Row>,
    /// The way from the anchor to the centre, and the radius.
    pub offset: Vec<Row>,
    /// The velocity, and the inverse mass.
    pub motion: Vec<Row>,
    /// The velocity without this substep's lasting contacts, and an odometer: how far the particle has moved
    /// since it last woke the sleepers around it. Loners keep neither.
    ///
    /// `motion − unaided` is the sum of those contacts' impulses, which warm-starts the next substep without a pass
    /// over the contacts. Whatever should act only once must be added to both.
    pub unaided: Vec<Row>,
    /// The acceleration, and the damping.
    pub drive: Vec<Row>,
    /// The root of the friction, the restitution, the size of the acceleration when pairs were last listed, and the
    /// radius again.
    pub surface: Vec<Row>,
    /// The angular velocity times the radius, and [`AGILITY`] if contacts turn the particle. Empty unless `spins`.
    pub spin: Vec<Row>,
    /// As `unaided` is to `motion`, and the rolling resistance.
    pub spin_unaided: Vec<Row>,
    /// Whether any particle in any set spins.
    #[cfg_attr(feature = "save", serde(skip))]
    spins: bool,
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
            .chain(self.spins.then_some([&mut self.spin, &mut self.spin_unaided]).into_iter().flatten())
    }

    /// Gives every row a spin of zero if it has none, or takes that away.
    pub fn set_spins(&mut self, spins: bool) {
        let len = if spins { self.len() } else { 0 };
        self.spins = spins;
        self.spin.fit(len);
        self.spin_unaided.fit(len);
    }

    /// The angular velocity of a particle that spins and has a size.
    #[inline]
    pub fn angular_velocity(&self, index: usize) -> Option<Vec3> {
        let radius = self.offset[index].w();
        (self.badges[index].spins() && radius > 0.0).then(|| self.spin[index].xyz() / radius)
    }

    /// Stops a particle, warm start and all.
    #[inline]
    pub fn halt(&mut self, index: usize) {
        self.motion[index].set_xyz(Vec3::ZERO);
        self.unaided[index].set_xyz(Vec3::ZERO);
        if self.spins {
            self.spin[index].set_xyz(Vec3::ZERO);
            self.spin_unaided[index].set_xyz(Vec3::ZERO);
        }
    }

    /// Puts a particle back in the plane Z = 0, with its spin about Z. Returns whether that has moved its anchor.
    #[inline]
    pub fn flatten(&mut self, index: usize) -> bool {
        let moves = self.anchor[index].xyz().z != 0.0;
        for rows in [&mut self.anchor, &mut self.offset, &mut self.motion, &mut self.unaided] {
            let flat = rows[index].xyz().with_z(0.0);
            rows[index].set_xyz(flat);
        }
        for row in [&mut self.spin, &mut self.spin_unaided].into_iter().filter_map(|rows| rows.get_mut(index)) {
            row.set_xyz(Vec3::new(0.0, 0.0, row.xyz().z));
        }
        moves
    }

    /// The index and the badge of each particle that lives here.
    pub fn residents(&self) -> impl Iterator<Item = (usize, Badge)> {
        self.badges.iter().copied().enumerate().filter(|(_, badge)| badge.is_resident())
    }

    /// Overwrites a row with a particle of another set, without its warm start or this substep's forces.
    pub fn copy(&mut self, index: usize, from: &Self, source: usize) {
        (self.anchor[index], self.offset[index]) = (from.anchor[source], from.offset[source]);
        (self.motion[index], self.surface[index]) = (from.motion[source], from.surface[source]);
        self.unaided[index] = Row::new(from.motion[source].xyz(), from.unaided[source].w());
        self.set_drive(index, from.steady_drive(source));
        if self.spins {
            self.spin[index] = from.spin[source];
            self.spin_unaided[index] = Row::new(from.spin[source].xyz(), from.spin_unaided[source].w());
        }
        self.badges[index] = from.badges[source];
    }

    fn steady_drive(&self, index: usize) -> Row {
        *self.steady.get(index).unwrap_or(&self.drive[index])
    }

    fn set_drive(&mut self, index: usize, drive: Row) {
        self.drive[index] = drive;
        if let Some(steady) = self.steady.get_mut(index) {
            *steady = drive;
        }
    }

    /// Adds a blank row, and returns its index.
    pub fn push(&mut self) -> usize {
        let index = self.len();
        self.rows_mut().for_each(|rows| rows.fit(index + 1));
        self.badges.fit(index + 1);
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

    #[inline]
    pub fn exact_position(&self, index: usize) -> DVec3 {
        self.anchor[index].xyz().as_dvec3() + self.offset[index].xyz().as_dvec3()
    }

    /// Overwrites a velocity, keeping the warm start, and returns whether that changed it.
    #[inline]
    pub fn set_velocity(&mut self, index: usize, velocity: Vec3) -> bool {
        let old = self.motion[index].xyz();
        if old != velocity {
            let warm_start = old - self.unaided[index].xyz();
            self.unaided[index].set_xyz(velocity - warm_start);
            self.motion[index].set_xyz(velocity);
        }
        old != velocity
    }

    /// Overwrites a particle. Values that are already there change nothing, so a position that is written back
    /// keeps its rounding remainder.
    pub fn write(&mut self, index: usize, particle: &Particle) -> Change {
        let mut change = Change::None;
        self.set_velocity(index, particle.velocity);
        let drive = Row::new(particle.acceleration, particle.damping);
        if self.steady_drive(index) != drive {
            self.set_drive(index, drive);
            change = Change::Motion;
        }
        if self.spins {
            change = change.max(self.write_spin(index, particle));
        }
        if self.position(index) != particle.position {
            self.anchor[index].set_xyz(particle.position);
            self.offset[index].set_xyz(Vec3::ZERO);
            change = Change::Shape;
        }

        // Bounces and sleep go by the pull that pairs were listed with, so a pull that is much changed needs a list.
        let (listed_pull, pull) = (self.surface[index].xyz().z, particle.acceleration.length());
        let pull = if change != Change::None && !(0.5 * listed_pull..=2.0 * listed_pull).contains(&pull) {
            pull
        } else {
            listed_pull
        };
        let surface =
            Row::new(Vec3::new(particle.surface.friction.sqrt(), particle.surface.restitution, pull), particle.radius);
        let badge = &mut self.badges[index];
        let traits = u8::from(particle.spin.is_some()) * Badge::SPINS + u8::from(particle.sensor) * Badge::SENSOR;
        let role = (particle.filter, particle.reports, traits);
        if (self.surface[index], self.motion[index].w(), (badge.filter, badge.reports, badge.traits))
            != (surface, particle.inverse_mass, role)
        {
            (self.surface[index], (badge.filter, badge.reports, badge.traits)) = (surface, role);
            self.offset[index].set_w(particle.radius);
            self.motion[index].set_w(particle.inverse_mass);
            change = Change::Shape;
        }
        change
    }

    /// Overwrites a particle's spin, before its radius.
    fn write_spin(&mut self, index: usize, particle: &Particle) -> Change {
        let (mut change, spin) = (Change::None, particle.spin.filter(|_| particle.radius > 0.0));
        if (self.angular_velocity(index), self.offset[index].w()) != (spin, particle.radius) {
            let (rim, warm_start) =
                (spin.unwrap_or_default() * particle.radius, self.spin[index].xyz() - self.spin_unaided[index].xyz());
            self.spin[index].set_xyz(rim);
            self.spin_unaided[index].set_xyz(rim - warm_start);
            change = Change::Motion;
        }
        let traits = match spin.filter(|_| particle.inverse_mass > 0.0) {
            Some(_) => (AGILITY, particle.surface.resistance),
            None => (0.0, 0.0),
        };
        if (self.spin[index].w(), self.spin_unaided[index].w()) != traits {
            self.spin[index].set_w(traits.0);
            self.spin_unaided[index].set_w(traits.1);
            change = Change::Shape;
        }
        change
    }

    /// Changes a velocity once, leaving the warm start as it is.
    pub fn kick(&mut self, index: usize, change: Vec3) {
        self.motion[index].add_xyz(change);
        self.unaided[index].add_xyz(change);
    }

    /// Adds to an acceleration until [`Self::forget_forces`].
    pub fn add_force(&mut self, index: usize, acceleration: Vec3) {
        self.remember_steady();
        self.drive[index].add_xyz(acceleration);
    }

    /// Makes whatever is now added to `drive` last until [`Self::forget_forces`].
    pub fn remember_steady(&mut self) {
        if self.steady.is_empty() {
            self.steady.extend_from_slice(&self.drive);
        }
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
            drive: &mut self.drive,
            spin: &mut self.spin,
            spin_unaided: &mut self.spin_unaided,
            badges: &mut self.badges,
        }
    }
}

#[cfg(feature = "save")]
impl Arrays {
    /// Checks loaded rows, which have spin if the world `spins`.
    pub fn load(&mut self, spins: bool) -> Result<(), crate::Damage> {
        use crate::damage::{Numbers, ensure, finite};
        use crate::limits::{MAX_POSITION, MAX_RADIUS, MAX_SPEED};
        self.spins = spins;
        let len = self.len();
        let fits = self.rows_mut().all(|rows| rows.len() == len);
        ensure(fits && (spins || self.spin.is_empty() && self.spin_unaided.is_empty()), "number of particles")?;
        ensure(spins || self.residents().all(|(_, badge)| !badge.spins()), "spins")?;
        ensure(
            finite!(self.unaided, self.drive, self.surface, self.spin, self.spin_unaided, self.steady),
            "particles",
        )?;
        let is_sound = |index: usize| {
            let (motion, radius) = (self.motion[index], self.offset[index].w());
            [self.anchor[index], self.offset[index]].are_within(MAX_POSITION)
                && [motion.xyz(), self.unaided[index].xyz()].are_within(MAX_SPEED)
                && (0.0..=f32::MAX).contains(&motion.w())
                && (0.0..=MAX_RADIUS).contains(&radius)
                && self.surface[index].w() == radius
        };
        ensure((0..len).all(is_sound), "particles")
    }
}
