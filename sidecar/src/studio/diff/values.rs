//! The set of values that one field can hold for a mod, and its encoding on the wire.

use outrigger_proto::schema::{Cardinality, Coding, FieldSchema, Flow, Integer, Type};

use crate::studio::{is_wrapped, unwrap_field};

pub struct Domain {
    /// Equal for two fields that have the same type in TypeScript, apart from inner types.
    pub sdk_type: (&'static str, &'static str),
    /// Each is named as in "changed its range".
    intervals: [(&'static str, Interval); 4],
    /// Each is named as in "must now be an id".
    restrictions: [(&'static str, bool); 3],
}

pub struct DomainChange {
    pub description: String,
    /// An old value is no longer allowed.
    pub is_narrowed: bool,
    /// A new value is allowed.
    pub is_widened: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Interval {
    min: f64,
    max: f64,
}

impl Domain {
    pub fn new(field: &FieldSchema, flow: Flow) -> Self {
        let value = unwrap_field(field);
        let bounds = &value.bounds;
        let (collection, key) = match &field.cardinality {
            Cardinality::Single | Cardinality::Optional => ("", None),
            Cardinality::List => ("list", None),
            Cardinality::Map(key @ Type::Integer(_)) => ("map of integers", Some(key)),
            Cardinality::Map(Type::Bool) => ("map of booleans", None),
            Cardinality::Map(_) => ("map of strings", None),
        };
        let item = match value.item {
            Type::Integer(integer) if integer.is_string => "decimal string",
            Type::Double | Type::Float | Type::Integer(_) => "number",
            Type::String if bounds.asset => "asset",
            Type::Bytes if bounds.file && flow == Flow::FromMod => "file",
            Type::String => "string",
            Type::Bytes => "bytes",
            Type::Bool => "boolean",
            Type::Json => "JSON",
            Type::Null => "null",
            Type::Enum(_) => "enum",
            Type::Message(_) => "message",
        };
        let mut range = Interval::of_type(&value.item, flow);
        let above = bounds.above.map(f64::next_up);
        range.min = [bounds.min, above]
            .into_iter()
            .flatten()
            .fold(range.min, f64::max);
        range.max = bounds.max.into_iter().fold(range.max, f64::min);
        let is_integer = matches!(value.item, Type::Integer(_));
        if is_integer {
            (range.min, range.max) = (range.min.ceil(), range.max.floor());
        }
        let mut length = Interval::of_size(bounds.min_length, bounds.max_length);
        if bounds.id {
            (length.min, length.max) = (length.min.max(1.0), length.max.min(64.0));
        }
        Self {
            sdk_type: (collection, item),
            intervals: [
                ("range", range),
                ("length", length),
                (
                    "item count",
                    Interval::of_size(field.bounds.min_items, field.bounds.max_items),
                ),
                (
                    "keys' range",
                    Interval::of_type(key.unwrap_or(&Type::Null), flow),
                ),
            ],
            restrictions: [
                ("an integer", is_integer),
                ("an id", bounds.id),
                ("a color", bounds.color),
            ],
        }
    }

    pub fn list_changes(&self, new: &Self) -> Vec<DomainChange> {
        let intervals = self
            .intervals
            .iter()
            .zip(&new.intervals)
            .filter(|(old, new)| old != new);
        let intervals = intervals.map(|((name, old), (_, new))| DomainChange {
            description: format!("changed its {name} from {old} to {new}"),
            is_narrowed: new.min > old.min || new.max < old.max,
            is_widened: new.min < old.min || new.max > old.max,
        });
        let restrictions = self
            .restrictions
            .iter()
            .zip(new.restrictions)
            .filter(|(old, new)| *old != new);
        let restrictions = restrictions.map(|(_, (name, is_set))| DomainChange {
            description: format!(
                "{} be {name}",
                if is_set { "must now" } else { "need no longer" }
            ),
            is_narrowed: is_set,
            is_widened: !is_set,
        });
        intervals.chain(restrictions).collect()
    }
}

impl Interval {
    fn of_size(min: Option<u32>, max: Option<u32>) -> Self {
        Self {
            min: min.map_or(0.0, f64::from),
            max: max.map_or(f64::INFINITY, f64::from),
        }
    }

    /// A mod that receives a number relies on its sign, and not on the width of its type.
    fn of_type(kind: &Type, flow: Flow) -> Self {
        let (min, max) = match (kind, flow) {
            (Type::Integer(integer), Flow::FromMod) => {
                let (min, max) = integer.range();
                (min as f64, max as f64)
            }
            (Type::Integer(integer), Flow::ToMod) if !integer.is_signed => (0.0, f64::INFINITY),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        Self { min, max }
    }
}

impl std::fmt::Display for Interval {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // An `above` bound is stored as the next number, whose decimal is longer.
        let (min, below) = (
            self.min.to_string(),
            (self.min.next_down() + 0.0).to_string(),
        );
        match self.min.is_finite() && below.len() < min.len() {
            true => write!(formatter, "({below}, {}]", self.max),
            false => write!(formatter, "[{min}, {}]", self.max),
        }
    }
}

/// The type as the `.proto` file spells it, with the options that change what a mod sees.
pub fn describe_type(field: &FieldSchema) -> String {
    let value = unwrap_field(field);
    let is_string = matches!(value.item, Type::Integer(it) if it.is_string);
    let options = [
        ("JS_STRING", is_string),
        ("json", value.bounds.json),
        ("asset", value.bounds.asset),
        ("file", value.bounds.file),
    ];
    let options = options
        .into_iter()
        .filter(|it| it.1)
        .map(|(name, _)| format!(" ({name})"));
    let item = name_type(&field.item) + &String::from_iter(options);
    match &field.cardinality {
        Cardinality::Single | Cardinality::Optional => item,
        Cardinality::List => format!("repeated {item}"),
        Cardinality::Map(key) => format!("map<{}, {item}>", name_type(key)),
    }
}

fn name_type(kind: &Type) -> String {
    match kind {
        Type::Double => "double".into(),
        Type::Float => "float".into(),
        Type::Integer(Integer {
            coding,
            is_signed,
            is_long,
            ..
        }) => {
            let prefix = match (coding, is_signed) {
                (Coding::Varint, true) => "int",
                (Coding::Varint, false) => "uint",
                (Coding::Zigzag, _) => "sint",
                (Coding::Fixed, true) => "sfixed",
                (Coding::Fixed, false) => "fixed",
            };
            format!("{prefix}{}", if *is_long { 64 } else { 32 })
        }
        Type::Bool => "bool".into(),
        Type::String | Type::Json => "string".into(),
        Type::Bytes => "bytes".into(),
        Type::Null => "google.protobuf.NullValue".into(),
        Type::Enum(schema) => schema.get_package_and_name().1.into(),
        Type::Message(schema) => schema.name.clone(),
    }
}

/// Whether every value that `old` encoded decodes as `new` to the same value.
pub fn is_same_encoding(old: &FieldSchema, new: &FieldSchema) -> bool {
    let is_same_collection = match (&old.cardinality, &new.cardinality) {
        (Cardinality::Map(old), Cardinality::Map(new)) => is_decodable(old, new),
        (Cardinality::Map(_), _) | (_, Cardinality::Map(_)) => false,
        (Cardinality::List, new) => matches!(new, Cardinality::List),
        _ => true,
    };
    is_same_collection
        && is_wrapped(old) == is_wrapped(new)
        && is_decodable(&unwrap_field(old).item, &unwrap_field(new).item)
}

fn is_decodable(old: &Type, new: &Type) -> bool {
    match (old, new) {
        (Type::Integer(from), Type::Integer(to)) => {
            let get_range = |it: &Integer| {
                Integer {
                    is_string: true,
                    ..*it
                }
                .range()
            };
            let ((old_min, old_max), (new_min, new_max)) = (get_range(from), get_range(to));
            from.coding == to.coding
                && old.wire_type() == new.wire_type()
                && new_min <= old_min
                && old_max <= new_max
        }
        (Type::Json, Type::String) | (Type::String | Type::Json, Type::Bytes) => true,
        _ => std::mem::discriminant(old) == std::mem::discriminant(new),
    }
}
