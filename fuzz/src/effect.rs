//! Any text is an error, or an effect that runs and that is the same when it has been saved and read again.
#![no_main]

use jostle::{bevy_ecs::prelude::*, prelude::*};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(emitter) = Emitter::from_ron(text).inspect_err(|error| assert!(!error.to_string().is_empty())) else {
        return;
    };
    assert_eq!(Emitter::from_ron(&emitter.to_ron()).expect("it was just written").effect, emitter.effect);
    let mut world = World::new();
    world.spawn(emitter.with_max_alive(20));
    (0..2).for_each(|_| jostle::step(&mut world, 0.05));
});
