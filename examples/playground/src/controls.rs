//! The keys.

use crate::scenes::{Choice, Running};
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use jostle::prelude::*;

pub fn plugin(app: &mut App) {
    let step_once = step_once.run_if(input_just_pressed(KeyCode::Period));
    let resurface =
        resurface.run_if(|keys: Res<ButtonInput<KeyCode>>| keys.any_just_pressed(SURFACE.into_iter().flatten()));
    app.add_systems(Update, (choose, tune, resurface, step_once, show_gizmos).chain());
}

/// The keys that lower and raise friction, and restitution.
const SURFACE: [[KeyCode; 2]; 2] = [[KeyCode::Digit5, KeyCode::Digit6], [KeyCode::Digit7, KeyCode::Digit8]];

/// 1 if the second key has just been pressed, and −1 for the first.
fn nudge(keys: &ButtonInput<KeyCode>, [less, more]: [KeyCode; 2]) -> Option<i8> {
    Some(i8::from(keys.just_pressed(more)) - i8::from(keys.just_pressed(less))).filter(|&by| by != 0)
}

fn choose(keys: Res<ButtonInput<KeyCode>>, mut choice: ResMut<Choice>, mut time: ResMut<Time<Virtual>>) {
    if let Some(by) =
        nudge(&keys, [KeyCode::ArrowLeft, KeyCode::ArrowRight]).or(keys.just_pressed(KeyCode::KeyR).then_some(0))
    {
        choice.turn(by.into());
    }
    if keys.just_pressed(KeyCode::Space) {
        time.toggle();
    }
}

fn tune(keys: Res<ButtonInput<KeyCode>>, mut gravity: ResMut<Gravity>, mut substeps: ResMut<Substeps>) {
    if let Some(by) = nudge(&keys, [KeyCode::Digit1, KeyCode::Digit2]) {
        gravity.y -= f32::from(by) * 9.81 / 4.0;
    }
    if let Some(by) = nudge(&keys, [KeyCode::Digit3, KeyCode::Digit4]) {
        substeps.0 = substeps.saturating_add_signed(by.into()).clamp(1, 64);
    }
}

type Solid = Or<(With<Particle>, With<Collider>, With<Bounds>)>;

fn resurface(
    keys: Res<ButtonInput<KeyCode>>,
    solids: Query<Entity, Solid>,
    mut running: ResMut<Running>,
    mut commands: Commands,
) {
    let (Friction(friction), Restitution(restitution)) = &mut running.surface;
    for (value, pair) in [friction, restitution].into_iter().zip(SURFACE) {
        *value = (*value + 0.1 * f32::from(nudge(&keys, pair).unwrap_or(0))).clamp(0.0, 1.0);
    }
    commands.try_insert_batch(Vec::from_iter(solids.iter().map(|solid| (solid, running.surface))));
}

fn step_once(world: &mut World) {
    world.resource_mut::<Time<Virtual>>().pause();
    let dt = world.resource::<Time<Fixed>>().timestep();
    jostle::step(world, dt.as_secs_f32());
}

/// Bounds and the hand's spring are always drawn, and G shows the rest too.
fn show_gizmos(
    keys: Res<ButtonInput<KeyCode>>,
    (silent, reporting): (
        Query<Entity, (With<Collider>, Without<ReportContacts>)>,
        Query<Entity, With<ReportContacts>>,
    ),
    (mut store, mut shows_all): (ResMut<GizmoConfigStore>, Local<bool>),
    mut commands: Commands,
) {
    *shows_all ^= keys.just_pressed(KeyCode::KeyG);
    let (config, gizmos) = store.config_mut::<JostleGizmos>();
    (config.line.width, *gizmos) = (1.5, default());
    if *shows_all {
        silent.iter().for_each(|collider| _ = commands.entity(collider).insert(ReportContacts));
    } else {
        reporting.iter().for_each(|collider| _ = commands.entity(collider).remove::<ReportContacts>());
        (gizmos.colliders, gizmos.sway) = (None, None);
    }
}
