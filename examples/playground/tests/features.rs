//! Jostle's `mesh` and `gizmos` features, which are tested here because Bevy is built here.

use bevy::asset::RenderAssetUsages;
use bevy::gizmos::GizmoPlugin;
use bevy::mesh::{Indices, MeshPlugin, PrimitiveTopology};
use bevy::prelude::*;
use jostle::prelude::*;

fn mesh(topology: PrimitiveTopology, corners: &[Vec3]) -> Mesh {
    Mesh::new(topology, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.to_vec())
}

const SQUARE: [Vec3; 4] = [vec3(-1.0, 0.5, -1.0), vec3(-1.0, 0.5, 1.0), vec3(1.0, 0.5, -1.0), vec3(1.0, 0.5, 1.0)];

#[test]
fn a_particle_rests_on_each_kind_of_mesh() {
    let strip = || mesh(PrimitiveTopology::TriangleStrip, &SQUARE);
    let cases = [
        (Cuboid::new(2.0, 1.0, 2.0).into(), MeshFill::Solid),
        (Cylinder::new(1.0, 1.0).into(), MeshFill::Solid),
        (Sphere::new(0.3).mesh().uv(16, 8).translated_by(vec3(0.4, 0.2, 0.4)), MeshFill::Solid),
        (Cylinder::new(1.0, 1.0).into(), MeshFill::Convex),
        (Mesh::from(Cuboid::new(2.0, 1.0, 2.0)).with_duplicated_vertices(), MeshFill::Hollow),
        (strip(), MeshFill::Hollow),
        (strip().with_inserted_indices(Indices::U16(vec![0, 1, 2, u16::MAX, 1, 3, 2])), MeshFill::Hollow),
    ];
    for (nth, (mesh, fill)) in cases.into_iter().enumerate() {
        let mut world = World::new();
        world.spawn(Collider::from_mesh(&mesh, fill).unwrap_or_else(|error| panic!("case {nth}: {error}")));
        let ball = world.spawn((Particle, Position(vec3(0.4, 1.0, 0.4)))).id();
        (0..30).for_each(|_| jostle::step(&mut world, 1.0 / 60.0));
        assert!((world.get::<Position>(ball).unwrap().y - 0.6).abs() < 1e-3, "case {nth}");
    }
}

#[test]
fn a_mesh_that_will_not_do_says_why() {
    let mut extracted = Mesh::from(Cuboid::default());
    extracted.take_gpu_data().unwrap();
    let cases = [
        (mesh(PrimitiveTopology::LineList, &SQUARE), "is a LineList"),
        (mesh(PrimitiveTopology::TriangleStrip, &SQUARE), "must be closed"),
        (Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default()), "needs Vertex_Position"),
        (extracted, "MAIN_WORLD"),
    ];
    for (mesh, cause) in cases {
        let error = Collider::from_mesh(&mesh, MeshFill::Solid).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_cage_bends_a_mesh_as_it_does_slices() {
    let (mut world, mut mesh) = (World::new(), Mesh::from(Cylinder::new(0.1, 2.0)));
    let stalk = world.spawn(Sway { velocity: Vec3::X * 3.0, ..Sway::Y }).id();
    jostle::step(&mut world, 0.05);
    let read = |mesh: &Mesh| {
        [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL]
            .map(|it| Vec::from_iter(mesh.attribute(it).unwrap().as_float3().unwrap().iter().map(|&it| Vec3::from(it))))
    };
    let (rest, chain, cage) = (read(&mesh), world.get::<SwayChain>(stalk).unwrap(), Cage::around(&Sway::Y, 0.5));
    let [mut positions, mut normals] = rest.clone();
    cage.bind(&positions, &normals).unwrap().deform(chain, &mut positions, &mut normals).unwrap();
    cage.bind_mesh(&mesh).unwrap().deform_mesh(chain, &mut mesh).unwrap();
    assert!(normals != rest[1] && read(&mesh) == [positions, normals]);
}

/// The ends of the lines that are drawn for some entities, after a step.
fn drawn(spawn: impl FnOnce(&mut World)) -> Vec<Vec3> {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin::default(),
        MeshPlugin,
        GizmoPlugin,
        JostlePlugin::manual(),
        JostleGizmosPlugin,
    ));
    let world = app.world_mut();
    spawn(world);
    jostle::step(world, 1.0 / 60.0);
    app.update();
    let assets = app.world().resource::<Assets<GizmoAsset>>().iter();
    assets.flat_map(|(_, asset)| asset.list_positions.clone()).collect()
}

#[test]
fn gizmos_lie_on_what_they_show() {
    let place = (Position(Vec3::X), ColliderScale(Vec3::splat(2.0)));
    let ball = drawn(|world| _ = world.spawn((Collider::sphere(0.5), place)));
    assert!(ball.len() > 100 && ball.iter().all(|end| (end.distance(Vec3::X) - 1.0).abs() < 1e-5));
    let room = drawn(|world| _ = world.spawn(Bounds::new(Vec3::NEG_ONE, Vec3::ONE)));
    assert!(room.len() == 24 && room.iter().all(|end| end.abs() == Vec3::ONE));
    let floor = drawn(|world| _ = world.spawn(Bounds::floor(2.0)));
    assert!(floor.len() == 8 && floor.iter().all(|end| end.y == 2.0));

    let tied = drawn(|world| {
        world.spawn(Bounds::floor(0.0));
        let ball = world.spawn((Particle, Position(Vec3::Y * 0.1), ReportContacts)).id();
        world.spawn(Spring::rope(Vec3::ONE, ball, 5.0));
    });
    let has = |line: [Vec3; 2]| tied.chunks(2).any(|ends| (0..2).all(|k| ends[k].abs_diff_eq(line[k], 1e-3)));
    assert!(has([Vec3::ONE, Vec3::Y * 0.1]) && has([Vec3::Y * -0.1, Vec3::Y * 0.1]), "{tied:?}");
}
