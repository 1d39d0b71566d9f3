//! The GDScript class of a message, and the enum of an enum.

use heck::{ToShoutySnakeCase, ToSnakeCase};
use outrigger_proto::schema::{Cardinality, EnumSchema, FieldSchema, MessageSchema, Shape, Type};

use super::values::{Conversion, Value, format_enum_table_name};
use super::write_doc;
use crate::studio::bindings::model::Model;
use crate::studio::bindings::names::{Scope, ensure_letter_first};
use crate::studio::bindings::source::Source;
use crate::studio::{is_wrapped, unwrap_field};

/// Keywords, built-in types, and the members that every message class has.
const RESERVED_FIELD_NAMES: &str = "and as assert await break breakpoint class class_name const \
    continue elif else enum extends false for func if in is match namespace not null or pass \
    preload return self signal static super trait true var void when while yield bool float int \
    script script_changed property_list_changed new free from_dictionary to_dictionary";
const RESERVED_CONSTANT_NAMES: &str = "INF NAN PI TAU";

pub struct Field<'a> {
    pub schema: &'a FieldSchema,
    pub name: String,
    item: Value,
    key: Option<Value>,
}

pub fn list_fields<'a>(model: &Model, message: &'a MessageSchema) -> Vec<Field<'a>> {
    let mut scope = Scope::new(RESERVED_FIELD_NAMES);
    let fields = message.fields.iter().map(|schema| Field {
        schema,
        name: scope.allocate(ensure_letter_first(
            schema.get_proto_name().to_snake_case(),
            "field_",
        )),
        item: Value::new(model, &unwrap_field(schema).item),
        key: match &schema.cardinality {
            Cardinality::Map(key) => Some(Value::new(model, key)),
            _ => None,
        },
    });
    fields.collect()
}

pub fn write_enum(source: &mut Source, model: &Model, schema: &EnumSchema) {
    let (values, mut scope) = (
        model.list_enum_values(schema),
        Scope::new(RESERVED_CONSTANT_NAMES),
    );
    source.add("");
    write_doc(source, &model.comments.get_for_enum(schema));
    source.add_indented(
        format!("enum {}Enum {{", model.get_enum_name(schema)),
        |source| {
            for value in &values {
                let name = match value.sdk_name.as_str() {
                    "" => "UNSPECIFIED".to_owned(),
                    name => ensure_letter_first(name.to_shouty_snake_case(), "VALUE_"),
                };
                write_doc(source, &value.comment);
                source.add(format!("{} = {},", scope.allocate(name), value.number));
            }
        },
    );
    let pairs = Vec::from_iter(
        values
            .iter()
            .map(|it| format!("{:?}: {}", it.sdk_name, it.number)),
    );
    let table = format_enum_table_name(model, schema);
    source.add(format!(
        "}}\nconst {table}: Dictionary = {{{}}}",
        pairs.join(", ")
    ));
}

/// Writes nothing for `Struct`, `ListValue` and `Value`, which are plain Variants.
pub fn write_message(source: &mut Source, model: &Model, message: &MessageSchema) {
    if message.shape != Shape::Object {
        return;
    }
    let (class, fields) = (
        Value::of_payload(model, message).type_name,
        list_fields(model, message),
    );
    source.add("");
    write_doc(source, &model.comments.get_for_message(message));
    source.add_indented(format!("class {class}:"), |source| {
        for field in &fields {
            write_doc(source, &model.describe_field(message, field.schema));
            source.add(format!(
                "var {}: {}",
                field.name,
                field.format_type_and_zero().0
            ));
        }
        if !fields.is_empty() {
            write_constructor(source, &fields);
        }
        let doc = "## Takes a Dictionary as the host returns it, with every field.";
        let header =
            format!("\n{doc}\nstatic func from_dictionary(source: Dictionary) -> {class}:");
        source.add_indented(header, |source| {
            let values = Vec::from_iter(fields.iter().map(|it| it.write_from_host(source)));
            source.add(format!("return {class}.new({})", join_lines(&values)));
        });
        let header =
            "\n## Returns a Dictionary that the host takes.\nfunc to_dictionary() -> Dictionary:";
        source.add_indented(header, |source| {
            let pairs = fields.iter().map(|it| {
                format!(
                    "{:?}: {}",
                    it.schema.get_proto_name(),
                    it.write_to_host(source)
                )
            });
            let pairs = Vec::from_iter(pairs);
            source.add(format!("return {{{}}}", join_lines(&pairs)));
        });
    });
}

