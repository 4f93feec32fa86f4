//! Cloth, jelly, sway, bones and cages.

use crate::table::{Baseline, Table, Work, time, timing};
use crate::{TOUCH, in_cube, square, stepping, steps, world};
use bevy_transform::components::Transform;
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_scenes::Random;

/// How long a soft body is followed from its fall, in steps.
const FALL: usize = 120;

/// The mean step of a soft body that falls onto a sphere.
fn fall(plan: SoftBody) -> Work {
    let mut world = world();
    world.spawn((Collider::sphere(0.5), Friction(0.8)));
    world.spawn(Bounds::floor(-1.0));
    plan.spawn_in(&mut world).expect("the plan is sound");
    steps(&mut world, 1);
    let (start, mut taken) = (Snapshot::take(&mut world), 0);
    Box::new(move || {
        if taken % FALL == 0 {
            start.restore(&mut world);
            steps(&mut world, 1);
        }
        taken += FALL / 10;
        time(|| steps(&mut world, FALL / 10)) / (FALL / 10) as u32
    })
}

fn swaying(count: usize, sway: Sway, wind: Option<Force>) -> Work {
    let mut world = world();
    world.spawn_batch(wind);
    let sway = Sway { velocity: Vec3::X, damping_ratio: 0.0, ..sway };
    world.spawn_batch(square(count, 0.4).map(|at| (sway, Position(at))));
    stepping(world)
}

/// Limbs of four bones, with something on the end of each.
fn limbs(count: usize, end: impl Bundle + Clone) -> Work {
    let mut world = world();
    for at in square(count, 1.0) {
        let root = world.spawn(Transform::from_translation(at)).id();
        let tip =
            (0..4).fold(root, |parent, _| world.spawn((Transform::from_xyz(0.2, 0.1, 0.0), ChildOf(parent))).id());
        world.entity_mut(tip).insert(end.clone());
    }
    stepping(world)
}

fn cage(count: usize) -> Work {
    let (mut world, mut random) = (world(), Random::new(1));
    let stalk = world.spawn(Sway { velocity: Vec3::X, ..Sway::Y }).id();
    steps(&mut world, 1);
    let mut normals: Vec<_> = (0..count).map(|_| in_cube(&mut random).normalize()).collect();
    let mut positions: Vec<_> = normals.iter().map(|normal| 0.5 * (normal + Vec3::Y)).collect();
    let binding = Cage::around(&Sway::Y, 1.0).bind(&positions, &normals).expect("it encloses them");
    timing(move || binding.deform(world.get(stalk).expect("it sways"), &mut positions, &mut normals))
}

pub fn rows(table: &mut Table) {
    let cloth = |count: usize| {
        fall(SoftBody::cloth(Vec3::new(-1.0, 0.55, -1.0), [Vec3::X * 2.0, Vec3::Z * 2.0], [count.isqrt() as u32; 2]))
    };
    table.row("Cloth falling on a sphere", [400, 10_000], cloth, TOUCH);
    let jelly = |count| fall(SoftBody::jelly(Vec3::Y * 1.1, Vec3::ONE, [(count as f32).cbrt().round() as u32; 3]));
    table.row("Jelly", [125, 4096], jelly, TOUCH);

    let (sizes, wind) = ([100, 10_000], Force::wind(Vec3::X * 3.0, 1.0));
    table.row("Sway chains", sizes, |count| swaying(count, Sway::Y, None), TOUCH);
    table.row("In a wind, keeping length", sizes, |count| swaying(count, Sway::Y.keeping_length(), Some(wind)), TOUCH);
    let jiggle = (Jiggle { bones: 4 }, Sway { gravity_scale: 1.0, ..Sway::default() });
    table.row("Limbs that jiggle", [10, 1000], |count| limbs(count, jiggle), TOUCH);
    table.row("Limbs that reach", [10, 1000], |count| limbs(count, Reach::new(4, Vec3::Y * 0.5)), TOUCH);
    let copying: Baseline = ("copying them", |count| {
        let (from, mut to) = (vec![[Vec3::ONE; 2]; count], vec![[Vec3::ZERO; 2]; count]);
        timing(move || std::hint::black_box(&mut to).copy_from_slice(&from))
    });
    table.row("Vertices in a cage", [100, 100_000], cage, copying);
}
