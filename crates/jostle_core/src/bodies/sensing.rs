//! Finds the bodies and characters that have crossed sensor colliders in a step.

use super::contacts::{Found, Name, Patch, Piece, Scene, Side};
use crate::colliders::{ColliderId, Colliders, Placed};
use crate::report::{Contact, Log, Party};
use glam::{Mat3, Vec3};

/// A body is in a sensor from a gap of this share of its thickness.
const TOUCH: f32 = 1e-3;

/// Working memory.
#[derive(Default)]
struct Search {
    names: Vec<Name>,
    found: Found,
}

impl Search {
    /// The contact of a body that has been in a sensor during the step.
    fn cross(&mut self, scene: Scene, id: ColliderId, sensor_id: ColliderId) -> Option<Contact> {
        let (body, sensor) = (&scene.colliders[id], &scene.colliders[sensor_id]);
        let (frame, pivot) = (scene.frame(Side::Collider(sensor_id)), body.pivot());
        let near = TOUCH * body.geometry.thickness;
        // The first touch on a way from where it is now, which it must also make when turned by `turn`, if given.
        let mut cast = |travel: Vec3, turn: Option<Mat3>| {
            let (Self { names, found }, reach) = (&mut *self, (travel.length() + 2.0 * near, body.geometry.thickness));
            let patch = (0..body.geometry.convexes.len()).find_map(|part| {
                frame.names_near(body, part, (travel, 0.0), names);
                names.iter().find_map(|&name| {
                    frame.with_pieces(body, part, name, |own, other| {
                        if let Some(turn) = turn {
                            let turned = Piece { origin: turn * own.origin, turn: turn * own.turn, ..own };
                            Patch::ahead(turned, other, (travel, near), reach, found)?;
                        }
                        Patch::ahead(own, other, (travel, near), reach, found)
                    })
                })
            });
            patch.map(|patch| (patch.points[0].0, patch.normal))
        };
        let enclosed = || sensor.geometry.encloses(sensor.pose.local(pivot)).then_some((Vec3::ZERO, Vec3::Y));
        let inside = cast(Vec3::ZERO, None).or_else(enclosed);
        // One that is outside is cast back along the way that it came, as the sensor saw that. With only its last
        // rotation, a body that spins as it leaves would seem to pass through once more.
        let (arm, normal) = inside.or_else(|| {
            let start = body.start.position + (body.start.turn * body.centre).as_dvec3();
            let travel = sensor.pose.turn * (sensor.start.local(start) - sensor.pose.local(pivot));
            let turn = sensor.pose.turn * sensor.start.turn.transpose() * body.start.turn * body.pose.turn.transpose();
            cast(travel, Some(turn))
        })?;
        let (own, other, point) = (Party::Collider(id), Party::Collider(sensor_id), pivot.as_vec3() + arm);
        Some(Contact { own, other, point, normal, impulse: 0.0, touching: true, exited: inside.is_none() })
    }
}

/// Logs the crossings in which the body or the sensor has moved or changed. Other pairs keep their contacts.
pub(crate) fn sense(colliders: &Colliders, log: &Log) {
    let (scene, mut search) = (Scene { colliders, walls: &[], clock: Default::default() }, Search::default());
    let mut cross = |body, sensor| search.cross(scene, body, sensor).into_iter().for_each(|contact| log.add(contact));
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
                true if is_sensed(own) && other.finish.sensor => cross(id, other_id),
                true if own.finish.sensor && is_sensed(other) && !is_restless(other) => cross(other_id, id),
                _ => {}
            },
        );
    }
}
