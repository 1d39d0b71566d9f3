//! Builds the schema of one field: its type, cardinality and bounds.

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use heck::{ToLowerCamelCase, ToShoutySnakeCase};
use prost_reflect::prost_types::field_options::JsType;
use prost_reflect::{EnumDescriptor, FieldDescriptor, Kind, MessageDescriptor, Syntax};

use super::{
    Cardinality, Coding, EnumSchema, FieldSchema, Integer, MessageSchema, PACKAGE, SchemaBuilder,
    Shape, Type, option,
};
use crate::check::{allowed_numbers, check_fit};
use crate::contract::{ContractError, is_identifier};
use crate::v1::{Bounds, Sdk};

/// A field's reference to a message type, which may be the type that contains the field.
#[derive(Clone, Default)]
pub struct MessageRef(Arc<OnceLock<Arc<MessageSchema>>>);

impl MessageRef {
    /// `None` while the builder is still building the target, which makes the field recursive.
    pub(super) fn get(&self) -> Option<&MessageSchema> {
        self.0.get().map(Arc::as_ref)
    }

    pub(super) fn resolve(&self, schema: MessageSchema) {
        self.0.get_or_init(|| Arc::new(schema));
    }
}

impl Deref for MessageRef {
    type Target = Arc<MessageSchema>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.0.get().expect("the builder resolves every reference")
    }
}

/// Prints only the name, since the target may be recursive.
impl fmt::Debug for MessageRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get().map_or("unresolved", |schema| &schema.name))
    }
}

/// The type of the field, of a list's items or of a map's values.
pub(super) fn get_item_kind(field: &FieldDescriptor) -> Kind {
    match field.kind() {
        Kind::Message(entry) if field.is_map() => entry.map_entry_value_field().kind(),
        kind => kind,
    }
}

impl SchemaBuilder {
    pub(super) fn build_field(
        &mut self,
        descriptor: &FieldDescriptor,
        siblings: &[FieldDescriptor],
    ) -> Result<FieldSchema, ContractError> {
        let error = |problem: String| ContractError::in_field(descriptor, problem);
        if descriptor.is_group() {
            let problem = "is a group, which is unsupported; use a nested message";
            return Err(error(problem.into()));
        }
        let plain_options = descriptor.field_descriptor_proto().options.as_ref();
        let options = plain_options.map(|_| descriptor.options());
        let pool = descriptor.parent_pool();
        let bounds: Bounds = option(pool, options.as_ref(), "bounds").unwrap_or_default();
        let sdk: Sdk = option(pool, options.as_ref(), "sdk").unwrap_or_default();
        let is_string = plain_options.is_some_and(|it| it.jstype() == JsType::JsString);

        let item = self.build_type(get_item_kind(descriptor), is_string)?;
        let cardinality = match descriptor.kind() {
            // A key is a string in JavaScript, so it needs no `jstype` to keep its 64 bits.
            Kind::Message(entry) if descriptor.is_map() => {
                Cardinality::Map(self.build_type(entry.map_entry_key_field().kind(), true)?)
            }
            _ if descriptor.is_list() => Cardinality::List,
            _ if is_nullable(descriptor, &item) => Cardinality::Optional,
            _ => Cardinality::Single,
        };
        let is_renamed =
            descriptor.parent_message().package_name() == PACKAGE && is_identifier(&sdk.name);
        let name = match is_renamed {
            true => sdk.name.clone(),
            false => descriptor.json_name().to_owned(),
        };
        if !is_identifier(&name) {
            return Err(error(format!(
                "cannot be called {name:?} in TypeScript; give it a json_name of letters and digits"
            )));
        }
        let oneof = descriptor.containing_oneof();
        let oneof = oneof.filter(|it| !it.is_synthetic()).and_then(|oneof| {
            let is_member = |it: &FieldDescriptor| it.containing_oneof().as_ref() == Some(&oneof);
            siblings.iter().position(is_member)
        });
        let field = FieldSchema {
            name,
            number: descriptor.number(),
            item,
            cardinality,
            oneof,
            bounds,
            sdk,
            descriptor: descriptor.clone(),
            numbers: None,
        };
        unwrap_field(field, is_string)
            .and_then(apply_bounds)
            .map_err(error)
    }

