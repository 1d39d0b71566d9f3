//! Messages as plain data: each field's type and bounds, read once from the descriptors.
//!
//! The checks, the JSON form and the SDK's types all walk these, whether a message is
//! Outrigger's or a game's own.

mod build;
mod built_in;
mod components;
mod field;
mod normalize;
mod size;
#[doc(hidden)]
pub mod wire;

use std::ops::RangeInclusive;
use std::sync::Arc;

use prost_reflect::{EnumDescriptor, FieldDescriptor, MessageDescriptor};

pub(crate) use self::build::{SchemaBuilder, option};
pub(crate) use self::built_in::{COMMENTED, SESSION_FILES, get_built_in_pool};
#[doc(hidden)]
pub use self::built_in::{built_in_message, load_session_schemas};
pub use self::field::MessageRef;
use self::size::EmptySize;
pub use self::wire::without_field;
use crate::check::ScalarChecks;
use crate::v1::{Bounds, Sdk};

pub(crate) const PACKAGE: &str = "outrigger.v1";

/// The greatest integer that a JavaScript number holds exactly.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// A message of package `outrigger.v1`.
pub trait BuiltIn: prost::Name + Default {}

impl<M: prost::Name + Default> BuiltIn for M {}

/// Which way a message travels. A mod must say all that it means; a game may leave fields out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    /// A call's argument, or the answer to a hook.
    FromMod,
    /// An event, a hook's argument, or the answer to a query.
    ToMod,
}

/// Maximum nesting of a message value, where a map entry also counts as a level. Protobuf's
/// parsers have the same limit, so a game can decode every value that passes the check.
pub const MAX_VALUE_DEPTH: usize = 100;
/// Maximum [expanded size](MessageSchema::expanded_size) of one game-defined message from a mod.
pub const MAX_EXPANDED_BYTES: usize = 32 << 20;

/// How a message looks to a mod. Game-defined messages are all objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// An object with a property for each field.
    Object,
    /// Only a oneof named `kind`: the chosen message's fields beside a `kind`.
    Tagged,
    /// Only a oneof named `value`, or `google.protobuf.Value`: the chosen value by itself.
    Untagged,
    /// Its only field by itself: a list named `items`, a `Struct`, a `ListValue` or a wrapper.
    Transparent,
}

/// A message type.
#[derive(Debug)]
pub struct MessageSchema {
    /// Its full name, such as `arena.Enemy`.
    pub name: String,
    /// How it looks to a mod.
    pub shape: Shape,
    /// By rising number.
    pub fields: Vec<FieldSchema>,
    /// It is the game's own, so a mod may give `null` for an optional field.
    pub is_own: bool,
    /// A field at some depth is a file, so reading it from a mod may wait for the disk.
    pub holds_files: bool,
    /// A field at some depth is an asset, so reading it from a mod may wait for the disk too.
    pub holds_assets: bool,
    pub(crate) descriptor: MessageDescriptor,
    /// The positions of the fields whose absence may break a bound or call for a default.
    pub(crate) missed: Vec<usize>,
    pub(crate) scalar_checks: ScalarChecks,
    /// It can contain itself, at some depth.
    pub(crate) is_recursive: bool,
    /// Levels of message types, this one included. A recursive group counts as one level.
    depth: usize,
    pub(crate) empty_size: EmptySize,
}

/// A field of a message.
#[derive(Clone, Debug)]
pub struct FieldSchema {
    /// The name that a mod uses: an identifier of JavaScript.
    pub name: String,
    /// Its number on the wire.
    pub number: u32,
    /// The type of one value: of the field, of a list's items or of a map's values.
    pub item: Type,
    /// How many values it holds.
    pub cardinality: Cardinality,
    /// For a member of a oneof, the position of that oneof's first field.
    pub oneof: Option<usize>,
    /// What it may hold.
    pub bounds: Bounds,
    /// How it appears to a mod.
    pub sdk: Sdk,
    pub(crate) descriptor: FieldDescriptor,
    /// What its type and its bounds allow, if it holds numbers.
    pub(crate) numbers: Option<RangeInclusive<f64>>,
}

/// How many values a field holds.
#[derive(Clone, Debug)]
pub enum Cardinality {
    /// One, which is zero when it is absent.
    Single,
    /// None or one: `optional`, a oneof member, a well-known type or a recursive reference.
    Optional,
    /// A list.
    List,
    /// A map with keys of this type.
    Map(Type),
}

/// The type of one value.
#[derive(Clone, Debug)]
pub enum Type {
    /// `double`.
    Double,
    /// `float`.
    Float,
    /// Any whole number.
    Integer(Integer),
    /// `bool`.
    Bool,
    /// `string`.
    String,
    /// A `string` that encodes the JSON value which a mod sees.
    Json,
    /// `bytes`.
    Bytes,
    /// An enum.
    Enum(Arc<EnumSchema>),
    /// A message.
    Message(MessageRef),
    /// The `null` of a `google.protobuf.Value`.
    Null,
}

/// One of protobuf's ten types of whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// It may be negative.
    pub is_signed: bool,
    /// It has 64 bits, not 32.
    pub is_long: bool,
    /// Its form on the wire.
    pub coding: Coding,
    /// A mod sees it as a decimal string, which preserves all 64 bits.
    pub is_string: bool,
}

