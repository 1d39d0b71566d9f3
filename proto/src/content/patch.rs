//! One patch: JSON Merge Patch, guided by the schema of the entry that it changes.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde_json::{Map, Value};

use crate::check::quote;
use crate::contract::Entry;
use crate::limits::PATCH_BYTES;
use crate::schema::{Cardinality, FieldSchema, Flow, MessageSchema, Shape, Type};
use crate::sdk::{ModFiles, resolve_asset, unknown_name};
use crate::{Contract, Refusal, v1};

pub(super) const REMOVE: &str = "$remove";

/// A patch with a known target and known fields. Its values are checked when it is applied.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub declaration: Arc<Entry>,
    pub(super) key: String,
    pub(super) is_removal: bool,
    /// The JSON object, with paths resolved. Text takes far less memory than a tree.
    pub text: String,
}

/// An entry after a patch.
pub(super) struct Patched {
    pub payload: Bytes,
    pub expanded_bytes: usize,
    /// The dotted path of each value that was replaced.
    pub paths: Vec<String>,
}

/// What a JSON value stands for.
#[derive(Clone, Copy)]
enum Node<'a> {
    Message(&'a MessageSchema),
    /// The whole list or map of a field.
    Collection(&'a FieldSchema),
    /// A scalar of this field, or free-form JSON.
    Leaf(&'a FieldSchema),
}

impl Patch {
    /// With `files`, the paths in `asset` and `file` fields are replaced by keys and contents.
    pub fn parse(
        contract: &Contract,
        patch: &v1::ContentPatch,
        files: Option<&dyn ModFiles>,
    ) -> Result<Self, Refusal> {
        let declaration = Arc::clone(contract.calls().named(&patch.name)?);
        let Some(key_field) = declaration.find_key_field() else {
            let name = quote(&patch.name);
            return Err(Refusal::new(
                "",
                format!("{name} cannot be patched, since it has no key option"),
            ));
        };
        check_length(&patch.patch)?;
        let mut fields = parse_object(&patch.patch)?;
        let is_removal = match fields.get(REMOVE) {
            Some(flag) => flag
                .as_bool()
                .ok_or_else(|| Refusal::new(REMOVE, "must be true or false"))?,
            None => false,
        };
        let properties = fields.iter_mut().filter(|(name, _)| *name != REMOVE);
        resolve_properties(&declaration.payload, properties, files)?;
        let Some(key) = fields
            .get(&key_field.name)
            .and_then(Value::as_str)
            .map(str::to_owned)
        else {
            return Err(Refusal::new(
                &key_field.name,
                "must be the key of the entry to patch, as a string",
            ));
        };
        let text = Value::Object(fields).to_string();
        check_length(&text)?;
        Ok(Self {
            declaration,
            key,
            is_removal,
            text,
        })
    }

    /// Returns `payload` with this patch applied, or the bound that the result violates.
    pub(super) fn apply(&self, payload: &[u8]) -> Result<Patched, Refusal> {
        let schema: &MessageSchema = &self.declaration.payload;
        // A game's entry may leave an enum unspecified, which is not the patch's fault.
        let flow = match schema.is_valid(payload, Flow::FromMod) {
            true => Flow::FromMod,
            false => Flow::ToMod,
        };
        // Only the checks of `FromMod` limit expansion.
        if flow == Flow::ToMod && self.text.len() > schema.max_safe_length() {
            let max_length = schema.max_safe_length();
            return Err(Refusal::new(
                "",
                format!("must be at most {max_length} bytes for this entry"),
            ));
        }
        let mut fields = parse_object(&self.text)?;
        fields.shift_remove(REMOVE);
        if let Some(key_field) = self.declaration.find_key_field() {
            fields.shift_remove(&key_field.name);
        }
        let (mut value, mut paths) = (schema.json_value(payload, Flow::FromMod), Vec::new());
        merge_value(
            Node::Message(schema),
            &mut value,
            fields.into(),
            "",
            &mut paths,
        );

        let mut encoded = Vec::new();
        let (_, expanded_bytes) =
            schema.read_json_with(&value.to_string(), flow, None, None, &mut encoded)?;
        Ok(Patched {
            payload: encoded.into(),
            expanded_bytes,
            paths,
        })
    }
}

impl<'a> Node<'a> {
    fn of_field(field: &'a FieldSchema) -> Self {
        match field.cardinality {
            Cardinality::List | Cardinality::Map(_) => Self::Collection(field),
            _ => Self::of_item(field),
        }
    }

    fn of_item(field: &'a FieldSchema) -> Self {
        match &field.item {
            Type::Message(inner) if inner.shape == Shape::Object => Self::Message(inner),
            Type::Message(inner) => Self::Leaf(inner.wrapped_field().unwrap_or(field)),
            _ => Self::Leaf(field),
        }
    }
}

fn check_length(text: &str) -> Result<(), Refusal> {
    match text.len() {
        0..=PATCH_BYTES => Ok(()),
        length => Err(Refusal::new(
            "",
            format!("a patch must be at most {PATCH_BYTES} bytes, got {length}"),
        )),
    }
}

fn parse_object(text: &str) -> Result<Map<String, Value>, Refusal> {
    serde_json::from_str(text)
        .map_err(|error| Refusal::new("", format!("a patch must be a JSON object: {error}")))
}

fn find_property<'a>(schema: &'a MessageSchema, name: &str) -> Option<&'a FieldSchema> {
    schema.fields.iter().find(|field| field.name == name)
}

