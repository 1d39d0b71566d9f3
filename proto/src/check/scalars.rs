//! The bounds of a message's scalar fields as a compact table, which accepts most records without
//! reading a [`FieldSchema`]. It never rejects one: the checker decides about every other record.

use std::ops::RangeInclusive;

use crate::schema::wire;
use crate::schema::{Cardinality, Coding, FieldSchema, Type};

/// The fields up to this number have their bit in the first word of a `Given`.
const MAX_FIELD_NUMBER: u32 = u64::BITS;
/// A longer string is validated faster by the checker's vectorized code.
const MAX_TEXT_BYTES: u32 = 64;

/// Indexed by field number minus one.
#[derive(Debug)]
pub(crate) struct ScalarChecks(Box<[Option<ScalarCheck>]>);

#[derive(Debug)]
struct ScalarCheck {
    /// The field's number and wire type.
    key: u64,
    /// The members of a oneof share one bit.
    given_bit: u64,
    allowed: Allowed,
}

#[derive(Debug)]
#[repr(u8)]
enum Allowed {
    Double(f64, f64),
    Float(f64, f64),
    Varint(i64, i64),
    /// Printable ASCII with a length in this range.
    Text(usize, usize),
}

impl ScalarChecks {
    /// `fields` must be sorted by number.
    pub fn new(fields: &[FieldSchema]) -> Self {
        let mut checks = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            if field.number <= MAX_FIELD_NUMBER
                && let Some(allowed) = get_allowed(field)
            {
                checks.resize_with(field.number as usize - 1, || None);
                checks.push(Some(ScalarCheck {
                    key: u64::from(field.number) << 3 | field.item.wire_type() as u64,
                    given_bit: 1 << field.oneof.unwrap_or(index),
                    allowed,
                }));
            }
        }
        Self(checks.into())
    }

    /// Returns `bytes` without its leading records that are valid scalars and not yet in
    /// `given_bits`, and adds those to `given_bits`.
    #[inline(always)]
    pub fn skip_valid<'a>(&self, mut bytes: &'a [u8], given_bits: &mut u64) -> &'a [u8] {
        let mut bits = *given_bits;
        while let Some((given_bit, rest)) = self.split_valid(bytes)
            && bits & given_bit == 0
        {
            (bits, bytes) = (bits | given_bit, rest);
        }
        *given_bits = bits;
        bytes
    }

    /// If the first record is a valid scalar, returns its field's bit and the bytes after it.
    #[inline(always)]
    fn split_valid<'a>(&self, mut bytes: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let key = wire::next_varint(&mut bytes)?;
        let check = self.0.get(((key >> 3) as usize).wrapping_sub(1))?.as_ref();
        let check = check.filter(|it| it.key == key)?;
        let is_valid = match check.allowed {
            Allowed::Double(min, max) => {
                (min..=max).contains(&f64::from_le_bytes(wire::next_array(&mut bytes)?))
            }
            Allowed::Float(min, max) => {
                let number = f32::from_le_bytes(wire::next_array(&mut bytes)?);
                (min..=max).contains(&f64::from(number))
            }
            Allowed::Varint(min, max) => {
                (min..=max).contains(&(wire::next_varint(&mut bytes)? as i64))
            }
            Allowed::Text(min, max) => {
                let text = wire::next_bytes(&mut bytes)?;
                (min..=max).contains(&text.len())
                    && text.iter().all(|it| (b' '..=b'~').contains(it))
            }
        };
        is_valid.then_some((check.given_bit, bytes))
    }
}

/// Returns values that `field` accepts in either flow, and that add nothing to the expanded size.
fn get_allowed(field: &FieldSchema) -> Option<Allowed> {
    let is_singular = matches!(
        field.cardinality,
        Cardinality::Single | Cardinality::Optional
    );
    if !is_singular || !field.sdk.kit.is_empty() {
        return None;
    }
    let bounds = &field.bounds;
    let range = field.numbers.clone().map(RangeInclusive::into_inner);
    Some(match (&field.item, range) {
        (Type::Double, Some((min, max))) => Allowed::Double(min, max),
        (Type::Float, Some((min, max))) => Allowed::Float(min, max),
        (Type::Integer(integer), Some((min, max))) if integer.coding == Coding::Varint => {
            Allowed::Varint(min.ceil() as i64, max.floor() as i64)
        }
        (Type::Bool, _) => Allowed::Varint(0, 1),
        (Type::String, _) if !(bounds.asset || bounds.translated || bounds.id || bounds.color) => {
            let max_length = bounds.max_length.unwrap_or(u32::MAX).min(MAX_TEXT_BYTES);
            Allowed::Text(bounds.min_length() as usize, max_length as usize)
        }
        _ => return None,
    })
}
