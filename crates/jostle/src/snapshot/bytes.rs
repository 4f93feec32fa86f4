//! Snapshots as bytes. docs/formats.md describes them.

use super::column::Column;
use super::columns::Layout;
use super::table::{Perch, Table};
use super::{Contents, Identity, Settings, Snapshot, Source, bundles, demand, v1};
use crate::Serial;
use crate::contact::Touch;
use crate::limits::MAX_NESTING;
use crate::serial::MAX_SERIAL;
use crate::state::{Member, SimulationState};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;
use std::sync::Arc;

const MAGIC: [u8; 6] = *b"JOSTLE";

/// The version of the format that is written. Earlier ones must go on being read.
const VERSION: u16 = 2;

/// What follows the header.
#[derive(Serialize, Deserialize)]
struct Body {
    settings: Settings,
    last_serial: u64,
    unseeded: u64,
    members: Column<Identity>,
    hidden: Vec<Serial>,
    /// What each entity that reports was touching, so that no contact starts twice.
    touches: Column<SavedTouch>,
    /// That of the entities, and then those of the emitters' bundles.
    tables: Vec<SavedTable>,
    /// The name of the release that can read it, and the solver's state. Any other starts the solver afresh.
    state: Option<(String, ByteBuf)>,
}

#[derive(Serialize, Deserialize)]
struct SavedTouch {
    other: Serial,
    announced: bool,
}

/// Jostle's columns and the game's, each by its name.
#[derive(Serialize, Deserialize)]
struct SavedTable {
    own: BTreeMap<String, ByteBuf>,
    perches: Column<Perch>,
    foreign: BTreeMap<String, ByteBuf>,
}

/// Why bytes are not a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// They do not start as a snapshot does.
    #[error("these bytes are not a Jostle snapshot")]
    Foreign,
    /// A later release wrote them.
    #[error("this snapshot needs a later release of Jostle: it has {0}")]
    Newer(String),
    /// They have been cut short or changed.
    #[error("this snapshot is damaged: {0}")]
    Damaged(String),
    /// They would have the world make far more than they hold.
    #[error("this snapshot asks for too much: {0}")]
    TooLarge(String),
}

impl From<postcard::Error> for SnapshotError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

fn release() -> String {
    format!("{}/{}", env!("CARGO_PKG_VERSION"), jostle_core::SavedSolver::LAYOUT)
}

impl Snapshot {
    /// The snapshot as bytes, which this and every later release can open.
    ///
    /// In this release, steps from them give the same bits. A later one reads them as it does
    /// [compact ones](Self::to_compact_bytes). Of the game's own components, they hold those that it has
    /// [registered for that](Self::register_serde). None of its hooks or observers runs.
    pub fn to_bytes(&self) -> Vec<u8> {
        let state = postcard::to_stdvec(&self.0.state).expect("the state is plain data");
        // Numbers at the limits can overflow within a step, and a save that cannot be loaded would lose everything.
        let warn = |damage: &_| tracing::warn!("Jostle is saving a world that will not replay to the bit: {damage}");
        let loads = SimulationState::from_bytes(&state).inspect_err(warn).is_ok();
        self.0.encode(loads.then(|| (release(), state.into())))
    }

    /// As [`to_bytes`](Self::to_bytes) without the solver's state, which takes a fraction of the room.
    ///
    /// The same entities and settings are restored, and the solver works its state out again. So piles wake and settle
    /// for a moment, and later steps do not give the same bits as they did the first time.
    pub fn to_compact_bytes(&self) -> Vec<u8> {
        self.0.encode(None)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) or [`to_compact_bytes`](Self::to_compact_bytes) wrote, and checks it.
    /// No world is touched until [`restore`](Self::restore).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let rest = bytes.strip_prefix(&MAGIC).ok_or(SnapshotError::Foreign)?;
        let (&[v0, v1, sum @ ..], body) =
            rest.split_first_chunk::<6>().ok_or(SnapshotError::Damaged("it is cut short".into()))?;
        let decode = match u16::from_le_bytes([v0, v1]) {
            0 => return Err(SnapshotError::Damaged("it has no version".into())),
            1 => v1::decode,
            VERSION => Contents::decode,
            version => return Err(SnapshotError::Newer(format!("version {version} of the format"))),
        };
        if crc32fast::hash(body) != u32::from_le_bytes(sum) {
            return Err(SnapshotError::Damaged("its checksum is wrong".into()));
        }
        let mut contents = decode(body)?;
        contents.tidy()?;
        if let Source::Bytes { bundles } = &contents.source {
            demand::check(&contents, bundles)?;
        }
        Ok(Self(Arc::new(contents)))
    }
}

