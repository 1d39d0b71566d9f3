//! Seeded random contracts, and random values for their messages.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;
use outrigger_proto::schema::MAX_SAFE_INTEGER;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, Value};

use super::oracle::is_js_string;

pub const MESSAGE_COUNT: usize = 8;
const MAX_DEPTH: usize = 4;

const KEY_TYPES: &str =
    "int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string";
const OTHER_SCALAR_TYPES: &str = "double float bytes Color";
const WELL_KNOWN_TYPES: &str = "Struct Value ListValue Timestamp Duration Empty FieldMask Any \
    DoubleValue FloatValue Int64Value UInt64Value Int32Value UInt32Value BoolValue StringValue BytesValue";

const HEADER: &str = r#"syntax = "proto3";
package random;
import "outrigger/v1/options.proto";
option (outrigger.v1.game) = { id: "random", version: "1.0.0" };
enum Color { COLOR_RED = 0; COLOR_DARK_GREEN = 1; COLOR_BLUE = -7; COLOR_GREY = 2147483647; }
message Report { string json = 1; }
"#;

fn choose_word(random: &mut Rng, words: &'static str) -> &'static str {
    random.choice(Vec::from_iter(words.split(' '))).unwrap()
}

/// A contract where message `M0` is the event "m0" and the call "echo.m0", and so on.
pub fn generate_contract(random: &mut Rng) -> String {
    let mut source = HEADER.to_owned();
    for file in "struct timestamp duration empty field_mask any wrappers".split(' ') {
        writeln!(source, "import \"google/protobuf/{file}.proto\";").unwrap();
    }
    let (mut events, mut calls) = (String::new(), String::new());
    for index in 0..MESSAGE_COUNT {
        let entry = format!(
            "M{index} m{index} = {} [(outrigger.v1.sdk).name",
            1000 + index
        );
        writeln!(events, "{entry} = \"m{index}\"];").unwrap();
        writeln!(calls, "{entry} = \"echo.m{index}\"];").unwrap();
        writeln!(source, "message M{index} {{\n{}}}", generate_fields(random)).unwrap();
    }
    calls += "Report report = 2000 [(outrigger.v1.sdk).name = \"report\"];";
    source
        + &format!("message Events {{ oneof event {{ {events} }} }}\n")
        + &format!("message Calls {{ oneof call {{ {calls} }} }}\n")
}

fn generate_fields(random: &mut Rng) -> String {
    let (mut fields, mut members, mut number) = (String::new(), String::new(), 0);
    for _ in 0..random.usize(1..20) {
        number += random.choice([1, 1, 1, 14, 20_000, 20_000_000]).unwrap();
        let item = match random.u8(..10) {
            0..4 => choose_word(random, KEY_TYPES).to_owned(),
            4..6 => choose_word(random, OTHER_SCALAR_TYPES).to_owned(),
            6..9 => format!("google.protobuf.{}", choose_word(random, WELL_KNOWN_TYPES)),
            _ => format!("M{}", random.usize(..MESSAGE_COUNT)),
        };
        let mut options = match item.ends_with("64") && random.bool() {
            true => "[jstype = JS_STRING]",
            false => "",
        };
        let (target, kind) = match random.u8(..7) {
            0 => (&mut members, item),
            1 => (&mut fields, format!("optional {item}")),
            2 | 3 => {
                if options.is_empty() && item.ends_with("32") && random.bool() {
                    options = "[packed = false]";
                }
                (&mut fields, format!("repeated {item}"))
            }
            4 => {
                options = "";
                let key = choose_word(random, KEY_TYPES);
                (&mut fields, format!("map<{key}, {item}>"))
            }
            _ => (&mut fields, item),
        };
        writeln!(target, "{kind} field_{number} = {number} {options};").unwrap();
    }
    match members.is_empty() {
        true => fields,
        false => format!("{fields}oneof choice {{\n{members}}}\n"),
    }
}

pub fn generate_message(
    random: &mut Rng,
    descriptor: &MessageDescriptor,
    depth: usize,
) -> DynamicMessage {
    let mut message = DynamicMessage::new(descriptor.clone());
    for field in descriptor.fields() {
        if depth > MAX_DEPTH || random.usize(..depth + 3) > 1 {
            continue;
        }
        let count = random.usize(..4);
        let mut generate =
            |field: &FieldDescriptor, is_key| generate_item(random, field, is_key, depth);
        let value = match field.kind() {
            Kind::Message(entry) if field.is_map() => {
                let (key, value) = (entry.map_entry_key_field(), entry.map_entry_value_field());
                Value::Map(HashMap::from_iter((0..count).map(|_| {
                    let key = generate(&key, true).into_map_key().unwrap();
                    (key, generate(&value, false))
                })))
            }
            _ if field.is_list() => {
                Value::List((0..count).map(|_| generate(&field, false)).collect())
            }
            _ => generate(&field, false),
        };
        message.set_field(&field, value);
    }
    message
}

fn generate_item(random: &mut Rng, field: &FieldDescriptor, is_key: bool, depth: usize) -> Value {
    let limit = random.choice([0, u64::MAX, 1 << 63, (1 << 63) - 1, 1 << 31]);
    let bits = match random.u8(..4) {
        0 => limit.unwrap(),
        _ => (random.i64(..) >> random.u8(..64)) as u64,
    };
    let (signed, unsigned) = match is_key || is_js_string(field) {
        true => (bits as i64, bits),
        false => (
            (bits as i64).clamp(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER),
            bits.min(MAX_SAFE_INTEGER as u64),
        ),
    };
    let length = random.choice([0, 1, 5, 30, 140]).unwrap();
    match field.kind() {
        Kind::Double => {
            let any =
                Some(f64::from_bits(random.u64(..))).filter(|it| it.is_finite() && random.bool());
            Value::F64(any.unwrap_or(signed as f64))
        }
        Kind::Float => {
            let any =
                Some(f32::from_bits(random.u32(..))).filter(|it| it.is_finite() && random.bool());
            Value::F32(any.unwrap_or(f32::from(bits as i16) / 10.0))
        }
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => Value::I32(bits as i32),
        Kind::Uint32 | Kind::Fixed32 => Value::U32(bits as u32),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => Value::I64(signed),
        Kind::Uint64 | Kind::Fixed64 => Value::U64(unsigned),
        Kind::Bool => Value::Bool(random.bool()),
        Kind::String if random.u8(..20) == 0 => Value::String("__proto__".into()),
        Kind::String => {
            let letters = ['a', '7', 'é', '"', '\\', '\n', '\u{feff}', '😀'];
            Value::String((0..length).filter_map(|_| random.choice(letters)).collect())
        }
        Kind::Bytes => Value::Bytes((0..length).map(|_| random.u8(..)).collect()),
        Kind::Enum(it) => {
            Value::EnumNumber(random.choice(Vec::from_iter(it.values())).unwrap().number())
        }
        Kind::Message(inner) => Value::Message(generate_message(random, &inner, depth + 1)),
    }
}
