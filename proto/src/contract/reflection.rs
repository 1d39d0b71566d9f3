//! The descriptors that grpcurl is shown.
//!
//! prost's descriptor types drop custom options, and so every bound. They serve here only to work
//! out a change, which is then made to a dynamic copy of the file.

use prost::Message;
use prost_reflect::prost_types::source_code_info::Location;
use prost_reflect::prost_types::{FileDescriptorProto, OneofDescriptorProto};
use prost_reflect::{DescriptorPool, DynamicMessage, FileDescriptor, ReflectMessage, Value};

use super::pruning::prune_files;
use super::{Contract, Entries, Entry, KITS};
use crate::schema::COMMENTED;

/// The places of a set's files, a file's messages and a message's fields, in a descriptor's path.
const FILES: u32 = 1;
const MESSAGES: i32 = 4;
const FIELDS: i32 = 2;

impl Contract {
    /// An encoded `FileDescriptorSet` of Outrigger's files and the game's, with the game's own
    /// fields on `Event`, `Call` and `Hook`, and nothing of the kits that it lacks.
    pub fn reflection(&self) -> Vec<u8> {
        let ours = DescriptorPool::decode(COMMENTED).expect("the build wrote valid descriptors");
        let theirs = self.0.files.iter();
        let theirs = theirs.flat_map(|files| files.main.parent_pool().files());
        let theirs = theirs.filter(|file| ours.get_file_by_name(file.name()).is_none());
        let files = ours.files().map(|file| self.with_own_fields(&file));
        let set = encode_file_set(files.chain(theirs.map(|file| file.encode_to_vec())));
        if KITS.iter().all(|kit| self.has_kit(kit)) {
            return set;
        }
        let pool = DescriptorPool::decode(set.as_slice()).expect("each file was compiled");
        encode_file_set(prune_files(&pool, self))
    }

    fn with_own_fields(&self, file: &FileDescriptor) -> Vec<u8> {
        let groups = [
            ("Event", self.events()),
            ("Call", self.calls()),
            ("Hook", self.hooks()),
        ];
        let groups = Vec::from_iter(groups.into_iter().filter_map(|(name, entries)| {
            let index = file.messages().position(|it| it.name() == name)?;
            Some((name, index, entries))
        }));
        if groups.is_empty() || *self == Self::default() {
            return file.encode_to_vec();
        }
        let mut plain = file.file_descriptor_proto().clone();
        let mut whole = DynamicMessage::decode(plain.descriptor(), &*file.encode_to_vec())
            .expect("a pool encodes valid descriptors");
        for (name, index, entries) in groups {
            move_comments_and_imports(&mut plain, index, entries);
            let messages = whole.get_field_by_name_mut("message_type");
            let message = messages.and_then(|all| all.as_list_mut()?[index].as_message_mut());
            replace_fields(message.expect("the file has it"), name, entries);
        }
        let plain = plain.transcode_to_dynamic();
        for (field, value) in plain.fields() {
            if matches!(field.name(), "dependency" | "source_code_info") {
                whole.set_field(&field, value.clone());
            }
        }
        whole.encode_to_vec()
    }
}

fn encode_file_set(files: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut set = Vec::new();
    for file in files {
        prost::encoding::bytes::encode(FILES, &file, &mut set);
    }
    set
}

fn move_comments_and_imports(file: &mut FileDescriptorProto, index: usize, entries: &Entries) {
    let fields_path = [MESSAGES, index as i32, FIELDS];
    let locations = &mut file.source_code_info.get_or_insert_default().location;
    let old: Vec<Location> = locations
        .extract_if(.., |it| it.path.starts_with(&fields_path))
        .collect();
    for (position, entry) in entries.iter().enumerate() {
        let home = entry.descriptor.parent_file();
        let own = home
            .file_descriptor_proto()
            .source_code_info
            .iter()
            .flat_map(|it| &it.location);
        let mut places = own.chain(old.iter().filter(|_| !entry.is_own()));
        if let Some(place) = places.find(|place| place.path == entry.descriptor.path()) {
            let path = [&fields_path[..], &[position as i32]].concat();
            locations.push(Location {
                path,
                ..place.clone()
            });
        }
        let import = entry.payload.descriptor.parent_file().name().to_owned();
        if file.name.as_ref() != Some(&import) && !file.dependency.contains(&import) {
            file.dependency.push(import);
        }
    }
}

fn replace_fields(message: &mut DynamicMessage, name: &str, entries: &Entries) {
    let fields = Vec::from_iter(entries.iter().map(|entry| Value::Message(field_of(entry))));
    let oneof = OneofDescriptorProto {
        name: Some(name.to_lowercase()),
        options: None,
    };
    let oneof = fields
        .first()
        .map(|_| Value::Message(oneof.transcode_to_dynamic()));
    message.set_field_by_name("oneof_decl", Value::List(Vec::from_iter(oneof)));
    message.set_field_by_name("field", Value::List(fields));
}

fn field_of(entry: &Entry) -> DynamicMessage {
    let plain = entry.descriptor.field_descriptor_proto();
    let mut field = plain.transcode_to_dynamic();
    field.set_field_by_name("oneof_index", Value::I32(0));
    let options = field.get_field_by_name_mut("options");
    let options = options.and_then(Value::as_message_mut);
    (options.expect("a field has options"))
        .transcode_from(&entry.descriptor.options())
        .expect("both are a field's options");
    field
}