/// The form of a whole number on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// `int32`, `int64`, `uint32` and `uint64`.
    Varint,
    /// `sint32` and `sint64`.
    Zigzag,
    /// `fixed32`, `fixed64`, `sfixed32` and `sfixed64`.
    Fixed,
}

/// An enum type.
#[derive(Debug)]
pub struct EnumSchema {
    /// Each value's number and the name that a mod uses, such as `holdRatio` for
    /// `CHART_METRIC_HOLD_RATIO`. An unspecified zero is left out.
    pub values: Vec<(i32, String)>,
    pub(crate) descriptor: EnumDescriptor,
}

impl MessageSchema {
    /// The schema of one of Outrigger's messages.
    pub fn of<M: BuiltIn>() -> &'static Arc<Self> {
        built_in::get_schema(M::NAME)
    }

    /// The package of its file, with which its name starts.
    #[doc(hidden)]
    pub fn get_package(&self) -> &str {
        self.descriptor.package_name()
    }

    /// The fields that mods see.
    pub fn visible(&self) -> impl Iterator<Item = &FieldSchema> + Clone {
        self.fields.iter().filter(|field| !field.sdk.hidden)
    }

    /// The field with this name, as the `.proto` file or as a mod spells it.
    pub(crate) fn find_field(&self, name: &str) -> Option<&FieldSchema> {
        (self.fields.iter()).find(|field| field.name == name || field.descriptor.name() == name)
    }

    /// The `value` field, if this is a wrapper such as `Int32Value` that mods see unwrapped.
    #[doc(hidden)]
    pub fn wrapped_field(&self) -> Option<&FieldSchema> {
        let field = self.fields.first()?;
        let is_single = matches!(field.cardinality, Cardinality::Single);
        (self.shape == Shape::Transparent && is_single).then_some(field)
    }

    /// The position of the field with this number.
    #[inline]
    #[doc(hidden)]
    pub fn position(&self, number: u32) -> Option<usize> {
        // Most messages number their fields from 1, with no gap.
        let usual = (number as usize).wrapping_sub(1);
        if self.fields.get(usual).is_some_and(|it| it.number == number) {
            return Some(usual);
        }
        let found = self.fields.binary_search_by_key(&number, |it| it.number);
        found.ok()
    }
}

impl FieldSchema {
    /// Whether a mod must give it. A flag, a list, a map or a field with a default may be left out.
    pub fn is_required(&self) -> bool {
        match self.cardinality {
            Cardinality::List | Cardinality::Map(_) => self.bounds.min_items() > 0,
            Cardinality::Optional => false,
            Cardinality::Single => {
                (!matches!(self.item, Type::Bool) || self.descriptor.is_required())
                    && self.bounds.default.is_none()
            }
        }
    }

    /// Its name as the `.proto` file spells it.
    #[doc(hidden)]
    pub fn get_proto_name(&self) -> &str {
        self.descriptor.name()
    }

    /// Whether absent differs from zero.
    pub fn is_optional(&self) -> bool {
        matches!(self.cardinality, Cardinality::Optional)
    }
}

impl Integer {
    /// The least and the greatest value that a mod can be given exactly.
    pub fn range(self) -> (i128, i128) {
        let safe = i128::from(MAX_SAFE_INTEGER);
        match (self.is_signed, self.is_long) {
            (true, true) if self.is_string => (i64::MIN.into(), i64::MAX.into()),
            (false, true) if self.is_string => (0, u64::MAX.into()),
            (true, true) => (-safe, safe),
            (false, true) => (0, safe),
            (true, false) => (i32::MIN.into(), i32::MAX.into()),
            (false, false) => (0, u32::MAX.into()),
        }
    }
}

impl EnumSchema {
    /// Its package, and its full name.
    #[doc(hidden)]
    pub fn get_package_and_name(&self) -> (&str, &str) {
        (self.descriptor.package_name(), self.descriptor.full_name())
    }

    /// The name that a mod uses for this number.
    pub fn name_of(&self, number: i32) -> Option<&str> {
        let found = self.values.iter().find(|(known, _)| *known == number);
        found.map(|(_, name)| name.as_str())
    }
}

/// The fields of one message that have been given so far. Members of a oneof share a place.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Given([u64; crate::limits::FIELDS_PER_MESSAGE / 64]);

impl Given {
    /// Returns the bits of the first 64 fields.
    #[inline]
    pub(crate) fn get_first_word_mut(&mut self) -> &mut u64 {
        &mut self.0[0]
    }

    /// False if the field, or another of its oneof, was given before.
    #[inline]
    pub fn insert(&mut self, position: usize, field: &FieldSchema) -> bool {
        let is_new = !self.contains(position, field);
        let place = field.oneof.unwrap_or(position);
        self.0[place / 64] |= 1 << (place % 64);
        is_new
    }

    #[inline]
    pub fn contains(&self, position: usize, field: &FieldSchema) -> bool {
        let place = field.oneof.unwrap_or(position);
        self.0[place / 64] & (1 << (place % 64)) != 0
    }
}
