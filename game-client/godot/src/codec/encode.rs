//! From Variants to protobuf. It checks types and names, and the host then checks the bounds.

use std::sync::Arc;

use godot::global::type_string;
use godot::prelude::*;
use outrigger_proto::Refusal;
use outrigger_proto::schema::wire::{begin_field, end_field, write_key};
use outrigger_proto::schema::{
    Cardinality, EnumSchema, FieldSchema, Flow, Given, Integer, MAX_SAFE_INTEGER, MAX_VALUE_DEPTH,
    MessageSchema, Shape, Type,
};
use outrigger_proto::sdk::{find_by_name, unknown_name};
use prost::encoding::WireType;

use super::{Codec, KIND_KEY, Layout, VALUE_KEY, needs_value_key};
use crate::ffi::get_keyed;

type Result<T = ()> = std::result::Result<T, Refusal>;

struct Encoder<'a> {
    layouts: &'a [Layout],
    output: &'a mut Vec<u8>,
    aliases: &'a mut Vec<(usize, Variant)>,
    depth: usize,
}

impl Codec {
    /// Replaces `output` with the encoding of the Dictionary `value`.
    pub fn encode(
        &mut self,
        schema: &Arc<MessageSchema>,
        value: &Variant,
        output: &mut Vec<u8>,
    ) -> Result {
        let index = self.prepare_layout(schema);
        output.clear();
        self.aliases.clear();
        let mut encoder = Encoder {
            layouts: &self.layouts,
            output,
            aliases: &mut self.aliases,
            depth: 0,
        };
        if !needs_value_key(schema) {
            return encoder.write_message(index, value);
        }
        if value.get_type() != VariantType::DICTIONARY {
            return Err(reject_type("Dictionary", value));
        }
        match get_keyed(value, &VALUE_KEY.to_variant()) {
            Some(value) => encoder.write_message(index, &value),
            None => Err(Refusal::new(VALUE_KEY, "is required, got nothing")),
        }
    }
}

impl<'a> Encoder<'a> {
    fn write_message(&mut self, index: usize, value: &Variant) -> Result {
        if self.depth == MAX_VALUE_DEPTH {
            let message =
                format!("is nested over {MAX_VALUE_DEPTH} levels deep, or contains itself");
            return Err(Refusal::new("", message));
        }
        self.depth += 1;
        let layout = &self.layouts[index];
        match layout.schema.shape {
            Shape::Object if value.get_type() == VariantType::DICTIONARY => {
                self.write_dictionary(layout, value, false)?;
            }
            Shape::Object => self.write_components(layout, value)?,
            Shape::Transparent => self.write_field(layout, 0, value)?,
            Shape::Untagged => {
                let mut fields = layout.schema.fields.iter();
                let index = fields.position(|field| is_natural_type(&field.item, value));
                let index = index.ok_or_else(|| reject_type("a JSON value", value))?;
                self.write_field(layout, index, value)?;
            }
            Shape::Tagged => self.write_tagged(layout, value)?,
        }
        self.depth -= 1;
        Ok(())
    }

    /// Looks up each field by its cached key, and reads the Dictionary's own keys only if some remain.
    fn write_dictionary(&mut self, layout: &'a Layout, value: &Variant, has_kind: bool) -> Result {
        let dictionary = value.to::<AnyDictionary>();
        let mut remaining_count = dictionary.len() - usize::from(has_kind);
        let mut given = Given::default();
        for (index, field) in layout.fields.iter().enumerate() {
            if remaining_count > 0
                && let Some(item) = get_keyed(value, &field.key)
            {
                remaining_count -= 1;
                self.write_property(layout, index, &item, &mut given)?;
            }
        }
        if remaining_count == 0 {
            return Ok(());
        }
        for (key, item) in dictionary.iter_shared() {
            let name = read_text(&key).ok_or_else(|| reject_type("keys of type String", &key))?;
            if has_kind && name == KIND_KEY {
                continue;
            }
            let index = find_field(&layout.schema, &name)?;
            if layout.schema.fields[index].get_proto_name() != name {
                self.write_property(layout, index, &item, &mut given)?;
                if self.depth == 1 {
                    self.aliases.push((index, key));
                }
            }
        }
        Ok(())
    }

