//! Finds what a modder's own mods depend on: beside them, or among the installed mods.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use outrigger_proto::limits::MODS;
use outrigger_proto::version::VersionRange;
use outrigger_proto::{Contract, Folders};

use super::archive::{self, is_archive};
use super::discovery::read_entry;
use super::{Found, manifest, order, possible_mods};

/// These mods and their dependencies, optional ones included, in load order.
pub fn with_dependencies(mut all: Vec<Found>, game: &Contract) -> Vec<Found> {
    let installed = Folders::of(&game.info().id).mods;
    let (mut next, mut unpack_budget_bytes) = (0, u64::MAX);
    while let Some(Found { dir, source, .. }) = all.get(next).cloned() {
        next += 1;
        let Ok(source) = source else { continue };
        let optional = &source.manifest.optional_dependencies;
        for (id, range) in source.manifest.dependencies.iter().chain(optional) {
            if all.len() < MODS && all.iter().all(|one| one.id != *id) {
                // The two differ for a mod that is linked into a mods folder.
                let named = std::path::absolute(&dir).unwrap_or_default();
                let places = [source.dir.parent(), named.parent(), Some(&installed)];
                let path = find(id, range, places.into_iter().flatten());
                all.extend(path.map(|path| read_entry(path, &mut unpack_budget_bytes)));
            }
        }
    }
    order::sorted(all)
}

/// One of the wrong version is better than none, since the error can then say so.
fn find<'a>(
    id: &str,
    range: &VersionRange,
    places: impl Iterator<Item = &'a Path>,
) -> Option<PathBuf> {
    let dirs = places.enumerate().flat_map(|(rank, place)| {
        let dirs = possible_mods(place).unwrap_or_default();
        dirs.into_iter().map(move |dir| (rank, dir))
    });
    let candidates = dirs.filter_map(|(rank, path)| {
        let manifest = match is_archive(&path) {
            true => Ok(archive::open(&path)
                .and_then(|it| archive::read_manifest(&it))
                .ok()?),
            false if path.join(manifest::MANIFEST_FILE).exists() => manifest::read(&path),
            false => return None,
        };
        let is_match = manifest
            .as_ref()
            .map_or(path.ends_with(id), |it| it.id == id);
        let version = manifest.ok().map(|it| it.version);
        let fits = version.as_ref().is_some_and(|it| range.matches(it));
        // A modder's directory comes before the archives that were packed from it.
        let order = (
            !fits,
            rank,
            is_archive(&path),
            Reverse(version),
            !path.ends_with(id),
        );
        is_match.then_some((order, path))
    });
    candidates.min().map(|(_, path)| path)
}
