//! The C# type of a field, and the statements that encode and decode it.

use heck::ToUpperCamelCase;
use outrigger_proto::schema::{Cardinality, Coding, FieldSchema, MessageSchema, Type};
use prost::encoding::WireType;

use super::OBJECT_MEMBERS;
use crate::studio::bindings::model::Model;
use crate::studio::bindings::names::{Scope, ensure_letter_first};
use crate::studio::bindings::source::Source;
use crate::studio::{is_wrapped, unwrap_field};

const COLLECTIONS: &str = "global::System.Collections.Generic";
const BYTES: &str = "global::System.ArraySegment<byte>";

pub struct Field<'a> {
    pub schema: &'a FieldSchema,
    pub name: String,
    /// The variable that holds it: `name`, or the private field behind a oneof's property.
    pub storage: String,
    item: Codec<'a>,
}

/// How one value is represented: a field, an item of a list, or a key or a value of a map.
struct Codec<'a> {
    model: &'a Model<'a>,
    kind: &'a Type,
    /// On the wire it is inside a message such as `Int32Value`.
    is_wrapped: bool,
}

pub fn list_fields<'a>(model: &'a Model, message: &'a MessageSchema) -> Vec<Field<'a>> {
    let class_name = model.get_message_name(message);
    let mut scope = Scope::new(&format!("{OBJECT_MEMBERS} Clone {class_name}"));
    let fields = message.fields.iter().map(|schema| {
        let name = schema.get_proto_name().to_upper_camel_case();
        let name = scope.allocate(ensure_letter_first(name, "Field"));
        Field {
            schema,
            storage: schema
                .oneof
                .map_or_else(|| name.clone(), |_| format!("_field{}", schema.number)),
            name,
            item: Codec {
                model,
                kind: &unwrap_field(schema).item,
                is_wrapped: is_wrapped(schema),
            },
        }
    });
    fields.collect()
}

pub fn format_message_type(model: &Model, message: &MessageSchema) -> String {
    format!(
        "global::{}Contract.{}",
        model.game_name,
        model.get_message_name(message)
    )
}

pub fn format_factory(model: &Model, message: &MessageSchema) -> String {
    format_message_type(model, message) + "._factory"
}

fn format_tag(number: u32, wire_type: WireType) -> String {
    format!("writer.WriteTag({})", number << 3 | wire_type as u32)
}

impl<'a> Field<'a> {
    pub fn format_type(&self) -> String {
        let item = self.item.format_type();
        match &self.schema.cardinality {
            Cardinality::Optional if !self.item.is_reference() => format!("{item}?"),
            Cardinality::Single | Cardinality::Optional => item,
            Cardinality::List => format!("{COLLECTIONS}.List<{item}>"),
            Cardinality::Map(key) => {
                let key = self.get_key_codec(key).format_type();
                format!("{COLLECTIONS}.Dictionary<{key}, {item}>")
            }
        }
    }

    /// The initial value of a single field whose C# default would be null.
    pub fn format_initializer(&self) -> Option<String> {
        match (&self.schema.cardinality, self.item.kind) {
            (Cardinality::Single, Type::Message(_)) => {
                Some(format!("new {}()", self.format_type()))
            }
            (Cardinality::Single, Type::String | Type::Json | Type::Bytes) => {
                Some(self.item.format_zero())
            }
            _ => None,
        }
    }

    pub fn format_reset(&self) -> String {
        let storage = &self.storage;
        match self.schema.cardinality {
            Cardinality::Single => format!("{storage} = {};", self.item.format_zero()),
            Cardinality::Optional => format!("{storage} = null;"),
            Cardinality::List | Cardinality::Map(_) => format!("{storage}.Clear();"),
        }
    }

    /// The statement that gives a message its zero value, if it was absent and is not nullable.
    pub fn format_fill(&self) -> Option<String> {
        let is_single = matches!(self.schema.cardinality, Cardinality::Single);
        self.item.format_fill(&self.storage).filter(|_| is_single)
    }

    pub fn write_encoder(&self, source: &mut Source) {
        let (storage, item, number) = (&self.storage, &self.item, self.schema.number);
        let begin = format_tag(number, WireType::LengthDelimited) + ".Begin()";
        match &self.schema.cardinality {
            Cardinality::Single => {
                let condition = item
                    .format_is_nonzero(storage)
                    .map_or_default(|it| format!("if ({it}) "));
                source.add(condition + &item.format_write(number, storage));
            }
            Cardinality::Optional => {
                let value = format!(
                    "{storage}{}",
                    if item.is_reference() { "" } else { ".Value" }
                );
                source.add(format!(
                    "if ({storage} != null) {}",
                    item.format_write(number, &value)
                ));
            }
            Cardinality::List if item.is_packed() => {
                source.add_block(format!("if ({storage}.Count != 0)"), |source| {
                    let write = item.format_write_method("item");
                    source.add(format!("var start = {begin};\nforeach (var item in {storage}) writer.{write};\nwriter.End(start);"));
                });
            }
            Cardinality::List => {
                source.add(format!(
                    "foreach (var item in {storage}) {}",
                    item.format_write(number, "item")
                ));
            }
            Cardinality::Map(key) => {
                source.add_block(format!("foreach (var pair in {storage})"), |source| {
                    source.add(format!("var start = {begin};"));
                    source.add(self.get_key_codec(key).format_write(1, "pair.Key"));
                    source.add(item.format_write(2, "pair.Value"));
                    source.add("writer.End(start);");
                });
            }
        }
    }

