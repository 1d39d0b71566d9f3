//! JavaScript that reads or writes one message type, generated from its schema.
//!
//! Each text is the body of a function that takes the runtime's `wire.ts` and returns the codec.

mod decode;
mod encode;

use std::collections::HashMap;

use outrigger_proto::schema::{Coding, EnumSchema, MessageRef, MessageSchema, Type};

pub use self::decode::decoder;
pub use self::encode::encoder;

const LENGTH_DELIMITED: u32 = 2;

/// Returns the source of the function with the given name for a message type.
type Define = fn(&mut Functions, &str, &MessageSchema) -> String;

/// The functions of one codec: one for each message type and enum that it reaches.
#[derive(Default)]
struct Functions {
    /// By the address of the schema.
    names: HashMap<usize, String>,
    /// Messages that are named but not yet defined. Types may be recursive, so this is a queue.
    pending: Vec<(String, MessageRef)>,
    source: String,
}

impl Functions {
    /// Returns the definitions, and the name of the function for `root`.
    fn generate(root: &MessageSchema, imports: &str, define: Define) -> (String, String) {
        let mut functions = Self::default();
        let (main, _) = functions.assign_name(root);
        let mut source = define(&mut functions, &main, root);
        while let Some((name, schema)) = functions.pending.pop() {
            source += &define(&mut functions, &name, &schema);
        }
        let helpers = functions.source;
        (
            format!("\"use strict\";const{{{imports}}}=wire;{helpers}{source}"),
            main,
        )
    }

    /// Returns the function name for `schema`, and whether it is new.
    fn assign_name<T>(&mut self, schema: &T) -> (String, bool) {
        let count = self.names.len();
        let name = self.names.entry(std::ptr::from_ref(schema).addr());
        let name = name.or_insert_with(|| format!("m{count}")).clone();
        (name, self.names.len() > count)
    }

    fn name_message(&mut self, schema: &MessageRef) -> String {
        let (name, is_new) = self.assign_name::<MessageSchema>(schema);
        if is_new {
            self.pending.push((name.clone(), schema.clone()));
        }
        name
    }

    /// Names a function that switches on its argument, with one `case` for each enum value. It
    /// returns null for any other.
    fn name_enum(&mut self, schema: &EnumSchema, case: fn(i32, String) -> String) -> String {
        let (name, is_new) = self.assign_name(schema);
        if is_new {
            let cases = schema.values.iter();
            let cases: String = cases
                .map(|(number, name)| case(*number, quoted(name)))
                .collect();
            self.source += &format!("function {name}(y){{switch(y){{{cases}}}return null}}");
        }
        name
    }
}

fn wire_type(kind: &Type) -> u32 {
    match kind {
        Type::Double => 1,
        Type::Float => 5,
        Type::Integer(integer) if integer.coding == Coding::Fixed => {
            if integer.is_long {
                1
            } else {
                5
            }
        }
        Type::Integer(_) | Type::Bool | Type::Enum(_) | Type::Null => 0,
        _ => LENGTH_DELIMITED,
    }
}

fn key(number: u32, wire_type: u32) -> u32 {
    number << 3 | wire_type
}

/// A string literal.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
