//! Finds the mods in a mods directory, and chooses among those that have one id.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::ensure;
use outrigger_proto::check::check_mod_id;
use outrigger_proto::limits::MODS;

use super::archive::{self, is_archive};
use super::file_tree::is_system_name;
use super::{Found, LoadError, MANIFEST_FILE};

/// Adds the mods of `mods_dir` to those of the earlier directories.
pub(super) fn scan_into(
    all: &mut Vec<Found>,
    mods_dir: &Path,
    unpack_budget_bytes: &mut u64,
) -> anyhow::Result<()> {
    let mut paths = possible_mods(mods_dir)?;
    paths.retain(|path| is_archive(path) || has_entries(path));
    let too_many = |count| format!("that makes {count} mods, and the limit is {MODS}");
    ensure!(paths.len() <= MODS, too_many(paths.len()));
    archive::cache::remove_unused(mods_dir, &paths);
    let mut found = Vec::from_iter(
        paths
            .into_iter()
            .map(|path| read_entry(path, unpack_budget_bytes)),
    );
    // Of several with one id, the first runs.
    found.sort_by_cached_key(|one| {
        let version = one
            .source
            .as_ref()
            .ok()
            .map(|it| it.manifest.version.clone());
        (
            Reverse(version),
            is_archive(&one.dir),
            !one.dir.ends_with(&one.id),
        )
    });
    let earlier_count = all.len();
    for one in found {
        match all.iter().position(|other| other.id == one.id) {
            Some(index) if all[index].dir == one.dir => {}
            Some(index) if index < earlier_count || supersedes(&all[index], &one) => {
                all[index].hides.push(one.dir);
            }
            _ => all.push(one),
        }
    }
    make_ids_unique(all);
    ensure!(all.len() <= MODS, too_many(all.len()));
    Ok(())
}

/// The zip files, and the entries that are mods if they are, or become, directories that are not empty.
pub(super) fn possible_mods(mods_dir: &Path) -> io::Result<Vec<PathBuf>> {
    if mods_dir.join(MANIFEST_FILE).exists() {
        return Ok(vec![mods_dir.to_owned()]);
    }
    let entries = match fs::read_dir(mods_dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name());
        let is_ignored = name.as_encoded_bytes().starts_with(b".")
            || name == "node_modules"
            || is_system_name(&name);
        if !is_ignored && (path.is_dir() || path.is_symlink() || is_archive(&path)) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

/// Whether `directory` holds anything but what a file manager leaves.
pub(super) fn has_entries(directory: &Path) -> bool {
    let mut entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.any(|entry| !is_system_name(&entry.file_name()))
}

/// Reads a mod's directory or zip file.
pub(super) fn read_entry(path: PathBuf, unpack_budget_bytes: &mut u64) -> Found {
    if !is_archive(&path) {
        return super::read(path);
    }
    let source = archive::cache::open_source(&path, unpack_budget_bytes);
    let id = match &source {
        Ok(source) => source.manifest.id.clone(),
        Err(_) => (archive::open(&path).and_then(|file| archive::read_manifest(&file)))
            .map_or_else(|_| id_from_name(&path.with_extension("")), |it| it.id),
    };
    Found::new(id, path, source)
}

pub(super) fn id_from_name(path: &Path) -> String {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let to_id_character = |c: char| match check_mod_id(&format!("a{c}")) {
        Ok(()) => c,
        Err(_) => '-',
    };
    let characters = name.chars().map(to_id_character);
    let id = String::from_iter(characters.skip_while(|c| !c.is_alphanumeric()).take(56));
    if id.is_empty() { "mod".to_owned() } else { id }
}

/// Whether `other` is an older version of `winner`, or its archive. Any other duplicate is an error.
fn supersedes(winner: &Found, other: &Found) -> bool {
    let (Ok(winner), Ok(source)) = (&winner.source, &other.source) else {
        return false;
    };
    let (winner, manifest) = (&winner.manifest, &source.manifest);
    manifest.name == winner.name && (manifest.version < winner.version || is_archive(&other.dir))
}

/// The first mod with an id keeps it.
fn make_ids_unique(found: &mut [Found]) {
    for index in 1..found.len() {
        let Some(owner) = found[..index]
            .iter()
            .find(|other| other.id == found[index].id)
        else {
            continue;
        };
        let text = format!(
            "the duplicate id {:?} is taken by {}; change one of the ids or remove one directory",
            owner.id,
            owner.dir.display()
        );
        let name = id_from_name(&found[index].dir);
        let mut ids = std::iter::once(name.clone()).chain((2..).map(|n| format!("{name}-{n}")));
        let id = ids
            .find(|id| found.iter().all(|other| other.id != *id))
            .unwrap_or(name);
        let one = &mut found[index];
        one.id = id;
        if one.source.is_ok() {
            one.source = Err(LoadError::new(MANIFEST_FILE, text));
        }
    }
}
