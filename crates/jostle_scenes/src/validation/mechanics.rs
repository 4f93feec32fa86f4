//! A few bodies, against the textbook.

use super::bench::*;
use super::{Finding, Outcome};
use crate::DT;
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use std::f64::consts::TAU;

pub fn collision() -> Outcome {
    let (mut speed, mut momentum) = (0f32, 0f32);
    for (mass, bounce) in [0.01, 1.0, 3.0, 1e3].into_iter().flat_map(|mass| [0.0, 0.3, 0.8, 1.0].map(|it| (mass, it))) {
        let mut world = world(Vec3::ZERO);
        let pair = [(1.0, 2.0), (mass, -1.0)].map(|(mass, speed)| {
            let start = (Position(Vec3::X * -0.2 * speed), Velocity(Vec3::X * speed));
            world.spawn((Particle, start, Mass(mass), Restitution(bounce))).id()
        });
        run(&mut world, 0.5);
        let ([a, b], common) = (pair.map(|it| velocity(&world, it).x), (2.0 - mass) / (1.0 + mass));
        speed =
            speed.max((a - common + bounce * (2.0 - common)).abs()).max((b - common - bounce * (1.0 + common)).abs());
        momentum = momentum.max((a + mass * b - (2.0 - mass)).abs() / (2.0 + mass));
    }
    [
        Finding::between("Worst error in a velocity, as a share of the approach", speed / 3.0, 0.0..=1e-3),
        Finding::between("Worst error in the momentum, as a share", momentum, 0.0..=1e-6),
    ]
    .into()
}

pub fn cradle() -> Outcome {
    let mut world = world(Vec3::ZERO);
    let ball = |x: f32| (Particle, Position(Vec3::X * x), Restitution(1.0));
    world.spawn((ball(-2.0 * D), Velocity(Vec3::X)));
    let row: Vec<Entity> = world.spawn_batch((0..5).map(|nth| ball(D * nth as f32))).collect();
    run(&mut world, 1.0);
    [Finding::between("Share of the speed that the last of five leaves with", velocity(&world, row[4]).x, 0.95..=1.001)]
        .into()
}

pub fn rolling() -> Outcome {
    let (mut world, tilt) = (world(Vec3::NEG_Y * G), Quat::from_rotation_z(-0.35));
    world.spawn(Collider::half_space(tilt * Vec3::Y));
    let ball = world.spawn((Particle, Position(tilt * Vec3::Y * 0.5 * D), AngularVelocity::default())).id();
    run(&mut world, 2.0);
    let share = velocity(&world, ball).length() / (2.0 * G * f32::sin(0.35));
    [Finding::near("Rolling acceleration over sliding", share, 5.0 / 7.0, 0.01)].into()
}

pub fn oblique() -> Outcome {
    let (mut world, surface) = (world(Vec3::ZERO), (Restitution(0.98), Friction(0.092)));
    world.spawn((Bounds::floor(0.0), surface));
    let start = (Position(Vec3::Y * 0.05), Velocity(Vec3::new(0.75f32.sqrt(), -0.5, 0.0) * 3.9));
    let ball = world.spawn((Particle, start, Radius(2.5e-3), surface, AngularVelocity::default())).id();
    run(&mut world, 0.1);
    let spin = world.get::<AngularVelocity>(ball).expect("it is there").length();
    [
        Finding::near("Speed along the wall, m/s", velocity(&world, ball).x, 3.022, 0.01),
        Finding::near("Spin, rad/s", spin, 355.0, 0.01),
    ]
    .into()
}

pub fn catenary() -> Outcome {
    let mut world = world(Vec3::NEG_Y * G);
    let rope = SoftBody::rope(Vec3::ZERO, Vec3::X, 1.2, 40).pinned_where(|at| at.y == 0.0).with(Damping(2.0));
    let rope = rope.spawn_in(&mut world).expect("it is sound").particles;
    run(&mut world, 10.0);
    let place = |&it: &Entity| world.get::<Position>(it).map(|at| (f64::from(at.x), f64::from(at.y)));
    let shape: Vec<_> = rope.iter().filter_map(place).collect();
    // The root of 2a·sinh(1/2a) = 1.2.
    let a = 0.469_54;
    Outcome::from([Finding::near("Sag, m", -shape[20].1, 0.2923, 0.01)]).plotting(
        ["Along, m", "Height, m"],
        shape,
        ("Catenary", |x: f64| a * (((x - 0.5) / a).cosh() - (0.5 / a).cosh())),
    )
}

pub fn spring() -> Outcome {
    let (mut world, ratio) = (world(Vec3::ZERO), 0.1);
    let weight = world.spawn((Particle, Position(Vec3::X), Mass(1.0))).id();
    world.spawn(Spring::new(Vec3::X * -2.0, weight, 2.0, (TAU * TAU) as f32).with_damping((2.0 * ratio * TAU) as f32));
    let sample = |step: u32| {
        jostle::step(&mut world, DT);
        (f64::from(step as f32 * DT), f64::from(world.get::<Position>(weight).expect("it is there").x))
    };
    let track: Vec<_> = (1..=240).map(sample).collect();
    let falls = track.array_windows().filter(|[a, b]| a.1 > 0.0 && b.1 <= 0.0);
    let falls: Vec<f64> = falls.map(|[a, b]| a.0 + (b.0 - a.0) * a.1 / (a.1 - b.1)).collect();
    let peaks: Vec<f64> = track.array_windows().filter(|[a, b, c]| a.1 < b.1 && b.1 >= c.1).map(|it| it[1].1).collect();
    let slower = f64::sqrt(1.0 - ratio * ratio);
    let exact =
        |t: f64| (-ratio * TAU * t).exp() * ((slower * TAU * t).cos() + ratio / slower * (slower * TAU * t).sin());
    Outcome::from([
        Finding::near("Period, s", (falls[3] - falls[0]) / 3.0, 1.0 / slower, 0.01),
        Finding::near("Each peak over the last", (peaks[2] / peaks[0]).sqrt(), 0.532, 0.03),
    ])
    .plotting(["Time, s", "Stretch, m"], track.into_iter().step_by(3).collect(), ("Exact", exact))
}
