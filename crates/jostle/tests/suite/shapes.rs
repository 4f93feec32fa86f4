//! Every shape of collider: what rests on it, what is never inside it, and what cannot be made.

use crate::rig::*;
use jostle::glam::Vec2;
use proptest::prelude::*;

/// The corners and faces of the solid |x| + |y| + |z| ≤ 1.
pub fn octahedron() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let corners = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y, Vec3::NEG_Y];
    (corners.into(), (0..4).flat_map(|k| [[k, 4, (k + 1) % 4], [k, (k + 1) % 4, 5]]).collect())
}

/// How far a point is outside a shape, or for some shapes a little less: the slow, obvious twin of its geometry.
pub type Distance = fn(Vec3) -> f32;

fn off_box(point: Vec3, half: Vec3) -> f32 {
    let beyond = point.abs() - half;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

/// For the solid that a polygon sweeps as it turns about Y. Its first and last corners lie on the axis.
fn off_lathe(point: Vec3, corners: &[[f32; 2]]) -> f32 {
    let point = Vec2::new(point.x.hypot(point.z), point.y);
    let edges =
        || corners.windows(2).map(|pair| (point - Vec2::from(pair[0]), Vec2::from(pair[1]) - Vec2::from(pair[0])));
    let distance =
        edges().map(|(off, edge)| off.distance(edge * (off.dot(edge) / edge.length_squared()).clamp(0.0, 1.0)));
    distance.fold(f32::MAX, f32::min) * if edges().all(|(off, edge)| edge.perp_dot(off) > 0.0) { -1.0 } else { 1.0 }
}

fn off_octahedron(point: Vec3) -> f32 {
    let point = point.abs();
    let sorted = [point.max_element(), point.element_sum() - point.min_element(), point.element_sum()];
    let excess = (0..3).map(|k| (sorted[k] - 1.0) / (k + 1) as f32).fold(f32::MIN, f32::max);
    if sorted[2] > 1.0 { point.min(Vec3::splat(excess)).length() } else { (sorted[2] - 1.0) / 3f32.sqrt() }
}

/// Each solid, whose top is 1 m above its position.
pub fn solids() -> Vec<(&'static str, Collider, Distance)> {
    let (corners, faces) = octahedron();
    let cross = [
        (Vec3::ZERO, Quat::IDENTITY, Collider::cuboid(0.6, 2.0, 0.6)),
        (Vec3::ZERO, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2), Collider::cuboid(0.6, 0.6, 2.0)),
    ];
    let raised = Collider::compound([(Vec3::Y, Quat::IDENTITY, Collider::half_space(Vec3::Y * 3.0))]);
    vec![
        ("half-space", raised.unwrap(), |at| at.y - 1.0),
        ("sphere", Collider::sphere(1.0), |at| at.length() - 1.0),
        ("cuboid", Collider::cuboid(1.0, 2.0, 3.0), |at| off_box(at, Vec3::new(0.5, 1.0, 1.5))),
        ("capsule", Collider::capsule(0.6, 0.8), |at| off_box(at, Vec3::Y * 0.4) - 0.6),
        ("cylinder", Collider::cylinder(0.7, 2.0), |at| {
            off_lathe(at, &[[0.0, -1.0], [0.7, -1.0], [0.7, 1.0], [0.0, 1.0]])
        }),
        ("cone", Collider::cone(0.9, 2.0), |at| off_lathe(at, &[[0.0, -1.0], [0.9, -1.0], [0.0, 1.0]])),
        ("hull", Collider::convex_hull(&corners).unwrap(), off_octahedron),
        ("solid mesh", Collider::solid_mesh(corners, faces).unwrap(), off_octahedron),
        ("heightfield", Collider::heightfield(&[[1.0; 9]; 5], 20.0, 3.0).unwrap(), |at| {
            off_box(at - Vec3::Y * 0.5, Vec3::new(10.0, 0.5, 1.5))
        }),
        ("compound", Collider::compound(cross).unwrap(), |at| {
            off_box(at, Vec3::new(0.3, 1.0, 0.3)).min(off_box(at, Vec3::new(1.0, 0.3, 0.3)))
        }),
    ]
}

