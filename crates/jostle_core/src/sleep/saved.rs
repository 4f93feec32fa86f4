//! Checks what has been loaded about sleepers, and finds them and their stand-ins again.

use super::Sleep;
use crate::damage::{Damage, ensure, finite};
use crate::store::{Set, Store};

impl Sleep {
    pub fn load(&mut self, store: &Store) -> Result<(), Damage> {
        let sleepers = &store[Set::Sleepers];
        ensure(self.bonds.len() == sleepers.len() && self.bonds.iter().all(|it| it.are_finite()), "sleepers' loads")?;
        ensure(self.stirred.iter().all(|&slot| (slot as usize) < sleepers.len()), "sleepers that are to wake")?;
        let is_finite = self.disturbed.iter().all(|(sphere, _)| finite!(sphere.centre) && sphere.reach >= 0.0);
        ensure(is_finite && finite!(self.since_review), "disturbances")?;

        self.stand_ins = vec![None; sleepers.len()];
        for (badge, index) in store[Set::Crowd].badges.iter().zip(0..).filter(|(it, _)| it.stand_in && !it.is_gone()) {
            let Some((Set::Sleepers, slot)) = store.find(badge.key) else { return Err(Damage("stand-ins")) };
            ensure(self.stand_ins[slot].replace(index).is_none(), "stand-ins")?;
            self.fringe.push((index, slot as u32));
        }
        self.index_all(sleepers);
        Ok(())
    }
}
