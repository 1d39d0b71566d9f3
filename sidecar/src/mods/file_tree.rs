//! A mod's own files, and what they may be.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use outrigger_bundler::PACKAGES_DIRECTORY;
use walkdir::{DirEntry, WalkDir};

use super::LoadError;
use super::assets::FileStamp;
use super::names::with_slashes;
use super::signature::SIGNATURE_FILE;

/// Directories at the top of a mod whose content is not among its own files.
pub(super) const UNREAD_DIRECTORIES: [&str; 2] = [".git", PACKAGES_DIRECTORY];
/// What file managers, archivers and file systems create by themselves.
const SYSTEM_NAMES: [&str; 11] = [
    "$recycle.bin",
    ".directory",
    ".ds_store",
    "@eadir",
    "__macosx",
    "desktop.ini",
    "ehthumbs.db",
    "icon\r",
    "lost+found",
    "system volume information",
    "thumbs.db",
];
pub(super) const MAX_FILES: usize = 50_000;
pub(super) const MAX_BYTES: u64 = 1 << 30;

pub(super) fn files(dir: &Path) -> Result<Vec<PathBuf>, LoadError> {
    Ok(list_files(dir)?.into_iter().map(|(path, _)| path).collect())
}

/// The files that make up the mod, in order and relative to `dir`, once every entry is checked.
pub(super) fn list_files(dir: &Path) -> Result<Vec<(PathBuf, FileStamp)>, LoadError> {
    list_files_except(dir, is_left_by_tools)
}

pub(super) fn list_files_except(
    dir: &Path,
    is_excluded: fn(&Path) -> bool,
) -> Result<Vec<(PathBuf, FileStamp)>, LoadError> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    for (count, entry) in walk(dir).enumerate() {
        let entry = entry.map_err(|error| unreadable(".", error))?;
        let file = entry.path().strip_prefix(dir).unwrap_or(entry.path());
        let create_error = |text: String| Err(LoadError::new(with_slashes(file), text));
        // Editors leave links to nowhere as locks, and remove files as they save.
        let Ok(metadata) = fs::metadata(entry.path()) else {
            continue;
        };
        if entry.path_is_symlink() {
            let target = dunce::canonicalize(entry.path())
                .map_err(|error| unreadable(file.display(), error))?;
            if !target.starts_with(dir)
                || UNREAD_DIRECTORIES
                    .iter()
                    .any(|name| target.starts_with(dir.join(name)))
            {
                return create_error(
                    "is a symlink that leads outside the mod's folder; copy the file instead"
                        .into(),
                );
            }
        }
        if metadata.is_file() && !is_excluded(file) {
            bytes += metadata.len();
            files.push((file.to_owned(), FileStamp::from(&metadata)));
        }
        if count >= MAX_FILES || bytes > MAX_BYTES {
            return Err(too_large(with_slashes(file)));
        }
    }
    Ok(files)
}

/// The mod's own files and directories, in order. No link is followed.
pub(super) fn walk(dir: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let is_unread = |entry: &DirEntry| {
        entry.depth() == 1
            && UNREAD_DIRECTORIES
                .map(OsStr::new)
                .contains(&entry.file_name())
    };
    let walk = WalkDir::new(dir).min_depth(1).sort_by_file_name();
    walk.into_iter()
        .filter_entry(move |entry| !is_unread(entry))
}

pub(super) fn is_test(file: &Path) -> bool {
    let endings = [".test.ts", "_test.ts", ".test.js", "_test.js"];
    endings
        .iter()
        .any(|ending| file.to_string_lossy().ends_with(ending))
}

/// Tests, editor settings, earlier archives and an earlier signature are not.
pub(super) fn is_for_players(file: &Path) -> bool {
    let is_command_output = (file.extension()).is_some_and(|it| it == "zip" || it == "cpuprofile");
    !(is_test(file)
        || is_command_output
        || ["tsconfig.json", SIGNATURE_FILE]
            .map(Path::new)
            .contains(&file))
}

pub(super) fn is_left_by_tools(file: &Path) -> bool {
    is_hidden_or_backup(file) || file.iter().any(is_system_name)
}

pub(super) fn is_system_name(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    // macOS stores a file's attributes in `._NAME`, and WSL an NTFS stream in `NAME:STREAM`.
    name.starts_with("._")
        || [":Zone.Identifier", ":encryptable"]
            .iter()
            .any(|stream| name.ends_with(stream))
        || SYSTEM_NAMES.iter().any(|it| name.eq_ignore_ascii_case(it))
}

pub(super) fn is_hidden_or_backup(file: &Path) -> bool {
    file.iter()
        .map(OsStr::to_string_lossy)
        .any(|name| name.starts_with(['.', '#']) || name.ends_with('~'))
}

pub(super) fn too_large(location: String) -> LoadError {
    let megabytes = MAX_BYTES >> 20;
    let text = format!(
        "is past the limit of {MAX_FILES} files and folders and {megabytes} MiB for a mod; remove some"
    );
    LoadError::new(location, text)
}

pub(super) fn unreadable(
    location: impl std::fmt::Display,
    error: impl std::fmt::Display,
) -> LoadError {
    LoadError::new(location, format!("cannot be read: {error}"))
}