#[test]
fn a_ball_rests_on_top_of_every_shape_and_falls_asleep() {
    for (name, collider, _) in solids() {
        for (scale, top) in [(Vec3::ONE, 1.0), (Vec3::splat(0.5), 0.5), (Vec3::new(-3.0, 2.0, 1.5), 2.0)] {
            let mut world = world();
            world.spawn((collider.clone(), Position(Vec3::new(3.0, -2.0, 1.0)), ColliderScale(scale)));
            let ball = world.ball(Vec3::new(3.0, 0.5, 1.0), Vec3::ZERO, ());
            world.run_until_asleep(200);
            let error = world.position(ball) - Vec3::new(3.0, top - 1.9, 1.0);
            assert!(error.length() < 1e-3, "{name} at {scale}: {error}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    /// Spheres, loners and points start anywhere, inside too, and are thrown at a shape that may be turning.
    #[test]
    fn nothing_ends_up_inside_any_shape(seed: u64, speed in prop_oneof![Just(2.0f32), Just(20.0), Just(300.0)], turning: bool) {
        for (name, collider, distance) in solids() {
            let (mut world, mut random) = (world(), Random::new(seed));
            let (centre, rotation) = (in_cube(&mut random) * 50.0, Quat::from_scaled_axis(in_cube(&mut random) * 2.0));
            let spin = AngularVelocity(in_cube(&mut random) * f32::from(turning));
            let solid = world.spawn((collider, Position(centre), Rotation(rotation), spin, Restitution(0.3))).id();
            world.spawn((Force::attractor(30.0), Position(centre)));
            for nth in 0..90 {
                let (off, layers) = (in_cube(&mut random) * 2.0, Layers::new(1 + nth % 2, 1 << 31 | 1));
                let radius = Radius(if nth % 3 == 0 { 0.0 } else { 0.09 + 0.05 * random.signed() });
                let ball = world.ball(centre + off, (in_cube(&mut random) - off) * speed, (radius, layers));
                if nth % 5 == 0 {
                    world.entity_mut(ball).insert(AngularVelocity::default());
                }
            }
            for step in 0..40 {
                world.run(1);
                let turned = world.get::<Rotation>(solid).unwrap().inverse();
                for (position, radius) in world.query::<(&Position, &Radius)>().iter(&world) {
                    let gap = distance(turned * (position.0 - centre)) - radius.0;
                    prop_assert!(gap > -0.3 * radius.0 - 2e-3, "{name}, step {step}: {gap} for {radius:?}");
                }
            }
        }
    }
}

#[test]
fn a_closed_mesh_holds_particles_in_and_keeps_them_out() {
    let (mut world, mut random, (corners, faces)) = (weightless(), Random::new(3), octahedron());
    world.spawn((Collider::trimesh(corners, faces).unwrap(), AngularVelocity(Vec3::ONE), Restitution(1.0)));
    world.spawn((Bounds::new(Vec3::splat(-1.5), Vec3::splat(1.5)), Restitution(1.0)));
    let starts: Vec<Vec3> = lattice(9, 0.3).filter(|&at| off_octahedron(at).abs() > 0.05).collect();
    for (nth, &at) in starts.iter().enumerate() {
        world.ball(at, in_cube(&mut random) * [3.0, 60.0][nth % 2], Radius([0.03, 0.0, 0.01][nth % 3]));
    }
    world.run(60);
    let turned = world.query_filtered::<&Rotation, With<Collider>>().single(&world).unwrap().inverse();
    for (start, (end, _)) in starts.into_iter().zip(world.states()) {
        assert_eq!(off_octahedron(start) < 0.0, off_octahedron(turned * end) < 0.0, "{start} to {end}");
    }
}

#[test]
fn planar_shapes_hold_a_disc_at_their_outlines() {
    let (corners, faces) = octahedron();
    let wedge = [Vec2::new(-1.0, 1.0), Vec2::new(1.0, 1.0), Vec2::NEG_Y];
    let flat = Collider::trimesh(wedge.map(|at| at.extend(0.0)).into(), vec![[0, 1, 2]]);
    let shapes = [
        Collider::circle(1.0),
        Collider::rectangle(3.0, 2.0),
        Collider::cuboid(3.0, 2.0, 1e-3),
        Collider::cylinder(0.5, 2.0),
        Collider::cone(0.5, 2.0),
        Collider::convex_polygon(&wedge).unwrap(),
        Collider::polyline(&[Vec2::new(-2.0, 1.0), Vec2::Y, Vec2::new(1.0, 1.0)]).unwrap(),
        Collider::solid_mesh(corners, faces).unwrap(),
        Collider::heightfield(&[[1.0; 4]; 2], 6.0, 1.0).unwrap(),
        flat.unwrap(),
    ];
    for (nth, collider) in shapes.into_iter().enumerate() {
        let mut world = world();
        world.insert_resource(Planar);
        world.spawn((collider, Position(Vec3::Z * -40.0)));
        let discs = [(1.5, ()), (0.95, ())].map(|(y, ())| Vec3::new(0.0, y, 7.0));
        for start in discs.into_iter().filter(|start| start.y > 1.0 || nth < 3) {
            let disc = world.ball(start, Vec3::Z, AngularVelocity::default());
            world.run(60);
            assert!(world.position(disc).distance(Vec3::new(0.0, 1.1, 7.0)) < 1e-3, "{nth}: {}", world.position(disc));
            world.despawn(disc);
        }
    }
}

#[test]
fn bad_geometry_gets_an_error_that_names_the_cause() {
    let (corners, faces) = octahedron();
    let square = [Vec3::ZERO, Vec3::X, Vec3::Z + Vec3::Y, Vec3::ONE];
    let nested =
        (0..40).try_fold(Collider::sphere(1.0), |inner, _| Collider::compound([(Vec3::X, Quat::IDENTITY, inner)]));
    let cases = [
        (Collider::trimesh(vec![Vec3::X, Vec3::NAN, Vec3::Y], vec![[0, 1, 2]]), "point 1 must be finite"),
        (Collider::trimesh(corners.clone(), vec![[0, 1, 2], [0, 6, 1]]), "triangle 1 uses vertex 6"),
        (Collider::trimesh(corners.clone(), vec![[0, 0, 1]]), "mesh is empty"),
        (Collider::trimesh(Vec::new(), Vec::new()), "mesh is empty"),
        (Collider::solid_mesh(corners, faces[1..].into()), "open along the edge"),
        (Collider::convex_hull(&square), "4 points lie on one plane"),
        (Collider::convex_hull(&[]), "0 points"),
        (Collider::convex_polygon(&[Vec2::ZERO, Vec2::ONE, Vec2::splat(2.0)]), "3 points"),
        (Collider::heightfield(&[vec![0.0; 3], vec![0.0; 2]], 1.0, 1.0), "row 1 has 2 heights"),
        (Collider::heightfield(&[[0.0, f32::INFINITY]; 2], 1.0, 1.0), "point 1 must be finite"),
        (Collider::heightfield(&[[0.0; 2]; 2], 0.0, 1.0), "heightfield's side"),
        (Collider::polyline(&[Vec2::X, Vec2::X]), "polyline is empty"),
        (Collider::compound([]), "compound is empty"),
        (Collider::compound([(Vec3::ZERO, Quat::IDENTITY, Collider::cone(1.0, -2.0))]), "cone's height"),
        (Collider::compound([(Vec3::NAN, Quat::IDENTITY, Collider::sphere(1.0))]), "part 0"),
        (nested, "at most 32 deep"),
    ];
    for (result, cause) in cases {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_bad_collider_is_named_once_and_rejoins_when_mended() {
    type Spoil = fn(&mut EntityWorldMut);
    let spoilers: [(Spoil, &str); 7] = [
        (|it| _ = it.insert(Collider::sphere(0.0)), "sphere's radius"),
        (|it| _ = it.insert(Collider::cuboid(1.0, 0.0, 0.0)), "cuboid's side"),
        (|it| _ = it.insert(Collider::half_space(Vec3::ZERO)), "normal"),
        (|it| _ = it.insert(ColliderScale(Vec3::X)), "scale"),
        (|it| _ = it.insert(Rotation(Quat::NAN)), "Rotation"),
        (|it| _ = it.insert(AngularVelocity(Vec3::INFINITY)), "AngularVelocity"),
        (|it| _ = it.insert(SurfaceVelocity(Vec3::NAN)), "SurfaceVelocity"),
    ];
    let sound = (
        Collider::cuboid(9.0, 0.0, 9.0),
        ColliderScale::default(),
        Rotation::default(),
        AngularVelocity::default(),
        SurfaceVelocity::default(),
    );
    for (spoil, cause) in spoilers {
        let mut world = world();
        let (floor, ball) = (world.spawn(sound.clone()).id(), world.ball(Vec3::Y * 2.0, Vec3::ZERO, ()));
        world.run(1);
        spoil(&mut world.entity_mut(floor));
        let lines = warnings(|| world.run(3));
        assert!(lines.len() == 1 && lines[0].contains(cause) && lines[0].contains(&floor.to_string()), "{lines:?}");
        assert_eq!(world.stats().left_out, 1);
        world.entity_mut(floor).insert(sound.clone());
        world.run(90);
        assert_abs_diff_eq!(world.position(ball).y, 0.1, epsilon = 1e-4);
        assert_eq!(world.stats().left_out, 0);
    }
}

#[test]
fn triangles_with_no_area_in_a_good_mesh_are_ignored() {
    let (corners, mut faces) = octahedron();
    faces.extend([[0, 0, 0], [1, 2, 1], [4, 5, 4]]);
    let mut world = world();
    world.spawn(Collider::solid_mesh(corners, faces).unwrap());
    let ball = world.ball(Vec3::Y * 1.5, Vec3::ZERO, ());
    world.run(60);
    assert_abs_diff_eq!(world.position(ball).y, 1.1, epsilon = 1e-4);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn casts_stop_where_stepping_along_them_would(seed: u64, radius in prop_oneof![Just(0.0f32), 0.01f32..0.5]) {
        for (name, collider, distance) in solids() {
            let (mut world, mut random) = (world(), Random::new(seed));
            let rotation = Quat::from_scaled_axis(in_cube(&mut random) * 2.0);
            let solid = world.spawn((collider, Position(Vec3::X * 9.0), Rotation(rotation))).id();
            let start = in_cube(&mut random) * 4.0;
            let direction = (in_cube(&mut random) - start).normalize();
            let ask = move |spatial: SpatialQuery| spatial.cast_sphere(Vec3::X * 9.0 + rotation * start, radius, rotation * direction, 30.0);
            let hit = bevy_ecs::system::RunSystemOnce::run_system_once(&mut world, ask).unwrap();
            let gap = |along: f32| distance(start + direction * along) - radius;
            let end = hit.map_or(30.0, |hit| hit.distance);
            prop_assert!(end == 0.0 || (0..500).all(|k| gap(end * k as f32 / 500.0) > -1e-3), "{name} is passed through");
            if let Some(hit) = hit {
                prop_assert!(hit.entity == solid && gap(end) < 1e-3, "{name} is not reached: {hit:?}");
                let outward = gap(end) - (distance(start + direction * end - rotation.inverse() * hit.normal * 0.01) - radius);
                prop_assert!(end == 0.0 || radius == 0.0 || outward > 0.009, "{name}: {hit:?}");
            }
        }
    }
}

#[test]
fn a_solid_mesh_may_have_a_seam_that_rounding_has_opened_and_no_wider_one() {
    let split_by = |gap: f32| {
        let (mut corners, mut faces) = octahedron();
        corners.push(corners[0] + Vec3::Z * gap);
        faces[0][0] = 6;
        Collider::solid_mesh(corners, faces)
    };
    assert!(split_by(2e-7).is_ok() && matches!(split_by(1e-3), Err(ShapeError::Open(..))));
}
