//! Validates the options that let mods change the game: `key`, `writable` and `budget_ms`.

use super::Entry;
use crate::limits::HOOK_BUDGET_MS;
use crate::schema::{Cardinality, FieldSchema, Shape, Type};
use crate::sdk::unknown_name;

pub(super) fn check_gameplay_options(entry: &Entry) -> Result<(), String> {
    let sdk = &entry.sdk;
    if sdk.budget_ms > HOOK_BUDGET_MS {
        return Err(format!(
            "has budget_ms {}; use at most {HOOK_BUDGET_MS}",
            sdk.budget_ms
        ));
    }
    if !sdk.key.is_empty() {
        let field = find_named_field(entry, "key", &sdk.key)?;
        let is_single = matches!(field.cardinality, Cardinality::Single);
        if !is_single || !matches!(field.item, Type::String) || field.bounds.asset {
            return Err(format!(
                "has the key {:?}; name a string field that is not optional, repeated or an asset",
                sdk.key
            ));
        }
    }
    for name in &sdk.writable {
        if !entry.is_writable(find_named_field(entry, "writable", name)?) {
            return Err(format!(
                "lists {name:?} as writable; a rule can set only a single number, bool, string or enum outside a oneof"
            ));
        }
    }
    Ok(())
}

fn find_named_field<'a>(
    entry: &'a Entry,
    option: &str,
    name: &str,
) -> Result<&'a FieldSchema, String> {
    let schema = &entry.payload;
    let field = schema
        .find_field(name)
        .filter(|_| schema.shape == Shape::Object);
    field.ok_or_else(|| {
        let known = schema.visible().map(|field| field.descriptor.name());
        format!(
            "has a {option} option with an {}",
            unknown_name("field", name, known)
        )
    })
}
