//! A careless game does anything to anything, with any numbers. Nothing may panic, and the rest must stay sound.

mod deeds;
mod dice;

use crate::rig::*;
use bevy_app::App;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use dice::Dice;
use std::time::Duration;

/// Half the side of the arena, in metres.
const ARENA: f32 = 3.0;

/// What the game leaves alone: the arena, and the witnesses, which are particles among the game's own.
type Spared = Name;

/// Some games have enough particles for threads. They are short, and end once most of those are swept: that takes time
/// in the square of their number.
fn is_crowded(seed: u64) -> bool {
    seed % 32 < 2
}

struct Game {
    app: App,
    dice: Dice,
    saved: Option<Snapshot>,
    /// Whether the plugin's clock steps it.
    is_clocked: bool,
}

impl Game {
    fn new(seed: u64, threads: usize) -> Self {
        let (mut app, is_clocked) = (App::new(), seed % 2 == 1);
        app.add_plugins((TimePlugin, if is_clocked { JostlePlugin::default() } else { JostlePlugin::manual() }));
        let world = app.world_mut();
        Snapshot::register::<Spared>(world);
        world.insert_resource(Threads(threads));
        world.init_resource::<PackedParticles>();
        world.spawn((
            Bounds::new(Vec3::splat(-ARENA), Vec3::splat(ARENA)),
            Layers::new(u32::MAX, u32::MAX),
            Name::new("arena"),
        ));
        for at in if is_crowded(seed) { lattice(13, 0.4) } else { lattice(3, 0.3) } {
            world.ball(at, Vec3::ZERO, Name::new("witness"));
        }
        Self { app, dice: Dice::new(seed), saved: None, is_clocked }
    }

    fn turn(&mut self) {
        for _ in 0..self.dice.below(4) {
            deeds::do_one(self.app.world_mut(), &mut self.dice, &mut self.saved);
        }
        deeds::tidy(self.app.world_mut());
        let dt = if self.dice.one_in(30) {
            self.dice.pick(&[0.0, -DT, f32::NAN, 1e-8, 1e-3, 0.3, 10.0, 3600.0])
        } else {
            DT
        };
        if self.is_clocked {
            let frame = Duration::try_from_secs_f32(dt.min(0.05)).unwrap_or_default();
            self.app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        } else {
            self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)));
            jostle::step(self.app.world_mut(), dt);
        }
        self.app.update();
    }

    fn check(&mut self) -> Result<(), String> {
        let world = self.app.world_mut();
        for (position, velocity) in world.query_filtered::<(&Position, &Velocity), With<Spared>>().iter(world) {
            if !(position.abs().max_element() <= ARENA && position.is_finite() && velocity.is_finite()) {
                return Err(format!("a witness has {position:?} and {velocity:?}"));
            }
        }
        Ok(())
    }
}

/// Returns how many steps were played.
fn play(seed: u64, steps: usize) -> usize {
    let mut games = [1, 2].map(|threads| Game::new(seed, threads));
    let steps = if is_crowded(seed) { 40 } else { steps };
    for step in 0..steps {
        games.iter_mut().for_each(Game::turn);
        games[0].check().unwrap_or_else(|fault| panic!("seed {seed}, step {step}: {fault}"));
        let [one, two] = games.each_mut().map(|game| game.app.world_mut().hash());
        assert_eq!(one, two, "seed {seed}, step {step}: the threads disagree");
        if games[0].app.world().stats().swept > 10_000 {
            return step + 1;
        }
    }
    steps
}

/// Plays one game after another, until there have been so many steps.
fn play_for(total: usize, each: usize) {
    let (mut seed, mut played) = (0, 0);
    while played < total {
        let outcome = std::panic::catch_unwind(|| play(seed, each));
        (seed, played) = (seed + 1, played + outcome.unwrap_or_else(|_| panic!("seed {seed} failed")));
    }
}

#[test]
fn a_careless_game_breaks_nothing() {
    play_for(6000, 250);
}

#[test]
#[ignore = "takes a quarter of an hour"]
fn a_careless_game_breaks_nothing_in_a_million_steps() {
    play_for(1_000_000, 500);
}

/// A game is saved now and then, just after it has done something, and a new one goes on from the bytes beside it.
#[test]
fn a_careless_game_replays_to_the_bit_from_bytes() {
    let (mut saves, mut overflowed) = (0, 0);
    for seed in (2..60).step_by(2) {
        let mut game = Game::new(seed, 1);
        for round in 0..12 {
            (0..9).for_each(|_| game.turn());
            let world = game.app.world_mut();
            if world.stats().swept > 10_000 {
                break;
            }
            deeds::do_one(world, &mut game.dice, &mut game.saved);
            deeds::tidy(world);
            let (snapshot, mut bytes, mut copy) = (Snapshot::take(world), Vec::new(), App::new());
            let log = warnings(|| bytes = snapshot.to_bytes());
            (saves, overflowed) = (saves + 1, overflowed + log.len());
            copy.add_plugins(JostlePlugin::manual());
            Snapshot::from_bytes(&bytes).expect("it was just written").restore(copy.world_mut());
            let [first, again] = [world, copy.world_mut()].map(|world| {
                world.run(4);
                Snapshot::take(world).checksum()
            });
            log.iter().for_each(|line| println!("seed {seed}, round {round}: {line}"));
            assert!(first == again || !log.is_empty(), "seed {seed}, round {round}");
        }
    }
    assert!(saves > 200 && overflowed < saves / 20, "{overflowed} of {saves}");
}
