//! JSON Schemas for a mod's content files, and the VS Code settings that apply them.

use std::path::Path;
use std::{fs, io};

use outrigger_proto::Contract;
use serde_json::{Value, json};

use super::report::say;
use crate::mods::{self, TYPES_DIRECTORY};

const SETTINGS_FILE: &str = ".vscode/settings.json";

/// Writes two schemas for each kind of content in `contract`: one for entries and one for patches.
pub fn write_content_schemas(mod_directory: &Path, contract: &Contract) -> io::Result<()> {
    for entry in contract.calls().iter().filter(|it| !it.sdk.key.is_empty()) {
        let name = entry.name();
        let schemas = [
            contract.content_json_schema(name),
            contract.patch_json_schema(name),
        ];
        for (schema, is_patches) in schemas.iter().zip([false, true]) {
            write_json(
                &mod_directory.join(get_schema_path(name, is_patches)),
                schema,
            )?;
        }
    }
    // The manifest is enough, so this works before the content files are valid.
    let globs = mods::read_manifest(mod_directory).map(|manifest| manifest.content);
    let associations = Vec::from_iter(globs.iter().flatten().map(|globs| {
        let patterns = Vec::from_iter(globs.globs.iter().map(|glob| format!("/{glob}")));
        json!({ "fileMatch": patterns, "url": get_schema_path(&globs.name, globs.is_patches) })
    }));
    match associations.is_empty() {
        true => Ok(()),
        false => update_settings(&mod_directory.join(SETTINGS_FILE), associations),
    }
}

fn get_schema_path(name: &str, is_patches: bool) -> String {
    let section = if is_patches { "patches" } else { "content" };
    format!("./{TYPES_DIRECTORY}/{section}/{name}.schema.json")
}

/// Replaces the associations that an earlier run wrote, and keeps the modder's other settings.
fn update_settings(path: &Path, mut associations: Vec<Value>) -> io::Result<()> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => "{}".to_owned(),
        result => result?,
    };
    let Ok(mut settings) = serde_json::from_str::<serde_json::Map<String, Value>>(&text) else {
        say(format!(
            "{} is not plain JSON, so it was left unchanged. Add these to its \"json.schemas\":\n{}",
            path.display(),
            Value::from(associations)
        ));
        return Ok(());
    };
    let mut languages = settings
        .get("files.associations")
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    let patterns = associations
        .iter()
        .flat_map(|it| it["fileMatch"].as_array())
        .flatten();
    for pattern in patterns.filter_map(Value::as_str) {
        // Content files may have comments.
        languages
            .entry(format!("**{pattern}"))
            .or_insert("jsonc".into());
    }
    let generated_prefix = format!("./{TYPES_DIRECTORY}/");
    let is_generated = |it: &Value| {
        it["url"]
            .as_str()
            .is_some_and(|url| url.starts_with(&generated_prefix))
    };
    let existing = settings
        .get("json.schemas")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    associations.extend(existing.filter(|it| !is_generated(it)).cloned());
    settings.insert("json.schemas".into(), associations.into());
    settings.insert("files.associations".into(), languages.into());
    write_json(path, &settings.into())
}

fn write_json(path: &Path, value: &Value) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, format!("{value:#}\n"))
}
