//! Why the library cannot do something.

use std::io;
use std::path::PathBuf;

pub(crate) use outrigger_host::journal::At;
use outrigger_host::journal::JournalError;
use outrigger_host::{LibraryError, StoreError};
use outrigger_scoring::UnpackError;
use outrigger_scoring::formats::FormatError;

use crate::kinds;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the library cannot do something, with the remedy.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum Error {
    #[error("another program has the library in {} open; stop it or name another folder", dir.display())]
    InUse {
        dir: PathBuf,
        /// Where that program listens, if it is a game that has said so.
        run_dir: Option<PathBuf>,
    },
    #[error("cannot write {}: the disk is full; free some space and try again, nothing stored is lost", .0.display())]
    DiskFull(PathBuf),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "{} is damaged: {cause}. It has not been changed; run `rebuild` to save what is left, or `restore` a backup",
        path.display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error("{} is not a whole backup: {cause}; use another copy", path.display())]
    BadBackup { path: PathBuf, cause: String },
    #[error("the library's index is damaged: {0}; run `rebuild`")]
    Index(String),
    #[error(
        "cannot use the library's index: {0}; nothing stored is lost, so remove the cause and try again"
    )]
    Sled(io::Error),
    #[error("{} has format version {found}, and this build reads version {known}; update the game", path.display())]
    Newer {
        path: PathBuf,
        found: u32,
        known: u32,
    },
    #[error("the library in {} is read-only; allow writing to it, or `backup` it and `restore` it elsewhere", .0.display())]
    ReadOnly(PathBuf),
    #[error(transparent)]
    Store(StoreError),
    #[error("{} exists already and is never replaced; name another file", .0.display())]
    Exists(PathBuf),
    #[error("{} holds a library already; name another folder, or pass --replace to set that library aside", .0.display())]
    Occupied(PathBuf),
    #[error("{}", LibraryError::UnknownChart(*.0))]
    UnknownChart(u64),
    #[error("unknown replay {0}: the library has no play with that id")]
    UnknownReplay(u64),
    #[error(transparent)]
    File(#[from] FormatError),
}

impl From<JournalError> for Error {
    fn from(error: JournalError) -> Self {
        match error {
            JournalError::DiskFull(path) => Self::DiskFull(path),
            JournalError::Io { path, cause } => Self::Io { path, cause },
            JournalError::Newer { path, found, known } => Self::Newer { path, found, known },
            // The remedies differ.
            JournalError::Damaged { kind, path, cause } => match kind {
                kinds::PACKED => Self::Index(format!("{}: {cause}", path.display())),
                kinds::BACKUP => Self::BadBackup { path, cause },
                _ => Self::Damaged { path, cause },
            },
        }
    }
}

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Self {
        match error {
            // sled also reports bytes that make no sense as I/O errors, but with no code.
            sled::Error::Io(cause) if cause.raw_os_error().is_some() => Self::Sled(cause),
            other => Self::Index(other.to_string()),
        }
    }
}

impl From<prost::DecodeError> for Error {
    fn from(error: prost::DecodeError) -> Self {
        Self::Index(error.to_string())
    }
}

impl From<UnpackError> for Error {
    fn from(error: UnpackError) -> Self {
        Self::Index(error.to_string())
    }
}

impl From<Error> for LibraryError {
    fn from(error: Error) -> Self {
        match error {
            Error::UnknownChart(id) => Self::UnknownChart(id),
            Error::UnknownReplay(_) => Self::NoValue(error.to_string()),
            other => Self::Unavailable(other.to_string()),
        }
    }
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}
