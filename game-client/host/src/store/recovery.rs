//! Loads a store's journal, and recovers the intact records of a corrupt one.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use outrigger_proto::transport::create_private_dir;
use outrigger_proto::v1;

use super::MemoryStore;
use super::copies::choose_copy_path;
use super::format::{self, KIND, Write};
use crate::journal::{
    Access, At, Fragment, Journal, JournalError, Result, has_flipped_version, make_private,
    scan_fragments, sync_folder,
};

const MAX_LOST_KEYS: usize = 100;
const MAX_LOST_KEY_CHARACTERS: usize = 256;

#[derive(Default)]
pub struct Loaded {
    pub values: MemoryStore,
    /// `None` with read-only access.
    pub journal: Option<Journal>,
    pub recovery: Option<v1::StoreRecovery>,
}

/// Loads the journal at `path`. With write access, a corrupt one is copied to a
/// `damaged-N` directory in `data_directory`, and replaced by its intact records.
pub fn load(data_directory: &Path, path: &Path, access: Access) -> Result<Loaded> {
    let is_writable = access == Access::ReadWrite;
    if is_writable {
        // A compaction that was killed may have left it.
        format::remove_temporary_file(path);
    }
    let cause = match replay(path, access) {
        Ok((values, journal)) => {
            return Ok(Loaded {
                values,
                journal: is_writable.then_some(journal),
                recovery: None,
            });
        }
        Err(JournalError::Damaged { cause, .. }) => cause,
        Err(JournalError::Newer { .. }) if has_flipped_version(path, KIND) => {
            "its header fails its checksum".to_owned()
        }
        Err(error) => return Err(error),
    };
    let (values, mut recovery) = salvage(path)?;
    recovery.cause = format!("{} is corrupt: {cause}", path.display());
    let mut journal = None;
    if is_writable {
        let copy = choose_copy_path(data_directory, "damaged");
        let relative_path = path.strip_prefix(data_directory);
        let copied_file = copy.join(relative_path.expect("the journal is in the data directory"));
        let replace = || {
            if path.exists() {
                copy_durably(path, &copied_file).at(&copied_file)?;
                recovery.copy = copied_file.display().to_string();
            }
            format::write_snapshot(path, &values)
        };
        // After an error the corrupt file is still in place.
        journal = Some({ replace }().inspect_err(|_| drop(fs::remove_dir_all(&copy)))?);
    }
    Ok(Loaded {
        values,
        journal,
        recovery: Some(recovery),
    })
}

fn replay(path: &Path, access: Access) -> Result<(MemoryStore, Journal)> {
    let (values, journal) = (MemoryStore::default(), Journal::open(path, KIND, access)?);
    for record in journal.records() {
        values.apply(journal.decode::<Write>(&record?)?.into_changes());
    }
    Ok((values, journal))
}

fn salvage(path: &Path) -> Result<(MemoryStore, v1::StoreRecovery)> {
    let (values, mut lost_keys) = (MemoryStore::default(), BTreeSet::new());
    let lost_bytes = scan_fragments(path, KIND, |fragment| {
        match fragment {
            Fragment::Intact(payload) => {
                let changes = Write::decode_prefix(payload).into_changes();
                // A later write supersedes the lost one.
                for change in &changes {
                    lost_keys.remove(&change.key);
                }
                values.apply(changes);
            }
            Fragment::Corrupt(payload) => {
                let changes = Write::decode_prefix(payload).into_changes();
                lost_keys.extend(changes.into_iter().map(|change| change.key));
            }
        }
        Ok(())
    })?;
    let to_text = |key: &Vec<u8>| {
        let text = String::from_utf8_lossy(key);
        text.chars().take(MAX_LOST_KEY_CHARACTERS).collect()
    };
    let recovery = v1::StoreRecovery {
        lost_bytes,
        lost_keys: lost_keys.iter().take(MAX_LOST_KEYS).map(to_text).collect(),
        ..Default::default()
    };
    Ok((values, recovery))
}

/// Copies a file to a directory that it creates, for this user alone.
pub fn copy_durably(from: &Path, to: &Path) -> io::Result<()> {
    let directory = to.parent().unwrap_or(to);
    create_private_dir(directory)?;
    let mut copy = File::create(to)?;
    // Some file systems have no permissions.
    let _ = make_private(to);
    io::copy(&mut File::open(from)?, &mut copy)?;
    copy.sync_all()?;
    sync_ancestors(to);
    Ok(())
}

/// Makes the directory entries that lead to `path` durable.
pub fn sync_ancestors(path: &Path) {
    for parent in path.ancestors().skip(1) {
        // One that cannot be opened was not created just now.
        let _ = sync_folder(parent);
    }
}
