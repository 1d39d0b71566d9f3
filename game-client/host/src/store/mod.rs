//! Durable storage for what must outlive the game.

pub mod copies;
mod directory;
mod disk;
mod format;
mod location;
mod memory;
mod recovery;

use outrigger_proto::v1;

pub use self::disk::DiskStore;
pub use self::location::resolve_store_dir;
pub use self::memory::MemoryStore;

/// An ordered key-value store for settings, mod records, mod storage, ratings
/// and progression. The methods may block; the game thread never calls them.
pub trait Store: Send + Sync + 'static {
    /// The value under a key.
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;

    /// Visits every key that starts with `prefix`, and its value, in key order.
    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError>;

    /// Applies all of the changes or none, even across a crash. Reads see them
    /// at once; they are durable after the next [`flush`](Self::flush).
    /// After an error they have no effect, now or after a restart.
    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError>;

    /// Returns once every earlier write would survive a crash.
    fn flush(&self) -> Result<(), StoreError>;

    /// Like [`flush`](Self::flush), and leaves no removed or replaced value on the
    /// disk. It may be slow. The default suits a store that keeps none.
    fn purge(&self) -> Result<(), StoreError> {
        self.flush()
    }

    /// Returns why the store is read-only, what it lost to corruption, and its copies.
    fn get_status(&self) -> v1::StoreStatus {
        v1::StoreStatus::default()
    }

    /// Deletes the copies that [`get_status`](Self::get_status) lists.
    fn delete_copies(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// Returns each key under `prefix` that another process has changed since this store
    /// was opened, once, with its *previous* value. Until a key has been returned, a
    /// write to it fails, because that write was computed from a stale value.
    fn take_external_changes(&self, _prefix: &[u8]) -> Vec<Change> {
        Vec::new()
    }
}

/// Sets or removes one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The key.
    pub key: Vec<u8>,
    /// The new value, or `None` to remove the key.
    pub value: Option<Vec<u8>>,
}

/// Why a store failed, such as a full disk, in words for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

impl From<crate::journal::JournalError> for StoreError {
    fn from(error: crate::journal::JournalError) -> Self {
        Self(error.to_string())
    }
}
