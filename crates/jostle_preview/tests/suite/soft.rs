//! Membranes, springs, sway and meshes that are made to bend.

use crate::rig::*;

#[test]
fn a_coloured_membrane_stands_for_its_particles_and_loses_the_triangles_of_those_that_go() {
    let mut world = World::new();
    let cloth = SoftBody::cloth(Vec3::ZERO, [Vec3::X, Vec3::Z], [3; 2]).with(GREEN).spawn_in(&mut world).unwrap();
    world.entity_mut(cloth.membrane.unwrap()).insert(RED);
    let drawn = |world: &mut World| areas(&flooded(overhead()).render(world).unwrap());
    assert!(drawn(&mut world).abs_diff_eq(Vec3::X * 2500.0, 5.0));
    world.despawn(cloth.particles[1]);
    assert!((1200.0..1900.0).contains(&drawn(&mut world).x));
}

#[test]
fn coloured_springs_and_chains_are_lines() {
    let mut world = World::new();
    let bob = world.spawn((Particle, Pinned, Radius(0.001), Color::BLACK, Position(Vec3::X))).id();
    world.spawn((Spring::rod(Vec3::ZERO, bob, 1.0), RED));
    world.spawn((Sway::NEG_X.with_length(1.5), Position(Vec3::Z), GREEN));
    jostle::step(&mut world, 0.01);
    let drawn = areas(&flooded(overhead()).render(&mut world).unwrap());
    assert!(drawn.abs_diff_eq(Vec3::new(100.0, 150.0, 0.0), 8.0), "{drawn}");
}

#[test]
fn joined_and_turned_meshes_cover_what_they_should() {
    let disc = Mesh::lathe(&[Vec2::new(0.5, 0.0), Vec2::new(0.25, 0.0), Vec2::ZERO], 200);
    assert!(disc.normals().iter().all(|normal| normal.abs_diff_eq(Vec3::Y, 1e-6)));
    let both = Mesh::plane(1.0, 1.0).with_part(&disc, Transform::from_xyz(1.2, 0.0, 0.0)).unwrap();
    let image = flooded(overhead()).render(&mut world_with((Model(both), Material::matte(RED)))).unwrap();
    assert_relative_eq!(areas(&image).x, 2500.0 * (1.0 + 0.25 * PI), max_relative = 0.005);
}
