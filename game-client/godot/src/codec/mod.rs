//! Converts between Variants and protobuf, by a message's schema.

mod decode;
mod encode;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use outrigger_proto::schema::{Cardinality, MessageSchema, Shape, Type};

pub use self::decode::{Access, convert_string, convert_text};

/// The key of a whole payload that would not be a Dictionary by itself.
const VALUE_KEY: &str = "value";
/// The key that names the variant of a tagged message.
const KIND_KEY: &str = "kind";

/// For objects that convert their content on demand.
pub type SharedCodec = Rc<RefCell<Codec>>;

/// Caches the Variants that every conversion of a message type needs.
#[derive(Default)]
pub struct Codec {
    layouts: Vec<Layout>,
    /// Each layout holds its schema, so no other schema can take an address.
    indexes: HashMap<*const MessageSchema, usize>,
    /// The layout that was last asked for, since a game converts one type many times in a row.
    last_index: usize,
    /// The top-level keys of the last encoded Dictionary that differ from their field's name, each
    /// with the index of that field.
    aliases: Vec<(usize, Variant)>,
}

struct Layout {
    schema: Arc<MessageSchema>,
    /// In the order of the schema's fields.
    fields: Vec<FieldLayout>,
}

struct FieldLayout {
    key: Variant,
    /// For a message, the index of its layout.
    inner_index: usize,
    /// For an enum, in the order of the schema's values.
    enum_names: Vec<Variant>,
}

impl Codec {
    /// Returns the index of the layout of `schema`, and builds every layout that it reaches.
    fn prepare_layout(&mut self, schema: &Arc<MessageSchema>) -> usize {
        let last_layout = self.layouts.get(self.last_index);
        if last_layout.is_some_and(|it| Arc::ptr_eq(&it.schema, schema)) {
            return self.last_index;
        }
        let mut next_index = self.layouts.len();
        self.last_index = self.reserve_layout(schema);
        while let Some(schema) = self
            .layouts
            .get(next_index)
            .map(|it| Arc::clone(&it.schema))
        {
            let fields = schema.fields.iter().map(|field| FieldLayout {
                key: field.get_proto_name().to_variant(),
                inner_index: match &field.item {
                    Type::Message(inner) => self.reserve_layout(inner),
                    _ => 0,
                },
                enum_names: match &field.item {
                    Type::Enum(it) => it.values.iter().map(|it| it.1.to_variant()).collect(),
                    _ => Vec::new(),
                },
            });
            self.layouts[next_index].fields = fields.collect();
            next_index += 1;
        }
        self.last_index
    }

    fn reserve_layout(&mut self, schema: &Arc<MessageSchema>) -> usize {
        *self.indexes.entry(Arc::as_ptr(schema)).or_insert_with(|| {
            self.layouts.push(Layout {
                schema: Arc::clone(schema),
                fields: Vec::new(),
            });
            self.layouts.len() - 1
        })
    }
}

/// Whether a whole payload of this type goes under [`VALUE_KEY`].
fn needs_value_key(schema: &MessageSchema) -> bool {
    match schema.shape {
        Shape::Object => false,
        Shape::Transparent => !matches!(schema.fields[0].cardinality, Cardinality::Map(_)),
        Shape::Tagged | Shape::Untagged => true,
    }
}
