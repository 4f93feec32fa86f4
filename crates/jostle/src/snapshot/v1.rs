//! Reads version 1 of the bytes, which had no birthmarks, no transforms and none of the game's components. An emitter's
//! bundles were among its settings.

use super::birthmark::{Birthmark, Role};
use super::column::Column;
use super::columns::Layout;
use super::table::Table;
use super::{Contents, Identity, Settings, SnapshotError, Source};
use crate::Serial;
use crate::emitter::EmitterV1;
use crate::state::{Member, SimulationState};
use bevy_platform::collections::HashMap;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

/// What follows the header, up to the solver's state, which no later release reads.
#[derive(serde::Deserialize)]
struct Body {
    settings: Settings,
    last_serial: u64,
    members: Vec<Member>,
    columns: Vec<(String, ByteBuf)>,
}

impl Layout for Body {
    fn rows<C: DeserializeOwned>(bytes: &[u8]) -> postcard::Result<Column<C>> {
        postcard::from_bytes(bytes).map(Column)
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Contents, SnapshotError> {
    let (Body { settings, last_serial, members, columns }, mut table) =
        (postcard::from_bytes(bytes)?, Table::default());
    for (name, bytes) in &columns {
        match name.as_str() {
            "despawn_on_enter" => table.decode::<Body>("drain", bytes)?,
            "emitter" => {
                let rows = Body::rows::<EmitterV1>(bytes)?.0.into_iter();
                table.own.emitter = Column(rows.map(|(serial, emitter)| (serial, emitter.migrate(serial))).collect());
            }
            _ => table.decode::<Body>(name, bytes)?,
        }
    }

    // In the order in which `Role::of` asks.
    let (own, mut roles) = (&table.own, HashMap::<Serial, Role>::new());
    let columns = [
        own.particle.map(|_| Role::Particle),
        own.collider.map(|_| Role::Collider),
        own.bounds.map(|_| Role::Bounds),
        own.spring.map(|_| Role::Spring),
        own.membrane.map(|_| Role::Membrane),
        own.emitter.map(|_| Role::Emitter),
        own.force.map(|_| Role::Force),
    ];
    roles.extend(columns.into_iter().rev().flat_map(|column| column.0));
    let member = |Member { serial, entity }| {
        (
            serial,
            Identity {
                entity,
                birthmark: Birthmark { role: roles.get(&serial).copied().unwrap_or_default(), hash: 0 },
            },
        )
    };
    // Its count of unseeded emitters is lost with the state. None can have had a number above the last serial.
    let state = SimulationState { last_serial, unseeded: last_serial, ..SimulationState::default() };
    let members = Column(members.into_iter().map(member).collect());
    Ok(Contents { settings, members, hidden: Vec::new(), table, state, source: Source::Bytes { bundles: Vec::new() } })
}
