//! Removes from the reflection descriptors all that belongs to the kits that a game lacks.
//!
//! Options mark a kit's services, methods and fields. A message or an enum needs no mark: it is
//! removed when nothing that remains refers to it.

use std::collections::HashSet;

use prost::Message;
use prost_reflect::prost_types::SourceCodeInfo;
use prost_reflect::{
    DescriptorPool, DynamicMessage, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor,
    MethodDescriptor, OneofDescriptor, ReflectMessage, Value,
};

use super::Contract;
use crate::schema::{PACKAGE, option};
use crate::v1::Sdk;

/// The number of `FileDescriptorProto.dependency`.
const DEPENDENCY_FIELD: i32 = 3;

/// Alternating field numbers and list indexes that lead from a file to one of its elements.
type ElementPath = Vec<i32>;

/// The elements of a pool that one contract uses.
struct UsedElements<'a> {
    contract: &'a Contract,
    /// The full names of messages and enums.
    types: HashSet<String>,
    files: HashSet<String>,
}

/// Encodes each file of `pool` that `contract` uses, without the elements that it does not.
pub(super) fn prune_files(pool: &DescriptorPool, contract: &Contract) -> Vec<Vec<u8>> {
    let used = UsedElements::collect(pool, contract);
    let files = pool.files().filter(|file| used.files.contains(file.name()));
    files.map(|file| used.prune_file(&file)).collect()
}

impl<'a> UsedElements<'a> {
    fn collect(pool: &DescriptorPool, contract: &'a Contract) -> Self {
        let mut used = Self {
            contract,
            types: HashSet::new(),
            files: HashSet::new(),
        };
        for file in pool.files() {
            if file.package_name() != PACKAGE {
                used.files.insert(file.name().to_owned());
                continue;
            }
            (file.extensions()).for_each(|extension| used.insert_type(extension.kind()));
            for service in file.services() {
                for method in service.methods() {
                    if used.has_method(&method) {
                        used.files.insert(file.name().to_owned());
                        used.insert_type(Kind::Message(method.input()));
                        used.insert_type(Kind::Message(method.output()));
                    }
                }
            }
        }
        // An option names an answer's type, so no field refers to it.
        let answers = contract.calls().iter().filter_map(|it| it.answer.as_ref());
        let answers = answers.filter_map(|answer| pool.get_message_by_name(&answer.name));
        answers.for_each(|answer| used.insert_type(Kind::Message(answer)));
        used
    }

    fn insert_type(&mut self, kind: Kind) {
        let (name, file) = match &kind {
            Kind::Message(message) => (message.full_name(), message.parent_file()),
            Kind::Enum(enumeration) => (enumeration.full_name(), enumeration.parent_file()),
            _ => return,
        };
        // Other packages remain whole, and cannot refer to a kit's types.
        if file.package_name() != PACKAGE || !self.types.insert(name.to_owned()) {
            return;
        }
        self.files.insert(file.name().to_owned());
        for field in kind.as_message().into_iter().flat_map(|it| it.fields()) {
            if self.has_field(&field) {
                self.insert_type(field.kind());
            }
        }
    }

    fn has_kit(&self, kit: &str) -> bool {
        kit.is_empty() || self.contract.has_kit(kit)
    }

    fn has_field(&self, field: &FieldDescriptor) -> bool {
        let sdk = option::<Sdk>(field.parent_pool(), Some(&field.options()), "sdk");
        sdk.is_none_or(|sdk| self.has_kit(&sdk.kit))
    }

    fn has_method(&self, method: &MethodDescriptor) -> bool {
        let has_kit = |options: DynamicMessage, name: &str| {
            let extension =
                (method.parent_pool()).get_extension_by_name(&format!("{PACKAGE}.{name}"));
            let kit = options.get_extension(&extension.expect("options.proto defines it"));
            self.has_kit(kit.as_str().unwrap_or_default())
        };
        has_kit(method.parent_service().options(), "service_kit")
            && has_kit(method.options(), "method_kit")
    }

    fn has_oneof(&self, oneof: &OneofDescriptor) -> bool {
        oneof.fields().any(|field| self.has_field(&field))
    }

