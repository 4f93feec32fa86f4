//! Frictionless spheres of 1 kg in a weightless cube, against kinetic theory.

use super::bench::*;
use super::{Finding, Outcome};
use crate::{DT, Random};
use jostle::bevy_ecs::prelude::*;
use jostle::glam::UVec3;
use jostle::prelude::*;
use std::f64::consts::PI;

struct Gas {
    world: World,
    /// Half the side of the cube that the centres can reach, in metres.
    half: f32,
}

impl Gas {
    /// An elastic gas of `side`³ spheres that fill about a share of the space, after it has had 2 s to mix.
    fn new(side: u32, fill: f32) -> Self {
        let (mut world, mut random, pitch) = (world(Vec3::ZERO), Random::new(3), (VOLUME / fill).cbrt());
        let (reach, elastic) = (0.5 * side as f32 * pitch, (Friction(0.0), Restitution(1.0)));
        // Spheres crowd a little against walls, so the cube is between the one that their centres and their skins fill.
        let walls = Vec3::splat(reach + 0.35 * D);
        world.spawn((Bounds::new(-walls, walls), elastic, ReportContacts));
        world.spawn_batch((0..side.pow(3)).map(|nth| {
            let cell = UVec3::new(nth % side, nth / side % side, nth / side / side).as_vec3();
            let velocity = Vec3::new(random.signed(), random.signed(), random.signed());
            (Particle, Position((cell + 0.5) * pitch - reach), Velocity(velocity), Mass(1.0), elastic)
        }));
        run(&mut world, 2.0);
        Self { world, half: walls.x - 0.5 * D }
    }

    fn speeds(&mut self) -> Vec<f64> {
        self.world.query::<&Velocity>().iter(&self.world).map(|velocity| velocity.length().into()).collect()
    }

    /// kT, in joules.
    fn temperature(&mut self) -> f64 {
        let speeds = self.speeds();
        speeds.iter().map(|speed| speed * speed).sum::<f64>() / (3 * speeds.len()) as f64
    }

    /// The share of the space that is filled, three diameters or more from the walls.
    fn fill(&mut self) -> f64 {
        let core = self.half - 3.0 * D;
        filled(&mut self.world, (2.0 * core).powi(3), |at| at.abs().max_element() < core)
    }
}

/// The density of pairs at contact over that of an ideal gas, by Carnahan and Starling.
fn crowding(fill: f64) -> f64 {
    (1.0 - 0.5 * fill) / (1.0 - fill).powi(3)
}

pub fn maxwell() -> Outcome {
    let (mut gas, mut speeds) = (Gas::new(10, 0.1), Vec::new());
    let start = gas.temperature();
    for _ in 0..60 {
        run(&mut gas.world, 1.0);
        speeds.extend(gas.speeds().into_iter().map(|speed| speed / start.sqrt()));
    }
    let law = |speed: f64| (2.0 / PI).sqrt() * speed * speed * (-0.5 * speed * speed).exp();
    let bin = |nth: u32| {
        let count = speeds.iter().filter(|&&speed| (speed * 10.0) as u32 == nth).count();
        (0.1 * f64::from(nth) + 0.05, 10.0 * count as f64 / speeds.len() as f64)
    };
    let histogram: Vec<_> = (0..45).map(bin).collect();
    let excess = histogram.iter().scan(0.0, |sum, &(speed, density)| {
        *sum += 0.1 * (density - law(speed));
        Some(f64::abs(*sum))
    });
    Outcome::from([
        Finding::near("Energy after 60 s over that at the start", gas.temperature() / start, 1.0, 0.01),
        Finding::between("Largest gap to Maxwell's cumulative distribution", excess.fold(0.0, f64::max), 0.0..=0.01),
    ])
    .plotting(["Speed over √(kT/m)", "Density"], histogram, ("Maxwell", law))
}

pub fn pressure() -> Outcome {
    let law = |fill: f64| 1.0 + 4.0 * fill * crowding(fill);
    let measure = |fill: f32| {
        let (mut gas, mut impulse, mut fill, steps) = (Gas::new(24, fill), 0.0, 0.0, 360);
        gas.world.resource_mut::<Messages<ContactStarted>>().clear();
        for _ in 0..steps {
            jostle::step(&mut gas.world, DT);
            impulse += gas.world.resource_mut::<Messages<ContactStarted>>().drain().map(|it| it.impulse).sum::<f32>();
            fill += gas.fill() / f64::from(steps);
        }
        let pressure = f64::from(impulse / (steps as f32 * DT * 24.0 * gas.half * gas.half));
        (fill, pressure * f64::from(VOLUME) / (fill * gas.temperature()))
    };
    let points = [0.05, 0.1, 0.2, 0.3].map(measure);
    let finding =
        |(fill, factor): (f64, f64)| Finding::near(format!("PV/NkT at φ = {fill:.3}"), factor, law(fill), 0.05);
    Outcome::from([points[1], points[3]].map(finding)).plotting(
        ["φ", "PV/NkT"],
        points.into(),
        ("Carnahan and Starling", law),
    )
}

pub fn cooling() -> Outcome {
    let (mut gas, bounce) = (Gas::new(20, 0.1), 0.9);
    let (start, fill) = (gas.temperature(), gas.fill());
    for mut restitution in gas.world.query_filtered::<&mut Restitution, With<Particle>>().iter_mut(&mut gas.world) {
        restitution.0 = bounce as f32;
    }
    // Enskog's rate of collisions, each of which takes its share of the energy.
    let collisions = 24.0 * fill * crowding(fill) * (start / PI).sqrt() / f64::from(D);
    let time = 6.0 / ((1.0 - bounce * bounce) * collisions);
    let sample = |nth: u32| {
        run(&mut gas.world, 0.25);
        (0.25 * f64::from(nth), gas.temperature() / start)
    };
    let curve: Vec<_> = (1..=40).map(sample).collect();
    let straightened: Vec<_> = curve.iter().map(|&(time, share)| (time, share.powf(-0.5))).collect();
    let [early, late] = [&straightened[..20], &straightened[20..]].map(|half| 1.0 / slope(half));
    Outcome::from([
        Finding::near("Haff's time in the first 5 s, s", early, time, 0.1),
        Finding::near("Haff's time in the next 5 s, s", late, time, 0.1),
    ])
    .plotting(["Time, s", "Energy over that at the start"], curve, ("Haff", |at: f64| (1.0 + at / time).powi(-2)))
}
