//! From a checked protobuf message to Variants.

use std::sync::Arc;

use godot::prelude::*;
use outrigger_proto::BuiltIn;
use outrigger_proto::contract::Entry;
use outrigger_proto::rule::widen_float;
use outrigger_proto::schema::wire::{self, Item};
use outrigger_proto::schema::{Cardinality, FieldSchema, MessageSchema, Shape, Type};

use super::{Codec, FieldLayout, KIND_KEY, Layout, VALUE_KEY, needs_value_key};
use crate::ffi::set_keyed;

/// A message with more fields allocates its table of records.
const INLINE_FIELD_COUNT: usize = 16;

/// Whether a script may change the decoded Dictionaries and Arrays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Mutable,
    /// For a value that is cached, and so shared among callers.
    ReadOnly,
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    layouts: &'a [Layout],
    access: Access,
}

/// Storage for the records of each field of one message.
#[derive(Default)]
struct RunTable<'a> {
    inline: [&'a [u8]; INLINE_FIELD_COUNT],
    allocated: Vec<&'a [u8]>,
}

impl<'a> RunTable<'a> {
    /// Returns the records of `encoded`, in the order of the schema's fields.
    #[inline(always)]
    fn fill(&mut self, schema: &MessageSchema, mut encoded: &'a [u8]) -> &[&'a [u8]] {
        let field_count = schema.fields.len();
        let runs = self.inline.get_mut(..field_count).unwrap_or_else(|| {
            self.allocated.resize(field_count, &[]);
            &mut self.allocated
        });
        while let Some((number, run)) = wire::next_run(&mut encoded) {
            if let Some(index) = schema.position(number) {
                runs[index] = run;
            }
        }
        runs
    }
}

impl Codec {
    /// Returns a Dictionary with every field.
    pub fn decode(
        &mut self,
        schema: &Arc<MessageSchema>,
        encoded: &[u8],
        access: Access,
    ) -> Variant {
        let index = self.prepare_layout(schema);
        let layouts = &self.layouts[..];
        let value = Decoder { layouts, access }.read_message(index, encoded, None);
        match needs_value_key(schema) {
            true => access.finish_dictionary(vdict! { VALUE_KEY => &value }.to_variant()),
            false => value,
        }
    }

    /// Sets each writable field that differs between `before` and `after` in `message`, which is
    /// the Dictionary that was last encoded, as `before`.
    pub fn write_changes(
        &mut self,
        rule: &Entry,
        [before, after]: [&[u8]; 2],
        message: &mut Variant,
    ) {
        let index = self.prepare_layout(&rule.payload);
        let (layouts, access) = (&self.layouts[..], Access::Mutable);
        let Layout { schema, fields } = &layouts[index];
        let (mut old_runs, mut new_runs) = (RunTable::default(), RunTable::default());
        let (old_runs, new_runs) = (old_runs.fill(schema, before), new_runs.fill(schema, after));
        for (index, field) in schema.fields.iter().enumerate() {
            if old_runs[index] != new_runs[index] && rule.is_writable(field) {
                let alias = self.aliases.iter().find(|it| it.0 == index);
                let key = alias.map_or(&fields[index].key, |it| &it.1);
                let decoder = Decoder { layouts, access };
                let value = decoder.read_field(field, &fields[index], new_runs[index]);
                set_keyed(message, key, &value);
            }
        }
    }

    /// As [`decode`](Self::decode), for one of Outrigger's messages.
    pub fn convert_message<M: BuiltIn>(&mut self, message: &M, access: Access) -> Variant {
        self.decode(MessageSchema::of::<M>(), &message.encode_to_vec(), access)
    }
}

impl Access {
    pub fn finish_dictionary(self, dictionary: Variant) -> Variant {
        if self == Self::ReadOnly {
            drop(dictionary.to::<AnyDictionary>().into_read_only());
        }
        dictionary
    }

    pub fn create_array(self, items: impl Iterator<Item = Variant>) -> Variant {
        let array = VarArray::from(&Vec::from_iter(items)[..]);
        match self {
            Self::Mutable => array.to_variant(),
            Self::ReadOnly => array.into_read_only().to_variant(),
        }
    }
}

/// Godot would end the string at a zero byte.
pub fn convert_string(text: &str) -> GString {
    match text.contains('\0') {
        true => text.replace('\0', "\u{fffd}").as_str().into(),
        false => text.into(),
    }
}

