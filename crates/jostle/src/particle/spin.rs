//! The `Scatter` stage for the particles that spin.

use crate::prelude::*;
use crate::state::key_of;
use bevy_ecs::prelude::*;

pub(super) type Spinners = QueryState<(Entity, &'static mut AngularVelocity, &'static mut Rotation), With<Particle>>;

/// Writes the angular velocities, and turns the rotations by them. If the awake ones are `sparse`, it looks
/// only at those.
/// Returns whether they are all within the limits.
pub(super) fn write(world: &mut World, spinners: &mut Spinners, state: &SimulationState, sparse: bool) -> bool {
    let (time, mut sound) = (*world.resource::<StepTime>(), true);
    let mut turn = |(entity, mut spin, mut rotation): (Entity, Mut<AngularVelocity>, Mut<Rotation>)| {
        let Some(old) = spin.check(time.planar).ok().filter(|_| state.solver.state(key_of(entity)).is_some()) else {
            return;
        };
        let new = state.solver.angular_velocity(key_of(entity)).unwrap_or(old);
        if new != old && !spin.is_changed() {
            spin.0 = new;
            sound &= spin.check(time.planar).is_ok();
        }
        if old + new != Vec3::ZERO && !rotation.is_changed() && rotation.length_squared().is_normal() {
            rotation.0 = jostle_core::turned(rotation.0, (old + new) * (0.5 * time.dt()));
        }
    };
    let mut spinners = spinners.query_mut(world);
    if sparse && !spinners.is_empty() {
        for member in state.solver.active().filter_map(|key| state.member(key)) {
            spinners.get_mut(member.entity).into_iter().for_each(&mut turn);
        }
    } else {
        spinners.iter_mut().for_each(turn);
    }
    sound
}
