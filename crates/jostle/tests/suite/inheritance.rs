//! An emitter passes on the true velocity of whatever carries it, and leaves an even trail, at any frame rate.

use crate::plugin::{app, frames};
use crate::rig::*;
use bevy_app::{App, FixedLast, FixedUpdate, Update};
use bevy_time::Time;
use bevy_transform::prelude::*;

const VELOCITY: Vec3 = Vec3::new(12.0, 0.0, 0.0);

/// The lengths of frames in milliseconds, each list over and over.
const FRAME_RATES: [&[u64]; 6] = [&[7], &[19], &[20], &[21], &[45], &[5, 31, 12, 60, 9, 18, 26]];

#[derive(Component)]
struct Animated;

fn animate(time: Res<Time>, mut transforms: Query<&mut Transform, With<Animated>>) {
    transforms.iter_mut().for_each(|mut transform| transform.translation += VELOCITY * time.delta_secs());
}

type Carrier = fn(&mut App) -> Entity;

const CARRIERS: [Carrier; 8] = [
    |app| app.world_mut().spawn((RigidBody, Collider::sphere(0.5), Velocity(VELOCITY))).id(),
    |app| app.world_mut().spawn((Collider::sphere(0.5), Velocity(VELOCITY))).id(),
    |app| app.world_mut().spawn((Particle, Velocity(VELOCITY))).id(),
    |app| app.world_mut().spawn(Character { walk: VELOCITY, ..Character::default() }).id(),
    |app| app.world_mut().spawn((Emitter::per_second(0.0), Velocity(VELOCITY))).id(),
    |app| app.add_systems(Update, animate).world_mut().spawn(Animated).id(),
    |app| app.add_systems(FixedUpdate, animate).world_mut().spawn(Animated).id(),
    |app| app.add_systems(FixedLast, animate).world_mut().spawn(Animated).id(),
];

fn smoke(inherited: f32) -> Emitter {
    Emitter::per_second(300.0).with_radius(0.01).with_inherited_velocity(inherited).with(Layers::NONE)
}

fn play(app: &mut App, lengths: &[u64], millis: u64) {
    let count = millis * lengths.len() as u64 / lengths.iter().sum::<u64>();
    lengths.iter().cycle().take(count as usize).for_each(|&length| frames(app, 1, length));
}

/// The positions and velocities of the particles that were born after the first quarter of a second.
fn puffs(app: &mut App) -> Vec<(Vec3, Vec3)> {
    let mut query = app.world_mut().query_filtered::<(&Serial, &Position, &Velocity), With<EmittedBy>>();
    let puffs: Vec<_> = query.iter(app.world()).sort::<&Serial>().skip(75).map(|(_, at, v)| (at.0, v.0)).collect();
    assert!(puffs.len() > 100);
    puffs
}

#[test]
fn particles_inherit_their_carriers_velocity_and_are_evenly_spaced() {
    for (nth, carrier) in CARRIERS.into_iter().enumerate() {
        for lengths in FRAME_RATES {
            let mut app = app(JostlePlugin::default());
            let carrier = carrier(&mut app);
            app.world_mut().entity_mut(carrier).insert(Transform::default());
            app.world_mut().spawn((smoke(0.25), Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(carrier)));
            play(&mut app, lengths, 1000);
            for pair in puffs(&mut app).windows(2) {
                let (spacing, velocity) = (pair[1].0 - pair[0].0, pair[1].1);
                assert!(velocity.distance(0.25 * VELOCITY) < 0.01, "carrier {nth} at {lengths:?} ms: {velocity}");
                assert!(spacing.distance(0.75 * VELOCITY / 300.0) < 1e-3, "carrier {nth} at {lengths:?} ms: {spacing}");
            }
        }
    }
}

#[test]
fn an_animation_on_a_body_adds_to_its_velocity() {
    for lengths in FRAME_RATES {
        let mut app = app(JostlePlugin::default());
        let ship = (RigidBody, Collider::sphere(0.5), Velocity(Vec3::Z * 50.0), Transform::default());
        app.add_systems(Update, animate).world_mut().spawn(ship).with_child((
            smoke(1.0),
            Transform::default(),
            Animated,
        ));
        play(&mut app, lengths, 1000);
        assert!(puffs(&mut app).iter().all(|(_, velocity)| velocity.distance(VELOCITY + Vec3::Z * 50.0) < 0.02));
    }
}

#[test]
fn a_spinning_body_throws_particles_off_along_tangents_around_its_centre_of_mass() {
    for (lengths, is_child) in FRAME_RATES.into_iter().zip([true, false].into_iter().cycle()) {
        let mut app = app(JostlePlugin::default());
        let body = (RigidBody, Collider::sphere(0.5), CenterOfMass(Vec3::X * 2.0), AngularVelocity(Vec3::Y * 10.0));
        let mut body = app.world_mut().spawn((body, Transform::from_xyz(-2.0, 0.0, 0.0)));
        _ = if is_child { body.with_child((smoke(1.0), Transform::default())) } else { body.insert(smoke(1.0)) };
        play(&mut app, lengths, 1000);
        for pair in puffs(&mut app).windows(2) {
            let (position, velocity) = pair[1];
            assert_abs_diff_eq!(velocity.length(), 20.0, epsilon = 0.01);
            assert_abs_diff_eq!(position.cross(velocity).y, 2.0 * 20.0, epsilon = 0.02);
            assert_abs_diff_eq!(velocity.angle_between(pair[0].1), 10.0 / 300.0, epsilon = 1e-3);
        }
    }
}

#[test]
fn an_animation_leaves_no_trail_past_its_end_or_across_a_jump() {
    for lengths in &FRAME_RATES[..5] {
        let mut app = app(JostlePlugin::default());
        let emitter =
            app.add_systems(Update, animate).world_mut().spawn((smoke(0.0), Transform::default(), Animated)).id();
        play(&mut app, lengths, 500);
        let mut emitter = app.world_mut().entity_mut(emitter);
        let (end, id) = (emitter.remove::<Animated>().get::<Transform>().unwrap().translation.x, emitter.id());
        play(&mut app, lengths, 200);
        app.world_mut().get_mut::<Transform>(id).unwrap().translation.x = 100.0;
        play(&mut app, lengths, 200);
        let places: Vec<f32> = puffs(&mut app).iter().map(|(position, _)| position.x).collect();
        assert!(places.iter().all(|&x| x <= end + 1e-4 || x == 100.0), "{lengths:?}: {places:?}");
        assert!(places.contains(&end) && places.contains(&100.0));
    }
}
