//! TypeScript types for messages and enums, with the contract's comments and bounds.

use std::collections::{BTreeMap, HashMap};

use super::Comments;
use crate::check::describe_bounds;
use crate::schema::{Cardinality, EnumSchema, FieldSchema, Flow, MessageSchema, Shape, Type};

/// Names that the generated files use for something else.
const TAKEN: &str = "Json Text Record Promise Uint8Array Calls Events Answers Hooks Latest Tabs GameTypes \
    any bigint boolean never null number object sdk string symbol undefined unknown void";

/// The definitions of the types that have been named so far.
#[derive(Debug)]
pub struct Types {
    /// In a game's file, Outrigger's types come from the SDK.
    is_for_game: bool,
    /// The comments of the contract that the types are from.
    pub comments: Comments,
    names: HashMap<(String, Flow), String>,
    /// By the type's name in TypeScript.
    pub definitions: BTreeMap<String, Definition>,
}

/// A TypeScript type for a message or an enum.
#[derive(Debug, PartialEq)]
pub struct Definition {
    full_name: String,
    /// The lines of its comment.
    pub comment: Vec<String>,
    /// Its members are properties, and not the alternatives of a union.
    pub is_interface: bool,
    /// In the contract's order.
    pub members: Vec<Member>,
}

/// A property of an interface, or an alternative of a union.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    /// Its TypeScript, with no semicolon.
    pub code: String,
    /// The lines of its comment.
    pub comment: Vec<String>,
    /// Each of its bounds as a phrase.
    pub bounds: Vec<String>,
    /// The kit that it needs. Empty for none.
    pub kit: String,
}

impl Types {
    pub(super) fn new(is_for_game: bool) -> Self {
        Self {
            is_for_game,
            comments: Comments::default(),
            names: HashMap::new(),
            definitions: BTreeMap::new(),
        }
    }

    pub(super) fn format_definitions(&self) -> impl Iterator<Item = String> {
        self.definitions.iter().map(|(name, definition)| {
            let end = if definition.is_interface { ";" } else { "" };
            let rows = definition.members.iter().map(|member| {
                let doc = format_doc("  ", &member.comment, &member.bounds);
                format!("\n{doc}  {}{end}", member.code)
            });
            let code = match (definition.is_interface, String::from_iter(rows).as_str()) {
                (true, "") => format!("type {name} = Record<never, never>;"),
                (true, rows) => format!("interface {name} {{{rows}\n}}"),
                (false, "") => format!("type {name} = never;"),
                (false, rows) => format!("type {name} ={rows};"),
            };
            format!(
                "{}export {code}\n",
                format_doc("", &definition.comment, &[])
            )
        })
    }

    /// The name of a message's type. One that mods both get and give has a second, `…Input`,
    /// where the two differ.
    pub fn message(&mut self, schema: &MessageSchema, flow: Flow) -> String {
        if let Some(value) = schema.wrapped_field() {
            return self.field_type(schema, value, flow);
        }
        let json = self.json_name();
        match schema.name.as_str() {
            "google.protobuf.Value" => return json.to_owned(),
            "google.protobuf.Struct" => return format!("Record<string, {json}>"),
            "google.protobuf.ListValue" => return format!("readonly {json}[]"),
            _ => {}
        }
        let key = (schema.name.clone(), flow);
        match self.names.get(&key) {
            Some(name) => return name.clone(),
            None if schema.is_recursive => self.define_recursive(schema, flow),
            None => {
                let definition = self.build_definition(schema, flow);
                let name = self.define(schema.descriptor.package_name(), definition);
                self.names.insert(key.clone(), name);
            }
        }
        self.names[&key].clone()
    }

