//! Sums the lasting push of the contacts that are reported.

use crate::arrays::Arrays;
use crate::report::*;
use crate::simd::LANES;
use crate::tiles::Tile;
use crate::walls::Wall;
use glam::Vec3;

/// A listed contact that one of its sides reports. Impacts are logged as they happen; this sums the lasting push.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    particle: u32,
    other: Watched,
    /// Once it has pushed: its place among the tile's pushes, its normal then times its mass, and the impulse since.
    pushed: Option<(u32, Vec3, f32)>,
}

#[derive(Clone, Copy)]
enum Watched {
    /// The index of the earlier particle, and the pair's place in the tile's list.
    Pair(u32, u32),
    /// The wall batch times eight, plus the lane.
    Wall(u32),
}

impl Tile {
    /// Picks out the contacts to watch from a fresh list. `base` is the tile's first particle.
    pub fn choose_watches(&mut self, base: usize, particles: &Arrays, walls: &[Wall]) {
        let reports = |index: u32| particles.badges[index as usize].reports;
        let pairs = self.scratch.pairs.owners.iter().zip(&self.partners).zip(0..);
        let pairs = pairs.filter(|&((&a, &b), _)| reports(a) || reports(b));
        self.watches.extend(pairs.map(|((&a, &b), nth)| Watch {
            particle: b,
            other: Watched::Pair(a, nth),
            pushed: None,
        }));
        for (batch, first) in self.walls.iter().zip((0..).step_by(LANES)) {
            let lanes = batch.contacts().map(|(particle, _)| base as u32 + particle).zip(first..);
            let lanes = lanes.filter(|&(particle, _)| walls[batch.wall()].reports || reports(particle));
            self.watches.extend(lanes.map(|(particle, slot)| Watch {
                particle,
                other: Watched::Wall(slot),
                pushed: None,
            }));
        }
    }

    /// A watched contact as it is now, with its mass for an impulse, and its gap in radii.
    fn look_at(&self, watch: &Watch, particles: &Arrays, walls: &[Wall]) -> (Contact, f32) {
        let own = watch.particle as usize;
        let (key, centre, radius) = (particles.badges[own].key, particles.position(own), particles.offset[own].w());
        let lightness = particles.motion[own].w();
        match watch.other {
            Watched::Pair(other, _) => {
                let other = other as usize;
                let apart = (particles.anchor[own].xyz() - particles.anchor[other].xyz())
                    + (particles.offset[own].xyz() - particles.offset[other].xyz());
                let (normal, other_radius) = (apart.normalize_or(Vec3::Y), particles.offset[other].w());
                let mass = 1.0 / (lightness + particles.motion[other].w());
                let contact = Contact::between(
                    (key, Party::Particle(particles.badges[other].key)),
                    (centre, radius),
                    normal,
                    mass,
                );
                (contact, (apart.length() - radius - other_radius) / radius.min(other_radius))
            }
            Watched::Wall(slot) => {
                let wall = &walls[self.walls[slot as usize / LANES].wall()];
                let contact = wall.barrier().contact(key, (centre, radius), 1.0 / lightness);
                (contact, wall.gap(particles, own) / radius)
            }
        }
    }

    fn impulse_of(&self, watch: &Watch) -> Vec3 {
        match watch.other {
            Watched::Pair(_, nth) => self.batches.impulse(nth as usize),
            Watched::Wall(slot) => self.walls[slot as usize / LANES].impulse_in(slot as usize % LANES),
        }
    }

    /// Adds the substep's impulses to the watches.
    pub fn tally_watches(&mut self, particles: &Arrays, walls: &[Wall]) {
        for nth in 0..self.watches.len() {
            let impulse = self.impulse_of(&self.watches[nth]);
            if self.watches[nth].pushed.is_none() && impulse != Vec3::ZERO {
                let contact = self.look_at(&self.watches[nth], particles, walls).0;
                self.watches[nth].pushed = Some((self.pushes.len() as u32, contact.normal * contact.impulse, 0.0));
                self.pushes.push(contact);
            }
            if let Some((_, along, sum)) = &mut self.watches[nth].pushed {
                *sum += impulse.dot(*along).max(0.0);
            }
        }
    }

    /// Logs the watches that have pushed. At the `end` of a step, it also logs those that touch without pushing.
    pub fn log_watches(&mut self, particles: &Arrays, walls: &[Wall], end: bool, log: &mut Vec<Contact>) {
        for nth in 0..self.watches.len() {
            match self.watches[nth].pushed.take() {
                Some((place, _, impulse)) => log.push(Contact { impulse, ..self.pushes[place as usize] }),
                None if end => {
                    let (contact, gap) = self.look_at(&self.watches[nth], particles, walls);
                    log.extend((gap < PARTED).then_some(Contact { touching: gap < TOUCHING, impulse: 0.0, ..contact }));
                }
                None => {}
            }
        }
        self.pushes.clear();
    }
}
