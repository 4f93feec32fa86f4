//! Where things are drawn.

use crate::rig::*;

fn ball(centre: Vec3, radius: f32, color: Color) -> (Particle, Position, Radius, Color) {
    (Particle, Position(centre), Radius(radius), color)
}

fn triangle(corners: [Vec3; 3]) -> impl Bundle {
    (Model(Mesh::new(corners.into(), vec![[0, 1, 2]]).unwrap()), Material::matte(RED))
}

#[test]
fn a_sphere_fills_its_cone_of_tangents() {
    let area = |camera, world: &mut World| areas(&flooded(camera).render(world).unwrap()).x;
    let mut world = world_with(ball(Vec3::NEG_Z * 5.0, 3.0, RED));
    assert_relative_eq!(area(ahead(), &mut world), PI * 75.0 * 75.0, max_relative = 1e-3);
    assert_relative_eq!(
        area(ahead().orthographic_with_height(10.0), &mut world),
        PI * 60.0 * 60.0,
        max_relative = 1e-3
    );

    // Off the axis by θ, a cone of half angle α cuts an ellipse.
    let (sin_a, cos_t) = (0.2f32, 0.9f32);
    let centre = Vec3::new((1.0 - cos_t * cos_t).sqrt(), 0.0, -cos_t);
    let ellipse = PI * sin_a * sin_a * (1.0 - sin_a * sin_a).sqrt() / (cos_t * cos_t - sin_a * sin_a).powf(1.5);
    assert_relative_eq!(area(ahead(), &mut world_with(ball(centre, sin_a, RED))), 1e4 * ellipse, max_relative = 3e-3);
}

#[test]
fn spheres_that_cut_each_other_meet_along_their_plane() {
    let mut world = world_with(ball(Vec3::X * -0.3, 1.0, RED));
    world.spawn(ball(Vec3::X * 0.3, 1.0, GREEN));
    let image = flooded(overhead()).render(&mut world).unwrap();
    assert_eq!((at(&image, 99, 100), at(&image, 100, 100)), (RED.0, GREEN.0));
}

#[test]
fn a_plane_hides_the_part_of_a_sphere_that_is_under_it() {
    let mut world = world_with((Model(Mesh::plane(9.0, 9.0)), Material::matte(GREEN)));
    world.spawn(ball(Vec3::Y * -0.8, 1.0, RED));
    assert_relative_eq!(
        areas(&flooded(overhead()).render(&mut world).unwrap()).x,
        PI * 30.0 * 30.0,
        max_relative = 3e-3
    );
}

#[test]
fn skipping_hidden_spheres_changes_nothing_that_is_seen() {
    let mut world = world_with(ball(Vec3::Y * 3.0, 1.5, RED));
    world.spawn_batch(
        (0..10_000).map(|k| ball(Vec3::new((k % 100) as f32, 0.0, (k / 100) as f32) * 0.05 - 2.5, 0.06, GREEN)),
    );
    let seen = areas(&flooded(overhead()).render(&mut world).unwrap());
    assert_relative_eq!(seen.x, PI * 75.0 * 75.0, max_relative = 1e-3);
    assert_relative_eq!(seen.x + seen.y, 200.0 * 200.0, max_relative = 1e-4);
}

#[test]
fn adjoining_triangles_leave_no_gaps() {
    for turn in 0..8 {
        let place = Transform::from_rotation(Quat::from_rotation_x(turn as f32 * 0.4)).with_translation(Vec3::X * 0.3);
        let mut world = world_with((Model(Mesh::sphere(1.0, 300)), Material::matte(RED), place));
        let image = flooded(ahead()).render(&mut world).unwrap();
        assert!(image.pixels().all(|pixel| pixel.0 == [255, 0, 0]), "turn {turn}");
    }
}

#[test]
fn a_camera_inside_a_sphere_sees_its_inside() {
    let mut world = world_with((ball(Vec3::X * 0.5, 2.0, RED), Material::matte(RED)));
    assert_eq!(areas(&flooded(ahead()).render(&mut world).unwrap()).x, 200.0 * 200.0);
    let lit = dark(ahead(), [Light::point(Vec3::X * 0.5).with_intensity(2.0)]).render(&mut world).unwrap();
    assert_abs_diff_eq!(at(&lit, 20, 30).x, 0.5, epsilon = 0.01);
}

