//! A scene of Bevy's own meshes: one is a collider, and others bend in cages. There is also a cloth, a jelly and a lamp.

use bevy::prelude::*;
use jostle::prelude::*;

/// Bends the entity's mesh with its sway.
#[derive(Component)]
struct Caged(CageBinding);

pub fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, bend.after(SwaySystems).before(bevy::asset::AssetEventSystems));
}

pub fn plant(
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut commands: Commands,
) -> Result {
    commands.insert_resource(Gravity::default());
    commands.spawn(Bounds::new(Vec3::new(-4.0, 0.0, -3.0), Vec3::new(4.0, f32::INFINITY, 3.0)));
    commands.spawn(Force::turbulence(25.0, 3.0)).insert(Layers::new(2, 2));

    let ring = Mesh::from(Torus::new(0.25, 1.0));
    let looks = (Mesh3d(meshes.add(ring.clone())), MeshMaterial3d(materials.add(Color::srgb(0.9, 0.85, 0.75))));
    let place = Transform::from_xyz(-2.2, 2.0, 0.0).with_rotation(Quat::from_rotation_x(0.3));
    commands.spawn((Collider::from_mesh(&ring, MeshFill::Hollow)?, looks, place));
    let rain = Emitter::per_second(150.0).with_radius(0.07).with_spread(Vec3::splat(0.8)).with_lifetime(15.0);
    commands.spawn((rain, Position(Vec3::new(-1.8, 4.5, 0.0))));

    let reed = Cylinder::new(0.05, 2.0).mesh().segments(12).build().translated_by(Vec3::Y);
    let sway = Sway { stiffness: [4.0, 1.0], ..Sway::Y.with_length(2.0).with_spring(0.9, 0.15).keeping_length() };
    let (binding, green) = (Cage::around(&sway, 0.2).bind_mesh(&reed)?, materials.add(Color::srgb(0.4, 0.7, 0.3)));
    for nth in 0..12 {
        let looks = (Mesh3d(meshes.add(reed.clone())), MeshMaterial3d(green.clone()));
        let place = Transform::from_xyz(0.6 * nth as f32 - 3.3, 0.0, -2.5);
        commands.spawn((sway, Caged(binding.clone()), Layers::new(2, 2), looks, place));
    }

    SoftBody::cloth(Vec3::new(0.5, 3.0, -1.0), [Vec3::X * 2.5, Vec3::Z * 2.0], [26, 21])
        .pinned_where(|at| at.z == -1.0 && (at.x - 1.75).abs() > 1.2)
        .spawn(&mut commands)?;
    SoftBody::jelly(Vec3::new(2.5, 1.5, 1.8), Vec3::ONE, [6; 3]).spawn(&mut commands)?;
    let lamp = commands.spawn((RigidBody, Collider::cone(0.35, 0.5), Position(Vec3::new(1.0, 3.0, 2.0)))).id();
    commands.spawn(Spring::rope(Vec3::new(0.0, 4.0, 2.0), (lamp, Vec3::Y * 0.25), 2.0));
    Ok(())
}

fn bend(caged: Query<(&Caged, &SwayChain, &Mesh3d)>, mut meshes: ResMut<Assets<Mesh>>) -> Result {
    for (Caged(binding), chain, mesh) in &caged {
        if let Some(mut mesh) = meshes.get_mut(mesh) {
            binding.deform_mesh(chain, &mut mesh)?;
        }
    }
    Ok(())
}