fn write_constructor(source: &mut Source, fields: &[Field]) {
    let parameters = Vec::from_iter(fields.iter().map(|field| {
        let (type_name, zero) = field.format_type_and_zero();
        format!("_{}: {type_name} = {zero}", field.name)
    }));
    source.add_indented(
        format!("\nfunc _init({}) -> void:", join_lines(&parameters)),
        |source| {
            fields
                .iter()
                .for_each(|it| source.add(format!("{0} = _{0}", it.name)));
        },
    );
}

/// The inside of a pair of brackets, with each item on a line of its own.
fn join_lines(items: &[String]) -> String {
    let lines = String::from_iter(items.iter().map(|item| format!("\n\t{item},")));
    if items.is_empty() {
        lines
    } else {
        lines + "\n"
    }
}

impl Field<'_> {
    /// Writes any statements that reading the field from `source` needs, and returns its value.
    pub fn write_from_host(&self, source: &mut Source) -> String {
        let value = format!("source[{:?}]", self.schema.get_proto_name());
        let is_identity = matches!(self.item.conversion, Conversion::Identity);
        match self.schema.cardinality {
            Cardinality::Optional if !is_identity => {
                format!(
                    "null if {value} == null else {}",
                    self.item.format_from_host(&value)
                )
            }
            Cardinality::Single | Cardinality::Optional => self.item.format_from_host(&value),
            _ if self.get_packed_type().is_some() => value,
            _ => {
                let (local, (type_name, zero)) =
                    (self.format_local_name(), self.format_type_and_zero());
                source.add(format!("var {local}: {type_name} = {zero}"));
                match is_identity {
                    true => source.add(format!("{local}.assign({value})")),
                    false => self.write_loop(source, &value, Value::format_from_host),
                }
                local
            }
        }
    }

    /// Writes any statements that converting the field needs, and returns its value for the host.
    fn write_to_host(&self, source: &mut Source) -> String {
        let name = &self.name;
        match (&self.item.conversion, &self.schema.cardinality) {
            (Conversion::Class, Cardinality::Single | Cardinality::Optional) => {
                format!("{name}.to_dictionary() if {name} else null")
            }
            (Conversion::Class, _) => {
                let empty = if self.key.is_some() { "{}" } else { "[]" };
                source.add(format!("var {} := {empty}", self.format_local_name()));
                self.write_loop(source, name, Value::format_to_host);
                self.format_local_name()
            }
            _ => name.clone(),
        }
    }

    /// Writes a loop that converts each item of the list or map `collection` into the local.
    fn write_loop(
        &self,
        source: &mut Source,
        collection: &str,
        convert: fn(&Value, &str) -> String,
    ) {
        let local = self.format_local_name();
        source.add(match self.key {
            Some(_) => {
                let item = convert(&self.item, &format!("{collection}[_key]"));
                format!("for _key: Variant in {collection}:\n\t{local}[_key] = {item}")
            }
            None => {
                // A typed item makes a faster call than a Variant does.
                let item_type = if collection == self.name {
                    &self.item.type_name
                } else {
                    "Variant"
                };
                format!(
                    "for _item: {item_type} in {collection}:\n\t{local}.append({})",
                    convert(&self.item, "_item")
                )
            }
        });
    }

    fn format_local_name(&self) -> String {
        format!("_field_{}", self.schema.number)
    }

    fn format_type_and_zero(&self) -> (String, String) {
        let item = self.item.type_name.clone();
        let (type_name, zero) = match (&self.schema.cardinality, &self.key, self.get_packed_type())
        {
            (Cardinality::Single, ..) => return (item, self.item.zero.clone()),
            (Cardinality::Optional, ..) if matches!(self.item.conversion, Conversion::Class) => {
                (item, "null")
            }
            (Cardinality::Optional, ..) => ("Variant".to_owned(), "null"),
            (_, Some(key), _) => (format!("Dictionary[{}, {item}]", key.type_name), "{}"),
            (.., Some(packed)) => return (packed.to_owned(), format!("{packed}()")),
            _ => (format!("Array[{item}]"), "[]"),
        };
        (type_name, zero.to_owned())
    }

    /// The packed array in which the host returns it, if it is a list of numbers.
    fn get_packed_type(&self) -> Option<&'static str> {
        let is_plain_list =
            matches!(self.schema.cardinality, Cardinality::List) && !is_wrapped(self.schema);
        is_plain_list.then_some(match self.schema.item {
            Type::Double => "PackedFloat64Array",
            Type::Float => "PackedFloat32Array",
            Type::Integer(integer) if integer.is_signed && !integer.is_long => "PackedInt32Array",
            Type::Integer(_) => "PackedInt64Array",
            _ => return None,
        })
    }
}
