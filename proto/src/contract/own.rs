//! A game's own `Events`, `Calls`, `Hooks` and `Rules`, and their validation.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use prost_reflect::{FieldDescriptor, FileDescriptor, Kind, MessageDescriptor};

use super::entries::FIRST_OWN_NUMBER;
use super::gameplay::check_gameplay_options;
use super::{ContractError, Entries, Entry, KITS, Parts};
use crate::limits::OWN_ENTRIES;
use crate::schema::{MessageSchema, SchemaBuilder, option};
use crate::sdk::unknown_name;
use crate::v1::{GameInfo, ProtoFile, Sdk};

const GROUPS: [Group; 4] = [Group::Events, Group::Calls, Group::Hooks, Group::Rules];

/// Each is named as its message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    Events,
    Calls,
    Hooks,
    Rules,
}

pub(super) fn add(file: &FileDescriptor, parts: &mut Parts) -> Result<(), ContractError> {
    /// Recursive schemas are reference cycles and are never freed, so equal sources share them.
    static RECURSIVE: Mutex<Vec<(Vec<ProtoFile>, SchemaBuilder)>> = Mutex::new(Vec::new());

    let packages = list_packages(file, &parts.info);
    refuse_strays(file, &packages)?;
    let sources = parts.files.iter().flat_map(|files| &files.sources);
    let sources = Vec::from_iter(sources.cloned());
    let cached = RECURSIVE.lock().extract_if(.., |it| it.0 == sources).next();
    let mut schemas = cached.map(|(_, schemas)| schemas).unwrap_or_default();
    for (kit, package) in &packages {
        add_entries(package, kit, parts, &mut schemas)?;
    }
    check_ended_events(parts)?;
    if schemas.has_cycles() {
        RECURSIVE.lock().push((sources, schemas));
    }
    Ok(())
}

/// The imported files whose package has `Events`, `Calls` or `Hooks`. Each package can be a kit.
pub(super) fn list_kit_files(file: &FileDescriptor) -> Vec<FileDescriptor> {
    let mut files = Vec::from_iter(file.parent_pool().files().filter(|import| {
        let package = import.package_name();
        package != file.package_name()
            && !KITS.contains(&package)
            && GROUPS.iter().any(|it| find_group(import, *it).is_some())
    }));
    files.sort_by(|a, b| a.package_name().cmp(b.package_name()));
    files.dedup_by(|a, b| a.package_name() == b.package_name());
    files
}

/// The name and a file of each imported kit that the game lists, then the game's own file.
fn list_packages(file: &FileDescriptor, info: &GameInfo) -> Vec<(String, FileDescriptor)> {
    let kits = list_kit_files(file).into_iter();
    let kits = kits.map(|import| (import.package_name().to_owned(), import));
    let kits = kits.filter(|(kit, _)| info.has_kit(kit));
    kits.chain([(String::new(), file.clone())]).collect()
}

fn add_entries(
    file: &FileDescriptor,
    kit: &str,
    parts: &mut Parts,
    schemas: &mut SchemaBuilder,
) -> Result<(), ContractError> {
    for group in GROUPS {
        let Some(message) = find_group(file, group) else {
            continue;
        };
        let entries = match group {
            Group::Events => &mut parts.events,
            Group::Calls => &mut parts.calls,
            Group::Hooks => &mut parts.hooks,
            Group::Rules => &mut parts.rules,
        };
        if message.fields().len() > OWN_ENTRIES {
            let problem = format!("{group:?} has over {OWN_ENTRIES} fields; merge some");
            return Err(ContractError::at(
                &message.parent_file(),
                message.path(),
                problem,
            ));
        }
        let mut names = NameIndex::default();
        entries.iter().for_each(|entry| names.insert(entry));
        for field in message.fields() {
            let mut entry = read(&field, schemas)?;
            check_options(group, &entry.sdk, &parts.info)
                .and_then(|()| check_gameplay_options(&entry))
                .and_then(|()| check_clashes(group, &entry, entries, &names))
                .map_err(|problem| ContractError::in_field(&field, problem))?;
            kit.clone_into(&mut entry.sdk.kit);
            names.insert(&entry);
            entries.insert(entry);
        }
    }
    Ok(())
}

fn check_ended_events(parts: &Parts) -> Result<(), ContractError> {
    parts.events.iter().try_for_each(|entry| {
        let ends = &entry.sdk.ends;
        if ends.is_empty() || parts.events.get(ends).is_some_and(|it| it.sdk.retained) {
            return Ok(());
        }
        let problem = format!("ends {ends:?}, which is no retained event; name one");
        Err(ContractError::in_field(&entry.descriptor, problem))
    })
}

