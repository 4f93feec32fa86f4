//! Checks loaded ties and nets against each other, and makes the knots again.
//!
//! Nets are stored, and not woven anew, because the order in which they solve their links depends on what has been
//! added and cut since each was woven.

use super::editing::FRAYING;
use super::link::{End, Slot};
use super::net::Net;
use super::weave::lightness;
use super::{Springs, TieId};
use crate::arrays::Badge;
use crate::damage::{Damage, ensure, finite};
use crate::simd::LANES;
use crate::{Solver, limits::MAX_STEP};
use glam::Vec3;
use std::ops::Range;

impl Solver {
    /// The name of every link and every membrane.
    pub fn tie_ids(&self) -> impl Iterator<Item = TieId> {
        self.springs.links.keys().chain(self.springs.membranes.keys()).copied()
    }

    pub(crate) fn load_springs(&mut self) -> Result<(), Damage> {
        ensure((0.0..=MAX_STEP).contains(&self.springs.h), "substep for springs")?;
        ensure(self.springs.membranes.keys().all(|id| !self.springs.links.contains_key(id)), "names of ties")?;
        self.springs.nets.iter_mut().try_for_each(Net::check)?;

        let ends: Vec<_> = self.springs.ends().collect();
        for &(id, end, _) in &ends {
            let is_there = match end {
                End::Particle(key) => self.store.find(key).is_some(),
                End::Collider(id, local) => self.colliders.get(id).is_some() && finite!(local),
                End::Point(point) => finite!(point),
            };
            ensure(is_there, "ends of springs")?;
            self.springs.tie(id, end, true);
        }
        let links: Vec<_> = self.springs.links.values().map(|slot| slot.link).collect();
        links.iter().for_each(|link| self.spare(link, true));
        self.find_homes()?;
        // Weaving counts on this: whatever can be moved is in the one net that has all its ties.
        let is_at_home = |&(_, end, net): &(TieId, End, Option<u32>)| {
            let home = self.springs.knots.get(end).and_then(|knot| knot.home).map(|(net, _)| net);
            home == net.filter(|_| lightness(end, &self.store, &self.colliders) > 0.0)
        };
        ensure(ends.iter().all(is_at_home), "islands of springs")?;
        self.springs.loose = ends.iter().filter(|(.., net)| net.is_none()).map(|&(id, ..)| id).collect();
        self.springs.name_lanes()?;
        self.springs.check_skins()?;
        self.springs.check_anchors()
    }

    /// Gives the particles and the bodies of each net their homes in it.
    fn find_homes(&mut self) -> Result<(), Damage> {
        let Springs { nets, knots, .. } = &mut self.springs;
        for (net, nth) in nets.iter().zip(0..) {
            let particles = net.keys.iter().zip(0..).filter(|(key, _)| **key != Badge::GONE);
            let particles = particles.map(|(&key, node)| (End::Particle(key), node, self.store.find(key).is_some()));
            let bodies =
                net.bodies.iter().map(|&id| (End::Collider(id, Vec3::ZERO), 0, self.colliders.get(id).is_some()));
            for (end, node, is_there) in particles.chain(bodies) {
                let is_new = is_there && knots.at(end).is_some_and(|knot| knot.home.replace((nth, node)).is_none());
                ensure(is_new, "islands of springs")?;
            }
        }
        Ok(())
    }
}

impl Springs {
    /// Each end of each tie, with the tie's name and its net, in the order of the names.
    fn ends(&self) -> impl Iterator<Item = (TieId, End, Option<u32>)> {
        let links =
            self.links.iter().flat_map(|(&id, slot)| slot.link.ends.map(|end| (id, end, slot.place.map(|it| it.net))));
        let corners = self.membranes.iter().flat_map(|(&id, (membrane, net))| {
            membrane.particles.iter().map(move |&key| (id, End::Particle(key), *net))
        });
        links.chain(corners)
    }

