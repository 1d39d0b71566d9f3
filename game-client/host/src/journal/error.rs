//! Why a journal cannot be read or written.

use std::io;
use std::path::{Path, PathBuf};

use super::Kind;

pub(crate) type Result<T, E = JournalError> = std::result::Result<T, E>;

/// Why a journal cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum JournalError {
    #[error("cannot write {}: the disk is full; free some space and try again, nothing stored is lost", .0.display())]
    DiskFull(PathBuf),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is damaged: {cause}. It has not been changed; put a copy in its place, or move it away to start afresh", path.display())]
    Damaged {
        kind: Kind,
        path: PathBuf,
        cause: String,
    },
    #[error("{} has format version {found}, and this build reads version {known}; update the game", path.display())]
    Newer {
        path: PathBuf,
        found: u32,
        known: u32,
    },
}

impl JournalError {
    /// What the system said of a file.
    pub fn io(path: &Path, cause: io::Error) -> Self {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        let path = path.to_owned();
        match cause.kind() {
            StorageFull | QuotaExceeded => Self::DiskFull(path),
            _ => Self::Io { path, cause },
        }
    }
}

/// Names the file that an operation failed on.
pub trait At<T> {
    /// The outcome, with `path` in its error.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| JournalError::io(path, cause))
    }
}
