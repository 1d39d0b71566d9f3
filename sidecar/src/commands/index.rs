//! `outrigger index` and `outrigger search`.

use std::path::PathBuf;

use anyhow::Context;
use outrigger_proto::sdk::to_json;
use outrigger_proto::terminal;
use outrigger_proto::v1::{PackageInfo, SearchRequest};
use serde_json::json;

use super::game::{GameName, mods_dirs};
use super::pack::write_atomically;
use super::progress::{COUNT_TEMPLATE, create_progress_bar, set_progress};
use super::report::{count, say};
use crate::packages::{INDEX_FILE, Index, IndexSource, Installer, Policy};

/// Writes index.json for the packed mods in a directory. Any static web host can then serve them.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  outrigger pack my-mod --key ~/publisher.key --output archives/\n  outrigger index archives"
)]
pub struct WriteIndex {
    /// The directory that holds the zip archives.
    directory: PathBuf,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

/// Lists the mods in an index, each with its newest version.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  outrigger search --index ./archives\n  outrigger search radar --index https://mods.example.com --game arena.proto"
)]
pub struct Search {
    /// Words that must all occur in a mod's id, name, author or description.
    text: Vec<String>,
    /// An HTTPS URL, an HTTP URL on loopback, or a directory.
    #[arg(long, value_name = "SOURCE")]
    index: IndexSource,
    /// The directory that holds the installed mods. Repeat it for several.
    /// [default: the game's own directory]
    #[arg(long, value_name = "DIR")]
    mods: Vec<PathBuf>,
    #[command(flatten)]
    game: GameName,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl WriteIndex {
    pub fn run(self) -> anyhow::Result<()> {
        let bar = create_progress_bar("Verifying");
        let on_progress =
            |position, length| set_progress(&bar, COUNT_TEMPLATE, position as u64, length as u64);
        let (json, index) = Index::from_directory(&self.directory, on_progress)
            .and_then(|index| Ok((index.to_json()?, index)))
            .with_context(|| format!("cannot index {}", self.directory.display()))?;
        drop(bar);
        let path = self.directory.join(INDEX_FILE);
        write_atomically(&path, json.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
        let (mod_count, version_count) = (
            index.iter_mods().count(),
            index.iter_mods().flatten().count(),
        );
        say(match self.json {
            true => terminal::json(
                &json!({ "file": path.to_string_lossy(), "modCount": mod_count, "versionCount": version_count }),
            ),
            false => format!(
                "Wrote {} with {} of {}.",
                path.display(),
                count(version_count, "version"),
                count(mod_count, "mod")
            ),
        });
        Ok(())
    }
}

impl Search {
    pub fn run(self) -> anyhow::Result<()> {
        let installer = Installer {
            mods_dirs: mods_dirs(self.mods, self.game.folders()?),
            policy: Policy {
                game: self.game.get_game()?,
                ..Policy::default()
            },
        };
        let request = SearchRequest {
            text: self.text.join(" "),
            limit: u32::MAX,
            offset: 0,
        };
        let bar = create_progress_bar("Reading the index");
        let packages = installer
            .search(&self.index.read_index()?, &request)?
            .packages;
        drop(bar);
        say(match (self.json, packages.is_empty()) {
            (true, _) => terminal::json(&packages.iter().map(to_json).collect()),
            (false, true) => "No mod matches.".to_owned(),
            (false, false) => terminal::table(
                &[
                    "Mod",
                    "Version",
                    "Installed",
                    "Publisher",
                    "Name",
                    "Description",
                ],
                packages.into_iter().map(to_row),
            ),
        });
        Ok(())
    }
}

fn to_row(info: PackageInfo) -> Vec<String> {
    let publisher = match info.publisher_key.as_str() {
        "" => "unsigned".to_owned(),
        key => format!("{key:.16}"),
    };
    vec![
        info.id,
        info.version,
        info.installed_version,
        publisher,
        info.name,
        info.description,
    ]
}
