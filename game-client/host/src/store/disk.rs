//! The default store: a journal of writes, and their sum in memory.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use outrigger_proto::v1;
use parking_lot::Mutex;
use prost::Message;

use super::directory::{AcquireError, DirectoryLock, acquire, get_journal_path};
use super::format::{self, Write};
use super::recovery::{Loaded, load};
use super::{Change, MemoryStore, Store, StoreError, copies};
use crate::journal::{Access, At, Journal, JournalError, Kind, Result};

/// How far the journal may grow past twice the size of the current values.
const SLACK_BYTES: u64 = 4 << 20;
/// About what the journal adds to a key and its value.
const ENTRY_BYTES: usize = 6;

/// A store in one file, which stays within twice the size of its values plus
/// 4 MiB. It holds them all in memory too, so a read never waits for the disk.
pub struct DiskStore {
    directory: PathBuf,
    /// False for a file whose directory the caller has locked.
    owns_directory: bool,
    values: MemoryStore,
    /// Held for the duration of a write, and locked before `shared`.
    writer: Mutex<Writer>,
    /// Never held during I/O.
    shared: Mutex<Shared>,
}

#[derive(Default)]
struct Writer {
    /// After a compaction fails, the next waits for the journal to reach this size.
    compaction_retry_size: u64,
}

struct Shared {
    /// The error says why the store is read-only.
    journal: Result<Arc<Journal>, StoreError>,
    recovery: Option<v1::StoreRecovery>,
    /// The keys that another process has changed, with their previous values.
    external_changes: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    /// Last, so that it is released after the journal is closed.
    lock: Option<DirectoryLock>,
}

impl DiskStore {
    /// What marks a store's journal.
    pub const KIND: Kind = format::KIND;

    /// Opens the store in a directory, or creates one there. A corrupt file yields its
    /// intact records, and is copied to `damaged-N/`.
    ///
    /// If the directory is read-only or full, or another process has the store open, this
    /// one reads what was saved so far. Each write then tries to take the store over, and
    /// fails until it can. [`Store::get_status`] reports all of this.
    ///
    /// It fails only if `directory` is a file, or the store is from a newer release.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self, StoreError> {
        let directory = std::path::absolute(&directory).at(directory.as_ref())?;
        if let Some(file) = directory.ancestors().find(|path| path.is_file()) {
            return Err(JournalError::io(file, std::io::ErrorKind::NotADirectory.into()).into());
        }
        let error = match acquire(&directory) {
            Ok((lock, loaded)) => {
                let mut store = Self::new(directory, true, loaded, String::new());
                store.shared.get_mut().lock = Some(lock);
                return Ok(store);
            }
            Err(error) => error,
        };
        let path = get_journal_path(&directory);
        let mut loaded = match load(&directory, &path, Access::ReadOnly) {
            Err(newer @ JournalError::Newer { .. }) => return Err(newer.into()),
            loaded => loaded.unwrap_or_default(),
        };
        // The other process may be in the middle of a write, and repairs the file if it must.
        if matches!(error, AcquireError::InUse(_)) || !path.exists() {
            loaded.recovery = None;
        }
        Ok(Self::new(directory, true, loaded, error.to_string()))
    }

    /// Opens the journal at `path`, inside a `directory` that the caller has locked. With a
    /// `read_only_reason` the file does not change, and every write fails with that text.
    pub fn open_file(
        directory: &Path,
        path: &Path,
        read_only_reason: Option<String>,
    ) -> Result<Self> {
        let access = (read_only_reason.as_ref()).map_or(Access::ReadWrite, |_| Access::ReadOnly);
        let (loaded, reason) = (load(directory, path, access)?, read_only_reason);
        Ok(Self::new(
            directory.to_owned(),
            false,
            loaded,
            reason.unwrap_or_default(),
        ))
    }

    fn new(
        directory: PathBuf,
        owns_directory: bool,
        loaded: Loaded,
        read_only_reason: String,
    ) -> Self {
        let journal = loaded.journal.map(Arc::new);
        let store = Self {
            directory,
            owns_directory,
            values: loaded.values,
            writer: Mutex::default(),
            shared: Mutex::new(Shared {
                journal: journal.ok_or(StoreError(read_only_reason)),
                recovery: loaded.recovery,
                external_changes: BTreeMap::new(),
                lock: None,
            }),
        };
        store.compact_if_due(&mut store.writer.lock());
        store
    }

    /// Calls `visit` with journal records that add up to the current values, and returns
    /// the number of values. Writes wait meanwhile.
    pub fn snapshot(&self, visit: impl FnMut(&[u8]) -> Result<()>) -> Result<usize> {
        let _writer = self.writer.lock();
        format::encode_snapshot(&self.values, visit)
    }

    fn get_journal(&self) -> Result<Arc<Journal>, StoreError> {
        self.shared.lock().journal.clone()
    }

    /// Returns the journal, after trying to make it writable if it is not.
    fn get_writable_journal(&self, _: &mut Writer) -> Result<Arc<Journal>, StoreError> {
        match self.get_journal() {
            Err(_) if self.owns_directory => self.take_over(),
            // After a failed sync, what the file holds is unknown.
            Ok(journal) if self.owns_directory && journal.check_usable().is_err() => {
                self.rewrite(&journal)?;
            }
            journal => return journal,
        }
        self.get_journal()
    }

    /// Tries to lock the directory, and loads what other processes have written meanwhile.
    fn take_over(&self) {
        let acquired = acquire(&self.directory);
        let mut shared = self.shared.lock();
        match acquired {
            Err(error) => shared.journal = Err(StoreError(error.to_string())),
            Ok((lock, loaded)) => {
                let journal = loaded.journal.expect("it was loaded with write access");
                shared.external_changes = self.values.replace(loaded.values);
                shared.recovery = loaded.recovery.or(shared.recovery.take());
                (shared.journal, shared.lock) = (Ok(Arc::new(journal)), Some(lock));
            }
        }
    }

    fn check_not_stale(&self, changes: &[Change]) -> Result<(), StoreError> {
        let stale = &self.shared.lock().external_changes;
        match changes.iter().find(|it| stale.contains_key(&it.key)) {
            None => Ok(()),
            Some(Change { key, .. }) => Err(StoreError(format!(
                "another copy of the game has changed {:?} since this one read it",
                String::from_utf8_lossy(key)
            ))),
        }
    }

    /// The values are safe whether or not it succeeds.
    fn compact_if_due(&self, writer: &mut Writer) {
        let Ok(journal) = self.get_journal() else {
            return;
        };
        let live_bytes = {
            let contents = self.values.lock_contents();
            (contents.bytes + ENTRY_BYTES * contents.entries.len()) as u64
        };
        let size = journal.end();
        if size > (2 * live_bytes + SLACK_BYTES).max(writer.compaction_retry_size) {
            writer.compaction_retry_size =
                self.compact(&journal).map_or(size + SLACK_BYTES, |()| 0);
        }
    }

    fn compact(&self, journal: &Journal) -> Result<()> {
        // Otherwise a flush could fail there, and roll back writes that the new file keeps.
        journal.sync()?;
        self.rewrite(journal)
    }

    fn rewrite(&self, journal: &Journal) -> Result<()> {
        let rewritten = format::write_snapshot(journal.path(), &self.values)?;
        self.shared.lock().journal = Ok(Arc::new(rewritten));
        Ok(())
    }
}

