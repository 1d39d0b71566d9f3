//! A zip file in a mods directory stays there, and runs from a copy that is unpacked in the cache.
//!
//! The copy is `archives/DIRECTORY_HASH/ARCHIVE_HASH/mod`, and `stamp` beside it identifies its files.

use std::collections::HashMap;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use outrigger_proto::os::rename;
use outrigger_proto::transport::create_private_dir;
use parking_lot::Mutex;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Archive, ArchiveError};
use crate::mods::assets::FileStamp;
use crate::mods::bundle::{describe_cache_error, get_cache_directory};
use crate::mods::installed::{self, StagingDirectory};
use crate::mods::signature::stamp_files;
use crate::mods::{LoadError, ModSource, manifest};
use crate::os;

const FORMAT_VERSION: u32 = 1;
const MOD_DIRECTORY: &str = "mod";
const STAMP_FILE: &str = "stamp";
/// What creating a file counts for in a scan's budget.
const FILE_COST_BYTES: u64 = 256 << 10;

/// By cache entry. Without it, every scan would unpack a corrupt archive up to its error again.
static CORRUPT_ARCHIVES: LazyLock<Mutex<HashMap<PathBuf, LoadError>>> =
    LazyLock::new(Mutex::default);

/// Returns the mod in the archive at `path`. Unpacking it is charged to `budget_bytes`.
pub fn open_source(path: &Path, budget_bytes: &mut u64) -> Result<Arc<ModSource>, LoadError> {
    let entry = get_entry_path(path);
    if let Some(error) = CORRUPT_ARCHIVES.lock().get(&entry) {
        return Err(error.clone());
    }
    let file_name = path.file_name().unwrap_or_default().display();
    let cache_directory = get_cache_directory();
    create_private_dir(&cache_directory).map_err(|error| {
        LoadError::new(&file_name, describe_cache_error(&cache_directory, &error))
    })?;
    if !is_complete(&entry) {
        let is_unpacked = unpack(path, &entry, budget_bytes).map_err(|error| match error {
            ArchiveError::Unwritable(_, error) => {
                LoadError::new(&file_name, describe_cache_error(&cache_directory, &error))
            }
            ArchiveError::Unreadable(..) | ArchiveError::TooLarge => {
                let error = LoadError::new(&file_name, error.to_string());
                CORRUPT_ARCHIVES.lock().insert(entry.clone(), error.clone());
                error
            }
            _ => LoadError::new(&file_name, error.to_string()),
        })?;
        if !is_unpacked {
            return Err(LoadError::new(&file_name, "is being unpacked"));
        }
    }
    let directory = entry.join(MOD_DIRECTORY);
    let mut source = ModSource::open(&directory, manifest::read(&directory)?)?;
    source.installation = installed::installation_of(path);
    Ok(Arc::new(source))
}

/// Deletes the copies of every archive of `mods_directory` that is not among `paths`.
pub fn remove_unused(mods_directory: &Path, paths: &[PathBuf]) {
    let directory = get_copies_directory(mods_directory);
    let Ok(entries) = fs::read_dir(&directory) else {
        return;
    };
    installed::remove_abandoned(&directory);
    let archives = paths.iter().filter(|path| super::is_archive(path));
    let used = Vec::from_iter(archives.map(|path| get_entry_path(path)));
    for entry in entries.flatten() {
        let is_staging = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_staging && !used.contains(&entry.path()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    if used.is_empty() {
        let _ = fs::remove_dir(directory);
    }
}

/// Returns false if the archive exceeds `budget_bytes`.
fn unpack(path: &Path, entry: &Path, budget_bytes: &mut u64) -> Result<bool, ArchiveError> {
    let file = super::open(path)?;
    let mut archive = Archive::new(&file)?;
    let cost = archive.stated_bytes + archive.files.len() as u64 * FILE_COST_BYTES;
    let Some(remaining_bytes) = budget_bytes.checked_sub(cost) else {
        return Ok(false);
    };
    *budget_bytes = remaining_bytes;
    let write_error = |error| ArchiveError::Unwritable(entry.display().to_string(), error);
    let staging =
        StagingDirectory::create_in(entry.parent().unwrap_or(entry)).map_err(write_error)?;
    let staged = staging.get_staged_path();
    archive.unpack(&staged.join(MOD_DIRECTORY))?;
    let stamp = stamp_files(&staged.join(MOD_DIRECTORY)).to_string();
    fs::write(staged.join(STAMP_FILE), stamp).map_err(write_error)?;
    // Another process may have unpacked it meanwhile.
    if !is_complete(entry) {
        let _ = fs::remove_dir_all(entry);
        if let Err(error) = rename(&staged, entry)
            && !is_complete(entry)
        {
            return Err(write_error(error));
        }
    }
    Ok(true)
}

/// A power failure or a disk cleaner may leave part of a copy.
fn is_complete(entry: &Path) -> bool {
    let stored = fs::read_to_string(entry.join(STAMP_FILE));
    stored.is_ok_and(|stored| stored == stamp_files(&entry.join(MOD_DIRECTORY)).to_string())
}

fn get_entry_path(path: &Path) -> PathBuf {
    let metadata = fs::metadata(path).ok();
    let stamp = metadata.map(|it| (FileStamp::from(&it), os::get_change_time(&it)));
    let mut hasher = Xxh3::new();
    (path.file_name(), stamp).hash(&mut hasher);
    let name = format!("v{FORMAT_VERSION}-{:016x}", hasher.digest());
    get_copies_directory(path.parent().unwrap_or(path)).join(name)
}

fn get_copies_directory(mods_directory: &Path) -> PathBuf {
    let path = dunce::canonicalize(mods_directory).unwrap_or_else(|_| mods_directory.to_owned());
    let key = xxh3_64(path.as_os_str().as_encoded_bytes());
    get_cache_directory()
        .join("archives")
        .join(format!("{key:016x}"))
}
