//! From the properties of an `OutriggerHost` to a builder.

use std::sync::Arc;

use godot::prelude::*;
use outrigger_host::{Builder, Contract, Host, v1};
use outrigger_proto::Refusal;
use outrigger_proto::schema::{Flow, MessageSchema};
use prost::Message;

use crate::codec::Codec;
use crate::error::Result;
use crate::files::{globalize_path, load_contract, resolve_directory, resolve_uid};
use crate::host::OutriggerHost;
use crate::sidecar::find_sidecar;

pub fn create_builder(properties: &OutriggerHost) -> Result<Builder> {
    let contract = load_contract(&properties.contract)?;
    let data_directory = globalize_path(&properties.data_directory.to_string())?;
    let resolve = |path: &GString| resolve_directory(&path.to_string(), &data_directory);
    let mut builder = Host::builder().store_dir(&data_directory);

    let mut mods_directories = Vec::new();
    for path in properties.mods_directories.as_slice() {
        let directory = resolve(path)?;
        // So that a player can find where mods go. The sidecar reports an unusable directory.
        if path.begins_with("user://") {
            let _ = std::fs::create_dir_all(&directory);
        }
        mods_directories.push(directory);
    }
    if mods_directories.is_empty() {
        return Err(Refusal::new("mods_directories", "must have at least one directory").into());
    }
    builder = builder.mods_dirs(mods_directories);
    if !properties.run_directory.is_empty() {
        builder = builder.run_dir(globalize_path(&properties.run_directory.to_string())?);
    }
    builder = builder.sidecar(match properties.sidecar.is_empty() {
        true => find_sidecar(),
        false => globalize_path(&resolve_uid(&properties.sidecar).to_string())?,
    });
    builder = match properties.index.to_string() {
        index if index.is_empty() => builder,
        index if index.to_lowercase().starts_with("http") && index.contains("://") => {
            builder.index(index)
        }
        _ => builder.index(resolve(&properties.index)?.display().to_string()),
    };
    if !properties.trusted_keys.is_empty() {
        builder = builder.trusted_keys(
            properties
                .trusted_keys
                .as_slice()
                .iter()
                .map(GString::to_string),
        );
    }

    let mut codec = Codec::default();
    let budgets = read_budgets(&mut codec, &properties.budgets.0);
    builder = builder.budgets(budgets.map_err(|error| error.within("budgets"))?);
    for (name, entries) in properties.base_content.0.iter_shared() {
        let name = name.to_string();
        let entries = read_entries(&mut codec, &contract, &name, &entries);
        let entries = entries.map_err(|error| error.within(&format!("base_content[{name:?}]")))?;
        builder = builder.base_content(&name, entries);
    }
    Ok(builder.contract(contract))
}

fn read_budgets(
    codec: &mut Codec,
    budgets: &AnyDictionary,
) -> std::result::Result<v1::Budgets, Refusal> {
    let mut encoded = Vec::new();
    codec.encode(
        MessageSchema::of::<v1::Budgets>(),
        &budgets.to_variant(),
        &mut encoded,
    )?;
    Ok(v1::Budgets::decode(&encoded[..])?)
}

/// Returns each entry as the JSON that the builder takes.
fn read_entries(
    codec: &mut Codec,
    contract: &Contract,
    name: &str,
    entries: &Variant,
) -> std::result::Result<Vec<String>, Refusal> {
    let schema = Arc::clone(&contract.calls().named(name)?.payload);
    let entries = entries.try_to::<AnyArray>();
    let entries = entries.map_err(|_| Refusal::new("", "must be an Array of entries"))?;
    let mut encoded = Vec::new();
    let mut convert_entry = |entry: &Variant| {
        codec.encode(&schema, entry, &mut encoded)?;
        // This fills in the defaults of omitted fields.
        let checked = schema.check_slice(&encoded, Flow::FromMod)?;
        Ok(schema.json_value(&checked, Flow::FromMod).to_string())
    };
    let entries = entries.iter_shared().enumerate();
    entries
        .map(|(index, it)| convert_entry(&it).map_err(|it: Refusal| it.at(index)))
        .collect()
}
