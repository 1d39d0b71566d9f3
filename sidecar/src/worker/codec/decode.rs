//! From checked protobuf to the value that a mod gets.
//!
//! In the code, `b` is the bytes, `v` a view of them, `p` the position and `e` the end.

use std::fmt::Write;

use outrigger_proto::schema::{Cardinality, Coding, FieldSchema, MessageSchema, Shape, Type};

use super::{Functions, LENGTH_DELIMITED, key, quoted, wire_type};

const IMPORTS: &str = "cursor,readVarint,readZigzag,readLong,readText,shortest,setEntry";
/// Leaves a varint in `n`.
const VARINT: &str = "if((n=b[p++])>127){n=readVarint(b,p-1);p=cursor.at}";

pub fn decoder(schema: &MessageSchema) -> String {
    let (source, main) = Functions::generate(schema, IMPORTS, define_message);
    format!("{source}return {main};")
}

fn define_message(functions: &mut Functions, name: &str, schema: &MessageSchema) -> String {
    let (mut locals, mut cases, mut values) = (String::new(), String::new(), Vec::new());
    for field in &schema.fields {
        let local = format!("f{}", field.number);
        let (start, value) = match (&field.cardinality, &field.item) {
            (Cardinality::Optional, _) => ("null".into(), local.clone()),
            (Cardinality::List, _) => ("[]".into(), local.clone()),
            (Cardinality::Map(_), _) => ("{}".into(), local.clone()),
            (_, Type::Message(_)) => {
                let empty = zero(functions, &field.item);
                ("undefined".into(), format!("{local}??{empty}"))
            }
            (_, kind) => (zero(functions, kind), local.clone()),
        };
        let _ = write!(locals, ",{local}={start}");
        cases += &field_cases(functions, field, &local);
        values.extend((!field.sdk.hidden).then_some((field, value)));
    }
    let each = |part: &dyn Fn(&str, &str) -> String| -> String {
        let parts = values.iter().map(|(field, value)| part(&field.name, value));
        parts.collect()
    };
    let result = match schema.shape {
        Shape::Object => {
            let property = |name: &str, value: &str| match name {
                "__proto__" => format!("[\"__proto__\"]:{value},"),
                _ => format!("{name}:{value},"),
            };
            format!("{{{}}}", each(&property))
        }
        Shape::Transparent => each(&|_, value| value.to_owned()),
        Shape::Untagged => each(&|_, value| format!("{value}??")) + "null",
        Shape::Tagged => {
            let tagged =
                |name: &str, value: &str| format!("{value}?{{...{value},kind:{}}}:", quoted(name));
            each(&tagged) + "null"
        }
    };
    let records = records("e", &cases);
    format!("function {name}(b,v,p,e){{let n,x{locals};{records}return {result}}}")
}

/// Runs the case for the key of each record up to `end`.
fn records(end: &str, cases: &str) -> String {
    format!(
        "while(p<{end}){{{VARINT}switch(n){{{cases}default:throw new Error(\"unknown field\")}}}}"
    )
}

fn field_cases(functions: &mut Functions, field: &FieldSchema, local: &str) -> String {
    let (kind, read) = (&field.item, item(functions, &field.item));
    let single = key(field.number, wire_type(kind));
    let delimited = key(field.number, LENGTH_DELIMITED);
    match &field.cardinality {
        Cardinality::Single | Cardinality::Optional => {
            format!("case {single}:{read}{local}=x;break;")
        }
        Cardinality::List => {
            let push = format!("{read}{local}.push(x);");
            let packed = format!("case {delimited}:{VARINT}for(const z=p+n;p<z;){{{push}}}break;");
            let packed = if single == delimited { "" } else { &packed };
            format!("case {single}:{push}break;{packed}")
        }
        Cardinality::Map(key_kind) => {
            let (of_key, of_value) = (key(1, wire_type(key_kind)), key(2, wire_type(kind)));
            let read_key = item(functions, key_kind);
            let cases =
                format!("case {of_key}:{read_key}k=x;break;case {of_value}:{read}y=x;break;");
            let (no_key, no_value) = (zero(functions, key_kind), zero(functions, kind));
            format!(
                "case {delimited}:{{{VARINT}const z=p+n;let k={no_key},y;{}\
                 setEntry({local},`${{k}}`,y===undefined?{no_value}:y);break}}",
                records("z", &cases)
            )
        }
    }
}

/// Reads one value into `x`.
fn item(functions: &mut Functions, kind: &Type) -> String {
    let delimited = |value: String| format!("{VARINT}x={value};p+=n;");
    match kind {
        Type::Double => "x=v.getFloat64(p,true);p+=8;".into(),
        Type::Float => "x=shortest(v.getFloat32(p,true));p+=4;".into(),
        Type::Integer(integer) => {
            let get = if integer.is_signed {
                "getInt32"
            } else {
                "getUint32"
            };
            match (integer.coding, integer.is_long) {
                (Coding::Fixed, _) if integer.is_string => {
                    let get = if integer.is_signed {
                        "getBigInt64"
                    } else {
                        "getBigUint64"
                    };
                    format!("x=`${{v.{get}(p,true)}}`;p+=8;")
                }
                (coding, _) if integer.is_string => {
                    let (is_signed, is_zigzag) = (integer.is_signed, coding == Coding::Zigzag);
                    format!("x=readLong(b,p,{is_signed},{is_zigzag});p=cursor.at;")
                }
                (Coding::Varint, _) => format!("{VARINT}x=n;"),
                (Coding::Zigzag, _) => "x=readZigzag(b,p);p=cursor.at;".into(),
                (Coding::Fixed, false) => format!("x=v.{get}(p,true);p+=4;"),
                (Coding::Fixed, true) => {
                    format!("x=v.{get}(p+4,true)*2**32+v.getUint32(p,true);p+=8;")
                }
            }
        }
        Type::Bool => format!("{VARINT}x=n!==0;"),
        Type::Null => format!("{VARINT}x=null;"),
        Type::Enum(schema) => {
            let names = functions.name_enum(schema, |number, name| {
                format!("case {number}:return {name};")
            });
            format!("{VARINT}x={names}(n);")
        }
        Type::String => delimited("readText(b,p,p+n)".into()),
        Type::Json => delimited("JSON.parse(readText(b,p,p+n))".into()),
        Type::Bytes => delimited("b.slice(p,p+n)".into()),
        Type::Message(schema) => {
            delimited(format!("{}(b,v,p,p+n)", functions.name_message(schema)))
        }
    }
}

/// What an absent value stands for.
fn zero(functions: &mut Functions, kind: &Type) -> String {
    match kind {
        Type::Integer(integer) if integer.is_string => quoted("0"),
        Type::Double | Type::Float | Type::Integer(_) => "0".into(),
        Type::Bool => "false".into(),
        Type::String => "\"\"".into(),
        Type::Json | Type::Null => "null".into(),
        Type::Bytes => "new Uint8Array".into(),
        Type::Enum(schema) => schema.name_of(0).map_or("null".into(), quoted),
        Type::Message(schema) => format!("{}(b,v,0,0)", functions.name_message(schema)),
    }
}
