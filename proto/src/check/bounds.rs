//! The `bounds` option of a field: what each bound allows, and its words.

use std::fmt::{self, Display, LowerExp};
use std::ops::RangeInclusive;

use super::quote;
use super::refusal::{Failure, Refusal};
use crate::limits::{ASSET_KEY_BYTES, JSON_DEPTH, LANGUAGES_PER_TEXT};
use crate::schema::{Cardinality, FieldSchema, Integer, PACKAGE, Type};
use crate::translation::{LANGUAGE_RULE, is_language, translations};
use crate::v1::Bounds;

const ID_RULE: &str = "1 to 64 ASCII letters, digits, \"-\", \"_\" and \".\"";
const COLOR_RULE: &str = "a colour of the form #rrggbb or #rrggbbaa";

#[inline]
pub(crate) fn check_number<F: Failure>(bounds: &Bounds, number: f64) -> Result<(), F> {
    check_rounded(bounds, number, Compact(number), |bound| bound)
}

/// A `float` is held to the floats nearest to its bounds, so that 0.1 is at most 0.1.
#[inline]
pub(super) fn check_float<F: Failure>(bounds: &Bounds, number: f32) -> Result<(), F> {
    check_rounded(bounds, number.into(), Compact(number), nearest_float)
}

#[inline]
pub(crate) fn check_integer<F: Failure>(
    bounds: &Bounds,
    integer: Integer,
    number: i128,
) -> Result<(), F> {
    let (least, greatest) = integer.range();
    let fits = (least..=greatest).contains(&number);
    let near = if fits {
        number as i64 as f64
    } else {
        number as f64
    };
    // The field's own bound says more than the width of its type.
    check_rounded(bounds, near, number, |bound| bound)?;
    match fits {
        true => Ok(()),
        false => Err(broken(format_args!("from {least} to {greatest}"), number)),
    }
}

/// Every number that a field of this type takes, if it takes numbers.
pub(crate) fn allowed_numbers(bounds: &Bounds, item: &Type) -> Option<RangeInclusive<f64>> {
    Some(match item {
        Type::Double => interval(bounds, |bound| bound),
        Type::Float => interval(bounds, nearest_float),
        // An `f64` cannot represent the limits of a 64-bit range exactly.
        Type::Integer(integer) if !integer.is_string => {
            let (least, greatest) = integer.range();
            let (min, max) = interval(bounds, |bound| bound).into_inner();
            min.max(least as f64)..=max.min(greatest as f64)
        }
        _ => return None,
    })
}

impl Bounds {
    #[inline]
    pub(crate) fn allows_float(&self, number: f32) -> bool {
        check_float::<()>(self, number).is_ok()
    }
}

impl Type {
    /// The error for an out-of-range `number`, quoting the JSON `literal` that it was parsed from.
    #[cold]
    pub(crate) fn range_error(&self, bounds: &Bounds, number: f64, literal: &str) -> Refusal {
        let is_within_bounds = match self {
            Self::Float => bounds.allows_float(number as f32),
            _ => check_number::<()>(bounds, number).is_ok(),
        };
        let rule = number_rule(bounds).filter(|_| !is_within_bounds);
        let rule = rule.unwrap_or_else(|| match self {
            Self::Integer(integer) => {
                let (min, max) = integer.range();
                format!("from {min} to {max}")
            }
            Self::Float => "a finite 32-bit float".to_owned(),
            _ => "a finite number".to_owned(),
        });
        broken(rule, format_args!("{literal:.64}"))
    }
}

/// Prints a very large or very small number with an exponent, as JavaScript does.
struct Compact<T>(T);

impl<T: Copy + Display + LowerExp + Into<f64>> Display for Compact<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let magnitude = self.0.into().abs();
        match magnitude == 0.0 || (1e-6..1e21).contains(&magnitude) {
            true => Display::fmt(&self.0, f),
            false => LowerExp::fmt(&self.0, f),
        }
    }
}

fn nearest_float(bound: f64) -> f64 {
    (bound as f32).into()
}

/// It holds only finite numbers.
#[inline]
fn interval(bounds: &Bounds, round: impl Fn(f64) -> f64) -> RangeInclusive<f64> {
    let above = bounds.above.map(|above| round(above).next_up());
    let lower = [bounds.min.map(&round), above].into_iter().flatten();
    let upper = bounds.max.map(&round).into_iter();
    lower.fold(f64::MIN, f64::max)..=upper.fold(f64::MAX, f64::min)
}