    /// Writes the field's `case` of a `switch` on the field number.
    pub fn write_decoder(&self, source: &mut Source) {
        let (storage, item, read) = (&self.storage, &self.item, self.item.format_read());
        let case = format!("case {}:", self.schema.number);
        match &self.schema.cardinality {
            Cardinality::Single | Cardinality::Optional => {
                source.add(format!("{case} {storage} = {read}; break;"));
            }
            Cardinality::List if item.is_packed() => source.add(format!(
                "{case} for (var end = reader.BeginPacked(); reader.IsBefore(end);) reader.Add({storage}, {read}); break;"
            )),
            Cardinality::List => source.add(format!("{case} reader.Add({storage}, {read}); break;")),
            Cardinality::Map(key) => source.add_block(case, |source| {
                let key = self.get_key_codec(key);
                source.add("var outerLimit = reader.Begin();");
                source.add(format!("{} key = {};", key.format_type(), key.format_zero()));
                source.add(format!("{} item = {};", item.format_type(), item.format_zero()));
                source.add_block("while ((number = reader.ReadFieldNumber()) != 0)", |source| {
                    source.add(format!("if (number == 1) key = {};\nelse item = {read};", key.format_read()));
                });
                item.format_fill("item").into_iter().for_each(|it| source.add(it));
                source.add(format!("reader.End(outerLimit);\nreader.Add({storage}, key, item);\nbreak;"));
            }),
        }
    }

    fn get_key_codec(&self, kind: &'a Type) -> Codec<'a> {
        Codec {
            model: self.item.model,
            kind,
            is_wrapped: false,
        }
    }
}

impl Codec<'_> {
    fn is_reference(&self) -> bool {
        matches!(self.kind, Type::String | Type::Json | Type::Message(_))
    }

    fn is_packed(&self) -> bool {
        !self.is_wrapped && self.kind.wire_type() != WireType::LengthDelimited
    }

    fn format_type(&self) -> String {
        match self.kind {
            Type::Double => "double".into(),
            Type::Float => "float".into(),
            Type::Integer(integer) => {
                let sign = if integer.is_signed { "" } else { "u" };
                format!("{sign}{}", if integer.is_long { "long" } else { "int" })
            }
            Type::Null => "int".into(),
            Type::Bool => "bool".into(),
            Type::String | Type::Json => "string".into(),
            Type::Bytes => BYTES.into(),
            Type::Enum(it) => format!(
                "global::{}Contract.{}",
                self.model.game_name,
                self.model.get_enum_name(it)
            ),
            Type::Message(it) => format_message_type(self.model, it),
        }
    }

    /// What follows `Read` or `Write` in the name of the runtime's method.
    fn format_method_suffix(&self) -> String {
        match self.kind {
            Type::Double => "Double".into(),
            Type::Float => "Float".into(),
            Type::Integer(integer) => {
                let coding = match (integer.coding, integer.is_signed) {
                    (Coding::Varint, true) => "Int",
                    (Coding::Varint, false) => "UInt",
                    (Coding::Zigzag, _) => "SInt",
                    (Coding::Fixed, true) => "SFixed",
                    (Coding::Fixed, false) => "Fixed",
                };
                format!("{coding}{}", if integer.is_long { 64 } else { 32 })
            }
            Type::Enum(_) | Type::Null => "Int32".into(),
            Type::Bool => "Bool".into(),
            Type::String | Type::Json => "String".into(),
            Type::Bytes => "Bytes".into(),
            Type::Message(_) => "Message".into(),
        }
    }

    /// For a message it is null, which [`format_fill`](Self::format_fill) replaces.
    fn format_zero(&self) -> String {
        match self.kind {
            Type::Bool => "false".into(),
            Type::String | Type::Json => "\"\"".into(),
            Type::Bytes => format!("{BYTES}.Empty"),
            Type::Message(_) => "null".into(),
            _ => "0".into(),
        }
    }

    fn format_fill(&self, variable: &str) -> Option<String> {
        let Type::Message(message) = self.kind else {
            return None;
        };
        let (class, factory) = (self.format_type(), format_factory(self.model, message));
        Some(format!(
            "if ({variable} == null) {variable} = ({class})reader.ReadEmpty({factory});"
        ))
    }

    /// `None` if the value is always written. That keeps the sign of a float's negative zero.
    fn format_is_nonzero(&self, value: &str) -> Option<String> {
        Some(match self.kind {
            _ if self.is_wrapped => return None,
            Type::Double | Type::Float => return None,
            Type::Bool => value.to_owned(),
            Type::String | Type::Json => format!("!string.IsNullOrEmpty({value})"),
            Type::Bytes => format!("{value}.Count != 0"),
            _ => format!("{value} != {}", self.format_zero()),
        })
    }

    fn format_write_method(&self, value: &str) -> String {
        let cast = if matches!(self.kind, Type::Enum(_)) {
            "(int)"
        } else {
            ""
        };
        format!("Write{}({cast}{value})", self.format_method_suffix())
    }

    /// One statement that writes `value` as the field `number`.
    fn format_write(&self, number: u32, value: &str) -> String {
        let write = |number| {
            let tag = format_tag(number, self.kind.wire_type());
            format!("{tag}.{};", self.format_write_method(value))
        };
        if !self.is_wrapped {
            return write(number);
        }
        let tag = format_tag(number, WireType::LengthDelimited);
        format!(
            "{{ var wrapper = {tag}.Begin(); {} writer.End(wrapper); }}",
            write(1)
        )
    }

    fn format_read(&self) -> String {
        let read = format!("reader.Read{}", self.format_method_suffix());
        match self.kind {
            _ if self.is_wrapped => {
                format!("reader.BeginWrapper() ? {read}() : {}", self.format_zero())
            }
            Type::Enum(_) => format!("({}){read}()", self.format_type()),
            Type::Message(it) => format!(
                "({}){read}({})",
                self.format_type(),
                format_factory(self.model, it)
            ),
            _ => format!("{read}()"),
        }
    }
}
