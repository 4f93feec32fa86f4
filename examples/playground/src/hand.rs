//! The left button drags a particle or a body on a spring. With Shift, it blasts.

use crate::camera::Orbit;
use bevy::prelude::*;
use jostle::prelude::*;
use std::f32::consts::TAU;

/// Of the spring on what it holds, in radians a second.
const PULL: f32 = 6.0 * TAU;

/// On the spring: how far from the camera its free end is, in metres.
#[derive(Component)]
pub struct Grip(f32);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (aim.pipe(press), aim.pipe(drag)).chain());
}

fn aim(window: Single<&Window>, camera: Single<(&Camera, &GlobalTransform)>) -> Option<Ray3d> {
    camera.0.viewport_to_world(camera.1, window.cursor_position()?).ok()
}

type Movable<'a> = (&'a Position, Option<&'a Radius>, Option<&'a Rotation>, Option<&'a Mass>);

fn press(
    In(ray): In<Option<Ray3d>>,
    (buttons, keys, orbit): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>, Res<Orbit>),
    (spatial, movable): (SpatialQuery, Query<Movable, Or<(With<Particle>, With<RigidBody>)>>),
    mut commands: Commands,
) {
    let Some(ray) = ray.filter(|_| buttons.just_pressed(MouseButton::Left)) else { return };
    let Some(hit) = spatial.cast_ray(ray.origin, *ray.direction, f32::INFINITY) else { return };
    if keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]) {
        // From beneath the surface, so that it throws things out.
        let radius = 0.2 * orbit.size;
        commands
            .spawn((Force::blast(10.0 * radius.sqrt(), radius), Position(hit.point + ray.direction * 0.5 * radius)));
    } else if let Ok((position, radius, rotation, mass)) = movable.get(hit.entity) {
        let offset =
            rotation.filter(|_| radius.is_none()).map_or(Vec3::ZERO, |it| it.inverse() * (hit.point - position.0));
        let mass = mass.map_or(radius.map_or(300.0, |radius| 4200.0 * radius.powi(3)), |mass| mass.0);
        let spring = Spring::new(hit.point, (hit.entity, offset), 0.0, mass * PULL * PULL).with_damping(mass * PULL);
        commands.spawn((spring, Grip(hit.distance)));
    }
}

fn drag(
    In(ray): In<Option<Ray3d>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut grips: Query<(Entity, &Grip, &mut Spring)>,
    mut commands: Commands,
) {
    for (entity, Grip(distance), mut spring) in &mut grips {
        if !buttons.pressed(MouseButton::Left) {
            commands.entity(entity).despawn();
        } else if let Some(ray) = ray {
            spring.ends[0] = ray.get_point(*distance).into();
        }
    }
}
