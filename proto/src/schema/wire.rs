//! Protobuf's encoding, read in place and written in place. Nothing here allocates.

use std::ops::RangeInclusive;

use prost::encoding::WireType;

use super::{Coding, EnumSchema, Integer, MessageSchema, Type};

/// A value whose type is not known yet.
#[derive(Clone, Copy)]
pub(crate) enum Raw<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32(u32),
    Bytes(&'a [u8]),
}

/// One value of a field.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Double(f64),
    Float(f32),
    Integer(i128),
    Null,
    Bool(bool),
    Text(&'a str),
    Bytes(&'a [u8]),
    Enum(&'a EnumSchema, i32),
    Message(&'a MessageSchema, &'a [u8]),
}

/// The next field's number and value. `None` if the bytes are empty or damaged.
#[inline(always)]
pub(crate) fn next_record<'a>(bytes: &mut &'a [u8]) -> Option<(u32, Raw<'a>)> {
    let key = next_varint(bytes)?;
    Some((u32::try_from(key >> 3).ok()?, next_raw(key & 7, bytes)?))
}

#[inline(always)]
pub(crate) fn next_varint(bytes: &mut &[u8]) -> Option<u64> {
    let whole = *bytes;
    let (value, rest) = match *whole {
        [first @ 0..=0x7f, ref rest @ ..] => (u64::from(first), rest),
        // The key of each game-defined event, call and rule has two bytes.
        [first, second @ 0..=0x7f, ref rest @ ..] => {
            (u64::from(first & 0x7f) | u64::from(second) << 7, rest)
        }
        [] => return None,
        _ => split_long_varint(whole)?,
    };
    *bytes = rest;
    Some(value)
}

/// prost's would allocate its error.
#[inline]
fn split_long_varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return (index < 9 || byte < 2).then_some((value, &bytes[index + 1..]));
        }
    }
    None
}

#[inline(always)]
pub(crate) fn next_raw<'a>(wire_type: u64, bytes: &mut &'a [u8]) -> Option<Raw<'a>> {
    Some(match wire_type {
        0 => Raw::Varint(next_varint(bytes)?),
        1 => Raw::Fixed64(u64::from_le_bytes(next_array(bytes)?)),
        2 => Raw::Bytes(next_bytes(bytes)?),
        5 => Raw::Fixed32(u32::from_le_bytes(next_array(bytes)?)),
        _ => return None,
    })
}

#[inline(always)]
pub(crate) fn next_array<const LENGTH: usize>(bytes: &mut &[u8]) -> Option<[u8; LENGTH]> {
    bytes.split_off(..LENGTH)?.try_into().ok()
}

/// Reads a length, and then that many bytes.
#[inline(always)]
pub(crate) fn next_bytes<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(next_varint(bytes)?).ok()?;
    bytes.split_off(..length)
}

/// prost's takes several times as long on a `Vec`, since it appends each byte as a slice.
#[inline]
fn write_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Appends the key of a record.
#[inline]
pub fn write_key(number: u32, wire_type: WireType, out: &mut Vec<u8>) {
    write_varint(u64::from(number) << 3 | wire_type as u64, out);
}

/// Appends a length-delimited field.
#[inline]
pub fn write_bytes_field(number: u32, bytes: &[u8], out: &mut Vec<u8>) {
    write_key(number, WireType::LengthDelimited, out);
    write_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

/// The encoded message without its record of this field: what precedes that, and what follows.
pub fn without_field(message: &[u8], field: u32) -> [&[u8]; 2] {
    let (mut from, mut rest) = (message, message);
    while let Some((number, _)) = next_record(&mut rest) {
        if number == field {
            return [&message[..message.len() - from.len()], rest];
        }
        from = rest;
    }
    [message, &[]]
}

/// How many numbers a packed list has, if `numbers` holds them all.
pub(crate) fn count_within(
    item: &Type,
    mut packed: &[u8],
    numbers: &RangeInclusive<f64>,
) -> Option<usize> {
    let (wire_type, mut count) = (item.wire_type() as u64, 0);
    while !packed.is_empty() {
        let number = item.read_number(next_raw(wire_type, &mut packed)?)?;
        count += numbers.contains(&number).then_some(1)?;
    }
    Some(count)
}

/// The next field's number, and all the records in a row that have it.
#[inline]
pub fn next_run<'a>(bytes: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let whole = *bytes;
    let (number, _) = next_record(bytes)?;
    let mut ahead = *bytes;
    while let Some(key) = next_varint(&mut ahead)
        && key >> 3 == u64::from(number)
        && next_raw(key & 7, &mut ahead).is_some()
    {
        *bytes = ahead;
    }
    Some((number, &whole[..whole.len() - bytes.len()]))
}

