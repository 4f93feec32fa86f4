//! Boxes that keep particles in.

use crate::fault::{Fault, require};
use crate::limits::MAX_POSITION;
use crate::state::{Member, SimulationState};
use crate::stats::timed;
use crate::{
    Friction, Layers, ReportContacts, Restitution, RollingResistance, Serial, StepStats, StepSystems, StepTime,
    Touching, schedule, surface,
};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryItem;
use glam::{Vec2, Vec3};
use jostle_core::Enclosure;

/// A box in world space that keeps particles in, counting their radius. It takes [`Restitution`], [`Friction`],
/// [`RollingResistance`], [`Layers`], [`ReportContacts`] and [`Touching`].
///
/// A particle found outside is placed inside, with no added speed; one too large for the box is held midway.
/// [`Pinned`](crate::Pinned) particles ignore it. While its numbers are bad, its last sound walls stay.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Serial)]
pub struct Bounds {
    /// The lowest corner, in metres. Negative infinity leaves a side open.
    pub min: Vec3,
    /// The highest corner, in metres. Infinity leaves a side open.
    pub max: Vec3,
}

impl Bounds {
    /// The box between two opposite corners. An infinite side is open.
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// A floor at the given height, open on every other side.
    pub const fn floor(height: f32) -> Self {
        Self::new(Vec3::new(f32::NEG_INFINITY, height, f32::NEG_INFINITY), Vec3::INFINITY)
    }

    /// For a [`Planar`](crate::Planar) world: the rectangle between two opposite corners.
    pub const fn rectangle(min: Vec2, max: Vec2) -> Self {
        Self::new(min.extend(f32::NEG_INFINITY), max.extend(f32::INFINITY))
    }

    fn check(
        &self,
        (restitution, friction, resistance, layers, reports, lists): QueryItem<Traits>,
        serial: Serial,
        planar: bool,
    ) -> Result<Enclosure, Fault> {
        require(!self.min.is_nan() && !self.max.is_nan(), self, "numbers")?;
        let (min, max) = (self.min.min(self.max), self.min.max(self.max));
        let Self { min, max } =
            if planar { Self::rectangle(min.truncate(), max.truncate()) } else { Self { min, max } };
        let far = Vec3::splat(MAX_POSITION);
        require(min.cmple(far).all() && max.cmpge(-far).all(), self, "within 1e12 m of the origin")?;
        Ok(Enclosure {
            min: Vec3::select(min.cmplt(-far), Vec3::NEG_INFINITY, min),
            max: Vec3::select(max.cmpgt(far), Vec3::INFINITY, max),
            surface: surface::check(restitution, friction, resistance)?,
            filter: Layers::filter(layers),
            reports: reports || lists,
            name: serial.get(),
        })
    }
}

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather));
}

type Traits<'a> = (
    Option<&'a Restitution>,
    Option<&'a Friction>,
    Option<&'a RollingResistance>,
    Option<&'a Layers>,
    Has<ReportContacts>,
    Has<Touching>,
);

pub(crate) fn gather(
    all: Query<(Entity, &Serial, &Bounds, Traits)>,
    time: Res<StepTime>,
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
) {
    timed!("Gather", stats.times.gather, {
        let SimulationState { solver, enclosures, faults, .. } = &mut *state;
        let known = enclosures.len();
        for (entity, &serial, bounds, traits) in &all {
            let last = enclosures[..known].binary_search_by_key(&serial, |(member, _)| member.serial);
            let sound = faults.screen(entity, "bounds", bounds.check(traits, serial, time.planar));
            let enclosure = sound.or(last.ok().map(|index| enclosures[index].1));
            enclosures.extend(enclosure.map(|enclosure| (Member { serial, entity }, enclosure)));
        }
        enclosures.drain(..known);
        enclosures.sort_unstable_by_key(|(member, _)| member.serial);
        faults.retain("bounds", |entity| all.contains(entity));
        solver.set_enclosures(enclosures.iter().map(|&(_, enclosure)| enclosure));
    });
}