impl Store for DiskStore {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.values.get(key)
    }

    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        self.values.scan(prefix, visit)
    }

    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        let mut writer = self.writer.lock();
        let journal = self.get_writable_journal(&mut writer)?;
        self.check_not_stale(&changes)?;
        let (write, mut batch) = (Write::new(changes), journal.batch());
        batch.push(&write.encode_to_vec())?;
        // The reserve is for the index of a library that shares the directory.
        match self.owns_directory {
            true => batch.write_into_reserve()?,
            false => batch.write()?,
        }
        // Nothing may fail from here on, since the write would outlive its error.
        self.values.apply(write.into_changes());
        self.compact_if_due(&mut writer);
        Ok(())
    }

    fn flush(&self) -> Result<(), StoreError> {
        match self.get_journal() {
            Ok(journal) if journal.check_usable().is_ok() => Ok(journal.sync()?),
            Ok(_) => Ok(self.get_writable_journal(&mut self.writer.lock())?.sync()?),
            // Nothing has been written.
            Err(_) => Ok(()),
        }
    }

    fn purge(&self) -> Result<(), StoreError> {
        let mut writer = self.writer.lock();
        self.compact(&*self.get_writable_journal(&mut writer)?)?;
        Ok(self.get_journal()?.check_usable()?)
    }

    fn get_status(&self) -> v1::StoreStatus {
        let copies = copies::list_copies(&self.directory);
        let check_space = |it: Arc<Journal>| Ok(it.check_free_space(!self.owns_directory)?);
        let error = self.get_journal().and_then(check_space).err();
        v1::StoreStatus {
            save_error: error.map_or_else(String::new, |error| error.0),
            recovery: self.shared.lock().recovery.clone(),
            copies: copies.iter().map(|it| it.display().to_string()).collect(),
        }
    }

    fn delete_copies(&self) -> Result<(), StoreError> {
        copies::delete_copies(&self.directory)?;
        if let Some(recovery) = &mut self.shared.lock().recovery {
            recovery.copy.clear();
        }
        Ok(())
    }

    fn take_external_changes(&self, prefix: &[u8]) -> Vec<Change> {
        if self.get_journal().is_err() {
            let _ = self.get_writable_journal(&mut self.writer.lock());
        }
        let changes = &mut self.shared.lock().external_changes;
        let matching = changes.extract_if(.., |key, _| key.starts_with(prefix));
        matching.map(|(key, value)| Change { key, value }).collect()
    }
}

impl Drop for DiskStore {
    fn drop(&mut self) {
        if let Ok(journal) = self.get_journal() {
            let _ = journal.sync();
        }
    }
}

impl fmt::Debug for DiskStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("DiskStore")
            .field("directory", &self.directory))
        .finish_non_exhaustive()
    }
}
