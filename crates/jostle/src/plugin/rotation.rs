//! Keeps `Transform` and `Rotation` in step, as `transform` does for positions.

use super::frame::ParentFrames;
use crate::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

/// What was last agreed about an entity's rotation.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// At the start and at the end of the last step.
    pub from: Quat,
    pub to: Quat,
    /// Its transform's.
    pub local: Quat,
}

/// By the bits, so that a NaN which stays is no new write.
fn differs(a: Quat, b: Quat) -> bool {
    a.to_array().map(f32::to_bits) != b.to_array().map(f32::to_bits)
}

impl Turn {
    pub fn still(to: Quat, local: Quat) -> Self {
        Self { from: to, to, local }
    }

    fn at(&self, share: f32) -> Quat {
        if share == 1.0 || self.from == self.to { self.to } else { self.from.lerp(self.to, share) }
    }

    /// The rotation in the world `share` of the way through the step, unless it is the transform's to say.
    pub fn known(
        turn: Option<Self>,
        rotation: &Rotation,
        transform: &Transform,
        spins: bool,
        share: f32,
    ) -> Option<Quat> {
        match turn {
            _ if differs(rotation.0, turn.map_or(Quat::IDENTITY, |turn| turn.to)) => Some(rotation.0),
            Some(turn) if spins && !differs(transform.rotation, turn.local) => Some(turn.at(share)),
            _ => None,
        }
    }

    /// Takes in what the game has written, and shows a `share` of the last step if given one. Returns whether the
    /// transform has turned the entity.
    #[inline]
    pub fn reconcile(
        slot: &mut Option<Self>,
        rotation: &mut Mut<Rotation>,
        transform: &mut Mut<Transform>,
        parent: Option<&ParentFrames>,
        spins: bool,
        share: Option<f32>,
    ) -> bool {
        let written = differs(rotation.0, slot.map_or(Quat::IDENTITY, |turn| turn.to));
        let Some(shown) = Self::known(*slot, rotation, transform, spins || parent.is_none(), share.unwrap_or(1.0))
        else {
            let world = parent.map_or(transform.rotation, |parent| parent.now.world_rotation(transform.rotation));
            let turned = rotation.set_if_neq(Rotation(world));
            *slot = Some(Self::still(rotation.0, transform.rotation));
            return turned;
        };
        if written || share.is_some() {
            let local = parent.map_or(shown, |parent| parent.for_child(spins).local_rotation(shown));
            if local != transform.rotation && local.is_finite() {
                transform.rotation = local;
            }
        }
        let turn = slot.filter(|_| !written).unwrap_or(Self::still(shown, shown));
        *slot = Some(Self { local: transform.rotation, ..turn });
        false
    }
}
