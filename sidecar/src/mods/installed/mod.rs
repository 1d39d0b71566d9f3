//! Adds mods to a mods directory and removes them, all or none.

mod flush;
mod receipt;
mod staging;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use outrigger_proto::limits::MODS;
use outrigger_proto::os::rename;
use outrigger_proto::sdk::unknown_name;
use tempfile::TempPath;

use self::flush::{flush_directory, flush_files};
use self::receipt::{RECEIPT_FILE, Receipt};
pub(super) use self::staging::{StagingDirectory, remove_abandoned};
use super::archive::{Archive, ArchiveError, is_archive};
use super::{Found, MANIFEST_FILE, ModSource, Signature, discovery, names};
use crate::os;

/// In a mods directory while a transaction is open. It is locked while mods move.
const LOCK_FILE: &str = ".installing";

#[derive(Debug, thiserror::Error)]
pub enum TransactionError {
    #[error("{0} is a mod, and not a directory that holds mods")]
    NotModsDirectory(PathBuf),
    #[error("cannot write in {0}: {1}")]
    Unwritable(PathBuf, io::Error),
    #[error("{0:#}")]
    Scan(anyhow::Error),
    #[error("{0}")]
    UnknownMod(String),
    #[error("{0} was edited or copied in by hand, and its files would be lost")]
    Edited(PathBuf),
    #[error("that would make {0} mods, and the limit is {MODS}")]
    TooManyMods(usize),
    #[error("a mod's directory cannot be named {0}: {1}; change the mod's id")]
    InvalidId(String, String),
    #[error("{0} already exists; rename or remove it")]
    TargetExists(PathBuf),
}

/// Changes to the first of the mods directories. Nothing changes until `commit`.
#[derive(Debug)]
pub struct Transaction<'a> {
    mods_dirs: &'a [PathBuf],
    /// Each with the hash of its files.
    staged: Vec<(Arc<ModSource>, String)>,
    // Dropped in this order. A leftover staging directory makes the next scan remove the lock file.
    _lock_path: TempPath,
    lock: Option<File>,
    staging: StagingDirectory,
}

impl<'a> Transaction<'a> {
    /// `mods_dirs` is not empty.
    pub fn begin(mods_dirs: &'a [PathBuf]) -> Result<Self, TransactionError> {
        let mods_dir = &mods_dirs[0];
        if mods_dir.join(MANIFEST_FILE).exists() {
            return Err(TransactionError::NotModsDirectory(mods_dir.clone()));
        }
        let begin = || {
            let staging = StagingDirectory::create_in(mods_dir)?;
            // Created now, so that a scan that is still running at the commit has locked it.
            File::create(mods_dir.join(LOCK_FILE))?;
            Ok(Self {
                mods_dirs,
                staged: Vec::new(),
                _lock_path: TempPath::try_from_path(mods_dir.join(LOCK_FILE))?,
                lock: None,
                staging,
            })
        };
        begin().map_err(|error| TransactionError::Unwritable(mods_dir.clone(), error))
    }

    /// Returns a file for a download, which is deleted when it is closed.
    pub fn create_temporary_file(&self) -> Result<File, TransactionError> {
        tempfile::tempfile_in(self.staging.get_staged_path())
            .map_err(|error| self.wrap_error(error))
    }

    /// Unpacks a mod for `commit` to install. Returns it with its signature verified.
    pub fn stage(&mut self, archive: &File) -> Result<Arc<ModSource>, ArchiveError> {
        // No id starts with a dot.
        let directory = (self.staging.get_staged_path()).join(format!(".{}", self.staged.len()));
        Archive::new(archive)?.unpack(&directory)?;
        let mut source = super::read(directory).source?;
        Arc::make_mut(&mut source).signature = Signature::verify(&source.dir);
        self.staged
            .push((source.clone(), source.hash_files(false)?));
        Ok(source)
    }

