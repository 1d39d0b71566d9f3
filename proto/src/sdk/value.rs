//! Converts between JSON and an encoded `google.protobuf.Value`, which generated messages hold as
//! bytes.

use bytes::Bytes;
use serde_json::Value;

use crate::Refusal;
use crate::schema::{Flow, MessageSchema, Type, built_in_message};

/// Encodes a JSON text. Fails if it is invalid, or nested deeper than protobuf allows.
pub fn encode_value(json: &str) -> Result<Bytes, Refusal> {
    let mut encoded = Vec::new();
    get_value_schema().read_json(json, Flow::ToMod, &mut encoded)?;
    Ok(encoded.into())
}

/// Returns `None` if `encoded` is empty, as an absent field is.
pub fn decode_value(encoded: Bytes) -> Result<Option<Value>, Refusal> {
    if encoded.is_empty() {
        return Ok(None);
    }
    let schema = get_value_schema();
    let encoded = schema.check(encoded, Flow::ToMod)?;
    Ok(Some(schema.json_value(&encoded, Flow::ToMod)))
}

fn get_value_schema() -> &'static MessageSchema {
    let field = built_in_message("TraceEntry").find_field("value");
    match field.map(|field| &field.item) {
        Some(Type::Message(schema)) => schema,
        _ => unreachable!("TraceEntry.value is a message"),
    }
}
