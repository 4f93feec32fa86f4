//! Finds the bodies and characters that have crossed sensor colliders in a step.

use super::contacts::{Found, Patch, Scene, Side};
use crate::colliders::{ColliderId, Colliders, Placed};
use crate::report::{Contact, Log, Party};
use glam::Vec3;

/// A body is in a sensor from a gap of this share of its thickness.
const TOUCH: f32 = 1e-3;

/// Logs the crossings in which the body or the sensor has moved or changed. Other pairs keep their contacts.
pub(crate) fn sense(colliders: &Colliders, log: &Log) {
    let scene = Scene { colliders, walls: &[], clock: Default::default() };
    let (mut names, mut found) = (Vec::new(), Found::default());
    let mut cross = |(id, body): (ColliderId, &Placed), (sensor_id, sensor): (ColliderId, &Placed)| {
        // It is cast back along the way that it came, as the sensor saw that.
        let travel =
            sensor.pose.turn * (sensor.start.local(body.start.position) - sensor.pose.local(body.pose.position));
        let (frame, pivot) = (scene.frame(Side::Collider(sensor_id)), body.pivot());
        let near = TOUCH * body.geometry.thickness;
        let reach = (travel.length() + 2.0 * near, body.geometry.thickness);
        let mut parts = 0..body.geometry.convexes.len();
        let touch = parts.find_map(|part| {
            frame.names_near(body, part, (travel, 0.0), &mut names);
            names.iter().find_map(|&name| {
                frame.with_pieces(body, part, name, |own, other| {
                    Patch::ahead(own, other, (travel, near), reach, &mut found)
                })
            })
        });
        let inside = || sensor.geometry.encloses(sensor.pose.local(pivot)).then_some((Vec3::ZERO, Vec3::Y));
        if let Some((arm, normal)) = touch.map(|patch| (patch.points[0].0, patch.normal)).or_else(inside) {
            let (own, other) = (Party::Collider(id), Party::Collider(sensor_id));
            log.add(Contact { own, other, point: pivot.as_vec3() + arm, normal, impulse: 0.0, touching: true });
        }
    };
    let is_restless = |placed: &Placed| placed.moves() || placed.changed;
    let is_sensed = |placed: &Placed| !placed.finish.sensor && (placed.body.is_some() || placed.walker.is_some());
    for (id, own) in scene
        .colliders
        .lively()
        .filter(|(_, placed)| is_restless(placed) && (placed.finish.sensor || is_sensed(placed)))
    {
        let swept = own.bounds.union(own.start.box_of(&own.geometry));
        scene.colliders.find(
            |bounds| bounds.overlaps(swept).into(),
            |other_id, other, _| match other.finish.filter.meets(own.finish.filter) {
                true if is_sensed(own) && other.finish.sensor => cross((id, own), (other_id, other)),
                true if own.finish.sensor && is_sensed(other) && !is_restless(other) => {
                    cross((other_id, other), (id, own))
                }
                _ => {}
            },
        );
    }
}
