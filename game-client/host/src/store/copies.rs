//! The `damaged-N` and `replaced-N` directories, in which a repair or a restore leaves old files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::journal::{At, JournalError};

/// Whether a directory entry with this name is such a copy.
pub fn is_copy(name: &str) -> bool {
    let number = name
        .strip_prefix("damaged-")
        .or(name.strip_prefix("replaced-"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Lists the copies in `data_directory`, in order.
pub fn list_copies(data_directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(data_directory).into_iter().flatten().flatten();
    let copies = entries.filter(|entry| is_copy(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = copies.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Returns the first unused path for a copy. `reason` is `damaged` or `replaced`.
pub fn choose_copy_path(data_directory: &Path, reason: &str) -> PathBuf {
    (1..)
        .map(|number| data_directory.join(format!("{reason}-{number}")))
        .find(|path| !path.exists())
        .expect("the range is unbounded")
}

pub(super) fn delete_copies(data_directory: &Path) -> Result<(), JournalError> {
    let copies = list_copies(data_directory);
    (copies.iter()).try_for_each(|path| fs::remove_dir_all(path).at(path))
}
