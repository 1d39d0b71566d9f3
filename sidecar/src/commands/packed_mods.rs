//! The archives that `outrigger check` is given. Each is checked by itself, with its dependencies,
//! since an index holds many versions of one mod, and mods that no player would combine.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempDir;

use crate::mods::archive::{self, Archive, is_archive};
use crate::mods::{MANIFEST_FILE, Manifest};

/// The archives in which dependencies are looked up, by mod id, each list from the highest version.
pub struct ArchiveCatalog(BTreeMap<String, Vec<(Manifest, PathBuf)>>);

/// One mod and its dependencies, each in a directory of its own that is deleted on drop.
pub struct UnpackedMod {
    _root: TempDir,
    /// Each directory with the archive that it came from, the mod's first.
    directories: Vec<(PathBuf, PathBuf)>,
}

/// Returns `path` if it is an archive, or the archives in it if it has no mod in a directory.
pub fn list_archives(path: &Path) -> Vec<PathBuf> {
    if is_archive(path) {
        return vec![path.to_owned()];
    }
    let is_mod = |directory: &Path| directory.join(MANIFEST_FILE).exists();
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let entries = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let entries = BTreeSet::from_iter(entries.map(|entry| entry.path()));
    match is_mod(path) || entries.iter().any(|it| is_mod(it)) {
        true => Vec::new(),
        false => entries.into_iter().filter(|it| is_archive(it)).collect(),
    }
}

impl ArchiveCatalog {
    /// Reads the manifests of `archives`, and of the archives beside them.
    pub fn read(archives: &[PathBuf]) -> Self {
        let parents = BTreeSet::from_iter(archives.iter().filter_map(|it| it.parent()));
        // The parent of a bare file name is empty.
        let siblings = parents
            .into_iter()
            .flat_map(|it| list_archives(&it.join(".")));
        let paths = archives.iter().cloned().chain(siblings);
        let paths = BTreeSet::from_iter(paths.map(|it| it.components().collect::<PathBuf>()));
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for path in paths {
            // An unreadable archive is reported when it is checked.
            if let Ok(manifest) = archive::open(&path).and_then(|it| archive::read_manifest(&it)) {
                by_id
                    .entry(manifest.id.clone())
                    .or_default()
                    .push((manifest, path));
            }
        }
        for versions in by_id.values_mut() {
            versions.sort_by(|a, b| b.0.version.cmp(&a.0.version));
        }
        Self(by_id)
    }

    /// Unpacks `path`, and beside it the highest version in range of each of its dependencies.
    pub fn unpack(&self, path: &Path) -> anyhow::Result<UnpackedMod> {
        let root = tempfile::tempdir()?;
        let root_path = dunce::canonicalize(root.path())?;
        let (mut directories, mut paths) = (Vec::new(), vec![path]);
        let mut ids = BTreeSet::new();
        while let Some(&path) = paths.get(directories.len()) {
            let directory = root_path.join(format!("{:04}", directories.len()));
            let manifest =
                unpack_into(path, &directory).with_context(|| path.display().to_string())?;
            ids.insert(manifest.id);
            for (id, range) in manifest.dependencies {
                let versions = self.0.get(&id).map_or(&[][..], Vec::as_slice);
                // A version out of range gives a better error than none.
                let chosen = versions
                    .iter()
                    .find(|it| range.matches(&it.0.version))
                    .or(versions.first());
                paths.extend(chosen.filter(|_| ids.insert(id)).map(|it| it.1.as_path()));
            }
            directories.push((directory, path.to_owned()));
        }
        Ok(UnpackedMod {
            _root: root,
            directories,
        })
    }
}

impl UnpackedMod {
    pub fn get_directory(&self) -> &Path {
        &self.directories[0].0
    }

    /// Replaces each temporary directory in `message` with the path of its archive.
    pub fn restore_paths(&self, message: String) -> String {
        self.directories
            .iter()
            .fold(message, |message, (directory, archive)| {
                message.replace(&*directory.to_string_lossy(), &archive.to_string_lossy())
            })
    }
}

fn unpack_into(path: &Path, directory: &Path) -> anyhow::Result<Manifest> {
    let file = archive::open(path)?;
    let mut archive = Archive::new(&file)?;
    let manifest = archive.read_manifest()?;
    fs::create_dir(directory)?;
    archive.unpack(directory)?;
    Ok(manifest)
}
