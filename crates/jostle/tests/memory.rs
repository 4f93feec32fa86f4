//! What a step allocates. The allocator counts for the whole process, so this is one test in a binary of its own.

use jostle::prelude::*;
use jostle_scenes::{Engine, Jostle, Kind, Scene};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn memory_is_small_and_steady_and_grows_with_the_job() {
    let scene = Scene::new(Kind::Pile, 10_000, 1);
    let mut pile = Jostle::new(&scene, 1, "");
    let region = Region::new(ALLOCATOR);
    (0..200).for_each(|_| pile.step());
    let each = (region.change().bytes_allocated - region.change().bytes_deallocated) / scene.balls.len();
    println!("{each} bytes a particle");
    assert!(each <= 600, "{each} bytes a particle");

    // A teleport makes each step sort the particles and list their pairs again.
    let churn = |pile: &mut Jostle| {
        for step in 0..20 {
            pile.world.get_mut::<Position>(pile.balls[9999]).unwrap().0 = Vec3::Y * (20 + step % 2) as f32;
            pile.step();
        }
    };
    (0..5).for_each(|_| churn(&mut pile));
    let region = Region::new(ALLOCATOR);
    churn(&mut pile);
    assert_eq!((region.change().allocations, region.change().reallocations), (0, 0));

    let come_and_go = |count| {
        let region = Region::new(ALLOCATOR);
        let mut pile = Jostle::new(&Scene::new(Kind::Pile, count, 1), 1, "");
        pile.step();
        pile.replace(count, &[]);
        pile.step();
        assert_eq!(pile.world.resource::<StepStats>().particles, 0);
        region.change().bytes_allocated
    };
    assert!(come_and_go(100_000) < 11 * come_and_go(10_000));
}