    /// Gives each link's name to the lane that it has to itself.
    fn name_lanes(&mut self) -> Result<(), Damage> {
        for (&id, &Slot { place, load, .. }) in &self.links {
            ensure(finite!(load.tension, load.elastic, place.map(|place| place.hush)), "loads of springs")?;
            let Some(place) = place else { continue };
            let names = self.nets.get_mut(place.net as usize).and_then(|net| net.names.get_mut(place.batch as usize));
            let name = names.and_then(|names| names.get_mut(usize::from(place.lane)));
            ensure(name.is_some_and(|name| name.replace(id).is_none()), "places of springs")?;
        }
        Ok(())
    }

    /// Checks that the skins of the nets are the membranes that have nets.
    fn check_skins(&self) -> Result<(), Damage> {
        let mut skins: Vec<_> =
            self.nets.iter().zip(0..).flat_map(|(net, nth)| net.skins.iter().map(move |skin| (skin.id, nth))).collect();
        skins.sort_unstable();
        let woven = self.membranes.iter().filter_map(|(&id, (_, net))| Some((id, (*net)?)));
        ensure(woven.eq(skins), "places of membranes")
    }

    /// Checks that each anchor is on an end of its link or on a corner of a skin, and so lets go when that goes.
    fn check_anchors(&self) -> Result<(), Damage> {
        for net in &self.nets {
            let mut corners: Vec<_> = net.skins.iter().flat_map(|skin| &self.membranes[&skin.id].0.particles).collect();
            corners.sort_unstable();
            for anchor in &net.anchors {
                let (Some(end), batch, lane) = (anchor.end, anchor.lane.0 as usize, usize::from(anchor.lane.1)) else {
                    continue;
                };
                let is_on_link = net.names.get(batch).and_then(|names| *names.get(lane)?).is_some_and(|id| {
                    self.links[&id].link.ends.contains(&end)
                        && net.batches[batch].nodes.iter().any(|it| it[lane] == anchor.node)
                });
                let is_on_corner = matches!(end, End::Particle(key) if corners.binary_search(&&key).is_ok());
                ensure(is_on_link || is_on_corner, "anchors of springs")?;
            }
        }
        Ok(())
    }
}

impl Net {
    /// Checks that its parts fit together, and makes room for the names of its links.
    fn check(&mut self) -> Result<(), Damage> {
        let (nodes, islands) = (self.keys.len(), &self.islands);
        let is_cut_up = tile(islands.iter().map(|it| &it.nodes), nodes.min(1)..nodes)
            && tile(islands.iter().map(|it| &it.anchors), 0..self.anchors.len())
            && tile(self.strands.iter().map(|it| &it.batches), self.soft..self.batches.len())
            && self.strands.iter().all(|strand| !strand.batches.is_empty());
        ensure(is_cut_up && (nodes > 0 || self.bodies.is_empty()), "islands of springs")?;
        ensure(self.fraying.is_none_or(|steps| (1..=FRAYING).contains(&steps)), "count of steps since a tear")?;
        ensure(self.batches.iter().all(|batch| batch.is_sound(nodes)), "springs")?;
        let are_sound = self.anchors.iter().all(|anchor| anchor.is_sound(nodes));
        ensure(are_sound && self.anchors.is_sorted_by(|a, b| a.node < b.node), "anchors of springs")?;
        for skin in &self.skins {
            let fits = skin.triangles.as_flattened().iter().all(|&node| (node as usize) < skin.nodes.len());
            let is_finite = finite!(skin.volume, skin.drag, skin.pressure);
            ensure(fits && !skin.nodes.is_empty() && skin.nodes.end <= nodes && is_finite, "membranes")?;
        }
        self.names = vec![[None; LANES]; self.batches.len()];
        Ok(())
    }
}

/// Whether some ranges follow each other from the start of the `whole` to its end.
fn tile<'a>(mut parts: impl Iterator<Item = &'a Range<usize>>, whole: Range<usize>) -> bool {
    let end = parts.try_fold(whole.start, |start, part| (part.start == start && part.end >= start).then_some(part.end));
    end == Some(whole.end)
}
