//! From protobuf straight to the JSON that mods and `--json` get.

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::limits::FIELDS_PER_MESSAGE;
use crate::rule::widen_float;
use crate::schema::wire::{self, Item};
use crate::schema::{Cardinality, FieldSchema, Flow, MAX_SAFE_INTEGER, MessageSchema, Shape, Type};
use crate::translation::translations;

impl MessageSchema {
    /// An encoded message in the SDK's shape, with its zeros. An absent optional field is `null`
    /// on its way to a mod, and is left out when it came from one. Only a field with the `json`
    /// bound allocates.
    pub fn json<'a>(&'a self, encoded: &'a [u8], flow: Flow) -> impl Serialize + 'a {
        Value(Item::Message(self, encoded), None, flow)
    }
}

/// An item, and the field that holds it.
struct Value<'a>(Item<'a>, Option<&'a FieldSchema>, Flow);

/// A map's key, as a string.
struct Key<'a>(Item<'a>);

impl Serialize for Key<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self.0.as_key())
    }
}

/// A field, and its records.
#[derive(Clone, Copy)]
struct Field<'a>(&'a FieldSchema, &'a [u8], Flow);

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(item, field, flow) = *self;
        let is_json = field.is_some_and(|field| matches!(field.item, Type::Json));
        let is_translated = field.is_some_and(|field| field.bounds.translated);
        let is_string =
            field.is_some_and(|field| matches!(field.item, Type::Integer(it) if it.is_string));
        match item {
            Item::Null => to.serialize_none(),
            Item::Integer(number) if is_string => to.collect_str(&number),
            Item::Double(number) => to.serialize_f64(number),
            // By its shortest decimal: widening 0.1 would give 0.10000000149011612.
            Item::Float(number) => to.serialize_f64(widen_float(number)),
            Item::Integer(number) if number < 0 => to.serialize_i64(number as i64),
            Item::Integer(number) => to.serialize_u64(number as u64),
            Item::Bool(flag) => to.serialize_bool(flag),
            Item::Text(text) if is_json => serde_json::from_str::<serde_json::Value>(text)
                .ok()
                .serialize(to),
            Item::Text(text) => match translations(text).filter(|_| is_translated) {
                Some(by_language) => to.collect_map(by_language),
                None => to.serialize_str(text),
            },
            Item::Bytes(bytes) => to.collect_str(&Base64Display::new(bytes, &BASE64_STANDARD)),
            Item::Enum(values, number) => values.name_of(number).serialize(to),
            Item::Message(schema, encoded) => message(schema, encoded, flow, None, to),
        }
    }
}

fn message<S: Serializer>(
    schema: &MessageSchema,
    encoded: &[u8],
    flow: Flow,
    kind: Option<&str>,
    to: S,
) -> Result<S::Ok, S::Error> {
    // The table of fields is on the stack, and most messages need only a small one.
    match schema.fields.len() {
        0..=16 => write_message::<S, 16>(schema, encoded, flow, kind, to),
        _ => write_message::<S, FIELDS_PER_MESSAGE>(schema, encoded, flow, kind, to),
    }
}

#[inline(never)]
fn write_message<S: Serializer, const MAX_FIELDS: usize>(
    schema: &MessageSchema,
    mut encoded: &[u8],
    flow: Flow,
    kind: Option<&str>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let mut runs: [&[u8]; MAX_FIELDS] = [&[]; MAX_FIELDS];
    while let Some((number, run)) = wire::next_run(&mut encoded) {
        if let Some(index) = schema.position(number) {
            runs[index] = run;
        }
    }
    let fields = (schema.fields.iter().zip(&runs)).map(|(field, run)| Field(field, run, flow));
    let chosen = fields.clone().find(|Field(_, run, _)| !run.is_empty());
    let chosen = chosen.as_ref();
    match schema.shape {
        Shape::Transparent => Field(&schema.fields[0], runs[0], flow).serialize(to),
        Shape::Untagged => match chosen.map(Field::item) {
            // A `google.protobuf.Value` is plain JSON, where 1 must not come back as 1.0.
            Some(Item::Double(number)) if schema.is_own && is_safe_integer(number) => {
                to.serialize_i64(number as i64)
            }
            _ => chosen.serialize(to),
        },
        Shape::Tagged => match chosen.map(|field| (&field.0.name, field.item())) {
            Some((name, Item::Message(variant, encoded))) => {
                message(variant, encoded, flow, Some(name), to)
            }
            _ => to.serialize_none(),
        },
        Shape::Object => {
            let mut properties = to.serialize_map(None)?;
            for field @ Field(schema, run, _) in fields {
                let is_left_out = flow == Flow::FromMod && schema.is_optional() && run.is_empty();
                if !is_left_out && !schema.sdk.hidden {
                    properties.serialize_entry(&schema.name, &field)?;
                }
            }
            if let Some(kind) = kind {
                properties.serialize_entry("kind", kind)?;
            }
            properties.end()
        }
    }
}

fn is_safe_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64
}

impl Field<'_> {
    fn item(&self) -> Item<'_> {
        let Self(FieldSchema { item, .. }, run, _) = self;
        wire::items(item, run)
            .flatten()
            .last()
            .unwrap_or(item.zero())
    }
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(field, run, flow) = *self;
        let value = |item| Value(item, Some(field), flow);
        match &field.cardinality {
            Cardinality::Optional if run.is_empty() => to.serialize_none(),
            Cardinality::Optional | Cardinality::Single => value(self.item()).serialize(to),
            Cardinality::List => to.collect_seq(wire::items(&field.item, run).flatten().map(value)),
            Cardinality::Map(key) => {
                let entries = wire::entries(key, &field.item, run).flatten();
                to.collect_map(entries.map(|(key, item)| (Key(key), value(item))))
            }
        }
    }
}
