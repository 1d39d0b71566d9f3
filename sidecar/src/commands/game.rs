//! `--game`: which game a command is about.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use outrigger_proto::check::check_mod_id;
use outrigger_proto::version::parse_version;
use outrigger_proto::{Contract, Folders};

use crate::mods::{MANIFEST_FILE, game_copy};
use crate::packages::Game;

/// For a command that runs or checks mods.
#[derive(clap::Args)]
pub struct GameContract {
    /// The game's contract [default: the copy that `new` or `types` left in the mod, or else the
    /// reference game's]
    #[arg(long, value_name = "FILE.proto")]
    game: Option<PathBuf>,
}

/// For a command that only has to find a game's folders.
#[derive(clap::Args)]
pub struct GameName {
    /// The game whose folders are the defaults: its id, or its contract.
    #[arg(long, value_name = "ID|FILE.proto")]
    game: Option<String>,
}

impl GameContract {
    /// The contract for these mods, or folders of mods. Of several copies, the newest.
    pub fn of(&self, dirs: &[impl AsRef<Path>]) -> anyhow::Result<Contract> {
        if let Some(file) = &self.game {
            return Ok(Contract::load(file)?);
        }
        let mut copies = Vec::new();
        for dir in dirs.iter().flat_map(|dir| mod_dirs(dir.as_ref())) {
            copies.extend(game_copy::read(&dir)?);
        }
        let mut ids: Vec<&str> = copies.iter().map(|copy| copy.info().id.as_str()).collect();
        ids.sort_unstable();
        ids.dedup();
        ensure!(
            ids.len() < 2,
            "these mods are for several games ({}); choose one with --game FILE.proto",
            ids.join(", ")
        );
        let version = |copy: &Contract| parse_version(&copy.info().version);
        Ok(copies.into_iter().max_by_key(version).unwrap_or_default())
    }
}

fn mod_dirs(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let is_mod = |dir: &PathBuf| dir.join(MANIFEST_FILE).exists();
    match Some(dir.to_owned()).filter(is_mod) {
        Some(lone) => vec![lone],
        None => entries.map(|entry| entry.path()).filter(is_mod).collect(),
    }
}

impl GameName {
    /// The named game's contract, if it was named by one.
    pub fn contract(&self) -> anyhow::Result<Option<Contract>> {
        let is_file = |name: &&String| name.to_lowercase().ends_with(".proto");
        Ok(self
            .game
            .as_ref()
            .filter(is_file)
            .map(Contract::load)
            .transpose()?)
    }

    /// The named game's folders, or else those of the game whose mod is the current folder.
    pub fn folders(&self) -> anyhow::Result<Folders> {
        let contract = match (self.contract()?, &self.game) {
            (Some(contract), _) => contract,
            (None, Some(id)) => {
                check_mod_id(id).map_err(|refusal| anyhow!("--game: {refusal}"))?;
                return Ok(Folders::of(id));
            }
            (None, None) => game_copy::read(Path::new("."))?.unwrap_or_default(),
        };
        Ok(Folders::of(&contract.info().id))
    }

    /// The named game. Only its contract gives its version.
    pub fn get_game(&self) -> anyhow::Result<Option<Game>> {
        let by_id = || self.game.clone().map(|id| Game { id, version: None });
        Ok(self.contract()?.as_ref().map(Game::from).or_else(by_id))
    }

    pub fn is_given(&self) -> bool {
        self.game.is_some()
    }
}

/// The folders that `--mods` named, or else the game's own.
pub fn mods_dirs(named: Vec<PathBuf>, folders: Folders) -> Vec<PathBuf> {
    if named.is_empty() {
        vec![folders.mods]
    } else {
        named
    }
}