    fn write_components(&mut self, layout: &'a Layout, value: &Variant) -> Result {
        const AXES: [&str; 4] = ["x", "y", "z", "w"];
        let mut write = |names: [&str; 4], numbers: &[f64]| {
            let mut given = Given::default();
            names.iter().zip(numbers).try_for_each(|(name, number)| {
                let index = find_field(&layout.schema, name)
                    .map_err(|_| reject_type("Dictionary", value))?;
                self.write_property(layout, index, &number.to_variant(), &mut given)
            })
        };
        match value.get_type() {
            VariantType::VECTOR2 => write(AXES, &value.to::<Vector2>().to_array().map(f64::from)),
            VariantType::VECTOR2I => write(AXES, &value.to::<Vector2i>().to_array().map(f64::from)),
            VariantType::VECTOR3 => write(AXES, &value.to::<Vector3>().to_array().map(f64::from)),
            VariantType::VECTOR3I => write(AXES, &value.to::<Vector3i>().to_array().map(f64::from)),
            VariantType::COLOR => {
                let Color { r, g, b, a } = value.to();
                write(["r", "g", "b", "a"], &[r, g, b, a].map(f64::from))
            }
            _ => Err(reject_type("Dictionary", value)),
        }
    }

    fn write_tagged(&mut self, layout: &'a Layout, value: &Variant) -> Result {
        let is_dictionary = value.get_type() == VariantType::DICTIONARY;
        let kind = is_dictionary.then(|| get_keyed(value, &KIND_KEY.to_variant()));
        let kind = kind.flatten().as_ref().and_then(read_text);
        let kind = kind.ok_or_else(|| reject_type("a Dictionary with a \"kind\"", value))?;
        let index = find_field(&layout.schema, &kind).map_err(|it| it.within(KIND_KEY))?;
        let start = begin_field(layout.schema.fields[index].number, self.output);
        self.write_dictionary(&self.layouts[layout.fields[index].inner_index], value, true)?;
        end_field(start, self.output);
        Ok(())
    }

    #[inline(always)]
    fn write_property(
        &mut self,
        layout: &'a Layout,
        index: usize,
        value: &Variant,
        given: &mut Given,
    ) -> Result {
        let field = &layout.schema.fields[index];
        let result = match value.get_type() {
            VariantType::NIL => Ok(()),
            _ if given.insert(index, field) => self.write_field(layout, index, value),
            _ => Err(Refusal::new(
                "",
                "is set twice, or with another field of its oneof",
            )),
        };
        result.map_err(|error| error.within(field.get_proto_name()))
    }

    #[inline]
    fn write_field(&mut self, layout: &'a Layout, index: usize, value: &Variant) -> Result {
        let (field, inner_index) = (
            &layout.schema.fields[index],
            layout.fields[index].inner_index,
        );
        match &field.cardinality {
            Cardinality::Single | Cardinality::Optional => {
                self.write_record(field.number, field, inner_index, value)
            }
            Cardinality::List if field.item.wire_type() == WireType::LengthDelimited => {
                visit_items(value, |item| {
                    self.write_record(field.number, field, inner_index, item)
                })
            }
            Cardinality::List => {
                let start = begin_field(field.number, self.output);
                visit_items(value, |item| write_scalar(&field.item, item, self.output))?;
                end_field(start, self.output);
                Ok(())
            }
            Cardinality::Map(key_type) => {
                let entries = value.try_to::<AnyDictionary>();
                let entries = entries.map_err(|_| reject_type("Dictionary", value))?;
                for (key, item) in entries.iter_shared() {
                    let start = begin_field(field.number, self.output);
                    write_map_key(key_type, &key, self.output)?;
                    let result = self.write_record(2, field, inner_index, &item);
                    result.map_err(|error| error.within(&key.to_string()))?;
                    end_field(start, self.output);
                }
                Ok(())
            }
        }
    }

