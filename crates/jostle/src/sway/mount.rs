//! Where an entity is in the world, at this very moment. `GlobalTransform` would be a frame late.

use crate::fault::{Fault, require, within};
use crate::limits::{DEEPEST_HIERARCHY, MAX_EXTENT, MAX_POSITION};
use crate::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
#[cfg(feature = "plugin")]
use bevy_transform::components::Transform;
use glam::Mat3;

/// An entity's origin and its scaled axes.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Mount {
    pub origin: Vec3,
    pub axes: Mat3,
}

impl Mount {
    /// That of a child, whose own is given within this one.
    #[inline]
    pub fn then(self, child: Self) -> Self {
        Self { origin: self.origin + self.axes * child.origin, axes: self.axes * child.axes }
    }

    #[cfg(feature = "plugin")]
    #[inline]
    pub fn of(transform: &Transform) -> Self {
        Self {
            origin: transform.translation,
            axes: Mat3::from_quat(transform.rotation) * Mat3::from_diagonal(transform.scale),
        }
    }

    #[inline]
    pub fn check(self) -> Result<Self, Fault> {
        let Mat3 { x_axis, y_axis, z_axis } = self.axes;
        let sound = within(self.origin, MAX_POSITION) && within(x_axis.abs() + y_axis.abs() + z_axis.abs(), MAX_EXTENT);
        require(sound, &format_args!("place in the world"), "finite").map(|()| self)
    }
}

/// What places an entity.
#[derive(QueryData)]
pub(crate) struct Parts {
    position: Option<&'static Position>,
    rotation: Option<&'static Rotation>,
    child: Option<&'static ChildOf>,
    #[cfg(feature = "plugin")]
    transform: Option<&'static Transform>,
}

pub(crate) type Mounts<'w, 's> = Query<'w, 's, Parts>;

impl PartsItem<'_, '_> {
    #[inline]
    fn local(&self) -> Option<Mount> {
        #[cfg(feature = "plugin")]
        return self.transform.map(Mount::of);
        #[cfg(not(feature = "plugin"))]
        None
    }

    /// Whether it moves only in steps, having nothing that is interpolated between them.
    #[inline]
    pub fn follows_steps(&self) -> bool {
        self.position.is_some() && self.local().is_none()
    }

    /// Its own mount, and the parent that this is within if any. Only where it is `shown` does a transform win over a
    /// position.
    #[inline(always)]
    fn own(&self, shown: bool) -> (Mount, Option<Entity>) {
        match (self.position, self.local()) {
            (Some(position), local) if !shown || local.is_none() => {
                let turn = self.rotation.map(|it| Mat3::from_quat(it.as_dquat().normalize().as_quat()));
                (Mount { origin: position.0, axes: turn.or(local.map(|it| it.axes)).unwrap_or_default() }, None)
            }
            (_, local) => (local.unwrap_or_default(), self.child.map(ChildOf::parent)),
        }
    }

    /// Its mount in the world.
    #[inline(always)]
    pub fn resolve(&self, mounts: &Mounts, shown: bool) -> Mount {
        let (mut mount, mut parent) = self.own(shown);
        for _ in 0..DEEPEST_HIERARCHY {
            let Some(Ok(parts)) = parent.map(|parent| mounts.get(parent)) else { break };
            let (outer, next) = parts.own(shown);
            (mount, parent) = (outer.then(mount), next);
        }
        mount
    }
}
