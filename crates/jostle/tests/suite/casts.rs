//! Spheres and rays that are cast from a surface.

use crate::rig::*;
use crate::shapes::solids;
use bevy_ecs::system::RunSystemOnce;
use jostle::glam::Vec2;
use proptest::prelude::*;
use std::f32::consts::FRAC_PI_2;

fn index(world: &mut World) -> SpatialIndex {
    world.run_system_once(|spatial: SpatialQuery| spatial.in_layers(u32::MAX)).unwrap()
}

/// Floors whose tops are at zero from −8 to 8 m, each as some colliders with their positions.
fn floors() -> Vec<(&'static str, Vec<(Collider, Vec3)>)> {
    let ground = Collider::heightfield(&[[0.0; 33]; 33], 16.0, 16.0).unwrap();
    let ColliderShape::Mesh { vertices, triangles, .. } = ground.shape().clone() else { panic!("it is a mesh") };
    let sheets = Collider::trimesh(vertices.clone(), triangles[..2 * 32 * 32].into()).unwrap();
    let tile = |nth: u8| (Collider::cuboid(1.0, 1.0, 16.0), Vec3::new(f32::from(nth) - 7.5, -0.5, 0.0));
    let tiles = Collider::compound((0..16).map(tile).map(|(tile, at)| (at, Quat::IDENTITY, tile))).unwrap();
    let log = Collider::compound([(Vec3::ZERO, Quat::from_rotation_z(FRAC_PI_2), Collider::capsule(1.0, 16.0))]);
    vec![
        ("half-space", vec![(Collider::half_space(Vec3::Y), Vec3::ZERO)]),
        ("box", vec![(Collider::cuboid(16.0, 1.0, 16.0), Vec3::NEG_Y * 0.5)]),
        ("sheet", vec![(Collider::cuboid(16.0, 0.0, 16.0), Vec3::ZERO)]),
        ("cylinder", vec![(Collider::cylinder(8.0, 1.0), Vec3::NEG_Y * 0.5)]),
        ("capsule", vec![(log.unwrap(), Vec3::NEG_Y)]),
        ("hull", vec![(Collider::convex_hull(&vertices).unwrap(), Vec3::ZERO)]),
        ("heightfield", vec![(ground, Vec3::ZERO)]),
        ("trimesh", vec![(sheets, Vec3::ZERO)]),
        ("compound", vec![(tiles, Vec3::ZERO)]),
        ("tiles", (0..16).map(tile).collect()),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_cast_from_a_floor_hits_it_only_by_moving_into_it(
        seed: u64,
        radius in prop_oneof![Just(0.0f32), 0.02f32..1.0],
        gap in prop_oneof![Just(0.0f32), -0.09f32..0.0, -1e-4f32..2e-4],
        x in prop_oneof![Just(-3.0f32), -4.0f32..0.0],
        away in prop_oneof![Just(0.0f32), 0.0f32..100.0],
        turned: bool,
    ) {
        let mut random = Random::new(seed);
        let (rotation, middle) = (Quat::from_scaled_axis(in_cube(&mut random) * f32::from(turned) * 3.0), in_cube(&mut random) * away);
        let placed = |at: Vec3| (Position(middle + rotation * at), Rotation(rotation));
        for (name, colliders) in floors() {
            let mut world = world();
            world.spawn_batch(colliders.into_iter().map(|(collider, at)| (collider, placed(at))));
            let wall = world.spawn((Collider::cuboid(1.0, 6.0, 6.0), placed(Vec3::X * 6.5))).id();
            let (index, origin) = (index(&mut world), middle + rotation * Vec3::new(x, radius * (1.0 + gap), 0.0));
            let cast = |way: Vec3| index.cast_sphere(origin, radius, rotation * way, f32::INFINITY);

            for way in [Vec3::Y, Vec3::NEG_X, Vec3::Z, Vec3::new(-1.0, 0.01, 0.3), Vec3::new(-1.0, 1.0, 0.3)] {
                prop_assert_eq!(cast(way), None, "{} along {}", name, way);
            }
            let hit = cast(Vec3::X);
            let is_wall = |hit: RayHit| hit.entity == wall && (hit.distance - (6.0 - x - radius)).abs() < 1e-4;
            prop_assert!(hit.is_some_and(is_wall), "{name}: {hit:?}");
            for way in [Vec3::NEG_Y, Vec3::new(1.0, -1.0, 0.3), Vec3::new(1.0, -0.05, 0.0)] {
                let hit = cast(way);
                let is_floor = |hit: RayHit| hit.entity != wall && hit.distance * -way.y < 3e-4;
                prop_assert!(hit.is_some_and(is_floor), "{name} along {way}: {hit:?}");
            }
        }
    }

    #[test]
    fn a_cast_leaves_what_another_has_hit(seed: u64, radius in prop_oneof![Just(0.0f32), 0.01f32..0.5], far in 5.0f32..300.0) {
        let mut random = Random::new(seed);
        let (corners, faces) = crate::shapes::octahedron();
        let inside_out = Collider::trimesh(corners, faces.iter().map(|&[a, b, c]| [a, c, b]).collect()).unwrap();
        let others = [("back of a trimesh", inside_out), ("sheet", Collider::cuboid(0.0, 9.0, 9.0))];
        let colliders = solids().into_iter().map(|(name, collider, _)| (name, collider)).chain(others);
        for (name, collider) in colliders.map(|(name, it)| (name, Some(it))).chain([("particle", None)]) {
            let (mut world, middle) = (world(), in_cube(&mut random) * 9.0);
            let rotation = Quat::from_scaled_axis(in_cube(&mut random) * 3.0);
            match collider {
                Some(collider) => world.spawn((collider, Position(middle), Rotation(rotation))).id(),
                None => world.ball(middle, Vec3::ZERO, Radius(0.7)),
            };
            let (index, back) = (index(&mut world), rotation * (in_cube(&mut random) + Vec3::Y * 1.5).normalize());
            let hit = index.cast_sphere(middle + back * far, radius, -back, f32::INFINITY).unwrap();
            let cast = |way: Vec3| index.cast_sphere(hit.point + hit.normal * radius, radius, way, 9.0);
            prop_assert!(cast(hit.normal).is_none_or(|again| name == "compound" && again.distance > 0.0), "{name}");
            prop_assert!(cast(-hit.normal).is_some_and(|again| again.distance < 1e-3), "{name}");
            prop_assert!(name == "compound" || cast((-back).reflect(hit.normal)).is_none(), "{name}");
        }
    }
}

#[test]
fn a_resting_sphere_still_meets_a_low_kerb_a_shallow_ramp_and_a_wall_that_it_touches() {
    let (radius, origin) = (0.5, Vec3::new(0.0, 0.48, 0.0));
    let reach = |collider: Collider, kerb: Option<Vec3>, way: Vec3| {
        let mut world = world();
        world.spawn(collider);
        world.spawn_batch(kerb.map(|at| (Collider::cuboid(2.0, 2.0, 2.0), Position(at))));
        index(&mut world).cast_sphere(origin, radius, way, 9.0).map(|hit| hit.distance)
    };
    let floor = Collider::half_space(Vec3::Y);
    let to_kerb = reach(floor.clone(), Some(Vec3::new(4.0, -0.99, 0.0)), Vec3::X).unwrap();
    assert_abs_diff_eq!(to_kerb, 3.0 - (0.25f32 - 0.47 * 0.47).sqrt(), epsilon = 1e-4);

    let ramp = Collider::heightfield(&[[0.0, 0.0, 0.0, 0.0, 0.1]; 2], 8.0, 8.0).unwrap();
    assert_abs_diff_eq!(reach(ramp, None, Vec3::X).unwrap(), 2.0 - (0.25f32 - 0.48 * 0.48).sqrt(), epsilon = 1e-3);

    let wall = Some(Vec3::X * 1.5);
    assert_eq!([Vec3::X, Vec3::Z, Vec3::NEG_X].map(|way| reach(floor.clone(), wall, way)), [Some(0.0), None, None]);
}

#[test]
fn a_sphere_slides_over_a_row_of_particles_and_meets_one_that_stands_out() {
    for overlap in [0.0, 0.01] {
        let mut world = world();
        world.spawn_batch((0..20u8).map(|nth| (Particle, Radius(0.1), Position(Vec3::X * 0.2 * f32::from(nth)))));
        let origin = Vec3::Y * (0.4 - overlap);
        let last = world.ball(origin + Vec3::X * 5.0, Vec3::ZERO, Radius(0.1));
        let index = index(&mut world);
        let cast = |way: Vec3| index.cast_sphere(origin, 0.3, way, 9.0);
        assert!(cast(Vec3::Y).is_none() && cast(Vec3::new(1.0, -0.2, 0.0)).unwrap().distance < 1e-5);
        assert!(cast(Vec3::X).is_some_and(|hit| hit.entity == last && (hit.distance - 4.6).abs() < 1e-5));
    }
}

#[test]
fn a_cast_that_starts_inside_hits_at_once_whichever_way_it_goes() {
    let ways = || Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    for (name, collider, _) in solids() {
        let mut world = world();
        world.spawn(collider);
        world.ball(Vec3::Y * 9.0, Vec3::ZERO, Radius(1.0));
        let index = index(&mut world);
        for (height, radius) in [(0.999, 0.0), (0.9, 0.05), (1.1, 0.2), (9.999, 0.0), (10.1, 0.2)] {
            let hits = ways().map(|way| index.cast_sphere(Vec3::Y * height, radius, way, 9.0));
            assert!(hits.map(|hit| hit.map(|it| it.distance)).all(|it| it == Some(0.0)), "{name} at {height}");
        }
    }
    let mut world = world();
    world.spawn_batch([-0.5, 0.5].map(|x| (Collider::cuboid(1.0, 1.0, 1.0), Position(Vec3::X * x))));
    let index = index(&mut world);
    assert!(ways().all(|way| index.cast_ray(Vec3::ZERO, way, 9.0).is_some_and(|hit| hit.distance == 0.0)));
}

#[test]
fn a_ray_leaves_an_edge_by_either_face() {
    let corners: Vec<Vec3> = lattice(2, 1.0).collect();
    let middle = corners.iter().sum::<Vec3>() / 8.0;
    let hull = Collider::convex_hull(&Vec::from_iter(corners.iter().map(|corner| corner - middle))).unwrap();
    for collider in [Collider::cuboid(1.0, 1.0, 1.0), Collider::cylinder(0.5, 1.0), hull] {
        let mut world = world();
        world.spawn(collider);
        let index = index(&mut world);
        let cast = |[x, y]: [f32; 2]| index.cast_ray(Vec3::new(0.5, 0.5, 0.0), Vec3::new(x, y, 0.0), 9.0);
        let distances = [[1.0, -2.0], [-2.0, 1.0], [-1.0, -2.0]].map(|way| cast(way).map(|hit| hit.distance));
        assert_eq!(distances, [None, None, Some(0.0)]);
    }
}

#[test]
fn a_ray_follows_a_seam_and_the_foot_of_a_wall_and_never_slips_between_two_boxes() {
    let mut world = world();
    let mut block = |at: Vec3| world.spawn((Collider::cuboid(2.0, 2.0, 2.0), Position(at))).id();
    for x in [-1.0, 1.0] {
        block(Vec3::new(x, -1.0, 0.0));
        block(Vec3::new(x, 1.0, 4.0));
    }
    block(Vec3::new(2.0, 1.0, 0.0));
    let index = index(&mut world);
    for x in [0.0, 1.0] {
        assert_abs_diff_eq!(index.cast_ray(Vec3::X * x, Vec3::Z, 9.0).unwrap().distance, 3.0, epsilon = 1e-5);
        assert_eq!(index.cast_ray(Vec3::X * x, Vec3::NEG_X, 9.0), None);
    }
}

#[test]
fn a_level_ray_never_meets_a_half_space_below_it() {
    let mut world = world();
    world.spawn(Collider::half_space(Vec3::Y));
    assert_eq!(index(&mut world).cast_ray(Vec3::Y * 0.01, Vec3::X, f32::INFINITY), None);
}

#[test]
fn a_cast_slides_along_a_polyline_that_is_drawn_either_way() {
    for (way, radius) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 0.3)] {
        let mut world = world();
        world.insert_resource(Planar);
        world.spawn(Collider::polyline(&[-4.0, -1.0, 0.0, 2.0, 4.0].map(|x| Vec2::X * x * way)).unwrap());
        let index = index(&mut world);
        let cast = |way: Vec3| index.cast_sphere(Vec3::new(0.5, radius, 0.0), radius, way, 9.0).map(|hit| hit.distance);
        assert_eq!([Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::NEG_Y].map(cast), [None, None, None, Some(0.0)]);
    }
}
