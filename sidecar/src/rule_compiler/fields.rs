//! Compiles reads of fields and parameters, and the object literals that assign to fields.

use std::collections::BTreeMap;
use std::f64::consts;
use std::sync::Arc;

use outrigger_proto::rule::{MAX_PATH_LENGTH, ValueType, get_value_type};
use outrigger_proto::schema::{Cardinality, FieldSchema, Shape, Type};
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::{RuleOperation, rule_parameter};
use oxc::ast::ast::{
    ObjectExpression, ObjectProperty, ObjectPropertyKind, PropertyKey, StaticMemberExpression,
};
use oxc::span::{GetSpan, Span};

use super::compiler::{CompileError, Compiler, Result};
use super::program::ZERO;
use super::value::{Kind, Value};

const MATH_CONSTANTS: [(&str, f64); 8] = [
    ("E", consts::E),
    ("LN10", consts::LN_10),
    ("LN2", consts::LN_2),
    ("LOG10E", consts::LOG10_E),
    ("LOG2E", consts::LOG2_E),
    ("PI", consts::PI),
    ("SQRT1_2", consts::FRAC_1_SQRT_2),
    ("SQRT2", consts::SQRT_2),
];

impl Compiler<'_> {
    pub fn compile_member(&mut self, member: &StaticMemberExpression) -> Result<Value> {
        let (name, span) = (member.property.name.as_str(), member.property.span);
        if self.is_global(&member.object, "Math") {
            let constant = MATH_CONSTANTS.iter().find(|(known, _)| *known == name);
            let known = MATH_CONSTANTS.map(|(known, _)| known);
            let error = || CompileError::new(span, unknown_name("Math constant", name, known));
            return Ok(self.emit_number(constant.ok_or_else(error)?.1));
        }
        let object = self.compile_expression(&member.object)?;
        self.record_dereference(&object, member.optional);
        self.read_property(&object, name, span)
    }

    /// If `object` is nullish, `?.` ends its chain, and a plain `.` throws.
    pub fn record_dereference(&mut self, object: &Value, is_optional: bool) {
        let is_failure = self.program.and(self.is_reached, object.nullish);
        if is_optional {
            self.is_short_circuited = self.program.or(self.is_short_circuited, object.nullish);
            self.is_reached = self.program.select(object.nullish, ZERO, self.is_reached);
        } else {
            self.throws = self.program.or(self.throws, is_failure);
        }
    }

    pub fn read_property(&mut self, object: &Value, name: &str, span: Span) -> Result<Value> {
        match &object.kind {
            Kind::Message(path, message) => {
                let known = message.visible().map(|field| field.name.as_str());
                let field = message.visible().find(|field| field.name == name);
                let error = || CompileError::new(span, unknown_name("field", name, known));
                self.read_field(path, field.ok_or_else(error)?, span)
            }
            Kind::List(path, _) if name == "length" => {
                let index = self.program.emit(RuleOperation::Field, path);
                Ok(Value::new_scalar(ValueType::Number, index))
            }
            Kind::Parameters => self.read_parameter(name, span),
            kind => {
                let construct = format!("the property {name:.64} of {}", kind.describe());
                Err(CompileError::unsupported(
                    span,
                    &construct,
                    "read fields, parameters and a list's length",
                ))
            }
        }
    }

    fn read_field(&mut self, parent: &[u32], field: &FieldSchema, span: Span) -> Result<Value> {
        let path = [parent, &[field.number]].concat();
        if path.len() > MAX_PATH_LENGTH {
            let message = format!("a rule can read fields at most {MAX_PATH_LENGTH} levels deep");
            return Err(CompileError::new(span, message));
        }
        let value_type = get_value_type(&field.item);
        let unreadable = || {
            let construct = format!("the field {}", field.name);
            let remedy = "read numbers, booleans, strings, enums, messages and lists only";
            CompileError::unsupported(span, &construct, remedy)
        };
        let mut value = match (&field.cardinality, &field.item) {
            (Cardinality::Map(_), _) => return Err(unreadable()),
            (Cardinality::List, _) => return Ok(Value::new_object(Kind::List(path, value_type))),
            (_, Type::Message(message)) => match (message.shape, &message.fields[..]) {
                (Shape::Object, _) => {
                    Value::new_object(Kind::Message(path.clone(), Arc::clone(message)))
                }
                // A wrapper such as `Int32Value`, which mods see as its value.
                (Shape::Transparent, [wrapped]) => self.read_field(&path, wrapped, span)?,
                _ => return Err(unreadable()),
            },
            _ => {
                let index = self.program.emit(RuleOperation::Field, &path);
                Value::new_scalar(value_type.ok_or_else(unreadable)?, index)
            }
        };
        // An enum's unspecified zero has no name, so it is `null` too.
        if field.is_optional() || matches!(field.item, Type::Enum(_)) {
            value.nullish = self.program.emit(RuleOperation::IsNull, &path);
        }
        Ok(value)
    }

    fn read_parameter(&mut self, name: &str, span: Span) -> Result<Value> {
        let value_type = match self.parameters.get(name).and_then(|it| it.value.as_ref()) {
            Some(rule_parameter::Value::Number(_)) => ValueType::Number,
            Some(rule_parameter::Value::Flag(_)) => ValueType::Boolean,
            Some(rule_parameter::Value::Text(_)) => ValueType::String,
            _ => {
                let known = self.parameters.keys().map(String::as_str);
                return Err(CompileError::new(
                    span,
                    unknown_name("parameter", name, known),
                ));
            }
        };
        let index = self.program.emit_text(RuleOperation::Parameter, name);
        Ok(Value::new_scalar(value_type, index))
    }

    pub fn compile_object(&mut self, object: &ObjectExpression) -> Result<Value> {
        let mut changes = BTreeMap::new();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => {
                    let (number, value) = self.compile_assignment(property)?;
                    changes.insert(number, value);
                }
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let value = self.compile_expression(&spread.argument)?;
                    if !matches!(&value.kind, Kind::Message(path, _) if path.is_empty())
                        || value.nullish != ZERO
                    {
                        let construct = "a spread of anything but its message";
                        return Err(CompileError::unsupported(
                            spread.span,
                            construct,
                            "name each field",
                        ));
                    }
                    changes.clear();
                }
            }
        }
        Ok(Value::new_object(Kind::Changes(changes)))
    }

    pub fn list_writable_names(&self) -> Vec<&str> {
        let fields = (self.entry.payload.fields.iter()).filter(|it| self.entry.is_writable(it));
        fields.map(|field| field.name.as_str()).collect()
    }

    fn compile_assignment(&mut self, property: &ObjectProperty) -> Result<(u32, Value)> {
        let (name, entry) = (
            get_property_name(&property.key, property.computed)?,
            self.entry,
        );
        let mut fields = entry.payload.fields.iter();
        let Some(field) = fields.find(|it| it.name == name && entry.is_writable(it)) else {
            let message = unknown_name("writable field", &name, self.list_writable_names());
            return Err(CompileError::new(property.span, message));
        };
        let value = self.compile_expression(&property.value)?;
        let expected = get_value_type(&field.item).expect("a writable field is a scalar");
        match value.kind {
            Kind::Nullish => Ok((field.number, value)),
            Kind::Scalar(actual) if actual == expected => Ok((field.number, value)),
            actual => {
                let (expected, actual) = (Kind::Scalar(expected).describe(), actual.describe());
                Err(CompileError::new(
                    property.span,
                    format!("{name} must be {expected}, got {actual}"),
                ))
            }
        }
    }
}

pub fn get_property_name(key: &PropertyKey, is_computed: bool) -> Result<String> {
    let name = key.static_name().filter(|_| !is_computed);
    (name.and_then(|name| name.as_str().map(str::to_owned))).ok_or_else(|| {
        CompileError::unsupported(key.span(), "a computed property name", "write the name")
    })
}
