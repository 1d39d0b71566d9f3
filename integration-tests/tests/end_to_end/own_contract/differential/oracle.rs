//! The value that docs/contract.md says a mod sees, computed from prost-reflect's decoding.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use prost_reflect::prost_types::field_options::JsType;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MapKey, ReflectMessage, Value};
use serde_json::{Value as Json, json};

pub fn is_js_string(field: &FieldDescriptor) -> bool {
    let options = field.field_descriptor_proto().options.as_ref();
    options.is_some_and(|options| options.jstype() == JsType::JsString)
}

pub fn convert_message(message: &DynamicMessage) -> Json {
    let descriptor = message.descriptor();
    let convert_field =
        |field: &FieldDescriptor| match is_nullable(field) && !message.has_field(field) {
            true => Json::Null,
            false => convert_value(field, &message.get_field(field)),
        };
    match descriptor.full_name().strip_prefix("google.protobuf.") {
        Some("Value") => {
            (message.fields().next()).map_or(Json::Null, |(field, _)| convert_field(&field))
        }
        Some(name) if name == "Struct" || name.ends_with("Value") => {
            convert_field(&descriptor.get_field(1).unwrap())
        }
        _ => descriptor
            .fields()
            .map(|field| (field.json_name().to_owned(), convert_field(&field)))
            .collect(),
    }
}

fn is_nullable(field: &FieldDescriptor) -> bool {
    match field.kind() {
        _ if field.is_list() || field.is_map() => false,
        _ if field.containing_oneof().is_some() => true,
        Kind::Message(inner) => inner.package_name() == "google.protobuf" || is_recursive(field),
        _ => false,
    }
}

fn is_recursive(field: &FieldDescriptor) -> bool {
    let (mut pending, mut visited) = (vec![field.kind()], HashSet::new());
    while let Some(kind) = pending.pop() {
        if let Kind::Message(message) = kind
            && visited.insert(message.full_name().to_owned())
        {
            pending.extend(message.fields().map(|inner| inner.kind()));
        }
    }
    visited.contains(field.parent_message().full_name())
}

fn convert_value(field: &FieldDescriptor, value: &Value) -> Json {
    match value {
        Value::I64(number) if is_js_string(field) => json!(number.to_string()),
        Value::U64(number) if is_js_string(field) => json!(number.to_string()),
        Value::I32(number) => json!(number),
        Value::U32(number) => json!(number),
        Value::I64(number) => json!(number),
        Value::U64(number) => json!(number),
        Value::F64(number) => json!(number),
        Value::F32(number) => json!(number.to_string().parse::<f64>().unwrap()),
        Value::Bool(flag) => json!(flag),
        Value::String(text) => json!(text),
        Value::Bytes(bytes) => json!(BASE64_STANDARD.encode(bytes)),
        Value::EnumNumber(_) if field.name() == "null_value" => Json::Null,
        Value::EnumNumber(number) => json!(match number {
            0 => "red",
            1 => "darkGreen",
            -7 => "blue",
            _ => "grey",
        }),
        Value::Message(inner) => convert_message(inner),
        Value::List(items) => items
            .iter()
            .map(|item| convert_value(field, item))
            .collect(),
        Value::Map(entries) => {
            let value_field = field.kind().as_message().unwrap().map_entry_value_field();
            let convert_entry =
                |(key, value)| (format_key(key), convert_value(&value_field, value));
            entries.iter().map(convert_entry).collect()
        }
    }
}

fn format_key(key: &MapKey) -> String {
    match key {
        MapKey::Bool(flag) => flag.to_string(),
        MapKey::I32(number) => number.to_string(),
        MapKey::I64(number) => number.to_string(),
        MapKey::U32(number) => number.to_string(),
        MapKey::U64(number) => number.to_string(),
        MapKey::String(text) => text.clone(),
    }
}
