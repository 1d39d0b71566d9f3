//! The comments in a contract's files, for the generators of code and documentation.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, FileDescriptor};

use crate::contract::Entry;
use crate::schema::{COMMENTED, EnumSchema, FieldSchema, MessageSchema};

/// Outrigger's comments, which its schemas lack.
static COMMENTED_POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(COMMENTED).expect("the build wrote valid descriptors"));

/// Finds the comments of one contract. Each is a list of lines with no line terminator of any
/// language and no control character: the comment above the item, then the one beside it.
#[derive(Debug, Default)]
pub struct Comments {
    /// By file name.
    location_indexes: RefCell<HashMap<String, LocationIndex>>,
}

/// The index of each source location of a file, by its descriptor path.
type LocationIndex = HashMap<Vec<i32>, usize>;

impl Comments {
    /// The comment of an event, a call, a hook or a rule.
    pub fn get_for_entry(&self, Entry { descriptor, .. }: &Entry) -> Vec<String> {
        self.find(&descriptor.parent_file(), descriptor.path())
    }

    /// The comment of a message type.
    pub fn get_for_message(&self, MessageSchema { descriptor, .. }: &MessageSchema) -> Vec<String> {
        self.find(&descriptor.parent_file(), descriptor.path())
    }

    /// The comment of a field.
    pub fn get_for_field(&self, FieldSchema { descriptor, .. }: &FieldSchema) -> Vec<String> {
        self.find(&descriptor.parent_file(), descriptor.path())
    }

    /// The comment of an enum type.
    pub fn get_for_enum(&self, EnumSchema { descriptor, .. }: &EnumSchema) -> Vec<String> {
        self.find(&descriptor.parent_file(), descriptor.path())
    }

    /// The comment of the enum's value with this number.
    pub fn get_for_enum_value(&self, schema: &EnumSchema, number: i32) -> Vec<String> {
        let value = schema.descriptor.get_value(number);
        value.map_or_default(|value| self.find(&value.parent_file(), value.path()))
    }

    fn find(&self, file: &FileDescriptor, path: &[i32]) -> Vec<String> {
        let built_in = COMMENTED_POOL.get_file_by_name(file.name());
        let proto = built_in.as_ref().unwrap_or(file).file_descriptor_proto();
        let locations = (proto.source_code_info.as_ref()).map_or(&[][..], |info| &info.location);
        let mut indexes = self.location_indexes.borrow_mut();
        let index = indexes.entry(file.name().to_owned()).or_insert_with(|| {
            let numbered = locations.iter().enumerate().rev();
            numbered
                .map(|(index, it)| (it.path.clone(), index))
                .collect()
        });
        let location = index.get(path).map(|&index| &locations[index]);
        let comments = location.map(|it| [it.leading_comments(), it.trailing_comments()]);
        let lines = comments.into_iter().flatten().flat_map(str::lines);
        let lines = lines.map(|line| {
            let line = line.trim_start_matches(['*', '/']).trim();
            let is_unsafe =
                |c: char| c.is_control() || "\u{2028}\u{2029}\u{fffe}\u{ffff}".contains(c);
            line.replace(is_unsafe, " ")
        });
        let mut lines: Vec<String> = lines.skip_while(String::is_empty).collect();
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        lines
    }
}
