//! The `Report` stage for contacts: compares this step's touches with the last one's.

use super::Touch;
use super::sides::Sides;
use crate::messages::announce;
use crate::prelude::*;
use crate::state::Member;
use crate::stats::timed;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;

type Listening = (Has<ReportContacts>, Has<Sensor>, Has<Touching>);

/// What has become of the touches.
#[derive(Default)]
struct Outcome {
    touches: Vec<Touch>,
    started: Vec<ContactStarted>,
    ended: Vec<ContactEnded>,
    /// The ends of those that have only started in this step.
    passed: Vec<ContactEnded>,
    /// Sleepers that must wake: only the solver can describe a contact to one that has just begun to listen.
    needed: Vec<Entity>,
}

pub(super) fn report(
    (listeners, entities): (Query<Listening>, &Entities),
    (mut state, mut stats): (ResMut<SimulationState>, ResMut<StepStats>),
    (mut sides, mut spare): (Local<Sides>, Local<Vec<Touch>>),
    mut commands: Commands,
) {
    timed!("Report", stats.times.report, {
        let wants = |member: Member| {
            // One that has been disabled still hears the ends of the contacts that it was told of.
            let disabled = |_| (entities.contains_spawned(member.entity), false, false);
            let (reports, senses, lists) = listeners.get(member.entity).unwrap_or_else(disabled);
            (reports || senses || lists).then_some(reports || senses)
        };
        let mut outcome = Outcome { touches: std::mem::take(&mut spare), ..Outcome::default() };
        outcome.touches.clear();
        outcome.compare(&state, &mut sides, wants);

        let Outcome { touches, started, ended, passed, needed } = outcome;
        *spare = std::mem::replace(&mut state.touches, touches);
        for entity in needed {
            state.key(entity).into_iter().for_each(|key| state.solver.wake(key));
        }
        if !(ended.is_empty() && started.is_empty()) {
            commands.queue(move |world: &mut World| {
                announce(world, ended);
                announce(world, started);
                announce(world, passed);
            });
        }
    });
}

impl Outcome {
    /// Goes through the old touches and the new contacts side by side, since both are in order.
    fn compare(&mut self, state: &SimulationState, sides: &mut Sides, wants: impl Fn(Member) -> Option<bool>) {
        let contacts = state.solver.contacts();
        let mut earlier = state.touches.iter().copied().filter(|touch| !touch.passed).peekable();
        sides.for_each_pair((state, &contacts), &wants, |own, announced, same| {
            let other = same[0].other;
            while let Some(touch) = earlier.next_if(|touch| [touch.own, touch.other] < [own, other]) {
                self.lapse(touch, state, &wants);
            }
            let was = earlier.next_if(|touch| [touch.own, touch.other] == [own, other]);
            let first = || same.iter().find(|side| contacts[side.contact as usize].touching);
            let exited = same.iter().all(|side| contacts[side.contact as usize].exited);
            let end = ContactEnded { entity: own.entity, other: other.entity };
            if exited && was.is_some_and(|was| was.announced || !announced) {
                self.ended.extend(announced.then_some(end));
            } else if was.is_some() || first().is_some() {
                self.touches.push(Touch { own, other, announced, passed: exited });
                self.passed.extend((exited && announced).then_some(end));
                if announced && !was.is_some_and(|was| was.announced) {
                    let side = first().unwrap_or(&same[0]);
                    let jostle_core::Contact { point, normal, .. } = contacts[side.contact as usize];
                    let normal = if side.turned { -normal } else { normal };
                    let impulse = same.iter().map(|side| contacts[side.contact as usize].impulse).sum();
                    self.started.push(ContactStarted {
                        entity: own.entity,
                        other: other.entity,
                        point,
                        normal,
                        impulse,
                    });
                }
            }
        });
        earlier.for_each(|touch| self.lapse(touch, state, &wants));
    }

    /// Ends a touch that the solver has not seen, unless it no longer looks at it.
    fn lapse(&mut self, touch: Touch, state: &SimulationState, wants: impl Fn(Member) -> Option<bool>) {
        let listens = || wants(touch.own) == Some(true);
        if is_dormant(state, touch.own) && is_dormant(state, touch.other) {
            self.touches.push(touch);
            if !touch.announced && listens() {
                self.needed.extend([touch.own.entity, touch.other.entity]);
            }
        } else if touch.announced && listens() {
            self.ended.push(ContactEnded { entity: touch.own.entity, other: touch.other.entity });
        }
    }
}

/// Whether an entity is a sleeper, bounds, or a collider that is still or asleep: two of those keep a contact that the
/// solver no longer looks at.
fn is_dormant(state: &SimulationState, member: Member) -> bool {
    match state.key(member.entity) {
        Some(key) => state.solver.is_asleep(key),
        None => match state.colliders.id(member.serial) {
            Some(id) => state.solver.is_collider_calm(id),
            None => state.enclosures.iter().any(|&(bounds, _)| bounds == member),
        },
    }
}
