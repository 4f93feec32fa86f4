//! A shape at one scale, as convex pieces in a tree.

use super::convex::{Bulk, Convex};
use super::parts::{Part, Placing};
use super::primitive::{Form, Primitive};
use super::triangles::Triangles;
use super::{Aabb, Fill, Shape, ShapeError, Tree, mesh};
use crate::limits::{MAX_EXTENT, MAX_POSITION, MIN_RADIUS};
use crate::simd::*;
use glam::{Mat3, Vec3};
use std::sync::Arc;

/// A [`Shape`] at one scale, ready to be touched. Clones share the data.
#[derive(Clone, Debug, Default)]
pub struct Geometry(Arc<Data>);

#[derive(Debug, Default)]
pub struct Data {
    /// With a box around each.
    pub(crate) leaves: Vec<(Aabb, Leaf)>,
    pub(crate) triangles: Vec<Triangles>,
    pub(crate) tree: Tree,
    /// The primitives and hulls again, as bodies meet them, and the one that each leaf is part of.
    pub(crate) convexes: Vec<Convex>,
    pub(crate) owners: Vec<Option<u32>>,
    /// Whether those are all of it.
    pub(crate) is_convexes: bool,
    /// Of the thinnest of them.
    pub(crate) thickness: f32,
    /// The most that its surface can move outwards as it turns by a radian: nothing for a sphere.
    pub(crate) bulge: f32,
    /// If it can be a body.
    bulk: Option<Bulk>,
    /// The furthest that it reaches from its origin, leaving out half-spaces.
    pub(crate) extent: f32,
    /// The longest side of the box around any leaf that has one.
    pub(crate) coarseness: f32,
    /// A hash of its numbers, by which it is known again after it has been made anew.
    pub(crate) fingerprint: u64,
}

impl std::ops::Deref for Geometry {
    type Target = Data;
    fn deref(&self) -> &Data {
        &self.0
    }
}

/// What one test covers. Each lane of a test is about one convex piece.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Leaf {
    Primitive(Primitive),
    /// An index into [`Data::triangles`].
    Triangles(u32),
}

/// How a convex piece lies from a point, in each lane. All of the piece is behind the plane that this describes.
#[derive(Clone, Copy)]
pub(crate) struct Nearest<S: Simd> {
    /// Out of the piece, at its nearest point.
    pub normal: Wide3<S>,
    /// Negative inside.
    pub distance: Wide<S>,
    /// Whether that point is on a face, where rounding cannot tilt the normal.
    pub on_face: Mask<S>,
}

impl Geometry {
    /// A shape, stretched along its own axes. If `planar`, it is as seen along Z, and has no end along it.
    pub fn new(shape: &Shape, scale: Vec3, planar: bool) -> Result<Self, ShapeError> {
        shape.check()?;
        let scale = if planar { scale.with_z(scale.x.abs()) } else { scale };
        if !scale.abs().to_array().iter().all(|factor| (MIN_RADIUS..=MAX_EXTENT).contains(factor)) {
            return Err(ShapeError::Scale(scale));
        }
        let (mut parts, mut data) = (Vec::new(), Data::default());
        Placing { linear: Mat3::from_diagonal(scale), origin: Vec3::ZERO, planar }.split(shape, &mut parts)?;
        parts.iter().for_each(|part| data.add(part));
        if data.leaves.is_empty() {
            return Err(ShapeError::Empty("scaled shape"));
        } else if data.extent > 8.0 * MAX_EXTENT {
            return Err(ShapeError::Size { shape: "scaled shape", what: "size", value: data.extent });
        }
        let sides = data.leaves.iter().map(|(bounds, _)| bounds.size().max_element());
        data.coarseness = sides.filter(|&side| side < MAX_POSITION).fold(0.0, f32::max);
        data.measure(planar);
        data.tree.refill(&mut data.leaves.iter().map(|&(bounds, _)| bounds).zip(0..).collect::<Vec<_>>());
        Ok(Self(Arc::new(data)))
    }

    /// Whether it has clones.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// The lengths of the box around it, in metres. A half-space makes them enormous.
    pub fn size(&self) -> Vec3 {
        self.tree.bounds().size()
    }

    /// The furthest that it reaches from its origin, in metres, leaving out half-spaces.
    pub fn reach(&self) -> f32 {
        self.extent
    }
}

impl Data {
    fn add(&mut self, part: &Part) {
        match part {
            Part::Primitive(primitive) => {
                let (size, bounds) = match primitive.form {
                    Form::HalfSpace => ([0.0; 4], Aabb::around([primitive.origin])),
                    Form::Block { half, rounding } => (half.extend(rounding).to_array(), primitive.bounds()),
                    Form::Frustum { half, bottom, top } => ([half, bottom, top, -1.0], primitive.bounds()),
                };
                self.note(bounds, size.iter().chain(primitive.origin.as_ref()).chain(primitive.turn.as_ref()));
                self.leaves.push((primitive.bounds(), Leaf::Primitive(*primitive)));
                self.own_leaves(Some(Convex::of_primitive(primitive)));
            }
            Part::Hull(hull) => {
                let corners: Vec<_> = (0..hull.triangles.len()).map(|triangle| hull.corners(triangle)).collect();
                self.add_triangles(&corners, Fill::Convex);
                self.own_leaves(Some(Convex::of_hull(hull)));
            }
            Part::Mesh(corners, fill) => {
                self.add_triangles(corners, *fill);
                self.own_leaves(None);
            }
        }
    }

