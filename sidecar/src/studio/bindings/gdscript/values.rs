//! The GDScript type of one value, and its conversions from and to the host's Variants.

use heck::ToShoutySnakeCase;
use outrigger_proto::schema::{EnumSchema, MessageSchema, Shape, Type};

use crate::studio::bindings::model::Model;

pub struct Value {
    pub type_name: String,
    pub zero: String,
    pub conversion: Conversion,
}

pub enum Conversion {
    Identity,
    /// The host returns a name, which this constant maps to a number. It takes the number.
    EnumTable(String),
    /// The host has a Dictionary.
    Class,
    /// The host has a Dictionary whose only key is `value`.
    ValueKey,
}

pub fn format_enum_table_name(model: &Model, schema: &EnumSchema) -> String {
    // The index keeps two names apart that differ only in letter case.
    let index = model
        .enums
        .partition_point(|it| it.get_package_and_name() < schema.get_package_and_name());
    format!(
        "_{}_{index}",
        model.get_enum_name(schema).to_shouty_snake_case()
    )
}

impl Value {
    pub fn new(model: &Model, kind: &Type) -> Self {
        match kind {
            Type::Double | Type::Float => Self::create_plain("float", "0.0"),
            Type::Integer(_) => Self::create_plain("int", "0"),
            Type::Bool => Self::create_plain("bool", "false"),
            Type::String | Type::Json => Self::create_plain("String", "\"\""),
            Type::Bytes => Self::create_plain("PackedByteArray", "PackedByteArray()"),
            Type::Null => Self::create_plain("Variant", "null"),
            Type::Enum(schema) => {
                let type_name = format!("{}Enum", model.get_enum_name(schema));
                Self {
                    zero: format!("0 as {type_name}"),
                    type_name,
                    conversion: Conversion::EnumTable(format_enum_table_name(model, schema)),
                }
            }
            Type::Message(message) => Self::of_message(model, message),
        }
    }

    /// A whole event, argument or answer.
    pub fn of_payload(model: &Model, message: &MessageSchema) -> Self {
        let mut value = Self::of_message(model, message);
        if message.shape != Shape::Object && value.type_name != "Dictionary" {
            value.conversion = Conversion::ValueKey;
        }
        value
    }

    fn of_message(model: &Model, message: &MessageSchema) -> Self {
        match message.name.as_str() {
            "google.protobuf.Struct" => Self::create_plain("Dictionary", "{}"),
            "google.protobuf.ListValue" => Self::create_plain("Array", "[]"),
            "google.protobuf.Value" => Self::create_plain("Variant", "null"),
            _ => {
                let type_name = format!("{}Message", model.get_message_name(message));
                Self {
                    zero: format!("{type_name}.new()"),
                    type_name,
                    conversion: Conversion::Class,
                }
            }
        }
    }

    pub fn format_from_host(&self, value: &str) -> String {
        match &self.conversion {
            Conversion::Identity => value.to_owned(),
            Conversion::EnumTable(table) => format!("{table}[{value}]"),
            Conversion::ValueKey => format!("{value}[\"value\"]"),
            Conversion::Class => format!("{}.from_dictionary({value})", self.type_name),
        }
    }

    pub fn format_to_host(&self, value: &str) -> String {
        match self.conversion {
            Conversion::Class => format!("{value}.to_dictionary() if {value} else {{}}"),
            Conversion::ValueKey => format!("{{\"value\": {value}}}"),
            Conversion::Identity | Conversion::EnumTable(_) => value.to_owned(),
        }
    }

    fn create_plain(type_name: &str, zero: &str) -> Self {
        Self {
            type_name: type_name.to_owned(),
            zero: zero.to_owned(),
            conversion: Conversion::Identity,
        }
    }
}