/// The values in a run, packed or not. One of another type is `None`, and the last.
pub fn items<'a>(item: &'a Type, run: &'a [u8]) -> impl Iterator<Item = Option<Item<'a>>> + Clone {
    let (mut records, mut packed) = (run, &[][..]);
    let wire_type = item.wire_type();
    std::iter::from_fn(move || {
        let raw = loop {
            if !packed.is_empty() {
                break next_raw(wire_type as u64, &mut packed);
            }
            match next_record(&mut records)?.1 {
                Raw::Bytes(bytes) if wire_type != WireType::LengthDelimited => packed = bytes,
                raw => break Some(raw),
            }
        };
        let value = raw.and_then(|raw| item.read(raw));
        if value.is_none() {
            (records, packed) = (&[], &[]);
        }
        Some(value)
    })
}

/// The keys and values in a map's run. A damaged entry is `None`.
pub fn entries<'a>(
    key: &'a Type,
    value: &'a Type,
    mut run: &'a [u8],
) -> impl Iterator<Item = Option<(Item<'a>, Item<'a>)>> + Clone {
    std::iter::from_fn(move || next_record(&mut run)).map(move |(_, raw)| {
        let Raw::Bytes(mut entry) = raw else {
            return None;
        };
        let (mut given_key, mut given_value) = (None, None);
        while !entry.is_empty() {
            match next_record(&mut entry)? {
                (1, raw) if given_key.is_none() => given_key = Some(key.read(raw)?),
                (2, raw) if given_value.is_none() => given_value = Some(value.read(raw)?),
                _ => return None,
            }
        }
        Some((
            given_key.unwrap_or(key.zero()),
            given_value.unwrap_or(value.zero()),
        ))
    })
}

impl Type {
    #[doc(hidden)]
    #[inline]
    pub fn wire_type(&self) -> WireType {
        match self {
            Self::Double => WireType::SixtyFourBit,
            Self::Float => WireType::ThirtyTwoBit,
            Self::Integer(integer) => match (integer.coding, integer.is_long) {
                (Coding::Fixed, true) => WireType::SixtyFourBit,
                (Coding::Fixed, false) => WireType::ThirtyTwoBit,
                _ => WireType::Varint,
            },
            Self::Bool | Self::Enum(_) | Self::Null => WireType::Varint,
            _ => WireType::LengthDelimited,
        }
    }

