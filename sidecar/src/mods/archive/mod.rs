//! A mod as one zip file, which is untrusted input.

pub(super) mod cache;
mod pack;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use zip::ZipArchive;
use zip::result::ZipError;

pub use self::pack::pack;
use super::file_tree::{MAX_BYTES, MAX_FILES, is_system_name};
use super::manifest::{self, Manifest};
use super::names::{Names, with_slashes};
use super::{LoadError, MANIFEST_FILE};

/// Enough for a mod of the maximum size that does not compress, and for its file names.
pub const MAX_ARCHIVE_BYTES: u64 = MAX_BYTES + (64 << 20);
const MAX_DEPTH: usize = 32;
const FILE_TYPE_MASK: u32 = 0o170_000;
const REGULAR_FILE: u32 = 0o100_000;

/// Each message follows the archive's name.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is a directory; make an archive of it with `outrigger pack`")]
    IsDirectory,
    #[error("it is not a zip archive, or it is corrupt or was not copied completely ({0})")]
    NotZip(ZipError),
    #[error("it exceeds the limit of {MAX_FILES} files and directories and {} MiB for a mod", MAX_BYTES >> 20)]
    TooLarge,
    #[error("{0:.200?} leads outside the mod's directory")]
    PathEscapes(String),
    #[error("{0:.200?} is more than {MAX_DEPTH} directories deep")]
    TooDeep(String),
    #[error("{0:.200?} is a link or a special file, which a mod may not hold")]
    SpecialFile(String),
    #[error("{0:.200?} is in it twice")]
    DuplicateFile(String),
    #[error("{0}")]
    InvalidName(String),
    #[error("it holds no mod.json, so it is not a mod")]
    NoManifest,
    #[error("it holds several mods, with {0:.200} and {1:.200}; put each in an archive of its own")]
    SeveralMods(String, String),
    #[error("cannot unpack {0:.200}: {1}")]
    Unreadable(String, io::Error),
    #[error("cannot write {0:.200}: {1}")]
    Unwritable(String, io::Error),
    #[error(transparent)]
    InvalidMod(#[from] LoadError),
}

/// An archive whose entries have passed every check that needs no decompression.
#[derive(Debug)]
pub struct Archive<'a> {
    zip: ZipArchive<BufReader<&'a File>>,
    /// The index of each of the mod's entries, by its path relative to the manifest's directory.
    files: BTreeMap<String, usize>,
    /// Their total size, as the archive states it.
    stated_bytes: u64,
}

/// Whether `path` names a zip file.
pub fn is_archive(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("zip"))
        && !path.is_dir()
}

pub fn open(path: &Path) -> Result<File, ArchiveError> {
    if path.is_dir() {
        return Err(ArchiveError::IsDirectory);
    }
    let metadata = fs::metadata(path)?;
    // Opening a pipe would block.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file").into());
    }
    if metadata.len() > MAX_ARCHIVE_BYTES {
        return Err(ArchiveError::TooLarge);
    }
    Ok(File::open(path)?)
}

/// The mod's files are directly in the returned directory.
pub fn unpack_to_temporary(path: &Path) -> anyhow::Result<TempDir> {
    let (file, directory) = (open(path)?, tempfile::tempdir()?);
    Archive::new(&file)?.unpack(directory.path())?;
    Ok(directory)
}

pub fn read_manifest(file: &File) -> Result<Manifest, ArchiveError> {
    Archive::new(file)?.read_manifest()
}

