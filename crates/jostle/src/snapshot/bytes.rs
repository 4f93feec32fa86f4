//! Snapshots as bytes. docs/formats.md describes them.

use super::columns::Columns;
use super::{Contents, Settings, Snapshot};
use crate::state::{Member, SimulationState};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::sync::Arc;

const MAGIC: [u8; 6] = *b"JOSTLE";

/// The version of the format that is written. Earlier ones must go on being read.
const VERSION: u16 = 1;

/// What follows the header in version 1.
#[derive(Serialize, Deserialize)]
struct Body {
    settings: Settings,
    last_serial: u64,
    members: Vec<Member>,
    columns: Vec<(String, ByteBuf)>,
    /// Names the release that can read `state`. Any other starts the solver afresh from the components.
    release: String,
    state: ByteBuf,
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
}

impl From<postcard::Error> for SnapshotError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

fn release() -> String {
    format!("{}/{}", env!("CARGO_PKG_VERSION"), jostle_core::STATE_LAYOUT)
}

impl Snapshot {
    /// The snapshot as bytes, which this and every later release can open.
    ///
    /// In this release, steps from them give the same bits. A later one restores the same entities and settings, and
    /// works the solver's state out again. The game's own components are not in them.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Contents { settings, members, columns, state, .. } = &*self.0;
        let mut columns = columns.clone();
        columns.emitter.0.iter_mut().for_each(|(_, emitter)| *emitter = emitter.baked());
        let encode = || {
            // An empty column is a count of zero. A build that lacks its feature need not hear of it.
            let columns = columns.encode()?.into_iter().filter(|(_, bytes)| bytes[..] != [0]);
            let columns = columns.map(|(name, bytes)| (name, bytes.into())).collect();
            let encoded = postcard::to_stdvec(state)?.into();
            let (settings, last_serial, members) = (*settings, state.last_serial, members.clone());
            postcard::to_stdvec(&Body { settings, last_serial, members, columns, release: release(), state: encoded })
        };
        let body = encode().expect("a snapshot is plain data");
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. No world is touched until [`restore`](Self::restore).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let rest = bytes.strip_prefix(&MAGIC).ok_or(SnapshotError::Foreign)?;
        let (&[v0, v1, sum @ ..], body) =
            rest.split_first_chunk::<6>().ok_or(SnapshotError::Damaged("it is cut short".into()))?;
        match u16::from_le_bytes([v0, v1]) {
            0 => return Err(SnapshotError::Damaged("it has no version".into())),
            VERSION => {}
            version => return Err(SnapshotError::Newer(format!("version {version} of the format"))),
        }
        if crc32fast::hash(body) != u32::from_le_bytes(sum) {
            return Err(SnapshotError::Damaged("its checksum is wrong".into()));
        }

        let body: Body = postcard::from_bytes(body)?;
        let mut columns = Columns::default();
        for (name, bytes) in &body.columns {
            if !columns.decode(name, bytes)? {
                return Err(SnapshotError::Newer(format!("the component `{name}`")));
            }
        }
        let state = match body.release == release() {
            true => postcard::from_bytes(&body.state)?,
            false => SimulationState { last_serial: body.last_serial, ..SimulationState::default() },
        };
        Ok(Self(Arc::new(Contents {
            settings: body.settings,
            members: body.members,
            columns,
            local: Default::default(),
            state,
        })))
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
