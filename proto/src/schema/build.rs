//! Builds message schemas from descriptors, in dependency order.

use std::collections::HashMap;
use std::sync::Arc;

use prost_reflect::{DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MessageDescriptor};

use super::components::find_components;
use super::field::get_item_kind;
use super::{
    BuiltIn, EmptySize, EnumSchema, FieldSchema, MessageRef, MessageSchema, PACKAGE, Shape, Type,
};
use crate::check::{ScalarChecks, may_be_absent};
use crate::contract::ContractError;
use crate::limits::{EMPTY_MESSAGE_FIELDS, FIELDS_PER_MESSAGE, MESSAGE_DEPTH};

/// Builds each type once. Discard it after an error.
#[derive(Default)]
pub(crate) struct SchemaBuilder {
    pub(super) messages: HashMap<String, MessageRef>,
    pub(super) enums: HashMap<String, Arc<EnumSchema>>,
}

impl SchemaBuilder {
    /// Returns the schema of `descriptor`, and builds every type that it reaches.
    pub fn message(
        &mut self,
        descriptor: &MessageDescriptor,
    ) -> Result<Arc<MessageSchema>, ContractError> {
        if !self.messages.contains_key(descriptor.full_name()) {
            for group in self.find_unbuilt_groups(descriptor) {
                self.build_group(&group)?;
            }
        }
        Ok(Arc::clone(&self.messages[descriptor.full_name()]))
    }

    /// Whether any schema is part of a reference cycle, and so is never freed.
    pub fn has_cycles(&self) -> bool {
        let mut schemas = self.messages.values().filter_map(MessageRef::get);
        schemas.any(|schema| schema.is_recursive)
    }

    /// The strongly connected components of the unbuilt types under `root`, dependencies first.
    fn find_unbuilt_groups(&self, root: &MessageDescriptor) -> Vec<Vec<MessageDescriptor>> {
        let (mut nodes, mut edges) = (vec![root.clone()], Vec::new());
        let mut indexes = HashMap::from([(root.full_name().to_owned(), 0)]);
        while let Some(message) = nodes.get(edges.len()).cloned() {
            let mut targets = Vec::new();
            for field in message.fields() {
                if let Kind::Message(inner) = get_item_kind(&field)
                    && !self.messages.contains_key(inner.full_name())
                {
                    let index = indexes.entry(inner.full_name().to_owned());
                    targets.push(*index.or_insert_with(|| {
                        nodes.push(inner);
                        nodes.len() - 1
                    }));
                }
            }
            edges.push(targets);
        }
        let groups = find_components(&edges).into_iter();
        groups
            .map(|group| group.iter().map(|&index| nodes[index].clone()).collect())
            .collect()
    }

    /// Builds one message, or several that contain each other.
    fn build_group(&mut self, group: &[MessageDescriptor]) -> Result<(), ContractError> {
        for descriptor in group {
            let name = descriptor.full_name().to_owned();
            self.messages.insert(name, MessageRef::default());
        }
        let members = group.iter().map(|descriptor| self.build_fields(descriptor));
        let members = members.collect::<Result<Vec<_>, _>>()?;

        let (mut depth, mut is_recursive) = (1, false);
        let (mut holds_files, mut holds_assets) = (false, false);
        for field in members.iter().flatten() {
            holds_files |= field.bounds.file;
            holds_assets |= field.bounds.asset;
            if let Type::Message(inner) = &field.item {
                match inner.get() {
                    Some(inner) => {
                        depth = depth.max(1 + inner.depth);
                        holds_files |= inner.holds_files;
                        holds_assets |= inner.holds_assets;
                    }
                    None => is_recursive = true,
                }
            }
        }
        let schemas = group.iter().zip(members).map(|(descriptor, fields)| {
            let shape = select_shape(descriptor, &fields);
            MessageSchema {
                depth,
                holds_files,
                holds_assets,
                is_recursive,
                ..MessageSchema::new(descriptor, shape, fields)
            }
        });
        // Collected first: `EmptySize` recognizes a recursive reference by its being unresolved.
        for schema in Vec::from_iter(schemas) {
            check_size(&schema)?;
            self.messages[&schema.name].resolve(schema);
        }
        Ok(())
    }

    fn build_fields(
        &mut self,
        message: &MessageDescriptor,
    ) -> Result<Vec<FieldSchema>, ContractError> {
        if message.fields().len() > FIELDS_PER_MESSAGE {
            let problem = format!("has over {FIELDS_PER_MESSAGE} fields; split it");
            return Err(ContractError::in_message(message, problem));
        }
        let mut fields: Vec<FieldDescriptor> = message.fields().collect();
        fields.sort_by_key(FieldDescriptor::number);
        let built = fields.iter().map(|field| self.build_field(field, &fields));
        built.collect()
    }
}

impl MessageSchema {
    /// The schema of a message as if it contained no other message.
    pub(super) fn new(
        descriptor: &MessageDescriptor,
        shape: Shape,
        fields: Vec<FieldSchema>,
    ) -> Self {
        Self {
            name: descriptor.full_name().to_owned(),
            shape,
            is_own: descriptor.package_name() != PACKAGE,
            holds_files: fields.iter().any(|field| field.bounds.file),
            holds_assets: fields.iter().any(|field| field.bounds.asset),
            descriptor: descriptor.clone(),
            missed: Vec::from_iter((0..fields.len()).filter(|&at| !may_be_absent(&fields[at]))),
            scalar_checks: ScalarChecks::new(&fields),
            is_recursive: false,
            depth: 1,
            empty_size: EmptySize::measure(&fields),
            fields,
        }
    }
}

fn check_size(schema: &MessageSchema) -> Result<(), ContractError> {
    let problem = if schema.depth > MESSAGE_DEPTH {
        format!("has message types nested over {MESSAGE_DEPTH} levels deep; flatten them")
    } else if schema.empty_size.field_count > EMPTY_MESSAGE_FIELDS {
        format!("expands to over {EMPTY_MESSAGE_FIELDS} fields; mark its inner messages optional")
    } else {
        return Ok(());
    };
    Err(ContractError::in_message(&schema.descriptor, problem))
}

fn select_shape(descriptor: &MessageDescriptor, fields: &[FieldSchema]) -> Shape {
    let is_all_in_oneof = |name: &str| {
        let oneof = descriptor.oneofs().find(|oneof| oneof.name() == name);
        oneof.is_some_and(|oneof| oneof.fields().len() == fields.len())
    };
    match (descriptor.full_name(), fields) {
        ("google.protobuf.Value", _) => Shape::Untagged,
        ("google.protobuf.Struct" | "google.protobuf.ListValue", [_]) => Shape::Transparent,
        _ if descriptor.package_name() != PACKAGE => Shape::Object,
        _ if is_all_in_oneof("kind") => Shape::Tagged,
        _ if is_all_in_oneof("value") => Shape::Untagged,
        (_, [only]) if only.name == "items" && only.descriptor.is_list() => Shape::Transparent,
        _ => Shape::Object,
    }
}

/// One of the options that options.proto declares, if it is set.
pub(crate) fn option<M: BuiltIn>(
    pool: &DescriptorPool,
    options: Option<&DynamicMessage>,
    name: &str,
) -> Option<M> {
    let options = options?;
    let extension = pool.get_extension_by_name(&format!("{PACKAGE}.{name}"))?;
    let value = (options.has_extension(&extension)).then(|| options.get_extension(&extension))?;
    value.as_message()?.transcode_to().ok()
}
