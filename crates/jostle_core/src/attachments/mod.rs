//! Colliders and fields that are attached to something which the solver moves, and go with it through a step.
//!
//! The caller places them at the start of each step, so an attachment lasts for one step and is no part of the state.
//! The coupling is one way: what an attached collider hits does not push its parent.

mod collider;
mod parent;

pub use parent::Parent;

use crate::colliders::{ColliderId, Pose};
use crate::{Field, Solver};
use collider::AttachedCollider;
use glam::{Mat3, Quat, Vec3};
use parent::ParentMotion;

/// What is attached to a [`Parent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Child {
    /// A collider that is neither a body nor a character. It moves and turns with its parent.
    Collider(ColliderId),
    /// The same, but only its own angular velocity turns it.
    SpinningCollider(ColliderId),
    /// The field with this place in their order.
    Field(usize),
}

pub(crate) struct Attachment {
    parent: ParentMotion,
    /// The attachment that holds the parent itself, which comes earlier.
    outer: Option<usize>,
    child: Attached,
}

enum Attached {
    Collider(AttachedCollider),
    /// With the field as it was at the start of the step.
    Field(usize, Field),
}

impl Solver {
    /// Has a child go with a parent through the next step, besides any motion of its own. They do not collide.
    ///
    /// Call it after all other changes, and for a parent before its children. After the step, tell
    /// [`settle_attached`](Self::settle_attached) where each collider that has moved is.
    pub fn attach(&mut self, child: Child, parent: Parent) {
        let Some(motion) = ParentMotion::new(parent, &self.store, &self.colliders) else { return };
        let outer = match parent {
            // An attached collider spares its root, which saves the search for most others.
            Parent::Collider(id) if !self.colliders[id].spared.is_empty() => {
                self.attachments.iter().rposition(|it| matches!(&it.child, Attached::Collider(it) if it.id == id))
            }
            _ => None,
        };
        let root = match outer.map(|nth| &self.attachments[nth].child) {
            Some(Attached::Collider(outer)) => outer.root,
            _ => motion.partner,
        };
        let child = match child {
            Child::Collider(id) | Child::SpinningCollider(id) => {
                let turns = matches!(child, Child::Collider(_));
                Attached::Collider(AttachedCollider::new(id, turns, root, &mut self.colliders))
            }
            Child::Field(nth) => Attached::Field(nth, self.fields[nth]),
        };
        self.attachments.push(Attachment { parent: motion, outer, child });
    }

    /// Takes the place that the caller has worked out for an attached collider, after a step, as the one that it has
    /// reached. The two differ by rounding, which must neither add up nor count as placing it.
    pub fn settle_attached(&mut self, id: ColliderId, position: Vec3, rotation: Quat) {
        let placed = &mut self.colliders[id];
        placed.shown = (position, rotation);
        if placed.glide.is_none_or(|time| time <= self.clock.step.dt) {
            placed.pose = Pose::of(position, rotation);
        }
        self.colliders.enliven(id);
    }

    /// Looks at how far the parent of an attachment has got, `elapsed` seconds into the step.
    fn observe_parent(&mut self, nth: usize, elapsed: f32) {
        let outer = self.attachments[nth].outer.map(|outer| self.attachments[outer].parent);
        self.attachments[nth].parent.update(&self.store, &self.colliders, outer.as_ref(), elapsed, self.clock);
    }

    /// Gives the attached colliders the velocities that they start the step with.
    pub(crate) fn start_attachments(&mut self) {
        for nth in 0..self.attachments.len() {
            self.observe_parent(nth, 0.0);
            if let Attachment { parent, child: Attached::Collider(child), .. } = &mut self.attachments[nth] {
                self.list.outdated |= child.start(parent, &mut self.colliders, self.clock);
            }
        }
    }

    /// Gives the children the places and velocities of their parents, `substeps_done` into the step. If any has left
    /// the course that contacts were listed for, they are listed again.
    pub(crate) fn follow_parents(&mut self, substeps_done: u32) {
        let (clock, mut strayed) = (self.clock, false);
        let elapsed = substeps_done as f32 * clock.h;
        for nth in 0..self.attachments.len() {
            self.observe_parent(nth, elapsed);
            let Attachment { parent, child, .. } = &mut self.attachments[nth];
            match child {
                Attached::Collider(child) => strayed |= child.follow(parent, &mut self.colliders, elapsed, clock),
                Attached::Field(index, start) => {
                    let field = &mut self.fields[*index];
                    field.centre = parent.carry(start.centre.as_dvec3()).as_vec3();
                    field.to_unit = start.to_unit * Mat3::from_quat(parent.turn.as_quat()).transpose();
                }
            }
        }
        if strayed {
            self.colliders.replant(|bounds| {
                let (centre, reach) = bounds.sphere();
                self.sleep.disturb(&self.store, centre, reach, None);
            });
            self.list.outdated = true;
            if substeps_done < clock.step.substeps {
                self.bodies.outdate_contacts();
            }
        }
    }

    /// Ends the step's attachments.
    pub(crate) fn end_attachments(&mut self) {
        for attachment in self.attachments.drain(..) {
            match attachment.child {
                // The planes of sites follow a collider's travel, which the next step counts from zero again.
                Attached::Collider(child) => self.list.outdated |= child.release(&mut self.colliders),
                Attached::Field(index, start) => self.fields[index] = start,
            }
        }
    }
}
