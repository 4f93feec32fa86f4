//! Draws what the physics sees, with Bevy's gizmos.

mod wires;

use crate::prelude::*;
use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::{Color, palettes::tailwind};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_reflect::Reflect;
use glam::Affine3A;

/// Draws bounds, colliders, contacts, springs and sway chains. It needs Bevy's `GizmoPlugin`, which `DefaultPlugins`
/// has. Choose what is drawn with [`JostleGizmos`].
#[derive(Clone, Copy, Debug, Default)]
pub struct JostleGizmosPlugin;

/// Jostle's group in Bevy's `GizmoConfigStore`: the colour of each kind of thing, or none to leave it out.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, GizmoConfigGroup)]
pub struct JostleGizmos {
    /// The edges where two closed sides meet, and a patch of each side that meets no other.
    pub bounds: Option<Color>,
    /// Those that are solid.
    pub colliders: Option<Color>,
    /// Colliders that only report.
    pub sensors: Option<Color>,
    /// The normal of each of the last step's contacts in which one side has [`ReportContacts`] or [`Touching`].
    pub contacts: Option<Color>,
    /// Springs, rods and ropes.
    pub springs: Option<Color>,
    /// Sway chains.
    pub sway: Option<Color>,
    /// The length of a normal, in metres. Default 0.2. Endless planes are drawn fifty times as wide.
    pub unit: f32,
}

impl Default for JostleGizmos {
    fn default() -> Self {
        Self {
            bounds: Some(tailwind::SLATE_400.into()),
            colliders: Some(tailwind::ORANGE_400.into()),
            sensors: Some(tailwind::GREEN_400.into()),
            contacts: Some(tailwind::RED_500.into()),
            springs: Some(tailwind::YELLOW_200.into()),
            sway: Some(tailwind::CYAN_300.into()),
            unit: 0.2,
        }
    }
}

impl Plugin for JostleGizmosPlugin {
    fn build(&self, app: &mut App) {
        let is_enabled = |store: Res<GizmoConfigStore>| store.config::<JostleGizmos>().0.enabled;
        let systems = (bounds, colliders, contacts, springs, chains).chain().run_if(is_enabled);
        app.init_gizmo_group::<JostleGizmos>().add_systems(PostUpdate, systems.after(SwaySystems));
    }
}

/// Half the width that is drawn of an endless plane, in units.
const PATCH: f32 = 25.0;

fn bounds(all: Query<&Bounds>, mut gizmos: Gizmos<JostleGizmos>) {
    let JostleGizmos { bounds: Some(color), unit, .. } = *gizmos.config_ext else { return };
    for bounds in &all {
        wires::bounds(bounds, PATCH * unit, &mut |from, to| gizmos.line(from, to, color));
    }
}

type Placed = (&'static Collider, &'static Position, &'static Rotation, &'static ColliderScale, Has<Sensor>);

fn colliders(all: Query<Placed>, planar: Option<Res<Planar>>, mut gizmos: Gizmos<JostleGizmos>) {
    let JostleGizmos { colliders, sensors, unit, .. } = *gizmos.config_ext;
    for (collider, position, rotation, scale, is_sensor) in &all {
        let Some(color) = (if is_sensor { sensors } else { colliders }) else { continue };
        let place = Affine3A::from_scale_rotation_translation(scale.0, rotation.normalize(), position.0);
        let shown = |point: Vec3| if planar.is_some() { point.with_z(position.z) } else { point };
        wires::shape(collider.shape(), place, PATCH * unit, &mut |from, to| gizmos.line(shown(from), shown(to), color));
    }
}

fn contacts(state: If<Res<SimulationState>>, mut gizmos: Gizmos<JostleGizmos>) {
    let JostleGizmos { contacts: Some(color), unit, .. } = *gizmos.config_ext else { return };
    for contact in state.solver.contacts().iter().filter(|contact| contact.touching) {
        gizmos.ray(contact.point - contact.normal * (0.5 * unit), contact.normal * unit, color);
    }
}

fn springs(all: Query<&Spring>, places: Query<(&Position, Option<&Rotation>)>, mut gizmos: Gizmos<JostleGizmos>) {
    let Some(color) = gizmos.config_ext.springs else { return };
    for spring in &all {
        if let [Some(from), Some(to)] = spring.ends.map(|end| end.point(|entity| places.get(entity).ok())) {
            gizmos.line(from, to, color);
        }
    }
}

fn chains(all: Query<&SwayChain>, mut gizmos: Gizmos<JostleGizmos>) {
    let Some(color) = gizmos.config_ext.sway else { return };
    all.iter().for_each(|chain| gizmos.linestrip(std::iter::once(chain.root()).chain(chain.points()), color));
}
