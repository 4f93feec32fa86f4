//! Proxies: what the particles of one window do to each body, gathered apart from all other windows.
//!
//! The particles on a body are all solved at once, so each sees it as that many times lighter. Their impulses are then
//! summed in a fixed order. So a body that thousands touch keeps no thread waiting, and the result has the same bits.

use super::{ColliderId, Colliders};
use crate::contact::Barrier;
use crate::report::Party;
use glam::{DVec3, Vec3};

/// One body, for one window. Each pair is an impulse and its moment about the body's centre of mass.
#[derive(Clone, Copy, Default)]
pub(crate) struct Proxy {
    pub id: ColliderId,
    /// The particles that push it in this substep, or may.
    pub pushers: u32,
    /// Whether one beside it moves.
    pub stirred: bool,
    /// Of the lasting contacts, and of the impacts.
    pub load: [Vec3; 2],
    pub kick: [Vec3; 2],
}

/// In the order of their ids.
#[derive(Clone, Default)]
pub(crate) struct Proxies(pub Vec<Proxy>);

impl Proxies {
    /// A body's proxy, which is made if need be.
    #[inline]
    pub fn of(&mut self, id: ColliderId) -> &mut Proxy {
        let nth = self.0.partition_point(|proxy| proxy.id < id);
        if self.0.get(nth).is_none_or(|proxy| proxy.id != id) {
            self.0.insert(nth, Proxy { id, ..Proxy::default() });
        }
        &mut self.0[nth]
    }

    /// Has one particle of this `lightness` strike a barrier at a point, and returns its change of velocity. That is
    /// what `rebound` gives for the barrier, with how much further than the particle it yields along the normal and
    /// across it.
    pub fn strike(
        &mut self,
        colliders: &Colliders,
        mut barrier: Barrier,
        (point, lightness): (DVec3, f32),
        rebound: impl FnOnce(&Barrier, [f32; 2]) -> Vec3,
    ) -> Vec3 {
        let (id, placed) = match barrier.party {
            Party::Collider(id) if colliders[id].body.is_some() => (id, &colliders[id]),
            _ => return rebound(&barrier, [0.0; 2]),
        };
        let (proxy, arm) = (self.of(id), placed.arm(point));
        let at_arm = |[linear, angular]: [Vec3; 2]| linear + angular.cross(arm);
        let yields = |way: Vec3| at_arm(placed.response([way, arm.cross(way)])).dot(way) / lightness;
        let (across, along) = barrier.normal.any_orthonormal_pair();
        barrier.velocity += at_arm(placed.response(proxy.kick));
        let change = rebound(&barrier, [yields(barrier.normal), yields(across) + yields(along)]);
        proxy.kick = [proxy.kick[0] - change / lightness, proxy.kick[1] - arm.cross(change) / lightness];
        change
    }
}
