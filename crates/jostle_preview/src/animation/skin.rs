//! Linear blend skinning.

use crate::{Error, Material, Mesh, place_of};
use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3, Vec3A};

/// Draws a mesh that follows joints, in the entity's [`Material`].
#[derive(Component, Clone, Debug)]
#[require(Material)]
pub struct Skin {
    mesh: Mesh,
    /// Each with the inverse of its place when it was bound.
    joints: Vec<(Entity, Affine3A)>,
    /// For each vertex, indices into those, with weights that add up to one.
    weights: Vec<[(usize, f32); 4]>,
}

impl Skin {
    /// Binds a mesh in world space to joints as they now are. `weights` has four for each vertex, each with an index
    /// into `joints`; only their ratios count.
    pub fn bind(
        world: &World,
        mesh: Mesh,
        joints: &[Entity],
        mut weights: Vec<[(usize, f32); 4]>,
    ) -> Result<Self, Error> {
        mesh.check_count("sets of weights", weights.len())?;
        for (vertex, weights) in weights.iter_mut().enumerate() {
            let sum: f32 = weights.iter().map(|(_, weight)| weight).sum();
            if !sum.is_normal() || weights.iter().any(|&(joint, weight)| joint >= joints.len() || weight < 0.0) {
                let count = joints.len();
                return Err(Error::Mesh(format!("vertex {vertex} has the weights {weights:?}, for {count} joints")));
            }
            weights.iter_mut().for_each(|(_, weight)| *weight /= sum);
        }
        let joints: Vec<_> = joints.iter().map(|&joint| (joint, place_of(world, joint).inverse())).collect();
        match joints.iter().find(|(_, inverse)| !inverse.is_finite()) {
            Some((joint, _)) => Err(Error::Mesh(format!("the joint {joint} is flat, or not finite"))),
            None => Ok(Self { mesh, joints, weights }),
        }
    }

    /// The mesh in world space, as the joints now bend it. It is an error if a joint is not finite.
    pub fn posed(&self, world: &World) -> Result<Mesh, Error> {
        let moves: Vec<Affine3A> = self.joints.iter().map(|&(joint, bound)| place_of(world, joint) * bound).collect();
        let turns: Vec<_> = moves.iter().map(|it| it.matrix3.inverse().transpose()).collect();
        let blend = |vectors: &[Vec3], moved: &dyn Fn(usize, Vec3A) -> Vec3A| {
            let vertex = |(&vector, weights): (&Vec3, &[(usize, f32); 4])| {
                Vec3::from(weights.iter().map(|&(joint, weight)| moved(joint, vector.into()) * weight).sum::<Vec3A>())
            };
            vectors.iter().zip(&self.weights).map(vertex).collect()
        };
        let positions = blend(self.mesh.positions(), &|joint, at| moves[joint].transform_point3a(at));
        let normals = blend(self.mesh.normals(), &|joint, normal| turns[joint] * normal);
        self.mesh.clone().with_positions(positions)?.with_normals(normals)
    }
}
