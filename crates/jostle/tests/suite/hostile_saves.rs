//! No bytes may make a game panic or hang, when it loads them or in the steps after.

use crate::rig::*;
use jostle_scenes::{load_and_play, saved_game};

/// Changes a few bytes of a save, most of them in the solver's state, which is its last part.
fn damaged(save: &[u8], compact_len: usize, random: &mut Random) -> Vec<u8> {
    let mut below = |count: usize| ((0.5 + 0.5 * random.signed()) * count as f32) as usize % count;
    let mut bytes = save.to_vec();
    for _ in 0..1 + below(3) {
        let first = if below(4) == 0 { 12 } else { compact_len };
        let at = first + below(bytes.len() - first - 8);
        let number = [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e-30, 1e6, 1e11, -3e38][below(8)];
        match below(6) {
            0 => bytes[at] ^= 1 << below(8),
            1 => bytes[at] = below(256) as u8,
            2 => bytes[at] = below(10) as u8,
            3 => bytes[at] = bytes[at].wrapping_add([1, 255][below(2)]),
            _ => bytes[at..at + 4].copy_from_slice(&number.to_le_bytes()),
        }
    }
    bytes
}

/// Returns how many of the damaged saves were loaded and played.
fn play_damaged(each: u64) -> usize {
    let play = |moment: usize| {
        let snapshot = Snapshot::take(&mut saved_game(moment));
        let (save, compact_len) = (snapshot.to_bytes(), snapshot.to_compact_bytes().len());
        assert!(save.len() > 2 * compact_len && load_and_play(&save));
        let is_played = |&seed: &u64| {
            let bytes = damaged(&save, compact_len, &mut Random::new(seed));
            std::panic::catch_unwind(|| load_and_play(&bytes))
                .unwrap_or_else(|_| panic!("moment {moment}, seed {seed}"))
        };
        (0..each).filter(is_played).count()
    };
    (0..jostle_scenes::SAVED_MOMENTS).map(play).sum()
}

#[test]
fn damaged_saves_with_a_mended_checksum_are_refused_or_play_on() {
    let played = play_damaged(600);
    assert!((300..600 * jostle_scenes::SAVED_MOMENTS).contains(&played), "{played}");
}

#[test]
#[ignore = "takes a quarter of an hour"]
fn many_damaged_saves_are_refused_or_play_on() {
    println!("{} were played", play_damaged(30_000));
}

#[test]
fn a_save_that_would_make_far_more_than_it_holds_is_refused() {
    let hills = vec![vec![0.0; 200]; 200];
    let hills = Collider::heightfield(&hills, 9.0, 9.0).unwrap();
    let worlds: [&dyn Fn(&mut World); 3] = [
        &|world| (0..3).for_each(|_| _ = world.spawn(Emitter::burst(400_000))),
        &|world| _ = world.spawn(Emitter::burst(200).with(Emitter::burst(200).with(Emitter::burst(200)))),
        &|world| (1..500).for_each(|nth| _ = world.spawn((hills.clone(), ColliderScale(Vec3::splat(nth as f32))))),
    ];
    for fill in worlds {
        let mut world = world();
        fill(&mut world);
        let mut bytes = Vec::new();
        assert_eq!(warnings(|| bytes = Snapshot::take(&mut world).to_bytes()).len(), 1);
        let refusal = Snapshot::from_bytes(&bytes);
        assert!(matches!(refusal, Err(SnapshotError::TooLarge(_))), "{refusal:?}");
    }
}

#[test]
fn sparks_with_short_lives_give_few_sparks_of_their_own_so_their_save_loads() {
    let mut world = world();
    world.spawn(Emitter::per_second(2000.0).with_lifetime(0.05).with(Emitter::per_second(600.0).with_lifetime(0.1)));
    world.run(10);
    Snapshot::from_bytes(&Snapshot::take(&mut world).to_compact_bytes()).unwrap();
}

#[test]
fn compounds_that_lie_too_deep_are_refused_before_they_overflow_the_stack() {
    let nested = |depth: usize| {
        let start = "Compound([((0, 0, 0), (0, 0, 0, 1), ".repeat(depth);
        let text = format!("{start}Sphere(radius: 1){}", ")])".repeat(depth));
        ron::Options::default().without_recursion_limit().from_str::<Collider>(&text)
    };
    assert!(nested(jostle::limits::MAX_NESTING).is_ok() && nested(100_000).is_err());
}