    /// What an absent field stands for.
    #[doc(hidden)]
    pub fn zero(&self) -> Item<'_> {
        match self {
            Self::Double => Item::Double(0.0),
            Self::Float => Item::Float(0.0),
            Self::Integer(_) => Item::Integer(0),
            Self::Bool => Item::Bool(false),
            Self::Null => Item::Null,
            Self::String => Item::Text(""),
            Self::Json => Item::Text("null"),
            Self::Bytes => Item::Bytes(&[]),
            Self::Enum(values) => Item::Enum(values, 0),
            Self::Message(schema) => Item::Message(schema, &[]),
        }
    }

    #[inline]
    pub(crate) fn read<'a>(&'a self, raw: Raw<'a>) -> Option<Item<'a>> {
        Some(match (self, raw) {
            (Self::Double, Raw::Fixed64(bits)) => Item::Double(f64::from_bits(bits)),
            (Self::Float, Raw::Fixed32(bits)) => Item::Float(f32::from_bits(bits)),
            (Self::Integer(integer), raw) => Item::Integer(integer.read(raw)?),
            (Self::Bool, Raw::Varint(bits)) => Item::Bool(bits != 0),
            (Self::Null, Raw::Varint(_)) => Item::Null,
            (Self::Enum(values), Raw::Varint(bits)) => {
                Item::Enum(values, i32::try_from(bits as i64).ok()?)
            }
            (Self::String | Self::Json, Raw::Bytes(text)) => Item::Text(str::from_utf8(text).ok()?),
            (Self::Bytes, Raw::Bytes(bytes)) => Item::Bytes(bytes),
            (Self::Message(schema), Raw::Bytes(bytes)) => Item::Message(schema, bytes),
            _ => return None,
        })
    }

    /// Beyond the integers that a mod can be given, it is rounded.
    #[inline(always)]
    pub(crate) fn read_number(&self, raw: Raw) -> Option<f64> {
        match (self, raw) {
            (Self::Double, Raw::Fixed64(bits)) => Some(f64::from_bits(bits)),
            (Self::Float, Raw::Fixed32(bits)) => Some(f32::from_bits(bits).into()),
            (Self::Integer(integer), raw) => Some(i64::try_from(integer.read(raw)?).ok()? as f64),
            _ => None,
        }
    }

    /// Writes a number, a flag or an enum's number, without its key.
    #[doc(hidden)]
    #[inline(always)]
    pub fn write_number(&self, number: f64, out: &mut Vec<u8>) {
        match self {
            Self::Double => out.extend_from_slice(&number.to_le_bytes()),
            Self::Float => out.extend_from_slice(&(number as f32).to_le_bytes()),
            // The conversion to `i128` is a library call, and only a `uint64` needs it.
            _ if number < i64::MAX as f64 => self.write_integer((number as i64).into(), out),
            _ => self.write_integer(number as i128, out),
        }
    }

    /// As [`write_number`](Self::write_number), for an integer within this type's range.
    #[doc(hidden)]
    #[inline]
    pub fn write_integer(&self, number: i128, out: &mut Vec<u8>) {
        let bits = number as i64;
        match (self, self.wire_type()) {
            (_, WireType::SixtyFourBit) => out.extend(bits.to_le_bytes()),
            (_, WireType::ThirtyTwoBit) => out.extend((bits as u32).to_le_bytes()),
            (Self::Integer(integer), _) if integer.coding == Coding::Zigzag => {
                write_varint(((bits << 1) ^ (bits >> 63)) as u64, out)
            }
            _ => write_varint(bits as u64, out),
        }
    }

    /// As [`write_number`](Self::write_number), with the key.
    #[inline(always)]
    pub(crate) fn write_field(&self, field: u32, number: f64, out: &mut Vec<u8>) {
        write_key(field, self.wire_type(), out);
        self.write_number(number, out);
    }
}

impl Integer {
    #[inline(always)]
    fn read(self, raw: Raw) -> Option<i128> {
        Some(match (self.coding, raw, self.is_signed) {
            (Coding::Varint, Raw::Varint(bits), true) => (bits as i64).into(),
            (Coding::Varint, Raw::Varint(bits), false) => bits.into(),
            (Coding::Zigzag, Raw::Varint(bits), _) => {
                ((bits >> 1) as i64 ^ -((bits & 1) as i64)).into()
            }
            (Coding::Fixed, Raw::Fixed64(bits), true) if self.is_long => (bits as i64).into(),
            (Coding::Fixed, Raw::Fixed64(bits), false) if self.is_long => bits.into(),
            (Coding::Fixed, Raw::Fixed32(bits), true) if !self.is_long => (bits as i32).into(),
            (Coding::Fixed, Raw::Fixed32(bits), false) if !self.is_long => bits.into(),
            _ => return None,
        })
    }
}

/// Starts a field whose length is not known yet. Give what it returns to [`end_field`].
#[inline]
pub fn begin_field(number: u32, out: &mut Vec<u8>) -> usize {
    write_key(number, WireType::LengthDelimited, out);
    out.push(0);
    out.len()
}

/// Writes the field's length before it. Most take the one byte that was left for that.
#[inline]
pub fn end_field(start: usize, out: &mut Vec<u8>) {
    match out.len() - start {
        length @ 0..=0x7f => out[start - 1] = length as u8,
        _ => end_long_field(start, out),
    }
}

fn end_long_field(start: usize, out: &mut Vec<u8>) {
    let end = out.len();
    write_varint((end - start) as u64, out);
    out[start - 1] = out.remove(end);
    let moved = out.len() - end;
    out[start..].rotate_right(moved);
}

impl Item<'_> {
    /// A map's key as JSON names it.
    pub fn as_key(&self) -> &dyn std::fmt::Display {
        match self {
            Self::Text(text) => text,
            Self::Integer(number) => number,
            Self::Bool(flag) => flag,
            _ => &"",
        }
    }
}
