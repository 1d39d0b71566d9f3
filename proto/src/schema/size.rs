//! Estimates the memory that a game needs for a message, as JSON text or as generated structs.
//!
//! A field that is left out takes no bytes in protobuf, but takes some in both of those forms.

use std::collections::HashSet;

use super::{Cardinality, FieldSchema, MAX_EXPANDED_BYTES, MessageSchema, Type};

/// The size of a message with no field set, including its non-optional inner messages.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EmptySize {
    pub field_count: usize,
    json_bytes: usize,
    struct_bytes: usize,
}

/// The quotes, colon and comma of a JSON property, and a value such as `null`.
const PROPERTY_BYTES: usize = 8;

impl EmptySize {
    pub fn measure(fields: &[FieldSchema]) -> Self {
        let mut size = Self {
            field_count: fields.len(),
            json_bytes: "{},".len(),
            struct_bytes: 0,
        };
        // The members of a oneof share one slot of the struct.
        let mut slot_bytes = vec![0; fields.len()];
        for (index, field) in fields.iter().enumerate() {
            let inner = match &field.item {
                Type::Message(inner) => inner.get().map(|inner| inner.empty_size),
                _ => None,
            };
            size.json_bytes += field.name.len() + PROPERTY_BYTES;
            if let (Cardinality::Single, Some(inner)) = (&field.cardinality, inner) {
                size.field_count += inner.field_count;
                size.json_bytes += inner.json_bytes;
            }
            let slot = &mut slot_bytes[field.oneof.unwrap_or(index)];
            *slot = (*slot).max(match (&field.cardinality, inner) {
                (Cardinality::List | Cardinality::Map(_), _) => size_of::<Vec<u8>>(),
                (_, Some(inner)) => inner.struct_bytes,
                (_, None) => field.item.slot_bytes(),
            });
        }
        size.struct_bytes = slot_bytes.into_iter().fold(0, usize::saturating_add);
        size
    }

    /// The larger of the two forms.
    #[inline]
    pub fn bytes(self) -> usize {
        self.json_bytes.max(self.struct_bytes)
    }
}

impl MessageSchema {
    /// An encoded length up to which no message of this type exceeds [`MAX_EXPANDED_BYTES`].
    pub fn max_safe_length(&self) -> usize {
        let (mut pending, mut visited) = (vec![self], HashSet::new());
        // The most that the checks add for one encoded byte. A record takes at least two.
        let (entry_bytes, mut growth) = (2 * size_of::<Vec<u8>>(), 0);
        while let Some(schema) = pending.pop() {
            growth = growth.max(schema.empty_size.bytes().div_ceil(2));
            for field in &schema.fields {
                match &field.item {
                    Type::Message(inner) if visited.insert(&inner.name) => pending.push(inner),
                    Type::Enum(it) => {
                        growth = (it.values.iter()).fold(growth, |max, it| max.max(it.1.len()));
                    }
                    _ => {}
                }
            }
        }
        let available = MAX_EXPANDED_BYTES.saturating_sub(self.empty_size.bytes());
        available / (1 + entry_bytes / 2 + growth)
    }
}

impl Type {
    /// The bytes of one value in a struct or a list, excluding the content that it points to.
    #[inline]
    pub(crate) fn slot_bytes(&self) -> usize {
        match self {
            Self::String | Self::Json | Self::Bytes => size_of::<Vec<u8>>(),
            _ => size_of::<u64>(),
        }
    }
}
