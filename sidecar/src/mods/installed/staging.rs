//! The hidden directory in which mods are unpacked or deleted. It is also the journal of a change to
//! several mods: until `mod` is renamed, the change is rolled back, by this process or by the next.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use outrigger_proto::os::rename;
use tempfile::TempDir;

use super::receipt;
use crate::os;

const PREFIX: &str = ".install-";
/// Locked for as long as the owning process lives.
const LOCK_FILE: &str = "lock";
/// Holds each new mod under the name that it gets in the mods directory.
const STAGED_DIRECTORY: &str = "mod";
/// Holds each entry that was moved out of the mods directory, under its name.
const PREVIOUS_DIRECTORY: &str = "previous";
/// The name of `STAGED_DIRECTORY` once the change is committed.
const COMMITTED_DIRECTORY: &str = "replaced";
/// A directory with any other entry is not Outrigger's.
const KNOWN_ENTRIES: [&str; 4] = [
    LOCK_FILE,
    STAGED_DIRECTORY,
    PREVIOUS_DIRECTORY,
    COMMITTED_DIRECTORY,
];
const MAX_CREATE_ATTEMPTS: usize = 8;

/// Hidden from scans, and on the mods' file system. Dropping it deletes it.
#[derive(Debug)]
pub struct StagingDirectory {
    // Dropped first: Windows may not delete a directory with an open file.
    _lock: File,
    directory: TempDir,
}

impl StagingDirectory {
    pub fn create_in(mods_dir: &Path) -> io::Result<Self> {
        for _ in 0..MAX_CREATE_ATTEMPTS {
            fs::create_dir_all(mods_dir)?;
            let directory = TempDir::with_prefix_in(PREFIX, mods_dir)?;
            let lock_path = directory.path().join(LOCK_FILE);
            // Until it is locked, another process may remove it as abandoned.
            let lock = match File::create(&lock_path) {
                Err(_) if !directory.path().exists() => continue,
                result => result?,
            };
            // Not every file system has locks.
            let _ = lock.lock();
            if lock_path.exists() {
                fs::create_dir(directory.path().join(STAGED_DIRECTORY))?;
                return Ok(Self {
                    _lock: lock,
                    directory,
                });
            }
        }
        Err(io::Error::other(
            "another process keeps removing the staging directory",
        ))
    }

    pub fn get_staged_path(&self) -> PathBuf {
        self.directory.path().join(STAGED_DIRECTORY)
    }

    /// Each staged mod's receipt must name this, so that a rollback can find the mod.
    pub(super) fn get_name(&self) -> String {
        get_name(self.directory.path())
    }

    /// Moves the staged mods named `added` into `mods_dir`, and the entries named `removed` out of it.
    /// A name in both is swapped, atomically where the file system can. It makes all moves or none.
    pub(super) fn commit(
        &mut self,
        mods_dir: &Path,
        added: &[OsString],
        removed: &[OsString],
    ) -> io::Result<()> {
        let (staged, previous) = (
            self.get_staged_path(),
            self.directory.path().join(PREVIOUS_DIRECTORY),
        );
        let move_out = |name: &OsString| rename(&mods_dir.join(name), &previous.join(name));
        let move_all = || {
            fs::create_dir(&previous)?;
            (removed.iter().filter(|name| !added.contains(name))).try_for_each(move_out)?;
            for name in added {
                let (source, target) = (staged.join(name), mods_dir.join(name));
                if removed.contains(name) {
                    if os::exchange_folders(&source, &target).is_ok() {
                        continue;
                    }
                    move_out(name)?;
                }
                rename(&source, &target)?;
            }
            rename(&staged, &self.directory.path().join(COMMITTED_DIRECTORY))
        };
        let result = move_all();
        if result.is_err() && roll_back(self.directory.path(), mods_dir).is_err() {
            // It holds the previous versions, so the next scan must try again.
            self.directory.disable_cleanup(true);
        }
        result
    }
}

/// Rolls back the changes of killed processes, and removes their staging directories. Returns
/// whether it removed some and left none.
pub fn remove_abandoned(mods_dir: &Path) -> bool {
    let is_staging = |path: &PathBuf| get_name(path).starts_with(PREFIX) && !path.is_symlink();
    let is_known = |path: PathBuf| KNOWN_ENTRIES.iter().any(|name| path.ends_with(name));
    let directories = list_entries(mods_dir).filter(is_staging);
    directories
        .filter(|directory| list_entries(directory).all(is_known))
        .map(|directory| remove_if_abandoned(&directory, mods_dir).is_ok())
        .reduce(|all_removed, is_removed| all_removed && is_removed)
        .unwrap_or(false)
}

fn remove_if_abandoned(directory: &Path, mods_dir: &Path) -> io::Result<()> {
    let lock = File::create(directory.join(LOCK_FILE))?;
    let is_mid_commit = || {
        [STAGED_DIRECTORY, PREVIOUS_DIRECTORY]
            .iter()
            .all(|name| directory.join(name).exists())
    };
    // A scan must not see half of a change, so it waits for whoever commits it or rolls it back.
    match is_mid_commit() {
        true => lock.lock()?,
        false => lock.try_lock()?,
    }
    if is_mid_commit() {
        roll_back(directory, mods_dir)?;
    }
    fs::remove_dir_all(directory).or_else(|_| {
        drop(lock);
        fs::remove_dir_all(directory)
    })
}

/// It can be interrupted and repeated.
fn roll_back(directory: &Path, mods_dir: &Path) -> io::Result<()> {
    let name = get_name(directory);
    let is_added = |path: &PathBuf| receipt::read(path).is_some_and(|it| it.staging_name == name);
    for added in Vec::from_iter(list_entries(mods_dir).filter(is_added)) {
        let staged = directory
            .join(STAGED_DIRECTORY)
            .join(added.file_name().unwrap_or_default());
        match staged.symlink_metadata() {
            Ok(_) => os::exchange_folders(&staged, &added)?,
            Err(_) => rename(&added, &staged)?,
        }
    }
    for previous in list_entries(&directory.join(PREVIOUS_DIRECTORY)) {
        let target = mods_dir.join(previous.file_name().unwrap_or_default());
        if target.symlink_metadata().is_err() {
            rename(&previous, &target)?;
        }
    }
    Ok(())
}

fn get_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn list_entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
