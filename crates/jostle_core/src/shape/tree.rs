//! A bounding volume hierarchy that eight spheres walk together.

use crate::limits::MAX_POSITION;
use crate::simd::*;
use glam::{Mat3, Vec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    pub const EVERYTHING: Self = Self { min: Vec3::MIN, max: Vec3::MAX };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |so_far, point| so_far.union(Self { min: point, max: point }))
    }

    pub fn of_sphere(centre: Vec3, radius: f32) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn overlaps(&self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn padded(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn centre(self) -> Vec3 {
        0.5 * (self.min + self.max)
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The centre and the radius of a sphere around it, short of reaching beyond all space.
    pub fn sphere(self) -> (Vec3, f32) {
        let far = Vec3::splat(2.0 * MAX_POSITION);
        let near = Self { min: self.min.clamp(-far, far), max: self.max.clamp(-far, far) };
        (near.centre(), 0.5 * near.size().length())
    }

    /// The box around this one once it has been turned and moved, with room for rounding.
    pub fn placed(self, origin: Vec3, turn: Mat3) -> Self {
        let (centre, half) = (origin + turn * self.centre(), turn.abs() * (0.5 * self.size()));
        let half = half + (centre.abs() + half) * (4.0 * f32::EPSILON);
        Self { min: centre - half, max: centre + half }
    }

    /// The square of the distance to a point: zero inside.
    #[inline(always)]
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length_squared()
    }

    /// The lanes whose spheres it touches, a bit each.
    #[inline(always)]
    pub fn touches<S: Simd>(&self, centres: Wide3<S>, reach: Wide<S>) -> u64 {
        let (below, above) =
            (Wide3::splat(reach.simd, self.min) - centres, centres - Wide3::splat(reach.simd, self.max));
        let (x, y, z) = (max(below.x, above.x), max(below.y, above.y), max(below.z, above.z));
        Wide3 { x: positive(x), y: positive(y), z: positive(z) }.length_squared().simd_le(reach * reach).to_bitmask()
    }

    /// Whether a sphere touches it on its way from `start`, by `travel`. Near its corners, that errs towards yes.
    #[inline(always)]
    pub fn is_on_path(&self, start: Vec3, travel: Vec3, radius: f32) -> bool {
        let (off, half, way) = (start + 0.5 * travel - self.centre(), 0.5 * self.size() + radius, 0.5 * travel);
        let (span, half) = (way.abs(), half + (off.abs() + half) * (4.0 * f32::EPSILON));
        let across = Vec3::new(
            half.y * span.z + half.z * span.y,
            half.z * span.x + half.x * span.z,
            half.x * span.y + half.y * span.x,
        );
        off.abs().cmple(half + span).all() && way.cross(off).abs().cmple(across).all()
    }
}

/// A box around one item, or around the nodes that follow it up to `skip`.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Node {
    bounds: Aabb,
    skip: u32,
    item: u32,
}

/// Nodes in the order of a walk, so that one needs no stack. The same boxes give the same tree on every machine.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tree {
    nodes: Vec<Node>,
}

impl Tree {
    /// Replaces the contents, and leaves `items` in another order.
    pub fn refill(&mut self, items: &mut [(Aabb, u32)]) {
        self.nodes.clear();
        if !items.is_empty() {
            self.add(items);
        }
    }

    fn add(&mut self, items: &mut [(Aabb, u32)]) -> Aabb {
        let at = self.nodes.len();
        self.nodes.push(Node { bounds: items[0].0, skip: 0, item: items[0].1 });
        if items.len() > 1 {
            let (low, high) = halve(items, 1);
            self.nodes[at].bounds = self.add(low).union(self.add(high));
        }
        self.nodes[at].skip = self.nodes.len() as u32;
        self.nodes[at].bounds
    }

    /// Calls `take` with groups of neighbouring items, all but the last of `size`.
    pub fn group(items: &mut [(Aabb, u32)], size: usize, take: &mut impl FnMut(&[(Aabb, u32)])) {
        if items.len() > size {
            let (low, high) = halve(items, size);
            Self::group(low, size, take);
            Self::group(high, size, take);
        } else if !items.is_empty() {
            items.sort_unstable_by_key(|&(_, item)| item);
            take(items);
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// The items that pass `test` with all their ancestors, each with its last answer. Zero fails.
    #[inline(always)]
    pub fn find<F: FnMut(&Aabb) -> u64>(&self, test: F) -> Walk<'_, F> {
        Walk { nodes: &self.nodes, next: 0, test }
    }
}

/// A box, and what it is around.
type Item = (Aabb, u32);

/// Cuts items in two across their widest spread, at a multiple of `size`.
fn halve(items: &mut [Item], size: usize) -> (&mut [Item], &mut [Item]) {
    let axis = Aabb::around(items.iter().map(|(bounds, _)| bounds.centre())).size().max_position();
    let middle = items.len().div_ceil(size) / 2 * size;
    let place = |(bounds, _): &(Aabb, u32)| bounds.min[axis] + bounds.max[axis];
    items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)).then(a.1.cmp(&b.1)));
    items.split_at_mut(middle)
}

/// See [`Tree::find`].
pub(crate) struct Walk<'a, F> {
    nodes: &'a [Node],
    next: usize,
    test: F,
}

impl<F: FnMut(&Aabb) -> u64> Iterator for Walk<'_, F> {
    type Item = (u32, u64);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while let Some(node) = self.nodes.get(self.next) {
            let answer = (self.test)(&node.bounds);
            self.next = if answer == 0 { node.skip as usize } else { self.next + 1 };
            if answer != 0 && self.next == node.skip as usize {
                return Some((node.item, answer));
            }
        }
        None
    }
}