    /// Blocks scans and other transactions until this one ends. Returns the installed mods.
    pub fn lock(&mut self) -> Result<Vec<Found>, TransactionError> {
        // First, so that no scan waits for the disk.
        flush_directory(&self.staging.get_staged_path()).map_err(|error| self.wrap_error(error))?;
        let path = self.mods_dirs[0].join(LOCK_FILE);
        // A transaction that ends removes the file, perhaps while this one waits for it.
        while self.lock.is_none() || !path.exists() {
            self.lock = None;
            let lock = File::create(&path).map_err(|error| self.wrap_error(error))?;
            // Not every file system has locks.
            let _ = lock.lock();
            self.lock = Some(lock);
        }
        remove_abandoned(&self.mods_dirs[0]);
        let (mut installed, mut budget_bytes) = (Vec::new(), u64::MAX);
        for mods_dir in self.mods_dirs {
            discovery::scan_into(&mut installed, mods_dir, &mut budget_bytes)
                .map_err(TransactionError::Scan)?;
        }
        Ok(installed)
    }

    /// Installs the staged mods. `installed` is the result of `lock`.
    pub fn commit(mut self, installed: &[Found], force: bool) -> Result<(), TransactionError> {
        let mods_dir = &self.mods_dirs[0];
        let (mut added, mut removed, mut mod_count) = (Vec::new(), Vec::new(), installed.len());
        for (source, files_hash) in &self.staged {
            let (id, version) = (&source.manifest.id, &source.manifest.version);
            let current = installed.iter().find(|found| found.id == *id);
            mod_count += usize::from(current.is_none());
            let current = current.filter(|found| found.dir.parent() == Some(mods_dir));
            let target = match current.filter(|found| !is_archive(&found.dir)) {
                Some(found) => found.dir.clone(),
                None => mods_dir.join(check_directory_name(id)?),
            };
            let mut is_target_free = target.symlink_metadata().is_err();
            for (index, copy) in current.map_or_default(list_copies).iter().enumerate() {
                let copy_version = copy.source.as_ref().ok().map(|it| &it.manifest.version);
                // Any other copy is hidden from now on, and may be the archive that is being installed.
                let is_replaced = index == 0 && copy_version != Some(version);
                if copy.dir == target || is_replaced || copy_version > Some(version) {
                    check_removable(copy, force)?;
                    is_target_free |= copy.dir == target;
                    removed.push(get_file_name(&copy.dir));
                }
            }
            if !is_target_free {
                if !target.is_dir() || discovery::has_entries(&target) {
                    return Err(TransactionError::TargetExists(target));
                }
                removed.push(get_file_name(&target));
            }
            let name = get_file_name(&target);
            (self.prepare_mod(source, files_hash, current, &name))
                .map_err(|error| self.wrap_error(error))?;
            added.push(name);
        }
        if mod_count > MODS {
            return Err(TransactionError::TooManyMods(mod_count));
        }
        let staged_path = self.staging.get_staged_path();
        let receipts = (added.iter()).map(|name| staged_path.join(name).join(RECEIPT_FILE));
        let result = flush_files(&Vec::from_iter(receipts))
            .and_then(|()| self.staging.commit(mods_dir, &added, &removed));
        result.map_err(|error| self.wrap_error(error))
    }

    /// Writes a staged mod's receipt, and gives its directory the final `name`.
    fn prepare_mod(
        &self,
        source: &ModSource,
        files_hash: &str,
        current: Option<&Found>,
        name: &OsString,
    ) -> io::Result<()> {
        let installation = match current {
            Some(found) => installation_of(&found.dir),
            None => {
                let number =
                    getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
                format!("{number:016x}")
            }
        };
        let receipt = Receipt {
            files_hash: files_hash.to_owned(),
            installation: Some(installation),
            staging_name: self.staging.get_name(),
        };
        receipt::write(&source.dir, receipt)?;
        rename(&source.dir, &self.staging.get_staged_path().join(name))
    }

