//! The bundler's view of the disk: the mod's directory, mounted at a fixed virtual root.
//!
//! Nothing else is visible, on any operating system. Every lookup is reported, so that the caller
//! can tell later whether a bundle is still current.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, ResolveError};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{MAX_BYTES, PACKAGES_DIRECTORY, is_package_path};

pub const VIRTUAL_ROOT: &str = if cfg!(windows) { r"C:\mod" } else { "/mod" };

/// What a lookup found at one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    /// Nothing, or neither a regular file nor a directory.
    Missing,
    /// A directory.
    Directory,
    /// A file that was not read.
    File,
    /// A file that was read, with the hash of its bytes.
    Content(u128),
    /// A link, with its final target.
    Link(String),
    /// A link that leaves the mod's directory, or crosses into or out of `node_modules`.
    ForbiddenLink,
}

impl Entry {
    /// Whether the same lookup of `path` in `directory` would find the same now. The caller checks
    /// parents first, since only the last component of `path` is tested for being a link.
    pub fn is_current(&self, directory: &Path, path: &str) -> bool {
        match (self, Self::inspect(directory, path)) {
            (Self::Content(hash), Self::File) => {
                read_bounded(&directory.join(path)).is_ok_and(|bytes| xxh3_128(&bytes) == *hash)
            }
            (_, current) => current == *self,
        }
    }

    fn inspect(directory: &Path, path: &str) -> Self {
        if !path.split('/').all(is_plain_name) || path == ".git" {
            return Self::Missing;
        }
        let absolute = directory.join(path);
        match fs::symlink_metadata(&absolute) {
            Ok(metadata) if metadata.is_file() => Self::File,
            Ok(metadata) if metadata.is_dir() => Self::Directory,
            Ok(metadata) if metadata.is_symlink() => {
                let Ok(target) = dunce::canonicalize(absolute) else {
                    return Self::Missing;
                };
                strip_root(&target, directory)
                    .filter(|target| is_package_path(target) == is_package_path(path))
                    .map_or(Self::ForbiddenLink, Self::Link)
            }
            _ => Self::Missing,
        }
    }
}

/// Windows reads other names as a parent directory, a drive or a data stream.
fn is_plain_name(name: &str) -> bool {
    let is_special = name.ends_with(['.', ' ']) || name.contains([':', '\\']);
    !(matches!(name, "" | "." | "..") || (cfg!(windows) && is_special))
}

/// Reads at most one byte more than a mod may have.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_BYTES) as usize + 1);
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes a source file: UTF-8, unless a byte order mark says otherwise.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Returns `path` relative to `root`, or `None` if it is outside.
pub fn strip_root(path: &Path, root: impl AsRef<Path>) -> Option<String> {
    let mut names = Vec::new();
    for component in path.strip_prefix(root).ok()?.components() {
        match component {
            Component::Normal(name) => names.push(name.to_str()?),
            Component::ParentDir => drop(names.pop()?),
            _ => {}
        }
    }
    Some(names.join("/"))
}

pub fn to_virtual_path(path: &str) -> PathBuf {
    let mut virtual_path = PathBuf::from(VIRTUAL_ROOT);
    virtual_path.extend(path.split('/').filter(|name| !name.is_empty()));
    virtual_path
}

/// Joins `relative` to `directory`, or returns `None` if the result is outside the mod.
pub fn join_path(directory: &str, relative: &str) -> Option<String> {
    strip_root(&to_virtual_path(directory).join(relative), VIRTUAL_ROOT)
}

pub fn get_parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub type LookupListener = Box<dyn Fn(&str, &Entry) + Send + Sync>;

#[derive(Clone)]
pub struct ModFileSystem(Arc<Shared>);

struct Shared {
    directory: PathBuf,
    on_lookup: LookupListener,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: HashMap<String, Entry>,
    /// Files that exist only for the resolver.
    overlay: HashMap<PathBuf, String>,
    has_denied_lookup: bool,
}

