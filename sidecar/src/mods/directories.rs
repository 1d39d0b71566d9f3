//! Distinguishes a mod that was uninstalled from one whose directory is unavailable.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use xxhash_rust::xxh3::Xxh3;

use super::archive::is_archive;
use super::discovery::{has_entries, possible_mods};
use crate::os;

/// Runs `scan`, and returns its result with the value of `ModList.directories_id`.
pub fn identify_during<T>(mods_dirs: &[PathBuf], scan: impl FnOnce() -> T) -> (T, String) {
    let mut hasher = Xxh3::new();
    // Twice, so that a drive that is mounted or unmounted during the scan gives a third value.
    hash_directories(mods_dirs, &mut hasher);
    let result = scan();
    hash_directories(mods_dirs, &mut hasher);
    (result, format!("{:016x}", hasher.finish()))
}

/// Removes the directories that exist but cannot be read, and returns an error message for each.
pub fn remove_unreadable(mods_dirs: &mut Vec<PathBuf>) -> Vec<String> {
    let mut errors = Vec::new();
    mods_dirs.retain(|directory| {
        let error = possible_mods(directory).err();
        let path = directory.display();
        errors.extend(error.as_ref().map(|error| {
            format!("cannot read the mods directory {path}, so its mods do not run: {error}")
        }));
        error.is_none()
    });
    errors
}

fn hash_directories(mods_dirs: &[PathBuf], hasher: &mut impl Hasher) {
    for directory in mods_dirs {
        // A mount point, and a directory that was created again, differ from the real one in
        // their creation time. Without one, an empty directory may be either.
        let created_at = os::birth_of(directory);
        let may_be_placeholder = created_at.is_none() && !has_entries(directory);
        // A dangling link, or a mod's own directory that is unreadable or not yet filled.
        let unavailable_mods = possible_mods(directory).ok().map(|mut entries| {
            entries.retain(|entry| !(has_entries(entry) || is_archive(entry) && entry.exists()));
            entries
        });
        (directory, created_at, may_be_placeholder, unavailable_mods).hash(hasher);
    }
}
