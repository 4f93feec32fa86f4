//! Gives the bodies what particles and the caller do to them.

use super::Wrench;
use crate::colliders::{ColliderId, Colliders, Placed, Proxy};
use crate::limits::{MAX_SPEED, MAX_SPIN, restrained};
use glam::Vec3;

impl Placed {
    /// What an impulse and its moment do to a body's velocities.
    pub fn response(&self, [impulse, moment]: [Vec3; 2]) -> [Vec3; 2] {
        let dynamics = &self.body.as_ref().expect("it is a body").dynamics;
        [impulse * dynamics.freedom[0] / dynamics.mass, dynamics.agility(self.pose.turn) * moment]
    }
}

impl Colliders {
    /// Counts the particles that push each awake body in this substep.
    pub fn count_pushers<'a>(&mut self, proxies: impl Iterator<Item = &'a mut Proxy>) {
        self.awake.iter().for_each(|&id| self.motions.set_pushers(id, 0.0));
        for proxy in proxies {
            let pushers = self.motions.pushers(proxy.id) + std::mem::take(&mut proxy.pushers) as f32;
            self.motions.set_pushers(proxy.id, if self.motions.is_dynamic(proxy.id) { pushers } else { 0.0 });
        }
    }

    /// Takes back what particles' lasting contacts gave the bodies in `Integrate`, before they give it anew.
    pub fn unload(&mut self) {
        for &id in &self.awake {
            let load = std::mem::take(&mut self.motions.loads[id.index()]);
            if load != [Vec3::ZERO; 2] {
                self.motions.kick(id, load.map(|part| -part));
            }
        }
    }

    /// Gives the bodies what the proxies have gathered, in order, and empties those.
    pub fn take_in<'a>(&mut self, proxies: impl Iterator<Item = &'a mut Proxy>) {
        for proxy in proxies {
            let (id, load, kick) = (proxy.id, std::mem::take(&mut proxy.load), std::mem::take(&mut proxy.kick));
            if self.motions.is_dynamic(id) {
                let sum = &mut self.motions.loads[id.index()];
                *sum = [sum[0] + load[0], sum[1] + load[1]];
                self.motions.kick(id, [load[0] + kick[0], load[1] + kick[1]]);
                self.motions.restrain(id);
            } else if kick != [Vec3::ZERO; 2] {
                self.strike(id, kick);
            }
        }
    }

    /// Between steps, wakes a body and gives it a force for the next one, and an impulse at once.
    pub fn push_body(&mut self, id: ColliderId, force: Wrench, impulse: Wrench) {
        let pivot = self[id].pivot();
        if let Some(body) = &mut self[id].body {
            let force = force.about(pivot);
            body.force = [body.force[0] + force[0], body.force[1] + force[1]];
            self.strike(id, impulse.about(pivot));
        }
    }

    /// Wakes a body that is not being solved, and gives it an impulse and its moment.
    fn strike(&mut self, id: ColliderId, impulse: [Vec3; 2]) {
        self.wake(id);
        let placed = &mut self[id];
        let [linear, angular] = placed.response(impulse);
        placed.own =
            [restrained(placed.velocity + linear, MAX_SPEED), restrained(placed.angular_velocity + angular, MAX_SPIN)];
        [placed.velocity, placed.angular_velocity] = placed.own;
    }
}
