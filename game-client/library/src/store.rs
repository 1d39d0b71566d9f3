//! Settings, mod storage, ratings and progress: the host's store, on one of the library's journals.

use std::sync::Arc;

use outrigger_host::{Change, DiskStore, Store, StoreError, v1};

use crate::error::Result;
use crate::library::SledLibrary;

impl SledLibrary {
    /// Runs `work`, which must not call this again. The store needs no index.
    pub(crate) fn with_store<T>(&self, work: impl FnOnce(&Arc<DiskStore>) -> T) -> Result<T> {
        loop {
            if let Some(store) = &*self.store.read() {
                return Ok(work(store));
            }
            let mut slot = self.store.write();
            if slot.is_none() {
                *slot = Some(Arc::new(self.folder.open_store()?));
            }
        }
    }
}

impl Store for SledLibrary {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.with_store(|store| store.get(key))?
    }

    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        // The lock is released first, so that `visit` may use the store.
        self.with_store(Arc::clone)?.scan(prefix, visit)
    }

    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        self.with_store(|store| store.write(changes))?
    }

    fn flush(&self) -> Result<(), StoreError> {
        self.with_store(|store| store.flush())?
    }

    fn purge(&self) -> Result<(), StoreError> {
        self.with_store(|store| store.purge())?
    }

    fn get_status(&self) -> v1::StoreStatus {
        self.with_store(|store| store.get_status())
            .unwrap_or_default()
    }

    fn delete_copies(&self) -> Result<(), StoreError> {
        self.with_store(|store| store.delete_copies())?
    }
}