    fn add_triangles(&mut self, corners: &[[Vec3; 3]], fill: Fill) {
        let sound: Vec<_> = corners.iter().filter_map(|&it| Some((it, mesh::normal(it)?))).collect();
        let mut boxes: Vec<_> = sound.iter().map(|&(corners, _)| Aabb::around(corners)).zip(0..).collect();
        Tree::group(&mut boxes, LANES, &mut |group| {
            let group = Triangles::new(group.iter().map(|&(_, nth)| sound[nth as usize]), fill != Fill::Hollow);
            self.leaves.push((group.bounds(), Leaf::Triangles(self.triangles.len() as u32)));
            self.triangles.push(group);
        });
        let numbers = corners.as_flattened().iter().flat_map(AsRef::<[f32; 3]>::as_ref);
        self.note(Aabb::around(corners.iter().flatten().copied()), numbers.chain([&f32::from(fill as u8)]));
    }

    /// Notes the convex part, if any, that the latest leaves are of.
    fn own_leaves(&mut self, convex: Option<Convex>) {
        self.owners.resize(self.leaves.len(), convex.as_ref().map(|_| self.convexes.len() as u32));
        self.convexes.extend(convex);
    }

    /// Works out what bodies need to know.
    fn measure(&mut self, planar: bool) {
        let is_endless = self.convexes.iter().any(|convex| convex.shape.as_halfspace().is_some());
        let thinnest = self.convexes.iter().map(|convex| convex.shape.compute_local_aabb().extents().min_element());
        self.thickness = thinnest.fold(2.0 * self.extent, f32::min).max(1e-3 * self.extent);
        self.is_convexes = self.owners.iter().all(Option::is_some);
        self.bulge = match self.as_capsule() {
            Some((half, _)) => half,
            None if is_endless => f32::MAX,
            None => self.extent,
        };
        self.bulk = (self.is_convexes && !is_endless)
            .then(|| Bulk::of(&self.convexes, planar))
            .filter(|bulk| bulk.volume > 0.0);
    }

    pub(crate) fn bulk(&self) -> Option<Bulk> {
        self.bulk
    }

    /// The radius of a sphere, or of a disc, with as much in it as a body has.
    pub(crate) fn ball_radius(&self, planar: bool) -> f32 {
        let share = self.bulk.map_or(0.0, |bulk| bulk.volume) / std::f32::consts::PI;
        if planar { share.sqrt() } else { libm::cbrtf(0.75 * share) }
    }

    /// Half the length of its axis and its radius, if it is one capsule or sphere that stands on its origin along Y.
    pub fn as_capsule(&self) -> Option<(f32, f32)> {
        match self.leaves[..] {
            [(_, Leaf::Primitive(Primitive { origin: Vec3::ZERO, turn, form: Form::Block { half, rounding } }))]
                if rounding > 0.0 && turn.y_axis.y.abs() == 1.0 =>
            {
                Some((half.y, rounding))
            }
            _ => None,
        }
    }

    /// Counts a part towards the extent and the fingerprint.
    fn note<'a>(&mut self, bounds: Aabb, numbers: impl Iterator<Item = &'a f32>) {
        self.extent = self.extent.max(bounds.min.abs().max(bounds.max.abs()).length());
        let mix =
            |hash: u64, x: &f32| (hash.rotate_left(29) ^ u64::from(x.to_bits())).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.fingerprint = numbers.fold(!self.fingerprint, mix);
    }

    /// How a leaf's pieces lie from the points, which for triangles is one for each.
    #[inline(always)]
    pub(crate) fn nearest<S: Simd>(&self, leaf: u32, points: Wide3<S>) -> Nearest<S> {
        match &self.leaves[leaf as usize].1 {
            Leaf::Primitive(primitive) => primitive.nearest(points),
            Leaf::Triangles(index) => self.triangles[*index as usize].nearest(points),
        }
    }

    /// Whether a leaf has nothing behind it.
    pub(crate) fn is_sheet(&self, leaf: u32) -> bool {
        matches!(self.leaves[leaf as usize].1, Leaf::Triangles(index) if !self.triangles[index as usize].is_solid())
    }

    /// Whether a point is within a solid mesh.
    pub(crate) fn encloses(&self, point: Vec3) -> bool {
        let above = |bounds: &Aabb| u64::from(bounds.distance_squared(point.with_y(point.y.max(bounds.min.y))) == 0.0);
        let crossings = self.tree.find(above).map(|(leaf, _)| match self.leaves[leaf as usize].1 {
            Leaf::Triangles(index) => self.triangles[index as usize].crossings(point),
            Leaf::Primitive(_) => 0,
        });
        !self.triangles.is_empty() && crossings.sum::<i32>() > 0
    }
}
