//! `CollisionMargin`, against Avian's own ball and against the distance to the shape.

use crate::*;
use avian3d::parry::shape::{RoundShape, SharedShape, Triangle, TypedShape};

const RADIUS: f32 = 0.1;

/// What README.md promises: the shares of a margin, and of a cylinder's or a cone's radius, that may be lost.
const LOSS: f32 = 0.02;
const FACETS: f32 = 0.0012;

/// How far rounding, and the give of a contact, may leave a particle from the surface, in metres.
const GIVE: f32 = 2e-4;

/// Meets the colliders on Avian's default layer, but neither other particles nor Avian's ball.
fn apart() -> jostle::Layers {
    jostle::Layers::new(2, 1)
}

/// A point that is different for each number, in a cube from −1 to 1.
fn scattered(nth: u32) -> Vec3 {
    (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * nth as f32).fract() * 2.0 - 1.0
}

/// Hills of 8 m by 8 m, whose heights are up to `relief` either way.
fn hills(relief: f32) -> Collider {
    let row = |x: u32| Vec::from_iter((0..24).map(|z| (0.4 * x as f32).sin() * (0.3 * z as f32).cos()));
    Collider::heightfield((0..24).map(row).collect(), Vec3::new(8.0, relief, 8.0))
}

#[test]
fn a_particle_rests_as_high_as_a_ball_on_every_shape_at_its_scale() {
    for shape in shapes() {
        // Avian's ball never rests in the margin of voxels, since it notices them only from half that distance.
        let (mut app, name, has_twin) = (one_way(), format!("{shape:?}"), shape.shape().as_voxels().is_none());
        let place_of_shape = at(0.0, 2.0).with_scale(Vec3::splat(2.0));
        app.world_mut().spawn((RigidBody::Static, shape, CollisionMargin(0.15), place_of_shape));
        let upright = LockedAxes::ROTATION_LOCKED.lock_translation_x().lock_translation_z();
        let twin = (RigidBody::Dynamic, Collider::sphere(RADIUS), CollisionLayers::from_bits(2, 1), upright);
        let twin = app.world_mut().spawn((twin, at(0.0, 3.26))).id();
        let ball = ball(&mut app, 0.0, 3.26, apart());
        run(&mut app, 25);
        let heights = (place(&app, ball).y, app.world().get::<Position>(twin).unwrap().y);
        assert!((heights.0 - 3.25).abs() < 2e-3, "{heights:?} on {name}");
        assert!(!has_twin || (heights.0 - heights.1).abs() < 2e-3, "{heights:?} on {name}");
    }
}

/// A collider without its rounding, and the radius of that. Avian's own distance to a rounded shape is rough.
fn unrounded(collider: &Collider) -> (Collider, f32) {
    let (core, rounding) = match collider.shape_scaled().as_typed_shape() {
        TypedShape::RoundCuboid(it) => (SharedShape::new(it.inner_shape), it.border_radius),
        TypedShape::RoundCylinder(it) => (SharedShape::new(it.inner_shape), it.border_radius),
        TypedShape::RoundCone(it) => (SharedShape::new(it.inner_shape), it.border_radius),
        TypedShape::RoundConvexPolyhedron(it) => (SharedShape::new(it.inner_shape.clone()), it.border_radius),
        TypedShape::RoundTriangle(it) => (SharedShape::new(it.inner_shape), it.border_radius),
        _ => (collider.shape_scaled().clone(), 0.0),
    };
    (core.into(), rounding)
}

