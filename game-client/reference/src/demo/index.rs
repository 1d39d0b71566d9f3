//! Publishes the example mods in a signed local index, with the commands that a publisher uses.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use outrigger_host::v1::InstallRequest;

use super::{EXAMPLES, section};
use crate::commands::report::{print, table};
use crate::game::Game;

/// Installed in an older version than the index has.
const OUTDATED: &str = "today";
const OLD_VERSION: &str = "0.9.0";
/// Installed from the index during the report.
const INSTALLED_LATER: &str = "hit-error";
/// Left in the index for the player to install.
const NOT_INSTALLED: &str = "tournament";
const PUBLISHED_FIRST: [&str; 3] = [OUTDATED, INSTALLED_LATER, NOT_INSTALLED];

pub struct DemoIndex {
    pub directory: PathBuf,
    key_file: PathBuf,
    /// A copy of the examples that neither the game nor the player changes.
    sources: PathBuf,
}

impl DemoIndex {
    /// Publishes the examples that the report needs, and leaves only an old one of them in
    /// `mods_directory`. The others there stay unsigned, so that they can be edited.
    pub fn create(root: &Path, mods_directory: &Path) -> Result<Self> {
        let index = Self {
            directory: root.join("index"),
            key_file: root.join("publisher.key"),
            sources: root.join("sources"),
        };
        fs::create_dir(&index.directory)?;
        fs::create_dir(&index.sources)?;
        for name in PUBLISHED_FIRST {
            fs::rename(mods_directory.join(name), index.sources.join(name))?;
        }
        run_outrigger(&[&"keygen", &index.key_file])?;
        index.publish_examples(PUBLISHED_FIRST.map(Path::new))?;

        let (source, archive) = (index.sources.join(OUTDATED), root.join("outdated.zip"));
        let manifest_file = source.join("mod.json");
        let mut manifest: serde_json::Value = serde_json::from_slice(&fs::read(&manifest_file)?)?;
        manifest["version"] = OLD_VERSION.into();
        fs::write(manifest_file, manifest.to_string())?;
        index.pack_mod(&source, &archive)?;
        run_outrigger(&[&"install", &archive, &"--mods", &mods_directory])?;
        Ok(index)
    }

    /// Publishes the other examples, which only the screen needs.
    pub fn publish_remaining(&self) -> Result<()> {
        super::extract_examples(&self.sources)?;
        let names = EXAMPLES.dirs().map(|it| it.path()).filter(|name| {
            !PUBLISHED_FIRST.map(Path::new).contains(name) && self.sources.join(name).exists()
        });
        self.publish_examples(names)
    }

    fn publish_examples<'a>(&self, names: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        for name in names {
            self.pack_mod(&self.sources.join(name), &self.directory)?;
        }
        run_outrigger(&[&"index", &self.directory])
    }

    fn pack_mod(&self, source: &Path, output: &Path) -> Result<()> {
        run_outrigger(&[
            &"pack",
            &source,
            &"--key",
            &self.key_file,
            &"--output",
            &output,
        ])
    }
}

/// Installs a mod into the running game, and lists what is left for the player to try.
pub fn show_install(game: &Game) -> Result<()> {
    let installed = game.control().install_mods(InstallRequest {
        mod_id: INSTALLED_LATER.to_owned(),
        ..InstallRequest::default()
    })?;
    let updates = game.control().check_updates()?.updates;
    let changes = installed
        .changes
        .iter()
        .map(|it| (it, "Installed just now".to_owned()));
    let updates = updates
        .iter()
        .map(|it| (it, format!("An update of {}", it.previous_version)));
    let rows = changes.chain(updates).map(|(change, state)| {
        let key = format!("{:.8}", change.publisher_key);
        vec![change.id.clone(), change.version.clone(), key, state]
    });
    section(
        "From a local index",
        &table(&["Mod", "Version", "Signed by", ""], rows),
    )?;
    print(&format!(
        "The screen's Mods tab can apply the update, and install {NOT_INSTALLED}.\n"
    ))
}

fn run_outrigger(arguments: &[&dyn AsRef<OsStr>]) -> Result<()> {
    let executable = outrigger_host::find_sidecar();
    let mut command = Command::new(&executable);
    let output = (command.args(arguments).stdin(Stdio::null()).output()).with_context(|| {
        let executable = executable.display();
        format!("cannot run {executable}; put it beside the game or on PATH, or name it in OUTRIGGER_SIDECAR")
    })?;
    let error = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        error.trim_end()
    );
    Ok(())
}
