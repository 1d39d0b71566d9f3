//! The C# class of a message, and the enum of an enum.

use heck::ToUpperCamelCase;
use outrigger_proto::schema::{Cardinality, EnumSchema, MessageSchema};

use super::fields::{Field, format_message_type, list_fields};
use super::write_summary;
use crate::studio::bindings::model::Model;
use crate::studio::bindings::names::{Scope, ensure_letter_first};
use crate::studio::bindings::source::Source;

const RUNTIME: &str = "global::Outrigger.Protobuf";
const INTERFACE: &str = "global::Outrigger.IMessage";

pub fn write_enum(source: &mut Source, model: &Model, schema: &EnumSchema) {
    source.separate();
    write_summary(source, &model.comments.get_for_enum(schema));
    let mut scope = Scope::new("");
    source.add_block(
        format!("public enum {}", model.get_enum_name(schema)),
        |source| {
            for value in model.list_enum_values(schema) {
                let name = match value.sdk_name.as_str() {
                    "" => "Unspecified".to_owned(),
                    name => ensure_letter_first(name.to_upper_camel_case(), "Value"),
                };
                write_summary(source, &value.comment);
                source.add(format!("{} = {},", scope.allocate(name), value.number));
            }
        },
    );
}

pub fn write_message(source: &mut Source, model: &Model, message: &MessageSchema) {
    let (name, class) = (
        model.get_message_name(message),
        format_message_type(model, message),
    );
    let fields = list_fields(model, message);
    source.separate();
    write_summary(source, &model.comments.get_for_message(message));
    source.add_block(format!("public sealed class {name} : {INTERFACE}"), |source| {
        source.add(format!(
            "internal static readonly {RUNTIME}.ObjectFactory _factory = new {RUNTIME}.ObjectFactory(() => new {class}());"
        ));
        for field in &fields {
            source.separate();
            write_summary(source, &model.describe_field(message, field.schema));
            write_declaration(source, field, &fields);
        }
        source.separate();
        write_summary(source, &["Returns a deep copy, which is never reused.".into()]);
        source.add(format!("public {class} Clone() => ({class}){RUNTIME}.ProtoReader.Clone(this, _factory);\n"));
        source.add_block(format!("void {INTERFACE}.WriteTo({RUNTIME}.ProtoWriter writer)"), |source| {
            fields.iter().for_each(|field| field.write_encoder(source));
        });
        source.separate();
        source.add_block(format!("void {INTERFACE}.ReadFrom({RUNTIME}.ProtoReader reader)"), |source| {
            write_read_fields(source, &fields);
        });
    });
}

/// Writes statements that replace `fields` from `reader`, and skip any other field.
pub fn write_read_fields(source: &mut Source, fields: &[Field]) {
    fields
        .iter()
        .for_each(|field| source.add(field.format_reset()));
    source.add_block(
        "for (int number; (number = reader.ReadFieldNumber()) != 0;)",
        |source| {
            source.add_block("switch (number)", |source| {
                fields.iter().for_each(|field| field.write_decoder(source));
                source.add("default: reader.Skip(); break;");
            });
        },
    );
    (fields.iter().filter_map(Field::format_fill)).for_each(|statement| source.add(statement));
}

fn write_declaration(source: &mut Source, field: &Field, siblings: &[Field]) {
    let (name, storage, type_name) = (&field.name, &field.storage, field.format_type());
    match (&field.schema.cardinality, field.format_initializer()) {
        // Setting a member of a oneof clears the others.
        _ if field.schema.oneof.is_some() => {
            let members = siblings
                .iter()
                .filter(|it| it.schema.oneof == field.schema.oneof);
            let resets = String::from_iter(members.map(|it| it.format_reset() + " "));
            source.add_block(format!("public {type_name} {name}"), |source| {
                source.add(format!("get {{ return {storage}; }}"));
                source.add(format!(
                    "set {{ if (value != null) {{ {resets}}} {storage} = value; }}"
                ));
            });
            source.add(format!("{type_name} {storage};"));
        }
        (Cardinality::List | Cardinality::Map(_), _) => {
            source.add(format!(
                "public readonly {type_name} {name} = new {type_name}();"
            ));
        }
        (_, Some(value)) => source.add(format!("public {type_name} {name} = {value};")),
        (_, None) => source.add(format!("public {type_name} {name};")),
    }
}
