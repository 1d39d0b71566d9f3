//! What the compiler knows of a JavaScript value.

use std::collections::BTreeMap;
use std::sync::Arc;

use outrigger_proto::rule::ValueType;
use outrigger_proto::schema::MessageSchema;

use super::program::{Index, ONE, ProgramBuilder, TWO, ZERO};

#[derive(Clone)]
pub struct Value {
    /// Its type, unless it is nullish.
    pub kind: Kind,
    /// Computes it, unless it is nullish. It is 1 for any object.
    pub index: Index,
    /// Computes 1 if it is `null`, 2 if it is `undefined`, or else 0.
    pub nullish: Index,
}

#[derive(Clone)]
pub enum Kind {
    /// It is always `null` or `undefined`.
    Nullish,
    Scalar(ValueType),
    /// The rule's message, or one inside it, with the field numbers that lead there.
    Message(Vec<u32>, Arc<MessageSchema>),
    /// A list in the rule's message, with the type of its items if they are scalars.
    List(Vec<u32>, Option<ValueType>),
    /// The function's second argument.
    Parameters,
    /// An object literal, with the values of writable fields by field number.
    Changes(BTreeMap<u32, Value>),
    /// One of several kinds, so only its truthiness is usable.
    Mixed,
}

impl Value {
    pub const NULL: Self = Self {
        kind: Kind::Nullish,
        index: ZERO,
        nullish: ONE,
    };
    pub const UNDEFINED: Self = Self {
        kind: Kind::Nullish,
        index: ZERO,
        nullish: TWO,
    };

    pub fn new_scalar(value_type: ValueType, index: Index) -> Self {
        Self {
            kind: Kind::Scalar(value_type),
            index,
            nullish: ZERO,
        }
    }

    pub fn new_object(kind: Kind) -> Self {
        Self {
            kind,
            index: ONE,
            nullish: ZERO,
        }
    }

    pub fn emit_truthiness(&self, program: &mut ProgramBuilder) -> Index {
        program.select(self.nullish, ZERO, self.index)
    }

    /// `condition ? left : right`.
    pub fn select(
        program: &mut ProgramBuilder,
        condition: Index,
        left: &Self,
        right: &Self,
    ) -> Self {
        let index = match (&left.kind, &right.kind) {
            (Kind::Nullish, _) => right.index,
            (_, Kind::Nullish) => left.index,
            _ => program.select(condition, left.index, right.index),
        };
        let kind = match (&left.kind, &right.kind) {
            (Kind::Changes(_), _) | (_, Kind::Changes(_)) => {
                select_changes(program, condition, left, right).map_or(Kind::Mixed, Kind::Changes)
            }
            (Kind::Nullish, kind) | (kind, Kind::Nullish) => kind.clone(),
            (Kind::Scalar(a), Kind::Scalar(b)) if a == b => left.kind.clone(),
            (Kind::Message(a, _), Kind::Message(b, _)) | (Kind::List(a, _), Kind::List(b, _))
                if a == b =>
            {
                left.kind.clone()
            }
            _ => Kind::Mixed,
        };
        let nullish = program.select(condition, left.nullish, right.nullish);
        Self {
            kind,
            index,
            nullish,
        }
    }

    /// The changes that returning this value makes, or `None` if it cannot be returned.
    pub fn get_changes(&self) -> Option<BTreeMap<u32, Self>> {
        match &self.kind {
            Kind::Changes(changes) => Some(changes.clone()),
            Kind::Nullish => Some(BTreeMap::new()),
            Kind::Message(path, _) if path.is_empty() => Some(BTreeMap::new()),
            _ => None,
        }
    }
}

fn select_changes(
    program: &mut ProgramBuilder,
    condition: Index,
    left: &Value,
    right: &Value,
) -> Option<BTreeMap<u32, Value>> {
    let (left, right) = (left.get_changes()?, right.get_changes()?);
    let undefined = Value::UNDEFINED;
    let fields = left.keys().chain(right.keys()).map(|number| {
        let [left, right] = [&left, &right].map(|it| it.get(number).unwrap_or(&undefined));
        (*number, Value::select(program, condition, left, right))
    });
    Some(fields.collect())
}

impl Kind {
    /// For error messages.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Nullish => "null or undefined",
            Self::Scalar(ValueType::Number) => "a number",
            Self::Scalar(ValueType::Boolean) => "a boolean",
            Self::Scalar(ValueType::String) => "a string",
            Self::Message(..) => "a message",
            Self::List(..) => "a list",
            Self::Parameters => "the parameters",
            Self::Changes(_) => "an object literal",
            Self::Mixed => "a choice between different types or objects",
        }
    }
}
