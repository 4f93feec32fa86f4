//! Any bytes are an error or a snapshot, and what another release wrote can be restored and stepped.
//!
//! The checksum is made to fit, or nothing would get past it. The solver's own state is only read: it is taken on trust.
#![no_main]

use jostle::{bevy_ecs::prelude::*, prelude::*};

fn load(bytes: &mut [u8]) -> Option<Snapshot> {
    if let Some((header, body)) = bytes.split_first_chunk_mut::<12>() {
        header[8..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    Snapshot::from_bytes(bytes).ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    load(&mut bytes);

    // The name of a release is its version, a slash and a number.
    for at in 0..bytes.len().saturating_sub(2) {
        if matches!(bytes[at..at + 3], [b'0'..=b'9', b'/', b'0'..=b'9']) {
            bytes[at + 1] = b'-';
        }
    }
    let Some(snapshot) = load(&mut bytes) else { return };
    let mut world = World::new();
    snapshot.restore(&mut world);
    world.insert_resource(Substeps(2));
    world.query::<&mut Emitter>().iter_mut(&mut world).for_each(|mut it| it.effect.max_alive = Some(20));
    (0..2).for_each(|_| jostle::step(&mut world, 0.01));
    Snapshot::take(&mut world).to_bytes();
});