pub fn convert_text(text: &str) -> Variant {
    convert_string(text).to_variant()
}

impl Decoder<'_> {
    /// `kind` is the name of the variant, if the message is part of a tagged one.
    fn read_message(self, index: usize, encoded: &[u8], kind: Option<&str>) -> Variant {
        let Layout { schema, fields } = &self.layouts[index];
        let mut runs = RunTable::default();
        let runs = runs.fill(schema, encoded);
        let read_field =
            |index: usize| self.read_field(&schema.fields[index], &fields[index], runs[index]);
        let find_chosen = || runs.iter().position(|run| !run.is_empty());
        match schema.shape {
            Shape::Transparent => read_field(0),
            Shape::Untagged => find_chosen().map(read_field).unwrap_or_default(),
            Shape::Tagged => find_chosen().map_or_else(Variant::nil, |index| {
                let field = &schema.fields[index];
                match read_single_item(field, runs[index]) {
                    Item::Message(_, encoded) => {
                        self.read_message(fields[index].inner_index, encoded, Some(&field.name))
                    }
                    _ => Variant::nil(),
                }
            }),
            Shape::Object => {
                let mut dictionary = VarDictionary::new().to_variant();
                if let Some(kind) = kind {
                    set_keyed(&mut dictionary, &KIND_KEY.to_variant(), &kind.to_variant());
                }
                for index in (0..fields.len()).filter(|&it| !schema.fields[it].sdk.hidden) {
                    set_keyed(&mut dictionary, &fields[index].key, &read_field(index));
                }
                self.access.finish_dictionary(dictionary)
            }
        }
    }

    #[inline]
    fn read_field(self, field: &FieldSchema, layout: &FieldLayout, run: &[u8]) -> Variant {
        match &field.cardinality {
            Cardinality::Optional if run.is_empty() => Variant::nil(),
            Cardinality::Optional | Cardinality::Single => {
                self.convert_item(layout, read_single_item(field, run))
            }
            Cardinality::List => self.read_list(field, layout, run),
            Cardinality::Map(key_type) => {
                let mut dictionary = VarDictionary::new().to_variant();
                for (key, item) in wire::entries(key_type, &field.item, run).flatten() {
                    let key = self.convert_item(layout, key);
                    set_keyed(&mut dictionary, &key, &self.convert_item(layout, item));
                }
                self.access.finish_dictionary(dictionary)
            }
        }
    }

    fn read_list(self, field: &FieldSchema, layout: &FieldLayout, run: &[u8]) -> Variant {
        let items = wire::items(&field.item, run).flatten();
        macro_rules! pack {
            ($variant:ident as $element:ty) => {{
                let numbers = items.map(|item| match item {
                    Item::$variant(number) => number as $element,
                    _ => unreachable!("every item has the field's type"),
                });
                PackedArray::<$element>::from(&Vec::from_iter(numbers)[..]).to_variant()
            }};
        }
        match field.item {
            Type::Double => pack!(Double as f64),
            Type::Float => pack!(Float as f32),
            Type::Integer(it) if it.is_signed && !it.is_long => pack!(Integer as i32),
            Type::Integer(_) => pack!(Integer as i64),
            _ => (self.access).create_array(items.map(|item| self.convert_item(layout, item))),
        }
    }

    #[inline(always)]
    fn convert_item(self, layout: &FieldLayout, item: Item) -> Variant {
        match item {
            Item::Null => Variant::nil(),
            Item::Double(number) => number.to_variant(),
            Item::Float(number) => widen_float(number).to_variant(),
            Item::Integer(number) => (number as i64).to_variant(),
            Item::Bool(flag) => flag.to_variant(),
            Item::Text(text) => convert_text(text),
            Item::Bytes(bytes) => PackedByteArray::from(bytes).to_variant(),
            Item::Enum(schema, number) => {
                let index = schema.values.iter().position(|it| it.0 == number);
                index.map_or_else(|| "".to_variant(), |it| layout.enum_names[it].clone())
            }
            Item::Message(_, encoded) => self.read_message(layout.inner_index, encoded, None),
        }
    }
}

/// A checked message has at most one record of a field that is not a list or a map.
#[inline(always)]
fn read_single_item<'a>(field: &'a FieldSchema, run: &'a [u8]) -> Item<'a> {
    let item = wire::items(&field.item, run).next().flatten();
    item.unwrap_or_else(|| field.item.zero())
}