#[test]
fn a_triangle_through_the_near_plane_is_cut_there() {
    let floor = [Vec3::new(-1e3, -1.0, -10.0), Vec3::new(1e3, -1.0, -10.0), Vec3::new(0.0, -1.0, 1e3)];
    let rows = |camera| areas(&flooded(camera).render(&mut world_with(triangle(floor))).unwrap()).x / 200.0;
    assert_abs_diff_eq!(rows(ahead()), 90.0, epsilon = 0.01);
    assert_abs_diff_eq!(rows(ahead().with_clip(2.0, 5.0)), 50.0 - 20.0, epsilon = 0.01);
}

#[test]
fn textures_are_right_in_perspective() {
    let halves = Texture::from_fn(|at| if at.y < 0.5 { RED } else { GREEN });
    let floor = (Model(Mesh::plane(40.0, 4.0)), Transform::from_xyz(0.0, -1.0, -3.0));
    let mut world = world_with((floor, Material::textured(halves, Mapping::Uv)));
    let image = dark(ahead(), [Light::directional(Vec3::NEG_Y)]).render(&mut world).unwrap();
    // The middle is 3 m ahead, so 33 rows below the horizon. Blending in the picture would put it at 60.
    assert!(at(&image, 100, 131).y > 0.9 && at(&image, 100, 135).x > 0.9);
}

#[test]
fn each_mapping_lays_a_texture_as_it_says() {
    let coordinates = Texture::from_fn(|at| Color(at.extend(0.0)));
    let seen = |mapping| {
        let material = Material { specular: 0.0, ..Material::textured(coordinates.clone(), mapping) };
        let mut world = world_with((Particle, Radius(1.0), material));
        let camera = Camera::looking(Vec3::new(0.6, 0.48, 0.64) * 9.0, Vec3::ZERO).orthographic_with_height(3.0);
        at(&dark(camera, [Light::directional(-Vec3::new(0.6, 0.48, 0.64))]).render(&mut world).unwrap(), 100, 100)
            .truncate()
    };
    let longitude = 0.5 + 0.6f32.atan2(0.64) / (2.0 * PI);
    assert!(seen(Mapping::Planar).abs_diff_eq(Vec2::new(0.6, 1.0 - 0.64), 0.02));
    assert!(seen(Mapping::Cylindrical).abs_diff_eq(Vec2::new(longitude, 0.48), 0.02));
    assert!(seen(Mapping::Spherical).abs_diff_eq(Vec2::new(longitude, 0.5 + 0.48f32.asin() / PI), 0.02));
}

#[test]
fn a_model_is_placed_by_all_its_ancestors() {
    let mut world = World::new();
    let turned = Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2)).with_scale(Vec3::splat(2.0));
    let parent = world.spawn(turned).id();
    world.spawn((
        Model(Mesh::cuboid(0.2, 0.2, 0.1)),
        Material::matte(RED),
        Transform::from_xyz(0.5, 0.0, 0.0),
        ChildOf(parent),
    ));
    let image = flooded(overhead()).render(&mut world).unwrap();
    assert_eq!((areas(&image).x, at(&image, 104, 59), at(&image, 106, 50)), (200.0, RED.0, Vec3::ZERO));
}

#[test]
fn each_primitive_has_its_volume_and_faces_outwards() {
    let shapes = [
        (Mesh::cuboid(1.0, 2.0, 3.0), 6.0),
        (Mesh::sphere(1.0, 64), 4.0 / 3.0 * PI),
        (Mesh::capsule(1.0, 2.0), 10.0 / 3.0 * PI),
        (Mesh::cylinder(1.0, 2.0), 2.0 * PI),
        (Mesh::cone(1.0, 3.0), PI),
        (Mesh::torus(2.0, 0.5), PI * PI),
    ];
    for (mesh, volume) in shapes {
        let mut sum = 0.0;
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|index| mesh.positions()[index as usize]);
            sum += a.dot(b.cross(c)) / 6.0;
            assert!(mesh.normals()[triangle[0] as usize].dot((b - a).cross(c - a)) > -1e-6);
        }
        assert_relative_eq!(sum, volume, max_relative = 0.02);
    }
}

#[test]
fn a_line_has_its_width_in_pixels_at_any_depth() {
    let line = Lines { width: 3.0, ..Lines::new([[Vec3::new(-0.5, 0.0, -1.0), Vec3::new(25.0, 0.0, -50.0)]], RED) };
    assert_relative_eq!(areas(&dark(ahead(), []).render(&mut world_with(line)).unwrap()).x, 300.0, max_relative = 0.01);
}