/// Presses particles onto a collider from all sides, and gives the least and the most by which they stand off it.
fn gaps(kind: RigidBody, shape: &Collider, scale: Vec3, margin: f32) -> (f32, f32) {
    let (mut app, centre) = (App::new(), Vec3::Y * 5.0);
    app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default()));
    app.add_plugins(JostleAvianPlugin::default().pushing_back()).insert_resource(Gravity(Vec3::ZERO));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).finish();
    let transform = Transform::from_translation(centre).with_rotation(Quat::from_rotation_x(0.4)).with_scale(scale);
    let heft = (Mass(1e6), AngularInertia::new(Vec3::splat(1e6)));
    let body = app.world_mut().spawn((kind, shape.clone(), CollisionMargin(margin), heft, transform)).id();
    run(&mut app, 3);

    let offset = |app: &App, point: Vec3| {
        let (shape, position, rotation) = app.world().entity(body).components::<(&Collider, &Position, &Rotation)>();
        let (core, rounding) = unrounded(shape);
        let (nearest, is_inside) = core.project_point(position.0, rotation.0, point, true);
        let (out, distance) = (point - nearest).normalize_and_length();
        (out, if is_inside { 0.0 } else { distance - rounding })
    };
    let size = app.world().get::<Collider>(body).unwrap().shape_scaled().compute_local_aabb().half_extents();
    let mut balls = Vec::new();
    for nth in 0..1000 {
        let far = centre + transform.rotation * (scattered(nth) * (size.min(Vec3::splat(30.0)) + margin + 1.0));
        let (out, distance) = offset(&app, far);
        let beyond = distance - (margin + RADIUS + 0.002);
        if beyond > 0.0 {
            let pressing = (jostle::Acceleration(out * -5.0), jostle::Friction(1.0), apart());
            balls.push(app.world_mut().spawn((jostle::Particle, jostle::Position(far - out * beyond), pressing)).id());
        }
    }
    assert!(balls.len() > 50);
    run(&mut app, 15);
    let gaps = balls.iter().map(|&ball| offset(&app, place(&app, ball)).1 - RADIUS);
    gaps.fold((f32::MAX, 0.0), |(least, most), gap| (least.min(gap), most.max(gap)))
}

/// Particles must stand off by the margin, less at most `loss` metres.
fn assert_stand_off(kind: RigidBody, shape: &Collider, scale: Vec3, margin: f32, loss: f32) {
    let (least, most) = gaps(kind, shape, scale, margin);
    let name = shape.shape().shape_type();
    assert!(
        least > margin - loss - GIVE && most < margin + GIVE,
        "{least} to {most} for {margin} on a {kind:?} {name:?}"
    );
}

#[test]
fn spheres_capsules_boxes_and_planes_keep_all_of_their_margin() {
    let steps = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [3, 0, 0], [2, 1, 2]].map(IVec3::from);
    let shapes = [
        Collider::sphere(0.5),
        Collider::capsule(0.25, 1.0),
        Collider::cuboid(1.0, 2.0, 0.5),
        Collider::cuboid(1.0, 0.0, 0.5),
        Collider::voxels(Vec3::new(0.5, 0.3, 0.4), &steps),
        Collider::segment(Vec3::ZERO, Vec3::X),
        Collider::polyline(vec![Vec3::ZERO, Vec3::X, Vec3::ONE], None),
        Collider::triangle(Vec3::ZERO, Vec3::X, Vec3::ONE),
        Collider::half_space(Vec3::Y),
        Collider::compound(vec![
            (Vec3::X, Quat::from_rotation_x(1.0), Collider::cuboid(1.0, 1.0, 1.0)),
            (Vec3::ZERO, Quat::IDENTITY, Collider::sphere(0.7)),
        ]),
    ];
    for shape in &shapes {
        for (kind, margin) in [(RigidBody::Static, 0.01), (RigidBody::Static, 0.3), (RigidBody::Dynamic, 0.04)] {
            assert_stand_off(kind, shape, Vec3::splat(1.5), margin, 0.0);
        }
    }
}