    fn wrap_error(&self, error: io::Error) -> TransactionError {
        TransactionError::Unwritable(self.mods_dirs[0].clone(), error)
    }
}

/// Removes the mod that runs under `id`, and its other versions in the same mods directory.
pub fn uninstall(id: &str, mods_dirs: &[PathBuf], force: bool) -> Result<(), TransactionError> {
    let installed = super::gather(mods_dirs).map_err(TransactionError::Scan)?;
    let found = installed
        .iter()
        .find(|found| found.id == id)
        .ok_or_else(|| {
            let ids = installed.iter().map(|found| found.id.as_str());
            TransactionError::UnknownMod(unknown_name("mod", id, ids))
        })?;
    let parent = found
        .dir
        .parent()
        .filter(|_| !mods_dirs.contains(&found.dir));
    let mods_dirs = [parent.unwrap_or(&found.dir).to_owned()];
    let mut transaction = Transaction::begin(&mods_dirs)?;
    let mut removed = Vec::new();
    for copy in list_copies(found) {
        check_removable(&copy, force)?;
        removed.push(get_file_name(&copy.dir));
    }
    transaction.lock()?;
    let result = transaction.staging.commit(&mods_dirs[0], &[], &removed);
    result.map_err(|error| transaction.wrap_error(error))
}

/// While the result is held, no transaction moves a mod. It also recovers from killed transactions.
pub(super) fn lock_for_scan(mods_dir: &Path) -> Option<File> {
    let lock = File::open(mods_dir.join(LOCK_FILE)).ok();
    let lock = lock.filter(|lock| lock.lock_shared().is_ok());
    if remove_abandoned(mods_dir) {
        let _ = fs::remove_file(mods_dir.join(LOCK_FILE));
    }
    lock
}

/// Returns the id in a mod's receipt or, for a mod that was copied in by hand, its creation time.
pub(super) fn installation_of(path: &Path) -> String {
    let get_creation_time = || {
        let time = os::birth_of(path)?.duration_since(UNIX_EPOCH).ok()?;
        Some(time.as_nanos().to_string())
    };
    let stored = receipt::read(path).and_then(|receipt| receipt.installation);
    stored.or_else(get_creation_time).unwrap_or_default()
}

/// Removing a link loses nothing, and nor does removing what an archive can restore.
pub fn check_removable(found: &Found, force: bool) -> Result<(), TransactionError> {
    let is_unedited = |source: &Arc<ModSource>| match receipt::read(&found.dir) {
        Some(receipt) => source.has_files_hash(&receipt.files_hash),
        None => Signature::verify(&source.dir).get_key().is_some(),
    };
    let is_removable = force
        || found.dir.is_symlink()
        || is_archive(&found.dir)
        || found.source.as_ref().is_ok_and(is_unedited);
    match is_removable {
        true => Ok(()),
        false => Err(TransactionError::Edited(found.dir.clone())),
    }
}

/// Returns `found`, and then the versions that it hides in its own mods directory.
fn list_copies(found: &Found) -> Vec<Found> {
    let hidden = found
        .hides
        .iter()
        .filter(|path| path.parent() == found.dir.parent());
    let (paths, mut budget_bytes) = (std::iter::once(&found.dir).chain(hidden), u64::MAX);
    paths
        .map(|path| discovery::read_entry(path.clone(), &mut budget_bytes))
        .collect()
}

fn check_directory_name(id: &str) -> Result<&str, TransactionError> {
    let is_ignored = id == "node_modules" || super::file_tree::is_system_name(id.as_ref());
    let reason = is_ignored.then(|| "no game reads it".to_owned());
    match reason.or_else(|| Some(format!("on Windows, {}", names::flaw(id)?))) {
        Some(reason) => Err(TransactionError::InvalidId(id.to_owned(), reason)),
        None => Ok(id),
    }
}

fn get_file_name(path: &Path) -> OsString {
    path.file_name().unwrap_or_default().to_owned()
}
