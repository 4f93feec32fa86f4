//! Refuses bytes that would have a world make far more than they hold. A few hundred can ask for millions of particles,
//! or for a large mesh at a thousand scales.

use super::table::Table;
use super::{Contents, SnapshotError};
use crate::limits::{MAX_LOADED_BIRTHS, MAX_PIECES};
use crate::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};

/// About how many triangles a round shape becomes when it is stretched.
const STRETCHED: usize = 1000;

/// `bundles` are the tables of its emitters' bundles.
pub(super) fn check(contents: &Contents, bundles: &[Table]) -> Result<(), SnapshotError> {
    let tables = || std::iter::once(&contents.table).chain(bundles);
    let (births, most) = (births(tables()), MAX_LOADED_BIRTHS + contents.members.0.len() as u64);
    if births > most {
        return Err(SnapshotError::TooLarge(format!(
            "its emitters give {births} particles in a second, and may give {most}"
        )));
    }
    match tables().map(triangles).fold(0, usize::saturating_add) {
        ..=MAX_PIECES => Ok(()),
        count => {
            Err(SnapshotError::TooLarge(format!("its colliders come to {count} pieces, and may come to {MAX_PIECES}")))
        }
    }
}

/// The particles that come in the next second. Each one that is an emitter itself gives those of the next table.
fn births<'a>(tables: impl Iterator<Item = &'a Table>) -> u64 {
    // For each emitter of the world, the particles of the last generation, and how long they can live in that second.
    let (mut total, mut parents) = (0u64, None::<HashMap<Serial, (u64, f32)>>);
    for table in tables {
        let mortal: HashSet<_> = table.own.lifetime.0.iter().map(|(serial, _)| *serial).collect();
        let mut generation = HashMap::new();
        for (serial, emitter) in &table.own.emitter.0 {
            let (count, seconds) = parents.as_ref().and_then(|it| it.get(serial).copied()).unwrap_or((1, 1.0));
            // A lifetime in the bundle replaces the effect's.
            let seconds = if mortal.contains(serial) { 1.0 } else { seconds };
            let born = emitter.births_within(seconds).saturating_mul(count);
            let longest = emitter.effect.lifetime.map_or(1.0, |(one, other)| one.max(other).min(1.0));
            generation.insert(*serial, (born, longest));
            total = total.saturating_add(born);
        }
        parents = Some(generation);
    }
    total
}

/// The pieces that are made for the colliders: once for each shape at each scale.
fn triangles(table: &Table) -> usize {
    let scales: HashMap<_, _> = table.own.collider_scale.0.iter().copied().collect();
    let (mut counts, mut made) = (HashMap::new(), HashSet::new());
    let count = |(serial, collider): &(Serial, Collider)| {
        let (shape, scale) = (collider.shape(), scales.get(serial).map_or(Vec3::ONE, |scale| scale.0));
        let (address, is_even) = (std::ptr::from_ref(shape), scale.abs() == Vec3::splat(scale.x.abs()));
        let count = *counts.entry((address, is_even)).or_insert_with(|| pieces(shape, is_even));
        count * usize::from(made.insert((address, scale.to_array().map(f32::to_bits))))
    };
    table.own.collider.0.iter().map(count).fold(0, usize::saturating_add)
}

fn pieces(shape: &ColliderShape, is_even: bool) -> usize {
    match shape {
        ColliderShape::Mesh { vertices, triangles, .. } => vertices.len().max(triangles.len()),
        ColliderShape::Compound(parts) => {
            parts.iter().map(|(.., part)| pieces(part, is_even)).fold(0, usize::saturating_add)
        }
        ColliderShape::HalfSpace { .. } | ColliderShape::Cuboid { .. } => 1,
        _ if is_even => 1,
        _ => STRETCHED,
    }
}
