//! The `Gather` stage for colliders: new, changed and removed ones go into the solver.

use super::register::Record;
use super::scatter::Ticks;
use crate::fault::{Fault, require, within};
use crate::limits::MAX_SPEED;
use crate::moves::Moves;
use crate::particle::written;
use crate::prelude::*;
use crate::state::Member;
use crate::stats::timed;
use crate::{body, settings, surface};
use bevy_ecs::change_detection::{ContiguousComponentTicksRef, Tick};
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemChangeTick;
use glam::BVec3;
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
    mass: Option<Ref<'static, Mass>>,
    centre: Option<Ref<'static, CenterOfMass>>,
    inertia: Option<Ref<'static, Inertia>>,
    acceleration: Option<Ref<'static, Acceleration>>,
    gravity_scale: Option<Ref<'static, GravityScale>>,
    damping: Option<Ref<'static, Damping>>,
    angular_damping: Option<Ref<'static, AngularDamping>>,
    locks: Option<Ref<'static, LockedAxes>>,
    character: Option<Ref<'static, Character>>,
    is_body: Has<RigidBody>,
    pinned: Has<Pinned>,
    sensor: Has<Sensor>,
    reports: Has<ReportContacts>,
    lists: Has<Touching>,
    is_particle: Has<Particle>,
}

pub(crate) fn gather(
    all: Query<Parts>,
    (entities, mut moves): (&Entities, Local<Moves>),
    (time, gravity, ticks): (Res<StepTime>, Res<Gravity>, SystemChangeTick),
    mut last: ResMut<Ticks>,
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
    mut due: Local<Vec<Member>>,
) {
    timed!("Gather", stats.times.gather, {
        let SimulationState { solver, colliders, faults, colliders_linked, .. } = &mut *state;
        let restored = !std::mem::replace(&mut colliders_linked.0, true);
        let settings = (gravity.0, time.planar);
        let everything = (std::mem::replace(&mut colliders.settings, settings) != settings) | restored;
        moves.update(entities, all.contiguous_iter().expect("such a step is refused").map(|table| table.entity));
        let count = find_changes(&all, &moves, everything, last.scattered, &mut due);
        last.gathered = ticks.this_run();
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
            let mut collider = faults.screen(entity, "collider", parts.check(settings));
            let pose = (*parts.position, *parts.rotation);
            let poses = [std::mem::replace(&mut record.pose, pose), pose];
            match collider.as_mut().filter(|it| record.id.is_some() && it.dynamics.is_none() && it.gait.is_none()) {
                Some(collider) => collider.glide = record.glide.step(poses, &collider.geometry, time.dt()),
                None => record.glide = Default::default(),
            }
            colliders.due.extend(record.glide.is_active().then_some(serial));
            colliders.hand_over(serial, collider, solver);
        }
    });
}

/// Adds the colliders that have changed, or `everything`, to `due`, and returns how many there are in all. What was
/// `scattered` is no change.
fn find_changes(
    all: &Query<Parts>,
    moves: &Moves,
    everything: bool,
    scattered: Option<Tick>,
    due: &mut Vec<Member>,
) -> usize {
    let mut count = 0;
    for (nth, table) in all.contiguous_iter().expect("such a step is refused").enumerate() {
        let (entities, mut rows) = (table.entity, Vec::new());
        let changed = &mut |ticks: ContiguousComponentTicksRef| {
            rows.resize(entities.len(), false);
            for ((so_far, is_changed), &tick) in rows.iter_mut().zip(ticks.is_changed_iter()).zip(ticks.changed()) {
                *so_far |= is_changed && Some(tick) != scattered;
            }
        };
        let serials = written(Some(table.serial), changed);
        macro_rules! look_at {
            ($($column:expr),*) => { $(written($column, changed);)* };
        }
        look_at!(Some(table.collider), Some(table.position), Some(table.rotation), Some(table.scale), table.velocity);
        look_at!(table.spin, table.belt, table.restitution, table.friction, table.resistance, table.layers);
        look_at!(table.mass, table.centre, table.inertia, table.acceleration, table.gravity_scale, table.damping);
        look_at!(table.angular_damping, table.locks, table.character);
        let rows = (0..if everything { entities.len() } else { rows.len() }).filter(|&row| everything || rows[row]);
        due.extend(rows.chain(moves.arrivals(nth)).map(|row| Member { serial: serials[row], entity: entities[row] }));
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

fn or_default<T: Copy + Default>(component: &Option<Ref<T>>) -> T {
    component.as_deref().copied().unwrap_or_default()
}

impl PartsItem<'_, '_> {
    /// The solver's form of the collider, if its numbers are sound.
    fn check(&self, (gravity, planar): (Vec3, bool)) -> Result<jostle_core::Collider, Fault> {
        require(!self.is_particle, &Particle, "on an entity that is not a collider")?;
        self.position.check()?;
        self.rotation.check()?;
        let velocity = or_default(&self.velocity).check()?;
        let spin = or_default(&self.spin).check(planar)?;
        let belt = or_default(&self.belt);
        require(within(belt.0, MAX_SPEED), &belt, "finite, and at most 1e9 m/s")?;
        let ((position, rotation), axes) = (place(&self.position, &self.rotation, planar), settings::axes(planar));
        let geometry = self.collider.geometry(&self.scale, planar)?;
        let acceleration = or_default(&self.acceleration).check(gravity, or_default(&self.gravity_scale))? * axes;
        let mirror = self.scale.signum();
        let centre = self.centre.as_deref().map(|centre| CenterOfMass(centre.0 * mirror));
        let locks = or_default(&self.locks);
        let traits = body::Traits {
            mass: self.mass.as_deref(),
            centre: centre.as_ref(),
            inertia: self.inertia.as_deref(),
            damping: (or_default(&self.damping), or_default(&self.angular_damping)),
            // A velocity that the game has taken away cannot be kept from one step to the next.
            locks: LockedAxes {
                translation: locks.translation | BVec3::splat(self.velocity.is_none()),
                rotation: locks.rotation | BVec3::splat(self.spin.is_none()),
            },
        };
        require(!self.is_body || self.character.is_none(), &RigidBody, "on an entity that is not a Character")?;
        let dynamics =
            (self.is_body && !self.pinned).then(|| traits.check(&geometry, acceleration, planar)).transpose()?;
        let character = self.character.as_ref().filter(|_| self.velocity.is_some());
        let freedom = dynamics.map_or([axes, Vec3::ONE], |dynamics| dynamics.freedom);
        Ok(jostle_core::Collider {
            dynamics,
            gait: character.map(|it| it.check(&geometry, acceleration, planar)).transpose()?,
            geometry,
            position,
            rotation,
            velocities: [velocity * freedom[0], spin * freedom[1]],
            glide: None,
            finish: Finish {
                surface: surface::check(
                    self.restitution.as_deref(),
                    self.friction.as_deref(),
                    self.resistance.as_deref(),
                )?,
                belt: belt.0 * mirror * axes,
                filter: Layers::filter(self.layers.as_deref()),
                reports: self.reports || self.lists,
                sensor: self.sensor,
            },
        })
    }
}
