//! Compares message types by their structure, in the direction in which they travel.
//!
//! All that a mod could send must stay valid. A mod must receive nothing that it could not before,
//! except a new field, which it ignores.

use std::collections::{HashSet, VecDeque};

use outrigger_proto::contract::Entry;
use outrigger_proto::rule::{ValueType, get_value_type};
use outrigger_proto::schema::Flow::{self, FromMod, ToMod};
use outrigger_proto::schema::{Cardinality, EnumSchema, FieldSchema, MessageSchema, Shape, Type};

use super::Impact::{BreaksMods, BreaksStoredData, Compatible};
use super::values::{Domain, describe_type, is_same_encoding};
use super::{Changes, Impact};
use crate::studio::unwrap_field;

pub struct TypeComparer<'a> {
    pub changes: &'a mut Changes,
    /// The old and the new full name of each pair of types that has been compared.
    visited: HashSet<(&'a str, &'a str, Flow)>,
    /// A queue, since a chain of recursive types can be too long for the stack.
    pending: VecDeque<(&'a MessageSchema, &'a MessageSchema)>,
}

impl<'a> TypeComparer<'a> {
    pub fn new(changes: &'a mut Changes) -> Self {
        Self {
            changes,
            visited: HashSet::new(),
            pending: VecDeque::new(),
        }
    }

    /// Compares two messages, and every pair of types that their fields reach.
    pub fn compare_messages(&mut self, old: &'a MessageSchema, new: &'a MessageSchema, flow: Flow) {
        self.pending.push_back((old, new));
        while let Some((old, new)) = self.pending.pop_front() {
            if !self.visited.insert((&old.name, &new.name, flow)) {
                continue;
            }
            if old.shape == Shape::Object && new.shape == Shape::Object {
                self.note_renamed_type(&old.name, &new.name);
                self.compare_fields(old, new, flow);
                self.compare_oneofs(old, new, flow);
            } else if old.name != new.name {
                self.changes.add(
                    BreaksMods,
                    &old.name,
                    format!("was replaced by {}", new.name),
                );
            }
        }
    }

    /// A rule receives its message, and also sends the fields that it sets.
    pub fn compare_writable_fields(&mut self, old: &'a Entry, new: &'a Entry) {
        for (field, successor) in pair_fields(&old.payload, &new.payload) {
            let subject = format!("{}.{}", old.payload.name, field.name);
            match (old.is_writable(field), new.is_writable(successor)) {
                // A rule's number is clamped to the bounds, so any number stays valid.
                (true, true) if get_value_type(&field.item) != Some(ValueType::Number) => {
                    self.compare_values(&subject, field, successor, FromMod);
                }
                (true, false) => {
                    let description = format!(
                        "is no longer writable in {}, so a rule that sets it does not load",
                        old.name()
                    );
                    self.changes.add(BreaksMods, &subject, description);
                }
                (false, true) => self.changes.add(
                    Compatible,
                    &subject,
                    format!("became writable in {}", old.name()),
                ),
                _ => {}
            }
        }
    }

    fn note_renamed_type(&mut self, old_name: &str, new_name: &str) {
        if old_name != new_name {
            let description =
                format!("was replaced by {new_name}; the name matters only to a mod's type check");
            self.changes.add(Compatible, old_name, description);
        }
    }

    fn compare_fields(&mut self, old: &'a MessageSchema, new: &'a MessageSchema, flow: Flow) {
        let mut added = Vec::from_iter(
            new.fields
                .iter()
                .filter(|it| find_field(old, &it.name).is_none()),
        );
        for field in &old.fields {
            let subject = format!("{}.{}", old.name, field.name);
            if let Some(successor) = find_field(new, &field.name) {
                self.compare_field(&subject, field, successor, flow);
            } else if let Some(renamed) =
                added.extract_if(.., |it| it.number == field.number).next()
            {
                self.changes.add(
                    BreaksMods,
                    &subject,
                    format!("was renamed to {}", renamed.name),
                );
                self.compare_encodings(&subject, field, renamed);
            } else {
                self.changes.add(BreaksMods, &subject, "was removed");
            }
        }
        for field in added {
            let subject = format!("{}.{}", new.name, field.name);
            match flow == FromMod && field.is_required() {
                true => {
                    let description = "was added as a required field, which no existing mod sends; make it optional";
                    self.changes.add(BreaksMods, &subject, description);
                }
                false => self.changes.add(Compatible, &subject, "was added"),
            }
        }
    }

    fn compare_oneofs(&mut self, old: &MessageSchema, new: &MessageSchema, flow: Flow) {
        let pairs = Vec::from_iter(pair_fields(old, new));
        let is_exclusive =
            |a: &FieldSchema, b: &FieldSchema| a.oneof.is_some() && a.oneof == b.oneof;
        for (index, (field, successor)) in pairs.iter().enumerate() {
            let changed = pairs[..index]
                .iter()
                .filter_map(|(other, other_successor)| {
                    let is_now_exclusive = is_exclusive(successor, other_successor);
                    (is_exclusive(field, other) != is_now_exclusive)
                        .then_some((&other.name, is_now_exclusive))
                });
            let mut reported = HashSet::new();
            for (other, is_now_exclusive) in changed.filter(|it| reported.insert(it.1)) {
                let verb = if is_now_exclusive {
                    "now shares"
                } else {
                    "no longer shares"
                };
                let subject = format!("{}.{}", old.name, field.name);
                let change = format!("{verb} a oneof with {other}");
                self.add_directed(
                    &subject,
                    &change,
                    flow,
                    is_now_exclusive == (flow == FromMod),
                );
            }
        }
    }

