//! Finds a saved entity's parent again, where that is a node which snapshots do not cover.

use crate::Serial;
use crate::limits::DEEPEST_HIERARCHY;
use crate::snapshot::{Node, Parent};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;

type Label = (Option<String>, u32);

pub(super) fn parent_of(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<ChildOf>(entity).map(ChildOf::parent)
}

fn is_covered(world: &World, entity: Entity) -> bool {
    world.get::<Serial>(entity).is_some()
}

/// The children of an entity that snapshots do not cover.
fn nodes(world: &World, parent: Entity) -> impl Iterator<Item = (Entity, Label)> {
    let children = world.get::<Children>(parent).into_iter().flatten().copied();
    let mut counts = HashMap::<Option<&str>, u32>::new();
    children.filter(|&child| !is_covered(world, child)).map(move |child| {
        let name = world.get::<Name>(child).map(Name::as_str);
        let count = counts.entry(name).or_default();
        *count += 1;
        (child, (name.map(str::to_owned), *count - 1))
    })
}

/// Describes parents for a snapshot.
#[derive(Default)]
pub(super) struct Describer(EntityHashMap<Label>);

impl Describer {
    pub fn describe(&mut self, world: &World, entity: Entity) -> Parent {
        let lineage = || std::iter::successors(Some(entity), |&it| parent_of(world, it)).take(DEEPEST_HIERARCHY);
        let path = lineage().find(|&it| is_covered(world, it)).and_then(|top| {
            let path = lineage().take_while(|&it| it != top).map(|it| self.node(world, it));
            let mut path = path.collect::<Option<Vec<_>>>()?;
            path.reverse();
            Some((top, path))
        });
        Parent { entity, path }
    }

    fn node(&mut self, world: &World, entity: Entity) -> Option<Node> {
        if !self.0.contains_key(&entity) {
            self.0.extend(nodes(world, parent_of(world, entity)?));
        }
        let Transform { translation, rotation, scale } = world.get(entity).copied().unwrap_or_default();
        Some(Node { label: self.0.get(&entity)?.clone(), transform: (translation, rotation, scale) })
    }
}

/// Finds the saved parents in a world, and gives them their children.
#[derive(Default)]
pub(super) struct Finder {
    /// For a saved parent with no path, the one that a survivor among its children has now.
    roots: EntityHashMap<Entity>,
    nodes: EntityHashMap<HashMap<Label, Entity>>,
    /// Children and their parents to be, in order.
    adoptions: Vec<(Entity, Entity)>,
}

impl Finder {
    pub fn note_survivor(&mut self, world: &World, survivor: Entity, saved: &Parent) {
        let now = parent_of(world, survivor).filter(|&it| saved.path.is_none() && !is_covered(world, it));
        self.roots.extend(now.map(|now| (saved.entity, now)));
    }

    /// Nodes on its path that the world lacks are spawned.
    pub fn find(&mut self, world: &mut World, saved: &Parent, mapper: &mut dyn EntityMapper) -> Option<Entity> {
        let mut alive = |it: Entity| Some(mapper.get_mapped(it)).filter(|&it| world.entities().contains_spawned(it));
        if let Some(parent) = alive(saved.entity).or_else(|| self.roots.get(&saved.entity).copied()) {
            return Some(parent);
        }
        let (top, path) = saved.path.as_ref()?;
        Some(path.iter().fold(alive(*top)?, |parent, node| self.child(world, parent, node)))
    }

    fn child(&mut self, world: &mut World, parent: Entity, node: &Node) -> Entity {
        let known = || nodes(world, parent).map(|(entity, label)| (label, entity)).collect();
        *self.nodes.entry(parent).or_insert_with(known).entry(node.label.clone()).or_insert_with(|| {
            let (translation, rotation, scale) = node.transform;
            let transform = Transform { translation, rotation, scale };
            let entity = match &node.label.0 {
                Some(name) => world.spawn((transform, Name::new(name.clone()))).id(),
                None => world.spawn(transform).id(),
            };
            self.adoptions.push((entity, parent));
            entity
        })
    }

    pub fn adopt_later(&mut self, child: Entity, parent: Entity) {
        self.adoptions.push((child, parent));
    }

    /// Leaves out those with too many ancestors: a file can have parents form a loop, or a chain that overflows the stack.
    pub fn adopt(self, world: &mut World) {
        let planned: EntityHashMap<Entity> = self.adoptions.iter().copied().collect();
        let above = |it: &Entity| planned.get(it).copied().or_else(|| parent_of(world, *it));
        let is_shallow = |child: &Entity| std::iter::successors(Some(*child), above).nth(DEEPEST_HIERARCHY).is_none();
        let children: Vec<_> = self.adoptions.iter().map(|&(child, _)| child).filter(is_shallow).collect();
        for child in children {
            _ = world.get_entity_mut(child).map(|mut placed| _ = placed.insert(ChildOf(planned[&child])));
        }
    }
}
