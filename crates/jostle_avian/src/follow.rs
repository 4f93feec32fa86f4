//! Moves the mirrors as Avian has moved their sources, and hands back what particles have done to them.

use crate::{Bridge, Mirror};
use avian3d::prelude::*;
use avian3d::schedule::LastPhysicsTick;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;

/// A move is a teleport if it is more than twice what the velocities explain, and this many metres or radians besides.
const SLACK: f32 = 0.05;

/// A body is left alone if it would change by less than these, in m/s and in rad/s, so that it can sleep.
const CALM: f32 = 2e-3;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Motion {
    position: &'static mut jostle::Position,
    rotation: &'static mut jostle::Rotation,
    velocity: &'static mut jostle::Velocity,
    spin: &'static mut jostle::AngularVelocity,
}

type Carrier<'a> =
    (&'a Position, &'a Rotation, Option<(&'a LinearVelocity, &'a AngularVelocity, &'a ComputedCenterOfMass)>);

/// Sets each mirror off on the way that its source has just gone.
pub(crate) fn lead(
    mut mirrors: Query<(&mut Mirror, Motion, Option<&mut jostle::Acceleration>)>,
    carriers: Query<Carrier>,
    bridge: Res<Bridge>,
) {
    for (mut mirror, mut own, acceleration) in &mut mirrors {
        let Ok((position, rotation, motion)) = carriers.get(mirror.carrier) else { continue };
        let carrier = Isometry3d::new(position.0, rotation.0);
        let end = carrier * mirror.within;
        let (velocity, spin) = motion.map_or((Vec3::ZERO, Vec3::ZERO), |(linear, angular, centre)| {
            (linear.0 + angular.cross(Vec3::from(end.translation) - carrier * centre.0), angular.0)
        });
        let pace = Vec2::new(velocity.length(), spin.length());
        let way_from = |start: Isometry3d| {
            let turn = end.rotation * start.rotation.inverse();
            (Vec3::from(end.translation - start.translation), if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis())
        };
        let is_motion = |&(last, last_pace): &(Isometry3d, Vec2)| {
            let (way, turn) = way_from(last);
            Vec2::new(way.length(), turn.length()).cmple(pace.max(last_pace) * (2.0 * bridge.dt) + SLACK).all()
        };
        let last = mirror.last.replace((end, pace)).filter(is_motion).map(|(last, _)| last).filter(|&last| last != end);

        // A kinematic mirror goes on from where it is, since placing it would count as a teleport.
        let kept = Isometry3d::new(own.position.0, own.rotation.0);
        let start = last.map_or(end, |last| if acceleration.is_some() { last } else { kept });
        let (way, turn) = if last.is_some() { way_from(start) } else { default() };
        let mut initial = way / bridge.dt;
        if let Some(mut acceleration) = acceleration {
            // Untouched, it would go as far as Avian's body has, and end at the same velocity.
            initial = if last.is_some() { 2.0 * initial - velocity } else { velocity };
            acceleration.set_if_neq(jostle::Acceleration((velocity - initial) / bridge.dt));
        }
        own.position.set_if_neq(jostle::Position(start.translation.into()));
        own.rotation.set_if_neq(jostle::Rotation(start.rotation));
        own.velocity.set_if_neq(jostle::Velocity(initial));
        own.spin.set_if_neq(jostle::AngularVelocity(turn / bridge.dt));
        mirror.spin = turn / bridge.dt;
    }
}

type Pushed<'a> = (&'a mut Position, &'a mut Rotation, &'a mut LinearVelocity, &'a mut AngularVelocity);

/// Gives Avian's bodies the motion of those mirrors that something of Jostle's has touched.
///
/// Avian takes a pose that has changed since its step for the game's own, and lets that overrule the body's
/// `Transform`. So the pose is dated to that step, as if its solver had written it. The velocities are not, since it
/// is their change that keeps a body awake.
pub(crate) fn push_back(
    mut mirrors: Query<(&mut Mirror, MotionReadOnly, &jostle::Touching), With<jostle::RigidBody>>,
    pushers: Query<(), (With<jostle::Velocity>, Without<Mirror>)>,
    mut bodies: Query<Pushed>,
    last_step: Res<LastPhysicsTick>,
    mut bridge: ResMut<Bridge>,
) {
    for (mut mirror, own, touching) in &mut mirrors {
        let Ok((mut position, mut rotation, mut linear, mut angular)) = bodies.get_mut(mirror.carrier) else {
            continue;
        };
        let spun = own.spin.0 - mirror.spin;
        if own.velocity.distance(linear.0).max(spun.length()) > CALM && touching.iter().any(|&it| pushers.contains(it))
        {
            let end = Isometry3d::new(own.position.0, own.rotation.0);
            let body = end * mirror.within.inverse();
            (position.0, rotation.0) = (body.translation.into(), body.rotation.normalize());
            position.set_last_changed(last_step.0);
            rotation.set_last_changed(last_step.0);
            bridge.pushed.push(mirror.carrier);
            (linear.0, angular.0) = (own.velocity.0, angular.0 + spun);
            mirror.last = Some((end, Vec2::new(linear.length(), angular.length())));
        }
    }
}

/// Tells Avian which bodies were pushed, now that it has read their transforms, so that it moves their bounding boxes.
pub(crate) fn announce_pushes(mut bridge: ResMut<Bridge>, mut positions: Query<&mut Position>) {
    for body in bridge.pushed.drain(..) {
        if let Ok(mut position) = positions.get_mut(body) {
            position.set_changed();
        }
    }
}