#[test]
fn viewports_each_show_their_own_camera() {
    let mut world = world_with(ball(Vec3::NEG_Z * 3.0, 1.0, RED));
    world.spawn(ball(Vec3::Z * 3.0, 1.0, GREEN));
    let image =
        flooded(ahead()).with_cameras(&[ahead(), Camera::looking(Vec3::ZERO, Vec3::Z)]).render(&mut world).unwrap();
    assert_eq!((at(&image, 50, 100), at(&image, 150, 100)), (RED.0, GREEN.0));
}

#[test]
fn the_default_camera_frames_a_scene_of_any_size_and_ignores_outliers() {
    for scale in [1e-3, 1.0, 1e4] {
        let mut world = World::new();
        world.spawn_batch(
            (0..100).map(|k| ball(Vec3::new((k % 10) as f32, (k / 10) as f32, 70.0) * scale, 0.5 * scale, RED)),
        );
        world.spawn_batch([ball(Vec3::NAN, 1.0, RED), ball(Vec3::Y * -1e5 * scale, scale, RED)]);
        let image = flooded(Camera::default()).render(&mut world).unwrap();
        assert!(areas(&image).x > 0.25 * 200.0 * 200.0, "{scale}");
        assert!(
            (0..200).all(|k| [(k, 0), (k, 199), (0, k), (199, k)].iter().all(|&(x, y)| at(&image, x, y) == Vec3::ZERO))
        );
    }
}

#[test]
fn an_empty_world_is_the_background_and_empty_bounds_are_a_floor() {
    let preview = Preview::default().with_size(33, 17).with_background(Color::hex(0x123456));
    assert!(preview.render(&mut World::new()).unwrap().pixels().all(|pixel| pixel.0 == [0x12, 0x34, 0x56]));
    for bounds in [Bounds::floor(-7.0), Bounds::new(Vec3::splat(50.0), Vec3::splat(90.0))] {
        let image = flooded(Camera::default()).render(&mut world_with(bounds)).unwrap();
        assert!(areas(&image).x > 3000.0, "{bounds:?}");
    }
}

#[test]
fn each_collider_covers_the_area_of_its_shape_and_a_sensor_only_its_edges() {
    let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
    let lying = Quat::from_rotation_z(FRAC_PI_2);
    let cases = [
        (Collider::half_space(Vec3::Y), None),
        (Collider::sphere(1.0), Some(PI)),
        (Collider::cuboid(1.0, 5.0, 3.0), Some(3.0)),
        (Collider::cylinder(1.0, 1.0), Some(PI)),
        (Collider::cone(1.0, 1.0), Some(PI)),
        (Collider::compound([(Vec3::X, lying, Collider::capsule(0.5, 1.0))]).unwrap(), Some(1.0 + 0.25 * PI)),
        (Collider::convex_hull(&[&square[..], &[Vec3::Y]].concat()).unwrap(), Some(4.0)),
        (Collider::trimesh(square.into(), vec![[0, 1, 2]]).unwrap(), Some(2.0)),
        (Collider::heightfield(&[[0.0, 1.0]; 2], 3.0, 2.0).unwrap(), Some(6.0)),
    ];
    for (collider, area) in cases {
        let mut world = world_with((collider.clone(), ColliderScale(Vec3::new(0.5, 1.0, 1.0)), RED));
        let covered = areas(&flooded(overhead()).render(&mut world).unwrap()).x / 2500.0;
        assert!(
            area.map_or(covered > 8.0, |area| (covered / (0.5 * area) - 1.0).abs() < 0.02),
            "{collider:?}: {covered}"
        );
    }
    let image = flooded(overhead()).render(&mut world_with((Collider::cuboid(2.0, 2.0, 2.0), Sensor, GREEN))).unwrap();
    assert!(at(&image, 100, 100) == Vec3::ZERO && at(&image, 150, 100).y > 0.3);
}

#[test]
fn a_spinning_particle_shows_its_rotation() {
    let shades = |angle: f32| {
        let mut world = world_with((
            Particle,
            Radius(1.5),
            AngularVelocity::default(),
            Rotation(Quat::from_rotation_y(angle)),
            RED,
        ));
        let image = dark(overhead(), []).with_ambient(Color::WHITE).render(&mut world).unwrap();
        [at(&image, 125, 125).x, at(&image, 75, 125).x]
    };
    let (before, after) = (shades(0.0), shades(FRAC_PI_2));
    assert!(before[0] < 0.6 * before[1] && after[1] < 0.6 * after[0], "{before:?} {after:?}");
}
