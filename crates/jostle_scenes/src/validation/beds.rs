//! Grains at rest.

use super::bench::*;
use super::{Finding, Outcome};
use jostle::prelude::*;
use std::f32::consts::PI;

pub fn packing() -> Outcome {
    let pour = |friction: f32| {
        let (mut world, radius) = (world(Vec3::NEG_Y * G), 10.0 * D);
        let surface = (Friction(friction), GRIP.1);
        world.spawn((turned(&[[radius, -D], [radius, 80.0 * D]]), surface));
        rough_floor(&mut world, [0.0, radius]);
        for at in column(8000, radius, D) {
            world.spawn(grain(at)).insert(surface);
        }
        run(&mut world, 12.0);
        let (core, heights) = (radius - 3.0 * D, 4.0 * D..17.0 * D);
        filled(&mut world, PI * core * core * (heights.end - heights.start), |at| {
            radial(at) < core && heights.contains(&at.y)
        })
    };
    [
        Finding::between("φ without friction", pour(0.0), 0.625..=0.655),
        Finding::between("φ with friction and spin", pour(0.5), 0.57..=0.61),
    ]
    .into()
}

/// As in Janssen's own experiment, the floor is a piston on a spring balance, which gives a little.
pub fn silo() -> Outcome {
    let (radius, grain_weight) = (4.0 * D, 1000.0 * VOLUME * G);
    let weigh = |count: usize| {
        let mut world = world(Vec3::NEG_Y * G);
        world.spawn((turned(&[[radius, -9.0 * D], [radius, 200.0 * D]]), GRIP, Layers::new(2, 1)));
        let slide = LockedAxes { translation: [true, false, true].into(), ..LockedAxes::ROTATION };
        let plate = (Collider::cylinder(radius + D, D), Position(Vec3::Y * -0.5 * D), GRIP, Layers::new(2, 1));
        let piston = world.spawn((RigidBody, plate, slide, GravityScale(0.0))).id();
        let balance = Spring::new(Vec3::Y * -20.5 * D, piston, 20.0 * D, 2e5).with_damping(4e4);
        let balance = world.spawn((balance, Tension::default())).id();
        world.spawn_batch(column(count, radius, 0.0).into_iter().map(grain));
        run(&mut world, 12.0);
        (count as f64, f64::from(-world.get::<Tension>(balance).expect("it is there").0 / grain_weight))
    };
    let loads = [100, 250, 500, 1000, 1500, 2000, 3000, 4000].map(weigh);
    let limit = loads[7].1;
    Outcome::from([
        Finding::between("Share of a shallow fill that the floor carries", loads[0].1 / loads[0].0, 0.7..=1.0),
        Finding::between("Share of what is added, from 35 to 70 diameters deep", slope(&loads[5..]), -0.05..=0.05),
    ])
    .plotting(
        ["Grains in the silo", "Grains' weights on the floor"],
        loads.into(),
        ("Janssen's curve to the same limit", |count: f64| limit * (1.0 - (-count / limit).exp())),
    )
}
