//! Gives each collider that has no mesh one of its shape.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use jostle::prelude::*;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, dress);
}

fn dress(
    bare: Query<(Entity, &Collider, Has<RigidBody>), (Added<Collider>, Without<Mesh3d>)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut commands: Commands,
) {
    let mut made = HashMap::new();
    for (entity, collider, is_body) in &bare {
        let looks = made.entry((std::ptr::from_ref(collider.shape()), is_body)).or_insert_with(|| {
            let color = if is_body { Color::srgb(0.85, 0.6, 0.35) } else { Color::srgb(0.6, 0.64, 0.7) };
            Some((Mesh3d(meshes.add(mesh_of(collider.shape())?)), MeshMaterial3d(materials.add(color))))
        });
        looks.clone().map(|looks| commands.entity(entity).insert(looks).id());
    }
}

fn mesh_of(shape: &ColliderShape) -> Option<Mesh> {
    Some(match *shape {
        ColliderShape::Sphere { radius } => Sphere::new(radius).into(),
        ColliderShape::Cuboid { size } => Cuboid::from_size(size).into(),
        ColliderShape::Capsule { radius, length } => {
            Capsule3d::new(radius, length).mesh().longitudes(12).latitudes(4).into()
        }
        ColliderShape::Cylinder { radius, height } => Cylinder::new(radius, height).into(),
        ColliderShape::Cone { radius, height } => Cone::new(radius, height).into(),
        ColliderShape::Mesh { ref vertices, ref triangles, .. } => {
            Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices.clone())
                .with_inserted_indices(Indices::U32(triangles.as_flattened().to_vec()))
                .with_computed_normals()
        }
        ColliderShape::HalfSpace { .. } | ColliderShape::Compound(_) => return None,
    })
}
