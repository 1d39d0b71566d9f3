//! From a mod's value to protobuf, if the value is plainly valid.
//!
//! The code may give up on what the checks would pass, but must pass nothing that they refuse.
//! In it, `b` is the bytes, `v` a view of them, `p` the position and `d` the nesting depth. `w` says
//! that the object is a variant, which also has a `kind`. A function returns -1 to give up.

use std::fmt::Write;

use outrigger_proto::limits::JSON_DEPTH;
use outrigger_proto::schema::{
    Cardinality, Coding, FieldSchema, MAX_VALUE_DEPTH, MessageSchema, Shape, Type,
};
use outrigger_proto::v1::Bounds;

use super::{Functions, LENGTH_DELIMITED, key, quoted, wire_type};

const IMPORTS: &str = "isPlain,isId,isColor,hasLength,plainJson,endField,writeVarint,writeZigzag,parseLong,writeLong,writeText,writeBytes";
/// More than the keys, lengths and number of one record take.
const ROOM: &str = "if(p+32>b.length)return -1;";
const OR_GIVE_UP: &str = "if(p<0)return -1;";

pub fn encoder(schema: &MessageSchema) -> String {
    let (source, main) = Functions::generate(schema, IMPORTS, define_message);
    // A longer message might exceed the limit on expanded size, which Rust alone computes.
    let max_length = match schema.is_own {
        true => schema.max_safe_length(),
        false => u32::MAX as usize,
    };
    format!("{source}return(x,b,v,p)=>{{const e={main}(x,b,v,p,1);return e-p>{max_length}?-1:e}};")
}

fn define_message(functions: &mut Functions, name: &str, schema: &MessageSchema) -> String {
    let body = match schema.shape {
        Shape::Object => object(functions, schema),
        Shape::Transparent => format!("const y=x;{}return p", field(functions, &schema.fields[0])),
        // Several members may be arrays, so each is tried until one encodes.
        Shape::Untagged => {
            let mut attempts = String::new();
            for member in &schema.fields {
                let attempt = format!("{name}_{}", member.number);
                let write = field(functions, member);
                let _ = write!(
                    functions.source,
                    "function {attempt}(y,b,v,p,d){{{write}return p}}"
                );
                let test = is_of(&member.item);
                let _ = write!(attempts, "if({test}&&(e={attempt}(y,b,v,p,d))>=0)return e;");
            }
            format!("const y=x;let e;{attempts}return -1")
        }
        Shape::Tagged => {
            let case = |it: &FieldSchema| {
                let Type::Message(variant) = &it.item else {
                    return None;
                };
                let inner = functions.name_message(variant);
                let write = delimited(
                    it.number,
                    &format!("p={inner}(x,b,v,p,d+1,true);{OR_GIVE_UP}"),
                );
                Some(format!("case {}:{write}return p;", quoted(&it.name)))
            };
            let cases: String = schema.fields.iter().filter_map(case).collect();
            format!("switch(x?.kind){{{cases}}}return -1")
        }
    };
    // It stops one level early, which leaves a level for a map's entries.
    format!("function {name}(x,b,v,p,d,w){{if(d>={MAX_VALUE_DEPTH})return -1;{body}}}")
}

fn object(functions: &mut Functions, schema: &MessageSchema) -> String {
    let [mut flags, mut cases, mut defaults] = [const { String::new() }; 3];
    for (position, it) in schema
        .fields
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.sdk.hidden)
    {
        let given = format!("g{}", it.oneof.unwrap_or(position));
        let write = field(functions, it);
        let _ = write!(cases, "case {}:", quoted(&it.name));
        if schema.is_own && it.is_optional() {
            cases += "if(y===null)break;";
        }
        if it.oneof.is_some() || it.bounds.default.is_some() {
            let _ = write!(cases, "if({given})return -1;{given}=true;");
            if it.oneof.is_none_or(|first| first == position) {
                let _ = write!(flags, ",{given}=false");
            }
        }
        if let Some(default) = it.bounds.default {
            let default = match it.item {
                Type::Integer(integer) if integer.is_string => quoted(&default.to_string()),
                _ => format!("{default:?}"),
            };
            let _ = write!(defaults, "if(!{given}){{const y={default};{write}}}");
        }
        let count = if it.is_required() { "r++;" } else { "" };
        let _ = write!(cases, "{count}{{{write}}}break;");
    }
    let required = schema.visible().filter(|it| it.is_required()).count();
    format!(
        "if(!isPlain(x))return -1;let r=0{flags};\
         for(const k in x){{const y=x[k];if(y!==undefined)switch(k){{{cases}default:if(!w||k!==\"kind\")return -1}}}}\
         {defaults}return r==={required}?p:-1"
    )
}

