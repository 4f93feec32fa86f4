//! A bounding volume hierarchy that eight spheres walk together.

use super::Aabb;

/// A box around one item, or around the nodes that follow it up to `skip`.
#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Aabb,
    skip: u32,
    item: u32,
}

/// Nodes in the order of a walk, so that one needs no stack. The same boxes give the same tree on every machine.
#[derive(Clone, Debug, Default)]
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

    /// What it was filled with. The same items make the same tree, in any order.
    #[cfg(feature = "save")]
    pub fn items(&self) -> Vec<(Aabb, u32)> {
        let leaves = self.nodes.iter().zip(1..).filter(|&(node, next)| node.skip == next);
        leaves.map(|(node, _)| (node.bounds, node.item)).collect()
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