/// An `sdk` option anywhere else would do nothing, as in a message called `Event`.
fn refuse_strays(
    file: &FileDescriptor,
    packages: &[(String, FileDescriptor)],
) -> Result<(), ContractError> {
    let groups = Vec::from_iter(
        packages
            .iter()
            .flat_map(|(_, package)| GROUPS.map(|group| find_group(package, group))),
    );
    let messages = file.parent_pool().all_messages();
    let others = messages.filter(|message| !groups.iter().flatten().any(|it| it == message));
    for message in others {
        if let Some(field) = message.fields().find(|field| sdk_of(field).is_some()) {
            let package = file.package_name();
            let mut remedy = format!(
                "move it to a message called Events, Calls, Hooks or Rules in package {package:?}"
            );
            let kit = message.package_name();
            if list_kit_files(file)
                .iter()
                .any(|it| it.package_name() == kit)
                && !packages.iter().any(|it| it.0 == kit)
            {
                remedy += &format!(", or add {kit:?} to the game's kits");
            }
            return Err(ContractError::in_field(
                &field,
                format!("has an sdk option; {remedy}"),
            ));
        }
    }
    Ok(())
}

fn sdk_of(field: &FieldDescriptor) -> Option<Sdk> {
    field.field_descriptor_proto().options.as_ref()?;
    option(field.parent_pool(), Some(&field.options()), "sdk")
}

/// A message called `Rules` with no `sdk` option is ordinary data.
fn find_group(file: &FileDescriptor, group: Group) -> Option<MessageDescriptor> {
    find_message(file, &format!("{group:?}")).filter(|message| {
        group != Group::Rules || message.fields().any(|field| sdk_of(&field).is_some())
    })
}

/// By its name in the file's package.
fn find_message(file: &FileDescriptor, name: &str) -> Option<MessageDescriptor> {
    let full_name = format!("{}.{name}", file.package_name());
    file.parent_pool()
        .get_message_by_name(full_name.trim_start_matches('.'))
}

fn read(field: &FieldDescriptor, schemas: &mut SchemaBuilder) -> Result<Entry, ContractError> {
    let refuse = |problem: String| ContractError::in_field(field, problem);
    let message = field.parent_message();
    let oneof = field
        .containing_oneof()
        .filter(|oneof| !oneof.is_synthetic());
    if oneof.is_none() || oneof != message.oneofs().next() {
        let name = message.name();
        return Err(refuse(format!(
            "is outside the oneof; put all fields of {name} in one oneof"
        )));
    }
    if field.number() < FIRST_OWN_NUMBER {
        return Err(refuse(format!(
            "has number {}, which is Outrigger's; use {FIRST_OWN_NUMBER} or more",
            field.number()
        )));
    }
    let Kind::Message(payload) = field.kind() else {
        return Err(refuse(
            "is not a message; put its value in a message of its own".into(),
        ));
    };
    let sdk = sdk_of(field).unwrap_or_default();
    let mut answer = || -> Result<Arc<MessageSchema>, ContractError> {
        let (file, pool) = (field.parent_file(), field.parent_pool());
        let found = pool.get_message_by_name(sdk.answer.trim_start_matches('.'));
        let found = found
            .or_else(|| find_message(&file, &sdk.answer))
            .ok_or_else(|| {
                let known: Vec<_> = file
                    .messages()
                    .map(|it| it.full_name().to_owned())
                    .collect();
                let unknown =
                    unknown_name("message", &sdk.answer, known.iter().map(String::as_str));
                refuse(format!("is answered by an {unknown}"))
            })?;
        schemas.message(&found)
    };
    Ok(Entry {
        number: field.number(),
        answer: (!sdk.answer.is_empty()).then(&mut answer).transpose()?,
        payload: schemas.message(&payload)?,
        sdk,
        descriptor: field.clone(),
    })
}