#[inline]
fn check_rounded<F: Failure>(
    bounds: &Bounds,
    number: f64,
    shown: impl Display,
    round: impl Fn(f64) -> f64,
) -> Result<(), F> {
    if interval(bounds, round).contains(&number) {
        return Ok(());
    }
    Err(F::because(|| {
        let rule = number_rule(bounds).unwrap_or_else(|| "a finite number".to_owned());
        format!("must be {rule}, got {shown}")
    }))
}

/// Counts the items only if the field bounds their number.
pub(super) fn check_count<F: Failure>(bounds: &Bounds, items: impl Iterator) -> Result<(), F> {
    let (least, most) = (bounds.min_items, bounds.max_items);
    let Some(count) = outside(least, most, || items.count()) else {
        return Ok(());
    };
    Err(F::because(|| {
        let rule = size_rule(least, most, "items").unwrap_or_default();
        format!("must have {rule}, got {count}")
    }))
}

pub(super) fn check_bytes<F: Failure>(bounds: &Bounds, bytes: &[u8]) -> Result<(), F> {
    let (least, most) = (bounds.min_length, bounds.max_length);
    let Some(length) = outside(least, most, || bytes.len()) else {
        return Ok(());
    };
    Err(F::because(|| {
        let rule = size_rule(least, most, "bytes").unwrap_or_default();
        format!("must be {rule}, got {length}")
    }))
}

pub(crate) fn check_text<F: Failure>(bounds: &Bounds, text: &str) -> Result<(), F> {
    // The sidecar chooses an asset's key, so the field's own length bounds cannot apply to it.
    if bounds.asset {
        return match text.len() {
            0..=ASSET_KEY_BYTES => Ok(()),
            length => Err(broken(
                format_args!("at most {ASSET_KEY_BYTES} bytes"),
                length,
            )),
        };
    }
    let Some(mut translations) = translations(text).filter(|_| bounds.translated) else {
        return check_plain_text(bounds, text);
    };
    if translations.clone().count() > LANGUAGES_PER_TEXT {
        return Err(broken(
            format_args!("in at most {LANGUAGES_PER_TEXT} languages"),
            "more",
        ));
    }
    translations.try_for_each(|(language, text)| match is_language(language) {
        true => check_plain_text(bounds, text).map_err(|failure: F| failure.within(language)),
        false => Err(F::because(|| {
            format!("each key must be {LANGUAGE_RULE}, got {}", quote(language))
        })),
    })
}

fn check_plain_text<F: Failure>(bounds: &Bounds, text: &str) -> Result<(), F> {
    let (least, most) = (bounds.min_length, bounds.max_length);
    if let Some(length) = outside(least, most, || text.chars().count()) {
        return Err(F::because(|| {
            let rule = size_rule(least, most, "characters").unwrap_or_default();
            format!("must be {rule}, got {length}: {}", quote(text))
        }));
    }
    let is_id_byte = |b: u8| b.is_ascii_alphanumeric() || b"-_.".contains(&b);
    let is_hex = |digits: &str| {
        matches!(digits.len(), 6 | 8) && digits.bytes().all(|b| b.is_ascii_hexdigit())
    };
    let rule = if bounds.id && !((1..=64).contains(&text.len()) && text.bytes().all(is_id_byte)) {
        ID_RULE
    } else if bounds.color && !text.strip_prefix('#').is_some_and(is_hex) {
        COLOR_RULE
    } else {
        return Ok(());
    };
    Err(F::because(|| {
        format!("must be {rule}, got {}", quote(text))
    }))
}

/// The size, if it is out of bounds.
#[inline]
fn outside(least: Option<u32>, most: Option<u32>, size: impl FnOnce() -> usize) -> Option<usize> {
    least.or(most)?;
    let allowed = least.unwrap_or(0) as usize..=most.map_or(usize::MAX, |most| most as usize);
    Some(size()).filter(|size| !allowed.contains(size))
}

pub(crate) fn broken<F: Failure>(rule: impl Display, got: impl Display) -> F {
    F::because(|| format!("must be {rule}, got {got}"))
}

