//! The types that a contract's entries reach, with their names and comments, for any language.

use std::collections::{BTreeMap, HashMap};

use heck::ToUpperCamelCase;
use outrigger_proto::Contract;
use outrigger_proto::contract::Entry;
use outrigger_proto::schema::{EnumSchema, FieldSchema, MessageSchema, Type};
use outrigger_proto::sdk::Comments;

use super::names::{Scope, ensure_letter_first};
use crate::studio::{iter_game_defined, unwrap_field};

pub struct Model<'a> {
    pub contract: &'a Contract,
    pub comments: Comments,
    /// The game's id in PascalCase.
    pub game_name: String,
    /// Sorted by full name. A wrapper is here only if it is a whole payload or answer.
    pub messages: Vec<&'a MessageSchema>,
    pub enums: Vec<&'a EnumSchema>,
    /// By full name.
    type_names: HashMap<&'a str, String>,
}

pub struct EnumValue {
    pub number: i32,
    /// As mods see it. Empty for an unspecified zero.
    pub sdk_name: String,
    pub comment: Vec<String>,
}

impl<'a> Model<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let (mut messages, mut enums) = (BTreeMap::new(), BTreeMap::new());
        let groups = [
            contract.events(),
            contract.calls(),
            contract.hooks(),
            contract.rules(),
        ];
        let entries = groups.into_iter().flat_map(iter_game_defined);
        let roots = entries.flat_map(|it| [Some(&*it.payload), it.answer.as_deref()]);
        let mut pending: Vec<&MessageSchema> = roots.flatten().collect();
        while let Some(message) = pending.pop() {
            if messages.insert(message.name.as_str(), message).is_some() {
                continue;
            }
            for field in &message.fields {
                match &unwrap_field(field).item {
                    Type::Message(inner) => pending.push(inner),
                    Type::Enum(inner) => {
                        enums.insert(inner.get_package_and_name(), &**inner);
                    }
                    _ => {}
                }
            }
        }
        let game_name = ensure_letter_first(contract.info().id.to_upper_camel_case(), "Game");
        let full_names = messages.iter().map(|(name, it)| (it.get_package(), *name));
        let full_names = full_names.chain(enums.keys().copied()).collect();
        Self {
            type_names: name_types(full_names, contract.get_package(), &game_name),
            contract,
            comments: Comments::default(),
            game_name,
            messages: messages.into_values().collect(),
            enums: enums.into_values().collect(),
        }
    }

    pub fn get_message_name(&self, message: &MessageSchema) -> &str {
        &self.type_names[message.name.as_str()]
    }

    pub fn get_enum_name(&self, schema: &EnumSchema) -> &str {
        &self.type_names[schema.get_package_and_name().1]
    }

    /// Every value of the enum. Zero is always among them, since it is what a new message holds.
    pub fn list_enum_values(&self, schema: &EnumSchema) -> Vec<EnumValue> {
        let unspecified = schema.name_of(0).is_none().then(|| (0, String::new()));
        let values = unspecified.into_iter().chain(schema.values.iter().cloned());
        let values = values.map(|(number, sdk_name)| EnumValue {
            number,
            sdk_name,
            comment: self.comments.get_for_enum_value(schema, number),
        });
        values.collect()
    }

    /// The field's comment, then its bounds.
    pub fn describe_field(&self, message: &MessageSchema, field: &FieldSchema) -> Vec<String> {
        let mut lines = self.comments.get_for_field(field);
        if matches!(unwrap_field(field).item, Type::Json) {
            lines.push("It holds JSON text.".to_owned());
        }
        let bounds = message.list_bounds(field);
        lines.extend((!bounds.is_empty()).then(|| format!("Bounds: {}.", bounds.join("; "))));
        lines
    }

    /// The entry's comment, then `summary`.
    pub fn describe_entry(&self, entry: &Entry, summary: &str) -> Vec<String> {
        let mut lines = self.comments.get_for_entry(entry);
        lines.push(summary.to_owned());
        lines
    }
}

/// Names each `(package, full name)`. Of two types with one short name, the game's own package
/// and then the less nested type gets it, and the other has its package prepended.
fn name_types<'a>(
    mut full_names: Vec<(&'a str, &'a str)>,
    game_package: &str,
    game_name: &str,
) -> HashMap<&'a str, String> {
    full_names
        .sort_by_key(|&(package, name)| (package != game_package, name.matches('.').count(), name));
    let mut scope = Scope::new(&format!("{game_name}Mods"));
    let named = full_names.into_iter().map(|(package, full_name)| {
        let short_name = join_segments(&full_name[package.len()..]);
        let name = match scope.contains(&short_name) && package != game_package {
            true => join_segments(full_name),
            false => short_name,
        };
        (full_name, scope.allocate(name))
    });
    named.collect()
}

/// `Species.Body` becomes `SpeciesBody`. Capitals stay, so `NPC` does not become `Npc`.
fn join_segments(path: &str) -> String {
    let segments = path.split(['.', '_']).filter(|it| !it.is_empty());
    let capitalized = segments.map(|it| it[..1].to_uppercase() + &it[1..]);
    ensure_letter_first(capitalized.collect(), "Type")
}
