//! `outrigger diff`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use outrigger_proto::Contract;

use super::report::{count, say};
use crate::studio::diff::{self, Impact, compare_contracts};

const EXAMPLES: &str = "\
Examples:
  outrigger diff released/farm.proto farm.proto

The exit status is 1 if the new contract's version is too low for its breaking changes.";

/// Lists the changes between two contracts, and the version number that they require.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Diff {
    /// The contract that mods were written for.
    #[arg(value_name = "OLD.proto")]
    old: PathBuf,
    /// The contract of the next version.
    #[arg(value_name = "NEW.proto")]
    new: PathBuf,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // Both files usually have the same name, which is all that a contract's error shows.
        let load = |path: &Path| {
            Contract::load(path).with_context(|| format!("cannot load {}", path.display()))
        };
        let diff = compare_contracts(&load(&self.old)?, &load(&self.new)?);
        match self.json {
            true => say(serde_json::to_string_pretty(&diff)?),
            false => print_report(&diff),
        }
        Ok(if diff.is_version_sufficient {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn print_report(diff: &diff::Diff) {
    for group in diff.changes.chunk_by(|a, b| a.impact == b.impact) {
        say(match group[0].impact {
            Impact::BreaksMods => "Breaks mods:",
            Impact::BreaksStoredData => "Breaks stored data:",
            Impact::Compatible => "Compatible:",
        });
        for change in group {
            let entry = change
                .entry
                .as_ref()
                .map_or_default(|it| format!(" (in {it})"));
            say(format!(
                "  {}{entry} {}",
                change.subject, change.description
            ));
        }
        say("\n");
    }
    let (old, new) = (&diff.old_version, &diff.new_version);
    let (required, suggested) = (&diff.required_version, &diff.suggested_version);
    let breaking_count = diff
        .changes
        .iter()
        .filter(|it| it.impact != Impact::Compatible)
        .count();
    let found = count(breaking_count, "breaking change");
    say(match (breaking_count, diff.is_version_sufficient) {
        (0, true) if old == new && suggested != old => {
            format!(
                "No breaking change. With version {suggested}, mods could require the additions."
            )
        }
        (0, true) => format!("No breaking change from {old} to {new}."),
        (0, false) => {
            format!("The new version {new} is lower than {old}, so mods for {old} do not load.")
        }
        (_, true) => format!("{found} since {old}. The new version {new} says so."),
        (_, false) => {
            format!("{found} since {old}. The version must be at least {required}, but is {new}.")
        }
    });
}
