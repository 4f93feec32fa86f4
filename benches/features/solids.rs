//! Each shape of collider, rigid bodies and characters.

use crate::table::{Baseline, Table, Work, timing};
use crate::{TOUCH, square, stepping, steps, world};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;

/// Particles are dropped for so many steps, and then dropped again.
const FALL: usize = 40;

/// Particles 25 cm apart fall on a floor, with one of `shape` for each hundred of them.
fn rain(count: usize, shape: Option<&Collider>) -> Work {
    let mut world = world();
    world.spawn(Bounds::floor(-0.5));
    for at in square(count / 100, 2.5) {
        world.spawn_batch(shape.map(|shape| (shape.clone(), Position(at))));
    }
    world.spawn_batch(square(count, 0.25).map(|at| (Particle, Position(at + Vec3::Y * 1.2))));
    steps(&mut world, 25);
    let start = Snapshot::take(&mut world);
    Box::new(move || {
        start.restore(&mut world);
        steps(&mut world, 1);
        crate::table::time(|| steps(&mut world, FALL)) / FALL as u32
    })
}

fn shapes() -> Result<Vec<(&'static str, Collider)>, ShapeError> {
    let corners: Vec<_> = Vec3::AXES.iter().flat_map(|&axis| [axis, -axis]).collect();
    let faces = vec![[0, 2, 4], [4, 2, 1], [1, 2, 5], [5, 2, 0], [4, 3, 0], [1, 3, 4], [5, 3, 1], [0, 3, 5]];
    let hill = |x: i32| Vec::from_iter((-8..=8).map(|z: i32| 0.6 - (x * x + z * z) as f32 / 128.0));
    let part = |at: Vec3| (at * 0.5, Quat::IDENTITY, Collider::cuboid(0.8, 0.8, 0.8));
    Ok(vec![
        ("spheres", Collider::sphere(1.0)),
        ("cuboids", Collider::cuboid(1.8, 1.0, 1.8)),
        ("capsules", Collider::capsule(0.8, 0.4)),
        ("cylinders", Collider::cylinder(1.0, 1.0)),
        ("cones", Collider::cone(1.0, 1.0)),
        ("hulls", Collider::convex_hull(&corners)?),
        ("meshes", Collider::trimesh(corners.clone(), faces.clone())?),
        ("solid meshes", Collider::solid_mesh(corners.clone(), faces)?),
        ("heightfields", Collider::heightfield(&Vec::from_iter((-8..=8).map(hill)), 2.0, 2.0)?),
        ("compounds", Collider::compound(corners.iter().copied().map(part))?),
    ])
}

pub fn rows(table: &mut Table) {
    let floor: Baseline = ("the floor alone", |count| rain(count, None));
    for (name, shape) in shapes().expect("they are sound") {
        table.row(&format!("Particles falling on {name}"), [900, 10_000], |count| rain(count, Some(&shape)), floor);
    }

    let stacks = |count| {
        let mut world = world();
        world.spawn(Bounds::floor(-0.5));
        let places = square(count / 5, 1.5).flat_map(|at| (0..5).map(move |nth| at + Vec3::Y * nth as f32));
        world.spawn_batch(places.map(|at| (RigidBody, Collider::cuboid(1.0, 1.0, 1.0), Position(at))));
        steps(&mut world, 60);
        stepping(world)
    };
    table.row("Bodies in stacks of five", [100, 10_000], stacks, TOUCH);
    let walking = |count| {
        let mut world = world();
        world.spawn(Bounds::floor(-0.9));
        world.spawn_batch(
            square(count, 3.0).map(|at| (Collider::cuboid(1.0, 0.4, 1.0), Position(at + Vec3::NEG_Y * 0.9))),
        );
        world.spawn_batch(square(count, 3.0).map(|at| (Character::default(), Position(at + Vec3::X))));
        let (mut characters, mut turn) = (world.query::<&mut Character>(), 0.0);
        timing(move || {
            turn += 0.05;
            characters
                .iter_mut(&mut world)
                .for_each(|mut it| it.walk = Quat::from_rotation_y(turn) * Vec3::NEG_X * 2.0);
            steps(&mut world, 1);
        })
    };
    table.row("Characters walking over steps", [10, 1000], walking, TOUCH);
}
