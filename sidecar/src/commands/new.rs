//! `outrigger new` and `outrigger types`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, anyhow, ensure};
use outrigger_proto::Contract;
use outrigger_proto::check::check_mod_id;

use super::content_schemas::write_content_schemas;
use super::game::GameContract;
use super::report::say;
use super::{target, template, typescript};
use crate::mods::{MANIFEST_FILE, TYPES_DIRECTORY, game_copy};

const EDITOR_SETTINGS: [(&str, &str); 2] = [
    (
        "tsconfig.json",
        "{ \"extends\": \"./.outrigger/tsconfig.json\" }\n",
    ),
    (
        ".vscode/launch.json",
        include_str!("../../../sdk-ts/editor/launch.json"),
    ),
];

/// Makes a working mod with a test, types for the editor and a debug configuration.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  outrigger new my-mod\n  outrigger new mods/streaks --game arena.proto"
)]
pub struct New {
    /// The folder to make. Its name becomes the mod's id.
    #[arg(value_name = "NAME")]
    dir: PathBuf,
    #[command(flatten)]
    game: GameContract,
}

/// Gives a mod the SDK's and the game's types for the editor, in its .outrigger folder.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  outrigger types\n  outrigger types mods/streaks --game arena.proto"
)]
pub struct Types {
    /// The mod's folder.
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    game: GameContract,
}

impl New {
    pub async fn run(self) -> anyhow::Result<()> {
        let dir = &self.dir;
        let absolute = std::path::absolute(dir)?;
        let folder = absolute.file_name().unwrap_or_default().to_string_lossy();
        let id = folder.trim().to_lowercase().replace(' ', "-");
        check_mod_id(&id).map_err(|refusal| {
            anyhow!(
                "the folder's name becomes the mod's id, which {}",
                refusal.problem
            )
        })?;
        let contract = self.game.of(&[dir])?;
        let files = template::files(&id, &contract);
        for (file, _) in &files {
            let path = dir.join(file);
            ensure!(
                path.symlink_metadata().is_err(),
                "{} exists already; choose another name",
                path.display()
            );
        }
        let describe_failure = || format!("cannot write in {}", dir.display());
        for (file, text) in &files {
            write_new(&dir.join(file), text).with_context(describe_failure)?;
        }
        equip(dir, &contract).await.with_context(describe_failure)?;
        say(format!(
            "Made the mod {id} in {}. In that folder:\n  \
             outrigger dev     runs it in a game, and reloads it when you save main.ts\n  \
             outrigger test    runs main.test.ts\n  \
             outrigger check   checks its manifest, types and setup",
            dir.display()
        ));
        Ok(())
    }
}

impl Types {
    pub async fn run(self) -> anyhow::Result<()> {
        let dir = &self.dir;
        ensure!(
            dir.join(MANIFEST_FILE).exists(),
            "{} has no {MANIFEST_FILE}; name a mod's folder",
            dir.display()
        );
        equip(dir, &self.game.of(&[dir])?)
            .await
            .with_context(|| format!("cannot write in {}", dir.display()))?;
        say(format!("Wrote {}", dir.join(TYPES_DIRECTORY).display()));
        Ok(())
    }
}

/// Settings that the modder already has stay as they are.
async fn equip(dir: &Path, contract: &Contract) -> io::Result<()> {
    let source = target::mod_in(dir, contract).await.ok();
    typescript::write_editor_files(&dir.join(TYPES_DIRECTORY), contract, source.as_deref())?;
    write_content_schemas(dir, contract)?;
    game_copy::write(dir, contract)?;
    EDITOR_SETTINGS
        .iter()
        .try_for_each(|(file, text)| write_new(&dir.join(file), text))
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    if path.exists() {
        Ok(())
    } else {
        fs::write(path, text)
    }
}
