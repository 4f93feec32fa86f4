//! What can go wrong.

use crate::MAX_SIDE;
use std::path::{Path, PathBuf};

/// Why a picture, a mesh, a texture or a clip could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A picture's or a texture's size is zero or absurd.
    #[error("an image must be from 1 to {MAX_SIDE} pixels each way, and this one is {0}×{1}")]
    Size(u32, u32),
    /// The path to record to ends in neither `.png` nor `.gif`.
    #[error("cannot record to {0}: the name must end in .png or .gif")]
    Extension(PathBuf),
    /// A camera or a viewport makes no sense.
    #[error("cannot use this camera: {0}")]
    Camera(&'static str),
    /// A mesh is broken.
    #[error("cannot use this mesh: {0}")]
    Mesh(String),
    /// An animation's keys are broken.
    #[error("cannot use this clip: {0}")]
    Clip(String),
    /// A file could not be read, or what it holds is broken.
    #[error("cannot read {path}: {cause}")]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Cause,
    },
    /// A file could not be written.
    #[error("cannot write {path}: {cause}")]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: Cause,
    },
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Error {
    pub(crate) fn reading<E: Into<Cause>>(path: &Path) -> impl Fn(E) -> Self {
        |cause| Self::Read { path: path.into(), cause: cause.into() }
    }

    pub(crate) fn writing<E: Into<Cause>>(path: &Path) -> impl Fn(E) -> Self {
        |cause| Self::Write { path: path.into(), cause: cause.into() }
    }

    pub(crate) fn check_size(width: u32, height: u32) -> Result<(), Self> {
        let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        if fits { Ok(()) } else { Err(Self::Size(width, height)) }
    }
}
