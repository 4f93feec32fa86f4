//! How bright things are drawn.

use crate::rig::*;

#[test]
fn diffuse_light_follows_the_cosine_law_and_is_stored_as_srgb() {
    for (angle, byte) in [(0.0f32, 255), (0.5, 241), (PI / 3.0, 188), (1.4, 115), (1.7, 0)] {
        let sun = Light::directional(Vec3::new(angle.sin(), -angle.cos(), 0.0));
        let image = dark(overhead(), [sun]).render(&mut white_floor()).unwrap();
        assert!(image.pixels().all(|pixel| pixel.0 == [byte; 3]), "{angle}: {:?}", image.get_pixel(100, 100));
    }
}

#[test]
fn every_srgb_byte_survives_the_way_to_linear_and_back() {
    assert!((0..=255).all(|byte| Color::from_srgb([byte; 3]).to_srgb() == [byte; 3]));
}

#[test]
fn a_bulb_falls_off_as_its_attenuation_says() {
    let below = |bulb: Light| at(&dark(overhead(), [bulb]).render(&mut white_floor()).unwrap(), 100, 100).x;
    assert_relative_eq!(below(Light::point(Vec3::Y * 2.0)), 0.25, max_relative = 0.01);
    assert_relative_eq!(below(Light::point(Vec3::Y * 4.0).with_intensity(8.0)), 0.5, max_relative = 0.01);
    assert_relative_eq!(below(Light::point(Vec3::Y * 2.0).with_attenuation(1.0, 1.0, 0.5)), 0.2, max_relative = 0.01);
}

#[test]
fn a_spot_is_full_inside_its_inner_cone_and_dark_outside_its_outer() {
    let draw = |light: Light| dark(overhead(), [light.with_intensity(4.0)]).render(&mut white_floor()).unwrap();
    let spot = draw(Light::spot(Vec3::Y * 2.0, Vec3::ZERO, 0.4f32.atan(), 0.6f32.atan()));
    let bulb = draw(Light::point(Vec3::Y * 2.0));
    assert_eq!(at(&spot, 138, 100), at(&bulb, 138, 100));
    assert!((0.3..0.7).contains(&(at(&spot, 150, 100).x / at(&bulb, 150, 100).x)));
    assert_eq!(at(&spot, 161, 100), Vec3::ZERO);
}

#[test]
fn each_kind_of_main_light_casts_the_shadow_that_geometry_gives() {
    let cone = |height: f32| PI * (50.0 * height * (0.3 / (height - 1.0)).asin().tan()).powi(2);
    let lights = [
        (Light::directional(Vec3::NEG_Y), PI * 15.0 * 15.0),
        (Light::point(Vec3::Y * 9.0), cone(9.0)),
        (Light::point(Vec3::Y * 1.5), cone(1.5)),
    ];
    for (light, area) in lights {
        let mut world = white_floor();
        world.spawn((Particle, Position(Vec3::Y), Radius(0.3)));
        // The near plane lies below the ball, so only its shadow is seen.
        let preview =
            dark(overhead().with_clip(9.5, 11.0), [light.with_attenuation(1.0, 0.0, 0.0).with_intensity(0.9)]);
        let shaded = preview.render(&mut world).unwrap();
        let open = preview.with_shadows(false).render(&mut world).unwrap();
        let lost: f32 = shaded.enumerate_pixels().map(|(x, y, _)| 1.0 - at(&shaded, x, y).x / at(&open, x, y).x).sum();
        assert_relative_eq!(lost, area, max_relative = 0.06);
    }
}

#[test]
fn a_highlight_lies_where_the_light_is_mirrored() {
    let mirror = Material { diffuse: 0.0, specular: 0.8, shininess: 200.0, ..Material::new(RED) };
    let bulb = Light::point(Vec3::new(1.01, 1.0, -0.49)).with_attenuation(1.0, 0.0, 0.0);
    let image = dark(overhead(), [bulb]).render(&mut world_with((Model(Mesh::plane(4.0, 4.0)), mirror))).unwrap();
    assert!(at(&image, 150, 75).abs_diff_eq(Vec3::splat(0.8), 0.01));
    assert!(at(&image, 100, 100).x < 0.001);
}

#[test]
fn flat_gouraud_and_phong_light_the_centre_the_corners_and_the_pixel() {
    let middle = |shading| {
        let material = Material { shading, ..Material::matte(Color::WHITE) };
        let mut world = world_with((Model(Mesh::plane(4.0, 4.0)), material));
        at(&dark(overhead(), [Light::point(Vec3::Y)]).render(&mut world).unwrap(), 100, 100).x
    };
    let at_radius_squared = |squared: f32| (1.0 + squared).powf(-1.5);
    assert_relative_eq!(middle(Shading::Phong), 1.0, max_relative = 0.01);
    assert_relative_eq!(middle(Shading::Gouraud), at_radius_squared(8.0), max_relative = 0.02);
    assert_relative_eq!(middle(Shading::Flat), at_radius_squared(8.0 / 9.0), max_relative = 0.02);
}

#[test]
fn a_bump_map_tilts_the_normal_by_its_slope() {
    // Over 4 m it rises 3 m towards +X, so the normal is (−0.6, 0.8, 0).
    let ramp = Texture::from_fn(|at| Color(Vec3::splat(at.x)));
    let material = Material { bump: Some((ramp, 3.0)), ..Material::matte(Color::WHITE) };
    let mut world = world_with((Model(Mesh::plane(4.0, 4.0)), material));
    for (direction, facing) in
        [(Vec3::NEG_Y, 0.8), (Vec3::new(0.6, -0.8, 0.0), 1.0), (Vec3::new(-0.6, -0.8, 0.0), 0.28)]
    {
        let image = dark(overhead(), [Light::directional(direction)]).render(&mut world).unwrap();
        assert_abs_diff_eq!(at(&image, 100, 100).x, facing, epsilon = 0.01);
    }
}

#[test]
fn particles_can_be_coloured_by_a_value() {
    let mut world = world_with((Particle, Radius(1.0), Velocity(Vec3::X * 4.0), GREEN, Material::matte(GREEN)));
    let image = dark(overhead(), [Light::directional(Vec3::NEG_Y)]).colored_by_speed(8.0).render(&mut world).unwrap();
    assert_eq!(image.get_pixel(100, 100).0, Color::ramp(0.5).to_srgb());
}