    /// Writes one item of `field` under the field number `number`.
    #[inline(always)]
    fn write_record(
        &mut self,
        number: u32,
        field: &FieldSchema,
        inner_index: usize,
        value: &Variant,
    ) -> Result {
        match field.item {
            Type::Message(_) => {
                let start = begin_field(number, self.output);
                self.write_message(inner_index, value)?;
                end_field(start, self.output);
                Ok(())
            }
            Type::String if field.bounds.color && value.get_type() == VariantType::COLOR => {
                let text = format!("#{}", value.to::<Color>().to_html());
                write_plain_record(number, &field.item, &text.to_variant(), self.output)
            }
            _ => write_plain_record(number, &field.item, value, self.output),
        }
    }
}

fn write_map_key(key_type: &Type, key: &Variant, output: &mut Vec<u8>) -> Result {
    // JSON has only strings for keys.
    let is_integer = matches!(key_type, Type::Integer(_));
    let parsed = is_integer
        .then(|| read_text(key)?.parse::<i64>().ok())
        .flatten();
    let parsed = parsed.map(|number| number.to_variant());
    let result = write_plain_record(1, key_type, parsed.as_ref().unwrap_or(key), output);
    result.map_err(|error| Refusal::new("", format!("a key {}", error.problem)))
}

/// Writes a key and a value that is not a message.
#[inline(always)]
fn write_plain_record(
    number: u32,
    item_type: &Type,
    value: &Variant,
    output: &mut Vec<u8>,
) -> Result {
    if item_type.wire_type() != WireType::LengthDelimited {
        write_key(number, item_type.wire_type(), output);
        return write_scalar(item_type, value, output);
    }
    let start = begin_field(number, output);
    if let Type::Bytes = item_type {
        // For a packed array, `try_to` would convert any type.
        if value.get_type() != VariantType::PACKED_BYTE_ARRAY {
            return Err(reject_type("PackedByteArray", value));
        }
        output.extend(value.to::<PackedByteArray>().as_slice());
    } else {
        let text = read_string(value).ok_or_else(|| reject_type("String", value))?;
        for character in text.chars() {
            match character.is_ascii() {
                true => output.push(*character as u8),
                false => output.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
    }
    end_field(start, output);
    Ok(())
}

/// Writes a number, a boolean, an enum or a null, without its key.
#[inline(always)]
fn write_scalar(item_type: &Type, value: &Variant, output: &mut Vec<u8>) -> Result {
    match (item_type, value.get_type()) {
        (Type::Double | Type::Float, VariantType::FLOAT) => {
            item_type.write_number(value.to(), output)
        }
        (Type::Double | Type::Float, VariantType::INT) => {
            item_type.write_number(value.to::<i64>() as f64, output)
        }
        (Type::Double | Type::Float, _) => return Err(reject_type("float", value)),
        (Type::Integer(integer), _) => {
            item_type.write_integer(read_integer(*integer, value)?, output)
        }
        (Type::Enum(schema), _) => {
            item_type.write_integer(read_enum(schema, value)?.into(), output)
        }
        (Type::Bool, VariantType::BOOL) => output.push(value.to::<bool>().into()),
        (Type::Null, _) => output.push(0),
        _ => return Err(reject_type("bool", value)),
    }
    Ok(())
}

#[inline]
fn read_integer(integer: Integer, value: &Variant) -> Result<i128> {
    let number = match value.get_type() {
        // GDScript has no unsigned type, so a negative `int` stands for its bits.
        VariantType::INT if integer.is_string && !integer.is_signed => {
            Some((value.to::<i64>() as u64).into())
        }
        VariantType::INT => Some(value.to::<i64>().into()),
        VariantType::FLOAT => Some(value.to::<f64>())
            .filter(|it| it.fract() == 0.0 && it.abs() <= MAX_SAFE_INTEGER as f64)
            .map(|it| it as i128),
        _ => read_text(value)
            .filter(|_| integer.is_string)
            .and_then(|it| it.parse().ok()),
    };
    let (number, (min, max)) = (
        number.ok_or_else(|| reject_type("int", value))?,
        integer.range(),
    );
    match (min..=max).contains(&number) {
        true => Ok(number),
        false => Err(Refusal::new(
            "",
            format!("must be from {min} to {max}, got {number}"),
        )),
    }
}

fn read_enum(schema: &EnumSchema, value: &Variant) -> Result<i32> {
    let values = schema
        .values
        .iter()
        .map(|(number, name)| (*number, name.as_str()));
    match read_text(value) {
        Some(name) if name.is_empty() => Ok(0),
        Some(name) => find_by_name(values.clone(), &name, Flow::ToMod)
            .ok_or_else(|| Refusal::new("", unknown_name("value", &name, values.map(|it| it.1)))),
        None => (value.try_to()).map_err(|_| reject_type("an enum's name or number", value)),
    }
}

#[inline]
fn read_string(value: &Variant) -> Option<GString> {
    match value.get_type() {
        VariantType::STRING => Some(value.to()),
        VariantType::STRING_NAME | VariantType::NODE_PATH => Some(value.stringify()),
        _ => None,
    }
}

fn read_text(value: &Variant) -> Option<String> {
    read_string(value).map(|text| text.chars().iter().collect())
}

/// Finds a field by its name in the `.proto` file, or else by the name that mods use.
fn find_field(schema: &MessageSchema, name: &str) -> Result<usize> {
    let fields = schema
        .fields
        .iter()
        .enumerate()
        .filter(|it| !it.1.sdk.hidden);
    let proto_names = fields
        .clone()
        .map(|(index, it)| (index, it.get_proto_name()));
    find_by_name(proto_names.clone(), name, Flow::ToMod)
        .or_else(|| {
            find_by_name(
                fields.map(|(index, it)| (index, &*it.name)),
                name,
                Flow::ToMod,
            )
        })
        .ok_or_else(|| Refusal::new("", unknown_name("field", name, proto_names.map(|it| it.1))))
}

/// Calls `visit` with each item of any kind of array.
fn visit_items(value: &Variant, mut visit: impl FnMut(&Variant) -> Result) -> Result {
    let mut visit = |(index, item): (usize, Variant)| visit(&item).map_err(|it| it.at(index));
    macro_rules! visit_packed {
        ($array:ty) => {{
            let array = value.to::<$array>();
            let items = array.as_slice().iter().map(ToGodot::to_variant);
            items.enumerate().try_for_each(&mut visit)
        }};
    }
    match value.get_type() {
        VariantType::PACKED_FLOAT32_ARRAY => visit_packed!(PackedFloat32Array),
        VariantType::PACKED_FLOAT64_ARRAY => visit_packed!(PackedFloat64Array),
        VariantType::PACKED_INT32_ARRAY => visit_packed!(PackedInt32Array),
        VariantType::PACKED_INT64_ARRAY => visit_packed!(PackedInt64Array),
        _ => {
            let array = value.try_to_relaxed::<AnyArray>();
            let array = array.map_err(|_| reject_type("Array", value))?;
            (0..array.len()).try_for_each(|index| visit((index, array.at(index))))
        }
    }
}

/// Whether `value` selects the member of an untagged oneof that has this type.
fn is_natural_type(item_type: &Type, value: &Variant) -> bool {
    match (item_type, value.get_type()) {
        (Type::Null, VariantType::NIL)
        | (Type::Bool, VariantType::BOOL)
        | (Type::Double, VariantType::INT | VariantType::FLOAT) => true,
        (Type::String, _) => read_string(value).is_some(),
        (Type::Message(inner), value_type) => match (inner.shape, inner.fields.first()) {
            (Shape::Transparent, Some(field)) if matches!(field.cardinality, Cardinality::List) => {
                value.try_to_relaxed::<AnyArray>().is_ok()
            }
            _ => value_type == VariantType::DICTIONARY,
        },
        _ => false,
    }
}

#[cold]
fn reject_type(expected: &str, value: &Variant) -> Refusal {
    let type_name = type_string(value.get_type().ord().into());
    // A container may be huge, and printing an object runs its script.
    let detail = match value.get_type() {
        VariantType::INT | VariantType::FLOAT | VariantType::BOOL => format!(" {value}"),
        _ => read_text(value)
            .map_or_else(String::new, |text| format!(" {:?}", format!("{text:.64}"))),
    };
    Refusal::new("", format!("must be {expected}, got {type_name}{detail}"))
}
