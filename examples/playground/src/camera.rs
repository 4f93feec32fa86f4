//! A camera that orbits with the right button and zooms with the wheel, and the light.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;

/// Towards the sun. The particles' shader has it too.
const SUN: Vec3 = Vec3::new(-0.4, 0.8, 0.45);

#[derive(Resource, Default)]
pub struct Orbit {
    centre: Vec3,
    /// The size of the scene, and how far off the camera is, in metres.
    pub size: f32,
    distance: f32,
    /// Around and up, in radians.
    angles: Vec2,
}

impl Orbit {
    /// Looks at a box, whose contents are likely to fall.
    pub fn frame(&mut self, min: Vec3, max: Vec3) {
        let (size, centre) = (min.distance(max), min.midpoint(max).with_y(min.y.lerp(max.y, 0.35)));
        *self = Self { centre, size, distance: 1.35 * size, angles: Vec2::new(0.5, 0.45) };
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Orbit>().add_systems(Update, orbit).add_systems(Startup, |mut commands: Commands| {
        commands.spawn((Camera3d::default(), Tonemapping::Linear));
        commands.spawn((
            DirectionalLight { illuminance: 2500.0, ..default() },
            Transform::default().looking_to(-SUN, Vec3::Y),
        ));
        commands.insert_resource(GlobalAmbientLight { brightness: 250.0, ..default() });
    });
}

fn orbit(
    (buttons, scroll): (Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseScroll>),
    mut moves: MessageReader<CursorMoved>,
    mut orbit: ResMut<Orbit>,
    mut camera: Single<&mut Transform, With<Camera>>,
) {
    let moved: Vec2 = moves.read().filter_map(|moved| moved.delta).sum();
    if buttons.pressed(MouseButton::Right) {
        orbit.angles += moved * Vec2::new(-0.005, 0.005);
        orbit.angles.y = orbit.angles.y.clamp(-1.5, 1.5);
    }
    orbit.distance *= (-scroll.delta.y * if scroll.unit == MouseScrollUnit::Line { 0.1 } else { 0.003 }).exp();
    camera.rotation = Quat::from_euler(EulerRot::YXZ, orbit.angles.x, -orbit.angles.y, 0.0);
    camera.translation = orbit.centre + camera.back() * orbit.distance;
}
