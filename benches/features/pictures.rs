//! Pictures of 960×540 with shadows.

use crate::table::{Baseline, Table, Work, timing};
use crate::{pile, square};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;
use jostle_preview::{Mesh, Model, Preview, Transform};

fn drawing(mut world: World) -> Work {
    let preview = Preview::default();
    timing(move || preview.render(&mut world))
}

/// A floor, and so many triangles in spheres of about a thousand each.
fn meshes(triangles: usize) -> World {
    let (mut world, mesh) = (World::new(), Mesh::sphere(0.45, 32));
    world.spawn(Bounds::floor(-0.45));
    world.spawn_batch(square(triangles / 1000, 1.0).map(|at| (Model(mesh.clone()), Transform::from_translation(at))));
    world
}

pub fn rows(table: &mut Table) {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().expect("nothing has used rayon yet");
    let floor: Baseline = ("a picture of the floor", |_| drawing(meshes(0)));
    table.row("Previewing spheres", [100, 100_000], |count| drawing(pile(count, 120, false)), floor);
    table.row("Previewing triangles", [1000, 100_000], |count| drawing(meshes(count)), floor);
}
