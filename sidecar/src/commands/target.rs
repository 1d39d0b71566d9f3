//! The folder that a modder's command works on.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use outrigger_proto::Contract;

use super::report::with_source;
use crate::mods::{self, Found, MANIFEST_FILE, ModSource};

/// The mod in a folder, or each mod in a folder of mods.
pub async fn mods_in(dir: &Path, game: &Contract) -> anyhow::Result<Vec<Found>> {
    let mut entries = open(dir)?.flatten();
    let is_mod = |dir: &Path| dir.join(MANIFEST_FILE).exists();
    let is_lone = is_mod(dir) || !entries.any(|entry| is_mod(&entry.path()));
    let own = match is_lone {
        true => vec![mods::read(dir.to_owned())],
        false => mods::gather(&[dir.to_owned()])?,
    };
    Ok(among_dependencies(own, game).await)
}

/// The one mod in a folder.
pub async fn mod_in(dir: &Path, game: &Contract) -> anyhow::Result<Arc<ModSource>> {
    open(dir)?;
    usable(&among_dependencies(vec![mods::read(dir.to_owned())], game).await[0])
}

/// The same mods in load order, each with its bundle and its dependencies.
async fn among_dependencies(own: Vec<Found>, game: &Contract) -> Vec<Found> {
    let all = mods::bundle_all(mods::with_dependencies(own.clone(), game), game).await;
    let mut all = mods::in_game(&all, game);
    all.retain(|one| own.iter().any(|asked| asked.id == one.id));
    all
}

pub fn usable(Found { dir, source, .. }: &Found) -> anyhow::Result<Arc<ModSource>> {
    source.clone().map_err(|problem| {
        let folder: PathBuf = dir.strip_prefix(".").unwrap_or(dir).join("");
        anyhow!(with_source(
            &format!("{}{problem}", folder.display()),
            dir,
            &problem.location
        ))
    })
}

fn open(dir: &Path) -> anyhow::Result<fs::ReadDir> {
    fs::read_dir(dir).with_context(|| format!("{} is not a mod's folder", dir.display()))
}
