//! Messages for a mod's tests.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::schema::{Cardinality, FieldSchema, Flow, MessageSchema, Shape, Type};
use crate::v1::Bounds;

impl MessageSchema {
    /// One of a game's own messages as JSON, with a plain value for each field that a mod must give.
    pub fn sample(&self) -> Value {
        if self.shape != Shape::Object {
            return sample_field(&self.fields[0]);
        }
        // Sampling a required list of a recursive type might not terminate.
        let recurses = |field: &FieldSchema| {
            self.is_recursive && matches!(&field.item, Type::Message(inner) if inner.is_recursive)
        };
        let required = self
            .visible()
            .filter(|it| it.is_required() && !recurses(it));
        let properties: Map<_, _> = required
            .map(|it| (it.name.clone(), sample_field(it)))
            .collect();
        properties.into()
    }

    /// What a mod sent, with its `bytes` marked as the worker marks a `Uint8Array`.
    pub fn json_for_tests(&self, encoded: &[u8]) -> Value {
        let mut json = self.json_value(encoded, Flow::FromMod);
        mark_bytes(self, &mut json);
        json
    }
}

fn mark_bytes(schema: &MessageSchema, json: &mut Value) {
    if let Some(value) = schema.wrapped_field() {
        return mark_item(&value.item, json);
    }
    for field in (schema.visible()).filter(|_| schema.is_own && schema.shape == Shape::Object) {
        let items: Vec<&mut Value> = match (json.get_mut(&field.name), &field.cardinality) {
            (Some(Value::Array(items)), Cardinality::List) => items.iter_mut().collect(),
            (Some(Value::Object(items)), Cardinality::Map(_)) => items.values_mut().collect(),
            (item, _) => item.into_iter().collect(),
        };
        for item in items {
            mark_item(&field.item, item);
        }
    }
}

fn mark_item(kind: &Type, json: &mut Value) {
    match kind {
        Type::Bytes => *json = json!({ "\0bytes": json.take() }),
        Type::Message(inner) => mark_bytes(inner, json),
        _ => {}
    }
}

fn sample_field(field: &FieldSchema) -> Value {
    let (item, count) = (
        sample_item(&field.item, &field.bounds),
        field.bounds.min_items(),
    );
    match &field.cardinality {
        Cardinality::List => vec![item; count as usize].into(),
        Cardinality::Map(key) => {
            let width = field.bounds.min_length() as usize;
            let name = |index| match key {
                Type::Bool => (index == 0).to_string(),
                Type::String if field.bounds.color => format!("#{index:06}"),
                Type::String => format!("{index:0width$}"),
                _ => format!("{index}"),
            };
            (0..count)
                .map(|index| (name(index), item.clone()))
                .collect()
        }
        _ => item,
    }
}

fn sample_item(item: &Type, bounds: &Bounds) -> Value {
    let length = bounds
        .min_length()
        .max(bounds.max_length.map_or(6, |most| most.min(6))) as usize;
    let least = bounds
        .min
        .into_iter()
        .chain(bounds.above.map(|above| above + 1.0));
    let number = least
        .fold(1.0, f64::max)
        .min(bounds.max.unwrap_or(f64::MAX));
    match item {
        Type::Double | Type::Float if number.fract() != 0.0 => number.into(),
        Type::Integer(integer) if integer.is_string => number.ceil().to_string().into(),
        Type::Null => Value::Null,
        Type::Double | Type::Float | Type::Integer(_) => (number.ceil() as i64).into(),
        Type::Bool => false.into(),
        Type::String if bounds.color => "#ffffff".into(),
        Type::String => String::from_iter("sample".chars().cycle().take(length)).into(),
        Type::Json => json!({}),
        Type::Bytes => BASE64_STANDARD
            .encode(vec![0; bounds.min_length() as usize])
            .into(),
        Type::Enum(schema) => schema.values.first().map(|(_, name)| name.as_str()).into(),
        Type::Message(schema) => schema.sample(),
    }
}