fn resolve_properties<'a>(
    schema: &MessageSchema,
    properties: impl Iterator<Item = (&'a String, &'a mut Value)>,
    files: Option<&dyn ModFiles>,
) -> Result<(), Refusal> {
    for (name, value) in properties {
        let Some(field) = find_property(schema, name) else {
            let known = schema.visible().map(|field| field.name.as_str());
            return Err(Refusal::new(name, unknown_name("field", name, known)));
        };
        resolve_value(Node::of_field(field), value, files).map_err(|error| error.within(name))?;
    }
    Ok(())
}

/// Rejects unknown fields at any depth, and resolves paths through `files`.
fn resolve_value(
    node: Node,
    value: &mut Value,
    files: Option<&dyn ModFiles>,
) -> Result<(), Refusal> {
    match (node, value, files) {
        (Node::Message(schema), Value::Object(properties), _) => {
            resolve_properties(schema, properties.iter_mut(), files)?;
        }
        (Node::Collection(field), Value::Array(items), _) => {
            for (index, item) in items.iter_mut().enumerate() {
                resolve_value(Node::of_item(field), item, files)
                    .map_err(|error| error.at(index))?;
            }
        }
        (Node::Collection(field), Value::Object(entries), _) => {
            for (key, item) in entries {
                resolve_value(Node::of_item(field), item, files)
                    .map_err(|error| error.within(key))?;
            }
        }
        // A wrapper in its long form.
        (Node::Leaf(field), Value::Object(wrapper), _)
            if field.bounds.asset || field.bounds.file =>
        {
            (wrapper.values_mut()).try_for_each(|inner| resolve_value(node, inner, files))?;
        }
        (Node::Leaf(field), Value::String(path), Some(files)) if field.bounds.asset => {
            *path = resolve_asset(files, field, path)?;
        }
        (Node::Leaf(field), Value::String(path), Some(files)) if field.bounds.file => {
            let max_bytes = field
                .bounds
                .max_length
                .map_or(PATCH_BYTES, |max| max as usize);
            let content = files.read_file(path, max_bytes.min(PATCH_BYTES));
            let content =
                content.map_err(|cause| Refusal::new("", format!("{} {cause}", quote(path))))?;
            *path = BASE64_STANDARD.encode(content);
        }
        _ => {}
    }
    Ok(())
}

/// RFC 7386, except that setting a member of a oneof also clears the other members.
fn merge_value(node: Node, target: &mut Value, patch: Value, path: &str, paths: &mut Vec<String>) {
    let Value::Object(changes) = patch else {
        *target = patch;
        return paths.push(path.to_owned());
    };
    let mut properties = match target.take() {
        Value::Object(properties) => properties,
        _ => Map::new(),
    };
    for (name, change) in changes {
        let inner_path = match path {
            "" => name.clone(),
            _ => format!("{path:.256}.{name}"),
        };
        if change.is_null() {
            properties.swap_remove(&name);
            paths.push(inner_path);
            continue;
        }
        let inner = match node {
            Node::Message(schema) => {
                let Some(field) = find_property(schema, &name) else {
                    continue;
                };
                let is_sibling = |it: &&FieldSchema| {
                    it.oneof.is_some() && it.oneof == field.oneof && it.name != name
                };
                for sibling in schema.fields.iter().filter(is_sibling) {
                    properties.swap_remove(&sibling.name);
                }
                Node::of_field(field)
            }
            Node::Collection(field) => Node::of_item(field),
            Node::Leaf(_) => node,
        };
        let slot = properties.entry(name).or_insert(Value::Null);
        merge_value(inner, slot, change, &inner_path, paths);
    }
    *target = properties.into();
}
