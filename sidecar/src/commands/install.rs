//! `outrigger install`, `update` and `uninstall`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use indicatif::ProgressBar;
use outrigger_proto::sdk::{to_json, unknown_name};
use outrigger_proto::v1::{BlockedUpdate, InstallPhase, InstallProgress, PackageChange};
use outrigger_proto::version::VersionRange;
use outrigger_proto::{Folders, terminal};
use serde_json::{Value, json};

use super::game::{GameName, mods_dirs};
use super::progress::{BYTES_TEMPLATE, create_progress_bar, set_progress};
use super::report::say;
use crate::mods::{self, MANIFEST_FILE, archive, installed};
use crate::packages::{
    Game, Goal, IndexSource, Installer, PackageError, Policy, run_in_background,
};

const INSTALL_EXAMPLES: &str = "\
Examples:
  outrigger install my-mod-0.1.0.zip --mods ./mods
  outrigger install my-mod --index https://mods.example.com
  outrigger install 'my-mod@^1.2' --index ./archives --game arena.proto

A mod that is signed can be replaced only by a version that has the same key.";

/// Installs a packed mod, or a mod from an index with its dependencies. A running game picks them up.
#[derive(clap::Args)]
#[command(after_help = INSTALL_EXAMPLES)]
pub struct Install {
    /// A zip archive, as `outrigger pack` makes, or with --index a mod's id and a version range.
    #[arg(value_name = "FILE.zip|ID[@RANGE]")]
    target: PathBuf,
    /// An HTTPS URL, an HTTP URL on loopback, or a directory.
    #[arg(long, value_name = "SOURCE")]
    index: Option<IndexSource>,
    #[command(flatten)]
    options: Options,
}

/// Updates one mod, or all, to the newest versions in an index that fit together.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  outrigger update --index https://mods.example.com --dry-run\n  outrigger update my-mod --index ./archives --mods ./mods"
)]
pub struct Update {
    /// The mod's id [default: every installed mod]
    id: Option<String>,
    /// An HTTPS URL, an HTTP URL on loopback, or a directory.
    #[arg(long, value_name = "SOURCE")]
    index: IndexSource,
    /// List the updates of every mod without installing them.
    #[arg(long, conflicts_with = "id")]
    dry_run: bool,
    #[command(flatten)]
    options: Options,
}