impl ModFileSystem {
    pub fn mount(directory: &Path, on_lookup: LookupListener) -> Self {
        Self(Arc::new(Shared {
            directory: directory.to_owned(),
            on_lookup,
            state: Mutex::default(),
        }))
    }

    pub fn add_overlay(&self, virtual_path: PathBuf, text: String) {
        self.0.state.lock().overlay.insert(virtual_path, text);
    }

    /// Whether a path or a link has left the mod since the last call.
    pub fn take_denied_lookup(&self) -> bool {
        std::mem::take(&mut self.0.state.lock().has_denied_lookup)
    }

    /// Follows the links in `path`. Returns the real path, and whether it is a file.
    pub fn locate(&self, path: &str) -> Option<(String, bool)> {
        let (mut real_path, mut is_file) = (String::new(), false);
        for name in path.split('/').filter(|name| !name.is_empty()) {
            if is_file {
                return None;
            }
            real_path = match real_path.is_empty() {
                true => name.to_owned(),
                false => format!("{real_path}/{name}"),
            };
            match self.get_entry(&real_path) {
                Entry::Missing => return None,
                Entry::Directory => {}
                Entry::File | Entry::Content(_) => is_file = true,
                Entry::Link(target) => (real_path, is_file) = self.locate(&target)?,
                Entry::ForbiddenLink => {
                    self.0.state.lock().has_denied_lookup = true;
                    return None;
                }
            }
        }
        Some((real_path, is_file))
    }

    /// Returns a file's bytes and their hash.
    pub fn read_file(&self, path: &str) -> io::Result<(Vec<u8>, u128)> {
        let Some((path, true)) = self.locate(path) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        // A directory on the way may have become a link since it was looked up.
        let absolute = dunce::canonicalize(self.0.directory.join(&path))?;
        if !absolute.starts_with(&self.0.directory) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let bytes = read_bounded(&absolute)?;
        let hash = xxh3_128(&bytes);
        // The first hash stays, so that a file that changes during a build invalidates the result.
        if self.get_entry(&path) == Entry::File {
            self.record_entry(&path, Entry::Content(hash));
        }
        Ok((bytes, hash))
    }

    pub fn read_text(&self, path: &str) -> io::Result<String> {
        Ok(decode_text(&self.read_file(path)?.0).into_owned())
    }

    fn get_entry(&self, path: &str) -> Entry {
        let cached = self.0.state.lock().entries.get(path).cloned();
        cached.unwrap_or_else(|| self.record_entry(path, Entry::inspect(&self.0.directory, path)))
    }

    fn record_entry(&self, path: &str, entry: Entry) -> Entry {
        (self.0.on_lookup)(path, &entry);
        let mut state = self.0.state.lock();
        state.entries.insert(path.to_owned(), entry.clone());
        entry
    }

    fn to_mod_path(&self, virtual_path: &Path) -> io::Result<String> {
        strip_root(virtual_path, VIRTUAL_ROOT).ok_or_else(|| {
            // The resolver searches the parent directories for these two by itself.
            let is_search = virtual_path.iter().any(|name| name == PACKAGES_DIRECTORY)
                || virtual_path.ends_with("package.json")
                || virtual_path.parent().is_none();
            self.0.state.lock().has_denied_lookup |= !is_search;
            io::ErrorKind::NotFound.into()
        })
    }
}

/// The resolver sees no links: [`ModFileSystem::locate`] follows them.
impl oxc_resolver::FileSystem for ModFileSystem {
    fn new(_yarn_pnp: bool) -> Self {
        unreachable!("the resolver is always given a mounted file system")
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let overlay = self.0.state.lock().overlay.get(path).cloned();
        overlay.map_or_else(|| self.read_text(&self.to_mod_path(path)?), Ok)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_overlay = self.0.state.lock().overlay.contains_key(path);
        let is_file = is_overlay || {
            let located = self.locate(&self.to_mod_path(path)?);
            located.ok_or(io::ErrorKind::NotFound)?.1
        };
        Ok(FileMetadata::new(is_file, !is_file, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Err(ResolveError::PathNotSupported(path.to_owned()))
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
