//! Converts one JSON number, boolean or enum name to protobuf.

use super::json_text::{JsonText, Next};
use crate::check::{Refusal, check_integer, check_number};
use crate::schema::{Cardinality, Flow, Integer, MAX_SAFE_INTEGER, Shape, Type};
use crate::v1::Bounds;

/// Appends the next value without its key. Numbers are checked here, while an error can still
/// quote them as they were written.
pub(super) fn read_scalar(
    json: &mut JsonText,
    kind: &Type,
    bounds: &Bounds,
    flow: Flow,
    out: &mut Vec<u8>,
) -> Result<(), Refusal> {
    let (start, (next, expected)) = (json.clone(), json_type(kind));
    match kind {
        Type::Enum(schema) => {
            let name = json.text::<()>().ok();
            let values = || {
                schema
                    .values
                    .iter()
                    .map(|(number, name)| (*number, &**name))
            };
            let found = name.and_then(|name| find_by_name(values(), &name, flow));
            let expected = || one_of(values().map(|(_, name)| name));
            let number = found.ok_or_else(|| start.wrong_type::<Refusal>(expected()))?;
            kind.write_integer(number.into(), out);
        }
        Type::Integer(integer) => {
            let number = read_integer(json, *integer, bounds, flow)?;
            kind.write_integer(number, out);
        }
        Type::Bool | Type::Null => {
            json.expect::<Refusal>(next, expected)?;
            out.push(u8::from(json.word::<Refusal>()? == Some(true)));
        }
        _ => {
            json.expect::<Refusal>(next, expected)?;
            let literal = json.number_literal::<Refusal>()?;
            let number = literal.parse().unwrap_or(f64::NAN);
            let is_valid = match kind {
                Type::Float => bounds.allows_float(number as f32),
                _ => check_number::<()>(bounds, number).is_ok(),
            };
            if !is_valid {
                return Err(kind.range_error(bounds, number, literal));
            }
            kind.write_number(number, out);
        }
    }
    Ok(())
}

fn read_integer(
    json: &mut JsonText,
    integer: Integer,
    bounds: &Bounds,
    flow: Flow,
) -> Result<i128, Refusal> {
    let (start, kind) = (json.clone(), Type::Integer(integer));
    let type_error = || start.wrong_type::<Refusal>(json_type(&kind).1);
    let check = |number: i128, literal: &str| match check_integer(bounds, integer, number) {
        Ok(()) => Ok(number),
        Err(()) => Err(kind.range_error(bounds, number as f64, literal)),
    };
    let literal = match json.peek() {
        Next::Number => json.number_literal::<Refusal>()?,
        Next::Text if integer.is_string => {
            let text = json.text::<Refusal>()?;
            return check(text.parse().map_err(|_| type_error())?, &text);
        }
        _ => return Err(type_error()),
    };
    let exact = literal.parse::<i128>().ok();
    let number = exact.or_else(|| {
        let number = literal.parse::<f64>().ok()?;
        (number.fract() == 0.0).then_some(number as i128)
    });
    let number = check(number.ok_or_else(type_error)?, literal)?;
    // Beyond the safe range, a JavaScript number or a floating-point literal is already rounded.
    let may_be_rounded = exact.is_none() || flow == Flow::FromMod;
    match may_be_rounded && number.abs() > MAX_SAFE_INTEGER.into() {
        true => Err(type_error()),
        false => Ok(number),
    }
}

/// Finds the candidate called `name`. A game names things by the conventions of its language, so
/// its `MaxHP` or `max_hp` also finds `maxHp`, unless that is ambiguous.
#[inline]
pub fn find_by_name<'a, T>(
    candidates: impl Iterator<Item = (T, &'a str)> + Clone,
    name: &str,
    flow: Flow,
) -> Option<T> {
    fn fold(name: &str) -> impl Iterator<Item = u8> {
        let letters = name.bytes().filter(|&byte| byte != b'_');
        letters.map(|byte| byte.to_ascii_lowercase())
    }
    if let Some((found, _)) = candidates.clone().find(|(_, known)| *known == name) {
        return Some(found);
    }
    let mut similar =
        candidates.filter(|(_, known)| flow == Flow::ToMod && fold(known).eq(fold(name)));
    let (found, _) = similar.next()?;
    similar.next().is_none().then_some(found)
}

/// The JSON type that represents `kind`, and its description in an error.
pub(super) fn json_type(kind: &Type) -> (Next, &'static str) {
    match kind {
        Type::Double | Type::Float => (Next::Number, "a finite number"),
        Type::Integer(integer) if integer.is_string => (Next::Text, "an integer in a string"),
        Type::Integer(_) => (Next::Number, "an integer"),
        Type::Bool => (Next::Flag, "true or false"),
        Type::Null => (Next::Null, "null"),
        Type::String | Type::Json | Type::Enum(_) => (Next::Text, "a string"),
        Type::Bytes => (Next::Bytes, "a Uint8Array, or its base64"),
        Type::Message(schema)
            if schema.shape == Shape::Transparent
                && matches!(schema.fields[0].cardinality, Cardinality::List) =>
        {
            (Next::Array, "an array")
        }
        Type::Message(_) => (Next::Object, "an object"),
    }
}

pub(super) fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    format!("one of {}", names.collect::<Vec<_>>().join(", "))
}
