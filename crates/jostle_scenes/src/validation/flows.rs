//! Grains that flow, and stop.

use super::bench::*;
use super::{Curve, Finding, Outcome, Plot};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use std::f32::consts::PI;

/// The share of the space that grains fill in the lower part of a column.
fn bulk(world: &mut World, radius: f32, height: f32) -> f64 {
    filled(world, PI * radius * radius * (height - 2.0 * D), |at| {
        radial(at) < radius && (2.0 * D..height).contains(&at.y)
    })
}

pub fn hopper() -> Outcome {
    let (radius, count) = (11.0 * D, 20_000);
    let mut full = world(Vec3::NEG_Y * G);
    full.spawn((turned(&[[radius, 0.0], [radius, 120.0 * D]]), GRIP));
    let shutter = full.spawn((Collider::half_space(Vec3::Y), GRIP)).id();
    rough_floor(&mut full, [6.0 * D, radius]);
    full.spawn((Collider::half_space(Vec3::Y), Position(Vec3::Y * -8.0 * D), Drain));
    // Dropped all at once, the grains would ram themselves denser than a poured bed, whose density the law takes.
    for _ in 0..4 {
        let top = positions(&mut full).iter().map(|at| at.y).fold(0.0, f32::max);
        full.spawn_batch(column(count / 4, radius, top + D).into_iter().map(grain));
        run(&mut full, 2.0);
    }
    let fill = bulk(&mut full, radius - 2.0 * D, 20.0 * D);
    full.despawn(shutter);
    let filled = Snapshot::take(&mut full);

    let (mut findings, mut plot) =
        (Vec::new(), Plot { axes: ["Time, s", "Grains that have left"], measured: vec![], expected: vec![] });
    for width in [7.0, 10.0] {
        filled.restore(&mut full);
        full.spawn((turned(&[[0.5 * width * D, 0.0], [radius + D, 0.0]]), GRIP));
        let mut curve = Curve::new();
        while curve.last().is_none_or(|&(time, gone)| gone < 0.7 * count as f64 && time < 90.0) {
            run(&mut full, 0.5);
            let left = positions(&mut full).iter().filter(|at| at.y > 0.0).count();
            curve.push((0.5 * (curve.len() + 1) as f64, (count - left) as f64));
        }
        let beverloo = fill * f64::from(G.sqrt() * ((width - 1.4) * D).powf(2.5) / VOLUME);
        let (high, low) = curve[2..].split_at(curve.len() / 2);
        findings.push(Finding::between(
            format!("C, through {width} diameters"),
            slope(&curve[2..]) / beverloo,
            0.48..=0.65,
        ));
        findings.push(Finding::near(
            "Its flow when half as full, over that at first",
            slope(low) / slope(high),
            1.0,
            0.1,
        ));
        let end = curve[curve.len() - 1].0;
        plot.expected
            .push((format!("Beverloo, {width} diameters, C = 0.58"), vec![(0.0, 0.0), (end, 0.58 * beverloo * end)]));
        plot.measured.push((format!("Jostle, {width} diameters"), curve));
    }
    Outcome { findings, plot: Some(plot) }
}

/// The mean depth of the grains in each ring around the Y axis, as if they filled 60% of it. Both are in diameters.
fn profile(world: &mut World, width: f32) -> Curve {
    let mut counts = [0.0; 45];
    for at in positions(world) {
        counts.get_mut((radial(at) / width) as usize).into_iter().for_each(|count| *count += 1.0);
    }
    let ring = |(nth, count): (usize, f32)| {
        let middle = (nth as f32 + 0.5) * width;
        (f64::from(middle / D), f64::from(count * VOLUME / (0.6 * 2.0 * PI * middle * width * D)))
    };
    counts.into_iter().enumerate().map(ring).collect()
}

/// A deposit ends where it is half a grain deep.
pub fn collapse() -> Outcome {
    let (radius, mut findings, mut measured) = (20.0 * D, Vec::new(), Vec::new());
    for aspect in [0.7, 1.3, 3.0] {
        let mut world = world(Vec3::NEG_Y * G);
        rough_floor(&mut world, [0.0, 5.0 * radius]);
        let tube = world.spawn((turned(&[[radius, 0.0], [radius, 200.0 * D]]), Friction(0.0))).id();
        let count = (0.58 * PI * radius.powi(3) * aspect / VOLUME) as usize;
        world.spawn_batch(column(count, radius, D).into_iter().map(grain));
        run(&mut world, 5.0);
        let height = 2.0 * positions(&mut world).iter().map(|at| at.y).sum::<f32>() / count as f32;
        world.despawn(tube);
        run(&mut world, 8.0);

        let (depths, aspect) = (profile(&mut world, 2.0 * D), f64::from(height / radius));
        let [inner, outer] = depths.array_windows().find(|[_, outer]| outer.1 < 0.5).expect("it has an edge");
        let edge = inner.0 + (outer.0 - inner.0) * (inner.1 - 0.5) / (inner.1 - outer.1);
        let expected = if aspect < 1.7 { 1.24 * aspect } else { 1.6 * aspect.sqrt() };
        let spread = edge * f64::from(D / radius) - 1.0;
        findings.push(Finding::near(format!("Spread in radii, at a = {aspect:.2}"), spread, expected, 0.25));
        measured.push((format!("a = {aspect:.2}"), depths));
    }
    Outcome { findings, plot: Some(Plot { axes: PROFILE, measured, expected: Vec::new() }) }
}

const PROFILE: [&str; 2] = ["From the axis, in diameters", "Depth, in diameters"];

/// A heap's angle is that of its flank, from four fifths of its height to one fifth.
pub fn heap() -> Outcome {
    let pour = |resistance: f32| {
        let mut world = world(Vec3::NEG_Y * G);
        rough_floor(&mut world, [0.0, 45.0 * D]);
        let rough = (AngularVelocity::default(), GRIP, RollingResistance(resistance));
        let stream =
            Emitter::per_second(120.0).with_shape(EmitterShape::Disc(3.0 * D)).with_velocity(Vec3::NEG_Y * 2.0);
        let spout = world.spawn((stream.with_seed(1).with(rough), Position::default())).id();
        for _ in 0..60 {
            let resting = world
                .query::<(&Position, &Velocity)>()
                .iter(&world)
                .filter(|it| it.1.length() < 0.3)
                .map(|it| it.0.y)
                .fold(0.0, f32::max);
            world.entity_mut(spout).insert(Position(Vec3::Y * (resting + 5.0 * D)));
            run(&mut world, 1.0);
        }
        world.despawn(spout);
        [5.0, 20.0].map(|seconds| {
            run(&mut world, seconds);
            let depths = profile(&mut world, D);
            let flank = depths.iter().copied().filter(|point| (0.2..0.8).contains(&(point.1 / depths[2].1)));
            ((-slope(&Vec::from_iter(flank))).atan().to_degrees(), depths)
        })
    };
    let [[_, (low, low_depths)], [(fresh, _), (high, high_depths)]] = [0.05, 0.1].map(pour);
    let findings = vec![
        Finding::between("Angle at a rolling resistance of 0.05, degrees", low, 15.0..=35.0),
        Finding::between("Its rise at 0.1, degrees", high - low, 3.0..=15.0),
        Finding::between("Its fall in 20 s of standing, degrees", fresh - high, -0.1..=0.1),
    ];
    let measured = vec![("Rolling resistance 0.05".into(), low_depths), ("Rolling resistance 0.1".into(), high_depths)];
    Outcome { findings, plot: Some(Plot { axes: PROFILE, measured, expected: Vec::new() }) }
}
