//! Membranes as meshes, and springs and sway chains as lines.

use crate::scene::Instance;
use crate::{Color, Lines, Material, Mesh};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3};
use jostle::{Membrane, Position, Serial, Spring, SpringEnd, SwayChain};

/// The width of a spring's or a chain's line, in pixels.
const WIDTH: f32 = 2.0;

/// The membranes that have a colour or a material, and the particles that they stand for.
pub(crate) fn membranes(world: &mut World, flat: impl Fn(Vec3) -> Vec3) -> (Vec<Instance>, EntityHashSet) {
    let (mut instances, mut covered) = (Vec::new(), EntityHashSet::default());
    let mut membranes = world.query::<(&Membrane, AnyOf<(&Material, &Color)>)>();
    for (membrane, (material, color)) in membranes.iter(world) {
        let position =
            |&entity: &Entity| world.get::<Position>(entity).map(|it| flat(it.0)).filter(|it| it.is_finite());
        let corners: Vec<_> = membrane.particles.iter().map(position).collect();
        let is_whole =
            |triangle: &[u32; 3]| triangle.iter().all(|&at| matches!(corners.get(at as usize), Some(Some(_))));
        let triangles: Vec<_> = membrane.triangles.iter().copied().filter(is_whole).collect();
        let Some(&any) = corners.iter().flatten().next() else { continue };
        let mesh = Mesh::new(corners.iter().map(|corner| corner.unwrap_or(any)).collect(), triangles);
        let material = material.cloned().or(color.copied().map(Material::new)).unwrap_or_default();
        let mesh = mesh.expect("its corners have been checked").with_smooth_normals();
        instances.push(Instance { mesh, place: Affine3A::IDENTITY, material });
        covered.extend(&membrane.particles);
    }
    (instances, covered)
}

/// The springs and the chains that have a colour.
pub(crate) fn lines(world: &mut World, flat: impl Fn(Vec3) -> Vec3) -> Vec<Lines> {
    let mut all = world.query::<(&Serial, &Color, AnyOf<(&Spring, &SwayChain)>)>();
    let end = |end: SpringEnd| end.point(|entity| Some((world.get(entity)?, world.get(entity))));
    let lines = |(_, &color, (spring, chain)): (_, &Color, (Option<&Spring>, Option<&SwayChain>))| {
        let links = chain.into_iter().flat_map(|chain| {
            std::iter::once(chain.root()).chain(chain.points()).zip(chain.points()).map(<[Vec3; 2]>::from)
        });
        let segments = spring.and_then(|it| Some([end(it.ends[0])?, end(it.ends[1])?])).into_iter().chain(links);
        Lines { segments: segments.map(|ends| ends.map(&flat)).collect(), color, width: WIDTH }
    };
    all.iter(world).sort::<&Serial>().map(lines).collect()
}