/// Writes the field from `y`.
fn field(functions: &mut Functions, field: &FieldSchema) -> String {
    let (number, kind, bounds) = (field.number, &field.item, &field.bounds);
    let count = within("n", bounds.min_items, bounds.max_items);
    match &field.cardinality {
        Cardinality::Single | Cardinality::Optional => record(functions, number, kind, bounds),
        Cardinality::List => {
            let each = |write: String| format!("for(let i=0;i<n;i++){{const y=a[i];{write}}}");
            let items = match wire_type(kind) {
                LENGTH_DELIMITED => each(record(functions, number, kind, bounds)),
                _ => delimited(
                    number,
                    &each(ROOM.to_owned() + &value(functions, kind, bounds)),
                ),
            };
            format!(
                "if(!Array.isArray(y))return -1;const a=y,n=a.length;{}{items}",
                require(&count)
            )
        }
        Cardinality::Map(key_kind) => {
            let (read_key, key_bounds) = match key_kind {
                // A leading NUL is how the JSON form marks what JSON lacks.
                Type::String => ("k.charCodeAt(0)===0?null:k", *bounds),
                Type::Bool => (
                    "k===\"true\"||(k===\"false\"?false:null)",
                    <Bounds as Default>::default(),
                ),
                Type::Integer(integer) if integer.is_string => {
                    ("k", <Bounds as Default>::default())
                }
                _ => ("`${+k}`===k?+k:null", <Bounds as Default>::default()),
            };
            let write_key = record(functions, 1, key_kind, &key_bounds);
            let write_value = record(functions, 2, kind, bounds);
            let entry = delimited(
                number,
                &format!("{{const y={read_key};{write_key}}}d++;{write_value}d--;"),
            );
            format!(
                "if(!isPlain(y))return -1;const a=y;let n=0;\
                 for(const k in a){{const y=a[k];if(y===undefined)continue;n++;{entry}}}{}",
                require(&count)
            )
        }
    }
}

fn record(functions: &mut Functions, number: u32, kind: &Type, bounds: &Bounds) -> String {
    let write = value(functions, kind, bounds);
    match kind {
        Type::Message(_) => delimited(number, &write),
        _ => write_key(number, wire_type(kind)) + &write,
    }
}

fn write_key(number: u32, wire_type: u32) -> String {
    let mut bytes = Vec::new();
    prost::encoding::encode_varint(key(number, wire_type).into(), &mut bytes);
    let writes = bytes.iter().map(|byte| format!("b[p++]={byte};"));
    ROOM.to_owned() + &writes.collect::<String>()
}

fn delimited(number: u32, write: &str) -> String {
    let key = write_key(number, LENGTH_DELIMITED);
    format!("{key}{{const s=++p;{write}p=endField(b,s,p);{OR_GIVE_UP}}}")
}

