//! Reads the particles of one table, and checks their numbers.

use crate::fault::{Fault, require};
use crate::limits::*;
use crate::prelude::*;
use crate::{settings, surface};
use bevy_ecs::change_detection::{ContiguousComponentTicksRef, ContiguousRef};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

/// The density of a particle with no [`Mass`], in kg/m³.
const DENSITY: f32 = 1000.0;

/// Every component that the solver reads.
#[derive(QueryData)]
#[query_data(contiguous(mutable))]
pub(crate) struct Parts {
    pub entity: Entity,
    serial: Ref<'static, Serial>,
    position: Ref<'static, Position>,
    velocity: Ref<'static, Velocity>,
    acceleration: Ref<'static, Acceleration>,
    radius: Ref<'static, Radius>,
    mass: Option<Ref<'static, Mass>>,
    damping: Option<Ref<'static, Damping>>,
    gravity_scale: Option<Ref<'static, GravityScale>>,
    restitution: Option<Ref<'static, Restitution>>,
    friction: Option<Ref<'static, Friction>>,
    spin: Option<Ref<'static, AngularVelocity>>,
    resistance: Option<Ref<'static, RollingResistance>>,
    layers: Option<Ref<'static, Layers>>,
    pinned: Has<Pinned>,
    reports: Has<ReportContacts>,
    lists: Has<Touching>,
    sensor: Has<Sensor>,
}

/// The query for all particles.
pub(super) type AllParts = QueryState<Parts, With<Particle>>;

/// How much of a particle has been written to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Written {
    Nothing,
    Velocity,
    More,
}

/// The columns of one table.
pub(super) struct Columns<'w> {
    pub entities: &'w [Entity],
    pub serials: &'w [Serial],
    position: &'w [Position],
    pub velocity: &'w [Velocity],
    acceleration: &'w [Acceleration],
    radius: &'w [Radius],
    // Each of these is empty if the table lacks it.
    mass: &'w [Mass],
    damping: &'w [Damping],
    gravity_scale: &'w [GravityScale],
    restitution: &'w [Restitution],
    friction: &'w [Friction],
    spin: &'w [AngularVelocity],
    resistance: &'w [RollingResistance],
    layers: &'w [Layers],
    pinned: bool,
    reports: bool,
    sensor: bool,
}

/// A column's values, or none if it is missing. If it has been written to, `changed` gets its ticks.
pub(crate) fn written<'w, T>(
    column: Option<ContiguousRef<'w, T>>,
    changed: &mut dyn FnMut(ContiguousComponentTicksRef),
) -> &'w [T] {
    let Some((values, ticks)) = column.map(ContiguousRef::split) else { return &[] };
    if ticks.summary_tick_is_changed() != Some(false) {
        changed(ticks);
    }
    values
}

impl<'w> Columns<'w> {
    /// Unpacks a table, and hands `changed` the ticks of each column that has been written to.
    pub fn of(
        parts: PartsContiguousItem<'w, '_>,
        changed: &mut dyn FnMut(ContiguousComponentTicksRef, Written),
    ) -> Self {
        let velocity = written(Some(parts.velocity), &mut |ticks| changed(ticks, Written::Velocity));
        let changed = &mut |ticks: ContiguousComponentTicksRef| changed(ticks, Written::More);
        Self {
            entities: parts.entity,
            serials: written(Some(parts.serial), changed),
            position: written(Some(parts.position), changed),
            velocity,
            acceleration: written(Some(parts.acceleration), changed),
            radius: written(Some(parts.radius), changed),
            mass: written(parts.mass, changed),
            damping: written(parts.damping, changed),
            gravity_scale: written(parts.gravity_scale, changed),
            restitution: written(parts.restitution, changed),
            friction: written(parts.friction, changed),
            spin: written(parts.spin, changed),
            resistance: written(parts.resistance, changed),
            layers: written(parts.layers, changed),
            pinned: parts.pinned,
            reports: parts.reports || parts.lists,
            sensor: parts.sensor,
        }
    }

    /// The solver's form of one row, if its numbers are sound.
    #[inline]
    pub fn check(&self, row: usize, (gravity, planar): (Vec3, bool)) -> Result<jostle_core::Particle, Fault> {
        let (position, velocity) = (self.position[row], self.velocity[row]);
        let (acceleration, radius) = (self.acceleration[row], self.radius[row]);
        let damping = self.damping.get(row).copied().unwrap_or_default();
        let scale = self.gravity_scale.get(row).copied().unwrap_or_default();
        position.check()?;
        velocity.check()?;
        let acceleration = acceleration.check(gravity, scale)?;
        require((0.0..=MAX_RADIUS).contains(&radius.0), &radius, "from 0 to 1e8 m")?;
        let damping = damping.check()?;

        let radius = if radius.0 < MIN_RADIUS { 0.0 } else { radius.0 };
        let mass = self.mass.get(row).copied().unwrap_or_else(|| natural_mass(radius, planar));
        require((MIN_MASS..=MAX_MASS).contains(&mass.0), &mass, "from 1e-30 to 1e30 kg")?;
        let axes = settings::axes(planar);
        let inert = jostle_core::Particle {
            position: position.0 * axes,
            velocity: velocity.0 * axes,
            radius,
            surface: surface::check(self.restitution.get(row), self.friction.get(row), self.resistance.get(row))?,
            spin: self.spin.get(row).map(|spin| spin.check(planar)).transpose()?,
            sensor: self.sensor,
            filter: Layers::filter(self.layers.get(row)),
            reports: self.reports,
            ..Default::default()
        };
        if self.pinned {
            return Ok(inert);
        }
        Ok(jostle_core::Particle { acceleration: acceleration * axes, damping, inverse_mass: 1.0 / mass.0, ..inert })
    }
}

fn natural_mass(radius: f32, planar: bool) -> Mass {
    let thickness = if planar { 1.0 } else { 4.0 / 3.0 * radius };
    if radius == 0.0 { Mass::default() } else { Mass(std::f32::consts::PI * DENSITY * radius * radius * thickness) }
}
