//! The directory of a game's default store, and the lock on it.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use outrigger_proto::os::CloseOnFork;
use outrigger_proto::transport::create_private_dir;

use super::recovery::{Loaded, load, sync_ancestors};
use super::{MemoryStore, format};
use crate::journal::{Access, At, JournalError, make_private, private_file_options};

/// The right to write the store.
pub struct DirectoryLock(CloseOnFork<File>);

impl Drop for DirectoryLock {
    fn drop(&mut self) {
        // Closing would not release it while a child that is being spawned shares the file.
        let _ = self.0.unlock();
    }
}

#[derive(Debug, thiserror::Error)]
pub enum AcquireError {
    #[error("another copy of the game is using {}; this copy saves once that one has exited", .0.display())]
    InUse(PathBuf),
    #[error(transparent)]
    Journal(#[from] JournalError),
}

pub fn get_journal_path(directory: &Path) -> PathBuf {
    directory.join("store")
}

/// Locks the store in `directory` and loads it for writing. Creates whatever is missing.
pub fn acquire(directory: &Path) -> Result<(DirectoryLock, Loaded), AcquireError> {
    if !directory.exists() {
        create_private_dir(directory).at(directory)?;
        sync_ancestors(directory);
    }
    let (path, lock_path) = (get_journal_path(directory), directory.join("store.lock"));
    let lock = CloseOnFork::new(private_file_options().open(&lock_path).at(&lock_path)?);
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::Error(cause)) => Err(cause).at(&lock_path)?,
        Err(TryLockError::WouldBlock) => return Err(AcquireError::InUse(directory.to_owned())),
    }
    let lock = DirectoryLock(lock);
    crate::os::recover_replaced(&path).at(&path)?;
    if !path.try_exists().at(&path)? {
        format::write_snapshot(&path, &MemoryStore::default())?;
    }
    // Some file systems have no permissions.
    let _ = make_private(&path);
    Ok((lock, load(directory, &path, Access::ReadWrite)?))
}
