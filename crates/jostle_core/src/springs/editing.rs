//! Adding, changing and removing links and membranes.

use super::knots::file;
use super::link::{End, Link, Membrane, Slot, TieId};
use super::{Springs, net::Net};
use crate::arrays::Badge;
use crate::colliders::Partner;
use crate::{Key, Solver};

/// A net that has been cut is woven again after this many steps, so that its pieces can sleep apart. Lower costs more
/// while a cloth tears.
pub(super) const FRAYING: u32 = 30;

impl Solver {
    /// Adds a link, or overwrites the one of this name. Values that it already has change nothing, and any other wakes
    /// its ends.
    pub fn set_link(&mut self, id: TieId, link: &Link) {
        let springs = &mut self.springs;
        match springs.links.get_mut(&id) {
            Some(slot) if slot.link == *link => return,
            Some(slot)
                if slot.link.collide == link.collide && (0..2).all(|k| slot.link.ends[k].is_on_same(link.ends[k])) =>
            {
                let old = std::mem::replace(&mut slot.link, *link);
                match slot.place {
                    Some(place) if (old.stiffness, old.slack) == (link.stiffness, link.slack) => {
                        springs.nets[place.net as usize].rewrite(place, link)
                    }
                    Some(place) => springs.unravel(place.net),
                    None => {}
                }
            }
            _ => {
                self.remove_tie(id);
                self.springs.links.insert(id, Slot { link: *link, place: None, load: Default::default() });
                self.springs.loose.push(id);
                link.ends.into_iter().for_each(|end| self.springs.tie(id, end, true));
                self.spare(link, true);
            }
        }
        link.ends.into_iter().for_each(|end| self.wake_end(end));
    }

    /// Adds a membrane, or overwrites the one of this name, as [`set_link`](Self::set_link) does.
    pub fn set_membrane(&mut self, id: TieId, membrane: Membrane) {
        if self.springs.membranes.get(&id).is_none_or(|(old, _)| *old != membrane) {
            self.remove_tie(id);
            for &key in &membrane.particles {
                self.springs.tie(id, End::Particle(key), true);
                self.wake(key);
            }
            self.springs.membranes.insert(id, (membrane, None));
            self.springs.loose.push(id);
        }
    }

    /// Removes the link or the membrane of this name, if there is one. What it held wakes.
    pub fn remove_tie(&mut self, id: TieId) {
        if let Some(Slot { link, place, .. }) = self.springs.links.remove(&id) {
            if let Some(place) = place {
                let net = &mut self.springs.nets[place.net as usize];
                net.cut(place);
                net.fraying.get_or_insert(FRAYING);
            }
            for end in link.ends {
                self.springs.tie(id, end, false);
                self.wake_end(end);
            }
            self.spare(&link, false);
        } else if let Some((membrane, net)) = self.springs.membranes.remove(&id) {
            net.into_iter().for_each(|net| self.springs.unravel(net));
            for key in membrane.particles {
                self.springs.tie(id, End::Particle(key), false);
                self.wake(key);
            }
        }
    }

    /// The force with which a link pulled in the last substep, in newtons.
    pub fn tension(&self, id: TieId) -> Option<f32> {
        let slot = self.springs.links.get(&id)?;
        Some(slot.place.map_or(slot.load, |place| self.springs.nets[place.net as usize].load(place)).tension)
    }

    /// The links and membranes that have been removed since the last call because something that they held was.
    pub fn take_severed(&mut self) -> Vec<TieId> {
        std::mem::take(&mut self.springs.severed)
    }

    /// The links that broke in the last step, which has removed them, in order.
    pub fn broken(&self) -> &[TieId] {
        &self.springs.broken
    }

    /// The number of links.
    pub fn links(&self) -> usize {
        self.springs.links.len()
    }

    /// Removes all that is tied to a particle or a collider, before that is removed.
    #[inline]
    pub(crate) fn sever(&mut self, end: End) {
        let Some(knot) = self.springs.knots.get(end) else { return };
        for id in knot.ties.clone().into_iter().rev() {
            self.remove_tie(id);
            self.springs.severed.push(id);
        }
        let Some((net, node)) = self.springs.knots.remove(end).and_then(|knot| knot.home) else { return };
        let net = &mut self.springs.nets[net as usize];
        match end {
            End::Collider(id, _) => net.bodies.retain(|&body| body != id),
            _ => net.keys[node as usize] = Badge::GONE,
        }
    }

