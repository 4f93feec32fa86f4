//! Puts a step's contacts in order, as each entity that listens sees them.

use crate::state::{Member, SimulationState};
use jostle_core::Contact;

/// Working memory.
#[derive(Default)]
pub(crate) struct Sides {
    /// By entity index, its place in `parties` plus one. All zero between uses.
    places: Vec<u32>,
    parties: Vec<Party>,
    /// Each with the place of the party's previous one.
    sides: Vec<(Side, u32)>,
    own: Vec<Side>,
}

/// An entity that is in some contact.
#[derive(Clone, Copy)]
struct Party {
    member: Member,
    /// None if it does not listen, and otherwise whether it wants events.
    wants: Option<bool>,
    /// The place of its last side.
    last: u32,
}

/// A contact, as one of its two parties sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side {
    pub other: Member,
    /// Its place among the step's contacts, and whether that has the two the other way round.
    pub contact: u32,
    pub turned: bool,
}

impl Sides {
    /// Calls `visit` for each entity that listens and each that it has met, in the order of their serials, with whether
    /// it `wants` events and their contacts in the order of time.
    pub(super) fn for_each_pair(
        &mut self,
        (state, contacts): (&SimulationState, &[Contact]),
        wants: impl Fn(Member) -> Option<bool>,
        mut visit: impl FnMut(Member, bool, &[Side]),
    ) {
        let Self { places, parties, sides, own } = self;
        sides.clear();
        for (contact, nth) in contacts.iter().zip(0..) {
            let [first, second] = [contact.own, contact.other].map(|party| state.party(party));
            for (member, other, turned) in [(first, second, false), (second, first, true)] {
                let index = member.entity.index_u32() as usize;
                places.resize(places.len().max(index + 1), 0);
                if places[index] == 0 {
                    parties.push(Party { member, wants: wants(member), last: u32::MAX });
                    places[index] = parties.len() as u32;
                }
                let party = &mut parties[places[index] as usize - 1];
                if party.wants.is_some() {
                    let previous = std::mem::replace(&mut party.last, sides.len() as u32);
                    sides.push((Side { other, contact: nth, turned }, previous));
                }
            }
        }
        parties.iter().for_each(|party| places[party.member.entity.index_u32() as usize] = 0);
        parties.retain(|party| party.wants.is_some());
        parties.sort_unstable_by_key(|party| party.member);
        for Party { member, wants, last } in parties.drain(..) {
            own.clear();
            own.extend(std::iter::successors(sides.get(last as usize), |it| sides.get(it.1 as usize)).map(|it| it.0));
            own.sort_unstable();
            own.chunk_by(|a, b| a.other == b.other).for_each(|same| visit(member, wants == Some(true), same));
        }
    }
}
