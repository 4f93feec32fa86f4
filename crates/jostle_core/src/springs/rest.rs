//! What is tied together sleeps and wakes together.

use super::link::End;
use super::net::Surroundings;
use crate::Solver;
use crate::sleep::QUIET_REVIEWS;
use crate::store::Set;

impl Solver {
    /// Wakes all of each island in which something is astir, and keeps it from sleep.
    pub(crate) fn share_rest(&mut self) {
        let (mut sleepers, may_sleep) = (Vec::new(), self.clock.step.sleep);
        for net in &mut self.springs.nets {
            net.asleep = may_sleep || net.islands.is_empty();
            for island in net.islands.iter().filter(|_| may_sleep) {
                let (keys, anchors) = (&net.keys[island.nodes.clone()], &net.anchors[island.anchors.clone()]);
                let Self { store, colliders, fields, clock, .. } = self;
                let around = Surroundings { store, colliders, fields, clock: *clock };
                let bodies = || anchors.iter().filter_map(|anchor| anchor.collider());
                let awake = || keys.iter().filter_map(|&key| store.find(key)).filter(|&(set, _)| set != Set::Sleepers);
                let least = awake().map(|(set, index)| store[set].badges[index].quiet).min();
                let astir = least.is_some_and(|quiet| quiet < QUIET_REVIEWS - 1)
                    || anchors.iter().any(|anchor| anchor.is_driven(around))
                    || bodies().any(|id| colliders[id].is_astir());
                net.asleep &= !astir && least.is_none() && !bodies().any(|id| colliders[id].is_awake_body());
                // Particles that fell asleep one by one would jolt the rest awake.
                let most = least.filter(|_| !astir).unwrap_or(QUIET_REVIEWS - 1);
                if astir || least.is_some() {
                    for &key in keys {
                        match store.find(key) {
                            Some((Set::Sleepers, _)) => sleepers.extend(astir.then_some(End::Particle(key))),
                            Some((set, index)) => {
                                let quiet = &mut store[set].badges[index].quiet;
                                *quiet = (*quiet).min(most);
                            }
                            None => {}
                        }
                    }
                    bodies().filter(|_| astir).for_each(|id| colliders.keep_awake(id));
                }
            }
        }
        sleepers.into_iter().for_each(|end| self.wake_end(end));
    }
}
