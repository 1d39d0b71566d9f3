//! Rewrites any valid protobuf encoding into the one form that the checks and codecs read.
//!
//! As in protobuf's parsers, unknown fields are skipped, the last scalar or oneof member wins,
//! repeated occurrences of a message are merged, and the parts of a list are concatenated.
//!
//! The input and the output share one buffer, so merging needs no other allocation. Every function
//! returns `None` for a malformed encoding.

use std::ops::Range;

use prost::encoding::{WireType, encode_key, encode_varint};

use super::wire::{Raw, begin_field, end_field, next_raw, next_varint};
use super::{Cardinality, Coding, FieldSchema, Given, MAX_VALUE_DEPTH, MessageSchema, Type};

/// A range of the buffer.
type Span = Range<usize>;

struct Record {
    number: u32,
    wire_type: WireType,
    /// Excludes the key and any length prefix.
    value: Span,
}

struct Normalizer<'a> {
    buffer: &'a mut Vec<u8>,
    depth: usize,
}

impl MessageSchema {
    /// Overwrites `buffer` and returns the part of it that holds the normalized message.
    pub(crate) fn normalize<'a>(
        &self,
        encoded: &[u8],
        buffer: &'a mut Vec<u8>,
    ) -> Option<&'a [u8]> {
        buffer.clear();
        buffer.extend_from_slice(encoded);
        Normalizer { buffer, depth: 0 }.write_message(self, 0..encoded.len())?;
        Some(&buffer[encoded.len()..])
    }
}