    /// Starts or stops keeping the things at a link's ends from colliding.
    pub(super) fn spare(&mut self, link: &Link, add: bool) {
        for [own, other] in [link.ends, [link.ends[1], link.ends[0]]].into_iter().filter(|_| !link.collide) {
            let partner = match (own, other) {
                (End::Particle(_), End::Particle(key)) => {
                    file(&mut self.springs.knots.at(own).expect("a particle has a knot").spared, key, add);
                    None
                }
                (End::Collider(id, _), End::Particle(key)) => {
                    let (set, index) = self.store.find(key).expect("a link's ends are in the solver");
                    self.suspects.extend((!add).then_some(key));
                    Some((id, Partner::Particle(self.store[set].badges[index].id)))
                }
                (End::Collider(id, _), End::Collider(other, _)) => Some((id, Partner::Collider(other))),
                _ => continue,
            };
            partner.into_iter().for_each(|(id, partner)| file(&mut self.colliders[id].spared, partner, add));
            self.list.outdated = true;
        }
    }

    pub(super) fn wake_end(&mut self, end: End) {
        match end {
            End::Particle(key) => self.wake(key),
            End::Collider(id, _) => self.colliders.wake(id),
            End::Point(_) => {}
        }
    }
}

impl Springs {
    /// Notes that a tie holds something, or no longer does.
    pub(super) fn tie(&mut self, id: TieId, end: End, add: bool) {
        let Some(knot) = self.knots.at(end) else { return };
        file(&mut knot.ties, id, add);
        if let Some((net, _)) = knot.home.filter(|_| add) {
            self.unravel(net);
        }
    }

    /// Has all that is tied to something woven again, since its mass has changed.
    pub fn reweigh(&mut self, end: End) {
        let Some(knot) = self.knots.get(end) else { return };
        let net_of = |id| self.links.get(id).map_or_else(|| self.membranes[id].1, |slot| Some(slot.place?.net));
        let nets: Vec<u32> = knot.ties.iter().filter_map(net_of).chain(knot.home.map(|(net, _)| net)).collect();
        nets.into_iter().for_each(|net| self.unravel(net));
    }

    /// Empties a net, and leaves its ties loose with their loads.
    pub(super) fn unravel(&mut self, nth: u32) {
        let net = std::mem::take(&mut self.nets[nth as usize]);
        for id in net.names.iter().flatten().flatten() {
            let slot = self.links.get_mut(id).expect("a net names only links that are there");
            slot.load = net.load(slot.place.take().expect("it has a place"));
            self.loose.push(*id);
        }
        for skin in &net.skins {
            self.membranes.get_mut(&skin.id).into_iter().for_each(|(_, net)| *net = None);
            self.loose.push(skin.id);
        }
        let particles = net.keys.iter().map(|&key| End::Particle(key));
        for end in particles.chain(net.bodies.iter().map(|&id| End::Collider(id, glam::Vec3::ZERO))) {
            if self.knots.get(end).is_some_and(|knot| knot.home.is_some_and(|(home, _)| home == nth)) {
                self.knots.at(end).expect("it was just seen").home = None;
            }
        }
    }

    /// Gives every particle another key.
    pub fn rekey(&mut self, new: impl Fn(Key) -> Key) {
        let rename = |end: &mut End| {
            if let End::Particle(key) = end {
                *key = new(*key);
            }
        };
        self.links.values_mut().flat_map(|slot| &mut slot.link.ends).for_each(rename);
        self.membranes.values_mut().flat_map(|(it, _)| &mut it.particles).for_each(|key| *key = new(*key));
        for Net { keys, anchors, .. } in &mut self.nets {
            keys.iter_mut().filter(|key| **key != Badge::GONE).for_each(|key| *key = new(*key));
            anchors.iter_mut().filter_map(|anchor| anchor.end.as_mut()).for_each(rename);
        }
        self.knots.rekey(new);
    }
}
