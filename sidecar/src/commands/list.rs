//! `outrigger list`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use outrigger_proto::terminal;
use outrigger_proto::version::VersionRange;
use serde_json::{Value, json};

use super::game::{GameName, mods_dirs};
use super::report::say;
use crate::mods::{self, Found, Manifest, ModSource, Signature};

/// Lists the installed mods in load order, and says why any cannot run.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  outrigger list\n  outrigger list --mods ./mods --json")]
pub struct List {
    /// The directory that holds the mods, as directories or zip files.
    /// Repeat it for several: of two mods with one id, the earlier directory's runs.
    /// [default: the game's own directory]
    #[arg(long, value_name = "DIR")]
    mods: Vec<PathBuf>,
    #[command(flatten)]
    game: GameName,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self) -> anyhow::Result<()> {
        let dirs = mods_dirs(self.mods, self.game.folders()?);
        let mut found = mods::scan(&dirs)?;
        if let Some(contract) = self.game.contract()? {
            found = mods::in_game(&found, &contract);
        }
        say(match (self.json, found.is_empty()) {
            (true, _) => terminal::json(&found.iter().map(to_json).collect()),
            (false, true) => format!("No mods in {}.", mods::listed(&dirs)),
            (false, false) => terminal::table(
                &["Mod", "Version", "Publisher", "Permissions", "Name"],
                found.iter().map(to_row),
            ),
        });
        for one in found.iter().filter(|_| !self.json) {
            for hidden in &one.hides {
                say(format!(
                    "{} runs in place of {}.",
                    one.dir.display(),
                    hidden.display()
                ));
            }
        }
        Ok(())
    }
}

fn to_row(found: &Found) -> Vec<String> {
    let source = get_source(found);
    let cells = [
        found.id.clone(),
        source.map_or_default(|it| it.manifest.version.to_string()),
        source.map_or_default(|it| match it.verify_signature() {
            Signature::Valid(key) => format!("{key:.16}"),
            Signature::Invalid(reason) => format!("invalid signature: {reason}"),
            _ => "unsigned".to_owned(),
        }),
        source.map_or_default(|it| it.manifest.permissions.join(", ")),
        match &found.source {
            Ok(source) => source.manifest.name.clone(),
            Err(problem) => format!("cannot run: {problem}"),
        },
    ];
    Vec::from(cells.map(|cell| {
        if cell.is_empty() {
            "-".to_owned()
        } else {
            cell
        }
    }))
}

fn to_json(found: &Found) -> Value {
    let manifest = get_source(found).map(|source| &source.manifest);
    let format_ranges = |get: fn(&Manifest) -> &BTreeMap<String, VersionRange>| {
        let ranges = manifest.into_iter().flat_map(get);
        Value::from_iter(ranges.map(|(id, range)| (id.clone(), range.to_string())))
    };
    let signature = get_source(found).map(|source| source.verify_signature());
    let (state, signature_error) = match &signature {
        Some(Signature::Valid(_)) => (Some("valid"), None),
        Some(Signature::Invalid(reason)) => (Some("invalid"), Some(reason)),
        Some(_) => (Some("unsigned"), None),
        None => (None, None),
    };
    json!({
        "id": found.id,
        "name": manifest.map(|manifest| &manifest.name),
        "version": manifest.map(|manifest| manifest.version.to_string()),
        "description": manifest.map(|manifest| &manifest.description),
        "permissions": manifest.map_or(&[][..], |manifest| &manifest.permissions),
        "dependencies": format_ranges(|it| &it.dependencies),
        "optionalDependencies": format_ranges(|it| &it.optional_dependencies),
        "conflicts": format_ranges(|it| &it.conflicts),
        "loadAfter": Vec::from_iter(manifest.into_iter().flat_map(|it| &it.load_after)),
        "signature": state,
        "publisherKey": signature.as_ref().and_then(Signature::get_key).unwrap_or_default(),
        "signatureError": signature_error,
        "dir": found.dir.to_string_lossy(),
        "hides": Value::from_iter(found.hides.iter().map(|dir| dir.to_string_lossy())),
        "problem": found.source.as_ref().err().map(ToString::to_string),
    })
}

/// A mod whose dependencies are unmet still has its manifest.
fn get_source(found: &Found) -> Option<&ModSource> {
    found.source.as_deref().ok().or(found.unresolved.as_deref())
}
