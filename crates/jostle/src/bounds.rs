//! Boxes that keep particles in.

use crate::engine::Engine;
use crate::fault::{Fault, require};
use crate::limits::MAX_POSITION;
use crate::stats::timed;
use crate::{Friction, Restitution, Serial, StepStats, StepSystems, schedule, surface};
use bevy_ecs::prelude::*;
use glam::Vec3;
use jostle_core::{Enclosure, Filter};

/// A box in world space that keeps particles in, counting their radius. It takes [`Restitution`] and [`Friction`].
///
/// A particle found outside is placed inside, with no added speed; one too large for the box is held midway.
/// [`Pinned`](crate::Pinned) particles ignore it. While its numbers are bad, its last sound walls stay.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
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

    fn check(&self, restitution: Option<&Restitution>, friction: Option<&Friction>) -> Result<Enclosure, Fault> {
        require(!self.min.is_nan() && !self.max.is_nan(), self, "numbers")?;
        let (min, max) = (self.min.min(self.max), self.min.max(self.max));
        let far = Vec3::splat(MAX_POSITION);
        require(min.cmple(far).all() && max.cmpge(-far).all(), self, "within 1e12 m of the origin")?;
        Ok(Enclosure {
            min: Vec3::select(min.cmplt(-far), Vec3::NEG_INFINITY, min),
            max: Vec3::select(max.cmpgt(far), Vec3::INFINITY, max),
            surface: surface::check(restitution, friction)?,
            filter: Filter::default(),
        })
    }
}

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, gather.in_set(StepSystems::Gather));
}

type BoundsParts = (Entity, &'static Serial, &'static Bounds, Option<&'static Restitution>, Option<&'static Friction>);

pub(crate) fn gather(all: Query<BoundsParts>, mut engine: ResMut<Engine>, mut stats: ResMut<StepStats>) {
    timed!("Gather", stats.times.gather, {
        let Engine { solver, enclosures, faults, .. } = &mut *engine;
        let known = enclosures.len();
        for (entity, &serial, bounds, restitution, friction) in &all {
            let last = enclosures[..known].binary_search_by_key(&serial, |&(serial, _)| serial);
            let sound = faults.screen(entity, "bounds", bounds.check(restitution, friction));
            let enclosure = sound.or(last.ok().map(|index| enclosures[index].1));
            enclosures.extend(enclosure.map(|enclosure| (serial, enclosure)));
        }
        enclosures.drain(..known);
        enclosures.sort_unstable_by_key(|&(serial, _)| serial);
        faults.retain("bounds", |entity| all.contains(entity));
        solver.set_enclosures(enclosures.iter().map(|&(_, enclosure)| enclosure));
    });
}