#[test]
fn hulls_and_meshes_lose_at_most_a_fiftieth_of_their_margin() {
    let cloud = |count: u32| Vec::from_iter((0..count).map(scattered));
    let (vertices, triangles) = avian3d::parry::transformation::convex_hull(&cloud(30));
    let shapes = [
        Collider::convex_hull(&cloud(4)).unwrap(),
        Collider::convex_hull(&cloud(300)).unwrap(),
        Collider::trimesh(vertices.clone(), triangles.clone()),
        Collider::trimesh_with_config(vertices, triangles, TrimeshFlags::ORIENTED),
        hills(0.3),
        hills(2.0),
    ];
    for shape in &shapes {
        for (kind, margin) in [(RigidBody::Static, 0.01), (RigidBody::Static, 0.3), (RigidBody::Dynamic, 0.04)] {
            for scale in [Vec3::ONE, Vec3::new(2.0, 1.0, 0.7)] {
                assert_stand_off(kind, shape, scale, margin, LOSS * margin);
            }
        }
    }
}

#[test]
fn cylinders_and_cones_lose_a_little_of_their_radius_besides() {
    for shape in [Collider::cylinder(0.5, 1.0), Collider::cone(0.5, 1.0)] {
        for (kind, margin) in [(RigidBody::Static, 0.01), (RigidBody::Static, 0.3), (RigidBody::Dynamic, 0.04)] {
            for scale in [Vec3::ONE, Vec3::new(2.0, 1.0, 0.7)] {
                assert_stand_off(kind, &shape, scale, margin, LOSS * margin + FACETS * 0.5);
            }
        }
    }
}

#[test]
fn a_hull_keeps_a_margin_that_is_thin_beside_it() {
    let corners = (0..8).map(|k| Vec3::from(BVec3::new(k & 1 > 0, k & 2 > 0, k & 4 > 0)) * 2.0 - 1.0);
    for points in [Vec::from_iter(corners), (0..10).map(scattered).collect()] {
        for margin in [1e-8, 1e-4, 2e-3, 1e-2] {
            let shape = Collider::convex_hull(&points).unwrap();
            assert_stand_off(RigidBody::Dynamic, &shape, Vec3::splat(3.0), margin, LOSS * margin);
        }
    }
}

#[test]
fn a_margin_adds_to_the_rounding_of_a_rounded_shape() {
    let triangle = RoundShape { inner_shape: Triangle::new(Vec3::ZERO, Vec3::X, Vec3::ONE), border_radius: 0.1 };
    let shapes = [
        SharedShape::round_cuboid(0.5, 0.3, 0.4, 0.1),
        SharedShape::round_cuboid(0.5, 0.0, 0.0, 0.1),
        SharedShape::round_cylinder(0.5, 0.4, 0.1),
        SharedShape::round_cylinder(0.5, 0.0, 0.1),
        SharedShape::round_cone(0.5, 0.4, 0.1),
        SharedShape::round_convex_hull(&Vec::from_iter((0..20).map(scattered)), 0.1).unwrap(),
        SharedShape::new(triangle),
    ];
    for shape in shapes.map(Collider::from) {
        for (kind, margin) in [(RigidBody::Static, 0.0), (RigidBody::Dynamic, 0.04)] {
            assert_stand_off(kind, &shape, Vec3::ONE, margin, LOSS * (margin + 0.1) + FACETS * 0.4);
        }
    }
}

#[test]
fn a_collider_has_its_own_margin_or_else_that_of_its_body_as_they_change() {
    for (mut app, kind) in [(one_way(), RigidBody::Static), (two_way(), RigidBody::Dynamic)] {
        let body = app.world_mut().spawn((kind, LockedAxes::TRANSLATION_LOCKED, at(0.0, 2.0))).id();
        let heavy = (Collider::cuboid(1.0, 1.0, 1.0), ColliderDensity(1e3), ChildOf(body));
        let [left, right] = [-1.0, 1.0].map(|x| app.world_mut().spawn((heavy.clone(), at(x, 0.0))).id());
        let balls = [-1.0, 1.0].map(|x| ball(&mut app, x, 2.6, jostle::Mass(1e-3)));
        let changes = [
            (body, Some(0.05), [0.05, 0.05]),
            (left, Some(0.3), [0.3, 0.05]),
            (right, Some(0.0), [0.3, 0.0]),
            (left, Some(0.02), [0.02, 0.0]),
            (right, None, [0.02, 0.05]),
            (body, None, [0.02, 0.0]),
            (left, None, [0.0, 0.0]),
        ];
        for (entity, margin, expected) in changes {
            let mut entity = app.world_mut().entity_mut(entity);
            match margin {
                Some(margin) => entity.insert(CollisionMargin(margin)),
                None => entity.remove::<CollisionMargin>(),
            };
            run(&mut app, 120);
            let gaps = Vec2::from(balls.map(|ball| place(&app, ball).y - 2.6));
            assert!(gaps.abs_diff_eq(expected.into(), 1e-3), "{gaps} for {expected:?} on a {kind:?} body");
        }
    }
}

