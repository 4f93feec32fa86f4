//! The apparatus that experiments share.

use crate::{DT, Random};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use std::f32::consts::{PI, TAU};

/// The diameter of a grain, in metres: that of the default particle.
pub const D: f32 = 0.2;
pub const VOLUME: f32 = PI / 6.0 * D * D * D;
pub const G: f32 = 9.81;

/// The surface of the granular experiments.
pub const GRIP: (Friction, Restitution) = (Friction(0.5), Restitution(0.3));

pub fn world(gravity: Vec3) -> World {
    let mut world = World::new();
    world.insert_resource(Gravity(gravity));
    world
}

pub fn run(world: &mut World, seconds: f32) {
    (0..(seconds / DT).round() as usize).for_each(|_| jostle::step(world, DT));
}

/// Of the particles that are not pinned.
pub fn positions(world: &mut World) -> Vec<Vec3> {
    world.query_filtered::<&Position, (With<Particle>, Without<Pinned>)>().iter(world).map(|it| it.0).collect()
}

pub fn velocity(world: &World, entity: Entity) -> Vec3 {
    world.get::<Velocity>(entity).expect("it is there").0
}

/// How far a point is from the Y axis.
pub fn radial(point: Vec3) -> f32 {
    point.with_y(0.0).length()
}

pub fn grain(at: Vec3) -> (Particle, Position, AngularVelocity, (Friction, Restitution)) {
    (Particle, Position(at), AngularVelocity::default(), GRIP)
}

/// So many points in loose, disordered layers that go up from a height, within a radius of the Y axis.
pub fn column(count: usize, radius: f32, bottom: f32) -> Vec<Vec3> {
    let (pitch, mut random) = (1.15 * D, Random::new(count as u64));
    let cells = (radius / pitch) as i32 + 1;
    let layer = |layer: i32| {
        let (turn, shift) = (Quat::from_rotation_y(PI * random.signed()), 0.5 * random.signed());
        let square = (-cells..=cells).flat_map(|x| (-cells..=cells).map(move |z| (x, z)));
        let place = |(x, z): (i32, i32)| {
            let jitter = Vec3::new(random.signed(), random.signed(), random.signed()) * 0.06;
            turn * (Vec3::new(x as f32 + shift, layer as f32 + 0.5, z as f32) + jitter) * pitch + Vec3::Y * bottom
        };
        Vec::from_iter(square.map(place).filter(|&at| radial(at) < radius - 0.5 * D))
    };
    (0..).flat_map(layer).take(count).collect()
}

/// The surface that a line makes as it turns about Y. Each point is its radius and its height.
pub fn turned(outline: &[[f32; 2]]) -> Collider {
    const SIDES: u32 = 48;
    let ring = |&[radius, height]: &[f32; 2]| {
        (0..SIDES)
            .map(move |nth| Quat::from_rotation_y(TAU * nth as f32 / SIDES as f32) * Vec3::new(radius, height, 0.0))
    };
    let quad = |corner: u32| {
        let next = corner / SIDES * SIDES + (corner + 1) % SIDES;
        [[corner, next, next + SIDES], [corner, next + SIDES, corner + SIDES]]
    };
    let triangles = (0..SIDES * (outline.len() as u32 - 1)).flat_map(quad).collect();
    Collider::trimesh(outline.iter().flat_map(ring).collect(), triangles).expect("it is sound")
}

/// A floor at zero, with grains glued to it at random between two radii, half sunk.
pub fn rough_floor(world: &mut World, [inner, outer]: [f32; 2]) {
    let (mut random, cells) = (Random::new(7), (outer / (1.2 * D)) as i32);
    let square = (-cells..=cells).flat_map(|x| (-cells..=cells).map(move |z| Vec3::new(x as f32, 0.0, z as f32)));
    let places = square.map(|cell| (cell + Vec3::new(random.signed(), 0.0, random.signed()) * 0.3) * (1.2 * D));
    let glued =
        places.filter(|&at| (inner..outer).contains(&radial(at))).map(|at| (Particle, Pinned, Position(at), GRIP));
    world.spawn_batch(glued);
    if inner == 0.0 {
        world.spawn((Bounds::floor(0.0), GRIP));
    }
}

/// The slope of the line that fits some points best.
pub fn slope(points: &[(f64, f64)]) -> f64 {
    let mean = |of: &dyn Fn(&(f64, f64)) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let (x, y) = (mean(&|point| point.0), mean(&|point| point.1));
    mean(&|point| (point.0 - x) * (point.1 - y)) / mean(&|point| (point.0 - x).powi(2))
}

/// The share of a region of `volume` that grains fill, counted by their centres.
pub fn filled(world: &mut World, volume: f32, is_within: impl Fn(Vec3) -> bool) -> f64 {
    positions(world).into_iter().filter(|&at| is_within(at)).count() as f64 * f64::from(VOLUME / volume)
}
