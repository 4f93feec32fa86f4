//! Any bytes are an error or a snapshot that can be restored, stepped, edited and saved again.
#![no_main]

use jostle::Snapshot;
use jostle_scenes::{SAVED_MOMENTS, load_and_play, saved_game};

/// Adds saves to the corpus whose solver's state this build reads, as it does not that of a stored sample for ever.
fn seed_the_corpus() {
    let Some(corpus) = std::env::var_os("JOSTLE_CORPUS") else { return };
    for moment in 0..SAVED_MOMENTS {
        let path = std::path::Path::new(&corpus).join(format!("moment_{moment}"));
        std::fs::write(path, Snapshot::take(&mut saved_game(moment)).to_bytes()).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: seed_the_corpus(), |bytes: &[u8]| {
    load_and_play(bytes);
});