impl Contents {
    fn encode(&self, state: Option<(String, ByteBuf)>) -> Vec<u8> {
        let laid_out: Vec<Table>;
        let bundles = match &self.source {
            Source::Bytes { bundles } => bundles,
            Source::World { kinds, .. } => {
                let within = |table: &Table| {
                    Some(bundles::of(&table.own.emitter))
                        .filter(|it| !it.is_empty())
                        .map(|it| bundles::table(&it, kinds))
                };
                laid_out = std::iter::successors(within(&self.table), within).take(MAX_NESTING).collect();
                &laid_out
            }
        };
        if let Err(refusal) = demand::check(self, bundles) {
            tracing::warn!("Jostle is saving a world that it will refuse to load: {refusal}");
        }
        let touch = |it: &Touch| (it.own.serial, SavedTouch { other: it.other.serial, announced: it.announced });
        let body = Body {
            settings: self.settings,
            last_serial: self.state.last_serial,
            unseeded: self.state.unseeded,
            members: self.members.clone(),
            hidden: self.hidden.clone(),
            touches: Column(self.state.touches.iter().filter(|it| !it.passed).map(touch).collect()),
            tables: std::iter::once(&self.table).chain(bundles).map(SavedTable::of).collect(),
            state,
        };
        let body = postcard::to_stdvec(&body).expect("a snapshot is plain data");
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    fn decode(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let Body { settings, last_serial, unseeded, members, hidden, touches, tables, state } =
            postcard::from_bytes(bytes)?;
        if !(1..=1 + MAX_NESTING).contains(&tables.len()) {
            return Err(SnapshotError::Damaged(format!("it has {} tables of components", tables.len())));
        }
        let mut bundles = tables.into_iter().map(SavedTable::decode).collect::<Result<Vec<_>, _>>()?;
        let state = match state.filter(|(writer, _)| *writer == release()) {
            Some((_, bytes)) => {
                SimulationState::from_bytes(&bytes).map_err(|it| SnapshotError::Damaged(it.to_string()))?
            }
            None => {
                let member = |serial: Serial| Some(Member { serial, entity: members.find(serial)?.entity });
                let touch = |&(own, SavedTouch { other, announced }): &_| {
                    Some(Touch { own: member(own)?, other: member(other)?, announced, passed: false })
                };
                SimulationState { touches: touches.0.iter().filter_map(touch).collect(), ..Default::default() }
            }
        };
        let (table, state) = (bundles.remove(0), SimulationState { last_serial, unseeded, ..state });
        Ok(Self { settings, members, hidden, table, state, source: Source::Bytes { bundles } })
    }

    /// Leaves each serial on one member, in order, and tells the particles which entities their emitters were.
    fn tidy(&mut self) -> Result<(), SnapshotError> {
        let members = &mut self.members;
        members.0.sort_by_key(|(serial, _)| *serial);
        members.0.dedup_by_key(|(serial, _)| *serial);
        self.state.last_serial =
            members.0.iter().map(|(serial, _)| serial.get()).fold(self.state.last_serial, u64::max);
        if members.find(Serial::default()).is_some() || self.state.last_serial > MAX_SERIAL {
            return Err(SnapshotError::Damaged("its serials are out of range".into()));
        }
        for (_, origin) in &mut self.table.own.emitted_by.0 {
            origin.source = members.find(origin.emitter).map_or(origin.source, |emitter| emitter.entity);
        }
        Ok(())
    }
}

impl Column<Identity> {
    /// The member with a serial, among those that are in order.
    fn find(&self, serial: Serial) -> Option<Identity> {
        self.0.binary_search_by_key(&serial, |row| row.0).ok().map(|place| self.0[place].1)
    }
}

impl Layout for SavedTable {
    fn rows<C: DeserializeOwned>(bytes: &[u8]) -> postcard::Result<Column<C>> {
        postcard::from_bytes(bytes)
    }
}

impl SavedTable {
    fn of(table: &Table) -> Self {
        let named = |(name, bytes): (&str, Vec<u8>)| (name.to_owned(), ByteBuf::from(bytes));
        let foreign = table.foreign.iter().filter_map(|column| column.encode()).map(named);
        Self {
            own: table.own.encode().expect("the components are plain data").into_iter().map(named).collect(),
            perches: table.perches.clone(),
            foreign: foreign.chain(table.encoded.clone()).collect(),
        }
    }

    fn decode(self) -> Result<Table, SnapshotError> {
        let mut table = Table { perches: self.perches, encoded: self.foreign, ..Table::default() };
        self.own.iter().try_for_each(|(name, bytes)| table.decode::<Self>(name, bytes))?;
        Ok(table)
    }
}

impl Table {
    /// Reads one of Jostle's columns.
    pub(super) fn decode<L: Layout>(&mut self, name: &str, bytes: &[u8]) -> Result<(), SnapshotError> {
        match self.own.decode::<L>(name, bytes) {
            Ok(true) => Ok(()),
            Ok(false) => Err(SnapshotError::Newer(format!("the component `{name}`"))),
            Err(_) => Err(SnapshotError::Damaged(format!("its component `{name}` cannot be read"))),
        }
    }
}

/// As the bytes of [`Snapshot::to_bytes`], so that a snapshot can be a field of a saved game.
impl Serialize for Snapshot {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_bytes())
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&ByteBuf::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
