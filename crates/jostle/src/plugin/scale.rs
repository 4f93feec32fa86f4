//! How the scales of a chain of transforms add up, and keeps `ColliderScale` in step with that.
//!
//! A scale `S` does not commute with a child's rotation `R`. Split into a stretch `P` and a mirror `M`, it gives
//! `S·R = R'·(R'ᵀ·P·R')·M`, where `R' = M·R·M` is the mirror image of the rotation. So the child has the rotation
//! `R'`, the same mirror, and the stretch as its own axes see it.

use crate::ColliderScale;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{DMat3, DVec3, Mat3, Quat, Vec3};

/// The scale of a frame, along its own axes. Turning the whole of a hierarchy changes no bit of it.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// Diagonal, unless there is shear.
    stretch: Mat3,
    /// −1 for each axis that is flipped, and 1 for the others.
    pub mirror: Vec3,
}

impl Scale {
    pub const ONE: Self = Self { stretch: Mat3::IDENTITY, mirror: Vec3::ONE };

    pub fn along_axes(scale: Vec3) -> Self {
        Self { stretch: Mat3::from_diagonal(scale.abs()), mirror: scale.signum() }
    }

    pub fn matrix(&self) -> Mat3 {
        self.stretch * Mat3::from_diagonal(self.mirror)
    }

    /// The mirror image of a rotation.
    pub fn reflect(&self, rotation: Quat) -> Quat {
        Quat::from_vec4((rotation.xyz() * self.mirror * self.mirror.element_product()).extend(rotation.w))
    }

    /// That of a child's frame.
    pub fn of_child(&self, transform: &Transform) -> Self {
        Self {
            stretch: self.stretch_seen_from(transform.rotation) * Mat3::from_diagonal(transform.scale.abs()),
            mirror: self.mirror * transform.scale.signum(),
        }
    }

    /// The factor by which it scales each axis of a child with this rotation. That leaves out any shear.
    pub fn seen_from(&self, rotation: Quat) -> Vec3 {
        let Mat3 { x_axis, y_axis, z_axis } = self.stretch_seen_from(rotation);
        Vec3::new(x_axis.length(), y_axis.length(), z_axis.length()) * self.mirror
    }

    fn stretch_seen_from(&self, rotation: Quat) -> Mat3 {
        // Only what differs from the middle factor is turned. So an even scale stays exact under any rotation, and one
        // that is even in a plane under any rotation in that plane: a new scale would make the geometry anew.
        let [x, y, z] = [self.stretch.x_axis.x, self.stretch.y_axis.y, self.stretch.z_axis.z];
        let middle = x.min(y).max(x.max(y).min(z));
        if self.stretch == Mat3::from_diagonal(Vec3::splat(middle)) {
            return self.stretch;
        }
        let even = DMat3::from_diagonal(DVec3::splat(middle.into()));
        let turn = DMat3::from_quat(self.reflect(rotation).as_dquat().normalize());
        (even + turn.transpose() * (self.stretch.as_dmat3() - even) * turn).as_mat3()
    }

    /// The scale in the world of a collider that is its child, and that had the scale `known`.
    pub fn of_collider(&self, transform: &Transform, known: &ColliderScale) -> Vec3 {
        let above = self.seen_from(transform.rotation);
        // Multiplying back what `keep_shape` has divided would not give the same bits.
        if transform.scale == known.0 / above { known.0 } else { above * transform.scale }
    }

    /// After physics has turned a collider's transform from the rotation `before`, scales that so that it is still
    /// drawn with the shape that it has.
    pub fn keep_shape(&self, transform: &mut Mut<Transform>, before: Quat, scale: &ColliderScale) {
        let above = self.seen_from(transform.rotation);
        if above != self.seen_from(before) && (scale.0 / above).is_finite() {
            transform.scale = scale.0 / above;
        }
    }
}
