//! Converts between a message's fields and the numbers that rules compute with.

use std::io::Write;
use std::sync::Arc;

use crate::schema::{FieldSchema, MessageSchema, Type};

/// The type that a rule sees in a scalar field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// Any numeric type.
    Number,
    /// `bool`.
    Boolean,
    /// A string, or an enum by its name.
    String,
}

/// `None` for a message, and for the types that rules cannot read.
pub fn get_value_type(item: &Type) -> Option<ValueType> {
    match item {
        Type::Double | Type::Float => Some(ValueType::Number),
        Type::Integer(integer) if !integer.is_string => Some(ValueType::Number),
        Type::Bool => Some(ValueType::Boolean),
        Type::String | Type::Enum(_) => Some(ValueType::String),
        _ => None,
    }
}

/// A field, with shared ownership of its message's schema.
#[derive(Clone, Debug)]
pub struct FieldRef {
    message: Arc<MessageSchema>,
    index: usize,
}

impl FieldRef {
    pub fn find(message: &Arc<MessageSchema>, number: u32) -> Option<Self> {
        let (index, message) = (message.position(number)?, Arc::clone(message));
        Some(Self { message, index })
    }
}

impl std::ops::Deref for FieldRef {
    type Target = FieldSchema;

    #[inline]
    fn deref(&self) -> &FieldSchema {
        &self.message.fields[self.index]
    }
}

/// The double with the float's shortest decimal, as mods see it: 0.1, not 0.10000000149011612.
#[inline]
pub fn widen_float(float: f32) -> f64 {
    // Floats are at most 1 apart in this range, so no shorter decimal rounds to an integer.
    if float.abs() < 1e7 && float as i32 as f32 == float {
        return float.into();
    }
    // Below 1,000, floats are dense enough that at most one multiple of 0.001 rounds to each.
    // `f64::round` would be a library call.
    let rounded = (f64::from(float) * 1000.0 + 0.5_f64.copysign(float.into())) as i32;
    let thousandths = f64::from(rounded) / 1000.0;
    if float.abs() < 1000.0 && thousandths as f32 == float {
        return thousandths;
    }
    let mut buffer = [0; 32];
    let mut unused = &mut buffer[..];
    write!(unused, "{float:e}").expect("a float has at most 15 characters");
    let length = 32 - unused.len();
    let decimal = str::from_utf8(&buffer[..length]).unwrap_or_default();
    decimal.parse().unwrap_or(float.into())
}

/// The least and the greatest value of a numeric field's type that its bounds allow.
pub fn get_range(field: &FieldSchema) -> (f64, f64) {
    let (min, max) = (field.numbers.clone()).map_or((f64::MIN, f64::MAX), |it| it.into_inner());
    match field.item {
        Type::Integer(_) => (min.ceil(), max.floor()),
        Type::Float => {
            let nearest = (min as f32).max(f32::MIN);
            // An `above` bound lies between two floats.
            let min = if f64::from(nearest) < min {
                nearest.next_up()
            } else {
                nearest
            };
            (min.into(), (max as f32).min(f32::MAX).into())
        }
        _ => (min, max),
    }
}

/// Clamps a finite `number` to `(min, max)`, and rounds it as a field of type `item` stores it.
#[inline]
pub fn fit_number(item: &Type, (min, max): (f64, f64), number: f64) -> f64 {
    // `f64::max` may return either zero, and `clamp` panics if no integer is within the bounds.
    let clamped = match number {
        _ if number < min => min,
        _ if number > max => max,
        _ => number,
    };
    match item {
        Type::Integer(_) => clamped as i64 as f64,
        Type::Float => widen_float(clamped as f32),
        _ => clamped,
    }
}
