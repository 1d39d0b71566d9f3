//! A content file: one entry or an array of them, as JSON with comments and trailing commas.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use outrigger_proto::Refusal;

use crate::mods::LoadError;

/// Bounds the memory of the syntax tree.
const MAX_VALUES: usize = 2_000_000;
const EXPECTED_SHAPE: &str = "must hold an object, or an array of objects";

/// Passes each entry of the file at `path` to `accept` as strict JSON. A refusal is located at its field.
pub fn for_each_entry(
    path: &str,
    bytes: &[u8],
    mut accept: impl FnMut(&str) -> Result<(), Refusal>,
) -> Result<(), LoadError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let create_error =
        |offset: usize, message: String| LoadError::at_offset(path, &text, offset, message);
    if is_malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(create_error(
            offset,
            "is not UTF-8 text; save it as UTF-8".to_owned(),
        ));
    }
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MAX_VALUES {
        return Err(LoadError::new(
            path,
            format!("has more than {MAX_VALUES} values; split it"),
        ));
    }
    let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default())
        .map_err(|error| {
            create_error(
                error.range().start,
                format!("{}; fix the JSON there", error.kind()),
            )
        })?;
    let entries = match &parsed.value {
        Some(Value::Array(array)) => &array.elements[..],
        Some(value) => std::slice::from_ref(value),
        None => return Err(create_error(0, format!("is empty, but {EXPECTED_SHAPE}"))),
    };
    let mut json = String::new();
    for entry in entries {
        if entry.as_object().is_none() {
            return Err(create_error(entry.start(), EXPECTED_SHAPE.to_owned()));
        }
        json.clear();
        write_json(entry, true, &mut json);
        accept(&json).map_err(|refusal| {
            create_error(find_field(entry, &refusal.path), refusal.to_string())
        })?;
    }
    Ok(())
}

/// Keeps numbers as they were typed and repeated keys, so that the contract's checks see both.
fn write_json(value: &Value, is_entry: bool, json: &mut String) {
    let quote = |text: &str| serde_json::Value::from(text).to_string();
    match value {
        Value::StringLit(string) => *json += &quote(&string.value),
        Value::NumberLit(number) => *json += number.value.trim_start_matches('+'),
        Value::BooleanLit(boolean) => *json += if boolean.value { "true" } else { "false" },
        Value::NullKeyword(_) => *json += "null",
        Value::Array(array) => {
            json.push('[');
            for (index, element) in array.elements.iter().enumerate() {
                json.extend((index > 0).then_some(','));
                write_json(element, false, json);
            }
            json.push(']');
        }
        Value::Object(object) => {
            json.push('{');
            let properties = object.properties.iter();
            let properties = properties.filter(|it| !(is_entry && it.name.as_str() == "$schema"));
            for (index, property) in properties.enumerate() {
                json.extend((index > 0).then_some(','));
                *json += &quote(property.name.as_str());
                json.push(':');
                write_json(&property.value, false, json);
            }
            json.push('}');
        }
    }
}

/// Returns the offset of the field at `path`, such as `drops[2].count`, or of its nearest parent.
fn find_field(entry: &Value, path: &str) -> usize {
    let (mut value, mut offset) = (entry, entry.start());
    for step in path
        .split(['.', '[', ']', '"'])
        .filter(|step| !step.is_empty())
    {
        let child = match value {
            Value::Object(object) => object.get(step).map(|it| (&it.value, it.start())),
            Value::Array(array) => (step.parse::<usize>().ok())
                .and_then(|index| array.elements.get(index))
                .map(|it| (it, it.start())),
            _ => None,
        };
        let Some(child) = child else { break };
        (value, offset) = child;
    }
    offset
}
