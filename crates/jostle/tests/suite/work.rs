//! The work that a step does, counted. The benchmarks time the same scenes.

use crate::rig::*;
use jostle_scenes::Awkward;

/// Pairs tested and solved in some steps, with a sweep counted as the hundred tests that it costs.
fn work(world: &mut World, steps: usize) -> usize {
    let in_a_step = |_| {
        world.run(1);
        let stats = world.stats();
        stats.tested + 8 * stats.pairs + 100 * stats.swept
    };
    (0..steps).map(in_a_step).sum()
}

#[test]
fn no_outlier_ruins_the_broad_phase() {
    let work = |awkward: Awkward| work(&mut played(&awkward.scene(10_000), 0).world, 60);
    let plain = work(Awkward::Plain);
    for awkward in Awkward::ALL {
        let ratio = work(awkward) as f32 / plain as f32;
        assert!(ratio < 3.0, "{awkward:?} takes {ratio} times the work");
    }
}

#[test]
fn particles_at_one_point_cost_in_proportion_to_their_number() {
    let work = |count| {
        let mut world = weightless();
        world.spawn_batch(std::iter::repeat_n(Particle, count));
        work(&mut world, 2)
    };
    assert!(work(20_000) < 13 * work(2000));
}

#[test]
fn a_crowd_lists_few_pairs_all_the_while_that_it_spreads() {
    let mut world = weightless();
    world.spawn_batch(std::iter::repeat_n(Particle, 3000));
    for _ in 0..60 {
        world.run(1);
        assert!(world.stats().pairs < 16 * 3000, "{}", world.stats());
    }
}

#[test]
fn a_pile_at_rest_lists_no_pairs() {
    let mut world = resting_pile().world;
    world.run(120);
    assert_eq!((world.stats().listings, world.stats().swept), (0, 0));
    assert!(world.stats().pairs > 600);
}