/// Removes a mod in one step. The game keeps what the mod stored.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  outrigger uninstall my-mod\n  outrigger uninstall my-mod --mods ./mods --force"
)]
pub struct Uninstall {
    /// The mod's id, as `outrigger list` shows it.
    id: String,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Options {
    /// The directory that holds the mods. Repeat it for several: mods are installed into the first,
    /// and uninstalled from the earliest that has them. [default: the game's own directory]
    #[arg(long, value_name = "DIR")]
    mods: Vec<PathBuf>,
    #[command(flatten)]
    game: GameName,
    /// Allow a downgrade, and delete a mod's files even if they were edited or copied in by hand.
    #[arg(long)]
    force: bool,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl Install {
    pub async fn run(self) -> anyhow::Result<()> {
        let context = format!("cannot install {}", self.target.display());
        let result = run_in_background(move || match &self.index {
            Some(source) if !archive::is_archive(&self.target) => {
                let goal = parse_goal(&self.target.to_string_lossy())?;
                self.options.install_from_index(source, &goal, false)
            }
            _ => self.options.install_file(&self.target),
        });
        result.await?.context(context)
    }
}

impl Update {
    pub async fn run(self) -> anyhow::Result<()> {
        run_in_background(move || self.update_mods())
            .await?
            .context("cannot update")
    }

    fn update_mods(&self) -> anyhow::Result<()> {
        if self.dry_run {
            let installer = self.options.create_installer(None)?;
            let response = installer.check_updates(&self.index.read_index()?)?;
            return self.options.report(
                &installer,
                "Would install",
                &response.updates,
                &response.blocked,
            );
        }
        let goal = self.id.as_deref().map_or(Ok(Goal::UpdateAll), parse_goal)?;
        self.options.install_from_index(&self.index, &goal, true)
    }
}

impl Uninstall {
    pub fn run(self) -> anyhow::Result<()> {
        let Options {
            mods,
            game,
            force,
            json,
        } = self.options;
        let mods = &mods_dirs(mods, game.folders()?);
        installed::uninstall(&self.id, mods, force)
            .map_err(|error| add_force_hint(error.into()))
            .with_context(|| format!("cannot uninstall from {}", mods::listed(mods)))?;
        let warnings = list_warnings(mods)?;
        say(match json {
            true => terminal::json(&json!({ "id": self.id, "warnings": warnings })),
            false => format!("Uninstalled {}.\n{}", self.id, format_warnings(&warnings)),
        });
        Ok(())
    }
}

impl Options {
    fn install_file(&self, path: &Path) -> anyhow::Result<()> {
        if !path.exists() && !archive::is_archive(path) {
            bail!("there is no such file; to install a mod by its id, name an index with --index");
        }
        let file = archive::open(path)?;
        // The mod's game matters only for the default directory.
        let manifest = self.mods.is_empty().then(|| archive::read_manifest(&file));
        drop(file);
        let installer = self.create_installer(manifest.and_then(|it| it.ok()?.game_id))?;
        let bar = create_progress_bar("Unpacking");
        let result = installer.install_file(path, |progress| show_progress(&bar, progress));
        drop(bar);
        self.report(
            &installer,
            "Installed",
            &result.map_err(add_force_hint)?.changes,
            &[],
        )
    }

    fn install_from_index(
        &self,
        source: &IndexSource,
        goal: &Goal,
        is_update: bool,
    ) -> anyhow::Result<()> {
        let bar = create_progress_bar("Resolving");
        let index = source.read_index()?;
        let newest = match goal {
            Goal::Install { id, .. } => index.get_releases(id).last(),
            Goal::UpdateAll => None,
        };
        let installer = self.create_installer(newest.and_then(|it| Some(it.game.clone()?.id)))?;
        if is_update && let Goal::Install { id, .. } = goal {
            let installed = mods::gather(&installer.mods_dirs)?;
            let ids = installed.iter().map(|found| found.id.as_str());
            ensure!(
                ids.clone().any(|it| it == id),
                unknown_name("installed mod", id, ids)
            );
        }
        let result =
            installer.install_from_index(source, &index, goal, |it| show_progress(&bar, it));
        drop(bar);
        let done = result.map_err(add_force_hint)?;
        self.report(&installer, "Installed", &done.changes, &done.blocked)
    }

    /// Without `--game`, the game is the one that the mod names.
    fn create_installer(&self, mod_game_id: Option<String>) -> anyhow::Result<Installer> {
        let (folders, game) = match mod_game_id.filter(|_| !self.game.is_given()) {
            Some(id) => (Folders::of(&id), Some(Game { id, version: None })),
            None => (self.game.folders()?, self.game.get_game()?),
        };
        Ok(Installer {
            mods_dirs: mods_dirs(self.mods.clone(), folders),
            policy: Policy {
                game,
                force: self.force,
                ..Policy::default()
            },
        })
    }

    fn report(
        &self,
        installer: &Installer,
        verb: &str,
        changes: &[PackageChange],
        blocked: &[BlockedUpdate],
    ) -> anyhow::Result<()> {
        let (directory, warnings) = (
            &installer.mods_dirs[0],
            list_warnings(&installer.mods_dirs)?,
        );
        if self.json {
            say(terminal::json(&json!({
                "directory": directory.to_string_lossy(),
                "changes": Value::from_iter(changes.iter().map(to_json)),
                "blocked": Value::from_iter(blocked.iter().map(to_json)),
                "warnings": warnings,
            })));
            return Ok(());
        }
        for change in changes {
            say(format!("{verb} {}", format_change(change, directory)));
        }
        for BlockedUpdate {
            id,
            version,
            reason,
        } in blocked
        {
            say(format!("Not updating {id} to {version}: {reason}"));
        }
        if changes.is_empty() && blocked.is_empty() {
            say("Already up to date.");
        }
        say(format_warnings(&warnings));
        Ok(())
    }
}

fn parse_goal(text: &str) -> anyhow::Result<Goal> {
    let (id, range) = match text.split_once('@') {
        Some((id, "latest")) => (id, VersionRange::default()),
        Some((id, range)) => (id, range.parse()?),
        None => (text, VersionRange::default()),
    };
    let id = id.trim().to_lowercase();
    Ok(Goal::Install { id, range })
}

/// Never cancels: an interrupt ends the process, and the next scan rolls back.
fn show_progress(bar: &ProgressBar, progress: &InstallProgress) -> bool {
    if progress.total_bytes > 0.0 {
        set_progress(
            bar,
            BYTES_TEMPLATE,
            progress.downloaded_bytes as u64,
            progress.total_bytes as u64,
        );
    }
    bar.set_message(match progress.phase() {
        InstallPhase::Downloading => format!("Downloading {}", progress.mod_id),
        _ => format!("Unpacking {}", progress.mod_id),
    });
    true
}

fn add_force_hint(error: PackageError) -> anyhow::Error {
    match error.needs_force() {
        true => anyhow!("{error}\nAdd --force to allow that."),
        false => error.into(),
    }
}

fn format_change(change: &PackageChange, directory: &Path) -> String {
    let previous = match change.previous_version.as_str() {
        "" => String::new(),
        version => format!(", in place of {version}"),
    };
    let publisher = match change.publisher_key.as_str() {
        "" => "It is unsigned.".to_owned(),
        key => format!("Its publisher's key is {key}."),
    };
    let mark_new =
        |name: &String| match !previous.is_empty() && change.new_permissions.contains(name) {
            true => format!("{name} (new)"),
            false => name.clone(),
        };
    let permissions = match Vec::from_iter(change.permissions.iter().map(mark_new)).join(", ") {
        names if names.is_empty() => "none.".to_owned(),
        names => format!("{names}. The player grants or refuses each in the game's Mods tab."),
    };
    let PackageChange { id, version, .. } = change;
    format!(
        "{id} {version} in {}{previous}.\nPermissions: {permissions}\n{publisher}",
        directory.display()
    )
}

/// Names each mod whose manifest or dependencies keep it from running.
fn list_warnings(mods_dirs: &[PathBuf]) -> anyhow::Result<Vec<String>> {
    let warnings = mods::scan(mods_dirs)?.into_iter().filter_map(|found| {
        let problem = found
            .source
            .err()
            .filter(|it| it.location == MANIFEST_FILE)?;
        Some(format!("{} cannot run: {problem}", found.id))
    });
    Ok(warnings.collect())
}

fn format_warnings(warnings: &[String]) -> String {
    String::from_iter(warnings.iter().map(|text| format!("warning: {text}\n")))
}