    fn compare_encodings(&mut self, subject: &str, old: &FieldSchema, new: &FieldSchema) {
        if old.number != new.number {
            let description = format!("changed its number from {} to {}", old.number, new.number);
            self.changes.add(BreaksStoredData, subject, description);
        }
        if !is_same_encoding(old, new) {
            let description = format!(
                "changed its encoding from {} to {}",
                describe_type(old),
                describe_type(new)
            );
            self.changes.add(BreaksStoredData, subject, description);
        }
    }

    fn compare_field(
        &mut self,
        subject: &str,
        old: &'a FieldSchema,
        new: &'a FieldSchema,
        flow: Flow,
    ) {
        self.compare_encodings(subject, old, new);
        if !self.compare_values(subject, old, new, flow) {
            return;
        }
        match [old, new].map(|it| is_nullable(it, flow)) {
            [false, true] => self.add_directed(subject, "became nullable", flow, flow == ToMod),
            [true, false] => {
                self.add_directed(subject, "is no longer nullable", flow, flow == FromMod)
            }
            _ => {}
        }
        if flow == ToMod {
            return;
        }
        let (old_default, new_default) = (old.bounds.default, new.bounds.default);
        if old.is_required() != new.is_required() {
            let change = if new.is_required() {
                "became required"
            } else {
                "is no longer required"
            };
            self.add_directed(subject, change, flow, new.is_required());
        } else if old_default != new_default && !old.is_required() {
            let [from, to] = [old_default, new_default]
                .map(|it| it.map_or("null".to_owned(), |it| it.to_string()));
            let description = format!(
                "changed its default from {from} to {to}, which changes what a mod that omits it sends"
            );
            self.changes.add(BreaksMods, subject, description);
        }
    }

    /// Compares the types and bounds of two fields. False if mods see unrelated types.
    fn compare_values(
        &mut self,
        subject: &str,
        old: &'a FieldSchema,
        new: &'a FieldSchema,
        flow: Flow,
    ) -> bool {
        let (old_domain, new_domain) = (Domain::new(old, flow), Domain::new(new, flow));
        if old_domain.sdk_type != new_domain.sdk_type {
            let description = format!(
                "changed from {} to {}",
                describe_type(old),
                describe_type(new)
            );
            self.changes.add(BreaksMods, subject, description);
            return false;
        }
        for change in old_domain.list_changes(&new_domain) {
            let is_breaking = if flow == FromMod {
                change.is_narrowed
            } else {
                change.is_widened
            };
            self.add_directed(subject, &change.description, flow, is_breaking);
        }
        match (&unwrap_field(old).item, &unwrap_field(new).item) {
            (Type::Message(old), Type::Message(new)) => self.pending.push_back((old, new)),
            (Type::Enum(old), Type::Enum(new)) => self.compare_enums(old, new, flow),
            _ => {}
        }
        true
    }

    fn compare_enums(&mut self, old: &'a EnumSchema, new: &'a EnumSchema, flow: Flow) {
        let [old_name, new_name] = [old, new].map(|it| it.get_package_and_name().1);
        if !self.visited.insert((old_name, new_name, flow)) {
            return;
        }
        self.note_renamed_type(old_name, new_name);
        let find_number = |schema: &EnumSchema, name: &str| {
            schema.values.iter().find(|it| it.1 == name).map(|it| it.0)
        };
        for (number, name) in &old.values {
            let subject = format!("{old_name} {name:?}");
            match find_number(new, name) {
                None => self.add_directed(&subject, "was removed", flow, flow == FromMod),
                Some(new_number) if new_number != *number => {
                    let description = format!("changed its number from {number} to {new_number}");
                    self.changes.add(BreaksStoredData, &subject, description);
                }
                Some(_) => {}
            }
        }
        for (_, name) in new
            .values
            .iter()
            .filter(|it| find_number(old, &it.1).is_none())
        {
            self.add_directed(
                &format!("{new_name} {name:?}"),
                "was added",
                flow,
                flow == ToMod,
            );
        }
    }

    /// Adds a change whose impact depends on the direction, and names that direction.
    fn add_directed(&mut self, subject: &str, change: &str, flow: Flow, is_breaking: bool) {
        let (impact, consequence): (Impact, _) = match (is_breaking, flow) {
            (true, FromMod) => (BreaksMods, ", so what a mod sends can be refused"),
            (true, ToMod) => (
                BreaksMods,
                ", so a mod can receive a value that it does not expect",
            ),
            (false, _) => (Compatible, ""),
        };
        self.changes
            .add(impact, subject, format!("{change}{consequence}"));
    }
}

fn find_field<'a>(message: &'a MessageSchema, sdk_name: &str) -> Option<&'a FieldSchema> {
    message.fields.iter().find(|it| it.name == sdk_name)
}

/// The fields that mods know by the same name in both.
fn pair_fields<'a>(
    old: &'a MessageSchema,
    new: &'a MessageSchema,
) -> impl Iterator<Item = (&'a FieldSchema, &'a FieldSchema)> {
    (old.fields.iter()).filter_map(|field| Some((field, find_field(new, &field.name)?)))
}

fn is_nullable(field: &FieldSchema, flow: Flow) -> bool {
    let has_unspecified = matches!(&field.item, Type::Enum(it) if it.name_of(0).is_none());
    let is_optional = matches!(field.cardinality, Cardinality::Optional);
    match flow {
        FromMod => is_optional,
        ToMod => has_unspecified || (is_optional && field.bounds.default.is_none()),
    }
}
