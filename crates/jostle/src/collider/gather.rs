//! The `Gather` stage for colliders: new, changed and removed ones go into the solver.

use super::register::Record;
use crate::fault::{Fault, require, within};
use crate::limits::MAX_SPEED;
use crate::particle::written;
use crate::prelude::*;
use crate::state::Member;
use crate::stats::timed;
use crate::{settings, surface};
use bevy_ecs::change_detection::ContiguousComponentTicksRef;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use jostle_core::Finish;

/// Every component that the solver reads.
#[derive(QueryData)]
#[query_data(contiguous(mutable))]
pub(crate) struct Parts {
    entity: Entity,
    serial: Ref<'static, Serial>,
    collider: Ref<'static, Collider>,
    position: Ref<'static, Position>,
    rotation: Ref<'static, Rotation>,
    scale: Ref<'static, ColliderScale>,
    velocity: Option<Ref<'static, Velocity>>,
    spin: Option<Ref<'static, AngularVelocity>>,
    belt: Option<Ref<'static, SurfaceVelocity>>,
    restitution: Option<Ref<'static, Restitution>>,
    friction: Option<Ref<'static, Friction>>,
    resistance: Option<Ref<'static, RollingResistance>>,
    layers: Option<Ref<'static, Layers>>,
    sensor: Has<Sensor>,
    reports: Has<ReportContacts>,
    lists: Has<Touching>,
    is_particle: Has<Particle>,
}

pub(crate) fn gather(
    all: Query<Parts>,
    time: Res<StepTime>,
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
    mut due: Local<Vec<Member>>,
) {
    timed!("Gather", stats.times.gather, {
        let SimulationState { solver, colliders, faults, colliders_linked, .. } = &mut *state;
        let restored = !std::mem::replace(&mut colliders_linked.0, true);
        let everything = (std::mem::replace(&mut colliders.planar, time.planar) != time.planar) | restored;
        let count = find_changes(&all, everything, &mut due);
        for &member in &*due {
            let new = Record { member, id: None, pose: Default::default(), glide: Default::default() };
            colliders.records.entry(member.serial).or_insert(new).member = member;
        }
        if colliders.len() != count {
            let is_gone = |member: &Member| !all.get(member.entity).is_ok_and(|parts| *parts.serial == member.serial);
            for member in colliders.records.values().map(|record| record.member).filter(is_gone).collect::<Vec<_>>() {
                colliders.hand_over(member.serial, None, solver);
                colliders.records.remove(&member.serial);
            }
            faults.retain("collider", |entity| all.contains(entity));
        }

        due.extend(colliders.due.drain(..).filter_map(|serial| Some(colliders.records.get(&serial)?.member)));
        due.sort_unstable();
        due.dedup();
        for Member { serial, entity } in due.drain(..) {
            let (Ok(parts), Some(record)) = (all.get(entity), colliders.records.get_mut(&serial)) else { continue };
            let mut collider = faults.screen(entity, "collider", parts.check(time.planar));
            let pose = (*parts.position, *parts.rotation);
            let poses = [std::mem::replace(&mut record.pose, pose), pose];
            match collider.as_mut().filter(|_| record.id.is_some()) {
                Some(collider) => collider.glide = record.glide.step(poses, &collider.geometry, time.dt()),
                None => record.glide = Default::default(),
            }
            colliders.due.extend(record.glide.is_active().then_some(serial));
            colliders.hand_over(serial, collider, solver);
        }
    });
}

/// Adds the colliders that have changed, or `everything`, to `due`, and returns how many there are in all.
fn find_changes(all: &Query<Parts>, everything: bool, due: &mut Vec<Member>) -> usize {
    let mut count = 0;
    for table in all.contiguous_iter().expect("such a step is refused") {
        let (entities, mut rows) = (table.entity, Vec::new());
        let changed = &mut |ticks: ContiguousComponentTicksRef| {
            rows.resize(entities.len(), false);
            rows.iter_mut().zip(ticks.is_changed_iter()).for_each(|(so_far, is_changed)| *so_far |= is_changed);
        };
        let serials = written(Some(table.serial), changed);
        macro_rules! look_at {
            ($($column:expr),*) => { $(written($column, changed);)* };
        }
        look_at!(Some(table.collider), Some(table.position), Some(table.rotation), Some(table.scale), table.velocity);
        look_at!(table.spin, table.belt, table.restitution, table.friction, table.resistance, table.layers);
        let rows = (0..if everything { entities.len() } else { rows.len() }).filter(|&row| everything || rows[row]);
        due.extend(rows.map(|row| Member { serial: serials[row], entity: entities[row] }));
        count += entities.len();
    }
    count
}

/// A pose as the solver has it. A planar world ignores Z, and any turn but that about Z.
pub(crate) fn place(position: &Position, rotation: &Rotation, planar: bool) -> (Vec3, Quat) {
    let [_, _, z, w] = rotation.to_array();
    let twist = if (z * z + w * w).is_normal() { Quat::from_xyzw(0.0, 0.0, z, w) } else { Quat::IDENTITY };
    (position.0 * settings::axes(planar), if planar { twist } else { rotation.0 })
}

impl PartsItem<'_, '_> {
    /// The solver's form of the collider, if its numbers are sound.
    fn check(&self, planar: bool) -> Result<jostle_core::Collider, Fault> {
        require(!self.is_particle, &Particle, "on an entity that is not a collider")?;
        self.position.check()?;
        self.rotation.check()?;
        let velocity = self.velocity.as_deref().copied().unwrap_or_default().check()?;
        let spin = self.spin.as_deref().copied().unwrap_or_default().check(planar)?;
        let belt = self.belt.as_deref().copied().unwrap_or_default();
        require(within(belt.0, MAX_SPEED), &belt, "finite, and at most 1e9 m/s")?;
        let ((position, rotation), axes) = (place(&self.position, &self.rotation, planar), settings::axes(planar));
        Ok(jostle_core::Collider {
            geometry: self.collider.geometry(&self.scale, planar)?,
            position,
            rotation,
            velocities: [velocity * axes, spin],
            glide: None,
            finish: Finish {
                surface: surface::check(
                    self.restitution.as_deref(),
                    self.friction.as_deref(),
                    self.resistance.as_deref(),
                )?,
                belt: belt.0 * axes,
                filter: Layers::filter(self.layers.as_deref()),
                reports: self.reports || self.lists,
                sensor: self.sensor,
            },
        })
    }
}
