//! Convex hulls of awkward points: their surfaces, their masses, and how they rest.

use crate::rig::*;
use bevy_ecs::system::RunSystemOnce;
use jostle::glam::{DVec3, Vec2};
use proptest::prelude::*;
use std::collections::BTreeSet;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

fn any_rotation(random: &mut Random) -> Quat {
    Quat::from_scaled_axis(in_cube(random) * 3.0)
}

/// A unit cube around the origin, filled with `side` points along each edge.
fn grid(side: u32) -> Vec<Vec3> {
    let cell = |nth: u32| Vec3::from([1, side, side * side].map(|stride| (nth / stride % side) as f32));
    (0..side.pow(3)).map(|nth| cell(nth) / (side - 1) as f32 - 0.5).collect()
}

fn circle(sides: u32) -> impl Iterator<Item = Vec2> {
    (0..sides).map(move |nth| Vec2::from_angle(TAU * nth as f32 / sides as f32))
}

/// Of unit radius and length, along Z.
fn drum(sides: u32) -> Vec<Vec3> {
    circle(sides).flat_map(|at| [at.extend(-0.5), at.extend(0.5)]).collect()
}

/// Spread evenly over a unit sphere.
fn globe(count: u32) -> Vec<Vec3> {
    let height = |nth: u32| (2 * nth + 1) as f32 / count as f32 - 1.0;
    let around = |nth: u32| Vec2::from_angle((2.399_963_229_7 * f64::from(nth) % f64::from(TAU)) as f32);
    (0..count).map(|nth| (around(nth) * (1.0 - height(nth).powi(2)).sqrt()).extend(height(nth))).collect()
}