/// Refuses a bound that would never apply to its field, or that nothing could keep.
pub(crate) fn check_fit(field: &FieldSchema) -> Result<(), String> {
    let FieldSchema { bounds, item, .. } = field;
    let is_number = matches!(item, Type::Double | Type::Float | Type::Integer(_));
    let is_text = matches!(item, Type::String | Type::Json)
        || matches!(field.cardinality, Cardinality::Map(Type::String));
    let is_many = matches!(field.cardinality, Cardinality::List | Cardinality::Map(_));
    let uses = [
        (
            number_rule(bounds).is_some(),
            is_number,
            "min, max and above are for numbers",
        ),
        (
            bounds.default.is_some(),
            is_number && !is_many && field.oneof.is_none(),
            "default is for a single number outside a oneof",
        ),
        (
            bounds.min_length.or(bounds.max_length).is_some(),
            is_text || matches!(item, Type::Bytes),
            "min_length and max_length are for strings and bytes",
        ),
        (
            bounds.min_items.or(bounds.max_items).is_some(),
            is_many,
            "min_items and max_items are for lists and maps",
        ),
        (
            bounds.id || bounds.color,
            is_text,
            "id and color are for strings",
        ),
        (
            bounds.translated,
            field.descriptor.parent_message().package_name() == PACKAGE,
            "translated is for Outrigger's own texts",
        ),
        (
            bounds.file,
            matches!(item, Type::Bytes),
            "file is for bytes",
        ),
        (
            bounds.asset,
            matches!(item, Type::String) && !bounds.id && !bounds.color,
            "asset is for strings without id, color or json",
        ),
        (
            bounds.json,
            matches!(item, Type::Json),
            "json is for strings",
        ),
    ];
    if let Some((.., rule)) = uses.iter().find(|(is_set, fits, _)| *is_set && !fits) {
        return Err(format!(
            "has a bound that does not fit its type: {rule}; remove it"
        ));
    }
    let is_crossed = |least: Option<f64>, most: Option<f64>| {
        least.zip(most).is_some_and(|(least, most)| least > most)
    };
    let wide = |size: Option<u32>| size.map(f64::from);
    if is_crossed(bounds.min, bounds.max)
        || is_crossed(bounds.above.map(f64::next_up), bounds.max)
        || is_crossed(wide(bounds.min_length), wide(bounds.max_length))
        || is_crossed(wide(bounds.min_items), wide(bounds.max_items))
    {
        return Err("has a lower bound above its upper bound; correct one of them".into());
    }
    let default = match (bounds.default, item) {
        (Some(default), Type::Integer(_)) if default.fract() != 0.0 => {
            Err(broken("an integer", default))
        }
        (Some(default), Type::Integer(integer)) => check_integer(bounds, *integer, default as i128),
        (Some(default), _) => check_number(bounds, default),
        (None, _) => Ok(()),
    };
    default.map_err(|refusal: Refusal| format!("has a default that {refusal}; correct it"))
}

/// Each bound in the words that a refusal uses, for the SDK's comments.
pub(crate) fn describe_bounds(FieldSchema { bounds, item, .. }: &FieldSchema) -> Vec<String> {
    let unit = if matches!(item, Type::Bytes) {
        "bytes"
    } else {
        "characters"
    };
    let rules = [
        bounds
            .asset
            .then(|| "a file's path from a mod, and its key from the game".to_owned()),
        bounds.file.then(|| "a file in the mod's folder".to_owned()),
        size_rule(bounds.min_items, bounds.max_items, "items"),
        size_rule(bounds.min_length, bounds.max_length, unit),
        number_rule(bounds),
        bounds.id.then(|| ID_RULE.to_owned()),
        bounds.color.then(|| COLOR_RULE.to_owned()),
        bounds
            .json
            .then(|| format!("at most {JSON_DEPTH} levels deep")),
        bounds
            .default
            .map(|default| format!("{default} by default")),
    ];
    rules.into_iter().flatten().collect()
}

fn number_rule(bounds: &Bounds) -> Option<String> {
    Some(match (bounds.min, bounds.above, bounds.max) {
        (Some(min), _, Some(max)) => format!("from {min} to {max}"),
        (Some(min), _, None) => format!("at least {min}"),
        (None, Some(above), Some(max)) => format!("above {above} and at most {max}"),
        (None, Some(above), None) => format!("above {above}"),
        (None, None, max) => format!("at most {}", max?),
    })
}

fn size_rule(least: Option<u32>, most: Option<u32>, unit: &str) -> Option<String> {
    Some(match (least, most) {
        (Some(least), Some(most)) => format!("{least} to {most} {unit}"),
        (Some(least), None) => format!("at least {least} {unit}"),
        (None, most) => format!("at most {} {unit}", most?),
    })
}
