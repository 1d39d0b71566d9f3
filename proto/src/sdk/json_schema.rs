//! JSON Schemas for files of content and of patches, so that an editor completes and checks them.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::Comments;
use crate::Contract;
use crate::schema::{Cardinality, FieldSchema, MessageSchema, Shape, Type};

/// Whether a value is given whole, or as a patch that may omit or clear any property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Whole,
    Partial,
}

struct Generator<'a> {
    comments: Comments,
    referenced: HashSet<String>,
    /// Referenced messages that have no definition yet.
    pending: Vec<(String, &'a MessageSchema, Form)>,
}

impl Contract {
    /// The schema of a file with one entry of the content `name`, or an array of them. It is
    /// `false` if `name` is not content.
    pub fn content_json_schema(&self, name: &str) -> Value {
        self.build_json_schema(name, Form::Whole)
            .unwrap_or(Value::Bool(false))
    }

    /// As [`content_json_schema`](Self::content_json_schema), for a file of patches.
    pub fn patch_json_schema(&self, name: &str) -> Value {
        self.build_json_schema(name, Form::Partial)
            .unwrap_or(Value::Bool(false))
    }

    fn build_json_schema(&self, name: &str, form: Form) -> Option<Value> {
        let entry = self.calls().get(name)?;
        let key = &entry.find_key_field()?.name;
        let mut generator = Generator {
            comments: Comments::default(),
            referenced: HashSet::new(),
            pending: Vec::new(),
        };
        let mut root = generator.describe_message(&entry.payload, form);
        if form == Form::Partial {
            root["required"] = json!([key]);
            root["properties"]["$remove"] =
                json!({ "type": "boolean", "description": "Deletes the entry." });
        }
        let mut definitions = Map::from_iter([("entry".to_owned(), root)]);
        while let Some((name, schema, form)) = generator.pending.pop() {
            definitions.insert(name, generator.describe_message(schema, form));
        }
        let reference = json!({ "$ref": "#/definitions/entry" });
        Some(json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": name,
            "if": { "type": "array" },
            "then": { "items": reference },
            "else": reference,
            "definitions": definitions,
        }))
    }
}

impl<'a> Generator<'a> {
    fn describe_message(&mut self, schema: &'a MessageSchema, form: Form) -> Value {
        let mut properties = Map::new();
        for field in &schema.fields {
            let mut property = self.describe_field(field, form);
            if form == Form::Partial || field.is_optional() {
                property = allow_null(property);
            }
            let comment = self.comments.get_for_field(field);
            if !comment.is_empty() {
                property["description"] = comment.join("\n").into();
            }
            properties.insert(field.name.clone(), property);
        }
        let required = schema
            .fields
            .iter()
            .filter(|field| form == Form::Whole && field.is_required());
        let required = Vec::from_iter(required.map(|field| &field.name));
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }

    fn describe_field(&mut self, field: &'a FieldSchema, form: Form) -> Value {
        let (min, max) = (field.bounds.min_items, field.bounds.max_items);
        remove_unset(match field.cardinality {
            // A patch replaces a list, so its items are whole.
            Cardinality::List => {
                let items = self.describe_item(field, Form::Whole);
                json!({ "type": "array", "items": items, "minItems": min, "maxItems": max })
            }
            Cardinality::Map(_) if form == Form::Partial => {
                let values = allow_null(self.describe_item(field, form));
                json!({ "type": "object", "additionalProperties": values })
            }
            Cardinality::Map(_) => {
                let values = self.describe_item(field, form);
                json!({ "type": "object", "additionalProperties": values, "minProperties": min, "maxProperties": max })
            }
            _ => self.describe_item(field, form),
        })
    }

    fn describe_item(&mut self, field: &'a FieldSchema, form: Form) -> Value {
        let bounds = &field.bounds;
        let describe_number = |kind: &str, min: Option<f64>, max: Option<f64>| {
            json!({
                "type": kind,
                "minimum": bounds.min.or(min),
                "exclusiveMinimum": bounds.above,
                "maximum": bounds.max.or(max),
                "default": bounds.default,
            })
        };
        remove_unset(match &field.item {
            Type::Double | Type::Float => describe_number("number", None, None),
            Type::Integer(integer) if integer.is_string => {
                json!({ "type": "string", "pattern": "^-?[0-9]+$" })
            }
            Type::Integer(integer) => {
                let (min, max) = integer.range();
                describe_number("integer", Some(min as f64), Some(max as f64))
            }
            Type::Bool => json!({ "type": "boolean" }),
            Type::String if !bounds.asset => {
                let id_pattern = bounds.id.then_some("^[A-Za-z0-9._-]{1,64}$");
                let pattern =
                    id_pattern.or(bounds.color.then_some("^#[0-9A-Fa-f]{6}([0-9A-Fa-f]{2})?$"));
                json!({ "type": "string", "minLength": bounds.min_length, "maxLength": bounds.max_length, "pattern": pattern })
            }
            Type::String | Type::Bytes => json!({ "type": "string" }),
            Type::Enum(schema) => {
                let names = Vec::from_iter(schema.values.iter().map(|(_, name)| name));
                json!({ "enum": names })
            }
            Type::Message(inner) if inner.shape == Shape::Transparent => {
                self.describe_field(&inner.fields[0], form)
            }
            Type::Message(inner) if inner.shape == Shape::Object => {
                let name = format!("{}.{form:?}", inner.name);
                if self.referenced.insert(name.clone()) {
                    self.pending.push((name.clone(), inner, form));
                }
                let reference = format!("#/definitions/{name}");
                json!({ "$ref": reference })
            }
            Type::Message(_) | Type::Json | Type::Null => json!({}),
        })
    }
}

fn allow_null(schema: Value) -> Value {
    json!({ "anyOf": [schema, { "type": "null" }] })
}

fn remove_unset(mut schema: Value) -> Value {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|_, value| !value.is_null());
    }
    schema
}