/// As a saved game would give it.
fn saved(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Collider {
    Arc::new(ColliderShape::Mesh { vertices, triangles, fill: MeshFill::Convex }).into()
}

/// The volume of a body, or in a planar world its area, over an `expected` one. The speed that a push gives tells it.
fn weigh(mut world: World, body: impl Bundle, expected: f32) -> f32 {
    let body = world.spawn((RigidBody, body)).id();
    world.get_mut::<BodyForces>(body).unwrap().apply_impulse(Vec3::X * 1000.0 * expected);
    world.run(1);
    1.0 / world.velocity(body).x
}

/// Where the origin of a body ends up after two seconds on a box whose top is at zero, and its speed then.
fn lay_down(body: impl Bundle) -> (Vec3, f32) {
    let mut world = world();
    world.spawn((Collider::cuboid(9.0, 1.0, 9.0), Position(Vec3::NEG_Y * 0.5)));
    let body = world.spawn((RigidBody, body)).id();
    world.run(120);
    assert_eq!(world.stats().left_out, 0);
    (world.position(body), world.velocity(body).length())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_hull_is_closed_and_has_no_point_above_any_face(seed: u64, size in -7..7, away in 0.0f32..9.0, thin in 0..4) {
        let mut random = Random::new(seed);
        let cone = circle(40).map(|at| at.extend(0.0)).chain([Vec3::Z, Vec3::ZERO]).collect();
        let snapped = (0..200).map(|_| (in_cube(&mut random) * 2.0).round() / 2.0).collect();
        for cloud in [grid(6), drum(50), cone, snapped] {
            let rotation = if seed.is_multiple_of(3) { Quat::IDENTITY } else { any_rotation(&mut random) };
            let place = |point: &Vec3| (rotation * point.with_z(point.z * 0.1f32.powi(thin)) + away) * 10f32.powi(size);
            let points: Vec<Vec3> = cloud.iter().map(place).collect();
            let hull = Collider::convex_hull(&points).unwrap();
            let ColliderShape::Mesh { vertices, triangles, .. } = hull.shape() else { panic!("a hull is a mesh") };

            let edges: BTreeSet<_> = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
            prop_assert!(edges.len() == 3 * triangles.len() && edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
            prop_assert!(triangles.len() == 2 * vertices.len() - 4 && vertices.iter().all(|it| points.contains(it)));
            for triangle in triangles {
                let [a, b, c] = triangle.map(|nth| DVec3::from(vertices[nth as usize]));
                let rounding = |off: DVec3| 1e-14 * off.length() * a.distance(b) * a.distance(c);
                let mut offs = points.iter().map(|point| point.as_dvec3() - a);
                prop_assert!(offs.all(|off| off.dot((b - a).cross(c - a)) <= rounding(off)));
            }
        }
    }

    #[test]
    fn a_cube_of_many_points_weighs_as_a_cube_at_any_size_and_place(seed: u64, size in -6..6, away in 0.0f32..200.0) {
        let (rotation, size) = (any_rotation(&mut Random::new(seed)), 10f32.powi(size));
        let points: Vec<Vec3> = grid(7).into_iter().map(|point| (rotation * point + away) * size).collect();
        let (hull, scale) = (Collider::convex_hull(&points).unwrap(), Vec3::new(2.0, -0.3, 0.7));
        assert_relative_eq!(weigh(weightless(), hull.clone(), size.powi(3)), 1.0, max_relative = 1e-3);
        assert_relative_eq!(weigh(weightless(), (hull, ColliderScale(scale)), size.powi(3)), 0.42, max_relative = 1e-3);
    }

    #[test]
    fn a_polygon_with_points_along_its_edges_has_its_area(angle in 0.0..TAU, away in 0.0f32..200.0) {
        let points: Vec<Vec2> = grid(9).iter().map(|at| Vec2::from_angle(angle).rotate(at.truncate()) + away).collect();
        let mut world = weightless();
        world.insert_resource(Planar);
        assert_relative_eq!(weigh(world, Collider::convex_polygon(&points).unwrap(), 1.0), 1.0, max_relative = 1e-3);
    }

    #[test]
    fn a_hull_with_rounded_corners_lies_still_on_a_face(seed: u64, digits in 4..8, away in 0.0f32..50.0) {
        let (rotation, unit) = (any_rotation(&mut Random::new(seed)), 10f32.powi(digits));
        for (cloud, half) in [(grid(6), 0.5), (drum(400), 0.5), (grid(4).iter().map(|at| at.with_z(0.05 * at.z)).collect(), 0.025)] {
            let points: Vec<Vec3> = cloud.iter().map(|&at| (rotation * at * unit).round() / unit + away).collect();
            let level = Quat::from_rotation_x(0.5 * PI) * rotation.inverse();
            let rest = Vec3::Y * half - level * Vec3::splat(away);
            let (end, speed) = lay_down((Collider::convex_hull(&points).unwrap(), Position(rest + Vec3::Y * 0.02), Rotation(level)));
            prop_assert!(speed < 1e-3 && end.distance(rest) < 0.002 + 1e-3 * away, "{half}: {} off", end - rest);
        }
    }

    #[test]
    fn a_saved_hull_with_any_triangles_becomes_the_hull_of_its_vertices(seed: u64) {
        let (mut random, vertices) = (Random::new(seed), grid(3));
        let mut any = || (13.0 + 13.0 * random.signed()) as u32;
        let triangles = (0..seed % 60).map(|_| [any(), any(), any()]).chain([[0, 1, 3]]).collect();
        let collider = saved(vertices, triangles);
        assert_relative_eq!(weigh(weightless(), collider.clone(), 1.0), 1.0, max_relative = 1e-5);
        assert_abs_diff_eq!(lay_down((collider.clone(), Position(Vec3::Y))).0.y, 0.5, epsilon = 2e-3);
        let mut world = world();
        world.spawn(collider);
        let hit = world.run_system_once(|spatial: SpatialQuery| spatial.cast_ray(Vec3::new(0.3, 2.0, 0.4), Vec3::NEG_Y, 9.0));
        assert_abs_diff_eq!(hit.unwrap().unwrap().distance, 1.5, epsilon = 1e-5);
    }

    #[test]
    fn saved_needles_and_wafers_are_harmless_obstacles(seed: u64) {
        let (mut random, mut world) = (Random::new(seed), world());
        world.spawn(Bounds::floor(-1.0));
        for _ in 0..6 {
            let (scale, rotation) = ((in_cube(&mut random) * 12.0 - 8.0).exp(), any_rotation(&mut random));
            let away = in_cube(&mut random) * (random.signed() * 16.0).exp();
            let cloud = (0..12).map(|_| rotation * (in_cube(&mut random) * scale) + away);
            world.spawn((saved(cloud.collect(), vec![[0, 1, 2], [2, 5, 7]]), Position(-away)));
            world.ball(in_cube(&mut random), Vec3::ZERO, ());
        }
        let body = world.spawn((RigidBody, Collider::convex_hull(&grid(3)).unwrap(), Position(Vec3::Y * 0.6))).id();
        world.run(30);
        prop_assert!(world.position(body).is_finite());
        prop_assert!(world.states().iter().all(|(position, velocity)| position.is_finite() && velocity.is_finite()));
    }
}

#[test]
fn a_saved_hull_with_no_volume_is_named_and_left_out() {
    let mut world = world();
    world.spawn(saved(vec![Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z], vec![[0, 1, 2], [0, 2, 1]]));
    let lines = warnings(|| world.run(2));
    assert!(lines.len() == 1 && lines[0].contains("4 points lie on one plane"), "{lines:?}");
}

#[test]
fn a_hull_with_no_sharp_edge_rests_on_its_surface() {
    let ball = Collider::convex_hull(&globe(30_000)).unwrap();
    assert_relative_eq!(weigh(weightless(), ball.clone(), 4.0 * PI / 3.0), 1.0, max_relative = 1e-3);
    assert_abs_diff_eq!(lay_down((ball, Position(Vec3::Y * 1.05))).0.y, 1.0, epsilon = 3e-3);
    let roller = Collider::convex_hull(&drum(1000)).unwrap();
    assert_abs_diff_eq!(lay_down((roller, Position(Vec3::Y * 1.05))).0.y, 1.0, epsilon = 3e-3);
}

#[test]
fn a_stretched_round_shape_has_the_volume_of_its_thirty_two_sides() {
    let base = 16.0 * (TAU / 32.0).sin();
    for scale in [Vec3::new(1.0, 1.0, 2.0), Vec3::new(300.0, 0.01, 0.7), Vec3::new(-1e-4, 3e-4, 2e-4)] {
        for (collider, volume) in [(Collider::cylinder(1.0, 1.0), base), (Collider::cone(1.0, 1.0), base / 3.0)] {
            let weighed = weigh(weightless(), (collider, ColliderScale(scale)), scale.element_product().abs());
            assert_relative_eq!(weighed, volume, max_relative = 1e-4);
        }
    }
}
