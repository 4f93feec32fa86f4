//! The convex pieces of what a body meets. They are placed around its centre of mass, along the world's axes.

use super::Scene;
use super::feature::Piece;
use crate::colliders::{ColliderId, Finish, Placed, Pose};
use crate::report::Party;
use crate::shape::{Aabb, Leaf};
use glam::{DQuat, Mat3, Vec3};
use parry3d::shape::{HalfSpace, Triangle};

/// Fewer convex parts than this are looked at one by one, which is quicker than finding their triangles in a tree.
const FEW_PARTS: usize = 8;

/// What a body meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Side {
    Collider(ColliderId),
    /// By its id.
    Wall(u32),
}

impl Side {
    pub fn collider(self) -> Option<ColliderId> {
        match self {
            Self::Collider(id) => Some(id),
            Self::Wall(_) => None,
        }
    }
}

/// One of a side's pieces.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Name {
    Convex(u32),
    /// A group of triangles, and a lane.
    Triangle(u32, u8),
    Wall,
}

/// A side, looked up.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub pose: Pose,
    pub finish: Finish,
    pub party: Party,
    pub placed: Option<&'a Placed>,
    /// Of a wall.
    normal: Vec3,
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn frame(&self, side: Side) -> Frame<'a> {
        match side {
            Side::Collider(id) => {
                let placed = &self.colliders[id];
                Frame {
                    pose: placed.pose,
                    finish: placed.finish,
                    party: Party::Collider(id),
                    placed: Some(placed),
                    normal: Vec3::ZERO,
                }
            }
            Side::Wall(id) => {
                let wall =
                    self.walls.iter().find(|wall| wall.id == id).expect("links are made for the walls that there are");
                let pose = Pose {
                    position: (wall.point * wall.normal.abs()).as_dvec3(),
                    rotation: DQuat::IDENTITY,
                    turn: Mat3::IDENTITY,
                };
                let finish = Finish { surface: wall.surface, reports: wall.reports, ..Finish::default() };
                Frame { pose, finish, party: wall.barrier().party, placed: None, normal: wall.normal }
            }
        }
    }
}

impl Frame<'_> {
    /// Fills `names` with the pieces that a part of a body can come `near` as it goes by `travel`.
    pub fn names_near(&self, own: &Placed, part: usize, (travel, near): (Vec3, f32), names: &mut Vec<Name>) {
        names.clear();
        let Some(Placed { geometry, .. }) = self.placed else { return names.push(Name::Wall) };
        let (back, bounds) = (self.pose.turn.transpose(), own.geometry.convexes[part].bounds);
        let (bounds, travel) =
            (bounds.placed(self.pose.local(own.pose.position), back * own.pose.turn).padded(near), back * travel);
        let is_near = |other: &Aabb| {
            let grown = Aabb { min: other.min - 0.5 * bounds.size(), max: other.max + 0.5 * bounds.size() };
            grown.is_on_path(bounds.centre(), travel, 0.0)
        };
        if geometry.is_convexes && geometry.convexes.len() < FEW_PARTS {
            let convexes = geometry.convexes.iter().zip(0..);
            return names
                .extend(convexes.filter(|(convex, _)| is_near(&convex.bounds)).map(|(_, nth)| Name::Convex(nth)));
        }
        for (leaf, _) in geometry.tree.find(|bounds| is_near(bounds).into()) {
            match (geometry.owners[leaf as usize], geometry.leaves[leaf as usize].1) {
                (Some(convex), _) => names.push(Name::Convex(convex)),
                (None, Leaf::Triangles(group)) => {
                    let triangles = geometry.triangles[group as usize].iter().zip(0..);
                    names.extend(
                        triangles
                            .filter(|&(corners, _)| is_near(&Aabb::around(corners)))
                            .map(|(_, lane)| Name::Triangle(group, lane)),
                    );
                }
                (None, Leaf::Primitive(_)) => unreachable!("a primitive is convex"),
            }
        }
        names.sort_unstable();
        names.dedup();
    }

    /// Calls `look` with a part of a body and one of these pieces.
    pub fn with_pieces<R>(&self, own: &Placed, part: usize, name: Name, look: impl FnOnce(Piece, Piece) -> R) -> R {
        let origin = -self.pose.arm(own.pivot());
        fn piece(placed: &Placed, nth: usize, origin: Vec3) -> Piece<'_> {
            let (convex, turn) = (&placed.geometry.convexes[nth], placed.pose.turn);
            Piece { shape: &*convex.shape, origin: origin + turn * convex.origin, turn: turn * convex.turn }
        }
        let own = piece(own, part, own.pose.turn * -own.centre);
        match (name, self.placed) {
            (Name::Convex(nth), Some(placed)) => look(own, piece(placed, nth as usize, origin)),
            (Name::Triangle(group, lane), Some(placed)) => {
                let [a, b, c] =
                    placed.geometry.triangles[group as usize].get(lane.into()).map(|at| origin + self.pose.turn * at);
                look(own, Piece { shape: &Triangle::new(a, b, c), origin: Vec3::ZERO, turn: Mat3::IDENTITY })
            }
            _ => {
                let (forward, right) = self.normal.any_orthonormal_pair();
                let (turn, origin) = (Mat3::from_cols(right, self.normal, forward), origin * self.normal.abs());
                look(own, Piece { shape: &HalfSpace::new(Vec3::Y), origin, turn })
            }
        }
    }
}
