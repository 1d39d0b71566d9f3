//! The encoding of a store's journal.

use std::fs;
use std::path::{Path, PathBuf};

use prost::Message;

use super::{Change, MemoryStore};
use crate::journal::{Journal, Kind, Result};

pub const KIND: Kind = Kind {
    magic: b"ORstore\0\0\0\0\n",
    version: 1,
};

/// Small, because one corrupt byte loses a whole record.
const SNAPSHOT_RECORD_BYTES: usize = 1 << 10;
const SNAPSHOT_WRITE_BYTES: usize = 256 << 10;

/// A record of the journal: changes that apply together.
#[derive(Message)]
pub struct Write {
    #[prost(message, repeated, tag = "1")]
    entries: Vec<Entry>,
}

#[derive(Message)]
struct Entry {
    #[prost(bytes, tag = "1")]
    key: Vec<u8>,
    #[prost(bytes, optional, tag = "2")]
    value: Option<Vec<u8>>,
}

impl Write {
    pub fn new(changes: Vec<Change>) -> Self {
        let to_entry = |Change { key, value }| Entry { key, value };
        Self {
            entries: changes.into_iter().map(to_entry).collect(),
        }
    }

    /// Decodes a corrupt payload up to its first invalid entry.
    pub fn decode_prefix(payload: &[u8]) -> Self {
        let mut write = Self::default();
        let _ = write.merge(payload);
        write
    }

    pub fn into_changes(self) -> Vec<Change> {
        let to_change = |Entry { key, value }| Change { key, value };
        self.entries.into_iter().map(to_change).collect()
    }
}

/// Calls `visit` with records that add up to `values`, and returns the number of values.
pub fn encode_snapshot(
    values: &MemoryStore,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<usize> {
    let entries = &values.lock_contents().entries;
    let mut record = Vec::new();
    for (index, (key, value)) in entries.iter().enumerate() {
        let (key, value) = (key.to_vec(), Some(value.to_vec()));
        // Concatenated messages decode as one.
        record.extend(Write::new(vec![Change { key, value }]).encode_to_vec());
        if record.len() >= SNAPSHOT_RECORD_BYTES || index + 1 == entries.len() {
            visit(&record)?;
            record.clear();
        }
    }
    Ok(entries.len())
}

/// Atomically replaces any file at `path` with a journal that holds each value once.
pub fn write_snapshot(path: &Path, values: &MemoryStore) -> Result<Journal> {
    let write = || {
        let journal = Journal::create(&get_temporary_path(path), KIND)?;
        let mut batch = journal.batch();
        encode_snapshot(values, |record| {
            batch.push(record)?;
            match batch.byte_count() {
                ..SNAPSHOT_WRITE_BYTES => Ok(()),
                _ => batch.write_pending(),
            }
        })?;
        batch.write_into_reserve()?;
        journal.install(path)
    };
    write().inspect_err(|_| remove_temporary_file(path))
}

pub fn remove_temporary_file(path: &Path) {
    let _ = fs::remove_file(get_temporary_path(path));
}

fn get_temporary_path(path: &Path) -> PathBuf {
    path.with_extension("new")
}
