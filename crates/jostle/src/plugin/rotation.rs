//! Keeps `Transform` and `Rotation` in step, as `transform` does for positions.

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

    /// Takes in what the game has written, and shows a `share` of the last step if given one. `above` is the parent's
    /// rotation. Returns whether the transform has turned the entity.
    #[inline]
    pub fn reconcile(
        slot: &mut Option<Self>,
        (rotation, transform): (&mut Mut<Rotation>, &mut Mut<Transform>),
        (above, spins): (Option<Quat>, bool),
        share: Option<f32>,
    ) -> bool {
        let written = differs(rotation.0, slot.map_or(Quat::IDENTITY, |turn| turn.to));
        let Some(shown) = Self::known(*slot, rotation, transform, spins || above.is_none(), share.unwrap_or(1.0))
        else {
            let turned =
                rotation.set_if_neq(Rotation(above.map_or(transform.rotation, |above| above * transform.rotation)));
            *slot = Some(Self::still(rotation.0, transform.rotation));
            return turned;
        };
        if written || share.is_some() {
            let local = above.map_or(shown, |above| above.conjugate() * shown);
            if local != transform.rotation && local.is_finite() {
                transform.rotation = local;
            }
        }
        let turn = slot.filter(|_| !written).unwrap_or(Self::still(shown, shown));
        *slot = Some(Self { local: transform.rotation, ..turn });
        false
    }
}