impl<'a> Archive<'a> {
    /// The mod may be in a directory of the archive. Files beside that directory are ignored.
    pub fn new(file: &'a File) -> Result<Self, ArchiveError> {
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(ArchiveError::NotZip)?;
        if zip.len() > 2 * MAX_FILES {
            return Err(ArchiveError::TooLarge);
        }
        let mut paths = Vec::new();
        for (index, name) in zip.file_names().enumerate() {
            let name = name.map_err(ArchiveError::NotZip)?.replace('\\', "/");
            let path = normalize_path(&name)?;
            if !name.ends_with('/') && !path.iter().any(is_system_name) {
                paths.push((path, index));
            }
        }
        let root = find_root(&paths)?;
        let (mut files, mut names, mut stated_bytes) = (BTreeMap::new(), Names::default(), 0_u64);
        for (path, index) in &paths {
            let Ok(name) = path.strip_prefix(root).map(with_slashes) else {
                continue;
            };
            let entry = zip.by_index_raw(*index).map_err(ArchiveError::NotZip)?;
            let file_type = entry.unix_mode().map_or(0, |mode| mode & FILE_TYPE_MASK);
            if ![0, REGULAR_FILE].contains(&file_type) {
                return Err(ArchiveError::SpecialFile(name));
            }
            (names.add(&name)).map_err(|error| ArchiveError::InvalidName(error.to_string()))?;
            stated_bytes = stated_bytes.saturating_add(entry.size());
            if names.count() > MAX_FILES || stated_bytes > MAX_BYTES {
                return Err(ArchiveError::TooLarge);
            }
            if files.insert(name.clone(), *index).is_some() {
                return Err(ArchiveError::DuplicateFile(name));
            }
        }
        Ok(Self {
            zip,
            files,
            stated_bytes,
        })
    }

    pub fn read_manifest(&mut self) -> Result<Manifest, ArchiveError> {
        let entry = self
            .zip
            .by_index(self.files[MANIFEST_FILE])
            .map_err(io::Error::from);
        let text = entry
            .and_then(|entry| io::read_to_string(entry.take(manifest::MAX_BYTES)))
            .map_err(|error| ArchiveError::Unreadable(MANIFEST_FILE.to_owned(), error))?;
        Ok(Manifest::parse(&text, None)?)
    }

    /// Writes the mod's files into an empty directory.
    pub fn unpack(&mut self, directory: &Path) -> Result<(), ArchiveError> {
        let (mut remaining_bytes, mut buffer) = (MAX_BYTES, vec![0; 64 << 10]);
        for (name, &index) in &self.files {
            let read_error = |error| ArchiveError::Unreadable(name.clone(), error);
            let write_error = |error| ArchiveError::Unwritable(name.clone(), error);
            let mut entry = (self.zip.by_index(index)).map_err(|error| read_error(error.into()))?;
            let mut file = create_file(&directory.join(name)).map_err(write_error)?;
            while let count @ 1.. = entry.read(&mut buffer).map_err(read_error)? {
                // The sizes that an archive states cannot be trusted, so the bytes are counted too.
                remaining_bytes =
                    (remaining_bytes.checked_sub(count as u64)).ok_or(ArchiveError::TooLarge)?;
                file.write_all(&buffer[..count]).map_err(write_error)?;
            }
        }
        Ok(())
    }
}

fn normalize_path(name: &str) -> Result<PathBuf, ArchiveError> {
    let parts = || name.split('/').filter(|part| !["", "."].contains(part));
    let has_drive = |part: &str| part.get(1..2) == Some(":");
    if name.starts_with('/') || parts().any(|part| part == ".." || has_drive(part)) {
        return Err(ArchiveError::PathEscapes(name.to_owned()));
    }
    if parts().count() > MAX_DEPTH {
        return Err(ArchiveError::TooDeep(name.to_owned()));
    }
    Ok(parts().collect())
}

/// Returns the directory of the outermost manifest, which must hold every other manifest.
fn find_root(paths: &[(PathBuf, usize)]) -> Result<&Path, ArchiveError> {
    let mut manifests =
        (paths.iter().map(|(path, _)| path)).filter(|path| path.ends_with(MANIFEST_FILE));
    let outermost = manifests.clone().min_by_key(|path| path.iter().count());
    let outermost = outermost.ok_or(ArchiveError::NoManifest)?;
    let root = outermost.parent().unwrap_or(Path::new(""));
    match manifests.find(|path| !path.starts_with(root)) {
        Some(other) => Err(ArchiveError::SeveralMods(
            with_slashes(outermost),
            with_slashes(other),
        )),
        None => Ok(root),
    }
}

fn create_file(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)
}
