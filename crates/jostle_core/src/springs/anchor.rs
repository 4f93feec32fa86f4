//! The nodes of a net that are not free particles: points in the world, on colliders and on bodies, and pins.

use super::link::End;
use super::net::Surroundings;
use crate::ColliderId;
use glam::{DVec3, Vec3};

/// An anchor that is put elsewhere between steps is followed as if it had moved there, up to this many of its link's
/// lengths in a step. Further than that, following it would be a whip.
const FOLLOWED: f32 = 10.0;

/// One end of one link, or a pinned corner of a membrane.
#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Anchor {
    /// None once its link has gone.
    pub end: Option<End>,
    pub node: u32,
    /// The node at the link's other end, and the link's batch and lane.
    pub partner: u32,
    pub lane: (u32, u8),
    /// Whether the link starts here, as its batch has it.
    pub starts: bool,
    /// Of the link.
    pub length: f32,
    /// The number of anchors on the same body, among which its mass is split.
    pub sharers: f32,
    /// Where the last step left it, and the way from where it is to there.
    last: Option<DVec3>,
    lag: Vec3,
    /// Whether it was put elsewhere before this step.
    placed: bool,
}

impl Anchor {
    pub fn new(end: End, node: u32) -> Self {
        let (last, lag) = (None, Vec3::ZERO);
        Self {
            end: Some(end),
            node,
            partner: node,
            lane: (0, 0),
            starts: false,
            length: 0.0,
            sharers: 1.0,
            last,
            lag,
            placed: false,
        }
    }

    /// Whether a loaded one's numbers could be right, in a net of so many `nodes`.
    #[cfg(feature = "save")]
    pub fn is_sound(&self, nodes: usize) -> bool {
        use crate::damage::finite;
        (self.node.max(self.partner) as usize) < nodes && finite!(self.length, self.sharers, self.last, self.lag)
    }

    /// The collider that it is on.
    pub fn collider(&self) -> Option<ColliderId> {
        if let Some(End::Collider(id, _)) = self.end { Some(id) } else { None }
    }

    /// Where what it is on has it, and its velocity.
    fn true_state(&self, Surroundings { store, colliders, .. }: Surroundings) -> (DVec3, Vec3) {
        match self.end {
            None => (self.last.unwrap_or_default(), Vec3::ZERO),
            Some(End::Point(point)) => (point.as_dvec3(), Vec3::ZERO),
            Some(End::Particle(key)) => {
                let (set, index) = store.find(key).expect("a tie's particles are in the solver");
                (store[set].exact_position(index), store[set].motion[index].xyz())
            }
            Some(End::Collider(id, local)) => {
                let (placed, solved) = (&colliders[id], colliders.is_solved(id));
                let point = placed.pose.position + (placed.pose.turn * local).as_dvec3();
                let [linear, angular] = if solved {
                    colliders.motions.velocities_of(id)
                } else {
                    [placed.velocity, placed.angular_velocity]
                };
                (point, linear + angular.cross(placed.arm(point)))
            }
        }
    }

    /// Its position at the start of this substep, and its velocity.
    pub fn state(&self, around: Surroundings) -> (DVec3, Vec3) {
        let ((position, velocity), clock) = (self.true_state(around), around.clock);
        (position + (self.lag * (clock.span() / clock.step.dt)).as_dvec3(), velocity - self.lag / clock.step.dt)
    }

    /// Whether something other than its link moves it.
    pub fn is_driven(&self, around: Surroundings) -> bool {
        let moves = |id| around.colliders[id].body.is_none() && around.colliders[id].moves();
        self.placed || self.collider().map_or_else(|| self.true_state(around).1 != Vec3::ZERO, moves)
    }

    /// The body that it is on if that is being solved, and the arm from its centre of mass.
    pub fn body(&self, colliders: &crate::colliders::Colliders) -> Option<(ColliderId, Vec3)> {
        let Some(End::Collider(id, local)) = self.end else { return None };
        colliders.is_solved(id).then(|| (id, colliders[id].pose.turn * (local - colliders[id].centre)))
    }

    /// The inverse mass that a pull along a unit direction feels.
    pub fn lightness(&self, around: Surroundings, direction: Vec3) -> f32 {
        self.body(around.colliders).map_or(0.0, |(id, arm)| {
            let ((lightness, agility), moment) = (around.colliders.motions.inertia_of(id), arm.cross(direction));
            ((direction * lightness).dot(direction) + (agility * moment).dot(moment)) * self.sharers
        })
    }

    pub fn begin_step(&mut self, around: Surroundings) {
        let lag = self.last.map_or(Vec3::ZERO, |last| (last - self.true_state(around).0).as_vec3());
        let follows = lag.length() <= FOLLOWED * self.length
            && self.collider().is_none_or(|id| around.colliders[id].body.is_none());
        self.lag = if follows { lag } else { Vec3::ZERO };
        self.placed = lag != Vec3::ZERO;
    }

    pub fn end_step(&mut self, around: Surroundings) {
        self.last = Some(self.true_state(around).0);
    }
}