impl Normalizer<'_> {
    fn write_message(&mut self, schema: &MessageSchema, mut rest: Span) -> Option<()> {
        if self.depth == MAX_VALUE_DEPTH {
            return None;
        }
        self.depth += 1;
        let mut written = Given::default();
        while !rest.is_empty() {
            let records = rest.clone();
            let Some(index) = schema.position(self.read_record(&mut rest)?.number) else {
                continue;
            };
            let field = &schema.fields[index];
            if !written.insert(index, field) {
                continue;
            }
            match &field.cardinality {
                Cardinality::List | Cardinality::Map(_) => self.write_repeated(field, records)?,
                _ => {
                    let (field, records) = self.find_last_member(schema, field, records)?;
                    self.write_singular(field.number, &field.item, records)?;
                }
            }
        }
        self.depth -= 1;
        Some(())
    }

    /// The member of `field`'s oneof that is set last, and the records since it replaced another.
    fn find_last_member<'s>(
        &self,
        schema: &'s MessageSchema,
        field: &'s FieldSchema,
        mut rest: Span,
    ) -> Option<(&'s FieldSchema, Span)> {
        let mut last = (field, rest.clone());
        while field.oneof.is_some() && !rest.is_empty() {
            let records = rest.clone();
            let index = schema.position(self.read_record(&mut rest)?.number);
            if let Some(member) = index.map(|index| &schema.fields[index])
                && member.oneof == field.oneof
                && member.number != last.0.number
            {
                last = (member, records);
            }
        }
        Some(last)
    }

    fn write_singular(&mut self, number: u32, kind: &Type, records: Span) -> Option<()> {
        let (mut last, mut count) = (None, 0);
        self.visit_records(number, records.clone(), |_, record| {
            (last, count) = (Some(record.value), count + 1);
            (record.wire_type == kind.wire_type()).then_some(())
        })?;
        match (kind, last) {
            (_, None) => Some(()),
            // Merging messages is parsing their concatenation.
            (Type::Message(_), _) if count > 1 => {
                let start = self.buffer.len();
                self.visit_records(number, records, |this, record| {
                    this.buffer.extend_from_within(record.value);
                    Some(())
                })?;
                let merged = start..self.buffer.len();
                self.write_record(number, kind, merged.clone())?;
                self.buffer.drain(merged);
                Some(())
            }
            (_, Some(value)) => self.write_record(number, kind, value),
        }
    }

    fn write_repeated(&mut self, field: &FieldSchema, records: Span) -> Option<()> {
        let (number, kind) = (field.number, &field.item);
        self.visit_records(number, records, |this, mut record| {
            let is_delimited = record.wire_type == WireType::LengthDelimited;
            match &field.cardinality {
                Cardinality::Map(key_kind) if is_delimited => {
                    let start = begin_field(number, this.buffer);
                    this.write_singular(1, key_kind, record.value.clone())?;
                    this.write_singular(2, kind, record.value)?;
                    end_field(start, this.buffer);
                    Some(())
                }
                Cardinality::List if record.wire_type == kind.wire_type() => {
                    this.write_record(number, kind, record.value)
                }
                Cardinality::List if is_delimited => {
                    let start = begin_field(number, this.buffer);
                    while !record.value.is_empty() {
                        let item = this.read_value(kind.wire_type(), &mut record.value)?;
                        this.write_value(kind, item)?;
                    }
                    end_field(start, this.buffer);
                    Some(())
                }
                _ => None,
            }
        })
    }

    fn write_record(&mut self, number: u32, kind: &Type, value: Span) -> Option<()> {
        if kind.wire_type() != WireType::LengthDelimited {
            encode_key(number, kind.wire_type(), self.buffer);
            return self.write_value(kind, value);
        }
        let start = begin_field(number, self.buffer);
        self.write_value(kind, value)?;
        end_field(start, self.buffer);
        Some(())
    }

    fn write_value(&mut self, kind: &Type, value: Span) -> Option<()> {
        let is_int32 = match kind {
            Type::Message(inner) => return self.write_message(inner, value),
            Type::Integer(it) => it.is_signed && !it.is_long && it.coding == Coding::Varint,
            _ => matches!(kind, Type::Enum(_)),
        };
        // Some encoders write a negative `int32` in five bytes, with no sign extension.
        let bits = is_int32.then(|| next_varint(&mut &self.buffer[value.clone()]));
        match bits.flatten().and_then(|bits| u32::try_from(bits).ok()) {
            Some(bits) => encode_varint(bits as i32 as u64, self.buffer),
            None => self.buffer.extend_from_within(value),
        }
        Some(())
    }

    fn visit_records(
        &mut self,
        number: u32,
        mut rest: Span,
        mut visit: impl FnMut(&mut Self, Record) -> Option<()>,
    ) -> Option<()> {
        while !rest.is_empty() {
            let record = self.read_record(&mut rest)?;
            if record.number == number {
                visit(self, record)?;
            }
        }
        Some(())
    }

    /// Reads the first record of `rest`. A group, with all of its content, is one record.
    fn read_record(&self, rest: &mut Span) -> Option<Record> {
        let record = self.read_tag_and_value(rest)?;
        let (mut wire_type, mut open_groups) = (record.wire_type, 0_usize);
        loop {
            match wire_type {
                WireType::StartGroup => open_groups += 1,
                WireType::EndGroup => open_groups = open_groups.checked_sub(1)?,
                _ => {}
            }
            if open_groups == 0 {
                return Some(record);
            }
            wire_type = self.read_tag_and_value(rest)?.wire_type;
        }
    }

    fn read_tag_and_value(&self, rest: &mut Span) -> Option<Record> {
        let mut bytes = &self.buffer[rest.clone()];
        let key = u32::try_from(next_varint(&mut bytes)?).ok()?;
        rest.start = rest.end - bytes.len();
        let wire_type = WireType::try_from(u64::from(key & 7)).ok()?;
        Some(Record {
            number: Some(key >> 3).filter(|&number| number != 0)?,
            wire_type,
            value: self.read_value(wire_type, rest)?,
        })
    }

    fn read_value(&self, wire_type: WireType, rest: &mut Span) -> Option<Span> {
        if matches!(wire_type, WireType::StartGroup | WireType::EndGroup) {
            return Some(rest.start..rest.start);
        }
        let (start, mut bytes) = (rest.start, &self.buffer[rest.clone()]);
        let raw = next_raw(wire_type as u64, &mut bytes)?;
        rest.start = rest.end - bytes.len();
        Some(match raw {
            Raw::Bytes(content) => rest.start - content.len()..rest.start,
            _ => start..rest.start,
        })
    }
}
