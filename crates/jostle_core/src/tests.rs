//! The fast searches against their slow, obvious twins, and every SIMD level against the others.

use crate::index::{Hits, Levels, Sphere};
use crate::simd::kernel;
use crate::store::Set;
use crate::*;
use fearless_simd::Level;
use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng};

const STEP: Step = Step { dt: 1.0 / 60.0, substeps: 8, sleep: true, planar: false };

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn random(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

fn in_cube(random: &mut TestRng) -> Vec3 {
    Vec3::from(std::array::from_fn(|_| random.random_range(-1.0..1.0)))
}

/// Particles in a box of any shape, a few of them huge, fast, far away, immovable or on another layer.
fn cloud(seed: u8, count: u32, shape: Vec3, speed: f32) -> Solver {
    let mut random = random(seed);
    let half = shape * (0.003 * count as f32 / shape.element_product()).cbrt();
    let mut solver = Solver::default();
    for key in 0..count {
        let mut rare = |factor: f32| if random.random_ratio(1, 150) { factor } else { 1.0 };
        let (size, haste, distance, lightness, layer) = (rare(20.0), rare(100.0), rare(1e4), rare(0.0), rare(2.0));
        let particle = Particle {
            position: in_cube(&mut random) * half * distance,
            velocity: in_cube(&mut random) * speed * haste,
            acceleration: Vec3::NEG_Y * 9.81 * lightness,
            radius: random.random_range(0.05..0.1) * size,
            inverse_mass: lightness,
            damping: 0.1 * lightness,
            surface: Surface { restitution: random.random_range(0.0..1.0), friction: 0.4, resistance: 0.05 },
            filter: Filter { memberships: layer as u32, filters: 1 },
            spin: (key % 3 == 0).then_some(Vec3::X),
            ..Particle::default()
        };
        solver.insert(Key(key), &particle);
    }
    solver
}

fn step(solver: &mut Solver, workers: Workers) {
    solver.begin_step(workers, STEP);
    for _ in 0..8 {
        solver.integrate(workers);
        solver.broad_phase(workers);
        solver.narrow_phase(workers);
        solver.walls(workers);
        solver.advance(workers);
    }
    solver.end_step(workers);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_sweep_lists_what_all_pairs_would(
        seed: u8,
        count in prop_oneof![0..40u32, 40..600u32, 2000..4200u32],
        shape in prop::array::uniform3(prop_oneof![Just(1.0f32), Just(30.0)]),
        speed in prop_oneof![Just(0.0f32), Just(3.0), Just(40.0)],
    ) {
        let mut solver = cloud(seed, count, shape.into(), speed);
        solver.begin_step(Workers::default(), STEP);
        solver.integrate(Workers::default());
        solver.broad_phase(Workers::default());

        let (list, particles) = (&solver.list, &solver.store[Set::Crowd]);
        let (span, mut pairs) = (f64::from(list.index.plan.span), 0);
        for b in 0..particles.len() {
            // One with four of its own size deep inside it may be in a crowd, and then keeps only some of its pairs.
            let size = |a: usize| particles.offset[a].w().min(particles.offset[b].w());
            let is_deep = |&a: &usize| particles.anchor[a].xyz().distance(particles.anchor[b].xyz()) < 1.4 * size(a);
            let is_crowded = (b + 1..particles.len()).filter(is_deep).count() >= 4;
            for a in b + 1..particles.len() {
                let apart = (particles.anchor[b].xyz() - particles.anchor[a].xyz()).as_dvec3();
                let closing = (list.course[a].xyz() - list.course[b].xyz()).as_dvec3();
                let time = (apart.dot(closing) / closing.length_squared().max(1e-30)).clamp(0.0, span);
                let nearness = (apart - closing * time).length() / f64::from(particles.anchor[a].w() + particles.anchor[b].w());
                let listed = list.is_listed(a, b);
                pairs += usize::from(listed);
                if (nearness - 1.0).abs() > 1e-4 && (listed || !is_crowded) {
                    assert_eq!(listed, nearness < 1.0 && broad_phase::collide(particles, &solver.springs.knots, a, b), "{a} and {b}");
                }
            }
        }
        prop_assert_eq!(pairs, list.pair_count(), "a pair is listed twice");
    }

    #[test]
    fn levels_find_what_testing_every_sphere_would(seed: u8, first in 0..400u32, later in 0..600u32) {
        let mut random = random(seed);
        let mut sphere = || Sphere { centre: in_cube(&mut random) * 20.0, reach: random.random_range(0.1f32..1.5).powi(4) };
        let spheres: Vec<Sphere> = (0..first + later).map(|_| sphere()).collect();
        let mut levels = Levels::default();
        levels.refill(spheres.iter().copied().zip(0..first));
        (first..first + later).for_each(|owner| levels.insert(spheres[owner as usize], owner));

        for probe in (0..20).map(|_| sphere()) {
            let mut hits = Hits::default();
            hits.begin(16, 0.1);
            kernel!(Level::new(), simd => levels.search(simd, probe, &mut hits));
            hits.found.sort_unstable();
            let touches = |other: Sphere| other.centre.distance(probe.centre) < other.reach + probe.reach;
            let expected: Vec<u32> = (0..first + later).filter(|&owner| touches(spheres[owner as usize])).collect();
            prop_assert_eq!(hits.found, expected);
        }
    }
}

/// This processor's best level, those below it, and plain scalar code.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline(), Level::fallback()];
    #[cfg(target_arch = "x86_64")]
    levels.extend([best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)].into_iter().flatten());
    levels
}

#[test]
fn neither_the_simd_level_nor_cloning_changes_a_bit() {
    const COUNT: u32 = 2500;
    let bits = |simd: Level, clones: bool| {
        let mut solver = cloud(7, COUNT, Vec3::ONE, 6.0);
        let (min, max) = (Vec3::splat(-2.0), Vec3::new(2.0, f32::INFINITY, 2.0));
        let surface = Surface { restitution: 0.2, friction: 0.5, resistance: 0.0 };
        solver.set_enclosures(
            [Enclosure { min, max, surface, filter: Filter::default(), reports: false, name: 0 }].into_iter(),
        );
        for _ in 0..30 {
            step(&mut solver, Workers { simd, team: None });
            if clones {
                solver = solver.clone();
            }
        }
        let states = (0..COUNT).map(|key| solver.state(Key(key)).unwrap());
        states
            .flat_map(|(position, velocity)| [position, velocity])
            .flat_map(|v| v.to_array().map(f32::to_bits))
            .collect()
    };
    let expected: Vec<u32> = bits(Level::new(), true);
    assert!(expected.iter().all(|&bits| f32::from_bits(bits).is_finite()));
    for level in levels() {
        assert!(bits(level, false) == expected, "{level:?}");
    }
}