    fn prune_file(&self, file: &FileDescriptor) -> Vec<u8> {
        let encoded = file.encode_to_vec();
        if file.package_name() != PACKAGE {
            return encoded;
        }
        // A dynamic message preserves custom options, which prost's descriptor types drop.
        let plain = file.file_descriptor_proto();
        let mut pruned = DynamicMessage::decode(plain.descriptor(), encoded.as_slice())
            .expect("a pool encodes valid descriptors");
        (file.messages()).for_each(|message| self.renumber_oneofs(&message, &mut pruned));

        let mut comments = plain.source_code_info.clone().unwrap_or_default();
        let mut unused = self.find_unused_elements(file);
        // From the last to the first, so that no removal shifts a path that is still to come.
        unused.sort();
        for path in unused.iter().rev() {
            let (parent, list, index) = split_path(path);
            get_list(get_element(&mut pruned, parent), list).remove(index);
            remove_comments(&mut comments, path);
        }
        let comments = Value::Message(comments.transcode_to_dynamic());
        pruned.set_field_by_name("source_code_info", comments);
        pruned.encode_to_vec()
    }

    /// Gives each field the index that its oneof will have once the unused ones are removed.
    fn renumber_oneofs(&self, message: &MessageDescriptor, file: &mut DynamicMessage) {
        let oneofs = message.oneofs().filter(|oneof| self.has_oneof(oneof));
        for (oneof, index) in oneofs.zip(0..) {
            for field in oneof.fields() {
                get_element(file, field.path()).set_field_by_name("oneof_index", Value::I32(index));
            }
        }
    }

    fn find_unused_elements(&self, file: &FileDescriptor) -> Vec<ElementPath> {
        let mut unused = Vec::new();
        let mut add_unless = |is_used: bool, path: &[i32]| {
            if !is_used {
                unused.push(path.to_vec());
            }
        };
        for (import, index) in file.file_descriptor_proto().dependency.iter().zip(0..) {
            add_unless(self.files.contains(import), &[DEPENDENCY_FIELD, index]);
        }
        for service in file.services() {
            add_unless(
                service.methods().any(|it| self.has_method(&it)),
                service.path(),
            );
            (service.methods()).for_each(|it| add_unless(self.has_method(&it), it.path()));
        }
        (file.enums()).for_each(|it| add_unless(self.types.contains(it.full_name()), it.path()));
        for message in file.messages() {
            // Outrigger's only nested messages are the entries of maps.
            for it in message.child_messages().chain([message.clone()]) {
                add_unless(self.types.contains(it.full_name()), it.path());
            }
            (message.fields()).for_each(|it| add_unless(self.has_field(&it), it.path()));
            (message.oneofs()).for_each(|it| add_unless(self.has_oneof(&it), it.path()));
        }
        unused
    }
}

/// The path of the parent, the number of the parent's list, and the index in that list.
fn split_path(path: &[i32]) -> (&[i32], i32, usize) {
    let (parent, &[list, index]) = path.split_last_chunk().expect("a path has pairs");
    (parent, list, index as usize)
}

fn get_element<'a>(file: &'a mut DynamicMessage, path: &[i32]) -> &'a mut DynamicMessage {
    (path.as_chunks().0.iter()).fold(file, |parent, &[list, index]| {
        let element = get_list(parent, list)[index as usize].as_message_mut();
        element.expect("the path leads to a message")
    })
}

fn get_list(parent: &mut DynamicMessage, number: i32) -> &mut Vec<Value> {
    let list = parent.get_field_by_number_mut(number as u32);
    (list.and_then(Value::as_list_mut)).expect("the path leads to a list")
}

/// Drops the comments of the element at `path`, and shifts those of its later siblings.
fn remove_comments(comments: &mut SourceCodeInfo, path: &[i32]) {
    let (&index, list) = path.split_last().expect("a path has pairs");
    comments.location.retain(|it| !it.path.starts_with(path));
    for location in &mut comments.location {
        if location.path.starts_with(list)
            && let Some(sibling) = location.path.get_mut(list.len())
            && *sibling > index
        {
            *sibling -= 1;
        }
    }
}