/// Checks `y` and writes it. A message's length is left to the caller.
fn value(functions: &mut Functions, kind: &Type, bounds: &Bounds) -> String {
    let check = |rule: String| require(&format!("{}&&{rule}", is_of(kind)));
    match kind {
        Type::Double => {
            let range = range("y", bounds, (f64::MIN, f64::MAX), |bound| bound);
            // Adding zero turns -0 into 0, as JSON does.
            check(range) + "v.setFloat64(p,y+0,true);p+=8;"
        }
        Type::Float => {
            let widest = (f32::MIN.into(), f32::MAX.into());
            let range = range("Math.fround(y)", bounds, widest, |bound| {
                (bound as f32).into()
            });
            check(range) + "v.setFloat32(p,y+0,true);p+=4;"
        }
        Type::Integer(integer) if integer.is_string => {
            let (min, max) = integer.range();
            let range = range("+y", bounds, (f64::MIN, f64::MAX), |bound| bound);
            let write = match integer.coding {
                Coding::Fixed => "v.setBigUint64(p,t,true);p+=8;".to_owned(),
                coding => format!("p=writeLong(b,p,t,{});", coding == Coding::Zigzag),
            };
            let check = require(&format!("t!==undefined&&t>={min}n&&t<={max}n&&{range}"));
            format!("{{const t=parseLong(y);{check}{write}}}")
        }
        Type::Null => require(is_of(kind)) + "b[p++]=0;",
        Type::Integer(integer) => {
            let (least, most) = integer.range();
            let range = range("y", bounds, (least as f64, most as f64), |bound| bound);
            let write = match (integer.coding, integer.is_long) {
                (Coding::Varint, _) => "p=writeVarint(b,p,y);",
                (Coding::Zigzag, _) => "p=writeZigzag(b,p,y);",
                (Coding::Fixed, false) => "v.setUint32(p,y,true);p+=4;",
                (Coding::Fixed, true) => {
                    "v.setUint32(p,y,true);v.setUint32(p+4,Math.floor(y/2**32),true);p+=8;"
                }
            };
            check(format!("y%1===0&&{range}")) + write
        }
        Type::Bool => require(is_of(kind)) + "b[p++]=y?1:0;",
        Type::Enum(schema) => {
            let numbers = functions.name_enum(schema, |number, name| {
                format!("case {name}:return {number};")
            });
            format!("{{const t={numbers}(y);if(t===null)return -1;p=writeVarint(b,p,t)}}")
        }
        // Only the sidecar can turn a path into an asset's key.
        Type::String if bounds.asset => require("false"),
        Type::String => text("y", bounds),
        Type::Json => format!(
            "{{const t=plainJson(y,{JSON_DEPTH});{}}}",
            text("t", bounds)
        ),
        Type::Bytes => {
            let length = within("y.length", bounds.min_length, bounds.max_length);
            // A file's bytes come from the sidecar, which reads the path that the mod gives.
            check(format!("{}&&{length}", !bounds.file)) + "p=writeBytes(b,p,y);" + OR_GIVE_UP
        }
        Type::Message(schema) => format!(
            "p={}(y,b,v,p,d+1);{OR_GIVE_UP}",
            functions.name_message(schema)
        ),
    }
}

fn text(name: &str, bounds: &Bounds) -> String {
    let mut rule = format!("typeof {name}===\"string\"");
    if bounds.min_length.or(bounds.max_length).is_some() {
        let (least, most) = (bounds.min_length(), bounds.max_length.unwrap_or(u32::MAX));
        let _ = write!(rule, "&&hasLength({name},{least},{most})");
    }
    for (_, test) in [(bounds.id, "isId"), (bounds.color, "isColor")]
        .iter()
        .filter(|it| it.0)
    {
        let _ = write!(rule, "&&{test}({name})");
    }
    format!("{}p=writeText(b,p,{name});{OR_GIVE_UP}", require(&rule))
}

/// Whether `y` is the sort of value that gives this type.
fn is_of(kind: &Type) -> &'static str {
    match kind {
        Type::Double | Type::Float | Type::Integer(_) => "typeof y===\"number\"",
        Type::Bool => "typeof y===\"boolean\"",
        Type::String | Type::Json | Type::Enum(_) => "typeof y===\"string\"",
        Type::Bytes => "y instanceof Uint8Array",
        Type::Null => "y===null",
        Type::Message(schema)
            if schema.shape == Shape::Transparent
                && matches!(schema.fields[0].cardinality, Cardinality::List) =>
        {
            "Array.isArray(y)"
        }
        Type::Message(_) => "isPlain(y)",
    }
}

fn range(name: &str, bounds: &Bounds, widest: (f64, f64), round: fn(f64) -> f64) -> String {
    let lower = [
        bounds.min.map(round),
        bounds.above.map(|it| round(it).next_up()),
    ];
    let least = lower.into_iter().flatten().fold(widest.0, f64::max);
    let most = bounds.max.map(round).into_iter().fold(widest.1, f64::min);
    match least <= most {
        true => format!("{name}>={least:?}&&{name}<={most:?}"),
        false => "false".into(),
    }
}

fn within(size: &str, least: Option<u32>, most: Option<u32>) -> String {
    format!(
        "{size}>={}&&{size}<={}",
        least.unwrap_or(0),
        most.unwrap_or(u32::MAX)
    )
}

fn require(condition: &str) -> String {
    format!("if(!({condition}))return -1;")
}