#[test]
fn a_margin_that_is_negative_or_next_to_nothing_leaves_the_shape_as_it_is() {
    for margin in [-0.01, 1e-20, 1e-8, 1e-6] {
        for shape in shapes() {
            let (mut app, name) = (one_way(), format!("{shape:?}"));
            app.world_mut().spawn((
                RigidBody::Static,
                shape,
                CollisionMargin(margin),
                at(0.0, 2.0).with_scale(Vec3::splat(2.0)),
            ));
            let ball = ball(&mut app, 0.0, 3.3, ());
            run(&mut app, 25);
            assert!((place(&app, ball).y - 3.1).abs() < 2e-3, "{} on {name} with {margin}", place(&app, ball));
        }
    }
}

#[test]
fn a_margin_that_buries_a_particle_in_a_mesh_lifts_it_out() {
    let mut app = one_way();
    let ground = app.world_mut().spawn((RigidBody::Static, hills(1e-4), at(0.0, 2.0))).id();
    let balls = Vec::from_iter((0..20).map(|nth| ball(&mut app, 0.3 * nth as f32 - 3.0, 2.1, ())));
    run(&mut app, 120);
    app.world_mut().entity_mut(ground).insert(CollisionMargin(0.5));
    run(&mut app, 30);
    for ball in balls {
        assert!((place(&app, ball).y - 2.6).abs() < 1e-3, "{}", place(&app, ball));
    }
}

#[test]
fn a_particle_slides_over_the_seams_of_a_margin_without_a_hop() {
    let tiles = Vec::from_iter((0..256).map(|nth| IVec3::new(nth % 16 - 8, -1, nth / 16 - 8)));
    let flat = Collider::heightfield(vec![vec![0.0; 24]; 24], Vec3::splat(8.0));
    for floor in [flat, Collider::voxels(Vec3::splat(0.5), &tiles)] {
        let mut app = one_way();
        app.world_mut().spawn((RigidBody::Static, floor, CollisionMargin(0.05), Friction::ZERO, at(0.0, 2.0)));
        let velocity = Vec3::new(6.0, 0.0, 1.0);
        let ball = ball(&mut app, -3.5, 2.15, (jostle::Velocity(velocity), jostle::Friction(0.0)));
        for _ in 0..60 {
            app.update();
            assert!((place(&app, ball).y - 2.15).abs() < GIVE, "{}", place(&app, ball));
        }
        assert!(app.world().get::<jostle::Velocity>(ball).unwrap().abs_diff_eq(velocity, 1e-2));
    }
}

#[test]
fn particles_do_not_press_a_body_down_into_its_margin() {
    for shape in [Collider::cuboid(1.2, 0.4, 1.2), Collider::cylinder(0.8, 0.4)] {
        let mut app = two_way();
        app.world_mut().spawn(jostle::Bounds::new(Vec3::new(-1.4, -9.0, -1.4), Vec3::new(1.4, 9.0, 1.4)));
        pour(&mut app, 6, 0.7);
        let slab = (RigidBody::Dynamic, shape, CollisionMargin(0.05), ColliderDensity(20.0), at(0.0, 0.25));
        let slab = app.world_mut().spawn(slab).id();
        run(&mut app, 300);
        let height = app.world().get::<Position>(slab).unwrap().y;
        assert!((height - 0.25).abs() < 0.01, "{height}");
    }
}