    fn build_type(&mut self, kind: Kind, is_string: bool) -> Result<Type, ContractError> {
        let integer = |is_signed, is_long: bool, coding| {
            Type::Integer(Integer {
                is_signed,
                is_long,
                coding,
                is_string: is_string && is_long,
            })
        };
        Ok(match kind {
            Kind::Double => Type::Double,
            Kind::Float => Type::Float,
            Kind::Int32 => integer(true, false, Coding::Varint),
            Kind::Int64 => integer(true, true, Coding::Varint),
            Kind::Uint32 => integer(false, false, Coding::Varint),
            Kind::Uint64 => integer(false, true, Coding::Varint),
            Kind::Sint32 => integer(true, false, Coding::Zigzag),
            Kind::Sint64 => integer(true, true, Coding::Zigzag),
            Kind::Fixed32 => integer(false, false, Coding::Fixed),
            Kind::Fixed64 => integer(false, true, Coding::Fixed),
            Kind::Sfixed32 => integer(true, false, Coding::Fixed),
            Kind::Sfixed64 => integer(true, true, Coding::Fixed),
            Kind::Bool => Type::Bool,
            Kind::String => Type::String,
            Kind::Bytes => Type::Bytes,
            Kind::Enum(values) => Type::Enum(self.build_enum(values)?),
            Kind::Message(message) => Type::Message(self.messages[message.full_name()].clone()),
        })
    }

    fn build_enum(&mut self, descriptor: EnumDescriptor) -> Result<Arc<EnumSchema>, ContractError> {
        if let Some(known) = self.enums.get(descriptor.full_name()) {
            return Ok(Arc::clone(known));
        }
        let prefix = descriptor.name().to_shouty_snake_case() + "_";
        let (mut values, mut taken) = (Vec::new(), HashMap::new());
        for value in descriptor.values() {
            let short = value.name().strip_prefix(&prefix).unwrap_or(value.name());
            if value.number() == 0 && short.ends_with("UNSPECIFIED") {
                continue;
            }
            let name = short.to_lower_camel_case();
            if let Some(other) = taken.insert(name.clone(), value.name().to_owned()) {
                let problem = format!(
                    "mods would know both {other} and {} as {name:?}; rename one",
                    value.name()
                );
                return Err(ContractError::at(
                    &value.parent_file(),
                    value.path(),
                    problem,
                ));
            }
            values.push((value.number(), name));
        }
        let full_name = descriptor.full_name().to_owned();
        let schema = Arc::new(EnumSchema { values, descriptor });
        self.enums.insert(full_name, Arc::clone(&schema));
        Ok(schema)
    }
}

/// Whether a mod sees `null`, and not a zero value, when this singular field is unset.
fn is_nullable(field: &FieldDescriptor, item: &Type) -> bool {
    let is_well_known = match item {
        Type::Message(inner) => match inner.get() {
            Some(inner) => inner.descriptor.package_name() == "google.protobuf",
            // The zero value of a recursive field could be infinite.
            None => return true,
        },
        _ => false,
    };
    let is_proto2 = field.parent_file().syntax() == Syntax::Proto2;
    field.containing_oneof().is_some() || ((is_well_known || is_proto2) && !field.is_required())
}

fn is_wrapper(message: &MessageDescriptor) -> bool {
    message.parent_file().name() == "google/protobuf/wrappers.proto"
}

/// Gives a field of a wrapper type its own copy of that type, which mods see as the bare value.
/// The field's value bounds and `jstype` move to the copy.
fn unwrap_field(mut field: FieldSchema, is_string: bool) -> Result<FieldSchema, String> {
    let wrapper = match &field.item {
        Type::Message(inner) => inner.get().filter(|it| is_wrapper(&it.descriptor)),
        _ => None,
    };
    let Some(wrapper) = wrapper else {
        return Ok(field);
    };
    let mut value = wrapper.fields[0].clone();
    if let Type::Integer(integer) = &mut value.item {
        integer.is_string = is_string && integer.is_long;
    }
    value.bounds = std::mem::take(&mut field.bounds);
    field.bounds.min_items = value.bounds.min_items.take();
    field.bounds.max_items = value.bounds.max_items.take();
    field.bounds.default = value.bounds.default.take();
    let (unwrapped, fields) = (MessageRef::default(), vec![apply_bounds(value)?]);
    unwrapped.resolve(MessageSchema::new(
        &wrapper.descriptor,
        Shape::Transparent,
        fields,
    ));
    field.item = Type::Message(unwrapped);
    Ok(field)
}

/// Derives the parts of `field` that depend on its bounds, and validates those bounds.
fn apply_bounds(mut field: FieldSchema) -> Result<FieldSchema, String> {
    match field.item {
        Type::String if field.bounds.json => field.item = Type::Json,
        Type::Enum(_) if field.descriptor.full_name() == "google.protobuf.Value.null_value" => {
            field.item = Type::Null;
        }
        _ => {}
    }
    field.numbers = allowed_numbers(&field.bounds, &field.item);
    check_fit(&field).map(|()| field)
}