    fn json_name(&self) -> &'static str {
        if self.is_for_game { "sdk.Json" } else { "Json" }
    }

    /// Names `root` and the recursive types that it refers to, and only then writes their bodies.
    fn define_recursive(&mut self, root: &MessageSchema, flow: Flow) {
        let (mut pending, mut named) = (vec![root], Vec::new());
        while let Some(schema) = pending.pop() {
            let key = (schema.name.clone(), flow);
            if schema.shape != Shape::Object
                || !schema.is_recursive
                || self.names.contains_key(&key)
            {
                continue;
            }
            // The two directions of a recursive type always differ, and so do their placeholders.
            let placeholder = Definition {
                full_name: schema.name.clone(),
                comment: vec![format!("{flow:?}")],
                is_interface: false,
                members: Vec::new(),
            };
            let name = self.define(schema.descriptor.package_name(), placeholder);
            self.names.insert(key, name.clone());
            named.push((name, schema));
            for field in &schema.fields {
                if let Type::Message(inner) = &field.item {
                    pending.push(inner);
                }
            }
        }
        for (name, schema) in named {
            let definition = self.build_definition(schema, flow);
            self.definitions.insert(name, definition);
        }
    }

    fn build_definition(&mut self, schema: &MessageSchema, flow: Flow) -> Definition {
        let members = schema
            .visible()
            .map(|it| self.build_member(schema, it, flow));
        Definition {
            members: members.collect(),
            full_name: schema.name.clone(),
            comment: self.comments.get_for_message(schema),
            is_interface: schema.shape == Shape::Object,
        }
    }

    pub(super) fn enumeration(&mut self, schema: &EnumSchema) -> String {
        let descriptor = &schema.descriptor;
        let members = schema.values.iter().map(|(number, name)| Member {
            code: format!("| {name:?}"),
            comment: self.comments.get_for_enum_value(schema, *number),
            ..Member::default()
        });
        let definition = Definition {
            full_name: descriptor.full_name().to_owned(),
            comment: self.comments.get_for_enum(schema),
            is_interface: false,
            members: members.collect(),
        };
        self.define(descriptor.package_name(), definition)
    }

    fn define(&mut self, package: &str, definition: Definition) -> String {
        let mut name = definition.full_name[package.len()..].replace('.', "");
        while TAKEN.split(' ').any(|taken| taken == name) {
            name.push('_');
        }
        while let Some(other) = self.definitions.get(&name).filter(|it| **it != definition) {
            name += if other.full_name == definition.full_name {
                "Input"
            } else {
                "_"
            };
        }
        self.definitions.insert(name.clone(), definition);
        name
    }

    fn build_member(&mut self, schema: &MessageSchema, field: &FieldSchema, flow: Flow) -> Member {
        let (name, kind) = (&field.name, self.field_type(schema, field, flow));
        let code = match (schema.shape, flow) {
            (Shape::Tagged, _) => format!("| ({{ kind: {name:?} }} & {kind})"),
            (Shape::Untagged, _) => format!("| {kind}"),
            (Shape::Transparent, _) => kind,
            (_, Flow::FromMod) if schema.is_own && field.is_optional() => {
                format!("{name}?: {kind} | null")
            }
            (_, Flow::FromMod) if !field.is_required() => format!("{name}?: {kind}"),
            (_, Flow::ToMod) if field.is_optional() && field.bounds.default.is_none() => {
                format!("{name}: {} | null", kind.trim_end_matches(" | null"))
            }
            _ => format!("{name}: {kind}"),
        };
        Member {
            code,
            comment: self.comments.get_for_field(field),
            bounds: schema.list_bounds(field),
            kit: field.sdk.kit.clone(),
        }
    }

    fn field_type(&mut self, schema: &MessageSchema, field: &FieldSchema, flow: Flow) -> String {
        let item = match &field.item {
            Type::Message(message) => self.message(message, flow),
            Type::Enum(values)
                if schema.is_own && flow == Flow::ToMod && values.name_of(0).is_none() =>
            {
                self.enumeration(values) + " | null"
            }
            Type::Enum(values) => self.enumeration(values),
            Type::Json => self.json_name().to_owned(),
            Type::Null => "null".to_owned(),
            Type::Integer(integer) if integer.is_string => "string".to_owned(),
            Type::String if field.bounds.translated => "Text".to_owned(),
            Type::String => "string".to_owned(),
            Type::Bytes if field.bounds.file && flow == Flow::FromMod => "string".to_owned(),
            Type::Bytes => "Uint8Array".to_owned(),
            Type::Bool => "boolean".to_owned(),
            Type::Double | Type::Float | Type::Integer(_) => "number".to_owned(),
        };
        match (&field.cardinality, flow) {
            (Cardinality::Map(_), _) => format!("Record<string, {item}>"),
            (Cardinality::List, Flow::FromMod) if item.contains(' ') => {
                format!("readonly ({item})[]")
            }
            (Cardinality::List, _) if item.contains(' ') => format!("({item})[]"),
            (Cardinality::List, Flow::FromMod) => format!("readonly {item}[]"),
            (Cardinality::List, Flow::ToMod) => format!("{item}[]"),
            _ => item,
        }
    }
}

impl MessageSchema {
    /// Each restriction on one of its fields, as a phrase for a comment.
    #[doc(hidden)]
    pub fn list_bounds(&self, field: &FieldSchema) -> Vec<String> {
        let mut bounds = describe_bounds(field);
        if let Type::Message(inner) = &field.item {
            bounds.extend(inner.wrapped_field().into_iter().flat_map(describe_bounds));
        }
        if let Some(default) = &field.descriptor.field_descriptor_proto().default_value {
            bounds.push(format!("null means {default:?}"));
        }
        if self.shape == Shape::Object && field.oneof.is_some() {
            let members = self.visible().filter(|other| other.oneof == field.oneof);
            let names: Vec<&str> = members.map(|member| member.name.as_str()).collect();
            bounds.push(format!("at most one of {}", names.join(", ")));
        }
        bounds
    }
}

pub(super) fn format_doc(indent: &str, comment: &[String], bounds: &[String]) -> String {
    let bounds = (!bounds.is_empty()).then(|| format!("Bounds: {}.", bounds.join("; ")));
    let lines = comment.iter().chain(&bounds);
    let lines = Vec::from_iter(lines.map(|line| line.replace("*/", "*\\/")));
    match &lines[..] {
        [] => String::new(),
        [line] => format!("{indent}/** {line} */\n"),
        _ => {
            let body: String = lines
                .iter()
                .map(|line| format!("{indent} * {line}\n"))
                .collect();
            format!("{indent}/**\n{body}{indent} */\n")
        }
    }
}