fn check_options(group: Group, sdk: &Sdk, info: &GameInfo) -> Result<(), String> {
    let name = &sdk.name;
    if name.len() > 64 || !name.split('.').all(is_identifier) {
        return Err(format!(
            "needs a name of words joined by dots, within 64 characters, got {name:.64?}; \
             write [(outrigger.v1.sdk) = {{name: \"camera.shake\"}}]"
        ));
    }
    let (is_event, is_call) = (group == Group::Events, group == Group::Calls);
    let options = [
        ("droppable", sdk.droppable, is_event),
        ("retained", sdk.retained, is_event),
        ("ends", !sdk.ends.is_empty(), is_event),
        (
            "setup_only",
            sdk.setup_only,
            is_call && sdk.answer.is_empty(),
        ),
        ("mods_only", sdk.mods_only, is_call),
        (
            "permission",
            !sdk.permission.is_empty(),
            is_call || group == Group::Rules,
        ),
        (
            "answer",
            !sdk.answer.is_empty(),
            is_call || group == Group::Hooks,
        ),
        ("key", !sdk.key.is_empty(), is_call && sdk.setup_only),
        ("writable", !sdk.writable.is_empty(), group == Group::Rules),
        ("budget_ms", sdk.budget_ms != 0, group == Group::Hooks),
        ("kit", !sdk.kit.is_empty(), false),
        ("numbered", sdk.numbered, false),
        ("answered_by", !sdk.answered_by.is_empty(), false),
        ("hidden", sdk.hidden, false),
    ];
    if let Some((option, ..)) = options.iter().find(|(_, is_set, fits)| *is_set && !fits) {
        let place = match (*option, is_call) {
            ("setup_only", true) => "beside answer".to_owned(),
            ("key", true) => "without setup_only: true".to_owned(),
            _ => format!("in a game's {group:?}"),
        };
        return Err(format!(
            "has the option {option}, which has no meaning {place}; remove it"
        ));
    }
    if group == Group::Hooks && sdk.answer.is_empty() {
        return Err("is a hook with no answer; add answer: \"package.Message\"".into());
    }
    if group == Group::Rules && sdk.writable.is_empty() {
        return Err("is a rule that can change nothing; add writable: [\"field_name\"]".into());
    }
    let permission = sdk.permission.as_str();
    if !permission.is_empty() && !info.permission_ids().any(|id| id == permission) {
        let remedy =
            format!("add {{ id: {permission:?}, label: \"…\" }} to the game's permissions");
        return Err(format!("needs a permission that is not declared; {remedy}"));
    }
    Ok(())
}

/// The numbers of one group's entries, by the names that a new entry could collide with.
#[derive(Default)]
struct NameIndex {
    by_json_name: HashMap<String, u32>,
    /// "a" and "a.b" for the game-defined entry "a.b.c".
    by_namespace: HashMap<String, u32>,
}

impl NameIndex {
    fn insert(&mut self, entry: &Entry) {
        let json_name = entry.descriptor.json_name();
        self.by_json_name.insert(json_name.to_owned(), entry.number);
        for namespace in list_namespaces(entry.name()).filter(|_| entry.is_own()) {
            self.by_namespace.insert(namespace.to_owned(), entry.number);
        }
    }
}

fn list_namespaces(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('.').map(|(index, _)| &name[..index])
}

fn check_clashes(
    group: Group,
    entry: &Entry,
    entries: &Entries,
    names: &NameIndex,
) -> Result<(), String> {
    let name = entry.name();
    if let Some(other) = entries.at(entry.number) {
        let (number, other) = (entry.number, other.name());
        return Err(format!(
            "has number {number}, which {other:?} has too; change one"
        ));
    }
    // The first word is an export of `@outrigger/game`, where these two mean something else.
    if group == Group::Calls
        && ["default", "then"]
            .map(Some)
            .contains(&name.split('.').next())
    {
        return Err(format!("cannot be called {name:?} in a module; rename it"));
    }
    let describe = |other: &Entry| match other.is_own() {
        true => format!("field {}", other.descriptor.name()),
        false => format!("Outrigger's {:?}", other.name()),
    };
    let find_in = |index: &HashMap<String, u32>, key: &str| entries.at(*index.get(key)?);
    if let Some(other) = entries.get(name) {
        let other = describe(other);
        return Err(format!(
            "has the same name, {name:?}, as {other}; rename it"
        ));
    }
    if let Some(other) = find_in(&names.by_json_name, entry.descriptor.json_name()) {
        let other = describe(other);
        return Err(format!(
            "has the same field name as {other}; rename the field"
        ));
    }
    let mut outer = list_namespaces(name).filter_map(|namespace| entries.get(namespace));
    let nested = (outer.find(|other| other.is_own())).or(find_in(&names.by_namespace, name));
    match nested.filter(|_| group == Group::Calls) {
        Some(other) => Err(format!(
            "is {name:?} beside {:?}, but a function cannot hold others; rename one",
            other.name()
        )),
        None => Ok(()),
    }
}

/// Whether generated code can use it as a property's name as it is.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name != "__proto__"
}
